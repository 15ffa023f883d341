//! Values on their way from the device, for a host that cannot wait.

use std::ops::Range;

use marsilea_device::{Buffer, Element, Read};

use crate::Result;

pub(crate) struct Arrival<T: Element> {
    read: Option<Read<T>>,
    /// Empty until they have arrived.
    pub values: Vec<T::Value>,
}

impl<T: Element> Arrival<T> {
    pub fn nothing() -> Self {
        let (read, values) = (None, Vec::new());
        Self { read, values }
    }

    pub fn of(buffer: &Buffer<T>, elements: Range<usize>) -> Result<Self> {
        let (read, values) = (Some(buffer.read(elements)?), Vec::new());
        Ok(Self { read, values })
    }

    pub fn has_arrived(&mut self) -> Result<bool> {
        let is_ready = self.read.as_mut().map_or(Ok(true), Read::is_ready)?;
        if let Some(read) = self.read.take_if(|_| is_ready) {
            self.values = read.wait()?;
        }
        Ok(is_ready)
    }
}
