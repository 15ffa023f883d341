//! The kernels of a step, and what the host must know of each.

use marsilea_kernels::BUILT_IN;
use marsilea_shader::Source;

use super::general;
use crate::hydro::Options;
use crate::{Precision, Result};

/// The two kernels of an odd step, which advects along x first, and those of an even step.
///
/// Advection along y is always a kernel's first stage, since only a load can fetch the ghost rows
/// that it needs.
pub(super) const STEPS: [[SweepKernel; 2]; 2] =
    [[LAGRANGE_ADVECT_X, ADVECT_Y], [LAGRANGE, ADVECT_Y_X]];

/// The values that a step reads and writes for each cell: 18 in an odd step and 20 in an even one.
pub(super) const VALUES_MOVED: u64 = 19;
/// The rows that a step's second kernel reads on either side of those that it writes.
pub(super) const ADVECTION_ROWS: u32 = 4;
/// Those, and the three that the first kernel reads beyond them.
pub(super) const HALO: u32 = ADVECTION_ROWS + 3;

/// A kernel that sweeps the rows of a tile: see `shaders/hydro/row_sweep/`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SweepKernel {
    pub name: &'static str,
    /// The lanes on each side of a tile that only supply neighbours.
    pub halo_lanes: u32,
    /// The rows that a tile at the south wall sweeps twice.
    pub priming_rows: u32,
    /// The lanes that should fit on a multiprocessor, in f64 and in f32: the most that leave an
    /// interior tile enough registers.
    resident_lanes: [u32; 2],
}

const LAGRANGE: SweepKernel = SweepKernel {
    name: "hydro/lagrange",
    halo_lanes: 2,
    priming_rows: 0,
    resident_lanes: [512, 768],
};
const LAGRANGE_ADVECT_X: SweepKernel = SweepKernel {
    name: "hydro/lagrange_advect_x",
    halo_lanes: 6,
    priming_rows: 4,
    resident_lanes: [512, 768],
};
pub(super) const ADVECT_Y: SweepKernel = SweepKernel {
    name: "hydro/advect_y",
    halo_lanes: 2,
    priming_rows: 4,
    resident_lanes: [384, 640],
};
pub(super) const ADVECT_Y_X: SweepKernel = SweepKernel {
    name: "hydro/advect_y_x",
    halo_lanes: 4,
    priming_rows: 5,
    resident_lanes: [384, 640],
};
pub(super) const DIAGNOSTICS: SweepKernel = SweepKernel {
    name: "hydro/diagnostics",
    halo_lanes: 2,
    priming_rows: 0,
    resident_lanes: [384, 640],
};

impl SweepKernel {
    pub fn resident_lanes(self, precision: Precision) -> u32 {
        let [in_f64, in_f32] = self.resident_lanes;
        precision.pick(in_f64, in_f32)
    }
}

pub(super) fn compose(name: &str, options: &Options) -> Result<Source> {
    let choices = [
        ("precision", options.precision.name()),
        ("arithmetic", options.arithmetic.name()),
    ];
    Ok(BUILT_IN.compose(name, &choices)?)
}

/// A step's kernels as a large grid has them, under every choice.
pub(crate) fn specialised_kernels() -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for kernel in STEPS.as_flattened() {
        for source in BUILT_IN.variants(kernel.name)? {
            let lanes = kernel.resident_lanes[usize::from(source.real_bits() == 32)];
            sources.push(source.specialised(Some(lanes)));
        }
    }
    Ok(sources)
}

/// The part of a step that a command belongs to, for the profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// A step's first kernel.
    Lagrange,
    /// Its second.
    Advection,
    HaloCopy,
    /// The wait for other ranks' halos.
    HaloWait,
    /// The time-step controller, with any partial sums and their all-gather.
    TimeStep,
}

impl Stage {
    pub(super) fn of(label: &str) -> Self {
        match label {
            _ if STEPS.iter().any(|[first, _]| first.name == label) => Self::Lagrange,
            _ if STEPS.iter().any(|[_, second]| second.name == label) => Self::Advection,
            _ if general::LAGRANGIAN.contains(&label) => Self::Lagrange,
            _ if general::REMAP.contains(&label) => Self::Advection,
            "copy" => Self::HaloCopy,
            "arrival" => Self::HaloWait,
            _ => Self::TimeStep,
        }
    }
}
