//! A copy of a run's state that stays on the device, and going on from one. Nothing here waits.
//!
//! The run that goes on may have other instruments, structures, series or constants, but has the
//! same cells. If only its instruments or its end differ, it gives the bits that the first would have.

use marsilea_device::{Buffer, Element, Real};

use super::encoding::Depths;
use super::log::{PendingOutput, Step};
use super::memory::Quad;
use super::shared::{Breach, Conduit, Progress, RESUME, TableRow, TileRecord};
use super::step::current_state;
use super::tables::FIRST_TILE;
use super::{Peak, Solver};
use crate::grid::{Arrival, Field};
use crate::water::{Map, Options};
use crate::{Error, Result};

pub(crate) struct RestorePoint {
    state: Field<Real>,
    maxima: Option<Field<Quad>>,
    tables: SmallTables,
    /// Of the conduits in `tables`.
    conduit_names: Vec<String>,
    depths: Depths,
    progress: Progress,
    latest: Step,
    initial_volume: f64,
    peaks: Option<[Peak; 2]>,
    frames: u64,
    empty_steps: u64,
}

/// The tables whose rows mix what a problem states with what its run has changed.
pub(crate) struct SmallTables {
    boundary_faces: Arrival<TableRow>,
    tiles: Arrival<TileRecord>,
    conduits: Arrival<Conduit>,
    breaches: Arrival<Breach>,
}

impl SmallTables {
    fn have_arrived(&mut self) -> Result<bool> {
        Ok(self.boundary_faces.has_arrived()?
            && self.tiles.has_arrived()?
            && self.conduits.has_arrived()?
            && self.breaches.has_arrived()?)
    }
}

impl RestorePoint {
    pub fn bytes(&self) -> u64 {
        self.state.bytes() + self.maxima.as_ref().map_or(0, Field::bytes)
    }

    /// Makes a new run hold its depths as this one does.
    pub fn constrain(&self, options: &mut Options) {
        options.remainders = Some(self.depths != Depths::Plain);
    }
}

impl Solver {
    /// No batch may be in flight.
    pub(crate) fn restore_point(&self) -> Result<RestorePoint> {
        let (device, precision, log) = (&self.device, self.precision(), &self.log);
        let maxima = self.memory.maxima.as_ref();
        let maxima = maxima.map(|it| it.required_duplicate(device, precision));
        Ok(RestorePoint {
            state: self.view().state.required_duplicate(device, precision)?,
            maxima: maxima.transpose()?,
            tables: self.read_small_tables()?,
            conduit_names: self.conduit_names().map(str::to_owned).collect(),
            depths: self.memory.ground.encoding.depths,
            progress: self.progress,
            latest: log.latest,
            initial_volume: log.initial_volume,
            peaks: log.peaks,
            frames: self.frames,
            empty_steps: self.empty_steps,
        })
    }

    /// Takes a new, idle solver to a restore point. `bed` has the walls that were built since time 0,
    /// and `is_changed` says that the waves may now have other speeds. It gives false while `own`,
    /// which starts as `None`, is on its way: call it again then.
    ///
    /// The summaries of the gauges, sections and structures start afresh.
    pub(crate) fn go_on_from(
        &mut self,
        point: &mut RestorePoint,
        own: &mut Option<SmallTables>,
        bed: Option<&Map>,
        is_changed: bool,
    ) -> Result<bool> {
        let own = match own {
            Some(own) => own,
            None => own.insert(self.read_small_tables()?),
        };
        if !(point.tables.have_arrived()? && own.have_arrived()?) {
            return Ok(false);
        }
        if point.depths != self.memory.ground.encoding.depths {
            let cause = "the water cannot be carried over to this change; reset the run first";
            return Err(Error::Usage(cause.to_owned()));
        }
        if let Some(bed) = bed {
            self.replace_bed(bed.clone(), 0..self.problem.cells[1])?;
        }
        let (memory, launch_count) = (&self.memory, point.progress.launch_count);
        let mut copies = Vec::new();
        for state in &memory.states {
            copies.extend(point.state.copy_rows_to(state)?);
        }
        if let Some((from, to)) = point.maxima.as_ref().zip(memory.maxima.as_ref()) {
            copies.extend(from.copy_rows_to(to)?);
        }
        self.device.record(&copies)?.submit()?;
        self.merge_small_tables(point, own)?;

        (self.frames, self.empty_steps) = (point.frames, point.empty_steps);
        (self.log.latest, self.log.peaks) = (point.latest, point.peaks);
        (self.log.initial_volume, self.log.now.time) = (point.initial_volume, point.latest.time);
        self.log.pending = PendingOutput::default();
        self.resume_at(&point.progress)?;
        let state = current_state(&self.problem, launch_count);
        let reports = self.memory.conduits.as_ref();
        let reports = reports.map(|it| it.report_anew(&self.device, &self.memory, state));
        reports.transpose()?;
        let breaches = self.memory.open_breaches(&self.device)?;
        self.device.record(breaches.as_slice())?.submit()?;
        self.start_controller(RESUME, self.next_pause())?;
        if is_changed {
            self.examine_state(None)?;
        }
        Ok(true)
    }

    fn conduit_names(&self) -> impl Iterator<Item = &str> {
        let name = |(index, _): (usize, _)| self.problem.structures[index].name.as_str();
        self.problem.conduits().map(name)
    }

    fn read_small_tables(&self) -> Result<SmallTables> {
        fn all<T: Element>(buffer: Option<&Buffer<T>>) -> Result<Arrival<T>> {
            buffer.map_or(Ok(Arrival::nothing()), |it| Arrival::of(it, 0..it.len()))
        }
        let memory = &self.memory;
        Ok(SmallTables {
            boundary_faces: Arrival::of(&memory.tables, 0..memory.boundary_faces)?,
            tiles: Arrival::of(&memory.tile_records, FIRST_TILE..memory.tile_records.len())?,
            conduits: all(memory.conduits.as_ref().map(|it| &it.conduits))?,
            breaches: all(memory.breaches.as_ref().map(|it| &it.state))?,
        })
    }

    fn merge_small_tables(&self, point: &RestorePoint, own: &mut SmallTables) -> Result<()> {
        let (memory, saved) = (&self.memory, &point.tables);
        let faces = own.boundary_faces.values.iter_mut();
        for (face, saved) in faces.zip(&saved.boundary_faces.values) {
            face.inner_cell = saved.inner_cell;
        }
        memory.tables.write(0, &own.boundary_faces.values)?;
        self.activate_tiles(&mut own.tiles.values, point.progress.launch_count)?;
        if let Some(conduits) = &memory.conduits {
            for (conduit, name) in own.conduits.values.iter_mut().zip(self.conduit_names()) {
                if let Some(index) = point.conduit_names.iter().position(|it| it == name) {
                    let saved = &saved.conduits.values[index];
                    (conduit.discharge, conduit.is_on) = (saved.discharge, saved.is_on);
                }
            }
            conduits.conduits.write(0, &own.conduits.values)?;
        }
        if let Some(breaches) = &memory.breaches {
            for (breach, saved) in own.breaches.values.iter_mut().zip(&saved.breaches.values) {
                breach.start = saved.start;
            }
            breaches.state.write(0, &own.breaches.values)?;
        }
        Ok(())
    }
}
