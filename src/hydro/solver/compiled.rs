//! The kernels of one run, compiled for its device and its mesh.

use marsilea_device::{Device, Kernel};
use marsilea_shader::Source;

use super::general::{EXAMINATION, LAGRANGIAN, REMAP};
use super::kernels::{DIAGNOSTICS, STEPS, SweepKernel, compose};
use crate::Result;
use crate::hydro::problem::Problem;
use crate::hydro::{Options, Tiling};
use crate::tuning::DEFAULT_LANES;

pub(super) const CONTROLLER: &str = "hydro/time_step_controller";
/// Only several ranks need it.
pub(super) const PARTIAL_SUM: &str = "hydro/partial_sum";
pub(super) const PROBES: &str = "hydro/probes";

pub(super) struct Kernels(Vec<(String, Kernel)>);

impl Kernels {
    pub fn compile(
        device: &Device,
        problem: &Problem,
        options: &Options,
        tiling: Tiling,
        is_multi_device: bool,
    ) -> Result<Self> {
        let gains = device.info().gains_by_specialising(problem.cells);
        let sweep_source = |kernel: &SweepKernel| -> Result<Source> {
            let mut source = compose(kernel.name, options)?;
            // DIAGNOSTICS runs only once, so it would not repay the longer compilation.
            if options.specialised.unwrap_or(gains) && *kernel != DIAGNOSTICS {
                source = source.specialised(Some(kernel.resident_lanes(options.precision)));
            }
            Ok(match tiling.lanes {
                DEFAULT_LANES => source,
                lanes => source.with_override("LANES", lanes.into()),
            })
        };
        let (sweeps, mut plain) = match problem.physics.is_general {
            true => (Vec::new(), [&LAGRANGIAN[..], &REMAP, &EXAMINATION].concat()),
            false => ([STEPS.as_flattened(), &[DIAGNOSTICS]].concat(), Vec::new()),
        };
        plain.push(CONTROLLER);
        plain.extend(is_multi_device.then_some(PARTIAL_SUM));
        plain.extend(options.probes.then_some(PROBES));
        let plain = plain.into_iter().map(|name| compose(name, options));
        let sources: Vec<Source> = sweeps
            .iter()
            .map(sweep_source)
            .chain(plain)
            .collect::<Result<_>>()?;
        let names: Vec<_> = sources.iter().map(|source| source.name.clone()).collect();
        Ok(Self(
            names
                .into_iter()
                .zip(device.compile_all(sources)?)
                .collect(),
        ))
    }

    pub fn named(&self, name: &str) -> &Kernel {
        let found = self.0.iter().find(|(each, _)| each == name);
        &found.expect("every kernel that a run needs is compiled").1
    }
}
