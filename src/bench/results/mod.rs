//! Timings that have been saved: ours, another port's of CloverLeaf, and those that come with the program.

mod clover_log;
mod deck_run;
mod json;

use std::path::Path;

use marsilea_io::text::{self, printable};

use super::{COPY, Row};
use crate::provenance::Provenance;
use crate::tuning::middle;
use crate::{Error, Result};

const MAX_BYTES: u64 = 256 << 20;
/// No time or rate lies outside this, and ratios within it cannot overflow.
const PLAUSIBLE: std::ops::Range<f64> = 1e-15..1e15;

/// Each with the name by which `marsilea compare` knows it.
const SHIPPED: [(&str, &str); 3] = [
    ("h100", include_str!("../../../assets/results/h100.json")),
    (
        "h100-cloverleaf",
        include_str!("../../../assets/results/h100-cloverleaf.json"),
    ),
    ("k20", include_str!("../../../assets/results/k20.json")),
];

/// The measurements of one file.
pub(crate) struct Results {
    /// As the user named it.
    pub name: String,
    pub measurements: Vec<Measurement>,
}

/// The timings of one problem, by one program on one device.
#[derive(Clone, Debug, Default)]
pub(crate) struct Measurement {
    pub problem: Problem,
    pub platform: Platform,
    /// At least one, and each above zero.
    pub timings: Vec<f64>,
    /// What is done in a timing, so that a second of it is one `unit`.
    pub work: Option<f64>,
    pub unit: String,
    /// Nothing if no answer is known.
    pub verified: Option<bool>,
    /// A figure of the solution, which tells apart runs that have no name.
    pub answer: Option<f64>,
    pub joules: Option<f64>,
    pub clock_mhz: Option<u32>,
    pub celsius: Option<u32>,
    pub date: Option<String>,
}

/// What was computed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Problem {
    pub name: String,
    pub precision: String,
    pub size: u64,
    pub size_per_device: Option<u32>,
}

/// What computed it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Platform {
    /// Another program than this one.
    pub port: Option<String>,
    pub backend: Option<String>,
    pub device: Option<String>,
    pub devices: usize,
    pub index: Option<String>,
    pub arithmetic: Option<String>,
    pub provenance: Provenance,
}

impl Results {
    /// A file, or else one of the shipped results.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        match shipped_as(path) {
            Some(text) => Self::parse(&name, text),
            None => Self::parse(&name, &text::read(path, MAX_BYTES)?),
        }
    }

    /// Whether `open` is meant, and not a folder of a flood's results.
    pub fn are_at(path: &Path) -> bool {
        shipped_as(path).is_some() || (path.exists() && !path.is_dir())
    }

    pub fn shipped() -> Result<Vec<Self>> {
        let parse = |&(name, text)| Self::parse(name, text);
        SHIPPED.iter().map(parse).collect()
    }

    pub fn of_rows(name: &str, rows: &[Row]) -> Result<Self> {
        Self::parse(name, &serde_json::json!(rows).to_string())
    }

    /// Several results may follow one another. Repeats of a measurement become one, with all their timings.
    fn parse(name: &str, text: &str) -> Result<Self> {
        let read = match text.trim_start().starts_with(['[', '{']) {
            true => json::read(name, text)?,
            false => clover_log::read(name, text)?,
        };
        let mut measurements: Vec<Measurement> = Vec::new();
        for next in read {
            match measurements.iter_mut().find(|it| next.repeats(it)) {
                Some(earlier) => earlier.timings.extend(next.timings),
                None => measurements.push(next),
            }
        }
        if measurements.is_empty() {
            return Err(Error::input(name, None, "it holds no timing"));
        }
        let name = name.to_owned();
        Ok(Self { name, measurements })
    }
}

fn shipped_as(path: &Path) -> Option<&'static str> {
    let found = SHIPPED.iter().find(|(name, _)| path == Path::new(name));
    found.filter(|_| !path.exists()).map(|(_, text)| *text)
}

impl Measurement {
    pub fn seconds(&self) -> f64 {
        middle(&self.timings)
    }

    pub fn rate(&self) -> Option<f64> {
        self.work.map(|work| work / self.seconds())
    }

    pub fn is_wrong(&self) -> bool {
        self.verified == Some(false)
    }

    /// The bounds of the median, by the ranks of the timings, which assumes no distribution. Up to
    /// seven timings they are the shortest and the longest; for more, they hold it 19 times in 20.
    pub fn bounds(&self) -> [f64; 2] {
        let mut sorted = self.timings.clone();
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len() as f64;
        let outside = (count / 2.0 - 0.98 * count.sqrt()) as usize;
        [sorted[outside], sorted[sorted.len() - 1 - outside]]
    }

    /// Within the 2e-3 by which rounding can move bm's kinetic energy.
    pub fn has_answer_of(&self, other: &Self) -> bool {
        let is_near = |(a, b): (f64, f64)| (a - b).abs() <= deck_run::SAME_ANSWER * a.abs();
        self.answer.zip(other.answer).is_none_or(is_near)
    }

