//! How the grid is cut into tiles.

use std::ops::Range;

use super::shared::TALLEST_STACK;
use super::weirs;
use crate::grid::Layout;
pub(super) use crate::tuning::DEFAULT_LANES;
use crate::water::Scheme;
use crate::water::options::Tiling;
use crate::water::problem::Problem;
use marsilea_device::DeviceInfo;

/// The cells that a launch reads beyond those that it writes, on every side.
pub(super) const HALO: u32 = 2;

/// The workgroups that a large GPU runs at once, for a back end that does not tell.
const USUAL_RESIDENT: u32 = 512;

/// The tiles of a run, numbered row by row through all the slabs.
pub(super) struct Tiles {
    pub tiling: Tiling,
    /// Columns and rows.
    pub size: [u32; 2],
    pub across: u32,
    /// The first row of cells in each row of tiles.
    first_rows: Vec<u32>,
}

impl Tiling {
    /// A tall tile repeats less of its neighbours' work, but a GPU wants many tiles.
    pub(crate) fn choose(device: &DeviceInfo, problem: &Problem) -> Self {
        let [nx, ny] = problem.cells;
        let across = nx.div_ceil(Self::columns(DEFAULT_LANES, problem.scheme));
        let all_rows = u64::from(across) * u64::from(ny);
        let wanted_tiles = if device.kind.is_gpu() { 2048 } else { 8 };
        let tallest = match problem.scheme.launches() {
            1 if problem.scheme.is_flat() => 24,
            // Their halo rows cost the most to compute again.
            _ if matches!(problem.scheme, Scheme::Waf | Scheme::Terrain) => 64,
            _ => 32,
        };
        let rows = (all_rows / wanted_tiles).clamp(4, tallest) as u32;
        let resident_lanes = resident_lanes(problem);
        let resident = (device.limits.multiprocessors).map_or(USUAL_RESIDENT, |count| {
            count * resident_lanes / DEFAULT_LANES
        });
        let (rows, stack) = if problem.scheme.is_flat() || !device.kind.is_gpu() {
            (rows, 1)
        } else if !problem.rain.is_zero() {
            // Rain leaves no tile to skip. The time lost to halo rows falls with a tile's height, and
            // that lost at the end of a step grows with it, so the best height is a square root.
            // A row with a levee takes three times as long as another, which favours lower tiles.
            let factor = if problem.weirs.is_empty() { 2.2 } else { 1.1 };
            let best = (factor * all_rows as f64 / f64::from(resident))
                .sqrt()
                .ceil();
            ((best as u32).clamp(4, 32), TALLEST_STACK as u32)
        } else if rows >= 32 {
            (rows / 2, 2)
        } else {
            (rows, 1)
        };
        Self {
            lanes: DEFAULT_LANES,
            rows: rows.max(ny.div_ceil(device.limits.workgroups[1])),
            stack,
            resident,
        }
    }

    /// A workgroup to a tile.
    pub(crate) fn unstacked(lanes: u32, rows: u32) -> Self {
        Self {
            lanes,
            rows,
            stack: 1,
            resident: USUAL_RESIDENT,
        }
    }

    /// The columns that a tile owns.
    pub fn columns(lanes: u32, scheme: Scheme) -> u32 {
        match scheme.is_flat() {
            // Two cells a lane. These are bound by memory, so a tile's row is whole 32-byte sectors.
            true => 2 * lanes - 8,
            false => lanes - 2 * HALO,
        }
    }
}

/// Whether every tile has work in every step, and a large GPU sweeps them all at once.
pub(super) fn is_small_and_wet(problem: &Problem) -> bool {
    let [nx, ny] = problem.cells.map(u64::from);
    !problem.scheme.is_flat() && !problem.rain.is_zero() && nx * ny <= 1 << 20
}

/// The lanes that should share a multiprocessor. Fewer leave each more registers, which the terrain
/// kernel needs for its rarer parts.
pub(super) fn resident_lanes(problem: &Problem) -> u32 {
    let remembers = problem.has_wave_maps || problem.has_extra_maps || problem.losses.has_soil();
    let has_rare_parts = remembers || problem.sphere.is_some() || weirs::planes(problem) > 0;
    match is_small_and_wet(problem) || (has_rare_parts && !problem.scheme.is_flat()) {
        true => 512,
        false => problem.scheme.resident_lanes(),
    }
}

impl Tiles {
    pub fn new(tiling: Tiling, problem: &Problem, layout: &Layout) -> Self {
        let columns = Tiling::columns(tiling.lanes, problem.scheme);
        let first_rows = (layout.row_ranges().into_iter())
            .flat_map(|range| range.rows.step_by(tiling.rows as usize));
        Self {
            tiling,
            size: [columns, tiling.rows],
            across: problem.cells[0].div_ceil(columns),
            first_rows: first_rows.collect(),
        }
    }

    /// The tiles of one launch.
    pub fn of_rows(&self, rows: &Range<u32>) -> Range<usize> {
        self.of([0, rows.start])..self.of([0, rows.end - 1]) + self.across as usize
    }

    pub fn count(&self) -> usize {
        self.first_rows.len() * self.across as usize
    }

    /// The tiles that a boundary face beside this cell can affect. Some are given more than once.
    pub fn near(&self, problem: &Problem, cell: [u32; 2]) -> impl Iterator<Item = usize> {
        let [columns, rows] = [0, 1].map(|axis| {
            let (count, wraps) = (problem.cells[axis] as i32, problem.is_periodic(axis));
            let indices = (-(HALO as i32)..=HALO as i32).map(move |by| cell[axis] as i32 + by);
            indices.map(move |index| match wraps {
                true => index.rem_euclid(count) as u32,
                false => index.clamp(0, count - 1) as u32,
            })
        });
        rows.flat_map(move |row| columns.clone().map(move |column| self.of([column, row])))
    }

    /// The tile that owns a cell.
    pub fn of(&self, [column, row]: [u32; 2]) -> usize {
        let tile_row = self.first_rows.partition_point(|&first| first <= row) - 1;
        tile_row * self.across as usize + (column / self.size[0]) as usize
    }
}
