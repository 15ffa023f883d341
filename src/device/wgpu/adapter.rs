//! Finding and opening adapters.

use std::sync::Arc;

use wgpu::Features;

use super::{WgpuDriver, memory};
use crate::device::driver::{Candidate, Driver, Found};
use crate::device::info::Limits;
use crate::device::{Backend, DeviceInfo, DeviceKind};
use crate::{Error, Result};

const WANTED: Features = Features::SHADER_F64
    .union(Features::SHADER_INT64)
    .union(Features::TIMESTAMP_QUERY)
    .union(Features::SUBGROUP);

pub(in crate::device) fn find() -> Found {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(descriptor.with_env());
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    if adapters.is_empty() {
        return Err("no Vulkan, Metal or DirectX 12 adapter was found; \
            install the GPU's driver and, on Linux, the Vulkan loader (libvulkan1)"
            .to_owned());
    }
    let candidate = |adapter: wgpu::Adapter| Candidate {
        info: describe(
            &adapter.get_info(),
            adapter.features(),
            &adapter.limits(),
            memory::of_adapter(&adapter).map(|memory| memory.total),
        ),
        open: Box::new(move || open(&adapter)),
    };
    Ok(adapters.into_iter().map(candidate).collect())
}

pub(super) fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("marsilea"),
        required_features: adapter.features() & WANTED,
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    }
}

fn open(adapter: &wgpu::Adapter) -> Result<Arc<dyn Driver>> {
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor(adapter)))
        .map_err(|error| {
            let name = adapter.get_info().name;
            Error::NoDevice(format!("{name} could not be opened: {error}"))
        })?;
    let driver = WgpuDriver::new(device, queue);
    let lost = Arc::clone(&driver.link.lost);
    driver.link.device.set_device_lost_callback(move |_, why| {
        lost.get_or_init(|| format!("it was lost ({why})"));
    });
    Ok(Arc::new(driver))
}

pub(super) fn describe(
    adapter: &wgpu::AdapterInfo,
    features: Features,
    limits: &wgpu::Limits,
    memory: Option<u64>,
) -> DeviceInfo {
    let driver = format!(
        "{:?}, {} {}",
        adapter.backend, adapter.driver, adapter.driver_info
    );
    DeviceInfo {
        backend: Backend::Wgpu,
        name: adapter.name.clone(),
        kind: match adapter.device_type {
            wgpu::DeviceType::DiscreteGpu => DeviceKind::DiscreteGpu,
            wgpu::DeviceType::Cpu => DeviceKind::Software,
            _ => DeviceKind::IntegratedGpu,
        },
        driver: driver.trim_end_matches([' ', ',']).to_owned(),
        memory,
        f64: features.contains(Features::SHADER_F64),
        // WGSL lets a driver reassociate and contract.
        exact_arithmetic: false,
        // Metal gives zero for the timestamps of an empty pass, and on macOS 26 for others too.
        timestamps: features.contains(Features::TIMESTAMP_QUERY)
            && adapter.backend != wgpu::Backend::Metal,
        members: 1,
        limits: Limits {
            binding_bytes: limits
                .max_storage_buffer_binding_size
                .min(limits.max_buffer_size),
            workgroup_invocations: limits.max_compute_invocations_per_workgroup,
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            workgroups: [limits.max_compute_workgroups_per_dimension; 3],
            // Our kernels count on WebGPU's least size, and Vulkan allows smaller ones.
            subgroups: features.contains(Features::SUBGROUP)
                && adapter.subgroup_min_size >= wgpu::MINIMUM_SUBGROUP_MIN_SIZE,
            precompiled: false,
            multiprocessors: None,
        },
    }
}
