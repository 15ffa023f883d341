//! Series and boundaries, as the clock reads them.

use std::ops::Range;

use super::ground::row_of;
use super::shared::{DISCHARGE, Forcing, LEVEL, NEVER, OPEN, OUTFALL, Segment, WALL};
use crate::water::Series;
use crate::water::problem::{Boundary, Problem};

pub(super) struct Forcings {
    /// The corners, the rain, the inflows, and then the spans that follow a series.
    pub forcings: Vec<Forcing>,
    pub segments: Vec<Segment>,
    /// The ledger's first part.
    pub orders: Vec<[f64; 4]>,
    /// The cells of those spans.
    pub driven_cells: Vec<[u32; 2]>,
    /// Whether anything drives the water.
    pub any: bool,
    /// Whether water can cross the grid's edge.
    pub leaks: bool,
}

impl Forcings {
    /// `inflow_cells` counts the cells of each inflow.
    pub fn new(problem: &Problem, datum: f64, inflow_cells: &[usize]) -> Self {
        let mut all = Self {
            forcings: Vec::new(),
            segments: Vec::new(),
            orders: Vec::new(),
            driven_cells: Vec::new(),
            any: !problem.rain.is_zero() || !problem.inflows.is_empty(),
            leaks: false,
        };
        all.add(flow_segments(&problem.rain, 1.0), 0..0, 0, false);
        for (inflow, &cells) in problem.inflows.iter().zip(inflow_cells) {
            let area = cells as f64 * problem.cell_area();
            all.add(flow_segments(&inflow.discharge, area), 0..0, 0, false);
        }
        (0..4).for_each(|edge| all.add_edge(problem, datum, edge));

        // A step of fixed length does not stop for corners.
        let mut corners = vec![0.0, NEVER];
        if problem.fixed_dt.is_none() {
            corners.extend(all.segments.iter().map(|segment| segment.end));
        }
        corners.sort_by(f64::total_cmp);
        let points: Vec<_> = corners.into_iter().map(|time| [time, 0.0]).collect();
        all.add(segments(&points, WALL), 0..0, 0, false);
        all.forcings.rotate_right(1);
        all
    }

    fn add(&mut self, segments: Vec<Segment>, rim: Range<usize>, axis: usize, shares: bool) {
        let first_segment = self.segments.len() as i32;
        self.segments.extend(segments);
        self.forcings.push(Forcing {
            first_segment,
            last_segment: self.segments.len() as i32 - 1,
            first_cell: rim.start as i32,
            end_cell: rim.end as i32,
            axis: axis as i32,
            shares: shares.into(),
        });
    }

    fn add_edge(&mut self, problem: &Problem, datum: f64, edge: usize) {
        let spans = &problem.boundaries[edge];
        let mut owners = vec![None; problem.edge_length(edge) as usize];
        for (index, span) in spans.iter().enumerate() {
            owners[span.cells.start as usize..span.cells.end as usize].fill(Some(index));
        }
        let start = self.orders.len();
        for owner in &owners {
            let kind = owner.map_or(WALL, |index| plain_kind(&spans[index].boundary));
            self.leaks |= kind != WALL;
            self.orders.push([kind.into(), 0.0, 0.0, 0.0]);
        }

        let axis = edge / 2;
        for (index, span) in spans.iter().enumerate() {
            let (segments, shares) = match &span.boundary {
                Boundary::Level { level, then } => {
                    (level_segments(level, then.as_deref(), datum), false)
                }
                Boundary::Discharge(flow) => {
                    (flow_segments(flow, problem.cell_size[1 - axis]), true)
                }
                _ => continue,
            };
            let owned = |position: &u32| owners[*position as usize] == Some(index);
            let positions: Vec<u32> = span.cells.clone().filter(owned).collect();
            let cells: Vec<_> = positions
                .iter()
                .map(|&at| edge_cell(problem, edge, at))
                .collect();
            // The clock passes over those of the span's cells that have another's number.
            for &position in &positions {
                self.orders[start + position as usize][2] = (self.forcings.len() + 1) as f64;
            }
            if shares {
                for lowest in lowest_of(problem, &cells) {
                    self.orders[start + positions[lowest] as usize][2] *= -1.0;
                }
            }
            let rim = start + span.cells.start as usize..start + span.cells.end as usize;
            self.add(segments, rim, axis, shares);
            self.driven_cells.extend(cells);
            (self.any, self.leaks) = (true, true);
        }
    }
}

fn plain_kind(boundary: &Boundary) -> u32 {
    match boundary {
        Boundary::Open => OPEN,
        Boundary::Outfall => OUTFALL,
        _ => WALL,
    }
}

fn edge_cell(problem: &Problem, edge: usize, position: u32) -> [u32; 2] {
    let mut cell = [position; 2];
    cell[edge / 2] = (edge as u32 % 2) * (problem.cells[edge / 2] - 1);
    cell
}

/// Which of some cells have the lowest bed.
fn lowest_of(problem: &Problem, cells: &[[u32; 2]]) -> Vec<usize> {
    let mut beds = Vec::new();
    for in_row in cells.chunk_by(|a, b| a[1] == b[1]) {
        let row = row_of(&problem.bed, problem, in_row[0][1]);
        beds.extend(in_row.iter().map(|[column, _]| row[*column as usize]));
    }
    let lowest = beds.iter().copied().fold(f64::INFINITY, f64::min);
    (0..beds.len())
        .filter(|&index| beds[index] == lowest)
        .collect()
}

/// A flow for each of so many square metres, or metres of edge. It is zero outside its series.
fn flow_segments(series: &Series, spread_over: f64) -> Vec<Segment> {
    let scaled = series
        .points
        .iter()
        .map(|[time, flow]| [*time, flow / spread_over]);
    let points = match scaled.collect::<Vec<_>>().as_slice() {
        [[_, flow]] => vec![[0.0, *flow], [NEVER, *flow]],
        all @ [[first, _], .., [last, _]] => {
            let (before, after) = (
                [[first.min(0.0), 0.0], [*first, 0.0]],
                [[*last, 0.0], [NEVER, 0.0]],
            );
            [&before[..], all, &after[..]].concat()
        }
        [] => vec![[0.0, 0.0], [NEVER, 0.0]],
    };
    segments(&points, DISCHARGE)
}

fn level_segments(series: &Series, then: Option<&Boundary>, datum: f64) -> Vec<Segment> {
    let mut points: Vec<_> = series
        .points
        .iter()
        .map(|[time, level]| [*time, level - datum])
        .collect();
    let ([first, early], [last, late]) = (points[0], points[points.len() - 1]);
    let then = then.filter(|_| points.len() > 1);
    points.insert(0, [first.min(0.0), early]);
    let (kind, value) = then.map_or((LEVEL, late), |then| (plain_kind(then), 0.0));
    let afterwards = segments(&[[last, value], [NEVER, value]], kind);
    [segments(&points, LEVEL), afterwards].concat()
}

/// The lines between points, from time 0 on.
fn segments(points: &[[f64; 2]], kind: u32) -> Vec<Segment> {
    let lines = points.iter().zip(&points[1..]);
    lines
        .filter(|([from, _], [to, _])| *to > from.max(0.0))
        .map(|(&[from, early], &[to, late])| {
            let (start, slope) = (
                if from > 0.0 { from } else { 0.0 },
                (late - early) / (to - from),
            );
            Segment {
                start,
                end: to,
                value: early + slope * (start - from),
                slope,
                kind,
            }
        })
        .collect()
}
