//! `marsilea tune`.

use std::time::Duration;

use clap::builder::PossibleValuesParser;
use clap::{Args, value_parser};
use marsilea_io::text::rounded;
use serde_json::{Value, json};

use super::device_options::{self, DeviceOptions};
use super::{Status, console};
use crate::bench::tune::{Subject, tune};
use crate::provenance::Provenance;
use crate::tuning::{self, Database, Entry, Finding};
use crate::{Device, Error, Precision, Result};

const FAMILIES: [&str; 3] = ["gemv", "gemm", "water"];

#[derive(Args)]
pub(super) struct Arguments {
    /// The kernel to tune; `gemv`, `gemm` and `water` stand for all that begin so [default: all]
    #[arg(value_parser = kernel_names())]
    kernel: Option<String>,

    /// Say which profile each kernel gets and why, and change nothing
    #[arg(long)]
    show: bool,

    /// About how long to search for, in all
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = value_parser!(u32).range(1..))]
    budget: u32,

    /// Print one JSON value, with every candidate that was tried
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    device: DeviceOptions,
}

fn kernel_names() -> PossibleValuesParser {
    let names = Subject::all()
        .into_iter()
        .map(|subject| subject.kernel().name());
    PossibleValuesParser::new(names.chain(FAMILIES))
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let device = device_options::open(&arguments.device.request(Precision::F32))?;
    let is_wanted = |subject: &Subject| {
        let name = subject.kernel().name();
        arguments.kernel.as_deref().is_none_or(|wanted| {
            name == wanted || (FAMILIES.contains(&wanted) && name.starts_with(wanted))
        })
    };
    let mut subjects = Vec::new();
    for precision in arguments.device.precisions(&device) {
        let wanted = Subject::all().into_iter().filter(is_wanted);
        subjects.extend(wanted.map(|subject| (subject, precision)));
    }

    let mut reports = Vec::new();
    let mut report = |subject: Subject, precision: Precision, text: String, details: Value| {
        let name = subject.kernel().name();
        let mut whole = json!({"kernel": name, "precision": precision});
        for (key, value) in details.as_object().into_iter().flatten() {
            whole[key] = value.clone();
        }
        reports.push(whole);
        let line = format!("{name:16} {precision}  {text}");
        match arguments.json {
            true if arguments.show => {}
            true => console::tell(line),
            false => console::print(line)?,
        }
        Ok(())
    };
    if arguments.show {
        show(&device, &subjects, &mut report)?;
    } else {
        search(&device, &subjects, arguments.budget, &mut report)?;
    }
    if arguments.json {
        console::print_json(&Provenance::of(&device).stamp(&reports))?;
    }
    Ok(Status::Done)
}

/// Takes what there is to say of one kernel, for people and as JSON.
type Report<'a> = &'a mut dyn FnMut(Subject, Precision, String, Value) -> Result<()>;

const NEXT_LINE: &str = "\n                      ";

fn show(device: &Device, subjects: &[(Subject, Precision)], report: Report) -> Result<()> {
    let database = Database::load();
    for &(subject, precision) in subjects {
        let choice = database.choose(subject.kernel(), device.info(), precision);
        let mut lines = vec![choice.reason.clone(), choice.parameters.to_string()];
        lines.extend(
            choice
                .passed_over
                .iter()
                .map(|reason| format!("passed over {reason}")),
        );
        report(subject, precision, lines.join(NEXT_LINE), json!(choice))?;
    }
    Ok(())
}

/// Saves each result as it comes, so that an interruption loses little.
fn search(
    device: &Device,
    subjects: &[(Subject, Precision)],
    seconds: u32,
    report: Report,
) -> Result<()> {
    let nowhere = || {
        Error::Usage("there is no configuration folder; set MARSILEA_TUNING to a file".to_owned())
    };
    let path = tuning::user_path().ok_or_else(nowhere)?;
    // This fails now if it would fail later.
    if let Some(kept) = tuning::save(&path, &[])? {
        console::tell(format!("note: the old file is kept as {}", kept.display()));
    }
    let budget = Duration::from_secs(seconds.into());
    tune(
        device,
        subjects,
        budget,
        &mut |subject, precision, finding| match finding {
            Ok(finding) => {
                tuning::save(&path, &[entry(device, subject, precision, &finding)])?;
                report(subject, precision, summary(&finding), json!(finding))
            }
            Err(reason) => report(
                subject,
                precision,
                format!("not tuned: {reason}"),
                json!({"skipped": reason}),
            ),
        },
    )?;
    console::tell(format!("Saved in {}", path.display()));
    Ok(())
}

fn entry(device: &Device, subject: Subject, precision: Precision, finding: &Finding) -> Entry {
    let notes = [
        ("seconds", json!(finding.seconds)),
        ("default_seconds", json!(finding.default_seconds)),
        ("tuned_by", json!(env!("CARGO_PKG_VERSION"))),
    ];
    Entry {
        kernel: subject.kernel().name().to_owned(),
        precision: precision.to_string(),
        device: Some(device.info().name.clone()),
        backend: Some(device.info().backend.to_string()),
        parameters: finding.parameters.clone(),
        notes: notes
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value))
            .collect(),
    }
}

fn summary(finding: &Finding) -> String {
    let rejected = finding
        .candidates
        .iter()
        .filter(|each| each.rejected.is_some());
    format!(
        "{} ms: {:.2} times as fast as the safe default, {:.2} as untuned ({} tried, {} rejected){NEXT_LINE}{}",
        rounded(finding.seconds * 1e3, 3),
        finding.default_seconds / finding.seconds,
        finding.shipped_seconds / finding.seconds,
        finding.candidates.len(),
        rejected.count(),
        finding.parameters,
    )
}
