//! The outputs that take whole states: `fields.nc` and the movie. Another thread writes them from
//! snapshots, while the device goes on.

use marsilea_io::background::Background;

use super::fields::FieldsFile;
use super::movie::MovieFile;
use crate::Result;
use crate::water::Solver;

pub(super) struct Frames {
    files: Background<(Option<FieldsFile>, Option<MovieFile>)>,
    fields: Latest,
    movie: Latest,
}

/// The step of one output's latest frame.
struct Latest {
    is_written: bool,
    step: Option<u64>,
}

impl Latest {
    /// Whether the output is to take this step, which then counts as taken.
    fn take(&mut self, step: u64) -> bool {
        self.is_written && self.step.replace(step) != Some(step)
    }
}

impl Frames {
    /// `last_step` is that of the last frame which `fields` already has.
    pub fn new(
        fields: Option<FieldsFile>,
        last_step: Option<u64>,
        movie: Option<MovieFile>,
    ) -> Self {
        Self {
            fields: Latest {
                is_written: fields.is_some(),
                step: fields.as_ref().and(last_step),
            },
            movie: Latest {
                is_written: movie.is_some(),
                step: None,
            },
            files: Background::new((fields, movie)),
        }
    }

    /// Hands the present state to each output that wants it and does not have it yet.
    pub fn add(&mut self, solver: &mut Solver, to_fields: bool, to_movie: bool) -> Result<()> {
        let step = solver.latest().number;
        let to_fields = to_fields && self.fields.take(step);
        let to_movie = to_movie && self.movie.take(step);
        if !to_fields && !to_movie {
            return Ok(());
        }
        // The last snapshot must be gone first, or there would be two on the device.
        self.files.wait()?;
        let snapshot = solver.snapshot()?;
        self.files.start(move |(fields, movie)| {
            if let Some(fields) = fields.as_mut().filter(|_| to_fields) {
                fields.add(&snapshot)?;
            }
            let movie = movie.as_mut().filter(|_| to_movie);
            movie.map_or(Ok(()), |movie| movie.add(&snapshot))
        })?;
        // A snapshot's bed is the run's, which the next step would move.
        if solver.is_rupturing() {
            self.files.wait()?;
        }
        Ok(())
    }

    /// Waits for the writing, and gives the number of frames in `fields.nc` and the last one's step.
    pub fn settle(&mut self) -> Result<(u64, Option<u64>)> {
        let (fields, _) = self.files.wait()?;
        Ok((
            fields.as_ref().map_or(0, FieldsFile::frames),
            self.fields.step,
        ))
    }

    /// Closes `fields.nc`, and gives the movie, which is slow to encode.
    pub fn finish(&mut self) -> Result<Option<MovieFile>> {
        let (fields, movie) = std::mem::take(self.files.wait()?);
        fields.map(FieldsFile::finish).transpose()?;
        Ok(movie)
    }
}
