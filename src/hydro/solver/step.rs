//! The commands that make one time step.

use marsilea_device::{Command, Device, Element, Storage};

use super::compiled::{CONTROLLER, Kernels, PARTIAL_SUM, PROBES};
use super::kernels::{ADVECTION_ROWS, DIAGNOSTICS, STEPS, SweepKernel};
use super::memory::{Fused, Memory, Scratch, State};
use super::probes::Probes;
use super::shared::{Controls, Diagnostics, G_SMALL, Mesh, cell_size};
use crate::Result;
use crate::grid::{GatherBuffers, RowRange};
use crate::hydro::problem::Problem;
use crate::hydro::{Options, Tiling, Walls};

/// Makes the commands of a run.
pub(super) struct Planner<'a> {
    pub device: &'a Device,
    pub problem: &'a Problem,
    pub options: &'a Options,
    pub tiling: Tiling,
    pub memory: &'a Memory,
    pub kernels: Kernels,
    pub probes: &'a Probes,
}

/// One kernel's launches over the whole mesh.
struct Sweep {
    launches: Vec<Command>,
    /// The number of tiles on each rank that has rows.
    tile_counts: Vec<u32>,
}

impl Planner<'_> {
    /// A step whose advection starts along this axis.
    pub fn step(&self, axis: usize) -> Result<Vec<Command>> {
        self.with_probes(match &self.memory.scratch {
            Scratch::Fused(fused) => self.fused_step(fused, STEPS[axis])?,
            Scratch::General(work) => self.general_step(work, axis)?,
        })
    }

    /// Records a state that no step made, such as step 0, and chooses the time step that follows.
    pub fn initial_time_step(&self) -> Result<Vec<Command>> {
        self.with_probes(match &self.memory.scratch {
            Scratch::Fused(fused) => self.fused_examination(fused)?,
            Scratch::General(work) => self.general_examination(work)?,
        })
    }

    fn with_probes(&self, mut commands: Vec<Command>) -> Result<Vec<Command>> {
        if self.options.probes {
            let (kernel, has_tracer) =
                (self.kernels.named(PROBES), self.problem.physics.has_tracer);
            commands.extend(self.probes.launches(kernel, self.memory, has_tracer)?);
        }
        Ok(commands)
    }

    /// One step, with its two kernels.
    fn fused_step(&self, fused: &Fused, [first, second]: [SweepKernel; 2]) -> Result<Vec<Command>> {
        let (state, scratch) = (&self.memory.state, &fused.state);
        let layout = &self.memory.layout;

        // It also computes the halo rows that advection reads, so slabs exchange rows only once.
        let lagrangian = self.sweep(
            first,
            layout.whole_slabs(ADVECTION_ROWS),
            fused,
            [state, scratch],
        )?;
        let advection = self.sweep(second, layout.row_ranges(), fused, [scratch, state])?;
        let halos = [state.cells.halo_exchange()?, state.nodes.halo_exchange()?].concat();
        let stages = [
            Command::concurrent(lagrangian.launches),
            layout.with_exchange(self.device, advection.launches, halos),
            self.control_time_step(&advection.tile_counts)?,
        ];
        Ok(stages.concat())
    }

    fn fused_examination(&self, fused: &Fused) -> Result<Vec<Command>> {
        let (memory, ranges) = (self.memory, self.memory.layout.row_ranges());
        let diagnostics = self.sweep(DIAGNOSTICS, ranges, fused, [&memory.state, &fused.state])?;
        let control = self.control_time_step(&diagnostics.tile_counts)?;
        Ok([diagnostics.launches, control].concat())
    }

    /// A launch of the kernel for each range of rows.
    fn sweep(
        &self,
        kernel: SweepKernel,
        ranges: Vec<RowRange>,
        fused: &Fused,
        [from, to]: [&State; 2],
    ) -> Result<Sweep> {
        let (memory, precision) = (self.memory, self.options.precision);
        let (compiled, [nx, ny]) = (self.kernels.named(kernel.name), self.problem.cells);
        let mut launches = Vec::new();
        let mut tile_counts = vec![0; memory.layout.partition().len()];
        for range in ranges {
            let (index, rows) = (range.slab, range.rows);
            let slab = &memory.layout.slabs[index];
            let tiles = (self.tiling).tiles(kernel, self.device.info(), precision, nx, &rows);
            let mesh = Mesh {
                cell_size: cell_size(self.problem.spacing()),
                nx: nx as i32,
                ny: ny as i32,
                first_stored_row: slab.stored.start as i32,
                last_stored_row: slab.stored.end as i32 - 1,
                pitch: memory.layout.pitch as i32,
                first_row: rows.start as i32,
                end_row: rows.end as i32,
                tile_rows: tiles.rows as i32,
                taller_tiles: tiles.taller as i32,
                south_allowance: tiles.south_allowance as i32,
                halo_lanes: kernel.halo_lanes as i32,
                tiles_across: tiles.across,
                tiles_before: tile_counts[slab.rank],
                ideal_walls: (self.options.walls == Walls::Ideal).into(),
            };
            let buffers = [
                ("progress", memory.progress.storage()),
                ("cells", from.cells.slab(index)),
                ("nodes", from.nodes.slab(index)),
                ("new_cells", to.cells.slab(index)),
                ("new_nodes", to.nodes.slab(index)),
                ("swept_x", fused.swept_x.slab(index)),
                ("swept_y", fused.swept_y.slab(index)),
                ("tile_diagnostics", memory.tile_diagnostics.storage()),
            ];
            let parameters = Mesh::to_bytes(&[mesh], precision);
            launches.push(compiled.launch(parameters, &buffers, [tiles.across, tiles.up, 1])?);
            tile_counts[slab.rank] += tiles.across * tiles.up;
        }
        Ok(Sweep {
            launches,
            tile_counts,
        })
    }

    /// Runs the time-step controller on the diagnostics of so many tiles on each rank. If there are
    /// several ranks, they first all-gather their partial sums, so that all choose the same step.
    pub fn control_time_step(&self, tiles: &[u32]) -> Result<Vec<Command>> {
        let (device, precision) = (self.device, self.options.precision);
        let diagnostics = self.memory.tile_diagnostics.storage();
        if !self.memory.layout.is_multi_device {
            return Ok(vec![self.controller(diagnostics, tiles[0])?]);
        }
        let kernel = self.kernels.named(PARTIAL_SUM);
        let one_each = tiles.iter().map(|_| 1);
        let sums = GatherBuffers::<Diagnostics>::new(device, "partial sum", one_each, precision)?;
        let mut commands = Vec::new();
        for (count, sum) in tiles.iter().zip(&sums.parts) {
            let buffers = [
                ("partial_sum", sum.storage()),
                ("tile_diagnostics", diagnostics),
            ];
            commands.push(kernel.launch(count.to_ne_bytes().into(), &buffers, [1; 3])?);
        }
        commands.push(sums.all_gather(device));
        commands.push(self.controller(sums.whole.storage(), tiles.len() as u32)?);
        Ok(commands)
    }

    fn controller(&self, diagnostics: &Storage, count: u32) -> Result<Command> {
        let (physics, end) = (&self.problem.physics, self.problem.end_time);
        let end_time_slack = match physics.exact_end {
            true => 2.0 * physics.time_tolerance(end),
            false => G_SMALL,
        };
        let controls = Controls {
            cell_size: cell_size(self.problem.spacing()),
            timestep_rise: self.problem.timestep_rise,
            max_timestep: self.problem.max_timestep,
            end_time: end,
            end_time_slack,
            shortest_step: physics.shortest_step,
            end_step: self.problem.end_step.try_into().unwrap_or(u32::MAX),
            tiles: count,
        };
        let buffers = [
            ("progress", self.memory.progress.storage()),
            ("tile_diagnostics", diagnostics),
            ("records", self.memory.records.storage()),
        ];
        let parameters = Controls::to_bytes(&[controls], self.options.precision);
        self.kernels
            .named(CONTROLLER)
            .launch(parameters, &buffers, [1; 3])
    }
}
