//! Advances a shallow-water problem on a device.
//!
//! The time-step controller, the budget, the gauges and the maxima live on the device. The host
//! submits steps in batches and reads their records later. At the time of a frame the device pauses
//! itself, and the steps that are still queued do nothing.
//!
//! `memory` and `initial` set a run up, and `step` lists the launches of one time step. `stepping`
//! submits them, and `log` makes a budget and gauge readings of their records. Between steps,
//! `fields` reads the state, `edit` changes it and `saving` checkpoints it.

mod boundary;
mod breaches;
mod breakdown;
#[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "the viewer's"))]
mod buffers;
mod cell_records;
mod conduits;
mod controller;
mod edit;
mod encoding;
mod fields;
mod flows;
mod forcing;
mod gather;
mod gauge_cells;
mod ground;
mod initial;
mod kernel;
mod log;
mod memory;
mod nests;
mod outline;
mod peaks;
mod rain_feed;
mod read_ahead;
#[cfg(feature = "viewer")]
mod restore_point;
mod rows;
mod rupture;
mod saving;
mod series;
mod shared;
mod sites;
mod stacks;
mod step;
mod stepping;
mod stored;
mod tables;
#[cfg(test)]
mod tests;
mod tiling;
mod volume;
mod weather;
mod weirs;

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub use boundary::Outfalls;
pub(crate) use fields::Snapshot;
pub use fields::{Field, Statistics};
pub use flows::FlowSummary;
pub(crate) use kernel::specialised_kernels;
pub(crate) use log::PendingOutput;
pub use log::{Budget, GaugeSummary, Sample, Step};
pub use peaks::Peak;
#[cfg(feature = "viewer")]
pub(crate) use restore_point::{RestorePoint, SmallTables};
pub(crate) use stored::View;
pub use volume::Volume;

use super::problem::Problem;
use super::{Options, Scenario};
use crate::grid::{self, Batches, Mode};
use crate::{Error, Precision, Result};
use controller::Controller;
use ground::RainShares;
use kernel::Kernels;
use log::Log;
use marsilea_device::{Device, Element, Real};
use memory::Memory;
use nests::Nest;
use shared::Progress;
use step::current_state;
use stepping::Readback;

/// A scenario's solution on a device. A [`Run`](crate::run::Run) adds outputs and edits to it.
pub struct Solver {
    pub(crate) device: Device,
    problem: Problem,
    options: Options,
    memory: Memory,
    rain_shares: RainShares,
    controller: Controller,
    batches: Batches<Readback>,
    /// They take the place of those once the last fault has stopped slipping.
    batches_after_rupture: Option<Batches<Readback>>,
    /// The last record that the host has seen.
    progress: Progress,
    log: Log,
    /// The multiples of `frame_every` that have been reached, zero among them.
    frames: u64,
    /// The launches of a step that had no length, counting any in flight.
    empty_steps: u64,
    /// Those of `advance` and `advance_to`, until `take_samples`.
    samples: Vec<Sample>,
    bed_edits: u64,
    /// The last snapshot's memory.
    spare: Option<Arc<grid::Field<Real>>>,
    nests: Vec<Nest>,
    /// Those that wait for the values of a nest.
    held_samples: VecDeque<Sample>,
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver")
            .field("device", &self.device)
            .field("cells", &self.problem.cells)
            .field("time", &self.progress.time)
            .finish_non_exhaustive()
    }
}

impl Solver {
    /// Puts a scenario's initial state on a device.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if it does not fit, [`Error::NoDevice`] if the device lacks the
    /// precision, and [`Error::Input`] if the scheme cannot take that state.
    pub fn new(device: &Device, scenario: &Scenario, options: &Options) -> Result<Self> {
        Self::from_problem(device, &scenario.problem, options)
    }

    /// Compiles the kernels and sets up the initial state. A grid that does not fit is refused
    /// before any map is read.
    pub(crate) fn from_problem(
        device: &Device,
        problem: &Problem,
        options: &Options,
    ) -> Result<Self> {
        let mut solver = Self::start(device, problem, options)?;
        solver.settle()?;
        Ok(solver)
    }

    /// As `from_problem`, but it does not wait to hear of the initial state.
    pub(crate) fn start(device: &Device, problem: &Problem, options: &Options) -> Result<Self> {
        if problem.nesting.is_some() {
            let reason = "a nest runs only as a part of the scenario that holds it";
            return Err(Error::Usage(reason.to_owned()));
        }
        Self::start_grid(device, problem, options)
    }

