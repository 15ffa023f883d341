//! The rasters that a key names: opening them, settling what they mean, and reading the part that
//! the grid needs.

use marsilea_io::raster::{
    Crs, Dataset, Doubt, Frame, Layer, OpenOptions, Quantity, Raster, Reprojection,
};

use super::Resolver;
use crate::water::scenario::description::{self, Positive, RasterFile, Spatial};
use crate::water::scenario::limits::*;
use crate::water::scenario::site::extent;
use crate::{Error, Result};

/// In a raster's cells. Interpolation and the search for crests look this far beyond the grid.
const MARGIN: f64 = 4.0;
/// A raster of up to this many cells is read whole where its gaps matter.
const SMALL_RASTER: usize = 1 << 24;
/// In its cells. The gaps of a larger one are followed this far beyond the grid.
const GAP_MARGIN: f64 = 512.0;

pub(super) const UNKNOWN_CRS: &str = "must be a known code such as \"EPSG:27700\", the text of a \
    .prj file, a PROJ string, or \"local\" for metres on no map";

/// The raster of a key, or one of its list.
#[derive(Clone)]
pub(super) struct Entry {
    key: String,
    /// What the scenario says of it. An array has no `file`.
    stated: RasterFile,
    pub dataset: Dataset,
    pub reprojection: Option<Reprojection>,
}

/// What is asked of a key's rasters.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    pub quantity: Quantity,
    pub bounds: Bounds,
    /// Whether what becomes of a gap depends on cells beyond the grid.
    pub follows_gaps: bool,
}

impl Entry {
    /// What some of its cells cover, in the terrain's coordinates.
    pub fn edges(&self, cells: &Frame) -> [f64; 4] {
        (self.reprojection.as_ref()).map_or(cells.edges(), |it| it.extent(cells))
    }

    /// What a raster of classes gives where it has none, in the quantity's own unit.
    pub fn default(&self, quantity: Quantity) -> Option<f64> {
        let factor = (self.stated.unit.as_ref()).and_then(|unit| quantity.factor(unit));
        Some(self.stated.default? * factor.unwrap_or(1.0))
    }

    /// Whether only one of it and the terrain names a system, so that its place is a guess.
    pub fn is_adrift(&self, terrain: &Crs) -> bool {
        self.dataset.crs.is_none() != terrain.is_none()
    }
}

