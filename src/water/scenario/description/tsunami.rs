//! The sea, and the faults of an earthquake.

use serde::{Deserialize, Serialize};

use super::{Description, ExtraMap};

/// `sea` under `[initial]`: still water, but only where it can get to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sea {
    /// The elevation of its surface.
    pub level: f64,
    /// A point in it. By default it is the largest area below its level.
    pub connected_to: Option<[f64; 2]>,
}

/// `[[fault]]`: a rectangle that slips, or a `file` of them. Lengths are in metres, and angles
/// in degrees.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Fault {
    /// A table with a row for each. The other keys stand for the columns that it lacks.
    pub file: Option<String>,
    /// The point above its `reference`.
    pub at: Option<[f64; 2]>,
    /// Which of its points `at` and `depth` are of.
    pub reference: Option<Reference>,
    /// Below the ground.
    pub depth: Option<f64>,
    /// Along the strike.
    pub length: Option<f64>,
    /// Down the dip.
    pub width: Option<f64>,
    /// Clockwise from north. The fault dips to its right.
    pub strike: Option<f64>,
    /// Below the horizontal.
    pub dip: Option<f64>,
    /// The direction of slip: 0 is left-lateral, and 90 a thrust.
    pub rake: Option<f64>,
    /// How far one side moves along the other.
    pub slip: Option<f64>,
    /// In pascals. Only the magnitude depends on it.
    pub rigidity: Option<f64>,
    /// The time at which it starts to slip, by default 0.
    pub start: Option<f64>,
    /// The seconds that it takes, at a steady rate. By default it takes none.
    pub rise: Option<f64>,
}

/// The point of a fault that a catalogue gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reference {
    /// The middle of its top edge.
    Top,
    /// The middle of the rectangle.
    #[serde(alias = "center", alias = "centroid")]
    Centre,
}

impl Description {
    pub(crate) fn has_earthquake(&self) -> bool {
        !self.fault.is_empty() || self.initial.displacement.is_some()
    }

    pub(crate) fn has_wave_maps(&self) -> bool {
        self.output.has_extra(ExtraMap::Waves) || self.output.has_maps() && self.has_earthquake()
    }
}
