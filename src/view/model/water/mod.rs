//! The water solver in the viewer.

mod edited_bed;
mod editor;
mod files;
mod saving;

use std::collections::HashMap;

use eframe::egui::{Vec2, vec2};
use marsilea_kernels::shared::view::{DEPTH, MAX_DEPTH, WATER_LEVEL, WATER_SPEED};

pub use files::{FileCache, Source};

use super::simulation::VolumeSum;
use super::slab::{Slab, compile};
use super::{Domain, File, Gauge, Kind, Model, Quantity, Settings, Simulation, Stroke, Tool};
use crate::run::Run;
use crate::view::palette::Palette;
use crate::water::scenario::description::{self, Description, Grid, Shown};
use crate::water::{Options, Scenario, Scheme};
use crate::{Device, Precision, Result};
use edited_bed::EditedBed;
use editor::WaterEditor;

const fn quantity(name: &'static str, unit: &'static str, code: u32, palette: Palette) -> Quantity {
    Quantity {
        name,
        unit,
        code,
        palette,
        from_zero: code != WATER_LEVEL,
        outliers: 0.0,
    }
}

const QUANTITIES: [Quantity; 4] = [
    quantity("Depth", "m", DEPTH, Palette::Ocean),
    quantity("Level", "m", WATER_LEVEL, Palette::Waves),
    quantity("Speed", "m/s", WATER_SPEED, Palette::Magma),
    quantity("Max depth", "m", MAX_DEPTH, Palette::Viridis),
];

static KIND: Kind = Kind {
    command: "water",
    precision: Precision::F32,
    quantities: &QUANTITIES,
    gauge_quantity: &QUANTITIES[1],
    tools: &[
        Tool::Pour,
        Tool::Wall,
        Tool::Breach,
        Tool::Gauge,
        Tool::Line,
        Tool::Move,
    ],
    scheme_label: "Scheme",
    totals_label: "Volume (m³)",
    totals: &["on the grid", "rain and inflow", "drained"],
    time_unit: " s",
    has_terrain: true,
};

pub struct Water {
    pub scenario: Scenario,
    pub cache: FileCache,
}

/// `strokes`, which are walls and breaches, are built into the scenario's bed first.
pub fn start_scenario(
    device: &Device,
    mut scenario: Scenario,
    precision: Precision,
    strokes: &[Stroke],
) -> Result<Simulation> {
    if let Some(nest) = scenario.problem.nests.first() {
        let cause = "the viewer shows one grid; run a scenario with nests by `marsilea water`";
        return Err(nest.origin.error(cause.to_owned()));
    }
    let bed = EditedBed::new(&scenario.problem, strokes);
    scenario.problem.bed = bed.bed();
    // A run keeps the maxima only if it has maps, and "Max depth" shows them.
    scenario.description.output.maps = Some(true);
    let options = Options {
        precision,
        ..Options::default()
    };
    let run = Run::water(device, &scenario, &options, &Default::default())?;
    let solver = run.as_water().expect("it is a scenario's run");
    let (problem, water) = (&scenario.problem, solver.water_layout());
    let buffers = |slab| solver.buffers(slab);
    let mut slabs = Slab::all(solver.layout(), problem.cells, problem.cell_size, buffers);
    for Slab { layout, .. } in &mut slabs {
        layout.state_planes = water.state_planes as i32;
        layout.ground_pitch = water.ground_pitch as i32;
        layout.maxima_planes = water.maxima_planes as i32;
        (layout.datum, layout.base_depth) = (water.datum as f32, water.base_depth as f32);
    }
    let pour = compile(device, "view/pour_water", precision)?;
    Ok(Simulation {
        sampler: compile(device, "view/sample_water", precision)?,
        editor: Box::new(WaterEditor { pour, bed }),
        volume: Some(VolumeSum::new(device, &slabs, precision)?),
        slabs,
        run,
    })
}

impl Water {
    /// The scenario's description, with the grid and scheme of the settings.
    fn described(&self, with: &Settings) -> Description {
        let mut description = self.scenario.description.clone();
        let named = Scheme::ALL
            .iter()
            .find(|scheme| scheme.name() == with.scheme);
        description.scheme = named.copied().unwrap_or_default();
        if description.scheme != self.scenario.scheme() {
            description.courant = None;
        }
        if with.cells != self.scenario.cells() {
            let Domain { origin, extent, .. } = self.domain();
            description.grid = Grid {
                cells: Some(with.cells),
                cell_size: None,
                size: Some(extent),
                origin: Some(origin),
                outline: description.grid.outline,
            };
            let ratios = [0, 1]
                .map(|axis| f64::from(self.scenario.cells()[axis]) / f64::from(with.cells[axis]));
            description.dt = description.dt.map(|dt| dt * ratios[0].min(ratios[1]));
        }
        description
    }

    /// With no gauges: the viewer reads its own.
    fn resolved(&self, with: &Settings) -> Result<Scenario> {
        let mut description = self.described(with);
        description.gauge.clear();
        let name = format!("{} as changed", self.scenario.name);
        Scenario::described(&name, description, &self.cache)
    }

