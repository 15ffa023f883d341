//! What a scenario must share with a checkpoint to resume from it: all that affects the solution
//! or its outputs, except when the run ends.

use marsilea_io::checkpoint::{Fingerprint, Identity};

use super::Scenario;
use crate::water::cell_set::CellSet;
use crate::water::losses::LossModel;
use crate::water::nest::MAY_NEST;
use crate::water::problem::{Boundary, Nodata, Problem, Shape, Water};
use crate::water::{Map, Series};

impl Scenario {
    /// Its name and size. `add_fingerprints` completes it.
    pub(crate) fn identity(&self) -> Identity {
        Identity::new("water", &self.name, self.cells())
    }

    /// This reads every map, and so is slow. The maps and the edges are taken as the scenario states them,
    /// before gaps are filled or edges implied, as in a checkpoint of version 1.
    pub(crate) fn add_fingerprints(&self, identity: &mut Identity) {
        let problem = &self.problem;
        let (terrain, stated) = (&self.description.terrain, &self.description.boundary);
        let (bed, water) = (self.unfilled.bed.as_ref(), self.unfilled.water.as_ref());
        let or_none = |value: Option<f64>| value.unwrap_or(f64::NAN);
        identity.add("cell size", |part| as_f32(part, &problem.cell_size));
        identity.add("scheme", |part| {
            part.text(problem.scheme.name());
            part.numbers(&[Some(problem.gravity), problem.courant, problem.fixed_dt].map(or_none));
        });
        identity.add("terrain", |part| {
            part.numbers(&[(terrain.nodata == Some(Nodata::Outfall)).into()]);
            for each in [
                bed.unwrap_or(&problem.bed),
                &problem.manning,
                &problem.infiltration,
            ] {
                map(part, each, problem);
            }
            let has_outline = self.description.grid.outline.is_some();
            if has_outline || terrain.fill_pits == Some(true) || !terrain.edit.is_empty() {
                map(part, &problem.bed, problem);
                cells(part, &problem.solid);
            }
        });
        identity.add("voids", |part| {
            let is_filled = self.unfilled.had_voids;
            let drains = [problem.nodata, problem.voids].map(|nodata| nodata == Nodata::Outfall);
            part.numbers(&[is_filled, drains[0], drains[1]].map(f64::from));
        });
        identity.add("sills", |part| {
            for (face, level) in problem.sills.all() {
                part.numbers(&[
                    face.row.into(),
                    face.column.into(),
                    face.axis as f64,
                    (*level).into(),
                ]);
            }
        });
        identity.add("sea and earthquake", |part| {
            let has_coriolis = problem.sphere.as_ref().is_some_and(|it| it.has_coriolis);
            part.numbers(&[has_coriolis.into(), or_none(problem.sea_level)]);
            (problem.uplift.iter()).for_each(|uplift| map(part, uplift, problem));
            if let Some(rupture) = &problem.rupture {
                map(part, &rupture.total, problem);
                as_f32(part, rupture.times.as_flattened());
            }
        });
        identity.add("weirs", |part| weirs(part, problem));
        identity.add("initial water", |part| initial_water(part, problem, water));
        identity.add("boundaries", |part| {
            for (spans, edge) in problem.boundaries.iter().zip(0..) {
                let is_stated = stated.all.is_some() || !stated.edges()[edge as usize].is_empty();
                for span in spans.iter().filter(|_| is_stated) {
                    part.numbers(&[edge, span.cells.start, span.cells.end].map(f64::from));
                    boundary(part, &span.boundary);
                }
            }
            for line in &problem.boundary_lines {
                (line.lines.iter()).for_each(|(_, places)| as_f32(part, places.as_flattened()));
                boundary(part, &line.boundary);
            }
        });
        identity.add("rain", |part| {
            match &problem.rain_grid {
                // Its frames are read only as far as the run goes, so the solver compares those.
                Some(grid) => map(part, &grid.zones, problem),
                None => series(part, &problem.rain),
            }
            map(part, &problem.rain_pattern, problem);
            losses(part, problem);
        });
        // Its frames are read only as far as the run goes, so the solver compares those.
        if let Some(it) = &problem.weather {
            identity.add("weather", |part| {
                let axes = self
                    .description
                    .weather
                    .wind_axes
                    .map(|axes| f64::from(axes as u8));
                let ambient = self.description.weather.ambient_pressure;
                as_f32(
                    part,
                    &[it.water_density, it.ramp, or_none(ambient), or_none(axes)],
                );
                as_f32(part, &it.drag);
                as_f32(part, it.factors.as_flattened());
            });
        }
        identity.add("inflows", |part| {
            for inflow in &problem.inflows {
                as_f32(part, &[inflow.at[0], inflow.at[1], inflow.radius]);
                series(part, &inflow.discharge);
                cells(part, &inflow.cells);
            }
        });
        identity.add("gauges", |part| {
            for gauge in &problem.gauges {
                part.text(&gauge.name);
                as_f32(part, &gauge.at);
            }
        });
        identity.add("sections", |part| {
            for section in &problem.sections {
                part.text(&section.name);
                as_f32(part, section.places().as_flattened());
            }
        });
        identity.add("structures", |part| {
            for structure in &problem.structures {
                part.text(&structure.name);
            }
        });
        if MAY_NEST && !self.nests.is_empty() {
            identity.add("nests", |part| {
                self.nests.iter().for_each(|it| nest(part, it))
            });
        }
        // An event goes on from its checkpoint unasked, so nothing at all may have changed.
        if let Some(event) = &self.event {
            identity.add("event", |part| {
                part.text(&event.stated);
                part.text(&self.site.crs.name());
                part.numbers(&self.site.frame.edges());
            });
        }
        identity.add("culverts and pumps", |part| {
            for (_, conduit) in problem.conduits() {
                as_f32(part, &conduit.numbers());
            }
        });
        identity.add("output settings", |part| {
            part.numbers(&[problem.frame_every, problem.gauge_every].map(or_none));
            part.numbers(&[problem.wet_depth, self.description.output.has_maps().into()]);
            if problem.has_extra_maps {
                part.numbers(&problem.debris);
            }
            if problem.has_wave_maps {
                part.text("waves");
            }
            if let Some(start) = self.start() {
                part.text(&start.to_string());
            }
        });
    }
}

