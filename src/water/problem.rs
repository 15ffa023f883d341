//! Everything in a scenario that affects the solution.
//!
//! Lengths are in metres, times in seconds and rates in metres a second. Places are measured east
//! and north from the grid's south-west corner.

use std::ops::Range;
use std::sync::Arc;

use super::cell_set::CellSet;
use super::conduit::Conduit;
use super::earthquake::Rupture;
use super::losses::Losses;
use super::nest::Nesting;
use super::rain_grid::RainGrid;
use super::runs::without;
use super::sphere::Sphere;
use super::structure::{Discharge, Structure};
use super::weather::Weather;
use super::weirs::{Sills, Weir};
use super::{Map, Scheme, Series};
use crate::{Error, Result};

/// The names of the edges, in the order of `Problem::boundaries`.
pub(crate) const EDGES: [&str; 4] = ["west", "east", "south", "north"];

/// The most cells along a side.
const LONGEST_SIDE: u32 = 1 << 22;

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    /// The scenario, for the solver to name in its refusals.
    pub origin: Origin,
    pub scheme: Scheme,
    pub cells: [u32; 2],
    /// On the sphere, that of the middle latitude.
    pub cell_size: [f64; 2],
    pub sphere: Option<Sphere>,
    pub gravity: f64,
    /// None stands for the scheme's default.
    pub courant: Option<f64>,
    pub fixed_dt: Option<f64>,
    /// The run ends at whichever comes first. With neither it goes on for as long as it is asked to.
    pub end_time: Option<f64>,
    pub end_step: Option<u64>,

    /// NaN where there is no data.
    pub bed: Map,
    /// Real ground gets checks that a textbook's problem would fail.
    pub has_raster_bed: bool,
    /// For cells with no data that join the grid's edge, and for those that the data enclose.
    pub nodata: Nodata,
    pub voids: Nodata,
    /// Cells with no data that are walls, whatever those two and the boundaries say.
    pub solid: CellSet,
    /// In this and the maps below, no data counts as zero, or as dry.
    pub manning: Map,
    pub infiltration: Map,
    pub weirs: Vec<Weir>,
    pub sills: Sills,
    /// The places of gauges and inflows that a levee parts from their cells, each with the one it has.
    pub moved: Vec<([f64; 2], [u32; 2])>,

    pub water: Water<Map>,
    /// Painted over `water`, in order.
    pub regions: Vec<Region>,
    pub discharge: [Map; 2],
    /// What an earthquake adds at time 0. It is in the bed, but not in any level of `water` or `regions`.
    pub uplift: Option<Map>,
    /// What its faults add after time 0. Nothing else here includes that.
    pub rupture: Option<Arc<Rupture>>,
    /// That of the still water, if the run is of waves on a sea.
    pub sea_level: Option<f64>,

    /// West, east, south and north. An edge is a wall but for its spans, of which the later prevail.
    pub boundaries: [Vec<Span>; 4],
    /// They prevail over the edges, and the later over the earlier.
    pub boundary_lines: Vec<BoundaryLine>,
    pub rain: Series,
    /// Multiplies the rain.
    pub rain_pattern: Map,
    /// If there is one, `rain` is its heaviest rate at each time.
    pub rain_grid: Option<Arc<RainGrid>>,
    pub losses: Losses,
    pub inflows: Vec<Inflow>,
    pub weather: Option<Weather>,

    pub gauges: Vec<Gauge>,
    pub sections: Vec<Section>,
    /// Those whose discharge is recorded, of every kind.
    pub structures: Vec<Structure>,
    /// Steps land on the multiples of this.
    pub frame_every: Option<f64>,
    /// Gauges and sections are sampled at the multiples of this, or else at every step.
    pub gauge_every: Option<f64>,
    pub has_gauge_velocities: bool,
    /// The depth that counts as arrival.
    pub wet_depth: f64,
    /// Whether the hazard classes, durations and times of peak are kept with the maxima.
    pub has_extra_maps: bool,
    /// Likewise for the height and the arrival of a wave, and its momentum flux.
    pub has_wave_maps: bool,
    /// The UK hazard rating's factors, from shallow water to deep.
    pub debris: [f64; 3],

    /// The finer grids that it feeds.
    pub nests: Vec<Problem>,
    /// If it is a nest itself. Its edges then have no spans.
    pub nesting: Option<Nesting>,
}

