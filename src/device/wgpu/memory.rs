//! How much memory an adapter has. wgpu does not say, so Vulkan is asked directly.

use crate::device::host;

/// In bytes.
pub(super) struct Memory {
    pub total: u64,
    pub free: u64,
}

pub(super) fn of_adapter(adapter: &wgpu::Adapter) -> Option<Memory> {
    of_host(&adapter.get_info()).or_else(|| vulkan::of_adapter(adapter))
}

pub(super) fn of_device(device: &wgpu::Device) -> Option<Memory> {
    of_host(&device.adapter_info()).or_else(|| vulkan::of_device(device))
}

/// For adapters with no memory of their own.
fn of_host(adapter: &wgpu::AdapterInfo) -> Option<Memory> {
    use wgpu::DeviceType::{Cpu, IntegratedGpu};
    if !matches!(adapter.device_type, Cpu | IntegratedGpu) {
        return None;
    }
    host::memory().map(|(total, free)| Memory { total, free })
}

#[cfg(any(target_os = "linux", target_os = "windows"))]
mod vulkan {
    use ash::vk;
    use wgpu::hal::api::Vulkan;
    use wgpu::hal::vulkan::InstanceShared;

    use super::Memory;

    pub fn of_adapter(adapter: &wgpu::Adapter) -> Option<Memory> {
        // SAFETY: the adapter is only queried, and not destroyed.
        let adapter = unsafe { adapter.as_hal::<Vulkan>() }?;
        largest_heap(adapter.shared_instance(), adapter.raw_physical_device())
    }

    pub fn of_device(device: &wgpu::Device) -> Option<Memory> {
        // SAFETY: the device is only queried, and not destroyed.
        let device = unsafe { device.as_hal::<Vulkan>() }?;
        largest_heap(device.shared_instance(), device.raw_physical_device())
    }

    fn largest_heap(shared: &InstanceShared, physical: vk::PhysicalDevice) -> Option<Memory> {
        let instance = shared.raw_instance();
        // SAFETY: `physical` belongs to `instance`, which the caller keeps alive.
        let extensions =
            unsafe { instance.enumerate_device_extension_properties(physical) }.ok()?;
        let has_budget = shared.instance_api_version() >= vk::API_VERSION_1_1
            && extensions
                .iter()
                .any(|each| each.extension_name_as_c_str() == Ok(ash::ext::memory_budget::NAME));

        let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let properties = if has_budget {
            let mut chain = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
            // SAFETY: as above, and both the call and the chained struct were found to exist.
            unsafe { instance.get_physical_device_memory_properties2(physical, &mut chain) };
            chain.memory_properties
        } else {
            // SAFETY: as above.
            unsafe { instance.get_physical_device_memory_properties(physical) }
        };

        let (index, heap) = (properties.memory_heaps_as_slice().iter().enumerate())
            .filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL))
            .max_by_key(|(_, heap)| heap.size)?;
        let left = budget.heap_budget[index].saturating_sub(budget.heap_usage[index]);
        Some(Memory {
            total: heap.size,
            free: if has_budget { left } else { heap.size },
        })
    }
}

#[cfg(not(any(target_os = "linux", target_os = "windows")))]
mod vulkan {
    use super::Memory;

    pub fn of_adapter(_: &wgpu::Adapter) -> Option<Memory> {
        None
    }

    pub fn of_device(_: &wgpu::Device) -> Option<Memory> {
        None
    }
}
