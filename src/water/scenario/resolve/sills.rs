//! What is kept of a DEM that is finer than the grid: its sills, and its pixels for a map of depths.

use std::sync::Arc;

use marsilea_io::raster::{Frame, Layer, Raster, Relief};

use super::Resolver;
use crate::Result;
use crate::water::Map;
use crate::water::dem::Dem;
use crate::water::problem::Problem;
use crate::water::scenario::site::Site;
use crate::water::weirs::{Face, Sills, sills_of};

/// In cells. A raster of a list is searched this far into its neighbours, and theirs stand beside its
/// own sills there. So a levee that runs from one into another has no gap at the seam.
const OVERLAP: u32 = 2;

impl Resolver<'_> {
    fn has_sills(&self) -> bool {
        self.description.terrain.sills != Some(false) && !self.description.scheme.is_flat()
    }

    fn needs_dems(&self) -> bool {
        self.has_sills() || self.description.output.has_fine_depth()
    }

    /// Keeps the bed's raster, if that is finer than the grid.
    pub(super) fn keep_dem(&mut self, raster: &Arc<Raster>, scale: f64, grid: &Frame) {
        if self.needs_dems() && grid.averages(raster.frame.cell_size) {
            self.dems.push(Dem::new(Arc::clone(raster), scale, grid));
        }
    }

    /// As `keep_dem`, for layers that are about to be flattened on to the grid. Each that is finer
    /// gives a raster of all the layers together, on pixels like its own.
    pub(super) fn keep_dems(&mut self, layers: &[Layer], grid: &Frame) -> Result<()> {
        if !self.needs_dems() || matches!(layers, [only] if only.reprojection.is_none()) {
            return Ok(());
        }
        for frame in layers.iter().filter_map(|layer| fine_frame(layer, grid)) {
            let raster = Layer::painted(layers, &frame, Some(Relief::Heights))?.raster;
            self.dems.push(Dem::new(Arc::new(raster), 1.0, grid));
        }
        Ok(())
    }

    /// `surveyed` is the bed before any edit. Gives the DEM for a map of depths, if one is wanted.
    pub(super) fn sills(
        &mut self,
        site: &Site,
        surveyed: &Map,
        problem: &mut Problem,
    ) -> Result<Option<Dem>> {
        let description = self.description;
        // The initial water decides which pits are filled.
        let (mut dems, sills) = self.shared(&"sills", &["initial"], site, |it| {
            let mut dems = std::mem::take(&mut it.dems);
            if !surveyed.is_same(&problem.bed) {
                (dems.iter_mut()).try_for_each(|dem| dem.edit(surveyed, &problem.bed))?;
            }
            let sills = match it.has_sills() {
                true => joined_sills(&finest_last(dems.clone()), problem)?,
                false => Sills::default(),
            };
            Ok((dems, sills))
        })?;
        let mapped = dems.first().filter(|_| description.output.has_fine_depth());
        let mapped = mapped.cloned();
        if description.output.fine_depth == Some(true) && mapped.is_none() && self.within.is_none()
        {
            let note = match description.output.has_maps() {
                true => "`fine_depth` has no effect, since the bed is no finer than the grid",
                false => "`fine_depth` has no effect beside `maps = false`",
            };
            self.warn("output.fine_depth", note);
        }
        if !self.has_sills() {
            dems.clear();
        }
        (self.dems, problem.sills) = (finest_last(dems), sills);
        Ok(mapped)
    }
}

fn finest_last(mut dems: Vec<Dem>) -> Vec<Dem> {
    let area = |dem: &Dem| dem.raster.frame.cell_size.iter().product::<f64>();
    dems.sort_by(|a, b| area(b).total_cmp(&area(a)));
    dems
}

/// Each DEM's sills prevail over those of the DEMs before it, except near its edges.
fn joined_sills(dems: &[Dem], problem: &Problem) -> Result<Sills> {
    let mut sills = Sills::default();
    for dem in dems {
        let [columns, rows] = [0, 1].map(|axis| dem.cells(axis));
        let inner = [columns, rows].map(|it| it.start + OVERLAP..it.end.saturating_sub(OVERLAP));
        let is_inner = |face: Face| {
            let mut cells = face.cells().into_iter();
            cells.all(|[column, row]| inner[0].contains(&column) && inner[1].contains(&row))
        };
        sills.overlay(sills_of(dem, problem)?, is_inner);
    }
    Ok(sills)
}

/// Pixels of about a layer's size, over its part of the grid and a margin. None if it is no finer.
fn fine_frame(layer: &Layer, grid: &Frame) -> Option<Frame> {
    let (own, edges) = (layer.raster.frame, layer.edges());
    let mut frame = own;
    if layer.reprojection.is_some() {
        // Its pixels may lie at any angle, and these are small enough to miss none.
        let area = (edges[2] - edges[0]) * (edges[3] - edges[1]) / own.len() as f64;
        let parts = grid
            .cell_size
            .map(|size| (size / (0.7 * area.sqrt())).ceil());
        frame.cell_size = [0, 1].map(|axis| grid.cell_size[axis] / parts[axis]);
        frame.origin = grid.origin;
        grid.averages([area.sqrt(); 2]).then_some(())?;
    }
    for axis in [0, 1] {
        let (margin, bounds) = (f64::from(OVERLAP + 1) * grid.cell_size[axis], grid.edges());
        let pixel = |at: f64| (at - frame.origin[axis]) / frame.cell_size[axis];
        let first = (pixel((edges[axis] - margin).max(bounds[axis])) + 1e-6).floor();
        let end = (pixel((edges[axis + 2] + margin).min(bounds[axis + 2])) - 1e-6).ceil();
        frame.origin[axis] += first * frame.cell_size[axis];
        frame.cells[axis] = (end - first) as usize;
    }
    (frame.len() > 0 && grid.averages(frame.cell_size)).then_some(frame)
}
