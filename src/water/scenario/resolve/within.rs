//! What a nest takes from the grids that hold it. The rest of the scenario is laid on it as on any grid.

use super::nests::{SLACK, corners, corners_of};
use super::rasters::Entry;
use super::{Resolved, Resolver};
use crate::Result;
use crate::water::cell_set::{CellSet, clipped};
use crate::water::nest::Nesting;
use crate::water::problem::{Boundary, Gauge, Origin, Problem, Section, Shape};
use crate::water::scenario::site::Site;

/// A nest that is being resolved.
pub(super) struct Within<'a> {
    pub main: &'a Resolved,
    pub parent: &'a Resolved,
    pub origin: Origin,
    pub site: &'a Site,
    pub nesting: Nesting,
    /// The rasters of the main grid's bed, and then those of each nest down to this one.
    pub beds: Vec<Entry>,
}

/// How a part of the main grid lies.
#[derive(PartialEq)]
enum Lie {
    Outside,
    Across,
    Inside,
}

impl Within<'_> {
    /// Whether a raster covers any of the nest.
    pub fn meets(&self, entry: &Entry) -> bool {
        let [low, high] = corners_of(self.site, entry.edges(&entry.dataset.frame));
        // The edges of a raster of the whole globe may have no place in a projection.
        let is_clear = |k: usize| high[k] <= 0.0 || low[k] >= self.site.frame.cells[k] as f64;
        !(0..2).any(is_clear)
    }

    /// The nest's own for a place of the main grid, if it holds that.
    fn place(&self, place: [f64; 2]) -> Option<[f64; 2]> {
        self.site.place_inside(self.main.site.point(place))
    }

    /// The nest's corners, as places of the main grid.
    fn corners(&self) -> [[f64; 2]; 2] {
        let size = self.main.problem.cell_size;
        corners(&self.main.site, &self.site.frame).map(|it| [0, 1].map(|k| it[k] * size[k]))
    }

    /// Of the box between two places of the main grid.
    fn lie(&self, [from, to]: [[f64; 2]; 2]) -> Lie {
        let [low, high] = self.corners();
        let slack = self.main.problem.cell_size.map(|side| 1e-6 * side);
        let is_inside = |k: usize| low[k] - slack[k] <= from[k] && to[k] <= high[k] + slack[k];
        let is_clear = |k: usize| to[k] <= low[k] + slack[k] || high[k] - slack[k] <= from[k];
        match ((0..2).all(is_inside), (0..2).any(is_clear)) {
            (true, _) => Lie::Inside,
            (_, true) => Lie::Outside,
            _ => Lie::Across,
        }
    }

    fn lie_of_cells(&self, cells: &CellSet) -> Lie {
        let size = self.main.problem.cell_size;
        let place = |cell: [u32; 2]| [0, 1].map(|k| f64::from(cell[k]) * size[k]);
        let each = cells.runs().iter().map(|(row, columns)| {
            self.lie([[columns.start, *row], [columns.end, row + 1]].map(place))
        });
        let joined = each.reduce(|a, b| if a == b { a } else { Lie::Across });
        joined.unwrap_or(Lie::Outside)
    }

    /// Of the connected `waters` below the sea's level, those that are the parent's sea: the one that
    /// shares most with it, and any that meets the edges mostly where the parent has sea.
    pub fn sea(&self, waters: &[CellSet], cells: [u32; 2]) -> CellSet {
        let (Some(sea), Nesting { corner, scale, .. }) =
            (sea_of(&self.parent.problem), &self.nesting)
        else {
            return CellSet::default();
        };
        let shared = |water: &CellSet| -> f64 {
            let each = water.runs().iter().flat_map(|(row, columns)| {
                let [from, to] =
                    [columns.start, columns.end].map(|it| corner[0] + f64::from(it) * scale[0]);
                let runs = sea.row((corner[1] + (f64::from(*row) + 0.5) * scale[1]) as u32);
                runs.map(move |run| (to.min(run.end.into()) - from.max(run.start.into())).max(0.0))
            });
            each.sum()
        };
        let shares = Vec::from_iter(waters.iter().map(shared));
        let most = shares.iter().copied().fold(0.0, f64::max);
        let faces = Vec::from_iter(self.nesting.faces(cells));
        let is_fed = |water: &CellSet| {
            let is_at_edge = |(row, columns): &(u32, std::ops::Range<u32>)| {
                *row == 0 || row + 1 == cells[1] || columns.start == 0 || columns.end == cells[0]
            };
            let own = faces.iter().filter(|face| water.contains(face.cell));
            let votes = own.map(|face| if sea.contains(face.holder) { 1 } else { -1 });
            water.runs().iter().any(is_at_edge) && votes.sum::<i64>() > 0
        };
        let kept = (waters.iter().zip(shares))
            .filter(|(water, share)| (*share > 0.0 && *share == most) || is_fed(water));
        super::footprints::union(kept.map(|(water, _)| water))
    }
}

/// Of a scenario that has `initial.sea`.
fn sea_of(problem: &Problem) -> Option<&CellSet> {
    match &problem.regions.first()?.shape {
        Shape::Cells(cells) => Some(cells),
        _ => None,
    }
}

/// Whether the whole of an edge is a wall.
fn is_walled(problem: &Problem, edge: usize) -> bool {
    let Some(nesting) = &problem.nesting else {
        let mut spans = problem.boundaries[edge].iter();
        return spans.all(|span| span.boundary == Boundary::Wall)
            && problem.boundary_lines.is_empty();
    };
    let mut faces = nesting.faces(problem.cells).zip(&nesting.is_shut);
    faces.all(|(face, is_shut)| face.edge != edge || *is_shut)
}

