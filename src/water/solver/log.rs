//! What the host makes of the device's records: the budget, and the gauges' and sections' histories.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::ground::{Ground, row_of};
use super::marks::Marks;
use super::peaks::Peak;
use super::shared::{DRY, Progress};
use crate::water::problem::Problem;
use crate::{Error, Result};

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
    /// Through the edges, and from inflows.
    pub inflow: f64,
    /// Through the edges, into pumps, and into cells with no data.
    pub outflow: f64,
    /// Into the soil.
    pub infiltration: f64,
}

/// What a gauge has seen, over every step. A dry gauge reads its bed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GaugeSummary {
    /// The highest level.
    pub peak_level: f64,
    /// When that was first reached.
    pub peak_time: f64,
    /// When the depth first exceeded the scenario's `wet_depth`, if it has.
    pub arrival_time: Option<f64>,
    /// The level after the last step.
    pub final_level: f64,
}

/// The gauges' levels and the sections' discharges at one time.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sample {
    pub time: f64,
    pub levels: Vec<f64>,
    pub discharges: Vec<f64>,
}

/// What has happened since the last batch.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub steps: Vec<Step>,
    pub samples: Vec<Sample>,
    /// The device rests at the start, at a frame's time or at the end.
    pub frame_due: bool,
}

pub(super) struct Log {
    pub latest: Step,
    pub initial_volume: f64,
    /// The area that the rain falls on, weighted by its pattern.
    pub rain_area: f64,
    pub gauges: Vec<GaugeSummary>,
    pub gauge_beds: Vec<f64>,
    /// Of the depth and the speed, if they are followed.
    pub peaks: Option<[Peak; 2]>,
    /// The budget's error in a checkpoint of version 1 that the run went on from.
    pub inherited_error: f64,
    /// The readings that make each gauge's depth and each section's discharge.
    gauge_readings: Vec<Range<usize>>,
    sections: Vec<Range<usize>>,
    wet_depth: f64,
    /// After the latest step.
    now: Sample,
    /// The samples taken at multiples of `gauge_every`.
    sampled: u64,
    last_sample_time: f64,
    /// What the caller has yet to be told.
    pub news: Batch,
}

