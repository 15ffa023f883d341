//! What the pointer can do to a run.

use eframe::egui::Vec2;
use serde::{Deserialize, Serialize};

/// One use of a tool that changes the run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stroke {
    pub tool: Tool,
    #[serde(with = "pair")]
    pub from: Vec2,
    #[serde(with = "pair")]
    pub to: Vec2,
    /// In the solver's units.
    pub radius: f32,
    /// The depth that is poured at the centre, a wall's height, or what `Tool::amount` names.
    pub amount: f32,
    /// For a wall in deep water: the level that it reaches at least.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crest: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Move,
    Blast,
    Cloud,
    Pour,
    Wall,
    Breach,
    Gauge,
    Line,
    Levee,
    Culvert,
    Inflow,
    Earthquake,
}

/// How a tool is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gesture {
    /// At a point. A drag moves the view.
    Click,
    /// All along a drag.
    Brush,
    /// From where a drag begins to where it ends.
    Segment,
}

impl Stroke {
    pub(super) fn is_sound(&self) -> bool {
        let is_place = |place: Vec2| place == place.clamp(Vec2::ZERO, Vec2::splat(1.0));
        is_place(self.from)
            && is_place(self.to)
            && (0.0..1e30).contains(&self.amount)
            && self.crest.is_none_or(f32::is_finite)
            && (f32::MIN_POSITIVE..1e30).contains(&self.radius)
    }
}

impl Tool {
    /// Its name, and how to use it.
    pub fn labels(self) -> (&'static str, &'static str) {
        match self {
            Self::Move => ("Move", "Drag to move the view; scroll or pinch to zoom"),
            Self::Blast => ("Blast", "Click or tap to set off a blast"),
            Self::Cloud => ("Cloud", "Click or tap to leave a cloud of heavy gas"),
            Self::Pour => ("Pour", "Press and hold to pour water"),
            Self::Wall => ("Wall", "Drag to raise a wall"),
            Self::Breach => ("Breach", "Drag across a wall or a ridge to cut it"),
            Self::Gauge => ("Gauge", "Click or tap to place a gauge, or to remove one"),
            Self::Line => ("Line", "Drag a line to plot the values along it"),
            Self::Levee => ("Levee", "Drag from one end of a levee to the other"),
            Self::Culvert => ("Culvert", "Drag from a pipe's inlet to its outlet"),
            Self::Inflow => ("Inflow", "Click or tap where water is to flow in"),
            Self::Earthquake => (
                "Earthquake",
                "Drag along a fault; the ground on its right rises",
            ),
        }
    }

    /// The name and the unit of the number that a user chooses for it, if there is one.
    pub fn amount(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Levee => Some(("Height", "m")),
            Self::Culvert => Some(("Diameter", "m")),
            Self::Inflow => Some(("Discharge", "m³/s")),
            Self::Earthquake => Some(("Slip", "m")),
            _ => None,
        }
    }

    /// An amount that shows on a grid whose longer side is `length` metres.
    pub fn usual_amount(self, length: f32) -> f32 {
        let amount = match self {
            Self::Inflow => 2e-3 * length.powf(1.4),
            Self::Culvert => (2e-3 * length).min(4.0),
            _ => (3e-3 * length).min(10.0),
        };
        format!("{amount:.0e}").parse().unwrap_or(amount)
    }

    pub fn gesture(self) -> Gesture {
        match self {
            Self::Pour | Self::Wall | Self::Breach => Gesture::Brush,
            Self::Line | Self::Levee | Self::Culvert | Self::Earthquake => Gesture::Segment,
            Self::Move | Self::Blast | Self::Cloud | Self::Gauge | Self::Inflow => Gesture::Click,
        }
    }

    /// With the keyboard, such a tool is used from one place of the cursor to the next.
    pub fn takes_two_places(self) -> bool {
        self.gesture() == Gesture::Segment || self.edits_bed()
    }

    /// Whether it makes a `Change::Paint`.
    pub fn paints(self) -> bool {
        matches!(self, Self::Blast | Self::Cloud | Self::Pour) || self.edits_bed()
    }

    /// Whether it makes a `Change::Add`.
    pub fn adds(self) -> bool {
        self.amount().is_some()
    }

    pub fn has_brush(self) -> bool {
        self.paints() || self == Self::Inflow
    }

    pub fn edits_bed(self) -> bool {
        matches!(self, Self::Wall | Self::Breach)
    }
}

mod pair {
    use eframe::egui::Vec2;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(place: &Vec2, out: S) -> Result<S::Ok, S::Error> {
        [place.x, place.y].serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec2, D::Error> {
        <[f32; 2]>::deserialize(input).map(Vec2::from)
    }
}
