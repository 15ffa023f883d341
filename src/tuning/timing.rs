//! Timing work on a device.

use std::time::Instant;

use marsilea_device::Command;

use crate::{Device, Result};

/// `count` timings, or at least one.
pub(crate) fn timings(count: u32, mut time: impl FnMut() -> Result<f64>) -> Result<Vec<f64>> {
    (0..count.max(1)).map(|_| time()).collect()
}

/// The median of some timings, of which there is at least one.
pub(crate) fn middle(timings: &[f64]) -> f64 {
    let mut seconds = timings.to_vec();
    seconds.sort_by(f64::total_cmp);
    seconds[(seconds.len() - 1) / 2].midpoint(seconds[seconds.len() / 2])
}

/// The median of `count` timings.
pub(crate) fn median(count: u32, time: impl FnMut() -> Result<f64>) -> Result<f64> {
    Ok(middle(&timings(count, time)?))
}

/// The wall-clock seconds that some commands take. Each of `count` timings repeats them for about
/// `span` seconds, so that waiting for the device is no part of it.
pub(crate) fn seconds_each(
    device: &Device,
    commands: &[Command],
    span: f64,
    count: u32,
) -> Result<Vec<f64>> {
    let time_each = |repeats: usize, count| {
        let recording = device.record(&vec![commands.to_vec(); repeats].concat())?;
        let once = || {
            let start = Instant::now();
            recording.submit()?;
            device.finish()?;
            Ok(start.elapsed().as_secs_f64() / repeats as f64)
        };
        // This waits for earlier work, touches every page and raises the clocks.
        once()?;
        timings(count, once)
    };
    let repeats = (span / time_each(1, 1)?[0]).clamp(1.0, 200.0);
    time_each(repeats as usize, count)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_median_is_the_middle_timing_or_between_the_two() {
        for (count, expected) in [(1, 9.0), (3, 2.0), (4, 3.0)] {
            let mut timings = [9.0, 1.0, 2.0, 4.0].into_iter();
            let median = super::median(count, || Ok(timings.next().unwrap()));
            assert_eq!(median.unwrap(), expected);
        }
    }
}
