//! The variables by which a batch system gives a job its GPUs. Each maker's compute library obeys
//! its own, but Vulkan and DirectX 12 know nothing of them.

use wgpu::{AdapterInfo, Backend, DeviceType};

const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;

/// Where the answers come from, so that a test can give its own.
pub(super) struct Settings<'a> {
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// The PCI addresses of the cards that NVIDIA's driver shows, if it can be asked.
    pub cuda_cards: &'a dyn Fn() -> Option<Vec<String>>,
}

pub(super) const OF_THIS_PROCESS: Settings<'static> = Settings {
    variable: &|name| std::env::var(name).ok(),
    cuda_cards: &|| {
        cfg_select! {
            feature = "cuda" => crate::cuda::visible_cards(),
            _ => None,
        }
    },
};

impl Settings<'_> {
    /// The variable that hides one of a machine's adapters, if one does.
    pub fn hiding(&self, all: &[AdapterInfo], which: usize) -> Option<&'static str> {
        let adapter = &all[which];
        let (mut cards, own) = (cards_like(all, adapter), card_of(all, which));
        for name in self.variables_for(adapter.vendor) {
            let list = (self.variable)(name).unwrap_or_default();
            // Only CUDA knows its own order, which is the fastest first, and the cards' UUIDs.
            let asks_cuda = adapter.vendor == NVIDIA && has_address(adapter) && !list.is_empty();
            cards = match asks_cuda.then(self.cuda_cards).flatten() {
                Some(shown) => shown,
                // As for CUDA, an entry that names no card ends the list.
                None => list.split(',').map_while(|it| named(it, &cards)).collect(),
            };
            if !cards.contains(&own) {
                return Some(name);
            }
        }
        None
    }

    /// Those that are set. Each counts among the cards that the one before has left.
    fn variables_for(&self, vendor: u32) -> Vec<&'static str> {
        let is_set = |name: &&str| (self.variable)(name).is_some();
        let is_filled = |name: &&str| (self.variable)(name).is_some_and(|list| !list.is_empty());
        let hip = [
            "HIP_VISIBLE_DEVICES",
            "CUDA_VISIBLE_DEVICES",
            "GPU_DEVICE_ORDINAL",
        ];
        let names = match vendor {
            NVIDIA => [Some("CUDA_VISIBLE_DEVICES"), None],
            // HIP's three names are for one setting.
            AMD => [Some("ROCR_VISIBLE_DEVICES"), hip.into_iter().find(is_set)],
            INTEL => [Some("ZE_AFFINITY_MASK").filter(is_filled), None],
            _ => [None; 2],
        };
        names.into_iter().flatten().filter(is_set).collect()
    }
}

/// DirectX 12 gives identical cards the same address.
pub(super) fn has_address(adapter: &AdapterInfo) -> bool {
    adapter.backend == Backend::Vulkan && !adapter.device_pci_bus_id.is_empty()
}

/// What tells a card from the others. Two drivers for one card give two adapters.
fn card_of(all: &[AdapterInfo], which: usize) -> String {
    match has_address(&all[which]) {
        true => all[which].device_pci_bus_id.clone(),
        false => format!("{which:04}"),
    }
}

/// One maker's cards as its variables count them: discrete ones first, by address.
fn cards_like(all: &[AdapterInfo], adapter: &AdapterInfo) -> Vec<String> {
    let is_like = |it: &AdapterInfo| (it.vendor, it.backend) == (adapter.vendor, adapter.backend);
    let mut cards: Vec<_> = (all.iter().enumerate())
        .filter(|(_, it)| is_like(it))
        .map(|(which, it)| {
            (
                it.device_type != DeviceType::DiscreteGpu,
                card_of(all, which),
            )
        })
        .collect();
    cards.sort();
    cards.dedup();
    cards.into_iter().map(|(_, card)| card).collect()
}

/// An entry is an index, Intel's `card.tile`, or AMD's `GPU-` and a serial number.
fn named(entry: &str, cards: &[String]) -> Option<String> {
    let entry = entry.trim();
    let Some(serial) = entry.strip_prefix("GPU-") else {
        let index: usize = entry.split('.').next()?.parse().ok()?;
        return cards.get(index).cloned();
    };
    let has_serial = |card: &&String| {
        let own = std::fs::read_to_string(format!("/sys/bus/pci/devices/{card}/unique_id"));
        own.is_ok_and(|own| own.trim().eq_ignore_ascii_case(serial))
    };
    cards.iter().find(has_serial).cloned()
}

#[cfg(test)]
mod tests;
