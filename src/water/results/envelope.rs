//! The envelope of a set of events: the worst of each map, and which event gave it. It is made from
//! the events' files, by bands of rows and one event at a time.

use std::ops::Range;
use std::path::{Path, PathBuf};

use marsilea_io::atomic;
use marsilea_io::background::concurrently;
use marsilea_io::image::distinct_colour;
use marsilea_io::raster::{BandLabel, Crs, Frame, Legend};
use marsilea_io::results::Claim;
use marsilea_io::table::cell;

use super::derived::{
    DerivedFiles, NewMap, bands_of, open_map, read_rows, write_maps, write_style,
};
use super::file_set::{MAPS, Map, OUTLINE, OUTLINE_STYLE, PICTURE};
use super::maps;
use crate::Result;
use crate::grid::parallel_in_order;
use crate::water::description::ExtraMap;
use crate::water::picture::{Flood, SMALL_SIZE, Scene};
use crate::water::report::{Maps, SmallMap};
use crate::water::runs::{Run, runs_where};
use crate::water::{Field, Scenario};

/// The number that stands for each event in the maps.
const EVENTS: &str = "events.csv";
const DEPTH: &str = "max_depth.tif";
const EVENT: BandLabel = BandLabel {
    name: "governing event",
    unit: "",
};

/// The maps that all the events so far have on one grid.
#[derive(Default)]
pub(crate) struct Envelope {
    /// The first event's.
    grid: Option<(Frame, Crs)>,
    maps: Vec<&'static Map>,
    has_outline: bool,
}

impl Envelope {
    /// Gives a warning if this event is the reason that there will be no maps.
    pub fn add(&mut self, event: &Scenario) -> Option<String> {
        let site = &event.site;
        let has = |map: &&Map| map.is_in(&event.description);
        let has_outline = event.description.output.has_extra(ExtraMap::Outline);
        self.has_outline = has_outline && (self.has_outline || self.grid.is_none());
        let Some((frame, crs)) = &self.grid else {
            self.grid = Some((site.frame, site.crs.clone()));
            self.maps = MAPS.iter().filter(has).collect();
            return None;
        };
        self.maps.retain(has);
        if self.maps.is_empty() || *frame == site.frame && crs.is_defined_as(&site.crs) {
            return None;
        }
        self.maps.clear();
        Some(format!(
            "{}: the events are not all on one grid, so their envelope has no maps; choose those of \
             one grid with `--event`, or use `marsilea compare`",
            event.name
        ))
    }

    pub fn files(&self) -> DerivedFiles {
        let mut files = DerivedFiles::new("results");
        for map in &MAPS {
            let is_written = self.maps.iter().any(|it| it.file == map.file);
            stems(map)
                .iter()
                .for_each(|it| files.add_map(it, is_written));
        }
        files.add(PICTURE, !self.maps.is_empty());
        for name in [OUTLINE, OUTLINE_STYLE] {
            files.add(name, self.has_outline && !self.maps.is_empty());
        }
        files.add(EVENTS, true);
        files
    }

    pub fn file_names(&self) -> Vec<String> {
        self.maps.iter().map(|map| map.file.to_owned()).collect()
    }

    /// Each event has the folder of its name in `out`, and each of its nests one in that. The claim must have begun. It gives what a
    /// report shows.
    pub fn write(
        &self,
        claim: &mut Claim,
        out: &Path,
        events: &[&str],
        first: &Scenario,
    ) -> Result<Maps> {
        write_numbers(&claim.path(EVENTS), events)?;
        if self.maps.is_empty() {
            return Ok(Maps::default());
        }
        let folder = |event: &&str| out.join(event).join(first.problem.nest_name());
        let (folders, mut written) = (Vec::from_iter(events.iter().map(folder)), Vec::new());
        for map in &self.maps {
            let own = open_map(&folders[0].join(map.file))?;
            let [stem, event_stem] = stems(map);
            let pair = [
                (stem, map.label, own.crs.clone()),
                (event_stem, EVENT, own.crs.horizontal()),
            ];
            let pair = pair.map(|(stem, label, crs)| NewMap { stem, label, crs });
            let make = |rows| Ok((worst(map, &folders, &own.frame, rows)?, ()));
            written.push(write_maps(
                Some(claim),
                &own.frame,
                &pair,
                SMALL_SIZE,
                make,
                drop,
            )?);
        }
        let scene = Scene::of_envelope(first);
        let (flood, flooded) = flood_of(claim, &scene, first, self.has_outline)?;
        if self.has_outline {
            concurrently(maps::outline_jobs(claim, flooded, first)?)?;
        }
        let colours = (0..).map(distinct_colour);
        let governing = Legend::of_codes(1, colours.zip(events));
        let mut small = Vec::new();
        for (map, pair) in self.maps.iter().zip(written) {
            let [stem, event_stem] = stems(map);
            let legend = maps::style(map, pair[0].range, &flood, first).legend();
            write_style(claim, &stem, &legend)?;
            write_style(claim, &event_stem, &governing)?;
            let shown = |title, at: usize, legend| SmallMap {
                field: map.field,
                title,
                samples: pair[at].samples.clone(),
                legend,
            };
            if map.field == Field::MaxDepth {
                small.push(SmallMap {
                    field: Field::Depth,
                    ..shown("event of the greatest depth", 1, governing.clone())
                });
            }
            small.push(shown(map.label.name, 0, legend));
        }
        let small = first.description.output.has_report().then_some(small);
        Maps::draw(first, (&scene, &flood), &claim.path(PICTURE), small)
    }
}

