//! Carrying a run's state over to a new run on the same device, for the viewer. Nothing here waits.

use super::Run;
use super::model::Model;
use crate::hydro::solver::{self as gas, Reading};
use crate::water::solver::{self as flood, SmallTables};
use crate::{Result, hydro, water};

/// A copy, on the device, of all that a run needs to go on.
pub(crate) enum RestorePoint {
    Water(Box<flood::RestorePoint>),
    Hydro(Box<gas::RestorePoint>),
}

/// How a new run is to go on from a restore point.
#[derive(Default)]
pub(crate) struct Resumption {
    /// For water, a bed that has been edited since time 0.
    pub bed: Option<water::Map>,
    /// Whether the equations or what drives them differ, so that the next step must be chosen afresh.
    pub is_changed: bool,
    own_tables: Option<SmallTables>,
}

impl RestorePoint {
    /// The device memory that it takes.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Water(point) => point.bytes(),
            Self::Hydro(point) => point.bytes(),
        }
    }

    /// Makes the options of a scenario's run fit for going on from here.
    pub fn constrain(&self, options: &mut water::Options) {
        if let Self::Water(point) = self {
            point.constrain(options);
        }
    }
}

impl Run {
    /// The run must be idle.
    pub(crate) fn restore_point(&self) -> Result<RestorePoint> {
        Ok(match &self.model {
            Model::Water(run) => RestorePoint::Water(run.solver.restore_point()?.into()),
            Model::Hydro(run) => RestorePoint::Hydro(run.solver.restore_point()?.into()),
        })
    }

    /// Takes a new run to a restore point of the same solver and cells. Call it until it gives true.
    pub(crate) fn go_on_from(
        &mut self,
        point: &mut RestorePoint,
        how: &mut Resumption,
    ) -> Result<bool> {
        while self.poll()?.is_some() {}
        match (self.is_idle(), &mut self.model, point) {
            (false, ..) => Ok(false),
            (_, Model::Water(run), RestorePoint::Water(point)) => (run.solver).go_on_from(
                point,
                &mut how.own_tables,
                how.bed.as_ref(),
                how.is_changed,
            ),
            (_, Model::Hydro(run), RestorePoint::Hydro(point)) => {
                run.solver.go_on_from(point, how.is_changed).map(|()| true)
            }
            _ => unreachable!("a restore point is of the solver that goes on from it"),
        }
    }

    /// A deck's steps since the last call, each with a reading from each probe.
    pub(crate) fn take_readings(&mut self) -> Vec<(hydro::Step, Vec<Reading>)> {
        match &mut self.model {
            Model::Water(_) => Vec::new(),
            Model::Hydro(run) => run.solver.take_readings(),
        }
    }
}
