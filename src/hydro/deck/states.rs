//! The `state` lines of a deck.

use std::collections::BTreeMap;

use super::echo::{Echo, Geometry};
use super::keywords::{PHYSICS_STATE_KEYS, STATE_KEYS};
use super::notes::{Dialect, Notes};
use super::words::{Cursor, Sign, Word};
use crate::hydro::formula::{Formula, Scope};
use crate::hydro::problem::{Problem, Shape, State, Variable};
use crate::{Error, Result};

const MAX_STATES: usize = 10_000;

/// Each state, its line and its formulas, by number. A pressure and a tracer count as formulas.
pub(super) type Numbered = BTreeMap<u64, (State, usize, BTreeMap<Variable, Formula>)>;

/// Reads the rest of the line that the word `state` is on.
pub(super) fn read(
    start: &Word,
    cursor: &mut Cursor,
    states: &mut Numbered,
    echo: &mut Vec<Echo>,
) -> Result<()> {
    let number = cursor.integer(start, 1, u64::MAX)?;
    echo.push(Echo::State(number));
    let (mut values, mut geometry) = (BTreeMap::new(), None);
    let (mut formulas, mut known) = (BTreeMap::new(), STATE_KEYS.to_vec());
    if cursor.notes.dialect == Dialect::Marsilea {
        known.extend(PHYSICS_STATE_KEYS);
    }
    while let Some(key) = cursor.take_in_line() {
        match known.iter().find(|&&name| name == key.text) {
            None => cursor.skip_unknown(key, &known, "part of a state")?,
            Some(&"geometry") => {
                geometry = read_geometry(key, cursor, number)?;
                echo.extend(geometry.map(Echo::Geometry));
            }
            Some(&name) => {
                let sign = match name {
                    "density" => Sign::Positive,
                    "energy" | "pressure" | "radius" => Sign::NotNegative,
                    _ => Sign::Any,
                };
                let value = match Variable::ALL.into_iter().find(|it| it.key() == name) {
                    None => cursor.real(key, sign)?,
                    Some(variable) => {
                        if let Some(formula) = cursor.take_formula(key, Scope::Position)? {
                            formulas.insert(variable, formula);
                            // Until the mesh is known, and with it a typical value.
                            values.insert(name, 1.0);
                            continue;
                        }
                        let value = cursor.real_for_formula(key, sign)?;
                        formulas.remove(&variable);
                        if PHYSICS_STATE_KEYS.contains(&name) {
                            formulas.insert(variable, Formula::number(value, key.line));
                        }
                        value
                    }
                };
                values.insert(name, value);
                echo.push(Echo::StateReal(name, value));
            }
        }
    }

    let refuse = |cause: &str| {
        let cause = format!("state {number} {cause}");
        cursor.notes.error(start.line, cause)
    };
    if let Some((_, line, _)) = states.get(&number) {
        return Err(refuse(&format!("is defined twice, first on line {line}")));
    }
    if states.len() == MAX_STATES {
        return Err(refuse(&format!("is over the limit of {MAX_STATES} states")));
    }
    if values.contains_key("energy") && values.contains_key("pressure") {
        return Err(refuse("has both `energy` and `pressure`; give one"));
    }
    let optional = |name: &str| values.get(name).copied().unwrap_or(0.0);
    let required = |name: &str| {
        let value = values.get(name).copied();
        value.ok_or_else(|| refuse(&format!("has no `{name}`")))
    };
    let corner = || Ok::<_, Error>([required("xmin")?, required("ymin")?]);
    let state = State {
        density: required("density")?,
        energy: optional("energy"),
        velocity: [optional("xvel"), optional("yvel")],
        shape: match geometry {
            _ if number == 1 => Shape::Everywhere,
            None => return Err(refuse("has no `geometry`")),
            Some(Geometry::Rectangle) => Shape::Rectangle {
                lower: corner()?,
                upper: [required("xmax")?, required("ymax")?],
            },
            Some(Geometry::Circle) => Shape::Circle {
                centre: corner()?,
                radius: required("radius")?,
            },
            Some(Geometry::Point) => Shape::Point(corner()?),
        },
    };
    states.insert(number, (state, start.line, formulas));
    Ok(())
}

