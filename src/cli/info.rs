//! `marsilea info`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::Args;
use marsilea_io::checkpoint::{self, Reader};
use marsilea_io::raster::{self, Dataset, Doubt, Frame, OpenOptions, Quantity, Statistics};
use marsilea_io::text::{printable, rounded};
use serde_json::{Value, json};

use super::{Status, console, hydro, water};
use crate::hydro::{Deck, field_bytes};
use crate::run::{options_for, preview};
use crate::water::scenario::in_event;
use crate::water::{EventSet, Options, Scenario, Solver, Study};
use crate::{Error, Precision, Result};

/// The boundaries of a larger grid would take too long to check, and wait for its run.
const MOST_CELLS_CHECKED: u64 = 1 << 27;

#[derive(Args)]
pub(super) struct Arguments {
    /// A raster, a checkpoint, a deck, a scenario (.toml), or a name from `marsilea examples`
    file: PathBuf,

    /// The grid to describe, of a NetCDF file that has several
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,

    /// Describe only some of a scenario's events: those with a value, as in aep=1pc, or one by name
    #[arg(long, value_name = "KEY=VALUE")]
    event: Vec<String>,

    /// Draw a scenario's set-up: its relief, boundaries, inflows, gauges, sections and structures
    #[arg(long, value_name = "FILE.png")]
    image: Option<PathBuf>,

