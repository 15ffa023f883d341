//! From a description to the solver's problem, with every check that needs no device.
//!
//! Each key is checked where it is used, so a description from a program meets the same checks as
//! one from a file.

mod air_grids;
mod air_lattice;
mod boundaries;
mod breaches;
mod classes;
mod compass;
mod conduit_routes;
mod conduits;
mod earthquake;
mod edits;
mod faults;
mod features;
mod footprints;
mod forcing;
mod gaps;
mod grids_in_time;
mod losses;
mod maps;
mod nests;
mod pits;
mod places;
mod rain_grid;
mod rasters;
mod sea;
mod series;
mod shared_maps;
mod sides;
mod sills;
mod structures;
mod voids;
mod weather;
mod weir_checks;
mod weirs;
mod within;

use std::collections::HashSet;
use std::io::ErrorKind;
use std::mem::take;

use marsilea_io::raster::Dataset;

use self::rasters::Entry;
pub(super) use self::series::replacement;
use self::within::Within;
use super::description::{Description, ExtraMap, Spatial};
use super::files::Files;
use super::limits::*;
use super::site::Site;
use super::source::Source;
use super::{Forcing, SeriesSummary};
use crate::water::Map;
use crate::water::cell_set::CellSet;
use crate::water::dem::Dem;
use crate::water::nest::MAY_NEST;
use crate::water::problem::{Problem, Water};
use crate::water::weirs::Barriers;
use crate::{Error, Result};

pub(super) struct Resolved {
    pub problem: Problem,
    pub site: Site,
    pub mapped_dem: Option<Dem>,
    pub unfilled: Unfilled,
    pub series: Vec<SeriesSummary>,
    pub forcings: Vec<Forcing>,
    pub magnitude: Option<f64>,
    pub warnings: Vec<String>,
    pub nests: Vec<Resolved>,
}

/// The bed and the initial water as plain resampling of their rasters gives them, before gaps are
/// filled or crests kept.
#[derive(Clone, Debug, Default)]
pub(super) struct Unfilled {
    pub bed: Option<Map>,
    pub water: Option<Map>,
    /// Whether any of the bed's were filled.
    pub had_voids: bool,
}

struct Resolver<'a> {
    description: &'a Description,
    source: &'a Source,
    files: &'a dyn Files,
    warnings: Vec<String>,
    series: Vec<SeriesSummary>,
    /// All but the rain.
    forcings: Vec<Forcing>,
    /// A coarse copy of a raster bed, to tell where the other rasters are needed.
    coarse_bed: Vec<f32>,
    /// The cells outside `grid.outline`, and all those with no bed once they have been asked for.
    outside: CellSet,
    nodata: Option<CellSet>,
    /// The bed's rasters that are finer than the grid.
    dems: Vec<Dem>,
    /// Those of the initial level or depth, unless polygons lie over them.
    water_rasters: Option<(Vec<rasters::Entry>, rasters::Needs)>,
    barriers: Barriers,
    /// Whether a real terrain has walls all round, only because no boundary is stated.
    is_boxed: bool,
    unfilled: Unfilled,
    /// The first raster, which sets the coordinates, and those of the main grid's bed.
    terrain: Option<Dataset>,
    bed_entries: Vec<Entry>,
    /// If the grid is a nest.
    within: Option<&'a Within<'a>>,
}

pub(super) fn resolve(
    description: &Description,
    source: &Source,
    files: &dyn Files,
) -> Result<Resolved> {
    let mut resolver = Resolver::new(description, source, files);
    resolver.check_settings()?;
    let mut main = resolver.grid()?;
    resolver.nests(&mut main)?;
    Ok(main)
}

