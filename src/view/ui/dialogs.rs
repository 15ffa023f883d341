//! What opens over the picture.

use eframe::egui::text::LayoutJob;
use eframe::egui::{
    Align, Button, Color32, Context, FontId, Grid, Id, Layout, Modal, RichText, ScrollArea,
    TextFormat, Ui, vec2,
};

use super::{FAINT, TEXT, heading, keys, rate, settings};
use crate::view::app::App;
use crate::view::gallery::{self, Entry};
use crate::view::setup::Setup;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::view) enum Dialog {
    Gallery,
    Settings,
    Keys,
    Benchmark,
}

impl Dialog {
    pub(super) fn start_benchmark(app: &mut App) {
        app.dialog = Some(Self::Benchmark);
        app.benchmark.start(&app.device, &app.mailbox);
    }
}

pub(super) fn show(app: &mut App, context: &Context) {
    let Some(dialog) = app.dialog else {
        return;
    };
    let (title, contents): (_, fn(&mut App, &mut Ui)) = match dialog {
        Dialog::Gallery => ("Examples", gallery),
        Dialog::Settings => ("Plots and settings", settings::show),
        Dialog::Keys => ("Keys", shortcuts),
        Dialog::Benchmark => ("Benchmark", benchmark),
    };
    let room = context.content_rect().size() - vec2(40.0, 120.0);
    let modal = Modal::new(Id::unique(title)).show(context, |ui| {
        ui.set_width(room.x.min(400.0));
        ui.horizontal(|ui| {
            ui.heading(title);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Close").clicked() {
                    app.dialog = None;
                }
            });
        });
        let area = ScrollArea::vertical()
            .max_height(room.y)
            .min_scrolled_height(room.y);
        area.auto_shrink([false, true])
            .show(ui, |ui| contents(app, ui));
    });
    if modal.should_close() || app.dialog.is_none() {
        app.dialog = None;
        app.benchmark.stop();
    }
}

pub(super) fn choose(app: &mut App, name: &str) {
    if let Some(setup) = Setup::built_in(name) {
        app.open(setup.for_play());
    }
    app.dialog = None;
}

pub(super) fn gallery(app: &mut App, ui: &mut Ui) {
    for (title, entries) in gallery::featured() {
        heading(ui, title);
        entries.iter().for_each(|entry| card(app, ui, entry));
    }
    ui.collapsing("CloverLeaf's tests", |ui| {
        gallery::tests().for_each(|entry| card(app, ui, &entry));
    });
}

fn card(app: &mut App, ui: &mut Ui, entry: &Entry) {
    let setup = &app.session.setup;
    let is_current = setup.is_built_in && setup.name == entry.name;
    let mut text = LayoutJob::default();
    let format = |size, colour| TextFormat::simple(FontId::proportional(size), colour);
    text.append(
        &gallery::title(entry.name),
        0.0,
        format(15.0, Color32::WHITE),
    );
    let summary = format!("\n{}", entry.summary);
    text.append(
        &summary,
        0.0,
        format(12.0, if is_current { TEXT } else { FAINT }),
    );
    let button = Button::new(text).wrap().selected(is_current);
    let layout = Layout::top_down_justified(Align::Min);
    if ui.with_layout(layout, |ui| ui.add(button)).inner.clicked() {
        choose(app, entry.name);
    }
}

fn shortcuts(_: &mut App, ui: &mut Ui) {
    let keys = keys::SHORTCUTS
        .iter()
        .map(|each| (each.key.name(), each.does));
    let others = [
        ("1 to 6", "Choose a tool"),
        ("Right drag", "Move the map, or turn it in 3-D"),
        ("Middle drag", "Move the view"),
        ("Wheel", "Zoom"),
    ];
    Grid::new("keys").min_row_height(16.0).show(ui, |ui| {
        for (key, does) in keys.chain(others) {
            ui.strong(key);
            ui.label(does);
            ui.end_row();
        }
    });
}

fn benchmark(app: &mut App, ui: &mut Ui) {
    ui.weak(format!(
        "Cases with known answers, in f32 on {}.",
        settings::device_name(app)
    ));
    for finding in &app.benchmark.findings {
        let outcome = &finding.outcome;
        ui.separator();
        ui.horizontal(|ui| {
            ui.strong(&outcome.name);
            ui.label(match outcome.passed {
                true => RichText::new("verified").color(Color32::LIGHT_GREEN),
                false => RichText::new("WRONG").color(Color32::LIGHT_RED),
            });
        });
        if let Some(per_second) = finding.cell_steps_per_second.filter(|_| outcome.passed) {
            ui.heading(rate(per_second));
        }
        ui.weak(format!(
            "error {:.1e}, allowed {:.0e}",
            outcome.error, outcome.tolerance
        ));
    }
    if app.benchmark.is_running() {
        ui.separator();
        ui.label("Running…");
    }
}
