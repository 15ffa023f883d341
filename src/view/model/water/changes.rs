//! A user's changes to a flood, as the keys of a scenario, and the sliders that make them.

use crate::view::model::{Change, Control, Dial, Domain, Settings, Stroke, Tool};
use crate::water::description::{
    Culvert, Description, Fault, Geometry, Inflow, Name, PerFeature, Reference, Series, Spatial,
    Weir,
};
use crate::water::problem::Boundary;
use crate::water::scenario::Forcing;
use crate::water::{Map, Scenario};
use crate::{Error, Result};

/// A scenario refuses a shorter side of a fault, or a shallower top. In metres.
const LEAST_FAULT_SIDE: f64 = 500.0;
const LEAST_FAULT_DEPTH: f64 = 100.0;
/// A thrust, as at a subduction zone. In degrees.
const DIP: f64 = 25.0;
const RAKE: f64 = 90.0;
const MOST_DISCHARGE_DIALS: usize = 8;

/// Makes all the changes but those that are painted. `original` is the scenario as it was read.
pub(super) fn apply(
    description: &mut Description,
    original: &Scenario,
    domain: &Domain,
    with: &Settings,
) -> Result<()> {
    for change in with.changes() {
        match change {
            Change::Paint(_) => {}
            Change::Add(stroke) => add(description, original, domain, stroke)?,
            Change::Set(control, value) => set(description, control, *value),
        }
    }
    if let Some(rise) = with.value_of(&Control::SeaLevelRise) {
        raise_sea(description, &original.forcings, rise);
    }
    Ok(())
}

fn set(description: &mut Description, control: &Control, value: f64) {
    match control {
        Control::Rain => {
            let rain = &mut description.rain;
            (rain.mm_per_hour, rain.mm, rain.grid) = (Some(Series::Number(value)), None, None);
            description.state_walls();
        }
        Control::Discharge(table) => {
            for (index, inflow) in description.inflow.iter_mut().enumerate() {
                if *table == format!("inflow.{index}") {
                    inflow.discharge = Series::Number(value);
                }
            }
            for (_, condition) in
                (description.boundary.conditions()).filter(|(key, _)| key == table)
            {
                condition.discharge = Some(Series::Number(value));
            }
        }
        Control::Roughness => description.terrain.manning = Some(Spatial::Number(value)),
        Control::Gravity => description.gravity = Some(value),
        // A rise counts from the scenario's own levels, so only the last is made.
        Control::SeaLevelRise | Control::Gamma => {}
    }
}

fn raise_sea(description: &mut Description, forcings: &[Forcing], rise: f64) {
    let initial = &mut description.initial;
    initial.sea.iter_mut().for_each(|sea| sea.level += rise);
    if let Some(Spatial::Number(level)) = &mut initial.level {
        *level += rise;
    }
    for (key, condition) in description.boundary.conditions() {
        condition.open.iter_mut().for_each(|level| *level += rise);
        let own = forcings.iter().find(|forcing| forcing.table == key);
        for (series, own) in [&mut condition.level, &mut condition.wave]
            .into_iter()
            .flatten()
            .zip(own)
        {
            let points = own.series.points.iter();
            *series = match own.series.points[..] {
                [[_, level]] => Series::Number(level + rise),
                _ => Series::Points(points.map(|[time, level]| [*time, level + rise]).collect()),
            };
        }
    }
}

fn add(
    description: &mut Description,
    original: &Scenario,
    domain: &Domain,
    stroke: &Stroke,
) -> Result<()> {
    let [from, to] = [stroke.from, stroke.to].map(|place| domain.rounded_coordinates(place));
    let amount = as_typed(stroke.amount);
    match stroke.tool {
        Tool::Levee => {
            let crest = |[x, y]: [f64; 2]| {
                Ok([
                    x,
                    y,
                    as_typed((ground_at(original, [x, y])? + amount) as f32),
                ])
            };
            let line = [from, to].into_iter().map(crest).collect::<Result<_>>()?;
            let mut weir = Weir::new(Geometry::PointsWithHeights(line));
            weir.name = Some(Name::Text(unused_name(description, original, "levee")));
            description.weir.push(weir);
        }
        Tool::Culvert => {
            let mut culvert = Culvert::new(unused_name(description, original, "culvert"));
            (culvert.from, culvert.to) = (Some(from), Some(to));
            culvert.diameter = Some(PerFeature::Number(amount));
            description.culvert.push(culvert);
        }
        Tool::Inflow => {
            let mut inflow = Inflow::new(to, Series::Number(amount));
            inflow.radius = Some(as_typed(stroke.radius));
            description.inflow.push(inflow);
            description.state_walls();
        }
        _ => {
            let trace = (stroke.to - stroke.from) * domain.size;
            let length = f64::from(trace.length()).round().max(LEAST_FAULT_SIDE);
            description.fault.push(Fault {
                at: Some(domain.rounded_coordinates((stroke.from + stroke.to) / 2.0)),
                reference: Some(Reference::Top),
                depth: Some((length / 40.0).round().max(LEAST_FAULT_DEPTH)),
                length: Some(length),
                width: Some((length / 2.0).max(LEAST_FAULT_SIDE)),
                strike: Some(f64::from(
                    trace
                        .x
                        .atan2(trace.y)
                        .to_degrees()
                        .round()
                        .rem_euclid(360.0),
                )),
                dip: Some(DIP),
                rake: Some(RAKE),
                slip: Some(amount),
                ..Fault::default()
            });
        }
    }
    Ok(())
}

