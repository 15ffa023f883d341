//! The files that a run writes. `docs/outputs.md` describes them.

#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod derived;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod envelope;
mod fields;
mod file_set;
#[cfg(not(target_arch = "wasm32"))]
mod fine_depth;
mod frames;
#[cfg(not(target_arch = "wasm32"))]
mod maps;
mod movie;
mod opening;
mod outline;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod page;
mod variables;

pub(crate) use self::file_set::Files;
use self::file_set::SUMMARY;
use self::frames::Frames;
use self::movie::{MovieFile, Schedule};
pub(crate) use self::opening::Plan;
#[cfg(not(target_arch = "wasm32"))]
use self::page::Exhibits;
pub(crate) use self::variables::CHANGE_MAPS;
pub use self::variables::Variable;
use super::solver::PendingOutput;
use super::{Sample, Scenario, Solver, Step};
use crate::Result;
use marsilea_io::atomic;
use marsilea_io::background::{Job, concurrently};
use marsilea_io::results::Claim;
use marsilea_io::table::TableWriter;

/// The files that grow as a run goes on. A run may have none.
pub(crate) struct Results {
    /// Those of the gauges, the sections, the structures and the gauges' velocities. One with no column
    /// may be left out.
    tables: [Option<TableWriter>; 4],
    frames: Frames,
    /// The movie's.
    schedule: Option<Schedule>,
    /// What `finish` leaves for the report.
    #[cfg(not(target_arch = "wasm32"))]
    pub exhibits: Exhibits,
}

impl Results {
    /// The step at which the device must next come to rest, for the movie.
    pub fn next_stop(&self, latest: Step) -> u64 {
        (self.schedule.as_ref()).map_or(u64::MAX, |schedule| schedule.next_stop(latest))
    }

    /// Writes the output of a batch. The device was asked to go no further than the step `stop`.
    pub fn record(&mut self, solver: &mut Solver, output: &PendingOutput, stop: u64) -> Result<()> {
        self.tabulate(&output.samples)?;
        // The device is at rest only at a frame or a stop, and otherwise ahead of `latest`.
        let latest = solver.latest();
        let at_rest = output.frame_due || latest.number == stop;
        let filmed = at_rest && self.schedule.as_mut().is_some_and(|s| s.take(latest));
        self.frames.add(solver, output.frame_due, filmed)
    }

    /// Waits for the frames that are being written.
    pub fn settle(&mut self) -> Result<()> {
        self.frames.settle().map(drop)
    }

    /// Completes the frames with the present state, and meanwhile writes the maps of maxima.
    pub fn finish(
        &mut self,
        solver: &mut Solver,
        scenario: &Scenario,
        claim: Option<&mut Claim>,
    ) -> Result<()> {
        self.frames.add(solver, true, true)?;
        let mut jobs: Vec<Job> = Vec::new();
        for mut table in std::mem::take(&mut self.tables).into_iter().flatten() {
            jobs.push(Box::new(move || table.mark().map(drop)));
        }
        // A browser has no files, and need not download what writes them.
        #[cfg(not(target_arch = "wasm32"))]
        if let Some(claim) = claim {
            jobs.extend(self.exhibits.jobs(claim, solver, scenario)?);
        }
        let written = concurrently(jobs);
        let movie = self.frames.finish()?;
        written?;
        movie.map_or(Ok(()), MovieFile::finish)
    }

    fn tabulate(&mut self, samples: &[Sample]) -> Result<()> {
        for sample in samples {
            let rows = [
                &sample.levels,
                &sample.discharges,
                &sample.structures,
                &sample.velocities,
            ];
            for (table, values) in self.tables.iter_mut().zip(rows) {
                if let Some(table) = table.as_mut().filter(|_| !values.is_empty()) {
                    table.write_row(sample.time, values);
                }
            }
        }
        // So that a long run can be watched, and a killed one has lost little.
        (self.tables.iter_mut().flatten()).try_for_each(TableWriter::flush)
    }
}

/// Writes what `--json` prints. It comes after the other files, which it describes.
pub(crate) fn write_summary(claim: &Claim, summary: &impl serde::Serialize) -> Result<()> {
    atomic::write_json(&claim.path(SUMMARY), summary)
}
