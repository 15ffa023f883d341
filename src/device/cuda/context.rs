//! A card's context, its one stream, events, and the driver's errors.

use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use super::sys::{self, CUresult};
use crate::{Error, Result};

/// The driver's words for a status, if it is a failure.
pub(super) fn failure(status: CUresult) -> Option<String> {
    if status == sys::CUDA_SUCCESS {
        return None;
    }
    let mut text = null();
    // SAFETY: the driver leaves `text` null or points it at a static C string.
    let words = unsafe {
        sys::cuGetErrorString(status, &mut text);
        (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy())
    };
    let words = words.unwrap_or("no description".into());
    Some(format!("CUDA error {}, {words}", status.0))
}

pub(super) fn check(status: CUresult) -> Result<()> {
    failure(status).map_or(Ok(()), |cause| Err(Error::Device(cause)))
}

pub(super) struct Context {
    pub device: sys::CUdevice,
    pub raw: sys::CUcontext,
    stream: sys::CUstream,
}

// SAFETY: the driver's contexts and streams may be used from any thread, and `enter` binds the
// context to the calling one.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// Shares the primary context, as other CUDA libraries in the process do.
    pub fn new(device: sys::CUdevice) -> Result<Self> {
        let mut raw = null_mut();
        // SAFETY: the driver gave us `device`, and writes only to `raw`.
        check(unsafe { sys::cuDevicePrimaryCtxRetain(&mut raw, device) })?;
        let stream = null_mut();
        let mut context = Self {
            device,
            raw,
            stream,
        };
        context.enter()?;
        let flags = sys::CU_STREAM_NON_BLOCKING;
        // SAFETY: the context is current, and the driver writes only to `stream`.
        check(unsafe { sys::cuStreamCreate(&mut context.stream, flags) })?;
        Ok(context)
    }

    /// Makes the context current on this thread, as nearly every call needs, and gives the stream.
    pub fn enter(&self) -> Result<sys::CUstream> {
        // SAFETY: the context is retained until `self` is dropped.
        check(unsafe { sys::cuCtxSetCurrent(self.raw) })?;
        Ok(self.stream)
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the stream lives as long as `self`.
        check(unsafe { sys::cuStreamSynchronize(self.enter()?) })
    }

    /// Frees something that work in flight may still use. A failure has nobody to go to, and the
    /// next call that can report one will.
    pub fn free_when_idle(&self, free: impl FnOnce() -> CUresult) {
        drop(self.finish());
        free();
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if !self.stream.is_null() {
            // SAFETY: every user of the stream holds the context, so none is left.
            self.free_when_idle(|| unsafe { sys::cuStreamDestroy_v2(self.stream) });
        }
        // SAFETY: this undoes the retain in `new`.
        unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}

/// A place in the stream.
pub(super) struct Event {
    context: Arc<Context>,
    raw: sys::CUevent,
}

// SAFETY: events may be used from any thread.
unsafe impl Send for Event {}

impl Event {
    /// It counts as reached until it is first placed.
    pub fn new(context: &Arc<Context>, flags: u32) -> Result<Self> {
        let mut raw = null_mut();
        context.enter()?;
        // SAFETY: the context is current, and the driver writes only to `raw`.
        check(unsafe { sys::cuEventCreate(&mut raw, flags) })?;
        let context = Arc::clone(context);
        Ok(Self { context, raw })
    }

    /// Moves it behind the work asked for so far.
    pub fn place(&self) -> Result<()> {
        // SAFETY: the event and the stream are alive, and of one context.
        check(unsafe { sys::cuEventRecord(self.raw, self.context.enter()?) })
    }

    pub fn is_reached(&self) -> Result<bool> {
        self.context.enter()?;
        // SAFETY: the event is alive.
        match unsafe { sys::cuEventQuery(self.raw) } {
            sys::CUDA_ERROR_NOT_READY => Ok(false),
            status => check(status).map(|()| true),
        }
    }

    pub fn wait(&self) -> Result<()> {
        self.context.enter()?;
        // SAFETY: the event is alive.
        check(unsafe { sys::cuEventSynchronize(self.raw) })
    }

    pub fn seconds_since(&self, earlier: &Self) -> Result<f64> {
        self.wait()?;
        let mut milliseconds = 0.0;
        // SAFETY: both events are alive, and the driver writes only to `milliseconds`.
        check(unsafe { sys::cuEventElapsedTime(&mut milliseconds, earlier.raw, self.raw) })?;
        Ok(f64::from(milliseconds) * 1e-3)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        drop(self.context.enter());
        // SAFETY: the driver keeps an event that is still in the stream until it is reached.
        unsafe { sys::cuEventDestroy_v2(self.raw) };
    }
}
