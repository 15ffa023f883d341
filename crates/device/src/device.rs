//! The handle on a device, whatever its back end.

use std::fmt;
use std::sync::Arc;

use crate::compiled::KernelCache;
use crate::driver::Driver;
use crate::{DeviceInfo, Error, Result};

/// An open device. Clones share it.
#[derive(Clone)]
pub struct Device {
    /// Dropped before the driver that made them.
    pub(crate) kernels: Arc<KernelCache>,
    pub(crate) driver: Arc<dyn Driver>,
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) cards: Arc<std::sync::OnceLock<Vec<crate::sensors::Card>>>,
}

impl Device {
    pub(crate) fn of(driver: Arc<dyn Driver>) -> Self {
        Self {
            kernels: Arc::default(),
            driver,
            #[cfg(not(target_arch = "wasm32"))]
            cards: Arc::default(),
        }
    }

    /// What it is and what it can do.
    pub fn info(&self) -> &DeviceInfo {
        self.driver.info()
    }

    /// What its user should know before a run, such as why it may be slow.
    pub fn warning(&self) -> Option<&str> {
        self.driver.warning()
    }

    /// Refuses a problem of this many bytes if the device is known not to have them free.
    #[doc(hidden)]
    pub fn require_memory(&self, needed: u64) -> Result<()> {
        match self.free_memory() {
            Some(available) if needed > available => Err(Error::out_of_memory(
                &self.info().name,
                needed,
                Some(available),
            )),
            _ => Ok(()),
        }
    }

    #[doc(hidden)]
    pub fn free_memory(&self) -> Option<u64> {
        self.driver.free_memory()
    }

    /// Waits for all the work asked for so far. A read does that by itself; a timing needs this.
    pub fn finish(&self) -> Result<()> {
        self.driver.finish()
    }

    #[doc(hidden)]
    pub fn require_own(&self, owner: &Self, label: &str) -> Result<()> {
        if Arc::ptr_eq(&self.driver, &owner.driver) {
            return Ok(());
        }
        Err(Error::Kernel(format!("`{label}` is on another device")))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(self.info()).finish()
    }
}
