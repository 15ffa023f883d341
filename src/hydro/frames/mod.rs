//! The fields of a run, written every so many steps while the device goes on.

mod common;
mod file_set;
mod netcdf;
mod series;
mod target;
mod text;
mod xml;

use std::collections::BTreeSet;
use std::time::Instant;

use self::common::Mesh;
pub(crate) use self::file_set::Files;
use self::series::Series;
pub(crate) use self::target::{Format, Target};
use super::problem::Problem;
use super::solver::Quantity;
use super::{Deck, Solver};
use crate::{Precision, Result};
use marsilea_io::background::Background;
use marsilea_io::checkpoint::{CheckpointBuilder, Reader};

pub(crate) struct Frames {
    intervals: Vec<u64>,
    series: Background<Vec<Series>>,
    /// How long the run has waited for frames to be written.
    pub seconds: f64,
}

impl Frames {
    /// Goes on from where a checkpoint has each series, and begins the others.
    pub fn open(
        targets: &[Target],
        deck: &Deck,
        precision: Precision,
        resumed: Option<&mut Reader>,
    ) -> Result<Self> {
        let Problem { cells, lower, .. } = deck.problem;
        let identity = resumed.as_ref().map(|reader| reader.header.problem.clone());
        let mesh = Mesh {
            title: identity.unwrap_or_else(|| deck.identity()).title(),
            cells,
            lower,
            spacing: deck.problem.spacing(),
            precision,
            quantities: (Quantity::ALL.into_iter())
                .chain(deck.has_tracer().then_some(Quantity::Tracer))
                .collect(),
        };
        let earlier = resumed.map(series::read_lists).transpose()?;
        let open = |target: &Target| Series::open(target, &mesh, earlier.as_ref());
        Ok(Self {
            intervals: targets.iter().map(|target| target.every).collect(),
            series: Background::new(targets.iter().map(open).collect::<Result<_>>()?),
            seconds: 0.0,
        })
    }

    /// The first step after this one that has a frame.
    pub fn next_stop(&self, step: u64) -> u64 {
        let next = |every: &u64| (step + 1).checked_next_multiple_of(*every);
        (self.intervals.iter().filter_map(next).min()).unwrap_or(u64::MAX)
    }

    /// Hands the state to each series that wants it. No batch may be in flight.
    pub fn offer(&mut self, solver: &Solver, is_last: bool) -> Result<()> {
        if self.intervals.is_empty() {
            return Ok(());
        }
        let began = Instant::now();
        // The last snapshot must be gone first, or there would be two on the device.
        self.series.wait()?;
        let snapshot = solver.snapshot()?;
        let must_wait = is_last || !snapshot.is_copy;
        self.series.start(move |all| {
            (all.iter_mut()).try_for_each(|series| series.offer(&snapshot, is_last))
        })?;
        if must_wait {
            self.series.wait()?;
        }
        self.seconds += began.elapsed().as_secs_f64();
        Ok(())
    }

    /// Waits for the frames that are being written.
    pub fn settle(&mut self) -> Result<()> {
        self.series.wait().map(drop)
    }

    /// Closes the files, and gives the names of all that the series have.
    pub fn finish(&mut self) -> Result<BTreeSet<String>> {
        let series = std::mem::take(self.series.wait()?);
        Ok(series.iter().flat_map(Series::names).collect())
    }

    /// Waits until the frames so far are on the disk, and notes which they are.
    pub fn save(&mut self, builder: &mut CheckpointBuilder) -> Result<()> {
        for series in self.series.wait()?.iter() {
            series.save(builder);
        }
        Ok(())
    }
}
