//! What is drawn under the pictures: the clock and the colour bar.

use eframe::egui::emath::remap_clamp;
use eframe::egui::{Align2, Color32, Mesh, Painter, Rect, Stroke, lerp, pos2, vec2};
use marsilea_io::image::ticks;
use marsilea_io::text::rounded;
use marsilea_kernels::shared::view::{FILM_COVER, FILM_SHARE};

use super::style::{FAINT, TEXT, font};
use crate::view::draw::Projection;
use crate::view::playback::Source;
use crate::view::state::State;

pub(super) const HEIGHT: f32 = 62.0;
/// Roughly the colour of low ground, which shows through shallow water.
const GROUND: Color32 = Color32::from_rgb(150, 156, 118);

pub(super) fn show(state: &State, view: Projection, painter: &Painter, rect: Rect) {
    let rect = rect.shrink2(vec2(12.0, 6.0));
    clock(state, view, painter, rect);
    let bar = rect.with_min_x(rect.right() - (0.58 * rect.width()).min(340.0));
    colour_bar(view, painter, bar);
}

fn clock(state: &State, view: Projection, painter: &Painter, rect: Rect) {
    let time = view
        .run
        .time()
        .filter(|_| !view.appearance.quantity.is_map());
    let (unit, step) = (state.session.kind().time_unit, view.run.step());
    let (time, step) = match (time, &view.run.source) {
        (None, _) => ("Whole run".to_owned(), String::new()),
        (Some(time), Source::Live(_)) => (
            format!("t = {}{unit}", rounded(time, 3)),
            format!("step {step}"),
        ),
        (Some(time), Source::Stored(review)) if review.last_frame() == 0 => {
            (format!("t = {}{unit}", rounded(time, 4)), String::new())
        }
        (Some(time), Source::Stored(review)) => (
            format!("t = {}{unit}", rounded(time, 4)),
            format!("frame {step} of {}", review.last_frame()),
        ),
    };
    let at = |down| rect.left_center() + vec2(0.0, down);
    painter.text(at(4.0), Align2::LEFT_BOTTOM, time, font(18.0), TEXT);
    painter.text(at(6.0), Align2::LEFT_TOP, step, font(12.0), FAINT);
}

fn colour_bar(view: Projection, painter: &Painter, rect: Rect) {
    const PIECES: u32 = 64;
    let difference = if view.appearance.is_difference {
        ", difference"
    } else {
        ""
    };
    let label = view.appearance.quantity.label() + difference;
    painter.text(rect.left_top(), Align2::LEFT_TOP, label, font(13.0), TEXT);
    let bar = Rect::from_x_y_ranges(rect.x_range(), rect.top() + 19.0..=rect.top() + 30.0);
    let ([low, high], opaque) = (view.range(), view.run.domain.opaque_depth);
    let mut mesh = Mesh::default();
    for piece in 0..=PIECES {
        let share = piece as f32 / PIECES as f32;
        let mut colour = view.appearance.palette.colour(share.into());
        if view.is_square_root() {
            let cover = remap_clamp(
                high * share * share,
                FILM_SHARE * opaque..=opaque,
                FILM_COVER..=1.0,
            );
            colour = GROUND.lerp_to_gamma(colour, cover);
        }
        for y in [bar.top(), bar.bottom()] {
            mesh.colored_vertex(pos2(lerp(bar.x_range(), share), y), colour);
        }
    }
    (0..2 * PIECES).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
    painter.add(mesh);

    let room = |label: &str| 7 * label.len() as i32 + 14;
    let marks = match view.is_square_root() {
        true => square_root_ticks(high.into(), bar.width(), room),
        false => ticks([low.into(), high.into()], bar.width() as i32, room),
    };
    for (offset, label) in marks {
        let at = bar.left_bottom() + vec2(offset as f32 + 0.5, 0.0);
        painter.vline(at.x, at.y..=at.y + 4.0, Stroke::new(1.0, FAINT));
        painter.text(
            at + vec2(0.0, 5.0),
            Align2::CENTER_TOP,
            label,
            font(12.0),
            FAINT,
        );
    }
}

/// As `ticks`, for a bar from 0 to `high` that goes by the square root.
fn square_root_ticks(high: f64, points: f32, room: impl Fn(&str) -> i32) -> Vec<(i32, String)> {
    let top = high.log10().floor() as i32;
    let values =
        (top - 3..=top).flat_map(|power| [1.0, 2.0, 5.0].map(|lead| lead * 10f64.powi(power)));
    let mut marks = vec![(0, "0".to_owned())];
    for value in values.filter(|value| *value <= high) {
        let (offset, label) = (
            ((value / high).sqrt() as f32 * (points - 1.0)) as i32,
            rounded(value, 1),
        );
        let (last, before) = &marks[marks.len() - 1];
        if 2 * (offset - last) >= room(before) + room(&label) {
            marks.push((offset, label));
        }
    }
    marks
}
