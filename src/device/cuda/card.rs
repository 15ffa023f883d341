//! Finding and opening cards.

use std::ffi::CStr;
use std::sync::Arc;

use super::context::{Context, check, failure};
use super::memory::Allocator;
use super::sys::{self, CUdevice, CUdevice_attribute, CUresult};
use super::target::{Version, Wanted};
use super::transfer::Staging;
use super::{Compiler, CudaDriver};
use crate::device::driver::{Candidate, Driver, Found};
use crate::device::info::Limits;
use crate::device::{Backend, DeviceInfo, DeviceKind, Request};
use crate::{Error, Result};

const OLDEST_DRIVER: Version = Version(11, 4);

/// Every element of 4 bytes or more then has an index that fits an i32.
const MAX_BUFFER_BYTES: u64 = (1 << 33) - 4;

/// The cards for which there is a compiler.
pub(in crate::device) fn find(request: &Request) -> Found {
    let version = start_driver()?;
    let count = count_cards()?;
    let (mut candidates, mut reason) = (Vec::new(), "the driver has no GPU".to_owned());
    for ordinal in 0..count {
        match candidate(ordinal, version, request.managed) {
            Ok(candidate) => candidates.push(candidate),
            Err(error) => reason = error.to_string(),
        }
    }
    if candidates.is_empty() {
        return Err(reason);
    }
    Ok(candidates)
}

fn cause(status: CUresult) -> String {
    failure(status).unwrap_or_default()
}

fn start_driver() -> std::result::Result<Version, String> {
    if !sys::is_installed() {
        return Err("no NVIDIA driver (libcuda) was found".to_owned());
    }
    let mut number = 0;
    // SAFETY: the library is there, and writes only to `number`.
    let status = unsafe {
        sys::cuDriverGetVersion(&mut number);
        sys::cuInit(0)
    };
    let version = Version(number as u32 / 1000, number as u32 % 1000 / 10);
    match status {
        sys::CUDA_SUCCESS if version >= OLDEST_DRIVER => Ok(version),
        sys::CUDA_SUCCESS => Err(format!(
            "the NVIDIA driver is for CUDA {version}, and {OLDEST_DRIVER} (the 470 series) or newer is needed"
        )),
        sys::CUDA_ERROR_NO_DEVICE => {
            Err("the NVIDIA driver has no GPU, or CUDA_VISIBLE_DEVICES hides them all".to_owned())
        }
        other => Err(format!(
            "the NVIDIA driver did not start ({})",
            cause(other)
        )),
    }
}

fn count_cards() -> std::result::Result<i32, String> {
    let mut count = 0;
    // SAFETY: the driver writes only to `count`.
    failure(unsafe { sys::cuDeviceGetCount(&mut count) }).map_or(Ok(count), Err)
}

fn card(ordinal: i32) -> Result<CUdevice> {
    let mut device = 0;
    // SAFETY: the driver checks `ordinal`, and writes only to `device`.
    check(unsafe { sys::cuDeviceGet(&mut device, ordinal) })?;
    Ok(device)
}

fn name_of(device: CUdevice) -> Result<String> {
    let mut name = [0u8; 128];
    // SAFETY: the driver checks `device`, and writes no more of `name` than it is told of.
    check(unsafe { sys::cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32, device) })?;
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();
    Ok(name.to_string_lossy().into_owned())
}

fn attribute(device: CUdevice, which: CUdevice_attribute) -> Result<u32> {
    let mut value = 0;
    // SAFETY: the driver checks `device`, and writes only to `value`.
    check(unsafe { sys::cuDeviceGetAttribute(&mut value, which, device) })?;
    Ok(value as u32)
}

