//! How many steps to submit in a frame: as many as the speed calls for, but few enough that the
//! frame is not late.

const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// A frame is late if it takes this many times as long as `shortest_frame`.
const LATE: f64 = 1.3;
/// Submitting more than this takes the host a whole frame, however fast the device is.
pub(super) const MOST_STEPS: f64 = 512.0;

pub(super) struct StepLimiter {
    /// An estimate of the steps that fit in a frame.
    fitting: f64,
    /// What `fitting` was when a frame was last late. Near this, it grows only slowly.
    too_many: f64,
    /// The fraction of a step that is carried over to the next frame.
    carry: f64,
    /// How long a frame takes with one step in it. A slow display or device cannot give 60 a second.
    shortest_frame: f64,
    last_steps: u64,
}

impl StepLimiter {
    pub fn new() -> Self {
        Self {
            fitting: 1.0,
            too_many: MOST_STEPS,
            carry: 0.0,
            shortest_frame: FRAME_SECONDS,
            last_steps: 0,
        }
    }

    /// `frame` is the last frame's length in seconds. `behind` says that the device still has the
    /// steps of several frames to do.
    pub fn steps(&mut self, frame: f64, steps_per_second: f64, behind: bool) -> u64 {
        if self.last_steps <= 1 || frame < self.shortest_frame {
            self.shortest_frame += 0.1 * (frame.clamp(FRAME_SECONDS, 0.25) - self.shortest_frame);
        }
        if behind || frame > LATE * self.shortest_frame {
            self.too_many = self.fitting;
            self.fitting = (0.8 * self.fitting).max(1.0);
        } else if self.last_steps >= self.fitting as u64 {
            let is_near = (0.75..1.2).contains(&(self.fitting / self.too_many));
            let growth = if is_near { 1.005 } else { 1.1 };
            self.fitting = (growth * self.fitting).min(MOST_STEPS);
        }
        if behind {
            return 0;
        }
        self.carry = (self.carry + steps_per_second * frame).min(self.fitting.floor() + 0.999);
        self.last_steps = self.carry as u64;
        self.carry = self.carry.fract();
        self.last_steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frames and steps a second on a display with this period, if a step takes `step` seconds.
    fn rates(period: f64, step: f64, wanted: f64) -> (f64, f64) {
        let (mut limiter, mut frame) = (StepLimiter::new(), period);
        let (mut seconds, mut total) = (0.0, 0);
        for index in 0..1300 {
            let steps = limiter.steps(frame, wanted, false);
            frame = ((0.002 + steps as f64 * step) / period).ceil() * period;
            if index >= 300 {
                (seconds, total) = (seconds + frame, total + steps);
            }
        }
        (1000.0 / seconds, total as f64 / seconds)
    }

    #[test]
    fn a_fast_device_runs_at_the_speed_asked_for() {
        for wanted in [7.0, 200.0] {
            let (frames, steps) = rates(1.0 / 60.0, 1e-5, wanted);
            assert!(frames > 59.9 && (steps / wanted - 1.0).abs() < 0.01);
        }
    }

    #[test]
    fn a_large_grid_keeps_the_frame_rate_and_most_of_the_device() {
        for (period, step) in [(1.0 / 60.0, 1e-3), (1.0 / 60.0, 1e-4), (1.0 / 30.0, 1e-3)] {
            let (frames, steps) = rates(period, step, f64::MAX);
            assert!(frames * period > 0.95, "{frames} frames");
            assert!(steps * step > 0.6, "{steps} steps");
        }
    }

    #[test]
    fn a_device_that_is_behind_is_given_nothing() {
        assert_eq!(StepLimiter::new().steps(0.016, 1e9, true), 0);
    }
}
