//! An opened raster whose values are not read yet.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};

use marsilea_base::lock;

use super::frame::Placement;
use super::image::{
    Image, MAX_CELLS, Metadata, Samples, Timeline, Window, count, mirror, mirrored, require_room,
};
use super::store::Store;
use super::{Crs, CrsKind, Frame, Raster, Statistics, Tally, crs, open, strays};
use crate::Result;
use crate::fault::Parsed;

/// Statistics are gathered from this many cells at a time.
const BAND_CELLS: usize = 1 << 25;

/// What a scenario states about a raster. It prevails over the file.
#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    /// Of a NetCDF file.
    pub variable: Option<String>,
    /// Marks nodata, besides whatever the file declares.
    pub nodata: Option<f64>,
    pub crs: Option<Crs>,
    /// Names or standard names, in lower case, by which to find the variable if none is stated.
    pub likely_variables: &'static [&'static str],
    /// Whether the variable of a NetCDF file is to have a grid for each time.
    pub in_time: bool,
}

/// One band of a file, or of a mosaic of files. A clone shares it.
#[derive(Clone)]
pub struct Dataset {
    /// The file, as the user named it.
    pub name: String,
    /// In the file's own units.
    pub frame: Frame,
    pub crs: Crs,
    /// Of the values, as the file states it.
    pub unit: Option<String>,
    /// Whether the values grow downwards, if the file states it.
    pub positive_down: Option<bool>,
    image: Arc<Image>,
    /// Whether the file's columns run from the east, and its rows from the north.
    backwards: [bool; 2],
    stated_nodata: Option<f64>,
    /// Whether customary codes that stand apart are taken for nodata.
    guesses_nodata: bool,
    /// Which of the grids of a timeline is read.
    time: usize,
    last_read: Option<Arc<Mutex<Option<Reading>>>>,
}

/// A window, and what it gave.
type Reading = (Option<[f64; 4]>, Raster);

impl Dataset {
    /// Opens a file on the disk, whatever its extension, or the tiles that a glob matches.
    pub fn open(path: &Path, options: &OpenOptions) -> Result<Self> {
        Self::open_in(&Store::default(), path, options)
    }

    pub fn open_in(store: &Store, path: &Path, options: &OpenOptions) -> Result<Self> {
        let image = open::Request::new(store, options).open(path)?;
        Self::of(path, image, options)
    }

    pub(super) fn of(path: &Path, image: Image, options: &OpenOptions) -> Result<Self> {
        let name = path.display().to_string();
        let placed = image.placement.ok_or(
            "it has no cell size or position, and no world file beside it; \
             give it some with `gdal_translate -a_ullr WEST NORTH EAST SOUTH IN OUT.tif`"
                .into(),
        );
        let frame = placed.and_then(|placement| placement.frame(image.cells));
        let frame = frame.map_err(|fault| fault.in_file(&name))?;
        let mut dataset = Self::new(name, frame, image);
        dataset.stated_nodata = options.nodata;
        let own = dataset.crs.clone();
        let unit = dataset.unit.as_deref().and_then(crs::length_unit);
        // A stated system that has no vertical part leaves that of the file.
        dataset.crs = options.crs.clone().unwrap_or(dataset.crs);
        dataset.crs.measures_depth |= dataset.crs.height_unit.is_none() && own.measures_depth;
        dataset.crs.height_unit = unit.or(dataset.crs.height_unit).or(own.height_unit);
        Ok(dataset)
    }

    fn new(name: String, frame: Frame, image: Image) -> Self {
        Self {
            name,
            frame,
            crs: image.crs.clone(),
            unit: image.metadata.unit.clone(),
            positive_down: image.metadata.positive_down,
            backwards: (image.placement).map_or([false; 2], Placement::backwards),
            image: Arc::new(image),
            stated_nodata: None,
            guesses_nodata: true,
            time: 0,
            last_read: None,
        }
    }

    /// What a GeoTIFF says that its band holds.
    pub fn description(&self) -> Option<&str> {
        self.image.metadata.description.as_deref()
    }

    /// Keeps the last window that was read, for a caller that asks for it again and again.
    pub fn cached(self) -> Self {
        let last_read = Some(Arc::default());
        Self { last_read, ..self }
    }

