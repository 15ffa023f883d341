//! The interface: panels round a picture. On a small screen the side panels become dialogs.

mod axes;
mod canvas;
mod controls;
mod dialogs;
mod flow;
mod footer;
mod keys;
mod menu;
mod overlay;
mod plots;
mod settings;
mod style;
mod tools;

use eframe::egui::{
    Align, CentralPanel, Frame, Layout, Margin, Panel, RichText, ScrollArea, Ui, Vec2,
};

pub(super) use style::{BACKGROUND, set_style};

use super::events::Message;
use super::state::State;
use style::{ALARM, CONTROL, scroll_area};

/// What a window has room for.
#[derive(Clone, Copy)]
struct Room {
    settings: bool,
    gallery: bool,
    caption: bool,
    /// As on a phone that is held sideways. The controls are then beside the picture.
    is_low: bool,
}

impl Room {
    /// The size is in points.
    fn of(size: Vec2) -> Self {
        let is_low = size.y < 480.0 && size.x > 1.4 * size.y;
        Self {
            settings: size.x >= 860.0 && !is_low,
            gallery: size.x >= 1200.0 && !is_low,
            caption: size.y >= if size.x < 600.0 { 760.0 } else { 560.0 },
            is_low,
        }
    }
}

pub(super) fn show(state: &mut State, ui: &mut Ui) {
    canvas::draw_ahead(state, ui);
    keys::handle(state, ui.ctx());
    // Nothing is filled, since a data-centre GPU fills pixels slowly. The window has been cleared.
    let frame = Frame::new().inner_margin(Margin::symmetric(12, 8));
    if state.session.has_panels {
        panels(state, ui, frame);
    }
    message(state, ui, frame);
    CentralPanel::no_frame().show(ui, |ui| canvas::show(state, ui));
    dialogs::show(state, ui.ctx());
}

fn panels(state: &mut State, ui: &mut Ui, frame: Frame) {
    let room = Room::of(ui.available_size());
    let fixed = |panel: Panel, width| panel.frame(frame).resizable(false).exact_size(width);
    if room.is_low {
        fixed(Panel::left("beside"), 264.0).show(ui, |ui| {
            scrolled(ui, |ui| {
                menu::show(state, ui, room);
                controls::show(state, ui, room);
            });
        });
        return;
    }
    (Panel::top("menu").frame(frame)).show(ui, |ui| menu::show(state, ui, room));
    if room.gallery {
        let panel = fixed(Panel::left("gallery"), 220.0);
        panel.show(ui, |ui| scrolled(ui, |ui| dialogs::gallery(state, ui)));
    }
    if room.settings {
        let panel = fixed(Panel::right("settings"), 300.0);
        panel.show(ui, |ui| scrolled(ui, |ui| settings::show(state, ui)));
    }
    (Panel::bottom("controls").frame(frame)).show(ui, |ui| controls::show(state, ui, room));
    if room.caption {
        let caption = Panel::top("caption").frame(frame);
        caption.show_separator_line(false).show(ui, |ui| {
            let text = RichText::new(&state.session.setup.caption);
            ui.label(if room.settings { text } else { text.small() });
        });
    }
}

fn message(state: &mut State, ui: &mut Ui, frame: Frame) {
    // A bar that came or went would move the picture under the brush, and bend the wall being drawn.
    if state.pointer.drag.is_none() || !ui.input(|input| input.pointer.primary_down()) {
        state.banner.clone_from(&state.session.message);
    }
    let (text, fill) = match state.banner.clone() {
        Some(Message::Notice(text)) => (text, CONTROL),
        Some(Message::Error(text)) => (text, ALARM),
        None => return,
    };
    let panel = Panel::top("message").frame(frame.fill(fill));
    panel.show(ui, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            if ui.button("Dismiss").clicked() {
                state.session.message = None;
            }
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                scroll_area(120.0).show(ui, |ui| ui.label(text));
            });
        });
    });
}

fn scrolled(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical()
        .auto_shrink([false, true])
        .show(ui, contents);
}
