//! Faults that slip over time, against the linear wave that a moving bed makes.

use marsilea_io::raster::Frame;

use super::trial::{GRAVITY, Trial, basin, differences, largest, noise, relative_error};
use crate::Result;
use crate::water::conduit::{Conduit, ConduitKind, Pump};
use crate::water::earthquake::{self, Fault, Units};
use crate::water::problem::{Gauge, Problem, Water};
use crate::water::structure::{Discharge, Structure};
use crate::water::weirs::{Face, Sills, Weir};
use crate::water::{Field, Map, Series};

const METRES: Units = Units::Metres([1.0; 2]);

/// A thrust along y, so long that a narrow grid at its middle has the same uplift in every row.
fn thrust(x: f64, slip: f64, [start, rise]: [f64; 2]) -> Fault {
    Fault {
        reference: 0.0,
        at: [x, 0.0],
        depth: 2e4,
        length: 3e6,
        width: 6e4,
        strike: 0.0,
        dip: 15.0,
        rake: 90.0,
        slip,
        rigidity: 4e10,
        start,
        rise,
    }
}

fn frame_of(problem: &Problem) -> Frame {
    Frame {
        cells: problem.cells.map(|count| count as usize),
        origin: [0.0; 2],
        cell_size: problem.cell_size,
    }
}

fn set_faults(problem: &mut Problem, faults: &[Fault]) -> Result<()> {
    problem.rupture = Some(earthquake::rupture(faults, &frame_of(problem), METRES)?.0);
    Ok(())
}

