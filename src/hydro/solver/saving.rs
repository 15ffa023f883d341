//! The solver's part of a checkpoint: the state and the time step at the end of a step.

use marsilea_device::Real;
use marsilea_io::checkpoint::{Array, CheckpointBuilder, Reader};
use serde::{Deserialize, Serialize};

use super::Solver;
use super::memory::Pair;
use super::shared::Progress;
use crate::Result;
use crate::grid;

/// The checkpoint's `clock`. Computing these from the restored state could change their last bits.
#[derive(Serialize, Deserialize)]
struct Saved {
    last_dt: f64,
    next_dt: f64,
    /// In the run's precision.
    rounded_next_dt: f64,
    /// Mass, internal energy and kinetic energy, each divided by a cell's volume.
    sums: [f64; 3],
}

impl Solver {
    /// No batch may be in flight.
    pub(crate) fn save(&self, builder: &mut CheckpointBuilder) -> Result<()> {
        debug_assert!(self.is_idle());
        let (progress, sums) = (&self.progress, &self.progress.diagnostics);
        builder.header.device = self.device.info().label();
        builder.header.device_bytes = self.device_bytes();
        builder.header.precision = grid::number_of(self.options.precision);
        (builder.header.step, builder.header.time) = (progress.step.into(), progress.time);
        let saved = Saved {
            last_dt: progress.last_dt,
            next_dt: progress.next_dt,
            rounded_next_dt: progress.dt,
            sums: [sums.mass, sums.internal_energy, sums.kinetic_energy],
        };
        builder.add_state("clock", &saved);
        builder.add_state("initial_energy", &self.baseline);
        (self.arrays().into_iter())
            .try_for_each(|(field, array)| field.save(&self.device, array, builder))?;
        (self.tracer_array()).map_or(Ok(()), |(field, array)| {
            field.save(&self.device, array, builder)
        })
    }

    /// Takes a new solver to where a checkpoint of its problem was written.
    pub(crate) fn restore(&mut self, reader: &mut Reader) -> Result<()> {
        let saved: Saved = reader.state("clock")?;
        let (step, time) = (reader.header.step, reader.header.time);
        let began = (time - saved.last_dt) * (1.0 - 1e-12);
        if step > self.problem.end_step.clamp(1, u32::MAX.into()) || began > self.problem.end_time {
            return Err(reader.past_the_end());
        }
        for (field, array) in self.arrays() {
            field.restore(&self.device, &array, reader)?;
        }
        if let Some((field, array)) = self.tracer_array() {
            field.restore(&self.device, &array, reader)?;
        }
        // An old checkpoint has none, and the deck's own initial state then stands for it.
        let baseline = reader.state("initial_energy").unwrap_or(self.baseline);
        self.probes.arrived.clear();
        self.batches.stopped_after(step);
        self.progress = Progress {
            step: step as u32,
            time,
            last_dt: saved.last_dt,
            ..self.progress
        };
        // The controller decides again whether to stop, since the deck's end may have moved.
        self.edit_on_device(&[])?;
        self.settle()?;
        self.baseline = baseline;
        let sums = &mut self.progress.diagnostics;
        [sums.mass, sums.internal_energy, sums.kinetic_energy] = saved.sums;
        (self.progress.next_dt, self.progress.dt) = (saved.next_dt, saved.rounded_next_dt);
        self.memory.progress.write(0, &[self.progress])
    }

    fn tracer_array(&self) -> Option<(&grid::Field<Real>, Array)> {
        let (number, cells) = (grid::number_of(self.options.precision), self.problem.cells);
        let array = Array::new("tracer", number, cells.map(u64::from), &["tracer"]);
        Some((self.tracers().ok()?, array))
    }

    fn arrays(&self) -> [(&grid::Field<Pair>, Array); 2] {
        let (state, number) = (&self.memory.state, grid::number_of(self.options.precision));
        let cells = self.problem.cells.map(u64::from);
        let nodes = cells.map(|cells| cells + 1);
        let gas = Array::new("cells", number, cells, &["density", "energy"]);
        let flow = Array::new("nodes", number, nodes, &["velocity_x", "velocity_y"]);
        [(&state.cells, gas), (&state.nodes, flow)]
    }
}
