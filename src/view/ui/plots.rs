//! Drawing the charts.

use eframe::egui::{
    Align, Align2, Button, Color32, Label, Layout, Painter, Pos2, Rect, RichText, Sense, Shape,
    Stroke, StrokeKind, Ui, lerp, pos2, vec2,
};
use marsilea_io::image::ticks;
use marsilea_io::text::rounded;

use super::style::{CONTROL, FAINT, TEXT, font};
use crate::view::charts::{self, Chart};
use crate::view::state::State;

/// In points. Plots whose labels are no wider than the second line up with each other.
const HEIGHT: f32 = 112.0;
const LEAST_LABEL_WIDTH: f32 = 36.0;
/// The share of the values' range that is left free above them and below.
const MARGIN: f64 = 0.08;

/// Okabe and Ito's colours, which the colour-blind can tell apart.
const COLOURS: [Color32; 6] = [
    Color32::from_rgb(86, 180, 233),
    Color32::from_rgb(230, 159, 0),
    Color32::from_rgb(240, 228, 66),
    Color32::from_rgb(204, 121, 167),
    Color32::from_rgb(0, 178, 135),
    Color32::from_rgb(233, 104, 20),
];

pub(super) fn colour(index: usize) -> Color32 {
    COLOURS[index % COLOURS.len()]
}

pub(super) fn show(state: &mut State, ui: &mut Ui) {
    let all = state
        .run
        .iter()
        .flat_map(|run| charts::all(&state.session, run, false));
    for chart in Vec::from_iter(all) {
        ui.add_space(2.0);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            if title(ui, &chart) {
                state.save_chart(chart.key);
            }
            let pointed = plot(ui, &chart);
            legend(ui, &chart, pointed);
        });
    }
}

/// Returns whether the user has asked for its table.
fn title(ui: &mut Ui, chart: &Chart) -> bool {
    let name = format!("Save as CSV: {}", chart.title);
    let row = ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let button = ui.add(Button::new(RichText::new("CSV").small()).small());
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(&chart.title).truncate())
            });
            button.on_hover_text(&name).accessible_name(&name).clicked()
        })
    });
    row.inner.inner
}

/// Returns the x that the pointer is at, if it is on the plot.
fn plot(ui: &mut Ui, chart: &Chart) -> Option<f64> {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    if !ui.is_rect_visible(rect) {
        return None;
    }
    let [x, [low, high]] = bounds(chart);
    let y = [low, high].map(|end| end + MARGIN * (2.0 * end - low - high));
    let frame = axes(ui.painter(), rect, [x, y]);
    let position = |[along, up]: [f64; 2]| {
        let share = |value: f64, [low, high]: [f64; 2]| ((value - low) / (high - low)) as f32;
        frame.lerp_inside([share(along, x), 1.0 - share(up, y)])
    };
    let painter = ui.painter_at(frame);
    if let Some(time) = chart.now {
        painter.vline(
            position([time, 0.0]).x,
            frame.y_range(),
            Stroke::new(1.0, FAINT),
        );
    }
    for line in &chart.lines {
        let stroke = Stroke::new(1.5, colour(line.colour));
        for piece in line.points.split(|[_, value]| !value.is_finite()) {
            let mut positions: Vec<Pos2> = piece.iter().copied().map(position).collect();
            // Points that nearly coincide cost time, and their joins would be drawn as wedges.
            positions.dedup_by(|next, kept| next.distance_sq(*kept) < 4.0);
            match line.is_dashed {
                true => painter.extend(Shape::dashed_line(&positions, stroke, 5.0, 3.0)),
                false => _ = painter.line(positions, stroke),
            }
        }
    }
    let pointer = response.hover_pos().filter(|at| frame.contains(*at))?;
    let share = f64::from((pointer.x - frame.left()) / frame.width());
    Some(lerp(x[0]..=x[1], share))
}

