//! What the host makes of the device's records: the budget, and the histories of gauges and discharges.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::flows::FlowSummary;
use super::ground::Ground;
use super::peaks::Peak;
use super::shared::{DRY, Progress};
use super::sites::Sites;
use crate::Result;
use crate::water::problem::Problem;

/// Times that differ by less than this share are the same but for rounding.
pub(super) const SAME_TIME: f64 = 1e-12;

/// A step that was taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Counted from 1. Step 0 stands for the initial state.
    pub number: u64,
    /// Its length.
    pub dt: f64,
    /// The time at its end.
    pub time: f64,
    /// From the start of the run to its end.
    pub budget: Budget,
}

/// The water that has come and gone, in m³.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Budget {
    /// On the cells that have data.
    pub rain: f64,
    /// Through the edges, from inflows, and by edits.
    pub inflow: f64,
    /// Through the edges, into pumps, into cells with no data, and by edits.
    pub outflow: f64,
    /// Into the soil.
    pub infiltration: f64,
}

impl Budget {
    /// Counts the volume that an edit gave a cell, or took from it if negative.
    pub(super) fn add_edit(&mut self, gain: f64) {
        self.inflow += gain.max(0.0);
        self.outflow += (-gain).max(0.0);
    }
}

/// What a gauge has seen, over every step. A dry gauge reads its bed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GaugeSummary {
    /// The highest level.
    pub peak_level: f64,
    /// When that was first reached.
    pub peak_time: f64,
    /// When the depth first exceeded the scenario's `wet_depth`, if it has. Where the gauge began wet, it
    /// is when the depth had changed by that much.
    pub arrival_time: Option<f64>,
    /// Whether it was deeper than that at time 0.
    #[serde(default)]
    pub began_wet: bool,
    /// The level after the last step.
    pub final_level: f64,
    /// The greatest speed, if the gauges' velocities are recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peak_speed: Option<f64>,
}

/// The gauges' levels, and the discharges of the sections and structures, at one time.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// In seconds.
    pub time: f64,
    /// In metres, in the scenario's order.
    pub levels: Vec<f64>,
    /// The sections', in m³/s, in the scenario's order.
    pub discharges: Vec<f64>,
    /// In m³/s, in the order of [`Scenario::structures`](crate::water::Scenario::structures).
    pub structures: Vec<f64>,
    /// Each gauge's along x and then along y, in m/s, if they are recorded.
    pub velocities: Vec<f64>,
}

/// What the records have given that the solver's caller has yet to take.
#[derive(Debug, Default)]
pub(crate) struct PendingOutput {
    /// Whether the latest step or its state has changed.
    has_progress: bool,
    pub samples: Vec<Sample>,
    /// Whether the device is at rest at the start, at a frame's time or at the end.
    pub frame_due: bool,
}

pub(super) struct Log {
    pub latest: Step,
    pub initial_volume: f64,
    /// The area that the rain falls on, weighted by its pattern.
    pub rain_area: f64,
    pub gauges: Vec<GaugeSummary>,
    gauge_beds: Vec<f64>,
    /// What the device has subtracted from a bed.
    datum: f64,
    /// Each gauge's at time 0, or zero if it began dry.
    first_depths: Vec<f64>,
    /// Those of the sections, and then those of the structures.
    pub flows: Vec<FlowSummary>,
    /// Of the depth and the speed, if they are followed.
    pub peaks: Option<[Peak; 2]>,
    /// The budget's error in a checkpoint of version 1 that the run went on from.
    pub inherited_error: f64,
    sites: Sites,
    wet_depth: f64,
    /// After the latest step.
    pub now: Sample,
    /// The samples taken at multiples of `gauge_every`.
    sampled: u64,
    last_sample_time: f64,
    pub pending: PendingOutput,
    /// Whether the frame at the end of the run has been asked for.
    pub has_ended: bool,
}

/// What a checkpoint keeps of the log.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedLog {
    initial_volume: f64,
    budget: Budget,
    gauges: Vec<GaugeSummary>,
    #[serde(default)]
    first_depths: Vec<f64>,
    /// The sections' latest.
    discharges: Vec<f64>,
    /// The structures' latest.
    #[serde(default)]
    structures: Vec<f64>,
    /// The gauges' latest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    velocities: Vec<f64>,
    /// None if they are unknown.
    flows: Option<Vec<FlowSummary>>,
    samples: u64,
    last_sample_time: Option<f64>,
    peaks: Option<[Peak; 2]>,
    #[serde(default)]
    inherited_error: f64,
}

/// A multiple of an interval, less the rounding that would make three tenths 0.30000000000000004.
pub(super) fn multiple(count: u64, interval: f64) -> f64 {
    let product = count as f64 * interval;
    format!("{product:.14e}").parse().unwrap_or(product)
}

