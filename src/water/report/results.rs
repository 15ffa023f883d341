//! The page of one run, and that of a scenario before it runs.

use std::path::Path;

use marsilea_io::image::Rgb;
use marsilea_io::text::rounded;
use marsilea_io::trace::{Trace, read_traces};
use serde_json::Value;

use super::table::{Cell, Table, amount, area, figure, time};
use super::{Chart, Fact, Line, MapFigure, Maps, Page, Section, inputs};
use crate::water::Scenario;
use crate::water::cell_set::CellSet;
use crate::water::picture::features::Feature;
use crate::water::picture::setup::Setup;
use crate::{Error, Result};

/// Of each table. The files have the rest.
pub(crate) const MOST_CHARTS: usize = 24;
const OF_RESULTS: Rgb = [23, 100, 170];
const OF_INPUTS: Rgb = [0, 130, 120];

/// One of a run's tables of values against time.
pub(crate) struct Recorded {
    /// Its key in the JSON, and the stem of its file.
    pub key: &'static str,
    pub heading: &'static str,
    /// What its values are, and the key of their peak.
    pub quantity: &'static str,
    pub peak: &'static str,
}

#[rustfmt::skip]
pub(crate) const TABLES: [Recorded; 3] = [
    Recorded { key: "gauges", heading: "Gauges", quantity: "level, m", peak: "peak_level" },
    Recorded { key: "sections", heading: "Sections", quantity: "discharge, m³/s", peak: "peak_discharge" },
    Recorded { key: "structures", heading: "Structures", quantity: "discharge, m³/s", peak: "peak_discharge" },
];

/// The first columns of each of `TABLES`.
#[derive(Default)]
pub(crate) struct Traces([Vec<Trace>; 3]);

impl Recorded {
    /// Those of its names, and their entries, in a run's JSON.
    pub fn entries<'a>(
        &self,
        summary: &'a Value,
    ) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        summary[self.key].as_object().into_iter().flatten()
    }

    /// The trace of each name in a folder with this JSON. It is empty where there is none.
    pub fn traces(&self, folder: &Path, summary: &Value, names: &[&String]) -> Result<Vec<Trace>> {
        let place = |name: &&String| self.entries(summary).position(|(own, _)| own == *name);
        let places = Vec::from_iter(names.iter().map(place));
        let columns = Vec::from_iter(places.iter().flatten().copied());
        let end = summary["time"].as_f64().unwrap_or_default();
        let mut read = self.read(folder, &columns, end)?.into_iter();
        let trace = |place: Option<usize>| place.and_then(|_| read.next()).unwrap_or_default();
        Ok(places.into_iter().map(trace).collect())
    }

    /// None if its file is missing, or is a pipe, which cannot be read again.
    fn read(&self, folder: &Path, columns: &[usize], end: f64) -> Result<Vec<Trace>> {
        let path = folder.join(format!("{}.csv", self.key));
        match path.is_file() {
            true => read_traces(&path, columns, end),
            false => Ok(Vec::new()),
        }
    }

    /// Its peaks. Those of a set of events also name the event.
    pub fn table(&self, summary: &Value, end: f64) -> Table {
        let is_level = self.peak == "peak_level";
        let mut headings = match is_level {
            true => vec![
                "Name",
                "Peak level, m",
                "At",
                "Water arrives",
                "Final level, m",
            ],
            false => vec!["Name", "Peak, m³/s", "At", "Volume, m³"],
        };
        let has_speeds = (self.entries(summary)).any(|(_, it)| it["peak_speed"].is_number());
        headings.extend(has_speeds.then_some("Peak speed, m/s"));
        headings.extend(summary.get("events").map(|_| "Governing event"));
        let row = |(name, entry): (&String, &Value)| {
            let (of, name) = (|key: &str| entry[key].as_f64(), name.clone());
            let (peak, at) = (of(self.peak), time(of("peak_time"), end));
            let mut row = match is_level {
                true => vec![
                    name,
                    figure(peak, 3),
                    at,
                    of("arrival_time").map_or("never".to_owned(), |it| time(Some(it), end)),
                    figure(of("final_level"), 3),
                ],
                false => vec![name, amount(peak), at, amount(of("volume"))],
            };
            row.extend(has_speeds.then(|| figure(of("peak_speed"), 3)));
            row.extend(entry["event"].as_str().map(str::to_owned));
            row
        };
        Table::new("", &headings, self.entries(summary).map(row))
    }

    /// Its section, which says so if only some of its `count` columns have charts.
    pub fn section(&self, count: usize) -> Section {
        let mut section = Section::new(self.heading);
        if count > MOST_CHARTS {
            section.text = format!("The first {MOST_CHARTS} of {count} are drawn.");
        }
        section
    }
}

