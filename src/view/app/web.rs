//! The application in a browser. `web/site/main.js` calls the exports.

use std::cell::RefCell;
use std::sync::Arc;

use eframe::egui::{Context, FullOutput, Plugin, Ui, accesskit};
use eframe::egui_wgpu::WgpuSetup;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::frame;
use crate::view::events::{EventSender, Message, Purpose};
use crate::view::session::Session;
use crate::view::setup::Setup;
use crate::view::state::State;
use crate::view::{link, platform};
use crate::{Error, Result};

#[wasm_bindgen(raw_module = "./page.js")]
extern "C" {
    fn report(status: &str);
    fn announce(text: &str);
    #[wasm_bindgen(js_name = deviceLost)]
    fn device_lost(why: &str);
}

thread_local! {
    /// The session to go on with, after the device was lost.
    static RECOVERED: RefCell<Option<Session>> = const { RefCell::new(None) };
    static RUNNER: eframe::WebRunner = eframe::WebRunner::new();
    static EVENTS: RefCell<Option<EventSender>> = const { RefCell::new(None) };
}

struct Page {
    state: State,
    status: String,
}

/// Shows what an address names or, after a lost device, the session that was in progress.
#[wasm_bindgen]
pub async fn start(
    canvas: web_sys::HtmlCanvasElement,
    page: &str,
    hash: &str,
) -> std::result::Result<(), JsValue> {
    let mut session = RECOVERED.take().unwrap_or_else(|| first_session(hash));
    session.page = page.to_owned();
    let mut options = eframe::WebOptions::default();
    if let WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        // The limits that every browser has, so that what runs in one runs in all.
        setup.device_descriptor = Arc::new(|_| wgpu::DeviceDescriptor::default());
    }
    EVENTS.set(None);
    let create = move |context: &eframe::CreationContext| {
        let gpu = context.wgpu_render_state.as_ref();
        let state = frame::start(&context.egui_ctx, gpu.ok_or("wgpu did not start")?, session)?;
        context.egui_ctx.enable_accesskit();
        context.egui_ctx.add_plugin(Announcer::default());
        EVENTS.set(Some(state.events.clone()));
        let status = String::new();
        Ok(Box::new(Page { state, status }) as Box<dyn eframe::App>)
    };
    let runner = RUNNER.with(Clone::clone);
    runner.start(canvas, options, Box::new(create)).await
}

/// Changes to what the end of an address names, from its `#` on.
#[wasm_bindgen]
pub fn choose(hash: &str) {
    if let Some(events) = EVENTS.with_borrow(Clone::clone) {
        events.opened(named_by(hash), Purpose::Show);
    }
}

/// Opens files that were dropped on the page.
#[wasm_bindgen(js_name = openFiles)]
pub fn open_files(list: &JsValue) {
    if let Some(events) = EVENTS.with_borrow(Clone::clone) {
        platform::open(list, &events, Purpose::Show);
    }
}

fn named_by(hash: &str) -> Result<Setup> {
    let name = hash.trim_start_matches('#');
    if name.is_empty() {
        return Ok(Setup::default_example());
    }
    if link::is_link(hash) {
        return link::read(hash);
    }
    let unknown = || {
        Error::Usage(format!(
            "There is no example called {}.",
            marsilea_io::text::quoted(name)
        ))
    };
    Ok(Setup::built_in(name).ok_or_else(unknown)?.endless())
}

fn first_session(hash: &str) -> Session {
    named_by(hash).map_or_else(
        |error| Session {
            message: Some(Message::Error(error.to_string())),
            ..Session::new(Setup::default_example())
        },
        Session::new,
    )
}

/// A canvas has no controls that a screen reader can see, so the page is told which has the focus.
#[derive(Default)]
struct Announcer(String);

impl Plugin for Announcer {
    fn debug_name(&self) -> &'static str {
        "announcer"
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        let text = (output.platform_output.accesskit_update.as_ref()).and_then(focused_control);
        if let Some(text) = text.filter(|text| *text != self.0) {
            announce(&text);
            self.0 = text;
        }
    }
}

/// Its name, its role and its state.
fn focused_control(tree: &accesskit::TreeUpdate) -> Option<String> {
    let node = |id| Some(&tree.nodes.iter().find(|(each, _)| *each == id)?.1);
    let own = node(tree.focus).filter(|it| it.role() != accesskit::Role::Window)?;
    let label = || node(*own.labelled_by().first()?)?.value();
    let number = own
        .numeric_value()
        .map(|value| marsilea_io::text::rounded(value, 4));
    let parts = [
        own.label().or_else(label).map(str::to_owned),
        Some(format!("{:?}", own.role())),
        own.value().map(str::to_owned).or(number),
        (own.toggled() == Some(accesskit::Toggled::True)).then(|| "on".to_owned()),
    ];
    Some(Vec::from_iter(parts.into_iter().flatten()).join(", "))
}

impl eframe::App for Page {
    fn clear_color(&self, _: &eframe::egui::Visuals) -> [f32; 4] {
        frame::background()
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let state = &mut self.state;
        if let Some(why) = state.lost.get() {
            let session = state.session.after_losing_the_device(why);
            if RECOVERED.replace(Some(session)).is_none() {
                state.benchmark.stop();
                device_lost(why);
            }
            return;
        }
        frame::show(state, ui);
        let (setup, run) = (&state.session.setup, state.run.as_ref());
        let picture = state.pointer.picture;
        let status = json!({
            "name": setup.name,
            "built_in": setup.is_built_in,
            "caption": setup.caption,
            "playing": state.is_playing(),
            "at_rest": state.is_at_rest(),
            "step": run.map(|run| run.step()),
            "time": run.and_then(|run| run.time()),
            "quantity": state.session.appearance.quantity.key,
            "changes": setup.settings.changes().count(),
            "has_unsaved_work": state.has_unsaved_work,
            "link": state.link,
            "message": state.session.message.as_ref().map(|(Message::Notice(text) | Message::Error(text))| text),
            "benchmark_progress": state.benchmark.progress(),
            "totals": run.map(|run| run.latest_totals()),
            "picture": [picture.left(), picture.top(), picture.width(), picture.height()],
            "error": match &state.session.message {
                Some(Message::Error(text)) => Some(text),
                _ => None,
            },
            "benchmark": state.benchmark.results,
        });
        let status = status.to_string();
        if status != self.status {
            report(&status);
            self.status = status;
        }
    }
}
