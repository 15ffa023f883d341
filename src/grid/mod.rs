//! A grid on a device is a list of slabs: bands of rows, each with its own buffers and with halo
//! rows that repeat its neighbours'.

mod batches;
mod field;
mod layout;

pub(crate) use batches::{Batches, RECORDS};
pub(crate) use field::Field;
pub(crate) use layout::{Extent, Layout};
