//! What a user can change in a model, before it starts and while it runs. A link stores these.

use serde::{Deserialize, Serialize};

use super::{Stroke, Tool};

/// The resolutions on offer, as powers of two times the model's own.
const REFINEMENTS: std::ops::RangeInclusive<i32> = -6..=5;
const FEWEST_CELLS: u32 = 16;
const MOST_CELLS: u64 = 1 << 26;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub cells: [u32; 2],
    pub scheme: &'static str,
    /// Whether to go on past the model's end.
    pub endless: bool,
    pub gauges: Vec<Gauge>,
    /// The changes that are in force from time 0.
    pub start: Vec<Change>,
    /// Those that were made while it ran, in order.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    pub name: String,
    /// In the model's coordinates, so that it lies in the very cell that its file means.
    pub at: [f64; 2],
}

/// A change, and the step after which it is made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub step: u64,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Uses of a brush, which are made together to the running solver.
    Paint(Vec<Stroke>),
    /// A levee, a culvert, an inflow or an earthquake. This and the next need a new solver.
    Add(Stroke),
    Set(Control, f64),
}

/// A number of the model that has a slider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Rain,
    /// Of the inflow or the boundary whose table has this key.
    Discharge(String),
    SeaLevelRise,
    Roughness,
    Gravity,
    Gamma,
}

impl Settings {
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        (self.start.iter()).chain(self.edits.iter().map(|edit| &edit.change))
    }

    /// The last value that a control has been given.
    pub fn value_of(&self, control: &Control) -> Option<f64> {
        let values = self.changes().filter_map(|change| match change {
            Change::Set(each, value) if each == control => Some(*value),
            _ => None,
        });
        values.last()
    }

    /// Without the edits that are made after a step.
    pub fn until(&self, step: u64) -> Self {
        let mut settings = self.clone();
        settings.edits.retain(|edit| edit.step <= step);
        settings
    }

    /// Puts every lasting edit in force from time 0, and drops those that only stirred the flow.
    pub fn move_edits_to_start(&mut self) {
        let changes = self.edits.drain(..).map(|edit| edit.change);
        (self.start).extend(changes.filter(Change::is_lasting));
    }
}

impl Change {
    pub fn strokes(&self) -> &[Stroke] {
        match self {
            Self::Paint(strokes) => strokes,
            Self::Add(_) | Self::Set(..) => &[],
        }
    }

    pub fn edits_bed(&self) -> bool {
        self.strokes().iter().any(|it| it.tool.edits_bed())
    }

    pub fn is_lasting(&self) -> bool {
        self.strokes().is_empty() || self.edits_bed()
    }

    /// Whether the tools could have made it. A link may hold anything.
    pub fn is_sound(&self, tools: &[Tool]) -> bool {
        let is_sound = |stroke: &Stroke| tools.contains(&stroke.tool) && stroke.is_sound();
        match self {
            Self::Paint(strokes) => strokes.first().is_some_and(|first| {
                first.tool.paints()
                    && (strokes.iter()).all(|it| it.tool == first.tool && is_sound(it))
            }),
            Self::Add(stroke) => stroke.tool.adds() && is_sound(stroke),
            Self::Set(_, value) => value.is_finite(),
        }
    }
}

/// The numbers of cells that a model with `own` may be run on.
pub fn resolutions(own: [u32; 2]) -> Vec<[u32; 2]> {
    let scaled = |power| own.map(|cells| (f64::from(cells) * 2f64.powi(power)).ceil() as u32);
    let mut sizes: Vec<[u32; 2]> = REFINEMENTS.map(scaled).collect();
    let is_useful = |[nx, ny]: [u32; 2]| {
        nx.max(ny) >= FEWEST_CELLS && u64::from(nx) * u64::from(ny) <= MOST_CELLS
    };
    sizes.retain(|&size| size == own || is_useful(size));
    sizes.dedup();
    sizes
}
