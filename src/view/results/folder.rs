//! A flood's folder of results: its frames, its maps, its tables and its summary.

use marsilea_io::table::{is_table, read_columns};
use serde_json::Value;

use super::maps::{self, Map};
use super::{Results, netcdf};
use crate::view::model::{Gauge, Quantity, water};
use crate::view::platform::Input;
use crate::view::playback::TimeSeries;
use crate::{Error, Result};

pub const FIELDS: &str = "fields.nc";
pub const SUMMARY: &str = "summary.json";

/// Whatever of a run lies beside one of its files.
pub async fn open(file: &Input) -> Result<Results> {
    let of_map = |it: &'static Quantity| Some((it, file.beside(&format!("{}.tif", it.key))?));
    let maps: Vec<_> = maps::QUANTITIES.iter().filter_map(of_map).collect();
    let mut results = match (file.beside(FIELDS), maps.first()) {
        (Some(fields), _) => netcdf::open(&fields).await?,
        (None, Some((_, map))) => {
            let dataset = maps::dataset(map).await?;
            Results::new(map, &water::KIND, dataset.frame, dataset.crs)?
        }
        (None, None) => {
            let cause = "there is no fields.nc and no map beside it; open one run's results, such as the folder of one event";
            return Err(Error::input(file.name(), None, cause));
        }
    };
    if !results.kind.has_terrain {
        return Ok(results);
    }
    results.name = file.folder_name().unwrap_or(results.name);
    results.maps = (maps
        .into_iter()
        .map(|(quantity, file)| Map::in_file(quantity, file)))
    .collect();
    results.levels = table(file, "gauges.csv").await?;
    results.flows = table(file, "sections.csv").await?;
    results.flows.extend(table(file, "structures.csv").await?);
    if let Some(file) = file.beside(SUMMARY) {
        let damaged = |error| Error::input(file.name(), None, format!("it is damaged: {error}"));
        let summary = serde_json::from_str(&file.text().await?).map_err(damaged)?;
        take_summary(&mut results, &summary);
    }
    Ok(results)
}

async fn table(beside: &Input, name: &str) -> Result<Vec<(String, TimeSeries)>> {
    let Some(file) = beside.beside(name) else {
        return Ok(Vec::new());
    };
    // A user's own observations may have that name.
    let bytes = Some(file.whole().await?).filter(|bytes| is_table(bytes));
    let columns = bytes.map_or(Ok(Vec::new()), |bytes| read_columns(&file.name(), &bytes))?;
    let count = columns.len();
    let series = |(name, points)| (name, TimeSeries::of(points, count));
    Ok(columns.into_iter().map(series).collect())
}

fn take_summary(results: &mut Results, summary: &Value) {
    let pair = |value: &Value| Some([value[0].as_f64()?, value[1].as_f64()?]);
    if pair(&summary["cells"]) != Some(results.cells().map(f64::from)) {
        return;
    }
    let wet_depth = summary["wet_depth"].as_f64().filter(|depth| *depth >= 0.0);
    results.wet_depth = wet_depth.unwrap_or(results.wet_depth);
    if let Some(size) = pair(&summary["cell_size"]).filter(|[dx, dy]| dx.min(*dy) > 0.0) {
        results.metres = [0, 1].map(|axis| size[axis] / results.frame.cell_size[axis]);
    }
    let gauges = summary["gauges"].as_object().into_iter().flatten();
    let gauge = |(name, entry): (&String, &Value)| {
        Some(Gauge {
            name: name.clone(),
            at: pair(&entry["at"])?,
        })
    };
    results.gauges = gauges.filter_map(gauge).collect();
}
