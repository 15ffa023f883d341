//! Cutting a grid into slabs.

use std::ops::Range;

use crate::device::DeviceInfo;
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
    /// The rows that a slab needs beyond a cut.
    pub halo: u32,
    /// The size of the largest element of any field.
    pub element_bytes: usize,
}

/// A band of rows, by their numbers in the whole grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Slab {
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
}

impl Extent {
    fn pitch(&self) -> u32 {
        (self.cells[0] + u32::from(self.staggered)).next_multiple_of(ROW_ALIGNMENT)
    }

    fn rows(&self) -> u32 {
        self.cells[1] + u32::from(self.staggered)
    }

    /// The elements of one field if the grid is not cut.
    pub fn elements(&self) -> u64 {
        u64::from(self.pitch()) * u64::from(self.rows())
    }
}

impl Layout {
    /// Slabs of even height: as many as `requested`, but no more than there are rows, and no fewer
    /// than the device's largest binding demands.
    pub fn new(extent: Extent, device: &DeviceInfo, requested: Option<u32>) -> Result<Self> {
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
        let needed = fewest_slabs(extent, binding).ok_or_else(too_wide)?;
        Ok(Self::even(extent, requested.clamp(needed, extent.cells[1])))
    }

    fn even(extent: Extent, count: u32) -> Self {
        let (ny, rows) = (extent.cells[1], extent.rows());
        let cut = |index: u32| (u64::from(ny) * u64::from(index) / u64::from(count)) as u32;
        let slab = |index: u32| {
            let cells = cut(index)..cut(index + 1);
            let owned = cells.start..if cells.end == ny { rows } else { cells.end };
            Slab {
                stored: cells.start.saturating_sub(extent.halo)..rows.min(cells.end + extent.halo),
                cells,
                owned,
                wrapped: [0; 2],
            }
        };
        Self {
            slabs: (0..count).map(slab).collect(),
            pitch: extent.pitch() as usize,
        }
    }

    /// Joins the grid's top to its bottom. A single slab needs no halo for that. If there are more,
    /// the grid must have rows enough for two halos, or a slab would be its own neighbour.
    pub fn wrap_around(&mut self, halo: u32) {
        if self.slabs.len() > 1 {
            for Slab {
                cells,
                stored,
                wrapped,
                ..
            } in &mut self.slabs
            {
                *wrapped =
                    [cells.start - stored.start, stored.end - cells.end].map(|has| halo - has);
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
        let shares = self.slabs.iter().enumerate().skip(first);
        shares
            .map(move |(index, slab)| {
                let share = slab.owned.start.max(rows.start)..slab.owned.end.min(rows.end);
                (index, share)
            })
            .take_while(|(_, share)| !share.is_empty())
    }

    /// Where some stored rows lie in a slab's buffers.
    pub fn elements_of(&self, slab: usize, rows: &Range<u32>) -> Range<usize> {
        let Slab {
            stored, wrapped, ..
        } = &self.slabs[slab];
        let start = (wrapped[0] + rows.start - stored.start) as usize * self.pitch;
        start..start + rows.len() * self.pitch
    }
}

fn fewest_slabs(extent: Extent, binding_bytes: u64) -> Option<u32> {
    // Kernels index a slab with an i32.
    let elements = (binding_bytes / extent.element_bytes as u64).min(i32::MAX as u64);
    let rows = (elements / u64::from(extent.pitch())) as u32;
    if rows >= extent.rows() {
        return Some(1);
    }
    let computed = rows.checked_sub(2 * extent.halo).filter(|&rows| rows > 0)?;
    Some(extent.cells[1].div_ceil(computed))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extent(nx: u32, ny: u32) -> Extent {
        Extent {
            cells: [nx, ny],
            staggered: true,
            halo: 7,
            element_bytes: 16,
        }
    }

    #[test]
    fn slabs_own_each_row_once_and_fit_the_binding() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let extent = extent(random.u32(1..300), random.u32(1..300));
            let binding = random.u64(80_000..400_000);
            let layout = Layout::even(extent, fewest_slabs(extent, binding).unwrap());
            let owned: Vec<u32> = layout.slabs.iter().flat_map(|s| s.owned.clone()).collect();
            assert_eq!(owned, Vec::from_iter(0..=extent.cells[1]));
            for slab in &layout.slabs {
                assert!(!slab.cells.is_empty());
                assert!((slab.stored.len() * layout.pitch * 16) as u64 <= binding);
            }
        }
    }

    #[test]
    fn no_slab_has_more_elements_than_an_i32_counts() {
        let extent = extent(122_880, 122_880);
        let layout = Layout::even(extent, fewest_slabs(extent, u64::MAX).unwrap());
        let largest = layout.slabs.iter().map(|slab| slab.stored.len()).max();
        assert!(largest.unwrap() * layout.pitch <= i32::MAX as usize);
        assert_eq!(layout.slabs.len(), 8);
    }

    #[test]
    fn a_binding_that_holds_only_halos_is_refused() {
        assert_eq!(fewest_slabs(extent(15, 100), 14 * 16 * 16), None);
        assert_eq!(fewest_slabs(extent(15, 100), 15 * 16 * 16), Some(100));
    }

    #[test]
    fn a_halo_may_span_several_thin_slabs() {
        let layout = Layout::even(extent(4, 6), 3);
        let owners: Vec<_> = layout.owners(1..7).collect();
        assert_eq!(owners, [(0, 1..2), (1, 2..4), (2, 4..7)]);
        assert_eq!(layout.owners(3..3).count(), 0);
    }
}
