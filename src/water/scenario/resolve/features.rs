//! The points, lines and polygons that a key names, in the terrain's coordinates, with the numbers
//! and names that their attributes supply.

use marsilea_io::raster::{self, Crs, Frame};
use marsilea_io::vector::Vectors;
pub(super) use marsilea_io::vector::{Feature, Kind, Part};

use super::Resolver;
use crate::water::scenario::description::{Geometry, Name, PerFeature, VectorFile};
use crate::water::scenario::limits::{Bounds, COORDINATE, HEIGHT};
use crate::water::scenario::site::{Site, extent};
use crate::{Error, Result};

/// A key's features. There is at least one, each has at least one part, and some lie near the grid.
/// No point of a line or a ring repeats the one before it, and `Site::place` gives its place.
pub(super) struct Features {
    /// Such as `weir.2.line`.
    pub key: String,
    vectors: Vectors,
    /// Whether the scenario lists the points itself.
    is_listed: bool,
    /// Whether the parts' heights are known to be in metres.
    has_height_unit: bool,
}

impl Features {
    pub fn all(&self) -> &[Feature] {
        &self.vectors.features
    }

    /// West, south, east and north.
    pub fn edges(&self) -> [f64; 4] {
        self.vectors.edges()
    }

    /// Keeps those for which `kept` gives true, in order.
    pub fn retain(&mut self, mut kept: impl Iterator<Item = bool>) {
        (self.vectors.features).retain(|_| kept.next().unwrap_or_default());
    }

    /// What to call them in a message: the file, or else the key.
    pub fn name(&self) -> &str {
        &self.vectors.name
    }

    /// What to call one in a message: `feature 3 ("North bank") of levees.shp`, or `the line`.
    pub fn label(&self, feature: &Feature) -> String {
        match self.is_listed {
            true => self.vectors.name.clone(),
            false => self.vectors.label(feature),
        }
    }
}

