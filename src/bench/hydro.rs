//! CloverLeaf's benchmarks, timed as `marsilea hydro` runs them.

use std::io;
use std::path::Path;
use std::time::Instant;

use super::{Bench, Event, Load, Meter, Row, Timing, timings};
use crate::check::hydro::answers;
use crate::hydro::test_problem::{self, PASS_MARK};
use crate::hydro::{Deck, Options, Solver, Step};
use crate::run::Run;
use crate::{Error, Result};

/// In order of their cost, so that each one's rate predicts the next one's time.
const DECKS: [&str; 4] = ["bm_short", "bm16_short", "bm", "bm16"];
/// Every benchmark that has a test problem.
pub(crate) const NAMED_DECKS: [&str; 7] = [
    "bm_short",
    "bm2_short",
    "bm4_short",
    "bm16_very_short",
    "bm16_short",
    "bm",
    "bm16",
];
pub(super) const UNIT: &str = "Gcell-steps/s";

/// A deck that was not asked for by name is left out if its runs would take longer than this.
const LIMIT_SECONDS: f64 = 60.0;
const BRIEF_LIMIT_SECONDS: f64 = 25.0;
const WARM_UP_SECONDS: f64 = 0.2;

/// From this many cells a side, the waves from opposite ends of bm_short's edges never meet.
const SIMILAR_FROM: u32 = 480;

