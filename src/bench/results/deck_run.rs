//! One run of a deck, and which of the benchmarks it is, since a log does not name its deck.

use super::{Measurement, Platform, Problem};
use crate::bench::hydro::{NAMED_DECKS, UNIT};
use crate::hydro::Deck;
use crate::hydro::test_problem::{self, CHAOTIC};

/// The relative difference that rounding can make to bm's kinetic energy.
pub(super) const SAME_ANSWER: f64 = 2e-3;
/// Half a unit in the last of the four digits that a log prints.
const PRINTED: f64 = 5e-4;

pub(super) struct DeckRun {
    pub cells: [u32; 2],
    pub steps: u64,
    pub kinetic_energy: f64,
    /// The test problem that the run was judged by, and whether it passed.
    pub verdict: Option<(u64, bool)>,
    pub precision: String,
    pub seconds: f64,
}

impl DeckRun {
    pub fn measured_on(self, platform: Platform) -> Measurement {
        let ([nx, ny], steps) = (self.cells, self.steps);
        let (name, verified) = match self.benchmark() {
            Some((name, is_right)) => (format!("hydro/{name}"), Some(is_right)),
            None => (
                format!("hydro/{nx}x{ny}x{steps}"),
                self.verdict.map(|(_, passed)| passed),
            ),
        };
        Measurement {
            problem: Problem {
                name,
                precision: self.precision,
                size: nx.into(),
                size_per_device: None,
            },
            platform,
            timings: vec![self.seconds],
            work: Some(f64::from(nx) * f64::from(ny) * steps as f64 / 1e9),
            unit: UNIT.to_owned(),
            verified,
            answer: Some(self.kinetic_energy),
            ..Measurement::default()
        }
    }

    /// The one with this mesh and number of steps, if the run has its answer or was judged by it; and
    /// whether the run is right. bm is held to what rounding allows, as `marsilea bench` holds it.
    fn benchmark(&self) -> Option<(&'static str, bool)> {
        NAMED_DECKS.into_iter().find_map(|name| {
            let deck = Deck::built_in(name)?;
            let problem = deck.reporting.test_problem;
            let error = (self.kinetic_energy / test_problem::kinetic_energy(problem)? - 1.0).abs();
            let passed = self.verdict.filter(|it| it.0 == problem).map(|it| it.1);
            let is_right = match problem {
                CHAOTIC => error < SAME_ANSWER,
                _ => error < PRINTED && passed != Some(false),
            };
            let is_alike = (deck.cells(), deck.problem.end_step) == (self.cells, self.steps);
            (is_alike && (is_right || passed.is_some())).then_some((name, is_right))
        })
    }
}
