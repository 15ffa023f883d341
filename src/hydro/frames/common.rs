//! What the writers of all the formats use.

use std::io::{self, Write};
use std::path::Path;

use marsilea_io::atomic::{Output, cannot_write};

use crate::hydro::solver::Quantity;
use crate::{Precision, Result};

#[derive(Clone)]
pub(super) struct Mesh {
    pub title: String,
    pub cells: [u32; 2],
    pub lower: [f64; 2],
    pub spacing: [f64; 2],
    pub precision: Precision,
    /// What each frame has.
    pub quantities: Vec<Quantity>,
}

impl Mesh {
    /// The coordinates of the nodes along an axis, or with a `shift` of a half those of the cells.
    pub fn coordinates(&self, axis: usize, shift: f64) -> Vec<f64> {
        let count = self.cells[axis] + u32::from(shift == 0.0);
        let place = |index| self.lower[axis] + self.spacing[axis] * (f64::from(index) + shift);
        (0..count).map(place).collect()
    }

    /// The number of cells and that of nodes.
    pub fn counts(&self) -> [u64; 2] {
        let [nx, ny] = self.cells.map(u64::from);
        [nx * ny, (nx + 1) * (ny + 1)]
    }
}

/// A file that is written atomically, and whose errors name it.
pub(super) struct File(Output);

impl File {
    pub fn write(path: &Path, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut file = Self(Output::create(path)?);
        fill(&mut file)?;
        file.0.commit()
    }

    /// What `write!` calls.
    pub fn write_fmt(&mut self, text: std::fmt::Arguments) -> Result<()> {
        self.checked(|out| out.write_fmt(text))
    }

    pub fn checked(&mut self, write: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<()> {
        write(&mut self.0).map_err(|source| cannot_write(self.0.path(), source))
    }
}
