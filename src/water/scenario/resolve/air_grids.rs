//! From files of wind and pressure to the frames that the solver takes.

use marsilea_io::checkpoint::Fingerprint;
use marsilea_io::raster::{OpenOptions, Reprojection};
use marsilea_io::series::{self, AirGridFile, AirGrids, AirVariable, Quantity};
use marsilea_io::text::{quoted, rounded};

use super::Resolver;
use super::air_lattice::{Sampling, at_nodes};
use super::compass::Compass;
use crate::grid::parallel_map;
use crate::water::Series;
use crate::water::scenario::SeriesSummary;
use crate::water::scenario::description::WindAxes;
use crate::water::scenario::site::{Site, extent};
use crate::water::weather::AirGrid;
use crate::{Error, Result};

/// The cubics reach two pixels from a node, and the last node lies beyond the grid.
const MARGIN: f64 = 3.0;
/// In seconds. No storm is followed by grids that are further apart.
const LONGEST_GAP: f64 = 12.0 * 3600.0;

/// A variable as the scenario states it, with the key that does.
pub(super) type Stated<'a> = (AirVariable, String, &'a AirGridFile);

/// The wind's two variables, or the pressure's one, laid on the grid but yet to be placed in the run's time.
pub(super) struct LaidAir {
    key: String,
    file: String,
    components: Vec<AirGrids>,
    sampling: Sampling,
    /// The pixels that the nodes take in.
    needed: Vec<u32>,
    /// For a wind: the way that its first component points at each node, in the grid's axes.
    x_axes: Vec<[f32; 2]>,
    /// For the scenario's series to be fitted with.
    pub timing: series::Series,
}

