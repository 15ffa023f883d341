//! A scenario as typed data, which a program can build and serde reads and writes.
//!
//! Each type is a table of a scenario file and each field a key, with the meaning, unit and default
//! that `docs/scenarios.md` gives. Points are in the terrain's own coordinates. Start from
//! `default()` or `new`, and assign to the fields. Nothing is checked before
//! [`Scenario::new`](crate::water::Scenario::new).

// A record of results has a checksum of `to_toml`, so a new key must not be written when it is
// absent, and the order of the keys must stay.

mod boundary;
mod conduits;
mod events;
mod extra_maps;
mod field;
mod geometry;
mod landscape;
mod losses;
mod nest;
mod places;
mod series;
mod shapes;
mod tsunami;
mod values;
mod weather;
mod weirs;

use serde::{Deserialize, Serialize};

pub use crate::water::problem::Nodata;
pub use boundary::{Boundaries, Condition, Kind, Then};
pub use conduits::{Culvert, Flag, Inlet, Pump, PumpRate};
pub use events::{EventValue, Events};
pub use extra_maps::{Debris, ExtraMap};
pub use field::{Positive, Raster, RasterFile, Spatial};
pub use geometry::{Attribute, GeoJson, Geometry, Name, PerFeature, VectorFile};
pub use landscape::Landscape;
pub use losses::{GreenAmpt, Losses};
pub use marsilea_io::series::{After, Between, GapMark, SeriesFile};
pub use marsilea_io::series::{AirGridFile, GridGaps, RainGridFile};
pub use nest::Nest;
pub(super) use places::given;
pub use places::{Gauge, Inflow, NOWHERE, Section};
pub use series::Series;
pub use shapes::{Classes, Edit, ShapeField};
pub use tsunami::{Fault, Reference, Sea};
pub(super) use values::Version;
pub use weather::{Weather, WindAxes};
pub use weirs::{Breach, Bridge, Trigger, Weir};

use crate::water::Scheme;
use values::is_default;

/// All that a scenario states, before any file that it names is opened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Description {
    /// The comment that opens the file. Serde passes over it.
    #[serde(skip)]
    pub caption: String,
    version: Version,
    /// How the equations are solved.
    pub scheme: Scheme,
    /// The date of time 0 in ISO 8601, such as `2024-02-04T14:00:00`. It may have a zone.
    pub start: Option<String>,
    /// In seconds. This or `steps` is needed.
    pub end_time: Option<f64>,
    /// The run ends after so many, unless `end_time` comes first.
    pub steps: Option<u64>,
    /// A fixed time step.
    pub dt: Option<f64>,
    /// The Courant number.
    pub courant: Option<f64>,
    /// In m/s².
    pub gravity: Option<f64>,
    /// Whether the Earth's rotation deflects the water, on a grid in degrees.
    pub coriolis: Option<bool>,
    /// The cells.
    #[serde(skip_serializing_if = "is_default")]
    pub grid: Grid,
    /// The ground.
    #[serde(skip_serializing_if = "is_default")]
    pub terrain: Terrain,
    /// The water at time 0.
    #[serde(skip_serializing_if = "is_default")]
    pub initial: Initial,
    /// The parts of an earthquake.
    #[serde(skip_serializing_if = "is_default")]
    pub fault: Vec<Fault>,
    /// Finer grids inside it.
    #[serde(skip_serializing_if = "is_default")]
    pub nest: Vec<Nest>,
    /// What lies beyond the edges.
    #[serde(skip_serializing_if = "is_default")]
    pub boundary: Boundaries,
    /// What falls on the grid.
    #[serde(skip_serializing_if = "is_default")]
    pub rain: Rain,
    /// What the ground takes of it.
    #[serde(skip_serializing_if = "is_default")]
    pub losses: Losses,
    /// The wind, and the pressure of the air.
    #[serde(skip_serializing_if = "is_default")]
    pub weather: Weather,
    /// Sources and sinks at points.
    #[serde(skip_serializing_if = "is_default")]
    pub inflow: Vec<Inflow>,
    /// Barrels that carry water under the ground.
    #[serde(skip_serializing_if = "is_default")]
    pub culvert: Vec<Culvert>,
    /// What lifts water from one place to another.
    #[serde(skip_serializing_if = "is_default")]
    pub pump: Vec<Pump>,
    /// Weirs, levees and walls.
    #[serde(skip_serializing_if = "is_default")]
    pub weir: Vec<Weir>,
    /// Decks over the water.
    #[serde(skip_serializing_if = "is_default")]
    pub bridge: Vec<Bridge>,
    /// Where the level is recorded.
    #[serde(skip_serializing_if = "is_default")]
    pub gauge: Vec<Gauge>,
    /// Where the discharge is recorded.
    #[serde(skip_serializing_if = "is_default")]
    pub section: Vec<Section>,
    /// What is written, and how often.
    #[serde(skip_serializing_if = "is_default")]
    pub output: Output,
    /// The values that take the place of `{key}` in its strings, for a set of runs.
    #[serde(skip_serializing_if = "is_default")]
    pub events: Events,
}

