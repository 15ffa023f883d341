//! Which timings can be set side by side, and whether they differ by more than their noise.

use serde::Serialize;
use serde_json::{Value, json};

use super::results::{Measurement, Platform, Results};
use crate::{Error, Result};

/// Two timings of one problem.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub a: &'a Measurement,
    pub b: &'a Measurement,
}

/// Of B, beside A.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Same,
    Faster,
    Slower,
    /// Beyond the tolerance, but not beyond the noise.
    Unclear,
    /// One of them has a wrong answer, so its time means nothing.
    Wrong,
}

pub(crate) struct Comparison<'a> {
    pub pairs: Vec<Pair<'a>>,
    /// A ratio within this share of 1 is no change.
    pub tolerance: f64,
    /// What A, and what B, has that the other lacks.
    pub unpaired: [Vec<&'a Measurement>; 2],
    /// Whether each B is one of several like devices, and its A the typical one.
    pub is_among_devices: bool,
}

impl<'a> Comparison<'a> {
    /// Each problem that both have, on the platforms that are most alike.
    pub fn between(a: &'a Results, b: &'a Results, tolerance: f64) -> Result<Self> {
        let same_problem = |x: &Measurement, y: &Measurement| x.problem.is_same_as(&y.problem);
        let mut pairs = Vec::new();
        for group in groups(&b.measurements, same_problem) {
            let earlier = a
                .measurements
                .iter()
                .filter(|it| same_problem(it, group[0]));
            let all = (group.iter()).flat_map(|b| earlier.clone().map(move |a| Pair { a, b }));
            let is_one_problem = |it: &Pair| it.is_wrong() || it.a.has_answer_of(it.b);
            pairs.extend(most_alike(all.filter(is_one_problem).collect()));
        }
        // Every result of `bench` has a copy rate, which alone is not what was meant to be compared.
        let has_more = |it: &Results| it.measurements.iter().any(|it| !it.problem.is_copy());
        let is_only_copy = pairs.iter().all(|it| it.a.problem.is_copy());
        if pairs.is_empty() || (is_only_copy && has_more(a) && has_more(b)) {
            return Err(Error::Usage(format!(
                "no problem is in both results, with the same size, precision and answer{}{}",
                contents(a),
                contents(b)
            )));
        }
        let is_paired = |one: &&Measurement| {
            (pairs.iter()).any(|it| std::ptr::eq(it.a, *one) || std::ptr::eq(it.b, *one))
        };
        let left = |all: &'a Results| {
            all.measurements
                .iter()
                .filter(|it| !is_paired(it))
                .collect()
        };
        Ok(Self {
            unpaired: [a, b].map(left),
            pairs,
            tolerance,
            is_among_devices: false,
        })
    }

    /// Each device beside the median of those of its model. Of two, that is the faster.
    pub fn among_devices(results: &'a Results, tolerance: f64) -> Self {
        let is_peer = |x: &Measurement, y: &Measurement| {
            let resources = |it: &Platform| (it.devices, it.provenance.threads);
            x.problem.is_same_as(&y.problem)
                && x.platform.is_like(&y.platform)
                && resources(&x.platform) == resources(&y.platform)
                && (x.is_wrong() || y.is_wrong() || x.has_answer_of(y))
        };
        let mut pairs = Vec::new();
        for group in groups(&results.measurements, is_peer) {
            let mut right: Vec<_> = group.iter().filter(|it| !it.is_wrong()).collect();
            right.sort_by(|x, y| cost(x, x.seconds()).total_cmp(&cost(y, y.seconds())));
            if let Some(&&a) = right.get(right.len().saturating_sub(1) / 2) {
                let others = (group.iter()).filter(|it| it.platform.place() != a.platform.place());
                pairs.extend(others.map(|b| Pair { a, b }));
            }
        }
        Self {
            pairs,
            tolerance,
            unpaired: Default::default(),
            is_among_devices: true,
        }
    }

    /// What to call the two sides of a pair.
    pub fn sides(&self) -> [&'static str; 2] {
        match self.is_among_devices {
            true => ["a typical device", "another"],
            false => ["A", "B"],
        }
    }

    pub fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Pair<'a>> {
        (self.pairs.iter()).filter(move |it| it.verdict(self.tolerance) == verdict)
    }

    /// What else differs between the two sides of any pair, each as a name and its two values.
    pub fn differences(&self) -> Vec<[String; 3]> {
        let mut found = Vec::new();
        for pair in &self.pairs {
            let [a, b] = [pair.a, pair.b].map(|it| it.platform.facts());
            for ((name, a), (_, b)) in a.into_iter().zip(b) {
                let both = a.zip(b).filter(|(a, b)| a != b);
                let is_news = |it: &[String; 3]| {
                    !(found.contains(it) || (self.is_among_devices && name == "host"))
                };
                let news = both.map(|(a, b)| [name.to_owned(), a, b]).filter(is_news);
                found.extend(news);
            }
        }
        found
    }

    /// Each device that is slower than its like, with the pair in which it is most so.
    pub fn slow_devices(&self) -> Vec<Pair<'a>> {
        let slower = self.with(Verdict::Slower).filter(|_| self.is_among_devices);
        let mut slower: Vec<Pair> = slower.copied().collect();
        slower.sort_by(|x, y| y.ratio().total_cmp(&x.ratio()));
        let mut seen = std::collections::HashSet::new();
        slower.retain(|it| seen.insert(it.b.platform.place()));
        slower
    }

    /// What `--json` prints.
    pub fn json(&self) -> Value {
        let side = |it: &Measurement| {
            let platform = &it.platform;
            json!({
                "name": it.problem.name, "precision": it.problem.precision, "size": it.problem.size,
                "port": platform.port, "backend": platform.backend, "device": platform.device,
                "devices": platform.devices, "index": platform.index, "seconds": it.seconds(),
                "timings": it.timings, "joules": it.joules, "verified": it.verified,
                "provenance": platform.provenance,
            })
        };
        let pair = |it: &Pair| {
            let is_right = !it.is_wrong();
            json!({
                "name": it.b.problem.name,
                "ratio": is_right.then(|| it.ratio()),
                "bounds": it.bounds().filter(|_| is_right),
                "verdict": it.verdict(self.tolerance),
                "a": side(it.a),
                "b": side(it.b),
            })
        };
        let difference = |[name, a, b]: [String; 3]| json!({ "name": name, "a": a, "b": b });
        let [only_a, only_b] =
            [0, 1].map(|it| Vec::from_iter(self.unpaired[it].iter().copied().map(side)));
        json!({
            "tolerance": self.tolerance,
            "pairs": Vec::from_iter(self.pairs.iter().map(pair)),
            "differences": Vec::from_iter(self.differences().into_iter().map(difference)),
            "only_in_a": only_a,
            "only_in_b": only_b,
            "slow_devices": Vec::from_iter(self.slow_devices().iter().map(|it| side(it.b))),
        })
    }
}

