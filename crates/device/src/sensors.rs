//! Where a device is, and what its driver tells of its clocks, its heat and its energy.

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::Device;

/// What stays the same from one run on a device to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub host: Option<String>,
    /// On the PCI bus.
    pub address: Option<String>,
    /// The release of the kernel's driver.
    pub driver: Option<String>,
    pub power_limit_watts: Option<f64>,
    pub max_clock_mhz: Option<u32>,
    pub max_memory_clock_mhz: Option<u32>,
}

/// A device at one moment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    pub card: Card,
    pub clock_mhz: Option<u32>,
    pub celsius: Option<u32>,
    /// Since the driver was loaded.
    pub joules: Option<f64>,
}

impl Reading {
    /// Of this machine's GPU at an address, or else of the machine.
    pub(crate) fn at(address: Option<String>) -> Self {
        let mut reading = Self::default();
        (reading.card.host, reading.card.address) = (host_name(), address);
        #[cfg(feature = "cuda")]
        crate::cuda::nvml::fill(&mut reading);
        reading
    }
}

impl Device {
    /// One for each piece of hardware, however many ranks share it.
    #[doc(hidden)]
    pub fn readings(&self) -> Vec<Reading> {
        let (mut readings, mut seen) = (self.driver.readings(), std::collections::HashSet::new());
        readings.retain(|it| seen.insert((it.card.host.clone(), it.card.address.clone())));
        readings
    }

    /// Those of the first reading, which takes tens of milliseconds.
    #[doc(hidden)]
    pub fn cards(&self) -> &[Card] {
        (self.cards).get_or_init(|| self.readings().into_iter().map(|it| it.card).collect())
    }
}

pub fn host_name() -> Option<String> {
    System::host_name().ok()
}

/// The operating system, with its kernel.
pub fn system() -> Option<String> {
    let names = [System::long_os_version(), System::kernel_long_version()];
    let names: Vec<String> = names.into_iter().flatten().collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// Its maker's name for the host's processor, or else its architecture.
pub fn processor() -> String {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let first = (system.as_ref().ok()).and_then(|system| system.cpus().first());
    let brand = (first.map(|cpu| cpu.brand().trim())).filter(|brand| !brand.is_empty());
    brand.unwrap_or(std::env::consts::ARCH).to_owned()
}
