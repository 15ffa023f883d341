//! The device contract, on one card.

use std::ops::Range;
use std::sync::Arc;

use marsilea_shader::Program;

use super::compiler::Compiler;
use super::context::Context;
use super::graph::{self, Graph};
use super::kernel::Kernel;
use super::managed::managed_memory_warning;
use super::memory::{Allocation, Allocator};
use super::transfer::Staging;
use crate::driver::{Driver, Handle, Transfer, Work};
use crate::{CudaSource, DeviceInfo, Result};

pub(super) struct CudaDriver {
    info: DeviceInfo,
    pub context: Context,
    compiler: Compiler,
    allocator: Allocator,
    staging: Arc<Staging>,
    warning: Option<String>,
}

impl CudaDriver {
    pub fn new(
        context: Context,
        info: DeviceInfo,
        compiler: Compiler,
        managed: bool,
    ) -> Result<Self> {
        Ok(Self {
            warning: managed.then(managed_memory_warning).flatten(),
            allocator: Allocator::new(&context, info.kind, managed)?,
            staging: Arc::new(Staging::new(&context)),
            info,
            context,
            compiler,
        })
    }
}

impl Driver for CudaDriver {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    fn free_memory(&self) -> Option<u64> {
        self.allocator.free_bytes().ok()
    }

    fn address(&self) -> Option<String> {
        super::card::address(self.context.stream.context().cu_device())
    }

    fn allocate(&self, _label: &str, bytes: u64) -> Result<Handle> {
        let allocation = self.allocator.allocate(bytes, &self.info.name)?;
        Ok(Handle::new(allocation))
    }

    fn write(&self, buffer: &Handle, offset: u64, bytes: &[u8]) -> Result<()> {
        self.staging.upload(buffer.get()?, offset, bytes)
    }

    fn write_repeated(&self, buffer: &Handle, offset: u64, bytes: &[u8], times: u64) -> Result<()> {
        self.write(buffer, offset, bytes)?;
        let length = bytes.len() as u64;
        (buffer.get::<Allocation>()?).repeat(offset..offset + length, times * length)
    }

    fn read(&self, buffer: &Handle, bytes: Range<u64>) -> Result<Box<dyn Transfer>> {
        let download = self.staging.download(buffer.get::<Allocation>()?, bytes)?;
        Ok(Box::new(download))
    }

    fn compile(&self, program: &Program) -> Result<Handle> {
        Kernel::new(&self.context, &self.compiler, program).map(Handle::new)
    }

    fn compile_cuda(&self, source: &CudaSource) -> Result<Handle> {
        Kernel::native(&self.context, &self.compiler, source).map(Handle::new)
    }

    fn run(&self, work: &[Work]) -> Result<()> {
        graph::run_once(&self.context, work)
    }

    fn record(&self, work: &[Work]) -> Result<Handle> {
        Graph::new(&self.context, work).map(Handle::new)
    }

    fn submit(&self, recording: &Handle) -> Result<()> {
        recording.get::<Graph>()?.submit()
    }

    fn time(&self, recording: &Handle) -> Result<Vec<f64>> {
        recording.get::<Graph>()?.time()
    }

    fn finish(&self) -> Result<()> {
        self.context.finish()
    }
}
