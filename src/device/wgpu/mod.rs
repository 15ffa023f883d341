//! The wgpu back end: WGSL as it is, on Vulkan, Metal or DirectX 12.

mod adapter;
mod memory;
mod recording;
mod sharing;
#[cfg(test)]
mod tests;
mod transfer;

use std::borrow::Cow;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(super) use adapter::find;

use super::driver::{Driver, Handle, Transfer, Work};
use super::{Device, DeviceInfo};
use crate::shader::{Access, Program, Source};
use crate::{Error, Result};
use recording::{Pipeline, Steps};

/// Uploads wait in staging memory until the device has taken them; this bounds that memory.
const MAX_STAGED_BYTES: usize = 64 << 20;

struct WgpuDriver {
    link: Link,
    info: DeviceInfo,
    staged_bytes: Mutex<usize>,
}

/// What both the driver and its reads need in order to reach the device.
#[derive(Clone)]
struct Link {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Why the device was lost, if we own it and it was.
    lost: Arc<OnceLock<String>>,
}

impl Device {
    /// Computes on a wgpu device that the caller already has, within the features and limits that
    /// it was created with. f64 needs [`wgpu::Features::SHADER_F64`].
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            driver: Arc::new(WgpuDriver::new(device, queue)),
        }
    }
}

impl WgpuDriver {
    fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let memory = memory::of_device(&device).map(|memory| memory.total);
        let (features, limits) = (device.features(), device.limits());
        Self {
            info: adapter::describe(&device.adapter_info(), features, &limits, memory),
            staged_bytes: Mutex::new(0),
            link: Link {
                device,
                queue,
                lost: Arc::default(),
            },
        }
    }
}

impl Link {
    /// Runs wgpu calls, and returns their errors in place of wgpu's panic.
    fn catch<T>(&self, calls: impl FnOnce() -> T) -> std::result::Result<T, wgpu::Error> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        // A browser reports errors only later, to the handler of whoever made the device.
        if cfg!(target_arch = "wasm32") {
            return Ok(calls());
        }
        let scopes = [Validation, Internal, OutOfMemory].map(|of| self.device.push_error_scope(of));
        let value = calls();
        // Scopes close innermost first, so exhausted memory is reported before what it caused.
        let mut first = None;
        for scope in scopes.into_iter().rev() {
            first = first.or(pollster::block_on(scope.pop()));
        }
        first.map_or(Ok(value), Err)
    }

    fn guard<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        let result = self.catch(calls);
        match self.lost.get() {
            Some(reason) => Err(Error::Device(reason.clone())),
            None => result.map_err(device_error),
        }
    }

    fn poll(&self, until: wgpu::PollType) -> Result<()> {
        // wgpu passes over the error scopes here, and panics if the driver has lost the device.
        let poll = AssertUnwindSafe(|| self.device.poll(until));
        let status = self.guard(|| catch_unwind(poll))?;
        let status = status.map_err(|_| device_error("it was lost"))?;
        status.map(drop).map_err(device_error)
    }

    fn submit(&self, encode: impl FnOnce(&mut wgpu::CommandEncoder)) -> wgpu::SubmissionIndex {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encode(&mut encoder);
        self.queue.submit([encoder.finish()])
    }
}

fn device_error(error: impl std::fmt::Display) -> Error {
    Error::Device(error.to_string())
}

impl Driver for WgpuDriver {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_memory(&self) -> Option<u64> {
        memory::of_device(&self.link.device).map(|memory| memory.free)
    }