/// What a checkpoint keeps of the log.
#[derive(Serialize, Deserialize)]
pub(super) struct Account {
    initial_volume: f64,
    budget: Budget,
    gauges: Vec<GaugeSummary>,
    /// The sections' latest.
    discharges: Vec<f64>,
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
        marks: &Marks,
        keeps_peaks: bool,
    ) -> Result<Self> {
        let beds = problem
            .gauges
            .iter()
            .zip(&marks.gauges)
            .map(|(gauge, readings)| {
                let [column, row] = marks.readings[readings.start][0].cell;
                match row_of(&problem.bed, problem, row)[column as usize] {
                    bed if bed.is_nan() => Err(Error::Usage(format!(
                        "the gauge `{}` is where the bed has no data",
                        gauge.name
                    ))),
                    bed => Ok(ground.encoding.as_stored(bed)),
                }
            });
        let unseen = GaugeSummary {
            peak_level: f64::NEG_INFINITY,
            peak_time: 0.0,
            arrival_time: None,
            final_level: 0.0,
        };
        let nothing = Peak {
            time: Some(0.0),
            ..Peak::default()
        };
        Ok(Self {
            latest: Step::default(),
            initial_volume: 0.0,
            rain_area: 0.0,
            gauges: vec![unseen; problem.gauges.len()],
            gauge_beds: beds.collect::<Result<_>>()?,
            peaks: keeps_peaks.then_some([nothing; 2]),
            inherited_error: 0.0,
            gauge_readings: marks.gauges.clone(),
            sections: marks.sections.clone(),
            wet_depth: ground.encoding.rounded(problem.wet_depth),
            now: Sample::default(),
            sampled: 0,
            last_sample_time: f64::NEG_INFINITY,
            news: Batch::default(),
        })
    }

    pub fn account(&self) -> Account {
        Account {
            initial_volume: self.initial_volume,
            budget: self.latest.budget,
            gauges: self.gauges.clone(),
            discharges: self.now.discharges.clone(),
            samples: self.sampled,
            last_sample_time: Some(self.last_sample_time).filter(|time| time.is_finite()),
            peaks: self.peaks,
            inherited_error: self.inherited_error,
        }
    }

    /// Goes on from the account after a step. False if it is of other gauges or sections.
    pub fn restore(&mut self, account: Account, number: u64, dt: f64, time: f64) -> bool {
        let fits = account.gauges.len() == self.gauges.len()
            && account.discharges.len() == self.sections.len();
        self.latest = Step {
            number,
            dt,
            time,
            budget: account.budget,
        };
        self.now = Sample {
            time,
            levels: (account.gauges.iter().map(|gauge| gauge.final_level)).collect(),
            discharges: account.discharges,
        };
        (self.initial_volume, self.gauges) = (account.initial_volume, account.gauges);
        (self.peaks, self.inherited_error) = (account.peaks, account.inherited_error);
        self.sampled = account.samples;
        self.last_sample_time = account.last_sample_time.unwrap_or(f64::NEG_INFINITY);
        self.news = Batch::default();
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
        let time = record.time[0];
        // A step of no length only surveys the state.
        if record.last_dt > 0.0 {
            let Step {
                number, mut budget, ..
            } = self.latest;
            let [inflow, outflow, soaked, _] =
                record.budget.map(|depth| depth * problem.cell_area());
            budget.rain += (record.rainfall[0] - before.rainfall[0]) * self.rain_area;
            budget.inflow += inflow;
            budget.outflow += outflow;
            budget.infiltration += soaked;
            self.latest = Step {
                number: number + 1,
                dt: record.last_dt,
                time,
                budget,
            };
            self.news.steps.push(self.latest);
        }

        for (peak, value) in self.peaks.iter_mut().flatten().zip(record.peaks) {
            if value > peak.value {
                (peak.value, peak.time) = (value, Some(time));
            }
        }
        let total = |pieces: &Range<usize>| {
            readings[pieces.clone()]
                .iter()
                .fold(0.0, |sum, piece| sum + piece)
        };
        let depths = self.gauge_readings.iter().map(total);
        for ((gauge, bed), depth) in self.gauges.iter_mut().zip(&self.gauge_beds).zip(depths) {
            gauge.final_level = if depth > DRY { bed + depth } else { *bed };
            if gauge.final_level > gauge.peak_level {
                (gauge.peak_level, gauge.peak_time) = (gauge.final_level, time);
            }
            if depth > self.wet_depth {
                gauge.arrival_time.get_or_insert(time);
            }
        }
        let now = Sample {
            time,
            levels: self.gauges.iter().map(|gauge| gauge.final_level).collect(),
            discharges: self.sections.iter().map(total).collect(),
        };
        let earlier = std::mem::replace(&mut self.now, now);
        match problem.gauge_every {
            _ if self.gauges.is_empty() && self.sections.is_empty() => {}
            Some(interval) => self.sample_since(&earlier, interval),
            None => self.sample_now(),
        }
    }

    /// Samples the latest step, unless that has been done but for rounding.
    pub fn sample_now(&mut self) {
        let watches = !(self.gauges.is_empty() && self.sections.is_empty());
        if watches && self.now.time * (1.0 - 1e-12) > self.last_sample_time {
            self.tell(self.now.clone());
        }
    }

    /// Samples lie on straight lines between the steps, so that asking for them alters no step.
    fn sample_since(&mut self, earlier: &Sample, interval: f64) {
        loop {
            let (time, now) = (multiple(self.sampled, interval), &self.now);
            if time > now.time * (1.0 + 1e-12) {
                return;
            }
            let mut sample = Sample {
                time,
                ..now.clone()
            };
            if time < now.time {
                let back = (now.time - time) / (now.time - earlier.time);
                let values = sample.levels.iter_mut().chain(&mut sample.discharges);
                for (value, earlier) in values.zip(earlier.levels.iter().chain(&earlier.discharges))
                {
                    *value += back * (earlier - *value);
                }
            }
            self.sampled += 1;
            self.tell(sample);
        }
    }

    fn tell(&mut self, sample: Sample) {
        self.last_sample_time = sample.time;
        self.news.samples.push(sample);
    }
}
