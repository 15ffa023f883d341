//! What a run keeps on the device.

use std::sync::Arc;

use marsilea_device::{Buffer, Device, DeviceInfo, Element, Precision, Real};

use super::general::{self, Work};
use super::kernels::{ADVECT_Y, ADVECT_Y_X, DIAGNOSTICS, HALO};
use super::shared::{Diagnostics, Progress};
use crate::Result;
use crate::grid::{Extent, Field, Layout, RECORDS};
use crate::hydro::problem::Problem;
use crate::hydro::{Options, Tiling};

/// Two states of four values, and two swept volumes.
const REALS_PER_CELL: u64 = 10;

pub(super) type Pair = [Real; 2];

/// All that one step hands to the next, but for the time and the time step.
pub(super) struct State {
    /// Density and energy.
    pub cells: Field<Pair>,
    /// Velocity.
    pub nodes: Field<Pair>,
}

/// What a step works in, by the kernels that it uses.
pub(super) enum Scratch {
    Fused(Fused),
    General(Work),
}

pub(super) struct Fused {
    /// The state half way through a step, since no kernel works in place.
    pub state: State,
    /// The volumes swept by the faces that are normal to x, and to y.
    pub swept_x: Field<Real>,
    pub swept_y: Field<Real>,
}

pub(super) struct Memory {
    pub layout: Arc<Layout>,
    pub state: State,
    pub scratch: Scratch,
    /// One for each tile of a rank.
    pub tile_diagnostics: Buffer<Diagnostics>,
    pub progress: Buffer<Progress>,
    /// A ring buffer of the latest steps, for the host to read.
    pub records: Buffer<Progress>,
    pub bytes: u64,
}

fn extent(problem: &Problem, precision: Precision) -> Extent {
    Extent {
        cells: problem.cells,
        staggered: true,
        halo: HALO,
        element_bytes: Pair::size(precision),
    }
}

/// The device memory that a run needs, but for halos and a few small buffers.
pub(crate) fn field_bytes(problem: &Problem, precision: Precision) -> u64 {
    let reals = match problem.physics.is_general {
        true => general::REALS_PER_CELL,
        false => REALS_PER_CELL,
    };
    extent(problem, precision).elements() * reals * Real::size(precision) as u64
}

/// The most tiles whose diagnostics one kernel leaves on one rank.
fn most_tiles(
    device: &DeviceInfo,
    precision: Precision,
    nx: u32,
    tiling: Tiling,
    layout: &Layout,
) -> usize {
    let mut most = 0;
    for kernel in [ADVECT_Y, ADVECT_Y_X, DIAGNOSTICS] {
        let mut counts = vec![0; device.ranks];
        for range in layout.row_ranges() {
            let tiles = tiling.tiles(kernel, device, precision, nx, &range.rows);
            counts[layout.slabs[range.slab].rank] += tiles.across as usize * tiles.up as usize;
        }
        most = counts.into_iter().fold(most, usize::max);
    }
    most
}

impl Memory {
    /// Refuses a mesh that does not fit before it allocates anything.
    pub fn new(
        device: &Device,
        problem: &Problem,
        options: &Options,
        tiling: Tiling,
    ) -> Result<Self> {
        let (info, precision, nx) = (device.info(), options.precision, problem.cells[0]);
        let extent = extent(problem, precision);
        // First without halos, since an absurd mesh has too many slabs to list.
        device.require_memory(field_bytes(problem, precision))?;
        let (tiles, reals, layout) = if problem.physics.is_general {
            let layout = Work::layout(problem, extent, info, precision, options.slabs)?;
            (
                Work::most_tiles(problem, &layout),
                Work::reals(problem, &layout),
                layout,
            )
        } else {
            tiling.require_width(info, nx)?;
            let layout = Layout::new(extent, info, options.slabs)?;
            let tiles = most_tiles(info, precision, nx, tiling, &layout);
            (tiles, layout.elements() * REALS_PER_CELL, layout)
        };
        let layout = Arc::new(layout);
        let small =
            tiles * Diagnostics::size(precision) + (1 + RECORDS) * Progress::size(precision);
        let bytes = reals * Real::size(precision) as u64 + small as u64;
        device.require_memory(bytes)?;

        Ok(Self {
            state: State::new(device, &layout, precision)?,
            scratch: match problem.physics.is_general {
                true => Scratch::General(Work::new(device, problem, &layout, precision)?),
                false => Scratch::Fused(Fused {
                    state: State::new(device, &layout, precision)?,
                    swept_x: Field::new(device, "swept x", &layout, precision)?,
                    swept_y: Field::new(device, "swept y", &layout, precision)?,
                }),
            },
            tile_diagnostics: device.buffer("tile diagnostics", tiles, precision)?,
            progress: device.buffer("progress", 1, precision)?,
            records: device.buffer("records", RECORDS, precision)?,
            layout,
            bytes,
        })
    }

    /// With the fused kernels, a field of the same shape that stands in for it in a binding.
    pub fn tracers(&self) -> &Field<Real> {
        match &self.scratch {
            Scratch::General(work) => &work.tracers,
            Scratch::Fused(fused) => &fused.swept_x,
        }
    }
}

impl State {
    fn new(device: &Device, layout: &Arc<Layout>, precision: Precision) -> Result<Self> {
        Ok(Self {
            cells: Field::new(device, "cells", layout, precision)?,
            nodes: Field::new(device, "nodes", layout, precision)?,
        })
    }
}
