//! Evenly spaced samples of a grid.

use eframe::egui::{Rect, Vec2, vec2};

pub fn cells_as_vector([nx, ny]: [u32; 2]) -> Vec2 {
    vec2(nx as f32, ny as f32)
}

/// Which of the runs on show is meant. A run that is being computed is the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    First,
    Second,
    /// The second less the first.
    Difference,
}

/// What is to be sampled, and where.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub grid: SampleGrid,
    /// A `Quantity::code`.
    pub quantity: u32,
    pub side: Side,
}

/// Sample (a, b) is of the cell that holds `origin + a * across + b * up`, counted in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleGrid {
    pub origin: Vec2,
    pub across: Vec2,
    pub up: Vec2,
    pub size: [u32; 2],
}

impl SampleGrid {
    pub fn point(cells: [u32; 2], place: Vec2) -> Self {
        Self::line(cells, [place; 2], 1)
    }

    /// The midpoints of `count` equal segments of a line.
    pub fn line(cells: [u32; 2], ends: [Vec2; 2], count: u32) -> Self {
        let [from, to] = ends.map(|place| place * cells_as_vector(cells));
        let across = (to - from) / count as f32;
        Self {
            origin: from + across / 2.0,
            across,
            up: Vec2::ZERO,
            size: [count, 1],
        }
    }

    /// Every nth cell of a rectangle of places and a margin round it, with n just large enough to
    /// keep to about `most` samples along each axis.
    pub fn covering(cells: [u32; 2], places: Rect, most: Vec2) -> Self {
        let axis = |axis: usize| {
            let count = cells[axis] as f32;
            let [low, high] = [places.min, places.max].map(|end| end[axis].clamp(0.0, 1.0) * count);
            let stride = ((high - low) / most[axis].max(1.0)).ceil().max(1.0);
            // Multiples of the stride, so that panning does not change which cells are shown.
            let first = ((low / stride).floor() - 1.0).max(0.0);
            let end = ((high / stride).ceil() + 1.0).min((count / stride).ceil());
            let origin = first * stride + (stride / 2.0).floor() + 0.5;
            (origin, stride, (end - first).max(1.0) as u32)
        };
        let (x, y) = (axis(0), axis(1));
        Self {
            origin: vec2(x.0, y.0),
            across: vec2(x.1, 0.0),
            up: vec2(0.0, y.1),
            size: [x.2, y.2],
        }
    }

    pub fn whole(cells: [u32; 2], most: f32) -> Self {
        Self::covering(cells, Rect::EVERYTHING, Vec2::splat(most))
    }

    /// Each cell of some rows.
    pub fn rows(cells: [u32; 2], rows: std::ops::Range<u32>) -> Self {
        Self {
            origin: vec2(0.5, rows.start as f32 + 0.5),
            across: Vec2::X,
            up: Vec2::Y,
            size: [cells[0], rows.len() as u32],
        }
    }

    /// Of a run that is being computed.
    pub fn of(self, quantity: u32) -> Part {
        Part {
            grid: self,
            quantity,
            side: Side::First,
        }
    }

    /// Where each sample is, counted in cells.
    pub fn positions(self) -> impl Iterator<Item = Vec2> {
        let [width, height] = self.size;
        let pairs = (0..height).flat_map(move |b| (0..width).map(move |a| (a, b)));
        pairs.map(move |(a, b)| self.origin + a as f32 * self.across + b as f32 * self.up)
    }

    /// The cell of each sample, as `shaders/view/sampling.wgsl` finds it.
    pub fn cells(self, cells: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
        let cell = move |at: Vec2| [0, 1].map(|axis| (at[axis] as u32).min(cells[axis] - 1));
        self.positions().map(cell)
    }

    pub fn len(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    /// The index of the sample nearest to a position in cells, in a grid made by `covering`.
    pub fn nearest(&self, position: Vec2) -> usize {
        let at = (position - self.origin) / (self.across + self.up);
        let [a, b] = [0, 1].map(|axis| (at[axis].round() as u32).min(self.size[axis] - 1));
        (b * self.size[0] + a) as usize
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::pos2;

    use super::*;

    #[test]
    fn a_small_grid_is_sampled_at_each_centre() {
        let grid = SampleGrid::whole([7, 1], 100.0);
        assert_eq!((grid.origin, grid.size), (vec2(0.5, 0.5), [7, 1]));
        assert_eq!(grid.nearest(vec2(3.9, 0.2)), 3);
    }

    #[test]
    fn a_large_grid_costs_no_more_than_the_picture() {
        let places = Rect::from_min_max(pos2(-3.0, 0.5), pos2(0.25, 9.0));
        let grid = SampleGrid::covering([15360, 15360], places, vec2(1000.0, 1000.0));
        assert_eq!(grid.across + grid.up, vec2(4.0, 8.0));
        assert_eq!(grid.size, [961, 961]);
    }
}