    /// The scenario's, with one for each point of a `shape`.
    fn gauges(&self) -> Vec<description::Gauge> {
        let Scenario {
            description,
            problem,
            site,
            ..
        } = &self.scenario;
        let stated = description.gauge.iter().filter(|it| it.shape.is_none());
        let stated: HashMap<_, _> = stated.map(|it| (&it.name, it.at)).collect();
        let gauges = problem.gauges.iter().map(|gauge| {
            let at = [0, 1].map(|k| site.frame.origin[k] + gauge.at[k] / site.metres[k]);
            description::Gauge::new(&gauge.name, *stated.get(&gauge.name).unwrap_or(&at))
        });
        gauges.collect()
    }

    fn gauge(&self, gauge: &description::Gauge) -> Gauge {
        let Domain { origin, extent, .. } = self.domain();
        let place = [0, 1].map(|axis| ((gauge.at[axis] - origin[axis]) / extent[axis]) as f32);
        Gauge {
            name: gauge.name.clone(),
            place: place.into(),
        }
    }
}

impl Model for Water {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn domain(&self) -> Domain {
        let site = &self.scenario.site;
        let extent = [0, 1].map(|axis| site.frame.cells[axis] as f64 * site.frame.cell_size[axis]);
        Domain {
            origin: site.frame.origin,
            extent,
            size: vec2(
                (extent[0] * site.metres[0]) as f32,
                (extent[1] * site.metres[1]) as f32,
            ),
            dry_depth: (0.5 * self.scenario.problem.wet_depth as f32).max(1e-6),
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            cells: self.scenario.cells(),
            scheme: self.scenario.scheme().name(),
            endless: false,
            gauges: self
                .gauges()
                .iter()
                .map(|gauge| self.gauge(gauge))
                .collect(),
            strokes: Vec::new(),
        }
    }

    fn first_quantity(&self) -> &'static Quantity {
        match self.scenario.shown() {
            Shown::Depth => &QUANTITIES[0],
            Shown::Level => &QUANTITIES[1],
            Shown::Speed => &QUANTITIES[2],
        }
    }

    fn schemes(&self) -> Vec<&'static str> {
        let is_flat = self.scenario.scheme() != Scheme::Terrain
            || self.scenario.problem.bed.constant().is_some();
        let schemes = if is_flat {
            Scheme::ALL
        } else {
            &[Scheme::Terrain]
        };
        schemes.iter().map(|scheme| scheme.name()).collect()
    }

    fn scheme_for(&self, tool: Tool) -> Option<&'static str> {
        tool.edits_bed().then(|| Scheme::Terrain.name())
    }

    fn start(&self, device: &Device, precision: Precision, with: &Settings) -> Result<Simulation> {
        let mut scenario = self.resolved(with)?;
        if with.endless {
            (scenario.problem.end_time, scenario.problem.end_step) = (None, None);
        }
        start_scenario(device, scenario, precision, &with.strokes)
    }

    fn files(&self, name: &str, with: &Settings) -> Result<Vec<File>> {
        let mut description = self.described(with);
        for file in description.file_names() {
            *file = self.cache.name_from_elsewhere(file);
        }
        for file in description.shapes().filter_map(|it| it.file_name()) {
            *file = self.cache.name_from_elsewhere(file);
        }
        let own = self.gauges();
        description.gauge.clear();
        for gauge in &with.gauges {
            // A gauge that has not moved keeps the exact coordinates of the file.
            let unmoved = own.iter().find(|each| self.gauge(each) == *gauge);
            let place = gauge.place.clamp(Vec2::ZERO, Vec2::splat(1.0));
            let at = unmoved.map_or(self.domain().coordinates(place), |gauge| gauge.at);
            let name = gauge.name.clone();
            description.gauge.push(description::Gauge::new(name, at));
        }
        let mut files = Vec::new();
        if !with.strokes.is_empty() {
            // The saved bed has every edit in it but the solid ones, which nodata cannot stand for.
            let mut ground = self.described(with);
            ground.gauge.clear();
            // The saved scenario keeps its earthquake, which must not move the bed twice.
            (ground.fault, ground.initial.displacement) = (Vec::new(), None);
            ground.terrain.edit.retain(|it| it.solid != Some(true));
            description.terrain.edit.retain(|it| it.solid == Some(true));
            description.terrain.fill_pits = None;
            let Scenario { problem, site, .. } = Scenario::described(name, ground, &self.cache)?;
            let bed = EditedBed::new(&problem, &with.strokes).bed();
            files = saving::raster_files(&format!("{name}-bed"), &bed, &site);
            description.set_raster_bed(&files[0].0);
            if site.crs.unit.is_some_and(|unit| unit != 1.0) {
                let mut bed = description::RasterFile::new(&files[0].0);
                bed.unit = Some("m".to_owned());
                description.terrain.bed = Some(description::Spatial::Table(bed));
            }
            description.grid = Grid {
                outline: description.grid.outline,
                ..Grid::default()
            };
        }
        let toml = description.to_toml().into_bytes();
        files.insert(0, (format!("{name}.toml"), toml));
        Ok(files)
    }
}
