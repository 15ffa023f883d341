//! Rasters: GeoTIFF, NetCDF, ESRI ASCII and XYZ grids, and mosaics of them. `docs/formats.md` says
//! what is understood.

mod ascii;
mod crests;
mod crs;
mod dataset;
mod frame;
mod gdal_xml;
mod ground;
mod image;
mod layers;
mod legend;
mod mosaic;
#[cfg(not(target_arch = "wasm32"))]
mod netcdf;
mod open;
mod overlap;
mod reproject;
mod resample;
mod sidecars;
mod store;
mod strays;
mod style;
#[cfg(test)]
mod tests;
mod tiff;
mod units;
mod vrt;
mod words;
mod writer;
mod xyz;

use std::path::Path;

pub use crests::Relief;
pub use crs::{Crs, Kind as CrsKind};
pub use dataset::{Dataset, OpenOptions};
pub use frame::Frame;
pub(crate) use image::{Timeline, Times};
pub use layers::Layer;
pub use legend::{Legend, LegendEntry, hex};
pub use open::is_raster;
pub use overlap::{Overlap, overlaps};
pub use reproject::{Reprojection, nearest_longitude};
pub use resample::Resampling;
pub(crate) use sidecars::Sidecars;
pub use store::Store;
pub use style::{Class, Classes, Style};
pub use units::{Doubt, Quantity};
pub use writer::{BandLabel, CompressedStrip, GeoTiffWriter, Strip, geotiff};

use crate::Result;

/// One band of a raster file.
#[derive(Clone, Debug)]
pub struct Raster {
    /// The file, as the user named it.
    pub name: String,
    /// In the file's own units.
    pub frame: Frame,
    /// Row by row from the south-west. NaN where there are no data.
    pub values: Vec<f32>,
    pub crs: Crs,
    /// Of the values, as the file states it.
    pub unit: Option<String>,
    /// Whether the values grow downwards, if the file states it.
    pub positive_down: Option<bool>,
    /// What was assumed or left out, each as `file: text`.
    pub notices: Vec<String>,
}

/// The last three are of the cells that have data, if any has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    pub nodata_cells: usize,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub mean: Option<f64>,
}

impl Raster {
    /// One that says nothing of what its values are.
    pub fn new(name: String, frame: Frame, values: Vec<f32>, crs: Crs) -> Self {
        Self {
            name,
            frame,
            values,
            crs,
            unit: None,
            positive_down: None,
            notices: Vec::new(),
        }
    }

    /// The whole of a file, whatever its extension.
    pub fn read(path: &Path) -> Result<Self> {
        Dataset::open(path, &OpenOptions::default())?.read(None)
    }

    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let store = Store::in_memory([(name.to_owned(), bytes.to_vec())]);
        Dataset::open_in(&store, Path::new(name), &OpenOptions::default())?.read(None)
    }

    pub fn statistics(&self) -> Statistics {
        let mut tally = Tally::default();
        tally.add(&self.values);
        tally.statistics()
    }
}

/// Gathers [`Statistics`].
#[derive(Default)]
struct Tally {
    nodata_cells: usize,
    count: usize,
    sum: f64,
    range: Option<[f32; 2]>,
}

impl Tally {
    fn add(&mut self, values: &[f32]) {
        for &value in values {
            if value.is_nan() {
                self.nodata_cells += 1;
                continue;
            }
            let [min, max] = self.range.unwrap_or([value; 2]);
            self.range = Some([min.min(value), max.max(value)]);
            self.sum += f64::from(value);
            self.count += 1;
        }
    }

    fn statistics(&self) -> Statistics {
        Statistics {
            nodata_cells: self.nodata_cells,
            min: self.range.map(|[min, _]| as_typed(min)),
            max: self.range.map(|[_, max]| as_typed(max)),
            mean: self.range.map(|_| self.sum / self.count as f64),
        }
    }
}

/// The shortest decimal that an f32 stands for: 0.1, and not 0.10000000149.
fn as_typed(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}
