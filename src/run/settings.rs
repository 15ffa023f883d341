//! What a run is to write, and where it starts and stops.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use web_time::Instant;

/// A run's files. By default it has none.
///
/// Each field does what the command line's option of that name does, and messages call it so.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// A scenario's folder of results, or a deck's log. With a log, a deck also writes the frames of
    /// its `visit_frequency`, in the current folder.
    pub out: Option<PathBuf>,
    /// A PNG of the last state.
    pub image: Option<PathBuf>,
    /// A GIF of a scenario's whole run.
    pub movie: Option<PathBuf>,
    /// A deck's frames, as `.nc`, `.pvd` or `.vti`.
    pub fields: Option<PathBuf>,
    /// The steps between those frames, in place of the deck's `visit_frequency`.
    pub fields_every: Option<u64>,
    /// A CSV file for a deck's probes.
    pub probes: Option<PathBuf>,
    /// A CSV file for its line-outs.
    pub line_outs: Option<PathBuf>,
    /// Whether to replace the results or checkpoint of another input, and other programs' files.
    pub overwrite: bool,
    /// Where to save the run now and then, and when it is finished.
    pub checkpoint: Option<PathBuf>,
    /// The time between checkpoints, by the wall clock. Ten minutes by default.
    pub checkpoint_every: Option<Duration>,
    /// A checkpoint to go on from. Its precision, and a deck's walls, override the options'.
    pub resume: Option<PathBuf>,
    /// The last step to take, counted from the start of the run.
    pub stop_after: Option<u64>,
    /// Once a signal handler or another thread sets this, the run takes no more steps. Finishing it
    /// then saves the checkpoint, and leaves earlier results in place.
    pub interrupt: Arc<AtomicBool>,
    /// Whether no file may be standard output, as with `--json`.
    pub(crate) reserves_stdout: bool,
    /// When the set-up began, if that was before the run was built.
    pub(crate) began: Option<Instant>,
}

impl Settings {
    pub(super) fn has_files(&self) -> bool {
        let outputs = [
            &self.out,
            &self.image,
            &self.movie,
            &self.fields,
            &self.probes,
            &self.line_outs,
        ];
        (outputs.into_iter().chain([&self.checkpoint, &self.resume])).any(Option::is_some)
    }

    pub(super) fn last_step(&self) -> u64 {
        self.stop_after.unwrap_or(u64::MAX)
    }
}
