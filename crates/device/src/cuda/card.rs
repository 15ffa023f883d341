//! Finding and opening cards.

use std::ffi::CStr;
use std::sync::Arc;

use cudarc::driver::result::device;
use cudarc::driver::sys::{self, CUdevice, CUdevice_attribute};

use super::compiler::Compiler;
use super::context::{Context, attribute};
use super::driver::CudaDriver;
use super::error::Checked;
use super::library::{self, Started};
use super::target::Wanted;
use crate::driver::{Candidate, Driver, Found};
use crate::info::Limits;
use crate::{Backend, DeviceInfo, DeviceKind, Error, Request, Result};

/// Every element of 4 bytes or more then has an index that fits an i32.
const MAX_BUFFER_BYTES: u64 = (1 << 33) - 4;

/// The cards for which there is a compiler.
pub fn find(request: &Request) -> Found {
    let driver = library::start()?;
    let count = device::get_count().checked();
    let (mut candidates, mut reason) = (Vec::new(), "the driver has no GPU".to_owned());
    for ordinal in 0..count.map_err(|error| error.to_string())? {
        match candidate(ordinal, driver, request.managed) {
            Ok(candidate) => candidates.push(candidate),
            Err(error) => reason = error.to_string(),
        }
    }
    if candidates.is_empty() {
        return Err(reason);
    }
    Ok(candidates)
}

/// The PCI addresses of the cards that the driver lets this process see, if it starts.
pub(crate) fn visible_cards() -> Option<Vec<String>> {
    library::start().ok()?;
    let of_ordinal = |ordinal| address(device::get(ordinal).ok()?);
    (0..device::get_count().ok()?).map(of_ordinal).collect()
}

pub(super) fn address(card: CUdevice) -> Option<String> {
    let mut text = [0u8; 32];
    // SAFETY: the driver gave us `card`, and writes no more of `text` than it is told of.
    unsafe { sys::cuDeviceGetPCIBusId(text.as_mut_ptr().cast(), text.len() as i32, card) };
    let text = CStr::from_bytes_until_nul(&text).ok()?.to_string_lossy();
    (!text.is_empty()).then(|| text.to_lowercase())
}

fn candidate(ordinal: i32, driver: &'static Started, managed: bool) -> Result<Candidate> {
    let (info, compiler) = describe(device::get(ordinal).checked()?, driver, managed)?;
    Ok(Candidate {
        info: info.clone(),
        open: Box::new(move || {
            let context = Context::new(driver, ordinal as usize).map_err(|error| {
                Error::NoDevice(format!("{} could not be opened: {error}", info.name))
            })?;
            let driver = CudaDriver::new(context, info, compiler, managed)?;
            Ok(Arc::new(driver) as Arc<dyn Driver>)
        }),
    })
}

/// What a card can do, and the compiler for it.
pub(super) fn describe(
    card: CUdevice,
    driver: &Started,
    managed: bool,
) -> Result<(DeviceInfo, Compiler)> {
    use CUdevice_attribute::*;
    let (name, version) = (device::get_name(card).checked()?, driver.version);
    // SAFETY: the driver gave us `card`.
    let memory = unsafe { device::total_mem(card) }.checked()?;
    let ask = |which| attribute(card, which);
    let capability = 10 * ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
        + ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;

    let refuse = |why: &str| Error::NoDevice(format!("{name} cannot be used: {why}"));
    if managed && ask(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)? == 0 {
        return Err(refuse("it has no managed memory"));
    }
    let compiler = Wanted::for_card(capability, version)
        .and_then(Compiler::find)
        .map_err(|error| refuse(&error.to_string()))?;
    let info = DeviceInfo {
        backend: Backend::Cuda,
        name,
        kind: match ask(CU_DEVICE_ATTRIBUTE_INTEGRATED)? {
            0 => DeviceKind::DiscreteGpu,
            _ => DeviceKind::IntegratedGpu,
        },
        driver: format!("CUDA {version}, {compiler}"),
        memory: Some(memory as u64),
        f64: true,
        exact_arithmetic: true,
        timestamps: true,
        ranks: 1,
        threads: 1,
        limits: Limits {
            binding_bytes: MAX_BUFFER_BYTES,
            workgroup_invocations: ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            workgroup_bytes: ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?,
            workgroups: [
                ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ],
            subgroups: true,
            precompiled: false,
            multiprocessors: Some(ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?),
        },
    };
    Ok((info, compiler))
}
