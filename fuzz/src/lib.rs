//! The parsers, included by path: they are private to marsilea, and instrumenting all of it would
//! mean instrumenting wgpu.

#![expect(dead_code, unused_imports, reason = "the parsers' callers are left out")]

#[path = "../../src/error.rs"]
mod error;

#[path = "../../src/hydro"]
mod hydro {
    pub mod deck;
    pub mod problem;
    pub mod test_problem;
}

#[path = "../../src/io"]
mod io {
    pub mod atomic;
    pub mod example;
    pub mod raster;
    pub mod series;
    pub mod text;
}

/// `error.rs` converts from this.
mod shader {
    pub type ShaderError = std::fmt::Error;
}

/// A small machine, so that a large raster is refused and not spelt out.
mod device {
    pub mod host {
        pub fn memory() -> Option<(u64, u64)> {
            Some((1 << 26, 1 << 26))
        }
    }
}

use error::{Error, Result};
use io::raster::{Raster, Sidecars};
use io::series::{Quantity, Series};

pub fn deck(bytes: &[u8]) {
    if let Ok(text) = io::text::decode(bytes) {
        _ = hydro::deck::Deck::parse("fuzz", &text);
    }
}

/// ESRI ASCII or GeoTIFF.
pub fn raster(bytes: &[u8]) {
    if let Ok(raster) = Raster::from_bytes("fuzz", bytes, &Sidecars::default()) {
        assert_eq!(raster.values.len(), raster.frame.len());
        _ = (raster.ground_scale(), raster.height_scale());
    }
}

pub fn series(bytes: &[u8]) {
    let text = io::text::decode(bytes).unwrap_or_default();
    if let Ok(series) = Series::parse("fuzz", &text, Quantity::Rain) {
        assert!(!series.times.is_empty() && series.times.is_sorted());
        assert_eq!(series.times.len(), series.values.len());
    }
}
