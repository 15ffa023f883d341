//! What Undo and Redo go back and forth between.

use super::draw::Appearance;
use super::setup::Setup;
use crate::Precision;

const MOST_ENTRIES: usize = 200;

/// The viewer as it was just before a change. The flow itself follows from the set-up and the step.
#[derive(Clone)]
pub(super) struct Entry {
    pub setup: Setup,
    pub precision: Option<Precision>,
    /// The step of a run, or the frame of results.
    pub position: u64,
    pub appearance: Appearance,
}

#[derive(Clone, Default)]
pub(super) struct History {
    pub past: Vec<Entry>,
    pub future: Vec<Entry>,
}

impl Entry {
    fn has_work(&self) -> bool {
        !self.setup.is_built_in || self.setup.settings.changes().next().is_some()
    }
}

impl History {
    /// Before a change.
    pub fn remember(&mut self, entry: Entry) {
        self.future.clear();
        self.past.push(entry);
        while self.past.len() > MOST_ENTRIES {
            // Leafing through the examples must not push work out.
            let idle = self.past.iter().position(|entry| !entry.has_work());
            self.past
                .remove(idle.filter(|index| *index < MOST_ENTRIES / 2).unwrap_or(0));
        }
    }
}