impl Log {
    pub fn new(
        problem: &Problem,
        ground: &Ground,
        sites: Sites,
        keeps_peaks: bool,
    ) -> Result<Self> {
        let unseen = GaugeSummary {
            peak_level: f64::NEG_INFINITY,
            peak_time: 0.0,
            arrival_time: None,
            began_wet: false,
            final_level: 0.0,
            peak_speed: None,
        };
        let nothing = Peak {
            time: Some(0.0),
            ..Peak::default()
        };
        let mut log = Self {
            latest: Step::default(),
            initial_volume: 0.0,
            rain_area: 0.0,
            gauges: vec![unseen; problem.gauges.len()],
            gauge_beds: Vec::new(),
            datum: ground.encoding.datum,
            first_depths: vec![0.0; problem.gauges.len()],
            flows: vec![FlowSummary::default(); sites.sections.len() + sites.structures.len()],
            peaks: keeps_peaks.then_some([nothing; 2]),
            inherited_error: 0.0,
            sites,
            wet_depth: ground.encoding.rounded(problem.wet_depth),
            now: Sample::default(),
            sampled: 0,
            last_sample_time: f64::NEG_INFINITY,
            pending: PendingOutput {
                frame_due: true,
                ..PendingOutput::default()
            },
            has_ended: false,
        };
        log.place_gauges(problem, ground)?;
        Ok(log)
    }

    /// Finds the bed under each gauge.
    pub fn place_gauges(&mut self, problem: &Problem, ground: &Ground) -> Result<()> {
        self.gauge_beds.clear();
        for (gauge, readings) in problem.gauges.iter().zip(&self.sites.gauges) {
            let ([column, row], _) = self.sites.readings[readings.start][0];
            let bed = problem.bed.row(problem.cells[0], row)[column as usize];
            if bed.is_nan() {
                return Err(problem.origin.error(format!(
                    "the gauge `{}` is where the bed has no data",
                    gauge.name
                )));
            }
            self.gauge_beds.push(ground.encoding.as_stored(bed));
        }
        Ok(())
    }

    pub fn take_pending(&mut self) -> Option<PendingOutput> {
        let pending = &mut self.pending;
        (pending.has_progress || pending.frame_due || !pending.samples.is_empty())
            .then(|| std::mem::take(pending))
    }

    /// Asks for the last frame and takes the last sample, unless that has been done.
    pub fn end(&mut self) {
        self.pending.frame_due |= !std::mem::replace(&mut self.has_ended, true);
        self.sample_now();
    }

    pub fn save(&self) -> SavedLog {
        SavedLog {
            initial_volume: self.initial_volume,
            budget: self.latest.budget,
            gauges: self.gauges.clone(),
            first_depths: self.first_depths.clone(),
            discharges: self.now.discharges.clone(),
            structures: self.now.structures.clone(),
            velocities: (self.now.velocities.iter().copied())
                .filter(|it| !it.is_nan())
                .collect(),
            flows: Some(self.flows.clone()).filter(|all| !all.iter().any(|it| it.volume.is_nan())),
            samples: self.sampled,
            last_sample_time: Some(self.last_sample_time).filter(|time| time.is_finite()),
            peaks: self.peaks,
            inherited_error: self.inherited_error,
        }
    }

    /// Goes on from what was saved after a step. False if it is of other instruments.
    pub fn restore(&mut self, saved: SavedLog, number: u64, dt: f64, time: f64) -> bool {
        let flows = (saved.flows).unwrap_or(vec![FlowSummary::UNKNOWN; self.flows.len()]);
        let fits = saved.gauges.len() == self.gauges.len()
            && saved.discharges.len() == self.sites.sections.len()
            && saved.structures.len() == self.sites.structures.len()
            && flows.len() == self.flows.len();
        self.flows = flows;
        (self.first_depths.iter_mut().zip(saved.first_depths))
            .for_each(|(own, saved)| *own = saved);
        self.latest = Step {
            number,
            dt,
            time,
            budget: saved.budget,
        };
        // The run that was saved may not have recorded them.
        let mut velocities = saved.velocities;
        let count = (self.sites.gauge_cells.discharges).map_or(0, |_| 2 * self.gauges.len());
        velocities.resize(count, f64::NAN);
        self.now = Sample {
            velocities,
            time,
            levels: (saved.gauges.iter().map(|gauge| gauge.final_level)).collect(),
            discharges: saved.discharges,
            structures: saved.structures,
        };
        (self.initial_volume, self.gauges) = (saved.initial_volume, saved.gauges);
        (self.peaks, self.inherited_error) = (saved.peaks, saved.inherited_error);
        self.sampled = saved.samples;
        self.last_sample_time = saved.last_sample_time.unwrap_or(f64::NEG_INFINITY);
        self.pending = PendingOutput::default();
        fits
    }

