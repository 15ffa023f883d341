//! What drives the flow from outside: boundaries, rain and inflows, and their series.

use std::collections::HashMap;
use std::ops::Range;

use super::description::{Condition, Description, EDGES, Kind, Stretch, Temporal};
use super::document::Bounds;
use super::limits::{FLOW, HEIGHT, INWARD_FLOW, RAIN};
use super::resolve::{MM_PER_HOUR, Resolver};
use super::site::{Site, extent};
use crate::io::series::{Quantity, align};
use crate::water::Series;
use crate::water::problem::{Boundary, Inflow, Problem, Span};
use crate::{Error, Result};

/// Every series of a scenario, by the path of its key.
type AllSeries = HashMap<String, Series>;

const RAIN_PATH: &str = "rain.mm_per_hour";

fn stretch_path(edge: usize, index: usize) -> String {
    format!("boundary.{}.{index}", EDGES[edge])
}

/// Every stretch of boundary, with its edge and its path.
pub(super) fn stretches(
    description: &Description,
) -> impl Iterator<Item = (usize, String, &Stretch)> {
    let edges = description.boundary.iter().enumerate();
    edges.flat_map(|(edge, stretches)| {
        let stretches = stretches.iter().enumerate();
        stretches.map(move |(index, stretch)| (edge, stretch_path(edge, index), stretch))
    })
}

fn temporals(description: &Description) -> Vec<(String, &Temporal, Quantity, Bounds)> {
    let mut all = Vec::new();
    for (_, path, stretch) in stretches(description) {
        match &stretch.condition {
            Condition::Plain { .. } => {}
            Condition::Level { level, .. } => all.push((path, level, Quantity::Level, HEIGHT)),
            Condition::Discharge { discharge } => {
                all.push((path, discharge, Quantity::Discharge, INWARD_FLOW));
            }
        }
    }
    for (index, inflow) in description.inflow.iter().enumerate() {
        let path = format!("inflow.{index}.discharge");
        all.push((path, &inflow.discharge, Quantity::Discharge, FLOW));
    }
    let rain = description.rain.mm_per_hour.iter();
    all.extend(rain.map(|rain| (RAIN_PATH.to_owned(), rain, Quantity::Rain, RAIN)));
    all
}

