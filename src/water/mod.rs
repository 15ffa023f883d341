//! Floods and tsunamis: the shallow-water equations on a uniform grid.

pub(crate) mod cell_set;
pub(crate) mod conduit;
mod dem;
pub(crate) mod earthquake;
pub(crate) mod losses;
mod map;
pub(crate) mod nest;
mod options;
mod overlay;
pub(crate) mod picture;
pub(crate) mod problem;
pub(crate) mod rain_grid;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod report;
pub(crate) mod results;
mod runs;
pub(crate) mod scenario;
mod scheme;
mod series;
pub(crate) mod solver;
pub(crate) mod sphere;
pub(crate) mod structure;
pub(crate) mod weather;
pub(crate) mod weirs;

pub(crate) use map::Map;
pub use options::Options;
pub(crate) use options::Tiling;
pub use results::Variable;
pub use scenario::{Attachments, Description, EventSet, Scenario, Study, description};
pub use scheme::Scheme;
pub(crate) use series::Series;
pub use solver::{
    Budget, Field, FlowSummary, GaugeSummary, Outfalls, Peak, Sample, Solver, Statistics, Step,
    Volume,
};
pub(crate) use solver::{Snapshot, View, specialised_kernels};
