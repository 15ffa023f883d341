//! Advances a deck on a device.
//!
//! The time, the stop condition and the summaries live on the device. The host submits steps in
//! batches and reads their records later, and steps past the end do nothing.

mod compiled;
mod edit;
mod energy;
mod general;
mod initial;
mod kernels;
mod landing;
mod memory;
mod probes;
mod record;
#[cfg(feature = "viewer")]
mod restore_point;
mod saving;
mod shared;
mod snapshot;
mod step;
#[cfg(test)]
mod tests;
mod tiling;

use std::fmt;
use std::ops::Range;

pub(crate) use kernels::{Stage, specialised_kernels};
pub use record::{Step, Summary};
#[cfg(feature = "viewer")]
pub(crate) use restore_point::RestorePoint;
pub(crate) use shared::{Reading, SHORTEST_STEP};
pub(crate) use snapshot::{Quantity, Snapshot};

use super::problem::Problem;
use super::{Arithmetic, Deck, Options, Tiling, Walls};
use crate::grid::{self, Batches, Mode, RECORDS};
use crate::tuning::RowSweep;
use crate::{Error, Result};
use compiled::Kernels;
use energy::Baseline;
use kernels::VALUES_MOVED;
use marsilea_device::{Device, Element, Read, Real, Recording};
pub(crate) use memory::field_bytes;
use memory::{Memory, Pair};
use probes::Probes;
use shared::{FINISHED, Progress, RUNNING, STARTING, UNPHYSICAL};
use step::Planner;

pub(crate) const TUNING: RowSweep = RowSweep("hydro");

/// A quantity of the solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// On `ny` rows of `nx` cells.
    Density,
    /// Internal energy per unit mass, on the cells.
    Energy,
    /// On `ny + 1` rows of `nx + 1` nodes.
    VelocityX,
    /// On the nodes.
    VelocityY,
    /// On the cells, if the deck [has one](Deck::has_tracer).
    Tracer,
}

/// The reads that follow a batch.
struct Reads {
    records: Read<Progress>,
    readings: Vec<Read<Reading>>,
}

impl Reads {
    fn start(memory: &Memory, probes: &Probes) -> Result<Self> {
        Ok(Self {
            records: memory.records.read_all()?,
            readings: probes.start_read()?,
        })
    }

    fn have_arrived(&mut self) -> Result<bool> {
        let mut readings = self.readings.iter_mut();
        readings.try_fold(self.records.is_ready()?, |all, read| {
            Ok(all && read.is_ready()?)
        })
    }
}

/// A run of a deck.
///
/// ```
/// use marsilea::device::Request;
/// use marsilea::hydro::{Deck, Field, Options, Solver};
///
/// let device = marsilea::Device::open(&Request::default())?;
/// let deck = Deck::built_in("sod").expect("a built-in deck");
/// let mut solver = Solver::new(&device, &deck, &Options::default())?;
/// let last = solver.advance(u64::MAX)?;
/// assert_eq!(last.number, 200);
///
/// let density = solver.read(Field::Density)?;
/// assert!((density[0] - 1.0).abs() < 1e-12);
/// # Ok::<(), marsilea::Error>(())
/// ```
pub struct Solver {
    pub(crate) device: Device,
    problem: Problem,
    /// Its walls are never `Auto`.
    pub(crate) options: Options,
    memory: Memory,
    batches: Batches<Reads>,
    probes: Probes,
    baseline: Baseline,
    /// Finds the diagnostics of the state and the next time step, without taking a step.
    initial_time_step: Recording,
    /// The last record that the host has seen.
    progress: Progress,
    /// The device's seconds in each stage so far, if `Options::profile` is set.
    pub(crate) profile: Vec<(Stage, f64)>,
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver")
            .field("device", &self.device)
            .field("cells", &self.problem.cells)
            .field("step", &self.progress.step)
            .finish_non_exhaustive()
    }
}

impl Solver {
    /// Compiles the kernels and sets up the deck's initial state.
    ///
    /// # Errors
    /// [`Error::NoDevice`] if the device lacks the precision or arithmetic, and
    /// [`Error::OutOfMemory`], before anything is allocated, if the mesh does not fit.
    /// [`Error::Input`] if a formula gives a value that no gas can have, and [`Error::Usage`] if the
    /// options ask for CloverLeaf's walls or arithmetic with physics that it lacks.
    pub fn new(device: &Device, deck: &Deck, options: &Options) -> Result<Self> {
        let mut solver = Self::start(device, deck, options)?;
        solver.settle()?;
        Ok(solver)
    }

