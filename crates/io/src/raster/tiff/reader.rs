//! What a GeoTIFF's tags, and GDAL's, say of its cells.

use tiff_reader::{Ifd, OpenOptions, TiffError, TiffFile};

use super::blocks::Blocks;
use crate::fault::{Fault, Parsed};
use crate::raster::crs::GeoKeys;
use crate::raster::frame::Placement;
use crate::raster::image::{Image, Masked, Metadata, Samples};
use crate::raster::store::{Bytes, Contents, io_error, unreadable};
use crate::raster::{gdal_xml, words};

const SUBFILE_TYPE: u16 = 254;
const EXTRA_SAMPLES: u16 = 338;
const PIXEL_SCALE: u16 = 33550;
const TIE_POINTS: u16 = 33922;
const TRANSFORMATION: u16 = 34264;
const GEO_KEYS: u16 = 34735;
const GEO_DOUBLES: u16 = 34736;
const GEO_TEXT: u16 = 34737;
const GDAL_METADATA: u16 = 42112;
const GDAL_NODATA: u16 = 42113;

const OVERVIEW: u64 = 1;
const MASK: u64 = 4;
const VERTICAL_CRS_KEY: u16 = 4096;

/// `nodata` overrides the file's own.
pub(in crate::raster) fn open(
    contents: &Contents,
    band: Option<usize>,
    nodata: Option<&f64>,
) -> Parsed<Image> {
    let bytes = contents.seekable();
    let file = directories(&bytes)?;
    let kind = |ifd: &Ifd| integers(ifd, SUBFILE_TYPE).first().copied().unwrap_or(0);
    // Some files begin with a thumbnail.
    let main = (file.ifds().iter()).position(|ifd| kind(ifd) & OVERVIEW == 0);
    let (ifd, later) = file.ifds()[main.unwrap_or(0)..]
        .split_first()
        .ok_or("it holds no image")?;
    let blocks = |ifd, band, nodata| Blocks::new(&bytes, file.byte_order(), ifd, band, nodata);

    let index = band.unwrap_or(0);
    let nodata = nodata.copied().or(words::number(text(ifd, GDAL_NODATA)));
    let samples = blocks(ifd, index, nodata)?;
    let cells = samples.cells;
    let mut samples: Box<dyn Samples> = Box::new(samples);
    let mut bands = usize::from(ifd.samples_per_pixel());
    let mut masks = Vec::new();
    if bands > 1 && matches!(integers(ifd, EXTRA_SAMPLES).last(), Some(1 | 2)) {
        bands -= 1;
        masks.push(blocks(ifd, bands, None)?);
    }
    if let Some(mask) = later.iter().find(|ifd| kind(ifd) == MASK) {
        masks.push(blocks(mask, 0, None)?);
    }
    for mask in masks.into_iter().filter(|mask| mask.cells == cells) {
        let mask = Box::new(mask);
        samples = Box::new(Masked { samples, mask });
    }
    let notice = match ifd.photometric_interpretation() {
        Some(2) => {
            format!("it seems to be a colour picture; the first of its {bands} bands, red, is used")
        }
        _ => format!("only the first of its {bands} bands is used"),
    };

    let directory: Vec<u16> = integers(ifd, GEO_KEYS)
        .iter()
        .map(|it| *it as u16)
        .collect();
    let keys = GeoKeys::decode(
        &directory,
        &reals(ifd, GEO_DOUBLES),
        text(ifd, GEO_TEXT).as_bytes(),
    );
    let mut metadata = band_metadata(text(ifd, GDAL_METADATA), index)?;
    let is_compound = (directory.iter().step_by(4).skip(1)).any(|key| *key == VERTICAL_CRS_KEY);
    // Under a compound system, GDAL keeps the scale and offset where the standard has them.
    if let (&[_, _, scale, ..], &[_, _, sample, _, _, height]) =
        (&reals(ifd, PIXEL_SCALE)[..], &reals(ifd, TIE_POINTS)[..])
        && is_compound
        && bands == 1
        && scale != 0.0
        && metadata.scale.or(metadata.offset).is_none()
    {
        (metadata.scale, metadata.offset) = (Some(scale), Some(height - sample * scale));
    }
    metadata.nodata.extend(nodata);
    Ok(Image {
        cells,
        placement: placement(ifd, keys.pixel_is_point())?,
        crs: keys.into_crs(),
        implied_crs: None,
        metadata,
        notices: (bands > 1 && band.is_none())
            .then_some(notice)
            .into_iter()
            .collect(),
        samples,
        timeline: None,
    })
}

