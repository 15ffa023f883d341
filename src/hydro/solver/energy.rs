//! How far the total energy has drifted.

use serde::{Deserialize, Serialize};

use super::{Field, Solver};
use crate::Result;

/// The energy that the gas had at the start, or when it was last edited.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    pub internal_and_kinetic: f64,
    pub potential: f64,
}

impl Solver {
    /// The change in the total energy since the start or the last edit, as a share of the internal
    /// and kinetic energy then, or under gravity now if that is more. The total includes any
    /// potential energy, and changes by what crosses an open edge too.
    pub fn energy_drift(&self) -> Result<f64> {
        let (before, sums) = (self.baseline, self.latest().summary);
        let now = sums.internal_energy + sums.kinetic_energy;
        let change =
            (now - before.internal_and_kinetic) + (self.potential_energy()? - before.potential);
        // Gas that falls may start with next to none.
        let falls = self.problem.physics.gravity != [0.0; 2];
        let scale = before
            .internal_and_kinetic
            .max(if falls { now } else { 0.0 });
        Ok(if scale > 0.0 { change / scale } else { 0.0 })
    }

    pub(crate) fn initial_energy(&self) -> f64 {
        self.baseline.internal_and_kinetic
    }

    pub(super) fn potential_energy(&self) -> Result<f64> {
        let mut energy = 0.0;
        if self.problem.physics.gravity != [0.0; 2] {
            self.visit_densities(|row, densities| {
                energy += self
                    .problem
                    .potential_energy(row, densities.iter().copied());
            })?;
        }
        Ok(energy)
    }

    /// Shows `visit` each row's number and densities.
    pub(crate) fn visit_densities(&self, mut visit: impl FnMut(u32, &[f64])) -> Result<()> {
        let [nx, ny] = self.problem.cells;
        for band in self.memory.state.cells.bands(0..ny) {
            let values = self.read_rows(Field::Density, band.clone())?;
            band.zip(values.chunks(nx as usize))
                .for_each(|(row, it)| visit(row, it));
        }
        Ok(())
    }
}
