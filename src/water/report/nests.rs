//! A page's table of nests.

use marsilea_io::text::rounded;
use serde_json::Value;

use super::table::{Cell, Table, amount, figure};
use super::{MapFigure, Section};
use crate::water::Scenario;

/// `summary` is the JSON of the main grid's run, or null on any other page.
pub(super) fn section(scenario: &Scenario, summary: &Value, maps: Vec<MapFigure>) -> Section {
    let has_run = summary["nests"].is_object();
    let row = |nest: &Scenario| {
        let (name, [nx, ny]) = (nest.problem.nest_name(), nest.cells());
        let parent = (nest.problem.nesting.as_ref()).and_then(|it| it.parent.as_deref());
        let own = &summary["nests"][name];
        let mut row = vec![
            Cell {
                link: has_run.then(|| format!("{}/report.html", name.replace(' ', "%20"))),
                ..name.into()
            },
            parent.unwrap_or("the main grid").into(),
            format!("{nx} × {ny}").into(),
            nest.cell_size().map(|it| rounded(it, 4)).join(" × ").into(),
        ];
        if has_run {
            row.push(amount(own["steps"].as_f64()).into());
            let peaks = ["peak_depth", "peak_speed", "run_up"];
            row.extend(peaks.map(|key| figure(own[key]["value"].as_f64(), 2).into()));
        }
        row
    };
    let mut headings = vec!["Name", "Inside", "Cells", "Cell, m"];
    if has_run {
        headings.extend(["Steps", "Peak depth, m", "Peak speed, m/s", "Run-up, m"]);
    }
    Section {
        large_maps: maps,
        tables: vec![Table::new("", &headings, scenario.nests().map(row))],
        ..Section::new("Nests")
    }
}
