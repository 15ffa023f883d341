//! The uplift that an earthquake's faults give each cell of a grid.
//!
//! Okada's formulas are slow, and there may be hundreds of faults and millions of cells. But the uplift
//! is smooth over any distance that is small beside that to the fault. So blocks of cells are quartered
//! until a fault is far from one, and it is then interpolated over that block from sixteen points.

mod okada;
mod rupture;

use std::sync::Arc;

use marsilea_io::raster::{Frame, nearest_longitude};

use self::okada::Rectangle;
pub(crate) use self::rupture::Rupture;
use self::rupture::{Nodes, Slip, SlippingBlock};
use super::Map;
use crate::Result;
use crate::grid::parallel_map;

/// The Earth's mean radius gives a degree so many metres, which is what catalogues of faults assume.
const DEGREE: f64 = 111_194.93;
/// A fault is far from a block at so many times the distance from its centre to its corners.
const FAR: f64 = 4.0;
/// Where a block is sampled, as shares of its side. These are Chebyshev's points.
const NODES: [f64; 4] = [0.0, 0.25, 0.75, 1.0];

/// Lengths are in metres, and angles in degrees.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    /// How far down the dip from the middle of its top edge `at` is, as a share of its width.
    pub reference: f64,
    /// In the grid's coordinates.
    pub at: [f64; 2],
    /// Of that point.
    pub depth: f64,
    pub length: f64,
    pub width: f64,
    /// Clockwise from the grid's y axis. The fault dips to its right.
    pub strike: f64,
    pub dip: f64,
    pub rake: f64,
    pub slip: f64,
    /// In pascals.
    pub rigidity: f64,
    /// When it starts to slip, and how long that takes, in seconds.
    pub start: f64,
    pub rise: f64,
}

/// What a unit of a grid's coordinates is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Units {
    Degrees(f64),
    Metres([f64; 2]),
}

/// A fault, made ready for many points.
struct Placed {
    rectangle: Rectangle,
    at: [f64; 2],
    strike: (f64, f64),
    /// Where `at` is in the rectangle's coordinates.
    offset: [f64; 2],
    units: Units,
    /// When it starts and stops.
    times: [f64; 2],
}

/// A square of cells, whose side is a power of two.
#[derive(Clone, Copy)]
struct Block {
    first: [usize; 2],
    side: usize,
}

/// The uplift of one of the blocks that the grid is first cut into, row by row.
struct Tile<'a> {
    grid: &'a Frame,
    whole: Block,
    values: Vec<f32>,
    /// Empty unless the faults have times. The whole comes first.
    blocks: Vec<SlippingBlock>,
}

/// The moment magnitude of some faults together.
pub(crate) fn magnitude(faults: &[Fault]) -> f64 {
    let moments = faults
        .iter()
        .map(|it| it.rigidity * it.length * it.width * it.slip.abs());
    (moments.sum::<f64>().log10() - 9.1) / 1.5
}

/// Gives the greatest movement of any cell too.
pub(crate) fn uplift(faults: &[Fault], grid: &Frame, units: Units) -> Result<(Map, f64)> {
    let (whole, greatest) = interpolated(faults, grid, units, false)?;
    Ok((whole.total, greatest))
}

/// Likewise for faults that slip after time 0.
pub(crate) fn rupture(faults: &[Fault], grid: &Frame, units: Units) -> Result<(Arc<Rupture>, f64)> {
    let (rupture, greatest) = interpolated(faults, grid, units, true)?;
    Ok((Arc::new(rupture), greatest))
}