    /// Write that drawing in a page, with the scenario's inputs as they are understood
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

/// The same facts, for programs and for people.
struct Description {
    json: Value,
    lines: Vec<(&'static str, String)>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let path = &arguments.file;
    let (image, report) = (arguments.image.as_deref(), arguments.report.as_deref());
    let is_drawn = image.or(report).is_some();
    if is_drawn && !water::is_scenario(path) {
        let cause = "only a scenario has a set-up for `--image` or `--report` to draw";
        return Err(Error::input(path.display().to_string(), None, cause));
    }
    let description = if checkpoint::is_checkpoint(path) {
        describe_checkpoint(path)?
    } else if raster::is_raster(path) {
        let options = OpenOptions {
            variable: arguments.variable.clone(),
            // Values that a run would ask about are shown as they are.
            nodata: Some(f64::NAN),
            crs: None,
            ..OpenOptions::default()
        };
        describe_raster(&Dataset::open(path, &options)?)?
    } else if water::is_scenario(path) {
        match water::load_study(path, &arguments.event)? {
            // It is drawn first, since the picture may show why a boundary is refused.
            Study::Single(scenario) => {
                preview(&scenario, image, report)?;
                describe_scenario(&scenario)?
            }
            Study::Events(events) => {
                if let Some(first) = events.names().next().filter(|_| is_drawn) {
                    preview(&events.scenario(first)?, image, report)?;
                }
                describe_events(&events)?
            }
        }
    } else if is_series(path) {
        let cause = "a series is read by the scenario that names it, which says what it measures; \
                     run `marsilea info` on that scenario";
        return Err(Error::input(path.display().to_string(), None, cause));
    } else {
        describe_deck(&hydro::load(Some(path))?)
    };
    if arguments.json {
        console::print_json(&description.json)?;
    } else {
        for (label, text) in description.lines {
            console::print(format!("{:<12}{text}", format!("{label}:")))?;
        }
    }
    Ok(Status::Done)
}

fn is_series(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    path.is_file() && (extension == "csv" || extension == "tsv")
}

fn describe_raster(dataset: &Dataset) -> Result<Description> {
    let (frame, (statistics, notices)) = (dataset.frame, dataset.statistics()?);
    for note in notices.into_iter().chain(conversions(dataset, statistics)) {
        console::tell(format!("note: {note}"));
    }
    let [nx, ny] = frame.cells;
    let [dx, dy] = frame.cell_size.map(tidy);
    let values = match statistics.map(|it| (it.min, it.max, it.mean)) {
        Some((Some(min), Some(max), Some(mean))) => {
            format!("{min} to {max}, mean {}", rounded(mean, 6))
        }
        Some(_) => "none".to_owned(),
        None => "too many to look through".to_owned(),
    };
    let unit =
        (dataset.unit.as_ref()).map_or_else(String::new, |it| format!(", in {}", printable(it)));
    let nodata = statistics.map(|it| format!(", of which {} have no data", it.nodata_cells));
    Ok(Description {
        json: json!({
            "kind": "raster",
            "cells": frame.cells,
            "cell_size": frame.cell_size,
            "edges": frame.edges(),
            "crs": (!dataset.crs.is_none()).then(|| dataset.crs.name()),
            "nodata_cells": statistics.map(|it| it.nodata_cells),
            "min": statistics.and_then(|it| it.min),
            "max": statistics.and_then(|it| it.max),
            "mean": statistics.and_then(|it| it.mean),
        }),
        lines: vec![
            ("Raster", dataset.name.clone()),
            (
                "Cells",
                format!("{nx} x {ny}{}", nodata.unwrap_or_default()),
            ),
            ("Cell size", format!("{dx} x {dy}")),
            ("Edges", edges(&frame)),
            ("CRS", dataset.crs.name()),
            ("Values", values + &unit),
        ],
    })
}

/// What a run would make of a raster as its bed, or why it would refuse it.
fn conversions(dataset: &Dataset, statistics: Option<Statistics>) -> impl Iterator<Item = String> {
    let named = |text: &str| format!("{}: {text}", dataset.name);
    let doubted = |it: Doubt| {
        named(&format!(
            "{}; a scenario must give its `{}`",
            it.cause,
            it.settings.join("` or `")
        ))
    };
    let cells = dataset.ground_scale(&dataset.frame);
    let cells = cells.map_or_else(|error| Some(error.to_string()), |(_, notice)| notice);
    let degrees = statistics.and_then(|it| dataset.check_degrees(&it).err().map(doubted));
    let heights = match dataset.value_scale(Quantity::Elevation, &dataset.crs) {
        Ok((_, notice)) => notice,
        // With some other unit, it is no bed.
        Err(doubt) => dataset.unit.is_none().then(|| doubted(doubt)),
    };
    let depths = (dataset.measures_depth())
        .then(|| named("it measures depth, and is turned over as a bed or a level"));
    [cells, degrees, heights, depths].into_iter().flatten()
}

fn describe_deck(deck: &Deck) -> Description {
    console::warn(deck.warnings());
    let (problem, test_problem) = (&deck.problem, deck.reporting.test_problem);
    let ([nx, ny], [x0, y0], [x1, y1]) = (problem.cells, problem.lower, problem.upper);
    let [double, single] =
        [Precision::F64, Precision::F32].map(|precision| field_bytes(problem, precision));
    let mut lines = vec![
        ("Deck", deck.name.clone()),
        (
            "Cells",
            format!("{nx} x {ny}, from ({x0}, {y0}) to ({x1}, {y1})"),
        ),
        ("States", problem.states.len().to_string()),
        (
            "Ends",
            format!("at time {} or step {}", problem.end_time, problem.end_step),
        ),
        (
            "Memory",
            format!("{} in f64, {} in f32", size(double), size(single)),
        ),
    ];
    lines.extend((problem.physics.is_general).then(|| ("Physics", problem.physics.describe())));
    lines.extend((test_problem != 0).then(|| ("Test", format!("problem {test_problem}"))));
    Description {
        json: json!({
            "kind": "deck",
            "cells": problem.cells,
            "cell_size": problem.spacing(),
            "edges": [x0, y0, x1, y1],
            "states": problem.states.len(),
            "end_time": problem.end_time,
            "end_step": problem.end_step,
            "test_problem": (test_problem != 0).then_some(test_problem),
            "device_bytes": { "f64": double, "f32": single },
        }),
        lines,
    }
}

/// Checks every event. People are shown the first in full, and the series of each.
fn describe_events(events: &EventSet) -> Result<Description> {
    let (mut lines, mut each, mut told) = (Vec::new(), Vec::new(), HashSet::new());
    for name in events.names() {
        let scenario = events.scenario(name)?;
        let warnings = scenario.warnings().iter();
        console::warn(warnings.filter(|warning| told.insert((*warning).clone())));
        let mut own = describe_scenario(&scenario).map_err(|error| in_event(name, error))?;
        let is_varying = |(label, _): &mut (&str, String)| ["Ends", "Series"].contains(label);
        let varying: Vec<_> = own.lines.extract_if(.., is_varying).collect();
        if lines.is_empty() {
            lines = own.lines;
            lines.push(("Events", events.names().len().to_string()));
        }
        lines.push(("Event", name.to_owned()));
        lines.extend(varying);
        own.json["event"] = json!(scenario.event);
        each.push(own.json);
    }
    let json = json!({ "kind": "events", "events": each });
    Ok(Description { json, lines })
}

fn describe_scenario(scenario: &Scenario) -> Result<Description> {
    let (problem, site) = (&scenario.problem, &scenario.site);
    let [nx, ny] = scenario.cells().map(u64::from);
    if problem.has_raster_bed && nx * ny <= MOST_CELLS_CHECKED {
        Solver::check_boundaries(problem)?;
    }
    let [double, single] = [Precision::F64, Precision::F32]
        .map(|precision| Options {
            precision,
            ..Options::default()
        })
        .map(|options| Solver::bytes_needed(problem, &options_for(scenario, options)));
    let time = problem.end_time.map(|time| format!("time {time} s"));
    let step = problem.end_step.map(|step| format!("step {step}"));
    let ends: Vec<_> = time.into_iter().chain(step).collect();
    let (gauges, sections) = (problem.gauges.len(), problem.sections.len());
    let mut lines = vec![
        ("Scenario", scenario.name.clone()),
        ("Grid", water::outline(scenario)),
        ("Edges", edges(&site.frame)),
        ("CRS", site.crs.name()),
        ("Ends", format!("at {}", ends.join(" or "))),
        ("Gauges", gauges.to_string()),
        ("Sections", sections.to_string()),
        (
            "Memory",
            format!("{} in f32, {} in f64", size(single), size(double)),
        ),
    ];
    lines.extend(scenario.start().map(|start| ("Start", start.to_string())));
    lines.extend(scenario.earthquake().map(|it| ("Earthquake", it)));
    lines.extend(
        problem
            .weather
            .as_ref()
            .map(|it| ("Weather", it.to_string())),
    );
    lines.extend(scenario.series.iter().map(|it| ("Series", it.to_string())));
    lines.extend(scenario.nests().map(|it| ("Nest", water::nest_outline(it))));
    let nest_entry = |nest: &Scenario| {
        let entry = json!({
            "parent": nest.problem.nesting.as_ref().map(|it| &it.parent),
            "cells": nest.cells(),
            "cell_size": nest.cell_size(),
            "edges": nest.site.frame.edges(),
            "gauges": nest.gauges().len(),
        });
        (nest.problem.nest_name().to_owned(), entry)
    };
    Ok(Description {
        json: json!({
            "kind": "scenario",
            "scheme": problem.scheme,
            "cells": problem.cells,
            "cell_size": problem.cell_size,
            "edges": site.frame.edges(),
            "crs": (!site.crs.is_none()).then(|| site.crs.name()),
            "end_time": problem.end_time,
            "end_step": problem.end_step,
            "gauges": gauges,
            "sections": sections,
            "start": scenario.start().map(|start| start.to_string()),
            "series": scenario.series,
            "moment_magnitude": scenario.magnitude(),
            "rupture_end": scenario.rupture_end(),
            "nests": serde_json::Map::from_iter(scenario.nests().map(nest_entry)),
            "device_bytes": { "f64": double, "f32": single },
        }),
        lines,
    })
}

/// It reads the whole file, and so refuses one that is damaged anywhere.
fn describe_checkpoint(path: &Path) -> Result<Description> {
    let mut reader = Reader::open(path)?;
    reader.finish()?;
    let (header, problem) = (&reader.header, &reader.header.problem);
    let ([nx, ny], precision) = (problem.cells, crate::grid::precision_of(header.precision));
    let memory = header.device_bytes;
    let lines = [
        ("Checkpoint", format!("{}, intact", path.display())),
        (
            "Run",
            format!("marsilea {} {}", problem.solver, problem.input),
        ),
        ("Cells", format!("{nx} x {ny}, in {precision}")),
        (
            "Reached",
            format!("step {}, time {}", header.step, rounded(header.time, 6)),
        ),
        (
            "Took",
            format!("{} s on {}", rounded(header.seconds, 3), header.device),
        ),
        ("Written by", header.program.clone()),
        ("Memory", size(memory)),
    ];
    Ok(Description {
        json: json!({
            "kind": "checkpoint",
            "version": reader.version,
            "solver": problem.solver,
            "input": problem.input,
            "cells": problem.cells,
            "precision": precision,
            "steps": header.step,
            "time": header.time,
            "seconds": header.seconds,
            "device": header.device,
            "program": header.program,
            "device_bytes": { precision.name(): memory },
        }),
        lines: lines.map(|(label, text)| (label, printable(&text))).into(),
    })
}

fn edges(frame: &Frame) -> String {
    let [west, south, east, north] = frame.edges().map(tidy);
    format!("west {west}, south {south}, east {east}, north {north}")
}

/// Without the last digits, which are rounding.
fn tidy(value: f64) -> f64 {
    format!("{value:.12e}").parse().unwrap_or(value)
}

fn size(bytes: u64) -> String {
    // What would be rounded up to 1024 goes in the next unit.
    let power = (bytes.saturating_add(bytes / 2047).max(1).ilog(1024) as usize).min(4);
    let unit = ["bytes", "KiB", "MiB", "GiB", "TiB"][power];
    format!(
        "{} {unit}",
        rounded(bytes as f64 / 1024f64.powi(power as i32), 3)
    )
}
