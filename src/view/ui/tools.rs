//! Using the chosen tool on a picture, with the mouse, a finger or the keyboard.

use eframe::egui::{CursorIcon, EventFilter, Key, PointerButton, Rect, Response, Vec2, vec2};

use super::canvas::adjust_view;
use crate::view::draw::Projection;
use crate::view::model::{Change, Gesture, Stroke, Tool};
use crate::view::state::State;

/// A click within this many points of a gauge is on it.
const GAUGE_REACH: f32 = 14.0;
/// In metres above the ground or the water. A brush on an ocean is hundreds of kilometres wide.
const HIGHEST_WALL: f32 = 100.0;
/// A tap, or the Enter key, pours as much as holding for so many seconds does.
const TAP_SECONDS: f32 = 0.25;
/// An arrow key moves the cursor by this share of what can be seen, and with Shift by the second.
const CURSOR_STEPS: [f32; 2] = [0.05, 0.005];

pub(super) fn handle(state: &mut State, response: &Response) {
    if response.ctx.input(|input| input.pointer.any_pressed()) {
        response.surrender_focus();
    }
    if response.has_focus() {
        return keyboard(state, response);
    }
    if state.pointer.cursor.take().is_some() {
        state.pointer.drag = None;
    }
    pointer(state, response);
}

fn view_in(state: &State, rect: Rect) -> Option<Projection<'_>> {
    Some(Projection {
        rect,
        ..state.projection()?
    })
}

fn pointer(state: &mut State, response: &Response) {
    let position = response.interact_pointer_pos().or(response.hover_pos());
    let place = position.and_then(|position| view_in(state, response.rect)?.place_at(position));
    state.pointer.place = place;
    let (tool, context) = (state.session.tool, &response.ctx);
    if place.is_some() {
        context.set_cursor_icon(if tool == Tool::Move {
            CursorIcon::Grab
        } else {
            CursorIcon::Crosshair
        });
    }
    let (is_down, is_touch) =
        context.input(|input| (input.pointer.primary_down(), input.any_touches()));
    // A finger that has only just landed may be the first of a pinch.
    let is_held =
        response.is_pointer_button_down_on() && is_down && (response.dragged() || !is_touch);
    let is_dragging = tool.gesture() != Gesture::Click && is_held && !state.pointer.is_pinching;
    let before = state.pointer.drag.take();
    if is_dragging {
        let now = place.map(|place| [before.map_or(place, |[start, _]| start), place]);
        state.pointer.drag = now.or(before);
        context.request_repaint();
    }
    let is_clicked = response.clicked_by(PointerButton::Primary);
    match (tool.gesture(), before, place) {
        (Gesture::Segment, Some([start, last]), _)
            if !is_dragging && !state.pointer.is_pinching =>
        {
            apply(
                state,
                response.rect,
                [start, place.unwrap_or(last)],
                0.0,
                false,
            );
        }
        (Gesture::Segment, Some([start, _]), Some(place)) if tool == Tool::Line => {
            apply(state, response.rect, [start, place], 0.0, true);
        }
        (Gesture::Brush, Some([_, last]), Some(place)) if tool.edits_bed() && last == place => {}
        (Gesture::Brush, _, Some(place)) if is_dragging => {
            let (from, seconds) = (
                before.map_or(place, |[_, last]| last),
                context.input(|it| it.stable_dt.min(0.1)),
            );
            apply(
                state,
                response.rect,
                [from, place],
                seconds,
                before.is_some(),
            );
        }
        (Gesture::Brush | Gesture::Click, _, Some(place)) if is_clicked => {
            apply(
                state,
                response.rect,
                [place; 2],
                TAP_SECONDS,
                before.is_some(),
            );
        }
        _ => {}
    }
}

