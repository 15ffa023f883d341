//! CloverLeaf's test problems, which judge a run by its final kinetic energy.

use serde::Serialize;

/// The relative error below which a test is passed.
pub(crate) const PASS_MARK: f64 = 1e-5;

/// The problem that amplifies rounding, so that only the reference's own arithmetic passes it.
pub(crate) const CHAOTIC: u64 = 3;

/// How a finished run compares with its test problem.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Verdict {
    pub problem: u64,
    /// Relative. A problem with no known answer has none, and is not passed.
    pub error: Option<f64>,
    pub passed: bool,
}

impl Verdict {
    /// Problem 0 is no test, and has no verdict.
    pub fn new(problem: u64, final_kinetic_energy: f64) -> Option<Self> {
        let error = kinetic_energy(problem).map(|known| (final_kinetic_energy / known - 1.0).abs());
        (problem != 0).then_some(Self {
            problem,
            error,
            passed: error.is_some_and(|error| error < PASS_MARK),
        })
    }

    pub fn word(self) -> &'static str {
        if self.passed { "PASSED" } else { "NOT PASSED" }
    }
}

/// The answer that CloverLeaf 1.3, or for the last three its Bristol port, expects.
pub(crate) fn kinetic_energy(problem: u64) -> Option<f64> {
    Some(match problem {
        1 => 1.82280367310258,
        2 => 1.19316898756307,
        3 => 2.58984003503994,
        4 => 0.307475452287895,
        5 => 4.85350315783719,
        168 => 0.02465082,
        287 => 0.6062609,
        487 => 0.6088288,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_known_answer_within_the_mark_passes() {
        let passed = |problem, energy| Verdict::new(problem, energy).map(|each| each.passed);
        assert_eq!(passed(2, 1.19318), Some(true));
        assert_eq!(passed(2, 1.19315), Some(false));
        assert_eq!(passed(2, f64::NAN), Some(false));
        assert_eq!(passed(6, 1.19318), Some(false));
        assert_eq!(passed(0, 1.19318), None);
    }
}
