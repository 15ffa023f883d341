//! What the viewer needs of a solver.

use super::{Change, Domain, File, Quantity, Settings, Simulation, Tool};
use crate::run::RestorePoint;
use crate::{Device, Precision, Result};

/// A deck or a scenario, as it was read.
pub trait Model: Send + Sync {
    fn kind(&self) -> &'static Kind;
    fn domain(&self) -> Domain;
    /// The settings that its file gives.
    fn settings(&self) -> Settings;
    /// The quantity to show when it is opened.
    fn first_quantity(&self) -> &'static Quantity {
        &self.kind().quantities[0]
    }
    /// The names that `Settings::scheme` may have.
    fn schemes(&self) -> Vec<&'static str>;
    /// The scheme that a change needs, if it works with only one.
    fn scheme_for(&self, _: &Change) -> Option<&'static str> {
        None
    }
    /// Why a change can be made only before the run starts, if that is so.
    fn why_only_at_start(&self, _: &Change) -> Option<&'static str> {
        None
    }
    /// A run at time 0. If the settings have edits, it is to go on from a restore point: `after`.
    fn start(
        &self,
        device: &Device,
        precision: Precision,
        with: &Settings,
        after: Option<&RestorePoint>,
    ) -> Result<Simulation>;
    /// The deck or scenario as a file for the command line, and then any new files that it names.
    fn files(&self, name: &str, with: &Settings) -> Result<Vec<File>>;
    /// It as it was read, and then all the files that it names, if they hold at most `limit` bytes.
    fn sources(&self, name: &str, limit: u64) -> Result<Vec<File>>;
}

/// What all the models of one solver have in common.
pub struct Kind {
    /// The subcommand that runs it.
    pub command: &'static str,
    /// The default, on a device that supports it.
    pub precision: Precision,
    pub quantities: &'static [Quantity],
    /// What a gauge records.
    pub gauge_quantity: &'static Quantity,
    pub tools: &'static [Tool],
    /// The label of the list of `Model::schemes`.
    pub scheme_label: &'static str,
    pub totals_label: &'static str,
    /// The names of the totals that are plotted against time.
    pub totals: &'static [&'static str],
    /// With its leading space, if there is one.
    pub time_unit: &'static str,
    pub has_terrain: bool,
}
