//! The tables and sentences about saved timings, which the terminal and the page both show.

use std::fmt;

use marsilea_io::text::{printable, rounded};

use super::comparison::{Comparison, Pair, Verdict};
use super::results::{Measurement, Results};
use super::scaling::Scaling;

/// It displays in columns, and as nothing if it has no rows.
pub(crate) struct Table {
    pub headings: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A column in which no row has anything is left out.
    fn new<const N: usize>(
        headings: [&'static str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> Self {
        let rows: Vec<_> = rows.collect();
        let is_filled = |at: &usize| rows.iter().any(|row| !row[*at].is_empty());
        let columns: Vec<usize> = (0..N).filter(is_filled).collect();
        let cells = |row: &[String; N]| columns.iter().map(|&at| printable(&row[at])).collect();
        Self {
            headings: columns.iter().map(|&at| headings[at]).collect(),
            rows: rows.iter().map(cells).collect(),
        }
    }

    pub fn of_measurements(results: &Results) -> Self {
        let all = &results.measurements;
        let has_places = (all.iter()).any(|it| it.platform.place() != all[0].platform.place());
        let row = |it: &Measurement| {
            let [name, precision, size] = problem(it);
            let [low, high] = it
                .bounds()
                .map(|bound| 100.0 * (bound / it.seconds() - 1.0));
            let verified = it.verified.map(|it| if it { "yes" } else { "NO" });
            [
                name,
                precision,
                size,
                it.platform.short_label(),
                only_if(has_places, it.platform.place()),
                rounded(it.seconds(), 3),
                only_if(it.timings.len() > 1, format!("{low:+.1}% {high:+.1}%")),
                figure(it.rate()),
                it.unit.clone(),
                figure(it.joules),
                verified.unwrap_or("not known").to_owned(),
            ]
        };
        let headings = [
            "name",
            "precision",
            "size",
            "on",
            "where",
            "seconds",
            "noise",
            "rate",
            "unit",
            "joules",
            "verified",
        ];
        Self::new(headings, all.iter().map(row))
    }

    pub fn of_pairs(comparison: &Comparison) -> Self {
        let pairs = &comparison.pairs;
        let has_places = comparison.is_among_devices
            || (pairs.iter()).any(|it| it.b.platform.place() != pairs[0].b.platform.place());
        let row = |it: &Pair| {
            let [name, precision, size] = problem(it.b);
            let [a, b] = [it.a, it.b].map(|it| it.platform.short_label());
            let bounds = it
                .bounds()
                .map(|it| it.map(|bound| rounded(bound, 3)).join(" to "));
            let verdict = match it.verdict(comparison.tolerance) {
                Verdict::Same => "same".to_owned(),
                Verdict::Faster => format!("faster, {} times", rounded(1.0 / it.ratio(), 3)),
                Verdict::Slower => "SLOWER".to_owned(),
                Verdict::Unclear => "within the noise".to_owned(),
                Verdict::Wrong if it.b.is_wrong() => "WRONG ANSWER".to_owned(),
                Verdict::Wrong => "WRONG ANSWER in A".to_owned(),
            };
            let energy = it.a.joules.zip(it.b.joules).map(|(a, b)| b / a);
            [
                name,
                precision,
                size,
                if a == b { a } else { format!("{a}, {b}") },
                only_if(has_places, it.b.platform.place()),
                rounded(it.a.seconds(), 3),
                rounded(it.b.seconds(), 3),
                only_if(!it.is_wrong(), rounded(it.ratio(), 3)),
                only_if(!it.is_wrong(), bounds.unwrap_or("not known".into())),
                only_if(!it.is_wrong(), figure(energy)),
                verdict,
            ]
        };
        let [a, b, ratio] = match comparison.is_among_devices {
            true => ["typical, s", "its own, s", "ratio"],
            false => ["A, s", "B, s", "B/A"],
        };
        let headings = [
            "name",
            "precision",
            "size",
            "on",
            "where",
            a,
            b,
            ratio,
            "noise",
            "ratio of joules",
            "verdict",
        ];
        Self::new(headings, pairs.iter().map(row))
    }

    pub fn of_scaling(all: &[Scaling]) -> Self {
        let row = |series: &Scaling, it: &Measurement| {
            let [name, precision, size] = problem(it);
            [
                name,
                precision,
                size,
                series.kind().to_owned(),
                it.platform.short_label(),
                rounded(it.seconds(), 3),
                rounded(series.speed_up(it), 3),
                format!("{:.0}%", 100.0 * series.efficiency(it)),
            ]
        };
        let headings = [
            "name",
            "precision",
            "size",
            "scaling",
            "on",
            "seconds",
            "speed-up",
            "efficiency",
        ];
        let rows =
            (all.iter()).flat_map(|series| series.points.iter().map(move |it| row(series, it)));
        Self::new(headings, rows)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = Vec::from_iter(self.headings.iter().map(|it| it.to_string()));
        let lines = || [&headings].into_iter().chain(&self.rows);
        let width = |at: usize| {
            lines()
                .map(|row| row[at].chars().count())
                .fold(0, usize::max)
        };
        // A file may hold a name of any length, and padding has a limit.
        let widths: Vec<usize> = (0..headings.len()).map(|at| width(at).min(80)).collect();
        for row in lines().filter(|_| !self.rows.is_empty()) {
            let cells = (row.iter().zip(&widths)).map(|(cell, width)| format!("{cell:width$}  "));
            writeln!(f, "{}", cells.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}

/// What a comparison comes to, in a sentence or in one for each slow device.
pub(crate) fn conclusions(comparison: &Comparison) -> Vec<String> {
    let tolerance = format!("{}%", rounded(100.0 * comparison.tolerance, 2));
    let slow = comparison.slow_devices();
    if !slow.is_empty() {
        return slow.iter().map(slow_device).collect();
    }
    let verdicts = [
        (Verdict::Slower, "slower".to_owned()),
        (Verdict::Faster, "faster".to_owned()),
        (Verdict::Same, format!("the same within {tolerance}")),
        (Verdict::Unclear, "too noisy to tell".to_owned()),
        (Verdict::Wrong, "with a wrong answer".to_owned()),
    ];
    let counted = verdicts.into_iter().filter_map(|(verdict, words)| {
        let count = comparison.with(verdict).count();
        (count > 0).then(|| format!("{count} {words}"))
    });
    let counts = Vec::from_iter(counted).join(", ");
    match comparison.is_among_devices {
        _ if counts.is_empty() => Vec::new(),
        true => vec![format!(
            "No device is clearly slower than its like: {counts}."
        )],
        false => vec![format!("B beside A: {counts}.")],
    }
}

/// With what the sensors have to say of the cause.
fn slow_device(pair: &Pair) -> String {
    let figures = |it: &Measurement| {
        let card = it.platform.provenance.cards.first();
        let [clock, heat] = [it.clock_mhz, it.celsius].map(|it| it.map(f64::from));
        [card.and_then(|it| it.power_limit_watts), clock, heat]
    };
    let mut text = format!(
        "Slow: {}, {}, takes {} times as long as its like for {}",
        pair.b.platform.place(),
        printable(pair.b.platform.device.as_deref().unwrap_or_default()),
        rounded(pair.ratio(), 3),
        pair.b.problem.label()
    );
    let names = [("power limit", "W"), ("clock", "MHz"), ("heat", "°C")];
    for (((name, unit), own), usual) in names.iter().zip(figures(pair.b)).zip(figures(pair.a)) {
        if let Some((own, usual)) = own.zip(usual).filter(|(own, usual)| own != usual) {
            text += &format!("; its {name} is {own} {unit}, against {usual}");
        }
    }
    text + "."
}

/// What a reader must know before trusting a comparison.
pub(crate) fn cautions(comparison: &Comparison) -> Vec<String> {
    let mut cautions = Vec::new();
    for (side, left) in ["A", "B"].iter().zip(&comparison.unpaired) {
        // Every benchmark times a copy, unasked, and no log of a port has one.
        let left = Vec::from_iter(left.iter().copied().filter(|it| !it.problem.is_copy()));
        let label =
            |it: &&Measurement| format!("{} on {}", it.problem.label(), it.platform.short_label());
        let mut labels: Vec<_> = left.iter().take(4).map(label).collect();
        labels.extend((left.len() > 4).then(|| format!("{} more", left.len() - 4)));
        cautions
            .extend((!left.is_empty()).then(|| format!("only {side} has {}", labels.join(", "))));
    }
    let sides = || comparison.pairs.iter().flat_map(|it| [it.a, it.b]);
    if sides().any(|it| it.timings.len() < 3) {
        cautions
            .push("some figures come from fewer than three timings, which hide their noise".into());
    }
    if sides().any(|it| it.verified.is_none()) {
        cautions.push("some runs were not checked against a known answer".into());
    }
    if (comparison.pairs.iter()).any(|it| {
        let [a, b] = [it.a, it.b].map(|it| it.platform.arithmetic.as_deref() == Some("exact"));
        a != b
    }) {
        cautions
            .push("one side has exact arithmetic, which is slower than `--arithmetic fast`".into());
    }
    cautions
}

fn problem(measurement: &Measurement) -> [String; 3] {
    let problem = &measurement.problem;
    let [name, precision] = [&problem.name, &problem.precision].map(String::clone);
    [name, precision, problem.size.to_string()]
}

fn figure(value: Option<f64>) -> String {
    value.map_or(String::new(), |it| rounded(it, 3))
}

fn only_if(condition: bool, text: String) -> String {
    if condition { text } else { String::new() }
}
