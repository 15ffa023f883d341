//! Wind and air pressure, against the exact set-up of a closed basin and the inverse barometer.

use std::sync::Arc;

use super::trial::{GRAVITY, Trial, basin, differences, largest, noise, sampled};
use crate::Result;
use crate::water::problem::{Boundary, Problem, Water};
use crate::water::weather::{AirGrid, Lattice, Weather};
use crate::water::{Field, Map, Series};

/// In kg/m³, as `docs/surge.md` gives them.
const AIR: f64 = 1.2;
const SEA: f64 = 1025.0;

/// A wind from a direction, on a grid whose y is north.
fn steady_wind(problem: &Problem, speed: f64, direction: f64, ramp: f64) -> Option<Weather> {
    let mut weather = Weather {
        ramp,
        ..Weather::default()
    };
    let east = AirGrid::steady(
        Lattice::new(problem.cells, problem.cells),
        [[1.0; 4], [0.0; 4]].concat(),
    );
    weather.set_uniform_wind(&Series::constant(speed), &Series::constant(direction), east);
    Some(weather)
}

/// So many frames until the end, of a pressure in pascals that is a function of x, y and the time.
fn pressure(
    problem: &Problem,
    frames: u32,
    ramp: f64,
    value: impl Fn(f64, f64, f64) -> f64 + Send + Sync + 'static,
) -> Option<Weather> {
    let (lattice, [dx, dy]) = (Lattice::new(problem.cells, [1; 2]), problem.cell_size);
    let apart = problem.end_time? / f64::from(frames - 1);
    let read = move |number: usize| {
        let places = (0..lattice.len()).map(|node| lattice.place(node));
        Ok(places
            .map(|[i, j]| value(i * dx, j * dy, number as f64 * apart))
            .collect())
    };
    let grid = AirGrid {
        name: String::new(),
        lattice,
        times: (0..frames)
            .map(|number| f64::from(number) * apart)
            .collect(),
        shift: 0.0,
        digests: Vec::new(),
        read: Box::new(read),
    };
    Some(Weather {
        pressure: Some(Arc::new(grid)),
        ramp,
        ..Weather::default()
    })
}

/// At rest, g h ∇h = τ/ρ on a flat bed, so h² rises in a straight line along the wind.
pub(super) fn wind_setup(trial: &mut Trial) -> Result<()> {
    // Garratt's drag at 20 m/s, and its limit.
    for (label, speed, drag, direction) in [
        ("west", 20.0, 2.09e-3, 270.0),
        ("oblique", 30.0, 2.5e-3, 30.0),
    ] {
        let mut problem = basin([40, 24], 1e4, 80_000.0);
        (problem.bed, problem.water) = (Map::Constant(-3.0), Water::Level(Map::ZERO));
        problem.manning = Map::Constant(0.03);
        problem.weather = steady_wind(&problem, speed, direction, 40_000.0);
        let slope = 2.0 * AIR * drag * speed * speed / (SEA * GRAVITY);
        let (sine, cosine) = f64::to_radians(direction).sin_cos();
        let levels = |square: f64| {
            sampled(&problem, |x, y| {
                (square - slope * (x * sine + y * cosine)).sqrt() - 3.0
            })
        };
        // The basin keeps its volume.
        let mut square = 9.0 + slope * (5e3 * sine + 3e3 * cosine);
        for _ in 0..10 {
            square -= 6.0 * levels(square).iter().sum::<f64>() / (40.0 * 24.0);
        }
        let found = trial.solve(label, &problem)?.read(Field::Level)?;
        trial.compare(label, &found, &levels(square), 2e-3);
    }
    Ok(())
}

/// A hurricane blows for six hours on a rough shore, over a film of water, with cells of 2 km.
pub(super) fn wind_on_shore(trial: &mut Trial) -> Result<()> {
    let mut problem = basin([30, 12], 6e4, 21_600.0);
    let bed = |i: u32, j: u32| 0.3 * f64::from(i) - 4.0 + 2.0 * noise(i, j);
    problem.bed = Map::from_cells(bed);
    problem.water = Water::Depth(Map::from_cells(move |i, j| (-bed(i, j)).max(1e-3)));
    problem.weather = steady_wind(&problem, 60.0, 250.0, 0.0);
    trial.options.maxima = true;
    // At a depth of 4 m, friction balances the stress and the steepest fall of the bed at 3.7 m/s. With no
    // friction, the water could reach the wind's speed and then fall by 10 m.
    for (label, manning, fastest) in [("rough", 0.025, 3.7), ("smooth", 0.0, 62.0)] {
        problem.manning = Map::Constant(manning);
        let speeds = trial.solve(label, &problem)?.read(Field::MaxSpeed)?;
        trial.check(&format!("{label}/speed"), largest(speeds), fastest);
    }
    Ok(())
}

/// A low over a rough bed lifts the sea by −p/(ρ g), also where it lies on an open edge. One that moves at a
/// speed U over a flat bed lifts it by that over 1 − U²/(g h) (Proudman 1929).
pub(super) fn inverse_barometer(trial: &mut Trial) -> Result<()> {
    let low = |x: f64, y: f64| -500.0 - 4000.0 * (-((x - 4e4).hypot(y - 9e4) / 6e4).powi(2)).exp();
    let mut problem = basin([50, 40], 2e5, 40_000.0);
    problem.bed = Map::from_cells(|i, j| -100.0 - 4.0 * f64::from(i) - 60.0 * noise(i, j));
    (problem.water, problem.sea_level) = (Water::Level(Map::ZERO), Some(0.0));
    problem.weather = pressure(&problem, 2, 15_000.0, move |x, y, _| low(x, y));
    let tide = Series::new(vec![[0.0, 0.0], [1e5, 0.0]]);
    let edges = [
        Boundary::Open,
        Boundary::Wall,
        Boundary::Wave(tide),
        Boundary::OpenTo(0.0),
    ];
    (edges.into_iter().zip(0..)).for_each(|(kind, edge)| problem.set_edge(edge, kind));
    let solver = trial.solve("still", &problem)?;
    let exact = sampled(&problem, |x, y| -low(x, y) / (SEA * GRAVITY));
    let error = largest(differences(&solver.read(Field::Level)?, &exact));
    trial.check("still/level", error / largest(exact), 5e-3);
    trial.check("still/speed", largest(solver.read(Field::Speed)?), 5e-3);

    let (speed, depth) = (15.0, 90.0);
    let low = move |x: f64, time: f64| {
        let ahead = (x - speed * time).rem_euclid(1.2e6) - 6e5;
        -1000.0 * (-(ahead / 6e4).powi(2)).exp()
    };
    let mut problem = basin([300, 2], 1.2e6, 30_000.0);
    let height = move |x, time| -low(x, time) / (SEA * (GRAVITY - speed * speed / depth));
    (problem.bed, problem.sea_level) = (Map::Constant(-depth), Some(0.0));
    problem.water = Water::Level(problem.map(move |x, _| height(x, 0.0)));
    problem.discharge[0] = problem.map(move |x, _| speed * height(x, 0.0));
    (0..2).for_each(|edge| problem.set_edge(edge, Boundary::Periodic));
    problem.weather = pressure(&problem, 101, 0.0, move |x, _, time| low(x, time));
    let found = trial.solve("moving", &problem)?.read(Field::Level)?;
    trial.compare(
        "moving",
        &found,
        &sampled(&problem, |x, _| height(x, 30_000.0)),
        0.02,
    );
    Ok(())
}
