//! The bar below the picture: the tools, playing, the time slider, and a hint.

use eframe::egui::{
    Align, Button, ComboBox, DragValue, Label, Layout, Response, RichText, Slider, Stroke, Ui,
    lerp, remap_clamp, vec2,
};
use marsilea_io::text::rounded;

use super::Room;
use super::style::{FAINT, TEXT};
use crate::view::model::{Control, Gesture};
use crate::view::playback::Playback;
use crate::view::session::SPEEDS;
use crate::view::state::State;

pub(super) fn show(state: &mut State, ui: &mut Ui, room: Room) {
    // A small screen is likely to be touched, and a finger needs larger buttons than a mouse.
    ui.spacing_mut().interact_size.y = if room.settings { 28.0 } else { 36.0 };
    if !room.settings {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.spacing_mut().item_spacing.x = 4.0;
    }
    ui.horizontal_wrapped(|ui| tools(state, ui, room));
    ui.horizontal_wrapped(|ui| playing(state, ui, room));
    ui.spacing_mut().interact_size.y = 20.0;
    time_slider(state, ui);
    let hint = Label::new(RichText::new(hint(state)).color(FAINT).size(13.0));
    // On one line, so that the picture does not move when it changes.
    ui.add(if room.is_low {
        hint.wrap()
    } else {
        hint.truncate()
    });
}

fn tools(state: &mut State, ui: &mut Ui, room: Room) {
    let (tools, chosen) = (state.session.tools(), &mut state.session.tool);
    if room.settings {
        for &tool in tools {
            let (name, hint) = tool.labels();
            let button = Button::new(name).selected(*chosen == tool);
            if ui.add(button).on_hover_text(hint).clicked() {
                *chosen = tool;
            }
        }
        return;
    }
    let list = ComboBox::from_id_salt("tool")
        .height(f32::INFINITY)
        .selected_text(chosen.labels().0);
    let list = list.show_ui(ui, |ui| {
        tools
            .iter()
            .for_each(|&it| _ = ui.selectable_value(chosen, it, it.labels().0))
    });
    list.response.accessible_name("Tool");
    undo_and_redo(state, ui);
    amount(state, ui);
}

fn undo_and_redo(state: &mut State, ui: &mut Ui) {
    let history = &state.session.history;
    let (can_undo, can_redo) = (!history.past.is_empty(), !history.future.is_empty());
    if ui.add_enabled(can_undo, Button::new("Undo")).clicked() {
        state.undo();
    }
    if ui.add_enabled(can_redo, Button::new("Redo")).clicked() {
        state.redo();
    }
}

fn amount(state: &mut State, ui: &mut Ui) {
    let (session, mut value) = (&state.session, state.session.amount());
    let Some((name, unit)) = session.tool.amount() else {
        return;
    };
    let speed = 0.02 * value;
    let field = DragValue::new(&mut value)
        .range(1e-3..=1e6)
        .speed(speed)
        .suffix(format!(" {unit}"));
    let field = ui.add(field.custom_formatter(|value, _| rounded(value, 3)));
    if field.accessible_name(name).on_hover_text(name).changed() {
        state.session.amounts.insert(state.session.tool, value);
    }
}

fn playing(state: &mut State, ui: &mut Ui, room: Room) {
    let has_stopped = state.has_stopped();
    let word = match (state.is_playing() || is_far_from_goal(state), has_stopped) {
        (true, _) => "Pause",
        (false, false) => "Play",
        (false, true) => "Replay",
    };
    if ui
        .add(Button::new(word).min_size(vec2(if room.settings { 62.0 } else { 56.0 }, 0.0)))
        .clicked()
    {
        state.toggle_playing();
    }
    if ui.add_enabled(!has_stopped, Button::new("Step")).clicked() {
        state.step();
    }
    if ui.button("Reset").clicked() {
        state.reset();
    }
    if room.settings {
        undo_and_redo(state, ui);
    }
    if state.session.kind().has_terrain {
        let in_3d = &mut state.session.appearance.in_3d;
        *in_3d ^= ui.add(Button::new("3-D").selected(*in_3d)).clicked();
    }
    // A row wraps only before something whose width it is told.
    let slot = |ui: &mut Ui, width: f32, contents: &mut dyn FnMut(&mut Ui)| {
        let size = vec2(width, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.spacing_mut().slider_width = width - 74.0;
            contents(ui);
        });
    };
    // A phone has no row to spare for it.
    let left = ui.available_size_before_wrap().x.floor() - 1.0;
    let width = if room.settings {
        150.0
    } else {
        left.clamp(100.0, 120.0)
    };
    slot(ui, width, &mut |ui| speed(state, ui));
    if room.settings && state.session.is_computed() {
        slot(ui, 150.0, &mut |ui| match state.session.tool {
            tool if tool.adds() => amount(state, ui),
            tool if tool.has_brush() => brush(state, ui),
            _ => {}
        });
    }
}

