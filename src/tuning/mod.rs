//! Launch parameters as data: which a kernel gets on a device, and the search for better ones.

mod database;
mod file;
mod row_sweep;
mod search;
#[cfg(test)]
pub(crate) mod tests;
mod timing;
mod tunable;

pub(crate) use database::Database;
#[cfg(test)]
pub(crate) use database::shipped_entries;
pub(crate) use file::{Entry, save, user_path};
pub(crate) use row_sweep::{DEFAULT_LANES, RowSweep};
pub(crate) use search::{Finding, require_right, search};
pub(crate) use timing::{middle, seconds_each, timings};
pub(crate) use tunable::{Tunable, Verdict, parse, require, require_workgroup};