impl Resolver<'_> {
    /// None unless the field is of rasters. The first that is opened is the `terrain`.
    pub(super) fn entries(
        &mut self,
        key: &str,
        field: &Spatial,
        quantity: Quantity,
        terrain: &mut Option<Dataset>,
    ) -> Result<Vec<Entry>> {
        let listed = match field {
            Spatial::List(list) if list.is_empty() => {
                return Err(self.source.fault(key, "is an empty list"));
            }
            Spatial::List(list) => {
                let mut listed = self.source.items(key, list, MAX_RASTERS)?;
                listed.truncate(match field.base_and_shapes().0 {
                    [only] if !only.is_raster() && !matches!(only, Spatial::List(_)) => 0,
                    rasters => rasters.len(),
                });
                listed
            }
            _ if field.is_raster() => vec![(key.to_owned(), field)],
            _ => Vec::new(),
        };
        let mut entries = Vec::new();
        for (key, field) in listed {
            let mut entry = self.open(key, field, quantity)?;
            if let Some(terrain) = terrain {
                let (reprojection, notice) = Reprojection::between(&entry.dataset, terrain)
                    .map_err(|doubt| self.unsettled(&entry, doubt))?;
                entry.reprojection = reprojection;
                self.warnings.extend(notice);
            }
            terrain.get_or_insert_with(|| entry.dataset.clone());
            entries.push(entry);
        }
        Ok(entries)
    }

    fn open(&self, key: String, field: &Spatial, quantity: Quantity) -> Result<Entry> {
        let (stated, table) = match field {
            Spatial::File(name) => (RasterFile::new(name), key.clone()),
            Spatial::Table(stated) => (stated.clone(), key.clone()),
            Spatial::Raster(array) => {
                let (crs, unit) = (array.crs.clone(), array.unit.clone());
                (
                    RasterFile {
                        crs,
                        unit,
                        ..RasterFile::default()
                    },
                    format!("{key}.raster"),
                )
            }
            _ => {
                let fault = "may list only rasters, or one number, and then polygons";
                return Err(self.source.fault(&key, fault));
            }
        };
        let refuse = |part: &str, fault: &str| self.source.fault(&format!("{table}.{part}"), fault);
        let crs = stated
            .crs
            .as_deref()
            .map(|text| Crs::parse(text).ok_or_else(|| refuse("crs", UNKNOWN_CRS)));
        if stated
            .unit
            .as_ref()
            .is_some_and(|unit| quantity.factor(unit).is_none())
        {
            let units = quantity.units().join("\" or \"");
            return Err(refuse(
                "unit",
                &format!("must be a unit such as \"{units}\""),
            ));
        }
        let is_depth = (quantity, stated.positive) == (Quantity::Depth, Some(Positive::Down));
        if stated.positive.is_some() && quantity != Quantity::Elevation && !is_depth {
            return Err(refuse("positive", "is only for a bed or a level"));
        }
        let options = OpenOptions {
            variable: stated.variable.clone(),
            nodata: stated.nodata,
            crs: crs.transpose()?,
            ..OpenOptions::default()
        };
        let mut dataset = match field {
            Spatial::Raster(array) => self.in_memory(&key, array, options.crs)?.into(),
            _ => {
                self.source.check_file_name(&key, &stated.file)?;
                self.opened(&key, self.files.raster(&stated.file, &options))?
            }
        };
        // The file's unit may say which way is up.
        let is_down = dataset.measures_depth().then_some(true);
        let stated_down = stated.positive.map(|way| way == Positive::Down);
        dataset.positive_down = stated_down.or(dataset.positive_down).or(is_down);
        // Classes have no unit, whatever their file says.
        let own_unit = dataset.unit.filter(|_| stated.values.is_none());
        dataset.unit = stated.unit.clone().or(own_unit);
        Ok(Entry {
            key,
            stated,
            dataset,
            reprojection: None,
        })
    }

    fn in_memory(
        &self,
        field: &str,
        array: &description::Raster,
        crs: Option<Crs>,
    ) -> Result<Raster> {
        let (source, key) = (self.source, |part: &str| format!("{field}.raster.{part}"));
        source.check_each(&key("cells"), Some(array.cells.map(f64::from)), SIDE)?;
        source.check_each(&key("origin"), Some(array.origin), COORDINATE)?;
        source.check_each(&key("cell_size"), Some(array.cell_size), LENGTH)?;
        let ([nx, ny], count) = (array.cells, array.values.len());
        if u64::from(nx) * u64::from(ny) != count as u64 {
            let fault = format!("has {count} values for {nx} x {ny} cells");
            return Err(source.fault(&key("values"), &fault));
        }
        // In a file such a value is nodata, but a program has NaN for that.
        let huge = array.values.iter().find(|value| value.abs() >= 1e30);
        source.check(&key("values"), huge.map(|it| f64::from(*it)), COORDINATE)?;
        let frame = Frame {
            cells: array.cells.map(|count| count as usize),
            origin: array.origin,
            cell_size: array.cell_size,
        };
        let name = format!("the raster of `{field}`");
        Ok(Raster::new(
            name,
            frame,
            array.values.clone(),
            crs.unwrap_or_default(),
        ))
    }

    /// Of the entries that reach the grid, each with what it covers.
    pub(super) fn layers(
        &mut self,
        entries: &[Entry],
        needs: Needs,
        grid: &Frame,
        terrain: &Crs,
    ) -> Result<(Vec<Layer>, Vec<[f64; 4]>)> {
        let (mut layers, mut missed) = (Vec::new(), Vec::new());
        for entry in entries {
            match self.layer(entry, needs, grid, terrain)? {
                Some(layer) => layers.push((entry.edges(&layer.raster.frame), layer)),
                None => missed.push(entry),
            }
        }
        let astray = missed
            .iter()
            .find(|entry| layers.is_empty() || entry.is_adrift(terrain));
        if let Some(entry) = astray {
            let Dataset { name, frame, .. } = &entry.dataset;
            let cause = format!(
                "{name} has {}, and so lies outside the grid, which has {}; if they are in \
                 different coordinates, give each raster's system, as in `{{ file = \"…\", crs = \
                 \"EPSG:4326\" }}`",
                extent(frame),
                extent(grid)
            );
            return Err(self.source.error(&entry.key, cause));
        }
        if let Some(entry) = missed.first() {
            let (count, name) = (missed.len(), &entry.dataset.name);
            self.warn(
                &entry.key,
                &format!("rasters that lie outside the grid are left out: {count}, from {name}"),
            );
        }
        let (covered, layers) = layers.into_iter().unzip();
        Ok((Layer::joined(layers)?, covered))
    }

    fn layer(
        &mut self,
        entry: &Entry,
        needs: Needs,
        grid: &Frame,
        terrain: &Crs,
    ) -> Result<Option<Layer>> {
        let Entry {
            key,
            dataset,
            reprojection,
            ..
        } = entry;
        let (scale, notice) = (dataset.value_scale(needs.quantity, terrain))
            .map_err(|doubt| self.unsettled(entry, doubt))?;
        let window = (reprojection.as_ref()).map_or(grid.edges(), |it| it.window(grid));
        let classified = |raster: Result<Raster>| {
            let mut raster = self.opened(key, raster)?;
            self.classify(key, &entry.stated, needs.bounds, window, &mut raster)?;
            Ok::<_, Error>(raster)
        };
        let read = |margin: f64| {
            let [dx, dy] = dataset.frame.cell_size.map(|size| margin * size);
            let wider = [
                window[0] - dx,
                window[1] - dy,
                window[2] + dx,
                window[3] + dy,
            ];
            classified(dataset.read(Some(wider)))
        };
        if !window.iter().all(|edge| edge.is_finite()) {
            return Ok(None);
        }
        let mut raster = read(MARGIN)?;
        let edges = raster.frame.edges();
        if (0..2).any(|axis| edges[axis] >= window[axis + 2] || edges[axis + 2] <= window[axis]) {
            return Ok(None);
        }
        let mut statistics = raster.statistics();
        let falls_short =
            (0..2).any(|axis| edges[axis] > window[axis] || edges[axis + 2] < window[axis + 2]);
        let has_gaps =
            statistics.nodata_cells > 0 || falls_short && needs.quantity == Quantity::Roughness;
        let is_part = reprojection.is_none() && raster.frame.cells != dataset.frame.cells;
        if needs.follows_gaps && has_gaps && is_part {
            let [nx, ny] = dataset.frame.cells;
            // A window may have other longitudes than the whole.
            let is_in_place = dataset.frame.cell_at(raster.frame.origin).is_some()
                && dataset.frame.cell_at([edges[2], edges[3]]).is_some();
            raster = match is_in_place && nx.saturating_mul(ny) <= SMALL_RASTER {
                true => classified(dataset.read(None))?,
                false => read(GAP_MARGIN)?,
            };
            statistics = raster.statistics();
        }
        self.warnings.extend(raster.notices.drain(..).chain(notice));
        let mut sign = 1.0;
        if needs.quantity == Quantity::Elevation {
            if terrain.is_none() {
                (dataset.check_degrees(&statistics))
                    .map_err(|doubt| self.unsettled(entry, doubt))?;
            }
            sign = self.sign(entry, statistics.mean)?;
        }
        for extreme in statistics.min.into_iter().chain(statistics.max) {
            if let Some(fault) = needs.bounds.fault(extreme * sign * scale) {
                let cause = format!("a value {fault}, unless it stands for no data");
                return Err(
                    self.unsettled(entry, Doubt::new(cause, [format!("nodata = {extreme:?}")]))
                );
            }
        }
        if sign < 0.0 {
            raster.values.iter_mut().for_each(|value| *value = -*value);
        }
        Ok(Some(Layer {
            raster,
            whole: dataset.frame,
            scale,
            reprojection: reprojection.clone(),
        }))
    }

    /// What makes elevations of an entry's values, which have a `mean`.
    fn sign(&mut self, entry: &Entry, mean: Option<f64>) -> Result<f64> {
        if !entry.dataset.measures_depth() {
            return Ok(1.0);
        }
        // Surveys are often labelled with their chart datum's depths, though they hold heights.
        if entry.stated.positive.is_none() && mean.is_some_and(|mean| mean < 0.0) {
            let cause = "it says that it measures depth, but its values are mostly negative, as \
                         the heights of a sea bed are";
            let doubt = Doubt::new(
                cause.to_owned(),
                ["positive = \"up\"", "positive = \"down\""],
            );
            return Err(self.unsettled(entry, doubt));
        }
        let name = &entry.dataset.name;
        self.warnings.push(format!(
            "{name}: it measures depth, and its values are turned into heights"
        ));
        Ok(-1.0)
    }

    /// A refusal that spells out the entry with each setting that would settle it.
    fn unsettled(&self, entry: &Entry, doubt: Doubt) -> Error {
        let stated = toml::Table::try_from(&entry.stated).unwrap_or_default();
        let (name, is_listed) = match entry.key.rsplit_once('.').unwrap_or_default().1 {
            index if index.parse::<usize>().is_ok() => (String::new(), " in the list"),
            name => (format!("{name} = "), ""),
        };
        let line = |setting: &String| {
            let kept = stated.iter().filter(|(key, _)| !setting.starts_with(*key));
            let kept: String = kept
                .map(|(key, value)| format!("{key} = {value}, "))
                .collect();
            match entry.stated.file.is_empty() {
                true => format!("`{setting}`"),
                false => format!("`{name}{{ {kept}{setting} }}`"),
            }
        };
        let mut cause = format!("{}: {}", entry.dataset.name, doubt.cause);
        if !doubt.settings.is_empty() {
            let lines: Vec<_> = doubt.settings.iter().map(line).collect();
            cause += &format!(". Write {}{is_listed}", lines.join(" or "));
        }
        self.source.error(&entry.key, cause)
    }
}