fn nest(part: &mut Fingerprint, nest: &Scenario) {
    let mut own = nest.identity();
    nest.add_fingerprints(&mut own);
    part.text(nest.problem.nest_name());
    as_f32(part, &nest.site.frame.edges());
    part.numbers(&own.cells.map(f64::from));
    own.fingerprints.values().for_each(|each| part.text(each));
}

fn initial_water(part: &mut Fingerprint, problem: &Problem, unfilled: Option<&Map>) {
    let (Water::Depth(water) | Water::Level(water)) = &problem.water;
    part.numbers(&[matches!(problem.water, Water::Level(_)).into()]);
    for each in [
        unfilled.unwrap_or(water),
        &problem.discharge[0],
        &problem.discharge[1],
    ] {
        map(part, each, problem);
    }
    for region in &problem.regions {
        part.numbers(&match region.water {
            Water::Depth(depth) => [0.0, depth],
            Water::Level(level) => [1.0, level],
        });
        shape(part, &region.shape);
    }
}

/// As the scenario states it.
fn shape(part: &mut Fingerprint, stated: &Shape) {
    match stated {
        Shape::Circle { centre, radius } => as_f32(part, &[centre[0], centre[1], *radius]),
        Shape::Rectangle { lower, upper } => as_f32(part, [*lower, *upper].as_flattened()),
        Shape::Cells(set) => cells(part, set),
        Shape::Except(whole, _) => shape(part, whole),
    }
}

fn losses(part: &mut Fingerprint, problem: &Problem) {
    match problem.losses.model {
        None => return,
        Some(LossModel::InitialAndContinuing) => part.text("initial and continuing"),
        Some(LossModel::CurveNumber { initial_ratio }) => as_f32(part, &[initial_ratio]),
        Some(LossModel::GreenAmpt) => part.text("green and ampt"),
    }
    for each in problem.losses.maps() {
        map(part, each, problem);
    }
}

fn weirs(part: &mut Fingerprint, problem: &Problem) {
    let or_none = |value: Option<f64>| value.unwrap_or(f64::NAN);
    for weir in &problem.weirs {
        as_f32(part, weir.line.points().as_flattened());
        let structure = weir.structure.map(|index| index as f64);
        as_f32(part, &[weir.coefficient, structure].map(or_none));
        if let Some(it) = weir.bridge {
            as_f32(part, &[it.soffit, it.blockage, it.form_loss, it.deck_loss]);
        }
        for it in &weir.breaches {
            let [start, level] = [it.start, it.level].map(or_none);
            as_f32(
                part,
                &[it.station, it.width, it.bottom, it.duration, start, level],
            );
        }
    }
}

fn boundary(part: &mut Fingerprint, kind: &Boundary) {
    match kind {
        Boundary::Wall => part.text("wall"),
        Boundary::Periodic => part.text("periodic"),
        Boundary::Open => part.text("open"),
        Boundary::Outfall => part.text("outfall"),
        Boundary::OpenTo(level) => {
            part.text("open to");
            as_f32(part, &[*level]);
        }
        Boundary::Wave(level) => {
            part.text("wave");
            series(part, level);
        }
        Boundary::Slope(slope) => {
            part.text("slope");
            as_f32(part, &[*slope]);
        }
        Boundary::Rating(curve) => {
            part.text("rating");
            as_f32(part, curve.as_flattened());
        }
        Boundary::Level { level, then } => {
            part.text("level");
            series(part, level);
            if let Some(then) = then {
                boundary(part, then);
            }
        }
        Boundary::Discharge(flow) => {
            part.text("discharge");
            series(part, flow);
        }
    }
}

/// An empty set adds nothing, so a scenario with no shapes keeps its fingerprints.
fn cells(part: &mut Fingerprint, set: &CellSet) {
    for (row, columns) in set.runs() {
        part.numbers(&[*row, columns.start, columns.end].map(f64::from));
    }
}

fn series(part: &mut Fingerprint, series: &Series) {
    as_f32(part, series.points.as_flattened());
}

fn map(part: &mut Fingerprint, map: &Map, problem: &Problem) {
    let [nx, ny] = map.constant().map_or(problem.cells, |_| [1, 1]);
    for row in 0..ny {
        as_f32(part, &map.row(nx, row));
    }
}

/// Rounded, since another machine or release may convert or generate the last bits otherwise.
fn as_f32(part: &mut Fingerprint, numbers: &[f64]) {
    let rounded = numbers.iter().map(|number| f64::from(*number as f32));
    part.numbers(&rounded.collect::<Vec<_>>());
}