impl Resolver<'_> {
    pub(super) fn lay_air(&mut self, stated: &[Stated], site: &Site) -> Result<LaidAir> {
        let (source, (_, key, file)) = (self.source, &stated[0]);
        let (mut components, mut reprojection) = (Vec::new(), None);
        for (variable, key, file) in stated {
            let options = OpenOptions {
                variable: file.variable.clone(),
                likely_variables: variable.names(),
                ..OpenOptions::default()
            };
            let named = (&*file.file, file.crs.as_deref());
            let opened = self.open_grids(key, named, options, site, MARGIN);
            let opened = opened.map_err(|error| in_search_of(*variable, file, error))?;
            let window = (opened.window, opened.frame);
            components.push(AirGrids::new(opened.dataset, window, *variable, file)?);
            reprojection = opened.reprojection;
        }
        let (first, dataset) = (&components[0], components[0].dataset());
        let turn = dataset.degrees().map_or(0.0, |unit| 360.0 / unit);
        let sampling = Sampling::new(&first.frame, turn, reprojection.as_ref(), &site.frame);
        let sampling = sampling.map_err(|[x, y]| {
            let cause = format!(
                "{} has {}, and so does not cover the grid at [{}, {}]; take a wider part of it, or, if \
                 the two are in different coordinates, give the `crs` of each",
                dataset.name,
                extent(&dataset.frame),
                rounded(x, 7),
                rounded(y, 7)
            );
            source.error(key, cause)
        })?;
        let x_axes = match &components[..] {
            [x, y] => {
                self.require_pair(&stated[1].1, x, y)?;
                self.x_axes(key, x, reprojection.as_ref(), &sampling, site)?
            }
            _ => Vec::new(),
        };
        Ok(LaidAir {
            key: key.clone(),
            file: file.file.clone(),
            timing: first.timing(),
            needed: sampling.needed(),
            components,
            sampling,
            x_axes,
        })
    }

    fn require_pair(&self, key: &str, x: &AirGrids, y: &AirGrids) -> Result<()> {
        let [[own, standard], [other, other_standard]] = [x, y].map(AirGrids::names);
        let is_named = |names: [&str; 2], variable: AirVariable| {
            (names.iter()).any(|name| variable.names().contains(&&*name.to_lowercase()))
        };
        let cause = if x.dataset().name == y.dataset().name && own == other {
            format!(
                "both of the wind's components would be {}; name the `variable` of each",
                quoted(own)
            )
        } else if is_named([own, standard], AirVariable::WindY)
            || is_named([other, other_standard], AirVariable::WindX)
        {
            "the wind's components are the wrong way round; `wind_x` is towards the east".to_owned()
        } else if (x.frame, &x.times, x.when(0.0)) != (y.frame, &y.times, y.when(0.0)) {
            "the wind's two components must have the same pixels and times".to_owned()
        } else {
            return Ok(());
        };
        Err(self.source.error(key, cause))
    }

    fn x_axes(
        &self,
        key: &str,
        wind: &AirGrids,
        reprojection: Option<&Reprojection>,
        sampling: &Sampling,
        site: &Site,
    ) -> Result<Vec<[f32; 2]>> {
        let (compass, dataset) = (Compass::new(site), wind.dataset());
        let implied = match wind.names()[1] {
            "eastward_wind" => Some(WindAxes::Earth),
            "x_wind" | "grid_eastward_wind" => Some(WindAxes::Grid),
            _ => None,
        };
        let axes = match self.description.weather.wind_axes.or(implied) {
            _ if dataset.degrees().is_some() || !compass.is_placed => WindAxes::Earth,
            Some(axes) => axes,
            None => {
                let cause = format!(
                    "{} is on a projection, and does not say whether its wind is towards true east and \
                     north or along its own x and y; add `wind_axes = \"earth\"` or `\"grid\"`",
                    dataset.name
                );
                return Err(self.source.error(key, cause));
            }
        };
        let step = 0.01 * site.frame.cell_size[1];
        let x_axis = |[x, y]: [f64; 2]| match (axes, reprojection) {
            (WindAxes::Earth, _) => compass.east_at([x, y]),
            (WindAxes::Grid, None) => [1.0, 0.0],
            (WindAxes::Grid, Some(reprojection)) => {
                let [from, to] = [y, y + step].map(|y| reprojection.in_raster([x, y]));
                let [across, along] = [0, 1].map(|axis| to[axis] - from[axis]);
                [along, across].map(|part| part / along.hypot(across))
            }
        };
        let rounded = |point| x_axis(point).map(|part| part as f32);
        Ok(at_nodes(sampling.lattice, &site.frame, rounded))
    }

    /// Reads the frames within the run, once `timing` has been fitted to it. `ambient` is taken from
    /// their values. It also gives the strongest wind, or the lowest pressure, at the start.
    pub(super) fn air_grid(&mut self, mut laid: LaidAir, ambient: f64) -> Result<(AirGrid, f64)> {
        let (own, end) = (&laid.components[0], self.description.end_time);
        let (name, shift) = (
            own.dataset().name.clone(),
            laid.timing.points[0][0] - own.times[0],
        );
        // Rounded as the file's own are, so that one which is meant to be 0 or `end_time` is.
        let in_run = |time: &f64| ((time + shift) * 1e3).round() / 1e3;
        let mut times = Vec::from_iter(own.times.iter().map(in_run));
        let [begins, ends] = [times[0], times[times.len() - 1]];
        if times.len() == 1 {
            times[0] = 0.0;
            self.warn(
                &laid.key,
                &format!("{name} has one time, whose grid holds for the whole run"),
            );
        } else if begins > 0.0 || ends < end.unwrap_or(0.0) {
            let [begins, ends, from, to] =
                [begins, ends, 0.0, end.unwrap_or(0.0)].map(|it| own.when(it - shift));
            let cause = format!(
                "{name} lasts from {begins} to {ends}, and the run from {from} to {to}; change `start` or \
                 `end_time`, or take more of it"
            );
            return Err(self.source.error(&laid.key, cause));
        }
        let first = times.partition_point(|time| *time <= 0.0) - 1;
        times.truncate(1 + times.partition_point(|time| end.is_none_or(|end| *time < end)));
        times.drain(..first);
        if let Some(gap) = times
            .array_windows()
            .find(|[from, to]| to - from > LONGEST_GAP)
        {
            let [from, to] = gap.map(|time| own.when(time - shift));
            self.warn(
                &laid.key,
                &format!("{name} has no grid between {from} and {to}, which is interpolated over"),
            );
        }
        self.warnings.append(&mut laid.timing.notices);

        let scan = |number| {
            laid.pixels(number)
                .map(|it| (laid.digest(&it), laid.extreme(&it)))
        };
        let (digests, extremes): (Vec<_>, Vec<_>) = parallel_map(first..first + times.len(), scan)?
            .into_iter()
            .unzip();
        let (key, quantity) = match laid.x_axes.is_empty() {
            true => ("weather.lowest_pressure", Quantity::Pressure),
            false => ("weather.strongest_wind", Quantity::WindSpeed),
        };
        let series = Series::new(
            times
                .iter()
                .zip(extremes)
                .map(|(time, it)| [*time, it])
                .collect(),
        );
        let file = Some(laid.file.clone());
        (self.series).push(SeriesSummary::new(
            key.to_owned(),
            file,
            &series,
            quantity,
            end,
        ));

        let (lattice, expected, file) = (laid.sampling.lattice, digests.clone(), name.clone());
        let read = move |number: usize| {
            let pixels = laid.pixels(first + number)?;
            match laid.digest(&pixels) == expected[number] {
                true => Ok(laid.on_nodes(&pixels, ambient)),
                false => Err(Error::input(
                    &file,
                    None,
                    "it has changed since the run began",
                )),
            }
        };
        let grid = AirGrid {
            name,
            lattice,
            times,
            shift,
            digests,
            read: Box::new(read),
        };
        Ok((grid, series.at(0.0, true)))
    }
}

