//! Dividing a grid into slabs.

#[cfg(test)]
mod tests;

use std::ops::Range;

use marsilea_device::DeviceInfo;

use crate::{Error, Result};

/// The most slabs that may be asked for. Each costs launches and copies at every step.
const MAX_REQUESTED: u32 = 1024;
/// Rows start at a multiple of this many elements, so that they start on a cache line.
const ROW_ALIGNMENT: u32 = 16;

/// What a solver needs of a grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub cells: [u32; 2],
    /// Whether there is a column and a row of nodes beyond the last cells.
    pub staggered: bool,
    /// The rows that a slab needs beyond a slab boundary.
    pub halo: u32,
    /// The size of the largest element of any field.
    pub element_bytes: usize,
}

/// A band of rows, by their numbers in the whole grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Slab {
    /// The rank of a multi-device that it lies on.
    pub rank: usize,
    /// The rows of cells that it computes.
    pub cells: Range<u32>,
    /// Those, and in the last slab of a staggered grid the last row of nodes.
    pub owned: Range<u32>,
    /// Those, and its halos.
    pub stored: Range<u32>,
    /// In a periodic grid: how many more halo rows its buffers hold before those and after them,
    /// which repeat the grid's other end.
    pub wrapped: [u32; 2],
}

impl Slab {
    /// The grid's row at the start of its buffers. It is negative if that row is a wrapped one.
    pub fn first_stored_row(&self) -> i32 {
        self.stored.start as i32 - self.wrapped[0] as i32
    }

    /// The rows in its buffers.
    pub fn height(&self) -> usize {
        self.stored.len() + (self.wrapped[0] + self.wrapped[1]) as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub slabs: Vec<Slab>,
    /// The elements from one row to the next.
    pub pitch: usize,
    pub halo: u32,
    /// Whether the device has several ranks, even if there are too few rows for them all.
    pub is_multi_device: bool,
}

impl Extent {
    fn pitch(&self) -> u32 {
        (self.cells[0] + u32::from(self.staggered)).next_multiple_of(ROW_ALIGNMENT)
    }

    fn rows(&self) -> u32 {
        self.cells[1] + u32::from(self.staggered)
    }

    /// The elements of one field if the grid is one slab.
    pub fn elements(&self) -> u64 {
        u64::from(self.pitch()) * u64::from(self.rows())
    }
}

impl Layout {
    /// As many slabs as `requested`, but no more than there are rows, and no fewer than the device's
    /// ranks and its largest binding demand.
    pub fn new(extent: Extent, device: &DeviceInfo, requested: Option<u32>) -> Result<Self> {
        let partition = even_parts(0..extent.cells[1], device.ranks as u32);
        Self::with_partition(extent, device, requested, partition.collect())
    }

    /// As `new`, with a given `partition`.
    pub fn with_partition(
        extent: Extent,
        device: &DeviceInfo,
        requested: Option<u32>,
        partition: Vec<Range<u32>>,
    ) -> Result<Self> {
        let requested = requested.unwrap_or(1);
        if !(1..=MAX_REQUESTED).contains(&requested) {
            return Err(Error::Usage(format!(
                "the number of slabs must be from 1 to {MAX_REQUESTED}, not {requested}"
            )));
        }
        let binding = device.limits.binding_bytes;
        let too_wide = || {
            Error::NoDevice(format!(
                "rows of {} cells are too long for {}, whose largest buffer holds {binding} bytes",
                extent.cells[0], device.name
            ))
        };
        let tallest = tallest_slab(extent, binding).ok_or_else(too_wide)?;
        Ok(Self {
            is_multi_device: device.ranks > 1,
            ..Self::divided(extent, &partition, requested, tallest)
        })
    }

