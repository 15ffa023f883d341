//! From `[weather]` to the wind and the pressure that the solver takes.

use std::collections::HashMap;
use std::sync::Arc;

use marsilea_io::series::{self, AirVariable, Quantity};
use marsilea_io::text::rounded;

use super::Resolver;
use super::air_grids::LaidAir;
use super::air_lattice::{at_nodes, coarse_lattice};
use super::compass::Compass;
use super::series::Wanted;
use crate::Result;
use crate::water::Series;
use crate::water::problem::Problem;
use crate::water::scenario::limits::Bounds;
use crate::water::scenario::site::Site;
use crate::water::weather::{AirGrid, Weather};

const TABLE: &str = "weather";
/// In hPa.
const STANDARD_PRESSURE: f64 = 1013.25;
/// In m/s and hPa. A start under more than either sets off waves that a ramp would spare.
const SUDDEN_WIND: f64 = 15.0;
const SUDDEN_LOW: f64 = 10.0;

/// The files of grids, yet to be placed in the run's time.
#[derive(Default)]
pub(super) struct LaidWeather {
    wind: Option<LaidAir>,
    pressure: Option<LaidAir>,
}

impl LaidWeather {
    pub fn timings(&mut self) -> impl Iterator<Item = &mut series::Series> {
        (self.wind.iter_mut().chain(&mut self.pressure)).map(|it| &mut it.timing)
    }
}

impl<'a> Resolver<'a> {
    fn has_weather(&self) -> bool {
        self.description.weather != Default::default() || self.source.line(TABLE).is_some()
    }

