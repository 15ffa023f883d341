//! The solver's part of a checkpoint: the state, the maxima, the controller's state and the host's log.

use marsilea_device::Element;
use marsilea_io::checkpoint::{Array, CheckpointBuilder, Reader};
use serde::{Deserialize, Serialize};

use super::encoding::Depths;
use super::log::{SAME_TIME, SavedLog, multiple};
use super::shared::{INNER_CELL_SLOT, Progress, RESUME, RUNNING, TileRecord};
use super::step::current_state;
use super::tables::FIRST_TILE;
use super::{Peak, Solver};
use crate::{Error, Result};

/// What the next step is planned from.
#[derive(Serialize, Deserialize)]
struct ControllerState {
    last_dt: f64,
    /// It cannot be found again from the cells, since it also depends on the step that made them.
    #[serde(rename = "rate")]
    speed_over_width: f64,
    /// The depth of rain so far.
    rainfall: f64,
    /// The multiples of the frames' interval that have been reached, zero among them.
    frames: u64,
    /// Each adds to the launch count, which seeds the rounding.
    #[serde(skip_serializing_if = "Option::is_none")]
    edits: Option<u32>,
}

/// What the controller reads of the cell inside a boundary face.
const INNER_CELL: [&str; 3] = ["depth", "outward_velocity", "tangential_velocity"];

impl Solver {
    /// No batch may be in flight, and the pending output must have been taken.
    pub(crate) fn save(&self, builder: &mut CheckpointBuilder) -> Result<()> {
        debug_assert!(self.is_idle());
        if self.bed_edits > 0 {
            let reason =
                "a checkpoint does not hold the bed, so a run cannot be saved once that is edited";
            return Err(Error::Usage(reason.to_owned()));
        }
        let (memory, latest) = (&self.memory, self.latest());
        (builder.header.device, builder.header.device_bytes) =
            (self.device.info().label(), self.device_bytes());
        builder.header.precision = crate::grid::number_of(self.precision());
        (builder.header.step, builder.header.time) = (latest.number, latest.time);
        // A run that ended on a frame's time has not counted that frame.
        let next_frame = (self.problem.frame_every).map(|every| multiple(self.frames, every));
        let is_reached = next_frame.is_some_and(|frame| frame * (1.0 - SAME_TIME) <= latest.time);
        let controller = ControllerState {
            last_dt: latest.dt,
            speed_over_width: self.progress.speed_over_width,
            rainfall: self.progress.rainfall,
            frames: self.frames + u64::from(is_reached && self.is_finished()),
            edits: Some(self.empty_steps as u32 - 1).filter(|&edits| edits > 0),
        };
        builder.add_state("clock", &controller);
        builder.add_state("account", &self.log.save());
        if let Some(grid) = &self.problem.rain_grid {
            builder.add_state("rain_grid", &grid.fingerprint_until(latest.time));
        }
        if let Some(conduits) = &memory.conduits {
            conduits.save(builder)?;
        }
        self.save_breaches(builder)?;
        self.save_weather(builder);

        let depths = memory.ground.encoding.depths;
        builder.add_state("base_depth", &depths.base());

        let numbers = self.inner_cells()?;
        let array = self.inner_cells_array(memory.boundary_faces);
        builder.add_array(array, move |writer| writer.numbers(&numbers));
        let state = self.view().state;
        state.save(&self.device, self.water_array(depths), builder)?;
        if let Some(field) = &memory.maxima {
            field.save(&self.device, self.maxima_array(), builder)?;
        }
        self.save_nests(builder)
    }

