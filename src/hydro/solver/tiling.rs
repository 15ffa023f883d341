//! The shape of a workgroup's tile.

use std::ops::Range;

use super::shared::MARGIN;
use crate::device::{DeviceInfo, DeviceKind};
use crate::{Error, Result};

/// The kernels' default, and so the only width of those compiled with the program.
pub(super) const DEFAULT_LANES: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tiling {
    /// A workgroup's size: at least 16.
    pub lanes: u32,
    /// The rows that it marches over.
    pub rows: u32,
}

impl Tiling {
    /// A tall tile repeats less of its neighbours' work, but a GPU wants many tiles.
    pub(super) fn choose(device: &DeviceInfo, [nx, ny]: [u32; 2]) -> Self {
        let wanted_tiles = match device.kind {
            DeviceKind::DiscreteGpu => 512,
            _ => 64,
        };
        let widest = Self {
            lanes: DEFAULT_LANES,
            rows: 1,
        };
        let tile_rows = u64::from(nx.div_ceil(widest.columns())) * u64::from(ny);
        let tallest = if device.kind == DeviceKind::Cpu {
            128
        } else {
            64
        };
        let rows = (tile_rows / wanted_tiles).clamp(8, tallest) as u32;
        Self {
            rows: rows.max(ny.div_ceil(device.limits.workgroups[1])),
            ..widest
        }
    }

    /// The columns that a tile owns.
    pub fn columns(self) -> u32 {
        self.lanes - 2 * MARGIN as u32
    }

    pub(super) fn workgroups(self, nx: u32, rows: &Range<u32>) -> [u32; 3] {
        let height = rows.end - rows.start;
        [nx.div_ceil(self.columns()), height.div_ceil(self.rows), 1]
    }

    pub(super) fn require_width(self, device: &DeviceInfo, nx: u32) -> Result<()> {
        let widest = u64::from(device.limits.workgroups[0]) * u64::from(self.columns());
        if u64::from(nx) > widest {
            return Err(Error::NoDevice(format!(
                "the mesh is {nx} cells wide, and one launch on {} spans {widest}",
                device.name
            )));
        }
        Ok(())
    }
}
