//! What a picture can be coloured by.

use crate::view::palette::Palette;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    pub name: &'static str,
    /// For `--show`, links and the names of files.
    pub key: &'static str,
    /// What a GeoTIFF of it calls its band.
    pub description: &'static str,
    pub unit: &'static str,
    /// Its number in the sampling kernel, or among the maps of a run.
    pub code: u32,
    pub palette: Palette,
    /// Whether an automatic range starts at zero.
    pub from_zero: bool,
    /// The share of the cells that an automatic range leaves above its top.
    pub outliers: f32,
    /// Whether it is a depth. Its colours then go by its square root, since a flood is mostly shallow.
    pub is_depth: bool,
}

impl Quantity {
    /// The code of the first stored map. Those below it are of a solver's state, or of frames.
    pub const FIRST_MAP: u32 = 100;

    /// One that has no unit, and is described by its key.
    pub const fn new(name: &'static str, key: &'static str, code: u32, palette: Palette) -> Self {
        Self {
            name,
            key,
            description: key,
            unit: "",
            code,
            palette,
            from_zero: false,
            outliers: 0.0,
            is_depth: false,
        }
    }

    /// Whether it is of a whole stored run, and not of one time.
    pub fn is_map(&self) -> bool {
        self.code >= Self::FIRST_MAP
    }

    pub fn label(&self) -> String {
        match self.unit {
            "" => self.name.to_owned(),
            unit => format!("{} ({unit})", self.name),
        }
    }
}
