//! What differs between a desktop and a browser: windows, files and work in the background.

#[cfg(not(target_arch = "wasm32"))]
mod desktop;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod offscreen;
#[cfg(target_arch = "wasm32")]
mod web;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod window;

#[cfg(not(target_arch = "wasm32"))]
pub(super) use desktop::{ask_for_files, open_dropped, pause, save, solver_device, spawn};
#[cfg(target_arch = "wasm32")]
pub(super) use web::{ask_for_files, open_dropped, pause, save, solver_device, spawn};
