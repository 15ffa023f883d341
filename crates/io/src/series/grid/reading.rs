//! The rain of one interval after another, with its gaps filled and its values checked.

use std::ops::Range;
use std::sync::Arc;

use super::intervals::{Row, Shape};
use super::{GridGaps, RainGrids};
use crate::text::rounded;
use crate::{Error, Result};

/// In mm. A forecast's running totals are packed, and so can fall by about this much.
pub(super) const PACKING_NOISE: f64 = 0.1;
/// In mm or mm/h. Packing can leave no rain as far below zero, or as far above it as the second.
const NO_RAIN: Range<f64> = -0.01..1e-9;
/// In mm/h. The heaviest minute ever gauged was less.
const HEAVIEST: f64 = 3000.0;
/// In mm/h. It holds even if every value is said to be real.
const LIMIT: f64 = 1e8;
/// What marks gaps in files that do not declare it.
const CODES: [f32; 5] = [999.0, 999.9, 9999.0, 32767.0, 65535.0];

/// Gives the rate in mm/h in each pixel, for each of some intervals.
pub struct RainReader {
    grids: Arc<RainGrids>,
    intervals: Range<usize>,
    /// At the start of the next interval, unless they are blocks.
    previous: Option<Vec<f64>>,
    /// Each pixel's nearest values before and after the row in hand, as far as gaps have needed them.
    neighbours: [Vec<Neighbour>; 2],
    /// How many values of pixels have been missing.
    pub gaps: u64,
}

#[derive(Clone, Copy)]
enum Neighbour {
    Unknown,
    None,
    /// A row and its value.
    At(usize, f64),
}

impl RainReader {
    pub fn new(grids: &Arc<RainGrids>, intervals: Range<usize>) -> Self {
        let unknown = vec![Neighbour::Unknown; grids.source.pixels.numbers.len()];
        Self {
            grids: Arc::clone(grids),
            intervals,
            previous: None,
            neighbours: [unknown.clone(), unknown],
            gaps: 0,
        }
    }

    fn rates(&mut self, interval: usize) -> Result<Vec<f64>> {
        let shape = self.grids.intervals.shape;
        if shape == Shape::Blocks {
            return self.filled(interval);
        }
        let before = self
            .previous
            .take()
            .map_or_else(|| self.filled(interval), Ok)?;
        let (mut after, mut rates) = (self.filled(interval + 1)?, before);
        let grids = &self.grids;
        for (pixel, (rate, after)) in rates.iter_mut().zip(&mut after).enumerate() {
            if shape == Shape::Lines {
                *rate = rate.midpoint(*after);
                continue;
            }
            if *after < *rate - PACKING_NOISE {
                let place = grids.place(interval + 1, pixel);
                let cause =
                    format!("its running total falls {place}; mend it, or say that it is none");
                return Err(grids.source.refusal(&cause, "cumulative", false));
            }
            *after = after.max(*rate);
            *rate = (*after - *rate) / grids.hours(interval);
            grids.require_plausible(*rate, interval + 1, pixel, *after / grids.source.factor)?;
        }
        self.previous = Some(after);
        Ok(rates)
    }

    /// A row with no gaps.
    fn filled(&mut self, row: usize) -> Result<Vec<f64>> {
        let grids = Arc::clone(&self.grids);
        let (stated, mut values) = (&grids.source.stated, grids.row(row)?);
        let mut gaps = Vec::new();
        for (pixel, &value) in values.iter().enumerate() {
            match value.is_nan() {
                true => gaps.push(pixel),
                false => {
                    self.neighbours[0][pixel] = Neighbour::At(row, value);
                    self.neighbours[1][pixel] = Neighbour::Unknown;
                }
            }
        }
        let Some(&first) = gaps.first() else {
            return Ok(values);
        };
        self.gaps += gaps.len() as u64;
        let has_marks = stated
            .missing
            .as_ref()
            .is_some_and(|marks| !marks.is_empty());
        let rule = stated.gaps.or(has_marks.then_some(GridGaps::Interpolate));
        let is_dry = rule.ok_or_else(|| grids.unexplained_gap(row, first))? == GridGaps::Dry;
        if is_dry && grids.intervals.shape != Shape::RunningTotal {
            gaps.iter().for_each(|pixel| values[*pixel] = 0.0);
            return Ok(values);
        }
        self.seek(0, &gaps, (0..row).rev())?;
        self.seek(1, &gaps, row + 1..grids.intervals.rows.len())?;
        let time = |row| grids.intervals.time_of(row);
        for pixel in gaps {
            values[pixel] = match self.neighbours.each_ref().map(|side| side[pixel]) {
                [Neighbour::At(from, early), Neighbour::At(to, late)] if !is_dry => {
                    early + (late - early) * (time(row) - time(from)) / (time(to) - time(from))
                }
                [Neighbour::At(_, value), _] | [_, Neighbour::At(_, value)] => value,
                _ if is_dry => 0.0,
                _ => {
                    let cause = format!(
                        "it has no value {} or at any other time, so there is nothing to interpolate; \
                         say so if no rain is to fall there",
                        grids.place(row, pixel)
                    );
                    return Err(grids.source.refusal(&cause, "gaps", "dry"));
                }
            };
        }
        Ok(values)
    }

