//! A scenario as its file states it, before any other file is opened.
//!
//! Places are in the terrain's own coordinates. To change a scenario, edit this and resolve it
//! again from `to_toml`.

use serde::Serialize;

use super::landscape::Landscape;
use crate::water::Scheme;
use crate::water::problem::EDGES;

/// The newest version of the format.
pub(super) const VERSION: u64 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Description {
    /// The comment that opens the file.
    #[serde(skip)]
    pub caption: String,
    pub scheme: Scheme,
    pub end_time: Option<f64>,
    pub steps: Option<u64>,
    pub dt: Option<f64>,
    pub courant: Option<f64>,
    pub gravity: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub grid: Grid,
    #[serde(skip_serializing_if = "is_default")]
    pub terrain: Terrain,
    #[serde(skip_serializing_if = "is_default")]
    pub initial: Initial,
    #[serde(skip_serializing_if = "is_default")]
    pub boundary: Edges,
    #[serde(skip_serializing_if = "is_default")]
    pub rain: Rain,
    #[serde(skip_serializing_if = "is_default")]
    pub inflow: Vec<Inflow>,
    #[serde(skip_serializing_if = "is_default")]
    pub gauge: Vec<Gauge>,
    #[serde(skip_serializing_if = "is_default")]
    pub section: Vec<Section>,
    #[serde(skip_serializing_if = "is_default")]
    pub output: Output,
}

/// A value for each cell.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Spatial {
    Number(f64),
    Raster(String),
    Generated { generated: Landscape },
}

/// A value for each moment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Temporal {
    Number(f64),
    File(String),
    Points(Vec<[f64; 2]>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Grid {
    pub cells: Option<[u32; 2]>,
    /// In metres, whatever the coordinates.
    pub cell_size: Option<[f64; 2]>,
    pub size: Option<[f64; 2]>,
    pub origin: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Terrain {
    pub bed: Option<Spatial>,
    /// A wall or an outfall.
    pub nodata: Option<Kind>,
    pub voids: Option<Voids>,
    pub manning: Option<Spatial>,
    /// In mm/h.
    pub infiltration: Option<Spatial>,
}

/// What to make of nodata that the data enclose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Voids {
    Fill,
    Wall,
    Outfall,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Initial {
    pub level: Option<Spatial>,
    pub depth: Option<Spatial>,
    pub discharge_x: Option<Spatial>,
    pub discharge_y: Option<Spatial>,
    #[serde(skip_serializing_if = "is_default")]
    pub region: Vec<Region>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Region {
    #[serde(flatten)]
    pub outline: Outline,
    #[serde(flatten)]
    pub fill: Fill,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outline {
    Circle {
        centre: [f64; 2],
        radius: f64,
    },
    /// West, south, east and north.
    Rectangle([f64; 4]),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fill {
    Depth(f64),
    Level(f64),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Edges {
    /// For each edge that has no stretches of its own.
    pub all: Option<Stretch>,
    /// West, east, south and north.
    pub edges: [Vec<Stretch>; 4],
}

/// An edge, or the part of it within `span`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Stretch {
    #[serde(flatten)]
    pub condition: Condition,
    pub span: Option<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Condition {
    Plain {
        kind: Kind,
    },
    Level {
        level: Temporal,
        then: Option<Kind>,
    },
    Discharge {
        discharge: Temporal,
    },
    Wave {
        wave: Temporal,
    },
    Open {
        open: f64,
    },
    Slope {
        slope: f64,
    },
    /// Its pairs have a level in place of the time.
    Rating {
        rating: Temporal,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Wall,
    Outfall,
    Open,
    Periodic,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Rain {
    pub mm_per_hour: Option<Temporal>,
    pub pattern: Option<Spatial>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Inflow {
    pub at: [f64; 2],
    pub radius: Option<f64>,
    pub discharge: Temporal,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Gauge {
    pub name: String,
    pub at: [f64; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Section {
    pub name: String,
    pub from: [f64; 2],
    pub to: [f64; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Output {
    pub every: Option<f64>,
    pub gauge_every: Option<f64>,
    pub wet_depth: Option<f64>,
    pub fields: Option<bool>,
    pub maps: Option<bool>,
    pub picture: Option<Shown>,
}

/// What a picture of the water is coloured by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shown {
    #[default]
    Depth,
    Level,
    Speed,
}

impl Description {
    /// An hour's heavy rain on a DEM, draining at its edges: a start for someone who has no more.
    pub fn for_terrain(raster: &str) -> Self {
        Self {
            end_time: Some(3600.0),
            terrain: Terrain {
                bed: Some(Spatial::Raster(raster.to_owned())),
                nodata: Some(Kind::Outfall),
                manning: Some(Spatial::Number(0.05)),
                ..Terrain::default()
            },
            boundary: Edges {
                all: Some(Stretch::whole(Kind::Outfall)),
                ..Edges::default()
            },
            rain: Rain {
                mm_per_hour: Some(Temporal::Number(50.0)),
                pattern: None,
            },
            ..Self::default()
        }
    }

    /// Makes the bed a raster, and states the defaults that a raster bed does not have.
    #[cfg(feature = "viewer")]
    pub fn set_raster_bed(&mut self, raster: &str) {
        self.terrain.bed = Some(Spatial::Raster(raster.to_owned()));
        self.terrain.manning.get_or_insert(Spatial::Number(0.0));
        if is_default(&self.boundary) && self.terrain.nodata != Some(Kind::Outfall) {
            self.boundary.all = Some(Stretch::whole(Kind::Wall));
        }
    }

    /// A file that reads back as this.
    pub fn to_toml(&self) -> String {
        let caption: String = self.caption.lines().map(|l| format!("# {l}\n")).collect();
        let body = toml::to_string(self).expect("every value has a form in TOML");
        format!("{caption}version = {VERSION}\n{body}")
    }
}

impl Stretch {
    pub(super) fn whole(kind: Kind) -> Self {
        Self {
            condition: Condition::Plain { kind },
            span: None,
        }
    }
}

impl Output {
    pub fn has_fields(&self) -> bool {
        self.fields.unwrap_or(true)
    }

    pub fn has_maps(&self) -> bool {
        self.maps.unwrap_or(true)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Each edge in the shortest form that a person would write.
impl Serialize for Edges {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;

        let mut table = out.serialize_map(None)?;
        let named = EDGES.into_iter().zip(self.edges.iter().map(Vec::as_slice));
        for (name, stretches) in [("all", self.all.as_slice())].into_iter().chain(named) {
            match stretches {
                [] => {}
                [only] => match only.condition {
                    Condition::Plain { kind } if only.span.is_none() => {
                        table.serialize_entry(name, &kind)?;
                    }
                    _ => table.serialize_entry(name, only)?,
                },
                several => table.serialize_entry(name, several)?,
            }
        }
        table.end()
    }
}
