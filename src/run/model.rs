//! Either solver's run, behind the operations that both have.

use marsilea_io::checkpoint::CheckpointBuilder;
use marsilea_io::results::Input;

use super::context::Context;
use super::event::{Goal, Progress};
use super::hydro::{self, HydroRun};
use super::settings::Settings;
use super::summary::Ending;
use super::water::{self, WaterRun};
use crate::Result;
use crate::grid::Mode;

pub(super) enum Model {
    Water(Box<WaterRun>),
    Hydro(Box<HydroRun>),
}

impl Model {
    pub fn progress(&self, settings: &Settings) -> Progress {
        match self {
            Self::Water(run) => run.progress(settings),
            Self::Hydro(run) => run.progress(settings),
        }
    }

    pub fn is_finished(&self) -> bool {
        match self {
            Self::Water(run) => run.solver.is_finished(),
            Self::Hydro(run) => run.solver.is_finished(),
        }
    }

    pub fn is_idle(&self) -> bool {
        match self {
            Self::Water(run) => run.solver.is_idle(),
            Self::Hydro(run) => run.solver.is_idle(),
        }
    }

    pub fn input(&self) -> Result<Input> {
        match self {
            Self::Water(run) => water::input_of(&run.scenario),
            Self::Hydro(run) => hydro::input_of(&run.deck),
        }
    }

    pub fn take_batch(&mut self, goal: Goal, mode: Mode, context: &mut Context) -> Result<bool> {
        match self {
            Self::Water(run) => run.take_batch(goal, mode, context),
            Self::Hydro(run) => run.take_batch(goal, mode, context),
        }
    }

    /// A frame that could not be written is reported only once, so a failure must end the run.
    pub fn wait_for_frames(&mut self) -> Result<()> {
        match self {
            Self::Water(run) => run.wait_for_frames(),
            Self::Hydro(run) => run.frames.settle(),
        }
    }

    /// All that the run needs to go on. No batch may be in flight.
    pub fn checkpoint(&mut self, context: &mut Context) -> Result<CheckpointBuilder> {
        // Fingerprinting a scenario reads all its maps, so it is left until it is needed.
        if let Self::Water(run) = self
            && context.identity.fingerprints.is_empty()
        {
            run.scenario.add_fingerprints(&mut context.identity);
        }
        let mut builder = CheckpointBuilder::new(&context.identity);
        match self {
            Self::Water(run) => run.save(&mut builder)?,
            Self::Hydro(run) => run.save(&mut builder)?,
        }
        builder.header.seconds = context.seconds();
        Ok(builder)
    }

    pub fn finish(&mut self, is_interrupted: bool, context: &mut Context) -> Result<Ending> {
        match self {
            Self::Water(run) => run.finish(is_interrupted, context),
            Self::Hydro(run) => run.finish(is_interrupted, context),
        }
    }
}
