//! The cells that inflows feed, and those that gauges, sections and structures measure.

use std::cell::LazyCell;
use std::ops::{Deref, Range};

use super::encoding::Depths;
use super::gauge_cells::GaugeCells;
use super::shared::{PROBE_DEPTH, PROBE_REMAINDER, PROBE_WEST, PROBES_PER_READING, Probe};
use crate::Result;
use crate::water::cell_set::{CellSet, clipped};
use crate::water::problem::{Inflow, Problem, Section, Shape};
use crate::water::runs::{Run, runs_where};
use crate::water::structure::Discharge;
use crate::water::weirs::Barriers;

/// A probe, after its cell.
pub(super) type PlacedProbe = ([u32; 2], Probe);

pub(super) struct Sites {
    /// The cells of each inflow.
    pub inflows: Vec<Vec<Run>>,
    /// The probes that add up to each reading.
    pub readings: Vec<Vec<PlacedProbe>>,
    /// The readings that add up to each gauge's depth.
    pub gauges: Vec<Range<usize>>,
    /// The readings that add up to each section's discharge.
    pub sections: Vec<Range<usize>>,
    /// Likewise for each structure.
    pub structures: Vec<Range<usize>>,
    pub gauge_cells: GaugeCells,
}

impl Sites {
    pub fn new(problem: &Problem, depths: Depths) -> Result<Self> {
        let barriers = LazyCell::new(|| Barriers::of(problem));
        let inflows = problem.inflows.iter().zip(1..).map(|(inflow, number)| {
            let runs = inflow_runs(problem, inflow, &barriers);
            match runs.is_empty() {
                true => Err(problem
                    .origin
                    .error(format!("inflow {number} is where the bed has no data"))),
                false => Ok(runs),
            }
        });
        // One f32 could not hold a depth together with its remainder.
        let parts = &[PROBE_DEPTH, PROBE_REMAINDER][..1 + usize::from(depths != Depths::Plain)];
        let (mut readings, mut gauges, mut sections) = (Vec::new(), Vec::new(), Vec::new());
        for cell in (problem.gauges.iter()).filter_map(|gauge| problem.cell_for(gauge.at)) {
            gauges.push(readings.len()..readings.len() + parts.len());
            readings.extend(parts.iter().map(|&part| vec![(cell, probe(part, 1.0))]));
        }
        for section in &problem.sections {
            let (first, probes) = (readings.len(), section_probes(problem, section));
            readings.extend((probes.chunks(PROBES_PER_READING as usize)).map(<[_]>::to_vec));
            sections.push(first..readings.len());
        }
        let mut structures = Vec::new();
        for structure in &problem.structures {
            let first = readings.len();
            match &structure.discharge {
                Discharge::Weirs => {}
                // It sets its reading itself.
                Discharge::Conduit(_) => readings.push(Vec::new()),
            }
            structures.push(first..readings.len());
        }
        Ok(Self {
            inflows: inflows.collect::<Result<_>>()?,
            gauge_cells: GaugeCells::new(problem, &mut readings),
            readings,
            gauges,
            sections,
            structures,
        })
    }

    /// Each probe, after its index in the table.
    pub fn probes(&self) -> impl Iterator<Item = (usize, &PlacedProbe)> {
        let firsts = (0..).step_by(PROBES_PER_READING as usize);
        (firsts.zip(&self.readings)).flat_map(|(first, probes)| (first..).zip(probes))
    }
}

fn probe(quantity: u32, weight: f64) -> Probe {
    Probe {
        quantity,
        weight,
        value: 0.0,
    }
}

