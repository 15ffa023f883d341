//! The forms in which `marsilea bench` prints its rows.

use marsilea_io::table::cell;
use marsilea_io::text::rounded;
use serde_json::Value;

use crate::bench::{Conditions, Row};

pub(super) const CSV_HEADER: &str = "name,backend,device,precision,size,seconds,rate,unit,\
    fraction_of_copy,verified,devices,index,size_per_device,spread,joules,watts,host,commit";

pub(super) fn headings() -> String {
    columns([
        "name",
        "precision",
        "size",
        "seconds",
        "spread",
        "rate",
        "",
        "of copy",
        "joules",
        "verified",
    ])
}

pub(super) fn line(row: &Row) -> String {
    let percent = |share: Option<f64>, decimals: usize| {
        share.map_or("-".to_owned(), |it| format!("{:.decimals$}%", 100.0 * it))
    };
    columns([
        &row.name,
        row.precision.name(),
        &row.size.to_string(),
        &rounded(row.seconds, 3),
        &percent(row.conditions.spread, 1),
        &rounded(row.rate, 3),
        row.unit,
        &percent(row.fraction_of_copy, 0),
        &(row.conditions.joules).map_or("-".to_owned(), |it| rounded(it, 3)),
        if row.verified { "yes" } else { "NO" },
    ])
}

fn columns(cells: [&str; 10]) -> String {
    let [
        name,
        precision,
        size,
        seconds,
        spread,
        rate,
        unit,
        fraction,
        joules,
        verified,
    ] = cells;
    format!(
        "{name:23} {precision:9} {size:>10} {seconds:>9} {spread:>6} {rate:>8} {unit:13} {fraction:>7} \
         {joules:>7} {verified}"
    )
}

/// What the rows of one device stand under, where several are timed.
pub(super) fn device_heading(row: &Row) -> String {
    let Conditions { devices, index, .. } = &row.conditions;
    let index = index.as_ref().map(|it| format!(", device {it}"));
    format!(
        "{devices} x {} ({}){}",
        row.device,
        row.backend,
        index.unwrap_or_default()
    )
}

pub(super) fn csv_line(row: &Row) -> String {
    let json = serde_json::json!(row);
    let value = |key| match json.get(key).unwrap_or(&json["provenance"][key]) {
        Value::Null => String::new(),
        Value::String(text) => cell(text),
        other => other.to_string(),
    };
    Vec::from_iter(CSV_HEADER.split(',').map(value)).join(",")
}

/// The matrix benchmark's cumulated seconds, side by side.
pub(super) fn side_by_side(rows: &[Row], count: u32) -> String {
    let cells = |first: &str, cell: &dyn Fn(&str) -> String| {
        let [host, binding, native] = ["host", "binding", "native"].map(cell);
        format!("\n{first:23} {host:>10} {binding:>10} {native:>10}")
    };
    let mut table = cells(&format!("seconds for {count}"), &str::to_owned);
    for operation in ["add", "multiply"] {
        table += &cells(operation, &|column| {
            let row = rows
                .iter()
                .find(|row| row.name == format!("matrix/{operation}/{column}"));
            row.map_or("-".to_owned(), |row| rounded(row.seconds, 3))
        });
    }
    table
}

/// Where each job's seconds went. The last column is what the job's own clock does not see.
pub(super) fn parts_of_jobs(rows: &[Row]) -> String {
    let line = |name: &str, cells: [String; 6]| {
        let cells = cells.map(|cell| format!(" {cell:>9}"));
        format!("\n{name:23}{}", cells.concat())
    };
    let headings = ["steps", "reading", "set-up", "stepping", "writing", "exit"];
    let device = rows
        .first()
        .map(|row| format!("{} ({})", row.device, row.backend));
    let mut table = format!("\nSeconds on {}", device.unwrap_or_default());
    table += &line("", headings.map(str::to_owned));
    for (row, parts) in rows.iter().filter_map(|row| Some((row, row.parts?))) {
        let seconds = |seconds: f64| format!("{seconds:.3}");
        let cells = [
            parts.steps.to_string(),
            seconds(parts.reading_seconds),
            seconds(parts.setup_seconds - parts.reading_seconds),
            seconds(parts.stepping_seconds),
            seconds(parts.writing_seconds),
            seconds(row.seconds - parts.total_seconds),
        ];
        table += &line(&row.name, cells);
    }
    table
}
