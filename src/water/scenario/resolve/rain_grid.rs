//! From a file of rain's grids to the zones and frames that the solver takes.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use marsilea_io::raster::{Frame, OpenOptions, Overlap, Reprojection, overlaps};
use marsilea_io::series::{self, GridGaps, Pixels, Quantity, RainGridFile, RainGrids, RainReader};
use marsilea_io::text::rounded;

use super::Resolver;
use super::grids_in_time::OpenedGrids;
use crate::Result;
use crate::grid::parallel_in_order;
use crate::water::problem::Problem;
use crate::water::rain_grid::{self, RainGrid};
use crate::water::scenario::SeriesSummary;
use crate::water::scenario::limits::{MAX_RAIN_ZONES, MM_PER_HOUR};
use crate::water::scenario::site::{Site, extent};
use crate::water::{Map, Series};

const KEY: &str = "rain.grid";

/// A file that is laid on the grid, but has yet to be placed in the run's time.
pub(super) struct Laid {
    grids: RainGrids,
    zones: Zones,
    /// For the scenario's series to be fitted with.
    pub timing: series::Series,
}

/// The cells that get rain, grouped by the pixels that they overlap.
#[derive(Default)]
struct Zones {
    /// For each row, the column at which each run of cells ends, and its zone.
    runs: Vec<Vec<[u32; 2]>>,
    /// By zone: its cells, weighted by the pattern, and its pixels among those that are read.
    cells: Vec<f64>,
    overlaps: Vec<Overlap>,
}

impl Resolver<'_> {
    pub(super) fn lay_rain_grid(
        &mut self,
        stated: &RainGridFile,
        site: &Site,
        problem: &Problem,
    ) -> Result<Laid> {
        let source = self.source;
        // Said here, so that a browser need not download the rest.
        if cfg!(target_arch = "wasm32") {
            return Err(source.error(KEY, "grids of rain are not read in a browser"));
        }
        let options = OpenOptions {
            variable: stated.variable.clone(),
            ..OpenOptions::default()
        };
        let named = (&*stated.file, stated.crs.as_deref());
        let OpenedGrids {
            dataset,
            reprojection,
            window,
            frame,
        } = self.open_grids(KEY, named, options, site, 1.0)?;
        let name = &dataset.name;
        let mut zones = Zones::new(&frame, reprojection.as_ref(), &site.frame, problem)?;

        let beyond = zones.overlaps.iter().position(Vec::is_empty);
        let share = beyond.map_or(0.0, |zone| {
            zones.cells[zone] / zones.cells.iter().sum::<f64>()
        });
        if share == 1.0 {
            let cause = format!(
                "{name} has {}, and so lies outside the grid, which has {}; if they are in different \
                 coordinates, give the system of each, as in {}",
                extent(&dataset.frame),
                extent(&site.frame),
                stated.line_with("crs", "EPSG:4326")
            );
            return Err(source.error(KEY, cause));
        }
        if share > 0.0 {
            let lack = format!(
                "{name} does not cover {}% of the ground",
                rounded(100.0 * share, 2)
            );
            if stated.gaps != Some(GridGaps::Dry) {
                let line = stated.line_with("gaps", "dry");
                return Err(source.error(
                    KEY,
                    format!("{lack}; if no rain is to fall there, write {line}"),
                ));
            }
            self.warn(KEY, &format!("{lack}, which gets no rain"));
        }
        let pixels = Pixels {
            window,
            frame,
            numbers: zones.renumber_pixels(),
        };
        let grids = RainGrids::new(dataset, pixels, stated)?;
        Ok(Laid {
            timing: grids.timing(),
            grids,
            zones,
        })
    }

    /// Reads the frames within the run, once `timing` has been fitted to it.
    pub(super) fn set_rain_grid(
        &mut self,
        laid: Laid,
        stated: &RainGridFile,
        problem: &mut Problem,
    ) -> Result<()> {
        let Laid {
            grids,
            zones,
            timing,
        } = laid;
        let (shift, end) = (
            timing.points[0][0] - grids.edges()[0],
            self.description.end_time,
        );
        let frames = Arc::new(ZonedFrames {
            // Rounded as the file's own are, so that one which is meant to be 0 or `end_time` is.
            edges: (grids
                .edges()
                .iter()
                .map(|edge| ((edge + shift) * 1e3).round() / 1e3))
            .collect(),
            grids: Arc::new(grids),
            overlaps: zones.overlaps,
        });
        let (edges, count) = (&frames.edges, frames.edges.len() - 1);
        let first = edges[1..].partition_point(|to| *to <= 0.0);
        let within = first
            ..edges[..count]
                .partition_point(|from| end.is_none_or(|end| *from < end))
                .max(first);

        let mut reader = RainReader::new(&frames.grids, within.clone());
        let scan = (within.clone().zip(&mut reader))
            .map(|(interval, rates)| Ok(frames.frame(interval, &rates?)));
        let (own, intervals) = (Arc::clone(&frames), within.clone());
        let read = move || own.read(intervals.clone());
        let grid = RainGrid::new(
            timing.name.clone(),
            zone_map(zones.runs),
            zones.cells,
            scan,
            read,
        )?;

        self.warnings.extend(timing.notices);
        if reader.gaps > 0 {
            let how = if stated.gaps == Some(GridGaps::Dry) {
                "taken as dry"
            } else {
                "interpolated"
            };
            self.warn(
                KEY,
                &format!(
                    "{} lacks {} values of its pixels within the run, which are {how}",
                    grid.name, reader.gaps
                ),
            );
        }
        let [early, late] =
            [grid.wet.first(), grid.wet.last()].map(|frame| frame.map(|it| it.span));
        if early.is_some_and(|[from, _]| from < 0.0) || frames.has_rain(0..within.start) {
            self.warn(
                KEY,
                "some of the rain is before time 0, so only part of it falls",
            );
        }
        if late.zip(end).is_some_and(|([_, to], end)| to > end)
            || frames.has_rain(within.end..count)
        {
            self.warn(
                KEY,
                "the rain goes on after `end_time`, so only part of it falls",
            );
        }
        let mean = grid
            .mean()
            .points
            .iter()
            .map(|[time, rate]| [*time, rate / MM_PER_HOUR])
            .collect();
        let file = Some(stated.file.clone());
        (self.series).push(SeriesSummary::new(
            KEY.to_owned(),
            file,
            &Series::new(mean),
            Quantity::Rain,
            end,
        ));
        (problem.rain, problem.rain_grid) = (grid.heaviest(), Some(Arc::new(grid)));
        Ok(())
    }
}

