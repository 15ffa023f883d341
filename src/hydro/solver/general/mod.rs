//! The step of a deck that goes beyond CloverLeaf: see `shaders/hydro/general/`.

mod lines;
#[cfg(test)]
mod tests;
mod work;

use marsilea_device::{Command, Element};

pub(super) use self::work::{REALS_PER_CELL, Work};
use super::shared::{GHOSTS, WINDOW_LANES, Window, cell_size};
use super::step::Planner;
use crate::Result;

const EXTEND: &str = "hydro/general/extend";
const PREDICT: &str = "hydro/general/predict";
const ACCELERATE: &str = "hydro/general/accelerate";
const CORRECT: &str = "hydro/general/correct";
const ADVECT_CELLS: &str = "hydro/general/advect_cells";
const ADVECT_NODES: &str = "hydro/general/advect_nodes";
const FINISH: &str = "hydro/general/finish";
const DIAGNOSE: &str = "hydro/general/diagnose";

pub(super) const LAGRANGIAN: [&str; 3] = [PREDICT, ACCELERATE, CORRECT];
pub(super) const REMAP: [&str; 3] = [ADVECT_CELLS, ADVECT_NODES, FINISH];
pub(super) const EXAMINATION: [&str; 2] = [EXTEND, DIAGNOSE];

/// The values that a step's kernels read and write for each cell.
pub(super) const VALUES_MOVED: u64 = 103;

/// A pass of advection.
#[derive(Clone, Copy, Default)]
struct Pass {
    axis: usize,
    is_first: bool,
}

impl Planner<'_> {
    /// A step whose advection starts along this axis.
    pub fn general_step(&self, work: &Work, axis: usize) -> Result<Vec<Command>> {
        let stage = |name, ghosts, pass| self.stage(work, name, ghosts, pass);
        let (first, second) = (
            Pass {
                axis,
                is_first: true,
            },
            Pass {
                axis: 1 - axis,
                is_first: false,
            },
        );
        let ghosts = |along, across| {
            if axis == 0 {
                [along, across]
            } else {
                [across, along]
            }
        };
        let stages = [
            stage(PREDICT, [4; 2], first)?,
            stage(ACCELERATE, [3; 2], first)?,
            stage(CORRECT, [3; 2], first)?,
            stage(ADVECT_CELLS, ghosts(1, 3), first)?,
            stage(ADVECT_NODES, ghosts(0, 2), first)?,
            stage(ADVECT_CELLS, [1; 2], second)?,
            stage(ADVECT_NODES, [0; 2], second)?,
            stage(FINISH, [0; 2], second)?,
            self.general_examination(work)?,
        ];
        Ok(stages.concat())
    }

    /// Makes `work` ready for a step from the state, records that state, and chooses the time step.
    pub fn general_examination(&self, work: &Work) -> Result<Vec<Command>> {
        let (layout, state) = (&self.memory.layout, &self.memory.state);
        let halos = [
            state.cells.halo_exchange()?,
            state.nodes.halo_exchange()?,
            work.tracers.halo_exchange()?,
        ];
        let (mut tile_counts, mut diagnoses) = (vec![0; layout.partition().len()], Vec::new());
        for (index, slab) in layout.slabs.iter().enumerate() {
            let (size, tiles) = work::tiles(self.problem.cells, slab);
            let window = Window {
                tile_rows: size as i32,
                tiles_before: tile_counts[slab.rank],
                ..self.window(work, index, [0; 2], 0)
            };
            diagnoses.push(self.launch(work, DIAGNOSE, index, window, tiles)?);
            tile_counts[slab.rank] += tiles[0] * tiles[1];
        }
        let stages = [
            layout.with_exchange(self.device, Vec::new(), halos.concat()),
            self.stage(work, EXTEND, [GHOSTS; 2], Pass::default())?,
            Command::concurrent(diagnoses),
            self.control_time_step(&tile_counts)?,
        ];
        Ok(stages.concat())
    }

    /// A kernel's launches over every slab's cells and nodes, and so many ghosts along each axis.
    fn stage(&self, work: &Work, name: &str, ghosts: [u32; 2], pass: Pass) -> Result<Vec<Command>> {
        let launch = |index| {
            let window = Window {
                axis: pass.axis as i32,
                is_first_pass: pass.is_first.into(),
                ..self.window(work, index, ghosts, 1)
            };
            let [columns, rows] = [0, 1].map(|axis| (window.end[axis] - window.first[axis]) as u32);
            self.launch(
                work,
                name,
                index,
                window,
                [columns.div_ceil(WINDOW_LANES), rows],
            )
        };
        let launches = (0..self.memory.layout.slabs.len()).map(launch);
        launches.collect::<Result<_>>().map(Command::concurrent)
    }

    /// A slab's cells, `ghosts` more on each side, and `last_nodes` more columns and rows.
    fn window(&self, work: &Work, index: usize, ghosts: [u32; 2], last_nodes: u32) -> Window {
        let (physics, layout) = (&self.problem.physics, &self.memory.layout);
        let rows = &layout.slabs[index].cells;
        let size = [self.problem.cells[0], rows.len() as u32];
        Window {
            cell_size: cell_size(self.problem.spacing()),
            gravity: physics.gravity,
            gamma: physics.gamma,
            shortest_step: physics.shortest_step,
            first: ghosts.map(|ghosts| (GHOSTS - ghosts) as i32),
            end: [0, 1].map(|axis| (GHOSTS + size[axis] + last_nodes + ghosts[axis]) as i32),
            pitch: work.pitch as i32,
            state_pitch: layout.pitch as i32,
            row_offset: rows.start as i32 - GHOSTS as i32,
            conserves_energy: physics.conserves_energy.into(),
            ..Window::zeroed()
        }
    }

    fn launch(
        &self,
        work: &Work,
        name: &str,
        index: usize,
        window: Window,
        [across, up]: [u32; 2],
    ) -> Result<Command> {
        let memory = self.memory;
        let buffers = [
            ("progress", memory.progress.storage()),
            ("work", work.planes[index].storage()),
            ("lines", work.lines[index].storage()),
            ("held", work.held.storage()),
            ("cells", memory.state.cells.slab(index)),
            ("nodes", memory.state.nodes.slab(index)),
            ("tracers", work.tracers.slab(index)),
            ("tile_diagnostics", memory.tile_diagnostics.storage()),
        ];
        let parameters = Window::to_bytes(&[window], self.options.precision);
        self.kernels
            .named(name)
            .launch(parameters, &buffers, [across, up, 1])
    }
}
