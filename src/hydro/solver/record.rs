//! What the device's records mean.

use super::shared::{
    FAULT_ROW_BITS, NO_DENSITY, NOT_FINITE, Progress, SMALL_TIMESTEP, TOO_FAST, UNPHYSICAL,
};
use crate::Error;
use crate::hydro::problem::Problem;

/// A step that was taken.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Counted from 1. Step 0 stands for the initial state.
    pub number: u64,
    /// Its length.
    pub dt: f64,
    /// The time at its end.
    pub time: f64,
    /// The state at its end.
    pub summary: Summary,
}

/// Totals over the mesh.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The mesh's area, or with axial symmetry the volume that it sweeps round the axis.
    pub volume: f64,
    /// Of all the gas.
    pub mass: f64,
    /// Of all the gas.
    pub internal_energy: f64,
    /// Of all the gas.
    pub kinetic_energy: f64,
    /// The average by volume.
    pub pressure: f64,
}

pub(super) fn step_of(progress: &Progress, problem: &Problem) -> Step {
    let cells: f64 = problem.cells.map(f64::from).iter().product();
    let cells = cells * problem.radius(0.5 * f64::from(problem.cells[0]));
    let (sums, volume) = (progress.diagnostics, problem.unit_volume());
    Step {
        number: progress.step.into(),
        dt: progress.last_dt,
        time: progress.time,
        summary: Summary {
            volume: volume * cells,
            mass: volume * sums.mass,
            internal_energy: volume * sums.internal_energy,
            kinetic_energy: volume * sums.kinetic_energy,
            pressure: (problem.physics.gamma - 1.0) * sums.internal_energy / cells,
        },
    }
}

/// Why the run cannot go on from here, if it broke down.
pub(super) fn breakdown(progress: &Progress, problem: &Problem) -> Option<Error> {
    let least = problem.physics.shortest_step as f32;
    let fault = progress.diagnostics.fault >> FAULT_ROW_BITS;
    let row = progress.diagnostics.fault & ((1 << FAULT_ROW_BITS) - 1);
    let cause = match (progress.status, fault) {
        (UNPHYSICAL, NOT_FINITE) => "a value is NaN or infinite".to_owned(),
        (UNPHYSICAL, NO_DENSITY) => "the density is zero or negative".to_owned(),
        (UNPHYSICAL, _) => "the energy is negative".to_owned(),
        (SMALL_TIMESTEP, _) => format!(
            "small timestep: {} allows {:.2e}, and the least is {least:e}",
            match fault {
                TOO_FAST => "the gas there",
                _ => "`initial_timestep`, `timestep_rise` or `max_timestep`",
            },
            progress.next_dt
        ),
        _ => return None,
    };
    Some(Error::breakdown(
        u64::from(progress.step) + u64::from(progress.status == SMALL_TIMESTEP),
        (fault != 0).then_some([progress.diagnostics.fault_column + 1, row + 1]),
        cause,
    ))
}