/// What a cell with no bed does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Nodata {
    /// It is solid.
    Wall,
    /// Water that reaches it drains away.
    Outfall,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Water<T> {
    Depth(T),
    Level(T),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Region {
    pub shape: Shape,
    pub water: Water<f64>,
}

/// Holds the cells whose centres lie inside it or on its outline.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Circle {
        centre: [f64; 2],
        radius: f64,
    },
    Rectangle {
        lower: [f64; 2],
        upper: [f64; 2],
    },
    Cells(CellSet),
    /// A shape, but for some cells.
    Except(Box<Shape>, CellSet),
}

/// A boundary on the parts of the rim that some lines run along.
#[derive(Clone, Debug)]
pub(crate) struct BoundaryLine {
    /// Each line's places, after what to call it in a message.
    pub lines: Vec<(String, Vec<[f64; 2]>)>,
    pub boundary: Boundary,
    pub origin: Origin,
}

/// A stretch of one edge. It acts on the first cell with data in each of its rows or columns.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    /// Rows on the west and east edges, and columns on the others.
    pub cells: Range<u32>,
    pub boundary: Boundary,
    /// Whether the scenario gave a `span`, and did not just name the edge.
    pub is_part: bool,
    pub origin: Origin,
}

/// Where a scenario states something, for a refusal that only the solver can make. The default
/// stands for an argument that no scenario states.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub file: Option<String>,
    pub line: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Boundary {
    Wall,
    /// Only over the whole of two opposite edges.
    Periodic,
    /// Beyond it, the water stays as it starts along the edge.
    Open,
    /// Beyond it lies still water of this level.
    OpenTo(f64),
    /// An open edge through which a wave of these levels comes in.
    Wave(Series),
    Outfall,
    /// Water leaves at the normal depth for this slope.
    Slope(f64),
    /// Levels that rise, at least two, each with the m³/s that leave over the span.
    Rating(Vec<[f64; 2]>),
    Level {
        level: Series,
        /// Takes over after the series' last point: a wall, an open edge or an outfall.
        then: Option<Box<Boundary>>,
    },
    /// In m³/s over the span, never negative. A wall while it is zero.
    Discharge(Series),
}

/// Water added evenly to the cells within `radius` of `at` and on its side of any levee, or else to the
/// one that holds `at`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Inflow {
    pub at: [f64; 2],
    pub radius: f64,
    /// If there are any, they get the water instead.
    pub cells: CellSet,
    /// In m³/s. A negative one is a pump.
    pub discharge: Series,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gauge {
    pub name: String,
    pub at: [f64; 2],
}

/// A line. Flow counts as positive if it crosses from left to right, looking from `from` to `to`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Section {
    pub name: String,
    pub from: [f64; 2],
    /// Where it bends. These places and its ends may lie beyond the grid.
    pub via: Vec<[f64; 2]>,
    pub to: [f64; 2],
}

impl Section {
    pub fn places(&self) -> Vec<[f64; 2]> {
        [&[self.from], &self.via[..], &[self.to]].concat()
    }
}

impl BoundaryLine {
    /// In cells: how far the longest of lines may lie from the rim.
    pub const FARTHEST: usize = 200;
}

impl Span {
    pub fn part(cells: Range<u32>, boundary: Boundary) -> Self {
        Self {
            cells,
            boundary,
            is_part: true,
            origin: Origin::default(),
        }
    }
}

impl Origin {
    pub fn error(&self, cause: String) -> Error {
        match &self.file {
            Some(file) => Error::input(file, self.line, cause),
            None => Error::Usage(cause),
        }
    }
}

