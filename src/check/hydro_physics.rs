//! Gases that CloverLeaf cannot run, against exact solutions and conservation laws.

use super::{Group, Outcome};
use crate::hydro::exact::Accuracy;
use crate::hydro::{Deck, Field, Options, Solver, Walls};
use crate::{Device, Error, Precision, Result};

/// What is measured, its error and its tolerance.
type Finding = (&'static str, f64, f64);
type Case = fn(&Trial) -> Result<Vec<Finding>>;

const CASES: [(&str, Case); 9] = [
    ("fused", fused),
    ("shock_tube", shock_tube),
    ("noh", noh),
    ("sedov", sedov),
    ("vortex", vortex),
    ("atmosphere", atmosphere),
    ("rayleigh_taylor", rayleigh_taylor),
    ("stream", stream),
    ("slabs", slabs),
];

struct Trial<'a> {
    device: &'a Device,
    options: Options,
}

pub(super) fn groups(device: &Device, precision: Precision) -> impl Iterator<Item = Group<'_>> {
    CASES.into_iter().map(move |(name, case)| {
        let name = format!("hydro/physics/{name}/{precision}");
        let options = Options {
            precision,
            walls: Walls::Ideal,
            ..Options::default()
        };
        let trial = Trial { device, options };
        Group {
            name: name.clone(),
            long: false,
            run: Box::new(move || {
                let outcome = |(what, error, tolerance): Finding| {
                    Outcome::new(format!("{name}/{what}"), error.abs(), tolerance)
                };
                Ok(case(&trial)?.into_iter().map(outcome).collect())
            }),
        }
    })
}

impl Trial<'_> {
    fn solve(&self, deck: &Deck) -> Result<Solver> {
        let mut solver = Solver::new(self.device, deck, &self.options)?;
        solver.advance(u64::MAX).map(|_| solver)
    }

    fn measure(&self, deck: &Deck) -> Result<(Solver, Accuracy)> {
        let (solver, exact) = (self.solve(deck)?, deck.measurements.exact_density.as_ref());
        let exact = exact.ok_or_else(|| Error::Usage("the deck has no exact solution".to_owned()));
        exact?.accuracy(&solver).map(|accuracy| (solver, accuracy))
    }

    /// What some hundreds of steps may leave in a value near 1.
    fn rounding(&self) -> f64 {
        self.options.precision.pick(1e-12, 2e-5)
    }
}

fn deck(settings: &str) -> Result<Deck> {
    Deck::parse("check", &format!("*clover\n{settings}"))
}

/// A built-in deck with some settings changed.
fn changed(name: &str, settings: &str) -> Result<Deck> {
    let text = Deck::built_in(name).map_or(String::new(), |deck| deck.text);
    Deck::parse(name, &text.replace("*endclover", settings))
}

/// NaN if any is.
fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    let magnitudes = values.into_iter().map(f64::abs);
    magnitudes.max_by(f64::total_cmp).unwrap_or(f64::NAN)
}

fn largest_difference(solvers: [&Solver; 2]) -> Result<f64> {
    let mut differences = Vec::new();
    for field in [
        Field::Density,
        Field::Energy,
        Field::VelocityX,
        Field::VelocityY,
    ] {
        let (first, second) = (solvers[0].read(field)?, solvers[1].read(field)?);
        differences.extend(first.iter().zip(second).map(|(a, b)| a - b));
    }
    Ok(largest(differences))
}

/// With CloverLeaf's physics, the general kernels are its scheme.
fn fused(trial: &Trial) -> Result<Vec<Finding>> {
    let gas = "state 1 density=\"1 + x*y\" pressure=\"1 + x + 2*y\" xvel=\"sin(pi*x)*y/3\"\n\
               x_cells=21 y_cells=21 xmax=1 ymax=1 end_step=12";
    let fused = trial.solve(&deck(gas)?)?;
    let general = trial.solve(&deck(&format!("{gas} gamma=1.4 conserve_energy=0"))?)?;
    // The viscosity amplifies rounding, and the two sets of kernels round differently.
    let tolerance = trial.options.precision.pick(1e-12, 1e-4);
    Ok(vec![(
        "fields",
        largest_difference([&fused, &general])?,
        tolerance,
    )])
}

// The bounds on the errors of shocks are a fifth over what the scheme gives on these coarse meshes.

fn shock_tube(trial: &Trial) -> Result<Vec<Finding>> {
    let (solver, accuracy) = trial.measure(&changed("shock_tube", "x_cells=100 gamma=5/3")?)?;
    Ok(vec![
        ("density", accuracy.density_error, 0.011),
        ("end_time", solver.latest().time - 0.2, 0.0),
    ])
}

