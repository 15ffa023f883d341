//! The power that a device draws while it is timed, where its driver tells.

use std::time::Instant;

use marsilea_device::sensors::Reading;

use crate::Device;

/// A card's count of its energy moves some ten times a second, so it is of no use over less.
const SHORTEST_SECONDS: f64 = 1.0;

/// What the sensors showed of some work, on all the cards together.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub watts: Option<f64>,
    /// The lowest, as the work ended.
    pub clock_mhz: Option<u32>,
    /// The highest.
    pub celsius: Option<u32>,
}

pub(super) struct Meter<'a> {
    device: &'a Device,
    before: Vec<Reading>,
    began: Instant,
}

impl<'a> Meter<'a> {
    pub fn start(device: &'a Device) -> Self {
        Self {
            device,
            before: device.readings(),
            began: Instant::now(),
        }
    }

    /// The device must have been busy since the start. Both ends are timed after their reading, so
    /// that the time which a reading takes cancels.
    pub fn stop(self) -> Load {
        let after = self.device.readings();
        Load::between(&self.before, &after, self.began.elapsed().as_secs_f64())
    }
}

impl Load {
    /// There is no power unless every card has counted its energy.
    fn between(before: &[Reading], after: &[Reading], seconds: f64) -> Self {
        let used = |(before, after): (&Reading, &Reading)| {
            Some(after.joules? - before.joules?).filter(|joules| *joules > 0.0)
        };
        let joules: Option<f64> = before.iter().zip(after).map(used).sum();
        let is_long = seconds >= SHORTEST_SECONDS;
        Self {
            watts: (joules.filter(|it| *it > 0.0 && is_long)).map(|joules| joules / seconds),
            clock_mhz: after.iter().filter_map(|it| it.clock_mhz).min(),
            celsius: after.iter().filter_map(|it| it.celsius).max(),
        }
    }

    /// The mean power of several timings, and the last one's clock and heat.
    pub fn of_all(loads: &[Self]) -> Self {
        let watts: Option<f64> = loads.iter().map(|it| it.watts).sum();
        Self {
            watts: watts.map(|sum| sum / loads.len() as f64),
            ..loads.last().copied().unwrap_or_default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn power_is_that_of_every_card_over_a_long_enough_time() {
        let watts = |after: [Option<f64>; 2], seconds| {
            let reading = |joules| Reading {
                joules,
                ..Reading::default()
            };
            let before = [Some(100.0), Some(5000.0)].map(reading);
            Load::between(&before, &after.map(reading), seconds).watts
        };
        assert_eq!(watts([Some(700.0), Some(5400.0)], 2.0), Some(500.0));
        assert_eq!(watts([Some(700.0), Some(5400.0)], 0.2), None);
        assert_eq!(watts([Some(700.0), None], 2.0), None);
        // The driver has been loaded again, or does not count.
        assert_eq!(watts([Some(700.0), Some(3.0)], 2.0), None);
        assert_eq!(watts([Some(700.0), Some(5000.0)], 2.0), None);
    }
}
