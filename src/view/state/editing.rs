//! The actions that change the set-up. Undo goes back on each of them.

use eframe::egui::Vec2;

use super::{Pointer, State};
use crate::Precision;
use crate::view::events::Message;
use crate::view::history::Entry;
use crate::view::model::{Change, Edit, Gauge, Settings};
use crate::view::platform;
use crate::view::playback::{Live, Playback};
use crate::view::session::Session;
use crate::view::setup::Setup;

/// A run of more cells is not kept on the device once another has replaced it.
const MOST_DISPLACED_CELLS: u64 = 1 << 22;

impl State {
    pub fn open(&mut self, setup: Setup) {
        let (before, entry) = (self.session.clone(), self.entry());
        if !self.restart(setup.clone(), before.precision) {
            return;
        }
        self.session = Session {
            precision: before.precision,
            compute_device: before.compute_device,
            brush: before.brush,
            has_panels: before.has_panels,
            history: before.history,
            page: before.page,
            ..Session::new(setup)
        };
        if entry.setup.settings.changes().next().is_some() && self.session.message.is_none() {
            self.tell(Ok(format!(
                "Undo brings back {} with your changes.",
                entry.setup.name
            )));
        }
        self.session.history.remember(entry);
        self.pointer = Pointer::default();
        self.begin_session();
    }

    pub fn open_example(&mut self, name: &str) {
        if let Some(setup) = Setup::built_in(name) {
            self.open(setup.endless());
        }
        self.dialog = None;
    }

    /// Starts again, with all that lasts in force from time 0.
    pub fn reset(&mut self) {
        if self.session.setup.model().is_none() {
            return self.seek(0);
        }
        // A separate compute device may have been lost when the run failed.
        if self.session.compute_device.is_some() && self.live().is_none_or(|live| live.is_broken) {
            match platform::solver_device(&self.gpu, self.session.compute_device.as_ref()) {
                Ok(device) => (self.device, self.run, self.displaced) = (device, None, None),
                Err(error) => return self.fail(error),
            }
            self.pictures.clear();
        }
        self.session.message = None;
        self.start_again(self.session.precision, |_| {});
    }

    /// As `reset`, with other settings. If they cannot be run, the old run goes on.
    pub fn start_again(
        &mut self,
        precision: Option<Precision>,
        change: impl FnOnce(&mut Settings),
    ) {
        let entry = self.entry();
        if self.restart_with(precision, change) {
            self.remember(entry);
        }
    }

    /// Makes a change now. It `goes_on` with the last one if they are parts of one drag.
    pub fn make(&mut self, change: Change, goes_on: bool) {
        if self.can_edit() {
            (self.session.message).take_if(|it| matches!(it, Message::Error(_)));
        }
        let entry = (!goes_on).then(|| self.entry());
        let settings = &self.session.setup.settings;
        let Some((model, live)) = self
            .session
            .setup
            .model()
            .zip(self.live())
            .filter(|_| self.can_edit())
        else {
            return;
        };
        let scheme = model
            .scheme_for(&change)
            .filter(|it| *it != settings.scheme);
        let needs = scheme.map(|scheme| format!("That needs the {scheme} scheme"));
        let why = needs.or(model.why_only_at_start(&change).map(str::to_owned));
        let (step, made) = (
            live.goal.unwrap_or(live.last_submitted()),
            live.edits_made(),
        );
        let is_at_start = step == 0 && settings.edits.is_empty() && change.strokes().is_empty();
        if why.is_some() || is_at_start {
            let start_with = |settings: &mut Settings| {
                settings.scheme = scheme.unwrap_or(settings.scheme);
                settings.start.push(change);
            };
            if !self.restart_with(self.session.precision, start_with) {
                return;
            }
            why.inspect(|why| self.tell(Ok(format!("{why}, so the run has started again."))));
        } else {
            let edits = &mut self.session.setup.settings.edits;
            // After a rewind, this takes the place of the edits that were still to come.
            edits.retain(|edit| edit.step <= step);
            let is_waiting = goes_on && edits.len() > made;
            match (edits.last_mut().map(|edit| &mut edit.change), change) {
                (Some(Change::Paint(earlier)), Change::Paint(strokes))
                    if is_waiting && earlier[0].tool == strokes[0].tool =>
                {
                    earlier.extend(strokes)
                }
                (_, change) => edits.push(Edit { step, change }),
            }
            if let Some(live) = self.live_mut() {
                live.furthest = step;
                live.expect_change();
            }
        }
        if let Some(entry) = entry {
            self.remember(entry);
        }
        self.link = None;
    }

    /// Not once the run has failed, unless it is being rewound.
    pub fn can_edit(&self) -> bool {
        self.live()
            .is_some_and(|live| live.goal.is_some() || !live.is_broken)
    }

    /// Changes the gauges or the end, which alters no step. The run goes on from where it is.
    pub fn adjust(&mut self, change: impl FnOnce(&mut Settings)) {
        self.remember(self.entry());
        change(&mut self.session.setup.settings);
        self.live_mut().map(Live::expect_change);
    }