impl Boundary {
    /// Whether it follows a series or a curve.
    pub fn is_driven(&self) -> bool {
        matches!(
            self,
            Self::Level { .. } | Self::Wave(_) | Self::Discharge(_) | Self::Rating(_)
        )
    }

    /// What it is once a level's series has ended.
    pub fn resting(&self) -> &Self {
        match self {
            Self::Level {
                then: Some(then), ..
            } => then,
            _ => self,
        }
    }

    /// What to call it, if only the terrain scheme has it.
    pub fn terrain_feature(&self) -> Option<&'static str> {
        match self {
            Self::Wall | Self::Periodic | Self::Open => None,
            Self::OpenTo(_) => Some("an open edge with a level"),
            Self::Wave(_) => Some("a wave boundary"),
            Self::Outfall => Some("an outfall"),
            Self::Slope(_) => Some("a slope boundary"),
            Self::Rating(_) => Some("a rating curve"),
            Self::Level { .. } => Some("a level boundary"),
            Self::Discharge(_) => Some("a discharge boundary"),
        }
    }
}

impl Shape {
    /// The south-west and north-east corners of the box round a circle or a rectangle.
    pub fn corners(&self) -> Option<[[f64; 2]; 2]> {
        match *self {
            Self::Circle { centre, radius } => {
                Some([-radius, radius].map(|by| centre.map(|at| at + by)))
            }
            Self::Rectangle { lower, upper } => Some([lower, upper]),
            Self::Cells(_) => None,
            Self::Except(ref shape, _) => shape.corners(),
        }
    }

    /// The rows that it may hold cells of.
    pub fn rows(&self, problem: &Problem) -> Range<u32> {
        if let Self::Except(shape, _) = self {
            return shape.rows(problem);
        }
        let between = |[lower, upper]: [[f64; 2]; 2]| problem.between(1, lower[1], upper[1]);
        let is_curved = problem.sphere.is_some() && matches!(self, Self::Circle { .. });
        self.corners()
            .filter(|_| !is_curved)
            .map_or(0..problem.cells[1], between)
    }

    pub fn cells(&self, problem: &Problem) -> CellSet {
        let in_row = |row| {
            self.columns(problem, row)
                .into_iter()
                .map(move |it| (row, it))
        };
        self.rows(problem).flat_map(in_row).collect()
    }

    /// The cells that it holds in one of its rows.
    pub fn columns(&self, problem: &Problem, row: u32) -> Vec<Range<u32>> {
        let columns = match self {
            Self::Circle { centre, radius } if let Some(sphere) = &problem.sphere => {
                let reach = sphere.reach(centre[1] / problem.cell_size[1], *radius, row);
                let laps = if sphere.is_spanned_by(problem.cells[0]) {
                    -1..=1
                } else {
                    0..=0
                };
                let in_lap = |lap: i32| {
                    let middle = centre[0] + f64::from(lap) * problem.extent()[0];
                    let reach = reach? * problem.cell_size[0];
                    Some(problem.between(0, middle - reach, middle + reach))
                };
                return laps
                    .filter_map(in_lap)
                    .filter(|it| !it.is_empty())
                    .collect();
            }
            Self::Circle { centre, radius } => {
                let above = (f64::from(row) + 0.5) * problem.cell_size[1] - centre[1];
                let reach = (radius * radius - above * above).max(0.0).sqrt();
                problem.between(0, centre[0] - reach, centre[0] + reach)
            }
            Self::Rectangle { lower, upper } => problem.between(0, lower[0], upper[0]),
            Self::Cells(cells) => return cells.row(row).collect(),
            Self::Except(shape, cells) => {
                return without(
                    &shape.columns(problem, row),
                    &Vec::from_iter(cells.row(row)),
                );
            }
        };
        Vec::from_iter((!columns.is_empty()).then_some(columns))
    }
}

