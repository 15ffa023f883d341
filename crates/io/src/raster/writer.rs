//! Writing a GeoTIFF of one band of f32. Its strips are compressed apart from the file, so that many
//! threads can make them.

use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use tiff_core::{Compression, Predictor, Tag, TagValue};
use tiff_writer::{ImageBuilder, ImageHandle, TiffWriter, WriteOptions};
use zlib_rs::{DeflateConfig, ReturnCode, Strategy};

use super::{Crs, Frame};
use crate::Result;
use crate::atomic::{Output, cannot_write};

/// Not NaN, which older programs draw as data.
const NODATA: f32 = -9999.0;
const STRIP_CELLS: usize = 1 << 16;
/// Higher levels take longer for a per cent or two. Level 1 doubles a map that is mostly dry.
const DEFLATE_LEVEL: i32 = 2;

const PIXEL_SCALE: u16 = 33550;
const TIE_POINTS: u16 = 33922;
const GEO_KEYS: u16 = 34735;
const GEO_DOUBLES: u16 = 34736;
const GEO_TEXT: u16 = 34737;
const GDAL_METADATA: u16 = 42112;
const GDAL_NODATA: u16 = 42113;

/// What a band holds.
#[derive(Clone, Copy)]
pub struct BandLabel {
    pub name: &'static str,
    /// Without this, depths on a map in feet would be taken for feet.
    pub unit: &'static str,
}

/// What was at the path stays until the commit.
pub struct GeoTiffWriter<W: Write + Seek = Output> {
    path: PathBuf,
    tiff: TiffWriter<W>,
    image: ImageHandle,
    frame: Frame,
}

/// One of a raster's [`strips`](Strip::rows_of), while its rows are being set.
pub struct Strip {
    rows: Range<u32>,
    width: usize,
    /// From the north.
    cells: Vec<f32>,
}

pub struct CompressedStrip {
    rows: Range<u32>,
    bytes: Vec<u8>,
}

impl GeoTiffWriter {
    /// Fails now if the file could not be written later. `frame` is in the units of `crs`.
    pub fn create(path: &Path, frame: &Frame, crs: &Crs, label: BandLabel) -> Result<Self> {
        let layout = layout(frame, crs, label.name, label.unit);
        Self::new(path, Output::create(path)?, frame, layout)
    }

    pub fn commit(self) -> Result<()> {
        self.finish()?.commit()
    }
}

impl<W: Write + Seek> GeoTiffWriter<W> {
    /// `path` is for messages.
    fn new(path: &Path, sink: W, frame: &Frame, layout: ImageBuilder) -> Result<Self> {
        let mut tiff = checked(path, TiffWriter::new(sink, WriteOptions::auto()))?;
        Ok(Self {
            path: path.to_owned(),
            image: checked(path, tiff.add_image(layout))?,
            tiff,
            frame: *frame,
        })
    }

    /// Each strip must come once, in any order.
    pub fn write(&mut self, strip: &CompressedStrip) -> Result<()> {
        let index = (self.frame.cells[1] as u32 - strip.rows.end) / strip_height(&self.frame);
        let written = (self.tiff).write_block_raw(&self.image, index as usize, &strip.bytes);
        checked(&self.path, written)
    }

    fn finish(self) -> Result<W> {
        checked(&self.path, self.tiff.finish())
    }
}

/// A whole GeoTIFF in memory, from its values row by row from the south. NaN stands for no data.
pub fn geotiff(
    frame: &Frame,
    crs: &Crs,
    name: &str,
    unit: &str,
    values: &[f32],
) -> Result<Vec<u8>> {
    let (sink, layout) = (io::Cursor::new(Vec::new()), layout(frame, crs, name, unit));
    let mut tiff = GeoTiffWriter::new(Path::new(name), sink, frame, layout)?;
    for rows in Strip::rows_of(frame) {
        let (mut strip, width) = (Strip::new(frame, rows.clone()), frame.cells[0]);
        rows.for_each(|row| strip.set_row(row, &values[row as usize * width..][..width]));
        tiff.write(&strip.compress())?;
    }
    Ok(tiff.finish()?.into_inner())
}