    /// The main grid or a nest, with the nests inside it.
    fn start_grid(device: &Device, problem: &Problem, options: &Options) -> Result<Self> {
        let info = device.info();
        if !info.supports(options.precision) {
            return Err(Error::NoDevice(format!(
                "{} has no {}",
                info.name, options.precision
            )));
        }
        problem.check()?;
        let (mut memory, sites) = Memory::new(device, problem, options)?;
        let mut log = Log::new(problem, &memory.ground, sites, options.keeps_peaks())?;
        let fill = || -> Result<_> {
            let (ground, state) = (&memory.ground, &memory.states[0]);
            let rain_shares = ground.fill(device, problem)?;
            if let Some(field) = &memory.maxima {
                (memory.cell_records).fill_soil(field, problem, ground.pitch)?;
            }
            let volume = initial::set_initial_state(device, problem, ground, state)?;
            Ok((rain_shares, volume))
        };
        let compile = || Kernels::compile(device, problem, options, &memory);
        let (kernels, filled) = rayon::join(compile, fill);
        let ((rain_shares, initial_volume), kernels) = (filled?, kernels?);
        log.rain_area = rain_shares.total * problem.cell_area();
        log.initial_volume = initial_volume;
        let nests = Nest::all(device, problem, options)?;
        memory.nest_rims = nests.iter().map(Nest::rim).collect();

        let (controller, batches, batches_after_rupture) =
            record_steps(device, kernels, problem, options, &memory, rain_shares)?;
        let mut solver = Self {
            batches,
            batches_after_rupture,
            options: options.clone(),
            rain_shares,
            progress: Progress::zeroed(),
            device: device.clone(),
            problem: problem.clone(),
            memory,
            controller,
            log,
            frames: 1,
            empty_steps: 0,
            samples: Vec::new(),
            bed_edits: 0,
            spare: None,
            nests,
            held_samples: VecDeque::new(),
        };
        solver.examine_state(None)?;
        Ok(solver)
    }

    /// After a change to what the kernels or their launches depend on. No batch may be in flight.
    fn record_steps_anew(&mut self) -> Result<()> {
        let Self {
            device,
            problem,
            options,
            memory,
            ..
        } = &*self;
        let kernels = Kernels::compile(device, problem, options, memory)?;
        (self.controller, self.batches, self.batches_after_rupture) =
            record_steps(device, kernels, problem, options, memory, self.rain_shares)?;
        (self.batches).stopped_after(self.progress.launch_count.into());
        Ok(())
    }

    /// Takes this many steps, or fewer if the scenario ends first, and gives the last.
    ///
    /// # Errors
    /// [`Error::Breakdown`] if the solution stops making sense, or a fixed step is too long for it.
    /// It can still be read.
    pub fn advance(&mut self, steps: u64) -> Result<Step> {
        self.advance_until(self.latest().number.saturating_add(steps), f64::INFINITY)
    }

    /// Goes on to this time, or to the scenario's end if that is sooner, and gives the last step.
    ///
    /// # Errors
    /// As [`advance`](Self::advance).
    pub fn advance_to(&mut self, time: f64) -> Result<Step> {
        if time.is_nan() {
            return Err(Error::Usage("the time to advance to is NaN".to_owned()));
        }
        self.advance_until(u64::MAX, time)
    }

    /// The rows of the gauges, sections and structures since the last call, as their tables would have them.
    pub fn take_samples(&mut self) -> Vec<Sample> {
        std::mem::take(&mut self.samples)
    }

    /// The last step taken.
    pub fn latest(&self) -> Step {
        self.log.latest
    }

    /// Whether the scenario's `end_time` or `steps` has been reached.
    pub fn is_finished(&self) -> bool {
        let Step { number, time, .. } = self.latest();
        self.problem.end_step.is_some_and(|end| number >= end)
            || self.problem.end_time.is_some_and(|end| time >= end)
    }

    /// A field after the last step, row by row from the south-west.
    pub fn read(&self, field: Field) -> Result<Vec<f64>> {
        self.read_rows(field, 0..self.problem.cells[1])
    }

    /// Some rows of a field, for grids too large to read whole.
    pub fn read_rows(&self, field: Field, rows: Range<u32>) -> Result<Vec<f64>> {
        self.view_after_waiting()?.read_rows(field, rows)
    }

    /// Figures for the whole grid after the last step. They take one reading of the state.
    pub fn statistics(&self) -> Result<Statistics> {
        let (problem, log) = (&self.problem, &self.log);
        (self.view_after_waiting()?).statistics(problem, log.initial_volume, log.latest.budget)
    }

    /// What each gauge has seen on the finest grid that holds it, in the scenario's order.
    pub fn gauges(&self) -> Vec<GaugeSummary> {
        self.finest(self.log.gauges.clone(), |it| &it.gauges, Self::gauges)
    }

    /// What has crossed each section, in the scenario's order.
    pub fn sections(&self) -> Vec<FlowSummary> {
        let own = self.log.flows[..self.problem.sections.len()].to_vec();
        self.finest(own, |it| &it.sections, Self::sections)
    }

    /// What has passed each structure, in the order of [`Scenario::structures`].
    pub fn structures(&self) -> Vec<FlowSummary> {
        let own = self.log.flows[self.problem.sections.len()..].to_vec();
        self.finest(own, |it| &it.structures, Self::structures)
    }

    /// How many faces of the outfalls became which kind.
    pub fn outfalls(&self) -> Outfalls {
        self.memory.outfalls
    }

