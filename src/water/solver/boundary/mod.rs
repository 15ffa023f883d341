//! The faces between the data and the outside, and the condition that each is given.

mod condition;
mod far_field;
mod outfall;
mod placing;
mod rating;
mod rim;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use marsilea_device::Element;

use self::condition::{SHUT, open_to, uniform_flow};
pub use self::outfall::Outfalls;
use self::placing::{Placed, PlacedFace};
use super::encoding::Encoding;
use super::outline::{Face, Outline};
use super::shared::{Condition, DrivenFace, FIRST_FACE_CODE, FarField, OpenFace};
use crate::Result;
use crate::water::problem::{Boundary, Problem};

/// As many as a bed's code can number.
const MAX_FACES: usize = 1 << 25;

pub(super) struct Boundaries<'a> {
    /// For each boundary face, in the order that `shaders/water/tables.wgsl` gives.
    pub conditions: Vec<Condition>,
    pub far_fields: Vec<FarField>,
    /// Those with water beyond them that the air's pressure lifts.
    pub open_faces: Vec<OpenFace>,
    /// The greatest beyond the open faces that follow no series.
    pub far_field_speed_over_width: f64,
    /// The boundaries that follow a series or a curve.
    pub driven: Vec<Driven<'a>>,
    /// The cells with no data that lie beside a boundary face, in order, each with its coded bed.
    pub coded_beds: Vec<([u32; 2], f64)>,
    pub outfalls: Outfalls,
    /// Whether water can cross any face.
    pub leaks: bool,
}

pub(super) struct Driven<'a> {
    pub boundary: &'a Boundary,
    pub faces: Vec<DrivenFace>,
    /// In metres. The faces' widths are in this unit.
    pub first_width: f64,
    /// Inside each of those faces.
    pub cells: Vec<[u32; 2]>,
    /// Above the datum.
    pub lowest_bed: f64,
    /// For a rating curve: the K of a velocity K h^(2/3), against the height above that bed.
    pub conveyance: Vec<[f64; 2]>,
}

impl<'a> Boundaries<'a> {
    pub fn new(problem: &'a Problem, outline: &'a Outline, encoding: &Encoding) -> Result<Self> {
        let placed = placing::place(problem, outline)?;
        let (numbers, coded_beds, count) = number(problem, &placed)?;
        let mut all = Self {
            conditions: vec![SHUT; count],
            far_fields: vec![FarField::zeroed(); count],
            open_faces: Vec::new(),
            far_field_speed_over_width: 0.0,
            driven: Vec::new(),
            coded_beds,
            outfalls: Outfalls::default(),
            leaks: !placed.is_empty() || problem.nesting.is_some(),
        };
        let far_fields = far_field::of(problem, encoding, &placed)?;
        let may_drain = |(stretch, far): (&Placed, &Vec<far_field::FarField>)| {
            let drains = |at: usize| match far.get(at) {
                Some(far) => far.is_dry(),
                None => *stretch.boundary.resting() == Boundary::Outfall,
            };
            let places = (0..stretch.faces.len()).filter(|&at| drains(at));
            places.map(|at| stretch.faces[at].face).collect::<Vec<_>>()
        };
        let draining: Vec<Face> = placed.iter().zip(&far_fields).flat_map(may_drain).collect();
        let outfalls = outfall::conditions(problem, outline, &draining)?;
        all.outfalls = Outfalls::count(outfalls.values());

        for (stretch, far) in placed.iter().zip(&far_fields) {
            let numbers: Vec<usize> = (stretch.faces.iter().map(|at| numbers(at.face))).collect();
            for ((&number, far), at) in numbers.iter().zip(far).zip(&stretch.faces) {
                let (level, velocity) = (far.level - encoding.datum, far.velocity);
                all.far_fields[number] = FarField { velocity, level };
                all.conditions[number] = open_to(level);
                all.open_faces.push(OpenFace {
                    level,
                    number: number as i32,
                    cell: at.face.cell.map(|index| index as i32),
                    offset: [0, 1].map(|axis| {
                        0.5 * f64::from(axis == at.face.axis()) * f64::from(at.face.outward())
                    }),
                    is_driven: stretch.boundary.is_driven().into(),
                });
                if !stretch.boundary.is_driven() && !problem.scheme.is_flat() {
                    let fastest = &mut all.far_field_speed_over_width;
                    *fastest = fastest.max(far.speed_over_width(problem, at.face));
                }
            }
            if let Boundary::Slope(slope) = stretch.boundary {
                let cells: Vec<_> = stretch.faces.iter().map(|at| at.face.cell).collect();
                let manning = problem.manning.values_at(problem.cells[0], &cells)?;
                for ((&number, at), manning) in numbers.iter().zip(&stretch.faces).zip(manning) {
                    all.conditions[number] =
                        uniform_flow(problem, at.face, *slope, at.alignment, manning);
                }
            }
            for (&number, at) in numbers.iter().zip(&stretch.faces) {
                all.conditions[number] = *outfalls.get(&at.face).unwrap_or(&all.conditions[number]);
            }
            if stretch.boundary.is_driven() {
                all.drive(problem, encoding, stretch, &numbers)?;
            }
        }
        Ok(all)
    }