impl Bench {
    /// The decks named or, if none is, as many as the device can run in reasonable time.
    pub fn hydro(&self, named: &[String], mut tell: impl FnMut(Event) -> Result<()>) -> Result<()> {
        let answers = answers()?;
        let limit = if self.is_brief {
            BRIEF_LIMIT_SECONDS
        } else {
            LIMIT_SECONDS
        };
        let mut rate = f64::INFINITY;
        let wanted = |name: &&str| match named {
            [] => DECKS.contains(name),
            _ => named.iter().any(|each| each == name),
        };
        for name in NAMED_DECKS.into_iter().filter(wanted) {
            let deck = Deck::built_in(name).expect("the benchmark decks are built in");
            let left_out = |reason| Event::LeftOut {
                name: format!("hydro/{name}"),
                reason,
            };
            let predicted = work(&deck) / rate * f64::from(self.count);
            if named.is_empty() && predicted > limit {
                let minutes = (predicted / 60.0).ceil();
                let reason =
                    format!("it would take about {minutes:.0} min; `--deck {name}` runs it");
                tell(left_out(reason))?;
                continue;
            }
            // Where no tolerance is known in this precision, CloverLeaf's own pass mark holds.
            let is_right = |first: &Step, last: Step, passed: Option<bool>| {
                let judged = (answers.get(name))
                    .and_then(|it| it.judge(name, first, &last, &self.hydro_options()));
                judged.map_or(passed == Some(true), |it| it.passed)
            };
            match self.time_deck(&deck, is_right) {
                Ok(row) => {
                    rate = row.rate;
                    tell(row.into())?;
                }
                Err(error @ Error::OutOfMemory { .. }) if named.is_empty() => {
                    tell(left_out(error.to_string()))?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// bm_short's 87 steps on a square mesh of any size.
    pub fn hydro_square(&self, size: u32) -> Result<Row> {
        let deck = square_deck(size)?;
        self.time_deck(&deck, |_, last, _| {
            last.number == deck.problem.end_step && square_is_right(size, &last)
        })
    }

    fn hydro_options(&self) -> Options {
        Options {
            precision: self.precision,
            ..Options::default()
        }
    }

    /// `is_right` is given step 0, and the last step and the verdict of each run.
    fn time_deck(
        &self,
        deck: &Deck,
        is_right: impl Fn(&Step, Step, Option<bool>) -> bool,
    ) -> Result<Row> {
        let options = self.hydro_options();
        let first = self.warm_up(deck, &options)?;
        let (mut verified, mut bytes) = (true, 0.0);
        let mut loads = Vec::new();
        let seconds = timings(self.count, || {
            let log = Box::new(io::sink());
            let mut run = Run::hydro_streamed(
                &self.device,
                deck,
                &options,
                (log, Path::new("log")),
                Vec::new(),
            )?;
            // The run's clock has started, but the device has nothing to do yet.
            let asked = Instant::now();
            let meter = Meter::start(&self.device);
            let asking = asked.elapsed().as_secs_f64();
            run.advance(u64::MAX)?;
            let summary = run.finish()?;
            loads.push(meter.stop());
            let solver = run.as_hydro().expect("the run is of a deck");
            verified &= is_right(&first, solver.latest(), summary.passed());
            bytes = self.share(solver.bytes_per_step()) * solver.latest().number as f64;
            Ok(summary.seconds - asking)
        })?;
        let timing = Timing {
            seconds,
            bytes,
            verified,
            load: Load::of_all(&loads),
        };
        let (name, size) = (format!("hydro/{}", deck.name), deck.cells()[0]);
        Ok(self.row(&name, size.into(), &timing, (work(deck), UNIT)))
    }

    /// Takes a few steps, and gives step 0.
    fn warm_up(&self, deck: &Deck, options: &Options) -> Result<Step> {
        let mut solver = Solver::new(&self.device, deck, options)?;
        let (first, start) = (solver.latest(), Instant::now());
        while !solver.is_finished() && start.elapsed().as_secs_f64() < WARM_UP_SECONDS {
            solver.advance(solver.latest().number.max(2))?;
        }
        Ok(first)
    }
}

/// In thousands of millions of cell-steps. Every benchmark ends on its `end_step`.
fn work(deck: &Deck) -> f64 {
    let cells: f64 = deck.cells().map(f64::from).iter().product();
    cells * deck.problem.end_step as f64 / 1e9
}

/// The hot rectangle's width and height in cells.
fn rectangle(size: u32) -> [u32; 2] {
    [size.div_ceil(2), size.div_ceil(5)]
}

/// bm_short with more or fewer cells of the same size, which is 1/96.
pub(super) fn square_deck(size: u32) -> Result<Deck> {
    let [width, height] = rectangle(size).map(|cells| f64::from(cells) / 96.0);
    let side = f64::from(size) / 96.0;
    let text = format!(
        "*clover
         state 1 density=0.2 energy=1.0
         state 2 density=1.0 energy=2.5 geometry=rectangle \\
           xmin=0 xmax={width} ymin=0 ymax={height}
         x_cells={size} y_cells={size} xmax={side} ymax={side}
         initial_timestep=0.04 max_timestep=0.04 end_step=87
         *endclover"
    );
    Deck::parse("square", &text)
}

fn square_is_right(size: u32, last: &Step) -> bool {
    let sums = last.summary;
    let [width, height] = rectangle(size).map(f64::from);
    if size >= SIMILAR_FROM {
        return (sums.kinetic_energy / similar_energy(width + height) - 1.0).abs() < PASS_MARK;
    }
    // No answer is known, but the gas must move, and the scheme keeps mass and energy this well.
    let total = |cold: f64, hot: f64| {
        (cold * f64::from(size).powi(2) + (hot - cold) * width * height) / (96.0 * 96.0)
    };
    let energy = sums.internal_energy + sums.kinetic_energy;
    sums.kinetic_energy > 0.0
        && (sums.mass / total(0.2, 1.0) - 1.0).abs() < 2e-3
        && (energy / total(0.2, 2.5) - 1.0).abs() < 5e-2
}

/// The kinetic energy is so much for each cell along the rectangle's two free edges, and so much for
/// their corner. Test problems 2 and 4 fix both amounts; the cells of 4 have 1/16 of the area.
fn similar_energy(edge_cells: f64) -> f64 {
    let known = |problem| test_problem::kinetic_energy(problem).unwrap_or(f64::NAN);
    let (small, large) = (known(2), 16.0 * known(4));
    small + (large - small) * (edge_cells - 672.0) / (2688.0 - 672.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_square_deck_of_960_is_bm_short() {
        let (square, standard) = (square_deck(960), Deck::built_in("bm_short"));
        assert_eq!(square.unwrap().problem, standard.unwrap().problem);
    }

    #[test]
    fn similarity_predicts_a_third_published_answer() {
        let bm4_short = test_problem::kinetic_energy(487).unwrap();
        assert!((similar_energy(960.0 + 384.0) / 4.0 - bm4_short).abs() < 1e-7);
    }
}