    /// As `new`, but it does not wait for the record of step 0.
    pub(crate) fn start(device: &Device, deck: &Deck, options: &Options) -> Result<Self> {
        let (info, problem) = (device.info(), &deck.problem);
        if !info.supports(options.precision) {
            let message = format!("{} has no {}", info.name, options.precision);
            return Err(Error::NoDevice(message));
        }
        let walls = options.walls.for_problem(problem);
        let options = &Options { walls, ..*options };
        require_general_options(deck, options)?;
        let tuned = TUNING.tile(info, options.precision, problem.cells);
        let tiling = (options.tiling)
            .or(tuned.map(|[lanes, rows]| Tiling { lanes, rows }))
            .unwrap_or_else(|| Tiling::choose(info, problem.cells));
        let memory = Memory::new(device, problem, options, tiling)?;
        let is_multi_device = memory.layout.is_multi_device;
        let (kernels, filled) = rayon::join(
            || Kernels::compile(device, problem, options, tiling, is_multi_device),
            || memory.set_initial_state(deck, options.walls),
        );
        let probes = match options.probes {
            true => Probes::new(device, deck, &memory, options.precision)?,
            false => Probes::default(),
        };
        let planner = Planner {
            device,
            problem,
            options,
            tiling,
            memory: &memory,
            kernels: kernels?,
            probes: &probes,
        };
        let baseline = Baseline {
            potential: filled?,
            ..Baseline::default()
        };

        let steps = [planner.step(0)?, planner.step(1)?];
        let mut solver = Self {
            initial_time_step: device.record(&planner.initial_time_step()?)?,
            batches: Batches::new(device, problem.cells, &steps)?,
            progress: Progress::zeroed(),
            profile: Vec::new(),
            device: device.clone(),
            problem: problem.clone(),
            options: options.clone(),
            memory,
            probes,
            baseline,
        };
        solver.choose_time_step()?;
        Ok(solver)
    }

    /// Takes this many steps, or fewer if the deck ends first, and gives the last.
    ///
    /// # Errors
    /// [`Error::Breakdown`] if the solution stops making sense. It can still be read.
    pub fn advance(&mut self, steps: u64) -> Result<Step> {
        let last_step = u64::from(self.progress.step).saturating_add(steps);
        while !self.next_batch(last_step, Mode::Blocking)?.is_empty() {}
        Ok(self.latest())
    }

    /// The steps of the next batch, while the device is left working on those up to `last_step`.
    /// None if there is no more to do, or if the host is polling and no batch has arrived. After a
    /// start or an edit, the first batch gives the latest step again, with the new state's totals.
    pub(crate) fn next_batch(&mut self, last_step: u64, mode: Mode) -> Result<Vec<Step>> {
        self.next_batch_until(last_step, f64::INFINITY, mode)
    }

    /// As `next_batch`. A deck with `exact_end` also lands on `time`, and goes no further.
    pub(crate) fn next_batch_until(
        &mut self,
        last_step: u64,
        time: f64,
        mode: Mode,
    ) -> Result<Vec<Step>> {
        let last_step =
            self.last_step_clear_of(last_step.min(self.problem.end_step.max(1)), time)?;
        let mut steps = Vec::new();
        if self.progress.status <= RUNNING {
            let submit = |recording: &Recording| match self.options.profile {
                true => add_times(recording, &mut self.profile),
                false => recording.submit(),
            };
            let read = || Reads::start(&self.memory, &self.probes);
            self.batches.submit(last_step, mode, submit, read)?;
            if let Some(reads) = self.batches.oldest(mode, Reads::have_arrived)? {
                steps = self.receive(reads)?;
            }
        }
        if self.progress.status > RUNNING {
            self.batches.stopped_after(self.progress.step.into());
            if mode == Mode::Blocking {
                self.device.finish()?;
            }
        }
        match record::breakdown(&self.progress, &self.problem) {
            Some(error) if steps.is_empty() => Err(error),
            _ => Ok(steps),
        }
    }

    /// Waits for the batches in flight, so that `latest` is where the device is.
    pub(crate) fn settle(&mut self) -> Result<()> {
        while let Some(reads) = self.batches.oldest(Mode::Blocking, Reads::have_arrived)? {
            self.receive(reads)?;
        }
        Ok(())
    }

    /// Whether no step is in flight.
    pub(crate) fn is_idle(&self) -> bool {
        self.batches.is_idle()
    }

    /// The last step taken.
    pub fn latest(&self) -> Step {
        record::step_of(&self.progress, &self.problem)
    }

    /// Whether the deck's `end_time` or `end_step` has been reached.
    pub fn is_finished(&self) -> bool {
        self.progress.status == FINISHED
    }

    /// A field after the last step, row by row from the lower left.
    pub fn read(&self, field: Field) -> Result<Vec<f64>> {
        self.read_rows(field, 0..self.size_of(field)[1])
    }

