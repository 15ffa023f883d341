//! What a deck must share with a checkpoint to go on from it: all but its end and its reporting.

use marsilea_io::checkpoint::Identity;

use super::Deck;
use super::problem::Shape;

impl Deck {
    pub(crate) fn identity(&self) -> Identity {
        let (problem, physics) = (&self.problem, &self.problem.physics);
        let mut identity = Identity::new("hydro", &self.name, problem.cells);
        identity.add("extent", |part| {
            part.numbers([problem.lower, problem.upper].as_flattened());
        });
        identity.add("time step", |part| {
            let (initial, rise) = (problem.initial_timestep, problem.timestep_rise);
            part.numbers(&[initial, rise, problem.max_timestep]);
        });
        identity.add("states", |part| {
            for state in &problem.states {
                let [u, v] = state.velocity;
                part.numbers(&[state.density, state.energy, u, v]);
                // Their lengths tell the shapes apart.
                part.numbers(&match state.shape {
                    Shape::Everywhere => Vec::new(),
                    Shape::Point(at) => at.into(),
                    Shape::Circle { centre, radius } => vec![centre[0], centre[1], radius],
                    Shape::Rectangle { lower, upper } => [lower, upper].concat(),
                });
            }
            for ((state, variable), formula) in &physics.formulas {
                part.text(&format!("{state} {} {}", variable.key(), formula.text));
            }
            for (variable, values) in &physics.arrays {
                part.text(variable.key());
                values.chunks(1 << 16).for_each(|chunk| part.numbers(chunk));
            }
            // An old checkpoint has no fingerprint of its physics, which was always CloverLeaf's.
            if physics.is_general {
                part.text("general");
            }
        });
        identity.add("physics", |part| {
            let flags = [physics.is_axial, physics.conserves_energy].map(f64::from);
            part.numbers(&[&[physics.gamma][..], &physics.gravity, &flags].concat());
            (physics.edges.as_flattened().iter()).for_each(|edge| part.text(edge.name()));
        });
        identity
    }
}
