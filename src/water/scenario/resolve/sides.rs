//! Keeps what a scenario puts beside a levee on the side that it was put on.
//!
//! A cell lies wholly on one side: that of its centre for a drawn line, and that of its lowest pixel for
//! a levee in the DEM. So the cell that holds a place may be across the levee from it.

use std::collections::{BTreeMap, BTreeSet};

use marsilea_io::raster::Layer;

use super::Resolver;
use crate::Result;
use crate::water::cell_set::{CellSet, clipped};
use crate::water::overlay::Overlay;
use crate::water::problem::{Problem, Shape, Water};
use crate::water::scenario::site::Site;
use crate::water::weirs::Face;

/// In metres. A cell whose bed is no higher than this above a place stands for it well enough.
const SAME_GROUND: f64 = 0.1;
/// In metres. A raster of levels often has those of the ground where it is dry, rounded.
const LEAST_DEPTH: f64 = 0.01;
/// In cells. An embankment's slope raises the beds of at most so many beyond its toe.
const FARTHEST_MOVE: usize = 3;

impl Resolver<'_> {
    /// The cell that stands for a place, which is on its side of any levee.
    pub(super) fn cell_for(&self, problem: &Problem, place: [f64; 2]) -> Result<Option<[u32; 2]>> {
        self.barriers.cell_for(problem, &self.dems, place)
    }

    /// Settles the cells of the gauges, of the inflows at points, and of the initial regions.
    pub(super) fn keep_to_own_sides(&self, problem: &mut Problem) -> Result<()> {
        let inflows = problem.inflows.iter().filter(|it| it.cells.is_empty());
        let places = (problem.gauges.iter().map(|it| it.at)).chain(inflows.map(|it| it.at));
        for place in Vec::from_iter(places) {
            let cell = self.cell_for(problem, place)?;
            let moved = cell.filter(|_| cell != problem.cell_at(place));
            problem.moved.extend(moved.map(|cell| (place, cell)));
        }
        for index in (0..problem.regions.len()).filter(|_| !self.dems.is_empty()) {
            let shape = problem.regions[index].shape.clone();
            let strays = self.strays(problem, &shape.cells(problem))?;
            if !strays.is_empty() {
                problem.regions[index].shape = Shape::Except(Box::new(shape), strays);
            }
        }
        Ok(())
    }

    /// Averaging a fine raster of the initial water gives some of the river's to a cell that is behind
    /// the levee. So a cell beside a sill starts dry if its lowest pixel does.
    pub(super) fn keep_water_to_own_side(
        &mut self,
        site: &Site,
        problem: &mut Problem,
    ) -> Result<()> {
        let has_sills = problem.sills.all().next().is_some();
        let given = self.water_rasters.take();
        let Some((entries, needs)) = given.filter(|it| has_sills && !it.0.is_empty()) else {
            return Ok(());
        };
        let (layers, _) = self.layers(&entries, needs, &site.frame, &site.crs)?;
        let is_fine = |layer: &Layer| {
            layer.reprojection.is_some() || site.frame.averages(layer.raster.frame.cell_size)
        };
        if !layers.iter().any(is_fine) {
            return Ok(());
        }
        let mut cells = BTreeSet::from_iter(problem.sills.all().flat_map(|(face, _)| face.cells()));
        let mut dry = Vec::new();
        for dem in self.dems.iter().rev() {
            let frame = dem.raster.frame;
            let water = Layer::painted(&layers, &frame, None)?;
            cells.retain(|&cell| {
                let Some(pixel) = dem.lowest(cell) else {
                    return true;
                };
                let value = water.raster.values[pixel[1] * frame.cells[0] + pixel[0]];
                let value = water.scale * f64::from(value);
                let is_wet = match problem.water {
                    Water::Depth(_) => value > 0.0,
                    Water::Level(_) => value > f64::from(dem.height(pixel)) + LEAST_DEPTH,
                };
                dry.extend((!is_wet).then_some((cell[1], cell[0]..cell[0] + 1)));
                false
            });
        }
        let dry = CellSet::from_iter(dry);
        problem.water = match problem.water.clone() {
            Water::Depth(map) => Water::Depth(Overlay::of([(&dry, 0.0)]).over(map, |_, none| none)),
            Water::Level(map) => Water::Level(map.without(&dry)),
        };
        Ok(())
    }

    /// The cells at the rim of an area that a levee in the DEM parts from it, and from their own centres.
    pub(super) fn strays(&self, problem: &Problem, area: &CellSet) -> Result<CellSet> {
        let (mut strays, sills) = (Vec::new(), &problem.sills);
        let faces = sills.all().map(|(face, _)| face.cells());
        let parted = faces.filter(|cells| cells.iter().all(|it| area.contains(*it)));
        let parted = CellSet::from_iter(parted.flatten().map(|[i, j]| (j, i..i + 1)));
        for (row, columns) in parted.runs() {
            for cell in columns.clone().map(|column| [column, *row]) {
                let is_open = |next: &[u32; 2]| sills.level(Face::between(cell, *next)).is_none();
                let open = Vec::from_iter(problem.neighbours(cell).filter(is_open));
                let is_inner = |next: &[u32; 2]| area.contains(*next) && !parted.contains(*next);
                if open.iter().all(|it| area.contains(*it)) || open.iter().any(is_inner) {
                    continue;
                }
                let centre = [0, 1].map(|k| (f64::from(cell[k]) + 0.5) * problem.cell_size[k]);
                if self.cell_for(problem, centre)? != Some(cell) {
                    strays.push((*row, cell[0]..cell[0] + 1));
                }
            }
        }
        Ok(strays.into_iter().collect())
    }

    /// The `cells` that some pieces of line pass through, with those that lie across a levee from the line
    /// changed for the nearest that do not.
    pub(super) fn beside_line(
        &self,
        problem: &Problem,
        cells: &CellSet,
        pieces: &[[[f64; 2]; 2]],
    ) -> Result<CellSet> {
        let mut inside: BTreeMap<[u32; 2], Vec<[f64; 2]>> = BTreeMap::new();
        for [from, to] in pieces
            .iter()
            .filter_map(|it| clipped(*it, [0.0; 2], problem.extent()))
        {
            let crossed: f64 = (0..2)
                .map(|k| (to[k] - from[k]).abs() / problem.cell_size[k])
                .sum();
            let count = 4 * crossed.ceil() as u32 + 1;
            for share in (0..count).map(|at| (f64::from(at) + 0.5) / f64::from(count)) {
                let place = [0, 1].map(|k| from[k] + share * (to[k] - from[k]));
                if let Some(cell) = problem.cell_at(place).filter(|it| cells.contains(*it)) {
                    inside.entry(cell).or_default().push(place);
                }
            }
        }
        let (mut own, mut is_moved) = (Vec::new(), false);
        for (cell, places) in inside {
            let [i, j] = self
                .cell_for(problem, places[places.len() / 2])?
                .unwrap_or(cell);
            is_moved |= [i, j] != cell;
            own.push((j, i..i + 1));
        }
        Ok(if is_moved {
            own.into_iter().collect()
        } else {
            cells.clone()
        })
    }

    /// A cell for the end of a culvert at a `place`, which points `outward`. If its own `cell` has much
    /// of the embankment too, that cell's bed is far above the toe, and no water would get to the barrel.
    pub(super) fn cell_at_toe(
        &self,
        problem: &Problem,
        place: [f64; 2],
        outward: [f64; 2],
        cell: [u32; 2],
    ) -> Result<[u32; 2]> {
        let own = problem.cell_at(place).unwrap_or(cell);
        let Some(dem) = self.dems.iter().rfind(|dem| dem.lowest(own).is_some()) else {
            return Ok(cell);
        };
        let shares = [0, 1].map(|k| place[k] / problem.cell_size[k] - f64::from(own[k]));
        let ground = f64::from(dem.height(dem.pixel_in(own, shares)));
        let axis = usize::from(outward[1].abs() > outward[0].abs());
        let next = |from: &[u32; 2]| {
            let is_outward =
                |it: &[u32; 2]| (f64::from(it[axis]) - f64::from(from[axis])) * outward[axis] > 0.0;
            let next = problem.neighbours(*from).find(is_outward)?;
            self.barriers
                .level(problem, Face::between(*from, next))
                .is_none()
                .then_some(next)
        };
        let cells = Vec::from_iter(std::iter::successors(Some(cell), next).take(1 + FARTHEST_MOVE));
        let beds = problem.bed.values_at(problem.cells[0], &cells)?;
        let is_better = |&&[here, there]: &&[f64; 2]| {
            here - ground > SAME_GROUND.max((there - ground).abs()) && !there.is_nan()
        };
        Ok(cells[beds.array_windows().take_while(is_better).count()])
    }
}