fn interpolated(
    faults: &[Fault],
    grid: &Frame,
    units: Units,
    keeps_slips: bool,
) -> Result<(Rupture, f64)> {
    let placed = Vec::from_iter(faults.iter().map(|fault| Placed::new(fault, units)));
    let side = (grid.len() / 256)
        .isqrt()
        .next_power_of_two()
        .clamp(16, 256);
    let [across, up] = grid.cells.map(|cells| cells.div_ceil(side));
    let tiles = parallel_map(0..across * up, |number| {
        let first = [number % across * side, number / across * side];
        let (whole, values) = (Block { first, side }, vec![0.0; side * side]);
        let mut tile = Tile {
            grid,
            whole,
            values,
            blocks: Vec::from_iter(keeps_slips.then(SlippingBlock::default)),
        };
        tile.add(&Vec::from_iter(&placed), whole, 0);
        Ok((tile.values, tile.blocks))
    })?;
    let (tiles, mut trees): (Vec<_>, Vec<_>) = tiles.into_iter().unzip();
    trees.retain(|tree| !tree.is_empty());
    let greatest = (tiles.iter().flatten()).fold(0.0_f32, |greatest, it| greatest.max(it.abs()));
    let fill = move |row: u32, out: &mut [f64]| {
        let (tiles, first) = (
            &tiles[row as usize / side * across..],
            row as usize % side * side,
        );
        for (out, tile) in out.chunks_mut(side).zip(tiles) {
            (out.iter_mut().zip(&tile[first..])).for_each(|(out, value)| *out = f64::from(*value));
        }
    };
    let (times, total) = (placed.iter().map(|it| it.times), Map::Rows(Arc::new(fill)));
    let rupture = Rupture::new([side, across], trees, times.collect(), total);
    Ok((rupture, greatest.into()))
}

impl Fault {
    /// Whether any of its slip comes after time 0.
    pub fn has_times(&self) -> bool {
        self.start + self.rise > 0.0
    }
}

impl Placed {
    fn new(fault: &Fault, units: Units) -> Self {
        let [strike, dip, rake] =
            [fault.strike, fault.dip, fault.rake].map(|it| it.to_radians().sin_cos());
        let down_dip = (1.0 - fault.reference) * fault.width;
        Self {
            rectangle: Rectangle {
                length: fault.length,
                width: fault.width,
                depth: fault.depth + down_dip * dip.0,
                dip,
                slip: [fault.slip * rake.1, fault.slip * rake.0],
            },
            at: fault.at,
            strike,
            offset: [0.5 * fault.length, down_dip * dip.1],
            units,
            times: [fault.start, fault.start + fault.rise],
        }
    }

    /// A point of the grid, in the rectangle's coordinates.
    fn local(&self, point: [f64; 2]) -> [f64; 2] {
        let [x, y] = [0, 1].map(|axis| point[axis] - self.at[axis]);
        let [east, north] = match self.units {
            Units::Metres(metres) => [x * metres[0], y * metres[1]],
            Units::Degrees(unit) => {
                let longitude = nearest_longitude(x * unit, 0.0, 360.0);
                [
                    DEGREE * longitude * (point[1] * unit).to_radians().cos(),
                    DEGREE * y * unit,
                ]
            }
        };
        let (sine, cosine) = self.strike;
        [
            self.offset[0] + east * sine + north * cosine,
            self.offset[1] - east * cosine + north * sine,
        ]
    }

    fn is_far(&self, centre: [f64; 2], size: [f64; 2]) -> bool {
        let metres = match self.units {
            Units::Metres(metres) => metres,
            Units::Degrees(unit) => [DEGREE * unit; 2],
        };
        let radius = 0.5 * (size[0] * metres[0]).hypot(size[1] * metres[1]);
        self.rectangle.distance(self.local(centre)) > FAR * radius
    }
}

