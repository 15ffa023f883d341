//! Colour maps, and the ranges of values that they span.

use eframe::egui::Color32;
use serde::{Deserialize, Serialize};

/// Colour maps whose lightness changes evenly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Palette {
    Ocean,
    Waves,
    Viridis,
    Inferno,
    Magma,
    Cividis,
    Grey,
    /// White in the middle, for differences.
    Diverging,
}

impl Palette {
    pub const ALL: [Self; 8] = [
        Self::Ocean,
        Self::Waves,
        Self::Viridis,
        Self::Inferno,
        Self::Magma,
        Self::Cividis,
        Self::Grey,
        Self::Diverging,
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
            Self::Diverging => (colorous::RED_BLUE, 1.0 - fraction),
        };
        let [r, g, b] = gradient.eval_continuous(at).into_array();
        Color32::from_rgb(r, g, b)
    }
}

/// Widens a range that spans only rounding errors, so that a uniform field looks uniform.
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
