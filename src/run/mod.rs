//! A whole run of a scenario or a deck: its steps, its events, its files and its checkpoints.
//!
//! The command line, the viewer and a program of your own all drive a [`Run`].

mod checkpoints;
#[cfg(not(target_arch = "wasm32"))]
mod compare;
mod context;
mod ending;
mod event;
#[cfg(not(target_arch = "wasm32"))]
mod events;
mod fields;
mod forcing;
mod hydro;
mod model;
mod paths;
mod preferences;
#[cfg(not(target_arch = "wasm32"))]
mod preview;
#[cfg(feature = "viewer")]
mod restore_point;
mod settings;
mod summary;
#[cfg(test)]
mod tests;
mod timing;
mod water;

use std::fmt;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;

use marsilea_device::Request;
use marsilea_io::checkpoint::Reader;

#[cfg(not(target_arch = "wasm32"))]
pub use self::compare::{Comparison, Findings};
use self::context::Context;
use self::event::Goal;
pub use self::event::{Event, Progress, Totals};
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use self::events::run_events_with;
#[cfg(not(target_arch = "wasm32"))]
pub use self::events::{News, run_events};
#[cfg(feature = "viewer")]
pub(crate) use self::fields::DeviceEdit;
pub use self::fields::{Field, Value};
use self::hydro::HydroRun;
use self::model::Model;
pub(crate) use self::paths::Paths;
pub use self::preferences::Preferences;
#[cfg(not(target_arch = "wasm32"))]
pub use self::preview::preview;
#[cfg(feature = "viewer")]
pub(crate) use self::restore_point::{RestorePoint, Resumption};
pub use self::settings::Settings;
pub use self::summary::Summary;
use self::water::WaterRun;
pub(crate) use self::water::options_for;
use crate::grid::Mode;
use crate::hydro::frames::Target;
use crate::hydro::{Deck, Options as HydroOptions, Solver as HydroSolver};
use crate::water::{Options as WaterOptions, Scenario, Solver as WaterSolver};
use crate::{Device, Precision, Result};

/// A run of either solver. It prints nothing, and writes only what its [`Settings`] name.
///
/// There are two ways to drive it, which give the same bits:
/// - [`advance`](Self::advance), [`advance_to`](Self::advance_to) and
///   [`next_event`](Self::next_event) wait for the device.
/// - [`submit`](Self::submit) and [`poll`](Self::poll) do not. Nor does building the run, unless it
///   has files. A window or a browser uses these.
///
/// Results take the place of earlier ones only in [`finish`](Self::finish). A run that fails, or is
/// dropped before that, leaves those as they were.
pub struct Run {
    model: Model,
    /// How far it has been asked to go.
    goal: Goal,
    is_interrupted: bool,
    /// Why it cannot go on, once it has failed or has been finished.
    closed: Option<String>,
    summary: Option<Summary>,
    context: Context,
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("input", &self.context.identity.input)
            .field("progress", &self.progress())
            .finish_non_exhaustive()
    }
}

impl Run {
    /// Starts a scenario. It keeps maxima if the scenario has maps, whatever the options say.
    ///
    /// # Errors
    /// [`Error::Usage`](crate::Error::Usage) or [`Error::Io`](crate::Error::Io), before any work, if an output cannot be written or would
    /// harm a file. Otherwise as [`water::Solver::new`](WaterSolver::new).
    pub fn water(
        device: &Device,
        scenario: &Scenario,
        options: &WaterOptions,
        settings: &Settings,
    ) -> Result<Self> {
        Self::water_with(scenario, settings, |_| {
            Ok((device.clone(), options.clone()))
        })
    }

    /// Starts a deck.
    ///
    /// # Errors
    /// As [`water`](Self::water) for the outputs, and as [`hydro::Solver::new`](HydroSolver::new).
    pub fn hydro(
        device: &Device,
        deck: &Deck,
        options: &HydroOptions,
        settings: &Settings,
    ) -> Result<Self> {
        Self::hydro_with(deck, settings, |_| Ok((device.clone(), options.clone())))
    }

    /// As [`water`](Self::water), on the device and with the options that the command line would
    /// take. `open` may be [`Device::open`], or may keep devices open from one run to the next.
    ///
    /// # Errors
    /// As [`water`](Self::water) and `open`.
    pub fn water_as(
        preferences: &Preferences,
        open: impl FnOnce(&Request) -> Result<Device>,
        scenario: &Scenario,
        settings: &Settings,
    ) -> Result<Self> {
        let run = Self::water_with(scenario, settings, |resumed| {
            let request = preferences.request(Precision::F32, resumed)?;
            Ok((
                open(&request)?,
                preferences.water_options(request.precision),
            ))
        })?;
        Ok(run.telling(Vec::new()))
    }

