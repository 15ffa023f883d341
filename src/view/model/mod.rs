//! The two solvers, behind the interface that the rest of the viewer uses.

mod deck_text;
mod gas;
mod interface;
mod sampling;
mod simulation;
mod slab;
mod tool;
pub(super) mod water;

pub(super) use gas::Gas;
pub(super) use interface::{Domain, File, Gauge, Kind, Model, Quantity, Settings};
pub(super) use sampling::{SampleGrid, cells_as_vector};
pub(super) use simulation::Simulation;
pub(super) use tool::{Stroke, Tool};