/// Each instant's uplift leaves as two waves of half its height. The slower fault makes waves of a third
/// of its uplift, so its greatest depths would not give the highest levels.
pub(super) fn timed_rupture(trial: &mut Trial) -> Result<()> {
    const DEPTH: f64 = 4000.0;
    const PARTS: u32 = 100;
    let faults = [
        thrust(3.5e5, 4.0, [100.0, 500.0]),
        thrust(4.2e5, 2.0, [250.0, 0.0]),
    ];
    let mut problem = basin([400, 3], 8e5, 900.0);
    (problem.bed, problem.water) = (Map::Constant(-DEPTH), Water::Level(Map::ZERO));
    (problem.sea_level, problem.has_gauge_velocities) = (Some(0.0), true);
    let (dx, wave_speed, gauge) = (problem.cell_size[0], (GRAVITY * DEPTH).sqrt(), 190);
    problem.gauges.push(Gauge {
        name: String::new(),
        at: [(gauge as f64 + 0.5) * dx, 1.5 * dx],
    });
    set_faults(&mut problem, &faults)?;
    let mut uplifts = Vec::new();
    for fault in faults {
        uplifts.push(
            earthquake::uplift(&[fault], &frame_of(&problem), METRES)?
                .0
                .row(400, 1),
        );
    }
    // The waves that run east and west in a cell.
    let waves = |column: usize, time: f64| {
        [-1.0, 1.0].map(|way| {
            let of_fault = |(fault, uplift): (&Fault, &Vec<f64>)| {
                let span = (time - fault.start).min(fault.rise);
                let part = |k: u32| {
                    let age = time - fault.start - span * (f64::from(k) + 0.5) / f64::from(PARTS);
                    let from = (column as f64 + way * wave_speed * age / dx).clamp(0.0, 398.99);
                    let [west, east] = [0, 1].map(|next| uplift[from as usize + next]);
                    west + from.fract() * (east - west)
                };
                let share = if span < fault.rise {
                    span / fault.rise
                } else {
                    1.0
                };
                0.5 * share * (0..PARTS).map(part).sum::<f64>() / f64::from(PARTS)
            };
            let begun = faults
                .iter()
                .zip(&uplifts)
                .filter(|(it, _)| it.start < time);
            begun.map(of_fault).sum::<f64>()
        })
    };
    let level = |column: usize, time: f64| waves(column, time).iter().sum::<f64>();

    trial.options.maxima = true;
    let mut solver = trial.start(&problem)?;
    solver.advance_to(400.0)?;
    let beds = (0..400).map(|at| -DEPTH + 0.6 * uplifts[0][at] + uplifts[1][at]);
    let (found, exact) = (solver.read_rows(Field::Bed, 1..2)?, Vec::from_iter(beds));
    trial.check("bed", largest(differences(&found, &exact)), 1e-3);
    solver.advance(u64::MAX)?;
    let exact = Vec::from_iter((0..400).map(|column| level(column, 900.0)));
    trial.compare(
        "level",
        &solver.read_rows(Field::Level, 1..2)?,
        &exact,
        0.02,
    );
    let highest = |column| (0..=90).map(move |k| level(column, 10.0 * f64::from(k)));
    let exact = Vec::from_iter((0..400).map(|column| highest(column).fold(0.0, f64::max)));
    for (label, field) in [("height", Field::WaveHeight), ("highest", Field::MaxLevel)] {
        trial.compare(label, &solver.read_rows(field, 1..2)?, &exact, 0.02);
    }
    let (mut found, mut exact) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for sample in solver.take_samples() {
        let [east, west] = waves(gauge, sample.time);
        found[0].push(sample.levels[0]);
        exact[0].push(east + west);
        found[1].push(sample.velocities[0]);
        exact[1].push((east - west) * wave_speed / DEPTH);
    }
    trial.compare("gauge_level", &found[0], &exact[0], 0.02);
    trial.compare("gauge_velocity", &found[1], &exact[1], 0.02);
    let volume = solver.statistics()?.volume;
    trial.check(
        "volume",
        relative_error(volume.r#final, volume.initial),
        1e-9,
    );

    problem.bed = Map::from_cells(|i, j| 500.0 - 6000.0 * noise(i, j));
    let mut solver = trial.start(&problem)?;
    let before = solver.read(Field::Level)?;
    solver.advance_to(100.0)?;
    trial.check(
        "at_rest",
        largest(differences(&before, &solver.read(Field::Level)?)),
        1e-6,
    );
    Ok(())
}

/// Three ponds drain over a weir, over a sill and through a pump, while all of them rise or sink by more
/// than their depth. They must drain as on ground that stays still.
pub(super) fn moved_structures(trial: &mut Trial) -> Result<()> {
    let mut problem = basin([24, 11], 48.0, 60.0);
    let is_wall = |i: u32, j: u32| j % 4 == 3 || j > 7 && i == 12;
    problem.bed = Map::from_cells(move |i, j| if is_wall(i, j) { f64::NAN } else { 0.0 });
    problem.water = Water::Depth(Map::from_cells(|i, _| f64::from(i < 12)));
    problem.manning = Map::Constant(0.03);
    (problem.weirs).push(Weir::new(vec![[24.0, 0.0, 0.7], [24.0, 6.0, 0.7]]));
    let sill = |row| Face {
        row,
        column: 12,
        axis: 0,
    };
    let in_row = |row| Vec::from_iter((4..7).contains(&row).then(|| (sill(row), 0.7)));
    problem.sills = Sills::new((0..11).map(in_row).collect());
    let kind = ConduitKind::Pump(Pump {
        discharge: Series::constant(1.0),
        levels: Some([0.7, 0.7]),
    });
    problem.structures.push(Structure {
        name: "pump".to_owned(),
        discharge: Discharge::Conduit(Box::new(Conduit {
            ends: [[10, 9], [14, 9]],
            kind,
        })),
    });
    let mut drained = |label: &str, problem: &Problem| -> Result<[f64; 4]> {
        let solver = trial.solve(label, problem)?;
        let (depths, bed) = (solver.read(Field::Depth)?, solver.read(Field::Bed)?[0]);
        let in_pond = |first: usize| {
            let rows = depths.chunks(24).skip(first).take(3);
            rows.flat_map(|row| &row[13..]).sum::<f64>()
        };
        Ok([in_pond(0), in_pond(4), in_pond(8), bed])
    };
    let still = drained("still", &problem)?;
    let mut errors = Vec::new();
    for (label, slip) in [("rising", 5.0), ("sinking", -5.0)] {
        set_faults(&mut problem, &[thrust(-2e3, slip, [5.0, 30.0])])?;
        let moved = drained(label, &problem)?;
        let error = largest((0..3).map(|pond| relative_error(moved[pond], still[pond])));
        errors.push((
            label,
            if moved[3].abs() > 1.0 {
                error
            } else {
                f64::INFINITY
            },
        ));
    }
    (errors.into_iter()).for_each(|(label, error)| trial.check(label, error, 0.01));
    Ok(())
}
