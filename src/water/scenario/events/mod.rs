//! A scenario with `[events]`, which stands for one scenario for each combination of their values.

mod names;
mod template;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use marsilea_io::checkpoint::Fingerprint;
use marsilea_io::raster::Store;
use marsilea_io::text::{self, quoted};

pub(crate) use self::names::ENVELOPE;
pub(super) use self::names::folder_fault;
use self::names::{Combination, combinations};
use self::template::Filling;
use super::description::{Description, Events, Spatial};
use super::deserializer::folded;
use super::files::{Attachments, Folder};
use super::limits::MAX_BYTES;
use super::reader::{self, Document};
use super::sharing::{Shared, Sharing};
use super::source::Source;
use super::{EventLabel, Scenario};
use crate::{Error, Result};

/// What a scenario file holds.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "it is taken apart at once")]
pub enum Study {
    /// It has no `[events]`.
    Single(Box<Scenario>),
    /// It has `[events]`.
    Events(EventSet),
}

/// The events of a scenario, which [`run_events`](crate::run::run_events) runs.
///
/// ```
/// let text = r#"
///     end_time = "{duration}"
///     grid = { cells = [4, 2], cell_size = 1.0 }
///     rain.mm_per_hour = "{rate}"
///     events = { rate = [20, 50], duration = ["30m", "2h"] }"#;
/// let mut events = marsilea::water::EventSet::parse("storms", text, "")?;
/// events.select(&["rate=50"])?;
/// assert!(events.names().eq(["50_30m", "50_2h"]));
/// assert_eq!(events.scenario("50_2h")?.description().end_time, Some(7200.0));
/// # Ok::<(), marsilea::Error>(())
/// ```
#[derive(Clone)]
pub struct EventSet {
    /// The file, as the user named it.
    pub(crate) name: String,
    /// With `{key}` still in it.
    pub(crate) text: String,
    /// Whether the user wrote the text, so that its lines mean something in a message.
    is_typed: bool,
    pub(crate) file: Option<PathBuf>,
    folder: PathBuf,
    events: Events,
    selected: Vec<Combination>,
    /// What stands in the text for each array of a description, and the array.
    arrays: Arc<[(Spatial, Spatial)]>,
    shared: Arc<Shared>,
    store: Store,
    /// As a scenario's.
    pub(crate) attached: Option<String>,
}

impl Study {
    /// Reads a file as [`Scenario::read`] does, with or without `[events]`.
    ///
    /// # Errors
    /// As [`Scenario::read`] and [`EventSet::parse`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (name, text) = (path.display().to_string(), text::read(path, MAX_BYTES)?);
        let text = reader::prepared(&name, &text)?;
        if !Document::parse(&name, &text)?.has_events() {
            return Ok(Self::Single(Box::new(Scenario::of_file(path, &text)?)));
        }
        Ok(Self::Events(EventSet {
            file: Some(path.to_owned()),
            ..EventSet::of_text(&name, text, path.parent().unwrap_or(path), true)?
        }))
    }

    /// Reads text that a program has made, which may name files in memory beside those in the current
    /// folder. Messages give keys in place of lines. Its results and checkpoints are told from others
    /// by its contents alone, and not by `name`.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn attached(name: &str, text: &str, files: &Attachments) -> Result<Self> {
        let (text, attached) = (reader::prepared(name, text)?, Some(files.checksum.clone()));
        let document = Document::parse(name, &text)?.without_lines();
        if document.has_events() {
            return Ok(Self::Events(EventSet {
                store: files.store.fresh(),
                attached,
                ..EventSet::of_text(name, text.clone(), Path::new(""), false)?
            }));
        }
        let (description, source) = (document.description()?, document.source());
        let scenario = Scenario::resolved(description, source, &Folder::beside(files))?;
        Ok(Self::Single(Box::new(Scenario {
            attached,
            ..scenario
        })))
    }
}

impl EventSet {
    /// Reads a scenario's text, whose files are relative to `folder`. `name` stands for it in
    /// messages. No other file is opened before an event's [`scenario`](Self::scenario) is made.
    ///
    /// # Errors
    /// [`Error::Input`] if `[events]` is missing or at fault.
    pub fn parse(name: &str, text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::of_text(name, reader::prepared(name, text)?, folder.as_ref(), true)
    }

