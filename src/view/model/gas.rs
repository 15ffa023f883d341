//! The hydro solver in the viewer.

use marsilea_device::Kernel;
use marsilea_kernels::shared::view::{
    DENSITY, ENERGY, GAS_SPEED, GasDisc, PRESSURE, SCHLIEREN, TRACER,
};

use super::deck_text::deck_text;
use super::simulation::{Editor, Exact};
use super::slab::{Slab, compile};
use super::{
    Change, Control, Dial, Domain, File, Gauge, Kind, Model, Quantity, Settings, Simulation,
    Stroke, Tool,
};
use crate::hydro::exact::{self, Solution};
use crate::hydro::problem::{Problem, Shape, State};
use crate::hydro::{Deck, Options, Walls};
use crate::run::{DeviceEdit, RestorePoint, Run};
use crate::view::palette::Palette;
use crate::{Device, Error, Precision, Result};

/// A blast's pressure over the deck's highest, and a cloud's density over the background's.
const BLAST_STRENGTH: f64 = 6.0;
const CLOUD_WEIGHT: f64 = 5.0;

pub const QUANTITIES: [Quantity; 6] = [
    Quantity::new("Density", "density", DENSITY, Palette::Inferno),
    Quantity::new("Energy", "energy", ENERGY, Palette::Magma),
    Quantity::new("Pressure", "pressure", PRESSURE, Palette::Viridis),
    Quantity {
        description: "speed of the gas",
        from_zero: true,
        ..Quantity::new("Speed", "speed", GAS_SPEED, Palette::Cividis)
    },
    Quantity {
        from_zero: true,
        outliers: 0.03,
        ..Quantity::new("Schlieren", "schlieren", SCHLIEREN, Palette::Grey)
    },
    Quantity::new("Tracer", "tracer", TRACER, Palette::Viridis),
];

pub static KIND: Kind = Kind {
    quantities: QUANTITIES.split_at(5).0,
    ..WITH_TRACER
};

pub static WITH_TRACER: Kind = Kind {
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

    /// The deck, with all of the settings but what was painted and the end.
    fn changed(&self, with: &Settings) -> Result<Deck> {
        let mut deck = self.0.clone();
        deck.problem.cells = with.cells;
        deck.measurements.probes = with.gauges.iter().map(|gauge| gauge.at).collect();
        let [gamma, gravity] = [Control::Gamma, Control::Gravity].map(|it| with.value_of(&it));
        if gamma.or(gravity).is_none() {
            return Ok(deck);
        }
        let physics = &mut deck.problem.physics;
        // As in any deck that states either.
        physics.conserves_energy |= !physics.is_general;
        physics.is_general = true;
        physics.gamma = gamma.unwrap_or(physics.gamma);
        physics.gravity[1] = gravity.map_or(physics.gravity[1], |down| 0.0 - down);
        (deck.measurements.exact_density).take_if(|exact| {
            matches!(exact, exact::Exact::Formula(_))
                || gravity.is_some_and(|it| it != 0.0)
                || exact.unmet_need(&deck.problem).is_some()
        });
        // Reading it back checks the values, and makes it the deck that would be saved.
        let text = deck_text(&deck.problem, &deck.measurements);
        Deck::parse(&deck.name, &text).map_err(|error| match error {
            // Its line is of a text that nobody sees.
            Error::Input { cause, .. } => Error::Usage(cause),
            error => error,
        })
    }

    fn dials(&self, deck: &Deck) -> Vec<Dial> {
        let Problem {
            physics, states, ..
        } = &self.0.problem;
        // Under this gravity, the background's pressure would carry a column as tall as the mesh.
        let balanced = (physics.gamma - 1.0) * states[0].energy / self.domain().extent[1];
        let strong = 2.0 * balanced.max(physics.gravity[1].abs());
        let top = if strong > 0.0 {
            10f64.powf(strong.log10().ceil())
        } else {
            1.0
        };
        let now = &deck.problem.physics;
        vec![
            Dial::new(Control::Gamma, "γ", 1.05..=3.0, now.gamma),
            Dial::new(
                Control::Gravity,
                "Gravity, down",
                0.0..=top,
                0.0 - now.gravity[1],
            ),
        ]
    }
}

