//! What the general kernels keep on the device besides the state.

use std::sync::Arc;

use marsilea_device::{Buffer, Device, DeviceInfo, Element, Precision, Real};

use super::lines::{held_start, lines_of};
use crate::grid::{Extent, Field, Layout, Slab};
use crate::hydro::problem::{Edge, Problem};
use crate::hydro::solver::shared::{GHOSTS, Held, Line, PLANES, WINDOW_LANES};
use crate::{Error, Result};

/// The state, the tracer and the planes.
pub(in crate::hydro::solver) const REALS_PER_CELL: u64 = 5 + PLANES as u64;
/// The ghosts on both sides of a slab, and the last nodes.
const MARGIN: u32 = 2 * GHOSTS + 1;

pub(in crate::hydro::solver) struct Work {
    pub tracers: Field<Real>,
    /// For each slab.
    pub(super) planes: Vec<Buffer<Real>>,
    pub(super) lines: Vec<Buffer<Line>>,
    /// What the four edges began with, each from its `held_start`.
    pub held: Buffer<Held>,
    /// The elements in a plane's row.
    pub(super) pitch: u32,
}

fn pitch(problem: &Problem) -> u32 {
    (problem.cells[0] + MARGIN).next_multiple_of(16)
}

fn elements(problem: &Problem, slab: &Slab) -> usize {
    (slab.cells.len() + MARGIN as usize) * PLANES as usize * pitch(problem) as usize
}

/// The rows of a tile of the diagnostics, and a slab's tiles along each axis.
pub(super) fn tiles([nx, ny]: [u32; 2], slab: &Slab) -> (u32, [u32; 2]) {
    let rows = (ny / 64).clamp(2, 32);
    let up = (slab.cells.len() as u32).div_ceil(rows);
    (rows, [nx.div_ceil(WINDOW_LANES), up])
}

impl Work {
    /// Slabs whose planes fit one binding, and whose rows fit one launch.
    pub fn layout(
        problem: &Problem,
        extent: Extent,
        device: &DeviceInfo,
        precision: Precision,
        requested: Option<u32>,
    ) -> Result<Layout> {
        let ([nx, ny], limits) = (problem.cells, &device.limits);
        let elements = (limits.binding_bytes / Real::size(precision) as u64).min(i32::MAX as u64);
        let rows = (elements / (u64::from(PLANES) * u64::from(pitch(problem)))) as u32;
        let tallest = rows.min(limits.workgroups[1]).saturating_sub(MARGIN);
        let is_periodic = problem.physics.edges[1][0] == Edge::Periodic;
        // With fewer rows, a slab would need its own rows from across the periodic edge.
        let is_whole = is_periodic && ny < 2 * (GHOSTS + 1);
        if tallest < if is_whole { ny } else { 1 }
            || pitch(problem).div_ceil(WINDOW_LANES) > limits.workgroups[0]
        {
            let name = &device.name;
            return Err(Error::NoDevice(format!(
                "rows of {nx} cells are too long for {name}"
            )));
        }
        if is_whole {
            return Layout::with_partition(extent, device, None, std::iter::once(0..ny).collect());
        }
        let ranks = device.ranks as u32;
        let fewest = ranks * ny.div_ceil(ranks).div_ceil(tallest);
        let slabs = requested
            .filter(|&it| it == 0 || it > fewest)
            .unwrap_or(fewest);
        let mut layout = Layout::new(extent, device, Some(slabs))?;
        if is_periodic && layout.slabs.len() > 1 {
            for slab in &mut layout.slabs {
                // Below, the last row of nodes comes too. Above, node row `ny` is row 0.
                let below = GHOSTS.saturating_sub(slab.cells.start);
                let above = (slab.cells.end + GHOSTS + 1).saturating_sub(ny);
                slab.wrapped = [below + u32::from(below > 0), above];
            }
        }
        Ok(layout)
    }

    /// With the state's.
    pub fn reals(problem: &Problem, layout: &Layout) -> u64 {
        let planes = layout
            .slabs
            .iter()
            .map(|slab| elements(problem, slab) as u64);
        planes.sum::<u64>() + (REALS_PER_CELL - u64::from(PLANES)) * layout.elements()
    }

    /// On any one rank.
    pub fn most_tiles(problem: &Problem, layout: &Layout) -> usize {
        let count = |slab| tiles(problem.cells, slab).1.iter().product::<u32>() as usize;
        let ranks = layout.slabs.chunk_by(|a, b| a.rank == b.rank);
        ranks
            .map(|slabs| slabs.iter().map(count).sum())
            .fold(0, usize::max)
    }

    pub fn new(
        device: &Device,
        problem: &Problem,
        layout: &Arc<Layout>,
        precision: Precision,
    ) -> Result<Self> {
        let (mut planes, mut lines) = (Vec::new(), Vec::new());
        for slab in &layout.slabs {
            let (rank, table) = (Some(slab.rank), lines_of(problem, slab, pitch(problem)));
            planes.push(device.buffer_on(rank, "work", elements(problem, slab), precision)?);
            let buffer = device.buffer_on::<Line>(rank, "lines", table.len(), precision)?;
            buffer.write(0, &table)?;
            lines.push(buffer);
        }
        let held = held_start(problem, 1, 1) + problem.cells[0] as usize + 1;
        Ok(Self {
            tracers: Field::new(device, "tracers", layout, precision)?,
            held: device.buffer("held", held, precision)?,
            pitch: pitch(problem),
            planes,
            lines,
        })
    }

    /// Shows `keep` each place in `held` that repeats a column of this row, of cells or of nodes.
    pub fn on_edges(
        problem: &Problem,
        row: u32,
        is_on_nodes: bool,
        mut keep: impl FnMut(usize, usize),
    ) {
        let [last_column, last_row] = problem
            .cells
            .map(|it| (it - 1) as usize + usize::from(is_on_nodes));
        for (side, [edge_column, edge_row]) in
            [[0, 0], [last_column, last_row]].into_iter().enumerate()
        {
            keep(held_start(problem, 0, side) + row as usize, edge_column);
            if row as usize == edge_row {
                (0..=last_column)
                    .for_each(|column| keep(held_start(problem, 1, side) + column, column));
            }
        }
    }
}
