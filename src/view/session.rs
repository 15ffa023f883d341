//! All that a user has chosen. It is kept when a lost device is replaced.

use std::collections::BTreeMap;

use marsilea_device::Request;

use super::draw::Appearance;
use super::events::Message;
use super::history::History;
use super::model::{Kind, Side, Tool, cells_as_vector};
use super::setup::Setup;
use crate::{Error, Precision, Result};

/// The speed is two to one of these powers. The last means as fast as possible.
pub(super) const SPEEDS: std::ops::RangeInclusive<i32> = -4..=6;
/// At speed 1, a run takes a step for each cell along its longer side in this many seconds.
const SECONDS_PER_CROSSING: f64 = 5.0;

#[derive(Clone)]
pub(crate) struct Session {
    pub(super) setup: Setup,
    pub(super) appearance: Appearance,
    pub(super) tool: Tool,
    /// The brush's radius, as a share of the grid's longer side.
    pub(super) brush: f32,
    /// What `Tool::amount` names, where a user has chosen it.
    pub(super) amounts: BTreeMap<Tool, f32>,
    pub(super) history: History,
    pub(super) speed: i32,
    pub(super) playing: bool,
    pub(super) has_panels: bool,
    pub(super) message: Option<Message>,
    /// The step or the frame to go to at first.
    pub(super) first_position: Option<u64>,
    /// The address of the page that a link is to open.
    pub page: String,
    /// Pause after this step.
    pub(super) stop_at: Option<u64>,
    pub precision: Option<Precision>,
    /// The device to compute on, unless it is the one that draws.
    pub compute_device: Option<Request>,
}

impl Session {
    pub fn new(mut setup: Setup) -> Self {
        let (kind, warnings, view) = (setup.kind(), setup.warnings.join("\n"), setup.view.take());
        let mut session = Self {
            appearance: Appearance {
                in_3d: kind.has_terrain && setup.is_built_in,
                ..Appearance::new(&setup)
            },
            tool: Tool::Move,
            brush: 0.03,
            amounts: BTreeMap::new(),
            history: History::default(),
            speed: 0,
            playing: setup.model().is_some(),
            has_panels: true,
            message: (!warnings.is_empty()).then_some(Message::Notice(warnings)),
            first_position: setup.settings.edits.last().map(|edit| edit.step),
            page: String::new(),
            stop_at: None,
            precision: None,
            compute_device: None,
            setup,
        };
        session.tool = session.tools()[0];
        view.inspect(|view| view.apply(&mut session));
        session
    }

    pub(super) fn kind(&self) -> &'static Kind {
        self.setup.kind()
    }

    pub(super) fn tools(&self) -> &'static [Tool] {
        match self.setup.model() {
            Some(model) => model.kind().tools,
            None => &[Tool::Move, Tool::Line],
        }
    }

    /// One for each picture.
    pub(super) fn sides(&self) -> Vec<Side> {
        match (self.setup.has_two_runs(), self.appearance.is_difference) {
            (false, _) => vec![Side::First],
            (true, false) => vec![Side::First, Side::Second],
            (true, true) => vec![Side::Difference],
        }
    }

    /// A map and a difference have no one velocity.
    pub(super) fn can_show_flow(&self) -> bool {
        !self.appearance.quantity.is_map() && !self.appearance.is_difference
    }

    /// `None` unless two runs are compared.
    pub(super) fn name_of(&self, side: Side) -> Option<String> {
        let [first, second] = self.setup.results()?.names()?;
        Some(match side {
            Side::First => first,
            Side::Second => second,
            Side::Difference => format!("{second} less {first}"),
        })
    }

    /// Shows the quantity of this name, in upper or lower case.
    pub fn show(&mut self, name: &str) -> Result<()> {
        let quantities = self.setup.quantities();
        let Some(quantity) = quantities
            .iter()
            .find(|it| it.key.eq_ignore_ascii_case(name))
        else {
            let names = Vec::from_iter(quantities.iter().map(|it| it.key)).join(", ");
            let text = format!("`{name}` cannot be shown; the choices are {names}");
            return Err(Error::Usage(text));
        };
        self.appearance.show(quantity);
        Ok(())
    }

    /// Shows the frame of results that is nearest to a time.
    pub fn show_time(&mut self, time: f64) -> Result<()> {
        let of_model = || Error::Usage("`--time` is for results; a run takes `--steps`".to_owned());
        let shown = self.setup.results().ok_or_else(of_model)?;
        self.first_position = Some(shown.runs[0].frame_at(time) as u64);
        Ok(())
    }

    /// After a step of a run, or at a frame of results.
    pub fn pause_at(&mut self, position: u64) {
        match self.is_computed() {
            true => self.stop_at = Some(position),
            false => self.first_position = Some(position),
        }
    }

    pub fn is_computed(&self) -> bool {
        self.setup.model().is_some()
    }

    pub fn show_difference(&mut self) -> Result<()> {
        self.appearance.show_difference(self.setup.has_two_runs());
        let of_one = || Error::Usage("`--difference` needs the results of two runs".to_owned());
        self.appearance
            .is_difference
            .then_some(())
            .ok_or_else(of_one)
    }

    pub fn show_flow(&mut self, tracers: bool, arrows: bool) {
        self.appearance.tracers |= tracers;
        self.appearance.arrows |= arrows;
    }

    pub fn show_in_3d(&mut self, in_3d: bool) {
        self.appearance.in_3d = in_3d && self.kind().has_terrain;
    }

    /// The session to go on with on a new device.
    pub(super) fn after_losing_the_device(&self, why: &str) -> Self {
        let text = format!("The graphics device was lost ({why}), so the run has started again.");
        Self {
            message: Some(Message::Error(text)),
            // The run itself may have caused the loss.
            playing: false,
            ..self.clone()
        }
    }

    /// The brush's radius in the solver's units: at least a cell's diagonal, so that it covers one.
    pub(super) fn brush_radius(&self) -> f32 {
        let size = self.setup.domain().size;
        // A wall as wide as a pour would bury what it is meant to guard.
        let share = if self.tool == Tool::Wall { 0.3 } else { 1.0 };
        let cell = size / cells_as_vector(self.setup.settings.cells);
        (share * self.brush * size.max_elem()).max(cell.length())
    }

    /// What the tool's `Tool::amount` names.
    pub(super) fn amount(&self) -> f32 {
        let usual = || self.tool.usual_amount(self.setup.domain().size.max_elem());
        self.amounts.get(&self.tool).copied().unwrap_or_else(usual)
    }

    pub(super) fn steps_per_second(&self) -> f64 {
        if self.speed == *SPEEDS.end() {
            return f64::MAX;
        }
        let [nx, ny] = self.setup.settings.cells;
        f64::from(nx.max(ny).max(60)) / SECONDS_PER_CROSSING * 2f64.powi(self.speed)
    }
}
