//! A checkpoint, as one frame. It holds no bed and no coordinates, so it needs its scenario or deck.

use std::collections::BTreeMap;

use marsilea_io::checkpoint::Reader;
use marsilea_io::raster::Frame;
use marsilea_io::text::rounded;
use serde::Deserialize;

use super::maps::{Map, QUANTITIES};
use super::plane::Plane;
use super::{Fields, Results};
use crate::Result;
use crate::hydro::Deck;
use crate::view::model::{Gauge, water};
use crate::view::platform::Input;
use crate::water::{GaugeSummary, Scenario};

const MOST_NOTES: usize = 12;

pub enum Problem {
    Scenario(Box<Scenario>),
    Deck(Box<Deck>),
}

/// The values of each quantity of each array on the grid, by both names.
type Arrays = BTreeMap<(String, String), Vec<f32>>;

#[derive(Deserialize)]
struct Account {
    gauges: Vec<GaugeSummary>,
}

/// It is refused unless it is of this problem, and whole.
pub fn open(file: &Input, mut reader: Reader, problem: &Problem) -> Result<Results> {
    reader.require(&match problem {
        Problem::Deck(deck) => deck.identity(),
        Problem::Scenario(scenario) => {
            let mut identity = scenario.identity();
            scenario.add_fingerprints(&mut identity);
            identity
        }
    })?;
    let mut arrays = read_arrays(&mut reader)?;
    let mut take = |array: &str, quantity: &str| {
        let values = arrays.remove(&(array.to_owned(), quantity.to_owned()));
        values.ok_or_else(|| reader.damaged(&format!("it lacks the {quantity} of its {array}")))
    };
    let mut results = match problem {
        Problem::Deck(deck) => of_gas(file, deck, &mut take)?,
        Problem::Scenario(scenario) => of_water(file, scenario, &reader, &mut take)?,
    };
    results.times = vec![reader.header.time];
    (results.notes).insert(
        0,
        format!("A checkpoint after step {}.", reader.header.step),
    );
    Ok(results)
}

/// Those of the main grid, which come before any nest's.
fn read_arrays(reader: &mut Reader) -> Result<Arrays> {
    let (mut arrays, [nx, ny]) = (Arrays::new(), reader.header.problem.cells.map(u64::from));
    while let Some(array) = reader.next_array() {
        let more = u64::from(array.name == "nodes");
        let is_wanted = ["water", "maxima", "cells", "nodes", "tracer"]
            .contains(&array.name.as_str())
            && [array.columns, array.rows] == [nx + more, ny + more]
            && !arrays.keys().any(|(name, _)| *name == array.name);
        if !is_wanted {
            reader.bytes(&array, |_| Ok(()))?;
            continue;
        }
        let mut planes = vec![Vec::new(); array.quantities.len()];
        reader.array(&array, |reader| {
            for _ in 0..array.rows {
                let row = reader.numbers(array.row_length())?;
                for (first, plane) in planes.iter_mut().enumerate() {
                    plane.extend(
                        row[first..]
                            .iter()
                            .step_by(array.quantities.len())
                            .map(|it| *it as f32),
                    );
                }
            }
            Ok(())
        })?;
        let names = array
            .quantities
            .iter()
            .map(|it| (array.name.clone(), it.clone()));
        arrays.extend(names.zip(planes));
    }
    reader.finish().map(|()| arrays)
}

