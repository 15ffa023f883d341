//! CloverLeaf's input deck, `clover.in`. `docs/decks.md` has the grammar.

mod built_in;
mod echo;
mod keywords;
mod lines;
mod notes;
mod physics;
mod settings;
mod states;
#[cfg(test)]
mod tests;
mod words;

use std::path::{Path, PathBuf};

pub(crate) use built_in::{EXAMPLES, STANDARD};
pub(crate) use echo::{Echo, Geometry};
pub(crate) use notes::Dialect;
use notes::Notes;
pub(crate) use physics::Measurements;
use settings::Reporting;
pub(super) use words::real;

use super::problem::{Problem, Variable};
use crate::example::Example;
use crate::{Error, Result};
use marsilea_io::text;

const MAX_BYTES: u64 = 4 << 20;

/// A problem, and how its run is to be reported.
#[derive(Clone, Debug)]
pub struct Deck {
    pub(crate) problem: Problem,
    pub(crate) reporting: Reporting,
    pub(crate) measurements: Measurements,
    /// The file or the built-in deck, as the user named it.
    pub(crate) name: String,
    /// The file that it was read from, if any.
    pub(crate) file: Option<PathBuf>,
    pub(crate) text: String,
    pub(crate) echo: Vec<Echo>,
    warnings: Vec<String>,
}

impl Deck {
    /// Reads a deck's text. `name` stands for it in messages.
    ///
    /// # Errors
    /// [`Error::Input`], with the line and the cause. A word that is not known is one.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::from_text(name, text, Dialect::Marsilea)
    }

    fn from_text(name: &str, text: &str, dialect: Dialect) -> Result<Self> {
        text::require_size(text.len(), MAX_BYTES)
            .map_err(|cause| Error::input(name, None, cause))?;
        let text = text::normalise(text);
        let mut notes = Notes {
            file: name,
            dialect,
            warnings: Vec::new(),
            truncated_lines: Vec::new(),
        };
        let words = lines::split(&text, &mut notes)?;
        let (problem, reporting, measurements, echo) = settings::read(&words, &mut notes)?;
        Ok(Self {
            problem,
            reporting,
            measurements,
            name: name.to_owned(),
            file: None,
            text,
            echo,
            warnings: notes.into_warnings(),
        })
    }

    /// Reads a file in UTF-8, UTF-16 or Windows-1252, with any line ends.
    ///
    /// # Errors
    /// [`Error::Io`] if it cannot be read, and otherwise as [`Deck::parse`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_as(path.as_ref(), Dialect::Marsilea)
    }

    pub(crate) fn read_as(path: &Path, dialect: Dialect) -> Result<Self> {
        let text = text::read(path, MAX_BYTES)?;
        let mut deck = Self::from_text(&path.display().to_string(), &text, dialect)?;
        deck.file = Some(path.to_owned());
        Ok(deck)
    }

    /// A deck that `marsilea examples` lists, such as `bm_short`.
    pub fn built_in(name: &str) -> Option<Self> {
        let example = Example::find(EXAMPLES, name).or_else(|| Example::find(STANDARD, name));
        Self::parse(name, example?.text).ok()
    }

    /// The number of cells along x and y.
    pub fn cells(&self) -> [u32; 2] {
        self.problem.cells
    }

    /// The mesh's lower left corner.
    pub fn origin(&self) -> [f64; 2] {
        self.problem.lower
    }

    /// A cell's width and height.
    pub fn cell_size(&self) -> [f64; 2] {
        self.problem.spacing()
    }

    /// Whether the gas carries a tracer, which a state or an array must give it.
    pub fn has_tracer(&self) -> bool {
        self.problem.physics.has_tracer
    }

    /// Starts the gas from an array, row by row from the lower left, in place of what the states
    /// give. A pressure replaces an energy, and an energy a pressure.
    ///
    /// ```
    /// use marsilea::hydro::{Deck, Variable};
    ///
    /// let mut deck = Deck::parse("ramp", "*clover\nstate 1 density=1 pressure=1 \nx_cells=3 y_cells=1")?;
    /// deck.set_initial(Variable::Density, &[1.0, 2.0, 3.0])?;
    /// # Ok::<(), marsilea::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Usage`], with nothing changed, if the array has the wrong length, or a value that
    /// is not finite or is out of its range.
    pub fn set_initial(&mut self, variable: Variable, values: &[f64]) -> Result<()> {
        let extra = usize::from(variable.is_on_nodes());
        let [width, height] = self.cells().map(|cells| cells as usize + extra);
        if values.len() != width * height {
            let given = values.len();
            return Err(Error::Usage(format!(
                "{variable:?} has {width} x {height} values, and {given} were given"
            )));
        }
        for (index, &value) in values.iter().enumerate() {
            if let Some(need) = variable.unmet_need(value) {
                let (i, j) = (index % width + 1, index / width + 1);
                return Err(Error::Usage(format!(
                    "{variable:?} is {value} at ({i}, {j}), and must be {need}"
                )));
            }
        }
        let physics = &mut self.problem.physics;
        match variable {
            Variable::Energy => _ = physics.arrays.remove(&Variable::Pressure),
            Variable::Pressure => _ = physics.arrays.remove(&Variable::Energy),
            Variable::Tracer => (physics.has_tracer, physics.is_general) = (true, true),
            _ => {}
        }
        physics.arrays.insert(variable, values.into());
        // The shock tube's solution is of the two states, which no longer hold.
        (self.measurements.exact_density).take_if(|it| it.unmet_need(&self.problem).is_some());
        Ok(())
    }

    /// What was accepted but may not be what its author meant, each as `file:line: text`.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
