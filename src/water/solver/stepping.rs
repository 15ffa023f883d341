//! Submitting steps, and following the records that the device leaves of them.
//!
//! The device's launch count includes, besides the time steps, each step of no length that examines
//! a new state: it finds the first time step, and lets the gauges and maxima see the state.

use marsilea_device::{Read, Real, Recording};

use super::edit::EditedRows;
use super::log::{PendingOutput, SAME_TIME, multiple};
use super::memory::Memory;
use super::shared::{NEVER, NEW_STATE, PAUSED, Progress, RESUME, RESUME_NEST, RUNNING, UNPHYSICAL};
use super::{Solver, breakdown};
use crate::grid::{Mode, RECORDS};
use crate::{Error, Result};

/// What the host reads after a batch of steps.
pub(super) struct Readback {
    records: Read<Progress>,
    readings: Read<Real>,
    /// If a kernel edited the state before the batch.
    edit: Option<EditedRows>,
}

impl Readback {
    fn start(memory: &Memory) -> Result<Self> {
        Ok(Self {
            records: memory.records.read_all()?,
            readings: memory.readings.read_all()?,
            edit: None,
        })
    }

    fn has_arrived(&mut self) -> Result<bool> {
        let edit = (self.edit.as_mut()).map_or(Ok(true), EditedRows::have_arrived);
        Ok(edit? && self.records.is_ready()? && self.readings.is_ready()?)
    }
}

impl Solver {
    /// Works towards `last_step` or `last_time`, and gives the output of the next batch. Nothing if
    /// there is no more to do, or if the host is polling and no batch has arrived. Unless a frame
    /// is due, the device is left working on the steps that follow.
    pub(crate) fn next_output(
        &mut self,
        last_step: u64,
        last_time: f64,
        mode: Mode,
    ) -> Result<Option<PendingOutput>> {
        let last_step = last_step.min(self.problem.end_step.unwrap_or(u64::MAX));
        loop {
            if let Some(output) = self.log.take_pending() {
                return Ok(Some(output));
            }
            let (latest, status) = (self.latest(), self.progress.status);
            let wants_steps =
                latest.number < last_step && latest.time < last_time && !self.is_finished();
            if (status == UNPHYSICAL && !self.is_finished()) || (status > PAUSED && wants_steps) {
                return Err(self.breakdown(mode)?);
            }
            if wants_steps {
                self.submit(last_step, self.next_pause().min(last_time), mode)?;
            }
            if !self.receive(mode)? {
                return Ok(None);
            }
        }
    }

    /// As `next_output`, waiting, and with no time to stop at.
    pub(crate) fn next_batch(&mut self, last_step: u64) -> Result<Option<PendingOutput>> {
        self.next_output(last_step, NEVER, Mode::Blocking)
    }

    /// Waits for the steps in flight, so that `latest` is where the device is. Their output stays
    /// pending.
    pub(crate) fn settle(&mut self) -> Result<()> {
        while self.receive(Mode::Blocking)? {}
        Ok(())
    }

    /// Whether no step is in flight.
    pub(crate) fn is_idle(&self) -> bool {
        self.batches.is_idle()
    }

    /// Submits a step of no length for a new state. No batch may be in flight.
    pub(super) fn examine_state(&mut self, edit: Option<EditedRows>) -> Result<()> {
        // The new state may allow a step that the last did not, as between writing a depth and its
        // discharge. The controller never clears such a status itself.
        if self.progress.status > PAUSED && self.progress.status != UNPHYSICAL {
            self.progress.status = RUNNING;
            self.memory.progress.write(0, &[self.progress])?;
        }
        self.start_controller(NEW_STATE, self.next_pause())?;
        self.empty_steps = u64::from(self.progress.launch_count) + 1 - self.latest().number;
        self.submit_steps(self.latest().number, Mode::Polling)?;
        if let Some(readback) = self.batches.in_flight().back_mut() {
            readback.edit = edit;
        }
        Ok(())
    }

    /// The time of the next frame, or of the end.
    pub(super) fn next_pause(&self) -> f64 {
        let end = self.problem.end_time.unwrap_or(NEVER);
        let frame = (self.problem.frame_every).map(|every| multiple(self.frames, every));
        frame
            .filter(|frame| *frame < end * (1.0 - SAME_TIME))
            .unwrap_or(end)
    }

