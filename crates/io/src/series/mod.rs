//! Series and rating curves, from the tables that people and agencies keep them in.
//! `docs/series.md` says what is understood.
//!
//! What the file or the scenario states is taken. Where two readings are plausible and give
//! different runs, the file is refused, with the line of the scenario that settles it.

mod blocks;
mod choice;
mod column;
mod fit;
mod gaps;
mod grid;
mod headings;
mod moment;
pub mod names;
pub(crate) mod number;
mod origin;
pub mod rating;
mod read;
mod readings;
mod records;
mod request;
mod row;
mod stated_unit;
mod table;
#[cfg(test)]
mod tests;
mod time_columns;
mod times;
mod unit;
mod words;
#[cfg(not(target_arch = "wasm32"))]
mod workbook;

pub use fit::{active_span, fit};
pub use grid::{
    AirGridFile, AirGrids, AirVariable, GridGaps, Pixels, RainGridFile, RainGrids, RainReader,
};
pub use read::{Series, unwrap_bearings};
pub use records::Records;
pub use request::{After, Between, GapMark, Quantity, Request, SeriesFile};

pub const MAX_BYTES: u64 = 64 << 20;
