//! A value for each cell, which need never be in memory all at once.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::Result;
use crate::grid::parallel_map;

/// Sets the `nx` values of a row, in any order and as often as it is asked. Row 0 is the southern
/// one, and NaN stands for no data.
type FillRow = dyn Fn(u32, &mut [f64]) + Send + Sync;

#[derive(Clone)]
pub(crate) enum Map {
    Constant(f64),
    Rows(Arc<FillRow>),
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

    /// The same, but each of so many rows is made only once, and then kept.
    pub fn remembered(self, rows: usize) -> Self {
        let kept = vec![OnceLock::new(); rows];
        Self::Rows(Arc::new(move |row, out| {
            let make = || self.row(out.len() as u32, row);
            out.copy_from_slice(kept[row as usize].get_or_init(make));
        }))
    }

    pub fn plus(self, other: Self) -> Self {
        Self::Rows(Arc::new(move |row, out| {
            self.fill(row, out);
            let others = other.row(out.len() as u32, row);
            (out.iter_mut().zip(others)).for_each(|(out, other)| *out += other);
        }))
    }

    pub fn fill(&self, row: u32, out: &mut [f64]) {
        match self {
            Self::Constant(value) => out.fill(*value),
            Self::Rows(fill) => fill(row, out),
        }
    }

    /// One row of a grid that is `nx` wide.
    pub fn row(&self, nx: u32, row: u32) -> Vec<f64> {
        let mut values = vec![0.0; nx as usize];
        self.fill(row, &mut values);
        values
    }

    /// Its values in some cells of a grid that is `nx` wide.
    pub fn values_at(&self, nx: u32, cells: &[[u32; 2]]) -> Result<Vec<f64>> {
        if let Some(value) = self.constant() {
            return Ok(vec![value; cells.len()]);
        }
        in_rows(cells, |row| Ok(self.row(nx, row)))
    }

    /// Whether one is a copy of the other.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Rows(own), Self::Rows(other)) => Arc::ptr_eq(own, other),
            _ => self.constant() == other.constant(),
        }
    }

    pub fn constant(&self) -> Option<f64> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Rows(_) => None,
        }
    }
}

/// Picks some cells' values out of the rows that hold them, each of which is made once.
pub(super) fn in_rows<T: Copy + Default + Send>(
    cells: &[[u32; 2]],
    row: impl Fn(u32) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let mut order: Vec<usize> = (0..cells.len()).collect();
    order.sort_unstable_by_key(|&at| cells[at][1]);
    let rows = order.chunk_by(|&a, &b| cells[a][1] == cells[b][1]);
    let found = parallel_map(rows, |places| {
        let values = row(cells[places[0]][1])?;
        let picked = places.iter().map(|&at| values[cells[at][0] as usize]);
        Ok(picked.collect::<Vec<T>>())
    })?;
    let mut values = vec![T::default(); cells.len()];
    for (&at, value) in order.iter().zip(found.into_iter().flatten()) {
        values[at] = value;
    }
    Ok(values)
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => value.fmt(f),
            Self::Rows(_) => f.write_str("rows"),
        }
    }
}
