//! From a file's coordinates to the terrain's.

use rayon::prelude::*;

use super::{Feature, Vectors};
use crate::raster::{Crs, CrsKind, Frame, Reprojection};

impl Vectors {
    /// Moves the features into the system of a terrain that has a `grid`. A notice says what was done
    /// or assumed, and an error is a cause that names the file.
    pub fn reproject(&mut self, terrain: &Crs, grid: &Frame) -> Result<Option<String>, String> {
        let notice = match self.crs.is_none() {
            true => self.move_without_system(terrain, grid)?,
            false => self.move_into(terrain)?,
        };
        if terrain.kind == CrsKind::Geographic {
            // A grid's longitudes may run from 0 to 360, and a file's from -180 to 180.
            let turn = 360.0 / terrain.unit.unwrap_or(1.0);
            let middle = 0.5 * (grid.edges()[0] + grid.edges()[2]);
            for part in self.features.iter_mut().flat_map(|it| &mut it.parts) {
                let [west, _, east, _] = super::edges(part.points.iter().copied());
                let own = west.midpoint(east);
                let shift = crate::raster::nearest_longitude(own, middle, turn) - own;
                part.points.iter_mut().for_each(|point| point[0] += shift);
            }
        }
        Ok(notice)
    }

    /// The metres in a unit of its heights. None if its system is in feet and does not say.
    pub fn height_unit(&self, terrain: &Crs) -> Option<f64> {
        let crs = if self.crs.is_none() {
            terrain
        } else {
            &self.crs
        };
        let is_metric = crs.kind == CrsKind::Geographic || crs.unit.is_none_or(|unit| unit == 1.0);
        self.crs.height_unit.or(is_metric.then_some(1.0))
    }

    /// GeoJSON is meant to be in degrees, but many files are in the coordinates of their project.
    /// So each reading is tried against the grid.
    fn move_without_system(
        &mut self,
        terrain: &Crs,
        grid: &Frame,
    ) -> Result<Option<String>, String> {
        if matches!(terrain.kind, CrsKind::None | CrsKind::Local) {
            return Ok(None);
        }
        let [west, south, east, north] = self.edges();
        let could_be_degrees = west >= -360.0 && east <= 360.0 && south >= -90.0 && north <= 90.0;
        if could_be_degrees && terrain.kind == CrsKind::Projected {
            let mut moved = self.clone();
            moved.crs = Crs::parse("EPSG:4326").unwrap_or_default();
            let outcome = moved.move_into(terrain);
            match (outcome.is_ok() && moved.reaches(grid), self.reaches(grid)) {
                (true, true) => {
                    return Err(format!(
                        "{} names no coordinate system, and lies on the grid both in degrees and \
                         in the terrain's coordinates; give its `crs`",
                        self.name
                    ));
                }
                (false, true) => {}
                (_, false) => {
                    *self = moved;
                    return outcome;
                }
            }
        }
        let is_doubtful = !self.files.is_empty() && terrain.kind == CrsKind::Projected;
        Ok(is_doubtful.then(|| {
            let name = &self.name;
            format!("{name}: it names no coordinate system, and is taken to be in the terrain's")
        }))
    }

    fn move_into(&mut self, terrain: &Crs) -> Result<Option<String>, String> {
        let [west, south, east, north] = self.edges();
        let extent = Frame {
            cells: [1; 2],
            origin: [west, south],
            cell_size: [east - west, north - south],
        };
        let (reprojection, notice) = Reprojection::between_systems(
            (&self.name, &self.crs, &extent),
            ("the terrain", terrain),
            "ogr2ogr -t_srs CRS OUT.gpkg IN",
        )
        .map_err(|doubt| format!("{}: {}", self.name, doubt.cause))?;
        let Some(reprojection) = reprojection else {
            return Ok(notice);
        };
        let is_lost = |feature: &mut Feature| {
            let points = feature.parts.iter_mut().flat_map(|part| &mut part.points);
            points.for_each(|point| *point = reprojection.in_terrain(*point));
            feature.points().any(|point| point[0].is_nan())
        };
        match self.features.par_iter_mut().position_first(is_lost) {
            None => Ok(notice),
            Some(lost) => Err(format!(
                "{} has a point that cannot be moved from {} into the terrain's system; if the \
                 file is in another system, give its `crs`",
                self.label(&self.features[lost]),
                self.crs.name()
            )),
        }
    }

    /// Whether the box round any feature meets a grid.
    pub fn reaches(&self, grid: &Frame) -> bool {
        self.features.iter().any(|feature| feature.reaches(grid))
    }
}

impl Feature {
    /// Whether the box round it comes within a cell of a grid.
    pub fn reaches(&self, grid: &Frame) -> bool {
        let (ours, theirs) = (self.edges(), grid.edges());
        (0..2).all(|axis| {
            let cell = grid.cell_size[axis];
            ours[axis] <= theirs[axis + 2] + cell && theirs[axis] - cell <= ours[axis + 2]
        })
    }
}
