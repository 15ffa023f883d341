//! What a scenario's run says of itself at its end.

use std::path::PathBuf;

use marsilea_device::Backend;
use marsilea_io::text::rounded;
use serde::{Serialize, Serializer};

use crate::run::summary::{Summary, wrote};
use crate::run::timing::Timing;
use crate::water::nest::{MAY_NEST, in_nest};
use crate::water::problem::Gauge;
use crate::water::scenario::EventLabel;
use crate::water::{
    FlowSummary, GaugeSummary, Outfalls, Peak, Scenario, Scheme, Solver, Statistics,
};
use crate::{Precision, Result};

/// What `--json` prints and `summary.json` holds.
#[derive(Serialize)]
pub(super) struct Report {
    backend: Backend,
    device: String,
    precision: Precision,
    scheme: Scheme,
    cells: [u32; 2],
    cell_size: [f64; 2],
    slabs: usize,
    devices: usize,
    halo_bytes: u64,
    device_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<EventLabel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nest: Option<NestLabel>,
    wet_depth: f64,
    finished: bool,
    start: Option<String>,
    steps: u64,
    time: f64,
    #[serde(flatten)]
    pub timing: Timing,
    #[serde(flatten)]
    pub statistics: Statistics,
    peak_depth: Option<Greatest>,
    peak_speed: Option<Greatest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run_up: Option<Greatest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moment_magnitude: Option<f64>,
    outfalls: Outfalls,
    gauges: serde_json::Map<String, serde_json::Value>,
    sections: serde_json::Map<String, serde_json::Value>,
    structures: serde_json::Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    breaches: Vec<serde_json::Value>,
    /// At every depth. Only the main grid's report has any.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "by_name")]
    pub nests: Vec<Report>,
    pub warnings: Vec<String>,
    #[cfg(not(target_arch = "wasm32"))]
    provenance: crate::provenance::Provenance,
}

/// Which nest a report is of.
#[derive(Serialize)]
struct NestLabel {
    name: String,
    /// None for the main grid.
    parent: Option<String>,
    edges: [f64; 4],
}

fn by_name<S: Serializer>(nests: &[Report], out: S) -> std::result::Result<S::Ok, S::Error> {
    out.collect_map(nests.iter().map(|nest| (nest.name(), nest)))
}

/// A peak, with its cell's centre in the terrain's coordinates.
#[derive(Clone, Serialize)]
struct Greatest {
    value: f64,
    at: Option<[f64; 2]>,
    time: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<String>,
    /// If it is in a nest of the grid that reports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    nest: Option<String>,
}

impl Greatest {
    fn line(&self, name: &str, unit: &str) -> String {
        let at = (self.at).map(|at| format!(" at {:?}", at.map(|x| (x * 1e6).round() / 1e6)));
        let time = (self.time).map(|time| format!(" after {} s", rounded(time, 4)));
        let (value, at, time) = (
            rounded(self.value, 3),
            at.unwrap_or_default(),
            time.unwrap_or_default(),
        );
        let nest = (self.nest.as_ref()).map_or(String::new(), |it| format!(", in the nest {it}"));
        format!("Peak {name}: {value} {unit}{at}{time}{nest}\n")
    }
}

impl Report {
    pub fn new(scenario: &Scenario, solver: &Solver, timing: Timing) -> Result<Self> {
        let mut report = Self::of_grid(scenario, solver, timing)?;
        for nest in scenario.nests().filter(|_| MAY_NEST) {
            let own = solver.nest(nest.problem.nest_name());
            report.nests.push(Self {
                finished: report.finished,
                event: report.event.clone(),
                ..Self::of_grid(nest, own.expect("the solver has these nests"), timing)?
            });
        }
        // The main grid's cells are too coarse for a run-up, which would pass for the run's.
        let of_nests = report.nests.iter().filter_map(|it| {
            let nest = Some(it.name().to_owned());
            Some(Greatest {
                nest,
                ..it.run_up.clone()?
            })
        });
        let all = of_nests.chain(report.run_up.clone());
        report.run_up = all.max_by(|a, b| a.value.total_cmp(&b.value));
        Ok(report)
    }

    /// Judges the budget of each grid.
    pub fn require_balance(&self, solver: &Solver) -> Result<()> {
        solver.require_balance(&self.statistics.volume)?;
        for nest in self.nests.iter().filter(|_| MAY_NEST) {
            let balance = solver
                .nest(nest.name())
                .map(|own| nest.require_balance(own));
            (balance.transpose()).map_err(|error| in_nest(nest.name(), error))?;
        }
        Ok(())
    }

    fn name(&self) -> &str {
        self.nest.as_ref().map_or("", |it| &it.name)
    }

