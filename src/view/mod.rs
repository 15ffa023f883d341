//! The viewer: one egui application, on the desktop, in a browser and off screen.
//!
//! A kernel samples the solver's buffers, at most once a pixel, and a render pass colours the
//! samples. If the solver runs on the device that draws, they stay there; from any other device they
//! are uploaded, as are those of stored results. Nothing waits for a device, since a browser cannot.
//!
//! A *place* is a point of the grid, in fractions of its width and height from the south-west
//! corner. A *position* is a point of the screen.
//!
//! Imports run one way: `app`, `ui`, `state`, `draw`, `playback`, `results`, `model`.

mod app;
mod benchmark;
mod capture;
mod charts;
mod draw;
mod events;
mod export;
mod gallery;
mod history;
mod link;
mod model;
mod opening;
mod palette;
mod platform;
mod playback;
mod readback;
mod results;
mod session;
mod setup;
mod state;
#[cfg(test)]
mod tests;
mod tracers;
mod ui;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use {
    app::{offscreen::Offscreen, window},
    link::{is_link, read as read_link},
    session::Session,
    setup::Setup,
};