    /// One of the grids of a file that was opened `in_time`, by its place there.
    pub fn at_time(&self, time: usize) -> Self {
        Self {
            time,
            last_read: None,
            ..self.clone()
        }
    }

    /// For a reader that checks the values itself. The eye of a storm may be packed as any number.
    pub(crate) fn without_guessing_nodata(&self) -> Self {
        Self {
            guesses_nodata: false,
            ..self.clone()
        }
    }

    pub(crate) fn timeline(&self) -> Option<&Timeline> {
        self.image.timeline.as_ref()
    }

    /// The cells that a window touches, or all. A window is west, south, east and north in the
    /// raster's own coordinates. One that misses the raster gets the nearest cells. Longitudes may
    /// be a whole turn from the raster's, and may cross the seam of one that goes round the globe;
    /// the result then has the window's.
    pub fn read(&self, window: Option<[f64; 4]>) -> Result<Raster> {
        let read = || {
            let edges = window.unwrap_or(self.frame.edges());
            (self.read_edges(edges)).map_err(|fault| fault.in_file(&self.name))
        };
        let Some(last_read) = &self.last_read else {
            return read();
        };
        let mut last_read = lock(last_read);
        let reading = match last_read.take() {
            Some(reading) if reading.0 == window => reading,
            _ => (window, read()?),
        };
        Ok(last_read.insert(reading).1.clone())
    }

    /// Of the whole raster, which is read a band of rows at a time, with the notices of that.
    /// `None` if it has more cells than a run could read.
    pub fn statistics(&self) -> Result<(Option<Statistics>, Vec<String>)> {
        let [columns, rows] = self.frame.cells;
        let mut notices = self.named(&self.image.notices);
        if columns as u64 * rows as u64 > MAX_CELLS {
            return Ok((None, notices));
        }
        let height = match self.image.samples.is_sequential() {
            true => rows,
            false => BAND_CELLS / columns,
        };
        let mut tally = Tally::default();
        for first in (0..rows).step_by(height) {
            let band = [0..columns, first..rows.min(first + height)];
            let values = self.values(&band, &mut notices);
            tally.add(&values.map_err(|fault| fault.in_file(&self.name))?);
        }
        Ok((Some(tally.statistics()), distinct(notices)))
    }

    fn read_edges(&self, edges: [f64; 4]) -> Parsed<Raster> {
        let (mut frame, runs) = self.columns(edges);
        let rows = self.frame.cells_under(1, edges);
        frame.cells[1] = rows.len();
        frame.origin[1] += rows.start as f64 * frame.cell_size[1];
        require_room(frame.cells)?;
        let mut notices = self.named(&self.image.notices);
        let mut values = self.values(&[runs[0].clone(), rows.clone()], &mut notices)?;
        if !runs[1].is_empty() {
            let east = self.values(&[runs[1].clone(), rows], &mut notices)?;
            let rows = values.chunks(runs[0].len()).zip(east.chunks(runs[1].len()));
            values = (rows
                .flat_map(|(west, east)| [west, east])
                .flatten()
                .copied())
            .collect();
        }
        Ok(Raster {
            name: self.name.clone(),
            frame,
            values,
            crs: self.crs.clone(),
            unit: self.unit.clone(),
            positive_down: self.positive_down,
            notices: distinct(notices),
        })
    }

    /// The columns of a window, in a second run too if it crosses the seam, and where they lie.
    fn columns(&self, edges: [f64; 4]) -> (Frame, [Range<usize>; 2]) {
        let (mut frame, [west, _, east, _]) = (self.frame, edges);
        let [own_west, _, own_east, _] = frame.edges();
        let size = frame.cell_size[0];
        let wraps = self.crs.kind == CrsKind::Geographic
            && self.crs.unit.is_none_or(|degrees| degrees == 1.0)
            && east - west <= 360.0
            && (west < own_west || east > own_east);
        let period = (360.0 / size).round();
        let is_global =
            (360.0 / size - period).abs() < 0.05 && (1.0..=frame.cells[0] as f64).contains(&period);
        if wraps && is_global {
            frame.origin[0] += 360.0 * ((frame.place(0, west) + 1e-6) / period).floor();
            frame.cells[0] = 2 * period as usize;
        } else if wraps && (east <= own_west || west >= own_east) {
            let turns = (0.5 * (west + east - own_west - own_east) / 360.0).round();
            frame.origin[0] += 360.0 * turns;
        }
        let Range { start, end } = frame.cells_under(0, edges);
        let seam = if wraps && is_global {
            period as usize
        } else {
            end
        };
        let start = start.min(seam - 1);
        frame.origin[0] += start as f64 * size;
        frame.cells[0] = end - start;
        (frame, [start..end.min(seam), 0..end.saturating_sub(seam)])
    }