/// `[grid]`: two of `cells`, `cell_size` and `size`, or what differs from a raster's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Grid {
    /// Along x and y.
    pub cells: Option<[u32; 2]>,
    /// In metres, whatever the coordinates.
    #[serde(deserialize_with = "values::sides", skip_serializing_if = "is_default")]
    pub cell_size: Option<[f64; 2]>,
    /// The width and height.
    pub size: Option<[f64; 2]>,
    /// The south-west corner.
    pub origin: Option<[f64; 2]>,
    /// Polygons, outside which the bed has no data.
    pub outline: Option<Geometry>,
}

/// `[terrain]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Terrain {
    /// The elevation.
    pub bed: Option<Spatial>,
    /// What the nodata round a raster bed is.
    pub nodata: Option<Nodata>,
    /// What the nodata inside it is.
    pub voids: Option<Voids>,
    /// Manning's n, which a raster bed needs.
    pub manning: Option<Spatial>,
    /// In mm/h.
    pub infiltration: Option<Spatial>,
    /// Whether to raise each closed hollow to the level at which it spills.
    pub fill_pits: Option<bool>,
    /// Changes to the bed, which are made in order after any pits are filled.
    #[serde(skip_serializing_if = "is_default")]
    pub edit: Vec<Edit>,
    /// Whether a grid that is coarser than its DEM keeps the DEM's levees. It does unless this is false.
    pub sills: Option<bool>,
}

/// What to make of nodata that the data enclose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Voids {
    /// Ground, interpolated from its neighbours.
    Fill,
    /// Solid, as buildings are.
    Wall,
    /// Water that reaches it drains away.
    Outfall,
}

/// `[initial]`. With no `level`, `depth` or `sea`, the ground is dry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Initial {
    /// The elevation of the water's surface.
    pub level: Option<Spatial>,
    /// In place of `level`.
    pub depth: Option<Spatial>,
    /// In place of either.
    pub sea: Option<Sea>,
    /// How far an earthquake raises the ground, and the water on it.
    pub displacement: Option<Spatial>,
    /// Eastwards, in m²/s.
    pub discharge_x: Option<Spatial>,
    /// Northwards, in m²/s.
    pub discharge_y: Option<Spatial>,
    /// Each replaces the water in the cells whose centres it holds.
    #[serde(skip_serializing_if = "is_default")]
    pub region: Vec<Region>,
}

/// `[[initial.region]]`: a `circle`, a `rectangle` or a `shape`, with a `depth` or a `level`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Region {
    /// Its outline.
    pub circle: Option<Circle>,
    /// West, south, east and north.
    pub rectangle: Option<[f64; 4]>,
    /// Polygons.
    pub shape: Option<Geometry>,
    /// Of the water over the bed.
    pub depth: Option<f64>,
    /// The elevation of the water's surface.
    pub level: Option<f64>,
}

