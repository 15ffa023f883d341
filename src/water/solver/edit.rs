//! Changing the water and the bed between steps, from the host or by a kernel.
//!
//! Every edit keeps the budget: water that a cell gains counts as inflow, and what it loses as
//! outflow.

use std::ops::Range;
use std::sync::Arc;

use marsilea_device::{Command, Read, Real};

use super::Solver;
use super::fields::{Cell, Field};
use super::initial::usable_depth;
use super::rows::bounded;
use super::shared::DRY;
use crate::grid::Region;
use crate::water::Map;
use crate::water::problem::Origin;
use crate::{Error, Result};

/// The rows of the state that a kernel edits, on their way to the host.
pub(super) struct EditedRows {
    before: Vec<Read<Real>>,
    after: Vec<Read<Real>>,
    first_row: u32,
}

impl EditedRows {
    pub fn have_arrived(&mut self) -> Result<bool> {
        let mut reads = self.before.iter_mut().chain(&mut self.after);
        reads.try_fold(true, |all, read| Ok(all && read.is_ready()?))
    }
}

impl Solver {
    /// Sets a field in a region, from its values row by row, and waits until that is done. Values
    /// where the bed has no data are ignored. If any other is refused, nothing is changed.
    pub(crate) fn write(&mut self, field: Field, region: &Region, values: &[f64]) -> Result<()> {
        self.require_no_nests()?;
        region.require_fit(self.problem.cells, values)?;
        self.settle()?;
        let value = |name: &str, place: [u32; 2]| match values[region.index_of(place)] {
            value if value.is_nan() => {
                let [i, j] = place.map(|index| index + 1);
                Err(Error::Usage(format!("{name} is NaN in cell ({i}, {j})")))
            }
            value => bounded(&Origin::default(), name, value, place),
        };
        match field {
            Field::Bed => self.write_bed(region, |place| value("the bed", place))?,
            Field::Depth => self.write_water(region, |place, cell| {
                value("the depth", place).map(|depth| cell.depth = depth)
            })?,
            Field::Level => self.write_water(region, |place, cell| {
                value("the level", place).map(|level| cell.depth = (level - cell.bed).max(0.0))
            })?,
            Field::DischargeX | Field::DischargeY => self.write_water(region, |place, cell| {
                let axis = usize::from(field == Field::DischargeY);
                value("the discharge", place).map(|discharge| cell.discharge[axis] = discharge)
            })?,
            _ => {
                return Err(Error::Usage(format!(
                    "{field:?} follows from the other fields, and cannot be written"
                )));
            }
        }
        self.finish_edit(None)?;
        self.settle()
    }

    /// Gives `rows` another bed, if there is one, and runs commands that change the water there.
    /// No batch may be in flight. It does not wait: the budget follows with the next output.
    pub(crate) fn edit_on_device(
        &mut self,
        commands: &[Command],
        rows: Range<u32>,
        bed: Option<Map>,
    ) -> Result<()> {
        if let Some(bed) = bed {
            self.replace_bed(bed, rows.clone())?;
        }
        let (state, mut edited) = (self.view().state, None);
        if !commands.is_empty() {
            let before = state.start_read(rows.clone())?;
            self.device.record(commands)?.submit()?;
            let (first_row, after) = (rows.start, state.start_read(rows)?);
            edited = Some(EditedRows {
                before,
                after,
                first_row,
            });
        }
        self.finish_edit(edited)
    }

    /// Enters a kernel's edit in the budget.
    pub(super) fn account_for(&mut self, edit: EditedRows) -> Result<()> {
        let (ground, mut row) = (&self.memory.ground, edit.first_row);
        let depths = ground.encoding.depths;
        let length = depths.planes() * ground.pitch;
        for (before, after) in edit.before.into_iter().zip(edit.after) {
            let (before, after) = (before.wait()?, after.wait()?);
            for (before, after) in before.chunks(length).zip(after.chunks(length)) {
                let area = self.problem.area_of(&[(row, 0..1)]);
                row += 1;
                for column in 0..self.problem.cells[0] as usize {
                    let gain = depths.read(after, column) - depths.read(before, column);
                    self.log.latest.budget.add_edit(gain * area);
                }
            }
        }
        Ok(())
    }

    /// Lets `change` alter the depth and the discharges of each cell of a region that has data.
    fn write_water(
        &mut self,
        region: &Region,
        change: impl Fn([u32; 2], &mut Cell) -> Result<()>,
    ) -> Result<()> {
        let (view, mut budget) = (self.view(), self.latest().budget);
        let [mut states, grounds] = view.stored(&region.rows)?;
        for place in region.places() {
            let [state, beds] = view.parts((place[1] - region.rows.start) as usize);
            let (state, column) = (&mut states[state], place[0] as usize);
            let mut cell = view.cell(state, &grounds[beds], column);
            if cell.bed.is_nan() {
                continue;
            }
            let before = cell.depth;
            change(place, &mut cell)?;
            if cell.depth != before {
                let wanted = usable_depth(&self.problem, &Origin::default(), cell.depth, place)?;
                cell.depth = view.ground.encoding.write_depth(state, column, wanted);
                budget.add_edit((cell.depth - before) * self.problem.area_of(&[(place[1], 0..1)]));
            }
            for (discharge, plane) in cell.discharge.into_iter().zip(1..) {
                let discharge = if cell.depth > DRY { discharge } else { 0.0 };
                state[plane * view.ground.pitch + column] = discharge;
            }
        }
        view.state.write(region.rows.start, &states)?;
        self.log.latest.budget = budget;
        Ok(())
    }

    /// Sets the bed of each cell of a region that has data.
    fn write_bed(&mut self, region: &Region, bed: impl Fn([u32; 2]) -> Result<f64>) -> Result<()> {
        let [nx, ny] = self.problem.cells;
        // A whole copy, so that many edits do not make a chain of maps.
        let mut beds: Vec<_> = (0..ny).map(|row| self.problem.bed.row(nx, row)).collect();
        for place @ [column, row] in region.places() {
            let height = &mut beds[row as usize][column as usize];
            if !height.is_nan() {
                *height = bed(place)?;
            }
        }
        let fill = move |row: u32, out: &mut [f64]| out.copy_from_slice(&beds[row as usize]);
        self.replace_bed(Map::Rows(Arc::new(fill)), region.rows.clone())
    }

    /// The new bed must have data in the same cells, and differ only in `rows`. Depths stay as they
    /// are, and the boundary faces keep the slopes and far fields that they started with.
    pub(super) fn replace_bed(&mut self, bed: Map, rows: Range<u32>) -> Result<()> {
        let ground = &self.memory.ground;
        let Some(field) = &ground.field else {
            return Err(Error::Usage(self.problem.needs_terrain("terrain")));
        };
        if self.problem.rupture.is_some() {
            let reason = "the bed cannot be edited in a run whose faults have times";
            return Err(Error::Usage(reason.to_owned()));
        }
        self.problem.bed = bed;
        self.bed_edits += 1;
        self.log.place_gauges(&self.problem, ground)?;
        let pitch = ground.planes.count * ground.pitch;
        let mut values = vec![0.0; rows.len() * pitch];
        for (row, values) in rows.clone().zip(values.chunks_exact_mut(pitch)) {
            ground.paint(&self.problem, row, values)?;
        }
        field.write(rows.start, &values)?;
        self.device.record(&field.halo_exchange()?)?.submit()
    }

    fn finish_edit(&mut self, edited: Option<EditedRows>) -> Result<()> {
        let halos = self.view().state.halo_exchange()?;
        self.device.record(&halos)?.submit()?;
        self.examine_state(edited)
    }
}
