//! A scenario: what sets up a run. `docs/scenarios.md` has the format.
//!
//! It goes one way. `reader` makes a [`Description`] of the text, unless a program has built one.
//! `resolve` checks that, opens the files that it names and puts them on the grid, which gives the
//! [`Problem`] that the solver takes. A new key is a field in `description` and its use in `resolve`.

pub mod description;
mod deserializer;
mod events;
mod files;
mod forcing;
mod identity;
mod limits;
mod reader;
mod resolve;
mod series_summary;
mod sharing;
mod site;
mod source;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use description::Description;
pub(crate) use events::{ENVELOPE, in_event};
pub use events::{EventSet, Study};
pub use files::Attachments;
pub(crate) use files::Files;
#[cfg(feature = "viewer")]
pub(crate) use files::{locate, read_table};
pub(crate) use forcing::Forcing;
pub(crate) use series_summary::SeriesSummary;
pub(crate) use site::Site;

use self::files::Folder;
use self::limits::MAX_BYTES;
use self::resolve::{Resolved, Unfilled, resolve};
use self::source::Source;
use super::dem::Dem;
use super::problem::Problem;
use super::{Scheme, Series};
use crate::Result;
use crate::example::{Example, examples};
use marsilea_io::date::Date;
use marsilea_io::raster::{Crs, Frame};
use marsilea_io::text;

/// Why a scenario with `[events]` is refused where a single run is wanted.
const HAS_EVENTS: &str = "with `[events]` this is a set of runs, and a single one is needed here. \
    Run the set with `marsilea water`; in Rust, read it with `Study::read` or `EventSet`, whose \
    `scenario` gives one event. Or remove `[events]`, and write one value for each `{key}`";

pub(crate) const EXAMPLES: &[Example] =
    examples!("scenarios", ".toml": "dam-break" "tsunami" "valley" "town");

/// A shallow-water problem, where it lies, and what is to be recorded of it.
///
/// ```
/// let text = "steps = 10\n[grid]\ncells = [40, 20]\nsize = [80.0, 20.0]";
/// let scenario = marsilea::water::Scenario::parse("basin", text)?;
/// assert_eq!(scenario.cell_size(), [2.0, 1.0]);
/// # Ok::<(), marsilea::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) problem: Problem,
    pub(crate) site: Site,
    /// The pixels of the fine map of depths, if there is to be one.
    pub(crate) mapped_dem: Option<Dem>,
    pub(crate) description: Description,
    /// The file or the built-in scenario, as the user named it.
    pub(crate) name: String,
    /// Every file that was read from disk.
    pub(crate) inputs: Vec<PathBuf>,
    /// The checksum of its attachments, if it was made with any set of them.
    pub(crate) attached: Option<String>,
    unfilled: Unfilled,
    pub(crate) series: Vec<SeriesSummary>,
    pub(crate) forcings: Vec<Forcing>,
    magnitude: Option<f64>,
    warnings: Vec<String>,
    pub(crate) event: Option<EventLabel>,
    /// Those directly inside it, as in its problem.
    nests: Vec<Scenario>,
}

/// Which event of its set a scenario is. It is the key `event` of the JSON.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct EventLabel {
    pub name: String,
    /// Of each key of `[events]`.
    pub values: serde_json::Map<String, serde_json::Value>,
    /// Of all that its results depend on, once that has been found.
    pub checksum: Option<String>,
    /// The scenario's text with those values in it, but no comments or arrays, and a hash of any grid
    /// of rain.
    #[serde(skip)]
    stated: String,
}

impl Scenario {
    /// Checks a description as a file's would be, and reads any files that it names, relative to
    /// the current folder. `name` stands for it in messages.
    ///
    /// # Errors
    /// [`Error::Input`](crate::Error::Input), whose cause names the key at fault.
    pub fn new(name: &str, description: Description) -> Result<Self> {
        Self::in_folder(name, description, "")
    }

    /// As [`Scenario::new`], with files relative to `folder`.
    ///
    /// # Errors
    /// As [`Scenario::new`].
    pub fn in_folder(
        name: &str,
        description: Description,
        folder: impl AsRef<Path>,
    ) -> Result<Self> {
        Self::described(name, description, &Folder::new(folder.as_ref()))
    }