    pub fn add_gauge(&mut self, place: Vec2) {
        let at = self.session.setup.domain().rounded_coordinates(place);
        self.adjust(|Settings { gauges, .. }| {
            let mut names = (1..).map(|number| format!("gauge {number}"));
            let name = names.find(|name| gauges.iter().all(|gauge| gauge.name != *name));
            gauges.extend(name.map(|name| Gauge { name, at }));
        });
    }

    pub fn undo(&mut self) {
        if let Some(entry) = self.session.history.past.pop() {
            match self.return_to(&entry) {
                Some(left) => self.session.history.future.push(left),
                None => self.session.history.past.push(entry),
            }
        }
    }

    pub fn redo(&mut self) {
        if let Some(entry) = self.session.history.future.pop() {
            match self.return_to(&entry) {
                Some(left) => self.session.history.past.push(left),
                None => self.session.history.future.push(entry),
            }
        }
    }

    /// Gives what was left, unless the entry's run cannot be started.
    fn return_to(&mut self, entry: &Entry) -> Option<Entry> {
        let (left, setup) = (self.entry(), entry.setup.clone());
        let fits = |run: &Playback| run.can_follow(&setup, entry.precision);
        let (new, old) = (&setup.settings, &left.setup.settings);
        let only_instruments = self.run.as_ref().is_some_and(fits)
            && new.edits == old.edits
            && (new.endless, &new.gauges) != (old.endless, &old.gauges);
        let is_kept =
            |run: &Playback| fits(run) && run.position() == entry.position && !only_instruments;
        if self.displaced.as_ref().is_some_and(is_kept) {
            std::mem::swap(&mut self.run, &mut self.displaced);
            self.forget_pictures();
        } else if !self.run.as_ref().is_some_and(fits)
            && !self.restart(setup.clone(), entry.precision)
        {
            return None;
        }
        let session = &mut self.session;
        let is_another = setup.subject != left.setup.subject;
        (session.setup, session.precision, session.message) = (setup, entry.precision, None);
        if is_another {
            (session.appearance, session.tool) = (entry.appearance.clone(), session.tools()[0]);
            session.amounts.clear();
        }
        self.live_mut().map(Live::expect_change);
        if !only_instruments {
            self.seek(entry.position);
        }
        (self.link, self.dragged, self.pointer.drag) = (None, None, None);
        Some(left)
    }

    fn entry(&self) -> Entry {
        Entry {
            setup: self.session.setup.clone(),
            precision: self.session.precision,
            position: self.run.as_ref().map_or(0, Playback::position),
            appearance: self.session.appearance.clone(),
        }
    }

    /// `entry` is from before a change.
    fn remember(&mut self, entry: Entry) {
        self.session.history.remember(entry);
        self.has_unsaved_work |= self.session.setup.settings.changes().next().is_some();
        self.link = None;
    }

    /// Lets the run do what its settings ask for. A change that it refuses is taken back.
    pub(super) fn follow_settings(&mut self) {
        let Session { setup, history, .. } = &mut self.session;
        let live = self.run.as_mut().and_then(Playback::live_mut);
        if let Some(Err(error)) = live.map(|live| live.follow(&mut setup.settings)) {
            let is_now = |last: &mut Entry| {
                last.setup.subject == setup.subject && last.setup.settings == setup.settings
            };
            history.past.pop_if(is_now);
            self.fail(error);
        }
    }

    pub(super) fn begin_session(&mut self) {
        self.link = self.session.setup.link.take();
        if let Some((run, position)) = self.run.as_mut().zip(self.session.first_position.take()) {
            run.seek(position);
        }
    }

    fn restart_with(
        &mut self,
        precision: Option<Precision>,
        change: impl FnOnce(&mut Settings),
    ) -> bool {
        let mut setup = self.session.setup.clone();
        setup.settings.move_edits_to_start();
        change(&mut setup.settings);
        self.restart(setup, precision)
    }

    /// Without the edits that a rewind has put in the future.
    pub fn settings_now(&self) -> Settings {
        let position = self.run.as_ref().map_or(u64::MAX, Playback::position);
        self.session.setup.settings.until(position)
    }

    /// Returns whether the new run started. If it did not, the old one goes on.
    pub(super) fn restart(&mut self, setup: Setup, precision: Option<Precision>) -> bool {
        let run = Playback::start(&self.device, &setup, precision);
        let Ok(run) = run.map_err(|error| self.fail(error)) else {
            return false;
        };
        let has_work = |run: &Playback| {
            run.live()
                .is_some_and(|live| live.in_force.changes().next().is_some())
        };
        let is_small = |run: &Playback| {
            u64::from(run.cells[0]) * u64::from(run.cells[1]) <= MOST_DISPLACED_CELLS
        };
        if let Some(old) = self.run.replace(run).filter(is_small)
            && (has_work(&old) || !self.displaced.as_ref().is_some_and(has_work))
        {
            self.displaced = Some(old);
        }
        (self.session.setup, self.session.precision) = (setup, precision);
        self.forget_pictures();
        true
    }

    /// Another run needs this, since its versions are its own.
    fn forget_pictures(&mut self) {
        self.pictures.iter_mut().for_each(|picture| picture.clear());
        self.export = None;
    }
}