    /// Those of a uniform wind.
    pub(super) fn wind_series(&self) -> Vec<Wanted<'a>> {
        let stated = &self.description.weather;
        let both = [
            (
                "wind_speed",
                &stated.wind_speed,
                Quantity::WindSpeed,
                [0.0, 150.0],
            ),
            (
                "wind_direction",
                &stated.wind_direction,
                Quantity::Bearing,
                [-360.0, 360.0],
            ),
        ];
        let wanted = both
            .into_iter()
            .filter_map(|(name, stated, quantity, [least, most])| {
                Some(Wanted {
                    table: TABLE.to_owned(),
                    name,
                    stated: stated.as_ref()?,
                    quantity,
                    bounds: Bounds::new(least, most),
                    may_end: false,
                })
            });
        wanted.collect()
    }

    pub(super) fn lay_weather(&mut self, site: &Site) -> Result<LaidWeather> {
        if !self.has_weather() {
            return Ok(LaidWeather::default());
        }
        self.check_weather()?;
        let stated = &self.description.weather;
        let own = [
            (AirVariable::WindX, &stated.wind_x),
            (AirVariable::WindY, &stated.wind_y),
            (AirVariable::Pressure, &stated.pressure),
        ];
        let [x, y, pressure] = own.map(|(variable, own)| {
            let key = own.as_ref().map_or("grid", |_| variable.key());
            Some((
                variable,
                format!("{TABLE}.{key}"),
                own.as_ref().or(stated.grid.as_ref())?,
            ))
        });
        let wind = x.zip(y).map(<[_; 2]>::from);
        if cfg!(target_arch = "wasm32") {
            // Said here, so that a browser need not download the rest.
            let cause = "grids of wind and pressure are not read in a browser";
            return match wind.is_some() || pressure.is_some() {
                true => Err(self.source.error(TABLE, cause)),
                false => Ok(LaidWeather::default()),
            };
        }
        Ok(LaidWeather {
            wind: wind.map(|both| self.lay_air(&both, site)).transpose()?,
            pressure: pressure.map(|it| self.lay_air(&[it], site)).transpose()?,
        })
    }

    fn check_weather(&mut self) -> Result<()> {
        let (source, it) = (self.source, &self.description.weather);
        source.check("weather.drag", it.drag, Bounds::new(0.0, 0.02))?;
        source.check(
            "weather.ambient_pressure",
            it.ambient_pressure,
            Bounds::new(800.0, 1100.0),
        )?;
        source.check(
            "weather.water_density",
            it.water_density,
            Bounds::new(500.0, 2000.0),
        )?;
        source.check("weather.ramp", it.ramp, Bounds::new(0.0, 1e8))?;
        let has_grid = it.grid.is_some();
        let [has_x, has_y, has_pressure] =
            [&it.wind_x, &it.wind_y, &it.pressure].map(|own| own.is_some() || has_grid);
        let is_uniform = it.wind_speed.is_some();
        let fault = if is_uniform != it.wind_direction.is_some() {
            "needs both `wind_speed` and `wind_direction`, which is whence it blows, in degrees from north"
        } else if has_x != has_y {
            "needs both `wind_x` and `wind_y`"
        } else if has_x && is_uniform {
            "takes grids of wind or `wind_speed`, not both; a uniform wind can go with `pressure`"
        } else if !(has_x || is_uniform || has_pressure) {
            "needs `grid`, `wind_x` and `wind_y`, `pressure`, or `wind_speed` and `wind_direction`"
        } else if (it.grid.as_ref())
            .is_some_and(|grid| grid.variable.is_some() || grid.unit.is_some())
        {
            "has three variables in its `grid`; give a `variable` or a `unit` under `wind_x`, `wind_y` or `pressure`"
        } else {
            let idle = [
                ("drag", it.drag.is_some() && !has_x && !is_uniform, "wind"),
                (
                    "wind_axes",
                    it.wind_axes.is_some() && !has_x,
                    "grids of wind",
                ),
                (
                    "ambient_pressure",
                    it.ambient_pressure.is_some() && !has_pressure,
                    "`pressure`",
                ),
            ];
            for (key, _, what) in idle.into_iter().filter(|(_, is_idle, _)| *is_idle) {
                self.warn(
                    &format!("{TABLE}.{key}"),
                    &format!("`{key}` has no effect without {what}"),
                );
            }
            return Ok(());
        };
        Err(source.fault(TABLE, fault))
    }

    /// `series` are the scenario's.
    pub(super) fn set_weather(
        &mut self,
        laid: LaidWeather,
        series: &HashMap<String, Series>,
        site: &Site,
        problem: &mut Problem,
    ) -> Result<()> {
        if !self.has_weather() {
            return Ok(());
        }
        let (stated, mut weather) = (&self.description.weather, Weather::default());
        weather.drag = stated.drag.map_or(weather.drag, |drag| [drag, 0.0, drag]);
        weather.water_density = stated.water_density.unwrap_or(weather.water_density);
        weather.ramp = stated.ramp.unwrap_or(weather.ramp);
        let uniform = ["weather.wind_speed", "weather.wind_direction"].map(|key| series.get(key));
        if let [Some(speed), Some(direction)] = uniform {
            weather.set_uniform_wind(speed, direction, towards_east(site));
        }

        let mut sudden = None;
        let has_grids = !cfg!(target_arch = "wasm32");
        if let Some(laid) = laid.wind.filter(|_| has_grids) {
            let (grid, strongest) = self.air_grid(laid, 0.0)?;
            weather.wind = Some(Arc::new(grid));
            sudden = (strongest > SUDDEN_WIND)
                .then(|| format!("a wind of {} m/s", rounded(strongest, 3)));
        }
        if let Some(laid) = laid.pressure.filter(|_| has_grids) {
            let ambient = self.ambient_pressure();
            let (grid, lowest) = self.air_grid(laid, 100.0 * ambient)?;
            weather.pressure = Some(Arc::new(grid));
            let is_sudden = (lowest - ambient).abs() > SUDDEN_LOW;
            sudden = sudden.or(is_sudden.then(|| format!("a pressure of {lowest:.0} hPa")));
        }
        if let Some(what) = sudden.filter(|_| stated.ramp.is_none()) {
            let text = format!(
                "the run starts at once under {what}, which sets off false waves; let the forces grow, as \
                 with `ramp = 21600`, or write `ramp = 0`"
            );
            self.warn(TABLE, &text);
        }
        problem.weather = Some(weather);
        Ok(())
    }

    /// The `main` grid's weather, laid on a nest.
    pub(super) fn nested_weather(&mut self, main: &Weather, site: &Site) -> Result<Weather> {
        let LaidWeather { wind, pressure } = self.lay_weather(site)?;
        let ambient = 100.0 * self.ambient_pressure();
        let mut own = |laid: Option<LaidAir>, main: &Option<Arc<AirGrid>>, ambient| {
            let grid = laid.zip(main.as_ref()).map(|(mut laid, main)| {
                laid.time_as(main);
                self.air_grid(laid, ambient).map(|(grid, _)| Arc::new(grid))
            });
            grid.transpose()
        };
        let uniform = || main.wind.as_ref().map(|_| Arc::new(towards_east(site)));
        Ok(Weather {
            wind: own(wind, &main.wind, 0.0)?.or_else(uniform),
            pressure: own(pressure, &main.pressure, ambient)?,
            ..main.clone()
        })
    }

    /// In hPa.
    fn ambient_pressure(&self) -> f64 {
        (self.description.weather.ambient_pressure).unwrap_or(STANDARD_PRESSURE)
    }
}

/// A wind of 1 m/s.
fn towards_east(site: &Site) -> AirGrid {
    let (lattice, compass) = (coarse_lattice(&site.frame), Compass::new(site));
    let east = at_nodes(lattice, &site.frame, |point| compass.east_at(point));
    let components = [0, 1].map(|axis| Vec::from_iter(east.iter().map(|way| way[axis])));
    AirGrid::steady(lattice, components.concat())
}