    fn of_grid(scenario: &Scenario, solver: &Solver, timing: Timing) -> Result<Self> {
        let device = solver.device.info();
        let gauges = scenario.problem.gauges.iter().zip(solver.gauges());
        let frame = &scenario.site.frame;
        let date = |time: Option<f64>| Some(scenario.start()?.after(time?).to_string());
        let gauge_entry = |(place, gauge): (&Gauge, GaugeSummary)| {
            let mut json = serde_json::json!(gauge);
            json["at"] = scenario.site.point(place.at).into();
            if scenario.start().is_some() {
                json["peak_date"] = date(Some(gauge.peak_time)).into();
                json["arrival_date"] = date(gauge.arrival_time).into();
            }
            (place.name.clone(), json)
        };
        let flow_entry = |(name, flow): (&str, FlowSummary)| {
            let mut json = serde_json::json!(flow);
            if scenario.start().is_some() {
                json["peak_date"] = date(Some(flow.peak_time).filter(|it| !it.is_nan())).into();
            }
            (name.to_owned(), json)
        };
        let sections = scenario.sections().zip(solver.sections());
        let structures = scenario.structures().zip(solver.structures());
        let breach_entry = |(at, start)| serde_json::json!({ "at": at, "start": start });
        let breaches = scenario.breaches().zip(solver.breach_times()?);
        let placed = |peak: Peak| Greatest {
            value: peak.value,
            at: (peak.cell).map(|cell| [0, 1].map(|axis| frame.centre(axis, cell[axis] as usize))),
            time: peak.time,
            date: date(peak.time),
            nest: None,
        };
        let (statistics, peaks) = (solver.statistics()?, solver.peaks()?);
        let mut warnings = scenario.warnings().to_vec();
        warnings.extend(solver.inherited_loss(&statistics.volume));
        let [peak_depth, peak_speed] = [0, 1].map(|which| peaks.map(|both| placed(both[which])));
        Ok(Self {
            #[cfg(not(target_arch = "wasm32"))]
            provenance: crate::provenance::Provenance::of(&solver.device),
            backend: device.backend,
            device: device.name.clone(),
            precision: solver.precision(),
            scheme: scenario.scheme(),
            cells: scenario.cells(),
            cell_size: scenario.cell_size(),
            slabs: solver.slabs(),
            devices: device.ranks,
            halo_bytes: solver.halo_bytes(),
            device_bytes: solver.device_bytes(),
            event: scenario.event.clone(),
            nest: (scenario.problem.nesting.as_ref()).map(|it| NestLabel {
                name: it.name.clone(),
                parent: it.parent.clone(),
                edges: frame.edges(),
            }),
            nests: Vec::new(),
            wet_depth: scenario.problem.wet_depth,
            finished: solver.is_finished(),
            start: scenario.start().map(|start| start.to_string()),
            steps: solver.latest().number,
            time: solver.latest().time,
            timing,
            statistics,
            peak_depth,
            peak_speed,
            run_up: solver.run_up()?.map(placed),
            moment_magnitude: scenario.magnitude(),
            outfalls: solver.outfalls(),
            gauges: gauges.map(gauge_entry).collect(),
            sections: sections.map(flow_entry).collect(),
            structures: structures.map(flow_entry).collect(),
            breaches: breaches.map(breach_entry).collect(),
            warnings,
        })
    }

    pub fn summary(&self, written: Vec<PathBuf>) -> Summary {
        Summary {
            finished: self.finished,
            seconds: self.timing.seconds,
            test: None,
            text: self.text() + &wrote(&written),
            json: serde_json::json!(self),
            written,
        }
    }

    fn nest_line(&self) -> String {
        let ([nx, ny], name, steps) = (self.cells, self.name(), self.steps);
        let peak = (self.run_up.as_ref().map(|it| it.line("run-up", "m")))
            .or(self.peak_depth.as_ref().map(|it| it.line("depth", "m")));
        let peak = peak.map_or("\n".to_owned(), |it| format!(". {it}"));
        format!("Nest {name}: {nx} x {ny} cells, {steps} steps{peak}")
    }

    fn text(&self) -> String {
        let (end, volume) = (&self.statistics, &self.statistics.volume);
        let work = |it: &Self| f64::from(it.cells[0]) * f64::from(it.cells[1]) * it.steps as f64;
        let cell_steps = work(self) + self.nests.iter().map(work).sum::<f64>();
        let flows = [
            ("rain", volume.rain),
            ("inflow", volume.inflow),
            ("outflow", volume.outflow),
            ("infiltration", volume.infiltration),
        ];
        let rounding = 1e-9 * (volume.initial + volume.rain);
        let flows = flows.into_iter().filter(|(_, amount)| *amount > rounding);
        let flows: String = flows
            .map(|(name, amount)| format!(", {name} {}", rounded(amount, 6)))
            .collect();
        let peaks = [
            ("depth", &self.peak_depth, "m"),
            ("speed", &self.peak_speed, "m/s"),
            ("run-up", &self.run_up, "m"),
        ];
        let peaks: String = (peaks.into_iter())
            .filter_map(|(name, peak, unit)| Some(peak.as_ref()?.line(name, unit)))
            .collect();
        let magnitude = self
            .moment_magnitude
            .map(|it| format!("Moment magnitude: {it:.2}\n"));
        let peaks = magnitude.unwrap_or_default() + &peaks;
        let peaks = peaks + &String::from_iter(self.nests.iter().map(Self::nest_line));
        let outfalls = match self.outfalls {
            none if none == Outfalls::default() => String::new(),
            some => format!(
                "Outfall faces: {} at the ground's slope, {} in free fall\n",
                some.slope_faces, some.overfall_faces
            ),
        };
        format!(
            "{} at step {}, time {} s, in {} s ({} million cell-steps/s)\n\
             {peaks}\
             At the end: {} wet cells, depth up to {} m, speed up to {} m/s\n\
             {outfalls}\
             Volume in m³: initial {}{flows}, final {}, error {}",
            if self.finished { "Finished" } else { "Stopped" },
            self.steps,
            rounded(self.time, 6),
            rounded(self.timing.seconds, 3),
            rounded(cell_steps / self.timing.seconds / 1e6, 3),
            end.wet_cells,
            rounded(end.max_depth, 3),
            rounded(end.max_speed, 3),
            rounded(volume.initial, 6),
            rounded(volume.r#final, 6),
            rounded(volume.error, 2),
        )
    }
}
