//! The size of a raster's cells on the ground.

use super::crs::{Crs, Kind};
use super::units::{Doubt, length_name};
use super::{Dataset, Frame, Statistics};
use crate::Error;
use crate::text::rounded;

/// A length or an area within this share of that on the ground is true to scale.
const TRUE_TO_SCALE: f64 = 0.005;
const WARP: &str = "reproject it to a UTM zone with `gdalwarp -t_srs CRS IN OUT.tif`";

impl Crs {
    /// Roughly the metres on the ground in one unit of x and of y, in the middle of a grid.
    pub fn middle_scale(&self, grid: &Frame) -> [f64; 2] {
        let is_placed = !self.is_none() || grid.looks_like_degrees();
        let stated = is_placed.then(|| self.ground_axes(grid.middle())).flatten();
        let stated = stated.map(|(scale, _)| scale);
        stated.unwrap_or([self.unit.unwrap_or(1.0); 2])
    }
}

impl Dataset {
    /// The degrees in a unit of its coordinates, if those are longitude and latitude.
    pub fn degrees(&self) -> Option<f64> {
        let seems_so = self.crs.is_none() && self.frame.looks_like_degrees();
        (self.crs.kind == Kind::Geographic || seems_so).then(|| self.crs.unit.unwrap_or(1.0))
    }

    /// Metres on the ground in one unit of x and of y, for a grid in the raster's coordinates, and
    /// a notice of whatever was converted or assumed.
    pub fn ground_scale(&self, grid: &Frame) -> crate::Result<([f64; 2], Option<String>)> {
        let (crs, name, unit) = (&self.crs, self.crs.name(), self.crs.unit.unwrap_or(1.0));
        let refuse = |cause: String| Err(Error::input(&self.name, None, cause));
        let noted = |scale, text: String| Ok((scale, Some(format!("{}: {text}", self.name))));
        let [_, south, _, north] = self.frame.edges();
        let slack = self.frame.cell_size[1];
        let mut what = match crs.kind {
            Kind::Geographic if (south + slack).min(slack - north) * unit < -90.0 => {
                return refuse(format!(
                    "its coordinate system, {name}, is in degrees, but its y runs from {south} to \
                     {north}; give the right one as its `crs`"
                ));
            }
            Kind::Geographic => "it is in degrees".to_owned(),
            Kind::None if self.frame.looks_like_degrees() => {
                "it names no coordinate system, but its extent looks like degrees (for metres, \
                 give it `crs = \"local\"`)"
                    .to_owned()
            }
            Kind::None => return Ok(([1.0; 2], None)),
            _ if crs.unit.is_none() => {
                let text = format!("the unit of {name} is not known, and is taken to be the metre");
                return noted([1.0; 2], text);
            }
            _ => format!("{name} is not true to scale"),
        };
        let centre = grid.middle();
        let (mut scale, cosine) = match crs.ground_axes(centre) {
            Some(axes) => axes,
            None if crs.kind == Kind::Local => ([unit; 2], 0.0),
            None if crs.may_span_the_world() || crs.has_projection() => {
                return refuse(format!(
                    "{name} gives its cells no size on the ground; give its EPSG code as its \
                     `crs`, or {WARP}"
                ));
            }
            None => {
                let text = format!(
                    "the projection of {name} is not known, and is taken to be true to scale"
                );
                return noted([unit; 2], text);
            }
        };
        if 0.5 * cosine * cosine > TRUE_TO_SCALE {
            return refuse(format!(
                "in {name}, its cells are not rectangles on the ground; {WARP}"
            ));
        }
        let local = scale;
        let is_true =
            |it: &[f64; 2]| (0..2).all(|k| (it[k] / local[k] - 1.0).abs() <= TRUE_TO_SCALE);
        if matches!(crs.kind, Kind::Projected | Kind::Local) && is_true(&[unit; 2]) {
            if unit == 1.0 {
                return Ok(([1.0; 2], None));
            }
            (scale, what) = ([unit; 2], format!("it is in {}", length_name(unit)));
        } else {
            // Every crop of a small raster then has the same cells.
            let own = crs.ground_axes(self.frame.middle()).map(|(scale, _)| scale);
            scale = own.filter(is_true).unwrap_or(local);
        }
        let sizes = [0, 1].map(|axis| scale[axis] * self.frame.cell_size[axis]);
        if !sizes.iter().all(|size| size.is_finite() && *size > 1e-9) {
            return refuse(format!("{what}, and its cells have no size on the ground"));
        }
        let [dx, dy] = sizes.map(|size| rounded(size, 5));
        if self.degrees().is_some() {
            return noted(
                scale,
                format!("{what}; its cells are {dx} x {dy} m in the middle"),
            );
        }
        let mut text = format!("{what}; its cells are taken as {dx} x {dy} m");
        let [west, south, east, north] = grid.edges();
        let corners = [[west, south], [east, south], [west, north], [east, north]];
        let errors = (corners.into_iter().filter_map(|at| crs.ground_axes(at)))
            .flat_map(|(there, _)| [0, 1].map(|k| 100.0 * (there[k] / scale[k] - 1.0).abs()));
        let percent = errors.fold(0.0, f64::max);
        if percent > 1.0 {
            text += &format!(", which is {percent:.0}% off at an edge; to do better, {WARP}");
        }
        noted(scale, text)
    }

