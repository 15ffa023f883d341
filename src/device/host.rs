//! The host's memory, which the processor and software drivers compute in.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// Total and available bytes, within a container's limit if there is one.
pub(crate) fn memory() -> Option<(u64, u64)> {
    let ram = MemoryRefreshKind::nothing().with_ram();
    let system = System::new_with_specifics(RefreshKind::nothing().with_memory(ram));
    let (total, available) = (system.total_memory(), system.available_memory());
    if total == 0 {
        return None;
    }
    Some(match system.cgroup_limits() {
        // The file cache counts against a container's limit, but gives way.
        Some(limit) => (
            limit.total_memory,
            available.min(limit.total_memory.saturating_sub(limit.rss)),
        ),
        None => (total, available),
    })
}
