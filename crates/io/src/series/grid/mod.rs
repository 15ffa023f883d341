//! Rain as a series of grids, such as a radar's, in a CF NetCDF file. `docs/rain.md` says what is
//! understood.
//!
//! `times` decodes the file's times, and `intervals` decides what stretch of time each grid stands
//! for. `reading` then gives the rain of one interval after another, holding only a few grids at once.
//! Wind and pressure, in `air`, share the first of those.

mod air;
mod intervals;
mod reading;
mod times;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::air::{AirGridFile, AirGrids, AirVariable};
use self::intervals::Intervals;
pub use self::reading::RainReader;
use super::read::Series;
use super::request::{Between, Quantity, Request, SeriesFile};
use crate::fault::{Fault, Parsed};
use crate::raster::{self, Dataset, Frame};
use crate::text::quoted;
use crate::{Error, Result};

/// A NetCDF file of rain, with what it leaves unsaid. `docs/rain.md` explains each key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RainGridFile {
    /// Its name.
    pub file: String,
    /// Which of its variables.
    pub variable: Option<String>,
    /// Of the values: a rate such as `mm/h`, or a depth such as `mm`.
    pub unit: Option<String>,
    /// Its coordinate system, as for a raster.
    pub crs: Option<String>,
    /// The time zone of its dates, if they name none and are not in UTC.
    pub zone: Option<String>,
    /// Values that mark gaps, besides those that it declares. An empty list says that there are none.
    pub missing: Option<Vec<f64>>,
    /// What to make of gaps.
    pub gaps: Option<GridGaps>,
    /// What lies between its times, if they have no bounds.
    pub between: Option<Between>,
    /// Whether depths are a running total.
    pub cumulative: Option<bool>,
}

/// What fell where a grid of rain has no data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GridGaps {
    /// What the pixel's values before and after suggest.
    Interpolate,
    /// Nothing.
    Dry,
}

/// The pixels of a file that a run needs.
pub struct Pixels {
    /// The edges that were asked of [`Dataset::read`], and the cells that it gave.
    pub window: [f64; 4],
    pub frame: Frame,
    /// Among those cells, row by row from the south-west.
    pub numbers: Vec<u32>,
}

/// An opened file. Its times count from its own beginning.
pub struct RainGrids {
    source: Source,
    intervals: Intervals,
}

/// What is needed to read one grid, and to say what is wrong with it.
struct Source {
    dataset: Dataset,
    pixels: Pixels,
    stated: RainGridFile,
    request: Request,
    /// The mm, or mm/h, in a unit of the values.
    factor: f64,
    is_depth: bool,
}

impl RainGridFile {
    /// With nothing more said of it.
    pub fn new(file: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            ..Self::default()
        }
    }

    /// The scenario's line, with one more key.
    pub fn line_with(&self, key: &str, value: impl Into<Value>) -> String {
        self.request().line_with(key, value)
    }

    fn request(&self) -> Request {
        Request {
            table: Some(serde_json::json!(self)),
            ..Request::new("grid", SeriesFile::new(&self.file), Quantity::Rain)
        }
    }
}

impl RainGrids {
    /// The dataset must have been opened `in_time`.
    pub fn new(dataset: Dataset, pixels: Pixels, stated: &RainGridFile) -> Result<Self> {
        let name = dataset.name.clone();
        let source = Source::new(dataset, pixels, stated).map_err(|fault| fault.in_file(&name))?;
        let intervals = Intervals::of(&source)?;
        Ok(Self { source, intervals })
    }

    /// Stands for the file in [`fit`](super::fit), which adds the run's time at its beginning to that of
    /// the first point.
    pub fn timing(&self) -> Series {
        let Intervals { edges, clock, .. } = &self.intervals;
        let (span, source) = ([edges[0], edges[edges.len() - 1]], &self.source);
        Series {
            is_floating: self.intervals.is_floating,
            ..clock.timing(&source.dataset.name, span, &source.request)
        }
    }

    /// The times, in seconds, at which its intervals meet: one more than there are intervals.
    pub fn edges(&self) -> &[f64] {
        &self.intervals.edges
    }
}

impl Source {
    fn new(dataset: Dataset, pixels: Pixels, stated: &RainGridFile) -> Parsed<Self> {
        let request = stated.request();
        let refusal = |cause: String| request.refusal(None, &cause, "unit", "mm/h");
        let Some(unit) = stated.unit.as_ref().or(dataset.unit.as_ref()) else {
            return Err(refusal(
                "it does not say whether its values are rates or depths; give their unit"
                    .to_owned(),
            ));
        };
        let rate = raster::Quantity::Rate.factor(unit);
        let factor = rate
            .or(raster::Quantity::Millimetres.factor(unit))
            .ok_or_else(|| {
                refusal(format!(
                    "the unit {} is neither a rate nor a depth of rain; give the right one",
                    quoted(unit)
                ))
            })?;
        Ok(Self {
            dataset,
            pixels,
            stated: stated.clone(),
            request,
            factor,
            is_depth: rate.is_none(),
        })
    }

    /// The pixels' values in one grid, as the file has them. A gap is NaN.
    fn grid(&self, index: usize) -> Result<Vec<f32>> {
        let raster = self.dataset.at_time(index).read(Some(self.pixels.window))?;
        let marks = self.stated.missing.as_deref().unwrap_or_default();
        let value = |number: &u32| {
            let value = raster.values[*number as usize];
            let is_mark = |mark: &f64| (f64::from(value) - mark).abs() <= 1e-6 * mark.abs();
            if marks.iter().any(is_mark) {
                f32::NAN
            } else {
                value
            }
        };
        Ok(self.pixels.numbers.iter().map(value).collect())
    }

    fn error(&self, fault: impl Into<Fault>) -> Error {
        fault.into().in_file(&self.dataset.name)
    }

    /// An error that ends with the line that would settle it.
    fn refusal(&self, cause: &str, key: &str, example: impl Into<Value>) -> Error {
        self.error(self.request.refusal(None, cause, key, example))
    }
}

/// For a message, in the file's own coordinates. Pixels are numbered row by row from the south-west.
fn pixel_at(frame: &Frame, number: usize) -> String {
    let indices = [number % frame.cells[0], number / frame.cells[0]];
    let [x, y] = [0, 1].map(|axis| (frame.centre(axis, indices[axis]) * 1e5).round() / 1e5);
    format!("in the pixel at ({x}, {y})")
}