impl Problem {
    /// A dry, flat, frictionless box with no end.
    pub fn new(cells: [u32; 2], cell_size: [f64; 2]) -> Self {
        Self {
            origin: Origin::default(),
            scheme: Scheme::Terrain,
            cells,
            cell_size,
            sphere: None,
            gravity: 9.81,
            courant: None,
            fixed_dt: None,
            end_time: None,
            end_step: None,
            bed: Map::ZERO,
            has_raster_bed: false,
            nodata: Nodata::Wall,
            voids: Nodata::Wall,
            solid: CellSet::default(),
            manning: Map::ZERO,
            infiltration: Map::ZERO,
            weirs: Vec::new(),
            sills: Sills::default(),
            moved: Vec::new(),
            water: Water::Depth(Map::ZERO),
            regions: Vec::new(),
            discharge: [Map::ZERO; 2],
            uplift: None,
            rupture: None,
            sea_level: None,
            boundaries: Default::default(),
            boundary_lines: Vec::new(),
            rain: Series::constant(0.0),
            rain_pattern: Map::Constant(1.0),
            rain_grid: None,
            losses: Losses::NONE,
            inflows: Vec::new(),
            weather: None,
            gauges: Vec::new(),
            sections: Vec::new(),
            structures: Vec::new(),
            frame_every: None,
            gauge_every: None,
            has_gauge_velocities: false,
            wet_depth: 0.01,
            has_extra_maps: false,
            has_wave_maps: false,
            debris: [0.0; 3],
            nests: Vec::new(),
            nesting: None,
        }
    }

    /// Refuses a grid that the kernels cannot index, and what a flat-bed scheme would ignore. A
    /// scenario has met stricter checks, so this is for problems that are built in code.
    pub fn check(&self) -> Result<()> {
        if !self.cells.iter().all(|n| (1..=LONGEST_SIDE).contains(n)) {
            let [nx, ny] = self.cells;
            return Err(self.origin.error(format!(
                "the grid must have 1 to {LONGEST_SIDE} cells a side, not {nx} by {ny}"
            )));
        }
        let is_set = |map: &Map| map.constant() != Some(0.0);
        let mut spans = self.boundaries.iter().flatten();
        let feature = (spans.find_map(|span| span.boundary.terrain_feature()))
            .or((!self.boundary_lines.is_empty()).then_some("a boundary line"))
            .or((!self.weirs.is_empty()).then_some("a weir"))
            .or(is_set(&self.manning).then_some("friction"))
            .or(is_set(&self.infiltration).then_some("infiltration"))
            .or(self.losses.model.map(|_| "losses"))
            .or(self.rupture.as_ref().map(|_| "an earthquake"))
            .or(self.weather.as_ref().map(|_| "wind or pressure"))
            .or((!self.rain.is_zero()).then_some("rain"))
            .or(self.conduits().next().map(|_| "a culvert or a pump"))
            .or((!self.inflows.is_empty()).then_some("an inflow"));
        let refused = feature.filter(|_| self.scheme.is_flat());
        refused.map_or(Ok(()), |it| Err(self.origin.error(self.needs_terrain(it))))
    }

    /// The culverts and pumps, each after its place among the structures.
    pub fn conduits(&self) -> impl Iterator<Item = (usize, &Conduit)> {
        (self.structures.iter().enumerate()).filter_map(|(at, each)| match &each.discharge {
            Discharge::Conduit(conduit) => Some((at, &**conduit)),
            Discharge::Weirs => None,
        })
    }

    /// Why a flat-bed scheme cannot be used.
    pub fn needs_terrain(&self, feature: &str) -> String {
        format!(
            "the scheme `{}` is for a flat bed that is wet everywhere, and cannot have {feature}; \
             the scheme `terrain` can",
            self.scheme
        )
    }

    /// What an earthquake adds to the bed in all.
    pub fn displacement(&self) -> Option<Map> {
        let later = self.rupture.as_ref().map(|it| it.total.clone());
        self.uplift
            .clone()
            .into_iter()
            .chain(later)
            .reduce(Map::plus)
    }

