//! The frames of a flood's `fields.nc`, or of a deck's `--fields`.

use marsilea_io::netcdf::{Contents, Kind};
use marsilea_io::raster::{Crs, Frame};

use super::plane::{Number, Plane, Values};
use super::{Fields, Results};
use crate::view::model::water;
use crate::view::platform::Input;
use crate::{Error, Result};

/// `None` for another program's file, which may be a DEM.
pub async fn header(file: &Input) -> Result<Option<Contents>> {
    let contents = Contents::read(&file.start(Contents::HEADER_BYTES).await?);
    Ok(contents.filter(|it| it.text(None, "source") == Some("marsilea")))
}

pub async fn open(file: &Input) -> Result<Results> {
    let refusal = |cause: &str| Error::input(file.name(), None, cause);
    let contents = header(file)
        .await?
        .ok_or_else(|| refusal("it is damaged, or marsilea did not write it"))?;
    if file.len()? < contents.bytes() {
        return Err(refusal("it is truncated: its last frames are missing"));
    }
    let is_water = contents.values("depth").is_some();
    let mut axes = Vec::new();
    for name in if is_water {
        ["x", "y"]
    } else {
        ["x_node", "y_node"]
    } {
        axes.push(numbers(file, &contents, name).await?);
    }
    let spacing = |axis: &[f64]| {
        (axis.len() > 1).then(|| (axis[axis.len() - 1] - axis[0]) / (axis.len() - 1) as f64)
    };
    // A row of one cell's centres does not tell how wide it is.
    let cell_size = [0, 1].map(|k| spacing(&axes[k]).or(spacing(&axes[1 - k])).unwrap_or(1.0));
    let frame = Frame {
        cells: [0, 1].map(|k| axes[k].len() - usize::from(!is_water)),
        origin: [0, 1].map(|k| axes[k][0] - if is_water { 0.5 * cell_size[k] } else { 0.0 }),
        cell_size,
    };
    let [nx, ny] = frame.cells.map(|count| count as u64);
    let (on_cells, on_nodes): (&[&str], &[&str]) = match is_water {
        true => (&["depth", "discharge_x", "discharge_y", "bed"], &[]),
        false => (&["density", "energy", "pressure"], &["x_vel", "y_vel"]),
    };
    let fits = |names: &[&str], shape: [u64; 2]| {
        (names.iter()).all(|name| {
            contents
                .values(name)
                .is_some_and(|it| it.shape == shape && it.kind != Kind::I32)
        })
    };
    if !fits(on_cells, [ny, nx]) || !fits(on_nodes, [ny + 1, nx + 1]) {
        return Err(refusal("it lacks one of the fields that marsilea writes"));
    }
    let in_degrees = contents.text(Some("x"), "units") == Some("degrees_east");
    let system = (contents.text(Some("crs"), "crs_wkt")).or(in_degrees.then_some("EPSG:4326"));
    let kind = match is_water {
        true => &water::KIND,
        false => Results::gas_kind(fits(&["tracer"], [ny, nx])),
    };
    let results = Results::new(
        file,
        kind,
        frame,
        system.and_then(Crs::parse).unwrap_or_default(),
    )?;
    Ok(Results {
        times: numbers(file, &contents, "time").await?,
        fields: Fields::Netcdf(file.clone(), contents),
        ..results
    })
}

/// A coordinate's, which are at least one.
async fn numbers(file: &Input, contents: &Contents, name: &str) -> Result<Vec<f64>> {
    let lacking = || Error::input(file.name(), None, format!("it has no sound `{name}`"));
    let values = contents
        .values(name)
        .filter(|it| it.kind == Kind::F64)
        .ok_or_else(lacking)?;
    let bytes = 8 * values.shape.iter().product::<u64>();
    let records = 0..if values.stride == 0 {
        1
    } else {
        contents.records
    };
    let starts = records.map(|record| values.begin + record * values.stride);
    let read = file
        .read(&Vec::from_iter(starts.map(|start| start..start + bytes)))
        .await?;
    let numbers: Vec<f64> = (read.as_chunks().0.iter().copied().map(f64::from_be_bytes)).collect();
    let is_sound =
        !numbers.is_empty() && numbers.iter().all(|it| it.is_finite()) && numbers.is_sorted();
    is_sound.then_some(numbers).ok_or_else(lacking)
}

pub(super) fn plane(file: &Input, contents: &Contents, name: &str, frame: usize) -> Option<Plane> {
    let values = contents.values(name)?;
    Some(Plane {
        columns: *values.shape.last()?,
        values: Values::File {
            file: file.clone(),
            begin: values.begin + frame as u64 * values.stride,
            number: Number {
                is_double: values.kind == Kind::F64,
                is_big_endian: true,
            },
        },
    })
}