impl Strip {
    /// The rows of each strip of a raster, from the south.
    pub fn rows_of(frame: &Frame) -> impl Iterator<Item = Range<u32>> + use<> {
        let (ny, height) = (frame.cells[1] as u32, strip_height(frame));
        // TIFF counts from the north, so the southern strip is the short one.
        let ends = (0..ny.div_ceil(height)).rev().map(move |k| ny - k * height);
        ends.map(move |end| end.saturating_sub(height)..end)
    }

    pub fn new(frame: &Frame, rows: Range<u32>) -> Self {
        let width = frame.cells[0];
        let cells = vec![NODATA; width * rows.len()];
        Self { rows, width, cells }
    }

    /// NaN stands for no data.
    pub fn set_row(&mut self, row: u32, values: &[impl Copy + Into<f64>]) {
        let first = (self.rows.end - 1 - row) as usize * self.width;
        for (cell, &value) in self.cells[first..][..self.width].iter_mut().zip(values) {
            let value: f64 = value.into();
            *cell = if value.is_nan() { NODATA } else { value as f32 };
        }
    }

    pub fn compress(self) -> CompressedStrip {
        // In a rough field, such as the runoff on real terrain, deflate's search for repeats takes half
        // the time and saves 3%. Runs of equal bytes need no search.
        let strategy = match self.is_rough() {
            true => Strategy::Rle,
            false => Strategy::Default,
        };
        let config = DeflateConfig {
            strategy,
            ..DeflateConfig::new(DEFLATE_LEVEL)
        };
        let differences = self.differences();
        let mut room = vec![0; zlib_rs::compress_bound(differences.len())];
        let (bytes, status) = zlib_rs::compress_slice(&mut room, &differences, config);
        assert_eq!(status, ReturnCode::Ok, "there is room for any data");
        CompressedStrip {
            rows: self.rows,
            bytes: bytes.to_vec(),
        }
    }

    /// Whether most cells differ from their neighbours along both axes, by about a per cent or more.
    fn is_rough(&self) -> bool {
        let differ = |a: f32, b: f32| a.to_bits() >> 16 != b.to_bits() >> 16;
        let cells = self.cells.windows(2).zip(&self.cells[self.width..]);
        let tested = cells.len();
        let rough = cells.filter(|(at, south)| differ(at[0], at[1]) & differ(at[0], **south));
        3 * rough.count() > 2 * tested
    }

    /// TIFF's predictor for floating point: each row is sorted into its most significant bytes, its
    /// next and so on, and each of those is taken less the one before.
    fn differences(&self) -> Vec<u8> {
        let mut differences = Vec::with_capacity(4 * self.cells.len());
        // It keeps a zero before the first byte.
        let mut sorted = vec![0u8];
        for row in self.cells.chunks(self.width) {
            sorted.truncate(1);
            for shift in [24, 16, 8, 0] {
                sorted.extend(row.iter().map(|value| (value.to_bits() >> shift) as u8));
            }
            let pairs = sorted[1..].iter().zip(&sorted);
            differences.extend(pairs.map(|(byte, before)| byte.wrapping_sub(*before)));
        }
        differences
    }
}

fn strip_height(frame: &Frame) -> u32 {
    STRIP_CELLS.div_ceil(frame.cells[0]).min(frame.cells[1]) as u32
}

fn layout(frame: &Frame, crs: &Crs, name: &str, unit: &str) -> ImageBuilder {
    let layout = ImageBuilder::new(frame.cells[0] as u32, frame.cells[1] as u32)
        .sample_type::<f32>()
        .compression(Compression::Deflate)
        .predictor(Predictor::FloatingPoint)
        .strips(strip_height(frame));
    tags(frame, crs, name, unit).fold(layout, ImageBuilder::tag)
}