impl Resolver<'_> {
    /// In place of `forcing`. The series are the main grid's own, so that a change to one reaches both.
    pub(super) fn nested_forcing(&mut self, within: &Within, problem: &mut Problem) -> Result<()> {
        let (main, source) = (&within.main.problem, self.source);
        (problem.rain, problem.nodata, problem.voids) =
            (main.rain.clone(), main.nodata, main.voids);
        if let Some(weather) = &main.weather {
            problem.weather = Some(self.nested_weather(weather, within.site)?);
        }
        for (index, (inflow, stated)) in main
            .inflows
            .iter()
            .zip(&self.description.inflow)
            .enumerate()
        {
            let key = format!("inflow.{index}");
            let lie = match inflow.cells.is_empty() {
                true => {
                    within.lie([-1.0, 1.0].map(|way| inflow.at.map(|at| at + way * inflow.radius)))
                }
                false => within.lie_of_cells(&inflow.cells),
            };
            if lie == Lie::Across {
                return Err(source.error(
                    &key,
                    "the inflow lies across the edge of a nest; move either",
                ));
            }
            if lie == Lie::Inside {
                let own =
                    self.inflow(within.site, problem, &key, stated, inflow.discharge.clone())?;
                problem.inflows.push(own);
            }
        }
        for (at, conduit) in main.conduits() {
            let ends = CellSet::from_iter(conduit.ends.map(|[i, j]| (j, i..i + 1)));
            if within.lie_of_cells(&ends) != Lie::Outside {
                let name = &main.structures[at].name;
                let cause = format!(
                    "a nest cannot hold a culvert or a pump, and \"{name}\" has an end in this one"
                );
                return Err(within.origin.error(cause));
            }
        }
        let [low, high] = within.corners();
        for line in &main.boundary_lines {
            let mut pieces = line
                .lines
                .iter()
                .flat_map(|(_, places)| places.array_windows());
            if pieces.any(|piece| clipped(*piece, low, high).is_some()) {
                return Err(line
                    .origin
                    .error("a boundary line cannot pass through a nest".to_owned()));
            }
        }
        Ok(())
    }

    /// In place of `gauges` and `sections`: those of the main grid that lie wholly inside the nest.
    pub(super) fn nested_instruments(&self, within: &Within, problem: &mut Problem) {
        let main = &within.main.problem;
        let gauges = main.gauges.iter().filter_map(|gauge| {
            Some(Gauge {
                at: within.place(gauge.at)?,
                ..gauge.clone()
            })
        });
        problem.gauges = gauges.collect();
        let sections = main.sections.iter().filter_map(|section| {
            let via = section.via.iter().map(|place| within.place(*place));
            Some(Section {
                name: section.name.clone(),
                from: within.place(section.from)?,
                via: via.collect::<Option<_>>()?,
                to: within.place(section.to)?,
            })
        });
        problem.sections = sections.collect();
        // A nest may stick out of its parent by a hair.
        let parent = &within.parent.problem;
        (problem.gauges).retain(|own| parent.gauges.iter().any(|it| it.name == own.name));
        (problem.sections).retain(|own| parent.sections.iter().any(|it| it.name == own.name));
    }

    /// Drops the weirs that miss the nest. It measures only the structures that lie wholly inside it.
    pub(super) fn keep_own_weirs(within: &Within, problem: &mut Problem) {
        let extent = problem.extent();
        let parent = &within.parent.problem.structures;
        let mut is_own = Vec::from_iter(
            (problem.structures.iter()).map(|own| parent.iter().any(|it| it.name == own.name)),
        );
        for weir in &problem.weirs {
            let is_inside = |&[x, y, _]: &[f64; 3]| problem.cell_at([x, y]).is_some();
            if let Some(at) = weir.structure {
                is_own[at] &= weir.line.points().iter().all(is_inside);
            }
        }
        (problem.weirs).retain(|it| {
            !it.line
                .parts_within([0.0, it.line.length()], extent)
                .is_empty()
        });
        for weir in &mut problem.weirs {
            let own = weir.structure.filter(|at| is_own[*at]);
            weir.structure = own.map(|at| is_own[..at].iter().filter(|it| **it).count());
        }
        let mut is_own = is_own.into_iter();
        problem.structures.retain(|_| is_own.next() == Some(true));
    }

    /// Settles which faces of the edges are walls: those on a wall of the parent, and those where the
    /// parent's sea would pour into low land that the nest keeps dry.
    pub(super) fn nesting(&self, within: &Within, problem: &Problem) -> Result<Nesting> {
        let parent = &within.parent.problem;
        let faces = Vec::from_iter(within.nesting.faces(problem.cells));
        let cells = Vec::from_iter(faces.iter().map(|face| face.cell));
        let beds = problem.bed.values_at(problem.cells[0], &cells)?;
        let walls = [0, 1, 2, 3].map(|edge| is_walled(parent, edge));
        let seas = (self.description.initial.sea.as_ref()).zip(sea_of(problem).zip(sea_of(parent)));
        let is_shut = faces.iter().zip(beds).map(|(face, bed)| {
            let axis = face.edge / 2;
            let parents_edge = f64::from(parent.cells[axis]) * (face.edge % 2) as f64;
            let is_low_land = seas.is_some_and(|(sea, (own, parents))| {
                bed < sea.level && !own.contains(face.cell) && parents.contains(face.holder)
            });
            is_low_land || walls[face.edge] && (face.place[axis] - parents_edge).abs() <= SLACK
        });
        Ok(Nesting {
            is_shut: is_shut.collect(),
            ..within.nesting.clone()
        })
    }
}
