//! How a run is shown.

use eframe::egui::{Color32, Vec2, vec2};

use super::draw::{MapView, Orbit};
use super::model::{Kind, Quantity};

/// Colour maps whose lightness changes evenly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Palette {
    Ocean,
    Waves,
    Viridis,
    Inferno,
    Magma,
    Cividis,
    Grey,
}

impl Palette {
    pub const ALL: [Self; 7] = [
        Self::Ocean,
        Self::Waves,
        Self::Viridis,
        Self::Inferno,
        Self::Magma,
        Self::Cividis,
        Self::Grey,
    ];

    pub fn colour(self, fraction: f64) -> Color32 {
        let (gradient, at) = match self {
            // Without its yellow end, which would look like land.
            Self::Ocean => (colorous::YELLOW_GREEN_BLUE, 0.45 + 0.5 * fraction),
            Self::Waves => (colorous::GREEN_BLUE, 1.0 - 0.95 * fraction),
            Self::Viridis => (colorous::VIRIDIS, fraction),
            Self::Inferno => (colorous::INFERNO, fraction),
            Self::Magma => (colorous::MAGMA, fraction),
            Self::Cividis => (colorous::CIVIDIS, fraction),
            Self::Grey => (colorous::GREYS, fraction),
        };
        let [r, g, b] = gradient.eval_continuous(at).into_array();
        Color32::from_rgb(r, g, b)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Look {
    pub quantity: &'static Quantity,
    pub palette: Palette,
    /// The values at the ends of the colour bar, unless they follow the solution.
    pub fixed_range: Option<[f32; 2]>,
    pub interpolated: bool,
    /// Whether the water's colour shows its waves too.
    pub lit: bool,
    pub in_3d: bool,
    /// Multiplies the height that the terrain is given in 3-D.
    pub height: f32,
    pub map: MapView,
    pub orbit: Orbit,
    /// The ends of the line-out, once a user has drawn one.
    pub line: Option<[Vec2; 2]>,
}

impl Look {
    pub fn new(kind: &Kind) -> Self {
        Self {
            quantity: &kind.quantities[0],
            palette: kind.quantities[0].palette,
            fixed_range: None,
            interpolated: true,
            lit: kind.has_terrain,
            in_3d: false,
            height: 1.0,
            map: MapView::default(),
            orbit: Orbit::default(),
            line: None,
        }
    }

    pub fn show(&mut self, quantity: &'static Quantity) {
        (self.quantity, self.palette, self.fixed_range) = (quantity, quantity.palette, None);
    }

    pub fn fit(&mut self) {
        (self.map, self.orbit) = Default::default();
    }

    pub fn line_or_middle(&self) -> [Vec2; 2] {
        self.line.unwrap_or([vec2(0.0, 0.5), vec2(1.0, 0.5)])
    }
}

/// A range that holds nothing but rounding is widened, so that a uniform field looks uniform.
pub(super) fn widened([low, high]: [f32; 2]) -> [f32; 2] {
    let size = low.abs().max(high.abs());
    if !size.is_finite() || size < 1e-20 {
        [0.0, 1.0]
    } else if high - low <= 1e-5 * size {
        [low - 0.1 * size, high + 0.1 * size]
    } else {
        [low, high]
    }
}