/// A file's own message would not say which of three variables it was asked for.
fn in_search_of(variable: AirVariable, stated: &AirGridFile, mut error: Error) -> Error {
    if let (Error::Input { cause, .. }, None) = (&mut error, &stated.variable)
        && let Some((grids, _)) = cause.split_once("; name one")
    {
        let (key, file) = (variable.key(), &stated.file);
        *cause = format!(
            "{grids}, and none has a usual name for `{key}`; name one, as in \
             `{key} = {{ file = {file:?}, variable = \"…\" }}`. In place of `grid`, the keys `wind_x`, \
             `wind_y` and `pressure` can each be given or left out"
        );
    }
    error
}

impl LaidAir {
    /// In place of a fit: puts it in the run's time as another grid of the same file is.
    pub fn time_as(&mut self, other: &AirGrid) {
        (self.timing.points.iter_mut()).for_each(|[time, _]| *time += other.shift);
    }

    /// Those of each component, at one of the file's times.
    fn pixels(&self, number: usize) -> Result<Vec<Vec<f32>>> {
        (self
            .components
            .iter()
            .map(|it| it.read(number, &self.needed)))
        .collect()
    }

    fn digest(&self, pixels: &[Vec<f32>]) -> String {
        let mut fingerprint = Fingerprint::default();
        for values in pixels {
            let needed = self.needed.iter().map(|at| f64::from(values[*at as usize]));
            fingerprint.numbers(&Vec::from_iter(needed));
        }
        fingerprint.digits()
    }

    /// The strongest wind in m/s, or the lowest pressure in hPa.
    fn extreme(&self, pixels: &[Vec<f32>]) -> f64 {
        let needed = self.needed.iter().map(|at| *at as usize);
        f64::from(match pixels {
            [x, y] => needed.map(|at| x[at].hypot(y[at])).fold(0.0, f32::max),
            _ => needed.map(|at| pixels[0][at]).fold(f32::MAX, f32::min) / 100.0,
        })
    }

    fn on_nodes(&self, pixels: &[Vec<f32>], ambient: f64) -> Vec<f64> {
        let mut values = Vec::from_iter(pixels.iter().flat_map(|it| self.sampling.resampled(it)));
        let (along_x, along_y) = values.split_at_mut(self.sampling.lattice.len());
        along_x.iter_mut().for_each(|value| *value -= ambient);
        for ((x, y), axis) in along_x.iter_mut().zip(along_y).zip(&self.x_axes) {
            let [cosine, sine] = axis.map(f64::from);
            (*x, *y) = (*x * cosine - *y * sine, *x * sine + *y * cosine);
        }
        values
    }
}