/// The shortest decimal that an f32 stands for: 0.1, and not 0.10000000149.
fn as_typed(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

/// Before any earthquake, which moves a levee with its ground.
fn ground_at(scenario: &Scenario, at: [f64; 2]) -> Result<f64> {
    let problem = &scenario.problem;
    let cell = (scenario.site.place_inside(at)).and_then(|place| problem.cell_at(place));
    let height = cell.map(|[column, row]| {
        let value = |map: &Map| map.row(problem.cells[0], row)[column as usize];
        value(&problem.bed) - problem.uplift.as_ref().map_or(0.0, value)
    });
    let no_data =
        || Error::Usage("A levee must start and end where the terrain has data.".to_owned());
    height.filter(|it| it.is_finite()).ok_or_else(no_data)
}

fn unused_name(description: &Description, original: &Scenario, word: &str) -> String {
    let weirs = description
        .weir
        .iter()
        .filter_map(|weir| weir.name.as_ref());
    let stated = weirs.chain(description.culvert.iter().map(|culvert| &culvert.name));
    let is_taken = |name: &String| {
        original.structures().any(|it| it == name)
            || stated.clone().any(|it| *it == Name::Text(name.clone()))
    };
    let mut names = (1..).map(|number| format!("{word} {number}"));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// The sliders of a scenario that has all the changes of `with`.
pub(super) fn dials(scenario: &Scenario, with: &Settings) -> Vec<Dial> {
    let (problem, forcings) = (&scenario.problem, &scenario.forcings);
    let following = |dial: Dial, forcing: &Forcing| {
        let forcing = forcing.clone();
        let value = Box::new(move |time| forcing.at(time));
        Dial { value, ..dial }
    };
    let mut dials = Vec::new();
    let rain = Dial::new(Control::Rain, "Rain (mm/h)", 0.0..=300.0, 0.0);
    dials.extend(Forcing::find(forcings, "rain").map(|forcing| following(rain, forcing)));

    let flows = forcings
        .iter()
        .filter(|it| it.name == "discharge" && !it.table.starts_with("pump"));
    for (forcing, number) in flows.take(MOST_DISCHARGE_DIALS).zip(1..) {
        let peak =
            (forcing.series.points.iter()).fold(1e-3, |peak, [_, flow]| flow.abs().max(peak));
        let (control, label) = (
            Control::Discharge(forcing.table.clone()),
            format!("Inflow {number} (m³/s)"),
        );
        // The end of the slider stays where it is while the value moves along it.
        let top = 10f64.powf((2.0 * peak).log10().ceil());
        dials.push(following(
            Dial::new(control, &label, 0.0..=top, 0.0),
            forcing,
        ));
    }

    let has_level = scenario.description.initial.sea.is_some()
        || matches!(scenario.description.initial.level, Some(Spatial::Number(_)));
    let on_edges = problem
        .boundaries
        .iter()
        .flatten()
        .map(|span| &span.boundary);
    let mut boundaries = on_edges.chain(problem.boundary_lines.iter().map(|line| &line.boundary));
    if boundaries.any(|it| match it {
        Boundary::Level { .. } | Boundary::Wave(_) | Boundary::OpenTo(_) => true,
        Boundary::Open => has_level,
        _ => false,
    }) {
        let rise = with.value_of(&Control::SeaLevelRise).unwrap_or(0.0);
        dials.push(Dial::new(
            Control::SeaLevelRise,
            "Sea-level rise (m)",
            -5.0..=10.0,
            rise,
        ));
    }

    let roughness = problem.manning.constant().unwrap_or_else(|| {
        let mut middle = problem.manning.row(problem.cells[0], problem.cells[1] / 2);
        middle.retain(|value| value.is_finite());
        middle.iter().sum::<f64>() / middle.len().max(1) as f64
    });
    dials.push(Dial::new(
        Control::Roughness,
        "Roughness n",
        0.0..=0.2,
        roughness,
    ));
    dials.push(Dial::new(
        Control::Gravity,
        "Gravity (m/s²)",
        1.0..=25.0,
        problem.gravity,
    ));
    dials
}
