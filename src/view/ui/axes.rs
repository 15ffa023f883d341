//! A map's coordinates along two of its edges, and its scale bar.

use std::f32::consts::FRAC_PI_2;

use eframe::egui::epaint::TextShape;
use eframe::egui::{Align2, Color32, Painter, Stroke, pos2, vec2};
use marsilea_io::image::ticks;
use marsilea_io::text::rounded;

use super::overlay::{edged_line, tag};
use super::style::{FAINT, font};
use crate::view::draw::Projection;
use crate::view::model::Kind;

/// The points to the left of a map and below it that its coordinates take.
pub(super) const MARGIN: f32 = 18.0;
const TICK: f32 = 4.0;

pub(super) fn show(view: Projection, kind: &Kind, painter: &Painter) {
    let (visible, domain) = (view.visible(), view.run.domain);
    let (map, stroke) = (view.grid_rect(), Stroke::new(1.0, FAINT));
    let [low, high] = [visible.min, visible.max].map(|place| domain.coordinates(place.to_vec2()));
    if view.appearance.in_3d || !map.is_positive() || (0..2).any(|axis| low[axis] >= high[axis]) {
        return;
    }
    for axis in 0..2 {
        let length = map.size()[axis];
        for (offset, label) in ticks([low[axis], high[axis]], length as i32, |it| {
            7 * it.len() as i32 + 30
        }) {
            let text = painter.layout_no_wrap(label, font(11.0), FAINT);
            let (offset, size) = (offset as f32 + 0.5, text.size());
            let start = (offset - size.x / 2.0).min(length - size.x).max(0.0);
            if axis == 0 {
                painter.vline(
                    map.left() + offset,
                    map.bottom()..=map.bottom() + TICK,
                    stroke,
                );
                painter.galley(map.left_bottom() + vec2(start, TICK), text, FAINT);
            } else {
                painter.hline(
                    map.left() - TICK..=map.left(),
                    map.bottom() - offset,
                    stroke,
                );
                let corner = map.left_bottom() - vec2(TICK + size.y, start);
                painter.add(TextShape::new(corner, text, FAINT).with_angle(-FRAC_PI_2));
            }
        }
    }

    let (length, points) = scale_bar(visible.width() * domain.size.x, map.width());
    let label = match kind.has_terrain {
        true if length >= 1e3 => format!("{} km", rounded(length / 1e3, 1)),
        true => format!("{} m", rounded(length, 1)),
        false => rounded(length, 1),
    };
    // Above the map if there is room, and otherwise in its corner.
    let start = pos2(
        map.left() + 8.0,
        (map.top() - 12.0).max(view.rect.top() + 14.0),
    );
    let (end, up) = (start + vec2(points, 0.0), vec2(0.0, -5.0));
    edged_line(
        painter,
        vec![start + up, start, end, end + up],
        Stroke::new(1.5, Color32::WHITE),
    );
    tag(
        &painter.with_clip_rect(view.rect),
        end + vec2(5.0, -2.0),
        Align2::LEFT_CENTER,
        &label,
        11.0,
    );
}

/// A round length and the points that it takes, on a map that shows `length` in so many `points`.
fn scale_bar(length: f32, points: f32) -> (f64, f32) {
    let most = f64::from(length * (110.0 / points).min(0.5));
    let power = 10f64.powf(most.log10().floor());
    let round = [5.0, 2.0]
        .map(|lead| lead * power)
        .into_iter()
        .find(|it| *it <= most)
        .unwrap_or(power);
    (round, round as f32 / length * points)
}

#[test]
fn a_scale_bar_is_round_and_true() {
    assert_eq!(scale_bar(6000.0, 600.0), (1000.0, 100.0));
    assert_eq!(scale_bar(40.0, 800.0), (5.0, 100.0));
}
