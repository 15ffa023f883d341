//! Devices, and the choice among them.
//!
//! Only this package names a back end. Its users ask what a device can do.

mod buffer;
mod bytes;
mod compiled;
#[cfg(not(target_arch = "wasm32"))]
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod cuda_source;
mod device;
mod driver;
mod each;
mod exact_probe;
mod info;
mod launch;
mod multi;
mod open;
#[cfg(test)]
mod random_kernel;
mod request;
mod select;
#[cfg(not(target_arch = "wasm32"))]
pub mod sensors;
pub mod slow_compile;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
mod wgpu;

pub use buffer::{Buffer, Read, Storage};
#[cfg(feature = "cuda")]
pub use cuda::{Compiler, Target, look_for_nvrtc_in};
pub use cuda_source::{CudaSource, Slot};
pub use device::Device;
pub use info::{Backend, DeviceInfo, DeviceKind, Limits};
pub use launch::{Command, Kernel, Recording};
use marsilea_base::{Error, Result};
pub use marsilea_shader::{Element, Precision, Real};
pub use multi::job::run_once;
pub use multi::launcher;
pub use open::shorten_start;
pub use request::{Request, listed};
pub use select::{Inventory, inventory};