    fn allocate(&self, label: &str, bytes: u64) -> Result<Handle> {
        use wgpu::BufferUsages as Usage;
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes,
            usage: Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
            mapped_at_creation: false,
        };
        let buffer = self.link.catch(|| {
            let buffer = self.link.device.create_buffer(&descriptor);
            // wgpu would otherwise zero it at its first use, inside somebody's timed loop.
            self.link
                .submit(|encoder| encoder.clear_buffer(&buffer, 0, None));
            buffer
        });
        buffer.map(Handle::new).map_err(|error| match error {
            wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory {
                device: self.info.name.clone(),
                needed: bytes,
                available: self.free_memory(),
            },
            other => device_error(other),
        })
    }

    fn write(&self, buffer: &Handle, offset: u64, bytes: &[u8]) -> Result<()> {
        let buffer: &wgpu::Buffer = buffer.get()?;
        let queue = &self.link.queue;
        self.link
            .guard(|| queue.write_buffer(buffer, offset, bytes))?;
        let mut staged = self
            .staged_bytes
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *staged += bytes.len();
        if *staged > MAX_STAGED_BYTES {
            *staged = 0;
            self.finish()?;
        }
        Ok(())
    }

    fn read(&self, buffer: &Handle, bytes: Range<u64>) -> Result<Box<dyn Transfer>> {
        Ok(Box::new(self.link.download(buffer.get()?, bytes)?))
    }

    fn compile(&self, program: &Program) -> Result<Handle> {
        let pipeline = self.link.catch(|| compile(&self.link.device, program));
        let name = &program.source.name;
        let failed = |error| Error::Kernel(format!("{name} does not compile: {error}"));
        pipeline.map(Handle::new).map_err(failed)
    }

    fn record(&self, work: &[Work]) -> Result<Handle> {
        let steps = self.link.guard(|| Steps::new(&self.link.device, work))??;
        Ok(Handle::new(steps))
    }

    fn submit(&self, recording: &Handle) -> Result<()> {
        let steps: &Steps = recording.get()?;
        self.link.guard(|| {
            self.link.submit(|encoder| steps.encode(encoder));
        })
    }

    fn time(&self, recording: &Handle) -> Result<Vec<f64>> {
        recording.get::<Steps>()?.time(&self.link)
    }

    fn finish(&self) -> Result<()> {
        // Writes start only with a submission.
        self.link.guard(|| self.link.queue.submit([]))?;
        self.link.poll(wgpu::PollType::wait_indefinitely())
    }
}

/// A kernel's text, with a quicker f64 reciprocal if the device can run that.
fn text_for<'a>(device: &wgpu::Device, source: &'a Source) -> Cow<'a, str> {
    const DEFINITION: &str = "fn reciprocal(";
    let has_one = source.text.contains("alias real = f64;") && source.text.contains(DEFINITION);
    if !(source.trusted && has_one && device.features().contains(wgpu::Features::SHADER_INT64)) {
        return source.text.as_str().into();
    }
    let text = source.text.replace(DEFINITION, "fn unused_reciprocal(");
    (text + include_str!("reciprocal.wgsl")).into()
}

fn compile(device: &wgpu::Device, program: &Program) -> Pipeline {
    let source = &program.source;
    let label = Some(source.name.as_str());
    let descriptor = wgpu::ShaderModuleDescriptor {
        label,
        source: wgpu::ShaderSource::Wgsl(text_for(device, source)),
    };
    let checks = wgpu::ShaderRuntimeChecks {
        bounds_checks: !source.trusted,
        force_loop_bounding: !source.trusted,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: checks are off only for the kernels in `shaders/`, whose loops end and whose indices
    // stay inside the buffers that their own solvers allocate.
    let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };

    // A derived layout would leave out the bindings that this variant does not use.
    let entries: Vec<wgpu::BindGroupLayoutEntry> = program
        .bindings
        .iter()
        .map(|binding| wgpu::BindGroupLayoutEntry {
            binding: binding.number,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: match binding.access {
                    Access::Parameters => wgpu::BufferBindingType::Uniform,
                    access => wgpu::BufferBindingType::Storage {
                        read_only: access == Access::Read,
                    },
                },
                has_dynamic_offset: false,
                min_binding_size: wgpu::BufferSize::new(binding.min_bytes.into()),
            },
            count: None,
        })
        .collect();
    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label,
        entries: &entries,
    });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &[Some(&group)],
        immediate_size: 0,
    });
    let constants: Vec<(&str, f64)> = source
        .overrides
        .iter()
        .map(|(name, value)| (name.as_str(), *value))
        .collect();
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&layout),
        module: &module,
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &constants,
            // Our kernels write workgroup memory before they use it.
            zero_initialize_workgroup_memory: !source.trusted,
        },
        cache: None,
    });
    Pipeline {
        pipeline,
        group,
        bindings: program.bindings.clone(),
    }
}
