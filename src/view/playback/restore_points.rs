//! The copies of a run's state that a rewind starts from. The steps after one are taken again.

use crate::Result;
use crate::run::{RestorePoint, Run};
use crate::view::model::Edit;

const MOST_POINTS: u64 = 16;
const MOST_BYTES: u64 = 256 << 20;

pub(super) struct Point {
    pub state: RestorePoint,
    pub step: u64,
    pub time: f64,
    /// Those that had been made.
    pub edits: Vec<Edit>,
}

pub(super) struct RestorePoints {
    /// In order of their steps.
    pub all: Vec<Point>,
    /// The steps between the regular ones. `None` if the grid is too large to keep any.
    interval: Option<u64>,
}

/// Whether a run that makes the `wanted` edits passes through the state after `step` and `made`.
pub(super) fn lies_on(step: u64, made: &[Edit], wanted: &[Edit]) -> bool {
    wanted.starts_with(made) && wanted.get(made.len()).is_none_or(|next| next.step >= step)
}

impl RestorePoints {
    pub fn new([nx, ny]: [u32; 2]) -> Self {
        Self {
            all: Vec::new(),
            interval: Some(nx.max(ny).max(60).into()),
        }
    }

    /// The step after which the next regular one is due.
    pub fn next_due(&self) -> u64 {
        let last = self.all.last().map_or(0, |point| point.step);
        self.interval.map_or(u64::MAX, |interval| last + interval)
    }

    /// The run must be idle.
    pub fn add(&mut self, run: &Run, edits: &[Edit]) -> Result<()> {
        let progress = run.progress();
        self.all.push(Point {
            state: run.restore_point()?,
            step: progress.step,
            time: progress.time,
            edits: edits.to_vec(),
        });
        Ok(())
    }

    /// As `add`. On a device with no room for a copy, a rewind starts from time 0.
    pub fn add_regular(&mut self, run: &Run, edits: &[Edit]) {
        match self.add(run, edits) {
            Ok(()) => self.thin(),
            Err(_) => self.interval = None,
        }
    }

    /// Keeps within the limits, by dropping those that are nearest to the one before.
    pub fn thin(&mut self) {
        let Some(last) = self.all.last() else { return };
        let (most, span) = (
            (MOST_BYTES / last.state.bytes()).min(MOST_POINTS),
            last.step,
        );
        self.interval =
            (self.interval.zip(span.checked_div(most))).map(|(now, even)| now.max(even));
        while self.all.len() as u64 > most {
            let gap = |index: &usize| {
                self.all[*index].step - index.checked_sub(1).map_or(0, |it| self.all[it].step)
            };
            self.all
                .remove((0..self.all.len() - 1).min_by_key(gap).unwrap_or(0));
        }
    }
}
