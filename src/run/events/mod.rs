//! Running a set of events: checking them all, running those that have no current results, one to
//! each device, and then writing what sums them up. `docs/events.md` describes it.

mod checking;
mod news;
mod running;
mod summing;

use std::path::Path;
use std::time::Instant;

use marsilea_io::results::{Input, Origin};

pub use self::news::News;
use self::summing::Totals;
use super::paths::Paths;
use super::{Event, Settings, Summary};
use crate::water::report::set_page;
use crate::water::results::derived::DerivedFiles;
use crate::water::results::page::write_report;
use crate::water::results::write_summary;
use crate::water::scenario::ENVELOPE;
use crate::water::{EventSet, Options};
use crate::{Device, Error, Result};

/// Runs the selected events of a set, each in a folder of its own in `settings.out`, and writes their
/// envelope. Each device takes one event at a time; [`Device::open_each`] opens all that there are.
///
/// An event whose folder has finished results of the same input is skipped. The settings' `image`,
/// `movie` and `checkpoint` name files in each event's folder, and an event goes on from its
/// checkpoint unasked. `tell` is called on this thread, with an event's name and what has happened.
///
/// # Errors
/// Any event's fault of input or output, before any has run. An event that fails later does not stop
/// the others, but there is then no envelope, and the error is that of the first to fail.
pub fn run_events(
    devices: &[Device],
    events: &EventSet,
    options: &Options,
    settings: &Settings,
    tell: impl FnMut(&str, News),
) -> Result<Summary> {
    run_events_with(events, options, settings, |_| Ok(devices.to_vec()), tell)
}

/// `open` is called once all is checked, with the number of events to run, unless that is 0.
pub(crate) fn run_events_with(
    events: &EventSet,
    options: &Options,
    settings: &Settings,
    open: impl FnOnce(usize) -> Result<Vec<Device>>,
    mut tell: impl FnMut(&str, News),
) -> Result<Summary> {
    let began = settings.began.unwrap_or_else(Instant::now);
    let out = checked_out(settings)?;
    let mut paths = Paths::new(settings.reserves_stdout);
    paths.folder("--out", out)?;
    let input = Input::new(&events.name, events.file.as_deref(), &events.text, &[])?;
    let input = input.with_attached(events.attached.as_deref());
    let mut origin = Origin::new(input, None);
    origin.overwrites = settings.overwrite;
    // Another run of the set is refused here, before the checks can get in its way.
    drop(paths.claim(out, DerivedFiles::of_set(true), &origin)?);

    let job = Job {
        events,
        options,
        settings,
        out,
    };
    let mut checked = job.check(&mut tell)?;
    for input in &checked.inputs {
        paths.protect(input, format!("{}, which an event reads", input.display()));
    }
    let has_report = (checked.first.as_ref()).is_some_and(|it| it.description.output.has_report());
    let mut claim = paths.claim(out, DerivedFiles::of_set(has_report), &origin)?;
    let folder = out.join(ENVELOPE);
    paths.folder("--out", &folder)?;
    let mut envelope_claim = paths.claim(&folder, checked.envelope.files(), &origin)?;
    let mut nest_claims = Vec::new();
    for (name, envelope) in &checked.nests {
        paths.folder("--out", &folder.join(name))?;
        nest_claims.push(paths.claim(&folder.join(name), envelope.files(), &origin)?);
    }

    let waiting = checked.summaries.iter().filter(|it| it.is_none()).count();
    if waiting > 0 && !job.is_interrupted() {
        job.run(&open(waiting)?, &mut checked.summaries, &mut tell)?;
    }
    let mut totals = Totals::new(events, checked.summaries, checked.warnings);
    if job.is_interrupted() {
        return Ok(totals.summary(began, Vec::new()));
    }
    let names: Vec<&str> = events.names().collect();
    let first = checked.first.expect("a set has an event");
    envelope_claim.begin()?;
    let mut maps = (checked.envelope).write(&mut envelope_claim, out, &names, &first)?;
    for ((name, envelope), mut claim) in checked.nests.iter().zip(nest_claims) {
        let nest = first.nests().find(|it| it.nest_name() == Some(name));
        let nest = nest.expect("every event has this nest");
        claim.begin()?;
        let own = envelope.write(&mut claim, out, &names, nest)?;
        (maps.large).extend(own.large.into_iter().map(|map| map.of_nest(name)));
        let mut summary = totals.of_envelope();
        summary["cell_size"] = nest.cell_size().as_slice().into();
        write_summary(&claim, &summary)?;
        claim.commit(|_| true)?;
    }
    totals.envelope = checked.envelope.file_names();
    write_summary(&envelope_claim, &totals.of_envelope())?;
    envelope_claim.commit(|_| true)?;
    let summary = totals.summary(began, vec![out.to_owned()]);
    claim.begin()?;
    let page = || set_page((events, &first), &summary.json, out, maps, checked.series);
    if has_report && let Some(warning) = write_report(&mut claim, page)? {
        tell(ENVELOPE, News::Run(Event::Warning(warning)));
    }
    write_summary(&claim, &summary)?;
    claim.commit(|_| true)?;
    Ok(summary)
}

/// What is the same for every event.
#[derive(Clone, Copy)]
struct Job<'a> {
    events: &'a EventSet,
    options: &'a Options,
    settings: &'a Settings,
    out: &'a Path,
}

impl Job<'_> {
    /// The settings of one event.
    fn settings_of(&self, name: &str) -> Settings {
        let (all, folder) = (self.settings, self.out.join(name));
        let [image, movie, checkpoint] = [&all.image, &all.movie, &all.checkpoint]
            .map(|file| file.as_ref().map(|file| folder.join(file)));
        Settings {
            out: Some(folder),
            image,
            movie,
            checkpoint,
            began: None,
            ..all.clone()
        }
    }

    fn is_interrupted(&self) -> bool {
        (self.settings.interrupt).load(std::sync::atomic::Ordering::SeqCst)
    }
}

/// The set's folder, if the settings suit a set.
fn checked_out(settings: &Settings) -> Result<&Path> {
    let files = [
        ("--image", &settings.image),
        ("--movie", &settings.movie),
        ("--checkpoint", &settings.checkpoint),
    ];
    for (option, path) in files {
        if let Some(path) = (path.as_ref()).filter(|it| it.file_name() != Some(it.as_os_str())) {
            return Err(Error::Usage(format!(
                "`{option} {}`: each event has this file in its own folder, so give only its name",
                path.display()
            )));
        }
    }
    if settings.resume.is_some() {
        let reason = "events need no `--resume`: the same command goes on from where they stopped";
        return Err(Error::Usage(reason.to_owned()));
    }
    let reason = "events need a folder for their results, in `out`";
    (settings.out.as_deref()).ok_or_else(|| Error::Usage(reason.to_owned()))
}