impl Traces {
    /// From the tables in a folder, whose times go up to `end`. A resumed run has its earlier rows
    /// only there.
    pub fn read(folder: &Path, scenario: &Scenario, end: f64) -> Result<Self> {
        let problem = &scenario.problem;
        let counts = [
            problem.gauges.len(),
            problem.sections.len(),
            problem.structures.len(),
        ];
        let mut traces = Self::default();
        for ((table, count), traces) in TABLES.iter().zip(counts).zip(&mut traces.0) {
            *traces = table.read(folder, &Vec::from_iter(0..count.min(MOST_CHARTS)), end)?;
        }
        Ok(traces)
    }
}

/// `summary` is the run's JSON. Its times by the wall clock are left out, so that the same run gives
/// the same page.
pub(crate) fn run_page(
    scenario: &Scenario,
    summary: &Value,
    (maps, nests): (Maps, Vec<MapFigure>),
    traces: Traces,
) -> Page {
    let end = summary["time"].as_f64().unwrap_or_default();
    let mut sections = vec![Section {
        large_maps: maps.large,
        small_maps: maps.small,
        ..Section::new("Maps")
    }];
    sections.push(super::nests::section(scenario, summary, nests));
    for (table, traces) in TABLES.iter().zip(traces.0) {
        let mut section = table.section(table.entries(summary).count());
        let chart = |((name, _), trace): ((&String, _), _)| {
            let colour = OF_RESULTS;
            Chart::new(name, table.quantity, &[Line { trace, colour }])
        };
        section.charts = table
            .entries(summary)
            .zip(traces)
            .filter_map(chart)
            .collect();
        section.tables.push(table.table(summary, end));
        sections.push(section);
    }
    sections.push(breaches(summary, end));
    let mut inputs = inputs::section(scenario, maps.ground);
    inputs.tables.push(how_it_ran(summary));
    sections.extend([forcing(scenario, end), budget(&summary["volume"]), inputs]);

    let peak = |label: &str, key: &str, unit: &str| {
        let (peak, at) = (&summary[key], summary[key]["at"].as_array());
        // To a tenth of a cell, which is a few decimals on a map in degrees.
        let decimals = (1.0 - scenario.site.frame.cell_size[0].log10()).max(0.0) as usize;
        let at = at.map(|at| [0, 1].map(|axis| figure(at[axis].as_f64(), decimals)));
        let place = at
            .map(|[x, y]| format!(", at {x}, {y}"))
            .unwrap_or_default();
        let note = format!("after {}{place}", time(peak["time"].as_f64(), end));
        Some(Fact::new(
            label,
            format!("{} {unit}", rounded(peak["value"].as_f64()?, 3)),
            note,
        ))
    };
    let error = 100.0
        * summary["volume"]["relative_error"]
            .as_f64()
            .unwrap_or_default();
    let error = match error.abs() {
        ..1e-3 => "< 0.001%".to_owned(),
        _ => format!("{}%", rounded(error, 2)),
    };
    let facts = [
        Some(Fact::new(
            "Simulated",
            time(Some(end), end),
            format!("in {} steps", summary["steps"]),
        )),
        peak("Peak depth", "peak_depth", "m"),
        peak("Peak speed", "peak_speed", "m/s"),
        Some(Fact::new(
            "Budget error",
            error,
            "of all the water supplied",
        )),
    ];
    Page {
        kind: "Flood report",
        title: scenario.title(),
        caption: scenario.description.caption.clone(),
        facts: facts.into_iter().flatten().collect(),
        warnings: warnings(summary),
        relief: maps.relief,
        sections,
    }
}

