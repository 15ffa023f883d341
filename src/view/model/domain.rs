//! Where a grid lies, and how deep its water must be to show.

use eframe::egui::{Vec2, vec2};
use marsilea_io::raster::Frame;

/// On real terrain, water as deep as this is a flood. In metres.
const FLOOD_DEPTH: f32 = 0.1;
/// A grid that is shorter than this is a model in a laboratory, whose depths are to scale.
const LEAST_TERRAIN: f32 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    /// The coordinates of the south-west corner, and from there to the north-east one.
    pub origin: [f64; 2],
    pub extent: [f64; 2],
    /// The extent in the solver's units, which are metres even where coordinates are degrees.
    pub size: Vec2,
    /// Water shallower than this counts as none.
    pub dry_depth: f32,
    /// Water as deep as this hides the ground.
    pub opaque_depth: f32,
}

impl Domain {
    /// `metres` are those in a unit of x and of y.
    pub fn of_water(frame: &Frame, metres: [f64; 2], wet_depth: f64) -> Self {
        let extent = [0, 1].map(|axis| frame.cells[axis] as f64 * frame.cell_size[axis]);
        let size = Vec2::from([0, 1].map(|axis| (extent[axis] * metres[axis]) as f32));
        let dry_depth = (0.5 * wet_depth as f32).max(1e-6);
        let flood = FLOOD_DEPTH * (size.max_elem() / LEAST_TERRAIN).min(1.0);
        Self {
            origin: frame.origin,
            extent,
            size,
            dry_depth,
            opaque_depth: flood.clamp(3.0 * dry_depth, 20.0 * dry_depth),
        }
    }

    /// A gas is sampled with a depth of 1.
    pub fn of_gas(origin: [f64; 2], extent: [f64; 2]) -> Self {
        Self {
            origin,
            extent,
            size: vec2(extent[0] as f32, extent[1] as f32),
            dry_depth: 0.01,
            opaque_depth: 0.1,
        }
    }

    /// The proportions that it is drawn in, the longer side being 1. A thin tube is widened.
    pub fn shape(&self) -> Vec2 {
        (self.size / self.size.max_elem()).max(Vec2::splat(0.125))
    }

    pub fn coordinates(&self, place: Vec2) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + f64::from(place[axis]) * self.extent[axis])
    }

    /// As `coordinates`, with no more digits than a pointer can mean, for a file that people read.
    pub fn rounded_coordinates(&self, place: Vec2) -> [f64; 2] {
        let exact = self.coordinates(place);
        [0, 1].map(|axis| {
            let scale = 10f64.powf(6.0 - self.extent[axis].log10().floor()).max(1.0);
            let (low, high) = (self.origin[axis], self.origin[axis] + self.extent[axis]);
            ((exact[axis] * scale).round() / scale).clamp(low, high)
        })
    }

    pub fn place(&self, at: [f64; 2]) -> Vec2 {
        Vec2::from([0, 1].map(|axis| ((at[axis] - self.origin[axis]) / self.extent[axis]) as f32))
    }

    pub fn frame(&self, cells: [u32; 2]) -> Frame {
        Frame {
            cells: cells.map(|count| count as usize),
            origin: self.origin,
            cell_size: [0, 1].map(|axis| self.extent[axis] / f64::from(cells[axis])),
        }
    }
}
