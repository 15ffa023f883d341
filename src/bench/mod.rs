//! Benchmarks. Each checks what it computed, and is set beside the device's measured copy rate.

pub(crate) mod comparison;
mod compute;
mod copy;
pub(crate) mod hydro;
pub(crate) mod jobs;
mod matrix;
mod meter;
pub(crate) mod page;
pub(crate) mod results;
pub(crate) mod scaling;
pub(crate) mod sweep;
pub(crate) mod tables;
pub(crate) mod tune;
#[cfg(feature = "viewer")]
mod view;
mod water;

use std::time::SystemTime;

use marsilea_device::Backend;
use marsilea_io::date::Date;
use serde::Serialize;

use self::meter::{Load, Meter};
use crate::provenance::Provenance;
use crate::tuning::{middle, timings};
use crate::{Device, Precision};

/// Each timing of a short operation repeats it for about this long.
const SECONDS_A_TIMING: f64 = 0.1;

/// The name of the measurement of the copy rate.
pub(crate) const COPY: &str = "copy";

/// One measurement.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Row {
    pub name: String,
    pub backend: Backend,
    pub device: String,
    pub precision: Precision,
    /// A side of a mesh or a matrix, or a vector's elements, or a job's cells; for `copy`, the
    /// bytes copied.
    pub size: u64,
    /// A median.
    pub seconds: f64,
    pub rate: f64,
    pub unit: &'static str,
    /// The bytes that each device reads and writes in a second, over the same for a copy. A whole
    /// job has none.
    pub fraction_of_copy: Option<f64>,
    pub verified: bool,
    /// Only a whole job has them.
    #[serde(flatten)]
    pub parts: Option<jobs::Parts>,
    #[serde(flatten)]
    pub conditions: Conditions,
}

/// How a row was measured.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Conditions {
    pub devices: usize,
    /// The value of `--device` that repeats it.
    pub index: Option<String>,
    /// In weak scaling, the size that one device would have.
    pub size_per_device: Option<u32>,
    /// In the order in which they were taken.
    pub timings: Vec<f64>,
    /// The longest less the shortest, over the median.
    pub spread: Option<f64>,
    pub joules: Option<f64>,
    pub watts: Option<f64>,
    pub clock_mhz: Option<u32>,
    pub celsius: Option<u32>,
    pub date: String,
    pub provenance: Provenance,
}

/// What a suite reports as it goes.
pub(crate) enum Event {
    Measured(Box<Row>),
    LeftOut { name: String, reason: String },
}

/// What all the benchmarks on one device share.
pub(crate) struct Bench {
    device: Device,
    provenance: Provenance,
    precision: Precision,
    /// How many timings a median is taken from.
    count: u32,
    copy: Timing,
    /// Whether every suite is to be run, in about a minute altogether.
    pub is_brief: bool,
}

/// Some work, and how long it took each time.
struct Timing {
    seconds: Vec<f64>,
    /// Read and written by each device.
    bytes: f64,
    verified: bool,
    load: Load,
}

impl From<Row> for Event {
    fn from(row: Row) -> Self {
        Self::Measured(Box::new(row))
    }
}

impl Conditions {
    fn new(timings: &[f64], load: Load, provenance: Provenance) -> Self {
        let median = middle(timings);
        let [least, most] = [f64::min, f64::max].map(|it| timings.iter().copied().fold(median, it));
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self {
            devices: provenance.ranks.unwrap_or(1),
            index: None,
            size_per_device: None,
            timings: timings.to_vec(),
            spread: (timings.len() > 1).then_some((most - least) / median),
            joules: load.watts.map(|watts| watts * median),
            watts: load.watts,
            clock_mhz: load.clock_mhz,
            celsius: load.celsius,
            date: Date::from_1970(now.as_secs() as f64, Some(0)).to_string(),
            provenance,
        }
    }
}

impl Bench {
    /// For the suites that follow.
    pub fn set_precision(&mut self, precision: Precision) {
        self.precision = precision;
    }

    /// Each device's part of what a solver moves.
    fn share(&self, bytes: u64) -> f64 {
        bytes as f64 / self.device.info().ranks as f64
    }

    /// `work` is the amount done in the time, and the unit of its rate.
    fn row(&self, name: &str, size: u64, timing: &Timing, work: (f64, &'static str)) -> Row {
        let (info, seconds) = (self.device.info(), middle(&timing.seconds));
        Row {
            name: name.to_owned(),
            backend: info.backend,
            device: info.name.clone(),
            precision: self.precision,
            size,
            seconds,
            rate: work.0 / seconds,
            unit: work.1,
            fraction_of_copy: Some(timing.bytes_per_second() / self.copy.bytes_per_second()),
            verified: timing.verified,
            parts: None,
            conditions: Conditions::new(&timing.seconds, timing.load, self.provenance.clone()),
        }
    }
}

impl Timing {
    fn bytes_per_second(&self) -> f64 {
        self.bytes / middle(&self.seconds)
    }
}
