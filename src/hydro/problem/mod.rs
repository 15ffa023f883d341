//! A mesh, its limits on the time step, and the gas that it starts with.
//!
//! Which cells a state paints is decided in f64, with the reference's own comparisons. Each is
//! monotonic along a row, rounding included, so bisection finds the same cells as testing them all.

mod physics;
#[cfg(test)]
mod tests;
mod varying;

use std::ops::Range;

pub(crate) use physics::{Edge, Physics};
pub use varying::Variable;

/// Everything in a deck that affects the solution.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    pub cells: [u32; 2],
    pub lower: [f64; 2],
    pub upper: [f64; 2],
    /// Taken as the step before the first. So the first may be `timestep_rise` times longer.
    pub initial_timestep: f64,
    pub timestep_rise: f64,
    pub max_timestep: f64,
    pub end_time: f64,
    /// One step is taken even if this is 0.
    pub end_step: u64,
    /// In the order in which they are painted. The first is [`Shape::Everywhere`].
    pub states: Vec<State>,
    pub physics: Physics,
}

/// A region of uniform gas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct State {
    pub density: f64,
    /// Per unit mass.
    pub energy: f64,
    pub velocity: [f64; 2],
    pub shape: Shape,
}

/// A state's extent as the deck gives it, before it is nudged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Everywhere,
    Rectangle { lower: [f64; 2], upper: [f64; 2] },
    Circle { centre: [f64; 2], radius: f64 },
    Point([f64; 2]),
}

impl Problem {
    /// A cell's width and height.
    pub fn spacing(&self) -> [f64; 2] {
        [0, 1].map(|axis| (self.upper[axis] - self.lower[axis]) / f64::from(self.cells[axis]))
    }

    /// The initial density and energy of the `nx` cells of a row.
    pub fn paint_cells(&self, row: u32, out: &mut [[f64; 2]]) {
        let states = &self.states;
        self.paint_cells_with(row, out, |index| {
            [states[index].density, states[index].energy]
        });
    }

    /// `value` is given a state's index.
    fn paint_cells_with<T: Clone>(&self, row: u32, out: &mut [T], value: impl Fn(usize) -> T) {
        let [x, y] = self.axes();
        for (index, state) in self.states.iter().enumerate() {
            let columns = state.shape.columns(x, y, row.into());
            out[clip(columns, x.cells)].fill(value(index));
        }
    }

    /// The initial velocity of the `nx + 1` nodes of a row, from 0 to `ny`.
    pub fn paint_nodes(&self, row: u32, out: &mut [[f64; 2]]) {
        self.paint_nodes_with(row, out, |index| self.states[index].velocity);
    }

    fn paint_nodes_with<T: Clone>(&self, row: u32, out: &mut [T], value: impl Fn(usize) -> T) {
        let [x, y] = self.axes();
        for (index, state) in self.states.iter().enumerate() {
            for cell_row in [i64::from(row) - 1, row.into()] {
                let columns = state.shape.columns(x, y, cell_row);
                if !columns.is_empty() {
                    out[clip(columns.start..columns.end + 1, x.cells + 1)].fill(value(index));
                }
            }
        }
    }

    /// Whether a row of cells and of nodes is sure to start as the one below it does.
    pub fn repeats_below(&self, row: u32) -> bool {
        let [x, y] = self.axes();
        let is_unchanged = |state: &State| {
            let [a, b, c] = [0, 1, 2].map(|down| state.shape.columns(x, y, i64::from(row) - down));
            a == b && b == c
        };
        // The nodes of the first and the last row lie on a wall.
        (2..self.cells[1]).contains(&row) && self.states.iter().all(is_unchanged)
    }

