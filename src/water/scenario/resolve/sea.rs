//! The sea, which fills only the cells that it can reach, and the globe that it lies on.

use std::collections::BTreeSet;

use marsilea_io::text::rounded;

use super::Resolver;
use crate::Result;
use crate::grid::parallel_map;
use crate::water::cell_set::CellSet;
use crate::water::problem::{Problem, Region, Shape, Water};
use crate::water::runs::{Run, patches_around, runs_where};
use crate::water::scenario::limits::{COORDINATE, HEIGHT};
use crate::water::scenario::site::{Site, extent};
use crate::water::sphere::Sphere;
use crate::water::weirs::Face;

const KEY: &str = "initial.sea";
/// In degrees. Nearer to a pole the cells are so narrow that the steps would be far too short.
const HIGHEST_LATITUDE: f64 = 89.0;

impl Resolver<'_> {
    /// None unless the grid is in degrees, and its scheme has the metric terms.
    pub(super) fn sphere(&mut self, site: &Site) -> Result<Option<Sphere>> {
        let (is_flat, has_coriolis) = (
            self.description.scheme.is_flat(),
            self.description.coriolis == Some(true),
        );
        let Some(unit) = site.degrees.filter(|_| !is_flat) else {
            if has_coriolis {
                return Err(self.source.fault(
                    "coriolis",
                    "needs a terrain in degrees, and the scheme \"terrain\"",
                ));
            }
            if site.degrees.is_some() {
                self.warn(
                    "scheme",
                    "this scheme is for a plane, so every cell has the size of those in the middle",
                );
            }
            return Ok(None);
        };
        let [west, south, east, north] = site.frame.edges().map(|edge| edge * unit);
        let cause = if south.abs().max(north.abs()) > HIGHEST_LATITUDE + 1e-6 {
            format!("comes within {}° of a pole", 90.0 - HIGHEST_LATITUDE)
        } else if east - west > 360.0 + 0.01 * site.frame.cell_size[0] * unit {
            "goes round the globe more than once".to_owned()
        } else {
            let mut sphere = Sphere::new(&site.frame, &site.crs);
            sphere.has_coriolis = has_coriolis;
            return Ok(Some(sphere));
        };
        let extent = extent(&site.frame);
        Err(self.source.error("grid", format!("the grid has {extent}, and so {cause}; crop it with `origin` and `size` under [grid]")))
    }

    /// The first of a problem's regions, if the scenario has a sea.
    pub(super) fn sea(&self, site: &Site, problem: &Problem) -> Result<Option<Region>> {
        let (source, initial) = (self.source, &self.description.initial);
        let Some(sea) = &initial.sea else {
            return Ok(None);
        };
        let others = initial.level.is_some().then_some(());
        let keys = [
            ("sea", Some(())),
            ("level", others),
            ("depth", initial.depth.as_ref().map(drop)),
        ];
        source.at_most_one("initial", keys)?;
        let point_key = format!("{KEY}.connected_to");
        source.check(&format!("{KEY}.level"), sea.level, HEIGHT)?;
        source.check_each(&point_key, sea.connected_to, COORDINATE)?;

        let mut waters = waters(
            problem,
            sea.level,
            &self.barriers.closed_at(problem, sea.level),
        )?
        .into_iter();
        let cells = match sea.connected_to {
            _ if let Some(within) = self.within() => within.sea(waters.as_slice(), problem.cells),
            None => {
                let largest =
                    waters.max_by_key(|it| it.runs().iter().map(|run| run.1.len()).sum::<usize>());
                let cause = format!(
                    "no ground lies below the sea's level of {}; if the bed is given as depths, add `positive = \"down\"` to it",
                    sea.level
                );
                largest.ok_or_else(|| source.error(KEY, cause))?
            }
            Some(point) => {
                let cell = site
                    .place_inside(point)
                    .and_then(|place| problem.cell_at(place));
                let outside = || format!("is outside the grid, which has {}", extent(&site.frame));
                let cell = cell.ok_or_else(|| source.fault(&point_key, &outside()))?;
                let dry = match problem.bed.values_at(problem.cells[0], &[cell])?[0] {
                    bed if bed.is_nan() => "is where the bed has no data".to_owned(),
                    bed => format!(
                        "is on ground at {} m, which is not below the sea",
                        rounded(bed, 4)
                    ),
                };
                waters
                    .find(|it| it.contains(cell))
                    .ok_or_else(|| source.fault(&point_key, &dry))?
            }
        };
        Ok(Some(Region {
            shape: Shape::Cells(cells),
            water: Water::Level(sea.level),
        }))
    }
}

/// Each connected area below a level. No water passes the `closed` faces.
fn waters(problem: &Problem, level: f64, closed: &BTreeSet<Face>) -> Result<Vec<CellSet>> {
    let [nx, ny] = problem.cells;
    let rows = parallel_map(0..ny, |row| {
        let (face, mut runs) = (
            |column| Face {
                row,
                column,
                axis: 0,
            },
            Vec::<Run>::new(),
        );
        for columns in runs_where(&problem.bed.row(nx, row), |bed| *bed < level) {
            let walls = closed
                .range(face(columns.start + 1)..face(columns.end))
                .filter(|it| it.axis == 0);
            let ends = Vec::from_iter(
                [columns.start]
                    .into_iter()
                    .chain(walls.map(|it| it.column))
                    .chain([columns.end]),
            );
            runs.extend(ends.array_windows().map(|&[start, end]| (row, start..end)));
        }
        Ok(runs)
    })?;
    let runs = rows.concat();
    let may_join = |south: usize, north: usize| {
        let ((_, a), (row, b)) = (&runs[south], &runs[north]);
        (a.start.max(b.start)..a.end.min(b.end)).any(|column| {
            !closed.contains(&Face {
                row: *row,
                column,
                axis: 1,
            })
        })
    };
    let patches = patches_around(&runs, problem.is_periodic(0).then_some(nx), may_join);
    let own = |patch: Vec<usize>| patch.into_iter().map(|at| runs[at].clone()).collect();
    Ok(patches.into_iter().map(own).collect())
}
