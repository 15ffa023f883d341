//! One of the results that are compared, and its water on any grid.

use std::path::{Path, PathBuf};

use marsilea_io::image::Thumbnail;
use marsilea_io::raster::{Dataset, Frame, OpenOptions, Raster, Reprojection};
use serde_json::Value;

use crate::water::picture::Scene;
use crate::water::results::derived::{band_of, open_map, read_summary};
use crate::water::scenario::ENVELOPE;
use crate::water::sphere;
use crate::{Error, Result};

/// What stands for each result in keys and in the names of files.
pub(super) const LETTERS: [&str; 2] = ["a", "b"];
pub(super) const DEPTH: &str = "max_depth.tif";
const LEVEL: &str = "max_level.tif";

pub(super) struct Side {
    /// Its folder, as the user named it.
    pub name: String,
    pub folder: PathBuf,
    pub summary: Value,
    pub depth: Dataset,
    pub level: Dataset,
    /// The metres in a unit of x and of y.
    pub metres: [f64; 2],
}

/// The greatest depths and levels in some cells, row by row from the south-west.
pub(super) struct Water {
    /// NaN where the result has no ground.
    pub depths: Vec<f32>,
    /// NaN where it is not wet.
    pub levels: Vec<f32>,
}

impl Side {
    /// A set of events stands for its envelope.
    pub fn open(named: &Path) -> Result<Self> {
        let name = named.display().to_string();
        let mut folders = [named.to_owned(), named.join(ENVELOPE)].into_iter();
        let Some(folder) = folders.find(|folder| folder.join(DEPTH).is_file()) else {
            let cause = match (named.exists(), named.is_dir()) {
                (false, _) => "there is no such folder",
                (true, false) => "it is a file; name the folder that `marsilea water` wrote",
                (true, true) => {
                    "it has no max_depth.tif; name the folder of a flood that has finished, with its \
                     maps"
                }
            };
            return Err(Error::input(name, None, cause));
        };
        let (depth, level) = (
            open_map(&folder.join(DEPTH))?,
            open_map(&folder.join(LEVEL))?,
        );
        if depth.frame != level.frame {
            let cause = format!("its {DEPTH} and {LEVEL} are on different grids");
            return Err(Error::input(name, None, cause));
        }
        let summary = read_summary(&folder)?;
        // The run's own cells settle their size, whatever it was told of its coordinates.
        let own = [0, 1].map(|axis| summary["cell_size"][axis].as_f64());
        let metres = match own {
            [Some(dx), Some(dy)] => [dx / depth.frame.cell_size[0], dy / depth.frame.cell_size[1]],
            _ => {
                return Err(Error::input(
                    name,
                    None,
                    "its summary.json is not that of a flood",
                ));
            }
        };
        Ok(Self {
            name,
            folder,
            summary,
            depth,
            level,
            metres,
        })
    }

    pub fn files(&self) -> [PathBuf; 3] {
        [DEPTH, LEVEL, "summary.json"].map(|file| self.folder.join(file))
    }

    /// In m².
    pub fn cell_area(&self) -> f64 {
        let [dx, dy] = self.depth.frame.cell_size;
        dx * self.metres[0] * dy * self.metres[1]
    }

    /// Likewise for each row of a band of its cells, since in degrees they differ.
    pub fn cell_areas(&self, band: &Frame) -> Vec<f64> {
        let crs = self.depth.degrees().map(|_| &self.depth.crs);
        sphere::cell_areas(band, crs, self.metres)
    }

    /// Refuses results in different coordinates, and gives a notice of what is assumed.
    pub fn require_system_of(&self, other: &Self) -> Result<Option<String>> {
        if let Ok((None, notice)) = Reprojection::between(&other.depth, &self.depth) {
            return Ok(notice);
        }
        let [ours, theirs] = [self, other].map(|it| it.depth.crs.name());
        let cause = format!(
            "its coordinate system is {theirs}, and that of {} is {ours}; run both in one system",
            self.name
        );
        Err(Error::input(&other.name, None, cause))
    }

    /// Each cell of a grid takes the water of the cell that holds its centre. Between four wet cells
    /// the level is interpolated, since a sloping surface would otherwise be compared as steps.
    pub fn water_on(&self, grid: &Frame, wet_depth: f64) -> Result<Water> {
        let ([west, south, east, north], [dx, dy]) = (grid.edges(), self.depth.frame.cell_size);
        let window = Some([west - dx, south - dy, east + dx, north + dy]);
        let (depth, mut level) = (self.depth.read(window)?, self.level.read(window)?);
        for (level, depth) in level.values.iter_mut().zip(&depth.values) {
            if *depth <= wet_depth as f32 {
                *level = f32::NAN;
            }
        }
        let [columns, rows] = [0, 1].map(|axis| places(&depth.frame, grid, axis));
        let cells = || rows.iter().flat_map(|y| columns.iter().map(|x| [*x, *y]));
        Ok(Water {
            depths: cells().map(|at| nearest(&depth, at)).collect(),
            levels: cells().map(|at| interpolated(&level, at)).collect(),
        })
    }

    /// The bed under a part of its grid, if `fields.nc` is there to give it.
    pub fn bed(&self, grid: &Frame, scene: &Scene) -> Option<Thumbnail> {
        let options = OpenOptions {
            variable: Some("bed".to_owned()),
            nodata: Some(f64::NAN),
            ..OpenOptions::default()
        };
        let bed = Dataset::open(&self.folder.join("fields.nc"), &options).ok()?;
        let read = |rows| {
            let band = band_of(grid, &rows);
            let values = bed.read(Some(band.edges()))?.resampled(&band);
            Ok(values.into_iter().map(f64::from).collect())
        };
        Thumbnail::gather(grid.cells.map(|it| it as u32), scene.pixels(), read).ok()
    }
}

/// Where the centres of a grid's columns or rows lie, in cells from the first centre of another.
fn places(own: &Frame, grid: &Frame, axis: usize) -> Vec<f64> {
    let place = |index| {
        let place = (grid.centre(axis, index) - own.centre(axis, 0)) / own.cell_size[axis];
        let is_centred = (place - place.round()).abs() < 1e-6;
        if is_centred { place.round() } else { place }
    };
    (0..grid.cells[axis]).map(place).collect()
}

/// NaN beyond the raster.
fn nearest(raster: &Raster, place: [f64; 2]) -> f32 {
    let ([i, j], [nx, ny]) = (place.map(|at| (at + 0.5).floor()), raster.frame.cells);
    match (0.0..nx as f64).contains(&i) && (0.0..ny as f64).contains(&j) {
        true => raster.values[j as usize * nx + i as usize],
        false => f32::NAN,
    }
}

fn interpolated(raster: &Raster, [x, y]: [f64; 2]) -> f32 {
    let between = |at: f64, value: &dyn Fn(f64) -> f64| {
        let (low, share) = (value(at.floor()), at - at.floor());
        match share {
            0.0 => low,
            _ => low + share * (value(at.ceil()) - low),
        }
    };
    let value = between(y, &|y| between(x, &|x| nearest(raster, [x, y]).into()));
    match value.is_nan() {
        true => nearest(raster, [x, y]),
        false => value as f32,
    }
}