impl<'a> Resolver<'a> {
    /// Lays the scenario on the main grid, or on one nest.
    fn grid(&mut self) -> Result<Resolved> {
        let (site, mut problem) = self.site_and_maps()?;
        let (surveyed, displacement) = (problem.bed.clone(), problem.uplift.take());
        self.settings(&mut problem)?;
        self.regions(&site, &mut problem)?;
        self.fill_pits(&site, &mut problem)?;
        self.edits(&site, &mut problem)?;
        let mut mapped_dem = self.sills(&site, &surveyed, &mut problem)?;
        self.weirs(&site, &mut problem)?;
        match self.within() {
            Some(within) => self.nested_forcing(within, &mut problem)?,
            None => self.forcing(&site, &mut problem)?,
        }
        self.losses(&mut problem)?;
        match self.within() {
            Some(within) => self.nested_instruments(within, &mut problem),
            None => self.gauges(&site, &mut problem)?,
        }
        self.keep_to_own_sides(&mut problem)?;
        self.keep_water_to_own_side(&site, &mut problem)?;
        if self.within.is_none() {
            self.sections(&site, &mut problem)?;
        }
        if self.description.scheme.is_flat() {
            self.require_flat(&problem)?;
        }
        let sea = self.sea(&site, &problem)?;
        problem.regions.splice(..0, sea);
        problem.nesting = (self.within().map(|it| self.nesting(it, &problem))).transpose()?;
        let magnitude = self.earthquake(&site, displacement, &mut problem)?;
        if let Some((dem, uplift)) = mapped_dem.as_mut().zip(problem.displacement()) {
            dem.raise(&uplift);
        }
        let (mut warnings, mut seen) = (take(&mut self.warnings), HashSet::new());
        warnings.retain(|warning| seen.insert(warning.clone()));
        // A grid of rain is no series.
        let rain = Forcing::of_rain(&problem.rain).into_iter();
        let rain = rain.filter(|_| problem.rain_grid.is_none());
        let mut forcings = Vec::from_iter(rain.chain(take(&mut self.forcings)));
        for forcing in forcings
            .iter_mut()
            .filter(|it| !it.table.starts_with("pump"))
        {
            forcing.is_boxed = self.is_boxed;
        }
        Ok(Resolved {
            forcings,
            magnitude,
            problem,
            site,
            mapped_dem,
            unfilled: take(&mut self.unfilled),
            series: take(&mut self.series),
            nests: Vec::new(),
            warnings,
        })
    }

    fn new(description: &'a Description, source: &'a Source, files: &'a dyn Files) -> Self {
        Self {
            description,
            source,
            files,
            warnings: Vec::new(),
            series: Vec::new(),
            forcings: Vec::new(),
            coarse_bed: Vec::new(),
            outside: CellSet::default(),
            nodata: None,
            dems: Vec::new(),
            water_rasters: None,
            barriers: Barriers::default(),
            is_boxed: false,
            unfilled: Unfilled::default(),
            terrain: None,
            bed_entries: Vec::new(),
            within: None,
        }
    }

    fn within(&self) -> Option<&'a Within<'a>> {
        self.within.filter(|_| MAY_NEST)
    }

    fn warn(&mut self, key: &str, text: &str) {
        self.warnings.push(self.source.error(key, text).to_string());
    }

    /// Blames a file that cannot be opened on the key that names it.
    fn opened<T>(&self, key: &str, file: Result<T>) -> Result<T> {
        file.map_err(|error| match &error {
            Error::Io { path, source, .. } if source.kind() == ErrorKind::NotFound => {
                let cause = format!("there is no file {}", path.display());
                self.source.error(key, cause)
            }
            Error::Io { .. } => self.source.error(key, error.to_string()),
            _ => error,
        })
    }

    fn has_raster_bed(&self) -> bool {
        (self.description.terrain.bed.as_ref()).is_some_and(Spatial::is_raster)
    }

    /// The keys at the top and in `[output]`, before any time is spent on rasters.
    fn check_settings(&mut self) -> Result<()> {
        let (description, source) = (self.description, self.source);
        let output = &description.output;
        self.start()?;
        source.check("end_time", description.end_time, END_TIME)?;
        source.check("steps", description.steps.map(|steps| steps as f64), COUNT)?;
        source.check("dt", description.dt, INTERVAL)?;
        source.check("courant", description.courant, LENGTH)?;
        source.check("gravity", description.gravity, GRAVITY)?;
        source.check("output.wet_depth", output.wet_depth, DEPTH)?;
        self.check_interval("output.every", output.every, MAX_FRAMES, "frames")?;
        self.check_interval(
            "output.gauge_every",
            output.gauge_every,
            MAX_SAMPLES,
            "rows",
        )?;

        if description.end_time.is_none() && description.steps.is_none() {
            return Err(source.error("", "it needs `end_time` or `steps`, above the first table"));
        }
        let (scheme, largest) = (description.scheme, description.scheme.largest_courant());
        if let Some(courant) = description.courant.filter(|courant| *courant > largest) {
            let fault = format!("is {courant}, and `{scheme}` is unstable above {largest}");
            return Err(source.fault("courant", &fault));
        }
        if !output.has_maps() && !output.extra_maps.is_empty() {
            return Err(source.fault("output.extra_maps", "cannot go with `maps = false`"));
        }
        if output.debris.is_some() && !output.has_extra(ExtraMap::HazardUk) {
            let text = "`debris` has no effect unless `extra_maps` has \"hazard_uk\"";
            self.warn("output.debris", text);
        }
        if description.dt.is_some() && description.courant.is_some() {
            self.warn("courant", "`courant` has no effect beside a fixed `dt`");
        }
        Ok(())
    }

    /// Refuses an interval that makes more than `limit` of `what` in the run.
    fn check_interval(
        &self,
        key: &str,
        interval: Option<f64>,
        limit: f64,
        what: &str,
    ) -> Result<()> {
        self.source.check(key, interval, INTERVAL)?;
        match self.description.end_time.zip(interval) {
            Some((end, every)) if (end / every).round() > limit => {
                let fault = format!("makes {:.0} {what}; the limit is {limit}", end / every);
                Err(self.source.fault(key, &fault))
            }
            _ => Ok(()),
        }
    }

