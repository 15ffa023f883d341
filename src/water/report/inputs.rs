//! The inputs as they were understood. The keys' tables are made from the description as serde gives
//! it, so that a new key needs nothing here.

use marsilea_io::text::rounded;
use serde_json::{Map, Value};

use super::Section;
use super::table::{Table, amount, tidy};
use crate::water::Scenario;
use crate::water::description::Spatial;
use crate::water::picture::features::{boundary_name, stretches};
use crate::water::problem::{EDGES, Nodata};

/// A longer list is given only by its length.
const MOST_ITEMS: usize = 8;
const MOST_LETTERS: usize = 300;

/// `ground` is the range of the bed, if it has been found.
pub(super) fn section(scenario: &Scenario, ground: Option<[f64; 2]>) -> Section {
    let mut section = Section::new("Inputs");
    section.tables = vec![grid(scenario, ground), edges(scenario), series(scenario)];
    let mut description = scenario.description.clone();
    description.visit_fields(&mut |field| {
        if let Spatial::Raster(array) = field {
            let [nx, ny] = array.cells;
            *field = Spatial::File(format!("an array of {nx} × {ny}"));
        }
    });
    let (mut keys, mut lists) = (Vec::new(), Vec::new());
    if let Ok(Value::Object(stated)) = serde_json::to_value(description) {
        flatten("", &stated, &mut keys, &mut lists);
    }
    keys.retain(|(key, _)| key != "version");
    section
        .tables
        .push(Table::of_pairs("As the scenario states it", keys));
    section.tables.extend(lists);
    section
}

fn grid(scenario: &Scenario, ground: Option<[f64; 2]>) -> Table {
    let (problem, site) = (&scenario.problem, &scenario.site);
    let ([nx, ny], [dx, dy]) = (problem.cells, problem.cell_size.map(|it| rounded(it, 4)));
    let [west, south, east, north] = site.frame.edges().map(tidy);
    let mut rows = vec![
        ("Cells", format!("{nx} × {ny}, of {dx} × {dy} m")),
        (
            "Extent",
            format!("x from {west} to {east}, y from {south} to {north}"),
        ),
        ("Coordinate system", site.crs.name()),
    ];
    let heights = |[low, high]: [f64; 2]| format!("from {low:.2} to {high:.2} m");
    rows.extend(ground.map(|range| ("Ground", heights(range))));
    if problem.has_raster_bed {
        let [rim, voids] = [problem.nodata, problem.voids].map(|it| match it {
            Nodata::Outfall => "drains",
            _ => "is a wall",
        });
        rows.push((
            "Any nodata",
            format!("{rim} round the data, and {voids} inside them"),
        ));
    }
    if let Some(sphere) = &problem.sphere {
        let force = if sphere.has_coriolis {
            "with"
        } else {
            "without"
        };
        rows.push((
            "Shape",
            format!("on the ellipsoid, {force} the Coriolis force"),
        ));
    }
    rows.extend(scenario.earthquake().map(|it| ("Earthquake", it)));
    rows.extend(
        problem
            .weather
            .as_ref()
            .map(|it| ("Weather", it.to_string())),
    );
    rows.extend(scenario.start().map(|date| ("Time 0", date.to_string())));
    rows.push((
        "Counts as wet",
        format!("deeper than {} m", problem.wet_depth),
    ));
    Table::of_pairs("The grid", rows)
}

fn edges(scenario: &Scenario) -> Table {
    let (problem, frame) = (&scenario.problem, &scenario.site.frame);
    let rows = stretches(problem)
        .into_iter()
        .map(|(edge, cells, boundary)| {
            let along = usize::from(edge < 2);
            let [from, to] =
                cells.map(|it| tidy(frame.origin[along] + f64::from(it) * frame.cell_size[along]));
            let part = match cells == [0, problem.edge_length(edge)] {
                true => "all of it".to_owned(),
                false => format!("{} from {from} to {to}", ["x", "y"][along]),
            };
            vec![
                EDGES[edge].to_owned(),
                part,
                boundary_name(boundary).to_owned(),
            ]
        });
    // A nest's edges are fed by its parent.
    let rows = rows.filter(|_| problem.nesting.is_none());
    Table::new("The edges", &["Edge", "Part", "Boundary"], rows)
}

fn series(scenario: &Scenario) -> Table {
    let rows = scenario.series.iter().map(|series| {
        let with_unit = |value| format!("{} {}", amount(Some(value)), series.unit);
        let total = series
            .total
            .map(|it| format!("{} {}", amount(Some(it)), series.total_unit()));
        vec![
            series.title(),
            series.file.clone().unwrap_or_default(),
            with_unit(series.least),
            with_unit(series.peak),
            total.unwrap_or_default(),
        ]
    });
    let headings = ["Series", "File", "Least", "Peak", "In all"];
    Table::new("Series, within the run", &headings, rows)
}

/// Gives each key its row, and each list of tables a table of its own.
fn flatten(
    prefix: &str,
    table: &Map<String, Value>,
    keys: &mut Vec<(String, String)>,
    lists: &mut Vec<Table>,
) {
    for (key, value) in table {
        let key = format!("{prefix}{key}");
        match value {
            Value::Null => {}
            Value::Object(inner) if prefix.is_empty() => flatten(&(key + "."), inner, keys, lists),
            Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_object) => {
                lists.push(list(&key, items));
            }
            _ => keys.push((key, shown(value))),
        }
    }
}

fn list(key: &str, items: &[Value]) -> Table {
    let mut columns: Vec<&str> = Vec::new();
    for (key, value) in items.iter().filter_map(Value::as_object).flatten() {
        if !value.is_null() && !columns.contains(&&**key) {
            columns.push(key);
        }
    }
    let row = |item: &Value| Vec::from_iter(columns.iter().map(|key| shown(&item[key])));
    Table::new(&format!("[[{key}]]"), &columns, items.iter().map(row))
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => format!("{text:.MOST_LETTERS$}"),
        Value::Number(number) => number.as_f64().map(tidy).unwrap_or_default().to_string(),
        Value::Bool(truth) => truth.to_string(),
        Value::Array(items) if items.len() > MOST_ITEMS => format!("a list of {}", items.len()),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(shown)).join(", ")),
        Value::Object(table) if table.contains_key("type") => {
            format!("a GeoJSON {}", shown(&table["type"]))
        }
        Value::Object(table) => {
            let given = table.iter().filter(|(_, value)| !value.is_null());
            let pairs = given.map(|(key, value)| format!("{key} = {}", shown(value)));
            format!("{{ {} }}", Vec::from_iter(pairs).join(", "))
        }
    }
}
