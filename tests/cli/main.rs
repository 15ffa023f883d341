//! The program as a user runs it.

mod bench;
mod hydro;
mod listings;
mod log;
mod outputs;
mod processor;
mod user;
