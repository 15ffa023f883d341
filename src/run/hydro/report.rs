//! What a deck's run says of itself at its end.

use std::path::PathBuf;

use marsilea_device::Backend;
use marsilea_io::text::rounded;
use serde::Serialize;
use serde_json::json;

use super::HydroRun;
use crate::hydro::exact::Accuracy;
use crate::hydro::test_problem::{CHAOTIC, PASS_MARK, Verdict};
use crate::hydro::{Arithmetic, Options, Walls};
use crate::run::summary::{Summary, wrote};
use crate::run::timing::Timing;
use crate::{Precision, Result};

/// What `--json` prints.
#[derive(Serialize)]
struct Report<'a> {
    backend: Backend,
    device: &'a str,
    precision: Precision,
    arithmetic: Arithmetic,
    walls: Walls,
    cells: [u32; 2],
    slabs: usize,
    devices: usize,
    halo_bytes: u64,
    device_bytes: u64,
    finished: bool,
    steps: u64,
    time: f64,
    last_dt: f64,
    #[serde(flatten)]
    timing: Timing,
    volume: f64,
    mass: f64,
    internal_energy: f64,
    kinetic_energy: f64,
    pressure: f64,
    #[serde(flatten)]
    errors: Errors,
    test: Option<Verdict>,
    #[cfg(not(target_arch = "wasm32"))]
    provenance: crate::provenance::Provenance,
}

/// How far a run is from what is known of its solution.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Errors {
    energy_drift: f64,
    exact: Option<Accuracy>,
}

impl Errors {
    /// Each line has its line break before it.
    fn lines(self, is_closed: bool) -> String {
        let percent = |share: f64| match share.abs() {
            size if size > 0.0 && size < 1e-5 => format!("{:.1e}%", 100.0 * share),
            _ => format!("{}%", rounded(100.0 * share, 3)),
        };
        let mut text = match is_closed {
            true => format!("\nTotal energy drifted by {}", percent(self.energy_drift)),
            false => format!(
                "\nTotal energy changed by {}, with what crossed the edges",
                percent(self.energy_drift)
            ),
        };
        let Some(exact) = self.exact else {
            return text;
        };
        text += &match exact.density_error {
            error if error.is_finite() => format!(
                "\nDensity differs from the exact solution by {} (L1)",
                percent(error)
            ),
            _ => "\nThe exact density is known in no cell".to_owned(),
        };
        if let (Some(found), Some(known)) = (exact.shock_radius, exact.exact_shock_radius) {
            let (error, found, known) = (
                percent(found / known - 1.0),
                rounded(found, 4),
                rounded(known, 4),
            );
            text +=
                &format!("\nShock radius {found}, against an exact {known}: an error of {error}");
        }
        text
    }
}

impl HydroRun {
    /// No batch may be in flight.
    pub(super) fn errors(&self) -> Result<Errors> {
        let exact = self.deck.measurements.exact_density.as_ref();
        Ok(Errors {
            energy_drift: self.solver.energy_drift()?,
            exact: exact.map(|it| it.accuracy(&self.solver)).transpose()?,
        })
    }

    /// There is no `test` if the deck names no test problem, or the run was stopped before its end.
    pub(super) fn summary(
        &self,
        timing: Timing,
        test: Option<Verdict>,
        errors: Errors,
        written: Vec<PathBuf>,
    ) -> Summary {
        Summary {
            finished: self.solver.is_finished(),
            seconds: timing.seconds,
            test,
            text: self.text(timing.seconds, test, errors, &written),
            json: json!(self.report(timing, test, errors)),
            written,
        }
    }

    fn text(
        &self,
        seconds: f64,
        test: Option<Verdict>,
        errors: Errors,
        written: &[PathBuf],
    ) -> String {
        let (last, finished) = (self.solver.latest(), self.solver.is_finished());
        let (sums, number) = (last.summary, last.number);
        let cell_steps = self.deck.cells().map(f64::from).iter().product::<f64>() * number as f64;
        let mut text = format!(
            "{} at step {number}, time {}, in {} s ({} million cell-steps/s)\n\
             Mass {}, internal energy {}, kinetic energy {}{}{}",
            if finished { "Finished" } else { "Stopped" },
            rounded(last.time, 6),
            rounded(seconds, 3),
            rounded(cell_steps / seconds / 1e6, 3),
            rounded(sums.mass, 7),
            rounded(sums.internal_energy, 7),
            rounded(sums.kinetic_energy, 7),
            errors.lines(self.deck.problem.physics.is_closed()),
            wrote(written)
        );
        if let Some(test) = test {
            text += &format!("\nTest problem {}: {}", test.problem, test.word());
            if let Some(error) = test.error {
                text += &format!(" (relative error {error:.1e}; the mark is {PASS_MARK:e})");
            }
        }
        text
    }

    fn report(&self, timing: Timing, test: Option<Verdict>, errors: Errors) -> Report<'_> {
        let (device, options) = (self.solver.device.info(), &self.solver.options);
        let last = self.solver.latest();
        Report {
            backend: device.backend,
            device: &device.name,
            precision: options.precision,
            arithmetic: options.arithmetic,
            walls: options.walls,
            cells: self.deck.cells(),
            slabs: self.solver.slabs(),
            devices: device.ranks,
            halo_bytes: self.solver.halo_bytes(),
            device_bytes: self.solver.device_bytes(),
            finished: self.solver.is_finished(),
            steps: last.number,
            time: last.time,
            last_dt: last.dt,
            timing,
            volume: last.summary.volume,
            mass: last.summary.mass,
            internal_energy: last.summary.internal_energy,
            kinetic_energy: last.summary.kinetic_energy,
            pressure: last.summary.pressure,
            errors,
            test,
            #[cfg(not(target_arch = "wasm32"))]
            provenance: crate::provenance::Provenance::of(&self.solver.device),
        }
    }
}

/// What the options have to do with a test that was not passed, if anything.
pub(super) fn why_not_passed(test: Verdict, options: &Options) -> Option<&'static str> {
    let error = test.error.filter(|_| !test.passed)?;
    // Beyond the bound that rounding keeps to, the cause lies elsewhere.
    let (is_small, is_single) = (error < 2e-3, options.precision == Precision::F32);
    let rounds_otherwise = is_single || options.arithmetic == Arithmetic::Fast;
    if options.walls == Walls::Ideal {
        Some("the expected answers are for CloverLeaf's own walls; run with `--walls reference`")
    } else if is_small && rounds_otherwise && test.problem == CHAOTIC {
        Some(
            "test problem 3 is chaotic: any change of rounding moves its kinetic energy by a few \
             parts in 10,000, so this error is no fault. To pass it, run in f64 with \
             `--arithmetic exact`, on a device for which `marsilea devices` lists that.",
        )
    } else if is_small && is_single {
        Some("the expected answers are for f64; run without `--precision f32`")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_blamed_only_for_what_it_can_explain() {
        let note = |problem, energy, arithmetic| {
            let options = Options {
                arithmetic,
                ..Options::default()
            };
            why_not_passed(Verdict::new(problem, energy).unwrap(), &options)
        };
        let chaos = note(3, 2.5905, Arithmetic::Fast).unwrap();
        assert!(chaos.contains("chaotic") && chaos.contains("--arithmetic exact"));
        assert_eq!(note(3, 2.5905, Arithmetic::Exact), None);
        assert_eq!(note(3, 2.58984, Arithmetic::Fast), None);
        assert_eq!(note(3, 2.7, Arithmetic::Fast), None);
        assert_eq!(note(2, 1.1935, Arithmetic::Fast), None);
    }
}
