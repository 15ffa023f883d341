//! A scenario's run: its solver, and the results that it writes.

mod changes;
mod nests;
mod report;

use std::path::{Path, PathBuf};

use marsilea_io::atomic::Output;
use marsilea_io::checkpoint::{CheckpointBuilder, Reader};
use marsilea_io::results::{Claim, Input};

use self::changes::Changes;
use self::nests::NestResults;
use self::report::Report;
use super::context::Context;
use super::event::{Event, Goal, Progress, Totals};
use super::paths::rerun_note;
use super::settings::Settings;
use super::summary::Ending;
use crate::grid::{Mode, precision_of};
use crate::water::results::{self, Files, Plan, Results};
use crate::water::scenario::Forcing;
use crate::water::{Options, Scenario, Series, Solver, picture};
use crate::{Device, Error, Result};

pub(super) struct WaterRun {
    pub solver: Solver,
    pub scenario: Scenario,
    /// The scenario's, as they now are.
    pub forcings: Vec<Forcing>,
    results: Results,
    nests: NestResults,
    changes: Changes,
    image: Option<Output>,
    /// On the results' folder.
    claim: Option<Claim>,
}

/// The options, with what a scenario's outputs need of the solver.
pub(crate) fn options_for(scenario: &Scenario, options: Options) -> Options {
    Options {
        maxima: scenario.description.output.has_maps(),
        peaks: true,
        ..options
    }
}

/// What tells a scenario's results and checkpoints from those of another.
pub(super) fn input_of(scenario: &Scenario) -> Result<Input> {
    let inputs = scenario.inputs.iter().map(PathBuf::as_path);
    let is_own = |input: &&Path| input.to_string_lossy() == scenario.name;
    let (own, named): (Vec<_>, Vec<_>) = inputs.partition(is_own);
    let text = scenario.description.to_toml();
    let input = Input::new(&scenario.name, own.first().copied(), &text, &named)?;
    Ok(input.with_attached(scenario.attached.as_deref()))
}

impl WaterRun {
    /// Claims every output, and only then asks `choose` for the device.
    pub fn start(
        scenario: &Scenario,
        settings: &Settings,
        choose: impl FnOnce(Option<&Reader>) -> Result<(Device, Options)>,
    ) -> Result<(Self, Context)> {
        if settings.probes.is_some() || settings.line_outs.is_some() {
            let reason = "`probes` and `line_outs` are for a deck; a scenario has gauges";
            return Err(Error::Usage(reason.to_owned()));
        }
        if settings.fields.is_some() {
            let reason = "`fields` is for a deck; a scenario has its own `output.fields`";
            return Err(Error::Usage(reason.to_owned()));
        }
        let mut context = Context::new(settings, scenario.identity());
        for input in &scenario.inputs {
            let what = format!("{}, which the run reads", input.display());
            context.paths.protect(input, what);
        }
        if let Some(folder) = &settings.out {
            context.paths.folder("--out", folder)?;
        }
        let mut resumed = context.open_checkpoints(|| input_of(scenario))?;
        let paths = &mut context.paths;
        let image = paths.picture("--image", settings.image.as_deref(), "PNG")?;
        let movie = paths.picture("--movie", settings.movie.as_deref(), "GIF")?;
        let mut claim = (settings.out.as_ref().zip(context.origin.as_ref()))
            .map(|(folder, origin)| paths.claim(folder, Files::of(scenario), origin))
            .transpose()?;
        let out = settings.out.as_deref().zip(context.origin.as_ref());
        let mut nests = NestResults::claim(scenario, out, paths)?;

        let (device, options) = choose(resumed.as_ref())?;
        let mut options = options_for(scenario, options);
        if let Some(reader) = &resumed {
            options.precision = precision_of(reader.header.precision);
        }
        let mut solver = Solver::start(&device, &scenario.problem, &options)?;
        if settings.has_files() {
            solver.settle()?;
        }
        if settings.checkpoint.is_some() || resumed.is_some() {
            scenario.add_fingerprints(&mut context.identity);
        }
        let (mut forcings, mut changes) = (scenario.forcings.clone(), Changes::default());
        if let Some(reader) = &mut resumed {
            reader.require(&context.identity)?;
            changes = Changes::restore(reader, &mut forcings, &mut solver)?;
            solver.restore(reader)?;
            reader.finish()?;
        }

        claim.as_mut().map(Claim::begin).transpose()?;
        let plan = Plan {
            claim: claim.as_ref(),
            movie,
            scenario,
            last_step: settings.last_step(),
        };
        let opened = Results::open(plan, &mut solver, resumed.as_ref()).and_then(|mut own| {
            (own.1).extend(nests.open(scenario, &mut solver, resumed.as_mut())?);
            Ok(own)
        });
        let (results, missing) = opened.inspect_err(|_| {
            claim.iter_mut().for_each(Claim::cancel);
            nests.cancel();
        })?;
        for path in missing {
            let path = path.display();
            context.warn(format!(
                "{path} is not there to go on with, so it starts at the checkpoint"
            ));
        }
        (context.events).extend(claim.as_ref().and_then(rerun_note).map(Event::Note));
        let run = Self {
            solver,
            scenario: scenario.clone(),
            forcings,
            changes,
            results,
            nests,
            image,
            claim,
        };
        context.begin(run.progress(settings), resumed)?;
        Ok((run, context))
    }