/// GDAL's `.msk` is a TIFF of its own.
pub(in crate::raster) fn open_mask(
    contents: &Contents,
    cells: [usize; 2],
) -> Parsed<Box<dyn Samples>> {
    let file = directories(&contents.bytes)?;
    let ifd = file.ifd(0).map_err(damaged)?;
    let mask = Blocks::new(&contents.bytes, file.byte_order(), ifd, 0, None)?;
    if mask.cells != cells {
        return Err("it is not of the raster's size".into());
    }
    Ok(Box::new(mask))
}

pub(super) fn damaged(error: TiffError) -> Fault {
    unreadable(io_error(error))
}

fn directories(bytes: &Bytes) -> Parsed<TiffFile> {
    // A header that is cut short would be called invalid.
    bytes.read_exact_at(0, 16).map_err(damaged)?;
    let options = OpenOptions {
        block_cache_slots: 0,
        ..OpenOptions::default()
    };
    TiffFile::from_source_with_options(bytes.clone(), options).map_err(damaged)
}

/// Empty if the tag is missing, here and below.
fn integers(ifd: &Ifd, tag: u16) -> Vec<u64> {
    (ifd.tag(tag).and_then(|tag| tag.value.as_u64_vec())).unwrap_or_default()
}

fn reals(ifd: &Ifd, tag: u16) -> Vec<f64> {
    (ifd.tag(tag).and_then(|tag| tag.value.as_f64_vec()))
        .unwrap_or_else(|| integers(ifd, tag).iter().map(|it| *it as f64).collect())
}

fn text(ifd: &Ifd, tag: u16) -> &str {
    (ifd.tag(tag).and_then(|tag| tag.value.as_str())).unwrap_or_default()
}

fn band_metadata(xml: &str, band: usize) -> Parsed<Metadata> {
    // Programs also put notes of their own here, which need not be well formed.
    let document = match gdal_xml::parse(xml) {
        Err(_) if !xml.contains("role=") => return Ok(Metadata::default()),
        document => document.map_err(|fault| format!("its GDAL_METADATA tag: {}", fault.cause))?,
    };
    let applies = |item: &roxmltree::Node| {
        item.attribute("sample")
            .is_none_or(|it| it == band.to_string())
    };
    let item = |role: &str| {
        let of_band = |item: &roxmltree::Node| item.attribute("sample") == Some(&band.to_string());
        let mut items = document.descendants().filter(of_band);
        items
            .find(|item| item.attribute("role") == Some(role))?
            .text()
    };
    Ok(Metadata {
        scale: item("scale").and_then(words::number),
        offset: item("offset").and_then(words::number),
        description: item("description").map(str::to_owned),
        ..gdal_xml::noted(document.descendants().filter(applies), item("unittype"))
    })
}

fn placement(ifd: &Ifd, pixel_is_point: bool) -> Parsed<Option<Placement>> {
    let shift = if pixel_is_point { 0.5 } else { 0.0 };
    let [scale, ties, matrix] =
        [PIXEL_SCALE, TIE_POINTS, TRANSFORMATION].map(|tag| reals(ifd, tag));
    let (transform, anchor_cell) = match (&scale[..], &ties[..], &matrix[..]) {
        // By the standard a negative scale means south up, but files that have one are north up by
        // mistake, and GDAL reads them so.
        (&[dx, dy, ..], &[column, row, _, x, y, ..], _) if dx != 0.0 && dy != 0.0 => (
            [x, dx, 0.0, y, 0.0, -dy.abs()],
            [column + shift, row + shift],
        ),
        (_, _, &[dx, skew_x, _, x, skew_y, dy, _, y, ..]) => {
            ([x, dx, skew_x, y, skew_y, dy], [shift; 2])
        }
        (_, ties, _) if ties.len() > 6 => {
            return Err(
                "it is placed by control points; put it on a grid with `gdalwarp IN OUT.tif`"
                    .into(),
            );
        }
        _ => return Ok(None),
    };
    Ok(Some(Placement {
        anchor_cell,
        ..Placement::from_transform(transform)
    }))
}
