//! Shortening steps so that they land on given times, in a deck with `exact_end`.
//!
//! The device knows nothing of those times. A step can be at most `timestep_rise` times the one
//! before, so the host submits only those that are sure to stay clear, and sets the last itself.

use super::Solver;
use super::shared::RUNNING;
use crate::Result;

/// The most steps that are counted ahead.
const HORIZON: u64 = 1024;

impl Solver {
    /// How far to submit on the way to `last_step` and to `time`. It shortens the next step if that
    /// is due, in the same way however the run is driven.
    pub(super) fn last_step_clear_of(&mut self, last_step: u64, time: f64) -> Result<u64> {
        let (problem, physics, now) = (&self.problem, &self.problem.physics, self.progress);
        let step = u64::from(now.step);
        if !physics.exact_end {
            return Ok(last_step);
        }
        let tolerance = physics.time_tolerance(now.time);
        if now.status != RUNNING || last_step <= step || time - now.time <= tolerance {
            return Ok(step);
        }
        // Of times that differ only by rounding, the one that the user wrote is taken.
        let nearer = |a: f64, b: f64| {
            if b <= a + physics.time_tolerance(a) {
                b
            } else {
                a
            }
        };
        let stop = nearer(
            nearer(physics.next_output_time(now.time), time),
            problem.end_time,
        );
        let mut left = stop - now.time;

        if left >= 2.0 * now.next_dt {
            let (mut dt, mut clear) = (now.next_dt, 0);
            while left >= 2.0 * dt && clear < HORIZON {
                (left, clear) = (left - dt, clear + 1);
                // The margin covers the rounding of the device's own sums.
                dt = 1.001 * (dt * problem.timestep_rise.max(1.0)).min(problem.max_timestep);
            }
            return Ok(last_step.min(step + clear));
        }
        if !self.is_idle() {
            return Ok(step);
        }
        // Two equal steps, since a very short one would hold back those after it.
        let dt = match left <= now.next_dt * (1.0 + 1e-9) {
            true if now.time + left < stop => left.next_up(),
            true => left,
            false => 0.5 * left,
        };
        (self.progress.next_dt, self.progress.dt) = (dt, self.options.precision.round(dt));
        self.memory.progress.write(0, &[self.progress])?;
        Ok(step + 1)
    }

    /// Whether the latest step ended on a multiple of `output_interval`.
    pub(crate) fn is_at_output_time(&self) -> bool {
        self.problem.physics.is_output_time(self.progress.time)
    }
}
