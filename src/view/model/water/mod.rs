//! The water solver in the viewer.

mod changes;
mod edited_bed;
mod editor;
mod exact;
mod files;
mod saving;
mod start;

use std::collections::HashMap;

use marsilea_kernels::shared::view::{DEPTH, MAX_DEPTH, WATER_LEVEL, WATER_SPEED};

pub use files::{FileCache, Source};
pub use start::start_scenario;

use super::{
    Change, Control, Domain, File, Gauge, Kind, Model, Quantity, Settings, Simulation, Tool,
};
use crate::run::RestorePoint;
use crate::view::palette::Palette;
use crate::water::scenario::description::{self, Description, Grid, Shown};
use crate::water::{Scenario, Scheme};
use crate::{Device, Precision, Result};

const DEPTH_NOW: Quantity = Quantity {
    description: "water depth",
    unit: "m",
    from_zero: true,
    is_depth: true,
    ..Quantity::new("Depth", "depth", DEPTH, Palette::Ocean)
};

pub const QUANTITIES: [Quantity; 4] = [
    DEPTH_NOW,
    Quantity {
        description: "water level",
        unit: "m",
        ..Quantity::new("Level", "level", WATER_LEVEL, Palette::Waves)
    },
    Quantity {
        unit: "m/s",
        from_zero: true,
        ..Quantity::new("Speed", "speed", WATER_SPEED, Palette::Magma)
    },
    Quantity {
        name: "Max depth",
        key: "max_depth",
        description: "greatest depth",
        code: MAX_DEPTH,
        palette: Palette::Viridis,
        ..DEPTH_NOW
    },
];

pub static KIND: Kind = Kind {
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
        Tool::Levee,
        Tool::Culvert,
        Tool::Inflow,
        Tool::Earthquake,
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

impl Water {
    /// The scenario's description, with all of the settings but what was painted.
    fn described(&self, with: &Settings) -> Result<Description> {
        let (mut description, domain) = (self.scenario.description.clone(), self.domain());
        let named = Scheme::ALL
            .iter()
            .find(|scheme| scheme.name() == with.scheme);
        description.scheme = named.copied().unwrap_or_default();
        if description.scheme != self.scenario.scheme() {
            description.courant = None;
        }
        if with.cells != self.scenario.cells() {
            description.grid = Grid {
                cells: Some(with.cells),
                cell_size: None,
                size: Some(domain.extent),
                origin: Some(domain.origin),
                outline: description.grid.outline,
            };
            let ratios = [0, 1]
                .map(|axis| f64::from(self.scenario.cells()[axis]) / f64::from(with.cells[axis]));
            description.dt = description.dt.map(|dt| dt * ratios[0].min(ratios[1]));
        }
        let gauges = with.gauges.iter();
        description.gauge = (gauges.map(|it| description::Gauge::new(&it.name, it.at))).collect();
        changes::apply(&mut description, &self.scenario, &domain, with)?;
        Ok(description)
    }

    /// The scenario's, with one for each point of a `shape`.
    fn gauges(&self) -> Vec<Gauge> {
        let Scenario {
            description,
            problem,
            site,
            ..
        } = &self.scenario;
        let stated = description.gauge.iter().filter(|it| it.shape.is_none());
        let stated: HashMap<_, _> = stated.map(|it| (&it.name, it.at)).collect();
        let [west, south, east, north] = site.frame.edges();
        // A longitude may be stated a whole turn from the grid's.
        let is_near = |[x, y]: &&[f64; 2]| (west..=east).contains(x) && (south..=north).contains(y);
        let gauges = problem.gauges.iter().map(|gauge| Gauge {
            name: gauge.name.clone(),
            at: *(stated.get(&gauge.name).filter(is_near)).unwrap_or(&site.point(gauge.at)),
        });
        gauges.collect()
    }
}

impl Model for Water {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn domain(&self) -> Domain {
        let site = &self.scenario.site;
        Domain::of_water(&site.frame, site.metres, self.scenario.problem.wet_depth)
    }

    fn settings(&self) -> Settings {
        Settings {
            cells: self.scenario.cells(),
            scheme: self.scenario.scheme().name(),
            gauges: self.gauges(),
            ..Settings::default()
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

    fn scheme_for(&self, change: &Change) -> Option<&'static str> {
        let suits_any = !change.is_lasting() || matches!(change, Change::Set(Control::Gravity, _));
        (!suits_any).then(|| Scheme::Terrain.name())
    }

    fn why_only_at_start(&self, change: &Change) -> Option<&'static str> {
        let is_earthquake =
            matches!(change, Change::Add(stroke) if stroke.tool == Tool::Earthquake);
        (self.scenario.problem.rupture.is_some() && (is_earthquake || change.edits_bed()))
            .then_some("This scenario's faults move its ground as it runs")
    }

    fn start(
        &self,
        device: &Device,
        precision: Precision,
        with: &Settings,
        after: Option<&RestorePoint>,
    ) -> Result<Simulation> {
        let name = format!("{} as changed", self.scenario.name);
        let mut scenario = Scenario::described(&name, self.described(with)?, &self.cache)?;
        if with.endless {
            (scenario.problem.end_time, scenario.problem.end_step) = (None, None);
        }
        start_scenario(device, scenario, precision, with, after)
    }

    fn files(&self, name: &str, with: &Settings) -> Result<Vec<File>> {
        saving::set_up(self, name, with)
    }

    fn sources(&self, name: &str, limit: u64) -> Result<Vec<File>> {
        saving::sources(self, name, limit)
    }
}