    /// Hands a stretch to the time-step controller. Its faces go back to their present conditions
    /// while its series is not running.
    fn drive(
        &mut self,
        problem: &Problem,
        encoding: &Encoding,
        stretch: &Placed<'a>,
        numbers: &[usize],
    ) -> Result<()> {
        let lowest = stretch.lowest_bed();
        let width = |at: &PlacedFace| at.face.length(problem);
        let faces = (numbers.iter().zip(&stretch.faces)).map(|(&number, at)| DrivenFace {
            otherwise: self.conditions[number],
            // A flow from an edge enters straight, by faces that all look one way.
            alignment: match (stretch.boundary, stretch.line) {
                (Boundary::Discharge(_), None) => 1.0,
                _ => at.alignment,
            },
            width: width(at) / width(&stretch.faces[0]),
            share: 0.0,
            number: number as i32,
            axis: at.face.axis() as i32,
            is_lowest: (at.bed == lowest).into(),
        });
        self.driven.push(Driven {
            boundary: stretch.boundary,
            faces: faces.collect(),
            first_width: width(&stretch.faces[0]),
            cells: stretch.faces.iter().map(|at| at.face.cell).collect(),
            lowest_bed: encoding.as_stored(lowest) - encoding.datum,
            conveyance: match stretch.boundary {
                Boundary::Rating(curve) => rating::conveyance(problem, stretch, curve)?,
                _ => Vec::new(),
            },
        });
        Ok(())
    }
}

/// Numbers the faces. Gives a face's number, the coded beds, and the count.
#[expect(clippy::type_complexity, reason = "it is taken apart at once")]
fn number(
    problem: &Problem,
    placed: &[Placed],
) -> Result<(impl Fn(Face) -> usize, Vec<([u32; 2], f64)>, usize)> {
    let [nx, ny] = problem.cells.map(|count| count as usize);
    let faces = placed.iter().flat_map(|stretch| &stretch.faces);
    let mut beside_nodata: Vec<([u32; 2], Face)> = faces
        .filter_map(|at| Some((at.face.beyond(problem)?, at.face)))
        .collect();
    beside_nodata.sort_unstable_by_key(|([column, row], face)| (*row, *column, face.side));
    let (mut count, mut numbers, mut beds) = (2 * (nx + ny), HashMap::new(), Vec::new());
    if count + beside_nodata.len() > MAX_FACES {
        return Err(problem.origin.error(format!(
            "the boundaries have {} faces; the limit is {MAX_FACES}",
            count + beside_nodata.len()
        )));
    }
    for same_cell in beside_nodata.chunk_by(|a, b| a.0 == b.0) {
        let sides: u32 = same_cell.iter().map(|(_, face)| 1 << face.side).sum();
        let bits = FIRST_FACE_CODE + ((count as u32) << 4 | sides);
        beds.push((same_cell[0].0, f32::from_bits(bits).into()));
        numbers.extend(same_cell.iter().map(|(_, face)| *face).zip(count..));
        count += same_cell.len();
    }
    let on_edge =
        move |face: Face| [0, ny, 2 * ny, 2 * ny + nx][face.side] + face.position() as usize;
    let number = move |face| numbers.get(&face).copied().unwrap_or_else(|| on_edge(face));
    Ok((number, beds, count))
}
