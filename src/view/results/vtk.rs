//! A deck's frames as a `.pvd` and its `.vti` files, or one of those alone.

use marsilea_io::raster::{Crs, Frame};
use marsilea_io::vtk::{HEADER_BYTES, Image, collection};

use super::plane::{Number, Plane, Values};
use super::{Fields, Results};
use crate::view::platform::Input;
use crate::{Error, Result};

pub async fn open_collection(file: &Input) -> Result<Results> {
    let mut frames = collection(&file.name(), &file.text().await?)?;
    frames.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (times, names): (Vec<_>, Vec<_>) = frames.into_iter().unzip();
    let first = open_image(&image_file(file, &names[0])?).await?;
    Ok(Results {
        name: file.stem(),
        fields: Fields::Images(file.clone(), names),
        times,
        ..first
    })
}

pub async fn open_image(file: &Input) -> Result<Results> {
    let image = Image::read(&file.name(), &file.start(HEADER_BYTES).await?)?;
    let kind = Results::gas_kind(image.arrays.iter().any(|it| it.name == "tracer"));
    Ok(Results {
        times: vec![image.time],
        fields: Fields::Images(file.clone(), vec![file.file_name()]),
        ..Results::new(file, kind, image.frame, Crs::default())?
    })
}

fn image_file(beside: &Input, name: &str) -> Result<Input> {
    let cause = format!("its frame {name} is missing; keep them in one folder, and open that");
    (beside.beside(name)).ok_or_else(|| Error::input(beside.name(), None, cause))
}

pub(super) async fn plane(
    beside: &Input,
    image: &str,
    frame: &Frame,
    field: &str,
) -> Result<Option<Plane>> {
    let file = image_file(beside, image)?;
    let image = Image::read(&file.name(), &file.start(HEADER_BYTES).await?)?;
    if image.frame != *frame {
        return Err(Error::input(
            file.name(),
            None,
            "its mesh is not that of the first frame",
        ));
    }
    let array = image.arrays.iter().find(|array| array.name == field);
    Ok(array.map(|array| Plane {
        columns: frame.cells[0] as u64 + u64::from(array.is_on_nodes),
        values: Values::File {
            begin: array.begin,
            number: Number {
                is_double: array.is_double,
                is_big_endian: image.is_big_endian,
            },
            file,
        },
    }))
}
