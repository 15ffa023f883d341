//! Keeping the next frames of a grid of rain on the device.
//!
//! A thread reads ahead. Between batches, the host queues what it has read into a ring on the device,
//! in place of the frames that are over. So the device waits only if it outruns the ring, and then the
//! controller pauses it.

use std::sync::Arc;

use marsilea_device::{Element, Precision, Real};

use super::Solver;
use super::forcing::Forcings;
use super::read_ahead::ReadAhead;
use super::shared::{Forcing, RAIN};
use crate::Result;
use crate::grid::RECORDS;
use crate::water::problem::Problem;
use crate::water::rain_grid::RainGrid;

/// About how many values a ring holds, unless that would be too few frames.
const RING_VALUES: usize = 1 << 19;
const FEWEST_SLOTS: usize = 4;
/// A step takes at most one frame, so this many outlast the steps in flight.
const MOST_SLOTS: usize = RECORDS + 2;

/// The sizes of the ring that `Mesh` describes. They do not depend on how long the rain lasts.
#[derive(Clone, Copy, Default)]
pub(super) struct Ring {
    pub zones: usize,
    /// The values of one frame.
    pub pitch: usize,
    pub slots: usize,
}

pub(super) struct RainFeed {
    ring: Ring,
    /// The rain's, as the device has it.
    forcing: Forcing,
    frames: ReadAhead,
}

impl Ring {
    pub fn of(problem: &Problem) -> Self {
        let Some(grid) = &problem.rain_grid else {
            return Self::default();
        };
        let zones = grid.zone_count();
        let pitch = zones * (1 + usize::from(problem.losses.takes_rain()));
        Self {
            zones,
            pitch,
            slots: (RING_VALUES / pitch).clamp(FEWEST_SLOTS, MOST_SLOTS),
        }
    }

    pub fn length(self) -> usize {
        self.slots * self.pitch
    }

    pub fn bytes(self, precision: Precision) -> u64 {
        (self.length() * Real::size(precision)) as u64
    }
}

impl RainFeed {
    pub fn start(problem: &Problem, forcings: &Forcings) -> Result<Option<Self>> {
        // A browser has neither NetCDF nor threads.
        let grid = problem.rain_grid.as_ref();
        let Some(grid) = grid.filter(|_| !cfg!(target_arch = "wasm32")) else {
            return Ok(None);
        };
        let ring = Ring::of(problem);
        Ok(Some(Self {
            ring,
            forcing: forcings.forcings[RAIN as usize],
            frames: ReadAhead::start(&grid.name, ring.slots, wet_frames(Arc::clone(grid), ring))?,
        }))
    }

    /// For forcings that are to replace those on the device. The rain's own segments come first, and
    /// so keep their places.
    pub fn go_on_with(&self, forcings: &mut Forcings) {
        forcings.forcings[RAIN as usize] = self.forcing;
    }
}

/// Each wet frame as the device takes it. They end at one that is not what it was before the run.
fn wet_frames(grid: Arc<RainGrid>, ring: Ring) -> impl Iterator<Item = Result<Vec<f64>>> {
    let (mut frames, mut expected) = ((grid.read)(), grid.wet.clone().into_iter());
    // The depths so far: in each zone, and of the heaviest rain, which is `Progress.rainfall`.
    let (mut fallen, mut rainfall) = (vec![0.0; ring.pitch - ring.zones], 0.0);
    std::iter::from_fn(move || {
        let if_wet = |frame| Some((grid.summary_of(&frame)?, frame));
        let (wet, ([from, to], rates)) = match frames.find_map(|it| it.map(if_wet).transpose())? {
            Ok(found) => found,
            Err(error) => return Some(Err(error)),
        };
        let seconds = to - from.max(0.0);
        let mut values: Vec<f64> = rates.iter().map(|rate| rate / wet.peak).collect();
        for (fallen, rate) in fallen.iter_mut().zip(&rates) {
            values.push(*fallen - rate / wet.peak * rainfall);
            *fallen += rate * seconds;
        }
        rainfall += wet.peak * seconds;
        (expected.next() == Some(wet)).then_some(Ok(values))
    })
}

impl Solver {
    /// Queues the frames that are ready and have room. It waits only for one that the device needs.
    pub(super) fn feed_rain(&mut self) -> Result<()> {
        let (memory, progress) = (&mut self.memory, &self.progress);
        let (Some(feed), Some(grid), Some(ground)) = (
            &mut memory.rain_feed,
            &self.problem.rain_grid,
            &memory.ground.field,
        ) else {
            return Ok(());
        };
        let (ring, frames, before) = (feed.ring, &feed.frames, feed.forcing.loaded_frames);
        let ended = grid.frames_ended_by(progress.time);
        for number in before as usize + 1..=grid.wet.len().min(ended + ring.slots) {
            let values = match number <= progress.rain_frame as usize {
                true => frames.next()?,
                false => match frames.try_next()? {
                    Some(values) => values,
                    None => break,
                },
            };
            // A resumed run passes over those before its checkpoint.
            if number > ended {
                ground.write_tail(number % ring.slots * ring.pitch, &values)?;
            }
            feed.forcing.loaded_frames = number as i32;
        }
        match feed.forcing.loaded_frames > before {
            true => memory.forcings.write(RAIN as usize, &[feed.forcing]),
            false => Ok(()),
        }
    }
}
