//! A problem as the text of a deck.

use std::fmt::Write;

use crate::hydro::deck::Measurements;
use crate::hydro::exact::Exact;
use crate::hydro::problem::{Edge, Physics, Problem, Shape, Variable};

/// One setting a line, since CloverLeaf reads only the first hundred characters of each.
pub(super) fn deck_text(problem: &Problem, measurements: &Measurements) -> String {
    let corners = |[x, y]: [f64; 2], end: &str| [(format!("x{end}"), x), (format!("y{end}"), y)];
    let mut text = "*clover\n".to_owned();
    for (number, state) in (1..).zip(&problem.states) {
        let named = |name: &str, value: f64| (name.to_owned(), value);
        let mut values = vec![
            named("density", state.density),
            named("energy", state.energy),
        ];
        if state.velocity != [0.0; 2] {
            values.extend(corners(state.velocity, "vel"));
        }
        let geometry = match state.shape {
            Shape::Everywhere => "",
            Shape::Rectangle { lower, upper } => {
                values.extend([corners(lower, "min"), corners(upper, "max")].concat());
                " geometry=rectangle"
            }
            Shape::Circle { centre, radius } => {
                values.extend(corners(centre, "min"));
                values.push(named("radius", radius));
                " geometry=circle"
            }
            Shape::Point(at) => {
                values.extend(corners(at, "min"));
                " geometry=point"
            }
        };
        _ = write!(text, " state {number}{geometry}");
        let formula = |variable| problem.physics.formulas.get(&(number - 1, variable));
        if formula(Variable::Pressure).is_some() {
            values.retain(|(name, _)| name != "energy");
        }
        let formulas = Variable::ALL.map(|variable| Some((variable.key(), formula(variable)?)));
        values.retain(|(name, _)| !formulas.iter().flatten().any(|(key, _)| key == name));
        for (name, value) in values {
            _ = write!(text, " \\\n   {name}={value:?}");
        }
        for (name, formula) in formulas.into_iter().flatten() {
            _ = write!(text, " \\\n   {name}=\"{}\"", formula.text);
        }
        text.push('\n');
    }
    let [nx, ny] = problem.cells;
    _ = writeln!(text, " x_cells={nx}\n y_cells={ny}");
    let timing = [
        ("initial_timestep", problem.initial_timestep),
        ("timestep_rise", problem.timestep_rise),
        ("max_timestep", problem.max_timestep),
        ("end_time", problem.end_time),
    ];
    let edges = [corners(problem.lower, "min"), corners(problem.upper, "max")].concat();
    let timing = timing.map(|(name, value)| (name.to_owned(), value));
    for (name, value) in edges.into_iter().chain(timing) {
        _ = writeln!(text, " {name}={value:?}");
    }
    text += &(physics_text(&problem.physics) + &measurements_text(measurements));
    text + &format!(" end_step={}\n*endclover\n", problem.end_step)
}

/// The settings that CloverLeaf lacks, so none for a deck of its own.
fn physics_text(physics: &Physics) -> String {
    let mut text = String::new();
    if physics.is_general {
        let (gamma, [x, y]) = (physics.gamma, physics.gravity);
        let symmetry = if physics.is_axial { "axial" } else { "planar" };
        _ = writeln!(text, " gamma={gamma:?}\n gravity_x={x:?}\n gravity_y={y:?}");
        let conserves = u8::from(physics.conserves_energy);
        _ = writeln!(text, " symmetry={symmetry}\n conserve_energy={conserves}");
        for (key, edge) in Edge::KEYS
            .as_flattened()
            .iter()
            .zip(physics.edges.as_flattened())
        {
            _ = writeln!(text, " {key}={}", edge.name());
        }
    }
    if let Some(interval) = physics.output_interval {
        _ = writeln!(text, " output_interval={interval:?}");
    }
    text + if physics.exact_end {
        " exact_end\n"
    } else {
        ""
    }
}

fn measurements_text(measurements: &Measurements) -> String {
    let mut text = match &measurements.exact_density {
        Some(Exact::Formula(formula)) => format!(" exact_density=\"{}\"\n", formula.text),
        Some(Exact::Sedov) => " exact_density=sedov\n".to_owned(),
        Some(Exact::Riemann) => " exact_density=riemann\n".to_owned(),
        None => String::new(),
    };
    for [x, y] in &measurements.probes {
        _ = writeln!(text, " probe x={x:?} y={y:?}");
    }
    for [[x0, y0], [x1, y1]] in &measurements.line_outs {
        _ = writeln!(text, " line_out x0={x0:?} y0={y0:?} x1={x1:?} y1={y1:?}");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hydro::Deck;
    use crate::hydro::deck::EXAMPLES;

    #[test]
    fn a_saved_deck_reads_back_as_the_same_problem() {
        for example in EXAMPLES {
            let deck = Deck::built_in(example.name).unwrap();
            let saved =
                Deck::parse(example.name, &deck_text(&deck.problem, &deck.measurements)).unwrap();
            assert_eq!(saved.problem, deck.problem);
            assert_eq!(saved.measurements, deck.measurements);
        }
    }
}
