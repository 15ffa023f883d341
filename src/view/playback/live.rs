//! A run that is being computed. It follows its settings: it makes each edit after that edit's step,
//! and goes back if one that it has made is withdrawn. So an edit is made in the same way when a user
//! makes it, after a rewind, and from a link.

use std::collections::VecDeque;
use std::sync::Arc;

use web_time::Instant;

use super::records::{Records, add_row};
use super::restore_points::{RestorePoints, lies_on};
use super::step_limiter::{MOST_STEPS, StepLimiter};
use crate::run::{Event, Progress};
use crate::view::model::{Change, Model, Settings, Simulation};
use crate::{Device, Precision, Result};

/// In a browser, a read takes a frame or two to arrive, even from an idle device.
const FRAMES_IN_FLIGHT: usize = 3;
/// On the way to a goal a frame takes on at least so much, even if that makes it late. A processor
/// needs about a tenth of a second for it.
const SEEKING_CELL_STEPS: u64 = 1 << 22;

pub struct Live {
    pub simulation: Simulation,
    pub precision: Precision,
    /// Goes up whenever the solution changes, so that it is sampled again.
    pub version: u64,
    pub is_broken: bool,
    pub steps_per_second: f64,
    pub records: Records,
    /// What the simulation has. Its edits are those that have been made.
    pub in_force: Settings,
    /// The step that it is on its way to, at full speed.
    pub goal: Option<u64>,
    /// The last step that it has reached with these edits, before any rewind.
    pub furthest: u64,

    device: Device,
    model: Arc<dyn Model>,
    points: RestorePoints,
    /// A simulation that is being taken to the last restore point, and its settings.
    successor: Option<(Simulation, Settings)>,
    /// No step after this is submitted until `follow` has dealt with what is due there.
    stop: u64,
    /// Whether the settings ask for something that has not been done.
    is_behind: bool,
    limiter: StepLimiter,
    /// The last step of each submission that has not been reported, and the last of all.
    in_flight: VecDeque<u64>,
    asked: u64,
    /// When the rate was last measured, and at which step.
    lap: (Instant, u64),
    sampled_at: Option<SampledAt>,
}

/// The state that a pending readback has sampled.
enum SampledAt {
    /// The one after this step, unless the device pauses or the run ends before it.
    Step(u64),
    Reported(Progress),
}

impl Live {
    /// With no precision given, the solver's usual one if the device has it.
    pub fn start(
        device: &Device,
        model: &Arc<dyn Model>,
        settings: &Settings,
        precision: Option<Precision>,
    ) -> Result<Self> {
        let usual = Some(model.kind().precision).filter(|&usual| device.info().supports(usual));
        let precision = precision.or(usual).unwrap_or(Precision::F32);
        let in_force = Settings {
            edits: Vec::new(),
            ..settings.clone()
        };
        Ok(Self {
            simulation: model.start(device, precision, &in_force, None)?,
            precision,
            version: 0,
            is_broken: false,
            steps_per_second: 0.0,
            records: Records::default(),
            goal: None,
            furthest: 0,
            device: device.clone(),
            model: Arc::clone(model),
            points: RestorePoints::new(in_force.cells),
            in_force,
            successor: None,
            stop: 0,
            is_behind: true,
            limiter: StepLimiter::new(),
            in_flight: VecDeque::new(),
            asked: 0,
            lap: (Instant::now(), 0),
            sampled_at: None,
        })
    }

    /// Whether it can come to these settings without starting anew.
    pub fn can_follow(&self, settings: &Settings) -> bool {
        let own = &self.in_force;
        (own.cells, own.scheme, &own.start) == (settings.cells, settings.scheme, &settings.start)
    }

    /// The last step that has been reported.
    pub fn latest(&self) -> Progress {
        self.simulation.run.progress()
    }

    pub fn has_stopped(&self) -> bool {
        (self.is_broken || self.simulation.run.is_finished()) && !self.is_behind
    }

    /// Whether nothing more will happen unless more is asked for.
    pub fn is_idle(&self) -> bool {
        (self.is_broken || self.simulation.run.is_idle()) && !self.is_behind && self.goal.is_none()
    }

    /// The last step that has been asked for. An edit that is made now follows it.
    pub fn last_submitted(&self) -> u64 {
        self.in_flight.back().copied().unwrap_or(self.latest().step)
    }

    /// How many of the edits have been made, or are being made.
    pub fn edits_made(&self) -> usize {
        let settings = self.successor.as_ref().map(|(_, settings)| settings);
        settings.unwrap_or(&self.in_force).edits.len()
    }

    /// Tells it that its settings have changed, so that it takes no step before it has seen them.
    pub fn expect_change(&mut self) {
        (self.is_behind, self.stop) = (true, 0);
    }

    pub fn seek(&mut self, step: u64) {
        self.goal = Some(step);
        self.expect_change();
    }

