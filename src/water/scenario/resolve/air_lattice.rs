//! From the pixels of a file of wind or pressure to the nodes of a lattice on the grid.
//!
//! Values are interpolated by cubics (Keys 1981), whose slopes are continuous. Straight lines would give
//! the pressure a gradient that jumps from pixel to pixel, and the water would show their edges.

use marsilea_io::raster::{Frame, Reprojection, nearest_longitude};
use rayon::prelude::*;

use crate::water::weather::Lattice;

/// Along a pixel's side, unless the cells are larger than that allows.
const NODES_A_PIXEL: f64 = 4.0;
/// Along a side of the grid, so that a projection's turning is followed.
const FEWEST_INTERVALS: u32 = 16;
const MOST_NODES: usize = 1 << 21;

/// Where a lattice's nodes lie among a window's pixels.
pub(super) struct Sampling {
    pub lattice: Lattice,
    pixels: [usize; 2],
    /// The columns in a whole turn, if the window goes round the globe.
    period: Option<usize>,
    /// In pixels from the centre of the first.
    places: Vec<[f32; 2]>,
}

/// The coarsest that a grid may have.
pub(super) fn coarse_lattice(grid: &Frame) -> Lattice {
    let cells = grid.cells.map(|count| count as u32);
    Lattice::new(cells, cells.map(|count| count.div_ceil(FEWEST_INTERVALS)))
}

/// What a function gives at each node's point, in the grid's coordinates.
pub(super) fn at_nodes<T: Send>(
    lattice: Lattice,
    grid: &Frame,
    value: impl Fn([f64; 2]) -> T + Sync,
) -> Vec<T> {
    let nodes = (0..lattice.len()).into_par_iter();
    (nodes.map(|node| value(point_at(grid, lattice.place(node))))).collect()
}

fn point_at(grid: &Frame, cells: [f64; 2]) -> [f64; 2] {
    [0, 1].map(|axis| grid.origin[axis] + cells[axis] * grid.cell_size[axis])
}

impl Sampling {
    /// `turn` is a whole one in the window's longitudes, or 0 on a map. It fails with a point of the grid
    /// that the window does not reach.
    pub fn new(
        window: &Frame,
        turn: f64,
        reprojection: Option<&Reprojection>,
        grid: &Frame,
    ) -> Result<Self, [f64; 2]> {
        let [west, _, east, _] = window.edges();
        let place = |point: [f64; 2]| {
            let [x, y] = reprojection.map_or(point, |it| it.in_raster(point));
            let point = [nearest_longitude(x, west.midpoint(east), turn), y];
            [0, 1].map(|axis| (point[axis] - window.origin[axis]) / window.cell_size[axis] - 0.5)
        };
        let (coarse, cells) = (coarse_lattice(grid), grid.cells.map(|count| count as f64));
        let points = (0..coarse.len()).map(|node| {
            let own = coarse.place(node);
            point_at(grid, [0, 1].map(|axis| own[axis].min(cells[axis])))
        });
        let reaches =
            |axis: usize, at: f64| (-0.501..window.cells[axis] as f64 - 0.499).contains(&at);
        let is_beyond = |point: &[f64; 2]| !(0..2).all(|axis| reaches(axis, place(*point)[axis]));
        points.clone().find(is_beyond).map_or(Ok(()), Err)?;

        let columns = turn / window.cell_size[0];
        let mut spacing = [0, 1].map(|axis| {
            let pixels_a_cell = |point: [f64; 2]| {
                let mut next = point;
                next[axis] += grid.cell_size[axis];
                let [from, to] = [point, next].map(place);
                nearest_longitude(to[0] - from[0], 0.0, columns).hypot(to[1] - from[1])
            };
            let most = points.clone().map(pixels_a_cell).fold(0.0, f64::max);
            (((NODES_A_PIXEL * most).recip() + 1e-6) as u32).clamp(1, coarse.spacing[axis])
        });
        let cells = cells.map(|count| count as u32);
        while Lattice::new(cells, spacing).len() > MOST_NODES {
            spacing = spacing.map(|cells| cells + 1);
        }
        let (lattice, period) = (Lattice::new(cells, spacing), columns.round());
        let wraps =
            (columns - period).abs() < 0.05 && (1.0..=window.cells[0] as f64).contains(&period);
        Ok(Self {
            lattice,
            pixels: window.cells,
            period: wraps.then_some(period as usize),
            places: at_nodes(lattice, grid, |point| place(point).map(|at| at as f32)),
        })
    }

