//! The bar above the picture: the title, and what opens and saves.

use eframe::egui::{Align, Button, Label, Layout, RichText, Ui, vec2};

use super::Room;
use super::style::{ACCENT, ALARM, FAINT, scroll_area};
use crate::view::events::Purpose;
use crate::view::state::{Dialog, State};
use crate::view::{gallery, platform};

pub(super) fn show(state: &mut State, ui: &mut Ui, room: Room) {
    let title = RichText::new(gallery::title(&state.session.setup.name));
    let title = Label::new(title.heading().strong()).truncate();
    let mut title = Some(title);
    ui.horizontal(|ui| {
        if room.settings {
            ui.label(RichText::new("marsilea").heading().color(FAINT));
        }
        if !room.gallery && ui.add(Button::new("Examples").fill(ACCENT)).clicked() {
            state.dialog = Some(Dialog::Gallery);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            in_reading_order(ui, |ui| buttons(state, ui, room));
            if !room.is_low {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    title.take().map(|it| ui.add(it))
                });
            }
        });
    });
    if let Some(title) = title {
        ui.add(title);
        stop_recording(state, ui);
    }
}

/// Lays a row out from left to right, inside a layout that runs the other way. Tab follows the order in
/// which controls are added, so the row's place has to come from its width in the last frame.
fn in_reading_order(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let id = ui.scope_id().with("row width");
    let last = ui.data(|data| data.get_temp(id));
    let size = vec2(last.unwrap_or(ui.available_width()), ui.available_height());
    let row = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), contents);
    let width = row.response.rect.width().round();
    if last != Some(width) {
        ui.data_mut(|data| data.insert_temp(id, width));
        ui.ctx().request_repaint();
    }
}

fn buttons(state: &mut State, ui: &mut Ui, room: Room) {
    if !room.is_low {
        stop_recording(state, ui);
    }
    if room.settings {
        ui.menu_button("Open", |ui| open(state, ui));
        ui.menu_button("Save", |ui| save(state, ui));
        share(state, ui);
        help(state, ui);
        return;
    }
    if ui.button("Show").clicked() {
        state.dialog = Some(Dialog::Settings);
    }
    ui.menu_button("Menu", |ui| {
        scroll_area(ui.ctx().content_rect().height() - 70.0)
            .auto_shrink(true)
            .show(ui, |ui| {
                for part in [open, save, share, help] {
                    part(state, ui);
                }
            });
    });
}

fn stop_recording(state: &mut State, ui: &mut Ui) {
    if let Some(frames) = state.capture.frames()
        && (ui.add(Button::new(format!("Stop recording ({frames})")).fill(ALARM))).clicked()
    {
        let saved = state.capture.end_gif(&state.session.setup.name);
        state.tell(saved);
    }
}

fn open(state: &mut State, ui: &mut Ui) {
    let choices = [
        ("Open files", false, Purpose::Show),
        ("Open a folder of results", true, Purpose::Show),
        ("Compare with a file", false, Purpose::Compare),
        ("Compare with a folder", true, Purpose::Compare),
    ];
    for (label, is_folder, purpose) in choices {
        if (purpose == Purpose::Show || !state.session.is_computed()) && ui.button(label).clicked()
        {
            platform::ask_for_files(&state.events, is_folder, purpose);
        }
    }
}

fn save(state: &mut State, ui: &mut Ui) {
    if ui.button("Save a picture (PNG)").clicked() {
        state.capture.take_png();
    }
    if ui.button("Record a film (GIF)").clicked() {
        state.capture.start_gif();
    }
    if ui.button("Save the map (GeoTIFF)").clicked() {
        state.save_map();
    }
    if state.session.is_computed() && ui.button("Save the set-up").clicked() {
        state.save_setup();
    }
}

fn share(state: &mut State, ui: &mut Ui) {
    if state.session.is_computed() && ui.button("Copy a link").clicked() {
        state.copy_link();
    }
}

fn help(state: &mut State, ui: &mut Ui) {
    if ui.button("Benchmark").clicked() {
        state.start_benchmark();
    }
    if ui.button("Keys").clicked() {
        state.dialog = Some(Dialog::Keys);
    }
}
