//! Wind and air pressure.

use marsilea_io::series::AirGridFile;
use serde::{Deserialize, Serialize};

use super::Series;
use super::values::{air_grid, is_default};

/// `[weather]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Weather {
    /// A file that stands for whichever of the next three are not given.
    #[serde(deserialize_with = "air_grid", skip_serializing_if = "is_default")]
    pub grid: Option<AirGridFile>,
    /// The wind at a height of 10 m, towards the east.
    #[serde(deserialize_with = "air_grid", skip_serializing_if = "is_default")]
    pub wind_x: Option<AirGridFile>,
    /// Towards the north.
    #[serde(deserialize_with = "air_grid", skip_serializing_if = "is_default")]
    pub wind_y: Option<AirGridFile>,
    /// At sea level.
    #[serde(deserialize_with = "air_grid", skip_serializing_if = "is_default")]
    pub pressure: Option<AirGridFile>,
    /// What the wind's components are along, in a file on a projection.
    pub wind_axes: Option<WindAxes>,
    /// In m/s, of a wind that is the same everywhere.
    pub wind_speed: Option<Series>,
    /// Whence that blows, in degrees clockwise from true north.
    pub wind_direction: Option<Series>,
    /// A constant drag coefficient, in place of one that grows with the speed.
    pub drag: Option<f64>,
    /// The hPa under which the sea has its initial level.
    pub ambient_pressure: Option<f64>,
    /// In kg/m³.
    pub water_density: Option<f64>,
    /// The seconds in which the forces grow to their full size.
    pub ramp: Option<f64>,
}

/// What the two components of a wind are along.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WindAxes {
    /// True east and north.
    Earth,
    /// The x and y of their file.
    Grid,
}

impl Weather {
    /// The name of every file of grids, and its two series.
    #[cfg(feature = "viewer")]
    pub(super) fn files(&mut self) -> (Vec<&mut String>, Vec<&mut Series>) {
        let grids = [
            &mut self.grid,
            &mut self.wind_x,
            &mut self.wind_y,
            &mut self.pressure,
        ];
        let series = [&mut self.wind_speed, &mut self.wind_direction];
        (
            grids.into_iter().flatten().map(|it| &mut it.file).collect(),
            series.into_iter().flatten().collect(),
        )
    }
}
