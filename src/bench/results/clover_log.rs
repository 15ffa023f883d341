//! A `clover.out`. The ports keep the reference's words, but not its columns or its forms of numbers.

use std::str::FromStr;

use marsilea_io::text::quoted;

use super::deck_run::DeckRun;
use super::{Measurement, PLAUSIBLE, Platform};
use crate::{Error, Result};

type Parsed<T> = std::result::Result<T, String>;

/// What a log has said so far.
#[derive(Default)]
struct Log {
    cells: [Option<u32>; 2],
    /// The last summary's step and kinetic energy.
    summary: Option<(u64, f64)>,
    /// The last line that told of a step.
    last_step_line: Option<usize>,
    test_problem: u64,
    passed: Option<bool>,
    is_finishing: bool,
    precision: Option<String>,
    platform: Platform,
}

/// One measurement for each run in the text.
pub(super) fn read(file: &str, text: &str) -> Result<Vec<Measurement>> {
    let (mut log, mut runs) = (Log::default(), Vec::new());
    let unfinished = |line| {
        let cause = "the run stops here, with no `Clover is finishing` and `Wall clock` after it";
        Err(Error::input(file, Some(line), cause))
    };
    for (line, number) in text.lines().zip(1..) {
        let words: Vec<&str> = line.split_whitespace().collect();
        if let (["Clover", "Version", ..], Some(line)) = (&words[..], log.last_step_line) {
            return unfinished(line);
        }
        let fault = |cause| Error::input(file, Some(number), cause);
        if let Some(seconds) = log.take(&words, number).map_err(fault)? {
            runs.push(std::mem::take(&mut log).end(seconds).map_err(fault)?);
        }
    }
    match log.last_step_line {
        Some(line) => unfinished(line),
        None if runs.is_empty() => Err(Error::input(
            file,
            None,
            "it is neither the JSON of `marsilea bench`, `hydro` or `water`, nor the `clover.out` \
             of a run that took a step",
        )),
        None => Ok(runs),
    }
}

impl Log {
    /// Gives the seconds of the time loop, if this line ends the run.
    fn take(&mut self, words: &[&str], line: usize) -> Parsed<Option<f64>> {
        let platform = &mut self.platform;
        match *words {
            ["Clover", "Version", version, ..] => {
                let digits = version.split(char::is_alphabetic).next();
                platform.port = Some(format!("CloverLeaf {}", digits.unwrap_or_default()));
            }
            ["Task", "Count" | "Count:", count] => platform.devices = number(count)?,
            ["Thread", "Count" | "Count:", count] => {
                platform.provenance.threads = Some(number(count)?);
            }
            ["Program:", "marsilea", version] => platform.provenance.version = Some(version.into()),
            ["Device:", ref name @ .., backend] if platform.provenance.version.is_some() => {
                platform.device = Some(name.join(" "));
                platform.backend = Some(backend.trim_matches(['(', ')']).to_owned());
            }
            ["Precision:", precision @ ("f64" | "f32")] => self.precision = Some(precision.into()),
            ["Arithmetic:", arithmetic] => platform.arithmetic = Some(arithmetic.into()),
            // What a port has understood comes after any copy of the deck.
            ["x_cells", count] => self.cells[0] = count.parse().ok(),
            ["y_cells", count] => self.cells[1] = count.parse().ok(),
            ["z_cells", _] => return Err("this is a run of CloverLeaf 3D".into()),
            ["Step", _, "time", ..] => self.last_step_line = Some(line),
            ["step:", step, _, _, _, _, _, kinetic_energy, _] => {
                self.summary = Some((number(step)?, number(kinetic_energy)?));
                self.last_step_line = Some(line);
            }
            ["step:", ..] => return Err("a summary must have a step and seven numbers".into()),
            ["Test", "problem", problem, ..] => self.test_problem = number(problem)?,
            [.., "considered", "PASSED"] => self.passed = Some(true),
            [.., "considered", "NOT", "PASSED"] | [.., "considered", "FAILED"] => {
                self.passed = Some(false);
            }
            ["Clover", "is", "finishing"] => self.is_finishing = true,
            ["Wall", "clock", seconds, ..] if self.is_finishing => {
                return number(seconds).map(Some);
            }
            _ => {}
        }
        Ok(None)
    }

    fn end(mut self, seconds: f64) -> Parsed<Measurement> {
        if !PLAUSIBLE.contains(&seconds) {
            return Err(format!("a run cannot take {seconds:?} s"));
        }
        let [Some(nx @ 1..), Some(ny @ 1..)] = self.cells else {
            return Err("the run that ends here has not given its `x_cells` and `y_cells`".into());
        };
        let Some((steps @ 1.., kinetic_energy)) = self.summary else {
            return Err("the run that ends here has no final summary".into());
        };
        let platform = &mut self.platform;
        platform.devices = platform.devices.max(1);
        platform.port = match platform.provenance.version {
            Some(_) => None,
            None => platform.port.take().or(Some("CloverLeaf".into())),
        };
        let passed = self
            .passed
            .or((!kinetic_energy.is_finite()).then_some(false));
        let run = DeckRun {
            cells: [nx, ny],
            steps,
            kinetic_energy,
            verdict: passed.map(|passed| (self.test_problem, passed)),
            precision: self.precision.unwrap_or("f64".into()),
            seconds,
        };
        Ok(run.measured_on(self.platform))
    }
}

fn number<T: FromStr>(word: &str) -> Parsed<T> {
    (word.parse()).map_err(|_| format!("{} is not the number that belongs here", quoted(word)))
}
