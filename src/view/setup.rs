//! What is on show: a model with what the user has changed in it, or stored results.

use std::path::Path;
use std::sync::Arc;

use super::gallery;
use super::link::View;
use super::model::water::{FileCache, Source, Water};
use super::model::{Domain, Gas, Kind, Model, Quantity, Settings};
use super::results::{Problem, Shown};
use crate::hydro::Deck;
use crate::water::Scenario;
use crate::water::scenario::Description;
use crate::{Error, Result};

/// A bare DEM is coarsened to this many cells or fewer, so that it floods while one watches.
const MOST_DEM_CELLS: u64 = 1 << 20;

#[derive(Clone)]
pub(crate) struct Setup {
    /// Without a folder or an extension.
    pub(super) name: String,
    pub(super) caption: String,
    pub(super) is_built_in: bool,
    pub(super) subject: Subject,
    /// Of results, only the cells and the gauges count.
    pub(super) settings: Settings,
    pub(super) first_quantity: &'static Quantity,
    /// How it is to be shown at first, if it came by a link.
    pub(super) view: Option<View>,
    /// That link, from its `#` on.
    pub(super) link: Option<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub(super) enum Subject {
    Model(Arc<dyn Model>),
    Results(Arc<Shown>),
}

impl Subject {
    pub fn kind(&self) -> &'static Kind {
        match self {
            Self::Model(model) => model.kind(),
            Self::Results(shown) => shown.runs[0].kind,
        }
    }
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Model(a), Self::Model(b)) => Arc::ptr_eq(a, b),
            (Self::Results(a), Self::Results(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Setup {
    pub fn default_example() -> Self {
        let setup = Self::built_in(gallery::DEFAULT).expect("the default example is built in");
        setup.endless()
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let of_scenario =
            |scenario| Self::of_scenario(scenario, FileCache::new(Source::Memory(Vec::new())));
        let deck = Deck::built_in(name).map(Self::of_deck);
        let setup = deck.or_else(|| Scenario::built_in(name).map(of_scenario))?;
        Some(Self {
            is_built_in: true,
            warnings: Vec::new(),
            ..setup
        })
    }

    /// Makes the run go on past its end time, so that a user can keep playing with it.
    pub fn endless(mut self) -> Self {
        self.settings.endless = true;
        self
    }

    /// Files and folders that belong together.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn read(paths: &[std::path::PathBuf]) -> Result<Self> {
        pollster::block_on(super::opening::open(&super::platform::Input::all_at(
            paths,
        )?))
    }

    pub(super) fn of_terrain(file: &str, cache: FileCache) -> Result<Self> {
        let mut description = Description::for_terrain(file);
        description.caption =
            "An hour of heavy rain, 50 mm, falls on your terrain and drains at its edges.".into();
        let scenario = Scenario::described(file, description, &cache)?;
        let mut setup = Self::of_scenario(scenario, cache);
        let (own, cells) = (setup.settings.cells, &mut setup.settings.cells);
        while u64::from(cells[0]) * u64::from(cells[1]) > MOST_DEM_CELLS {
            *cells = cells.map(|count| count.div_ceil(2));
        }
        if *cells != own {
            let ([nx, ny], [own_x, own_y]) = (*cells, own);
            setup.warnings.push(format!("{file}: its {own_x} x {own_y} cells are coarsened to {nx} x {ny}; see \"Scheme and resolution\""));
        }
        Ok(setup)
    }

    pub(super) fn of_problem(problem: Problem, cache: FileCache) -> Result<Self> {
        let scenario = match problem {
            Problem::Scenario(scenario) => *scenario,
            Problem::Deck(deck) => return Ok(Self::of_deck(*deck)),
        };
        if let Some(nest) = scenario.problem.nests.first() {
            let cause = "the viewer runs one grid; run a scenario with nests by `marsilea water`, and open its results";
            return Err(nest.origin.error(cause.to_owned()));
        }
        Ok(Self::of_scenario(scenario, cache))
    }

    fn of_scenario(scenario: Scenario, cache: FileCache) -> Self {
        let (name, caption) = (scenario.name.clone(), scenario.description.caption.clone());
        let warnings = scenario.warnings().to_vec();
        Self::of_model(&name, &caption, warnings, Water { scenario, cache })
    }

    pub fn of_deck(deck: Deck) -> Self {
        let lines = deck.text.lines();
        let comments = lines.map_while(|line| line.trim().strip_prefix('!'));
        let caption = comments.collect::<Vec<_>>().join("\n");
        let (name, warnings) = (deck.name.clone(), deck.warnings().to_vec());
        Self::of_model(&name, &caption, warnings, Gas(deck))
    }

    fn of_model(
        file: &str,
        caption: &str,
        warnings: Vec<String>,
        model: impl Model + 'static,
    ) -> Self {
        const MOST_WORDS: usize = 70;
        let stem = Path::new(file).file_stem().unwrap_or_default();
        let words: Vec<&str> = caption.split_whitespace().take(MOST_WORDS).collect();
        Self {
            name: stem.to_string_lossy().into_owned(),
            caption: words.join(" "),
            is_built_in: false,
            settings: model.settings(),
            first_quantity: model.first_quantity(),
            subject: Subject::Model(Arc::new(model)),
            view: None,
            link: None,
            warnings,
        }
    }

    pub(super) fn of_results(shown: Shown, first_quantity: Option<&'static Quantity>) -> Self {
        let first = &shown.runs[0];
        let caption = match (&shown.runs[..], first.times.len()) {
            ([_, second], _) => format!("{} is compared with {}.", second.name, first.name),
            _ if !first.notes.is_empty() => first.notes.join(" "),
            (_, 0) => "Maps with no frames beside them, and so with no terrain.".to_owned(),
            (_, 1) => "One frame of a run.".to_owned(),
            (_, frames) => format!("A finished run, in {frames} frames."),
        };
        let wanted = first_quantity.filter(|it| shown.quantities.contains(it));
        Self {
            name: first.name.clone(),
            caption,
            is_built_in: false,
            settings: Settings {
                cells: shown.cells,
                gauges: first.gauges.clone(),
                ..Settings::default()
            },
            first_quantity: wanted.unwrap_or(shown.quantities[0]),
            subject: Subject::Results(Arc::new(shown)),
            view: None,
            link: None,
            warnings: Vec::new(),
        }
    }

    /// This one's results beside another's.
    pub(super) fn compared_with(&self, other: &Self) -> Result<Self> {
        let Some((first, second)) = self.results().zip(other.results()) else {
            let cause = "Only results can be compared. Run it with `marsilea water` or `marsilea hydro` first.";
            return Err(Error::Usage(cause.to_owned()));
        };
        Ok(Self::of_results(
            first.beside(second)?,
            Some(self.first_quantity),
        ))
    }

    pub(super) fn model(&self) -> Option<&Arc<dyn Model>> {
        match &self.subject {
            Subject::Model(model) => Some(model),
            Subject::Results(_) => None,
        }
    }

    pub(super) fn results(&self) -> Option<&Shown> {
        match &self.subject {
            Subject::Model(_) => None,
            Subject::Results(shown) => Some(shown),
        }
    }

    pub fn has_two_runs(&self) -> bool {
        self.results().is_some_and(|shown| shown.runs.len() > 1)
    }

    pub(super) fn kind(&self) -> &'static Kind {
        self.subject.kind()
    }

    pub(super) fn domain(&self) -> Domain {
        match &self.subject {
            Subject::Model(model) => model.domain(),
            Subject::Results(shown) => shown.domain,
        }
    }

    pub(super) fn quantities(&self) -> Vec<&'static Quantity> {
        match &self.subject {
            Subject::Model(model) => model.kind().quantities.iter().collect(),
            Subject::Results(shown) => shown.quantities.clone(),
        }
    }
}
