//! The application in a window.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use eframe::egui::{Ui, ViewportBuilder, ViewportCommand};

use super::desktop::configuration;
use crate::view::app::{App, Session};
use crate::{Error, Result};

/// Where a window whose device was lost leaves its session.
type Bequest = Rc<RefCell<Option<Session>>>;

struct Window {
    app: App,
    bequest: Bequest,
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
                .with_min_inner_size([320.0, 400.0]),
            wgpu_options: configuration(adapter.clone()),
            ..Default::default()
        };
        let bequest = Bequest::default();
        let create = |context: &eframe::CreationContext| {
            let gpu = context
                .wgpu_render_state
                .as_ref()
                .ok_or("wgpu did not start")?;
            Ok(Box::new(Window {
                app: App::new(&context.egui_ctx, gpu, session)?,
                bequest: Rc::clone(&bequest),
                title: String::new(),
            }) as Box<dyn eframe::App>)
        };
        // egui's renderer panics if the device goes in the middle of a frame.
        let ended = catch_unwind(AssertUnwindSafe(|| {
            eframe::run_native("marsilea", options, Box::new(create))
        }));
        session = match (bequest.take(), ended) {
            (Some(session), _) => session,
            (None, Ok(ended)) => return ended.map_err(no_window),
            (None, Err(panic)) => resume_unwind(panic),
        };
    }
}

fn no_window(error: eframe::Error) -> Error {
    Error::NoDevice(format!(
        "no window could be opened: {error}\n  `--steps N --screenshot FILE.png` needs no display"
    ))
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if self.app.lost.get().is_some() {
            return ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        self.app.frame(ui);
        let title = format!("{} - marsilea", self.app.session.setup.name);
        if title != self.title {
            ui.ctx()
                .send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let session = |why: &String| self.app.session.after_losing_the_device(why);
        self.bequest.replace(self.app.lost.get().map(session));
    }
}