    /// Row by row from the south-west, as the window's are counted.
    fn values(&self, window: &Window, notices: &mut Vec<String>) -> Parsed<Vec<f32>> {
        let (columns, Image { samples, .. }) = (window[0].len(), &*self.image);
        require_room([columns, window[1].len()])?;
        let own = mirrored(window, self.frame.cells, self.backwards);
        let mut values = open::guarded(|| samples.read_at(self.time, &own, notices))?;
        debug_assert_eq!(values.len(), count(window));
        mirror(&mut values, columns, self.backwards);
        let Metadata {
            nodata,
            scale,
            offset,
            ..
        } = &self.image.metadata;
        let (scale, offset) = (scale.unwrap_or(1.0), offset.unwrap_or(0.0));
        let packed = (scale, offset) != (1.0, 0.0);
        // A header and its cells may print one f32 to different lengths.
        for mark in nodata.iter().chain(&self.stated_nodata) {
            // The smallest f64, which some programs use, would round to 0.
            if *mark == 0.0 || *mark as f32 != 0.0 {
                hide(&mut values, |value| value == *mark as f32);
            }
        }
        if self.guesses_nodata && !samples.is_clean() {
            for code in strays::find(&values, columns, packed) {
                // Packing keeps one extreme of its type for nodata, and uses the other.
                if packed && !nodata.is_empty() && [-32767.0, -32768.0].contains(&code) {
                    continue;
                }
                if !strays::is_doubtful(code) {
                    hide(&mut values, |value| value == code);
                    let name = &self.name;
                    notices.push(format!(
                        "{name}: {code} is taken for nodata, though not declared"
                    ));
                } else if self.stated_nodata.is_none() {
                    return Err(format!(
                        "it has cells of {code} that stand apart from the rest, and may be nodata; \
                         name it as `{{ file = \"…\", nodata = {code} }}`, or with any other \
                         `nodata` if they are meant"
                    )
                    .into());
                }
            }
        }
        if packed {
            for value in &mut values {
                *value = (f64::from(*value) * scale + offset) as f32;
            }
        }
        // Programs print the extreme floats, a common nodata value, with too few digits to compare.
        let stated = self.stated_nodata.map(|mark| mark as f32);
        hide(&mut values, |value| {
            value.abs() >= 1e30 || Some(value) == stated
        });
        Ok(values)
    }

    fn named(&self, notices: &[String]) -> Vec<String> {
        let named = |notice| format!("{}: {notice}", self.name);
        notices.iter().map(named).collect()
    }
}

fn hide(values: &mut [f32], is_nodata: impl Fn(f32) -> bool) {
    for value in values {
        *value = if is_nodata(*value) { f32::NAN } else { *value };
    }
}

/// A thousand tiles may each give the same notice, of which the first will do.
fn distinct(mut notices: Vec<String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    notices.retain(|notice| seen.insert(notice.rsplit(": ").next().map(str::to_owned)));
    notices
}

impl From<Raster> for Dataset {
    fn from(raster: Raster) -> Self {
        let (name, frame, crs) = (raster.name.clone(), raster.frame, raster.crs.clone());
        let (unit, positive_down) = (raster.unit.clone(), raster.positive_down);
        let image = Image::new(frame.cells, Placement::of(&frame), raster);
        Self {
            crs,
            unit,
            positive_down,
            ..Self::new(name, frame, image)
        }
    }
}

impl Samples for Raster {
    fn read(&self, [columns, rows]: &Window, notices: &mut Vec<String>) -> Parsed<Vec<f32>> {
        notices.extend_from_slice(&self.notices);
        let row = |row: usize| &self.values[row * self.frame.cells[0]..][columns.clone()];
        Ok(rows.clone().flat_map(row).copied().collect())
    }

    fn is_clean(&self) -> bool {
        true
    }
}