fn candidate(ordinal: i32, version: Version, managed: bool) -> Result<Candidate> {
    use CUdevice_attribute::*;
    let device = card(ordinal)?;
    let (name, mut memory) = (name_of(device)?, 0);
    // SAFETY: the driver gave us `device`, and writes only to `memory`.
    check(unsafe { sys::cuDeviceTotalMem_v2(&mut memory, device) })?;
    let ask = |which| attribute(device, which);
    let capability = 10 * ask(COMPUTE_CAPABILITY_MAJOR)? + ask(COMPUTE_CAPABILITY_MINOR)?;

    let refuse = |why: &str| Error::NoDevice(format!("{name} cannot be used: {why}"));
    if managed && ask(MANAGED_MEMORY)? == 0 {
        return Err(refuse("it has no managed memory"));
    }
    let compiler = Wanted::for_card(capability, version)
        .and_then(Compiler::find)
        .map_err(|error| refuse(&error.to_string()))?;
    let info = DeviceInfo {
        backend: Backend::Cuda,
        name,
        kind: match ask(INTEGRATED)? {
            0 => DeviceKind::DiscreteGpu,
            _ => DeviceKind::IntegratedGpu,
        },
        driver: format!("CUDA {version}, {compiler}"),
        memory: Some(memory as u64),
        f64: true,
        exact_arithmetic: true,
        timestamps: true,
        members: 1,
        limits: Limits {
            binding_bytes: MAX_BUFFER_BYTES,
            workgroup_invocations: ask(MAX_THREADS_PER_BLOCK)?,
            workgroup_bytes: ask(MAX_SHARED_MEMORY_PER_BLOCK)?,
            workgroups: [
                ask(MAX_GRID_DIM_X)?,
                ask(MAX_GRID_DIM_Y)?,
                ask(MAX_GRID_DIM_Z)?,
            ],
            subgroups: true,
            precompiled: false,
            multiprocessors: Some(ask(MULTIPROCESSOR_COUNT)?),
        },
    };
    Ok(Candidate {
        info: info.clone(),
        open: Box::new(move || open(device, info, compiler, managed)),
    })
}

fn open(
    device: CUdevice,
    info: DeviceInfo,
    compiler: Compiler,
    managed: bool,
) -> Result<Arc<dyn Driver>> {
    let context = Context::new(device)
        .map_err(|error| Error::NoDevice(format!("{} could not be opened: {error}", info.name)))?;
    let context = Arc::new(context);
    let forced = std::env::var_os("CUDA_MANAGED_FORCE_DEVICE_ALLOC").is_some_and(|set| set != "0");
    let count = count_cards().unwrap_or(1);
    Ok(Arc::new(CudaDriver {
        warning: (managed && !forced)
            .then(|| zero_copy_warning(count, are_peers, migrates_pages))
            .flatten(),
        allocator: Allocator::new(&context, managed)?,
        staging: Arc::new(Staging::new(&context)),
        info,
        context,
        compiler,
    }))
}

fn are_peers(first: i32, second: i32) -> bool {
    let (Ok(first), Ok(second)) = (card(first), card(second)) else {
        return false;
    };
    let mut can = 0;
    // SAFETY: the driver gave us both devices, and writes only to `can`.
    unsafe { sys::cuDeviceCanAccessPeer(&mut can, first, second) };
    can != 0
}

/// Cards from Pascal on do, except under Windows.
fn migrates_pages(ordinal: i32) -> bool {
    let which = CUdevice_attribute::CONCURRENT_MANAGED_ACCESS;
    card(ordinal).is_ok_and(|device| matches!(attribute(device, which), Ok(1..)))
}

/// The rule is in the documentation of `cuMemAllocManaged`.
fn zero_copy_warning(
    cards: i32,
    are_peers: fn(i32, i32) -> bool,
    migrates_pages: fn(i32) -> bool,
) -> Option<String> {
    if (0..cards).all(migrates_pages) {
        return None;
    }
    let mut pairs = (0..cards).flat_map(|second| (0..second).map(move |first| (first, second)));
    let (first, second) = pairs.find(|&(first, second)| !are_peers(first, second))?;
    Some(format!(
        "GPUs {first} and {second} cannot reach each other's memory, so the driver may keep managed \
        memory on the host, which is many times slower; name one GPU in CUDA_VISIBLE_DEVICES, or set \
        CUDA_MANAGED_FORCE_DEVICE_ALLOC=1"
    ))
}

#[test]
fn only_old_cards_that_are_not_all_peers_get_the_warning() {
    assert_eq!(zero_copy_warning(1, |_, _| false, |_| false), None);
    assert_eq!(zero_copy_warning(4, |_, _| true, |_| false), None);
    assert_eq!(zero_copy_warning(4, |_, _| false, |_| true), None);
    let warning = zero_copy_warning(4, |a, b| a / 2 == b / 2, |card| card > 0).unwrap();
    for part in [
        "GPUs 0 and 2",
        "CUDA_VISIBLE_DEVICES",
        "CUDA_MANAGED_FORCE_DEVICE_ALLOC",
    ] {
        assert!(warning.contains(part), "{warning}");
    }
}
