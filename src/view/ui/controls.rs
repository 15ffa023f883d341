//! The bars above and below the picture.

use eframe::egui::{Align, Button, Label, Layout, RichText, Slider, Ui, vec2};

use super::{ACCENT, ALARM, Dialog, FAINT, Room};
use crate::view::app::{App, SPEEDS};
use crate::view::{gallery, host};

pub(super) fn menu(app: &mut App, ui: &mut Ui, room: Room) {
    ui.horizontal(|ui| {
        if room.settings {
            ui.label(RichText::new("marsilea").heading().color(FAINT));
        }
        if !room.gallery && ui.add(Button::new("Examples").fill(ACCENT)).clicked() {
            app.dialog = Some(Dialog::Gallery);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if room.settings {
                help(app, ui);
                ui.menu_button("Save", |ui| save(app, ui));
                open(app, ui);
            } else {
                ui.menu_button("Menu", |ui| {
                    open(app, ui);
                    save(app, ui);
                    help(app, ui);
                });
                if ui.button("Show").clicked() {
                    app.dialog = Some(Dialog::Settings);
                }
            }
            if let Some(frames) = app.capture.frames() {
                let stop = Button::new(format!("Stop recording ({frames})")).fill(ALARM);
                if ui.add(stop).clicked() {
                    let saved = app.capture.end_film(&app.session.setup.name);
                    app.tell(saved);
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let title = RichText::new(gallery::title(&app.session.setup.name));
                ui.add(Label::new(title.heading().strong()).truncate());
            });
        });
    });
}

fn open(app: &App, ui: &mut Ui) {
    let button = ui
        .button("Open")
        .on_hover_text("A deck, a scenario or a DEM. Or drop it here.");
    if button.clicked() {
        host::ask_for_files(&app.mailbox);
    }
}

fn save(app: &mut App, ui: &mut Ui) {
    if ui.button("Save a picture (PNG)").clicked() {
        app.capture.take_still();
    }
    if ui.button("Record a film (GIF)").clicked() {
        app.capture.start_film();
    }
    if ui.button("Save the set-up").clicked() {
        app.save_setup();
    }
}

fn help(app: &mut App, ui: &mut Ui) {
    if ui.button("Keys").clicked() {
        app.dialog = Some(Dialog::Keys);
    }
    if ui.button("Benchmark").clicked() {
        Dialog::start_benchmark(app);
    }
}

pub(super) fn bar(app: &mut App, ui: &mut Ui, room: Room) {
    // A finger needs more than a mouse.
    ui.spacing_mut().interact_size.y = if room.settings { 28.0 } else { 36.0 };
    if !room.settings {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.spacing_mut().item_spacing.x = 4.0;
    }
    ui.horizontal_wrapped(|ui| {
        for &tool in app.session.setup.model.kind().tools {
            let (name, use_) = tool.words();
            let button = Button::new(name).selected(app.session.tool == tool);
            if ui.add(button).on_hover_text(use_).clicked() {
                app.session.tool = tool;
            }
        }
        if room.settings && app.session.tool.has_brush() {
            ui.add_space(8.0);
            brush(app, ui);
        }
    });
    ui.horizontal_wrapped(|ui| {
        let has_stopped = app.run.as_ref().is_none_or(|run| run.has_stopped());
        let word = match (app.is_playing(), has_stopped) {
            (true, _) => "Pause",
            (false, false) => "Play",
            (false, true) => "Replay",
        };
        if ui
            .add(Button::new(word).min_size(vec2(62.0, 0.0)))
            .clicked()
        {
            app.toggle_playing();
        }
        if ui.add_enabled(!has_stopped, Button::new("Step")).clicked() {
            app.step();
        }
        if ui.button("Reset").clicked() {
            app.reset();
        }
        if app.session.setup.model.kind().has_terrain {
            let in_3d = &mut app.session.look.in_3d;
            *in_3d ^= ui.add(Button::new("3-D").selected(*in_3d)).clicked();
        }
        if room.settings && ui.button("Fit").clicked() {
            app.session.look.fit();
        }
        ui.add_space(8.0);
        ui.spacing_mut().interact_size.y = 20.0;
        ui.spacing_mut().slider_width = if room.settings { 110.0 } else { 70.0 };
        let name = match app.session.speed {
            speed if speed == *SPEEDS.end() => "Full speed".to_owned(),
            speed @ 0.. => format!("Speed {}", 1 << speed),
            speed => format!("Speed 1/{}", 1 << -speed),
        };
        ui.add(
            Slider::new(&mut app.session.speed, SPEEDS)
                .show_value(false)
                .text(name),
        );
    });
}

pub(super) fn brush(app: &mut App, ui: &mut Ui) {
    ui.spacing_mut().interact_size.y = 20.0;
    let slider = Slider::new(&mut app.session.brush, 0.005..=0.15).logarithmic(true);
    ui.add(slider.show_value(false).text("Brush size"));
}
