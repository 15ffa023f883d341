//! The time loop with its log and its clock: what `marsilea hydro` runs, and what `bench` times.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use super::log::Log;
use super::test_problem::Verdict;
use super::{Deck, Options, Solver, Step};
use crate::io::atomic::cannot_write;
use crate::{Device, Error, Result};

/// A run under way.
pub(crate) struct Run<'a, W> {
    solver: Solver,
    deck: &'a Deck,
    log: Log<W>,
    log_path: &'a Path,
    profile: bool,
    start: Instant,
}

/// A run that has ended, or was stopped.
pub(crate) struct Outcome {
    pub solver: Solver,
    /// The time loop by the wall clock.
    pub seconds: f64,
    /// Nothing if the deck names no test problem, or the run was stopped before its end.
    pub test: Option<Verdict>,
}

impl<'a, W: Write> Run<'a, W> {
    /// Sets up the solver, begins the log and starts the clock. `log_path` is for messages.
    pub fn start(
        device: &Device,
        deck: &'a Deck,
        options: &Options,
        out: W,
        log_path: &'a Path,
    ) -> Result<Self> {
        let solver = Solver::new(device, deck, options)?;
        let log = Log::begin(out, deck, device.info(), options, solver.latest());
        Ok(Self {
            log: log.map_err(|source| cannot_write(log_path, source))?,
            solver,
            deck,
            log_path,
            profile: options.profile,
            start: Instant::now(),
        })
    }

    /// Logs the next batch and gives its last step, or nothing once there is no more to do up to
    /// `last_step`. A failure of the solver is logged too.
    pub fn advance(&mut self, last_step: u64) -> Result<Option<Step>> {
        match self.solver.next_batch(last_step) {
            Ok(steps) => {
                let written = self.log.batch(&steps, self.start.elapsed().as_secs_f64());
                self.checked(written).map(|()| steps.last().copied())
            }
            Err(error) => Err(self.failed(error)),
        }
    }

    /// Stops the clock and ends the log.
    pub fn finish(mut self, device: &Device) -> Result<Outcome> {
        device.finish().map_err(|error| self.failed(error))?;
        let seconds = self.start.elapsed().as_secs_f64();
        let finished = self.solver.is_finished();
        let energy = self.solver.latest().summary.kinetic_energy;
        let test = Verdict::new(self.deck.reporting.test_problem, energy).filter(|_| finished);
        let mut written = self.log.end(finished, test, seconds);
        if self.profile {
            written = written.and_then(|()| self.log.profile(&self.solver.profile(), seconds));
        }
        self.checked(written)?;
        Ok(Outcome {
            solver: self.solver,
            seconds,
            test,
        })
    }

    fn failed(&mut self, error: Error) -> Error {
        // If the log cannot take it either, the solver's error is still the one to tell.
        _ = self.log.error(&error.to_string());
        error
    }

    fn checked(&self, written: io::Result<()>) -> Result<()> {
        written.map_err(|source| cannot_write(self.log_path, source))
    }
}
