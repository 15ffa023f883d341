//! Which walls a problem gets, and what true mirrors do to the gas that it starts with.

#[cfg(test)]
mod tests;

use super::Walls;
use super::problem::{Edge, Physics, Problem, Shape, State};

impl Walls {
    /// `Auto` becomes one of the others.
    pub(crate) fn for_problem(self, problem: &Problem) -> Self {
        let defeats_reference = || {
            problem.physics.is_general
                || problem.physics.varies()
                || problem.cells.contains(&1)
                || crosses_south_or_north(problem)
                || crosses_south_or_north(&transposed(problem))
        };
        match self {
            Self::Auto if defeats_reference() => Self::Ideal,
            Self::Auto => Self::Reference,
            chosen => chosen,
        }
    }
}

/// A mirror keeps a wall's nodes at rest only if they start so. `nodes` is a row of velocities.
pub(super) fn stop_gas(problem: &Problem, row: u32, nodes: &mut [[f64; 2]]) {
    let [nx, ny] = problem.cells;
    let [left, right, bottom, top] = walls_of(problem);
    for (is_wall, column) in [(left, 0), (right, nx as usize)] {
        if is_wall {
            nodes[column][0] = 0.0;
        }
    }
    if (bottom && row == 0) || (top && row == ny) {
        nodes.iter_mut().for_each(|[_, v]| *v = 0.0);
    }
}

/// Raises the energy in a row of cells to at least the kinetic energy that `stop_gas` takes from
/// gas that runs into a wall. The viscosity acts only along a gradient of pressure, so gas with no
/// energy, as in Noh's problem, would otherwise pile up in one cell and raise no shock.
pub(super) fn heat_stopped_gas(problem: &Problem, row: u32, cells: &mut [[f64; 2]]) {
    let [nx, ny] = problem.cells;
    let [south, north] = [row, row + 1].map(|row| velocities(problem, row));
    let [left, right, bottom, top] = walls_of(problem);
    // A cell has a quarter of its mass at each node.
    let taken = |into_wall: f64| 0.25 * 0.5 * into_wall.max(0.0).powi(2);
    for (i, [_, energy]) in cells.iter_mut().enumerate() {
        let walls = [
            (left && i == 0, [-south[i][0], -north[i][0]]),
            (
                right && i + 1 == nx as usize,
                [south[i + 1][0], north[i + 1][0]],
            ),
            (bottom && row == 0, [-south[i][1], -south[i + 1][1]]),
            (top && row + 1 == ny, [north[i][1], north[i + 1][1]]),
        ];
        let touched = walls.into_iter().filter(|(touches, _)| *touches);
        let heat: f64 = touched.flat_map(|(_, speeds)| speeds).map(taken).sum();
        if heat > *energy {
            *energy = heat;
        }
    }
}

/// Whether the left, the right, the bottom and the top edge are walls.
fn walls_of(problem: &Problem) -> [bool; 4] {
    let [[left, right], [bottom, top]] = problem.physics.edges;
    [left, right, bottom, top].map(|edge| edge == Edge::Wall)
}

/// Of a row's nodes, at least those on an edge.
fn velocities(problem: &Problem, row: u32) -> Vec<[f64; 2]> {
    let [nx, ny] = problem.cells;
    let mut nodes = vec![[0.0; 2]; nx as usize + 1];
    let is_on_edge = |column| column % nx == 0 || row.is_multiple_of(ny);
    // A bad value is reported when the nodes themselves are filled.
    _ = problem.initial_nodes(row, &mut nodes, is_on_edge);
    nodes
}

/// Whether a node on either of those walls starts with a velocity through it.
fn crosses_south_or_north(problem: &Problem) -> bool {
    let crosses = |row| velocities(problem, row).iter().any(|[_, v]| *v != 0.0);
    problem.states.iter().any(|state| state.velocity[1] != 0.0)
        && [0, problem.cells[1]].into_iter().any(crosses)
}

/// With x and y exchanged, so that a column can be painted as cheaply as a row.
fn transposed(problem: &Problem) -> Problem {
    fn swap<T>([x, y]: [T; 2]) -> [T; 2] {
        [y, x]
    }
    let state = |state: &State| State {
        velocity: swap(state.velocity),
        shape: match state.shape {
            Shape::Everywhere => Shape::Everywhere,
            Shape::Rectangle { lower, upper } => Shape::Rectangle {
                lower: swap(lower),
                upper: swap(upper),
            },
            Shape::Circle { centre, radius } => Shape::Circle {
                centre: swap(centre),
                radius,
            },
            Shape::Point(at) => Shape::Point(swap(at)),
        },
        ..*state
    };
    Problem {
        cells: swap(problem.cells),
        lower: swap(problem.lower),
        upper: swap(problem.upper),
        states: problem.states.iter().map(state).collect(),
        physics: Physics::default(),
        ..*problem
    }
}
