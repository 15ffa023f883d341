//! Every kernel under `shaders/`, as `build.rs` translated it.

use super::runtime::Workgroup;

/// Runs one workgroup.
///
/// # Safety
/// The processor has the workgroup's level. Its bindings are the kernel's, each aligned to 16
/// bytes, and during the launch nothing else uses one that the kernel writes, or writes any.
pub(super) type Run = unsafe fn(&Workgroup);

pub(super) fn find(variant: &str) -> Option<Run> {
    let found = translated::KERNELS
        .iter()
        .find(|(name, _)| *name == variant);
    found.map(|(_, run)| *run)
}

#[cfg(not(clippy))]
#[allow(warnings, reason = "generated")]
mod translated {
    use super::super::runtime::*;

    include!(concat!(env!("OUT_DIR"), "/cpu_kernels.rs"));
}

/// Linting the generated code would take minutes, to no purpose.
#[cfg(clippy)]
mod translated {
    pub const KERNELS: &[(&str, super::Run)] = &[];
}
