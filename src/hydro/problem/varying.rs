//! The gas that a problem starts with, where formulas or arrays give it.

use super::Problem;
use crate::Error;
use crate::hydro::formula::{Formula, Point};

/// What a formula or an array can give of the initial state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Variable {
    /// On `ny` rows of `nx` cells.
    Density,
    /// Internal energy per unit mass, on the cells.
    Energy,
    /// On the cells, in place of the energy.
    Pressure,
    /// On `ny + 1` rows of `nx + 1` nodes.
    VelocityX,
    /// On the nodes.
    VelocityY,
    /// An amount per unit mass that the gas carries along, on the cells.
    Tracer,
}

/// A formula's value that no gas can have.
pub(crate) struct BadValue {
    line: usize,
    cause: String,
}

impl BadValue {
    pub fn in_deck(self, name: &str) -> Error {
        Error::input(name, Some(self.line), self.cause)
    }
}

impl Variable {
    pub(crate) const ALL: [Self; 6] = [
        Self::Density,
        Self::Energy,
        Self::Pressure,
        Self::VelocityX,
        Self::VelocityY,
        Self::Tracer,
    ];

    /// Its word in a deck.
    pub(crate) fn key(self) -> &'static str {
        ["density", "energy", "pressure", "xvel", "yvel", "tracer"][self as usize]
    }

    pub(crate) fn is_on_nodes(self) -> bool {
        matches!(self, Self::VelocityX | Self::VelocityY)
    }

    /// What a value must be, if this one is not.
    pub(crate) fn unmet_need(self, value: f64) -> Option<&'static str> {
        match self {
            _ if !value.is_finite() => Some("a finite number"),
            Self::Density if value <= 0.0 => Some("greater than 0"),
            Self::Energy | Self::Pressure if value < 0.0 => Some("0 or more"),
            _ => None,
        }
    }
}

impl Problem {
    /// A row's density and energy, and its tracer unless `tracers` is empty.
    pub fn initial_cells(
        &self,
        row: u32,
        cells: &mut [[f64; 2]],
        tracers: &mut [f64],
    ) -> Result<(), BadValue> {
        let physics = &self.physics;
        if !physics.varies() && !physics.has_tracer {
            self.paint_cells(row, cells);
            return Ok(());
        }
        let mut owners = vec![0; cells.len()];
        self.paint_cells_with(row, &mut owners, |index| index);
        for (column, (cell, owner)) in (0..).zip(cells.iter_mut().zip(owners)) {
            let given = |variable| self.given(variable, owner, [column, row]);
            let state = &self.states[owner];
            let density = given(Variable::Density)?.unwrap_or(state.density);
            let pressure = match physics.arrays.contains_key(&Variable::Energy) {
                true => None,
                false => given(Variable::Pressure)?,
            };
            let energy = match pressure {
                Some(pressure) => pressure / ((physics.gamma - 1.0) * density),
                None => given(Variable::Energy)?.unwrap_or(state.energy),
            };
            *cell = [density, energy];
            if let Some(tracer) = tracers.get_mut(column as usize) {
                *tracer = given(Variable::Tracer)?.unwrap_or(0.0);
            }
        }
        Ok(())
    }

    /// The velocity of a row's nodes, at least in the columns that are `wanted`.
    pub fn initial_nodes(
        &self,
        row: u32,
        nodes: &mut [[f64; 2]],
        wanted: impl Fn(u32) -> bool,
    ) -> Result<(), BadValue> {
        self.paint_nodes(row, nodes);
        if !self.physics.varies() {
            return Ok(());
        }
        let mut owners = vec![0; nodes.len()];
        self.paint_nodes_with(row, &mut owners, |index| index);
        let columns = (0..).zip(nodes.iter_mut().zip(owners));
        for (column, (node, owner)) in columns.filter(|(column, _)| wanted(*column)) {
            for (part, variable) in node
                .iter_mut()
                .zip([Variable::VelocityX, Variable::VelocityY])
            {
                *part = self.given(variable, owner, [column, row])?.unwrap_or(*part);
            }
        }
        Ok(())
    }

    pub fn point(&self, at: [f64; 2], time: f64) -> Point {
        Point {
            at,
            spacing: self.spacing(),
            gamma: self.physics.gamma,
            time,
        }
    }

    /// The median in size of a formula's usable values at a few places on the mesh.
    pub fn typical(&self, variable: Variable, formula: &Formula) -> Option<f64> {
        const SIDE: u32 = 16;
        let value = |index: u32| {
            let cell = [(0, index % SIDE), (1, index / SIDE)]
                .map(|(axis, part)| (self.cells[axis] - 1) * part / (SIDE - 1));
            formula.at(&self.point(self.cell_centre(cell), 0.0))
        };
        let mut values: Vec<f64> = (0..SIDE * SIDE).map(value).collect();
        values.retain(|&it| variable.unmet_need(it).is_none());
        values.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
        values.get(values.len() / 2).copied()
    }

    /// From an array, or else from a formula of the state that paints this cell or node.
    fn given(
        &self,
        variable: Variable,
        state: usize,
        [column, row]: [u32; 2],
    ) -> Result<Option<f64>, BadValue> {
        let is_on_nodes = variable.is_on_nodes();
        if let Some(array) = self.physics.arrays.get(&variable) {
            let width = self.cells[0] as usize + usize::from(is_on_nodes);
            return Ok(Some(array[row as usize * width + column as usize]));
        }
        let Some(formula) = self.physics.formulas.get(&(state, variable)) else {
            return Ok(None);
        };
        let [x, y] = match (is_on_nodes, self.axes()) {
            (true, [x, y]) => [x.node(column.into()), y.node(row.into())],
            (false, _) => self.cell_centre([column, row]),
        };
        let value = formula.at(&self.point([x, y], 0.0));
        let Some(need) = variable.unmet_need(value) else {
            return Ok(Some(value));
        };
        let (key, [value, x, y]) = (variable.key(), [value, x, y].map(|it| it as f32));
        Err(BadValue {
            line: formula.line,
            cause: format!("`{key}` is {value} at x = {x}, y = {y}, and must be {need}"),
        })
    }
}
