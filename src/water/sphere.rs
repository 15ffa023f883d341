//! The cells of a grid in degrees, whose size depends on their row.
//!
//! Places on such a grid are still counted in cells of the middle latitude's size. Only lengths, areas
//! and circles need what is here.

use std::f64::consts::PI;
use std::sync::Arc;

use marsilea_io::raster::{Crs, Frame};

use super::problem::Problem;
use super::runs::Run;

/// The Earth's, in radians a second.
const ROTATION: f64 = 7.292_115e-5;

#[derive(Clone, Debug)]
pub(crate) struct Sphere {
    /// The length of a cell's southern face in each row, and then of the last row's northern one.
    parallels: Arc<[f64]>,
    /// Each row's Δy.
    heights: Arc<[f64]>,
    /// In radians: the latitude of the south edge, and a cell's sides.
    south: f64,
    cell: [f64; 2],
    pub has_coriolis: bool,
}

impl Sphere {
    /// On the ellipsoid of a system in degrees, or on WGS 84 if there is no system.
    pub fn new(frame: &Frame, crs: &Crs) -> Self {
        let side = |axis: usize, row: f64| {
            let latitude = frame.origin[1] + row * frame.cell_size[1];
            let axes = crs.ground_axes([frame.origin[0], latitude]);
            axes.expect("degrees have a length").0[axis] * frame.cell_size[axis]
        };
        let (rows, radians) = (frame.cells[1], crs.unit.unwrap_or(1.0).to_radians());
        Self {
            parallels: (0..=rows).map(|row| side(0, row as f64)).collect(),
            heights: (0..rows).map(|row| side(1, row as f64 + 0.5)).collect(),
            south: frame.origin[1] * radians,
            cell: frame.cell_size.map(|side| side * radians),
            has_coriolis: false,
        }
    }

    /// How much longer a cell's northern face is than its southern, over the sum of the two.
    pub fn widening(&self, row: u32) -> f64 {
        let [south, north] = [0, 1].map(|next| self.parallels[row as usize + next]);
        (north - south) / (north + south)
    }

    /// The Coriolis parameter f, in a second.
    pub fn coriolis(&self, row: u32) -> f64 {
        f64::from(self.has_coriolis) * 2.0 * ROTATION * self.latitude(f64::from(row) + 0.5).sin()
    }

    /// Whether so many columns go all the way round.
    pub fn is_spanned_by(&self, columns: u32) -> bool {
        (2.0 * PI / self.cell[0] - f64::from(columns)).abs() < 0.01
    }

    /// How many columns a circle reaches east and west of its centre in a row, if it reaches that row.
    /// The centre is so many cells from the south edge, and the radius is along great circles.
    pub fn reach(&self, centre: f64, radius: f64, row: u32) -> Option<f64> {
        let [own, there] = [centre, f64::from(row) + 0.5].map(|at| self.latitude(at));
        let haversine = |angle: f64| (0.5 * angle).sin().powi(2);
        let at = row as usize;
        let meridian = self.heights[at] / self.cell[1];
        let parallel = self.parallels[at].midpoint(self.parallels[at + 1]) / self.cell[0];
        let left = haversine((radius / meridian).min(PI)) - haversine(there - own);
        let longitude = 2.0 * (left / (own.cos() * there.cos())).min(1.0).sqrt().asin();
        // The ellipsoid's parallels are a little longer than a sphere's with the same meridians.
        let shrinking = meridian * there.cos() / parallel;
        (left >= 0.0).then_some(longitude * shrinking / self.cell[0])
    }

    fn cell_size_in(&self, row: u32) -> [f64; 2] {
        let [south, north] = [0, 1].map(|next| self.parallels[row as usize + next]);
        [south.midpoint(north), self.heights[row as usize]]
    }

    fn latitude(&self, rows: f64) -> f64 {
        self.south + rows * self.cell[1]
    }
}

/// In m², of a cell in each row of a frame. `crs` is its system if that is in degrees, and otherwise a unit
/// of x and of y is so many `metres`.
pub(crate) fn cell_areas(frame: &Frame, crs: Option<&Crs>, metres: [f64; 2]) -> Vec<f64> {
    let (sphere, [dx, dy]) = (crs.map(|crs| Sphere::new(frame, crs)), frame.cell_size);
    let area = |row: u32| {
        let size = sphere.as_ref().map(|it| it.cell_size_in(row));
        let [width, height] = size.unwrap_or([dx * metres[0], dy * metres[1]]);
        width * height
    };
    (0..frame.cells[1] as u32).map(area).collect()
}

impl Problem {
    /// In metres on the ground.
    pub fn cell_size_in(&self, row: u32) -> [f64; 2] {
        (self.sphere.as_ref()).map_or(self.cell_size, |it| it.cell_size_in(row))
    }

    /// The length of a southern face in a row, which may be the one beyond the last.
    pub fn parallel(&self, row: u32) -> f64 {
        (self.sphere.as_ref()).map_or(self.cell_size[0], |it| it.parallels[row as usize])
    }

    /// The length of the southern (axis 1) or western face in a row.
    pub fn face_length(&self, axis: usize, row: u32) -> f64 {
        match axis {
            0 => self.cell_size_in(row)[1],
            _ => self.parallel(row),
        }
    }

    /// The least width and the least height of any cell.
    pub fn finest_cell_size(&self) -> [f64; 2] {
        let sizes = (0..self.sphere.as_ref().map_or(1, |_| self.cells[1]))
            .map(|row| self.cell_size_in(row));
        sizes.fold([f64::INFINITY; 2], |a, b| [a[0].min(b[0]), a[1].min(b[1])])
    }

    /// The area of a cell in a row, over `cell_area`.
    pub fn relative_area(&self, row: u32) -> f64 {
        let [width, height] = self.cell_size_in(row);
        width * height / self.cell_area()
    }

    /// In m².
    pub fn area_of(&self, runs: &[Run]) -> f64 {
        let cells = runs
            .iter()
            .map(|(row, columns)| columns.len() as f64 * self.relative_area(*row));
        cells.sum::<f64>() * self.cell_area()
    }
}
