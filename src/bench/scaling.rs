//! What more devices gain.

use serde_json::{Value, json};

use super::comparison::groups;
use super::results::{Measurement, Results};

/// One problem on several numbers of like devices, from the fewest up.
pub(crate) struct Scaling<'a> {
    pub points: Vec<&'a Measurement>,
}

impl<'a> Scaling<'a> {
    /// Where a number was timed in several places, the fastest counts.
    pub fn all_in(results: &'a Results) -> Vec<Self> {
        // The other benchmarks do not divide their work.
        let divides = |it: &&Measurement| {
            let suite = it.problem.name.split('/').next();
            matches!(suite, Some("hydro" | "water" | "jobs")) && !it.is_wrong()
        };
        let is_one_series = |x: &Measurement, y: &Measurement| {
            let size = |it: &Measurement| it.problem.size_per_device.ok_or(it.problem.size);
            (&x.problem.name, &x.problem.precision, size(x))
                == (&y.problem.name, &y.problem.precision, size(y))
                && x.platform.is_like(&y.platform)
                && x.has_answer_of(y)
        };
        let series = |mut points: Vec<&'a Measurement>| {
            points.sort_by(|x, y| x.seconds().total_cmp(&y.seconds()));
            points.sort_by_key(|it| it.platform.devices);
            points.dedup_by_key(|it| it.platform.devices);
            (points.len() > 1).then_some(Self { points })
        };
        let all = groups(results.measurements.iter().filter(divides), is_one_series);
        all.into_iter().filter_map(series).collect()
    }

    pub fn kind(&self) -> &'static str {
        match self.points[0].problem.size_per_device {
            Some(_) => "weak",
            None => "strong",
        }
    }

    /// A point's rate over the first's.
    pub fn speed_up(&self, point: &Measurement) -> f64 {
        let first = self.points[0];
        let growth = (point.work.zip(first.work)).filter(|_| self.kind() == "weak");
        growth.map_or(1.0, |(more, less)| more / less) * first.seconds() / point.seconds()
    }

    /// The same for each device.
    pub fn efficiency(&self, point: &Measurement) -> f64 {
        let devices = |it: &Measurement| it.platform.devices as f64;
        self.speed_up(point) * devices(self.points[0]) / devices(point)
    }

    pub fn json(&self) -> Value {
        let point = |&it: &&Measurement| {
            json!({
                "devices": it.platform.devices, "size": it.problem.size, "seconds": it.seconds(),
                "speed_up": self.speed_up(it), "efficiency": self.efficiency(it),
            })
        };
        let first = self.points[0];
        json!({
            "name": first.problem.name,
            "precision": first.problem.precision,
            "backend": first.platform.backend,
            "device": first.platform.device,
            "kind": self.kind(),
            "points": Vec::from_iter(self.points.iter().map(point)),
        })
    }
}
