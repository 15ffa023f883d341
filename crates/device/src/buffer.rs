//! Typed device memory.

use std::marker::PhantomData;
use std::ops::Range;

use super::driver::{Handle, Transfer};
use super::{Device, Element, Precision};
use crate::{Error, Result};

/// A buffer without its type, as a launch binds it.
#[derive(Clone)]
pub struct Storage {
    pub(crate) device: Device,
    pub(crate) handle: Handle,
    pub(crate) label: String,
    pub(crate) bytes: u64,
}

/// An array of `T` on a device.
pub struct Buffer<T> {
    storage: Storage,
    precision: Precision,
    element: PhantomData<fn() -> T>,
}

/// Values on their way to the host.
pub struct Read<T> {
    transfer: Box<dyn Transfer>,
    precision: Precision,
    element: PhantomData<fn() -> T>,
}

impl Device {
    /// `len` zeroed elements, whose `real` members have the given precision.
    #[doc(hidden)]
    pub fn buffer<T: Element>(
        &self,
        label: &str,
        len: usize,
        precision: Precision,
    ) -> Result<Buffer<T>> {
        self.buffer_on(None, label, len, precision)
    }

    /// On a multi-device, the buffer lies on one rank, or else each has a copy of it.
    #[doc(hidden)]
    pub fn buffer_on<T: Element>(
        &self,
        rank: Option<usize>,
        label: &str,
        len: usize,
        precision: Precision,
    ) -> Result<Buffer<T>> {
        let bytes = (len as u64).saturating_mul(T::size(precision) as u64);
        let largest = self.info().limits.binding_bytes;
        if bytes == 0 || bytes > largest {
            return Err(Error::Kernel(format!(
                "buffer `{label}` would hold {bytes} bytes, and {} allows 4 to {largest}",
                self.info().name
            )));
        }
        Ok(Buffer {
            storage: Storage {
                device: self.clone(),
                handle: match rank {
                    Some(rank) => self.driver.allocate_on(rank, label, bytes)?,
                    None => self.driver.allocate(label, bytes)?,
                },
                label: label.to_owned(),
                bytes,
            },
            precision,
            element: PhantomData,
        })
    }
}

impl<T: Element> Buffer<T> {
    pub fn len(&self) -> usize {
        (self.storage.bytes / T::size(self.precision) as u64) as usize
    }

    pub fn bytes(&self) -> u64 {
        self.storage.bytes
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Another handle on the same memory.
    pub fn alias(&self) -> Self {
        Self {
            storage: self.storage.clone(),
            ..*self
        }
    }

    /// Overwrites the elements from `start` on, after the work asked for so far.
    pub fn write(&self, start: usize, values: &[T::Value]) -> Result<()> {
        self.write_repeated(start, values, 1)
    }

    /// As `write`, of so many copies of the values, which pass through the host only once.
    pub fn write_repeated(&self, start: usize, values: &[T::Value], times: usize) -> Result<()> {
        let length = values.len().saturating_mul(times);
        let range = self.byte_range(start..start.saturating_add(length))?;
        if range.is_empty() {
            return Ok(());
        }
        let bytes = T::to_bytes(values, self.precision);
        let Storage { device, handle, .. } = &self.storage;
        (device.driver).write_repeated(handle, range.start, &bytes, times as u64)
    }

    /// Starts to read elements as they will be after the work asked for so far.
    pub fn read(&self, elements: Range<usize>) -> Result<Read<T>> {
        let range = self.byte_range(elements)?;
        let Storage { device, handle, .. } = &self.storage;
        Ok(Read {
            transfer: if range.is_empty() {
                Box::new(Vec::new())
            } else {
                device.driver.read(handle, range)?
            },
            precision: self.precision,
            element: PhantomData,
        })
    }

    pub fn read_all(&self) -> Result<Read<T>> {
        self.read(0..self.len())
    }

    pub(crate) fn byte_range(&self, elements: Range<usize>) -> Result<Range<u64>> {
        if elements.start > elements.end || elements.end > self.len() {
            return Err(Error::Kernel(format!(
                "elements {elements:?} lie outside buffer `{}`, which has {}",
                self.storage.label,
                self.len()
            )));
        }
        let size = T::size(self.precision) as u64;
        Ok(elements.start as u64 * size..elements.end as u64 * size)
    }
}

impl<T: Element> Read<T> {
    /// Whether `wait` would return at once.
    pub fn is_ready(&mut self) -> Result<bool> {
        self.transfer.is_ready()
    }

    /// As `wait`, for a reader that decodes the values a few at a time.
    #[doc(hidden)]
    pub fn wait_for_bytes(self) -> Result<Vec<u8>> {
        self.transfer.wait()
    }

    pub fn wait(self) -> Result<Vec<T::Value>> {
        let bytes = self.transfer.wait()?;
        let elements = bytes.chunks_exact(T::size(self.precision));
        Ok(elements.map(|at| T::decode(self.precision, at)).collect())
    }
}
