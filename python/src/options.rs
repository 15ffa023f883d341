//! A run's options, as `_options.py` has checked them.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use marsilea::Precision;
use marsilea::device::Backend;
use marsilea::hydro::{Arithmetic, Walls};
use marsilea::run::{Preferences, Settings};
use pyo3::PyResult;
use pyo3::exceptions::PyValueError;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    out: Option<PathBuf>,
    overwrite: bool,
    image: Option<PathBuf>,
    movie: Option<PathBuf>,
    fields: Option<PathBuf>,
    fields_every: Option<u64>,
    probes: Option<PathBuf>,
    line_outs: Option<PathBuf>,
    checkpoint: Option<PathBuf>,
    checkpoint_every: Option<f64>,
    resume: Option<PathBuf>,
    stop_after: Option<u64>,
    backend: Option<Backend>,
    device: Option<String>,
    precision: Option<Precision>,
    threads: Option<NonZeroUsize>,
    managed: bool,
    slabs: Option<u32>,
    walls: Option<Walls>,
    arithmetic: Option<Arithmetic>,
}

impl Options {
    pub fn parse(json: &str) -> PyResult<(Preferences, Settings)> {
        let refuse = |error: serde_json::Error| PyValueError::new_err(error.to_string());
        serde_json::from_str(json).map(Self::split).map_err(refuse)
    }

    fn split(self) -> (Preferences, Settings) {
        let mut preferences = Preferences::default();
        preferences.backend = self.backend;
        preferences.device = self.device;
        preferences.precision = self.precision;
        preferences.threads = self.threads;
        preferences.managed = self.managed;
        preferences.slabs = self.slabs;
        preferences.walls = self.walls;
        preferences.arithmetic = self.arithmetic;

        let mut settings = Settings::default();
        settings.out = self.out;
        settings.overwrite = self.overwrite;
        settings.image = self.image;
        settings.movie = self.movie;
        settings.fields = self.fields;
        settings.fields_every = self.fields_every;
        settings.probes = self.probes;
        settings.line_outs = self.line_outs;
        settings.checkpoint = self.checkpoint;
        settings.checkpoint_every = self.checkpoint_every.map(Duration::from_secs_f64);
        settings.resume = self.resume;
        settings.stop_after = self.stop_after;
        (preferences, settings)
    }
}
