//! Reading and editing a run's state.

use std::ops::Range;

use marsilea_device::Command;

use super::Run;
use super::model::Model;
use crate::grid::{Region, parallel_map};
use crate::{Error, Result, hydro, water};

/// A field of either solver. Both solvers' own types convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// Of a scenario.
    Water(water::Field),
    /// Of a deck.
    Hydro(hydro::Field),
}

impl From<water::Field> for Field {
    fn from(field: water::Field) -> Self {
        Self::Water(field)
    }
}

impl From<hydro::Field> for Field {
    fn from(field: hydro::Field) -> Self {
        Self::Hydro(field)
    }
}

/// What a field can be read as: `f32` or `f64`.
pub trait Value: Send {
    /// The nearest to a value.
    fn nearest(value: f64) -> Self;
}

impl Value for f32 {
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Value for f64 {
    fn nearest(value: f64) -> Self {
        value
    }
}

/// The cells that one thread reads at a time. They stay in its cache until they are converted.
const BAND_CELLS: usize = 1 << 17;

/// A change of the state by kernels.
#[derive(Default)]
pub(crate) struct DeviceEdit {
    pub commands: Vec<Command>,
    /// For water, all the rows that the commands or the bed change. They are read before and after,
    /// for the budget.
    pub rows: Range<u32>,
    /// For water, another bed with data in the same cells.
    pub bed: Option<water::Map>,
}

impl Run {
    /// A field's columns and rows.
    pub fn size_of(&self, field: impl Into<Field>) -> Result<[u32; 2]> {
        match (&self.model, field.into()) {
            (Model::Water(run), Field::Water(_)) => Ok(run.scenario.cells()),
            (Model::Hydro(run), Field::Hydro(field)) => Ok(run.solver.size_of(field)),
            (_, field) => Err(of_other_solver(field)),
        }
    }

    /// A field, row by row from the south-west. It waits for the steps in flight, so that
    /// [`progress`](Self::progress) then describes what was read.
    pub fn read(&mut self, field: impl Into<Field>) -> Result<Vec<f64>> {
        if self.require_open().is_ok() {
            self.guarded(Self::settle)?;
        }
        match (&self.model, field.into()) {
            (Model::Water(run), Field::Water(field)) => run.solver.read(field),
            (Model::Hydro(run), Field::Hydro(field)) => run.solver.read(field),
            (_, field) => Err(of_other_solver(field)),
        }
    }

    /// As [`read`](Self::read), into the caller's memory, and with no other copy of the whole.
    ///
    /// # Errors
    /// [`Error::Usage`] unless `values` has the field's length.
    pub fn read_into<T: Value>(&mut self, field: impl Into<Field>, values: &mut [T]) -> Result<()> {
        let field = field.into();
        let [columns, rows] = self.size_of(field)?.map(|count| count as usize);
        if values.len() != columns * rows {
            let length = values.len();
            return Err(Error::Usage(format!(
                "{field:?} has {columns} x {rows} values, and there is room for {length}"
            )));
        }
        if self.require_open().is_ok() {
            self.guarded(Self::settle)?;
        }
        let height = BAND_CELLS.div_ceil(columns);
        let bands = values
            .chunks_mut(height * columns)
            .zip((0..).step_by(height));
        let mut bands =
            bands.map(|(band, first)| (first..first + (band.len() / columns) as u32, band));
        let convert = |from: Vec<f64>, band: &mut [T]| {
            (band.iter_mut().zip(from)).for_each(|(value, from)| *value = T::nearest(from));
        };
        match (&self.model, field) {
            (Model::Water(run), Field::Water(field)) => {
                let view = run.solver.view_after_waiting()?;
                let read = |(rows, band)| view.read_rows(field, rows).map(|it| convert(it, band));
                parallel_map(bands, read).map(drop)
            }
            (Model::Hydro(run), Field::Hydro(field)) => bands.try_for_each(|(rows, band)| {
                (run.solver.read_rows(field, rows)).map(|it| convert(it, band))
            }),
            _ => Err(of_other_solver(field)),
        }
    }

    /// Sets a whole field, as [`write_region`](Self::write_region) sets a part.
    pub fn write(&mut self, field: impl Into<Field>, values: &[f64]) -> Result<()> {
        let field = field.into();
        let [width, height] = self.size_of(field)?;
        self.write_region(field, 0..width, 0..height, values)
    }

    /// Sets a rectangle of a field, from its values row by row.
    ///
    /// Of a scenario, the depth, the level, the discharges and the bed can be written. Water that a
    /// cell gains counts as inflow, and what it loses as outflow. Values where the bed has no data
    /// are ignored, and a dry cell has no discharge. A new bed carries its depth of water with it,
    /// and the run can then no longer be saved.
    ///
    /// Frames and gauge rows that are already due show the state before the edit. The `bed` in
    /// `fields.nc` stays that of its first frame.
    ///
    /// Of a deck, every field can be written. Ideal walls keep the velocity through them at zero.
    ///
    /// # Errors
    /// [`Error::Usage`], with nothing changed, if the values do not fill the rectangle, or if one is
    /// not finite or is out of its range.
    pub fn write_region(
        &mut self,
        field: impl Into<Field>,
        columns: Range<u32>,
        rows: Range<u32>,
        values: &[f64],
    ) -> Result<()> {
        let (field, region) = (field.into(), Region { columns, rows });
        self.guarded(Self::settle)?;
        if field == Field::Water(water::Field::Bed) {
            self.prepare_for_new_bed()?;
        }
        match (&mut self.model, field) {
            (Model::Water(run), Field::Water(field)) => run.solver.write(field, &region, values)?,
            (Model::Hydro(run), Field::Hydro(field)) => run.solver.write(field, &region, values)?,
            _ => return Err(of_other_solver(field)),
        }
        self.guarded(Self::settle)
    }

    /// Edits an idle run, and does not wait. The next progress has the new totals.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "the viewer's"))]
    pub(crate) fn edit_on_device(&mut self, edit: DeviceEdit) -> Result<()> {
        debug_assert!(self.model.is_idle());
        self.require_open()?;
        if edit.bed.is_some() {
            self.prepare_for_new_bed()?;
        }
        match &mut self.model {
            Model::Water(run) => (run.solver).edit_on_device(&edit.commands, edit.rows, edit.bed),
            Model::Hydro(run) => run.solver.edit_on_device(&edit.commands),
        }
    }

    fn prepare_for_new_bed(&mut self) -> Result<()> {
        match self.model {
            Model::Water(_) if self.context.checkpoints.is_some() => Err(Error::Usage(
                "a checkpoint does not hold the bed, so a run that has one cannot edit it"
                    .to_owned(),
            )),
            // The frames that are being written read the bed.
            Model::Water(_) => self.guarded(|run| run.model.wait_for_frames()),
            Model::Hydro(_) => Ok(()),
        }
    }
}

fn of_other_solver(field: Field) -> Error {
    Error::Usage(format!("{field:?} is a field of the other solver"))
}