fn speed(state: &mut State, ui: &mut Ui) {
    ui.spacing_mut().interact_size.y = 20.0;
    let name = match state.session.speed {
        speed if speed == *SPEEDS.end() => "Full speed".to_owned(),
        speed @ 0.. => format!("Speed {}", 1 << speed),
        speed => format!("Speed 1/{}", 1 << -speed),
    };
    let slider = Slider::new(&mut state.session.speed, SPEEDS);
    ui.add(slider.show_value(false).text(name));
}

pub(super) fn brush(state: &mut State, ui: &mut Ui) {
    ui.spacing_mut().interact_size.y = 20.0;
    let slider = Slider::new(&mut state.session.brush, 0.005..=0.15).logarithmic(true);
    ui.add(slider.show_value(false).text("Brush size"));
}

/// A run's is in steps, with a mark at each edit, and that of results is in frames.
fn time_slider(state: &mut State, ui: &mut Ui) {
    let (last, is_computed) = (state.last_position() as f64, state.session.is_computed());
    let position = state.run.as_ref().map_or(0, Playback::position);
    let mut value = held(state, &None).unwrap_or(position as f64);
    ui.spacing_mut().slider_width = ui.available_width();
    let slider = Slider::new(&mut value, 0.0..=last.max(1.0))
        .show_value(false)
        .smart_aim(false);
    // An arrow key moves it by a step or a frame, or by a point of the screen if that is more.
    let slider = if last < f64::from(ui.available_width()) {
        slider.step_by(1.0)
    } else {
        slider
    };
    let mut response = ui.add_enabled(last > 0.0, slider).accessible_name("Time");
    let rail = response.rect.shrink2(vec2(8.0, 4.0));
    // A slider misses a tap that begins and ends within one frame.
    let tap = ui.input(|it| {
        it.pointer
            .interact_pos()
            .filter(|_| it.pointer.primary_pressed() && it.pointer.primary_released())
    });
    if let Some(at) = tap.filter(|_| response.contains_pointer() && response.enabled()) {
        value = last * f64::from(remap_clamp(at.x, rail.x_range(), 0.0..=1.0));
        response.mark_changed();
    }
    let mut marks: Vec<f32> = (state.session.setup.settings.edits.iter())
        .map(|edit| lerp(rail.x_range(), (edit.step as f64 / last.max(1.0)) as f32).round())
        .collect();
    marks.dedup();
    for x in marks {
        ui.painter()
            .vline(x, rail.y_range(), Stroke::new(1.0, TEXT));
    }
    // Stored frames can follow a drag, but a run may have steps to take again.
    let is_chosen = if is_computed {
        is_let_go(state, &response, None, value)
    } else {
        response.changed()
    };
    if is_chosen {
        state.seek(value.round() as u64);
    }
}

/// The value of a control's slider, or else of the time slider, if it is being dragged.
pub(super) fn held(state: &State, slider: &Option<Control>) -> Option<f64> {
    let (dragged, value) = state.dragged.as_ref()?;
    (dragged == slider).then_some(*value)
}

/// Whether a user has finished choosing a slider's value. It keeps the value until then.
pub(super) fn is_let_go(
    state: &mut State,
    response: &Response,
    slider: Option<Control>,
    value: f64,
) -> bool {
    let was_held = held(state, &slider).is_some();
    let is_down = response.ctx.input(|input| input.pointer.any_down());
    if is_down && (response.changed() || was_held) {
        state.dragged = Some((slider, value));
        return false;
    }
    state.dragged.take_if(|_| was_held);
    was_held || response.changed()
}

fn is_far_from_goal(state: &State) -> bool {
    state
        .live()
        .is_some_and(|live| live.goal.is_some_and(|goal| goal > live.latest().step + 1))
}

fn hint(state: &State) -> String {
    let (tool, live) = (state.session.tool, state.live());
    let text = match live.and_then(|live| live.goal) {
        Some(goal) if is_far_from_goal(state) => {
            return format!("Computing the way to step {goal}…");
        }
        _ if state.pointer.cursor.is_some() && tool.takes_two_places() => {
            "Arrows move the cursor; press Enter at each end"
        }
        _ if state.pointer.cursor.is_some() => "Arrows move the cursor; Enter uses the tool",
        _ if live.is_some_and(|live| live.simulation.run.is_finished()) => {
            "The run has reached its end"
        }
        _ if state.session.appearance.in_3d && tool.gesture() != Gesture::Click => {
            return format!(
                "{}. The right button or two fingers turn the view",
                tool.labels().1
            );
        }
        _ => tool.labels().1,
    };
    text.to_owned()
}
