//! The keyboard.

use eframe::egui::{Context, Event, Key, Vec2};

use super::canvas::adjust_view;
use crate::view::events::Purpose;
use crate::view::session::SPEEDS;
use crate::view::state::{Dialog, State};
use crate::view::{gallery, link, platform};

pub(super) struct Shortcut {
    pub key: Key,
    pub description: &'static str,
    action: fn(&mut State),
}

const fn key(key: Key, description: &'static str, action: fn(&mut State)) -> Shortcut {
    Shortcut {
        key,
        description,
        action,
    }
}

pub(super) const SHORTCUTS: &[Shortcut] = &[
    key(Key::Space, "Play or pause", State::toggle_playing),
    key(Key::S, "Take one step", State::step),
    key(Key::R, "Reset", State::reset),
    key(Key::Comma, "Back in time", |state| state.skip(-1)),
    key(Key::Period, "Forwards in time", |state| state.skip(1)),
    key(Key::ArrowUp, "Faster", |state| change_speed(state, 1)),
    key(Key::ArrowDown, "Slower", |state| change_speed(state, -1)),
    key(Key::ArrowRight, "The next example", |state| {
        browse(state, 1)
    }),
    key(Key::ArrowLeft, "The example before", |state| {
        browse(state, -1)
    }),
    key(Key::Q, "The next quantity", next_quantity),
    key(Key::D, "Map or 3-D", |state| {
        state.session.show_in_3d(!state.session.appearance.in_3d)
    }),
    key(Key::T, "Tracers", |state| {
        state.session.appearance.tracers ^= true
    }),
    key(Key::A, "Arrows", |state| {
        state.session.appearance.arrows ^= true
    }),
    key(
        Key::X,
        "Two runs side by side, or their difference",
        |state| {
            let is_difference =
                state.session.setup.has_two_runs() && !state.session.appearance.is_difference;
            state.session.appearance.show_difference(is_difference);
        },
    ),
    key(Key::Plus, "Zoom in", |state| zoom(state, 1.5)),
    key(Key::Minus, "Zoom out", |state| zoom(state, 1.0 / 1.5)),
    key(Key::F, "Fit the view", |state| {
        state.session.appearance.fit()
    }),
    key(Key::Z, "Hide or show the panels", |state| {
        state.session.has_panels ^= true
    }),
    key(Key::O, "Open a file", |state| {
        platform::ask_for_files(&state.events, false, Purpose::Show)
    }),
    key(Key::P, "Save a picture", |state| state.capture.take_png()),
    key(Key::E, "Save the set-up", State::save_setup),
    key(Key::G, "Save the map", State::save_map),
    key(Key::L, "Copy a link", State::copy_link),
    key(Key::B, "Run the benchmark", State::start_benchmark),
    key(Key::H, "Show these keys", |state| {
        state.dialog = Some(Dialog::Keys)
    }),
];

pub(super) fn handle(state: &mut State, context: &Context) {
    if state.dialog.is_some() || context.text_edit_focused() {
        return;
    }
    let has_focus = context.egui_wants_keyboard_input();
    for event in context.input(|input| input.events.clone()) {
        match event {
            Event::Paste(text) if link::is_link(&text) => {
                state.events.opened(link::read(&text), Purpose::Show)
            }
            Event::Key {
                key,
                pressed: true,
                modifiers,
                ..
            } => match key {
                Key::Z if modifiers.command && !modifiers.shift => state.undo(),
                Key::Z | Key::Y if modifiers.command => state.redo(),
                _ if modifiers.command || modifiers.alt => {}
                // These belong to the control that has the focus.
                Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight if has_focus => {}
                Key::Space if has_focus && state.pointer.cursor.is_none() => {}
                // It shares its key with the plus sign.
                Key::Equals => press(state, Key::Plus),
                key => press(state, key),
            },
            _ => {}
        }
    }
}

fn press(state: &mut State, key: Key) {
    if let Some(shortcut) = SHORTCUTS.iter().find(|shortcut| shortcut.key == key) {
        (shortcut.action)(state);
    }
    // The key 0 comes after 9.
    if let Ok(number) = key.name().parse::<usize>()
        && let Some(&tool) = state.session.tools().get((number + 9) % 10)
    {
        (state.session.tool, state.pointer.drag) = (tool, None);
    }
}

/// Round the pointer or the cursor, if that is on the picture.
fn zoom(state: &mut State, factor: f32) {
    let (rect, place) = (state.pointer.picture, state.pointer.place);
    let anchor = place.and_then(|place| state.projection()?.position_of(place));
    adjust_view(
        state,
        rect,
        [Vec2::ZERO; 2],
        factor,
        anchor.unwrap_or(rect.center()),
    );
}

fn change_speed(state: &mut State, by: i32) {
    state.session.speed = (state.session.speed + by).clamp(*SPEEDS.start(), *SPEEDS.end());
}

fn browse(state: &mut State, by: isize) {
    state.open_example(gallery::neighbour(&state.session.setup.name, by));
}

fn next_quantity(state: &mut State) {
    let (all, appearance) = (
        state.session.setup.quantities(),
        &mut state.session.appearance,
    );
    let index = all.iter().position(|each| *each == appearance.quantity);
    appearance.show(all[(index.unwrap_or(0) + 1) % all.len()]);
}