pub(crate) fn setup_page(scenario: &Scenario, setup: &Setup, features: &[Feature]) -> Result<Page> {
    let mut png = Vec::new();
    (setup.plot.canvas.write_png(&mut png)).map_err(|source| Error::io("the picture", source))?;
    let mut map = MapFigure::of_plot("The set-up", &setup.plot, &png, setup.pixels);
    let problem = &scenario.problem;
    let [nx, ny] = problem.cells.map(f64::from);
    map.add_key(
        setup
            .key
            .iter()
            .map(|(colour, text)| (*colour, text.as_str())),
    );
    map.add_features(features);
    map.add_scale(nx * problem.cell_size[0]);
    let ends = scenario.series.iter().map(|it| it.last_time());
    let end = problem.end_time.unwrap_or_else(|| ends.fold(0.0, f64::max));
    let steps = problem.end_step.map(|steps| format!("{steps} steps"));
    let mut limits = (problem.end_time.map(|_| time(Some(end), end)).into_iter()).chain(steps);
    let (first, second) = (limits.next(), limits.next().map(|it| format!("or {it}")));
    let sides = problem.cell_size.map(|it| rounded(it, 3)).join(" × ");
    Ok(Page {
        kind: "Before the run",
        title: scenario.title(),
        caption: scenario.description.caption.clone(),
        facts: vec![
            Fact::new("Cells", amount(Some(nx * ny)), format!("of {sides} m")),
            Fact::new(
                "Area",
                area(problem.area_of(CellSet::whole(problem.cells).runs())),
                "of the whole grid",
            ),
            Fact::new(
                "Ends after",
                first.unwrap_or_default(),
                second.unwrap_or_default(),
            ),
        ],
        warnings: scenario.warnings().to_vec(),
        relief: None,
        sections: vec![
            Section {
                large_maps: vec![map],
                ..Section::new("Map")
            },
            super::nests::section(scenario, &Value::Null, Vec::new()),
            forcing(scenario, end),
            inputs::section(scenario, Some(setup.ground)),
        ],
    })
}

pub(super) fn warnings(summary: &Value) -> Vec<String> {
    let stopped = "It was stopped before its end, so later peaks are missing.";
    let stopped = (summary["finished"] == false).then_some(stopped);
    let told = summary["warnings"].as_array().into_iter().flatten();
    let all = stopped.into_iter().chain(told.filter_map(Value::as_str));
    all.map(str::to_owned).collect()
}

/// The series that change. The table of inputs has the steady ones too.
fn forcing(scenario: &Scenario, end: f64) -> Section {
    let mut section = Section::new(FORCING);
    let changing = scenario.series.iter().filter(|it| it.least != it.peak);
    let charts = changing.take(MOST_CHARTS).filter_map(|series| {
        let (trace, colour) = (series.trace(end), OF_INPUTS);
        Chart::new(
            &series.title(),
            &series.measure(),
            &[Line { trace, colour }],
        )
    });
    section.charts = charts.collect();
    section
}

fn breaches(summary: &Value, end: f64) -> Section {
    let row = |breach: &Value| {
        let [x, y] = [0, 1].map(|axis| breach["at"][axis].as_f64().map(|it| rounded(it, 8)));
        let start = breach["start"].as_f64();
        let start = start.map_or("never".to_owned(), |it| time(Some(it), end));
        vec![x.unwrap_or_default(), y.unwrap_or_default(), start]
    };
    let all = summary["breaches"].as_array().into_iter().flatten();
    Section {
        tables: vec![Table::new("", &["x", "y", "Opens"], all.map(row))],
        ..Section::new("Breaches")
    }
}

pub(super) const FORCING: &str = "Rain, inflows and boundaries";

fn budget(volume: &Value) -> Section {
    let of = |key: &str| volume[key].as_f64().unwrap_or_default();
    let supplied = of("initial") + of("rain") + of("inflow");
    let terms = [
        ("initial", "Water at the start"),
        ("rain", "+ rain"),
        ("inflow", "+ inflow"),
        ("outflow", "− outflow"),
        ("infiltration", "− losses"),
        ("error", "+ rounding error"),
        ("final", "= water at the end"),
    ];
    let row = |(key, name): (&str, &str)| {
        let share = (supplied > 0.0).then(|| 100.0 * of(key) / supplied);
        let bar = Cell {
            bar: share.map(|share| share.abs().min(100.0).round()),
            ..Cell::default()
        };
        vec![
            name.into(),
            amount(Some(of(key))).into(),
            figure(share, 1).into(),
            bar,
        ]
    };
    let headings = ["", "m³", "% of supply", ""];
    Section {
        tables: vec![Table::new("", &headings, terms.into_iter().map(row))],
        ..Section::new("Volume budget")
    }
}

fn how_it_ran(summary: &Value) -> Table {
    let text = |key: &str| summary[key].as_str().unwrap_or_default().to_owned();
    let device = format!("{} ({})", text("device"), text("backend"));
    let rows = [
        ("Scheme", text("scheme")),
        ("Precision", text("precision")),
        ("Device", device),
    ];
    Table::of_pairs("How it was run", rows)
}