    /// Fails if it names no system, and its extent and its heights disagree on whether it is in
    /// degrees. In metres, a map of degrees would be far deeper or higher than it is wide.
    pub fn check_degrees(&self, heights: &Statistics) -> Result<(), Doubt> {
        let [west, south, east, north] = self.frame.edges();
        let (size, extent) = (self.frame.cell_size[1], (east - west).max(north - south));
        let (lowest, highest) = (heights.min.unwrap_or(0.0), heights.max.unwrap_or(0.0));
        let is_steep = (highest - lowest).max(-lowest) > (2.0 * extent).max(20.0);
        let from_origin = west.abs() <= size && south.abs().min(north.abs()) <= size;
        let is_doubtful = match self.frame.looks_like_degrees() {
            true => size >= COARSE && !is_steep,
            false => self.frame.is_on_the_globe() && !from_origin && is_steep,
        };
        if !self.crs.is_none() || !is_doubtful {
            return Ok(());
        }
        let size = rounded(size, 5);
        Err(Doubt::new(
            format!(
                "it names no coordinate system, and its cells of {size} may be degrees or metres"
            ),
            ["crs = \"EPSG:4326\"", "crs = \"local\""],
        ))
    }
}

/// In degrees. A sixth or a third is as likely of a metre.
const COARSE: f64 = 0.09;

impl Frame {
    pub(super) fn middle(&self) -> [f64; 2] {
        let edges = self.edges();
        [0, 1].map(|axis| 0.5 * (edges[axis] + edges[axis + 2]))
    }

    fn is_on_the_globe(&self) -> bool {
        let [west, south, east, north] = self.edges();
        west >= -181.0 && east <= 361.0 && south >= -91.0 && north <= 91.0
    }

    /// Laboratory basins also have small cells and small coordinates, but they lie at their origin,
    /// and their cells are round numbers.
    pub(crate) fn looks_like_degrees(&self) -> bool {
        let [west, south, east, north] = self.edges();
        let from_origin = [west.max(-east), south.max(-north)];
        let distance = from_origin[0].max(from_origin[1]);
        let extent = (east - west).max(north - south);
        let size = self.cell_size[1];
        let whole = |number: f64| (number / number.round() - 1.0).abs() < 1e-4;
        let is_arc = match size < COARSE {
            true => (whole(size * 3600.0) || whole(1.0 / (size * 3600.0))) && !whole(size * 1e4),
            false => size < 1.0 && whole(size * 60.0) && !whole(size * 100.0),
        };
        self.is_on_the_globe()
            && (is_arc && distance > 1.0
                || size <= 0.01
                    && distance > (3.0 * extent).max(1.0)
                    && (from_origin[1] > 1.0 || size < 0.001))
    }
}
