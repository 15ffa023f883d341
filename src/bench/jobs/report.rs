//! What a job printed and wrote, and whether that is right.

use std::collections::BTreeMap;

use marsilea_device::Backend;
use marsilea_io::raster::Raster;
use serde::{Deserialize, Serialize};

use super::inputs::{Flood, Job, Prepared, RAIN_MM_PER_HOUR};
use crate::bench::hydro::UNIT;
use crate::bench::{Conditions, Load, Row};
use crate::provenance::Provenance;
use crate::tuning::middle;
use crate::{Error, Precision, Result};

/// Of the volumes and the peak that are known, relative to each.
const TOLERANCE: f64 = 1e-4;

/// The keys of `marsilea water --json` that the benchmark reads.
#[derive(Deserialize)]
pub(super) struct Report {
    backend: Backend,
    device: String,
    cells: [u32; 2],
    cell_size: [f64; 2],
    time: f64,
    #[serde(flatten)]
    parts: Parts,
    volume: Volume,
    peak_depth: Peak,
    gauges: BTreeMap<String, Gauge>,
    provenance: Provenance,
}

/// Where a job's time went, by its own clock.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Parts {
    pub steps: u64,
    pub reading_seconds: f64,
    pub setup_seconds: f64,
    pub stepping_seconds: f64,
    pub writing_seconds: f64,
    pub total_seconds: f64,
}

#[derive(PartialEq, Deserialize)]
struct Volume {
    initial: f64,
    r#final: f64,
    rain: f64,
    outflow: f64,
}

#[derive(PartialEq, Deserialize)]
struct Peak {
    value: f64,
}

#[derive(Deserialize)]
struct Gauge {
    arrival_time: Option<f64>,
}

impl Report {
    pub fn parse(job: &Job, json: &[u8]) -> Result<Self> {
        serde_json::from_slice(json).map_err(|error| {
            Error::input(
                format!("the output of jobs/{}", job.name),
                None,
                error.to_string(),
            )
        })
    }

    /// Whether the run reached its end with the water that it was given, that water moved as it
    /// must, and the map of greatest depths holds what the summary says.
    pub fn is_right(&self, prepared: &Prepared) -> Result<bool> {
        let is_near = |value: f64, known: f64| (value - known).abs() <= TOLERANCE * known;
        let (job, volume, peak) = (prepared.job, &self.volume, self.peak_depth.value);
        let area = self.cell_count() * self.cell_size[0] * self.cell_size[1];
        let (rain_depth, has_moved) = match job.flood {
            Flood::Dam => (
                0.0,
                self.gauges.values().any(|it| it.arrival_time.is_some()),
            ),
            Flood::Rain | Flood::Levees => {
                let depth = RAIN_MM_PER_HOUR / 1000.0 * job.end_time / 3600.0;
                (depth, volume.outflow > 0.0 && peak > 2.0 * depth)
            }
        };
        let given = prepared.initial_volume + rain_depth * area;
        let keeps_its_water = is_near(volume.initial, prepared.initial_volume)
            && is_near(volume.rain, rain_depth * area)
            && is_near(volume.r#final + volume.outflow, given);

        let map = Raster::read(&prepared.results.join("max_depth.tif"))?;
        let depths = map.statistics();
        let is_mapped = map.frame.cells == self.cells.map(|count| count as usize)
            && depths.nodata_cells == 0
            && depths.max.is_some_and(|deepest| is_near(deepest, peak))
            && (depths.mean).is_some_and(|mean| mean * area >= (1.0 - TOLERANCE) * volume.r#final);
        Ok(self.time == job.end_time && has_moved && keeps_its_water && is_mapped)
    }

    /// A run gives the same bits twice.
    pub fn has_same_result(&self, other: &Self) -> bool {
        (self.parts.steps, &self.volume, &self.peak_depth)
            == (other.parts.steps, &other.volume, &other.peak_depth)
    }

    /// `timings` are those of every run's whole process.
    pub fn into_row(self, job: &Job, precision: Precision, timings: &[f64], verified: bool) -> Row {
        let seconds = middle(timings);
        Row {
            name: format!("jobs/{}", job.name),
            backend: self.backend,
            precision,
            size: self.cell_count() as u64,
            seconds,
            rate: self.cell_count() * self.parts.steps as f64 / 1e9 / seconds,
            unit: UNIT,
            fraction_of_copy: None,
            verified,
            parts: Some(self.parts),
            device: self.device,
            conditions: Conditions::new(timings, Load::default(), self.provenance),
        }
    }

    fn cell_count(&self) -> f64 {
        f64::from(self.cells[0]) * f64::from(self.cells[1])
    }
}