    /// The events of a description, with files relative to `folder`.
    ///
    /// # Errors
    /// As [`parse`](Self::parse).
    pub fn in_folder(
        name: &str,
        mut description: Description,
        folder: impl AsRef<Path>,
    ) -> Result<Self> {
        // The values are put into the scenario's text, which arrays would make far too long.
        let mark = |index: usize| Spatial::File(format!("array {index} in memory"));
        let mut arrays = Vec::new();
        description.visit_fields(&mut |field| {
            if let Spatial::Raster(_) = field {
                let mark = mark(arrays.len());
                arrays.push((mark.clone(), std::mem::replace(field, mark)));
            }
        });
        Ok(Self {
            arrays: arrays.into(),
            ..Self::of_text(name, description.to_toml(), folder.as_ref(), false)?
        })
    }

    /// Keeps only some events, as `--event` does. A choice is `key=value`, `key=value,value` or an
    /// event's name. An event is kept if it has one of the chosen values of each key that is named.
    ///
    /// # Errors
    /// [`Error::Usage`] for a key, a value or a name that there is not, or if no event is left.
    pub fn select(&mut self, choices: &[impl AsRef<str>]) -> Result<()> {
        // A choice of whole names has no key.
        let mut wanted: Vec<(Option<usize>, String)> = Vec::new();
        for choice in choices.iter().map(AsRef::as_ref) {
            let refuse = |what: String, known: Vec<&str>| {
                let known: Vec<_> = known.into_iter().take(20).map(quoted).collect();
                let (choice, known) = (text::printable(choice), known.join(", "));
                Error::Usage(format!("`--event {choice}`: {what}; there are {known}"))
            };
            let (keys, mut key, mut values) = (&self.events.keys, None, choice);
            if let Some((name, rest)) = choice.split_once('=') {
                let place = (keys.iter()).position(|(key, _)| folded(key) == folded(name.trim()));
                let what = format!("`[events]` has no key {}", quoted(name));
                let known = keys.iter().map(|(key, _)| &**key).collect();
                (key, values) = (Some(place.ok_or_else(|| refuse(what, known))?), rest);
            }
            let known: Vec<&str> = match key {
                Some(key) => keys[key].1.iter().map(|value| &*value.name).collect(),
                None => self.names().collect(),
            };
            for value in values.split(',').map(str::trim) {
                let is_it = |known: &&&str| known.to_lowercase() == value.to_lowercase();
                let Some(found) = known.iter().find(is_it) else {
                    let noun = key.map_or("event", |_| "value");
                    return Err(refuse(
                        format!("there is no {noun} {}", quoted(value)),
                        known,
                    ));
                };
                wanted.push((key, (*found).to_owned()));
            }
        }
        let is_kept = |event: &&Combination| {
            let has = |(key, value): &(Option<usize>, String)| {
                *value == *key.map_or(&event.name, |key| &event.values[key].1.name)
            };
            (wanted.iter()).all(|(key, _)| wanted.iter().any(|it| it.0 == *key && has(it)))
        };
        let kept: Vec<_> = self.selected.iter().filter(is_kept).cloned().collect();
        if kept.is_empty() {
            return Err(Error::Usage("no event meets every `--event`".to_owned()));
        }
        self.selected = kept;
        Ok(())
    }

