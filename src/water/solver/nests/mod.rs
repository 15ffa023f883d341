//! A solver's nests, each of which is a solver too.
//!
//! A parent records its water along a nest's [`Rim`] after each step, and the nest lands on the time of
//! each. All that happens on the device. The host only keeps each nest less than the rim's length behind,
//! and brings it level whenever the parent has no step in flight.

mod rim;
mod saving;

use std::collections::VecDeque;
use std::sync::Arc;

use marsilea_device::Device;

pub(super) use self::rim::Rim;
use super::shared::{PAUSED, RESUME, RIM_STEPS};
use super::{Sample, Solver};
use crate::grid::{Mode, RECORDS};
use crate::water::Options;
use crate::water::nest::{Columns, MAY_NEST, in_nest};
use crate::water::problem::Problem;
use crate::{Error, Result};

/// How many steps a nest stays behind its parent's last report, so that it has work for the batches that
/// it is given. The parent's two batches in flight come on top of these.
const LAG: usize = 56;
const _: () = assert!(LAG + RECORDS + 2 < RIM_STEPS as usize);

pub(super) struct Nest {
    pub solver: Solver,
    columns: Columns,
    /// The ends of the parent's steps that it has yet to reach.
    ahead: VecDeque<f64>,
    /// Its samples, from the last that is not after the parent's next.
    samples: VecDeque<Sample>,
}

impl Nest {
    /// Starts those of a problem.
    pub fn all(device: &Device, parent: &Problem, options: &Options) -> Result<Vec<Self>> {
        if !MAY_NEST || parent.nests.is_empty() {
            return Ok(Vec::new());
        }
        if device.info().ranks > 1 {
            let cause = "a run with nests takes one device, and not a list of them or the ranks of \
                         an MPI job; a set of events can still give each device an event";
            return Err(parent.nests[0].origin.error(cause.to_owned()));
        }
        let start = |nest: &Problem| {
            // Its parent says when to stop, and when to sample.
            let problem = Problem {
                end_step: None,
                frame_every: None,
                gauge_every: None,
                ..nest.clone()
            };
            let solver = Solver::start_grid(device, &problem, options);
            Ok(Self {
                solver: solver.map_err(|error| in_nest(nest.nest_name(), error))?,
                columns: Columns::new(nest, parent),
                ahead: VecDeque::new(),
                samples: VecDeque::new(),
            })
        };
        parent.nests.iter().map(start).collect()
    }

    pub fn rim(&self) -> Arc<Rim> {
        Arc::clone(self.solver.memory.rim.as_ref().expect("a nest has a rim"))
    }

    pub fn parent_reached(&mut self, time: f64) {
        self.ahead.push_back(time);
    }

    /// Takes steps until it is at most `lag` of its parent's behind.
    fn follow(&mut self, lag: usize) -> Result<()> {
        let solver = &mut self.solver;
        loop {
            let latest = solver.latest();
            while self.ahead.pop_front_if(|it| *it <= latest.time).is_some() {}
            let Some(end) = self.ahead.back().filter(|_| self.ahead.len() > lag) else {
                return Ok(());
            };
            if solver.progress.status > PAUSED {
                return Err(solver.breakdown(Mode::Blocking)?);
            }
            if !solver.end_rupture() {
                solver.receive(Mode::Blocking)?;
                continue;
            }
            if solver.is_idle() {
                let pause = solver.feed_weather()?;
                solver.start_controller(RESUME, pause)?;
            }
            // Steps past the parent's last do nothing, but still take time.
            let steps = match lag == 0 && latest.dt > 0.0 {
                true => (((end - latest.time) / latest.dt) as u64).saturating_add(2),
                false => u64::MAX,
            };
            solver.submit_steps(latest.number.saturating_add(steps), Mode::Blocking)?;
            solver.receive(Mode::Blocking)?;
        }
    }

    /// Whether its samples have come as far as a time.
    fn has_reached(&self, time: f64) -> bool {
        self.columns.is_empty() || self.samples.back().is_some_and(|it| it.time >= time)
    }

    /// Puts its own values in one of its parent's samples, which must come in order.
    fn put_values(&mut self, sample: &mut Sample) {
        while self.samples.get(1).is_some_and(|it| it.time <= sample.time) {
            self.samples.pop_front();
        }
        if let Some(earlier) = self.samples.front() {
            let later = self.samples.get(1).filter(|_| earlier.time < sample.time);
            (self.columns).put([earlier, later.unwrap_or(earlier)], sample);
        }
    }
}

impl Solver {
    /// The solver of a nest, at any depth. It is at this one's time whenever no step is in flight.
    pub fn nest(&self, name: &str) -> Option<&Self> {
        let mut nests = self.nests.iter().map(|nest| &nest.solver);
        nests.find_map(|it| {
            (it.problem.nest_name() == name)
                .then_some(it)
                .or(it.nest(name))
        })
    }

    pub(crate) fn nest_mut(&mut self, name: &str) -> Option<&mut Self> {
        let mut nests = self.nests.iter_mut().map(|nest| &mut nest.solver);
        nests.find_map(|it| match it.problem.nest_name() == name {
            true => Some(it),
            false => it.nest_mut(name),
        })
    }

    /// Follows each batch that is received. Its samples start at `first` among those that are pending, and
    /// are held back until the nests have values for them.
    pub(super) fn lead_nests(&mut self, first: usize) -> Result<()> {
        if !MAY_NEST || self.nests.is_empty() {
            return Ok(());
        }
        let is_idle = self.is_idle();
        // The processor gains nothing by a queue of work, and would only report its progress late.
        let lags = !is_idle && !self.device.info().limits.precompiled;
        for nest in &mut self.nests {
            let mut outcome = nest.follow(if lags { LAG } else { 0 });
            if is_idle {
                outcome = outcome.and_then(|()| nest.solver.settle());
            }
            outcome.map_err(|error| in_nest(nest.solver.problem.nest_name(), error))?;
            let own = std::mem::take(&mut nest.solver.log.pending);
            nest.samples.extend(own.samples);
        }
        let pending = &mut self.log.pending.samples;
        self.held_samples.extend(pending.drain(first..));
        while let Some(mut sample) = (self.held_samples).pop_front_if(|sample| {
            is_idle || self.nests.iter().all(|it| it.has_reached(sample.time))
        }) {
            (self.nests.iter_mut()).for_each(|nest| nest.put_values(&mut sample));
            pending.push(sample);
        }
        // Between samples that are far apart, a nest's own must not pile up.
        let next = (self.held_samples.front()).map_or(self.log.latest.time, |it| it.time);
        for Nest { samples, .. } in &mut self.nests {
            while samples.get(1).is_some_and(|it| it.time <= next) {
                samples.pop_front();
            }
        }
        Ok(())
    }

    /// Some summaries, each replaced by that of the finest grid that has it.
    pub(super) fn finest<T>(
        &self,
        mut own: Vec<T>,
        places: fn(&Columns) -> &[usize],
        of_nest: fn(&Self) -> Vec<T>,
    ) -> Vec<T> {
        for nest in self.nests.iter().filter(|_| MAY_NEST) {
            for (&at, summary) in places(&nest.columns).iter().zip(of_nest(&nest.solver)) {
                own[at] = summary;
            }
        }
        own
    }

    /// An edit of the main grid would not reach the cells of its nests.
    pub(super) fn require_no_nests(&self) -> Result<()> {
        let reason = "the water and the bed of a run with nests cannot be edited";
        (self.nests.is_empty().then_some(())).ok_or_else(|| Error::Usage(reason.to_owned()))
    }
}
