//! Giving a run another series in place of one that it has.

use super::Solver;
use super::memory::has_sinks;
use super::shared::RESUME;
use crate::Result;
use crate::water::Series;
use crate::water::problem::Problem;

impl Solver {
    /// Refuses what `replace_series` could not do.
    pub(crate) fn check_series(&self, old: &Series, new: &Series) -> Result<()> {
        match self.problem.scheme.is_flat() {
            true => with_series(self.problem.clone(), old, new).check(),
            false => Ok(()),
        }
    }

    /// No batch may be in flight.
    pub(crate) fn replace_series(&mut self, old: &Series, new: &Series) -> Result<()> {
        for nest in &mut self.nests {
            nest.solver.replace_series(old, new)?;
        }
        // A large grid's kernel leaves out the rain and the sinks of a run that has none.
        let parts = |problem: &Problem| (problem.rain.is_zero(), has_sinks(problem));
        let before = parts(&self.problem);
        self.problem = with_series(self.problem.clone(), old, new);
        self.memory.sources.replace(old, new);
        if self.memory.renew_forcings(&self.device, &self.problem)?
            || parts(&self.problem) != before
        {
            self.record_steps_anew()?;
        }
        self.start_controller(RESUME, self.next_pause())
    }
}

/// A boundary's series is not replaced here, since only the forcings read it once a run has begun.
fn with_series(mut problem: Problem, old: &Series, new: &Series) -> Problem {
    let inflows = problem.inflows.iter_mut().map(|it| &mut it.discharge);
    for series in inflows.chain([&mut problem.rain]) {
        if series.is_copy_of(old) {
            *series = new.clone();
        }
    }
    problem
}
