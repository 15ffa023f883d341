//! The Euler equations for one ideal gas on a staggered mesh: CloverLeaf's problem, and others.

pub(crate) mod deck;
pub(crate) mod exact;
mod formula;
pub(crate) mod frames;
mod identity;
pub(crate) mod log;
mod options;
pub(crate) mod picture;
pub(crate) mod problem;
pub(crate) mod solver;
pub(crate) mod tables;
pub(crate) mod test_problem;
#[cfg(test)]
pub(crate) mod testing;
mod walls;

pub use deck::Deck;
pub(crate) use options::Tiling;
pub use options::{Arithmetic, Options, Walls};
pub use problem::Variable;
pub use solver::{Field, Solver, Step, Summary};
pub(crate) use solver::{Stage, TUNING, field_bytes, specialised_kernels};
