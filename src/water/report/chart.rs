//! A chart of values against time or another quantity, as the parts of an SVG.

use std::fmt::Write;

use marsilea_io::image::{Rgb, ticks};
use marsilea_io::raster::hex;
use marsilea_io::trace::Trace;
use serde::Serialize;

use super::table::time_unit;

/// The plot's width and height. The template has the margins round it.
const SIZE: [i32; 2] = [300, 150];

pub(crate) struct Line {
    pub trace: Trace,
    pub colour: Rgb,
}

#[derive(Serialize)]
pub(crate) struct Chart {
    title: String,
    /// What its values are, with their unit.
    quantity: String,
    time_unit: &'static str,
    /// What runs across it, if that is not time. Its lines then have a dot at each point.
    across: Option<String>,
    /// Each offset from the left or from the top, with its label.
    x_ticks: Vec<(i32, String)>,
    y_ticks: Vec<(i32, String)>,
    /// The room for the labels at the left.
    margin: usize,
    /// Each path, with its colour.
    lines: Vec<(String, String)>,
    /// The height of zero, if the chart has one line and is shaded down to that.
    base: Option<f64>,
}

impl Chart {
    /// Of measured points, across an axis that is logarithmic. Nothing if they are all at one place on it.
    pub fn of_points(
        title: &str,
        [quantity, across]: [&str; 2],
        mut lines: Vec<Line>,
    ) -> Option<Self> {
        let places = lines.iter().flat_map(|line| &line.trace).map(|it| it[0]);
        let mut places: Vec<f64> = places.collect();
        places.sort_by(f64::total_cmp);
        let (&first, &last) = places.first().filter(|it| **it > 0.0).zip(places.last())?;
        for line in &mut lines {
            line.trace.sort_by(|a, b| a[0].total_cmp(&b[0]));
            (line.trace.iter_mut()).for_each(|it| it[0] = (it[0] / first).ln());
        }
        let mut x_ticks: Vec<(i32, String)> = Vec::new();
        for place in places {
            let offset = f64::from(SIZE[0] - 1) * (place / first).log(last / first);
            let tick = (offset.round() as i32, place.to_string());
            let room = 8 + 7 * tick.1.len() as i32;
            let has_room = x_ticks.last().is_none_or(|it| tick.0 - it.0 > room);
            x_ticks.extend(has_room.then_some(tick));
        }
        Some(Self {
            across: Some(across.to_owned()),
            x_ticks,
            base: None,
            ..Self::new(title, quantity, &lines)?
        })
    }

    /// Flows are shown from zero, and levels over their own range. Nothing if no line has a point.
    pub fn new(title: &str, quantity: &str, lines: &[Line]) -> Option<Self> {
        let points = || lines.iter().flat_map(|line| &line.trace);
        let end = points()
            .map(|it| it[0])
            .reduce(f64::max)
            .filter(|end| *end > 0.0)?;
        let is_level = quantity.starts_with("level");
        let values = || points().map(|it| it[1]).chain((!is_level).then_some(0.0));
        let (least, greatest) = (values().reduce(f64::min)?, values().reduce(f64::max)?);
        // Rounding in a level that does not move must not be blown up into a wave.
        let margin = (0.06 * (greatest - least)).max(if is_level { 0.01 } else { 1e-6 });
        let low = if least == 0.0 && !is_level {
            0.0
        } else {
            least - margin
        };
        let high = greatest + margin;

        let [width, height] = SIZE.map(|size| f64::from(size - 1));
        let y_of = |value: f64| height * (high - value) / (high - low);
        let path = |line: &Line| {
            // In tenths, and without the points that lie on a level stretch.
            let mut spots: Vec<[i32; 2]> = Vec::new();
            for &[time, value] in &line.trace {
                let spot = [width * time / end, y_of(value)].map(|it| (10.0 * it).round() as i32);
                if matches!(spots[..], [.., a, b] if a[1] == spot[1] && b[1] == spot[1]) {
                    spots.pop();
                }
                spots.push(spot);
            }
            let mut path = String::new();
            spots.iter().for_each(|[x, y]| _ = write!(path, "{x},{y} "));
            (path, hex(line.colour))
        };
        let (time_unit, seconds) = time_unit(end);
        let y_ticks = ticks([low, high], SIZE[1], |_| 24).into_iter();
        let widest = y_ticks.clone().map(|(_, label)| label.len()).max();
        Some(Self {
            title: title.to_owned(),
            quantity: quantity.to_owned(),
            time_unit,
            across: None,
            margin: 8 + 7 * widest.unwrap_or(0).max(5),
            x_ticks: ticks([0.0, end / seconds], SIZE[0], |label| {
                24 + 7 * label.len() as i32
            }),
            y_ticks: y_ticks
                .map(|(offset, label)| (SIZE[1] - 1 - offset, label))
                .collect(),
            lines: lines.iter().map(path).collect(),
            base: (!is_level && lines.len() == 1).then(|| (10.0 * y_of(0.0)).round()),
        })
    }
}