    /// The depths that a row with these beds starts with.
    pub fn initial_depths(&self, row: u32, beds: &[f64]) -> Vec<f64> {
        let uplift = self.uplift.as_ref().map(|it| it.row(self.cells[0], row));
        let under = |level: f64, column: usize| {
            let level = uplift.as_ref().map_or(level, |it| level + it[column]);
            (level - beds[column]).max(0.0)
        };
        let (Water::Depth(map) | Water::Level(map)) = &self.water;
        let mut depths = map.row(self.cells[0], row);
        if matches!(self.water, Water::Level(_)) {
            for (column, value) in depths.iter_mut().enumerate() {
                *value = under(*value, column);
            }
        }
        let regions = self.regions.iter();
        for region in regions.filter(|region| region.shape.rows(self).contains(&row)) {
            for column in region.shape.columns(self, row).into_iter().flatten() {
                depths[column as usize] = match region.water {
                    Water::Depth(depth) => depth,
                    Water::Level(level) => under(level, column as usize),
                };
            }
        }
        for (depth, bed) in depths.iter_mut().zip(beds) {
            if bed.is_nan() || depth.is_nan() {
                *depth = 0.0;
            }
        }
        depths
    }

    /// The cells along an edge, which is numbered as in `boundaries`.
    pub fn edge_length(&self, edge: usize) -> u32 {
        self.cells[usize::from(edge < 2)]
    }

    /// Gives the whole of an edge one boundary.
    pub fn set_edge(&mut self, edge: usize, boundary: Boundary) {
        self.boundaries[edge] = vec![Span {
            cells: 0..self.edge_length(edge),
            boundary,
            is_part: false,
            origin: Origin::default(),
        }];
    }

    /// The cell that holds a place. The grid's outline belongs to it.
    pub fn cell_at(&self, place: [f64; 2]) -> Option<[u32; 2]> {
        let index = |axis: usize| {
            let (cells, at) = (self.cells[axis], place[axis] / self.cell_size[axis]);
            let inside = (-1e-9..=f64::from(cells) + 1e-9).contains(&at);
            inside.then(|| (at as u32).min(cells - 1))
        };
        Some([index(0)?, index(1)?])
    }

    /// The cell of a gauge or an inflow.
    pub fn cell_for(&self, place: [f64; 2]) -> Option<[u32; 2]> {
        let moved = self.moved.iter().find(|(own, _)| *own == place);
        moved.map(|(_, cell)| *cell).or(self.cell_at(place))
    }

    /// The cells that share a face with one, other than across an edge.
    pub fn neighbours(&self, [i, j]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> + use<> {
        let around = [
            [i.wrapping_sub(1), j],
            [i + 1, j],
            [i, j.wrapping_sub(1)],
            [i, j + 1],
        ];
        let [nx, ny] = self.cells;
        around.into_iter().filter(move |&[i, j]| i < nx && j < ny)
    }

    pub fn is_periodic(&self, axis: usize) -> bool {
        let mut spans = self.boundaries[2 * axis].iter();
        spans.any(|span| span.boundary == Boundary::Periodic)
    }

    /// The grid's width and height.
    pub fn extent(&self) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(self.cells[axis]) * self.cell_size[axis])
    }

    /// On the sphere, that of the middle latitude.
    pub fn cell_area(&self) -> f64 {
        self.cell_size[0] * self.cell_size[1]
    }

    /// The cells along an axis whose centres lie from `low` to `high`.
    fn between(&self, axis: usize, low: f64, high: f64) -> Range<u32> {
        let index = |at: f64| at / self.cell_size[axis] - 0.5;
        let clip = |index: f64| (index as u32).min(self.cells[axis]);
        let first = clip((index(low) - 1e-9).ceil());
        first..clip((index(high) + 1e-9).floor() + 1.0).max(first)
    }

    /// A map from a function of the place of each cell's centre.
    pub fn map(&self, value: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Map {
        let [dx, dy] = self.cell_size;
        Map::from_cells(move |i, j| value((f64::from(i) + 0.5) * dx, (f64::from(j) + 0.5) * dy))
    }
}
