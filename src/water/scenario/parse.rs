//! From a scenario's text to its description: the keys, their types and their ranges.

use std::collections::HashSet;

use toml::de::DeValue;

use super::description::*;
use super::document::{Bounds, Document, Table, Value};
use super::landscape::Landscape;
use super::limits::*;
use crate::Result;
use crate::water::Scheme;
use crate::water::problem::EDGES;

/// The keys of each table. The first is the top of the file.
const TABLES: [(&str, &[&str]); 11] = [
    ("", &TOP),
    ("grid", &["cells", "cell_size", "size", "origin"]),
    ("terrain", &TERRAIN),
    ("initial", &INITIAL),
    ("initial.region", &["circle", "rectangle", "depth", "level"]),
    ("boundary", &["all", "west", "east", "south", "north"]),
    ("rain", &["mm_per_hour", "pattern"]),
    ("inflow", &["at", "radius", "discharge"]),
    ("gauge", &["name", "at"]),
    ("section", &["name", "from", "to"]),
    ("output", &OUTPUT),
];
#[rustfmt::skip]
const TOP: [&str; 16] = [
    "version", "scheme", "end_time", "steps", "dt", "courant", "gravity",
    "grid", "terrain", "initial", "boundary", "rain", "inflow", "gauge", "section", "output",
];
const TERRAIN: [&str; 5] = ["bed", "nodata", "voids", "manning", "infiltration"];
const INITIAL: [&str; 5] = ["level", "depth", "discharge_x", "discharge_y", "region"];
#[rustfmt::skip]
const OUTPUT: [&str; 6] = ["every", "gauge_every", "wet_depth", "fields", "maps", "picture"];

const KINDS: [(&str, Kind); 4] = [
    ("wall", Kind::Wall),
    ("outfall", Kind::Outfall),
    ("open", Kind::Open),
    ("periodic", Kind::Periodic),
];
/// The keys of a stretch of boundary, of which the first seven exclude each other.
#[rustfmt::skip]
const STRETCH: [&str; 9] = [
    "kind", "level", "discharge", "wave", "open", "slope", "rating", "then", "span",
];
const VOIDS: [(&str, Voids); 3] = [
    ("fill", Voids::Fill),
    ("wall", Voids::Wall),
    ("outfall", Voids::Outfall),
];
const SHOWN: [(&str, Shown); 3] = [
    ("depth", Shown::Depth),
    ("level", Shown::Level),
    ("speed", Shown::Speed),
];

pub(super) fn description(document: &Document, text: &str) -> Result<Description> {
    for (name, limit) in [
        ("gauge", MAX_GAUGES),
        ("section", MAX_SECTIONS),
        ("inflow", MAX_INFLOWS),
        ("initial.region", MAX_REGIONS),
    ] {
        document.limit_tables(text, name, limit)?;
    }
    let parsed = document.parse(text)?;
    let root = document.root(&parsed);
    // A file from a later release is refused as that, whatever keys it has.
    root.peek("version").as_ref().map(version).transpose()?;
    let top = table(&root)?;
    top.optional("version", version)?;
    let schemes: Vec<_> = Scheme::ALL.iter().map(|s| (s.name(), *s)).collect();
    let description = Description {
        caption: caption(text),
        scheme: top.or_default("scheme", |value| value.choice(&schemes))?,
        end_time: top.number("end_time", END_TIME)?,
        steps: top.optional("steps", |value| value.whole_number(STEPS))?,
        dt: top.number("dt", INTERVAL)?,
        courant: top.number("courant", LENGTH)?,
        gravity: top.number("gravity", GRAVITY)?,
        grid: top.or_default("grid", grid)?,
        terrain: top.or_default("terrain", terrain)?,
        initial: top.or_default("initial", initial)?,
        boundary: top.or_default("boundary", boundary)?,
        rain: top.or_default("rain", rain)?,
        inflow: top.or_default("inflow", |value| value.list(MAX_INFLOWS, inflow))?,
        gauge: top.or_default("gauge", |value| value.list(MAX_GAUGES, gauge))?,
        section: top.or_default("section", |value| value.list(MAX_SECTIONS, section))?,
        output: top.or_default("output", output)?,
    };
    distinct(document, "gauge", description.gauge.iter().map(|g| &g.name))?;
    let sections = description.section.iter().map(|section| &section.name);
    distinct(document, "section", sections)?;
    Ok(description)
}

fn version(value: &Value) -> Result<()> {
    match value.whole_number(Bounds::new(1.0, 1e9))? {
        ..=VERSION => Ok(()),
        newer => Err(value.error(format!(
            "the file is of version {newer}, and this release reads up to version {VERSION}"
        ))),
    }
}

/// The comment that opens a file.
pub(super) fn caption(text: &str) -> String {
    let lines = text.lines().map_while(|line| line.strip_prefix('#'));
    lines.map(str::trim).collect::<Vec<_>>().join("\n")
}