impl Tile<'_> {
    /// `number` is the block's place in `blocks`.
    fn add(&mut self, faults: &[&Placed], block: Block, number: usize) {
        let (grid, Block { first, side }) = (self.grid, block);
        if faults.is_empty() || first[0] >= grid.cells[0] || first[1] >= grid.cells[1] {
            return;
        }
        let size = grid.cell_size.map(|length| length * (side - 1) as f64);
        let point =
            |shares: [f64; 2]| [0, 1].map(|k| grid.centre(k, first[k]) + shares[k] * size[k]);
        let keeps_slips = !self.blocks.is_empty();
        let mut sampled = |faults: &[&Placed], shares: [f64; 4]| {
            let (mut total, mut slips) = (Nodes::default(), Vec::new());
            for fault in faults {
                let at = |point| fault.rectangle.uplift(fault.local(point));
                let own = shares.map(|y| shares.map(|x| at(point([x, y]))));
                let pairs = total.as_flattened_mut().iter_mut().zip(own.as_flattened());
                pairs.for_each(|(total, own)| *total += own);
                slips.extend(keeps_slips.then(|| Slip::new(fault.times, &own)));
            }
            if keeps_slips {
                self.blocks[number].slips = rupture::gathered(slips);
            }
            total
        };
        if side == 4 {
            let values = sampled(faults, [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0]);
            return self.add_rows(block, |row, column| values[row][column]);
        }
        let (far, near): (Vec<&Placed>, Vec<&Placed>) = faults
            .iter()
            .copied()
            .partition(|it| it.is_far(point([0.5; 2]), size));
        if !far.is_empty() {
            let nodes = sampled(&far, NODES);
            let weights =
                Vec::from_iter((0..side).map(|at| lagrange(at as f64 / (side - 1) as f64)));
            let columns = Vec::from_iter(
                weights
                    .iter()
                    .map(|weights| nodes.map(|row| dot(row, *weights))),
            );
            self.add_rows(block, |row, column| dot(columns[column], weights[row]));
        }
        let (side, quarters) = (side / 2, self.blocks.len());
        if keeps_slips && !near.is_empty() {
            self.blocks[number].quarters = quarters;
            self.blocks.resize(quarters + 4, SlippingBlock::default());
        }
        let corners = [[0, 0], [side, 0], [0, side], [side, side]];
        for ([i, j], number) in corners.into_iter().zip(quarters..) {
            let first = [first[0] + i, first[1] + j];
            self.add(&near, Block { first, side }, number);
        }
    }

    /// `value` takes a row and a column of the block.
    fn add_rows(&mut self, block: Block, value: impl Fn(usize, usize) -> f64) {
        let [west, south] = [0, 1].map(|axis| block.first[axis] - self.whole.first[axis]);
        let rows = self.values.chunks_mut(self.whole.side).skip(south);
        for (row, values) in rows.take(block.side).enumerate() {
            for (column, sum) in values[west..][..block.side].iter_mut().enumerate() {
                *sum += value(row, column) as f32;
            }
        }
    }
}

/// The weight of each of `NODES` in the cubic through them.
fn lagrange(at: f64) -> [f64; 4] {
    NODES.map(|node| {
        let others = NODES.into_iter().filter(|other| *other != node);
        others.map(|other| (at - other) / (node - other)).product()
    })
}

fn dot(a: [f64; 4], b: [f64; 4]) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHILE: Fault = Fault {
        reference: 0.0,
        at: [-72.668, -35.826],
        depth: 35e3,
        length: 450e3,
        width: 100e3,
        strike: 16.0,
        dip: 14.0,
        rake: 104.0,
        slip: 15.0,
        rigidity: 4e10,
        start: 0.0,
        rise: 0.0,
    };

    /// The values are from a separate program of the same formulas.
    #[test]
    fn a_catalogued_fault_has_its_uplift_in_either_convention_of_longitude() {
        for west in [-73.25, 286.75] {
            let grid = Frame {
                cells: [4, 1],
                origin: [west, -36.25],
                cell_size: [0.5; 2],
            };
            let found = uplift(&[CHILE], &grid, Units::Degrees(1.0))
                .unwrap()
                .0
                .row(4, 0);
            let mut pairs = found.iter().zip([2.918, 4.545, 0.599, -2.367]);
            assert!(
                pairs.all(|(found, known)| (found - known).abs() < 2e-3),
                "{found:?}"
            );
        }
        assert!((magnitude(&[CHILE]) - 8.888).abs() < 1e-3);
    }

    #[test]
    fn interpolation_keeps_every_cell_within_a_thousandth_of_the_peak() {
        let mut random = fastrand::Rng::with_seed(24);
        let grid = Frame {
            cells: [171, 133],
            origin: [0.0; 2],
            cell_size: [3e3, 4e3],
        };
        for trial in 0..8 {
            let mut draw = |from: f64, to: f64| from + (to - from) * random.f64();
            let fault = Fault {
                at: [draw(1e5, 4e5), draw(1e5, 4e5)],
                depth: draw(0.0, 3e4) * f64::from(trial % 3),
                length: draw(2e4, 3e5),
                width: draw(1e4, 1e5),
                strike: draw(0.0, 360.0),
                dip: draw(5.0, 100.0).min(90.0),
                rake: draw(-180.0, 180.0),
                ..CHILE
            };
            let units = Units::Metres([1.0; 2]);
            let ((map, peak), exact) = (
                uplift(&[fault], &grid, units).unwrap(),
                Placed::new(&fault, units),
            );
            for row in 0..133 {
                for (column, found) in map.row(171, row).into_iter().enumerate() {
                    let point = [grid.centre(0, column), grid.centre(1, row as usize)];
                    let error = found - exact.rectangle.uplift(exact.local(point));
                    assert!(error.abs() < 1e-3 * peak, "{fault:?}: {error} of {peak}");
                }
            }
        }
    }
}