    /// As [`water_as`](Self::water_as), for a deck.
    ///
    /// # Errors
    /// As [`hydro`](Self::hydro) and `open`.
    pub fn hydro_as(
        preferences: &Preferences,
        mut open: impl FnMut(&Request) -> Result<Device>,
        deck: &Deck,
        settings: &Settings,
    ) -> Result<Self> {
        let mut told = Vec::new();
        let run = Self::hydro_with(deck, settings, |resumed| {
            let device = open(&preferences.hydro_request(resumed)?)?;
            preferences.for_deck(device, open, deck, resumed, |event| told.push(event))
        })?;
        Ok(run.telling(told))
    }

    /// Adds these events, and any warning about a device that the caller has not seen.
    fn telling(mut self, events: Vec<Event>) -> Self {
        let warning = self.device().warning().map(str::to_owned);
        (self.context.events).extend(events.into_iter().chain(warning.map(Event::Warning)));
        self
    }

    /// `choose` is called once the outputs are claimed, with the checkpoint that is to be resumed.
    pub(crate) fn water_with(
        scenario: &Scenario,
        settings: &Settings,
        choose: impl FnOnce(Option<&Reader>) -> Result<(Device, WaterOptions)>,
    ) -> Result<Self> {
        let (run, context) = WaterRun::start(scenario, settings, choose)?;
        Ok(Self::new(Model::Water(Box::new(run)), context))
    }

    /// As `water_with`.
    pub(crate) fn hydro_with(
        deck: &Deck,
        settings: &Settings,
        choose: impl FnOnce(Option<&Reader>) -> Result<(Device, HydroOptions)>,
    ) -> Result<Self> {
        let (run, context) = HydroRun::start(deck, settings, choose)?;
        Ok(Self::new(Model::Hydro(Box::new(run)), context))
    }

    /// Starts a deck as CloverLeaf does: the log goes to a stream, which messages call by the path,
    /// and frames replace earlier ones as they come.
    pub(crate) fn hydro_streamed(
        device: &Device,
        deck: &Deck,
        options: &HydroOptions,
        log: (Box<dyn Write + Send>, &Path),
        frames: Vec<Target>,
    ) -> Result<Self> {
        let (run, context) = HydroRun::start_streamed(device, deck, options, log, frames)?;
        Ok(Self::new(Model::Hydro(Box::new(run)), context))
    }

    fn new(model: Model, context: Context) -> Self {
        Self {
            model,
            goal: Goal::step(0),
            is_interrupted: false,
            closed: None,
            summary: None,
            context,
        }
    }

    /// Takes this many steps, or fewer if the run ends first. Events other than progress wait for
    /// [`events`](Self::events).
    ///
    /// # Errors
    /// [`Error::Breakdown`](crate::Error::Breakdown) if the solution stops making sense, and [`Error::Io`](crate::Error::Io) if an output cannot
    /// be written. The run can then be read, but cannot go on.
    pub fn advance(&mut self, steps: u64) -> Result<Progress> {
        self.guarded(Self::settle)?;
        self.reach(Goal::step(self.progress().step.saturating_add(steps)))
    }

    /// As [`advance`](Self::advance), to a time. Water stops exactly there, as does a deck with
    /// `exact_end`. Any other stops at the end of the step that reaches it.
    pub fn advance_to(&mut self, time: f64) -> Result<Progress> {
        self.reach(Goal::new(u64::MAX, time)?)
    }

