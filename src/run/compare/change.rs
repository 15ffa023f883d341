//! The change from one flood to another, on the finer of their grids.

use marsilea_io::image::Rgb;
use marsilea_io::raster::{BandLabel, Frame, Legend};
use marsilea_io::results::Claim;
use serde::Serialize;

use super::drawing::draw;
use super::side::{Side, Water};
use crate::water::picture::STILL_SIZE;
use crate::water::report::MapFigure;
use crate::water::results::CHANGE_MAPS;
use crate::water::results::derived::{DerivedFiles, NewMap, band_of, write_maps, write_style};
use crate::{Error, Result};

pub(super) const PICTURE: &str = "change.png";
/// In metres, either way. They are fixed, so that two comparisons can be told by their colours.
const BOUNDS: [f64; 5] = [0.01, 0.05, 0.1, 0.3, 1.0];
const NEWLY_DRY: Rgb = [27, 120, 55];
const NEWLY_WET: Rgb = [200, 30, 200];
const UNCHANGED: Rgb = [160, 165, 170];

/// Areas are in m².
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Change {
    /// Of the grid that the maps are on.
    cells: [usize; 2],
    /// Where both results have ground.
    pub area: f64,
    pub wet_in_both: f64,
    pub newly_wet: f64,
    pub newly_dry: f64,
    /// By more than a centimetre.
    pub raised: f64,
    pub lowered: f64,
    /// Of the level, over the land that is wet in both.
    pub mean: Option<f64>,
    pub rms: Option<f64>,
    pub greatest_rise: Option<Extreme>,
    pub greatest_fall: Option<Extreme>,
    #[serde(skip)]
    sums: [f64; 2],
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Extreme {
    /// Never negative.
    pub value: f64,
    pub at: [f64; 2],
}

pub(super) fn name_files(files: &mut DerivedFiles, are_written: bool) {
    CHANGE_MAPS
        .iter()
        .for_each(|(stem, ..)| files.add_map(stem, are_written));
    files.add(PICTURE, are_written);
}

pub(super) fn compare(
    sides: [&Side; 2],
    wet_depth: f64,
    claim: Option<&mut Claim>,
) -> Result<(Change, Option<MapFigure>)> {
    let [a, b] = sides;
    let [finer, other] = match b.cell_area() < a.cell_area() * (1.0 - 1e-6) {
        true => [b, a],
        false => [a, b],
    };
    let apart = || {
        Error::input(
            &b.name,
            None,
            format!("it has no ground in common with {}", a.name),
        )
    };
    let grid = overlap(&finer.depth.frame, &other.depth.frame).ok_or_else(apart)?;
    let maps = CHANGE_MAPS.map(|(stem, name, unit)| NewMap {
        stem: stem.to_owned(),
        label: BandLabel { name, unit },
        crs: finer.depth.crs.horizontal(),
    });
    let make = |rows| {
        let band = band_of(&grid, &rows);
        let water = [a.water_on(&band, wet_depth)?, b.water_on(&band, wet_depth)?];
        Ok(in_band(&band, &water, &finer.cell_areas(&band)))
    };
    let mut change = Change::default();
    let add = |band| change.add(&band);
    let written = write_maps(claim.as_deref(), &grid, &maps, STILL_SIZE, make, add)?;
    if change.area == 0.0 {
        return Err(apart());
    }
    let [sum, squares] = change.sums.map(|sum| sum / change.wet_in_both);
    let if_wet = |figure| (change.wet_in_both > 0.0).then_some(figure);
    (change.cells, change.mean, change.rms) = (grid.cells, if_wet(sum), if_wet(squares.sqrt()));

    let Some(claim) = claim else {
        return Ok((change, None));
    };
    let (heights, mut states) = (height_legend(), wet_dry_legend());
    for (map, legend) in maps.iter().zip([&heights, &heights, &states]) {
        write_style(claim, &map.stem, legend)?;
    }
    // The change in level shows through where both are wet.
    states.0[1].is_clear = true;
    let layers = [
        (&written[0].samples, &heights),
        (&written[2].samples, &states),
    ];
    let title = ["B less A", "highest level"];
    Ok((
        change,
        Some(draw(&claim.path(PICTURE), title, (finer, &grid), &layers)?),
    ))
}

/// The cells of a grid whose centres another covers.
fn overlap(grid: &Frame, other: &Frame) -> Option<Frame> {
    let mut part = *grid;
    for axis in [0, 1] {
        let count_before = |edge: usize| {
            let place = (other.edges()[edge] - grid.origin[axis]) / grid.cell_size[axis];
            (place.round() as usize).min(grid.cells[axis])
        };
        let first = count_before(axis);
        part.cells[axis] = count_before(axis + 2) - first;
        part.origin[axis] += first as f64 * grid.cell_size[axis];
    }
    (part.len() > 0).then_some(part)
}

/// The values of each of `CHANGE_MAPS`, and the band's share of the figures.
fn in_band(band: &Frame, [a, b]: &[Water; 2], areas: &[f64]) -> (Vec<Vec<f32>>, Change) {
    let [mut levels, mut depths, mut states] = CHANGE_MAPS.map(|_| vec![f32::NAN; band.len()]);
    let mut change = Change::default();
    for cell in (0..band.len()).filter(|&at| !(a.depths[at] + b.depths[at]).is_nan()) {
        let cell_area = areas[cell / band.cells[0]];
        change.area += cell_area;
        let (state, area) = match [a, b].map(|water| !water.levels[cell].is_nan()) {
            [false, false] => continue,
            [true, false] => (-1.0, &mut change.newly_dry),
            [true, true] => (0.0, &mut change.wet_in_both),
            [false, true] => (1.0, &mut change.newly_wet),
        };
        *area += cell_area;
        (states[cell], depths[cell]) = (state, b.depths[cell] - a.depths[cell]);
        levels[cell] = b.levels[cell] - a.levels[cell];
        if state == 0.0 {
            let [i, j] = [cell % band.cells[0], cell / band.cells[0]];
            let at = [band.centre(0, i), band.centre(1, j)];
            change.add_cell(levels[cell].into(), at, cell_area);
        }
    }
    (vec![levels, depths, states], change)
}

impl Change {
    fn add_cell(&mut self, rise: f64, at: [f64; 2], cell_area: f64) {
        self.sums[0] += cell_area * rise;
        self.sums[1] += cell_area * rise * rise;
        let (area, greatest) = match rise > 0.0 {
            true => (&mut self.raised, &mut self.greatest_rise),
            false => (&mut self.lowered, &mut self.greatest_fall),
        };
        let value = rise.abs();
        if value > BOUNDS[0] {
            *area += cell_area;
        }
        keep_greater(greatest, Some(Extreme { value, at }));
    }

    fn add(&mut self, band: &Self) {
        self.area += band.area;
        self.wet_in_both += band.wet_in_both;
        self.newly_wet += band.newly_wet;
        self.newly_dry += band.newly_dry;
        self.raised += band.raised;
        self.lowered += band.lowered;
        self.sums = [0, 1].map(|power| self.sums[power] + band.sums[power]);
        keep_greater(&mut self.greatest_rise, band.greatest_rise);
        keep_greater(&mut self.greatest_fall, band.greatest_fall);
    }
}

fn keep_greater(kept: &mut Option<Extreme>, other: Option<Extreme>) {
    let value = |extreme: Option<Extreme>| extreme.map_or(0.0, |it| it.value);
    if value(other) > value(*kept) {
        *kept = other;
    }
}

/// Blue for a fall, and red for a rise.
fn height_legend() -> Legend {
    let one_way = |word: &'static str, gradient: colorous::Gradient| {
        (0..BOUNDS.len()).map(move |at| {
            let (inner, outer) = (BOUNDS[at], BOUNDS.get(at + 1).copied());
            let label = match outer {
                Some(outer) => format!("{inner} to {outer} m {word}"),
                None => format!("over {inner} m {word}"),
            };
            let colour = gradient.eval_continuous(0.25 + 0.18 * at as f64);
            (
                inner,
                outer.unwrap_or(f64::INFINITY),
                colour.into_array(),
                label,
            )
        })
    };
    let falls = one_way("lower", colorous::BLUES).rev();
    let falls = falls.map(|(inner, _, colour, label)| (-inner, colour, label));
    let none = (BOUNDS[0], UNCHANGED, format!("within {} m", BOUNDS[0]));
    let rises = one_way("higher", colorous::YELLOW_ORANGE_RED);
    let rises = rises.map(|(_, outer, colour, label)| (outer, colour, label));
    Legend::of_classes(falls.chain([none]).chain(rises))
}

fn wet_dry_legend() -> Legend {
    let states = [
        (NEWLY_DRY, "newly dry"),
        (UNCHANGED, "wet in both"),
        (NEWLY_WET, "newly wet"),
    ];
    Legend::of_codes(-1, states)
}
