//! Wind and air pressure as grids in time, in CF NetCDF files. `docs/surge.md` says what is understood.

use serde::{Deserialize, Serialize};

use super::times::{self, Clock};
use crate::fault::{Fault, Parsed};
use crate::raster::{self, Dataset, Frame};
use crate::series::read::Series;
use crate::series::request::{After, Quantity, Request, SeriesFile};
use crate::text::{quoted, rounded};
use crate::{Error, Result};

/// A NetCDF file of wind or pressure, with what it leaves unsaid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AirGridFile {
    /// Its name.
    pub file: String,
    /// Which of its variables.
    pub variable: Option<String>,
    /// Of the values, such as `m/s`, `knots`, `Pa` or `hPa`.
    pub unit: Option<String>,
    /// Its coordinate system, as for a raster.
    pub crs: Option<String>,
    /// The time zone of its dates, if they name none and are not in UTC.
    pub zone: Option<String>,
}

/// What a variable is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AirVariable {
    WindX,
    WindY,
    /// At sea level.
    Pressure,
}

/// An opened variable, of which one window is read.
pub struct AirGrids {
    dataset: Dataset,
    /// The edges that are asked of [`Dataset::read`], and the cells that it gives.
    window: [f64; 4],
    pub frame: Frame,
    variable: AirVariable,
    /// The m/s or the pascals in a unit of the values.
    factor: f64,
    request: Request,
    clock: Clock,
    /// In seconds from its own beginning, rising, and the place in the file of the grid at each.
    pub times: Vec<f64>,
    places: Vec<usize>,
}

impl AirGridFile {
    /// With nothing more said of it.
    pub fn new(file: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            ..Self::default()
        }
    }
}

impl AirVariable {
    /// The scenario's.
    pub fn key(self) -> &'static str {
        ["wind_x", "wind_y", "pressure"][self as usize]
    }

    /// The names and standard names that files give it, the likeliest to be meant first.
    #[rustfmt::skip]
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::WindX => &["u10", "10u", "u10m", "uas", "ugrd_10maboveground", "x_wind_10m", "eastward_wind", "x_wind", "uwnd", "uwind", "wind_u"],
            Self::WindY => &["v10", "10v", "v10m", "vas", "vgrd_10maboveground", "y_wind_10m", "northward_wind", "y_wind", "vwnd", "vwind", "wind_v"],
            Self::Pressure => &["msl", "mslp", "prmsl", "psl", "slp", "prmsl_meansealevel", "air_pressure_at_mean_sea_level", "air_pressure_at_sea_level"],
        }
    }

    fn quantity(self) -> Quantity {
        match self {
            Self::Pressure => Quantity::Pressure,
            _ => Quantity::WindSpeed,
        }
    }

    fn factor(self, unit: &str) -> Option<f64> {
        let word = unit.trim().to_lowercase();
        match (self, word.trim_end_matches('s')) {
            (Self::Pressure, "pa" | "pascal" | "n/m2" | "n m-2") => Some(1.0),
            (Self::Pressure, "hpa" | "hectopascal" | "mb" | "mbar" | "millibar") => Some(100.0),
            (Self::Pressure, "kpa") => Some(1e3),
            (Self::Pressure, _) => None,
            (_, "kn" | "kt" | "knot") => Some(1852.0 / 3600.0),
            _ => (raster::Quantity::Rate.factor(unit)).map(|mm_per_hour| mm_per_hour / 3.6e6),
        }
    }

    /// In m/s or pascals. They are beyond any that has been measured.
    fn range(self) -> [f64; 2] {
        match self {
            Self::Pressure => [80e3, 110e3],
            _ => [-150.0, 150.0],
        }
    }
}

