//! Beginning the files that grow, and going on with them after a checkpoint.

use std::path::PathBuf;

use marsilea_io::atomic::Output;
use marsilea_io::checkpoint::{CheckpointBuilder, Reader, unknown_frames};
use marsilea_io::results::Claim;
use marsilea_io::table::{Mark, TableWriter};
use serde::{Deserialize, Serialize};

use super::Results;
use super::fields::FieldsFile;
use super::file_set::{FIELDS, GAUGES, SECTIONS, STRUCTURES, VELOCITIES};
use super::frames::Frames;
use super::movie::{MovieFile, Schedule};
use crate::water::{Scenario, Solver};
use crate::{Error, Result};

/// What a run is to write.
pub(crate) struct Plan<'a> {
    /// On the results' folder, if there is one. It must have begun.
    pub claim: Option<&'a Claim>,
    pub movie: Option<Output>,
    pub scenario: &'a Scenario,
    pub last_step: u64,
}

/// How far the files had come at a checkpoint. One that has nothing here is begun anew.
#[derive(Default, Serialize, Deserialize)]
struct Written {
    gauges: Option<Mark>,
    sections: Option<Mark>,
    structures: Option<Mark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    velocities: Option<Mark>,
    frames: u64,
    last_frame_step: Option<u64>,
}

impl Written {
    /// Gives the files that are not there to go on with.
    fn forget_missing(&mut self, claim: &Claim, scenario: &Scenario) -> Result<Vec<PathBuf>> {
        let mut missing = Vec::new();
        let mut is_there = |name| {
            let is_there = claim.path(name).is_file();
            missing.extend((!is_there).then(|| claim.path(name)));
            is_there
        };
        let tables = [
            (GAUGES, &mut self.gauges),
            (SECTIONS, &mut self.sections),
            (STRUCTURES, &mut self.structures),
            (VELOCITIES, &mut self.velocities),
        ];
        for (name, mark) in tables {
            mark.take_if(|_| !claim.allows(name) || !is_there(name));
        }
        if scenario.description.output.has_fields() {
            if !is_there(FIELDS) {
                (self.frames, self.last_frame_step) = (0, None);
            } else if self.frames == 0 {
                return Err(unknown_frames(&claim.path(FIELDS)));
            }
        }
        Ok(missing)
    }
}

impl Results {
    /// Begins the files, or cuts them back to where a checkpoint has them. It also gives those that
    /// are not there to go on with, and so start from the checkpoint.
    pub fn open(
        plan: Plan,
        solver: &mut Solver,
        resumed: Option<&Reader>,
    ) -> Result<(Self, Vec<PathBuf>)> {
        let (mut written, mut missing) = (Written::default(), Vec::new());
        let Some(checkpoint) = resumed else {
            let title = plan.scenario.stem();
            return Ok((Self::open_files(plan, solver, &written, &title)?, missing));
        };
        if let Some(claim) = plan.claim {
            written = checkpoint.state("results")?;
            missing = written.forget_missing(claim, plan.scenario)?;
        }
        let title = checkpoint.header.problem.title();
        let mut results =
            Self::open_files(plan, solver, &written, &title).map_err(|error| match error {
                Error::Input {
                    file, line, cause, ..
                } => {
                    let advice = "to go on without what it held, remove it or name another `--out`";
                    Error::input(file, line, format!("{cause}; {advice}"))
                }
                other => other,
            })?;
        results.frames.add(solver, written.frames == 0, true)?;
        Ok((results, missing))
    }

    /// Waits until all that has been written is on the disk, and notes how much that is.
    pub fn save(&mut self, builder: &mut CheckpointBuilder) -> Result<()> {
        let [gauges, sections, structures, velocities] = self
            .tables
            .each_mut()
            .map(|it| it.as_mut().map(TableWriter::mark));
        let (frames, last_frame_step) = self.frames.settle()?;
        let written = Written {
            gauges: gauges.transpose()?,
            sections: sections.transpose()?,
            structures: structures.transpose()?,
            velocities: velocities.transpose()?,
            frames,
            last_frame_step,
        };
        builder.add_state("results", &written);
        Ok(())
    }

    fn open_files(plan: Plan, solver: &Solver, written: &Written, title: &str) -> Result<Self> {
        let (scenario, precision) = (plan.scenario, solver.precision());
        let path = |name| Some(plan.claim.filter(|claim| claim.allows(name))?.path(name));
        let start = scenario.start();
        // Nothing is changed until every file is known to be this run's.
        let kept = |name, mark: Option<Mark>| {
            let resume = |(path, mark): (PathBuf, _)| TableWriter::resume(&path, mark, start);
            path(name).zip(mark).map(resume).transpose()
        };
        let gauges = kept(GAUGES, written.gauges)?;
        let sections = kept(SECTIONS, written.sections)?;
        let structures = kept(STRUCTURES, written.structures)?;
        let (velocities, columns) = (
            kept(VELOCITIES, written.velocities)?,
            scenario.gauge_velocities(),
        );
        let movie = plan.movie.map(|out| MovieFile::new(out, scenario));
        let movie = movie.transpose()?;
        let fields = path(FIELDS)
            .filter(|_| scenario.description.output.has_fields())
            .map(|path| FieldsFile::open(&path, title, scenario, precision, written.frames))
            .transpose()?;

        let table = |name, kept: Option<TableWriter>, columns: Vec<&str>| match kept {
            Some(mut table) => table.cut().map(|()| Some(table)),
            None => {
                (path(name).map(|path| TableWriter::create(&path, &columns, start))).transpose()
            }
        };
        Ok(Self {
            tables: [
                table(GAUGES, gauges, scenario.gauges().collect())?,
                table(SECTIONS, sections, scenario.sections().collect())?,
                match scenario.structures().len() {
                    0 => None,
                    _ => table(STRUCTURES, structures, scenario.structures().collect())?,
                },
                match columns.len() {
                    0 => None,
                    _ => table(
                        VELOCITIES,
                        velocities,
                        columns.iter().map(|it| &**it).collect(),
                    )?,
                },
            ],
            schedule: (movie.is_some()).then(|| Schedule::new(scenario, plan.last_step)),
            #[cfg(not(target_arch = "wasm32"))]
            exhibits: Default::default(),
            frames: Frames::new(fields, written.last_frame_step, movie),
        })
    }
}