    /// Copies the state on the device, and does not wait for that. The memory of the last snapshot
    /// is used again if it has been dropped.
    pub(crate) fn snapshot(&mut self) -> Result<Snapshot> {
        self.settle()?;
        let Memory { layout, ground, .. } = &self.memory;
        let state = match self.spare.take_if(|spare| Arc::strong_count(spare) == 1) {
            Some(spare) => spare,
            None => Arc::new(memory::new_state(&self.device, layout, &ground.encoding)?),
        };
        let copies = self.view().state.copy_to(&state)?;
        self.device.record(&copies)?.submit()?;
        self.spare = Some(Arc::clone(&state));
        Ok(Snapshot {
            state,
            ground: Arc::clone(ground),
            cells: self.problem.cells,
            step: self.latest(),
            bed_edits: self.bed_edits,
        })
    }

    /// A Courant number divided by the step that gives it, for the state after the last step.
    pub(crate) fn speed_over_width(&self) -> f64 {
        self.progress.speed_over_width
    }

    pub(crate) fn precision(&self) -> Precision {
        self.memory.ground.encoding.precision
    }

    pub(crate) fn slabs(&self) -> usize {
        self.memory.layout.slabs.len()
    }

    /// What a step's halos carry from one device to another.
    pub(crate) fn halo_bytes(&self) -> u64 {
        self.batches.halo_bytes
    }

    pub(crate) fn device_bytes(&self) -> u64 {
        let nests = self.nests.iter().map(|nest| nest.solver.device_bytes());
        self.memory.bytes + nests.sum::<u64>() + self.memory.rim.as_ref().map_or(0, |it| it.bytes())
    }

    /// Makes the refusals of a bed's boundaries that otherwise wait for a run.
    pub(crate) fn check_boundaries(problem: &Problem) -> Result<()> {
        let outline = outline::Outline::scan(problem)?;
        let sample = encoding::Sample::of(problem);
        let encoding = encoding::Encoding::new(problem, &Options::default(), &sample, &outline);
        boundary::Boundaries::new(problem, &outline, &encoding).map(drop)
    }

    /// The device memory that the fields of a run take.
    pub(crate) fn bytes_needed(problem: &Problem, options: &Options) -> u64 {
        let depths = encoding::Sample::of(problem).depths(problem, options);
        let nests = problem
            .nests
            .iter()
            .map(|it| Self::bytes_needed(it, options));
        memory::field_bytes(problem, options, depths) + nests.sum::<u64>()
    }

    /// The least traffic to and from the device's memory that one step over every cell causes.
    pub(crate) fn bytes_per_step(&self) -> u64 {
        let ground = &self.memory.ground;
        let values = 2 * ground.encoding.depths.planes() * self.problem.scheme.launches()
            + ground.planes.count
            - weirs::planes(&self.problem)
            + 3 * usize::from(self.problem.scheme == super::Scheme::Kp07)
            + 4 * self.memory.cell_records.planes();
        let [nx, ny] = self.problem.cells.map(u64::from);
        nx * ny * (values * Real::size(self.precision())) as u64
    }

    /// The state of an idle run.
    fn view(&self) -> View<'_> {
        self.view_at(self.progress.launch_count)
    }

    /// The state after the steps in flight.
    pub(crate) fn view_after_waiting(&self) -> Result<View<'_>> {
        let progress = self.memory.progress.read_all()?.wait()?[0];
        let view = self.view_at(progress.launch_count);
        Ok(View {
            extra_maxima_time: view.extra_maxima_time.map(|_| progress.time),
            ..view
        })
    }

    fn view_at(&self, launch_count: u32) -> View<'_> {
        let records = self.memory.cell_records;
        View {
            state: &self.memory.states[current_state(&self.problem, launch_count)],
            ground: &self.memory.ground,
            maxima: self.memory.maxima.as_ref().filter(|_| records.has_maxima),
            extra_maxima_time: records.has_extra_maxima.then_some(self.progress.time),
            wave_plane: records.wave_plane(),
            rupture_plane: records.rupture_plane(),
            wet_depth: self.problem.wet_depth,
            cells: self.problem.cells,
        }
    }

    fn advance_until(&mut self, last_step: u64, last_time: f64) -> Result<Step> {
        while let Some(output) = self.next_output(last_step, last_time, Mode::Blocking)? {
            self.samples.extend(output.samples);
        }
        Ok(self.latest())
    }
}

fn record_steps(
    device: &Device,
    kernels: Kernels,
    problem: &Problem,
    options: &Options,
    memory: &Memory,
    rain_shares: RainShares,
) -> Result<(Controller, Batches<Readback>, Option<Batches<Readback>>)> {
    let controller = Controller::new(kernels.controller, problem, memory, rain_shares);
    let (steps, after_rupture) = step::steps(
        device,
        kernels.sweep,
        kernels.transfer,
        problem,
        options,
        memory,
        &controller,
    )?;
    let batches = |steps| Batches::new(device, problem.cells, &steps);
    let after_rupture = after_rupture.map(batches).transpose()?;
    Ok((controller, batches(steps)?, after_rupture))
}
