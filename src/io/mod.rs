//! File formats that are not one solver's own.

pub(crate) mod text;