impl Resolver<'_> {
    /// The features of a key that takes these `kinds`, of which a list of points is the first. A
    /// polygon's rings serve as lines, and a closed line as a polygon.
    pub(super) fn features(
        &mut self,
        key: &str,
        geometry: &Geometry,
        kinds: &[Kind],
        site: &Site,
    ) -> Result<Features> {
        self.features_near(key, geometry, kinds, site, 0)
    }

    /// As `features`, for those that may all lie up to so many `cells` beyond the grid.
    pub(super) fn features_near(
        &mut self,
        key: &str,
        geometry: &Geometry,
        kinds: &[Kind],
        site: &Site,
        cells: usize,
    ) -> Result<Features> {
        // They may well miss a nest.
        let frame = self.within().map_or(site.frame, |it| it.main.site.frame);
        let Frame {
            origin, cell_size, ..
        } = frame;
        let around = Frame {
            cells: frame.cells.map(|count| count + 2 * cells),
            origin: [0, 1].map(|axis| origin[axis] - cells as f64 * cell_size[axis]),
            cell_size,
        };
        let (mut vectors, stated_unit) = self.vectors(key, geometry, kinds[0])?;
        let is_listed = matches!(
            geometry,
            Geometry::Points(_) | Geometry::PointsWithHeights(_)
        );
        let count = vectors.features.len();
        vectors.features.retain(|feature| !feature.parts.is_empty());
        let (name, left_out) = (vectors.name.clone(), count - vectors.features.len());
        if vectors.features.is_empty() {
            let cause = format!("{name} has no feature with a geometry");
            return Err(self.source.error(key, cause));
        }
        if left_out > 0 {
            let note = format!("features of {name} that have no geometry are left out: {left_out}");
            self.warn(key, &note);
        }
        if !is_listed {
            let notice = vectors.reproject(&site.crs, &around);
            let notice = notice.map_err(|cause| self.source.error(key, cause))?;
            self.warnings.extend(notice);
        }
        if !vectors.reaches(&around) {
            return Err(self.astray(key, &vectors, is_listed, &site.frame));
        }
        let unit = stated_unit.or_else(|| vectors.height_unit(&site.crs));
        let mut features = Features {
            key: key.to_owned(),
            vectors,
            is_listed,
            has_height_unit: unit.is_some(),
        };
        for index in 0..features.all().len() {
            let parts = &mut features.vectors.features[index].parts;
            if let Err(fault) = conform(parts, kinds, unit.unwrap_or(1.0)) {
                return Err(self.feature_fault(&features, &features.all()[index], &fault));
            }
        }
        Ok(features)
    }

    /// A refusal whose cause is a feature's label and then `fault`.
    pub(super) fn feature_fault(&self, all: &Features, feature: &Feature, fault: &str) -> Error {
        (self.source).error(&all.key, format!("{} {fault}", all.label(feature)))
    }

    /// The number that `key` gives each of the features.
    pub(super) fn per_feature(
        &self,
        key: &str,
        stated: &PerFeature,
        features: &Features,
        bounds: Bounds,
    ) -> Result<Vec<f64>> {
        let stated = match stated {
            PerFeature::Number(number) => {
                self.source.check(key, *number, bounds)?;
                return Ok(vec![*number; features.all().len()]);
            }
            PerFeature::Attribute(stated) => stated,
        };
        (self.source).check(&format!("{key}.scale"), stated.scale, COORDINATE)?;
        (self.source).check(&format!("{key}.default"), stated.default, bounds)?;
        let column = self.column(key, features, &stated.attribute)?;
        let number = |feature: &Feature| {
            let refuse = |fault: String| {
                let (name, label) = (&stated.attribute, features.label(feature));
                self.source
                    .error(key, format!("`{name}` of {label} {fault}"))
            };
            let Some(value) = feature.attribute(column) else {
                let advice = "is empty; fill it in, or give a `default` beside `attribute`";
                return stated.default.ok_or_else(|| refuse(advice.to_owned()));
            };
            let number =
                (value.number()).map_err(|why| refuse(format!("cannot be read: {why}")))?;
            let number = number * stated.scale.unwrap_or(1.0);
            bounds
                .fault(number)
                .map_or(Ok(number), |it| Err(refuse(it)))
        };
        features.all().iter().map(number).collect()
    }

    /// The name that `key` gives each of the features. One text for several is numbered, as in
    /// `levee 3`. Whether the names differ is not checked.
    pub(super) fn feature_names(
        &self,
        key: &str,
        name: &Name,
        features: &Features,
    ) -> Result<Vec<String>> {
        let all = features.all().iter();
        let attribute = match name {
            Name::Text(text) if all.len() == 1 => return Ok(vec![text.clone()]),
            Name::Text(text) => return Ok(all.map(|it| format!("{text} {}", it.number)).collect()),
            Name::Attribute(attribute) => attribute,
        };
        let column = self.column(key, features, attribute)?;
        let name = |feature: &Feature| {
            let cause = || format!("`{attribute}` of {} is empty", features.label(feature));
            let name = feature.attribute(column).map(ToString::to_string);
            name.ok_or_else(|| self.source.error(key, cause()))
        };
        all.map(name).collect()
    }

    /// The heights of a part's points in metres, for a key that is left out in favour of them.
    pub(super) fn heights<'a>(
        &self,
        features: &Features,
        feature: &Feature,
        part: &'a Part,
        in_place_of: &str,
    ) -> Result<&'a [f64]> {
        let refuse = |fault: &str| Err(self.feature_fault(features, feature, fault));
        let Some(heights) = &part.heights else {
            return refuse(&format!("has no heights, so `{in_place_of}` is needed"));
        };
        // Programs write 0 for each height of a feature that was drawn on a flat map.
        if !features.is_listed && heights.iter().all(|height| *height == 0.0) {
            return refuse(&format!(
                "has only heights of 0, so `{in_place_of}` is needed"
            ));
        }
        if !features.has_height_unit {
            return refuse(
                "is in a system that is not metric, and does not give the unit of its heights; \
                 give it as in `{ file = \"…\", unit = \"ft\" }`, or as in `crs = \"EPSG:2229+6360\"`",
            );
        }
        match heights.iter().find_map(|height| HEIGHT.fault(*height)) {
            Some(fault) => refuse(&format!("has a height that {fault}")),
            None => Ok(heights),
        }
    }

    /// The place of an attribute that `key` names, for [`Feature::attribute`].
    pub(super) fn column(&self, key: &str, features: &Features, name: &str) -> Result<usize> {
        (features.vectors.column(name)).map_err(|cause| self.source.error(key, cause))
    }

    /// As they are stored, with the metres in a unit of their heights if the scenario gives that.
    fn vectors(&self, key: &str, of: &Geometry, listed: Kind) -> Result<(Vectors, Option<f64>)> {
        let list = |points: Vec<[f64; 3]>| {
            for (point, index) in points.iter().zip(0..) {
                let point = Some([point[0], point[1]]);
                (self.source).check_each(&format!("{key}.{index}"), point, COORDINATE)?;
            }
            let name = format!("the {}", key.rsplit('.').next().unwrap_or(key));
            Ok((Vectors::of_part(name, Part::new(listed, points)), Some(1.0)))
        };
        let stated = match of {
            Geometry::Points(points) => {
                return list(points.iter().map(|&[x, y]| [x, y, f64::NAN]).collect());
            }
            Geometry::PointsWithHeights(points) => return list(points.clone()),
            Geometry::GeoJson(json) => {
                let vectors = Vectors::from_geojson("the GeoJSON", &json.0);
                let vectors = vectors.map_err(|error| self.source.error(key, error.to_string()))?;
                return Ok((vectors, None));
            }
            Geometry::File(name) => VectorFile::new(name),
            Geometry::Table(stated) => stated.clone(),
        };
        let refuse = |part: &str, fault: &str| self.source.fault(&format!("{key}.{part}"), fault);
        let unknown = "must be a known code such as \"EPSG:27700\", the text of a .prj file or a \
                       PROJ string";
        let crs = (stated.crs.as_deref())
            .map(|text| Crs::parse(text).ok_or_else(|| refuse("crs", unknown)));
        let unit = stated.unit.as_deref().map(|unit| {
            (raster::Quantity::Elevation.factor(unit))
                .ok_or_else(|| refuse("unit", "must be a unit such as \"m\" or \"ft\""))
        });
        self.source.check_file_name(key, &stated.file)?;
        let (file, layer) = file_and_layer(&stated.file);
        let layer = stated.layer.as_deref().or(layer);
        let vectors = self.files.vectors(file, layer, crs.transpose()?);
        Ok((self.opened(key, vectors)?, unit.transpose()?))
    }

    /// The refusal of features that all miss the grid.
    fn astray(&self, key: &str, vectors: &Vectors, is_listed: bool, grid: &Frame) -> Error {
        let [west, south, east, north] = vectors.edges();
        let own = Frame {
            cells: [1; 2],
            origin: [west, south],
            cell_size: [east - west, north - south],
        };
        let hint = match grid.cell_at([0.5 * (south + north), 0.5 * (west + east)]) {
            Some(_) => "; are x and y the wrong way round?",
            None if is_listed => "",
            None => "; if they are in different coordinates, give each file's `crs`",
        };
        let (name, own, grid) = (&vectors.name, extent(&own), extent(grid));
        let cause = format!("{name} has {own}, and so lies outside the grid, which has {grid}");
        self.source.error(key, cause + hint)
    }
}