/// Those of GeoTIFF and of GDAL.
fn tags(frame: &Frame, crs: &Crs, name: &str, unit: &str) -> impl Iterator<Item = Tag> + use<> {
    use TagValue::{Ascii, Double, Short};

    let ([west, _, _, north], [dx, dy]) = (frame.edges(), frame.cell_size);
    let [name, unit] = [name, unit].map(crate::text::escaped);
    let metadata = format!(
        "<GDALMetadata>\
         <Item name=\"DESCRIPTION\" sample=\"0\" role=\"description\">{name}</Item>\
         <Item name=\"UNITTYPE\" sample=\"0\" role=\"unittype\">{unit}</Item>\
         </GDALMetadata>"
    );
    let mut tags = vec![
        (PIXEL_SCALE, Double(vec![dx, dy, 0.0])),
        (TIE_POINTS, Double(vec![0.0, 0.0, 0.0, west, north, 0.0])),
        (GDAL_METADATA, Ascii(metadata)),
        (GDAL_NODATA, Ascii(NODATA.to_string())),
    ];
    if let Some(keys) = crs.geokeys() {
        let (directory, doubles, text) = keys.encode();
        tags.push((GEO_KEYS, Short(directory)));
        tags.extend((!doubles.is_empty()).then_some((GEO_DOUBLES, Double(doubles))));
        tags.extend((!text.is_empty()).then_some((GEO_TEXT, Ascii(text))));
    }
    tags.into_iter().map(|(code, value)| Tag::new(code, value))
}

fn checked<T>(path: &Path, result: tiff_writer::Result<T>) -> Result<T> {
    result.map_err(|error| match error {
        tiff_writer::Error::Io(source) => cannot_write(path, source),
        other => cannot_write(path, io::Error::other(other)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::Raster;

    /// Writes a raster, checks that it reads back, and gives its size in bytes.
    fn round_trip(cells: [usize; 2], value: impl Fn(usize, usize) -> f32) -> u64 {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("map.tif");
        let frame = Frame {
            cells,
            origin: [984_000.5, 190_000.25],
            cell_size: [2.0, 0.5],
        };
        let (crs, name, unit) = (Crs::parse("EPSG:2263").unwrap(), "depth", "m");
        let mut map = GeoTiffWriter::create(&path, &frame, &crs, BandLabel { name, unit }).unwrap();
        let row = |j: usize| (0..cells[0]).map(|i| value(i, j)).collect::<Vec<_>>();
        for rows in Strip::rows_of(&frame) {
            let mut strip = Strip::new(&frame, rows.clone());
            for j in rows {
                strip.set_row(j, &row(j as usize));
            }
            map.write(&strip.compress()).unwrap();
        }
        map.commit().unwrap();

        let raster = Raster::read(&path).unwrap();
        assert_eq!(raster.frame, frame);
        assert!(raster.crs.name().contains("EPSG:2263"));
        assert_eq!(raster.unit.as_deref(), Some("m"));
        let expected = (0..cells[1]).flat_map(row).map(f32::to_bits);
        assert!(raster.values.iter().map(|it| it.to_bits()).eq(expected));
        path.metadata().unwrap().len()
    }

    #[test]
    fn every_value_reads_back_whatever_the_strips() {
        for cells in [[701, 250], [1, 1], [1, 70_000], [70_000, 2]] {
            round_trip(cells, |i, j| match i + 701 * j {
                800 => f32::NAN,
                index => (index as f32).sqrt(),
            });
        }
    }

    #[test]
    fn noise_reads_back_and_a_row_of_it_that_repeats_takes_little_room() {
        let noise = |seed: usize| fastrand::Rng::with_seed(seed as u64).f32();
        let whole = round_trip([500, 100], |i, j| noise(i + 500 * j));
        let repeated = round_trip([500, 100], |i, _| noise(i));
        assert!(repeated < whole / 10, "{repeated} bytes of {whole}");
    }
}
