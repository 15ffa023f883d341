//! What a problem may have beyond CloverLeaf's.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use super::{Problem, Variable};
use crate::hydro::formula::Formula;
use crate::hydro::solver::SHORTEST_STEP;

/// Its default is CloverLeaf's.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Physics {
    /// Whether the problem needs the general kernels, or names a word that could make it.
    pub is_general: bool,
    pub gamma: f64,
    pub gravity: [f64; 2],
    /// For each axis, the lower and the upper.
    pub edges: [[Edge; 2]; 2],
    /// Whether x is the distance from an axis of symmetry.
    pub is_axial: bool,
    pub conserves_energy: bool,
    pub has_tracer: bool,
    /// Whether steps are shortened to land on the end, and on any output times.
    pub exact_end: bool,
    pub output_interval: Option<f64>,
    /// A shorter time step stops the run.
    pub shortest_step: f64,
    /// By the index of their state. Its own numbers are then only typical ones.
    pub formulas: BTreeMap<(usize, Variable), Formula>,
    /// These replace what the states give.
    pub arrays: BTreeMap<Variable, Arc<[f64]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Wall,
    /// The gas beyond it repeats that at the edge.
    Outflow,
    /// The gas beyond it stays as that at the edge began.
    Inflow,
    Periodic,
}

impl Edge {
    pub const ALL: [Self; 4] = [Self::Wall, Self::Outflow, Self::Inflow, Self::Periodic];
    /// A deck's words for the edges, as `Physics::edges` has them.
    pub const KEYS: [[&str; 2]; 2] = [
        ["boundary_left", "boundary_right"],
        ["boundary_bottom", "boundary_top"],
    ];

    pub fn name(self) -> &'static str {
        ["wall", "outflow", "inflow", "periodic"][self as usize]
    }
}

impl Default for Physics {
    fn default() -> Self {
        Self {
            is_general: false,
            gamma: 1.4,
            gravity: [0.0; 2],
            edges: [[Edge::Wall; 2]; 2],
            is_axial: false,
            conserves_energy: false,
            has_tracer: false,
            exact_end: false,
            output_interval: None,
            shortest_step: SHORTEST_STEP,
            formulas: BTreeMap::new(),
            arrays: BTreeMap::new(),
        }
    }
}

impl Physics {
    /// Whether any state differs from cell to cell.
    pub fn varies(&self) -> bool {
        !self.arrays.is_empty() || self.formulas.values().any(|it| it.constant().is_none())
    }

    /// Whether the gas keeps its energy, counting its potential energy.
    pub fn is_closed(&self) -> bool {
        (self.edges.iter().zip(self.gravity)).all(|(&edges, gravity)| {
            edges == [Edge::Wall; 2] || (edges[0] == Edge::Periodic && gravity == 0.0)
        })
    }

    /// For people, such as `gamma 1.4, axial symmetry, outflow at the top`.
    pub fn describe(&self) -> String {
        let [x, y] = self.gravity;
        let mut parts = vec![format!("gamma {}", self.gamma)];
        parts.extend((self.gravity != [0.0; 2]).then(|| format!("gravity ({x}, {y})")));
        let flags = [
            (self.is_axial, "axial symmetry"),
            (self.conserves_energy, "energy conserved"),
            (self.has_tracer, "a tracer"),
        ];
        parts.extend(
            flags
                .into_iter()
                .filter(|it| it.0)
                .map(|it| it.1.to_owned()),
        );
        for (edge, side) in self
            .edges
            .as_flattened()
            .iter()
            .zip(["left", "right", "bottom", "top"])
        {
            parts.extend((*edge != Edge::Wall).then(|| format!("{} at the {side}", edge.name())));
        }
        parts.join(", ")
    }

    /// Within this of a time, a run has reached it.
    pub fn time_tolerance(&self, time: f64) -> f64 {
        self.shortest_step.max(1e-12 * time)
    }

    /// The first output time that `time` has not reached.
    pub fn next_output_time(&self, time: f64) -> f64 {
        let reached = time + self.time_tolerance(time);
        (self.output_interval).map_or(f64::INFINITY, |it| ((reached / it).floor() + 1.0) * it)
    }

    pub fn is_output_time(&self, time: f64) -> bool {
        let is_multiple =
            |it: f64| (time - (time / it).round() * it).abs() <= self.time_tolerance(time);
        self.output_interval.is_some_and(is_multiple)
    }
}

impl Problem {
    /// With axial symmetry, the distance from the axis, in cells' widths, of a place so many cells
    /// from the left edge. Otherwise 1.
    pub fn radius(&self, columns: f64) -> f64 {
        match self.physics.is_axial {
            true => self.lower[0] / self.spacing()[0] + columns,
            false => 1.0,
        }
    }

    /// The volume of a cell whose `radius` is 1.
    pub fn unit_volume(&self) -> f64 {
        let [dx, dy] = self.spacing();
        dx * dy * if self.physics.is_axial { TAU * dx } else { 1.0 }
    }

    pub fn cell_volume(&self, column: u32) -> f64 {
        self.unit_volume() * self.radius(f64::from(column) + 0.5)
    }

    pub fn cell_centre(&self, cell: [u32; 2]) -> [f64; 2] {
        let spacing = self.spacing();
        [0, 1].map(|axis| self.lower[axis] + spacing[axis] * (f64::from(cell[axis]) + 0.5))
    }

    /// The cell that holds a place, or the nearest.
    pub fn cell_at(&self, place: [f64; 2]) -> [u32; 2] {
        let spacing = self.spacing();
        let index = |axis: usize| ((place[axis] - self.lower[axis]) / spacing[axis]) as u32;
        [0, 1].map(|axis| index(axis).min(self.cells[axis] - 1))
    }

    /// Of a row of cells with these densities, above what it would have at the lower left corner.
    pub fn potential_energy(&self, row: u32, densities: impl Iterator<Item = f64>) -> f64 {
        let [gx, gy] = self.physics.gravity;
        let energy = |(column, density): (u32, f64)| {
            let [x, y] = self.cell_centre([column, row]);
            let potential = -gx * (x - self.lower[0]) - gy * (y - self.lower[1]);
            density * self.cell_volume(column) * potential
        };
        (0..self.cells[0]).zip(densities).map(energy).sum()
    }
}
