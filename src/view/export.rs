//! A plot as CSV, and a map as a GeoTIFF.

use std::collections::BTreeMap;

use marsilea_io::raster::geotiff;
use marsilea_io::table::{cell, number};
use marsilea_kernels::shared::view::WATER_LEVEL;

use super::charts::Chart;
use super::model::{Part, Quantity, SampleGrid, Side};
use super::playback::{Playback, Source};
use super::readback::{SampleBuffer, SampleRead};
use crate::{Device, Error, Result};

/// The description of a map of two runs' difference starts so.
pub(super) const DIFFERENCE: &str = "difference in ";
/// So many cells are read at a time, in no more rows than one launch can have.
const BAND_CELLS: u32 = 1 << 20;
const MOST_ROWS: u32 = 1 << 15;
/// A map is made in memory. A nest and its parent have very many cells on one grid.
const MOST_CELLS: u64 = 1 << 28;

/// A row for each x that any line has. Of several values at one x, as after an edit, it has the last.
pub(super) fn csv(chart: &Chart) -> Vec<u8> {
    let mut rows = BTreeMap::new();
    for (column, line) in chart.lines.iter().enumerate() {
        for [x, value] in &line.points {
            // Numbers that are not negative have the order of their bits.
            rows.entry(x.to_bits())
                .or_insert_with(|| vec![f64::NAN; chart.lines.len()])[column] = *value;
        }
    }
    let names = [&chart.x_label]
        .into_iter()
        .chain(chart.lines.iter().map(|line| &line.name));
    let mut text = names.map(|name| cell(name)).collect::<Vec<_>>().join(",") + "\n";
    for (x, values) in rows {
        let numbers = [f64::from_bits(x)].into_iter().chain(values).map(number);
        text += &(numbers.collect::<Vec<_>>().join(",") + "\n");
    }
    text.into_bytes()
}

/// Every cell of a quantity, on its way to a file. The run must not move meanwhile.
pub(super) struct MapExport {
    quantity: &'static Quantity,
    side: Side,
    buffer: SampleBuffer,
    /// The `Playback::version` that the values are of.
    version: u64,
    values: Vec<f32>,
    pending: Option<SampleRead>,
}

impl MapExport {
    pub fn new(
        device: &Device,
        run: &Playback,
        quantity: &'static Quantity,
        side: Side,
    ) -> Result<Self> {
        let [nx, ny] = run.cells;
        if u64::from(nx) * u64::from(ny) > MOST_CELLS {
            return Err(Error::Usage(format!(
                "A map of {nx} × {ny} cells is over the limit of {MOST_CELLS}."
            )));
        }
        Ok(Self {
            quantity,
            side,
            buffer: SampleBuffer::new(device)?,
            version: run.version(),
            values: Vec::new(),
            pending: None,
        })
    }

    /// For its file.
    pub fn name(&self) -> String {
        let end = if self.side == Side::Difference {
            "-difference"
        } else {
            ""
        };
        format!("{}{end}", self.quantity.key)
    }

    /// Reads on, and gives the file once all the rows have come.
    pub fn advance(&mut self, run: &Playback) -> Result<Option<Vec<u8>>> {
        if std::mem::replace(&mut self.version, run.version()) != run.version() {
            (self.values, self.pending) = (Vec::new(), None);
        }
        if !self
            .pending
            .as_mut()
            .map_or(Ok(true), SampleRead::is_ready)?
        {
            return Ok(None);
        }
        let samples = self
            .pending
            .take()
            .map_or(Ok(Vec::new()), SampleRead::take)?;
        // Dry ground has a depth and a speed, but no level.
        let is_known = |depth: f32| depth > 0.0 || depth == 0.0 && self.quantity.from_zero;
        (self.values).extend(samples.iter().map(|it| {
            if is_known(it.depth) {
                it.value
            } else {
                f32::NAN
            }
        }));
        let [nx, ny] = run.cells;
        let first = (self.values.len() / nx as usize) as u32;
        if first < ny {
            let rows = first..ny.min(first + (BAND_CELLS / nx).clamp(1, MOST_ROWS));
            let part = Part {
                side: self.side,
                ..SampleGrid::rows(run.cells, rows).of(self.quantity.code)
            };
            self.pending = Some(run.sample(&[part], &mut self.buffer)?);
            return Ok(None);
        }
        let crs = match &run.source {
            Source::Live(live) => &live.simulation.crs,
            Source::Stored(review) => &review.shown.runs[0].crs,
        };
        let is_difference = self.side == Side::Difference;
        // Only a level is measured from the terrain's vertical datum.
        let is_level = !is_difference
            && (self.quantity.code == WATER_LEVEL || self.quantity.key == "max_level");
        let crs = if is_level {
            crs.clone()
        } else {
            crs.horizontal()
        };
        let name = format!(
            "{}{}",
            if is_difference { DIFFERENCE } else { "" },
            self.quantity.description
        );
        geotiff(
            &run.domain.frame(run.cells),
            &crs,
            &name,
            self.quantity.unit,
            &self.values,
        )
        .map(Some)
    }
}
