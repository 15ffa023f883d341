//! The series that drive a scenario, as a run may change them.

use std::sync::Arc;

use marsilea_io::series::Quantity;

use super::limits::{Bounds, MM_PER_HOUR, RAIN};
use crate::water::Series;
use crate::{Error, Result};

/// One of a scenario's series, and what its key may hold.
#[derive(Clone)]
pub(crate) struct Forcing {
    /// The key of its table, and its own key in that.
    pub table: String,
    pub name: &'static str,
    pub(super) quantity: Quantity,
    pub(super) bounds: Bounds,
    /// Whether its table says what follows its last row.
    pub(super) may_end: bool,
    /// Whether water that it brought would have no way out, and nobody has asked for that.
    pub(super) is_boxed: bool,
    /// As the solver has it.
    pub series: Series,
}

impl Forcing {
    /// Both forms of the rain, which any scenario may be given.
    pub(super) fn of_rain(series: &Series) -> [Self; 2] {
        let forms = [("mm_per_hour", Quantity::Rain), ("mm", Quantity::RainDepth)];
        forms.map(|(name, quantity)| Self {
            table: "rain".to_owned(),
            name,
            quantity,
            bounds: RAIN,
            may_end: false,
            is_boxed: false,
            series: series.clone(),
        })
    }

    /// The one of this key, or the only one in a table that the key names.
    pub fn find<'a>(all: &'a [Self], key: &str) -> Result<&'a Self> {
        let prefix = format!("{key}.");
        let mut within = all.iter().filter(|it| it.key().starts_with(&prefix));
        let first = within.next();
        let only = first.filter(|first| within.all(|it| it.table == first.table));
        all.iter()
            .find(|it| it.key() == key)
            .or(only)
            .ok_or_else(|| {
                let keys: Vec<_> = all.iter().map(Self::key).take(20).collect();
                let keys = keys.join("`, `");
                Error::Usage(format!(
                    "`{key}` does not name one series; the scenario has `{keys}`"
                ))
            })
    }

    pub fn key(&self) -> String {
        format!("{}.{}", self.table, self.name)
    }

    /// In the unit that a scenario states it in. Rain is in mm/h.
    pub fn at(&self, time: f64) -> f64 {
        self.series.at(time, self.quantity == Quantity::Level) / self.unit()
    }

    /// From a series in the scenario's unit.
    pub(super) fn for_solver(&self, mut series: Series) -> Series {
        for [_, value] in Arc::make_mut(&mut series.points) {
            *value *= self.unit();
        }
        series
    }

    fn unit(&self) -> f64 {
        if self.quantity.is_rain() {
            MM_PER_HOUR
        } else {
            1.0
        }
    }
}

impl std::fmt::Debug for Forcing {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.key())
    }
}
