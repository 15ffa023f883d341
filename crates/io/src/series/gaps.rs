//! Numbers that stand for a missing reading, and filling the gaps that they leave.

use super::readings::Readings;
use super::request::{GapMark, Quantity, Request};
use super::table::Table;
use crate::fault::{Fault, Parsed};

/// Makes gaps of the numbers that seem to mark one, and refuses any other that is out of range.
/// `factor` converts the values to our unit.
pub(super) fn find(
    rows: &mut Readings,
    table: &Table,
    factor: f64,
    request: &Request,
) -> Parsed<()> {
    let is_suspect = suspects(&rows.values, factor, request.quantity);
    let titles = table.titles.iter();
    let titles = titles.filter(|it| it.words.has("missing nodata fehl* rinval* lacune*"));
    let numbers = titles.flat_map(|it| it.text.split(|c: char| !"-.0123456789".contains(c)));
    let numbers = numbers.filter_map(|number| number.trim_end_matches('.').parse().ok());
    let stated: Vec<f64> = numbers.filter(|it| !(0.0..99.0).contains(it)).collect();
    let has_none = request.file.missing.as_ref().is_some_and(Vec::is_empty);
    for (row, value) in rows.values.iter_mut().enumerate() {
        let short = || {
            if value.abs() < 1e15 {
                value.to_string()
            } else {
                format!("{value:e}")
            }
        };
        if !has_none && (stated.contains(value) || is_suspect(*value)) {
            rows.undeclared.push((row, short()));
            *value = f64::NAN;
        } else if !value.is_nan() && !request.range.contains(&(*value * factor)) {
            let (least, most) = (request.range.start(), request.range.end());
            let must = match *least == 0.0 && *value < 0.0 {
                true => "not be negative".to_owned(),
                false => format!("be from {least:e} to {most:e} {}", request.quantity.unit()),
            };
            let cause = format!("the value is {}, and must {must}; mend it", short());
            return Err(refusal(
                rows.lines[row] as usize,
                &cause,
                [&*short()],
                request,
            ));
        }
    }
    rows.undeclared.sort_by_key(|(row, _)| *row);
    Ok(())
}

/// A refusal with the line that would declare the first few of some marks.
pub(super) fn refusal<'a>(
    line: usize,
    cause: &str,
    marks: impl IntoIterator<Item = &'a str>,
    request: &Request,
) -> Fault {
    let mut all = request.file.missing.clone().unwrap_or_default();
    let room = all.len() + 5;
    for mark in marks {
        let number = mark.parse().ok().filter(|it: &f64| it.is_finite());
        let mark = number.map_or(GapMark::Text(format!("{mark:.40}")), GapMark::Number);
        all.extend((all.len() < room && !all.contains(&mark)).then_some(mark));
    }
    let cause = format!("{cause}, or have the gap interpolated over");
    request.refusal(line, &cause, "missing", serde_json::json!(all))
}

/// Whether a number looks like one that an instrument writes when it has none.
fn is_code(value: f64) -> bool {
    let written = format!("{:e}", value.abs());
    let digits = written
        .split('e')
        .next()
        .unwrap_or_default()
        .replace('.', "");
    let is_repeated =
        digits.len() >= 3 && digits.bytes().all(|digit| digit == digits.as_bytes()[0]);
    let limits = [
        "32767",
        "32768",
        "65535",
        "65536",
        "2147483647",
        "2147483648",
        "4294967295",
    ];
    is_repeated && value.abs() > 700.0
        || digits == "99"
        || digits.len() <= 9 && (digits.starts_with("999") || digits.ends_with("999"))
        || limits.contains(&&*digits)
        || [-1.0, -9.0, -901.0, -902.0].contains(&value)
}

/// The least and the greatest of some values, and how many different ones there are, up to three.
fn spread(
    values: impl Iterator<Item = f64>,
    is_left_out: impl Fn(f64) -> bool,
) -> (f64, f64, usize) {
    let (mut low, mut high, mut seen) = (f64::INFINITY, f64::NEG_INFINITY, Vec::new());
    for value in values.filter(|value| !value.is_nan()) {
        let is_new = seen.len() < 3 && !seen.contains(&value);
        if (is_new || value < low || value > high) && !is_left_out(value) {
            (low, high) = (low.min(value), high.max(value));
            seen.extend(is_new.then_some(value));
        }
    }
    (low, high, seen.len())
}

/// Gives a test of whether one of a file's values marks a gap: it does if it lies far from the
/// rest, and the more like a code it looks, the less far.
fn suspects(values: &[f64], factor: f64, quantity: Quantity) -> impl Fn(f64) -> bool + use<> {
    let is_far = move |value: f64, (low, high, count): (f64, f64, usize), is_coded: bool| {
        let (distance, size) = ((value - high).max(low - value), high.max(-low));
        match quantity {
            _ if count == 0 || distance <= 0.0 => false,
            Quantity::Level => {
                let (spreads, metres) = match count {
                    _ if is_coded => (1.0, 3.0),
                    3 if value == 0.0 => (10.0, 1.0),
                    1 => (0.0, 100.0),
                    _ => (10.0, 20.0),
                };
                distance > spreads * (high - low) && distance * factor > metres
            }
            Quantity::WindSpeed => value >= 99.0 && distance * factor > 30.0,
            Quantity::Bearing => value.abs() > 360.0,
            _ if value < 0.0 => {
                low >= 0.0 && high > 0.0 && is_coded || size > 0.0 && -value > 10.0 * size
            }
            // A flood may rise from nothing to any height.
            Quantity::Discharge if is_coded => {
                value > 3.0 * size && value > 99.0 && (size > 0.0 || value > 9000.0)
            }
            _ if is_coded => value > 99.0 || size > 0.0 && value > 5.0 * size,
            Quantity::Discharge => {
                size > 0.0 && value > size * if count == 3 { 200.0 } else { 1e4 }
            }
            _ => size > 0.0 && value > 10.0 * size && value * factor > 1000.0,
        }
    };
    let plain = spread(values.iter().copied(), is_code);
    // An extreme that is no code is suspect only if the record comes back from it, or has too many
    // other values to be a ramp.
    let ends = [values[0], values[values.len() - 1]];
    let spikes = [plain.0, plain.1].map(|extreme| {
        let rest = spread(values.iter().copied(), |value| {
            value == extreme || is_code(value)
        });
        let may_be_mark = !ends.contains(&extreme) || rest.2 == 3 && extreme != 0.0;
        (may_be_mark && is_far(extreme, rest, false)).then_some(extreme)
    });
    move |value| {
        // A river may well carry 9999 m³/s, but no rain comes near it.
        let size = if quantity.is_rain() {
            value.abs()
        } else {
            -value
        };
        value == -999.0
            || [999.9, 999.99, 9999.0, 9999.9, 9999.99, 99999.0].contains(&size)
            || is_far(value, plain, true) && is_code(value)
            || spikes.contains(&Some(value))
    }
}

/// Interpolates over the values that are NaN, and drops those before the first reading or after the
/// last.
pub(super) fn fill(points: &mut Vec<[f64; 2]>) {
    let mut before: Option<usize> = None;
    for row in 0..points.len() {
        let [to, late] = points[row];
        if late.is_nan() {
            continue;
        }
        if let Some(before) = before.replace(row) {
            let [from, early] = points[before];
            for [time, value] in &mut points[before + 1..row] {
                *value = early + (late - early) * (*time - from) / (to - from);
            }
        }
    }
    points.retain(|[_, value]| !value.is_nan());
}
