//! How a run is shown.

use eframe::egui::{Vec2, vec2};

use super::camera::{MapView, Orbit};
use crate::view::model::Quantity;
use crate::view::palette::Palette;
use crate::view::setup::Setup;

#[derive(Clone, Debug, PartialEq)]
pub struct Appearance {
    pub quantity: &'static Quantity,
    pub palette: Palette,
    /// The values at the ends of the colour bar, unless they follow the solution.
    pub fixed_range: Option<[f32; 2]>,
    pub interpolated: bool,
    /// Whether the water is shaded by the slope of its surface.
    pub lit: bool,
    pub tracers: bool,
    pub arrows: bool,
    /// Of two runs: whether to show the second less the first, and not both side by side.
    pub is_difference: bool,
    pub in_3d: bool,
    /// The user's factor on the terrain's height in 3-D.
    pub height: f32,
    pub map: MapView,
    pub orbit: Orbit,
    /// The ends of the line-out, once a user has drawn one.
    pub line: Option<[Vec2; 2]>,
}

impl Appearance {
    pub const HEIGHTS: std::ops::RangeInclusive<f32> = 0.1..=4.0;

    pub fn new(setup: &Setup) -> Self {
        Self {
            quantity: setup.first_quantity,
            palette: setup.first_quantity.palette,
            fixed_range: None,
            interpolated: true,
            lit: setup.model().is_some() && setup.kind().has_terrain,
            tracers: false,
            arrows: false,
            is_difference: false,
            in_3d: false,
            height: 1.0,
            map: MapView::default(),
            orbit: Orbit::default(),
            line: None,
        }
    }

    pub fn show(&mut self, quantity: &'static Quantity) {
        let palette = if self.is_difference {
            Palette::Diverging
        } else {
            quantity.palette
        };
        (self.quantity, self.palette, self.fixed_range) = (quantity, palette, None);
    }

    pub fn show_difference(&mut self, is_difference: bool) {
        self.is_difference = is_difference;
        self.show(self.quantity);
    }

    pub fn fit(&mut self) {
        (self.map, self.orbit) = Default::default();
    }

    pub fn line_or_middle(&self) -> [Vec2; 2] {
        self.line.unwrap_or([vec2(0.0, 0.5), vec2(1.0, 0.5)])
    }
}
