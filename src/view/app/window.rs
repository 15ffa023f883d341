//! The application in a window.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use eframe::egui::{Ui, ViewportBuilder, ViewportCommand};

use super::frame;
use crate::view::platform::configuration;
use crate::view::session::Session;
use crate::view::state::State;
use crate::{Error, Result};

struct Window {
    state: State,
    /// If its device is lost, the window leaves its session here when it closes.
    recovered: Rc<RefCell<Option<Session>>>,
    title: String,
}

/// Shows a session until its window is closed. Nothing can be drawn in a window whose device has
/// been lost, so a new one takes its place.
pub(crate) fn run(mut session: Session, adapter: Option<String>, size: [u32; 2]) -> Result<()> {
    loop {
        let options = eframe::NativeOptions {
            viewport: ViewportBuilder::default()
                .with_app_id("marsilea")
                .with_inner_size(size.map(|points| points as f32))
                .with_min_inner_size([320.0, 320.0]),
            wgpu_options: configuration(adapter.clone()),
            ..Default::default()
        };
        let recovered = Rc::new(RefCell::new(None));
        let create = |context: &eframe::CreationContext| {
            let gpu = context.wgpu_render_state.as_ref();
            Ok(Box::new(Window {
                state: frame::start(&context.egui_ctx, gpu.ok_or("wgpu did not start")?, session)?,
                recovered: Rc::clone(&recovered),
                title: String::new(),
            }) as Box<dyn eframe::App>)
        };
        // egui's renderer panics if the device is lost in the middle of a frame.
        let ended = catch_unwind(AssertUnwindSafe(|| {
            eframe::run_native("marsilea", options, Box::new(create))
        }));
        session = match (recovered.take(), ended) {
            (Some(session), _) => session,
            (None, Ok(ended)) => return ended.map_err(no_window),
            (None, Err(panic)) => resume_unwind(panic),
        };
    }
}

fn no_window(error: eframe::Error) -> Error {
    // winit puts the place in its own source before the cause.
    let error = error.to_string();
    let cause = error.rsplit(": ").next().unwrap_or_default();
    Error::NoDevice(format!(
        "no window could be opened: {cause}\n  `--steps N --screenshot FILE.png` needs no display"
    ))
}

impl eframe::App for Window {
    fn clear_color(&self, _: &eframe::egui::Visuals) -> [f32; 4] {
        frame::background()
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if self.state.lost.get().is_some() {
            return ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        frame::show(&mut self.state, ui);
        let title = format!("{} - marsilea", self.state.session.setup.name);
        if title != self.title {
            ui.ctx()
                .send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let session = |why: &String| self.state.session.after_losing_the_device(why);
        self.recovered.replace(self.state.lost.get().map(session));
    }
}
