//! The bed and the other maps, which only an edit or an earthquake changes.

use std::sync::Arc;

use marsilea_device::{Device, Real};

use super::encoding::Encoding;
use super::rain_feed::Ring;
use super::rows::amount;
use super::shared::SOLID;
use super::weirs::{self, Marks};
use crate::Result;
use crate::grid::{Field, Layout, parallel_map};
use crate::water::Map;
use crate::water::problem::Problem;

/// Which part of a row of the ground holds each map. The bed is part 0, and so 0 means that the map
/// is constant.
#[derive(Clone, Copy, Default)]
pub(super) struct Planes {
    pub manning_squared: usize,
    pub rain_share: usize,
    pub infiltration: usize,
    /// As `Losses::of_rain` gives them.
    pub rain_losses: [usize; 2],
    pub rain_zone: usize,
    /// The first of theirs, which come last.
    pub weirs: usize,
    /// Zero for a flat-bed scheme.
    pub count: usize,
}

pub(super) struct Ground {
    pub encoding: Encoding,
    pub planes: Planes,
    pub field: Option<Field<Real>>,
    /// The length of one map's row.
    pub pitch: usize,
    /// What an earthquake has added to the bed at time 0, and what it adds in all. Only the host has them.
    pub uplift: Map,
    pub displacement: Map,
    /// The beds that number boundary faces, in order of rows.
    coded_beds: Vec<([u32; 2], f64)>,
    pub marks: Marks,
}

/// Of the rain's pattern, over the cells that have data.
#[derive(Clone, Copy, Default)]
pub(super) struct RainShares {
    pub total: f64,
    pub heaviest: f64,
}

impl RainShares {
    fn of(share: f64) -> Self {
        Self {
            total: share,
            heaviest: share,
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            heaviest: self.heaviest.max(other.heaviest),
        }
    }
}

impl Planes {
    pub fn of(problem: &Problem) -> Self {
        if problem.scheme.is_flat() {
            return Self::default();
        }
        let mut count = 1;
        let mut plane = |varies: bool| {
            count += usize::from(varies);
            if varies { count - 1 } else { 0 }
        };
        let patterned = problem.rain_pattern.constant() != Some(1.0);
        Self {
            manning_squared: plane(problem.manning.constant().is_none()),
            rain_share: plane(patterned),
            infiltration: plane(problem.infiltration.constant().is_none()),
            rain_losses: (problem.losses.of_rain()).map(|map| plane(map.constant().is_none())),
            rain_zone: plane(problem.rain_grid.is_some()),
            weirs: count,
            count: count + weirs::planes(problem),
        }
    }
}

impl Ground {
    /// `layout` is that of a field with one value a cell.
    pub fn new(
        device: &Device,
        problem: &Problem,
        encoding: Encoding,
        coded_beds: Vec<([u32; 2], f64)>,
        marks: Marks,
        layout: &Layout,
    ) -> Result<Self> {
        let planes = Planes::of(problem);
        let field = (planes.count > 0).then(|| {
            let layout = Arc::new(widened(layout, planes.count));
            let tail = Ring::of(problem).length();
            Field::with_tail(device, "ground", &layout, encoding.precision, tail)
        });
        Ok(Self {
            encoding,
            planes,
            field: field.transpose()?,
            pitch: layout.pitch,
            uplift: problem.uplift.clone().unwrap_or(Map::ZERO),
            displacement: problem.displacement().unwrap_or(Map::ZERO),
            coded_beds,
            marks,
        })
    }

    /// Puts the maps on the device.
    pub fn fill(&self, device: &Device, problem: &Problem) -> Result<RainShares> {
        let Some(field) = &self.field else {
            return Ok(RainShares::default());
        };
        let ([nx, ny], length) = (problem.cells, self.planes.count * self.pitch);
        let rows = fill(device, field, ny, length, |row, values| {
            self.paint(problem, row, values)?;
            let shares = (0..nx as usize).map(|column| self.rain_share(values, column));
            let mut all = (shares.map(RainShares::of)).fold(RainShares::default(), RainShares::and);
            all.total *= problem.relative_area(row);
            Ok(all)
        })?;
        Ok(rows
            .into_iter()
            .fold(RainShares::default(), RainShares::and))
    }