/// The outline of a round region.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Circle {
    /// A point.
    pub centre: [f64; 2],
    /// In metres.
    pub radius: f64,
}

/// `[rain]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rain {
    /// The intensity.
    pub mm_per_hour: Option<Series>,
    /// In place of that: the depth that fell in each interval.
    pub mm: Option<Series>,
    /// Multiplies it.
    pub pattern: Option<Spatial>,
    /// In place of a series: grids in time, such as a radar's.
    #[serde(
        deserialize_with = "values::rain_grid",
        skip_serializing_if = "is_default"
    )]
    pub grid: Option<RainGridFile>,
}

/// `[output]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Output {
    /// Seconds between frames.
    pub every: Option<f64>,
    /// Seconds between readings of the gauges and sections.
    pub gauge_every: Option<f64>,
    /// The depth that counts as arrival.
    pub wet_depth: Option<f64>,
    /// Whether to write `fields.nc`.
    pub fields: Option<bool>,
    /// Whether to keep the maxima, and write their maps.
    pub maps: Option<bool>,
    /// What pictures and movies show.
    pub picture: Option<Shown>,
    /// Whether `fields.nc` has the velocity as well as the discharge.
    pub velocity: Option<bool>,
    /// Those that are written besides the maxima.
    #[serde(skip_serializing_if = "is_default")]
    pub extra_maps: Vec<ExtraMap>,
    /// For the UK's hazard rating.
    pub debris: Option<Debris>,
    /// Whether to write `report.html`.
    pub report: Option<bool>,
    /// Whether to map the greatest depth on the DEM's own pixels too.
    pub fine_depth: Option<bool>,
    /// Whether to write `gauge_velocities.csv`. By default a sea, an earthquake or weather does.
    pub gauge_velocity: Option<bool>,
}

/// What a picture of the water is coloured by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shown {
    /// Its depth.
    #[default]
    Depth,
    /// The elevation of its surface.
    Level,
    /// Its speed.
    Speed,
}

impl Description {
    /// A scenario file that reads back as this.
    pub fn to_toml(&self) -> String {
        let caption: String = self.caption.lines().map(|l| format!("# {l}\n")).collect();
        caption + &toml::to_string(self).expect("every value has a form in TOML")
    }

    /// An hour's heavy rain on a DEM, draining at its edges: a start for someone who has no more.
    pub(crate) fn for_terrain(file: &str) -> Self {
        let mut description = Self::default();
        description.terrain.bed = Some(Spatial::File(file.to_owned()));
        description.terrain.nodata = Some(Nodata::Outfall);
        description.terrain.manning = Some(Spatial::Number(0.05));
        description.boundary.all = Some(Kind::Outfall.into());
        description.rain.mm_per_hour = Some(Series::Number(50.0));
        description.end_time = Some(3600.0);
        description
    }

    /// Makes the bed a raster file, and states the defaults that a raster bed does not have.
    #[cfg(feature = "viewer")]
    pub(crate) fn set_raster_bed(&mut self, file: &str) {
        self.terrain.bed = Some(Spatial::File(file.to_owned()));
        self.terrain.manning.get_or_insert(Spatial::Number(0.0));
        self.state_walls();
    }

    /// Says that the edges are walls if it says nothing of them. Rain on a raster bed needs that.
    #[cfg(feature = "viewer")]
    pub(crate) fn state_walls(&mut self) {
        if is_default(&self.boundary) && self.terrain.nodata != Some(Nodata::Outfall) {
            self.boundary.all = Some(Kind::Wall.into());
        }
    }

