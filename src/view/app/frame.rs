//! What a window, a browser and the off-screen viewer all do.

use eframe::egui::{Context, Ui};
use eframe::egui_wgpu::RenderState;

use crate::Result;
use crate::view::session::Session;
use crate::view::state::State;
use crate::view::ui;

/// What the screen is to be cleared to before each frame.
pub fn background() -> [f32; 4] {
    ui::BACKGROUND.to_normalized_gamma_f32()
}

pub fn start(context: &Context, gpu: &RenderState, session: Session) -> Result<State> {
    ui::set_style(context);
    State::new(context, gpu, session)
}

/// One frame: take in what has been reported, show the interface, and submit more steps.
pub fn show(state: &mut State, ui: &mut Ui) {
    #[cfg(not(target_arch = "wasm32"))]
    crate::view::platform::open_dropped(ui.ctx(), &state.events);
    state.poll();
    ui::show(state, ui);
    state.advance(ui.input(|input| input.unstable_dt).min(0.25).into());
    if !state.is_at_rest() {
        ui.ctx().request_repaint();
    } else if state.benchmark.is_running() {
        // Seldom, since it shares the device with the case that is being timed.
        ui.ctx().request_repaint_after_secs(0.25);
    }
}
