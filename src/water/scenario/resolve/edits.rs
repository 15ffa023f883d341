//! What polygons do to the bed: `grid.outline` and `[[terrain.edit]]`.

use marsilea_io::raster::{Dataset, Frame};

use super::Resolver;
use super::features::Kind;
use super::footprints::{footprint, union};
use crate::Result;
use crate::water::cell_set::CellSet;
use crate::water::overlay::Overlay;
use crate::water::problem::Problem;
use crate::water::scenario::limits::{HEIGHT, MAX_EDITS};
use crate::water::scenario::site::Site;

const OUTLINE: &str = "grid.outline";

impl Resolver<'_> {
    /// The cells of a terrain that the outline needs, unless `[grid]` says where the grid lies.
    pub(super) fn cropped(&mut self, all: Frame, terrain: &Dataset) -> Result<Frame> {
        let grid = &self.description.grid;
        let is_placed = grid.origin.is_some() || grid.size.is_some() || grid.is_complete();
        let Some(outline) = grid.outline.as_ref().filter(|_| !is_placed) else {
            return Ok(all);
        };
        let site = Site {
            frame: all,
            crs: terrain.crs.clone(),
            metres: [1.0; 2],
            degrees: terrain.degrees(),
        };
        let edges = (self.features(OUTLINE, outline, &[Kind::Polygon], &site)?).edges();
        let first = [0, 1].map(|axis| {
            let place = (edges[axis] - all.origin[axis]) / all.cell_size[axis];
            ((place + 1e-6) as usize).min(all.cells[axis] - 1)
        });
        let mut frame = Frame {
            cells: [1; 2],
            origin: [0, 1].map(|axis| all.origin[axis] + first[axis] as f64 * all.cell_size[axis]),
            ..all
        };
        let metres = (terrain.ground_scale(&frame)).map_or([1.0; 2], |(metres, _)| metres);
        for axis in [0, 1] {
            // A last cell of the grid that stuck out of this would be left out.
            let spare = (grid.cell_size).map_or(0.0, |size| 0.999 * size[axis] / metres[axis]);
            let cells = (edges[axis + 2] + spare - frame.origin[axis]) / all.cell_size[axis];
            frame.cells[axis] =
                ((cells - 1e-6).ceil() as usize).clamp(1, all.cells[axis] - first[axis]);
        }
        Ok(frame)
    }

    /// Finds the cells outside the outline.
    pub(super) fn outline(&mut self, site: &Site, problem: &Problem) -> Result<()> {
        let Some(outline) = &self.description.grid.outline else {
            return Ok(());
        };
        let features = self.features(OUTLINE, outline, &[Kind::Polygon], site)?;
        let each = Vec::from_iter(features.all().iter().map(|it| footprint(site, it)));
        let inside = union(&each);
        if inside.is_empty() {
            let cause = format!("{} holds no cell's centre", features.name());
            return Err(self.source.error(OUTLINE, cause));
        }
        let (own, grid) = (features.edges(), &self.description.grid);
        let overhang = |axis: usize| {
            let beyond = site.frame.edges();
            (beyond[axis] - own[axis]).max(own[axis + 2] - beyond[axis + 2])
        };
        let is_cut = (0..2).any(|axis| overhang(axis) > site.frame.cell_size[axis]);
        if is_cut && grid.size.is_none() && self.within.is_none() {
            let note = format!(
                "{} reaches beyond the grid, whose edge cuts it",
                features.name()
            );
            self.warn(OUTLINE, &note);
        }
        self.outside = CellSet::whole(problem.cells).without(&inside);
        Ok(())
    }

    /// Each edit acts on what the earlier ones have left.
    pub(super) fn edits(&mut self, site: &Site, problem: &mut Problem) -> Result<()> {
        let (source, edits) = (self.source, &self.description.terrain.edit);
        let mut solids = Vec::new();
        for (key, edit) in source.items("terrain.edit", edits, MAX_EDITS)? {
            let raised: fn(f64, f64) -> f64 = |bed, by| bed + by;
            let levelled: fn(f64, f64) -> f64 = |_, level| level;
            let changes = [
                (
                    "raise",
                    edit.raise.as_ref().map(|by| Some(("raise", by, raised))),
                ),
                (
                    "level",
                    edit.level.as_ref().map(|to| Some(("level", to, levelled))),
                ),
                ("solid", (edit.solid == Some(true)).then_some(None)),
            ];
            let change = source.exactly_one(&key, changes)?;
            let nodata = self.nodata(problem)?;
            let (features, cells) =
                &*self.polygons(&format!("{key}.shape"), &edit.shape, site, &nodata)?;
            let Some((name, stated, combine)) = change else {
                solids.push(union(cells));
                continue;
            };
            let values = self.per_feature(&format!("{key}.{name}"), stated, features, HEIGHT)?;
            problem.bed = Overlay::of(cells.iter().zip(values)).over(problem.bed.clone(), combine);
        }
        if !solids.is_empty() {
            problem.solid = union(&solids);
            problem.bed = problem.bed.clone().without(&problem.solid);
            self.nodata = Some(union([&self.nodata(problem)?, &problem.solid]));
        }
        Ok(())
    }
}
