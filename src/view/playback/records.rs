//! What a run that is being computed has measured so far.

use std::collections::BTreeMap;

use super::TimeSeries;
use crate::run::{Progress, Totals};

#[derive(Default)]
pub struct Records {
    /// Those that `Kind::totals` names. They are measured once a frame.
    pub totals: Vec<TimeSeries>,
    /// After every step, by name.
    pub gauges: BTreeMap<String, TimeSeries>,
    pub flows: BTreeMap<String, TimeSeries>,
}

/// Adds a value to each of the series of these names.
pub(super) fn add_row<'a>(
    all: &mut BTreeMap<String, TimeSeries>,
    names: impl ExactSizeIterator<Item = &'a String>,
    time: f64,
    values: impl IntoIterator<Item = f64>,
) {
    let count = names.len();
    for (name, value) in names.zip(values) {
        match all.get_mut(name) {
            Some(series) => series.push(time, value),
            None => drop(all.insert(name.clone(), TimeSeries::of(vec![[time, value]], count))),
        }
    }
}

impl Records {
    /// For water, it adds nothing unless the `volume` was measured.
    pub(super) fn add_totals(&mut self, progress: Progress, volume: Option<f64>) {
        let totals = match (progress.totals, volume) {
            (Totals::Water(_), None) => return,
            (Totals::Water(budget), Some(volume)) => [
                volume,
                budget.rain + budget.inflow,
                budget.outflow + budget.infiltration,
            ],
            (Totals::Hydro(gas), _) => {
                let (internal, kinetic) = (gas.internal_energy, gas.kinetic_energy);
                [internal + kinetic, internal, kinetic]
            }
        };
        (self.totals).resize_with(totals.len(), || TimeSeries::of(Vec::new(), totals.len()));
        for (series, total) in self.totals.iter_mut().zip(totals) {
            series.push(progress.time, total);
        }
    }

    /// Forgets what came after a time.
    pub(super) fn truncate(&mut self, time: f64) {
        let named = self.gauges.values_mut().chain(self.flows.values_mut());
        (self.totals.iter_mut().chain(named)).for_each(|series| series.truncate(time));
    }
}
