//! The program as a user runs it.

mod bench;
mod check;
mod clover_leaf;
mod compare;
mod compare_times;
#[cfg(feature = "cuda")]
mod cuda;
mod culverts;
mod decks;
mod defaults;
mod events;
mod field;
mod files;
mod frames;
mod gas_physics;
mod hydro;
mod info;
mod listings;
mod log;
mod long_runs;
#[cfg(all(target_os = "linux", feature = "cuda"))]
mod mock_driver;
mod multi_device;
mod nests;
mod outputs;
mod processor;
mod rain;
mod ranks;
mod report;
mod results;
mod series;
mod stored;
mod surge;
mod tsunami;
mod tune;
mod user;
mod vectors;
#[cfg(feature = "viewer")]
mod view;
mod water;
mod weirs;
