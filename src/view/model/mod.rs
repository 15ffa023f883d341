//! The two solvers, behind the interface that the rest of the viewer uses.

mod deck_text;
mod domain;
pub(super) mod gas;
mod interface;
mod quantity;
mod sampling;
mod settings;
mod simulation;
mod slab;
mod tool;
pub(super) mod water;

pub(super) use domain::Domain;
pub(super) use gas::Gas;
pub(super) use interface::{Kind, Model};
pub(super) use marsilea_io::archive::File;
pub(super) use quantity::Quantity;
pub(super) use sampling::{Part, SampleGrid, Side, cells_as_vector};
pub(super) use settings::{Change, Control, Edit, Gauge, Settings, resolutions};
pub(super) use simulation::{Dial, Mark, Simulation};
pub(super) use tool::{Gesture, Stroke, Tool};
