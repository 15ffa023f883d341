//! The launches that make one time step.

use super::memory::{Memory, State};
use super::shared::{Mesh, SLOWEST, Schedule, Shape};
use super::tiling::{DEFAULT_LANES, Tiling};
use crate::Result;
use crate::device::{Command, Device, Element, Kernel, Storage};
use crate::hydro::problem::Problem;
use crate::hydro::{Options, Walls};
use crate::shader::BUILT_IN;

/// The values that a step's kernels read and write for each cell: 10 for the Lagrangian step, 10
/// and 9 for the sweeps, and 4 for the survey.
pub(super) const PASSES: u64 = 33;

/// The part of a step that a launch belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Viscosity, the time step and the summary.
    Survey,
    Lagrange,
    Remap,
    Halo,
}

impl Stage {
    pub(super) fn of(label: &str) -> Self {
        match label {
            "hydro/lagrange" => Self::Lagrange,
            "hydro/sweep_x" | "hydro/sweep_y" => Self::Remap,
            "copy" => Self::Halo,
            _ => Self::Survey,
        }
    }
}

/// Rows beyond a slab's own, to the south and to the north.
type Reach = [u32; 2];

/// A sweep along one axis.
struct Sweep {
    first: Kernel,
    second: Kernel,
    /// The rows that it reads beyond those that it writes.
    reach: Reach,
}

/// Makes the commands of a run.
pub(super) struct Planner<'a> {
    problem: &'a Problem,
    options: &'a Options,
    tiling: Tiling,
    memory: &'a Memory,
    lagrange: Kernel,
    sweeps: [Sweep; 2],
    survey: Kernel,
    clock: Kernel,
}

impl<'a> Planner<'a> {
    pub fn new(
        device: &Device,
        problem: &'a Problem,
        options: &'a Options,
        tiling: Tiling,
        memory: &'a Memory,
    ) -> Result<Self> {
        let compose = |name: &str, sweep: &str| {
            let choices = [
                ("precision", options.precision.name()),
                ("arithmetic", options.arithmetic.name()),
                ("sweep", sweep),
            ];
            BUILT_IN.compose(name, &choices)
        };
        let march = |name: &str, sweep: &str| {
            let source = compose(name, sweep)?;
            device.compile(match tiling.lanes {
                DEFAULT_LANES => source,
                lanes => source.with_override("LANES", lanes.into()),
            })
        };
        let sweep = |name: &str, reach: Reach| -> Result<Sweep> {
            Ok(Sweep {
                first: march(name, "first")?,
                second: march(name, "second")?,
                reach,
            })
        };
        Ok(Self {
            lagrange: march("hydro/lagrange", "")?,
            sweeps: [
                sweep("hydro/sweep_x", [1, 2])?,
                sweep("hydro/sweep_y", [4, 3])?,
            ],
            survey: march("hydro/survey", "")?,
            clock: device.compile(compose("hydro/clock", "")?)?,
            problem,
            options,
            tiling,
            memory,
        })
    }

    /// Records a state that no step made, such as step 0, and chooses the next time step.
    pub fn start(&self, parity: usize) -> Result<Vec<Command>> {
        self.survey(&self.memory.states[parity])
    }

    /// The step that follows an even (0) or an odd (1) number of steps.
    ///
    /// Each stage also computes the halo rows that the later ones read, so that slabs exchange
    /// rows only once.
    pub fn step(&self, parity: usize) -> Result<Vec<Command>> {
        let (old, new) = (&self.memory.states[parity], &self.memory.states[1 - parity]);
        let (one, other) = (&self.sweeps[parity], &self.sweeps[1 - parity]);
        let both = [0, 1].map(|side| one.reach[side] + other.reach[side]);
        let stages = [
            self.transform(&self.lagrange, old, new, both)?,
            self.transform(&one.first, new, old, other.reach)?,
            self.transform(&other.second, old, new, [0, 0])?,
            new.cells.halo_exchange()?,
            new.nodes.halo_exchange()?,
            self.survey(new)?,
        ];
        Ok(stages.concat())
    }

    fn transform(
        &self,
        kernel: &Kernel,
        from: &State,
        to: &State,
        reach: Reach,
    ) -> Result<Vec<Command>> {
        let [swept_x, swept_y] = &self.memory.swept;
        self.on_each_slab(kernel, reach, |slab| {
            vec![
                self.memory.progress.storage(),
                from.cells.slab(slab),
                from.nodes.slab(slab),
                to.cells.slab(slab),
                to.nodes.slab(slab),
                swept_x.slab(slab),
                swept_y.slab(slab),
            ]
        })
    }

    fn survey(&self, state: &State) -> Result<Vec<Command>> {
        let (progress, surveys) = (
            self.memory.progress.storage(),
            self.memory.surveys.storage(),
        );
        let mut commands = self.on_each_slab(&self.survey, [0, 0], |slab| {
            let (cells, nodes) = (state.cells.slab(slab), state.nodes.slab(slab));
            vec![progress, cells, nodes, surveys]
        })?;
        let schedule = Schedule {
            shape: self.shape(),
            timestep_rise: self.problem.timestep_rise,
            max_timestep: self.problem.max_timestep,
            end_time: self.problem.end_time,
            end_time_slack: SLOWEST,
            end_step: self.problem.end_step.try_into().unwrap_or(u32::MAX),
        };
        commands.push(self.clock.launch(
            Schedule::to_bytes(&[schedule], self.options.precision),
            &[progress, surveys, self.memory.records.storage()],
            [1, 1, 1],
        )?);
        Ok(commands)
    }

    fn on_each_slab<'b>(
        &self,
        kernel: &Kernel,
        [south, north]: Reach,
        buffers: impl Fn(usize) -> Vec<&'b Storage>,
    ) -> Result<Vec<Command>> {
        let [nx, ny] = self.problem.cells;
        let (mut commands, mut tiles_before) = (Vec::new(), 0);
        for (index, slab) in self.memory.layout.slabs.iter().enumerate() {
            let rows = slab.cells.start.saturating_sub(south)..ny.min(slab.cells.end + north);
            let mesh = Mesh {
                shape: self.shape(),
                nx: nx as i32,
                ny: ny as i32,
                first_stored_row: slab.stored.start as i32,
                last_stored_row: slab.stored.end as i32 - 1,
                pitch: self.memory.layout.pitch as i32,
                first_row: rows.start as i32,
                end_row: rows.end as i32,
                tile_rows: self.tiling.rows as i32,
                tiles_before,
                ideal_walls: (self.options.walls == Walls::Ideal).into(),
            };
            let workgroups = self.tiling.workgroups(nx, &rows);
            tiles_before += workgroups[0] * workgroups[1];
            let parameters = Mesh::to_bytes(&[mesh], self.options.precision);
            commands.push(kernel.launch(parameters, &buffers(index), workgroups)?);
        }
        Ok(commands)
    }

    fn shape(&self) -> Shape {
        let width = self.problem.spacing();
        Shape {
            width,
            inverse_width: width.map(f64::recip),
        }
    }
}
