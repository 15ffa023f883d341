//! A run as the viewer follows it: steps asked for, strokes to apply, and what has come back.

use std::collections::{BTreeMap, VecDeque};

use eframe::egui::lerp;
use web_time::Instant;

use super::model::{Domain, Flow, Gauge, Record, Stroke};
use super::pace::Pacer;
use super::setup::Setup;
use super::sounding::{Pending, Query, Samples, Sounding};
use crate::{Device, Precision, Result};

/// A browser takes a frame or two to hand a read back, even from an idle device.
const FRAMES_IN_FLIGHT: usize = 3;
const MOST_POINTS: usize = 1000;

pub(super) struct Run {
    pub flow: Box<dyn Flow>,
    pub precision: Precision,
    pub domain: Domain,
    pub latest: Record,
    /// Goes up whenever the solution changes.
    pub version: u64,
    pub is_broken: bool,
    pub steps_per_second: f64,
    pub totals: Vec<Trace>,
    pub gauges: BTreeMap<String, Trace>,
    pub sounding: Option<Sounding>,
    /// The automatic range of the colour bar.
    pub range: [f32; 2],
    /// The lowest ground and the highest ground or water, at the start.
    pub heights: [f32; 2],
    /// The typical slope of the water.
    pub choppiness: f32,

    pacer: Pacer,
    /// The last step of each submission that has not been reported.
    asked: VecDeque<u64>,
    strokes: Vec<Stroke>,
    /// When the rate was last measured, and at which step.
    lap: (Instant, u64),
    /// The steps and times of the last reports.
    recent: VecDeque<(u64, f64)>,
    samples: Samples,
    /// With the step that it follows, and the gauges that it reads.
    pending: Option<(Pending, u64, Vec<Gauge>)>,
    sounded: Option<(u64, Query)>,
}

/// Values against time, thinned as they grow.
#[derive(Clone, Default)]
pub(super) struct Trace {
    pub points: Vec<[f64; 2]>,
    spacing: f64,
}

impl Trace {
    fn push(&mut self, time: f64, value: f64) {
        // The last point is always the newest, and stays only if it is far enough from the one before.
        if let [.., before, last] = self.points[..]
            && (last[0] - before[0] <= self.spacing)
        {
            self.points.pop();
        }
        self.points.push([time, value]);
        if self.points.len() > MOST_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
            self.spacing = 2.0 * (time - self.points[0][0]) / MOST_POINTS as f64;
        }
    }
}

impl Run {
    /// With no precision given, the solver's usual one if the device has it.
    pub fn start(device: &Device, setup: &Setup, precision: Option<Precision>) -> Result<Self> {
        let kind = setup.model.kind();
        let usual = Some(kind.precision).filter(|&usual| device.info().supports(usual));
        let precision = precision.or(usual).unwrap_or(Precision::F32);
        Ok(Self {
            flow: setup.model.start(device, precision, &setup.settings)?,
            precision,
            domain: setup.model.domain(),
            latest: Record::default(),
            version: 0,
            is_broken: false,
            steps_per_second: 0.0,
            totals: vec![Trace::default(); kind.totals.len()],
            gauges: BTreeMap::new(),
            sounding: None,
            range: [0.0, 1.0],
            heights: [0.0, 1.0],
            choppiness: 0.0,
            pacer: Pacer::new(),
            asked: VecDeque::new(),
            strokes: Vec::new(),
            lap: (Instant::now(), 0),
            recent: VecDeque::new(),
            samples: Samples::new(device)?,
            pending: None,
            sounded: None,
        })
    }

    pub fn has_stopped(&self) -> bool {
        self.is_broken || self.flow.is_finished()
    }

    /// Whether nothing more will come back unless more is asked for.
    pub fn is_settled(&self) -> bool {
        let is_idle = self.is_broken
            || (self.flow.is_idle() && !self.flow.is_measuring() && self.strokes.is_empty());
        is_idle && self.pending.is_none()
    }

    /// The last step that has been asked for.
    pub fn horizon(&self) -> u64 {
        self.asked.back().copied().unwrap_or(self.latest.step)
    }

