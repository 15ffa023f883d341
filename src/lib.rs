//! Shocks and floods on any GPU, from one WGSL source.

#![cfg_attr(
    any(target_arch = "wasm32", not(feature = "cli")),
    allow(unused, reason = "some parts serve only the command line")
)]
#![warn(missing_debug_implementations, missing_docs)]

#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
mod bench;
mod check;
// Public only so that the program can reach it.
#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
#[doc(hidden)]
pub mod cli;
pub mod compute;
mod example;
mod grid;
pub mod hydro;
#[cfg(not(target_arch = "wasm32"))]
mod provenance;
pub mod run;
mod tuning;
mod variants;
#[cfg(feature = "viewer")]
mod view;
pub mod water;

/// Devices, and the choice among them.
pub mod device {
    pub use marsilea_device::{
        Backend, Device, DeviceInfo, DeviceKind, Inventory, Precision, Request, inventory,
    };
}

/// The version of cudarc that [`Device::from_cudarc`] takes. A later release may take a later one.
#[cfg(feature = "cuda")]
pub use cudarc;
pub use device::{Device, Precision};
pub use marsilea_base::{Error, Result};
/// The version of wgpu that [`Device::from_wgpu`] takes. A later release may take a later one.
pub use wgpu;

/// Makes tests of the manual's programs.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
