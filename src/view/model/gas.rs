//! The hydro solver in the viewer.

use eframe::egui::vec2;
use marsilea_device::Kernel;
use marsilea_kernels::shared::view::{
    DENSITY, ENERGY, GAS_SPEED, GasDisc, PRESSURE, SCHLIEREN, TRACER,
};

use super::deck_text::deck_text;
use super::simulation::Editor;
use super::slab::{Slab, compile};
use super::{Domain, File, Kind, Model, Quantity, Settings, Simulation, Stroke, Tool};
use crate::hydro::problem::{Problem, Shape, State};
use crate::hydro::{Deck, Options, Walls};
use crate::run::{DeviceEdit, Run};
use crate::view::palette::Palette;
use crate::{Device, Precision, Result};

/// A blast's pressure over the deck's highest, and a cloud's density over the background's.
const BLAST_STRENGTH: f64 = 6.0;
const CLOUD_WEIGHT: f64 = 5.0;

const fn quantity(name: &'static str, code: u32, palette: Palette) -> Quantity {
    Quantity {
        name,
        unit: "",
        code,
        palette,
        from_zero: code == GAS_SPEED || code == SCHLIEREN,
        outliers: if code == SCHLIEREN { 0.03 } else { 0.0 },
    }
}

const QUANTITIES: [Quantity; 6] = [
    quantity("Density", DENSITY, Palette::Inferno),
    quantity("Energy", ENERGY, Palette::Magma),
    quantity("Pressure", PRESSURE, Palette::Viridis),
    quantity("Speed", GAS_SPEED, Palette::Cividis),
    quantity("Schlieren", SCHLIEREN, Palette::Grey),
    quantity("Tracer", TRACER, Palette::Viridis),
];

static KIND: Kind = Kind {
    quantities: QUANTITIES.split_at(5).0,
    ..WITH_TRACER
};

static WITH_TRACER: Kind = Kind {
    command: "hydro",
    precision: Precision::F64,
    quantities: &QUANTITIES,
    gauge_quantity: &QUANTITIES[2],
    tools: &[
        Tool::Blast,
        Tool::Cloud,
        Tool::Gauge,
        Tool::Line,
        Tool::Move,
    ],
    scheme_label: "Walls",
    totals_label: "Energy",
    totals: &["total", "internal", "kinetic"],
    time_unit: "",
    has_terrain: false,
};

pub struct Gas(pub Deck);

struct GasEditor {
    paint: Kernel,
    gas: Gas,
}

impl Gas {
    /// The state that a stroke paints.
    fn state_of(&self, stroke: &Stroke) -> State {
        let states = &self.0.problem.states;
        let energy_density = |state: &State| {
            let [u, v] = state.velocity;
            state.density * (state.energy + 0.5 * (u * u + v * v))
        };
        let (density, energy) = (states[0].density, states[0].energy);
        let highest = states.iter().map(energy_density).fold(0.0, f64::max);
        // A formula may leave nearly all the gas cold and at rest.
        let highest = if highest > 0.0 { highest } else { density };
        let (density, energy) = match stroke.tool {
            Tool::Cloud => (CLOUD_WEIGHT * density, energy / CLOUD_WEIGHT),
            _ => (density, BLAST_STRENGTH * highest / density),
        };
        State {
            density,
            energy,
            velocity: [0.0; 2],
            shape: Shape::Circle {
                centre: self.domain().coordinates(stroke.to),
                radius: stroke.radius.into(),
            },
        }
    }

    fn problem(&self, with: &Settings) -> Problem {
        Problem {
            cells: with.cells,
            ..self.0.problem.clone()
        }
    }
}

impl Model for Gas {
    fn kind(&self) -> &'static Kind {
        if self.0.has_tracer() {
            &WITH_TRACER
        } else {
            &KIND
        }
    }

    fn domain(&self) -> Domain {
        let Problem { lower, upper, .. } = self.0.problem;
        let extent = [0, 1].map(|axis| upper[axis] - lower[axis]);
        Domain {
            origin: lower,
            extent,
            size: vec2(extent[0] as f32, extent[1] as f32),
            dry_depth: 0.01,
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            cells: self.0.cells(),
            scheme: "auto",
            endless: false,
            gauges: Vec::new(),
            strokes: Vec::new(),
        }
    }

    fn schemes(&self) -> Vec<&'static str> {
        match self.0.problem.physics.is_general {
            true => vec!["auto", "ideal"],
            false => vec!["auto", "reference", "ideal"],
        }
    }

    fn start(&self, device: &Device, precision: Precision, with: &Settings) -> Result<Simulation> {
        let mut deck = self.0.clone();
        deck.problem = self.problem(with);
        if with.endless {
            (deck.problem.end_time, deck.problem.end_step) = (f32::MAX.into(), u32::MAX.into());
        }
        let options = Options {
            precision,
            walls: match with.scheme {
                "ideal" => Walls::Ideal,
                "reference" => Walls::Reference,
                _ => Walls::Auto,
            },
            ..Options::default()
        };
        let run = Run::hydro(device, &deck, &options, &Default::default())?;
        let solver = run.as_hydro().expect("it is a deck's run");
        let buffers = |slab| solver.state_buffers(slab);
        let mut slabs = Slab::all(solver.layout(), with.cells, deck.problem.spacing(), buffers);
        for slab in &mut slabs {
            slab.layout.gamma_less_one = (deck.problem.physics.gamma - 1.0) as f32;
        }
        let (paint, gas) = (compile(device, "view/paint_gas", precision)?, Gas(deck));
        Ok(Simulation {
            sampler: compile(device, "view/sample_gas", precision)?,
            editor: Box::new(GasEditor { paint, gas }),
            volume: None,
            slabs,
            run,
        })
    }

    fn files(&self, name: &str, with: &Settings) -> Result<Vec<File>> {
        let mut problem = self.problem(with);
        let painted = with.strokes.iter().map(|stroke| self.state_of(stroke));
        problem.states.extend(painted);
        let mut measurements = self.0.measurements.clone();
        (measurements.exact_density).take_if(|_| !with.strokes.is_empty());
        let text = format!(
            "! Saved by the viewer. Run it with `marsilea hydro --walls {}`.\n{}",
            with.scheme,
            deck_text(&problem, &measurements)
        );
        Ok(vec![(format!("{name}.in"), text.into_bytes())])
    }
}

impl Editor for GasEditor {
    fn edit(&mut self, _: &Run, slabs: &[Slab], strokes: &[Stroke]) -> Result<DeviceEdit> {
        let mut edit = DeviceEdit::default();
        for stroke in strokes {
            let state = self.gas.state_of(stroke);
            for slab in slabs {
                let disc = GasDisc {
                    slab: slab.layout,
                    centre: (stroke.to * self.gas.domain().size).into(),
                    radius: stroke.radius,
                    density: state.density as f32,
                    energy: state.energy as f32,
                };
                let stored_rows = slab.layout.end_stored_row - slab.layout.first_stored_row;
                let size = [slab.size()[0], stored_rows as u32];
                let launch = slab.launch(&self.paint, disc, &[], size)?;
                edit.commands.push(launch);
            }
        }
        Ok(edit)
    }
}