    /// Goes on by `steps` or to `time`, whichever is nearer, and shows `watch` each event. Once that
    /// breaks, only the steps in flight are completed. The run can go on afterwards, to the same bits.
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn follow(
        &mut self,
        steps: u64,
        time: f64,
        mut watch: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Progress> {
        self.guarded(Self::settle)?;
        let step = self.progress().step.saturating_add(steps);
        (self.goal, self.context.reports_progress) = (Goal::new(step, time)?, true);
        loop {
            let has_taken = self.guarded(|run| run.take_batch(Mode::Blocking))?;
            for event in self.context.events.drain(..) {
                if watch(event).is_break() {
                    self.goal = Goal::step(0);
                }
            }
            if !has_taken {
                self.goal = Goal::step(0);
                return Ok(self.progress());
            }
        }
    }

    /// Goes on towards the end of the run until something happens. Nothing once it is there.
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn next_event(&mut self) -> Result<Option<Event>> {
        self.goal = Goal::step(u64::MAX);
        let event = self.next(Mode::Blocking);
        self.goal = Goal::step(0);
        event
    }

    /// Asks for so many more steps, and does not wait for them.
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn submit(&mut self, steps: u64) -> Result<()> {
        self.goal = Goal::step((self.goal.step.max(self.progress().step)).saturating_add(steps));
        self.context.reports_progress = true;
        while self.guarded(|run| run.take_batch(Mode::Polling))? {}
        Ok(())
    }

    /// The next event that has arrived, if any. It also hands the device more of the steps that were
    /// submitted, so call it until it gives nothing, and again later unless the run
    /// [is idle](Self::is_idle).
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn poll(&mut self) -> Result<Option<Event>> {
        self.next(Mode::Polling)
    }

    /// Takes the events that are waiting, and takes no step.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        self.context.events.drain(..)
    }

    /// The last step that has been reported. A deck that has no files has its first totals only once
    /// it has been polled or advanced.
    pub fn progress(&self) -> Progress {
        self.model.progress(&self.context.settings)
    }

    /// Whether the scenario's or deck's own end has been reached.
    pub fn is_finished(&self) -> bool {
        self.model.is_finished()
    }

    /// Whether [`Settings::interrupt`] has stopped it.
    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted
    }

    /// Whether all that was asked for has been done, and its events have been taken.
    pub fn is_idle(&self) -> bool {
        let is_at_goal = self.progress().step >= self.next_goal().step || self.is_finished();
        is_at_goal && self.model.is_idle() && self.context.events.is_empty()
    }

    /// What it runs on.
    pub fn device(&self) -> &Device {
        match &self.model {
            Model::Water(run) => &run.solver.device,
            Model::Hydro(run) => &run.solver.device,
        }
    }

    /// What it computes in.
    pub fn precision(&self) -> Precision {
        match &self.model {
            Model::Water(run) => run.solver.precision(),
            Model::Hydro(run) => run.solver.options.precision,
        }
    }

    /// A scenario's solver, for its gauges, peaks and statistics.
    pub fn as_water(&self) -> Option<&WaterSolver> {
        match &self.model {
            Model::Water(run) => Some(&run.solver),
            Model::Hydro(_) => None,
        }
    }

    /// A deck's solver.
    pub fn as_hydro(&self) -> Option<&HydroSolver> {
        match &self.model {
            Model::Water(_) => None,
            Model::Hydro(run) => Some(&run.solver),
        }
    }

    fn reach(&mut self, goal: Goal) -> Result<Progress> {
        (self.goal, self.context.reports_progress) = (goal, false);
        while self.guarded(|run| run.take_batch(Mode::Blocking))? {}
        self.goal = Goal::step(0);
        Ok(self.progress())
    }

    fn next(&mut self, mode: Mode) -> Result<Option<Event>> {
        self.context.reports_progress = true;
        if self.context.events.is_empty() {
            self.guarded(|run| run.take_batch(mode))?;
        }
        Ok(self.context.events.pop_front())
    }

    /// The goal, unless the run is to stop before it.
    fn next_goal(&self) -> Goal {
        let last_step = self.context.settings.last_step();
        let step = self
            .goal
            .step
            .min(if self.is_interrupted { 0 } else { last_step });
        Goal { step, ..self.goal }
    }

    /// Every way to drive a run repeats this. It records the next batch, and then notices an
    /// interruption or begins a checkpoint that is due. False if there is no batch to take.
    fn take_batch(&mut self, mode: Mode) -> Result<bool> {
        let (goal, context) = (self.next_goal(), &mut self.context);
        if !self.model.take_batch(goal, mode, context)? {
            return Ok(false);
        }
        self.is_interrupted |= context.settings.interrupt.load(SeqCst);
        if let Some(checkpoints) = context
            .checkpoints
            .as_mut()
            .filter(|_| !self.is_interrupted)
            && checkpoints.is_due(&mut context.events)?
        {
            self.begin_checkpoint()?;
        }
        Ok(true)
    }

    /// Records the batches in flight, and submits no more.
    fn settle(&mut self) -> Result<()> {
        while (self.model).take_batch(Goal::step(0), Mode::Blocking, &mut self.context)? {}
        Ok(())
    }
}
