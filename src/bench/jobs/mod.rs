//! Whole floods, each timed as a process of its own: from its start, through reading its rasters,
//! opening the device and stepping, to its end, with every result on the disk.
//!
//! This process opens no device, since a driver that is in use starts faster than a user finds it.

mod inputs;
mod report;

use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

use marsilea_device::launcher::ALONE;
use marsilea_io::atomic::cannot_write;

pub(crate) use self::inputs::JOBS;
use self::inputs::{Job, Prepared};
pub(crate) use self::report::Parts;
use self::report::Report;
use super::{Event, Row};
use crate::{Error, Precision, Result};

/// A job that is likely to step for longer than this is run only if it is named.
const PATIENCE_SECONDS: f64 = 60.0;
/// A job's status if there is no device, or too little memory on it.
const NO_ROOM: i32 = 3;

/// How the jobs are run.
pub(crate) struct Jobs {
    /// The words that start this program.
    pub command: Vec<std::ffi::OsString>,
    /// The options of `marsilea water` that choose the device.
    pub device_options: Vec<String>,
    /// The one that those name.
    pub precision: Precision,
    /// How many timings a median is taken from.
    pub count: u32,
    /// The cells are this many times as wide.
    pub coarsening: u32,
}

impl Jobs {
    /// Times the jobs that are named, or else those that are quick and fit on the device.
    pub fn run(&self, named: &[String], mut tell: impl FnMut(Event) -> Result<()>) -> Result<()> {
        let is_wanted = |job: &&Job| named.is_empty() || named.iter().any(|name| name == job.name);
        // The stepping's, for each unit of the last job's work.
        let mut pace = None;
        for job in JOBS.iter().filter(is_wanted) {
            let left_out = |reason| Event::LeftOut {
                name: format!("jobs/{}", job.name),
                reason,
            };
            let expected = pace.map_or(0.0, |pace| pace * job.work);
            if named.is_empty() && expected > PATIENCE_SECONDS {
                let advice = format!("`--job {}` runs it, and `--coarsen` shortens it", job.name);
                tell(left_out(format!(
                    "a run would take about {expected:.0} s; {advice}"
                )))?;
                continue;
            }
            match self.time(job) {
                Ok(row) => {
                    pace = row.parts.map(|parts| parts.stepping_seconds / job.work);
                    tell(row.into())?;
                }
                // An earlier job has shown that there is a device.
                Err(Error::NoDevice(reason)) if named.is_empty() && pace.is_some() => {
                    tell(left_out(reason))?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The run with the median time, after one of a single step that compiles the kernels.
    fn time(&self, job: &Job) -> Result<Row> {
        let folder = (tempfile::Builder::new().prefix("marsilea-bench-").tempdir())
            .map_err(|source| cannot_write(&std::env::temp_dir(), source))?;
        let prepared = job.prepare(folder.path(), self.coarsening)?;
        self.run_once(&prepared, &["--stop-after", "1"])?;
        let (mut runs, mut verified) = (Vec::new(), true);
        for _ in 0..self.count {
            let (seconds, report) = self.run_once(&prepared, &[])?;
            verified &= report.is_right(&prepared)?;
            runs.push((seconds, report));
        }
        verified &= (runs.iter()).all(|(_, report)| report.has_same_result(&runs[0].1));
        let timings: Vec<f64> = runs.iter().map(|(seconds, _)| *seconds).collect();
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (_, report) = runs.swap_remove((runs.len() - 1) / 2);
        Ok(report.into_row(job, self.precision, &timings, verified))
    }

    /// Runs this program on a job, and gives its seconds by the wall clock with what it printed.
    fn run_once(&self, job: &Prepared, options: &[&str]) -> Result<(f64, Report)> {
        remove(&job.results)?;
        let program = &self.command[0];
        let mut command = Command::new(program);
        command.args(&self.command[1..]);
        command.arg("water").arg(&job.scenario);
        command.arg("--out").arg(&job.results).arg("--json");
        command.args(options).args(&self.device_options);
        // It is no rank of any MPI job that this process may be in.
        command.env(ALONE, "1");
        let start = Instant::now();
        let output = command.output();
        let seconds = start.elapsed().as_secs_f64();
        let output = output.map_err(|source| Error::io(program, source))?;
        match output.status.success() {
            true => Ok((seconds, Report::parse(job.job, &output.stdout)?)),
            false => Err(failure(job.job, &output)),
        }
    }
}

/// So that every run writes new files, and none pays for deleting another's.
fn remove(results: &Path) -> Result<()> {
    match results.exists() {
        true => std::fs::remove_dir_all(results).map_err(|source| cannot_write(results, source)),
        false => Ok(()),
    }
}

/// A job's own message, as the error that gives its exit status.
fn failure(job: &Job, output: &Output) -> Error {
    let told = String::from_utf8_lossy(&output.stderr);
    let message = match told.split_once("error: ") {
        Some((_, message)) => message.trim_end().to_owned(),
        None => output.status.to_string(),
    };
    match output.status.code() {
        Some(NO_ROOM) => Error::NoDevice(message),
        Some(2) => Error::Usage(format!("jobs/{}: {message}", job.name)),
        _ => Error::Device(format!("jobs/{}: {message}", job.name)),
    }
}