fn read_geometry(key: &Word, cursor: &mut Cursor, state: u64) -> Result<Option<Geometry>> {
    match cursor.value(key)?.text.as_str() {
        "rectangle" => Ok(Some(Geometry::Rectangle)),
        "circle" => Ok(Some(Geometry::Circle)),
        "point" => Ok(Some(Geometry::Point)),
        _ if state == 1 => Ok(None),
        other => {
            let cause = format!("must be `rectangle`, `circle` or `point`, not `{other}`");
            Err(cursor.refuse(key, &cause))
        }
    }
}

/// The states in the order of painting, with a warning for each that is missing or has no effect.
pub(super) fn in_order(states: &Numbered, mesh: &Problem, notes: &mut Notes) -> Result<Vec<State>> {
    if states.is_empty() {
        return Err(Error::input(notes.file, None, "no states are defined"));
    }
    let is_uniform = !(states.values().skip(1)).any(|(state, ..)| mesh.paints_a_cell(state.shape));
    let mut previous = 0;
    for (&number, &(state, line, _)) in states {
        if previous == 0 && number != 1 {
            return Err(notes.error(line, "there is no state 1 to fill the mesh"));
        }
        if number != previous + 1 {
            notes.warn(line, format!("there is no state {}", previous + 1));
        }
        if !mesh.paints_a_cell(state.shape) {
            let reason = match state.shape {
                Shape::Point(_) => ": a point must lie 1% of a cell below and left of a node",
                _ => "",
            };
            let text = format!("state {number} paints no cell{reason}");
            // A blast that is given as a point would otherwise run as gas at rest.
            if !reason.is_empty() && is_uniform && notes.dialect == Dialect::Marsilea {
                let advice = "give a `rectangle` the size of one cell instead";
                return Err(notes.error(line, format!("{text}; {advice}")));
            }
            notes.warn(line, text);
        }
        previous = number;
    }
    Ok(states.values().map(|(state, ..)| *state).collect())
}

/// Gives a problem its states' formulas, and each such state their typical values.
pub(super) fn add_formulas(states: Numbered, problem: &mut Problem, notes: &Notes) -> Result<()> {
    for (index, (mut state, _, formulas)) in states.into_values().enumerate() {
        // The density comes before the pressure.
        for (variable, formula) in formulas {
            if let Some(value) = formula.constant()
                && let Some(need) = variable.unmet_need(value)
            {
                let cause = format!("`{}` must be {need}, not {value}", variable.key());
                return Err(notes.error(formula.line, cause));
            }
            let (typical, physics) = (problem.typical(variable, &formula), &mut problem.physics);
            match (variable, typical.unwrap_or(1.0)) {
                (Variable::Density, density) => state.density = density,
                (Variable::Energy, energy) => state.energy = energy,
                (Variable::Pressure, p) => {
                    state.energy = p / ((physics.gamma - 1.0) * state.density)
                }
                (Variable::VelocityX, u) => state.velocity[0] = u,
                (Variable::VelocityY, v) => state.velocity[1] = v,
                (Variable::Tracer, _) => (physics.has_tracer, physics.is_general) = (true, true),
            }
            physics.formulas.insert((index, variable), formula);
        }
        problem.states[index] = state;
    }
    try_formulas(problem, notes)
}

/// On a few rows, so that most bad values are found at once. The solver finds any others.
fn try_formulas(problem: &Problem, notes: &Notes) -> Result<()> {
    let [nx, ny] = problem.cells;
    if !problem.physics.varies() || nx > 1 << 15 {
        return Ok(());
    }
    let (mut pairs, mut tracers) = (vec![[0.0; 2]; nx as usize + 1], vec![0.0; nx as usize]);
    for row in (0..=8).map(|eighth| ny * eighth / 8) {
        (problem.initial_cells(row.min(ny - 1), &mut pairs[..nx as usize], &mut tracers))
            .and_then(|()| problem.initial_nodes(row, &mut pairs, |_| true))
            .map_err(|bad| bad.in_deck(notes.file))?;
    }
    Ok(())
}
