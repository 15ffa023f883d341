//! The maps that a run, a comparison or the viewer itself has written as GeoTIFFs.

use std::sync::{LazyLock, Mutex};

use marsilea_base::lock;
use marsilea_io::raster::{Dataset, Frame, OpenOptions, Store};

use super::Results;
use super::plane::Plane;
use crate::view::model::{Quantity, gas, water};
use crate::view::palette::Palette;
use crate::view::platform::Input;
use crate::view::{export::DIFFERENCE, gallery::capitalised};
use crate::water::results::CHANGE_MAPS;
use crate::water::{Field, Variable};
use crate::{Error, Result};

/// The descriptions of the other maps that we write begin so.
const OTHER_MAPS: [&str; 3] = [DIFFERENCE, "governing event", "wet in both "];

/// One for each map of a run or of a comparison, with the stem of its file as its key.
pub(super) static QUANTITIES: LazyLock<Vec<Quantity>> = LazyLock::new(|| {
    let quantity = |(map, code): (Variable, u32)| {
        let is_depth = matches!(map.field, Field::MaxDepth | Field::Inundation);
        let palette = match map.field {
            Field::MaxLevel | Field::Displacement => Palette::Waves,
            Field::MaxSpeed | Field::MaxHazard | Field::MomentumFlux => Palette::Magma,
            _ => Palette::Viridis,
        };
        Quantity {
            description: map.description,
            unit: if map.unit == "1" { "" } else { map.unit },
            from_zero: !matches!(map.field, Field::MaxLevel | Field::Displacement),
            is_depth,
            ..Quantity::new(capitalised(map.description).leak(), map.name, code, palette)
        }
    };
    let of_run: Vec<Quantity> = Variable::of_maps()
        .zip(Quantity::FIRST_MAP..)
        .map(quantity)
        .collect();
    let change = |((key, description, unit), code)| Quantity {
        description,
        unit,
        ..Quantity::new(
            capitalised(description).leak(),
            key,
            code,
            Palette::Diverging,
        )
    };
    let changes = CHANGE_MAPS
        .into_iter()
        .zip(Quantity::FIRST_MAP + of_run.len() as u32..);
    of_run.into_iter().chain(changes.map(change)).collect()
});

pub(super) struct Map {
    pub quantity: &'static Quantity,
    /// `None` if its values came with it.
    file: Option<Input>,
    /// A GeoTIFF is compressed, so all of it is read when it is first shown.
    values: Mutex<Option<Plane>>,
}

impl Map {
    pub fn in_file(quantity: &'static Quantity, file: Input) -> Self {
        let (file, values) = (Some(file), Mutex::default());
        Self {
            quantity,
            file,
            values,
        }
    }

    pub fn in_memory(quantity: &'static Quantity, plane: Plane) -> Self {
        let (file, values) = (None, Mutex::new(Some(plane)));
        Self {
            quantity,
            file,
            values,
        }
    }

    /// Frees the values, if they can be read again.
    pub fn forget(&self) {
        lock(&self.values).take_if(|_| self.file.is_some());
    }

    pub async fn plane(&self, frame: &Frame) -> Result<Plane> {
        let known = lock(&self.values).clone();
        let file = match (known, &self.file) {
            (Some(plane), _) => return Ok(plane),
            (None, file) => file.as_ref().expect("a map has values or a file"),
        };
        let dataset = dataset(file).await?;
        if dataset.frame.cells != frame.cells {
            return Err(Error::input(
                file.name(),
                None,
                "it is not on the grid of the run's other files",
            ));
        }
        let plane = Plane::in_memory(frame.cells[0], dataset.read(None)?.values);
        Ok(lock(&self.values).insert(plane).clone())
    }
}

pub(super) async fn dataset(file: &Input) -> Result<Dataset> {
    let options = OpenOptions::default();
    let Some(path) = file.path() else {
        let store = Store::in_memory([(file.file_name(), file.whole().await?)]);
        return Dataset::open_in(&store, file.file_name().as_ref(), &options);
    };
    Dataset::open(path, &options)
}

/// What a raster holds, if we wrote it. Any other is taken for terrain.
pub fn quantity_of(dataset: &Dataset) -> Option<&'static Quantity> {
    let description = dataset.description()?;
    if let Some(map) = QUANTITIES.iter().find(|it| it.description == description) {
        return Some(map);
    }
    let mut of_frames = water::QUANTITIES.iter().chain(&gas::QUANTITIES);
    let like = of_frames.find(|it| it.description == description).copied();
    let other = OTHER_MAPS
        .iter()
        .any(|start| description.starts_with(start));
    let palette = if description.starts_with(DIFFERENCE) {
        Palette::Diverging
    } else {
        Palette::Viridis
    };
    let like = like.or(other.then_some(Quantity::new("", "map", 0, palette)))?;
    // Quantities outlive all that shows them, and a user opens few such maps.
    let kept = |text: &str| -> &'static str { text.chars().take(60).collect::<String>().leak() };
    let description = kept(description);
    Some(Box::leak(Box::new(Quantity {
        name: capitalised(description).leak(),
        description,
        unit: dataset.unit.as_deref().map_or("", kept),
        code: Quantity::FIRST_MAP + QUANTITIES.len() as u32,
        ..like
    })))
}

/// A map with nothing of its run beside it.
pub fn open(file: &Input, dataset: &Dataset, quantity: &'static Quantity) -> Result<Results> {
    let results = Results::new(file, &water::KIND, dataset.frame, dataset.crs.clone())?;
    Ok(Results {
        maps: vec![Map::in_file(quantity, file.clone())],
        ..results
    })
}