impl AirGrids {
    /// The dataset must have been opened `in_time`.
    pub fn new(
        dataset: Dataset,
        (window, frame): ([f64; 4], Frame),
        variable: AirVariable,
        stated: &AirGridFile,
    ) -> Result<Self> {
        let name = dataset.name.clone();
        let opened = || -> Parsed<Self> {
            let timeline = dataset.timeline().ok_or("it is not a NetCDF file")?;
            let (decoded, places) = times::rising(timeline, stated.zone.as_deref())?;
            // Its reader says for itself whether it covers the run.
            let held = SeriesFile {
                then: Some(After::Hold),
                ..SeriesFile::new(&stated.file)
            };
            let request = Request {
                table: Some(serde_json::json!(stated)),
                ..Request::new(variable.key(), held, variable.quantity())
            };
            let unit = stated.unit.as_ref().or(dataset.unit.as_ref());
            let factor = unit.and_then(|unit| variable.factor(unit)).ok_or_else(|| {
                let (own, what) = (quoted(&timeline.variable), variable.quantity().name());
                let cause = match unit {
                    Some(unit) => format!(
                        "its {own} is in {}, which is no unit of {what}",
                        quoted(unit)
                    ),
                    None => format!("its {own} has no unit"),
                };
                let example = variable.quantity().unit();
                request.refusal(
                    None,
                    &format!("{cause}; give the right one"),
                    "unit",
                    example,
                )
            })?;
            Ok(Self {
                dataset: dataset.without_guessing_nodata(),
                window,
                frame,
                variable,
                factor,
                request,
                clock: decoded.clock,
                times: decoded.times,
                places,
            })
        };
        opened().map_err(|fault| fault.in_file(&name))
    }

    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    /// The name of its variable, and its `standard_name`, which may be empty.
    pub fn names(&self) -> [&str; 2] {
        (self.dataset.timeline()).map_or([""; 2], |it| [&it.variable, &it.standard_name])
    }

    /// As [`RainGrids::timing`](super::RainGrids::timing).
    pub fn timing(&self) -> Series {
        let span = [self.times[0], self.times[self.times.len() - 1]];
        self.clock.timing(&self.dataset.name, span, &self.request)
    }

    /// One of its own times, for a message.
    pub fn when(&self, time: f64) -> String {
        self.clock.show(time)
    }

    /// The window's values at one of `times`, in m/s or pascals, row by row from the south-west. Those of
    /// the `needed` pixels are known to be plausible.
    pub fn read(&self, number: usize, needed: &[u32]) -> Result<Vec<f32>> {
        let grid = self.dataset.at_time(self.places[number]);
        let mut values = grid.read(Some(self.window))?.values;
        let [least, most] = self.variable.range();
        let is_plausible = |value: f32| (least..=most).contains(&(f64::from(value) * self.factor));
        if let Some(&pixel) = needed
            .iter()
            .find(|at| !is_plausible(values[**at as usize]))
        {
            return Err(self.implausible(number, pixel as usize, values[pixel as usize]));
        }
        (values.iter_mut()).for_each(|value| *value = (f64::from(*value) * self.factor) as f32);
        Ok(values)
    }

    fn implausible(&self, number: usize, pixel: usize, stored: f32) -> Error {
        let (own, when) = (quoted(self.names()[0]), self.when(self.times[number]));
        let place = format!("{} at {when}", super::pixel_at(&self.frame, pixel));
        let fault = if stored.is_nan() {
            Fault::from(format!(
                "its {own} has no value {place}; fill its gaps, as with xarray's `interpolate_na`"
            ))
        } else {
            let quantity = self.variable.quantity();
            let scale = if quantity == Quantity::Pressure {
                0.01
            } else {
                1.0
            };
            let [least, most] = self.variable.range().map(|it| it * scale);
            let (value, unit) = (f64::from(stored) * self.factor * scale, quantity.unit());
            let cause = format!(
                "its {own} is {} {unit} {place}, and must be from {least} to {most}; mend it, or give the right unit",
                rounded(value, 5)
            );
            self.request.refusal(None, &cause, "unit", unit)
        };
        fault.in_file(&self.dataset.name)
    }
}
