//! Pictures of fields, drawn on the host with no display.

mod canvas;
mod figure;
mod thumbnail;

pub(crate) use canvas::Canvas;
pub(crate) use figure::{ColourScale, Figure};
pub(crate) use thumbnail::Thumbnail;