/// One of `TABLES`.
fn table<'a>(value: &Value<'a>) -> Result<Table<'a>> {
    let name = value.name();
    let (_, keys) = (TABLES.iter().find(|(table, _)| *table == name)).expect("the table is listed");
    value.table(keys, |key| {
        let mut homes = TABLES.iter().filter(|(_, keys)| keys.contains(&key));
        match (homes.next()?.0, homes.next()) {
            ("", _) => Some("it belongs at the top of the file, above the first table".to_owned()),
            (home, None) => Some(format!("it belongs in `{home}`")),
            _ => None,
        }
    })
}

fn grid(value: &Value) -> Result<Grid> {
    let grid = table(value)?;
    let count = |value: &Value| Ok(value.whole_number(SIDE)? as u32);
    let length = |value: &Value| value.number(LENGTH);
    Ok(Grid {
        cells: grid.optional("cells", |value| value.array("[along x, along y]", count))?,
        cell_size: grid.optional("cell_size", |value| match value.as_number() {
            Some(_) => Ok([length(value)?; 2]),
            None => value.array("a number or [along x, along y]", length),
        })?,
        size: grid.optional("size", |value| value.array("[width, height]", length))?,
        origin: grid.optional("origin", point)?,
    })
}

fn terrain(value: &Value) -> Result<Terrain> {
    let terrain = table(value)?;
    Ok(Terrain {
        bed: spatial(&terrain, "bed", HEIGHT)?,
        nodata: terrain.optional("nodata", |value| value.choice(&KINDS[..2]))?,
        voids: terrain.optional("voids", |value| value.choice(&VOIDS))?,
        manning: spatial(&terrain, "manning", MANNING)?,
        infiltration: spatial(&terrain, "infiltration", RAIN)?,
    })
}

fn initial(value: &Value) -> Result<Initial> {
    let initial = table(value)?;
    initial.at_most_one(&["level", "depth"])?;
    Ok(Initial {
        level: spatial(&initial, "level", HEIGHT)?,
        depth: spatial(&initial, "depth", DEPTH)?,
        discharge_x: spatial(&initial, "discharge_x", FLOW)?,
        discharge_y: spatial(&initial, "discharge_y", FLOW)?,
        region: initial.or_default("region", |value| value.list(MAX_REGIONS, region))?,
    })
}

fn region(value: &Value) -> Result<Region> {
    let region = table(value)?;
    let outline = match region.exactly_one(&["circle", "rectangle"])? {
        ("circle", value) => {
            let circle = value.table(&["centre", "radius"], |_| None)?;
            Outline::Circle {
                centre: circle.required("centre", point)?,
                radius: circle.required("radius", |value| value.number(LENGTH))?,
            }
        }
        (_, value) => {
            let form = "[west, south, east, north]";
            let edges @ [west, south, east, north] = value.array(form, coordinate)?;
            if west >= east || south >= north {
                return Err(value.error(format!("the rectangle is empty: its order is {form}")));
            }
            Outline::Rectangle(edges)
        }
    };
    let fill = match region.exactly_one(&["depth", "level"])? {
        ("depth", value) => Fill::Depth(value.number(DEPTH)?),
        (_, value) => Fill::Level(value.number(HEIGHT)?),
    };
    Ok(Region { outline, fill })
}

fn boundary(value: &Value) -> Result<Edges> {
    let boundary = table(value)?;
    let mut edges: [Vec<Stretch>; 4] = Default::default();
    for (edge, name) in edges.iter_mut().zip(EDGES) {
        *edge = boundary.or_default(name, |value| value.list(MAX_SPANS, stretch))?;
    }
    let all = boundary.optional("all", |value| match stretch(value)? {
        Stretch { span: Some(_), .. } => Err(value.error("`all` takes no `span`; name the edge")),
        Stretch {
            condition: Condition::Discharge { .. } | Condition::Rating { .. },
            ..
        } => Err(value.error("a discharge or a rating curve is for one edge; name it")),
        all => Ok(all),
    })?;
    Ok(Edges { all, edges })
}

fn stretch(value: &Value) -> Result<Stretch> {
    let plain = |value: &Value| value.choice(&KINDS).map(|kind| Condition::Plain { kind });
    if !value.get().is_table() {
        let (condition, span) = (plain(value)?, None);
        return Ok(Stretch { condition, span });
    }
    let stretch = value.table(&STRETCH, |_| None)?;
    let then = stretch.optional("then", |value| value.choice(&KINDS[..3]))?;
    let condition = match stretch.exactly_one(&STRETCH[..7])? {
        ("level", value) => Condition::Level {
            level: temporal(value, HEIGHT)?,
            then,
        },
        _ if then.is_some() => return Err(value.error("`then` can follow only a `level`")),
        ("discharge", value) => Condition::Discharge {
            discharge: temporal(value, INWARD_FLOW)?,
        },
        ("wave", value) => Condition::Wave {
            wave: temporal(value, HEIGHT)?,
        },
        ("open", value) => Condition::Open {
            open: value.number(HEIGHT)?,
        },
        ("slope", value) => Condition::Slope {
            slope: value.number(SLOPE)?,
        },
        ("rating", value) => Condition::Rating {
            rating: rating(value)?,
        },
        (_, value) => plain(value)?,
    };
    let span = stretch.optional("span", |value| value.array("[from, to]", coordinate))?;
    Ok(Stretch { condition, span })
}

