//! `marsilea compare`, given files of timings.

use std::path::{Path, PathBuf};

use clap::Args;
use marsilea_io::atomic::{Output, cannot_write};

use super::{Status, console};
use crate::bench::comparison::{Comparison, Verdict};
use crate::bench::page;
use crate::bench::results::Results;
use crate::bench::scaling::Scaling;
use crate::bench::tables::{Table, cautions, conclusions};
use crate::{Error, Result};

/// The share by which two times may differ and count as the same.
pub(super) const TOLERANCE: f64 = 0.05;

#[derive(Args)]
#[command(next_help_heading = "Timings")]
pub(super) struct TimingOptions {
    /// End with status 1 if B is slower than A, or one device than its like, beyond the tolerance and the noise
    #[arg(long)]
    fail_if_slower: bool,

    /// Count times that differ by no more than this as the same [default: 5]
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    tolerance: Option<f64>,

    /// Write a page with the plots, beside the results that come with the program
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

fn share(text: &str) -> std::result::Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse::<f64>().ok();
    let percent = percent.filter(|it| (0.0..=1e4).contains(it));
    percent
        .map(|it| it / 100.0)
        .ok_or("it must be a percentage, such as 5")
}

impl TimingOptions {
    pub fn are_given(&self) -> bool {
        self.fail_if_slower || self.tolerance.is_some() || self.report.is_some()
    }

    /// `paths` are A, and B if there is one.
    pub fn compare(&self, paths: &[&Path], overwrite: bool, json: bool) -> Result<Status> {
        let all = paths.iter().map(|path| Results::open(path));
        let all: Vec<Results> = all.collect::<Result<_>>()?;
        let (last, tolerance) = (&all[all.len() - 1], self.tolerance.unwrap_or(TOLERANCE));
        let comparison = match &all[..] {
            [a, b] => Comparison::between(a, b, tolerance)?,
            _ => Comparison::among_devices(last, tolerance),
        };
        if self.fail_if_slower && comparison.pairs.is_empty() {
            return Err(Error::Usage(format!(
                "{} has no two like devices to compare; name other results too, or time each device \
                 with `marsilea bench hydro --each-device`",
                last.name
            )));
        }
        if let Some(file) = NewFile::at(self.report.as_deref(), overwrite, paths)? {
            file.write(&page::html(&Vec::from_iter(&all), &comparison)?)?;
        }

        let scaling = Scaling::all_in(last);
        if json {
            let mut findings = comparison.json();
            findings["scaling"] = scaling.iter().map(Scaling::json).collect();
            console::print_json(&findings)?;
        } else {
            console::print(text(&all, &comparison, &scaling))?;
        }
        console::warn(cautions(&comparison));
        let is_wrong = last.measurements.iter().any(|it| it.is_wrong())
            || comparison.with(Verdict::Wrong).next().is_some();
        let is_slower = comparison.with(Verdict::Slower).next().is_some();
        Ok(Status::passed_if(
            !(is_wrong || (self.fail_if_slower && is_slower)),
        ))
    }
}

fn text(all: &[Results], comparison: &Comparison, scaling: &[Scaling]) -> String {
    let origin = |(letter, results): (&str, &Results)| {
        let mut labels: Vec<String> = Vec::new();
        for label in results.measurements.iter().map(|it| it.platform.label()) {
            labels.extend((!labels.contains(&label)).then_some(label));
        }
        format!("{letter} is {}: {}\n", results.name, labels.join("; "))
    };
    let mut parts = vec![["A", "B"].into_iter().zip(all).map(origin).collect()];
    if let [only] = all {
        parts.extend(
            [Table::of_measurements(only), Table::of_scaling(scaling)].map(|it| it.to_string()),
        );
    }
    let [first, second] = comparison.sides();
    let difference = |[name, a, b]: [String; 3]| {
        format!("Different {name}: {a} for {first}, and {b} for {second}\n")
    };
    parts.push(Table::of_pairs(comparison).to_string());
    parts.push(
        comparison
            .differences()
            .into_iter()
            .map(difference)
            .collect(),
    );
    parts.push(conclusions(comparison).join("\n"));
    parts.retain(|it: &String| !it.is_empty());
    parts.join("\n").trim_end().to_owned()
}

/// A file that is known to be free to write, before the work that fills it.
pub(super) struct NewFile(Output);

impl NewFile {
    /// It never replaces one of the files that are `in_use`.
    pub fn at(path: Option<&Path>, overwrite: bool, in_use: &[&Path]) -> Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        let output = Output::create(path)?;
        let is_in_use = |other: &&Path| *other == path || output.replaces(other);
        let refusal = if in_use.iter().any(is_in_use) {
            "it is to hold the timings; give the page another name"
        } else if path.is_file() && !overwrite {
            "it exists; name another file, or give `--overwrite`"
        } else {
            return Ok(Some(Self(output)));
        };
        Err(Error::Usage(format!("{}: {refusal}", path.display())))
    }

    pub fn write(mut self, text: &str) -> Result<()> {
        let path = self.0.path().to_owned();
        let written = std::io::Write::write_all(&mut self.0, text.as_bytes());
        written.map_err(|source| cannot_write(&path, source))?;
        self.0.commit()?;
        console::tell(format!("Wrote {}", path.display()));
        Ok(())
    }
}