/// Those of a map's envelope, and of the events that govern it.
fn stems(map: &Map) -> [String; 2] {
    let stem = map.file.trim_end_matches(".tif");
    [stem.to_owned(), format!("{stem}_event")]
}

/// The worst value in each cell of some rows, and the number of the first event to have it. No event
/// governs a cell that water never reached.
fn worst(map: &Map, folders: &[PathBuf], frame: &Frame, rows: Range<u32>) -> Result<Vec<Vec<f32>>> {
    let is_dry_at_zero = !matches!(
        map.field,
        Field::ArrivalTime | Field::MaxLevel | Field::WaveHeight
    );
    let nothing = || vec![f32::NAN; frame.cells[0] * rows.len()];
    let (mut kept, mut governing, mut worst) = (nothing(), nothing(), nothing());
    for (number, folder) in (1..).zip(folders) {
        // It is opened for each band, since a set may have more events than a process has files.
        let read = |file| read_rows(&open_map(&folder.join(file))?, &rows);
        let values = read(map.file)?;
        let severities = match map.field {
            Field::ArrivalTime | Field::WaveArrival => values.iter().map(|time| -time).collect(),
            Field::Displacement => values.iter().map(|uplift| uplift.abs()).collect(),
            // No time of peak is worse than another, so it is that of the deepest water.
            Field::PeakTime => read(DEPTH)?,
            _ => values.clone(),
        };
        for (cell, severity) in severities.into_iter().enumerate() {
            if severity > worst[cell] || worst[cell].is_nan() && !severity.is_nan() {
                (worst[cell], kept[cell]) = (severity, values[cell]);
                let is_wet = !kept[cell].is_nan() && (severity != 0.0 || !is_dry_at_zero);
                governing[cell] = if is_wet { number as f32 } else { f32::NAN };
            }
        }
    }
    Ok(vec![kept, governing])
}

/// What the picture needs, from the maps that have just been written, and the cells that were flooded
/// if it `is_outlined`.
fn flood_of(
    claim: &Claim,
    scene: &Scene,
    scenario: &Scenario,
    is_outlined: bool,
) -> Result<(Flood, Vec<Run>)> {
    let depth = open_map(&claim.path(DEPTH))?;
    let arrival = open_map(&claim.path("arrival_time.tif"))?;
    let width = scenario.cells()[0];
    let sum = |rows: Range<u32>| {
        let both = [read_rows(&depth, &rows)?, read_rows(&arrival, &rows)?];
        let (mut sums, mut flooded) = (scene.flood_sums(rows.clone()), Vec::new());
        for (at, row) in rows.enumerate() {
            let own = |all: &Vec<f32>| -> Vec<f64> {
                let values = &all[at * width as usize..][..width as usize];
                values.iter().copied().map(f64::from).collect()
            };
            let ([depths, arrivals], beds) = (both.each_ref().map(own), &scenario.problem.bed);
            scene.add_flood_row(&mut sums, row, [&beds.row(width, row), &depths, &arrivals]);
            if is_outlined {
                let runs = runs_where(&arrivals, |time| !time.is_nan()).into_iter();
                flooded.extend(runs.map(|columns| (row, columns)));
            }
        }
        Ok((sums, flooded))
    };
    let (mut sums, mut flooded) = (scene.flood_sums(0..1), Vec::new());
    parallel_in_order(bands_of(&depth.frame).into_iter(), sum, |band| {
        sums.extend(&band.0);
        flooded.extend(band.1);
        Ok(())
    })?;
    Ok((scene.flood(sums), flooded))
}

fn write_numbers(path: &Path, events: &[&str]) -> Result<()> {
    let rows = (1..).zip(events);
    let rows: String = (rows.map(|(number, name)| format!("{number},{}\n", cell(name)))).collect();
    atomic::write(path, format!("number,event\n{rows}").as_bytes())
}