    /// Stays where it is, if it was on its way forwards. Returns whether it was.
    pub fn give_up_goal(&mut self) -> bool {
        let (step, is_settled) = (self.last_submitted(), !self.is_behind);
        self.goal
            .take_if(|goal| is_settled && *goal > step)
            .is_some()
    }

    /// Takes in what the solver has reported.
    pub fn poll(&mut self) -> Result<()> {
        if self.is_broken {
            return Ok(());
        }
        let polled = self.take_events();
        let gauges = || self.in_force.gauges.iter().map(|gauge| &gauge.name);
        for (step, readings) in self.simulation.run.take_readings() {
            let pressures = readings.iter().map(|it| self.simulation.pressure(it.cell));
            add_row(&mut self.records.gauges, gauges(), step.time, pressures);
        }
        polled?;
        let (latest, is_idle) = (self.latest(), self.simulation.run.is_idle());
        if is_idle {
            self.report(latest, true);
        }
        (self.in_flight).retain(|&step| step > latest.step && !is_idle);
        self.furthest = self.furthest.max(latest.step);
        let seconds = self.lap.0.elapsed().as_secs_f64();
        if seconds > 0.5 {
            self.steps_per_second = latest.step.saturating_sub(self.lap.1) as f64 / seconds;
            self.lap = (Instant::now(), latest.step);
        }
        Ok(())
    }