    /// Four columns or rows round a place, each with its weight. Beyond the outermost centres, the values
    /// go on in a straight line.
    fn stencil(&self, axis: usize, place: f32) -> [(usize, f64); 4] {
        let (place, last) = (f64::from(place), self.pixels[axis] as i64 - 1);
        let period = self.period.filter(|_| axis == 0);
        let second = match period {
            Some(_) => place.floor() as i64,
            None => (place.floor() as i64).min(last - 1).max(0),
        };
        let t = place - second as f64;
        let mut weights = match (0.0..=1.0).contains(&t) {
            true => [
                -0.5 * t * (1.0 - t) * (1.0 - t),
                1.0 + t * t * (1.5 * t - 2.5),
                t * (0.5 + t * (2.0 - 1.5 * t)),
                -0.5 * t * t * (1.0 - t),
            ],
            false => [0.0, 1.0 - t, t, 0.0],
        };
        for (is_beyond, [outer, near, far]) in
            [(second == 0, [0, 1, 2]), (second + 2 > last, [3, 2, 1])]
        {
            if is_beyond && period.is_none() {
                let weight = std::mem::take(&mut weights[outer]);
                (weights[near], weights[far]) =
                    (weights[near] + 2.0 * weight, weights[far] - weight);
            }
        }
        std::array::from_fn(|at| {
            let index = second + at as i64 - 1;
            let index = period.map_or(index.clamp(0, last), |it| index.rem_euclid(it as i64));
            (index as usize, weights[at])
        })
    }

    /// The numbers of the pixels that any node takes in, in order.
    pub fn needed(&self) -> Vec<u32> {
        let mut is_needed = vec![false; self.pixels[0] * self.pixels[1]];
        for [x, y] in &self.places {
            let columns = self.stencil(0, *x);
            for (row, _) in self.stencil(1, *y) {
                (columns.iter())
                    .for_each(|(column, _)| is_needed[row * self.pixels[0] + column] = true);
            }
        }
        (0..)
            .zip(is_needed)
            .filter_map(|(at, is_needed)| is_needed.then_some(at))
            .collect()
    }

    /// From the window's values to the nodes'.
    pub fn resampled(&self, pixels: &[f32]) -> Vec<f64> {
        let at = |[x, y]: &[f32; 2]| {
            let columns = self.stencil(0, *x);
            let in_row = |(row, weight): (usize, f64)| {
                let row = &pixels[row * self.pixels[0]..];
                let terms = columns.map(|(column, weight)| weight * f64::from(row[column]));
                weight * terms.iter().sum::<f64>()
            };
            self.stencil(1, *y).map(in_row).iter().sum()
        };
        self.places.par_iter().map(at).collect()
    }
}

#[test]
fn a_smooth_field_is_kept_up_to_a_file_s_edges_and_across_its_seam() {
    let field = |[x, y]: [f64; 2]| (3.0 * x).to_radians().sin() + 0.02 * y;
    let window = Frame {
        cells: [120, 20],
        origin: [-1.5, 0.0],
        cell_size: [3.0; 2],
    };
    let centre = |at: usize| [window.centre(0, at % 120), window.centre(1, at / 120)];
    let pixels = Vec::from_iter((0..window.len()).map(|at| field(centre(at)) as f32));
    let grid = Frame {
        cells: [1440, 240],
        origin: [-180.0, 0.0],
        cell_size: [0.25; 2],
    };
    let sampling = Sampling::new(&window, 360.0, None, &grid).unwrap();
    assert_eq!(sampling.lattice.spacing, [3, 3]);
    let exact = at_nodes(sampling.lattice, &grid, field);
    // Straight lines between the pixels would be 3e-3 out.
    let mut pairs = sampling.resampled(&pixels).into_iter().zip(exact);
    assert!(pairs.all(|(found, exact)| (found - exact).abs() < 1e-4));
    let further = Frame {
        origin: [-180.0, 1.0],
        ..grid
    };
    assert_eq!(
        Sampling::new(&window, 360.0, None, &further).err(),
        Some([-180.0, 61.0])
    );
}