    /// Visits the fields that may be large arrays, and each entry of those that are lists.
    pub(crate) fn visit_fields(&mut self, visit: &mut dyn FnMut(&mut Spatial)) {
        let fields = [
            &mut self.terrain.bed,
            &mut self.terrain.manning,
            &mut self.terrain.infiltration,
            &mut self.initial.level,
            &mut self.initial.depth,
            &mut self.initial.displacement,
            &mut self.initial.discharge_x,
            &mut self.initial.discharge_y,
            &mut self.rain.pattern,
        ];
        let nests = self.nest.iter_mut().map(|nest| &mut nest.bed);
        let fields = fields.into_iter().chain(nests).flatten();
        for field in fields.chain(self.losses.fields()) {
            match field {
                Spatial::List(entries) => entries.iter_mut().for_each(&mut *visit),
                field => visit(field),
            }
        }
    }

    /// The lines and shapes of the grid, the terrain's edits, the initial water, the boundaries, the
    /// inflows and the instruments.
    #[cfg(feature = "viewer")]
    pub(crate) fn shapes(&mut self) -> impl Iterator<Item = &mut Geometry> {
        let inflows = self.inflow.iter_mut();
        (inflows.flat_map(|inflow| [&mut inflow.line, &mut inflow.shape]))
            .chain([&mut self.grid.outline])
            .chain(self.initial.region.iter_mut().map(|it| &mut it.shape))
            .chain(self.boundary.line.iter_mut().map(|it| &mut it.line))
            .chain(self.gauge.iter_mut().map(|it| &mut it.shape))
            .chain(self.section.iter_mut().map(|it| &mut it.line))
            .flatten()
            .chain(self.terrain.edit.iter_mut().map(|it| &mut it.shape))
    }

    /// The name of every file that it refers to, but for those of its `shapes`.
    #[cfg(feature = "viewer")]
    pub(crate) fn file_names(&mut self) -> impl Iterator<Item = &mut String> {
        let fields = [
            &mut self.terrain.bed,
            &mut self.terrain.manning,
            &mut self.terrain.infiltration,
            &mut self.initial.level,
            &mut self.initial.depth,
            &mut self.initial.displacement,
            &mut self.initial.discharge_x,
            &mut self.initial.discharge_y,
            &mut self.rain.pattern,
        ];
        let rasters = fields.into_iter().flatten().flat_map(Spatial::file_names);
        let rasters = (rasters.chain(self.losses.fields().flat_map(Spatial::file_names)))
            .chain(self.rain.grid.iter_mut().map(|grid| &mut grid.file))
            .chain(self.fault.iter_mut().filter_map(|it| it.file.as_mut()));
        let rasters = rasters.chain(conduits::file_names(&mut self.culvert, &mut self.pump));
        let (of_air, winds) = self.weather.files();
        let rasters = rasters.chain(of_air);
        let weirs = self.weir.iter_mut().map(|weir| &mut weir.line);
        let lines = weirs.chain(self.bridge.iter_mut().map(|bridge| &mut bridge.line));
        let rasters = rasters.chain(lines.filter_map(Geometry::file_name));
        let inflows = self.inflow.iter_mut().map(|inflow| &mut inflow.discharge);
        let series = (self.boundary.series().chain(inflows).chain(winds))
            .chain(&mut self.rain.mm_per_hour)
            .chain(&mut self.rain.mm);
        rasters.chain(series.filter_map(|series| match series {
            Series::File(name) => Some(name),
            Series::Table(table) => Some(&mut table.file),
            _ => None,
        }))
    }
}

impl Output {
    pub(crate) fn has_fields(&self) -> bool {
        self.fields.unwrap_or(true)
    }

    /// It makes a frame two thirds larger, so by default only a small grid has it.
    pub(crate) fn has_velocity(&self, cells: usize) -> bool {
        self.velocity.unwrap_or(cells <= 500_000)
    }

    pub(crate) fn has_report(&self) -> bool {
        self.report.unwrap_or(true)
    }

    pub(crate) fn has_fine_depth(&self) -> bool {
        self.fine_depth == Some(true) && self.has_maps()
    }

    pub(crate) fn has_maps(&self) -> bool {
        self.maps.unwrap_or(true)
    }
}