    /// A cell's bed, from its stored row. NaN if it has no data.
    #[inline]
    pub fn bed(&self, row: &[f64], column: usize) -> f64 {
        match row.get(column) {
            None => self.encoding.datum,
            Some(&bed) if bed > 0.5 * SOLID => f64::NAN,
            Some(&bed) => self.encoding.datum + bed,
        }
    }

    pub fn rain_share(&self, row: &[f64], column: usize) -> f64 {
        match self.planes.rain_share {
            _ if self.bed(row, column).is_nan() => 0.0,
            0 => 1.0,
            plane => self.encoding.rounded(row[plane * self.pitch + column]),
        }
    }

    /// Computes one stored row: the bed, and each map that varies.
    pub fn paint(&self, problem: &Problem, row: u32, values: &mut [f64]) -> Result<()> {
        let nx = problem.cells[0] as usize;
        let part = |plane: usize| plane * self.pitch..plane * self.pitch + nx;
        let Planes {
            manning_squared,
            rain_share,
            infiltration,
            ..
        } = self.planes;
        let origin = &problem.origin;
        let ([initial, later], [initial_at, later_at]) =
            (problem.losses.of_rain(), self.planes.rain_losses);
        if let Some(grid) = &problem.rain_grid {
            grid.zones
                .fill(row, &mut values[part(self.planes.rain_zone)]);
        }
        for (name, map, plane, power) in [
            ("Manning's n", &problem.manning, manning_squared, 2),
            ("the rain's pattern", &problem.rain_pattern, rain_share, 1),
            ("the infiltration", &problem.infiltration, infiltration, 1),
            ("the initial loss", &initial, initial_at, 1),
            ("the later loss", &later, later_at, 1),
        ] {
            if plane == 0 {
                amount(origin, name, map.constant().unwrap_or(0.0), [0, row])?;
                continue;
            }
            map.fill(row, &mut values[part(plane)]);
            for (value, column) in values[part(plane)].iter_mut().zip(0..) {
                *value = amount(origin, name, *value, [column, row])?.powi(power);
            }
        }

        if self.planes.weirs < self.planes.count {
            let maps = &mut values[self.planes.weirs * self.pitch..];
            (self.marks).paint(problem, self.encoding.datum, row, self.pitch, maps);
        }
        problem.bed.fill(row, &mut values[..nx]);
        for bed in &mut values[..nx] {
            *bed = if bed.is_nan() {
                SOLID
            } else {
                *bed - self.encoding.datum
            };
        }
        let first = self.coded_beds.partition_point(|([_, j], _)| *j < row);
        let coded = self.coded_beds[first..].iter();
        for ([column, _], bed) in coded.take_while(|([_, j], _)| *j == row) {
            values[*column as usize] = *bed;
        }
        Ok(())
    }
}

/// The layout of a field with so many values a cell, each in its own part of the row.
pub(super) fn widened(layout: &Layout, planes: usize) -> Layout {
    Layout {
        pitch: layout.pitch * planes,
        ..layout.clone()
    }
}

/// Writes each row as `paint` computes it, and then the halos. Returns its result for each row.
pub(super) fn fill<T: Send>(
    device: &Device,
    field: &Field<Real>,
    rows: u32,
    pitch: usize,
    paint: impl Fn(u32, &mut [f64]) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let bands = parallel_map(field.bands(0..rows), |band| {
        let mut values = vec![0.0; band.len() * pitch];
        let rows = band.clone().zip(values.chunks_exact_mut(pitch));
        let given: Vec<T> =
            (rows.map(|(row, values)| paint(row, values))).collect::<Result<_>>()?;
        field.write(band.start, &values).map(|()| given)
    })?;
    device.record(&field.halo_exchange()?)?.submit()?;
    Ok(bands.into_iter().flatten().collect())
}
