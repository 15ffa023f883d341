//! The page of some timings, with the shipped results beside them.

use marsilea_io::image::{Rgb, Symbol, distinct_colour};
use marsilea_io::text::rounded;

use super::comparison::{Comparison, groups};
use super::hydro::NAMED_DECKS;
use super::results::{Measurement, Platform, Results};
use super::scaling::Scaling;
use super::tables::{self, cautions, conclusions};
use crate::Result;
use crate::water::report::{Cell, Chart, Fact, Line, Page, Section, Swatch, Table};

const IDEAL: Rgb = [170, 179, 189];

/// A measurement, with the name of the results that it is from.
type Named<'a> = (&'a str, &'a Measurement);

/// `own` are one set of results, or the two that are compared.
pub(crate) fn html(own: &[&Results], comparison: &Comparison) -> Result<String> {
    let mut shipped = Results::shipped()?;
    shipped.retain(|it| own.iter().all(|own| own.name != it.name));
    let (ours, theirs) = (right_ones(own.iter().copied()), right_ones(&shipped));
    let wrong = own.iter().flat_map(|it| &it.measurements);
    let wrong = wrong.filter(|it| it.is_wrong()).map(|it| {
        let (problem, platform) = (it.problem.label(), it.platform.label());
        format!("{problem} by {platform} has a wrong answer, and is in no plot")
    });
    let names: Vec<&str> = own.iter().map(|it| &*it.name).collect();
    let page = Page {
        kind: "Benchmark",
        title: match names[..] {
            [a, b] => format!("{b} beside {a}"),
            _ => names.concat(),
        },
        caption: conclusions(comparison).join("\n\n"),
        facts: facts(own[own.len() - 1]),
        warnings: wrong.chain(cautions(comparison)).collect(),
        sections: vec![
            pairs(&names, comparison),
            decks(&ours, &theirs),
            sizes(&ours),
            scaling(own),
            listing(own),
            provenance(own),
        ],
        ..Page::default()
    };
    Ok(page.html())
}

fn right_ones<'a>(all: impl IntoIterator<Item = &'a Results>) -> Vec<Named<'a>> {
    let named = |all: &'a Results| all.measurements.iter().map(|it| (&*all.name, it));
    let all = all.into_iter().flat_map(named);
    all.filter(|(_, it)| !it.is_wrong()).collect()
}

/// The highest rate of each of the first few suites.
fn facts(results: &Results) -> Vec<Fact> {
    let suite = |it: &Measurement| it.problem.name.split('/').next().map(str::to_owned);
    let right = results.measurements.iter().filter(|it| !it.is_wrong());
    let suites = groups(right, |x, y| (suite(x), &x.unit) == (suite(y), &y.unit));
    let best = |group: Vec<&Measurement>| {
        let rated = group.into_iter().filter_map(|it| Some((it.rate()?, it)));
        let (rate, it) = rated.max_by(|x, y| x.0.total_cmp(&y.0))?;
        Some(Fact::new(
            format!("Best of {}", suite(it)?),
            format!("{} {}", rounded(rate, 3), it.unit),
            format!("{}, {}", it.problem.label(), it.platform.short_label()),
        ))
    };
    suites.into_iter().filter_map(best).take(4).collect()
}

fn table(caption: &str, table: tables::Table) -> Table {
    Table::new(caption, &table.headings, table.rows.into_iter())
}

fn pairs(names: &[&str], comparison: &Comparison) -> Section {
    let differences = comparison.differences().into_iter().map(Vec::from);
    let [first, second] = comparison.sides();
    let (heading, text) = match names {
        [a, b] => ("Comparison", format!("A is {a}, and B is {b}.")),
        _ => (
            "Like devices",
            "Each device stands beside the median of those of its model.".into(),
        ),
    };
    Section {
        text: text + " A ratio is of times, so above 1 is slower.",
        tables: vec![
            table("", tables::Table::of_pairs(comparison)),
            Table::new("What differs", &["", first, second], differences),
        ],
        ..Section::new(heading)
    }
}

fn decks(ours: &[Named], shipped: &[Named]) -> Section {
    let of_deck = |deck: &&str| {
        let name = format!("hydro/{deck}");
        let is_deck = |(_, it): &&Named| it.problem.name == name;
        ours.iter().find(is_deck)?;
        let mut all: Vec<_> = ours.iter().chain(shipped).filter(is_deck).collect();
        all.sort_by(|x, y| x.1.seconds().total_cmp(&y.1.seconds()));
        let least = all[0].1.seconds();
        let row = |&&(source, it): &&Named| {
            let is_shipped = shipped.iter().any(|(name, _)| *name == source);
            let source = match is_shipped {
                true => format!("shipped: {source}"),
                false => source.to_owned(),
            };
            let bar = Cell {
                bar: Some(100.0 * least / it.seconds()),
                ..Cell::default()
            };
            let (label, precision) = (it.platform.label(), it.problem.precision.clone());
            let texts = [label, source, precision, rounded(it.seconds(), 3)];
            texts.into_iter().map(Cell::from).chain([bar]).collect()
        };
        let headings = ["", "from", "precision", "seconds", "speed"];
        Some(Table::new(deck, &headings, all.iter().map(row)))
    };
    Section {
        text:
            "Seconds in the time loop. Of the shipped results, those on the H100 were measured by \
               this project, and those on the K20 are published by CloverLeaf's CUDA Fortran port."
                .into(),
        tables: NAMED_DECKS.iter().filter_map(of_deck).collect(),
        ..Section::new("CloverLeaf's decks")
    }
}

