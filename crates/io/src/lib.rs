//! The file formats that are not one solver's own. Nothing here needs a GPU.

pub mod archive;
pub mod atomic;
pub mod background;
pub mod checkpoint;
pub mod date;
mod fault;
pub mod fortran;
pub mod image;
mod length;
mod lock;
#[cfg(test)]
mod mutation;
pub mod netcdf;
pub mod raster;
pub mod results;
pub mod series;
pub mod table;
pub mod text;
pub mod trace;
pub mod vector;
pub mod vtk;
mod writeback;

use marsilea_base::{Error, Result};