fn rating(value: &Value) -> Result<Temporal> {
    let pair = |item: &Value| item.array("a list of [level, discharge]", coordinate);
    match value.get() {
        DeValue::String(text) if value.as_number().is_none() => {
            path(value, text).map(Temporal::File)
        }
        DeValue::Array(_) => value.list(usize::MAX, pair).map(Temporal::Points),
        _ => Err(value.expected("the name of a CSV file or a list of [level, discharge]")),
    }
}

fn rain(value: &Value) -> Result<Rain> {
    let rain = table(value)?;
    Ok(Rain {
        mm_per_hour: Some(rain.required("mm_per_hour", |value| temporal(value, RAIN))?),
        pattern: spatial(&rain, "pattern", RAIN)?,
    })
}

fn inflow(value: &Value) -> Result<Inflow> {
    let inflow = table(value)?;
    Ok(Inflow {
        at: inflow.required("at", point)?,
        radius: inflow.number("radius", Bounds::new(0.0, LENGTH.most))?,
        discharge: inflow.required("discharge", |value| temporal(value, FLOW))?,
    })
}

fn gauge(value: &Value) -> Result<Gauge> {
    let gauge = table(value)?;
    Ok(Gauge {
        name: gauge.required("name", name)?,
        at: gauge.required("at", point)?,
    })
}

fn section(value: &Value) -> Result<Section> {
    let section = table(value)?;
    Ok(Section {
        name: section.required("name", name)?,
        from: section.required("from", point)?,
        to: section.required("to", point)?,
    })
}

fn output(value: &Value) -> Result<Output> {
    let output = table(value)?;
    Ok(Output {
        every: output.number("every", INTERVAL)?,
        gauge_every: output.number("gauge_every", INTERVAL)?,
        wet_depth: output.number("wet_depth", DEPTH)?,
        fields: output.optional("fields", Value::boolean)?,
        maps: output.optional("maps", Value::boolean)?,
        picture: output.optional("picture", |value| value.choice(&SHOWN))?,
    })
}

fn spatial(table: &Table, key: &str, bounds: Bounds) -> Result<Option<Spatial>> {
    table.optional(key, |value| match value.get() {
        _ if value.as_number().is_some() => value.number(bounds).map(Spatial::Number),
        DeValue::String(text) => path(value, text).map(Spatial::Raster),
        DeValue::Table(_) => {
            let table = value.table(&["generated"], |_| None)?;
            let generated = table.required("generated", |value| value.choice(Landscape::ALL))?;
            Ok(Spatial::Generated { generated })
        }
        _ => Err(value.expected("a number or the name of a raster")),
    })
}

fn temporal(value: &Value, bounds: Bounds) -> Result<Temporal> {
    match value.get() {
        _ if value.as_number().is_some() => value.number(bounds).map(Temporal::Number),
        DeValue::String(text) => path(value, text).map(Temporal::File),
        DeValue::Array(items) if !items.is_empty() => {
            let last = std::cell::Cell::new(f64::NEG_INFINITY);
            let points = value.list(usize::MAX, |item| {
                let pair @ [time, level] = item.array("a list of [time, value]", coordinate)?;
                let earlier = last.replace(time);
                let disorder = || format!("has its times out of order: {time} follows {earlier}");
                match bounds.fault(level).or((time < earlier).then(disorder)) {
                    Some(fault) => Err(item.error(format!("`{}` {fault}", item.name()))),
                    None => Ok(pair),
                }
            });
            points.map(Temporal::Points)
        }
        _ => Err(value.expected("a number, the name of a CSV file or a list of [time, value]")),
    }
}

fn path(value: &Value, text: &str) -> Result<String> {
    if text.trim().is_empty() {
        return Err(value.expected("a number or the name of a file"));
    }
    // In double quotes, the \t and \n of a Windows path are valid escapes.
    if text.contains(char::is_control) {
        return Err(value.error("write a path with / in place of \\"));
    }
    Ok(text.trim().to_owned())
}

fn name(value: &Value) -> Result<String> {
    let name = match value.get() {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => number.to_string(),
        _ => String::new(),
    };
    let fits = name.chars().count() <= MAX_NAME && !name.contains(char::is_control);
    if name.trim().is_empty() || !fits {
        return Err(value.expected(&format!("one line of text, of 1 to {MAX_NAME} characters")));
    }
    Ok(name)
}

/// The names head the columns of one file, after `time`.
fn distinct<'a>(
    document: &Document,
    table: &str,
    names: impl Iterator<Item = &'a String>,
) -> Result<()> {
    let mut seen = HashSet::from(["time"]);
    for (index, name) in names.enumerate() {
        if !seen.insert(name) {
            let cause = format!("{table}s.csv would have two columns called \"{name}\"");
            return Err(document.error(&format!("{table}.{index}.name"), cause));
        }
    }
    Ok(())
}

fn coordinate(value: &Value) -> Result<f64> {
    value.number(COORDINATE)
}

fn point(value: &Value) -> Result<[f64; 2]> {
    value.array("[x, y]", coordinate)
}
