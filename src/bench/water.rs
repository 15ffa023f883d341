//! The water schemes, with the time step recomputed at every step.

use std::f64::consts::PI;
use std::time::Instant;

use marsilea_device::DeviceKind;

use super::hydro::UNIT;
use super::{Bench, Event, Load, Meter, Row, Timing, timings};
use crate::water::problem::{Problem, Water};
use crate::water::{Field, Map, Options, Scheme, Solver};
use crate::{Precision, Result};

/// The grid is mirror images of a box this many cells a side, so each cell's answer is the box's.
const BOX: u32 = 32;
const WARM_UP_STEPS: u64 = 144;
const STEPS: u64 = 64;
/// A timing starts again from the initial state after this many, before rounding can add up.
const TIMINGS_A_RUN: u64 = 3;

impl Bench {
    /// `size` is rounded up to whole boxes.
    pub fn water(
        &self,
        size: Option<u32>,
        mut tell: impl FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let usual = match self.device.info().kind {
            DeviceKind::DiscreteGpu => 8192,
            DeviceKind::IntegratedGpu => 2048,
            DeviceKind::Cpu => 1024,
            _ => 256,
        };
        let size = size.unwrap_or(usual >> u8::from(self.is_brief));
        let size = size.next_multiple_of(BOX);
        let mut options = Options {
            precision: self.precision,
            maxima: false,
            ..Options::default()
        };
        let mut measured = |row: Row| tell(row.into());
        for &scheme in Scheme::ALL {
            measured(self.all_wet(scheme.name(), scheme, size, &options)?)?;
        }
        options.maxima = true;
        measured(self.all_wet("terrain+maxima", Scheme::Terrain, size, &options)?)?;
        let rivers = self.dry_land(size, &options)?;
        rivers.into_iter().try_for_each(measured)
    }

    fn all_wet(&self, name: &str, scheme: Scheme, size: u32, options: &Options) -> Result<Row> {
        let (solver, timing) = self.time_steps(&waves(scheme, size), options)?;
        let has_f64 = self.device.info().supports(Precision::F64);
        let options = Options {
            precision: if has_f64 {
                Precision::F64
            } else {
                self.precision
            },
            ..Options::default()
        };
        let mut one_box = Solver::from_problem(&self.device, &waves(scheme, BOX), &options)?;
        let time = one_box.advance(solver.latest().number)?.time;
        let expected = one_box.read(Field::Depth)?;

        // The waves are 0.1 m high, and the ratios in WAF's limiter amplify rounding.
        let tolerance = if scheme == Scheme::Waf { 3e-3 } else { 2e-4 };
        let mut verified = (solver.latest().time / time - 1.0).abs() < tolerance;
        for first in (0..size).step_by(BOX as usize) {
            let depths = solver.read_rows(Field::Depth, first..first + BOX)?;
            for (depths, row) in depths.chunks(size as usize).zip(first..) {
                let expected = &expected[mirrored(row) * BOX as usize..];
                let is_right = |(depth, column): (&f64, u32)| {
                    (depth - expected[mirrored(column)]).abs() < tolerance
                };
                verified &= depths.iter().zip(0..).all(is_right);
            }
        }
        Ok(self.water_row(name, size, timing, verified))
    }

    /// A flood on a tenth of its grid, with dry tiles skipped and with every cell computed. The
    /// rates count all the cells, and the two must agree to the last bit.
    fn dry_land(&self, size: u32, options: &Options) -> Result<[Row; 2]> {
        let timed = |skip_dry| {
            let mut options = options.clone();
            options.skip_dry = skip_dry;
            self.time_steps(&river(size), &options)
        };
        let ((skipping, quick), (thorough, slow)) = (timed(true)?, timed(false)?);
        let mut verified = skipping.latest() == thorough.latest();
        for first in (0..size).step_by(BOX as usize) {
            let depths = |solver: &Solver| solver.read_rows(Field::Depth, first..first + BOX);
            verified &= depths(&skipping)? == depths(&thorough)?;
        }
        Ok([
            self.water_row("river", size, quick, verified),
            self.water_row("river/unskipped", size, slow, verified),
        ])
    }

    /// The run that took the last timing of `STEPS` steps, and the timings, which are yet to be verified.
    fn time_steps(&self, problem: &Problem, options: &Options) -> Result<(Solver, Timing)> {
        let start = || -> Result<Solver> {
            let mut solver = Solver::from_problem(&self.device, problem, options)?;
            super::copy::raise_clocks(&self.device)?;
            solver.advance(WARM_UP_STEPS)?;
            Ok(solver)
        };
        let (mut solver, mut loads) = (start()?, Vec::new());
        let seconds = timings(self.count, || {
            if solver.latest().number >= WARM_UP_STEPS + TIMINGS_A_RUN * STEPS {
                solver = start()?;
            }
            let meter = Meter::start(&self.device);
            let started = Instant::now();
            solver.advance(STEPS)?;
            let seconds = started.elapsed().as_secs_f64();
            loads.push(meter.stop());
            Ok(seconds)
        })?;
        let timing = Timing {
            seconds,
            bytes: self.share(solver.bytes_per_step() * STEPS),
            verified: false,
            load: Load::of_all(&loads),
        };
        Ok((solver, timing))
    }

    fn water_row(&self, name: &str, size: u32, timing: Timing, verified: bool) -> Row {
        let timing = Timing { verified, ..timing };
        let work = f64::from(size).powi(2) * STEPS as f64 / 1e9;
        self.row(&format!("water/{name}"), size.into(), &timing, (work, UNIT))
    }
}

/// The cell of the box that a column or row is an image of.
fn mirrored(index: u32) -> usize {
    let within = index % (2 * BOX);
    within.min(2 * BOX - 1 - within) as usize
}

/// A standing wave with so many half waves across the box, each way.
fn standing(mean: f64, height: f64, half_waves: [f64; 2]) -> Map {
    let [across, up]: [[f64; BOX as usize]; 2] = half_waves.map(|count| {
        std::array::from_fn(|at| (PI * count * (at as f64 + 0.5) / f64::from(BOX)).cos())
    });
    Map::from_cells(move |i, j| mean + height * across[mirrored(i)] * up[mirrored(j)])
}

/// For the terrain scheme, with friction over a bumpy bed.
pub(crate) fn waves(scheme: Scheme, size: u32) -> Problem {
    let mut problem = Problem {
        scheme,
        water: Water::Level(standing(1.0, 0.1, [1.0, 2.0])),
        ..Problem::new([size; 2], [1.0; 2])
    };
    if !scheme.is_flat() {
        problem.bed = standing(0.0, 0.3, [5.0, 3.0]);
        problem.manning = Map::Constant(0.03);
    }
    problem
}

/// Water runs down a winding channel that is a tenth as wide as the grid.
fn river(size: u32) -> Problem {
    let side = f64::from(size);
    let middles: Vec<f64> = (0..size)
        .map(|j| side * (0.5 + 0.25 * (2.0 * PI * f64::from(j) / side).sin()))
        .collect();
    let bed = move |i: u32, j: u32| {
        40.0 * (f64::from(i) - middles[j as usize]).abs() / side - 1e-3 * f64::from(j)
    };
    Problem {
        bed: Map::from_cells(bed),
        water: Water::Level(Map::from_cells(|_, j| 2.0 - 1e-3 * f64::from(j))),
        manning: Map::Constant(0.03),
        ..Problem::new([size; 2], [1.0; 2])
    }
}