fn noh(trial: &Trial) -> Result<Vec<Finding>> {
    let (_, accuracy) = trial.measure(&changed("noh", "x_cells=100 y_cells=100")?)?;
    Ok(vec![("density", accuracy.density_error, 0.25)])
}

fn sedov(trial: &Trial) -> Result<Vec<Finding>> {
    let (solver, accuracy) = trial.measure(&changed("sedov", "x_cells=56 y_cells=56")?)?;
    Ok(vec![
        // The deck's energy is the one that takes the shock to 1.
        (
            "radius",
            accuracy.shock_radius.unwrap_or(f64::NAN) - 1.0,
            0.02,
        ),
        ("energy", solver.energy_drift()?, trial.rounding().max(1e-8)),
    ])
}

/// The scheme is second-order in space and first-order in time. So cells half as wide and steps a
/// quarter as long leave a quarter of the error.
fn vortex(trial: &Trial) -> Result<Vec<Finding>> {
    let error = |cells: u32| -> Result<f64> {
        let dt = 32.0 / f64::from(cells * cells);
        let deck = changed(
            "vortex",
            &format!("x_cells={cells} y_cells={cells} end_time=2 max_timestep={dt}"),
        )?;
        Ok(trial.measure(&deck)?.1.density_error)
    };
    Ok(vec![("convergence", error(80)? / error(40)?, 0.3)])
}

/// Two layers whose pressure balances gravity stay at rest, round an axis too.
fn atmosphere(trial: &Trial) -> Result<Vec<Finding>> {
    let solver = trial.solve(&deck(
        "state 1 density=\"if(y < 0, 2, 1)\" pressure=\"3 - y*if(y < 0, 2, 1)\"\n\
         gravity_y=-1 symmetry=axial x_cells=5 y_cells=16 xmax=0.5 ymin=-1 ymax=1 end_step=100",
    )?)?;
    let velocities = [
        solver.read(Field::VelocityX)?,
        solver.read(Field::VelocityY)?,
    ];
    Ok(vec![(
        "speed",
        largest(velocities.concat()),
        trial.rounding(),
    )])
}

/// Falling gas keeps its energy, and the tracer its mass.
fn rayleigh_taylor(trial: &Trial) -> Result<Vec<Finding>> {
    let solver = trial.solve(&changed(
        "rayleigh_taylor",
        "x_cells=10 y_cells=30 end_time=8",
    )?)?;
    let (densities, tracers) = (solver.read(Field::Density)?, solver.read(Field::Tracer)?);
    let traced: f64 = densities.iter().zip(tracers).map(|(a, b)| a * b).sum();
    Ok(vec![
        ("energy", solver.energy_drift()?, trial.rounding()),
        // It starts as 1 in 150 cells of density 2.
        ("tracer", traced / 300.0 - 1.0, trial.rounding()),
    ])
}

/// A supersonic inflow fills a tube with what its edge began with, and the rest leaves.
fn stream(trial: &Trial) -> Result<Vec<Finding>> {
    let solver = trial.solve(&deck(
        "state 1 density=\"if(y > 0.9, 2 + x, 1)\" pressure=1 yvel=-3 tracer=\"x * (y > 0.9)\"\n\
         boundary_top=inflow boundary_bottom=outflow\n\
         x_cells=2 y_cells=20 xmax=1 ymax=1 end_time=2",
    )?)?;
    let error = |field, base: f64| -> Result<f64> {
        let exact = [0.25, 0.75].into_iter().cycle();
        Ok(largest(
            solver
                .read(field)?
                .iter()
                .zip(exact)
                .map(|(value, x)| value - base - x),
        ))
    };
    Ok(vec![
        ("density", error(Field::Density, 2.0)?, trial.rounding()),
        ("tracer", error(Field::Tracer, 0.0)?, trial.rounding()),
    ])
}

fn slabs(trial: &Trial) -> Result<Vec<Finding>> {
    let deck = changed(
        "kelvin_helmholtz",
        "x_cells=19 y_cells=23 gravity_y=1 end_step=30",
    )?;
    let options = Options {
        slabs: Some(5),
        ..trial.options.clone()
    };
    let divided = Trial { options, ..*trial }.solve(&deck)?;
    Ok(vec![(
        "fields",
        largest_difference([&trial.solve(&deck)?, &divided])?,
        0.0,
    )])
}

#[test]
fn every_case_passes() {
    for precision in [Precision::F32, Precision::F64] {
        for device in marsilea_device::testing::devices(precision) {
            for outcome in groups(&device, precision).flat_map(|group| (group.run)().unwrap()) {
                assert!(outcome.passed, "{outcome:?} on {}", device.info().name);
            }
        }
    }
}
