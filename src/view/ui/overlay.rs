//! What is drawn over a picture: structures, gauges, the line-out and the pointer.

use std::f32::consts::TAU;

use eframe::egui::{
    Align2, Color32, Painter, Pos2, Rect, Response, Shape, Stroke, StrokeKind, Vec2, lerp, vec2,
};
use marsilea_io::text::rounded;

use super::style::{ACCENT, font};
use super::{flow, plots};
use crate::view::draw::Projection;
use crate::view::model::{Mark, Side, Tool};
use crate::view::playback::Source;
use crate::view::state::State;

const MARGIN: f32 = 12.0;
/// More gauges than this are drawn without their names.
const MOST_NAMED: usize = 24;
const WEIR: Color32 = Color32::from_rgb(255, 170, 60);
const CONDUIT: Color32 = Color32::from_rgb(255, 120, 220);

/// `index` is the picture's, among the session's sides.
pub(super) fn show(state: &State, view: Projection, index: usize, response: &Response) {
    let painter = response
        .ctx
        .layer_painter(response.layer_id)
        .with_clip_rect(view.rect);
    let (session, project) = (&state.session, view.projector());
    flow::show(view, index, &painter);
    for mark in view
        .run
        .live()
        .iter()
        .flat_map(|live| &live.simulation.marks)
    {
        let (places, colour, has_ends) = match mark {
            Mark::Weir(places) => (&places[..], WEIR, false),
            Mark::Conduit(ends) => (&ends[..], CONDUIT, true),
            Mark::Inflow(place) => (std::slice::from_ref(place), ACCENT, true),
        };
        let positions: Vec<Pos2> = places.iter().filter_map(|&it| project(it)).collect();
        edged_line(&painter, positions.clone(), Stroke::new(2.2, colour));
        for at in positions.into_iter().filter(|_| has_ends) {
            let square = Rect::from_center_size(at, Vec2::splat(6.0));
            painter.rect(
                square,
                0.0,
                colour,
                Stroke::new(1.0, Color32::WHITE),
                StrokeKind::Outside,
            );
        }
    }
    if view.appearance.line.is_some() || session.tool == Tool::Line {
        let [from, to] = view.appearance.line_or_middle();
        outline(view, &painter, |share| lerp(from..=to, share));
    }
    let gauges = &session.setup.settings.gauges;
    for (number, gauge) in gauges.iter().enumerate() {
        if let Some(at) = project(view.run.domain.place(gauge.at)) {
            painter.circle(
                at,
                4.5,
                plots::colour(number),
                Stroke::new(1.5, Color32::BLACK),
            );
            if gauges.len() <= MOST_NAMED {
                tag(
                    &painter,
                    at - vec2(0.0, 9.0),
                    Align2::CENTER_BOTTOM,
                    &gauge.name,
                    11.0,
                );
            }
        }
    }
    if let Some(title) = title(state, view, index) {
        tag(
            &painter,
            view.rect.right_top() + vec2(-4.0, 4.0),
            Align2::RIGHT_TOP,
            &title,
            14.0,
        );
    }
    let reading = reading(view, index);
    if let Some(text) = reading.as_ref().filter(|_| response.has_focus()) {
        (response.ctx).accesskit_node_builder(response.id, |node| node.set_value(text.as_str()));
    }
    if !state.pointer.is_hidden && !state.capture.is_busy() {
        pointer(state, view, &painter, reading);
    }
}

/// Of one of two runs, with its time, since their frames need not be at the same times.
fn title(state: &State, view: Projection, index: usize) -> Option<String> {
    let (side, Source::Stored(review)) = (state.session.sides()[index], &view.run.source) else {
        return None;
    };
    let name = state.session.name_of(side)?;
    let frames = review.shown.frames_with(review.frame());
    let times: Vec<_> = frames
        .filter_map(|(run, frame)| run.times.get(frame))
        .map(|it| rounded(*it, 4))
        .collect();
    let (unit, is_of_frames) = (
        state.session.kind().time_unit,
        !view.appearance.quantity.is_map(),
    );
    Some(match (&times[..], side) {
        ([first, second], Side::Difference) if is_of_frames && first != second => {
            format!("{name}, but at {second}{unit} and at {first}{unit}")
        }
        ([first, second], _) if is_of_frames && first != second => {
            format!("{name}, at {}{unit}", times[index])
        }
        _ => name,
    })
}

