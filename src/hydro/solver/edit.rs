//! Changing the gas between steps, from the host or by a kernel.

use marsilea_device::{Command, Storage};

use super::shared::STARTING;
use super::{Field, Solver};
use crate::grid::{Layout, Region};
use crate::hydro::Walls;
use crate::hydro::walls::stop_gas;
use crate::{Error, Result};

impl Solver {
    /// Sets a field in a region, from its values row by row. If any is refused, nothing is changed.
    /// No batch may be in flight.
    pub(crate) fn write(&mut self, field: Field, region: &Region, values: &[f64]) -> Result<()> {
        region.require_fit(self.size_of(field), values)?;
        for (place, &value) in region.places().zip(values) {
            self.require_usable(field, value, place)?;
        }
        let Some((pairs, part)) = self.pairs_of(field) else {
            return self.write_tracer(region, values);
        };
        let (mut rows, pitch) = (Vec::new(), self.memory.layout.pitch);
        pairs.read(region.rows.clone(), |row| rows.extend_from_slice(row))?;
        for (row, pairs) in region.rows.clone().zip(rows.chunks_mut(pitch)) {
            for column in region.columns.clone() {
                pairs[column as usize][part] = values[region.index_of([column, row])];
            }
            let is_velocity = matches!(field, Field::VelocityX | Field::VelocityY);
            if is_velocity && self.options.walls == Walls::Ideal {
                stop_gas(&self.problem, row, pairs);
            }
        }
        pairs.write(region.rows.start, &rows)?;
        self.edit_on_device(&pairs.halo_exchange()?)?;
        self.baseline.potential = self.potential_energy()?;
        Ok(())
    }

    fn write_tracer(&mut self, region: &Region, values: &[f64]) -> Result<()> {
        let (tracers, pitch, mut rows) = (self.tracers()?, self.memory.layout.pitch, Vec::new());
        tracers.read(region.rows.clone(), |row| rows.extend_from_slice(row))?;
        for ([column, row], &value) in region.places().zip(values) {
            rows[(row - region.rows.start) as usize * pitch + column as usize] = value;
        }
        tracers.write(region.rows.start, &rows)?;
        self.edit_on_device(&tracers.halo_exchange()?)?;
        self.baseline.potential = self.potential_energy()?;
        Ok(())
    }

    /// Runs commands that change the gas, halos included, and chooses the next time step afresh. No
    /// batch may be in flight. It does not wait: the new totals come with the next steps.
    pub(crate) fn edit_on_device(&mut self, commands: &[Command]) -> Result<()> {
        debug_assert!(self.is_idle());
        self.device.record(commands)?.submit()?;
        self.progress.status = STARTING;
        // The controller lets this grow by `timestep_rise`, which must not compound over edits.
        self.progress.next_dt = match self.progress.step {
            0 => self.problem.initial_timestep,
            _ => self.progress.last_dt,
        };
        self.memory.progress.write(0, &[self.progress])?;
        self.choose_time_step()
    }

    fn require_usable(&self, field: Field, value: f64, place: [u32; 2]) -> Result<()> {
        let stored = self.options.precision.round(value);
        let (is_in_range, range) = match field {
            Field::Density => (stored > 0.0, " and positive"),
            Field::Energy => (stored >= 0.0, " and not negative"),
            Field::VelocityX | Field::VelocityY | Field::Tracer => (true, ""),
        };
        if is_in_range && stored.is_finite() {
            return Ok(());
        }
        let ([i, j], precision) = (place.map(|index| index + 1), self.options.precision);
        Err(Error::Usage(format!(
            "{field:?} is {value:e} at ({i}, {j}), and in {precision} must be finite{range}"
        )))
    }
}

#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "the viewer's"))]
impl Solver {
    pub(crate) fn layout(&self) -> &Layout {
        &self.memory.layout
    }

    /// A slab's cells, nodes and tracers.
    pub(crate) fn state_buffers(&self, slab: usize) -> [(&'static str, &Storage); 3] {
        let state = &self.memory.state;
        [
            ("cells", state.cells.slab(slab)),
            ("nodes", state.nodes.slab(slab)),
            ("tracers", self.memory.tracers().slab(slab)),
        ]
    }
}