    /// Some rows of a field, for meshes too large to read whole.
    pub fn read_rows(&self, field: Field, rows: Range<u32>) -> Result<Vec<f64>> {
        let [width, height] = self.size_of(field);
        if rows.end > height {
            let message = format!("rows {rows:?} were asked for, and {field:?} has {height}");
            return Err(Error::Usage(message));
        }
        let mut values = Vec::with_capacity(width as usize * rows.len());
        match self.pairs_of(field) {
            Some((pairs, part)) => pairs.read(rows, |row| {
                values.extend(row[..width as usize].iter().map(|pair| pair[part]));
            }),
            None => (self.tracers()?).read(rows, |row| values.extend(&row[..width as usize])),
        }?;
        Ok(values)
    }

    pub(crate) fn problem(&self) -> &Problem {
        &self.problem
    }

    pub(crate) fn slabs(&self) -> usize {
        self.memory.layout.slabs.len()
    }

    /// What a step's halos carry from one device to another.
    pub(crate) fn halo_bytes(&self) -> u64 {
        self.batches.halo_bytes
    }

    pub(crate) fn device_bytes(&self) -> u64 {
        self.memory.bytes
    }

    /// The least traffic to and from the device's memory that the kernels of one step cause.
    pub(crate) fn bytes_per_step(&self) -> u64 {
        let [nx, ny] = self.problem.cells.map(u64::from);
        let values = match self.problem.physics.is_general {
            true => general::VALUES_MOVED,
            false => VALUES_MOVED,
        };
        nx * ny * values * Real::size(self.options.precision) as u64
    }

    /// The pairs that hold a field, and which of the two it is. The tracer lies alone.
    fn pairs_of(&self, field: Field) -> Option<(&grid::Field<Pair>, usize)> {
        let state = &self.memory.state;
        match field {
            Field::Density => Some((&state.cells, 0)),
            Field::Energy => Some((&state.cells, 1)),
            Field::VelocityX => Some((&state.nodes, 0)),
            Field::VelocityY => Some((&state.nodes, 1)),
            Field::Tracer => None,
        }
    }

    fn tracers(&self) -> Result<&grid::Field<Real>> {
        let lacking = || Error::Usage("the gas has no tracer; give a state `tracer=`".to_owned());
        (self.problem.physics.has_tracer)
            .then(|| self.memory.tracers())
            .ok_or_else(lacking)
    }

    /// Finds the state's totals and its first time step, without taking a step.
    fn choose_time_step(&mut self) -> Result<()> {
        self.initial_time_step.submit()?;
        let reads = Reads::start(&self.memory, &self.probes)?;
        self.batches.in_flight().push_back(reads);
        Ok(())
    }

    pub(crate) fn size_of(&self, field: Field) -> [u32; 2] {
        let on_nodes = matches!(field, Field::VelocityX | Field::VelocityY);
        self.problem.cells.map(|cells| cells + u32::from(on_nodes))
    }

    /// Waits for a batch, and gives its steps.
    fn receive(&mut self, reads: Reads) -> Result<Vec<Step>> {
        let steps = self.follow(&reads.records.wait()?);
        self.probes.keep(&steps, reads.readings)?;
        Ok(steps)
    }

    /// Moves `progress` along the records that follow it, and gives the steps that succeeded.
    fn follow(&mut self, records: &[Progress]) -> Vec<Step> {
        let mut steps = Vec::new();
        if self.progress.status == STARTING {
            self.progress = records[self.progress.step as usize % RECORDS];
            let sums = self.latest().summary;
            self.baseline.internal_and_kinetic = sums.internal_energy + sums.kinetic_energy;
            steps.push(self.latest());
        }
        while self.progress.status == RUNNING {
            let number = self.progress.step + 1;
            let record = records[number as usize % RECORDS];
            if record.step != number {
                break;
            }
            self.progress = record;
            if record.status != UNPHYSICAL {
                steps.push(self.latest());
            }
        }
        steps
    }
}

/// The general kernels have only true mirrors and fast arithmetic.
fn require_general_options(deck: &Deck, options: &Options) -> Result<()> {
    let option = match (options.walls, options.arithmetic) {
        _ if !deck.problem.physics.is_general => return Ok(()),
        (Walls::Reference, _) => "--walls reference",
        (_, Arithmetic::Exact) => "--arithmetic exact",
        _ => return Ok(()),
    };
    Err(Error::Usage(format!(
        "`{option}` reproduces CloverLeaf, and {} has physics that CloverLeaf lacks",
        deck.name
    )))
}

/// Runs a recording, and adds the device's seconds in each launch to its stage's.
fn add_times(recording: &Recording, profile: &mut Vec<(Stage, f64)>) -> Result<()> {
    for (label, seconds) in recording.time()? {
        let stage = Stage::of(label);
        match profile.iter_mut().find(|(each, _)| *each == stage) {
            Some((_, total)) => *total += seconds,
            None => profile.push((stage, seconds)),
        }
    }
    Ok(())
}