    /// Only the driven faces' are read by the controller, or gathered. The others count as zero.
    fn inner_cells(&self) -> Result<Vec<f64>> {
        let memory = &self.memory;
        let rows = memory.tables.read(0..memory.boundary_faces)?.wait()?;
        let mut cells = vec![[0.0; INNER_CELL.len()]; rows.len()];
        let slots = memory.reported.iter().map(|(_, slot)| slot);
        // The cells of culverts and pumps follow those of the faces.
        let slots = slots.filter(|slot| (slot.index as usize) < rows.len());
        for slot in slots.filter(|slot| slot.table == INNER_CELL_SLOT) {
            let cell = rows[slot.index as usize].inner_cell;
            cells[slot.index as usize] = [cell.depth, cell.velocity[0], cell.velocity[1]];
        }
        Ok(cells.into_flattened())
    }

    /// Takes a new solver to where a checkpoint of its problem was written.
    pub(crate) fn restore(&mut self, reader: &mut Reader) -> Result<()> {
        let (controller, saved): (ControllerState, SavedLog) =
            (reader.state("clock")?, reader.state("account")?);
        let (step, time) = (reader.header.step, reader.header.time);
        self.empty_steps += u64::from(controller.edits.unwrap_or(0));
        let most = u64::from(u32::MAX).saturating_sub(self.empty_steps);
        if step > self.problem.end_step.unwrap_or(most)
            || self.problem.end_time.is_some_and(|end| time > end)
        {
            return Err(reader.past_the_end());
        }
        if let Some(grid) = &self.problem.rain_grid
            && reader.state::<String>("rain_grid")? != grid.fingerprint_until(time)
        {
            let cause = "the checkpoint is from another problem: its grids of rain were not these";
            return Err(reader.refusal(cause));
        }
        self.require_weather_of(reader)?;
        if !self.log.restore(saved, step, controller.last_dt, time) {
            return Err(reader.damaged("its gauges, sections or structures are not the scenario's"));
        }
        let launch_count = (step + self.empty_steps) as u32;
        self.restore_memory(reader, launch_count)?;

        self.frames = controller.frames;
        self.resume_at(&Progress {
            time,
            rainfall: controller.rainfall,
            last_dt: controller.last_dt,
            speed_over_width: controller.speed_over_width,
            launch_count,
            ..Progress::zeroed()
        })?;
        if let Some(conduits) = &self.memory.conduits {
            let state = current_state(&self.problem, launch_count);
            conduits.restore(&self.device, &self.memory, state, reader)?;
        }
        self.restore_breaches(reader)?;
        if reader.version == 1 {
            self.complete_first_version()?;
        }
        self.start_controller(RESUME, self.next_pause())?;
        self.restore_nests(reader)
    }

    /// Version 1 kept no peaks, and its runs could lose water to rounding.
    fn complete_first_version(&mut self) -> Result<()> {
        let undated = |(value, _)| Peak {
            value,
            ..Peak::default()
        };
        self.log.peaks = self.mapped_peaks()?.map(|peaks| peaks.map(undated));
        self.log.inherited_error = self.statistics()?.volume.error;
        Ok(())
    }

    fn restore_memory(&self, reader: &mut Reader, launch_count: u32) -> Result<()> {
        let (device, memory) = (&self.device, &self.memory);
        self.restore_inner_cells(reader)?;
        // Version 1 has here a remainder for each inflow. It is below a depth's last place, and skipped.
        if let Some(owed) = reader.next_array().filter(|_| reader.version == 1) {
            reader.bytes(&owed, |_| Ok(()))?;
        }
        let current = current_state(&self.problem, launch_count);
        self.restore_water(reader, current)?;
        let copies = memory.states[current].copy_to(&memory.states[1 - current])?;
        device.record(&copies)?.submit()?;
        if let Some(field) = &memory.maxima {
            field.restore(device, &self.maxima_array(), reader)?;
        }
        let buffer = &memory.tile_records;
        let mut records = buffer.read(FIRST_TILE..buffer.len())?.wait()?;
        self.activate_tiles(&mut records, launch_count)
    }

