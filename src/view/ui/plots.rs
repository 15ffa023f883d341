//! Drawing the charts.

use eframe::egui::{
    Align, Button, Color32, Label, Layout, Pos2, RichText, Sense, Shape, Stroke, TextStyle, Ui,
    vec2,
};
use egui_plot::{AxisHints, GridInput, GridMark, Plot};
use marsilea_io::image::ticks;
use marsilea_io::text::rounded;

use super::style::{CONTROL, FAINT};
use crate::view::charts::{self, Chart};
use crate::view::state::State;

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
    let labelled = |axis: AxisHints<'static>| axis.label_spacing(0.0..=1.0).formatter(shortest);
    let plot = Plot::new(&chart.title)
        .height(112.0)
        .grid_color(CONTROL)
        .x_grid_spacer(|input| marks(&input, 260, |label| 9 * label.len() as i32 + 30))
        .y_grid_spacer(|input| marks(&input, 100, |_| 18))
        .custom_x_axes(vec![labelled(AxisHints::new_x())])
        .custom_y_axes(vec![labelled(AxisHints::new_y()).min_thickness(40.0)])
        .set_margin_fraction(vec2(0.0, 0.08))
        .sense(Sense::hover())
        .show_y(false)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_axis_zoom_drag(false)
        .allow_boxed_zoom(false);
    let [x, y] = bounds(chart);
    let plot = plot
        .include_x(x[0])
        .include_x(x[1])
        .include_y(y[0])
        .include_y(y[1]);
    let shown = ui.scope(|ui| {
        ui.style_mut().override_text_style = Some(TextStyle::Small);
        plot.show(ui, |_| {})
    });
    let (response, transform) = (shown.inner.response, shown.inner.transform);
    let (frame, position) = (*transform.frame(), |point: [f64; 2]| {
        transform.position_from_point(&point.into())
    });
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
    Some(transform.value_from_position(response.hover_pos()?).x)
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
            [low, high] if low < high => [low, high],
            [only, same] if only == same && only != 0.0 => {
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

/// Round values, at least `room` points apart on an axis that is `points` long.
fn marks(input: &GridInput, points: i32, room: fn(&str) -> i32) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    if !(high - low).is_normal() {
        return Vec::new();
    }
    let values = ticks([low, high], points, room)
        .into_iter()
        .filter_map(|(_, label)| label.parse().ok());
    let step_size = high - low;
    values.map(|value| GridMark { value, step_size }).collect()
}

fn shortest(mark: GridMark, _: &std::ops::RangeInclusive<f64>) -> String {
    let (plain, scientific) = (mark.value.to_string(), format!("{:e}", mark.value));
    if plain.len() > scientific.len() + 1 {
        scientific
    } else {
        plain
    }
}
