//! Where the grid lies, in the terrain's own coordinates.

use marsilea_io::raster::{Crs, Frame, nearest_longitude};
use marsilea_io::text::rounded;

use super::description::Grid;
use super::limits::{CELL, MAX_CELLS, SIDE};

/// A part of a cell that is taken for rounding in a typed coordinate.
const SLACK: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub frame: Frame,
    pub crs: Crs,
    /// The metres in a unit of x and of y.
    pub metres: [f64; 2],
    /// The degrees in a unit, if x and y are longitude and latitude.
    pub degrees: Option<f64>,
}

impl Site {
    /// In metres.
    pub fn cell_size(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.frame.cell_size[axis] * self.metres[axis])
    }

    /// A point's distances from the south-west corner in metres, which is how the solver has it.
    pub fn place(&self, point: [f64; 2]) -> [f64; 2] {
        self.place_with(point, point[0])
    }

    /// Longitudes may count from 0 or from -180. The point is moved by the whole turns that bring the
    /// `longitude` of its shape nearest to the grid.
    pub fn place_with(&self, mut point: [f64; 2], longitude: f64) -> [f64; 2] {
        if let Some(turn) = self.degrees.map(|unit| 360.0 / unit) {
            let [west, _, east, _] = self.frame.edges();
            point[0] += nearest_longitude(longitude, west.midpoint(east), turn) - longitude;
        }
        [0, 1].map(|axis| (point[axis] - self.frame.origin[axis]) * self.metres[axis])
    }

    /// The inverse of `place`.
    pub fn point(&self, place: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.frame.origin[axis] + place[axis] / self.metres[axis])
    }

    /// The point at a place, for a message.
    pub fn describe(&self, place: [f64; 2]) -> String {
        let [x, y] = self.point(place).map(|at| (at * 1e5).round() / 1e5);
        format!("[{}, {}]", rounded(x, 7), rounded(y, 7))
    }

    /// As `place`, if the point is on the grid. One that misses it by rounding is moved on to it.
    pub fn place_inside(&self, point: [f64; 2]) -> Option<[f64; 2]> {
        let (place, cell) = (self.place(point), self.cell_size());
        let inside = |axis: usize| {
            let at = place[axis].clamp(0.0, self.frame.cells[axis] as f64 * cell[axis]);
            ((at - place[axis]).abs() <= SLACK * cell[axis]).then_some(at)
        };
        Some([inside(0)?, inside(1)?])
    }
}

/// What a frame covers, for a message.
pub(super) fn extent(frame: &Frame) -> String {
    let short = |edge: f64| (edge * 1e6).round() / 1e6 + 0.0;
    let [west, south, east, north] = frame.edges().map(short);
    format!("x from {west} to {east} and y from {south} to {north}")
}

impl Grid {
    /// Whether it needs no raster to complete it.
    pub(super) fn is_complete(&self) -> bool {
        let lengths = self.cell_size.iter().chain(&self.size).count();
        lengths + usize::from(self.cells.is_some()) >= 2
    }

    /// The cells that it describes, taking whatever it leaves out from a raster's.
    pub(super) fn frame(&self, raster: Option<&Frame>, metres: [f64; 2]) -> Result<Frame, String> {
        if self.cells.is_some() && self.cell_size.is_some() && self.size.is_some() {
            return Err("`grid` takes two of `cells`, `cell_size` and `size`, not all".to_owned());
        }
        let mut frame = Frame {
            cells: [0; 2],
            origin: [0.0; 2],
            cell_size: [0.0; 2],
        };
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            let (cells, origin, cell_size) = self.along(axis, raster, metres[axis])?;
            if let Some(fault) = SIDE.fault(cells) {
                return Err(format!("the number of cells along {name} {fault}"));
            }
            if let Some(fault) = CELL.fault(cell_size * metres[axis]) {
                return Err(format!("a cell's length in metres along {name} {fault}"));
            }
            frame.cells[axis] = cells as usize;
            frame.origin[axis] = origin;
            frame.cell_size[axis] = cell_size;
        }
        let [nx, ny] = frame.cells.map(|cells| cells as u64);
        if nx * ny > MAX_CELLS {
            return Err(format!(
                "{nx} x {ny} cells are more than the limit of {MAX_CELLS}"
            ));
        }
        Ok(frame)
    }

    /// The number of cells, the lower edge and the length of a cell.
    fn along(
        &self,
        axis: usize,
        raster: Option<&Frame>,
        metres: f64,
    ) -> Result<(f64, f64, f64), String> {
        let pick = |pair: Option<[f64; 2]>| pair.map(|pair| pair[axis]);
        let cells = self.cells.map(|cells| f64::from(cells[axis]));
        let cell = pick(self.cell_size).map(|length| length / metres);
        let origin = pick(self.origin.or(raster.map(|raster| raster.origin))).unwrap_or(0.0);
        if let (Some(cells), Some(cell)) = (cells, cell) {
            return Ok((cells, origin, cell));
        }
        let missing = || "`grid` needs `cells` and `size`, unless a raster gives them".to_owned();
        let rest = raster.map(|raster| raster.edges()[2 + axis] - origin);
        let size = pick(self.size).or(rest).ok_or_else(missing)?;
        if let Some(raster) = raster.filter(|_| size <= 0.0) {
            return Err(format!(
                "`grid.origin` is beyond the raster, which has {}",
                extent(raster)
            ));
        }
        Ok(match (cells, cell) {
            (Some(cells), _) => (cells, origin, size / cells),
            // A last cell that stuck out of the raster would have no data, and be a wall.
            (_, Some(cell)) => ((size / cell + SLACK).floor().max(1.0), origin, cell),
            // A crop keeps the raster's own cells, so that no value is blurred.
            _ => {
                let raster = raster.ok_or_else(missing)?;
                let (start, cell) = (raster.origin[axis], raster.cell_size[axis]);
                let first = ((origin - start) / cell + SLACK).floor();
                let end = ((origin + size - start) / cell - SLACK).ceil();
                ((end - first).max(1.0), start + first * cell, cell)
            }
        })
    }
}
