//! The CUDA back end: WGSL translated to CUDA C, compiled by NVRTC and run through cudarc.
//!
//! Both libraries are opened at run time. Nothing newer than CUDA 11.4's API is called, since that
//! is the last driver for Kepler. All work goes through one stream, which keeps it in order.

mod cache;
mod card;
mod compiler;
mod context;
mod driver;
mod error;
mod graph;
#[cfg(any(test, feature = "testing"))]
pub mod host_compiler;
mod kernel;
mod library;
mod managed;
mod memory;
pub(crate) mod nvml;
mod nvrtc;
mod search;
mod sharing;
mod target;
#[cfg(test)]
mod tests;
mod transfer;

pub(crate) use card::{find, visible_cards};
pub use compiler::Compiler;
pub use search::look_for_nvrtc_in;
pub use target::Target;
