//! Reading the solution, a band of rows at a time.

use std::ops::Range;
use std::sync::Arc;

use marsilea_device::{Element, Real};
use serde::Serialize;

use super::cell_records::{ExtraMaxima, RuptureRecord, WaveMaxima};
use super::ground::Ground;
use super::peaks::Maxima;
use super::shared::DRY;
use super::stored::{StoredRow, View, Wanted};
use super::{Budget, Step, Volume};
use crate::water::problem::Problem;
use crate::{Error, Result, grid};

/// A quantity of the solution, on `ny` rows of `nx` cells. Each is NaN where the bed has no data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// In metres.
    Depth,
    /// Depth times the velocity to the east.
    DischargeX,
    /// Depth times the velocity to the north.
    DischargeY,
    /// The height of the ground.
    Bed,
    /// The height of the water's surface, or of the bed where that is dry.
    Level,
    /// In metres a second.
    Speed,
    /// Over every step, as are those that follow.
    MaxDepth,
    /// NaN where the depth never exceeded the scenario's `wet_depth`.
    MaxLevel,
    /// In metres a second.
    MaxSpeed,
    /// Depth times speed.
    MaxHazard,
    /// When the depth first exceeded `wet_depth`, or NaN.
    ArrivalTime,
    /// To the east, in metres a second. Unlike those just above, it is of the present state.
    VelocityX,
    /// To the north.
    VelocityY,
    /// The highest Australian hazard class, from 1 to 6. This and those that follow are over every
    /// step at which the depth exceeded `wet_depth`, and NaN if it never did. They need one of them
    /// in the scenario's `extra_maps`.
    HazardAu,
    /// The greatest UK hazard rating.
    HazardUk,
    /// Its class, from 1 to 4.
    HazardUkClass,
    /// The seconds spent deeper than `wet_depth`.
    Duration,
    /// When the greatest depth was first reached.
    PeakTime,
    /// How far the water rose above its level before any earthquake, or NaN where the cell began dry.
    /// This and the next three need an earthquake, or `waves` in `extra_maps`.
    WaveHeight,
    /// When the depth first differed from that at the start by `wet_depth`, or NaN.
    WaveArrival,
    /// The greatest depth on ground that began dry and was flooded, or NaN.
    Inundation,
    /// The greatest depth times speed squared, in m³/s².
    MomentumFlux,
    /// How far the whole of an earthquake raises the ground.
    Displacement,
}

/// Figures for the whole grid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// Those deeper than a micrometre.
    pub wet_cells: u64,
    /// Now, and not over the run.
    pub max_depth: f64,
    /// Likewise.
    pub max_speed: f64,
    /// Where the water came from and went.
    pub volume: Volume,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cell {
    /// NaN if there is no data.
    pub bed: f64,
    pub depth: f64,
    pub discharge: [f64; 2],
}

#[derive(Clone, Copy, Default)]
struct RowFigures {
    wet_cells: u64,
    max_depth: f64,
    max_speed: f64,
    depths: f64,
}

/// The state after one step, which stays on the device while the run goes on. Its bed is the run's.
pub(crate) struct Snapshot {
    pub(super) state: Arc<grid::Field<Real>>,
    pub(super) ground: Arc<Ground>,
    pub(super) cells: [u32; 2],
    pub step: Step,
    /// How often the bed had been edited by then.
    pub bed_edits: u64,
}

impl Field {
    fn is_of_maxima(self) -> bool {
        use Field::*;
        matches!(
            self,
            MaxDepth | MaxLevel | MaxSpeed | MaxHazard | ArrivalTime
        ) || self.is_extra()
            || self.is_of_wave()
    }

    fn is_of_wave(self) -> bool {
        use Field::*;
        matches!(self, WaveHeight | WaveArrival | Inundation | MomentumFlux)
    }

    fn is_extra(self) -> bool {
        use Field::*;
        matches!(
            self,
            HazardAu | HazardUk | HazardUkClass | Duration | PeakTime
        )
    }
}