impl Pair<'_> {
    /// B's time over A's, for the same work.
    pub fn ratio(&self) -> f64 {
        cost(self.b, self.b.seconds()) / cost(self.a, self.a.seconds())
    }

    /// The ratios that the bounds of the two medians allow. Nothing if neither was repeated.
    pub fn bounds(&self) -> Option<[f64; 2]> {
        let [a, b] = [self.a, self.b].map(|it| it.bounds().map(|seconds| cost(it, seconds)));
        (self.a.timings.len().max(self.b.timings.len()) > 1).then_some([b[0] / a[1], b[1] / a[0]])
    }

    pub fn is_wrong(&self) -> bool {
        self.a.is_wrong() || self.b.is_wrong()
    }

    pub fn verdict(&self, tolerance: f64) -> Verdict {
        let ratio = self.ratio();
        let [low, high] = self.bounds().unwrap_or([ratio; 2]);
        match () {
            () if self.is_wrong() => Verdict::Wrong,
            () if ratio.max(1.0 / ratio) <= 1.0 + tolerance => Verdict::Same,
            () if low > 1.0 => Verdict::Slower,
            () if high < 1.0 => Verdict::Faster,
            () => Verdict::Unclear,
        }
    }
}

/// Some seconds of a measurement, as they can be compared with another's.
fn cost(measurement: &Measurement, seconds: f64) -> f64 {
    let work = measurement
        .work
        .filter(|_| measurement.problem.varies_in_work());
    seconds / work.unwrap_or(1.0)
}

/// Of all the pairs of one problem, keeps those that agree in each respect in which any do. So two
/// sweeps pair off row by row, and a single timing is set beside each row of a sweep.
fn most_alike(mut pairs: Vec<Pair>) -> Vec<Pair> {
    let respects: [fn(&Platform, &Platform) -> bool; 7] = [
        |a, b| a.backend == b.backend,
        |a, b| a.port == b.port && a.devices == b.devices,
        |a, b| a.arithmetic == b.arithmetic,
        |a, b| a.device == b.device,
        |a, b| a.port == b.port && a.provenance.threads == b.provenance.threads,
        |a, b| a.provenance.host == b.provenance.host,
        |a, b| a.index == b.index,
    ];
    for is_alike in respects {
        let agrees = |it: &Pair| is_alike(&it.a.platform, &it.b.platform);
        if pairs.iter().any(agrees) {
            pairs.retain(agrees);
        }
    }
    pairs
}

/// In the order of their first members.
pub(super) fn groups<'a>(
    all: impl IntoIterator<Item = &'a Measurement>,
    belong_together: impl Fn(&Measurement, &Measurement) -> bool,
) -> Vec<Vec<&'a Measurement>> {
    let mut groups: Vec<Vec<&Measurement>> = Vec::new();
    for next in all {
        match groups.iter_mut().find(|it| belong_together(it[0], next)) {
            Some(group) => group.push(next),
            None => groups.push(vec![next]),
        }
    }
    groups
}

/// A line with the first of the problems that some results have.
fn contents(results: &Results) -> String {
    let all = (results.measurements.iter()).filter(|it| !it.problem.is_copy());
    let problems = groups(all, |x, y| x.problem.is_same_as(&y.problem));
    let label = |group: &Vec<&Measurement>| {
        let answer = group[0].answer.map(|it| format!(" with answer {it:.3e}"));
        group[0].problem.label() + &answer.unwrap_or_default()
    };
    let labels: Vec<_> = problems.iter().take(6).map(label).collect();
    let more = if problems.len() > 6 { ", and more" } else { "" };
    format!("\n  {} has {}{more}", results.name, labels.join(", "))
}