impl Zones {
    fn new(
        pixels: &Frame,
        reprojection: Option<&Reprojection>,
        grid: &Frame,
        problem: &Problem,
    ) -> Result<Self> {
        let (mut zones, mut numbers, [nx, ny]) = (Self::default(), HashMap::new(), problem.cells);
        let weigh = |row: u32| {
            let (beds, pattern) = (problem.bed.row(nx, row), problem.rain_pattern.row(nx, row));
            let mut start = 0;
            let weighed = |(end, overlap): (u32, Overlap)| {
                let with_data = (std::mem::replace(&mut start, end as usize)..end as usize)
                    .filter(|at| !beds[*at].is_nan());
                (
                    end,
                    overlap,
                    with_data.map(|at| pattern[at].max(0.0)).sum::<f64>()
                        * problem.relative_area(row),
                )
            };
            Ok(Vec::from_iter(
                overlaps(pixels, reprojection, grid, row as usize)
                    .into_iter()
                    .map(weighed),
            ))
        };
        parallel_in_order(0..ny, weigh, |row| {
            let mut runs = Vec::new();
            // Cells that get no rain need no data, and any zone will do for them.
            for (end, overlap, cells) in row.into_iter().filter(|(.., cells)| *cells > 0.0) {
                let next = numbers.len();
                let zone = *numbers.entry(overlap).or_insert(next);
                zones.cells.resize(numbers.len(), 0.0);
                zones.cells[zone] += cells;
                runs.push([end, zone as u32]);
            }
            zones.runs.push(runs);
            match numbers.len() > MAX_RAIN_ZONES {
                true => Err(problem.origin.error(format!(
                    "the grid of rain gives more than {MAX_RAIN_ZONES} cells rain of their own; coarsen it"
                ))),
                false => Ok(()),
            }
        })?;
        // The device needs a zone, even if the pattern lets no rain fall.
        zones.cells.resize(numbers.len().max(1), 0.0);
        zones.overlaps = vec![Vec::new(); zones.cells.len()];
        for (overlap, zone) in numbers {
            zones.overlaps[zone] = overlap;
        }
        Ok(zones)
    }

    /// Numbers the pixels among those that any zone has, and gives their numbers until now.
    fn renumber_pixels(&mut self) -> Vec<u32> {
        let mut numbers: Vec<u32> = self
            .overlaps
            .iter()
            .flatten()
            .map(|(pixel, _)| *pixel)
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        for (pixel, _) in self.overlaps.iter_mut().flatten() {
            *pixel = numbers.partition_point(|number| *number < *pixel) as u32;
        }
        numbers
    }
}

fn zone_map(runs: Vec<Vec<[u32; 2]>>) -> Map {
    Map::Rows(Arc::new(move |row, out| {
        let mut start = 0;
        for &[end, zone] in &runs[row as usize] {
            out[std::mem::replace(&mut start, end as usize)..end as usize].fill(zone.into());
        }
        out[start..].fill(0.0);
    }))
}

/// A file's intervals as frames of the run.
struct ZonedFrames {
    grids: Arc<RainGrids>,
    /// Where the intervals meet, in the run's time.
    edges: Vec<f64>,
    overlaps: Vec<Overlap>,
}

impl ZonedFrames {
    /// `rates` are the pixels', in mm/h.
    fn frame(&self, interval: usize, rates: &[f64]) -> rain_grid::Frame {
        let mean = |overlap: &Overlap| {
            let add = |[sum, whole]: [f64; 2], &(pixel, weight): &(u32, u32)| {
                [
                    sum + rates[pixel as usize] * f64::from(weight),
                    whole + f64::from(weight),
                ]
            };
            let [sum, whole] = overlap.iter().fold([0.0; 2], add);
            MM_PER_HOUR * sum / whole.max(1.0)
        };
        let span = [self.edges[interval], self.edges[interval + 1]];
        (span, self.overlaps.iter().map(mean).collect())
    }

    fn read(self: &Arc<Self>, intervals: Range<usize>) -> rain_grid::Frames {
        let (own, reader) = (
            Arc::clone(self),
            RainReader::new(&self.grids, intervals.clone()),
        );
        Box::new(
            (intervals.zip(reader)).map(move |(interval, rates)| Ok(own.frame(interval, &rates?))),
        )
    }

    /// Faults do not matter in intervals that the run has no use for.
    fn has_rain(&self, intervals: Range<usize>) -> bool {
        let mut rates = RainReader::new(&self.grids, intervals).flatten().flatten();
        rates.any(|rate| rate > 0.0)
    }
}
