//! A link to an experiment. `docs/compatibility.md` has its format.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use eframe::egui::Vec2;
use marsilea_io::archive::{pack, unpack};
use serde::{Deserialize, Serialize};

use super::draw::{Appearance, MapView, Orbit};
use super::model::{Change, Edit, Gauge, Settings, resolutions};
use super::opening::open_in_memory;
use super::palette::Palette;
use super::session::{SPEEDS, Session};
use super::setup::Setup;
use crate::{Error, Result};

/// What follows the `#` of an address starts with this, the format's version and a hyphen.
const MARK: &str = "link";
const VERSION: u32 = 1;
const EXPERIMENT: &str = "experiment.json";
/// Every browser takes an address of this many characters.
const MOST_CHARACTERS: usize = 60_000;
const MOST_UNPACKED_BYTES: u64 = 1 << 22;

#[derive(Serialize, Deserialize)]
struct Experiment {
    /// The built-in example. Without one, the link has a deck's or a scenario's own files.
    example: Option<String>,
    cells: [u32; 2],
    scheme: String,
    endless: bool,
    gauges: Vec<Gauge>,
    start: Vec<Change>,
    edits: Vec<Edit>,
    view: View,
}

/// An `Appearance`, and the speed.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct View {
    quantity: String,
    palette: Palette,
    fixed_range: Option<[f32; 2]>,
    interpolated: bool,
    lit: bool,
    in_3d: bool,
    height: f32,
    tracers: bool,
    arrows: bool,
    map: [f32; 3],
    orbit: [f32; 5],
    line: Option<[[f32; 2]; 2]>,
    speed: i32,
}

/// Whether some text is an address with a link, or the end of one.
pub(crate) fn is_link(text: &str) -> bool {
    parts(text).is_some()
}

/// The version, and what follows it.
fn parts(text: &str) -> Option<(u32, &str)> {
    let (version, body) = text
        .split_once('#')?
        .1
        .strip_prefix(MARK)?
        .split_once('-')?;
    Some((version.parse().ok()?, body))
}

/// What follows the page's address, from the `#` on.
pub(super) fn write(session: &Session) -> Result<String> {
    let setup = &session.setup;
    let too_large = |why: String| {
        Error::Usage(format!(
            "No link could be made: {why}. Save the set-up, and share it with any files that it names."
        ))
    };
    let of_results =
        || Error::Usage("A link holds a set-up, and not results. Share their folder.".to_owned());
    let model = setup.model().ok_or_else(of_results)?;
    let Settings {
        cells,
        scheme,
        endless,
        gauges,
        start,
        edits,
    } = setup.settings.clone();
    let experiment = Experiment {
        example: setup.is_built_in.then(|| setup.name.clone()),
        scheme: scheme.to_owned(),
        view: View::of(session),
        cells,
        endless,
        gauges,
        start,
        edits,
    };
    let json = serde_json::to_vec(&experiment).expect("its keys are text");
    let mut files = vec![(EXPERIMENT.to_owned(), json)];
    if !setup.is_built_in {
        let sources = model.sources(&setup.name, MOST_UNPACKED_BYTES / 2);
        files.extend(sources.map_err(|error| too_large(error.to_string()))?);
    }
    let link = format!(
        "#{MARK}{VERSION}-{}",
        BASE64_URL_SAFE_NO_PAD.encode(pack(&files)?)
    );
    if link.len() > MOST_CHARACTERS {
        return Err(too_large(format!(
            "it would have {} characters, and the limit is {MOST_CHARACTERS}",
            link.len()
        )));
    }
    // It is better to fail here than in front of a class.
    read(&link).map_err(|error| too_large(error.to_string()))?;
    Ok(link)
}