    fn take_events(&mut self) -> Result<()> {
        while let Some(event) = self.simulation.run.poll()? {
            match event {
                Event::Progress(progress) => self.report(progress, false),
                // The device paused at the frame's time, and goes on only from here.
                Event::Frame(progress) => {
                    self.report(progress, true);
                    self.version += 1;
                }
                Event::Sample(row) => {
                    let gauges = self.in_force.gauges.iter().map(|gauge| &gauge.name);
                    add_row(&mut self.records.gauges, gauges, row.time, row.levels);
                    let flows = row.discharges.into_iter().chain(row.structures);
                    add_row(
                        &mut self.records.flows,
                        self.simulation.flows.iter(),
                        row.time,
                        flows,
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Does the next thing that the settings ask for, if the solver is ready for it. What cannot be
    /// done is taken out of them, and the error says why. The run goes on as it was.
    pub fn follow(&mut self, wanted: &mut Settings) -> Result<()> {
        let outcome = self.catch_up(wanted);
        if outcome.is_err() {
            (*wanted, self.successor, self.goal) = (self.in_force.clone(), None, None);
            self.points.thin();
        }
        let (step, next) = (
            self.latest().step,
            wanted.edits.get(self.in_force.edits.len()),
        );
        self.is_behind = self.successor.is_some()
            || self.must_go_back(wanted)
            || !self.is_broken
                && (self.has_other_instruments(wanted)
                    || next.is_some_and(|it| self.is_due(it.step)));
        let has_stopped = self.has_stopped();
        self.goal
            .take_if(|goal| !self.is_behind && (*goal == step || has_stopped));
        let stops = next.map(|edit| edit.step).into_iter().chain(self.goal);
        self.stop = stops.fold(
            if self.is_behind {
                0
            } else {
                self.points.next_due()
            },
            u64::min,
        );
        outcome
    }

    fn must_go_back(&self, wanted: &Settings) -> bool {
        let step = self.last_submitted();
        self.goal.is_some_and(|goal| goal < step)
            || !lies_on(step, &self.in_force.edits, &wanted.edits)
    }

    fn has_other_instruments(&self, wanted: &Settings) -> bool {
        wanted.endless != self.in_force.endless || wanted.gauges != self.in_force.gauges
    }

    /// An edit may have been given a step that was in flight, and that the run ended before.
    fn is_due(&self, step: u64) -> bool {
        step <= self.latest().step || self.simulation.run.is_finished() && step <= self.asked
    }

    fn catch_up(&mut self, wanted: &Settings) -> Result<()> {
        if let (Some((next, _)), Some(point)) = (&mut self.successor, self.points.all.last_mut()) {
            if next
                .run
                .go_on_from(&mut point.state, &mut next.resumption)?
            {
                let (time, (simulation, settings)) =
                    (point.time, self.successor.take().expect("it was just used"));
                self.replace(simulation, settings, time);
                self.points.thin();
            }
            return Ok(());
        }
        if !self.is_broken && !self.simulation.run.is_idle() {
            return Ok(());
        }
        let (step, made) = (self.latest().step, self.in_force.edits.len());
        let with_edits = |count: usize| Settings {
            edits: wanted.edits[..count].to_vec(),
            ..wanted.clone()
        };
        let is_untouched = step == 0 && made == 0;
        if self.must_go_back(wanted) || is_untouched && self.has_other_instruments(wanted) {
            let goal = *self.goal.get_or_insert(step);
            if !lies_on(step, &self.in_force.edits, &wanted.edits) {
                self.furthest = goal;
            }
            (self.points.all)
                .retain(|it| it.step <= goal && lies_on(it.step, &it.edits, &wanted.edits));
            if let Some(point) = self.points.all.last() {
                return self.hand_over(with_edits(point.edits.len()), false);
            }
            let simulation =
                self.model
                    .start(&self.device, self.precision, &with_edits(0), None)?;
            self.replace(simulation, with_edits(0), f64::NEG_INFINITY);
            return Ok(());
        }
        if self.is_broken {
            return Ok(());
        }
        if self.has_other_instruments(wanted) {
            self.hand_over_here(with_edits(made), false)?;
        } else if let Some(edit) = wanted.edits.get(made).filter(|edit| self.is_due(edit.step)) {
            if let Change::Paint(strokes) = &edit.change {
                self.simulation.edit(strokes)?;
                self.in_force.edits.push(edit.clone());
                self.version += 1;
            } else {
                self.hand_over_here(with_edits(made + 1), true)?;
            }
        } else if step >= self.points.next_due() {
            (self.points).add_regular(&self.simulation.run, &self.in_force.edits);
        }
        Ok(())
    }

    /// As `hand_over`, from the present step.
    fn hand_over_here(&mut self, settings: Settings, is_changed: bool) -> Result<()> {
        (self.points).add(&self.simulation.run, &self.in_force.edits)?;
        self.hand_over(settings, is_changed)
    }

    /// Starts a simulation that is to go on from the last restore point.
    fn hand_over(&mut self, settings: Settings, is_changed: bool) -> Result<()> {
        let point = self.points.all.last().map(|point| &point.state);
        let mut next = self
            .model
            .start(&self.device, self.precision, &settings, point)?;
        next.resumption.is_changed = is_changed;
        self.successor = Some((next, settings));
        Ok(())
    }

    /// `time` is where the new simulation is.
    fn replace(&mut self, simulation: Simulation, settings: Settings, time: f64) {
        let (records, before) = (&mut self.records, &self.in_force.gauges);
        let stays = |name: &String| {
            (settings.gauges.iter()).any(|it| it.name == *name && before.contains(it))
        };
        records
            .gauges
            .retain(|name, _| *before == settings.gauges || stays(name));
        records
            .flows
            .retain(|name, _| simulation.flows.contains(name));
        records.truncate(time);
        (self.simulation, self.in_force) = (simulation, settings);
        (self.is_broken, self.sampled_at, self.asked) = (false, None, 0);
        self.in_flight.clear();
        self.version += 1;
    }

    /// Asks for as many steps as the speed calls for and the frame has room for. With no speed, it
    /// only goes towards its goal.
    pub fn play(
        &mut self,
        frame_seconds: f64,
        steps_per_second: Option<f64>,
        stop_at: Option<u64>,
    ) -> Result<()> {
        let Some(rate) = self.goal.map(|_| f64::MAX).or(steps_per_second) else {
            return Ok(());
        };
        let (from, behind) = (
            self.last_submitted(),
            self.in_flight.len() >= FRAMES_IN_FLIGHT,
        );
        let room = self
            .stop
            .min(stop_at.unwrap_or(u64::MAX))
            .saturating_sub(from);
        if room == 0 || self.is_broken || self.simulation.run.is_finished() {
            return Ok(());
        }
        let [nx, ny] = self.in_force.cells.map(u64::from);
        let least = self.goal.filter(|_| !behind).map_or(0, |_| {
            (SEEKING_CELL_STEPS / (nx * ny)).min(MOST_STEPS as u64)
        });
        let steps = self.limiter.steps(frame_seconds.max(1e-3), rate, behind);
        let steps = steps.max(least).min(room);
        if steps > 0 {
            self.asked = from + steps;
            self.in_flight.push_back(self.asked);
            self.version += 1;
            self.simulation.run.submit(steps)?;
        }
        Ok(())
    }

    /// Notes that the solution has just been sampled, as it is after all that has been submitted.
    pub(super) fn note_sampling(&mut self) {
        self.sampled_at = Some(match self.simulation.run.is_idle() {
            true => SampledAt::Reported(self.latest()),
            false => SampledAt::Step(self.last_submitted()),
        });
    }

    /// Whether the progress of the state that was sampled has yet to come.
    pub(super) fn awaits_progress(&self) -> bool {
        matches!(self.sampled_at, Some(SampledAt::Step(_))) && !self.is_broken
    }

    /// Enters the totals of the state that was sampled, and gives its time.
    pub(super) fn finish_sampling(&mut self, volume: Option<f64>) -> f64 {
        let Some(SampledAt::Reported(progress)) = self.sampled_at.take() else {
            return self.latest().time;
        };
        self.records.add_totals(progress, volume);
        progress.time
    }

    fn report(&mut self, progress: Progress, has_paused: bool) {
        if let Some(at) = &mut self.sampled_at
            && matches!(*at, SampledAt::Step(step) if has_paused || step <= progress.step)
        {
            *at = SampledAt::Reported(progress);
        }
    }
}