    fn repeats(&self, other: &Self) -> bool {
        let is_as_much = |(a, b): (f64, f64)| (a / b - 1.0).abs() < 1e-9;
        (&self.problem, &self.platform, self.verified)
            == (&other.problem, &other.platform, other.verified)
            && self.has_answer_of(other)
            && self.work.zip(other.work).is_none_or(is_as_much)
    }
}

impl Problem {
    pub fn is_copy(&self) -> bool {
        self.name == COPY
    }

    /// The bytes of a copy depend on the free memory, and it has no precision.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.name == other.name
            && (self.is_copy() || (self.size, &self.precision) == (other.size, &other.precision))
    }

    /// Whether its work depends on more than its name and size, so that only its rate can be compared.
    pub fn varies_in_work(&self) -> bool {
        self.is_copy() || self.name.starts_with("matrix/")
    }

    pub fn label(&self) -> String {
        let size = match self.is_copy() {
            true => String::new(),
            false => format!(" ({}, {})", self.size, self.precision),
        };
        printable(&format!("{}{size}", self.name))
    }
}

impl Platform {
    /// The program and the hardware, as in `marsilea on 2 x NVIDIA H100 (cuda)`.
    pub fn label(&self) -> String {
        let count = (self.devices > 1).then(|| format!("{} x ", self.devices));
        let hardware = match (&self.device, &self.backend) {
            (None, _) => format!("{} rank(s)", self.devices),
            (Some(name), None) => count.unwrap_or_default() + name,
            (Some(name), Some(backend)) => {
                format!("{}{name} ({backend})", count.unwrap_or_default())
            }
        };
        let program = self.port.as_deref().unwrap_or("marsilea");
        printable(&format!("{program} on {hardware}"))
    }

    /// The same in a word or two, as in `cuda x2`.
    pub fn short_label(&self) -> String {
        let count = (self.devices > 1).then(|| format!(" x{}", self.devices));
        let backend = self.backend.as_deref().unwrap_or("port");
        printable(&format!("{backend}{}", count.unwrap_or_default()))
    }

    /// What tells the hardware from others of its name: its host, index and address.
    pub fn place(&self) -> String {
        let cards = &self.provenance.cards;
        let address = (cards.first().and_then(|it| it.address.as_ref()))
            .filter(|_| cards.len() == 1)
            .map(|it| format!("at {it}"));
        let index = self.index.as_ref().map(|it| format!("device {it}"));
        let parts = [self.provenance.host.clone(), index, address];
        printable(&Vec::from_iter(parts.into_iter().flatten()).join(" "))
    }

    /// Whether it is the same program, used in the same way, on the same model of device.
    pub fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.provenance, &other.provenance);
        (&self.port, &self.backend, &self.device, &self.arithmetic)
            == (
                &other.port,
                &other.backend,
                &other.device,
                &other.arithmetic,
            )
            && (&ours.version, &ours.commit) == (&theirs.version, &theirs.commit)
    }

    /// Each thing that bears on a time, with its value if that is known.
    pub fn facts(&self) -> [(&'static str, Option<String>); 17] {
        let (made, card) = (&self.provenance, self.provenance.cards.first());
        let number = |value: Option<f64>, unit| value.map(|it| format!("{it} {unit}"));
        let clock = card.and_then(|it| it.max_clock_mhz);
        let limits = made.cards.iter().filter_map(|it| it.power_limit_watts);
        let facts = [
            ("program", self.port.clone().or(Some("marsilea".into()))),
            ("version", made.version.clone()),
            ("commit", made.commit.clone()),
            ("compiler", made.compiler.clone()),
            ("build", made.build.clone()),
            ("host", made.host.clone()),
            ("system", made.system.clone()),
            ("processor", made.processor.clone()),
            ("device", self.device.clone()),
            ("back end", self.backend.clone()),
            ("devices", Some(self.devices.to_string())),
            ("threads", made.threads.map(|it| it.to_string())),
            ("arithmetic", self.arithmetic.clone()),
            ("driver", made.driver.clone()),
            ("driver's release", card.and_then(|it| it.driver.clone())),
            ("power limit", number(limits.reduce(f64::min), "W")),
            ("highest clock", number(clock.map(f64::from), "MHz")),
        ];
        facts.map(|(name, value)| (name, value.as_deref().map(printable)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_timings_leave_outliers_outside_the_bounds() {
        let bounds = |count: u32| {
            let timings = (1..=count).rev().map(f64::from).collect();
            Measurement {
                timings,
                ..Measurement::default()
            }
            .bounds()
        };
        assert_eq!([bounds(1), bounds(7)], [[1.0, 1.0], [1.0, 7.0]]);
        // The tabulated ranks of a median's 95% interval.
        assert_eq!([bounds(10), bounds(20)], [[2.0, 9.0], [6.0, 15.0]]);
    }
}
