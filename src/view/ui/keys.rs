//! The keyboard.

use eframe::egui::{Context, Event, Key};

use super::Dialog;
use crate::view::app::{App, SPEEDS};
use crate::view::{gallery, host};

pub(super) struct Shortcut {
    pub key: Key,
    pub does: &'static str,
    action: fn(&mut App),
}

const fn key(key: Key, does: &'static str, action: fn(&mut App)) -> Shortcut {
    Shortcut { key, does, action }
}

pub(super) const SHORTCUTS: &[Shortcut] = &[
    key(Key::Space, "Play or pause", App::toggle_playing),
    key(Key::S, "Take one step", App::step),
    key(Key::R, "Reset", App::reset),
    key(Key::ArrowUp, "Faster", |app| change_speed(app, 1)),
    key(Key::ArrowDown, "Slower", |app| change_speed(app, -1)),
    key(Key::ArrowRight, "The next example", |app| browse(app, 1)),
    key(Key::ArrowLeft, "The example before", |app| browse(app, -1)),
    key(Key::Q, "The next quantity", next_quantity),
    key(Key::D, "Map or 3-D", |app| {
        app.session.show_in_3d(!app.session.look.in_3d)
    }),
    key(Key::F, "Fit the view", |app| app.session.look.fit()),
    key(Key::Z, "Hide or show the panels", |app| {
        app.session.has_panels ^= true
    }),
    key(Key::O, "Open a file", |app| {
        host::ask_for_files(&app.mailbox)
    }),
    key(Key::P, "Save a picture", |app| app.capture.take_still()),
    key(Key::E, "Save the set-up", App::save_setup),
    key(Key::B, "Run the benchmark", Dialog::start_benchmark),
    key(Key::H, "Show these keys", |app| {
        app.dialog = Some(Dialog::Keys)
    }),
];

pub(super) fn obey(app: &mut App, context: &Context) {
    if app.dialog.is_some() || context.egui_wants_keyboard_input() {
        return;
    }
    let pressed = |event: &Event| match event {
        Event::Key {
            key,
            pressed: true,
            modifiers,
            ..
        } if !modifiers.command && !modifiers.alt => Some(*key),
        _ => None,
    };
    let keys: Vec<Key> = context.input(|input| input.events.iter().filter_map(pressed).collect());
    for key in keys {
        if let Some(shortcut) = SHORTCUTS.iter().find(|shortcut| shortcut.key == key) {
            (shortcut.action)(app);
        }
        let mut tools = (1..).zip(app.session.setup.model.kind().tools);
        if let Some((_, &tool)) =
            tools.find(|(number, _)| key.name().parse() == Ok::<u8, _>(*number))
        {
            app.session.tool = tool;
        }
    }
}

fn change_speed(app: &mut App, by: i32) {
    app.session.speed = (app.session.speed + by).clamp(*SPEEDS.start(), *SPEEDS.end());
}

fn browse(app: &mut App, by: isize) {
    super::dialogs::choose(app, gallery::neighbour(&app.session.setup.name, by));
}

fn next_quantity(app: &mut App) {
    let (all, look) = (
        app.session.setup.model.kind().quantities,
        &mut app.session.look,
    );
    let index = all
        .iter()
        .position(|each| each == look.quantity)
        .unwrap_or(0);
    look.show(&all[(index + 1) % all.len()]);
}
