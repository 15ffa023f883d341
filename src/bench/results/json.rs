//! What `bench`, `hydro` and `water` print with `--json`, in this release or an earlier one.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::deck_run::DeckRun;
use super::{Measurement, PLAUSIBLE, Platform, Problem};
use crate::bench::hydro::UNIT;
use crate::provenance::Provenance;
use crate::{Error, Result};

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Positive(f64);

#[derive(Deserialize)]
#[serde(expecting = "a row of `marsilea bench`")]
struct Row {
    seconds: Positive,
    name: String,
    precision: String,
    size: u64,
    /// Null for a figure that others have published.
    #[serde(deserialize_with = "Option::deserialize")]
    verified: Option<bool>,
    /// Only a shipped result of another program has this.
    port: Option<String>,
    backend: Option<String>,
    device: String,
    rate: Positive,
    unit: String,
    devices: Option<usize>,
    index: Option<String>,
    size_per_device: Option<u32>,
    #[serde(default)]
    timings: Vec<Positive>,
    joules: Option<f64>,
    clock_mhz: Option<u32>,
    celsius: Option<u32>,
    date: Option<String>,
    #[serde(default)]
    provenance: Provenance,
}

/// Of either solver.
#[derive(Deserialize)]
struct Run {
    seconds: Positive,
    backend: String,
    device: String,
    precision: String,
    cells: [u32; 2],
    devices: usize,
    steps: u64,
    time: f64,
    arithmetic: Option<String>,
    kinetic_energy: Option<f64>,
    test: Option<Test>,
    scheme: Option<String>,
    /// A number for a deck, and a budget for a flood.
    volume: serde_json::Value,
    #[serde(default)]
    provenance: Provenance,
}

#[derive(Deserialize)]
struct Test {
    problem: u64,
    passed: bool,
}

/// The text may hold several values, one after another.
pub(super) fn read(file: &str, text: &str) -> Result<Vec<Measurement>> {
    let (mut measurements, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].trim_start().chars().next() {
        if first == '{' {
            measurements.push(next::<Run>(file, text, &mut start)?.into());
        } else {
            let rows: Vec<Row> = next(file, text, &mut start)?;
            measurements.extend(rows.into_iter().map(Measurement::from));
        }
    }
    Ok(measurements)
}

/// The value at `start`, which is moved past it.
fn next<T: DeserializeOwned>(file: &str, text: &str, start: &mut usize) -> Result<T> {
    let (before, rest) = text.split_at(*start);
    let mut values = serde_json::Deserializer::from_str(rest).into_iter();
    let value = values.next();
    *start += values.byte_offset();
    let value = value.ok_or_else(|| Error::input(file, None, "it ends too soon"))?;
    value.map_err(|error| {
        let (message, line) = (error.to_string(), error.line());
        let cause = (message.rsplit_once(" at line ")).map_or(&*message, |(cause, _)| cause);
        Error::input(
            file,
            Some(before.matches('\n').count() + line),
            format!("{cause}; it must be the JSON of `marsilea bench`, `hydro` or `water`"),
        )
    })
}

impl TryFrom<f64> for Positive {
    type Error = String;

    fn try_from(value: f64) -> std::result::Result<Self, String> {
        let fault = || format!("a time or a rate cannot be {value:?}");
        (PLAUSIBLE.contains(&value))
            .then_some(Self(value))
            .ok_or_else(fault)
    }
}

impl From<Row> for Measurement {
    fn from(row: Row) -> Self {
        let timings = match row.timings.is_empty() {
            true => vec![row.seconds.0],
            false => row.timings.iter().map(|it| it.0).collect(),
        };
        let is_our_hydro = row.port.is_none() && row.name.starts_with("hydro/");
        Self {
            problem: Problem {
                name: row.name,
                precision: row.precision,
                size: row.size,
                size_per_device: row.size_per_device,
            },
            platform: Platform {
                port: row.port,
                backend: row.backend,
                device: Some(row.device),
                devices: row.devices.unwrap_or(1).max(1),
                index: row.index,
                arithmetic: is_our_hydro.then(|| "fast".to_owned()),
                provenance: row.provenance,
            },
            timings,
            work: Some(row.rate.0 * row.seconds.0),
            unit: row.unit,
            verified: row.verified,
            answer: None,
            joules: row.joules,
            clock_mhz: row.clock_mhz,
            celsius: row.celsius,
            date: row.date,
        }
    }
}

impl From<Run> for Measurement {
    fn from(run: Run) -> Self {
        let platform = Platform {
            port: None,
            backend: Some(run.backend),
            device: Some(run.device),
            devices: run.devices.max(1),
            index: None,
            arithmetic: run.arithmetic,
            provenance: run.provenance,
        };
        let Some(scheme) = run.scheme else {
            let run = DeckRun {
                cells: run.cells,
                steps: run.steps,
                kinetic_energy: run.kinetic_energy.unwrap_or(f64::NAN),
                verdict: run.test.map(|test| (test.problem, test.passed)),
                precision: run.precision,
                seconds: run.seconds.0,
            };
            return run.measured_on(platform);
        };
        let [nx, ny] = run.cells;
        Self {
            problem: Problem {
                // A flood's steps depend on rounding, so its end names it.
                name: format!("water/{scheme}/{nx}x{ny}/{:.3}s", run.time),
                precision: run.precision,
                size: nx.into(),
                size_per_device: None,
            },
            platform,
            timings: vec![run.seconds.0],
            work: Some(f64::from(nx) * f64::from(ny) * run.steps as f64 / 1e9),
            unit: UNIT.to_owned(),
            answer: run.volume["final"].as_f64(),
            ..Self::default()
        }
    }
}