    /// Reads `rows` until each of some pixels has its neighbour on one side.
    fn seek(
        &mut self,
        side: usize,
        pixels: &[usize],
        mut rows: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let (neighbours, mut pending) = (&mut self.neighbours[side], pixels.to_vec());
        loop {
            pending.retain(|pixel| matches!(neighbours[*pixel], Neighbour::Unknown));
            let Some(row) = rows.next().filter(|_| !pending.is_empty()) else {
                pending
                    .iter()
                    .for_each(|pixel| neighbours[*pixel] = Neighbour::None);
                return Ok(());
            };
            let values = self.grids.row(row)?;
            for &pixel in pending.iter().filter(|pixel| !values[**pixel].is_nan()) {
                neighbours[pixel] = Neighbour::At(row, values[pixel]);
            }
        }
    }
}

impl Iterator for RainReader {
    type Item = Result<Vec<f64>>;

    fn next(&mut self) -> Option<Self::Item> {
        let interval = self.intervals.next()?;
        Some(self.rates(interval))
    }
}

impl RainGrids {
    /// Each pixel's rate in mm/h, or its running total in mm. A gap is NaN.
    fn row(&self, row: usize) -> Result<Vec<f64>> {
        let (source, shape) = (&self.source, self.intervals.shape);
        let grid = match self.intervals.rows[row] {
            Row::Grid(index) => source.grid(index)?,
            Row::Absent => vec![f32::NAN; source.pixels.numbers.len()],
            Row::Zero => vec![0.0; source.pixels.numbers.len()],
        };
        let hours = if source.is_depth && shape == Shape::Blocks {
            self.hours(row)
        } else {
            1.0
        };
        let converted = |(pixel, stored): (usize, f32)| {
            let value = f64::from(stored) * source.factor;
            if NO_RAIN.contains(&value) {
                return Ok(0.0);
            }
            if value < 0.0 || source.stated.missing.is_none() && CODES.contains(&stored) {
                return Err(self.suspected_gap(row, pixel, stored));
            }
            if shape != Shape::RunningTotal {
                self.require_plausible(value / hours, row, pixel, stored.into())?;
            }
            Ok(value / hours)
        };
        grid.into_iter().enumerate().map(converted).collect()
    }

    fn hours(&self, interval: usize) -> f64 {
        (self.edges()[interval + 1] - self.edges()[interval]) / 3600.0
    }

    /// `stored` is the file's value, which gives the `rate`.
    fn require_plausible(&self, rate: f64, row: usize, pixel: usize, stored: f64) -> Result<()> {
        if rate > LIMIT {
            let place = self.place(row, pixel);
            let cause = format!(
                "its rain is {rate:.3e} mm/h {place}, and must be at most {LIMIT:e}; give the right unit"
            );
            return Err(self.source.refusal(&cause, "unit", "mm/h"));
        }
        match rate > HEAVIEST && self.source.stated.missing.is_none() {
            true => Err(self.source.error(format!(
                "its {} {} would be {} mm/h. Give the right `unit`; or, if it marks a gap, write {}; or give an empty list for `missing` if it is real",
                stored as f32,
                self.place(row, pixel),
                rounded(rate, 4),
                self.line_with_mark(stored as f32)
            ))),
            false => Ok(()),
        }
    }

    fn suspected_gap(&self, row: usize, pixel: usize, stored: f32) -> Error {
        let (place, line) = (self.place(row, pixel), self.line_with_mark(stored));
        let unless = if stored > 0.0 {
            ", or give an empty list if it is real"
        } else {
            ""
        };
        (self.source).error(format!(
            "its {stored} {place} seems to mark a gap; list it, as in {line}{unless}"
        ))
    }

    fn line_with_mark(&self, mark: f32) -> String {
        let mut marks = self.source.stated.missing.clone().unwrap_or_default();
        // The shortest decimal that stands for it.
        marks.extend(mark.to_string().parse::<f64>());
        self.source.request.line_with("missing", marks)
    }

    fn unexplained_gap(&self, row: usize, pixel: usize) -> Error {
        let gap = match self.intervals.rows[row] {
            Row::Absent => format!("it has no grid {}", self.when(row)),
            _ => format!("it has no value {}", self.place(row, pixel)),
        };
        let cause =
            format!("{gap}; say whether to \"interpolate\" over gaps or to take them as \"dry\"");
        self.source.refusal(&cause, "gaps", "interpolate")
    }

    fn when(&self, row: usize) -> String {
        let show = |edge: usize| self.intervals.clock.show(self.edges()[edge]);
        match self.intervals.shape {
            Shape::Blocks => format!("from {} to {}", show(row), show(row + 1)),
            _ => format!("at {}", show(row)),
        }
    }

    fn place(&self, row: usize, pixel: usize) -> String {
        let pixels = &self.source.pixels;
        let place = super::pixel_at(&pixels.frame, pixels.numbers[pixel] as usize);
        format!("{place} {}", self.when(row))
    }
}
