//! The contract that a back end fulfils.
//!
//! Work runs in the order in which it was asked for. `Device` has checked every range, binding and
//! limit before a call arrives here, and every offset and length is a multiple of four bytes.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use marsilea_shader::Program;
use serde::{Deserialize, Serialize};

use super::{CudaSource, DeviceInfo};
#[cfg(not(target_arch = "wasm32"))]
use crate::sensors::Reading;
use crate::{Error, Result};

/// A back end's own buffer, kernel or recording, freed when the last handle goes.
#[derive(Clone)]
pub(crate) struct Handle(Arc<dyn Any + Send + Sync>);

impl Handle {
    pub fn new(resource: impl Any + Send + Sync) -> Self {
        Self(Arc::new(resource))
    }

    pub fn get<T: Any>(&self) -> Result<&T> {
        let foreign = || Error::Kernel("a resource belongs to another back end".to_owned());
        self.0.downcast_ref().ok_or_else(foreign)
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// One entry of a recording. `R` refers to a kernel or a buffer: a handle, or in a message to
/// another rank its number.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Work<R = Handle> {
    pub operation: Operation<R>,
    /// Whether it may run at the same time as the entries before it, back to and including the
    /// last one that is not concurrent.
    pub concurrent: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Operation<R = Handle> {
    Launch(KernelLaunch<R>),
    Copy(BufferCopy<R>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct KernelLaunch<R = Handle> {
    pub kernel: R,
    /// The value of the kernel's `var<uniform>`; empty if it has none.
    pub parameters: Vec<u8>,
    /// One for each storage binding, in order. None that is written appears twice.
    pub buffers: Vec<R>,
    /// None of them is zero.
    pub workgroups: [u32; 3],
}

/// A copy between two different buffers. `bytes` is not zero.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BufferCopy<R = Handle> {
    pub from: R,
    pub from_offset: u64,
    pub to: R,
    pub to_offset: u64,
    pub bytes: u64,
}

impl<R> Work<R> {
    /// Work that waits for all that comes before it.
    pub fn serial(operation: Operation<R>) -> Self {
        Self {
            operation,
            concurrent: false,
        }
    }

    /// The same work, with each kernel and buffer replaced by what `convert` gives for it.
    pub fn map_resources<S>(&self, convert: impl Fn(&R) -> Result<S>) -> Result<Work<S>> {
        let operation = match &self.operation {
            Operation::Launch(launch) => Operation::Launch(KernelLaunch {
                kernel: convert(&launch.kernel)?,
                parameters: launch.parameters.clone(),
                buffers: launch.buffers.iter().map(convert).collect::<Result<_>>()?,
                workgroups: launch.workgroups,
            }),
            Operation::Copy(copy) => Operation::Copy(BufferCopy {
                from: convert(&copy.from)?,
                from_offset: copy.from_offset,
                to: convert(&copy.to)?,
                to_offset: copy.to_offset,
                bytes: copy.bytes,
            }),
        };
        Ok(Work {
            operation,
            concurrent: self.concurrent,
        })
    }
}

pub(crate) trait Driver: Any + Send + Sync {
    fn info(&self) -> &DeviceInfo;

    fn warning(&self) -> Option<&str> {
        None
    }

    /// The bytes that could be allocated now, where the device tells.
    fn free_memory(&self) -> Option<u64>;

    /// On the PCI bus, where a GPU tells.
    #[cfg(not(target_arch = "wasm32"))]
    fn address(&self) -> Option<String> {
        None
    }

    /// One for each rank.
    #[cfg(not(target_arch = "wasm32"))]
    fn readings(&self) -> Vec<Reading> {
        vec![Reading::at(self.address())]
    }

    /// A buffer of zeros. `bytes` is not zero.
    fn allocate(&self, label: &str, bytes: u64) -> Result<Handle>;

    /// A buffer on one rank of a multi-device. Any other device has only one place for it.
    fn allocate_on(&self, _rank: usize, label: &str, bytes: u64) -> Result<Handle> {
        self.allocate(label, bytes)
    }

    fn write(&self, buffer: &Handle, offset: u64, bytes: &[u8]) -> Result<()>;

    /// Writes the bytes so many times, one after another.
    fn write_repeated(&self, buffer: &Handle, offset: u64, bytes: &[u8], times: u64) -> Result<()> {
        (0..times)
            .try_for_each(|time| self.write(buffer, offset + time * bytes.len() as u64, bytes))
    }

    /// Starts to read, without waiting, what the buffer holds after the work asked for so far.
    fn read(&self, buffer: &Handle, bytes: Range<u64>) -> Result<Box<dyn Transfer>>;

    fn compile(&self, program: &Program) -> Result<Handle>;

    fn compile_cuda(&self, source: &CudaSource) -> Result<Handle> {
        let name = source.name;
        Err(Error::NoDevice(format!(
            "{name} is CUDA C, which takes a single device on the CUDA back end"
        )))
    }

    /// Prepares work to be submitted any number of times. The result keeps its resources alive.
    fn record(&self, work: &[Work]) -> Result<Handle>;

    /// Starts a recording, without waiting where the device runs apart from the host.
    fn submit(&self, recording: &Handle) -> Result<()>;

    /// Starts work that is wanted once.
    fn run(&self, work: &[Work]) -> Result<()> {
        self.submit(&self.record(work)?)
    }

    /// Runs a recording to its end, and gives the seconds that each entry took on the device.
    /// Called only where `DeviceInfo::timestamps` is set.
    fn time(&self, recording: &Handle) -> Result<Vec<f64>>;

    /// Waits for all work.
    fn finish(&self) -> Result<()>;
}

/// A read on its way to the host.
pub(crate) trait Transfer: Send {
    /// Whether `wait` would return at once.
    fn is_ready(&mut self) -> Result<bool>;

    /// Waits for this read, and not for work that was asked for after it.
    fn wait(self: Box<Self>) -> Result<Vec<u8>>;
}

/// A read that is complete.
impl Transfer for Vec<u8> {
    fn is_ready(&mut self) -> Result<bool> {
        Ok(true)
    }

    fn wait(self: Box<Self>) -> Result<Vec<u8>> {
        Ok(*self)
    }
}

/// A device that was found and can be opened.
pub(crate) struct Candidate {
    pub info: DeviceInfo,
    pub open: Box<dyn FnOnce() -> Result<Arc<dyn Driver>>>,
}

/// A back end's devices, or the sentence that says why it has none.
pub(crate) type Found = std::result::Result<Vec<Candidate>, String>;
