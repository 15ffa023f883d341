//! The picture, and what the mouse and fingers do to it.

use eframe::egui::{
    Color32, CursorIcon, PointerButton, Pos2, Rect, Response, Sense, Ui, Vec2, WidgetInfo, pos2,
};

use super::overlay;
use crate::view::app::App;
use crate::view::draw::Projection;
use crate::view::model::{Stroke, Tool, cells_as_vector};

/// A click within this many points of a gauge is on it.
const GAUGE_REACH: f32 = 14.0;

/// Where the picture is, and where the pointer is on it.
pub(in crate::view) struct Pointer {
    /// The picture with its colour bar, and without.
    pub canvas: Rect,
    pub picture: Rect,
    pub place: Option<Vec2>,
    /// Whether to leave out all that only helps with pointing.
    pub is_hidden: bool,
    /// The tool that was last used, which needs no more explaining.
    pub(super) practised: Option<Tool>,
    /// Where a drag of the tool began, and where it last was.
    drag: Option<[Vec2; 2]>,
    /// From a second finger's landing until the last one lifts.
    is_pinching: bool,
}

impl Default for Pointer {
    fn default() -> Self {
        let unit = Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0));
        Self {
            canvas: unit,
            picture: unit,
            place: None,
            is_hidden: false,
            practised: None,
            drag: None,
            is_pinching: false,
        }
    }
}

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let canvas = ui.available_rect_before_wrap();
    let picture = canvas.with_max_y(canvas.bottom() - overlay::FOOTER_HEIGHT);
    if !picture.is_positive() {
        return;
    }
    (app.pointer.canvas, app.pointer.picture) = (canvas, picture);
    let response = ui.allocate_rect(picture, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(eframe::egui::Role::Image, true, "The flow"));
    move_view(app, &response);
    use_tool(app, &response);

    let (look, cells) = (&app.session.look, app.session.setup.settings.cells);
    let Some(run) = &app.run else {
        return;
    };
    let view = Projection {
        rect: picture,
        look,
        run,
    };
    match app.picture.draw(view, cells, ui.pixels_per_point()) {
        Ok(Some(texture)) => {
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            ui.painter().image(texture, picture, whole, Color32::WHITE);
            overlay::show(app, view, ui);
        }
        Ok(None) => {}
        Err(error) => app.with_run(|_| Err(error)),
    }
    if let Some(saved) = app
        .capture
        .update(ui.ctx(), canvas, &app.session.setup.name)
    {
        app.tell(saved);
    }
}

/// The brush's radius in the solver's units. It always takes in a cell's centre.
pub(super) fn radius(app: &App) -> f32 {
    let setup = &app.session.setup;
    let size = setup.model.domain().size;
    // A wall as wide as a pour would bury what it is meant to guard.
    let share = if app.session.tool == Tool::Wall {
        0.3
    } else {
        1.0
    };
    let cell = size / cells_as_vector(setup.settings.cells);
    (share * app.session.brush * size.max_elem()).max(cell.length())
}

fn move_view(app: &mut App, response: &Response) {
    let (touch, is_down) = response
        .ctx
        .input(|input| (input.multi_touch(), input.pointer.any_down()));
    let touch = touch.filter(|touch| response.rect.contains(touch.start_pos));
    app.pointer.is_pinching = touch.is_some() || (app.pointer.is_pinching && is_down);

    let (mut shift, mut turn, mut factor) = (Vec2::ZERO, Vec2::ZERO, 1.0);
    let mut anchor = response.hover_pos().unwrap_or(response.rect.center());
    let drags_view = response.dragged_by(PointerButton::Secondary)
        || (response.dragged_by(PointerButton::Primary) && !app.session.tool.is_dragged());
    if let Some(touch) = touch {
        (turn, factor, anchor) = (touch.translation_delta, touch.zoom_delta, touch.center_pos);
    } else if response.dragged_by(PointerButton::Middle) {
        shift = response.drag_delta();
    } else if drags_view && !app.pointer.is_pinching {
        turn = response.drag_delta();
    } else if response.hovered() {
        factor = (response.ctx)
            .input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp());
    }
    if shift + turn == Vec2::ZERO && factor == 1.0 {
        return;
    }
    let (look, shape) = (
        &mut app.session.look,
        app.session.setup.model.domain().shape(),
    );
    if look.in_3d {
        look.orbit.turn(turn);
        look.orbit.adjust(response.rect, shift, factor);
    } else {
        look.map
            .adjust(response.rect, shape, shift + turn, factor, anchor);
    }
    if app.session.tool == Tool::Move {
        app.pointer.practised = Some(Tool::Move);
    }
}

fn use_tool(app: &mut App, response: &Response) {
    let position = response.interact_pointer_pos().or(response.hover_pos());
    let place = position.and_then(|position| app.projection()?.place_at(position));
    app.pointer.place = place;
    let tool = app.session.tool;
    if place.is_some() {
        let icon = if tool == Tool::Move {
            CursorIcon::Grab
        } else {
            CursorIcon::Crosshair
        };
        response.ctx.set_cursor_icon(icon);
    }

    let (is_down, seconds, is_touch) = response.ctx.input(|input| {
        (
            input.pointer.primary_down(),
            input.stable_dt.min(0.1),
            input.any_touches(),
        )
    });
    // A finger that has only just landed may be the first of a pinch.
    let is_held =
        response.is_pointer_button_down_on() && is_down && (response.dragged() || !is_touch);
    let is_dragging = tool.is_dragged() && is_held && !app.pointer.is_pinching;
    let drag = app.pointer.drag.take();
    let (Some(place), Some(position)) = (place, position) else {
        app.pointer.drag = drag.filter(|_| is_dragging);
        return;
    };
    if is_dragging {
        app.pointer.drag = Some([drag.map_or(place, |[start, _]| start), place]);
        response.ctx.request_repaint();
    } else if !response.clicked() {
        return;
    }

    let [start, last] = drag.unwrap_or([place; 2]);
    match tool {
        Tool::Move => return,
        Tool::Line if start == place => return,
        Tool::Line => app.session.look.line = Some([start, place]),
        Tool::Gauge => match gauge_at(app, position) {
            Some(index) => drop(app.session.setup.settings.gauges.remove(index)),
            None => app.add_gauge(place),
        },
        _ if tool.builds() && drag.is_some() && last == place => {}
        _ => app.stir(Stroke {
            tool,
            from: last,
            to: place,
            radius: radius(app),
            // A mere tap pours a splash.
            amount: amount(app, place, if is_dragging { seconds } else { 0.25 }),
        }),
    }
    app.pointer.practised = Some(tool);
}

/// In metres. Both grow with the brush, and so suit a flume or a coast.
fn amount(app: &App, place: Vec2, seconds: f32) -> f32 {
    if app.session.tool != Tool::Wall {
        return 1.5 * radius(app).sqrt() * seconds;
    }
    let spot = app
        .run
        .as_ref()
        .and_then(|run| Some(run.sounding.as_ref()?.near(place)));
    0.6 * radius(app) + 1.5 * spot.map_or(0.0, |spot| spot.depth.max(0.0))
}

fn gauge_at(app: &App, position: Pos2) -> Option<usize> {
    let view = app.projection()?;
    let is_near = |at: Pos2| at.distance(position) < GAUGE_REACH;
    let mut gauges = app.session.setup.settings.gauges.iter();
    gauges.position(|gauge| view.position_of(gauge.place).is_some_and(is_near))
}
