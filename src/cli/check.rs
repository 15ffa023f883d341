//! `marsilea check`.

use clap::Args;
use marsilea_device::DeviceKind;

use super::device_options::{self, DeviceOptions};
use super::{Status, console};
use crate::check::{self, Outcome};
use crate::provenance::Provenance;
use crate::{Error, Precision, Result};

#[derive(Args)]
pub(super) struct Arguments {
    /// Only the cases whose names start so, such as `conformance` or `hydro/bm16/f64`
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    /// Also the long benchmarks, which by default run only on a discrete GPU or when named
    #[arg(long, conflicts_with = "quick")]
    all: bool,

    /// Leave out the long benchmarks
    #[arg(long)]
    quick: bool,

    /// Print the outcomes as one JSON value
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    device: DeviceOptions,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let device = device_options::open(&arguments.device.request(Precision::F32))?;
    let precisions = arguments.device.precisions(&device);
    let mut groups = check::groups(&device, &precisions)?;
    arguments.require_names_among(groups.iter().map(|group| &group.name))?;
    groups.retain(|group| arguments.selects(&group.name));
    let is_fast = device.info().kind == DeviceKind::DiscreteGpu;
    let is_named = arguments.names.iter().any(|name| name.contains('/'));
    if arguments.quick || !(arguments.all || is_fast || is_named) {
        if groups.iter().any(|group| group.long) {
            console::tell("note: the long benchmarks are left out; `--all` runs them too");
        }
        groups.retain(|group| !group.long);
    }

    let mut outcomes = Vec::new();
    for group in groups {
        let mut found = (group.run)().unwrap_or_else(|error| {
            console::tell(format!("error: {}: {error}", group.name));
            vec![Outcome {
                name: group.name.clone(),
                passed: false,
                error: f64::INFINITY,
                tolerance: 0.0,
            }]
        });
        found.retain(|outcome| arguments.selects(&outcome.name));
        if !arguments.json {
            found.iter().map(line).try_for_each(console::print)?;
        }
        outcomes.extend(found);
    }
    // A group's cases are known only once it has run. `--quick` leaves some groups out.
    if !arguments.quick {
        arguments.require_names_among(outcomes.iter().map(|outcome| &outcome.name))?;
    }
    if outcomes.is_empty() {
        return Err(Error::Usage("no case was selected".to_owned()));
    }

    let failed = outcomes.iter().filter(|outcome| !outcome.passed).count();
    if arguments.json {
        console::print_json(&Provenance::of(&device).stamp(&outcomes))?;
    } else {
        console::print(format!(
            "{} passed, {failed} failed",
            outcomes.len() - failed
        ))?;
    }
    Ok(Status::passed_if(failed == 0))
}

impl Arguments {
    fn require_names_among<'a>(
        &self,
        known: impl Iterator<Item = &'a String> + Clone,
    ) -> Result<()> {
        for name in &self.names {
            if !known.clone().any(|each| overlap(name, each)) {
                return Err(Error::Usage(format!("no case here is named `{name}`")));
            }
        }
        Ok(())
    }

    fn selects(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|wanted| overlap(wanted, name))
    }
}

/// Whether one name is the start of the other, in whole parts.
fn overlap(a: &str, b: &str) -> bool {
    let mut parts = a.split_terminator('/').zip(b.split_terminator('/'));
    parts.all(|(a, b)| a == b)
}

fn line(outcome: &Outcome) -> String {
    let verdict = if outcome.passed { "ok" } else { "FAILED" };
    format!(
        "{verdict:<7}{:<48} error {:<8.1e} tolerance {:.1e}",
        outcome.name, outcome.error, outcome.tolerance
    )
}