impl Resolver<'_> {
    pub(super) fn forcing(&mut self, site: &Site, problem: &mut Problem) -> Result<()> {
        let description = self.description;
        let mut series = self.series()?;
        let mut take = |path: &str| series.remove(path).unwrap_or(Series::constant(0.0));
        problem.rain = take(RAIN_PATH);
        (problem.rain.points.iter_mut()).for_each(|[_, rate]| *rate *= MM_PER_HOUR);

        for (index, inflow) in description.inflow.iter().enumerate() {
            let at = self.on_ground(
                site,
                problem,
                &format!("inflow.{index}.at"),
                "the inflow",
                inflow.at,
            )?;
            problem.inflows.push(Inflow {
                at,
                radius: inflow.radius.unwrap_or(0.0),
                discharge: take(&format!("inflow.{index}.discharge")),
            });
        }

        for (edge, path, stretch) in stretches(description) {
            let boundary = match &stretch.condition {
                Condition::Plain { kind } => plain(*kind),
                Condition::Discharge { .. } => Boundary::Discharge(take(&path)),
                Condition::Level { then, .. } => {
                    let level = take(&path);
                    if then.is_some() && level.points.len() == 1 {
                        let cause = "a constant level never ends, so `then` cannot follow it";
                        return Err(self.document.error(&path, cause));
                    }
                    let then = then.map(|kind| Box::new(plain(kind)));
                    Boundary::Level { level, then }
                }
            };
            if boundary == Boundary::Periodic {
                self.require_periodic(edge, &path)?;
            }
            let cells = match stretch.span {
                Some(span) => cells_within(site, edge, span).ok_or_else(|| {
                    let (name, extent) = (EDGES[edge], extent(&site.frame));
                    let axis = if edge < 2 { "y" } else { "x" };
                    let cause = format!(
                        "the span {span:?} holds no part of the {name} edge, which runs along \
                         {axis}; the grid has {extent}"
                    );
                    self.document.error(&path, cause)
                })?,
                None => 0..problem.edge_length(edge),
            };
            let hidden =
                |span: &Span| cells.start <= span.cells.start && span.cells.end <= cells.end;
            if problem.boundaries[edge].iter().any(hidden) {
                self.warn(
                    &path,
                    "this covers the whole of an earlier entry, which has no effect",
                );
            }
            problem.boundaries[edge].push(Span { cells, boundary });
        }
        Ok(())
    }

    fn require_periodic(&self, edge: usize, path: &str) -> Result<()> {
        let whole = Stretch {
            condition: Condition::Plain {
                kind: Kind::Periodic,
            },
            span: None,
        };
        let pair = [edge, edge ^ 1];
        if pair
            .iter()
            .all(|&edge| self.description.boundary[edge] == [whole.clone()])
        {
            return Ok(());
        }
        let [this, opposite] = pair.map(|edge| EDGES[edge]);
        let cause =
            format!("the whole of both `{this}` and `{opposite}` must be \"periodic\", or neither");
        Err(self.document.error(path, cause))
    }

    /// All are read together because those with dates share one origin.
    fn series(&mut self) -> Result<AllSeries> {
        let mut all = AllSeries::new();
        let mut files = Vec::new();
        for (path, temporal, quantity, bounds) in temporals(self.description) {
            match temporal {
                Temporal::Number(value) => _ = all.insert(path, Series::constant(*value)),
                Temporal::Points(points) => {
                    _ = all.insert(
                        path,
                        Series {
                            points: points.clone(),
                        },
                    )
                }
                Temporal::File(name) => {
                    let file = self.opened(&path, self.files.series(name, quantity))?;
                    for (line, value) in file.lines.iter().zip(&file.values) {
                        if let Some(fault) = bounds.fault(*value) {
                            let cause = format!("the value {fault}");
                            return Err(Error::input(&file.name, Some(*line), cause));
                        }
                    }
                    self.warnings.extend_from_slice(&file.notices);
                    files.push((path, file));
                }
            }
        }
        self.warnings
            .extend(align(files.iter_mut().map(|(_, file)| file))?);
        for (path, file) in files {
            if file.times.len() == 1 {
                let name = &file.name;
                self.warn(
                    &path,
                    &format!("{name} has one row, whose value holds for all time"),
                );
            }
            let points = file
                .times
                .into_iter()
                .zip(file.values)
                .map(Into::into)
                .collect();
            all.insert(path, Series { points });
        }
        for (path, _, quantity, _) in temporals(self.description) {
            let end = self.description.end_time;
            if let Some(text) = end.and_then(|end| unreached(&all[&path], quantity, end)) {
                self.warn(&path, &text);
            }
        }
        Ok(all)
    }
}

/// What a run that ends at `end` misses of a series, if that is likely to be a slip. Records of
/// tides and rivers go on for longer than any run, but a storm is usually wanted whole.
fn unreached(series: &Series, quantity: Quantity, end: f64) -> Option<String> {
    let acts = |pair: &&[[f64; 2]]| {
        quantity == Quantity::Level || pair.iter().any(|[_, value]| *value != 0.0)
    };
    let mut acting = series.points.windows(2).filter(acts);
    let first = acting.next()?;
    let (begins, lasts) = (first[0][0], acting.next_back().unwrap_or(first)[1][0]);
    if begins >= end {
        Some(format!("this begins at {begins} s, when the run has ended"))
    } else if quantity == Quantity::Rain && lasts > end {
        Some(format!(
            "the rain goes on until {lasts} s, but `end_time` is {end} s, so only part of it falls"
        ))
    } else {
        None
    }
}

fn plain(kind: Kind) -> Boundary {
    match kind {
        Kind::Wall => Boundary::Wall,
        Kind::Outfall => Boundary::Outfall,
        Kind::Open => Boundary::Open,
        Kind::Periodic => Boundary::Periodic,
    }
}

/// The cells of an edge whose centres lie in a span, or the one that holds a span too short for that.
fn cells_within(site: &Site, edge: usize, span: [f64; 2]) -> Option<Range<u32>> {
    let (frame, axis) = (&site.frame, usize::from(edge < 2));
    let count = frame.cells[axis] as f64;
    let [a, b] =
        span.map(|end| ((end - frame.origin[axis]) / frame.cell_size[axis]).clamp(0.0, count));
    let (low, high) = (a.min(b), a.max(b));
    let (centred, middle) = (
        low.round() as u32..high.round() as u32,
        low.midpoint(high) as u32,
    );
    (low < high).then(|| {
        if centred.is_empty() {
            middle..middle + 1
        } else {
            centred
        }
    })
}