fn inflow_runs(
    problem: &Problem,
    inflow: &Inflow,
    barriers: &impl Deref<Target = Barriers>,
) -> Vec<Run> {
    if !inflow.cells.is_empty() {
        return inflow.cells.runs().to_vec();
    }
    let circle = Shape::Circle {
        centre: inflow.at,
        radius: inflow.radius,
    };
    let mut covered = circle.cells(problem);
    let has_levees = !(problem.weirs.is_empty() && problem.sills.is_empty());
    if let Some(middle @ [i, j]) = problem.cell_for(inflow.at) {
        if has_levees && !covered.is_empty() {
            covered = barriers.reached(problem, middle, &covered);
        }
        if covered.is_empty() {
            covered = CellSet::from_iter([(j, i..i + 1)]);
        }
    }
    let mut runs = Vec::new();
    for (row, columns) in covered.runs().iter().cloned() {
        let beds = problem.bed.row(problem.cells[0], row);
        let beds = &beds[columns.start as usize..columns.end as usize];
        let with_data = runs_where(beds, |bed| !bed.is_nan()).into_iter();
        runs.extend(with_data.map(|run| (row, columns.start + run.start..columns.start + run.end)));
    }
    runs
}

fn section_probes(problem: &Problem, section: &Section) -> Vec<PlacedProbe> {
    let upper = [0, 1].map(|axis| f64::from(problem.cells[axis]) * problem.cell_size[axis]);
    let places = section.places();
    let pieces = (places.array_windows()).filter_map(|&piece| clipped(piece, [0.0; 2], upper));
    let mut probes = Vec::from_iter(pieces.flat_map(|piece| piece_probes(problem, piece)));
    if !section.via.is_empty() {
        // Where two pieces meet, their parts of faces cancel.
        probes.sort_by_key(|([i, j], probe)| (*j, *i, probe.quantity));
        probes.dedup_by(|next, kept| {
            let is_same = (next.0, next.1.quantity) == (kept.0, kept.1.quantity);
            kept.1.weight += if is_same { next.1.weight } else { 0.0 };
            is_same
        });
        let least = 1e-9 * problem.cell_size[0].min(problem.cell_size[1]);
        probes.retain(|(_, probe)| probe.weight.abs() > least);
    }
    probes
}

/// A staircase of faces follows the line, so that the section measures the same flux that moves
/// the water. Parts of faces join the line's ends to the nearest corners of cells.
fn piece_probes(problem: &Problem, [from, to]: [[f64; 2]; 2]) -> Vec<PlacedProbe> {
    let in_cells = |place: [f64; 2]| [0, 1].map(|axis| place[axis] / problem.cell_size[axis]);
    let (from, to) = (in_cells(from), in_cells(to));
    let (first, last) = (from.map(f64::round), to.map(f64::round));
    let mut probes = Vec::new();
    // Goes along one axis, on the line of faces that has `corner`.
    let mut go = |axis: usize, corner: [f64; 2], start: f64, end: f64| {
        let other = 1 - axis;
        let (line, count) = (corner[other] as u32, problem.cells[other]);
        let sides = [
            (line < count).then_some((line, 0)),
            line.checked_sub(1).map(|at| (at, 1)),
        ];
        let share = 1.0 / sides.iter().flatten().count() as f64;
        for (at, face) in sides.into_iter().flatten().filter(|_| end != start) {
            let mut cell = [at; 2];
            cell[axis] = (start.midpoint(end) as u32).min(problem.cells[axis] - 1);
            let length = (end - start) * problem.face_length(other, [line, cell[1]][axis]);
            let weight = share * if axis == 1 { length } else { -length };
            probes.push((cell, probe(PROBE_WEST + 2 * other as u32 + face, weight)));
        }
    };
    let off_line = |[x, y]: [f64; 2]| {
        ((x - from[0]) * (to[1] - from[1]) - (y - from[1]) * (to[0] - from[0])).abs()
    };
    for axis in 0..2 {
        go(axis, first, from[axis], first[axis]);
        go(axis, last, last[axis], to[axis]);
    }
    let mut corner = first;
    loop {
        let steps = (0..2)
            .filter(|&axis| corner[axis] != last[axis])
            .map(|axis| {
                let mut next = corner;
                next[axis] += (last[axis] - corner[axis]).signum();
                (axis, next)
            });
        let Some((axis, next)) = steps.min_by(|a, b| off_line(a.1).total_cmp(&off_line(b.1)))
        else {
            return probes;
        };
        go(axis, corner, corner[axis], next[axis]);
        corner = next;
    }
}