    /// A scale of the problem that f32 cannot square, as the scheme must, and its name.
    pub fn scale_beyond_f32(&self) -> Option<(&'static str, f64)> {
        let largest = |of: fn(&State) -> f64| self.states.iter().map(of).fold(0.0, f64::max);
        let [dx, dy] = self.spacing();
        let gradient = largest(|state| state.density * state.energy) / dx.min(dy);
        let scales = [
            ("density", largest(|state| state.density)),
            ("energy", largest(|state| state.energy)),
            ("cell size", dx.max(dy)),
            ("pressure gradient", gradient),
        ];
        let fits = |scale: f64| scale == 0.0 || (1e-18..=1e18).contains(&scale);
        scales.into_iter().find(|&(_, scale)| !fits(scale))
    }

    /// Whether a shape covers any cell of the mesh.
    pub fn paints_a_cell(&self, shape: Shape) -> bool {
        let [x, y] = self.axes();
        // If any row is covered, so is the first that reaches the shape, or the one below that.
        let reaching = match shape {
            Shape::Everywhere => 0,
            Shape::Rectangle { lower, .. } => y.first(|j| y.node(j + 1) >= lower[1] + y.nudge()),
            Shape::Circle { centre, .. } => y.first(|j| y.offset(j, centre[1]) >= 0.0),
            Shape::Point(at) => y.first(|j| y.node(j) >= at[1] + y.nudge()),
        };
        let rows = [reaching - 1, reaching].map(|row| row.clamp(0, y.cells - 1));
        rows.into_iter()
            .any(|row| !clip(shape.columns(x, y, row), x.cells).is_empty())
    }

    fn axes(&self) -> [Axis; 2] {
        let spacing = self.spacing();
        [0, 1].map(|axis| Axis {
            origin: self.lower[axis],
            spacing: spacing[axis],
            cells: self.cells[axis].into(),
        })
    }
}

impl Shape {
    /// The cells of a row that it covers, among them those just outside the mesh.
    fn columns(self, x: Axis, y: Axis, row: i64) -> Range<i64> {
        match self {
            Self::Everywhere => -1..x.cells + 1,
            Self::Rectangle { lower, upper }
                if y.node(row + 1) >= lower[1] + y.nudge()
                    && y.node(row) < upper[1] - y.nudge() =>
            {
                let (left, right) = (lower[0] + x.nudge(), upper[0] - x.nudge());
                x.first(|i| x.node(i + 1) >= left)..x.first(|i| x.node(i) >= right)
            }
            Self::Circle { centre, radius } => {
                let b = y.offset(row, centre[1]);
                let a = |i| x.offset(i, centre[0]);
                let inside = |a: f64| (a * a + b * b).sqrt() <= radius;
                let start = x.first(|i| a(i) >= 0.0 || inside(a(i)));
                start..x.first(|i| a(i) >= 0.0 && !inside(a(i)))
            }
            Self::Point(at) if y.node(row) == at[1] + y.nudge() => {
                let place = at[0] + x.nudge();
                x.first(|i| x.node(i) >= place)..x.first(|i| x.node(i) > place)
            }
            Self::Rectangle { .. } | Self::Point(_) => 0..0,
        }
    }
}

#[derive(Clone, Copy)]
struct Axis {
    origin: f64,
    spacing: f64,
    cells: i64,
}

impl Axis {
    fn node(self, index: i64) -> f64 {
        self.origin + self.spacing * index as f64
    }

    /// How far every bound is moved, so that one given on a node falls clearly to one side.
    fn nudge(self) -> f64 {
        self.spacing / 100.0
    }

    /// From a circle's nudged centre to a cell's.
    fn offset(self, index: i64, centre: f64) -> f64 {
        0.5 * (self.node(index) + self.node(index + 1)) - (centre + self.nudge())
    }

    /// The first cell of `-1..=cells` for which `holds`, which must hold from there on.
    fn first(self, holds: impl Fn(i64) -> bool) -> i64 {
        let (mut low, mut high) = (-1, self.cells + 1);
        while low < high {
            let middle = low + (high - low) / 2;
            if holds(middle) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        low
    }
}

fn clip(range: Range<i64>, length: i64) -> Range<usize> {
    let start = range.start.clamp(0, length);
    start as usize..range.end.clamp(start, length) as usize
}