pub(crate) fn read(text: &str) -> Result<Setup> {
    let damaged = |how: &str| {
        Error::Usage(format!(
            "The link is damaged: {how}. Copy the whole of it again."
        ))
    };
    let (version, body) = parts(text).ok_or_else(|| damaged("it does not start as one should"))?;
    if version != VERSION {
        return Err(Error::Usage(format!(
            "The link has format version {version}, and this marsilea reads {VERSION}."
        )));
    }
    if body.len() > MOST_CHARACTERS {
        return Err(Error::Usage(format!(
            "The link is over the limit of {MOST_CHARACTERS} characters."
        )));
    }
    // Mail breaks long lines, and a link at the end of a sentence takes its full stop along.
    let body: String = body
        .replace("%20", "")
        .trim_end_matches(['.', ',', ')', '>'])
        .split_whitespace()
        .collect();
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(&body);
    let files = bytes
        .ok()
        .and_then(|bytes| unpack("the link", &bytes, MOST_UNPACKED_BYTES).ok());
    let mut files = files.ok_or_else(|| damaged("part of it is missing or has been changed"))?;
    let index = files.iter().position(|(name, _)| name == EXPERIMENT);
    let json = index.map(|index| files.remove(index).1).unwrap_or_default();
    let experiment: Experiment =
        serde_json::from_slice(&json).map_err(|_| damaged("it holds no experiment"))?;
    let setup = match &experiment.example {
        Some(name) => {
            Setup::built_in(name).ok_or_else(|| damaged("its example is not one of ours"))?
        }
        None => open_in_memory(files)?,
    };
    let setup = experiment
        .make_of(setup)
        .ok_or_else(|| damaged("its settings make no sense"))?;
    let link = Some(format!("#{MARK}{VERSION}-{body}"));
    Ok(Setup { link, ..setup })
}

impl Experiment {
    fn make_of(self, setup: Setup) -> Option<Setup> {
        let model = setup.model()?;
        let settings = Settings {
            cells: self.cells,
            scheme: model.schemes().into_iter().find(|it| *it == self.scheme)?,
            endless: self.endless,
            gauges: self.gauges,
            start: self.start,
            edits: self.edits,
        };
        let is_sound = resolutions(model.settings().cells).contains(&settings.cells)
            && settings.changes().all(|it| it.is_sound(model.kind().tools))
            && settings.start.iter().all(Change::is_lasting)
            && settings.edits.is_sorted_by_key(|edit| edit.step)
            && self.view.numbers().all(f32::is_finite);
        is_sound.then_some(Setup {
            settings,
            view: Some(self.view),
            // They were its author's to heed.
            warnings: Vec::new(),
            ..setup
        })
    }
}

impl View {
    fn of(session: &Session) -> Self {
        let it = &session.appearance;
        Self {
            quantity: it.quantity.key.to_owned(),
            palette: it.palette,
            fixed_range: it.fixed_range,
            interpolated: it.interpolated,
            lit: it.lit,
            in_3d: it.in_3d,
            height: it.height,
            tracers: it.tracers,
            arrows: it.arrows,
            map: it.map.numbers(),
            orbit: it.orbit.numbers(),
            line: it.line.map(|ends| ends.map(Into::into)),
            speed: session.speed,
        }
    }

    fn numbers(&self) -> impl Iterator<Item = f32> {
        let pairs = self.line.into_iter().flatten().chain(self.fixed_range);
        (pairs.flatten().chain(self.map).chain(self.orbit)).chain([self.height])
    }

    pub fn apply(&self, session: &mut Session) {
        let named = session
            .setup
            .quantities()
            .into_iter()
            .find(|it| it.key == self.quantity);
        let place = |end: [f32; 2]| Vec2::from(end).clamp(Vec2::ZERO, Vec2::splat(1.0));
        session.appearance = Appearance {
            quantity: named.unwrap_or(session.appearance.quantity),
            palette: self.palette,
            fixed_range: self.fixed_range,
            interpolated: self.interpolated,
            lit: self.lit,
            height: self
                .height
                .clamp(*Appearance::HEIGHTS.start(), *Appearance::HEIGHTS.end()),
            tracers: self.tracers,
            arrows: self.arrows,
            map: MapView::from_numbers(self.map),
            orbit: Orbit::from_numbers(self.orbit),
            line: self.line.map(|ends| ends.map(place)),
            ..session.appearance.clone()
        };
        session.show_in_3d(self.in_3d);
        session.speed = self.speed.clamp(*SPEEDS.start(), *SPEEDS.end());
    }
}
