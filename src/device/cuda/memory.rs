//! Buffers, in device memory or in managed memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::context::{Context, check};
use super::sys;
use crate::{Error, Result};

pub(super) struct Allocator {
    context: Arc<Context>,
    /// The managed bytes that may still be handed out. The driver itself sets no bound, and a card
    /// that is given more than it has can hang.
    managed_allowance: Option<Arc<AtomicU64>>,
}

pub(super) struct Allocation {
    context: Arc<Context>,
    managed_allowance: Option<Arc<AtomicU64>>,
    pub address: sys::CUdeviceptr,
    pub bytes: u64,
}

impl Allocator {
    pub fn new(context: &Arc<Context>, managed: bool) -> Result<Self> {
        let mut allocator = Self {
            context: Arc::clone(context),
            managed_allowance: None,
        };
        if managed {
            allocator.managed_allowance = Some(Arc::new(allocator.free_bytes()?.into()));
        }
        Ok(allocator)
    }

    pub fn free_bytes(&self) -> Result<u64> {
        let (mut free, mut total) = (0, 0);
        self.context.enter()?;
        // SAFETY: the context is current, and the driver writes only to the two counts.
        check(unsafe { sys::cuMemGetInfo_v2(&mut free, &mut total) })?;
        let allowance = self.managed_allowance.as_ref();
        Ok(allowance
            .map_or(u64::MAX, |left| left.load(Relaxed))
            .min(free as u64))
    }

    pub fn allocate(&self, bytes: u64, card: &str) -> Result<Allocation> {
        let stream = self.context.enter()?;
        let mut address = 0;
        let status = match self.managed_allowance {
            // SAFETY: the context is current, and the driver writes only to `address`.
            None => unsafe { sys::cuMemAlloc_v2(&mut address, bytes as usize) },
            Some(_) if bytes > self.free_bytes()? => sys::CUDA_ERROR_OUT_OF_MEMORY,
            // SAFETY: as above.
            Some(_) => unsafe {
                let flags = sys::CU_MEM_ATTACH_GLOBAL;
                sys::cuMemAllocManaged(&mut address, bytes as usize, flags)
            },
        };
        if status == sys::CUDA_ERROR_OUT_OF_MEMORY {
            return Err(Error::OutOfMemory {
                device: card.to_owned(),
                needed: bytes,
                available: self.free_bytes().ok(),
            });
        }
        check(status)?;
        let allocation = Allocation {
            context: Arc::clone(&self.context),
            managed_allowance: self.managed_allowance.clone(),
            address,
            bytes,
        };
        if let Some(allowance) = &self.managed_allowance {
            allowance.update(Relaxed, Relaxed, |left| left.saturating_sub(bytes));
            // Spares the card a fault for each page. Cards before Pascal refuse, and need none.
            // SAFETY: the range is this allocation.
            unsafe {
                sys::cuMemPrefetchAsync(address, bytes as usize, self.context.device, stream)
            };
        }
        // SAFETY: the range is this allocation, which is not freed while the stream is busy.
        check(unsafe { sys::cuMemsetD32Async(address, 0, bytes as usize / 4, stream) })?;
        Ok(allocation)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: recordings hold their buffers, so only work in flight could still use this one.
        (self.context).free_when_idle(|| unsafe { sys::cuMemFree_v2(self.address) });
        if let Some(allowance) = &self.managed_allowance {
            allowance.fetch_add(self.bytes, Relaxed);
        }
    }
}