fn of_gas(
    file: &Input,
    deck: &Deck,
    take: &mut dyn FnMut(&str, &str) -> Result<Vec<f32>>,
) -> Result<Results> {
    let frame = Frame {
        cells: deck.cells().map(|count| count as usize),
        origin: deck.origin(),
        cell_size: deck.cell_size(),
    };
    let (density, energy) = (take("cells", "density")?, take("cells", "energy")?);
    let factor = (deck.problem.physics.gamma - 1.0) as f32;
    let pressure = density
        .iter()
        .zip(&energy)
        .map(|(density, energy)| factor * density * energy);
    let mut on_cells = vec![
        ("pressure", pressure.collect()),
        ("density", density),
        ("energy", energy),
    ];
    if deck.has_tracer() {
        on_cells.push(("tracer", take("tracer", "tracer")?));
    }
    let on_nodes = [
        ("x_vel", take("nodes", "velocity_x")?),
        ("y_vel", take("nodes", "velocity_y")?),
    ];
    let plane =
        |more: usize| move |(name, values)| (name, Plane::in_memory(frame.cells[0] + more, values));
    let planes = (on_cells.into_iter().map(plane(0))).chain(on_nodes.map(plane(1)));
    Ok(Results {
        fields: Fields::Memory(planes.collect()),
        ..Results::new(
            file,
            Results::gas_kind(deck.has_tracer()),
            frame,
            Default::default(),
        )?
    })
}

fn of_water(
    file: &Input,
    scenario: &Scenario,
    reader: &Reader,
    take: &mut dyn FnMut(&str, &str) -> Result<Vec<f32>>,
) -> Result<Results> {
    let (problem, site) = (&scenario.problem, &scenario.site);
    let [nx, ny] = problem.cells;
    let rows = (0..ny).flat_map(|row| problem.bed.row(nx, row));
    let mut bed: Vec<f32> = rows.map(|height| height as f32).collect();
    if let (Ok(first), Ok(now)) = (take("maxima", "first_bed"), take("maxima", "bed")) {
        (bed.iter_mut().zip(first.iter().zip(now)))
            .for_each(|(bed, (first, now))| *bed += now - first);
    }
    let base = reader.state::<f32>("base_depth").unwrap_or(0.0);
    let depth = take("water", "depth")?
        .into_iter()
        .map(|it| base + it)
        .collect();
    let plane = |values| Plane::in_memory(nx as usize, values);

    let mut maps = Vec::new();
    if let Ok(depths) = take("maxima", "depth") {
        let is_flooded = |depth: &f32| f64::from(*depth) > problem.wet_depth;
        let where_flooded = |values: Vec<f32>| {
            let both = values.into_iter().zip(&depths);
            both.map(|(value, depth)| if is_flooded(depth) { value } else { f32::NAN })
                .collect()
        };
        let arrival = where_flooded(take("maxima", "arrival_time")?);
        let all = [
            ("max_depth", depths.clone()),
            ("max_speed", take("maxima", "speed")?),
            ("max_hazard", take("maxima", "hazard")?),
            ("arrival_time", arrival),
        ];
        for (key, values) in all {
            let quantity = QUANTITIES.iter().find(|it| it.key == key);
            maps.extend(quantity.map(|quantity| Map::in_memory(quantity, plane(values))));
        }
    }
    let fields = [
        ("bed", bed),
        ("depth", depth),
        ("discharge_x", take("water", "discharge_x")?),
        ("discharge_y", take("water", "discharge_y")?),
    ];
    let note = |(name, gauge): (&str, GaugeSummary)| {
        let [now, peak, time] =
            [gauge.final_level, gauge.peak_level, gauge.peak_time].map(|it| rounded(it, 5));
        format!("{name} reads {now} m, and peaked at {peak} m after {time} s.")
    };
    let summaries = reader.state::<Account>("account")?.gauges;
    let gauge = |it: &crate::water::problem::Gauge| Gauge {
        name: it.name.clone(),
        at: site.point(it.at),
    };
    Ok(Results {
        fields: Fields::Memory(fields.map(|(name, values)| (name, plane(values))).into()),
        metres: site.metres,
        wet_depth: problem.wet_depth,
        gauges: problem.gauges.iter().map(gauge).collect(),
        notes: scenario
            .gauges()
            .zip(summaries)
            .take(MOST_NOTES)
            .map(note)
            .collect(),
        maps,
        ..Results::new(file, &water::KIND, site.frame, site.crs.clone())?
    })
}