/// Gives each label one colour in all of a section's charts.
#[derive(Default)]
struct Key(Vec<String>);

impl Key {
    fn line(&mut self, label: String, trace: Vec<[f64; 2]>) -> Line {
        let at = self.0.iter().position(|it| *it == label);
        let colour = distinct_colour(at.unwrap_or(self.0.len()));
        self.0.extend(at.is_none().then_some(label));
        Line { trace, colour }
    }

    fn swatches(&self) -> Vec<Swatch> {
        let swatch =
            |(at, label): (_, &String)| Swatch::new((Symbol::Line, distinct_colour(at), label));
        self.0.iter().enumerate().map(swatch).collect()
    }
}

/// A chart for each benchmark that has been run at several sizes.
fn sizes(ours: &[Named]) -> Section {
    let (mut key, mut charts) = (Key::default(), Vec::new());
    let sized = ours.iter().map(|it| it.1);
    let sized = sized.filter(|it| !it.problem.is_copy());
    for group in groups(sized, |x, y| x.problem.name == y.problem.name) {
        let mut series: Vec<(String, &Platform, Vec<[f64; 2]>)> = Vec::new();
        let is_wanted = |it: &&Named| it.1.problem.name == group[0].problem.name;
        let is_swept = |x: &&Measurement| {
            (group.iter()).any(|y| x.platform == y.platform && x.problem.size != y.problem.size)
        };
        if !group.iter().any(is_swept) {
            continue;
        }
        for (source, it) in ours.iter().filter(is_wanted) {
            let label = format!(
                "{source}: {}, {}",
                it.platform.label(),
                it.problem.precision
            );
            let point = it.rate().map(|rate| [it.problem.size as f64, rate]);
            match series
                .iter_mut()
                .find(|own| (&own.0, own.1) == (&label, &it.platform))
            {
                Some(own) => own.2.extend(point),
                None => series.push((label, &it.platform, point.into_iter().collect())),
            }
        }
        let lines = series
            .into_iter()
            .map(|(label, _, trace)| key.line(label, trace));
        let (name, unit) = (&group[0].problem.name, &group[0].unit);
        charts.extend(Chart::of_points(name, [unit, "size"], lines.collect()));
    }
    Section {
        key: key.swatches(),
        charts,
        ..Section::new("Rate against size")
    }
}

fn scaling(own: &[&Results]) -> Section {
    let mut section = Section::new("Scaling");
    section.text =
        "Efficiency is the rate of each device, over that with the fewest. Strong scaling \
                    keeps the grid, and weak scaling keeps each device's cells."
            .into();
    let (mut key, mut charts) = (Key::default(), Vec::<(String, Vec<Line>)>::new());
    for results in own {
        let all = Scaling::all_in(results);
        for series in &all {
            let first = series.points[0];
            let size = first
                .problem
                .size_per_device
                .map_or(first.problem.size, u64::from);
            let title = format!("{} {size}, {}", first.problem.name, series.kind());
            let point =
                |it: &&Measurement| [it.platform.devices as f64, 100.0 * series.efficiency(it)];
            let (platform, precision) = (first.platform.label(), &first.problem.precision);
            let label = format!("{}: {platform}, {precision}", results.name);
            let line = key.line(label, series.points.iter().map(point).collect());
            match charts.iter_mut().find(|it| it.0 == title) {
                Some((_, lines)) => lines.push(line),
                None => {
                    let trace = line.trace.iter().map(|it| [it[0], 100.0]).collect();
                    let colour = IDEAL;
                    charts.push((title, vec![Line { trace, colour }, line]));
                }
            }
        }
        (section.tables).push(table(&results.name, tables::Table::of_scaling(&all)));
    }
    let chart =
        |(title, lines): (String, _)| Chart::of_points(&title, ["efficiency, %", "devices"], lines);
    section.charts = charts.into_iter().filter_map(chart).collect();
    section.key = key.swatches();
    section
        .key
        .push(Swatch::new((Symbol::Line, IDEAL, "ideal")));
    section
}

fn listing(own: &[&Results]) -> Section {
    let of = |it: &&Results| table(&it.name, tables::Table::of_measurements(it));
    Section {
        text:
            "Each time is the median of its repeats, and its noise is how far from that the true \
               median may lie."
                .into(),
        tables: own.iter().map(of).collect(),
        ..Section::new("Every timing")
    }
}

/// For each set of results, all the values that each fact has.
fn provenance(own: &[&Results]) -> Section {
    let of = |results: &&Results| {
        let mut facts: Vec<(&str, Vec<String>)> = Vec::new();
        for it in &results.measurements {
            let day = (it.date.as_ref()).and_then(|it| Some(it.get(..10)?.to_owned()));
            let all = it.platform.facts().into_iter().chain([("date", day)]);
            for (at, (name, value)) in all.enumerate() {
                facts.extend((at == facts.len()).then_some((name, Vec::new())));
                let news = value.filter(|it| !facts[at].1.contains(it));
                facts[at].1.extend(news);
            }
        }
        let known = facts.into_iter().filter(|it| !it.1.is_empty());
        Table::of_pairs(
            &results.name,
            known.map(|(name, all)| (name, all.join("; "))),
        )
    };
    Section {
        tables: own.iter().map(of).collect(),
        ..Section::new("What made them")
    }
}
