//! Pictures of fields, drawn on the host with no display.

mod canvas;
mod figure;
mod movie;
mod thumbnail;

pub(crate) use canvas::{Canvas, Rgb};
#[cfg(feature = "viewer")]
pub(crate) use figure::ticks;
pub(crate) use figure::{ColourScale, Figure};
pub(crate) use movie::Movie;
pub(crate) use thumbnail::Thumbnail;
