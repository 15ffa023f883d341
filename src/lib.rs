//! Shocks and floods on any GPU, from one WGSL source.

mod bench;
mod check;
// Public only so that the program can reach it.
#[doc(hidden)]
pub mod cli;
pub mod device;
mod error;
mod grid;
pub mod hydro;
mod io;
mod shader;
pub mod water;

pub use device::{Device, Precision};
pub use error::{Error, Result};
