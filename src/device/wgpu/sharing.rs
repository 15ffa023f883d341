//! Lending buffers to code that draws with wgpu.

use super::adapter;
use crate::device::{Device, Storage};

impl Storage {
    /// The wgpu buffer behind it, on that back end.
    pub(crate) fn as_wgpu(&self) -> Option<&wgpu::Buffer> {
        self.handle.get().ok()
    }
}

impl Device {
    /// What to ask of an adapter for a device to give to [`Device::from_wgpu`].
    pub(crate) fn wgpu_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        adapter::descriptor(adapter)
    }
}
