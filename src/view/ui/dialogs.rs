//! What opens over the picture.

use eframe::egui::text::LayoutJob;
use eframe::egui::{
    Align, Button, Color32, Context, FontId, Grid, Id, Label, Layout, Modal, ProgressBar, RichText,
    TextFormat, Ui, vec2,
};

use super::style::{FAINT, TEXT, heading, rate, scroll_area};
use super::{keys, settings};
use crate::view::gallery::{self, Entry};
use crate::view::state::{Dialog, State};

pub(super) fn show(state: &mut State, context: &Context) {
    let Some(dialog) = state.dialog else {
        return;
    };
    let (title, contents): (_, fn(&mut State, &mut Ui)) = match dialog {
        Dialog::Gallery => ("Examples", gallery),
        Dialog::Settings => ("Plots and settings", settings::show),
        Dialog::Keys => ("Keys", shortcuts),
        Dialog::Benchmark => ("Benchmark", benchmark),
    };
    let room = context.content_rect().size() - vec2(40.0, 90.0);
    let modal = Modal::new(Id::unique(title)).show(context, |ui| {
        ui.set_width(room.x.min(400.0));
        ui.horizontal(|ui| {
            ui.heading(title);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Close").clicked() {
                    state.dialog = None;
                }
            });
        });
        scroll_area(room.y).show(ui, |ui| contents(state, ui));
    });
    if modal.should_close() || state.dialog.is_none() {
        state.dialog = None;
        state.benchmark.stop();
    }
}

pub(super) fn gallery(state: &mut State, ui: &mut Ui) {
    let layout = Layout::top_down_justified(Align::Min);
    ui.with_layout(layout, |ui| {
        for (title, entries) in gallery::FEATURED.iter() {
            heading(ui, title);
            entries.iter().for_each(|entry| card(state, ui, entry));
        }
    });
    ui.collapsing("CloverLeaf's tests", |ui| {
        ui.with_layout(layout, |ui| {
            gallery::tests().for_each(|entry| card(state, ui, &entry))
        });
    });
}

fn card(state: &mut State, ui: &mut Ui, entry: &Entry) {
    let setup = &state.session.setup;
    let is_current = setup.is_built_in && setup.name == entry.name;
    let mut text = LayoutJob::default();
    let format = |size, colour| TextFormat::simple(FontId::proportional(size), colour);
    text.append(
        &gallery::title(entry.name),
        0.0,
        format(15.0, Color32::WHITE),
    );
    let colour = if is_current { TEXT } else { FAINT };
    text.append(&format!("\n{}", entry.summary), 0.0, format(12.0, colour));
    let button = Button::new(text).wrap().selected(is_current);
    if ui.add(button).clicked() {
        state.open_example(entry.name);
    }
}

fn shortcuts(_: &mut State, ui: &mut Ui) {
    let keys = keys::SHORTCUTS
        .iter()
        .map(|each| (each.key.name(), each.description));
    let others = [
        ("1 to 9, 0", "Choose a tool"),
        ("Ctrl Z, Ctrl Y", "Undo, redo"),
        ("Tab", "Go to the next control, or to the picture"),
        (
            "Arrows, Enter",
            "On the picture: move the cursor, use the tool",
        ),
        ("Right drag", "Move the map, or turn it in 3-D"),
        ("Middle drag", "Move the view"),
        ("Wheel", "Zoom"),
    ];
    Grid::new("keys").min_row_height(16.0).show(ui, |ui| {
        for (key, description) in keys.chain(others) {
            ui.strong(key);
            ui.add(Label::new(description).wrap());
            ui.end_row();
        }
    });
}

fn benchmark(state: &mut State, ui: &mut Ui) {
    let device = state.device_name();
    ui.weak(format!("Cases with known answers, in f32 on {device}."));
    for result in &state.benchmark.results {
        let outcome = &result.outcome;
        ui.separator();
        ui.horizontal(|ui| {
            ui.strong(&outcome.name);
            ui.label(match outcome.passed {
                true => RichText::new("verified").color(Color32::LIGHT_GREEN),
                false => RichText::new("WRONG").color(Color32::LIGHT_RED),
            });
        });
        if let Some(per_second) = result.cell_steps_per_second.filter(|_| outcome.passed) {
            ui.heading(rate(per_second));
        }
        let (error, tolerance) = (outcome.error, outcome.tolerance);
        ui.weak(format!("error {error:.1e}, allowed {tolerance:.0e}"));
    }
    if let Some((case, share)) = state.benchmark.progress() {
        ui.separator();
        ui.add(ProgressBar::new(share).text(format!("{case}: {:.0}%", 100.0 * share)));
    }
}