/// The deck's exact solution or, if it is a shock tube at rest, that of the Riemann problem. Those of
/// a tube and of a blast hold until a wave reaches an edge.
fn exact_solution(deck: &Deck) -> Option<Exact> {
    let is_at_rest = (deck.problem.states.iter()).all(|state| state.velocity == [0.0; 2]);
    let tube = Some(exact::Exact::Riemann)
        .filter(|it| is_at_rest && it.unmet_need(&deck.problem).is_none());
    let exact = deck.measurements.exact_density.clone().or(tube)?;
    Some(Box::new(move |run, quantity, time, points| {
        let solver = run.as_hydro()?;
        let (
            solution,
            Problem {
                lower,
                upper,
                cells,
                ..
            },
        ) = (exact.solution(solver), solver.problem());
        let is_inside = match &solution {
            Solution::Formula(..) => true,
            Solution::Riemann(_) => [*lower, *upper]
                .iter()
                .all(|&at| solution.density(at, time) == solution.density(at, 0.0)),
            Solution::Sedov(blast) => {
                (0..2).all(|axis| cells[axis] == 1 || blast.radius(time) < upper[axis])
            }
        };
        let gamma = solver.problem().physics.gamma;
        let value = |&at: &[f64; 2]| {
            if quantity == DENSITY {
                return Some(solution.density(at, time));
            }
            let flow = solution.flow(at, time)?;
            match quantity {
                PRESSURE => Some(flow.pressure),
                GAS_SPEED => Some(flow.speed),
                // A blast's has no bound at its centre, and would flatten the rest of the plot.
                ENERGY if matches!(solution, Solution::Riemann(_)) => {
                    Some(flow.pressure / ((gamma - 1.0) * flow.density))
                }
                _ => None,
            }
        };
        is_inside.then(|| points.iter().map(value).collect())?
    }))
}

/// The general kernels have only true mirrors.
fn walls(deck: &Deck, with: &Settings) -> (Walls, &'static str) {
    match with.scheme {
        "ideal" => (Walls::Ideal, "ideal"),
        "reference" if !deck.problem.physics.is_general => (Walls::Reference, "reference"),
        _ => (Walls::Auto, "auto"),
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
        Domain::of_gas(lower, [0, 1].map(|axis| upper[axis] - lower[axis]))
    }

    fn settings(&self) -> Settings {
        let gauge = |(&at, number)| Gauge {
            name: format!("gauge {number}"),
            at,
        };
        Settings {
            cells: self.0.cells(),
            scheme: "auto",
            gauges: (self.0.measurements.probes.iter().zip(1..).map(gauge)).collect(),
            ..Settings::default()
        }
    }

    fn schemes(&self) -> Vec<&'static str> {
        match self.0.problem.physics.is_general {
            true => vec!["auto", "ideal"],
            false => vec!["auto", "reference", "ideal"],
        }
    }

    fn start(
        &self,
        device: &Device,
        precision: Precision,
        with: &Settings,
        _: Option<&RestorePoint>,
    ) -> Result<Simulation> {
        let mut deck = self.changed(with)?;
        if with.endless {
            (deck.problem.end_time, deck.problem.end_step) = (f32::MAX.into(), u32::MAX.into());
        }
        let options = Options {
            precision,
            walls: walls(&deck, with).0,
            probes: true,
            ..Options::default()
        };
        let run = Run::hydro(device, &deck, &options, &Default::default())?;
        let solver = run.as_hydro().expect("it is a deck's run");
        let buffers = |slab| solver.state_buffers(slab);
        let mut slabs = Slab::all(solver.layout(), with.cells, deck.problem.spacing(), buffers);
        for slab in &mut slabs {
            slab.layout.gamma_less_one = (deck.problem.physics.gamma - 1.0) as f32;
        }
        let (dials, exact) = (self.dials(&deck), exact_solution(&deck));
        let (paint, gas) = (compile(device, "view/paint_gas", precision)?, Gas(deck));
        Ok(Simulation {
            dials,
            exact,
            marks: Vec::new(),
            flows: Vec::new(),
            crs: Default::default(),
            resumption: Default::default(),
            sampler: compile(device, "view/sample_gas", precision)?,
            editor: Box::new(GasEditor { paint, gas }),
            volume: None,
            slabs,
            run,
        })
    }

    fn files(&self, name: &str, with: &Settings) -> Result<Vec<File>> {
        let mut deck = self.changed(with)?;
        let painted = with.changes().flat_map(Change::strokes);
        (deck.measurements.exact_density).take_if(|_| with.changes().any(|it| !it.is_lasting()));
        (deck.problem.states).extend(painted.map(|stroke| self.state_of(stroke)));
        let text = format!(
            "! Saved by the viewer. Run it with `marsilea hydro --walls {}`.\n{}",
            walls(&deck, with).1,
            deck_text(&deck.problem, &deck.measurements)
        );
        Ok(vec![(format!("{name}.in"), text.into_bytes())])
    }

    fn sources(&self, name: &str, _: u64) -> Result<Vec<File>> {
        Ok(vec![(
            format!("{name}.in"),
            self.0.text.clone().into_bytes(),
        )])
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
