//! Checkpoints. `docs/long-runs.md` has the format.
//!
//! A file is a header in JSON and then arrays, each followed by the checksum of all that came
//! before. Arrays are in the order of the whole grid's rows, and are written and read in pieces of
//! any length, so that no whole array need be in memory.

mod header;
mod reader;
#[cfg(test)]
mod tests;
mod writer;

pub use header::{Array, Fingerprint, Header, Identity, Number, VERSION};
pub use reader::{Reader, is_checkpoint, starts_as_checkpoint, unknown_frames};
pub use writer::CheckpointBuilder;