    /// Those of the events that are selected, in order. Each is also the name of a folder.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.selected.iter().map(|event| event.name.as_str())
    }

    /// One event's scenario. It shares with the others the rasters that they have in common, which
    /// are read only for the first.
    ///
    /// # Errors
    /// As [`Scenario::parse`], naming the event, and [`Error::Usage`] if there is no such event.
    pub fn scenario(&self, name: &str) -> Result<Scenario> {
        let event = self.selected.iter().find(|event| event.name == name);
        let unknown = || Error::Usage(format!("there is no event {}", quoted(name)));
        (self.resolved(event.ok_or_else(unknown)?)).map_err(|error| in_event(name, error))
    }

    /// The number of events before any were selected.
    pub(crate) fn count_of_all(&self) -> usize {
        self.events.keys.iter().map(|(_, it)| it.len()).product()
    }

    /// Its name, without a folder or an extension.
    pub(crate) fn stem(&self) -> String {
        super::stem_of(&self.name)
    }

    fn of_text(name: &str, text: String, folder: &Path, is_typed: bool) -> Result<Self> {
        let mut set = Self {
            name: name.to_owned(),
            text,
            is_typed,
            file: None,
            folder: folder.to_owned(),
            events: Events::default(),
            selected: Vec::new(),
            arrays: Arc::default(),
            shared: Arc::default(),
            store: Store::default(),
            attached: None,
        };
        let mut document = set.document()?;
        let source = document.source();
        let events = document.take_events()?;
        let selected = combinations(&events, &source)?;
        let mut filling = Filling::new(&selected[0]);
        document.change(|root| filling.fill("", root))?;
        let mut varying = events.keys.iter().filter(|(_, values)| values.len() > 1);
        if let Some((key, _)) = varying.find(|(key, _)| !filling.used.contains(&**key)) {
            let fault = format!(
                "would give the same run for each value, since no string has `{{{key}}}`; write it \
                 where the value belongs, as in `\"storm_{{{key}}}.csv\"`"
            );
            return Err(source.fault(&format!("events.{key}"), &fault));
        }
        drop(document);
        (set.events, set.selected) = (events, selected);
        Ok(set)
    }

    fn document(&self) -> Result<Document<'_>> {
        let document = Document::parse(&self.name, &self.text)?;
        Ok(match self.is_typed {
            true => document,
            false => document.without_lines(),
        })
    }

    fn described(&self, event: &Combination) -> Result<(Description, Source)> {
        let mut document = self.document()?;
        document.take_events()?;
        document.change(|root| Filling::new(event).fill("", root))?;
        Ok((document.description()?, document.source()))
    }

    fn resolved(&self, event: &Combination) -> Result<Scenario> {
        let (mut description, source) = self.described(event)?;
        let stated = toml::Table::try_from(&description).expect("every value has a form in TOML");
        description.visit_fields(&mut |field| {
            if let Some((_, array)) = self.arrays.iter().find(|(mark, _)| mark == field) {
                *field = array.clone();
            }
        });
        let sharing = Sharing {
            shared: &self.shared,
            stated: &stated,
        };
        let files = Folder::sharing(&self.folder, &self.store, sharing);
        let scenario = Scenario::resolved(description, source, &files);
        self.shared.end_event();
        let mut scenario = scenario?;
        scenario.inputs.extend(self.file.clone());
        scenario.attached = self.attached.clone();
        let values = event.values.iter();
        scenario.event = Some(EventLabel {
            name: event.name.clone(),
            values: (values.map(|(key, it)| (key.clone(), it.name.clone().into()))).collect(),
            checksum: None,
            stated: stated.to_string() + &grid_digits(&scenario)?,
        });
        Ok(scenario)
    }
}

impl fmt::Debug for EventSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventSet")
            .field("name", &self.name)
            .field("events", &self.events)
            .finish_non_exhaustive()
    }
}

/// Of every frame of the grids of rain and weather, which a scenario's own fingerprints leave to its solver.
fn grid_digits(scenario: &Scenario) -> Result<String> {
    let mut fingerprint = Fingerprint::default();
    for frame in scenario.problem.rain_grid.iter().flat_map(|it| (it.read)()) {
        let (span, rates) = frame?;
        fingerprint.numbers(&span);
        fingerprint.numbers(&rates);
    }
    if let Some(weather) = &scenario.problem.weather {
        fingerprint.text(&weather.fingerprint_until(f64::INFINITY));
    }
    Ok(fingerprint.digits())
}

/// Says which event an error is of, where its file does not.
pub(crate) fn in_event(name: &str, mut error: Error) -> Error {
    if let Error::Input { cause, .. } | Error::Breakdown { cause, .. } = &mut error {
        *cause += &format!(" (in the event {name})");
    }
    error
}
