//! Scenarios and decks, and the fields that their runs have.

use std::collections::BTreeMap;
use std::path::PathBuf;

use marsilea::run::Field;
use marsilea::water::{Attachments, Study, Variable};
use marsilea::{cli, hydro, water};
use numpy::PyReadonlyArray2;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBool, PyDict, PyList, PyString};
use serde_json::{Value, json};

use crate::events::Events;
use crate::{grid, guard};

/// The contents of the files that stand for arrays and series, by their names.
pub type Files = BTreeMap<String, PyBackedBytes>;

/// A field, with its name in Python and xarray's attributes for it.
pub struct Named {
    pub name: &'static str,
    pub field: Field,
    attributes: Value,
}

/// A scenario or a set of events, from a file or a built-in name.
#[pyfunction]
pub fn read_study(py: Python<'_>, path: PathBuf) -> PyResult<Py<PyAny>> {
    wrapped(py, guard::call(py, || cli::read_study(&path))?)
}

/// The same from a dict. It goes by way of text, so that it is read as tolerantly as a file, and
/// refused in the same words.
#[pyfunction]
pub fn study_of(name: &str, table: &Bound<'_, PyDict>, files: Files) -> PyResult<Py<PyAny>> {
    let (py, text) = (table.py(), as_toml(table)?);
    wrapped(
        py,
        guard::call(py, || Study::attached(name, &text, &attachments(&files)))?,
    )
}

fn wrapped(py: Python<'_>, study: Study) -> PyResult<Py<PyAny>> {
    match study {
        Study::Single(scenario) => Scenario(*scenario).into_py_any(py),
        Study::Events(events) => Events(events).into_py_any(py),
    }
}

/// A scenario that has been checked.
#[pyclass(frozen, module = "marsilea._native")]
pub struct Scenario(pub water::Scenario);

#[pymethods]
impl Scenario {
    fn about(&self) -> String {
        let scenario = &self.0;
        let (frame, crs) = scenario.place();
        let nest = |nest: &water::Scenario| {
            let (frame, crs) = nest.place();
            (
                nest.nest_name().unwrap_or_default().to_owned(),
                grid::about(frame, crs),
            )
        };
        let names = |all: Vec<Variable>| all.iter().map(|it| it.name).collect::<Vec<_>>();
        json!({
            "grid": grid::about(frame, crs),
            "nests": scenario.nests().map(nest).collect::<Value>(),
            "warnings": scenario.warnings(),
            "description": scenario.description(),
            "start": scenario.start_date(),
            "fields": attributes(self.fields()),
            "maps": names(scenario.maps()),
            "frames": names(scenario.frame_variables()),
            "forcings": scenario.forcings().collect::<Vec<_>>(),
            "tables": {
                "gauges": scenario.gauges().collect::<Vec<_>>(),
                "sections": scenario.sections().collect::<Vec<_>>(),
                "structures": scenario.structures().collect::<Vec<_>>(),
                "gauge_velocities": scenario.gauge_velocities(),
            },
            "bed_moves": scenario.rupture_end().is_some(),
        })
        .to_string()
    }
}

impl Scenario {
    pub fn fields(&self) -> Vec<Named> {
        let named = |it: Variable| Named {
            name: it.name,
            field: it.field.into(),
            attributes: json!({"long_name": it.description, "units": it.unit}),
        };
        let all = Variable::OF_STATE.into_iter().chain(self.0.maps());
        all.map(named).collect()
    }
}

/// Each map that a folder may have, by its name.
#[pyfunction]
pub fn maps() -> String {
    let about = |it: Variable| {
        (
            it.name,
            json!({"long_name": it.description, "units": it.unit}),
        )
    };
    Variable::of_maps()
        .map(about)
        .collect::<Value>()
        .to_string()
}

/// A deck that has been checked.
#[pyclass(frozen, module = "marsilea._native")]
pub struct Deck(pub hydro::Deck);

#[pymethods]
impl Deck {
    /// From a file, or a built-in name.
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        guard::call(py, || cli::read_deck(Some(&path))).map(Self)
    }

    #[staticmethod]
    fn parse(py: Python<'_>, name: &str, text: &str) -> PyResult<Self> {
        guard::call(py, || hydro::Deck::parse(name, text)).map(Self)
    }

    /// A copy whose gas starts from an array of the right shape.
    fn with_initial(
        &self,
        py: Python<'_>,
        name: &str,
        values: PyReadonlyArray2<'_, f64>,
    ) -> PyResult<Self> {
        use hydro::Variable::*;
        let values = values.as_slice()?;
        guard::call(py, || {
            let variable = match name {
                "density" => Density,
                "energy" => Energy,
                "pressure" => Pressure,
                "velocity_x" => VelocityX,
                "velocity_y" => VelocityY,
                "tracer" => Tracer,
                _ => return Err(marsilea::Error::Usage(format!("a gas has no `{name}`"))),
            };
            let mut deck = self.0.clone();
            deck.set_initial(variable, values).map(|()| Self(deck))
        })
    }

    fn about(&self) -> String {
        let deck = &self.0;
        json!({
            "grid": {"cells": deck.cells(), "origin": deck.origin(), "cell_size": deck.cell_size()},
            "warnings": deck.warnings(),
            "fields": attributes(self.fields()),
        })
        .to_string()
    }
}

impl Deck {
    pub fn fields(&self) -> Vec<Named> {
        use hydro::Field::*;
        let all = [
            ("density", Density, "density"),
            ("energy", Energy, "internal energy per unit mass"),
            ("velocity_x", VelocityX, "x-component of velocity"),
            ("velocity_y", VelocityY, "y-component of velocity"),
        ];
        let tracer = (self.0.has_tracer()).then_some(("tracer", Tracer, "tracer per unit mass"));
        let named = |(name, field, description): (_, hydro::Field, &str)| Named {
            name,
            field: field.into(),
            attributes: json!({"long_name": description}),
        };
        all.into_iter().chain(tracer).map(named).collect()
    }
}

fn attributes(fields: Vec<Named>) -> Value {
    fields
        .into_iter()
        .map(|it| (it.name, it.attributes))
        .collect()
}

pub fn attachments(files: &Files) -> Attachments {
    Attachments::new(
        files
            .iter()
            .map(|(name, bytes)| (name.clone(), bytes.to_vec())),
    )
}

pub fn as_toml(table: &Bound<'_, PyDict>) -> PyResult<String> {
    Ok(toml_table(table)?.to_string())
}

fn toml_table(table: &Bound<'_, PyDict>) -> PyResult<toml::Table> {
    let entries = table.iter();
    (entries.map(|(key, value)| Ok((key.extract()?, toml_value(&value)?)))).collect()
}

fn toml_value(value: &Bound<'_, PyAny>) -> PyResult<toml::Value> {
    Ok(if let Ok(table) = value.cast::<PyDict>() {
        toml_table(table)?.into()
    } else if let Ok(list) = value.cast::<PyList>() {
        let items = list.iter().map(|item| toml_value(&item));
        items.collect::<PyResult<Vec<_>>>()?.into()
    } else if let Ok(text) = value.cast::<PyString>() {
        text.to_str()?.into()
    } else if let Ok(truth) = value.cast::<PyBool>() {
        truth.is_true().into()
    } else if let Ok(whole) = value.extract::<i64>() {
        whole.into()
    } else {
        // Python's whole numbers have no limit, and the key's own will refuse this one.
        value.extract().unwrap_or(f64::INFINITY).into()
    })
}
