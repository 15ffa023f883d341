//! What a run says of itself at its end.

use std::fmt;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

use crate::hydro::test_problem::Verdict;

/// How a run ended. It displays as the command line prints it, and serialises as `--json` does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Whether it reached the end of its scenario or deck.
    pub finished: bool,
    /// The time loop by the wall clock, with that of any run that it resumed.
    pub seconds: f64,
    /// The files and folders that hold its results.
    pub written: Vec<PathBuf>,
    pub(crate) test: Option<Verdict>,
    pub(super) text: String,
    pub(super) json: serde_json::Value,
}

impl Summary {
    /// Whether a deck that reached its end passed its test problem, if it names one.
    pub fn passed(&self) -> Option<bool> {
        self.test.map(|test| test.passed)
    }
}

/// A run's summary, and why its results could not be put in place, if so.
pub(super) struct Ending {
    pub summary: Summary,
    pub failure: Option<crate::Error>,
}

/// The summary's line for what was written, with the line break before it.
pub(super) fn wrote(paths: &[PathBuf]) -> String {
    let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    match paths.is_empty() {
        true => String::new(),
        false => format!("\nWrote {}", paths.join(", ")),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}
