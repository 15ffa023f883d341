//! Checking every event before any is run, and finding those that need not be.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use marsilea_io::results::Origin;
use serde_json::Value;

use super::{Job, News};
use crate::Result;
use crate::run::Event;
use crate::run::paths::Paths;
use crate::run::water::input_of;
use crate::water::report::SetSeries;
use crate::water::results::Files;
use crate::water::results::derived::read_summary;
use crate::water::results::envelope::Envelope;
use crate::water::scenario::in_event;
use crate::water::{Scenario, Solver};

#[derive(Default)]
pub(super) struct Checked {
    /// For each event, the JSON of its results, if they are current.
    pub summaries: Vec<Option<Value>>,
    pub inputs: BTreeSet<PathBuf>,
    pub warnings: Vec<String>,
    pub envelope: Envelope,
    /// Of the nests that every event has, each after its name.
    pub nests: Vec<(String, Envelope)>,
    pub series: SetSeries,
    /// The others are made again when they run, so that memory does not grow with their number.
    pub first: Option<Scenario>,
}

impl Checked {
    /// Gives the warnings of the envelopes.
    fn add_to_envelopes(&mut self, event: &Scenario) -> Vec<String> {
        if self.first.is_none() {
            let names = event.nests().map(|it| it.problem.nest_name().to_owned());
            self.nests = names.map(|name| (name, Envelope::default())).collect();
        }
        let mut warnings = Vec::from_iter(self.envelope.add(event));
        self.nests.retain_mut(|(name, envelope)| {
            let nest = event.nests().find(|it| it.nest_name() == Some(name));
            let unlike = nest.and_then(|nest| envelope.add(nest));
            warnings.extend(unlike.map(|text| format!("{text} (in the nest {name})")));
            nest.is_some()
        });
        warnings
    }
}

impl Job<'_> {
    pub(super) fn check(&self, tell: &mut dyn FnMut(&str, News)) -> Result<Checked> {
        let (mut checked, mut told) = (Checked::default(), HashSet::new());
        for name in self.events.names().take_while(|_| !self.is_interrupted()) {
            let scenario = self.scenario(name)?;
            let summary = self.current_summary(name, &scenario)?;
            if summary.is_none() && scenario.problem.has_raster_bed {
                Solver::check_boundaries(&scenario.problem).map_err(|it| in_event(name, it))?;
            }
            let unlike = checked.add_to_envelopes(&scenario);
            for warning in scenario.warnings().iter().cloned().chain(unlike) {
                if told.insert(warning.clone()) {
                    checked.warnings.push(warning.clone());
                    tell(name, News::Run(Event::Warning(warning)));
                }
            }
            tell(
                name,
                summary.as_ref().map_or(News::Checked, |_| News::Skipped),
            );
            checked.series.add(&scenario);
            checked.summaries.push(summary);
            checked.inputs.extend(scenario.inputs.iter().cloned());
            checked.first.get_or_insert(scenario);
        }
        checked.summaries.resize(self.events.names().len(), None);
        Ok(checked)
    }

    /// With a checksum of its values as they lie on the grid. So an edit counts wherever it is in a
    /// file, and only for the events that read that part.
    pub(super) fn scenario(&self, name: &str) -> Result<Scenario> {
        let mut scenario = self.events.scenario(name)?;
        let (mut parts, mut whole) = (scenario.identity(), scenario.identity());
        scenario.add_fingerprints(&mut parts);
        whole.add("all", |all| {
            parts.fingerprints.values().for_each(|part| all.text(part));
            all.text(self.options.precision.name());
        });
        if let Some(event) = &mut scenario.event {
            event.checksum = whole.fingerprints.remove("all");
        }
        Ok(scenario)
    }

    /// It refuses a folder that the event's run would refuse.
    fn current_summary(&self, name: &str, scenario: &Scenario) -> Result<Option<Value>> {
        let (settings, folder) = (self.settings_of(name), self.out.join(name));
        let mut paths = Paths::new(settings.reserves_stdout);
        for input in &scenario.inputs {
            paths.protect(input, format!("{}, which the run reads", input.display()));
        }
        paths.folder("--out", &folder)?;
        paths.picture("--image", settings.image.as_deref(), "PNG")?;
        paths.picture("--movie", settings.movie.as_deref(), "GIF")?;
        let mut origin = Origin::new(input_of(scenario)?, None);
        origin.overwrites = settings.overwrite;
        let mut is_whole = paths
            .claim(&folder, Files::of(scenario), &origin)?
            .is_whole();
        for nest in scenario.nests() {
            let folder = folder.join(nest.problem.nest_name());
            paths.folder("--out", &folder)?;
            is_whole &= paths.claim(&folder, Files::of(nest), &origin)?.is_whole();
        }
        let mut pictures = settings.image.iter().chain(&settings.movie);
        if !is_whole || !pictures.all(|it| Path::is_file(it)) {
            return Ok(None);
        }
        let checksum = scenario
            .event
            .as_ref()
            .and_then(|it| it.checksum.as_deref());
        let mut summary = read_summary(&folder)?;
        summary["skipped"] = true.into();
        let is_current =
            summary["finished"] == true && summary["event"]["checksum"].as_str() == checksum;
        Ok(is_current.then_some(summary))
    }
}
