//! The pictures, and what the mouse and fingers do to the view.

use eframe::egui::{
    Color32, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo, vec2,
};

use super::{axes, footer, overlay, tools};
use crate::view::draw::Projection;
use crate::view::model::Gesture;
use crate::view::state::State;

/// Sets the device to work on the picture, so that it does that while the panels are laid out.
/// Not if there is any input, which might move the view and so have it drawn twice.
pub(super) fn draw_ahead(state: &mut State, ui: &Ui) {
    let is_undisturbed = ui.input(|input| input.events.is_empty());
    let (Some(run), [picture], true) = (&state.run, &mut state.pictures[..], is_undisturbed) else {
        return;
    };
    let view = Projection {
        rect: state.pointer.picture,
        appearance: &state.session.appearance,
        run,
    };
    if run.readback.is_some()
        && let Err(error) = picture.draw(view, state.session.sides()[0], ui.pixels_per_point())
    {
        state.with_run(|_| Err(error));
    }
}

pub(super) fn show(state: &mut State, ui: &mut Ui) {
    let (canvas, sides) = (ui.available_rect_before_wrap(), state.session.sides());
    let panes = panes(
        state,
        canvas.with_max_y(canvas.bottom() - footer::HEIGHT),
        sides.len(),
    );
    if !panes[0].is_positive() {
        return;
    }
    if let Err(error) = state.prepare_pictures() {
        return state.fail(error);
    }
    (state.pointer.canvas, state.pointer.picture) = (canvas, panes[0]);
    let allocate = |pane: &Rect| ui.allocate_rect(*pane, Sense::click_and_drag());
    let responses: Vec<Response> = panes.iter().map(allocate).collect();
    let is_in_use = |it: &&Response| {
        it.hovered() || it.is_pointer_button_down_on() || it.drag_stopped() || it.clicked()
    };
    let focused = responses.iter().find(|it| it.has_focus());
    let active = focused
        .or(responses.iter().find(is_in_use))
        .unwrap_or(&responses[0]);
    move_view(state, active);
    tools::handle(state, active);

    for (index, (&side, response)) in sides.iter().zip(&responses).enumerate() {
        let name = state
            .session
            .name_of(side)
            .unwrap_or_else(|| "The flow".to_owned());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, &name));
        let Some(run) = &state.run else { return };
        let view = Projection {
            rect: response.rect,
            appearance: &state.session.appearance,
            run,
        };
        match state.pictures[index].draw(view, side, ui.pixels_per_point()) {
            Ok(Some(texture)) => {
                // Only the part with the grid in it, since a data-centre GPU fills pixels slowly.
                let part = view.grid_rect().expand(1.0).intersect(view.rect);
                let share = |at: Pos2| ((at - view.rect.min) / view.rect.size()).to_pos2();
                let in_texture = Rect::from_min_max(share(part.min), share(part.max));
                ui.painter()
                    .image(texture, part, in_texture, Color32::WHITE);
                axes::show(view, state.session.kind(), ui.painter());
                overlay::show(state, view, index, response);
                if index == 0 {
                    footer::show(
                        state,
                        view,
                        ui.painter(),
                        canvas.with_min_y(canvas.bottom() - footer::HEIGHT),
                    );
                }
            }
            Ok(None) => {}
            Err(error) => state.with_run(|_| Err(error)),
        }
    }
    let name = &state.session.setup.name;
    if let Some(saved) = state.capture.update(ui.ctx(), canvas, name) {
        state.tell(saved);
    }
}

/// Two are side by side, or one above the other if that shows the grid larger.
fn panes(state: &State, area: Rect, count: usize) -> Vec<Rect> {
    let scale = |size: Vec2| (size / state.session.setup.domain().shape()).min_elem();
    let halves = [vec2(0.5, 1.0), vec2(1.0, 0.5)].map(|share| area.size() * share);
    let size = match count {
        1 => area.size(),
        _ if scale(halves[0]) >= scale(halves[1]) => halves[0],
        _ => halves[1],
    };
    let margin = if state.session.appearance.in_3d {
        0.0
    } else {
        axes::MARGIN
    };
    let corners = [area.min, area.max - size].into_iter().take(count);
    let pane = |corner: Pos2| {
        Rect::from_min_size(
            corner.round() + vec2(margin, 0.0),
            size.floor() - Vec2::splat(margin),
        )
    };
    corners.map(pane).collect()
}

fn move_view(state: &mut State, response: &Response) {
    let is_down = response.ctx.input(|input| input.pointer.any_down());
    let touch = response.ctx.multi_touch();
    let touch = touch.filter(|touch| response.rect.contains(touch.start_pos));
    state.pointer.is_pinching = touch.is_some() || (state.pointer.is_pinching && is_down);

    let (mut shift, mut turn, mut factor) = (Vec2::ZERO, Vec2::ZERO, 1.0);
    let mut anchor = response.hover_pos().unwrap_or(response.rect.center());
    let drags_view = response.dragged_by(PointerButton::Secondary)
        || (response.dragged_by(PointerButton::Primary)
            && state.session.tool.gesture() == Gesture::Click);
    if let Some(touch) = touch {
        (turn, factor, anchor) = (touch.translation_delta, touch.zoom_delta, touch.center_pos);
    } else if response.dragged_by(PointerButton::Middle) {
        shift = response.drag_delta();
    } else if drags_view && !state.pointer.is_pinching {
        turn = response.drag_delta();
    } else if response.hovered() {
        factor = (response.ctx)
            .input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp());
    }
    if shift + turn != Vec2::ZERO || factor != 1.0 {
        adjust_view(state, response.rect, [shift, turn], factor, anchor);
    }
}

/// A turn moves a map as a shift does.
pub(super) fn adjust_view(
    state: &mut State,
    rect: Rect,
    [shift, turn]: [Vec2; 2],
    factor: f32,
    anchor: Pos2,
) {
    let (shape, appearance) = (
        state.session.setup.domain().shape(),
        &mut state.session.appearance,
    );
    if appearance.in_3d {
        appearance.orbit.turn(turn);
        appearance.orbit.adjust(rect, shift, factor);
    } else {
        (appearance.map).adjust(rect, shape, shift + turn, factor, anchor);
    }
}
