//! A copy of a run's state that stays on the device, and going on from one. Nothing here waits.
//!
//! The run that goes on may have other probes, another end or other physics, but has the same cells.

use marsilea_device::Real;

use super::Solver;
use super::energy::Baseline;
use super::memory::Pair;
use super::shared::{Progress, RUNNING};
use crate::Result;
use crate::grid::Field;

pub(crate) struct RestorePoint {
    cells: Field<Pair>,
    nodes: Field<Pair>,
    tracers: Option<Field<Real>>,
    progress: Progress,
    baseline: Baseline,
}

impl RestorePoint {
    pub fn bytes(&self) -> u64 {
        self.cells.bytes() + self.nodes.bytes() + self.tracers.as_ref().map_or(0, Field::bytes)
    }
}

impl Solver {
    /// No batch may be in flight.
    pub(crate) fn restore_point(&self) -> Result<RestorePoint> {
        let (device, precision, state) = (&self.device, self.options.precision, &self.memory.state);
        let tracers = self.tracers().ok();
        let tracers = tracers.map(|it| it.required_duplicate(device, precision));
        Ok(RestorePoint {
            cells: state.cells.required_duplicate(device, precision)?,
            nodes: state.nodes.required_duplicate(device, precision)?,
            tracers: tracers.transpose()?,
            progress: self.progress,
            baseline: self.baseline,
        })
    }

    /// Takes a new, idle solver to a restore point. `is_changed` says that its physics differs.
    pub(crate) fn go_on_from(&mut self, point: &RestorePoint, is_changed: bool) -> Result<()> {
        let state = &self.memory.state;
        let mut copies = point.cells.copy_rows_to(&state.cells)?;
        copies.extend(point.nodes.copy_rows_to(&state.nodes)?);
        if let Some(tracers) = &point.tracers {
            copies.extend(tracers.copy_rows_to(self.tracers()?)?);
        }
        self.device.record(&copies)?.submit()?;
        (self.progress, self.baseline) = (point.progress, point.baseline);
        self.probes.arrived.clear();
        self.batches.stopped_after(self.progress.step.into());
        let Progress { step, time, .. } = self.progress;
        let is_past_end = u64::from(step) >= self.problem.end_step || time >= self.problem.end_time;
        match self.progress.status == RUNNING && !is_past_end && !is_changed {
            true => self.memory.progress.write(0, &[self.progress]),
            // The controller chooses the step again, and whether to stop, since the end may have moved.
            false => self.edit_on_device(&[]),
        }
    }
}
