//! What each series brings to a run, so that a wrong unit or column shows before the run does.

use std::fmt;

use marsilea_io::series::Quantity;
use marsilea_io::text::rounded;
use marsilea_io::trace::{Thinning, Trace};
use serde::Serialize;

use crate::water::Series;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SeriesSummary {
    key: String,
    pub file: Option<String>,
    /// Of `least` and `peak`.
    pub unit: &'static str,
    pub least: f64,
    pub peak: f64,
    /// The mm of rain or the m³ of a flow, until `end_time`. A level has none, and nor has a flow
    /// that never ends.
    pub total: Option<f64>,
    #[serde(skip)]
    quantity: Quantity,
    /// In `unit`.
    #[serde(skip)]
    series: Series,
}

impl SeriesSummary {
    pub(super) fn new(
        key: String,
        file: Option<String>,
        series: &Series,
        quantity: Quantity,
        end_time: Option<f64>,
    ) -> Self {
        let (points, end) = (&series.points[..], end_time.unwrap_or(f64::INFINITY));
        let constant = [[0.0, points[0][1]], [end, points[0][1]]];
        let points = if points.len() == 1 { &constant } else { points };
        let (mut least, mut peak, mut total) = (f64::NAN, f64::NAN, 0.0);
        for (&[from, early], &[to, late]) in points.iter().zip(&points[1..]) {
            let within = [from.max(0.0), to.min(end)];
            if within[0] < within[1] {
                let [a, b] = within.map(|time| match late == early {
                    true => early,
                    false => early + (late - early) * (time - from) / (to - from),
                });
                (least, peak) = (least.min(a).min(b), peak.max(a).max(b));
                total += a.midpoint(b) * (within[1] - within[0]);
            }
        }
        if peak.is_nan() {
            // Outside its rows a level holds, and a flow is zero.
            let nearest = points[if points[0][0] >= 0.0 {
                0
            } else {
                points.len() - 1
            }][1];
            least = if quantity.holds() { nearest } else { 0.0 };
            peak = least;
        }
        let total = if quantity.is_rain() {
            total / 3600.0
        } else {
            total
        };
        Self {
            key,
            file,
            unit: quantity.unit(),
            least,
            peak,
            total: (!quantity.holds() && total.is_finite()).then_some(total),
            quantity,
            series: series.clone(),
        }
    }

    /// Its key, with the entries of a list counted from 1, as in `inflow 1`.
    pub fn title(&self) -> String {
        let (table, name) = self.key.rsplit_once('.').unwrap_or((&self.key, ""));
        if self.quantity.is_of_air() {
            return name.replace('_', " ");
        }
        let word =
            |part: &str| (part.parse::<usize>()).map_or(part.to_owned(), |it| (it + 1).to_string());
        Vec::from_iter(table.split('.').map(word)).join(" ")
    }

    /// What its values are, with their unit.
    pub fn measure(&self) -> String {
        let name = match self.quantity.is_rain() {
            true => "intensity",
            false => self.quantity.name(),
        };
        format!("{name}, {}", self.unit)
    }

    pub fn total_unit(&self) -> &'static str {
        if self.quantity.is_rain() { "mm" } else { "m³" }
    }

    pub fn last_time(&self) -> f64 {
        self.series.points.last().map_or(0.0, |point| point[0])
    }

    /// Its values from time 0 to `end`, as the solver takes them, thinned for a chart.
    pub fn trace(&self, end: f64) -> Trace {
        let points = &self.series.points[..];
        let holds = self.quantity.holds() || points.len() == 1;
        let beyond = |[time, value]: [f64; 2]| [time, if holds { value } else { 0.0 }];
        let [first, last] = [points[0], points[points.len() - 1]].map(beyond);
        let before = [[first[0].min(0.0), first[1]], first];
        let after = [last, [last[0].max(end), last[1]]];
        let all = || before.iter().chain(points).chain(&after);
        let mut thinning = Thinning::new(end);
        for (&[from, early], &[to, late]) in all().zip(all().skip(1)) {
            let within = [from.max(0.0), to.min(end)];
            for time in within.into_iter().filter(|_| within[0] < within[1]) {
                thinning.add([time, early + (late - early) * (time - from) / (to - from)]);
            }
        }
        thinning.finish()
    }
}

impl fmt::Display for SeriesSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let file = self.file.as_ref().map(|file| format!(" ({file})"));
        write!(f, "{}{}: ", self.key, file.unwrap_or_default())?;
        if let Some(total) = self.total {
            let unit = self.total_unit();
            write!(f, "{} {unit} in all, ", rounded(total, 4))?;
        }
        let [least, peak] = [self.least, self.peak].map(|value| rounded(value, 4));
        match self.least == self.peak {
            true => write!(f, "steady at {peak} {}", self.unit),
            false => write!(f, "from {least} to a peak of {peak} {}", self.unit),
        }
    }
}