impl Cell {
    pub fn velocity(&self) -> [f64; 2] {
        let [east, north] = self.discharge;
        match self.depth > DRY {
            true => [east / self.depth, north / self.depth],
            false => [0.0; 2],
        }
    }

    fn level(&self) -> f64 {
        match self.depth > DRY {
            true => self.bed + self.depth,
            false => self.bed,
        }
    }

    fn speed(&self) -> f64 {
        let [u, v] = self.velocity();
        (u * u + v * v).sqrt()
    }
}

impl Snapshot {
    /// It has no maxima.
    pub fn view(&self) -> View<'_> {
        View {
            state: &self.state,
            ground: &self.ground,
            maxima: None,
            extra_maxima_time: None,
            wave_plane: None,
            rupture_plane: None,
            wet_depth: 0.0,
            cells: self.cells,
        }
    }
}

/// Takes each cell's value, but NaN where its bed has no data.
fn set(values: &mut [f64], beds: &[f64], from: impl Iterator<Item = f64>) {
    for ((value, bed), from) in values.iter_mut().zip(beds).zip(from) {
        *value = if bed.is_nan() { f64::NAN } else { from };
    }
}

/// Some rows of a field, one after another, with their padding.
fn stored<T: Element>(field: Option<&grid::Field<T>>, rows: &Range<u32>) -> Result<Vec<T::Value>> {
    let mut values = Vec::new();
    if let Some(field) = field {
        field.read(rows.clone(), |row| values.extend_from_slice(row))?;
    }
    Ok(values)
}

