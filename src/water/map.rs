//! A value for each cell, which need never be in memory all at once.

use std::fmt;
use std::sync::Arc;

/// Gives any row of a grid, in any order, as often as it is asked.
pub(crate) trait Rows: Send + Sync {
    /// Sets the `nx` values of a row. Row 0 is the southern one, and NaN stands for no data.
    fn fill(&self, row: u32, out: &mut [f64]);
}

impl<F: Fn(u32, &mut [f64]) + Send + Sync> Rows for F {
    fn fill(&self, row: u32, out: &mut [f64]) {
        self(row, out);
    }
}

#[derive(Clone)]
pub(crate) enum Map {
    Constant(f64),
    Rows(Arc<dyn Rows>),
}

impl Map {
    pub const ZERO: Self = Self::Constant(0.0);

    /// From a function of a cell's column and row.
    pub fn from_cells(value: impl Fn(u32, u32) -> f64 + Send + Sync + 'static) -> Self {
        Self::Rows(Arc::new(move |row: u32, out: &mut [f64]| {
            for (column, out) in (0..).zip(out) {
                *out = value(column, row);
            }
        }))
    }

    pub fn fill(&self, row: u32, out: &mut [f64]) {
        match self {
            Self::Constant(value) => out.fill(*value),
            Self::Rows(rows) => rows.fill(row, out),
        }
    }

    pub fn constant(&self) -> Option<f64> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Rows(_) => None,
        }
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => value.fmt(f),
            Self::Rows(_) => f.write_str("rows"),
        }
    }
}
