//! A grid on a device is a list of slabs: bands of rows, each with its own buffers and with halo
//! rows that repeat its neighbours'. On a multi-device, each rank has some of the slabs.

#[cfg(feature = "viewer")]
mod arrival;
mod batches;
mod exchange;
mod field;
mod layout;
mod parallel;
mod region;
mod saving;

#[cfg(feature = "viewer")]
pub(crate) use arrival::Arrival;
pub(crate) use batches::{Batches, Mode, RECORDS};
pub(crate) use exchange::{GatherBuffers, RowRange};
pub(crate) use field::Field;
pub(crate) use layout::{Extent, Layout, Slab, balanced_partition};
pub(crate) use parallel::{parallel_in_order, parallel_map};
pub(crate) use region::Region;
pub(crate) use saving::{number_of, precision_of};