    pub fn progress(&self, settings: &Settings) -> Progress {
        let (problem, latest) = (&self.scenario.problem, self.solver.latest());
        let end = Goal {
            step: (problem.end_step.unwrap_or(u64::MAX)).min(settings.last_step()),
            time: problem.end_time.unwrap_or(f64::INFINITY),
        };
        end.progress(
            latest.number,
            latest.time,
            latest.dt,
            Totals::Water(latest.budget),
        )
    }

    /// Records the next batch on the way to `goal`. False if there is none to take.
    pub fn take_batch(&mut self, goal: Goal, mode: Mode, context: &mut Context) -> Result<bool> {
        let stop = self.results.next_stop(self.solver.latest()).min(goal.step);
        let Some(output) = self.solver.next_output(stop, goal.time, mode)? else {
            return Ok(false);
        };
        self.results.record(&mut self.solver, &output, stop)?;
        (self.nests).record(&self.scenario, &mut self.solver, &output)?;
        (context.events).extend(output.samples.into_iter().map(Event::Sample));
        context.report(self.progress(&context.settings), output.frame_due);
        Ok(true)
    }

    pub fn wait_for_frames(&mut self) -> Result<()> {
        self.results.settle().and(self.nests.settle())
    }

    /// No batch may be in flight.
    pub fn replace_series(&mut self, key: &str, series: Series) -> Result<()> {
        (self.changes).make(key, series, &mut self.forcings, &mut self.solver)
    }

    /// No batch may be in flight.
    pub fn save(&mut self, builder: &mut CheckpointBuilder) -> Result<()> {
        self.changes.save(builder);
        self.results.save(builder)?;
        self.nests.save(&self.scenario, builder)?;
        self.solver.save(builder)
    }

    /// Completes the results and puts them in place, unless the run was interrupted or its budget
    /// does not close.
    pub fn finish(&mut self, is_interrupted: bool, context: &mut Context) -> Result<Ending> {
        let (mut claim, mut nests) = (self.claim.take(), std::mem::take(&mut self.nests));
        self.solver.device.finish()?;
        let (solver, scenario) = (&mut self.solver, &self.scenario);
        let mut report = Report::new(scenario, solver, context.timing())?;
        for warning in &report.warnings[scenario.warnings().len()..] {
            context.warn(warning);
        }
        let balance = report.require_balance(solver);
        if is_interrupted || balance.is_err() {
            self.results.settle().and(nests.settle())?;
            report.timing.end_writing();
            let (summary, failure) = (report.summary(Vec::new()), balance.err());
            let failure = failure.filter(|_| !is_interrupted);
            return Ok(Ending { summary, failure });
        }

        self.results.finish(solver, scenario, claim.as_mut())?;
        for warning in nests.finish(scenario, solver, (&mut self.results, &report.nests))? {
            context.warn(warning);
        }
        if let Some(image) = self.image.take() {
            picture::current(solver, scenario)?.save_png(image)?;
        }
        #[cfg(not(target_arch = "wasm32"))]
        if let Some(claim) = &mut claim {
            let exhibits = std::mem::take(&mut self.results.exhibits);
            let warning = exhibits.write(claim, scenario, &serde_json::json!(report))?;
            context.events.extend(warning.map(Event::Warning));
        }
        report.timing.end_writing();
        let mut failure = None;
        if let Some(claim) = claim {
            results::write_summary(&claim, &report)?;
            // Until here the run may fail, and earlier results are as they were.
            let mut claims = nests.into_claims().into_iter().chain([claim]);
            failure = claims.try_for_each(|it| it.commit(|_| true)).err();
        }
        let settings = &context.settings;
        let written = [&settings.out, &settings.image, &settings.movie].into_iter();
        let written = written.flatten().filter(|_| failure.is_none());
        let summary = report.summary(written.cloned().collect());
        Ok(Ending { summary, failure })
    }
}
