//! Floods and tsunamis: the shallow-water equations on a uniform grid.

mod map;
pub(crate) mod problem;
pub(crate) mod scenario;
mod scheme;
mod series;

pub(crate) use map::{Map, Rows};
pub use scenario::Scenario;
pub use scheme::Scheme;
pub(crate) use series::Series;