    fn divided(extent: Extent, partition: &[Range<u32>], requested: u32, tallest: u32) -> Self {
        let (ny, rows, ranks) = (extent.cells[1], extent.rows(), partition.len() as u32);
        let slab = |rank: usize, cells: Range<u32>| Slab {
            rank,
            stored: cells.start.saturating_sub(extent.halo)..rows.min(cells.end + extent.halo),
            owned: cells.start..if cells.end == ny { rows } else { cells.end },
            cells,
            wrapped: [0; 2],
        };
        let slabs = partition.iter().enumerate().flat_map(|(rank, part)| {
            let wanted = (requested + rank as u32) / ranks;
            let count = wanted.max((part.len() as u32).div_ceil(tallest));
            even_parts(part.clone(), count).map(move |cells| slab(rank, cells))
        });
        Self {
            slabs: slabs.collect(),
            pitch: extent.pitch() as usize,
            halo: extent.halo,
            is_multi_device: false,
        }
    }

    /// The domain decomposition: the rows of cells of each rank that has any.
    pub fn partition(&self) -> Vec<Range<u32>> {
        let ranks = self.slabs.chunk_by(|a, b| a.rank == b.rank);
        (ranks.map(|slabs| slabs[0].cells.start..slabs[slabs.len() - 1].cells.end)).collect()
    }

    /// Joins the grid's top to its bottom. A single slab needs no halo for that. If there are more,
    /// the grid must have rows enough for two halos, or a slab would be its own neighbour.
    pub fn wrap_around(&mut self, halo: u32) {
        if self.slabs.len() > 1 {
            for slab in &mut self.slabs {
                let below = slab.cells.start - slab.stored.start;
                let above = slab.stored.end - slab.cells.end;
                slab.wrapped = [halo - below, halo - above];
            }
        }
    }

    /// The elements of one field, halos included.
    pub fn elements(&self) -> u64 {
        let rows: u64 = self.slabs.iter().map(|slab| slab.height() as u64).sum();
        rows * self.pitch as u64
    }

    /// Each slab that owns any of `rows`: its index, and which of them it owns.
    pub fn owners(&self, rows: Range<u32>) -> impl Iterator<Item = (usize, Range<u32>)> {
        let first = (self.slabs).partition_point(|slab| slab.owned.end <= rows.start);
        let slabs = self.slabs.iter().enumerate().skip(first);
        slabs
            .map(move |(index, slab)| {
                let part = slab.owned.start.max(rows.start)..slab.owned.end.min(rows.end);
                (index, part)
            })
            .take_while(|(_, part)| !part.is_empty())
    }

    /// Where some stored rows lie in a slab's buffers.
    pub fn elements_of(&self, slab: usize, rows: &Range<u32>) -> Range<usize> {
        let slab = &self.slabs[slab];
        let start = (slab.wrapped[0] + rows.start - slab.stored.start) as usize * self.pitch;
        start..start + rows.len() * self.pitch
    }
}

/// So many parts, or one for each row if that is fewer.
fn even_parts(rows: Range<u32>, count: u32) -> impl Iterator<Item = Range<u32>> {
    let (length, count) = (rows.len() as u64, count.min(rows.len() as u32));
    let start =
        move |index: u32| rows.start + (length * u64::from(index) / u64::from(count)) as u32;
    (0..count).map(move |index| start(index)..start(index + 1))
}

/// Partitions rows so that each rank has at least one, and all have about the same weight.
pub(crate) fn balanced_partition(weights: &[u64], ranks: usize) -> Vec<Range<u32>> {
    let (ranks, mut left) = (ranks.min(weights.len()), weights.iter().sum::<u64>());
    let mut end = 0;
    let part = |rank: usize| {
        let (start, ranks_left) = (end, ranks - rank);
        let (due, last) = (left / ranks_left as u64, weights.len() - (ranks_left - 1));
        let mut taken = 0;
        while end < last && (end == start || ranks_left == 1 || taken + weights[end] / 2 < due) {
            taken += weights[end];
            end += 1;
        }
        left -= taken;
        start as u32..end as u32
    };
    (0..ranks).map(part).collect()
}

/// The most rows that a slab can compute.
fn tallest_slab(extent: Extent, binding_bytes: u64) -> Option<u32> {
    // Kernels index a slab with an i32.
    let elements = (binding_bytes / extent.element_bytes as u64).min(i32::MAX as u64);
    let rows = (elements / u64::from(extent.pitch())) as u32;
    if rows >= extent.rows() {
        return Some(extent.cells[1]);
    }
    rows.checked_sub(2 * extent.halo).filter(|&rows| rows > 0)
}