    /// The last of each total that was measured.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn latest_totals(&self) -> Vec<f64> {
        let last = |trace: &Trace| Some(trace.points.last()?[1]);
        self.totals.iter().filter_map(last).collect()
    }

    pub fn stir(&mut self, stroke: Stroke) {
        self.strokes.push(stroke);
    }

    /// Takes in what the solver has reported, and applies the strokes once it is idle.
    pub fn listen(&mut self) -> Result<()> {
        if self.is_broken {
            return Ok(());
        }
        for record in self.flow.poll()? {
            for (trace, &total) in self.totals.iter_mut().zip(&record.totals) {
                trace.push(record.time, total);
            }
            self.recent.push_back((record.step, record.time));
            self.latest = record;
        }
        let is_idle = self.flow.is_idle();
        (self.asked).retain(|&step| step > self.latest.step && !is_idle);
        let seconds = self.lap.0.elapsed().as_secs_f64();
        if seconds > 0.5 {
            self.steps_per_second = (self.latest.step - self.lap.1) as f64 / seconds;
            self.lap = (Instant::now(), self.latest.step);
        }
        if is_idle && !self.strokes.is_empty() {
            self.version += 1;
            let strokes = std::mem::take(&mut self.strokes);
            self.flow.stir(&strokes)?;
        }
        Ok(())
    }

    /// Asks for as many steps as the speed calls for and the frame has room for.
    pub fn play(
        &mut self,
        frame_seconds: f64,
        steps_per_second: f64,
        stop_at: Option<u64>,
    ) -> Result<()> {
        if !self.strokes.is_empty() {
            return Ok(());
        }
        let behind = self.asked.len() >= FRAMES_IN_FLIGHT;
        let steps = self.pacer.steps(frame_seconds, steps_per_second, behind);
        self.submit(steps.min(stop_at.unwrap_or(u64::MAX).saturating_sub(self.horizon())))
    }

    pub fn submit(&mut self, steps: u64) -> Result<()> {
        if steps == 0 || self.has_stopped() {
            return Ok(());
        }
        self.asked.push_back(self.horizon() + steps);
        self.version += 1;
        self.flow.submit(steps)
    }

    /// Takes in the last sounding, and sends another if it would differ. While `in_motion`, scales
    /// move gently so that the picture does not flicker.
    pub fn sound(&mut self, query: Query, gauges: &[Gauge], in_motion: bool) -> Result<()> {
        if let Some((mut pending, step, gauges)) = self.pending.take() {
            if !pending.is_ready()? {
                self.pending = Some((pending, step, gauges));
                return Ok(());
            }
            // The step's own report went first, so it has come too.
            if !self.is_broken && step > self.latest.step {
                self.listen()?;
            }
            self.take_in(pending.receive()?, step, &gauges, in_motion);
        }
        (self.gauges).retain(|name, _| gauges.iter().any(|gauge| gauge.name == *name));
        let wanted = (self.version, query);
        if self.sounded.as_ref() != Some(&wanted) {
            let pending = wanted.1.clone().send(&*self.flow, &mut self.samples)?;
            self.pending = Some((pending, self.horizon(), gauges.to_vec()));
            self.sounded = Some(wanted);
        }
        Ok(())
    }

    fn take_in(&mut self, sounding: Sounding, step: u64, gauges: &[Gauge], in_motion: bool) {
        let time = self.recent.iter().find(|(each, _)| *each >= step);
        let time = time.map_or(self.latest.time, |(_, time)| *time);
        self.recent.retain(|(each, _)| *each >= step);
        for (gauge, spot) in gauges.iter().zip(&sounding.gauges) {
            if spot.depth >= 0.0 {
                let trace = self.gauges.entry(gauge.name.clone()).or_default();
                trace.push(time, spot.value.into());
            }
        }

        let before = self.sounding.as_ref();
        let goes_on = before.is_some_and(|before| before.query.quantity == sounding.query.quantity);
        let share = if in_motion && goes_on { 0.08 } else { 1.0 };
        let range = sounding.range(self.domain.film);
        self.range = [0, 1].map(|end| lerp(self.range[end]..=range[end], share));
        self.choppiness = lerp(
            self.choppiness..=sounding.choppiness(self.domain.film),
            share,
        );
        if before.is_none() {
            self.heights = sounding.heights();
        }
        self.sounding = Some(sounding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_trace_stays_short_and_even_and_keeps_its_ends() {
        let mut trace = Trace::default();
        (0..=100_000).for_each(|step| trace.push(step.into(), 1.0));
        let points = trace.points;
        assert!((MOST_POINTS / 2..=MOST_POINTS).contains(&points.len()));
        assert_eq!([points[0][0], points[points.len() - 1][0]], [0.0, 1e5]);
        assert!(
            points
                .windows(2)
                .all(|pair| pair[1][0] - pair[0][0] < 500.0)
        );
    }
}