    /// Takes in the record that follows `before`, and its readings.
    pub fn add(
        &mut self,
        problem: &Problem,
        before: &Progress,
        record: &Progress,
        readings: &[f64],
    ) {
        let time = record.time;
        self.pending.has_progress = true;
        // A step of no length only examines the state.
        if record.last_dt > 0.0 {
            let budget = &mut self.latest.budget;
            let (depths, area) = (record.budget, problem.cell_area());
            let rain_area = (problem.rain_grid.as_ref()).map_or(self.rain_area, |grid| {
                area * grid.cells_under(before.rain_frame)
            });
            budget.rain += (record.rainfall - before.rainfall) * rain_area;
            budget.inflow += depths.inflow * area;
            budget.outflow += depths.outflow * area;
            budget.infiltration += depths.infiltration * area;
            self.latest.number += 1;
            (self.latest.dt, self.latest.time) = (record.last_dt, time);
        }

        let greatest = [record.max_depth, record.max_speed];
        for (peak, value) in self.peaks.iter_mut().flatten().zip(greatest) {
            if value > peak.value {
                (peak.value, peak.time) = (value, Some(time));
            }
        }
        let total = |pieces: &Range<usize>| {
            readings[pieces.clone()]
                .iter()
                .fold(0.0, |sum, piece| sum + piece)
        };
        let (depths, cells) = (self.sites.gauges.iter().map(total), &self.sites.gauge_cells);
        if let Some(first) = cells.beds {
            let beds = self.gauge_beds.iter_mut().zip(&readings[first..]);
            beds.for_each(|(bed, stored)| *bed = self.datum + stored);
        }
        let mut velocities = Vec::new();
        if let Some(firsts) = cells.discharges {
            for ((gauge, depth), at) in self.gauges.iter_mut().zip(depths.clone()).zip(0..) {
                let [u, v] = firsts.map(|first| match depth > DRY {
                    true => readings[first + at] / depth,
                    false => 0.0,
                });
                gauge.peak_speed = Some(u.hypot(v).max(gauge.peak_speed.unwrap_or(0.0)));
                velocities.extend([u, v]);
            }
        }
        let gauges = self
            .gauges
            .iter_mut()
            .zip(&self.gauge_beds)
            .zip(&mut self.first_depths);
        for (((gauge, bed), first), depth) in gauges.zip(depths) {
            if time == 0.0 {
                gauge.began_wet = depth > self.wet_depth;
                *first = if gauge.began_wet { depth } else { 0.0 };
            }
            gauge.final_level = if depth > DRY { bed + depth } else { *bed };
            if gauge.final_level > gauge.peak_level {
                (gauge.peak_level, gauge.peak_time) = (gauge.final_level, time);
            }
            if (depth - *first).abs() > self.wet_depth {
                gauge.arrival_time.get_or_insert(time);
            }
        }
        let now = Sample {
            time,
            levels: self.gauges.iter().map(|gauge| gauge.final_level).collect(),
            discharges: self.sites.sections.iter().map(total).collect(),
            structures: self.sites.structures.iter().map(total).collect(),
            velocities,
        };
        let discharges = now.discharges.iter().chain(&now.structures);
        for (flow, &discharge) in self.flows.iter_mut().zip(discharges) {
            flow.add(discharge, record.last_dt, time);
        }
        let earlier = std::mem::replace(&mut self.now, now);
        match problem.gauge_every {
            _ if !self.has_columns() => {}
            Some(interval) => self.sample_since(&earlier, interval),
            None => self.sample_now(),
        }
    }

    fn has_columns(&self) -> bool {
        !(self.gauges.is_empty() && self.flows.is_empty())
    }

    /// Samples the latest step, unless that has been done but for rounding.
    fn sample_now(&mut self) {
        if self.has_columns() && self.now.time * (1.0 - SAME_TIME) > self.last_sample_time {
            self.add_sample(self.now.clone());
        }
    }

    /// Samples lie on straight lines between the steps, so that asking for them alters no step.
    fn sample_since(&mut self, earlier: &Sample, interval: f64) {
        loop {
            let (time, now) = (multiple(self.sampled, interval), &self.now);
            if time > now.time * (1.0 + SAME_TIME) {
                return;
            }
            let mut sample = Sample {
                time,
                ..now.clone()
            };
            if time < now.time {
                let back = (now.time - time) / (now.time - earlier.time);
                let columns = [
                    (&mut sample.levels, &earlier.levels),
                    (&mut sample.discharges, &earlier.discharges),
                    (&mut sample.structures, &earlier.structures),
                    (&mut sample.velocities, &earlier.velocities),
                ];
                for (values, earlier) in columns {
                    for (value, earlier) in values.iter_mut().zip(earlier) {
                        *value += back * (earlier - *value);
                    }
                }
            }
            self.sampled += 1;
            self.add_sample(sample);
        }
    }

    fn add_sample(&mut self, sample: Sample) {
        self.last_sample_time = sample.time;
        self.pending.samples.push(sample);
    }
}
