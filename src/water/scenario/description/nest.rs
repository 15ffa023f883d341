//! Finer grids inside the main one.

use serde::{Deserialize, Serialize};

use super::Spatial;
use super::values::{self, is_default};

/// `[[nest]]`: a finer grid inside the main one, or inside another nest. Its parent is the smallest that
/// holds it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Nest {
    /// Also that of the folder of its results.
    pub name: String,
    /// Rasters that are laid over its parent's. They give its extent and its cells, unless the other
    /// keys do.
    pub bed: Option<Spatial>,
    /// The south-west corner.
    pub origin: Option<[f64; 2]>,
    /// The width and height.
    pub size: Option<[f64; 2]>,
    /// In metres, whatever the coordinates.
    #[serde(deserialize_with = "values::sides", skip_serializing_if = "is_default")]
    pub cell_size: Option<[f64; 2]>,
    /// In place of that: how many of its cells lie along a side of one of its parent's.
    pub ratio: Option<u32>,
}