    /// Plans the next step, and sets the time at which the device pauses. No batch may be in flight.
    pub(super) fn start_controller(&mut self, cause: u32, until: f64) -> Result<()> {
        let launches = match self.memory.rim.as_ref().filter(|_| cause == RESUME) {
            Some(rim) => vec![
                rim.follow(&self.device, &self.memory, Some(until))?,
                self.controller.launch(&self.memory, RESUME_NEST, until)?,
            ],
            None => vec![self.controller.launch(&self.memory, cause, until)?],
        };
        self.device.record(&launches)?.submit()?;
        self.progress.until = until;
        if self.progress.status == PAUSED {
            self.progress.status = RUNNING;
        }
        Ok(())
    }

    /// Keeps the device busy as far as `last_step`, with a pause at `until`.
    fn submit(&mut self, last_step: u64, until: f64, mode: Mode) -> Result<()> {
        if !self.end_rupture() {
            return Ok(());
        }
        self.feed_rain()?;
        let until = until.min(self.feed_weather()?);
        let waited_for_rain = self.progress.status == PAUSED && self.progress.time < until;
        if until != self.progress.until || waited_for_rain {
            // The batches that were planned for another pause must arrive first.
            if !self.is_idle() {
                return Ok(());
            }
            self.start_controller(RESUME, until)?;
        }
        self.submit_steps(last_step, mode)
    }

    pub(super) fn submit_steps(&mut self, last_step: u64, mode: Mode) -> Result<()> {
        let last_launch = last_step.saturating_add(self.empty_steps);
        // A nest's rim holds only so many steps.
        let mode = if self.nests.is_empty() {
            mode
        } else {
            Mode::Blocking
        };
        let read = || Readback::start(&self.memory);
        (self.batches).submit(last_launch, mode, Recording::submit, read)
    }

    /// Logs the oldest batch in flight. False if there is none to take.
    pub(super) fn receive(&mut self, mode: Mode) -> Result<bool> {
        let Some(readback) = self.batches.oldest(mode, Readback::has_arrived)? else {
            return Ok(false);
        };
        if let Some(edit) = readback.edit {
            self.account_for(edit)?;
        }
        let first_sample = self.log.pending.samples.len();
        self.log_records(&readback.records.wait()?, &readback.readings.wait()?);
        if self.progress.status != RUNNING {
            self.batches
                .stopped_after(self.progress.launch_count.into());
        }
        if self.is_finished() {
            self.log.end();
            if mode == Mode::Blocking {
                self.device.finish()?;
            }
        } else if self.latest().time >= self.next_pause() {
            self.log.pending.frame_due = true;
            self.frames += 1;
        }
        self.lead_nests(first_sample)?;
        Ok(true)
    }

    /// Moves `progress` along the records that follow it.
    fn log_records(&mut self, records: &[Progress], readings: &[f64]) {
        let place = |launch_count: u32| launch_count as usize % RECORDS;
        // The device may have planned the next step again since that record was read.
        self.progress = records[place(self.progress.launch_count)];
        while self.progress.status == RUNNING {
            let launch_count = self.progress.launch_count + 1;
            let record = records[place(launch_count)];
            if record.launch_count != launch_count {
                break;
            }
            if record.status != UNPHYSICAL {
                let count = readings.len() / RECORDS;
                let readings = &readings[place(launch_count) * count..][..count];
                (self.log).add(&self.problem, &self.progress, &record, readings);
                (self.nests.iter_mut()).for_each(|nest| nest.parent_reached(record.time));
            }
            self.progress = record;
        }
    }

    pub(super) fn breakdown(&self, mode: Mode) -> Result<Error> {
        let (view, step) = (self.view(), self.latest().number);
        match breakdown::explain(&self.problem, view, &self.progress, step) {
            // A browser cannot wait for the cells that would explain it.
            Err(_) if mode == Mode::Polling => Ok(Error::breakdown(
                step + 1,
                None,
                "the water ran dry under a flat-bed scheme, or the step became unstable",
            )),
            explained => explained,
        }
    }
}
