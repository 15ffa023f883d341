//! What a scenario asks of a file, and the line that would ask more exactly.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fault::Fault;

/// A file, with what it leaves unsaid. `docs/series.md` explains each key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SeriesFile {
    /// The name of a text file or a workbook.
    pub file: String,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// The column of the times: its heading, part of that, or its number from 1.
    pub time: Option<String>,
    /// The column of the values, likewise.
    pub column: Option<String>,
    /// Of the values, such as `cfs` or `0.1 mm`.
    pub unit: Option<String>,
    /// Of times that are numbers, such as `h`.
    pub time_unit: Option<String>,
    /// As for `strptime`, such as `%y-%m-%d %H:%M`.
    pub date_format: Option<String>,
    /// The time zone of dates that have none, such as `UTC` or `+01:00`.
    pub zone: Option<String>,
    /// The marks of gaps, which are interpolated over. An empty list says that there are none.
    pub missing: Option<Vec<GapMark>>,
    /// What lies between the rows.
    pub between: Option<Between>,
    /// Whether depths of rain are a running total.
    pub cumulative: Option<bool>,
    /// What follows the last row.
    pub then: Option<After>,
    /// The column of a rating curve's levels.
    pub level_column: Option<String>,
    /// Their unit.
    pub level_unit: Option<String>,
}

/// What stands in a cell that has no reading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "`missing` must be a list of numbers and texts, such as [-99, \"NA\"]"
)]
pub enum GapMark {
    /// As it is written, before any unit is converted.
    Number(f64),
    /// In any case. It may be empty.
    Text(String),
}

/// What lies between the rows of a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Between {
    /// Straight lines.
    Linear,
    /// Blocks, each of which starts at its row.
    Start,
    /// Blocks, each of which ends at its row.
    End,
}

/// What follows the last row of a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum After {
    /// Its value.
    Hold,
    /// Zero.
    Zero,
}

impl SeriesFile {
    /// With nothing more said of it.
    pub fn new(file: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            ..Self::default()
        }
    }
}

/// What a series measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Level,
    Discharge,
    Rain,
    /// The rain of each interval. It is read as a rate too.
    RainDepth,
    WindSpeed,
    /// Whence a wind blows.
    Bearing,
    /// Of the air.
    Pressure,
}

impl Quantity {
    pub fn is_rain(self) -> bool {
        matches!(self, Self::Rain | Self::RainDepth)
    }

    pub fn is_of_air(self) -> bool {
        matches!(self, Self::WindSpeed | Self::Bearing | Self::Pressure)
    }

    /// Whether it keeps its value before its first row and after its last, where a flow is zero.
    pub fn holds(self) -> bool {
        self == Self::Level || self.is_of_air()
    }

    /// The unit of a series that has been read.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Level => "m",
            Self::Discharge => "m³/s",
            Self::Rain | Self::RainDepth => "mm/h",
            Self::WindSpeed => "m/s",
            Self::Bearing => "degrees",
            Self::Pressure => "hPa",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Level => "level",
            Self::Discharge => "discharge",
            Self::Rain | Self::RainDepth => "rain",
            Self::WindSpeed => "wind speed",
            Self::Bearing => "wind direction",
            Self::Pressure => "pressure",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    /// The scenario's key, without its table.
    pub key: &'static str,
    pub file: SeriesFile,
    pub quantity: Quantity,
    /// The values that it may take.
    pub range: RangeInclusive<f64>,
    /// Whether the scenario says, beside the series, what follows its last row.
    pub may_end: bool,
    /// What the scenario states, if that has other keys than `file` has.
    pub table: Option<Value>,
}

impl Request {
    /// With no bounds, and nothing said of its end.
    pub fn new(key: &'static str, file: SeriesFile, quantity: Quantity) -> Self {
        Self {
            key,
            file,
            quantity,
            range: f64::MIN..=f64::MAX,
            may_end: false,
            table: None,
        }
    }

    /// The scenario's line, with one more key. JSON's values are spelt as TOML's are.
    pub(super) fn line_with(&self, key: &str, value: impl Into<Value>) -> String {
        let mut table = (self.table.clone()).unwrap_or_else(|| serde_json::json!(self.file));
        table[key] = value.into();
        let stated = table.as_object().into_iter().flatten();
        let stated = stated.filter(|(_, value)| !value.is_null());
        let pairs: Vec<_> = stated.map(|(key, it)| format!("{key} = {it}")).collect();
        format!("`{} = {{ {} }}`", self.key, pairs.join(", "))
    }

    /// A refusal that ends with the line that would settle it.
    pub(super) fn refusal(
        &self,
        line: impl Into<Option<usize>>,
        cause: &str,
        key: &str,
        example: impl Into<Value>,
    ) -> Fault {
        Fault::at(
            line,
            format!("{cause}, as in {}", self.line_with(key, example)),
        )
    }
}
