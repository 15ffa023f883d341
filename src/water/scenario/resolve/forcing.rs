//! What drives the flow from outside: rain, weather, inflows and boundaries.

use std::sync::Arc;

use marsilea_io::series::Quantity;

use super::Resolver;
use super::conduits::pump_series;
use super::series::Wanted;
use crate::Result;
use crate::water::Series;
use crate::water::problem::Problem;
use crate::water::scenario::limits::{FLOW, MAX_INFLOWS, MM_PER_HOUR, RAIN};
use crate::water::scenario::site::Site;

impl Resolver<'_> {
    pub(super) fn forcing(&mut self, site: &Site, problem: &mut Problem) -> Result<()> {
        let (source, rain) = (self.source, &self.description.rain);
        let inflows = source.items("inflow", &self.description.inflow, MAX_INFLOWS)?;
        let mut wanted = self.boundary_series()?;
        wanted.extend(pump_series(self.description));
        wanted.extend(self.wind_series());
        wanted.extend(inflows.iter().map(|(key, inflow)| Wanted {
            table: key.clone(),
            name: "discharge",
            stated: &inflow.discharge,
            quantity: Quantity::Discharge,
            bounds: FLOW,
            may_end: false,
        }));
        let forms = [
            ("mm_per_hour", &rain.mm_per_hour, Quantity::Rain),
            ("mm", &rain.mm, Quantity::RainDepth),
        ];
        let forms = forms.map(|(name, stated, quantity)| {
            let wanted = stated.as_ref().map(|stated| Wanted {
                table: "rain".to_owned(),
                name,
                stated,
                quantity,
                bounds: RAIN,
                may_end: false,
            });
            (name, wanted)
        });
        if *rain != Default::default() || source.line("rain").is_some() {
            let [rates, depths] = forms.map(|(name, wanted)| (name, wanted.map(Some)));
            let grid = ("grid", rain.grid.as_ref().map(|_| None));
            wanted.extend(source.exactly_one("rain", [rates, depths, grid])?);
        }
        let grid = (rain.grid.as_ref()).map(|stated| self.lay_rain_grid(stated, site, problem));
        let mut grid = grid.transpose()?;
        let mut weather = self.lay_weather(site)?;

        let timings = (grid.iter_mut().map(|it| &mut it.timing)).chain(weather.timings());
        let mut series = self.load_series(&wanted, timings.collect())?;
        self.set_weather(weather, &series, site, problem)?;
        let mut take = |key: &str| series.remove(key).unwrap_or(Series::constant(0.0));
        problem.rain = take("rain");
        for [_, rate] in Arc::make_mut(&mut problem.rain.points) {
            *rate *= MM_PER_HOUR;
        }
        if let Some((grid, stated)) = grid.zip(rain.grid.as_ref()) {
            self.set_rain_grid(grid, stated, problem)?;
        }
        for (key, inflow) in inflows {
            let inflow = self.inflow(site, problem, &key, inflow, take(&key))?;
            problem.inflows.push(inflow);
        }
        self.conduits(site, problem, &series)?;
        self.boundaries(site, problem, &series)
    }
}