fn pointer(state: &State, view: Projection, painter: &Painter, reading: Option<String>) {
    if (painter.ctx()).input(|input| !input.raw.hovered_files.is_empty()) {
        let hint = "Drop a deck, a scenario, a DEM or results to open them";
        tag(
            painter,
            view.rect.center(),
            Align2::CENTER_CENTER,
            hint,
            14.0,
        );
    }
    let tool = state.session.tool;
    let is_drawn = tool.adds() || state.pointer.cursor.is_some();
    if let Some([from, to]) = state.pointer.drag.filter(|_| is_drawn) {
        outline(view, painter, |share| lerp(from..=to, share));
    }
    if let Some(at) = state
        .pointer
        .cursor
        .and_then(|place| view.position_of(place))
    {
        painter.rect_stroke(view.rect, 0.0, Stroke::new(2.0, ACCENT), StrokeKind::Inside);
        for arm in [vec2(9.0, 0.0), vec2(0.0, 9.0)] {
            edged_line(
                painter,
                vec![at - arm, at + arm],
                Stroke::new(1.3, Color32::WHITE),
            );
        }
    }
    let Some(place) = state.pointer.place else {
        return;
    };
    if tool.has_brush() {
        let reach = Vec2::splat(state.session.brush_radius()) / view.run.domain.size;
        outline(view, painter, |share| {
            place + reach * Vec2::angled(TAU * share)
        });
    }
    if let Some(text) = reading {
        let corner = view.grid_rect().left_bottom() + vec2(MARGIN, -MARGIN);
        tag(painter, corner, Align2::LEFT_BOTTOM, &text, 13.0);
    }
}

/// The value under the pointer, and where that is.
fn reading(view: Projection, index: usize) -> Option<String> {
    let readback = view.run.readback.as_ref()?;
    let (sample, quantity, domain) = (
        readback.sides.get(index)?.probe?,
        readback.query.quantity,
        view.run.domain,
    );
    let at = domain.coordinates(readback.query.probe?);
    let [x, y] = [0, 1].map(|axis| {
        let decimals = (3.0 - domain.extent[axis].log10().floor()).max(0.0) as usize;
        format!("{:.decimals$}", at[axis])
    });
    let value = if sample.depth < 0.0 {
        "No data".to_owned()
    } else if sample.depth <= 0.0 && quantity.is_map() {
        "Never flooded".to_owned()
    } else if sample.depth <= 0.0 {
        format!("Dry ground, {} m high,", rounded(sample.bed.into(), 4))
    } else {
        let value = rounded(sample.value.into(), 4);
        let change = if view.appearance.is_difference {
            " differs by"
        } else {
            ""
        };
        format!("{}{change} {value} {}", quantity.name, quantity.unit)
    };
    Some(format!("{} at ({x}, {y})", value.trim_end()))
}

/// A white curve over the ground. `place` takes 0 to 1.
fn outline(view: Projection, painter: &Painter, place: impl Fn(f32) -> Vec2) {
    let project = view.projector();
    let positions = (0..=48u8).filter_map(|step| project(place(f32::from(step) / 48.0)));
    edged_line(
        painter,
        positions.collect(),
        Stroke::new(1.3, Color32::WHITE),
    );
}

/// With a dark edge, so that it shows on any colour.
pub(super) fn edged_line(painter: &Painter, positions: Vec<Pos2>, stroke: Stroke) {
    let shadow = Stroke::new(stroke.width + 1.7, Color32::from_black_alpha(110));
    painter.add(Shape::line(positions.clone(), shadow));
    painter.add(Shape::line(positions, stroke));
}

/// Text on a dark backdrop, moved if need be so that all of it shows.
pub(super) fn tag(painter: &Painter, at: Pos2, align: Align2, text: &str, size: f32) {
    let (room, padding) = (painter.clip_rect(), vec2(0.45, 0.2) * size);
    if !room.expand(MARGIN).contains(at) {
        return;
    }
    let width = room.width() - 2.0 * MARGIN;
    let text = painter.layout(text.to_owned(), font(size), Color32::WHITE, width);
    let rect = align.anchor_size(at, text.size() + 2.0 * padding);
    let inside = rect.min.min(room.max - rect.size()).max(room.min);
    let backdrop = Rect::from_min_size(inside, rect.size());
    painter.rect_filled(backdrop, 5.0, Color32::from_black_alpha(170));
    painter.galley(inside + padding, text, Color32::WHITE);
}
