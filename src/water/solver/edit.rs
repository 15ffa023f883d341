//! Changing the water and the bed between steps, which lets a test set up any state.

use std::ops::Range;

use super::Solver;
use super::fields::Cell;
use super::ground::bounded;
use super::initial::usable_depth;
use super::shared::DRY;
use crate::{Error, Result};

impl Solver {
    /// Lets `change` alter each cell of a rectangle, given its column and row. Water that it adds
    /// counts as inflow, and what it takes as outflow. A bed of NaN makes a wall. If any cell is
    /// refused, none is changed.
    pub(crate) fn edit(
        &mut self,
        columns: Range<u32>,
        rows: Range<u32>,
        mut change: impl FnMut([u32; 2], &mut Cell),
    ) -> Result<()> {
        self.settle()?;
        let [nx, ny] = self.problem.cells;
        let (columns, rows) = (
            columns.start..columns.end.min(nx),
            rows.start..rows.end.min(ny),
        );
        let view = self.view(self.progress.tick);
        let ground = view.ground;
        let [mut states, mut grounds] = view.stored(&rows)?;
        let (mut added, mut taken, mut rain_shares) = (0.0, 0.0, 0.0);
        let mut gauge_beds = self.log.gauge_beds.clone();
        let gauges: Vec<_> = self
            .problem
            .gauges
            .iter()
            .map(|gauge| self.problem.cell_at(gauge.at))
            .collect();

        for (index, row) in rows.clone().enumerate() {
            let [state, beds] = view.parts(index);
            let (state, beds) = (&mut states[state], &mut grounds[beds]);
            for place in columns.clone().map(|column| [column, row]) {
                let column = place[0] as usize;
                let before = view.cell(state, beds, column);
                let mut cell = before;
                change(place, &mut cell);
                if cell.bed.to_bits() != before.bed.to_bits() {
                    if self.problem.scheme.is_flat() {
                        return Err(Error::Usage(self.problem.needs_terrain("terrain")));
                    }
                    rain_shares -= ground.rain_share(beds, column);
                    ground.set_bed(beds, column, bounded("the bed", cell.bed, place)?);
                    rain_shares += ground.rain_share(beds, column);
                    for (bed, _) in gauge_beds
                        .iter_mut()
                        .zip(&gauges)
                        .filter(|(_, at)| **at == Some(place))
                    {
                        *bed = ground.encoding.as_stored(cell.bed);
                    }
                }
                let wanted = if cell.bed.is_nan() { 0.0 } else { cell.depth };
                let wanted = usable_depth(&self.problem, wanted, place)?;
                let depth = ground.encoding.write_depth(state, column, wanted);
                added += (depth - before.depth).max(0.0);
                taken += (before.depth - depth).max(0.0);
                for (discharge, plane) in cell.discharge.into_iter().zip(1..) {
                    state[plane * ground.pitch + column] =
                        if depth > DRY { discharge } else { 0.0 };
                }
            }
        }

        let mut copies = Vec::new();
        for (field, values) in [(Some(view.state), states), (ground.field.as_ref(), grounds)] {
            if let Some(field) = field {
                field.write(rows.start, &values)?;
                copies.extend(field.halo_exchange()?);
            }
        }
        self.device.record(&copies)?.submit()?;
        let area = self.problem.cell_area();
        self.log.latest.budget.inflow += added * area;
        self.log.latest.budget.outflow += taken * area;
        self.log.rain_area += rain_shares * area;
        self.log.gauge_beds = gauge_beds;
        self.start_survey()?;
        self.settle()
    }
}
