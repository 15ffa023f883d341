//! The device contract, on one wgpu device.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use marsilea_base::lock;
use marsilea_shader::Program;
use marsilea_shader::native::Exactness;

use super::describe::describe;
use super::handles::{Handles, device_error};
use super::recording::{Pipeline, Steps};
use super::{memory, pipeline};
use crate::driver::{Driver, Handle, Transfer, Work};
use crate::{Device, DeviceInfo, Error, Result};

/// Uploads wait in staging memory until the device has taken them; this bounds that memory.
const MAX_STAGED_BYTES: usize = 64 << 20;

pub(super) struct WgpuDriver {
    pub handles: Handles,
    pub info: DeviceInfo,
    staged_bytes: Mutex<usize>,
    /// The settings that make it exact in f64 and in f32, once tested. Nothing if none do.
    pub exactness: [OnceLock<Option<Exactness>>; 2],
}

impl Device {
    /// Computes on a wgpu device that the caller already has, within the features and limits that
    /// it was created with. f64 needs [`wgpu::Features::SHADER_F64`].
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self::of(Arc::new(WgpuDriver::new(device, queue)))
    }
}

impl WgpuDriver {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let memory = memory::of_device(&device).map(|memory| memory.total);
        let (features, limits) = (device.features(), device.limits());
        Self {
            info: describe(&device.adapter_info(), features, &limits, memory),
            staged_bytes: Mutex::new(0),
            exactness: Default::default(),
            handles: Handles {
                device,
                queue,
                lost: Arc::default(),
            },
        }
    }

    pub fn build(
        &self,
        program: &Program,
        make: impl FnOnce(&wgpu::Device) -> Pipeline,
    ) -> Result<Handle> {
        let pipeline = self.handles.catch(|| make(&self.handles.device));
        let name = &program.source.name;
        let failed = |error| Error::Kernel(format!("{name} does not compile: {error}"));
        pipeline.map(Handle::new).map_err(failed)
    }
}

impl Driver for WgpuDriver {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_memory(&self) -> Option<u64> {
        memory::of_device(&self.handles.device).map(|memory| memory.free)
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn address(&self) -> Option<String> {
        let adapter = self.handles.device.adapter_info();
        let is_card = self.info.kind == crate::DeviceKind::DiscreteGpu;
        (is_card && super::visibility::has_address(&adapter)).then_some(adapter.device_pci_bus_id)
    }

    fn allocate(&self, label: &str, bytes: u64) -> Result<Handle> {
        use wgpu::BufferUsages as Usage;
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes,
            usage: Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
            mapped_at_creation: false,
        };
        let buffer = self.handles.catch(|| {
            let buffer = self.handles.device.create_buffer(&descriptor);
            // wgpu would otherwise zero it at its first use, inside the caller's timed loop.
            self.handles
                .submit(|encoder| encoder.clear_buffer(&buffer, 0, None));
            buffer
        });
        buffer.map(Handle::new).map_err(|error| match error {
            wgpu::Error::OutOfMemory { .. } => {
                Error::out_of_memory(&self.info.name, bytes, self.free_memory())
            }
            other => device_error(other),
        })
    }

    fn write(&self, buffer: &Handle, offset: u64, bytes: &[u8]) -> Result<()> {
        let buffer: &wgpu::Buffer = buffer.get()?;
        let queue = &self.handles.queue;
        self.handles
            .guard(|| queue.write_buffer(buffer, offset, bytes))?;
        let mut staged = lock(&self.staged_bytes);
        *staged += bytes.len();
        if *staged > MAX_STAGED_BYTES {
            *staged = 0;
            self.finish()?;
        }
        Ok(())
    }

    fn read(&self, buffer: &Handle, bytes: Range<u64>) -> Result<Box<dyn Transfer>> {
        Ok(Box::new(self.handles.download(buffer.get()?, bytes)?))
    }

    fn compile(&self, program: &Program) -> Result<Handle> {
        let is_vulkan = self.handles.device.adapter_info().backend == wgpu::Backend::Vulkan;
        let pins = is_vulkan && program.source.trusted && program.source.pins_loads();
        let pinned = pins
            .then(|| pipeline::with_pinned_loads(program))
            .transpose()?;
        let program = pinned.as_ref().unwrap_or(program);
        if program.source.is_exact() {
            return self.compile_exact(program, &self.exactness(program)?);
        }
        self.build(program, |device| pipeline::of_wgsl(device, program))
    }

    fn record(&self, work: &[Work]) -> Result<Handle> {
        let steps = self
            .handles
            .guard(|| Steps::new(&self.handles.device, work))??;
        Ok(Handle::new(steps))
    }

    fn submit(&self, recording: &Handle) -> Result<()> {
        let steps: &Steps = recording.get()?;
        self.handles.guard(|| {
            self.handles.submit(|encoder| steps.encode(encoder));
        })
    }

    fn time(&self, recording: &Handle) -> Result<Vec<f64>> {
        recording.get::<Steps>()?.time(&self.handles)
    }

    fn finish(&self) -> Result<()> {
        // Writes start only with a submission.
        self.handles.guard(|| self.handles.queue.submit([]))?;
        self.handles.poll(wgpu::PollType::wait_indefinitely())
    }
}
