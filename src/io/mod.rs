//! File formats that are not one solver's own.

pub(crate) mod atomic;
pub(crate) mod fortran;
pub(crate) mod image;
pub(crate) mod text;