/// Splits `study.gpkg:roads`, or QGIS's `study.gpkg|layername=roads`.
fn file_and_layer(name: &str) -> (&str, Option<&str>) {
    let lower = name.to_ascii_lowercase();
    let split = [":", "|layername="].into_iter().find_map(|mark| {
        let end = lower.find(&format!(".gpkg{mark}"))? + ".gpkg".len();
        Some((&name[..end], Some(name[end + mark.len()..].trim())))
    });
    split.unwrap_or((name, None))
}

/// Makes a feature's parts of the `kinds`, with heights in metres, or says why they are not.
fn conform(
    parts: &mut Vec<Part>,
    kinds: &[Kind],
    height_unit: f64,
) -> std::result::Result<(), String> {
    let first = parts[0].kind;
    for mut part in std::mem::take(parts) {
        if let Some(heights) = &mut part.heights {
            let mut is_new = (0..).map(|at| at == 0 || part.points[at] != part.points[at - 1]);
            heights.retain(|_| is_new.next().unwrap_or_default());
            heights.iter_mut().for_each(|height| *height *= height_unit);
        }
        part.points.dedup();
        match part.kind {
            kind if kinds.contains(&kind) => {}
            Kind::Polygon if kinds.contains(&Kind::Line) => part.kind = Kind::Line,
            Kind::Line if kinds.contains(&Kind::Polygon) && part.is_closed() => {
                part = part.into_ring(false);
            }
            kind => {
                let wanted = Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(" or a ");
                return Err(format!("is a {}, and must be a {wanted}", kind.name()));
            }
        }
        let fewest = match part.kind {
            Kind::Point => 1,
            Kind::Line => 2,
            Kind::Polygon => 4,
        };
        // Clipping leaves slivers, which do no harm beside a sound part.
        if part.points.len() >= fewest {
            parts.push(part);
        }
    }
    match first {
        _ if !parts.is_empty() => Ok(()),
        Kind::Polygon => Err("has no area: a polygon needs three points".to_owned()),
        _ => Err("has no length: a line needs two points".to_owned()),
    }
}
