//! How a deck is to be solved.

use std::fmt;

use crate::{Device, Precision};

/// The choices that a deck does not make.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// f64 by default.
    pub precision: Precision,
    /// [`Walls::Auto`] by default.
    pub walls: Walls,
    /// Fast by default.
    pub arithmetic: Arithmetic,
    /// How many bands of rows to divide the mesh into. It is raised to what the device's largest
    /// buffer demands, and lowered to the number of rows.
    pub slabs: Option<u32>,
    /// Whether to time each launch on the device, which keeps the host from running ahead.
    pub(crate) profile: bool,
    /// Whether the deck's probes are read after every step.
    pub(crate) probes: bool,
    /// In place of the one chosen for the device and mesh.
    pub(crate) tiling: Option<Tiling>,
    /// Likewise, whether interior tiles get a row sweep of their own.
    pub(crate) specialised: Option<bool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            precision: Precision::F64,
            walls: Walls::Auto,
            arithmetic: Arithmetic::Fast,
            slabs: None,
            profile: false,
            probes: false,
            tiling: None,
            specialised: None,
        }
    }
}

impl Options {
    /// The defaults in this precision, once for each arithmetic that the device has.
    pub(crate) fn each_arithmetic(device: &Device, precision: Precision) -> Vec<Self> {
        let exact = (device.require_exact(precision).ok()).map(|()| Arithmetic::Exact);
        let with = |arithmetic| Self {
            precision,
            arithmetic,
            ..Self::default()
        };
        [Arithmetic::Fast]
            .into_iter()
            .chain(exact)
            .map(with)
            .collect()
    }
}

/// The size of the tile that one workgroup computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tiling {
    /// The workgroup's size: at least 20.
    pub lanes: u32,
    /// The most rows that it sweeps.
    pub rows: u32,
}

/// What happens at the edges of the mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Walls {
    /// CloverLeaf's, which leak a little and let through gas that starts out moving through them.
    Reference,
    /// True mirrors, which conserve mass to rounding.
    Ideal,
    /// CloverLeaf's, unless they would get the deck wrong: ideal ones if the mesh is one cell thick,
    /// if gas starts out moving through a wall, or if the deck has formulas or physics that
    /// CloverLeaf lacks.
    Auto,
}

/// How formulas are rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Arithmetic {
    /// With reciprocals and fused multiply-add, as the device likes.
    Fast,
    /// Operation for operation as CloverLeaf does, which gives its bits.
    Exact,
}

impl Arithmetic {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Fast => "fast",
            Self::Exact => "exact",
        }
    }
}

impl fmt::Display for Arithmetic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Walls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Reference => "reference",
            Self::Ideal => "ideal",
            Self::Auto => "auto",
        })
    }
}