fn keyboard(state: &mut State, response: &Response) {
    let filter = EventFilter {
        horizontal_arrows: true,
        vertical_arrows: true,
        ..EventFilter::default()
    };
    (response.ctx).memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    let (moves, is_fine, is_entered) = response.ctx.input(|input| {
        let net = |more, less| input.num_presses(more) as f32 - input.num_presses(less) as f32;
        let moves = vec2(
            net(Key::ArrowRight, Key::ArrowLeft),
            net(Key::ArrowUp, Key::ArrowDown),
        );
        (moves, input.modifiers.shift, input.key_pressed(Key::Enter))
    });
    let (tool, rect, step) = (
        state.session.tool,
        response.rect,
        moves * CURSOR_STEPS[usize::from(is_fine)],
    );
    if tool == Tool::Move && moves != Vec2::ZERO {
        adjust_view(
            state,
            rect,
            [Vec2::ZERO, step * rect.size() * vec2(-1.0, 1.0)],
            1.0,
            rect.center(),
        );
    }
    let Some(visible) = view_in(state, rect).map(|view| view.visible()) else {
        return;
    };
    let cursor = state.pointer.cursor.filter(|_| tool != Tool::Move);
    let cursor = cursor
        .map_or(visible.center(), |at| {
            visible.clamp((at + step * visible.size()).to_pos2())
        })
        .to_vec2();
    (state.pointer.cursor, state.pointer.place) = (Some(cursor), Some(cursor));
    let start = state
        .pointer
        .drag
        .filter(|_| tool.takes_two_places())
        .map(|[start, _]| start);
    state.pointer.drag = match (is_entered, start) {
        (false, _) => start.map(|start| [start, cursor]),
        (true, None) if tool.takes_two_places() => Some([cursor; 2]),
        (true, _) => {
            apply(
                state,
                rect,
                [start.unwrap_or(cursor), cursor],
                TAP_SECONDS,
                false,
            );
            None
        }
    };
}

/// It `goes_on` with the last use if they are parts of one drag.
fn apply(state: &mut State, rect: Rect, [from, to]: [Vec2; 2], seconds: f32, goes_on: bool) {
    let (tool, radius) = (state.session.tool, state.session.brush_radius());
    // The depth to pour and a wall's height grow with the brush, so that they suit a grid of any scale.
    let amount = match tool {
        Tool::Pour => 1.5 * radius.sqrt() * seconds,
        Tool::Wall => (0.6 * radius).min(HIGHEST_WALL),
        _ if tool.adds() => state.session.amount(),
        _ => 0.0,
    };
    let readback = state.run.as_ref().and_then(|run| run.readback.as_ref());
    // The pointer itself may be over the shore, or over the wall so far, while the brush is in the sea.
    let brushed = Rect::from_two_pos(from.to_pos2(), to.to_pos2())
        .expand2(Vec2::splat(radius) / state.session.setup.domain().size);
    let level = readback
        .filter(|_| tool == Tool::Wall)
        .and_then(|it| it.highest_level_in(brushed, 0.5 * amount));
    let stroke = Stroke {
        crest: level.map(|level| level + amount),
        tool,
        from,
        to,
        radius,
        amount,
    };
    match tool {
        Tool::Move => {}
        _ if tool.gesture() == Gesture::Segment && from == to => {}
        Tool::Line => state.session.appearance.line = Some([from, to]),
        Tool::Gauge => match gauge_near(state, rect, to) {
            Some(index) => state.adjust(|settings| drop(settings.gauges.remove(index))),
            None => state.add_gauge(to),
        },
        _ if tool.adds() => state.make(Change::Add(stroke), false),
        _ => state.make(Change::Paint(vec![stroke]), goes_on),
    }
}

fn gauge_near(state: &State, rect: Rect, place: Vec2) -> Option<usize> {
    let view = view_in(state, rect)?;
    let (project, position) = (view.projector(), view.position_of(place)?);
    let is_near = |at| {
        project(view.run.domain.place(at)).is_some_and(|it| it.distance(position) < GAUGE_REACH)
    };
    (state.session.setup.settings.gauges.iter()).position(|gauge| is_near(gauge.at))
}
