//! File formats that are not one solver's own.

pub(crate) mod atomic;
pub(crate) mod background;
pub(crate) mod checkpoint;
pub(crate) mod example;
pub(crate) mod fortran;
pub(crate) mod image;
mod length;
mod lock;
#[cfg(test)]
mod mutation;
pub(crate) mod netcdf;
pub(crate) mod raster;
pub(crate) mod results;
pub(crate) mod series;
pub(crate) mod table;
pub(crate) mod text;
