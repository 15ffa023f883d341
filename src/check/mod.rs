//! Cases with known answers, which any device can be put through.

pub(crate) mod conformance;
pub(crate) mod hydro;
pub(crate) mod water;

/// How one case came out.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Outcome {
    pub name: String,
    pub passed: bool,
    pub error: f64,
    pub tolerance: f64,
}