    /// Every tile is made active, and the dry ones are skipped again after one step.
    pub(super) fn activate_tiles(
        &self,
        records: &mut [TileRecord],
        launch_count: u32,
    ) -> Result<()> {
        for record in records.iter_mut() {
            record.active_until = record.active_until.max(launch_count);
        }
        self.memory.tile_records.write(FIRST_TILE, records)
    }

    /// Sets the controller's state, and moves the ground to that time. The cells' records and the
    /// log must have been restored.
    pub(super) fn resume_at(&mut self, saved: &Progress) -> Result<()> {
        self.log.has_ended = self.is_finished();
        self.batches.stopped_after(saved.launch_count.into());
        self.progress = Progress {
            time: saved.time,
            rainfall: saved.rainfall,
            // The controller sets this only while something drives the water.
            next_rainfall: saved.rainfall,
            last_dt: saved.last_dt,
            speed_over_width: saved.speed_over_width,
            launch_count: saved.launch_count,
            status: RUNNING,
            ..Progress::zeroed()
        };
        self.memory.progress.write(0, &[self.progress])?;
        self.restore_ground()
    }

    fn restore_inner_cells(&self, reader: &mut Reader) -> Result<()> {
        let (tables, [nx, ny]) = (&self.memory.tables, self.problem.cells);
        // Version 1 has only the faces of the grid's edges, which come first.
        let count = match reader.version {
            1 => 2 * (nx + ny) as usize,
            _ => self.memory.boundary_faces,
        };
        let mut rows = tables.read(0..count)?.wait()?;
        reader.array(&self.inner_cells_array(count), |reader| {
            for cell in rows.iter_mut().map(|row| &mut row.inner_cell) {
                let numbers = reader.numbers(INNER_CELL.len())?;
                (cell.depth, cell.velocity) = (numbers[0], [numbers[1], numbers[2]]);
            }
            Ok(())
        })?;
        tables.write(0, &rows)
    }

    fn restore_water(&self, reader: &mut Reader, current: usize) -> Result<()> {
        let (state, ground) = (&self.memory.states[current], &self.memory.ground);
        let depths = ground.encoding.depths;
        if reader.version > 1 || depths == Depths::Plain {
            if reader.version > 1 && reader.state::<f64>("base_depth")? != depths.base() {
                return Err(reader.damaged("its base depth is not the scenario's"));
            }
            return state.restore(&self.device, &self.water_array(depths), reader);
        }
        let [nx, ny] = self.problem.cells;
        reader.array(&self.water_array(Depths::Plain), |reader| {
            for band in state.bands(0..ny) {
                let length = depths.planes() * ground.pitch;
                let mut rows = vec![0.0; band.len() * length];
                for row in rows.chunks_exact_mut(length) {
                    let cells = reader.numbers(3 * nx as usize)?;
                    for (column, &[depth, east, north]) in cells.as_chunks().0.iter().enumerate() {
                        ground.encoding.write_depth(row, column, depth);
                        (row[ground.pitch + column], row[2 * ground.pitch + column]) =
                            (east, north);
                    }
                }
                state.write(band.start, &rows)?;
            }
            Ok(())
        })?;
        self.device.record(&state.halo_exchange()?)?.submit()
    }

    fn array(&self, name: &str, shape: [u64; 2], quantities: &[&str]) -> Array {
        let number = crate::grid::number_of(self.precision());
        Array::new(name, number, shape, quantities)
    }

    fn inner_cells_array(&self, faces: usize) -> Array {
        self.array("rim", [faces as u64, 1], &INNER_CELL)
    }

    fn water_array(&self, depths: Depths) -> Array {
        let all = ["depth", "discharge_x", "discharge_y", "depth_remainder"];
        let shape = self.problem.cells.map(u64::from);
        self.array("water", shape, &all[..depths.planes()])
    }

    fn maxima_array(&self) -> Array {
        let quantities = self.memory.cell_records.quantities();
        self.array("maxima", self.problem.cells.map(u64::from), &quantities)
    }
}
