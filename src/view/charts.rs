//! What the plots show: the line-out, and the gauges, the discharges and the totals against time.

use std::collections::BTreeMap;

use super::model::{Side, cells_as_vector};
use super::playback::{Live, Playback, Source, TimeSeries};
use super::readback::Readback;
use super::session::Session;

/// A study may have thousands of gauges. A plot draws the first few, and its table has all.
const MOST_LINES: usize = 12;

pub(super) struct Chart {
    pub title: String,
    /// For the name of its file.
    pub key: &'static str,
    pub x_label: String,
    pub lines: Vec<Line>,
    /// How many more there are.
    pub left_out: usize,
    /// The time of the stored frame that is on show.
    pub now: Option<f64>,
}

pub(super) struct Line {
    pub name: String,
    /// In order of x. NaN makes a gap.
    pub points: Vec<[f64; 2]>,
    /// Its place among the colours, which is a gauge's on the map too.
    pub colour: usize,
    pub is_dashed: bool,
}

/// `whole` gives every line and every point, where a picture needs only some.
pub(super) fn all(session: &Session, run: &Playback, whole: bool) -> Vec<Chart> {
    let (kind, gauges) = (session.kind(), &session.setup.settings.gauges);
    let mut charts = Vec::from_iter(run.readback.as_ref().map(|it| line_out(session, run, it)));
    let mut against_time = |title: String, key, series: Vec<(String, usize, bool, &TimeSeries)>| {
        let count = if whole {
            series.len()
        } else {
            series.len().min(MOST_LINES)
        };
        let line = |(name, colour, is_dashed, series): &(String, usize, bool, &TimeSeries)| Line {
            name: name.clone(),
            points: if whole { &series.points } else { &series.shown }.clone(),
            colour: *colour,
            is_dashed: *is_dashed,
        };
        charts.extend((count > 0).then(|| Chart {
            title,
            key,
            x_label: with_unit("time", kind.time_unit.trim()),
            lines: series[..count].iter().map(line).collect(),
            left_out: series.len() - count,
            now: run.time().filter(|_| run.live().is_none()),
        }));
    };
    let at_gauges = format!("{} at the gauges", kind.gauge_quantity.label());
    let through = "Discharge (m³/s)".to_owned();
    match &run.source {
        Source::Live(live) => {
            let (records, names) = (&live.records, gauges.iter().map(|gauge| &gauge.name));
            against_time(at_gauges, "gauges", in_order(names, &records.gauges));
            against_time(
                through,
                "discharges",
                in_order(live.simulation.flows.iter(), &records.flows),
            );
            let totals = kind.totals.iter().zip(&records.totals).enumerate();
            let totals =
                totals.map(|(index, (name, series))| (name.to_string(), index, false, series));
            against_time(
                format!("{} against time", kind.totals_label),
                "totals",
                totals.collect(),
            );
        }
        Source::Stored(review) => {
            let runs = &review.shown.runs;
            for (title, key, is_flow) in
                [(at_gauges, "gauges", false), (through, "discharges", true)]
            {
                let (mut colours, mut lines) = (BTreeMap::new(), Vec::new());
                for (index, run) in runs.iter().enumerate() {
                    for (name, series) in if is_flow { &run.flows } else { &run.levels } {
                        let next = colours.len();
                        let colour = *colours.entry(name).or_insert(next);
                        let name = (review.shown.names())
                            .map_or(name.clone(), |runs| format!("{name}, {}", runs[index]));
                        lines.push((name, colour, index > 0, series));
                    }
                }
                lines.sort_by_key(|(_, colour, ..)| *colour);
                against_time(title, key, lines);
            }
        }
    }
    charts
}

fn in_order<'a>(
    names: impl Iterator<Item = &'a String>,
    all: &'a BTreeMap<String, TimeSeries>,
) -> Vec<(String, usize, bool, &'a TimeSeries)> {
    let line = |(index, name): (usize, &String)| Some((name.clone(), index, false, all.get(name)?));
    names.enumerate().filter_map(line).collect()
}

fn with_unit(name: &str, unit: &str) -> String {
    if unit.is_empty() {
        name.to_owned()
    } else {
        format!("{name} ({unit})")
    }
}

fn line_out(session: &Session, run: &Playback, readback: &Readback) -> Chart {
    let (query, [from, to]) = (&readback.query, readback.query.line);
    let length = f64::from(((to - from) * run.domain.size).length());
    let spacing = length / query.line_grid().len() as f64;
    let along = |values: Vec<f64>| {
        (0..)
            .zip(values)
            .map(|(index, value)| [(f64::from(index) + 0.5) * spacing, value])
            .collect()
    };
    // Dry cells are left out of a plot of the level, where they would dwarf the waves.
    let least = if query.quantity.from_zero { -0.5 } else { 0.0 };
    let mut lines = Vec::new();
    for (colour, (side, samples)) in query.sides.iter().zip(&readback.sides).enumerate() {
        let values = (samples.line.iter()).map(|it| {
            if it.depth > least {
                it.value.into()
            } else {
                f64::NAN
            }
        });
        lines.push(Line {
            name: session
                .name_of(*side)
                .unwrap_or_else(|| query.quantity.name.to_lowercase()),
            points: along(values.collect()),
            colour,
            is_dashed: *side == Side::Second,
        });
    }
    lines.extend(
        run.live()
            .and_then(|live| exact(live, run, readback))
            .map(|values| Line {
                name: "exact".to_owned(),
                points: along(values),
                colour: 1,
                is_dashed: true,
            }),
    );
    let place = match session.appearance.line {
        Some(_) => "along the line",
        None => "across the middle",
    };
    Chart {
        title: format!("{} {place}", query.quantity.label()),
        key: "line",
        x_label: with_unit(
            "distance",
            if session.kind().has_terrain { "m" } else { "" },
        ),
        lines,
        left_out: 0,
        now: None,
    }
}

/// At the centres of the cells that the line-out has sampled.
fn exact(live: &Live, run: &Playback, readback: &Readback) -> Option<Vec<f64>> {
    let (simulation, query) = (&live.simulation, &readback.query);
    let exact = (simulation.exact.as_ref())
        .filter(|_| live.in_force.edits.is_empty() && readback.time > 0.0)?;
    let centre =
        |cell| (cells_as_vector(cell) + 0.5 * cells_as_vector([1; 2])) / cells_as_vector(run.cells);
    let points = query
        .line_grid()
        .cells(run.cells)
        .map(|cell| run.domain.coordinates(centre(cell)));
    exact(
        &simulation.run,
        query.quantity.code,
        readback.time,
        &Vec::from_iter(points),
    )
}
