//! The time-step controller: the kernel that records one step and plans the next.

use marsilea_device::{Command, Element, Kernel, Precision};

use super::ground::RainShares;
use super::memory::Memory;
use super::shared::{AFTER_STEP, Schedule};
use super::weather::Atmosphere;
use crate::Result;
use crate::grid::RECORDS;
use crate::water::problem::Problem;

pub(super) struct Controller {
    kernel: Kernel,
    schedule: Schedule,
    precision: Precision,
}

impl Controller {
    pub fn new(kernel: Kernel, problem: &Problem, memory: &Memory, rain: RainShares) -> Self {
        let precision = memory.ground.encoding.precision;
        let schedule = Schedule {
            model: memory.model,
            fixed_dt: problem.fixed_dt.unwrap_or(0.0),
            until: 0.0,
            courant: problem.courant.unwrap_or(problem.scheme.default_courant()),
            largest_courant: problem.scheme.largest_courant(),
            heaviest_rain_share: rain.heaviest,
            far_field_speed_over_width: (memory.far_field_speed_over_width)
                .max(Atmosphere::speed_over_width(problem)),
            forcings: i32::from(memory.is_forced) * memory.forcings.len() as i32,
            readings: (memory.readings.len() / RECORDS) as i32,
            is_multi_device: memory.layout.is_multi_device.into(),
            cause: AFTER_STEP,
        };
        Self {
            kernel,
            schedule,
            precision,
        }
    }

    /// Unless it comes after a step, the launch also sets the time at which the run will pause.
    pub fn launch(&self, memory: &Memory, cause: u32, until: f64) -> Result<Command> {
        let schedule = Schedule {
            cause,
            until,
            ..self.schedule
        };
        let parameters = Schedule::to_bytes(&[schedule], self.precision);
        self.kernel.launch(parameters, &memory.bindings(), [1; 3])
    }
}