impl View<'_> {
    /// Some rows of the state and of the ground, as they are stored.
    pub(super) fn stored(&self, rows: &Range<u32>) -> Result<[Vec<f64>; 2]> {
        Ok([
            stored(Some(self.state), rows)?,
            stored(self.ground.field.as_ref(), rows)?,
        ])
    }

    /// Where the `index`th of those rows lies in each.
    pub(super) fn parts(&self, index: usize) -> [Range<usize>; 2] {
        let planes = [
            self.ground.encoding.depths.planes(),
            self.ground.planes.count,
        ];
        let lengths = planes.map(|planes| planes * self.ground.pitch);
        lengths.map(|length| index * length..(index + 1) * length)
    }

    pub(super) fn cell(&self, state: &[f64], ground: &[f64], column: usize) -> Cell {
        self.cell_on(self.ground.bed(ground, column), state, column)
    }

    #[inline(always)]
    fn cell_on(&self, bed: f64, state: &[f64], column: usize) -> Cell {
        let plane = |plane: usize| state[plane * self.ground.pitch + column];
        Cell {
            bed,
            depth: self.ground.encoding.depths.read(state, column),
            discharge: [plane(1), plane(2)],
        }
    }

    /// Shows `visit` each cell's place and state.
    pub fn visit(&self, rows: Range<u32>, mut visit: impl FnMut([u32; 2], Cell)) -> Result<()> {
        let wanted = Wanted {
            state: true,
            ground: true,
            maxima: false,
        };
        self.visit_stored(rows, wanted, |row, stored| {
            for column in 0..self.cells[0] {
                let cell = self.cell(&stored.state, &stored.ground, column as usize);
                visit([column, row], cell);
            }
        })
    }

    /// Shows `visit` each row's number, and its values of each of `fields`. However many those are,
    /// they take one reading of the device.
    pub fn visit_rows(
        &self,
        rows: Range<u32>,
        fields: &[Field],
        mut visit: impl FnMut(u32, &[Vec<f64>]),
    ) -> Result<()> {
        let [nx, ny] = self.cells;
        if rows.end > ny {
            return Err(Error::Usage(format!(
                "rows {rows:?} were asked for, and there are {ny}"
            )));
        }
        let of_maxima = fields.iter().find(|field| field.is_of_maxima());
        if let (Some(field), None) = (of_maxima, self.maxima) {
            return Err(Error::Usage(format!(
                "{field:?} needs maxima, and none are kept"
            )));
        }
        let is_lacking = |field: &&Field| {
            field.is_extra() && self.extra_maxima_time.is_none()
                || field.is_of_wave() && self.wave_plane.is_none()
        };
        if let Some(field) = fields.iter().find(is_lacking) {
            return Err(Error::Usage(format!(
                "{field:?} is kept only if the scenario asks for it in `output.extra_maps`"
            )));
        }
        let wanted = Wanted {
            state: (fields.iter()).any(|field| {
                !field.is_of_maxima() && ![Field::Bed, Field::Displacement].contains(field)
            }),
            ground: true,
            maxima: of_maxima.is_some(),
        };
        let mut values = vec![vec![0.0; nx as usize]; fields.len()];
        let mut beds = Vec::new();
        self.visit_stored(rows, wanted, |row, stored| {
            beds.clear();
            beds.extend((0..nx as usize).map(|column| self.ground.bed(&stored.ground, column)));
            for (field, values) in fields.iter().zip(&mut values) {
                self.evaluate(*field, row, stored, &beds, values);
            }
            visit(row, &values);
        })
    }

    pub fn read_rows(&self, field: Field, rows: Range<u32>) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        self.visit_rows(rows, &[field], |_, row| values.extend(&row[0]))?;
        Ok(values)
    }

    /// Sets a row of a field. Each has a loop of its own, in which the compiler drops what it does not
    /// use.
    fn evaluate(
        &self,
        field: Field,
        row: u32,
        stored: &StoredRow,
        beds: &[f64],
        values: &mut [f64],
    ) {
        let wet_depth = self.ground.encoding.rounded(self.wet_depth);
        let if_reached = |greatest: &Maxima, value| match greatest.rounded_depth <= wet_depth {
            true => f64::NAN,
            false => value,
        };
        let cells =
            (beds.iter().enumerate()).map(|(at, bed)| self.cell_on(*bed, &stored.state, at));
        let maxima = stored.maxima().iter().map(|it| Maxima::decode(*it));
        let extra = |value: fn(ExtraMaxima) -> f64| {
            let now = self
                .ground
                .encoding
                .rounded(self.extra_maxima_time.unwrap_or(0.0));
            let cells = stored.maxima()[self.ground.pitch..].iter();
            cells.map(move |it| ExtraMaxima::decode(*it, now).map_or(f64::NAN, value))
        };
        let waves = || {
            let cells = stored.maxima()[self.wave_plane.unwrap_or(0) * self.ground.pitch..].iter();
            cells.map(|it| WaveMaxima::decode(*it))
        };
        let uplift = || self.ground.uplift.row(self.cells[0], row).into_iter();
        let moved = |plane: usize| {
            let cells = stored.maxima()[plane * self.ground.pitch..].iter();
            cells.map(|it| RuptureRecord::decode(*it)).zip(waves())
        };
        match field {
            Field::WaveHeight if let Some(plane) = self.rupture_plane => {
                let height = |((it, wave), uplift): ((RuptureRecord, WaveMaxima), f64)| match wave
                    .first_depth
                    > wet_depth
                {
                    true => it.highest_rise + uplift,
                    false => f64::NAN,
                };
                set(values, beds, moved(plane).zip(uplift()).map(height));
            }
            Field::MaxLevel if let Some(plane) = self.rupture_plane => {
                let level = |(it, wave): (RuptureRecord, WaveMaxima)| {
                    self.ground.encoding.datum + it.first_bed + wave.first_depth + it.highest_rise
                };
                set(values, beds, moved(plane).map(level));
            }
            Field::WaveHeight => {
                let height = |((it, wave), uplift): ((Maxima, WaveMaxima), f64)| match wave
                    .first_depth
                    > wet_depth
                {
                    true => it.depth - wave.first_depth + uplift,
                    false => f64::NAN,
                };
                set(values, beds, maxima.zip(waves()).zip(uplift()).map(height));
            }
            Field::Inundation => {
                let depth = |(it, wave): (Maxima, WaveMaxima)| match wave.first_depth > wet_depth {
                    true => f64::NAN,
                    false => if_reached(&it, it.depth),
                };
                set(values, beds, maxima.zip(waves()).map(depth));
            }
            Field::WaveArrival => set(values, beds, waves().map(|it| it.arrival_time)),
            Field::MomentumFlux => set(values, beds, waves().map(|it| it.momentum_flux)),
            Field::Displacement => {
                let all = self.ground.displacement.row(self.cells[0], row);
                set(values, beds, all.into_iter());
            }
            Field::HazardAu => set(values, beds, extra(|it| it.australian_class)),
            Field::HazardUk => set(values, beds, extra(|it| it.uk_rating)),
            Field::HazardUkClass => set(values, beds, extra(|it| it.uk_class())),
            Field::Duration => set(values, beds, extra(|it| it.duration)),
            Field::PeakTime => set(values, beds, extra(|it| it.peak_time)),
            Field::Bed => values.copy_from_slice(beds),
            Field::Depth => set(values, beds, cells.map(|it| it.depth)),
            Field::DischargeX => set(values, beds, cells.map(|it| it.discharge[0])),
            Field::DischargeY => set(values, beds, cells.map(|it| it.discharge[1])),
            Field::VelocityX => set(values, beds, cells.map(|it| it.velocity()[0])),
            Field::VelocityY => set(values, beds, cells.map(|it| it.velocity()[1])),
            Field::Level => set(values, beds, cells.map(|it| it.level())),
            Field::Speed => set(values, beds, cells.map(|it| it.speed())),
            Field::MaxDepth => set(values, beds, maxima.map(|it| it.depth)),
            Field::MaxSpeed => set(values, beds, maxima.map(|it| it.speed)),
            Field::MaxHazard => set(values, beds, maxima.map(|it| it.hazard)),
            Field::MaxLevel => {
                let level = |(it, bed): (Maxima, _)| if_reached(&it, it.depth + bed);
                set(values, beds, maxima.zip(beds.iter().copied()).map(level));
            }
            Field::ArrivalTime => {
                set(
                    values,
                    beds,
                    maxima.map(|it| if_reached(&it, it.arrival_time)),
                );
            }
        }
    }

    /// Sums are in f64, since the rain on a lake may be far below an f32's share of its volume.
    pub fn statistics(
        &self,
        problem: &Problem,
        initial: f64,
        budget: Budget,
    ) -> Result<Statistics> {
        let wanted = Wanted {
            state: true,
            ..Wanted::default()
        };
        let bands = grid::parallel_map(self.bands(0..self.cells[1]), |band| {
            let mut rows = Vec::new();
            self.visit_stored(band, wanted, |number, stored| {
                let mut row = RowFigures::default();
                for column in 0..self.cells[0] as usize {
                    let cell = self.cell_on(0.0, &stored.state, column);
                    row.wet_cells += u64::from(cell.depth > DRY);
                    row.max_depth = row.max_depth.max(cell.depth);
                    row.max_speed = row.max_speed.max(cell.speed());
                    row.depths += cell.depth;
                }
                row.depths *= problem.relative_area(number);
                rows.push(row);
            })?;
            Ok(rows)
        })?;
        let rows = || bands.iter().flatten();
        let now = rows().map(|row| row.depths).sum::<f64>() * problem.cell_area();
        Ok(Statistics {
            wet_cells: rows().map(|row| row.wet_cells).sum(),
            max_depth: rows().map(|row| row.max_depth).fold(0.0, f64::max),
            max_speed: rows().map(|row| row.max_speed).fold(0.0, f64::max),
            volume: Volume::new(initial, now, budget),
        })
    }
}