/// Draws the grid and its labels. Gives the part of `rect` that the ranges fill.
fn axes(painter: &Painter, rect: Rect, [x, y]: [[f64; 2]; 2]) -> Rect {
    let text = |label: String| painter.layout_no_wrap(shortened(label), font(12.0), TEXT);
    let (mut frame, stroke) = (
        rect.with_max_y(rect.bottom() - 16.0),
        Stroke::new(1.0, CONTROL),
    );
    let levels = ticks(y, frame.height() as i32, |_| 18).into_iter();
    let levels = Vec::from_iter(levels.map(|(offset, label)| (offset as f32 + 0.5, text(label))));
    let widths = levels.iter().map(|(_, label)| label.size().x);
    frame.min.x += widths.fold(LEAST_LABEL_WIDTH, f32::max).ceil() + 4.0;
    for (offset, label) in levels {
        let at = frame.left_bottom() - vec2(4.0, offset);
        painter.hline(frame.x_range(), at.y, stroke);
        painter.galley(
            Align2::RIGHT_CENTER.anchor_size(at, label.size()).min,
            label,
            TEXT,
        );
    }
    for (offset, label) in ticks(x, frame.width() as i32, |it| 7 * it.len() as i32 + 16) {
        let (along, label) = (frame.left() + offset as f32 + 0.5, text(label));
        painter.vline(along, frame.y_range(), stroke);
        let start = (along - label.size().x / 2.0).min(rect.right() - label.size().x);
        painter.galley(pos2(start, frame.bottom() + 2.0), label, TEXT);
    }
    painter.rect_stroke(frame, 0.0, stroke, StrokeKind::Inside);
    frame
}

/// Millions are written as `2.5e6`, so that a volume's labels leave room for its plot.
fn shortened(label: String) -> String {
    let value = label.parse::<f64>().ok().filter(|it| it.abs() >= 1e6);
    let short = value.map(|it| format!("{it:e}"));
    short.filter(|it| it.len() < label.len()).unwrap_or(label)
}

/// The least and the greatest x, and y, which differ.
fn bounds(chart: &Chart) -> [[f64; 2]; 2] {
    let points = chart.lines.iter().flat_map(|line| &line.points);
    [0, 1].map(|axis| {
        let values = points
            .clone()
            .map(|point| point[axis])
            .filter(|it| it.is_finite());
        match values.fold([f64::MAX, f64::MIN], |[low, high], it| {
            [low.min(it), high.max(it)]
        }) {
            // Beyond these limits the span would overflow, or vanish, when it is scaled.
            [low, high] if (1e-300..1e300).contains(&(high - low)) => [low, high],
            [only, same] if only == same && (1e-290..1e290).contains(&only.abs()) => {
                [only - 0.1 * only.abs(), only + 0.1 * only.abs()]
            }
            _ => [0.0, 1.0],
        }
    })
}

/// The lines' names, with their values at an x.
fn legend(ui: &mut Ui, chart: &Chart, pointed: Option<f64>) {
    ui.horizontal_wrapped(|ui| {
        ui.set_row_height(14.0);
        let mut entry = |text: String, colour| {
            ui.add(Label::new(RichText::new(text).small().color(colour)).extend())
        };
        let with = |name: &str, value: Option<f64>| {
            value.map_or(name.to_owned(), |it| format!("{name}: {}", rounded(it, 4)))
        };
        entry(with(&chart.x_label, pointed), FAINT);
        for line in &chart.lines {
            let gap = |point: &[f64; 2]| Some((point[0] - pointed?).abs());
            let nearest = line
                .points
                .iter()
                .filter_map(|it| Some((gap(it)?, it[1])))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            let value = nearest.map(|(_, value)| value).filter(|it| it.is_finite());
            let name = format!("{} {}", if line.is_dashed { "- -" } else { "—" }, line.name);
            entry(with(&name, value), colour(line.colour));
        }
        if chart.left_out > 0 {
            entry(format!("and {} more in the CSV", chart.left_out), FAINT);
        }
    });
}