    fn settings(&self, problem: &mut Problem) -> Result<()> {
        let (description, output) = (self.description, &self.description.output);
        let origin = self.within().map(|it| it.origin.clone());
        problem.origin = origin.unwrap_or_else(|| self.source.origin(""));
        problem.scheme = description.scheme;
        problem.gravity = description.gravity.unwrap_or(problem.gravity);
        problem.courant = description.courant;
        problem.fixed_dt = description.dt.filter(|_| self.within.is_none());
        problem.end_time = description.end_time;
        problem.end_step = description.steps;
        problem.frame_every = output.every;
        problem.gauge_every = output.gauge_every;
        problem.wet_depth = output.wet_depth.unwrap_or(problem.wet_depth);
        problem.has_extra_maps = (output.extra_maps.iter())
            .any(|map| ![ExtraMap::Outline, ExtraMap::Waves].contains(map));
        problem.has_wave_maps = description.has_wave_maps();
        problem.sea_level = match (&description.initial.sea, &problem.water) {
            (Some(sea), _) => Some(sea.level),
            _ if !description.has_earthquake() => None,
            (None, Water::Level(Map::Constant(level))) => Some(*level),
            _ => Some(0.0),
        };
        problem.has_gauge_velocities = (output.gauge_velocity)
            .unwrap_or(problem.sea_level.is_some() || description.weather != Default::default());
        problem.debris = output.debris.unwrap_or_default().factors();
        problem.has_raster_bed = self.has_raster_bed() && !description.scheme.is_flat();
        if problem.has_raster_bed && description.terrain.manning.is_none() {
            let cause = "real ground needs a roughness, or water runs off it far too fast. Add \
                         under [terrain] a line such as `manning = 0.03`, or `manning = 0` for no \
                         friction";
            return Err(self.source.error("terrain.bed", cause));
        }
        Ok(())
    }

    /// Refuses what only the terrain scheme can do.
    fn require_flat(&self, problem: &Problem) -> Result<()> {
        let present = |map: &Map| map.constant() != Some(0.0);
        let dry = matches!(&problem.water, Water::Depth(depth) if !present(depth));
        let infiltrates = present(&problem.infiltration);
        let uses = [
            ("grid.outline", !self.outside.is_empty(), "an outline"),
            (
                "terrain.edit.0",
                !self.description.terrain.edit.is_empty(),
                "edits",
            ),
            (
                "boundary.line.0",
                !problem.boundary_lines.is_empty(),
                "a boundary line",
            ),
            (
                "terrain.bed",
                varies(&problem.bed, problem.cells),
                "terrain",
            ),
            ("terrain.manning", present(&problem.manning), "friction"),
            ("terrain.infiltration", infiltrates, "infiltration"),
            ("losses", problem.losses.model.is_some(), "losses"),
            ("weir.0", !self.description.weir.is_empty(), "a weir"),
            ("bridge.0", !self.description.bridge.is_empty(), "a bridge"),
            ("nest.0", !self.description.nest.is_empty(), "a nest"),
            ("weather", problem.weather.is_some(), "wind or pressure"),
            ("rain", !problem.rain.is_zero(), "rain"),
            ("inflow.0", !problem.inflows.is_empty(), "an inflow"),
            (
                "culvert.0",
                !self.description.culvert.is_empty(),
                "a culvert",
            ),
            ("pump.0", !self.description.pump.is_empty(), "a pump"),
            (
                "initial.sea",
                self.description.initial.sea.is_some(),
                "a sea",
            ),
            (
                "fault.0",
                self.description.has_earthquake(),
                "an earthquake",
            ),
            (
                "output.extra_maps",
                problem.has_wave_maps,
                "the maps of a wave",
            ),
            ("initial", dry && problem.regions.is_empty(), "dry cells"),
        ];
        let used = uses.into_iter().find(|(_, used, _)| *used);
        let used = used.map(|(key, _, what)| (self.source.origin(key), what));
        let mut spans = problem.boundaries.iter().flatten();
        let boundary =
            spans.find_map(|span| Some((span.origin.clone(), span.boundary.terrain_feature()?)));
        let Some((origin, what)) = used.or(boundary) else {
            return Ok(());
        };
        Err(origin.error(format!(
            "`{}` is a scheme for a flat, wet bed and cannot take {what}; use scheme = \"terrain\"",
            problem.scheme
        )))
    }
}

fn varies(map: &Map, [nx, ny]: [u32; 2]) -> bool {
    let first = map.row(nx, 0)[0];
    let mut values = (0..ny).flat_map(|row| map.row(nx, row));
    map.constant().is_none() && values.any(|value| value != first)
}