    /// Reads a scenario's text, and the files that it names, relative to the current folder. `name`
    /// stands for it in messages.
    ///
    /// # Errors
    /// [`Error::Input`](crate::Error::Input), with the file, the line and the cause.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::with_files(name, text, &Folder::new(Path::new("")))
    }

    /// Reads a file in UTF-8, UTF-16 or Windows-1252, and those that it names, relative to itself.
    ///
    /// # Errors
    /// [`Error::Io`](crate::Error::Io) if it cannot be read, and otherwise as [`Scenario::parse`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::of_file(path, &text::read(path, MAX_BYTES)?)
    }

    fn of_file(path: &Path, text: &str) -> Result<Self> {
        let folder = Folder::new(path.parent().unwrap_or(path));
        let mut scenario = Self::with_files(&path.display().to_string(), text, &folder)?;
        scenario.inputs.push(path.to_owned());
        Ok(scenario)
    }

    /// A scenario that `marsilea examples` lists, such as `dam-break`.
    pub fn built_in(name: &str) -> Option<Self> {
        Self::parse(name, Example::find(EXAMPLES, name)?.text).ok()
    }

    /// What it states. To vary a scenario, change a copy of this and make a new one.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The number of cells along x and y.
    pub fn cells(&self) -> [u32; 2] {
        self.problem.cells
    }

    /// A cell's width and height in metres. On a grid in degrees, they are those at the middle latitude.
    pub fn cell_size(&self) -> [f64; 2] {
        self.problem.cell_size
    }

    /// The moment magnitude of its faults, if it has any.
    pub fn magnitude(&self) -> Option<f64> {
        self.magnitude
    }

    /// When the last of its faults stops slipping, if that is after time 0.
    pub fn rupture_end(&self) -> Option<f64> {
        self.problem.rupture.as_ref().map(|it| it.end())
    }

    /// Its faults in a few words, if it has any.
    pub(crate) fn earthquake(&self) -> Option<String> {
        let until = |end| format!(", slipping until {} s", text::rounded(end, 4));
        let until = self.rupture_end().map(until).unwrap_or_default();
        Some(format!("of moment magnitude {:.2}{until}", self.magnitude?))
    }

    /// Its nests at every depth, each before those inside it. They tell of their own grids and
    /// instruments, and run only as parts of this scenario.
    pub fn nests(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = Vec::from_iter(self.nests.iter().rev());
        std::iter::from_fn(move || {
            let nest = waiting.pop()?;
            waiting.extend(nest.nests.iter().rev());
            Some(nest)
        })
    }

    /// If it is one of another's [`nests`](Self::nests), the name that
    /// [`Solver::nest`](super::Solver::nest) takes.
    pub fn nest_name(&self) -> Option<&str> {
        self.problem.nesting.as_ref().map(|it| it.name.as_str())
    }

    /// What its pictures are coloured by.
    pub(crate) fn shown(&self) -> description::Shown {
        let at_sea = self.problem.sea_level.map(|_| description::Shown::Level);
        self.description
            .output
            .picture
            .or(at_sea)
            .unwrap_or_default()
    }

    /// How it is to be solved.
    pub fn scheme(&self) -> Scheme {
        self.problem.scheme
    }

    /// The gauges' names, in the order of [`Solver::gauges`](super::Solver::gauges).
    pub fn gauges(&self) -> impl ExactSizeIterator<Item = &str> {
        self.problem.gauges.iter().map(|gauge| gauge.name.as_str())
    }

    /// The names of the columns of [`Sample::velocities`](super::Sample::velocities).
    pub fn gauge_velocities(&self) -> Vec<String> {
        let gauges = self.gauges().filter(|_| self.problem.has_gauge_velocities);
        let columns = gauges.flat_map(|name| ["x", "y"].map(|axis| format!("{name}_{axis}")));
        columns.collect()
    }

    /// The sections' names, in the order of [`Solver::sections`](super::Solver::sections).
    pub fn sections(&self) -> impl ExactSizeIterator<Item = &str> {
        self.problem.sections.iter().map(|each| each.name.as_str())
    }

    /// The structures' names, in the order of [`Solver::structures`](super::Solver::structures).
    pub fn structures(&self) -> impl ExactSizeIterator<Item = &str> {
        self.problem
            .structures
            .iter()
            .map(|each| each.name.as_str())
    }

    /// The keys of the series that [`Run::set_forcing`](crate::run::Run::set_forcing) can change.
    pub fn forcings(&self) -> impl Iterator<Item = String> {
        self.forcings.iter().map(Forcing::key)
    }

    /// Reads another series for one of its keys, as the solver takes it, with any warnings.
    pub(crate) fn read_forcing(
        &self,
        forcing: &Forcing,
        stated: &description::Series,
        files: &Attachments,
    ) -> Result<(Series, Vec<String>)> {
        let (source, files) = (Source::new(&self.name), Folder::beside(files));
        resolve::replacement(&self.description, &source, &files, forcing, stated)
    }

    /// The date of time 0 in ISO 8601, if it states one.
    pub fn start_date(&self) -> Option<String> {
        self.start().map(|date| date.to_string())
    }

    /// Its cells in the terrain's coordinates, for the Python package.
    #[doc(hidden)]
    pub fn place(&self) -> (&Frame, &Crs) {
        (&self.site.frame, &self.site.crs)
    }

    /// The middle of each breach, in the order of [`Solver::breach_times`](super::Solver::breach_times).
    pub fn breaches(&self) -> impl Iterator<Item = [f64; 2]> {
        self.problem.weirs.iter().flat_map(move |weir| {
            let middles = weir.breaches.iter().map(|it| weir.line.at(it.station));
            middles.map(|[x, y, _]| self.site.point([x, y]))
        })
    }

    /// What was converted, or accepted but may not be what its author meant. Each names its file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The date of time 0, if it states one. The outputs are then dated.
    pub(crate) fn start(&self) -> Option<Date> {
        self.description.start.as_deref().and_then(Date::parse)
    }

    /// Its name, without a folder or an extension.
    pub(crate) fn stem(&self) -> String {
        stem_of(&self.name)
    }

    /// Its stem, and which event or nest it is.
    pub(crate) fn title(&self) -> String {
        match (self.nest_name()).or(self.event.as_ref().map(|it| it.name.as_str())) {
            Some(part) => format!("{}, {part}", self.stem()),
            None => self.stem(),
        }
    }

    /// As [`Scenario::parse`], touching no disk unless `files` does.
    pub(crate) fn with_files(name: &str, text: &str, files: &dyn Files) -> Result<Self> {
        let (description, source) = reader::read(name, text)?;
        Self::resolved(description, source, files)
    }

    /// As [`Scenario::new`], touching no disk unless `files` does.
    pub(crate) fn described(
        name: &str,
        description: Description,
        files: &dyn Files,
    ) -> Result<Self> {
        Self::resolved(description, Source::new(name), files)
    }

    fn resolved(description: Description, source: Source, files: &dyn Files) -> Result<Self> {
        if !description.events.is_empty() {
            return Err(source.error("events", HAS_EVENTS));
        }
        let resolved = resolve(&description, &source, files)?;
        Ok(Self {
            inputs: files.opened(),
            ..Self::of_grid(resolved, description, &source.name)
        })
    }

    fn of_grid(resolved: Resolved, description: Description, name: &str) -> Self {
        let nest = |nest| Self::of_grid(nest, description.clone(), name);
        Self {
            nests: resolved.nests.into_iter().map(nest).collect(),
            problem: resolved.problem,
            site: resolved.site,
            mapped_dem: resolved.mapped_dem,
            description,
            name: name.to_owned(),
            inputs: Vec::new(),
            attached: None,
            unfilled: resolved.unfilled,
            series: resolved.series,
            forcings: resolved.forcings,
            magnitude: resolved.magnitude,
            warnings: resolved.warnings,
            event: None,
        }
    }
}

fn stem_of(name: &str) -> String {
    let stem = Path::new(name).file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}
