//! A run of either solver.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, TryLockError};

use marsilea::run::{self, Event, Field, Totals};
use marsilea::water::description::Series;
use marsilea::{Error, Result};
use marsilea_io::text::nearest;
use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;

use crate::inputs::{self, Deck, Files, Named, Scenario};
use crate::options::Options;
use crate::watch::{Watch, message};
use crate::{devices, guard};

/// The library's `Run`, with the events that Python has yet to take.
#[pyclass(frozen, module = "marsilea._native")]
pub struct Run {
    /// Nothing once it is closed.
    state: Mutex<Option<State>>,
    fields: Vec<Named>,
    interrupt: Arc<AtomicBool>,
}

struct State {
    run: run::Run,
    heard: Heard,
}

#[derive(Default)]
struct Heard {
    /// Each with whether it is a warning.
    messages: Vec<(bool, String)>,
    /// Rows of the time and then every table's columns.
    samples: Vec<f64>,
    columns: usize,
}

impl Heard {
    fn add(&mut self, event: Event) {
        match event {
            Event::Sample(row) => {
                let start = self.samples.len();
                self.samples.push(row.time);
                (self.samples)
                    .extend([row.levels, row.discharges, row.structures, row.velocities].concat());
                self.columns = self.samples.len() - start;
            }
            other => self.messages.extend(message(other)),
        }
    }
}

#[pymethods]
impl Run {
    #[new]
    fn new(input: &Bound<'_, PyAny>, options: &str) -> PyResult<Self> {
        let ((preferences, settings), py) = (Options::parse(options)?, input.py());
        let (run, fields) = if let Ok(scenario) = input.cast::<Scenario>() {
            let scenario = scenario.get();
            let start = || run::Run::water_as(&preferences, devices::open, &scenario.0, &settings);
            (guard::call(py, start)?, scenario.fields())
        } else {
            let deck = input.cast::<Deck>()?.get();
            let start = || run::Run::hydro_as(&preferences, devices::open, &deck.0, &settings);
            (guard::call(py, start)?, deck.fields())
        };
        let heard = Heard::default();
        let run = Self {
            state: Mutex::new(Some(State { run, heard })),
            fields,
            interrupt: settings.interrupt,
        };
        // Until then, the initial state has not been examined.
        run.with(py, |state| state.run.advance(0))?;
        Ok(run)
    }

    /// Goes on by `steps` or to `time`, whichever is nearer, or only to the next frame. If `watch` or
    /// a signal's handler raises an exception, the run stops at the end of the steps in flight.
    fn advance(
        &self,
        py: Python<'_>,
        steps: u64,
        time: f64,
        stops_at_frame: bool,
        watch: Py<PyAny>,
    ) -> PyResult<()> {
        let mut watch = Watch::new(watch);
        self.with(py, |State { run, heard }| {
            run.follow(steps, time, |event| {
                let is_frame = matches!(event, Event::Frame(_));
                match event {
                    Event::Progress(at) => watch.tell(&at, None),
                    other => heard.add(other),
                }
                match watch.raised.is_some() || is_frame && stops_at_frame {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            })
        })?;
        watch.raised.map_or(Ok(()), Err)
    }

    fn status(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |State { run, .. }| {
            let at = run.progress();
            let totals = match at.totals {
                Totals::Hydro(totals) => Some(totals),
                _ => None,
            };
            let status = json!({
                "step": at.step,
                "time": at.time,
                "dt": at.dt,
                "totals": totals,
                "finished": run.is_finished(),
                "precision": run.precision(),
                "device": run.device().info(),
            });
            Ok(status.to_string())
        })
    }

    fn volume(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |state| {
            let solver = state.run.as_water();
            let statistics = solver.map(|solver| solver.statistics()).transpose()?;
            Ok(json!(statistics.map(|it| it.volume)).to_string())
        })
    }

    fn take_messages(&self, py: Python<'_>) -> PyResult<Vec<(bool, String)>> {
        self.with(py, |state| Ok(std::mem::take(&mut state.heard.messages)))
    }

    fn samples<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (samples, columns) = self.with(py, |State { heard, .. }| {
            Ok((heard.samples.clone(), heard.columns.max(1)))
        })?;
        let rows = samples.len() / columns;
        samples.into_pyarray(py).reshape([rows, columns])
    }

    /// The rows and the columns.
    fn shape(&self, py: Python<'_>, field: &str) -> PyResult<(u32, u32)> {
        let [columns, rows] = self.with(py, |state| state.run.size_of(self.field(field)?))?;
        Ok((rows, columns))
    }

    fn read(&self, field: &str, into: &Bound<'_, PyAny>) -> PyResult<()> {
        if let Ok(singles) = into.cast::<PyArray2<f32>>() {
            return self.read_into(field, singles);
        }
        let refuse = |_| PyTypeError::new_err("`out` must be a 2D array of float32 or float64");
        self.read_into(field, into.cast::<PyArray2<f64>>().map_err(refuse)?)
    }

    /// Row by row from the south-west.
    fn read_nest<'py>(
        &self,
        py: Python<'py>,
        nest: &str,
        field: &str,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let values = self.with(py, |state| {
            let solver = state.run.as_water().and_then(|it| it.nest(nest));
            match (solver, self.field(field)?) {
                (Some(solver), Field::Water(field)) => solver.read(field),
                _ => Err(Error::Usage(format!("this run has no nest `{nest}`"))),
            }
        })?;
        Ok(values.into_pyarray(py))
    }

    /// The values must be in C's order.
    fn write(
        &self,
        py: Python<'_>,
        field: &str,
        row: u32,
        column: u32,
        values: PyReadonlyArray2<'_, f64>,
    ) -> PyResult<()> {
        let [rows, columns] = [(row, 0), (column, 1)]
            .map(|(first, axis)| first..first.saturating_add(values.shape()[axis] as u32));
        let values = values.as_slice()?;
        self.with(py, |state| {
            (state.run).write_region(self.field(field)?, columns, rows, values)
        })
    }

    fn set_forcing(&self, key: &str, series: &Bound<'_, PyAny>, files: Files) -> PyResult<()> {
        let table = PyDict::new(series.py());
        table.set_item("series", series)?;
        let text = inputs::as_toml(&table)?;
        self.with(series.py(), |state| {
            #[derive(serde::Deserialize)]
            struct Stated {
                series: Series,
            }
            let refuse =
                |error: toml::de::Error| Error::Usage(format!("`{key}`: {}", error.message()));
            let Stated { series } = toml::from_str(&text).map_err(refuse)?;
            (state.run).set_forcing(key, &series, &inputs::attachments(&files))
        })
    }

    fn forcing(&self, py: Python<'_>, key: &str) -> PyResult<f64> {
        self.with(py, |state| state.run.forcing(key))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.with(py, |state| state.run.save(&path))
    }

    /// Ends it as a signal ends the command line's: with its checkpoint saved, and earlier results
    /// left in place.
    fn interrupt(&self, py: Python<'_>) -> PyResult<()> {
        self.interrupt.store(true, SeqCst);
        self.with(py, |State { run, .. }| {
            // A run notices the flag when it takes a step.
            run.advance(1)?;
            run.finish().map(drop)
        })
    }

    fn finish(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |state| Ok(json!(state.run.finish()?).to_string()))
    }

    fn close(&self, py: Python<'_>) -> PyResult<()> {
        self.locked(py, |state| {
            *state = None;
            Ok(())
        })
    }
}

impl Run {
    fn field(&self, name: &str) -> Result<Field> {
        let found = self.fields.iter().find(|it| it.name == name);
        found.map(|it| it.field).ok_or_else(|| {
            let names: Vec<_> = self.fields.iter().map(|it| it.name).collect();
            let advice = match nearest(name, names.iter().copied()) {
                Some(guess) => format!("did you mean `{guess}`?"),
                None => format!("it has `{}`", names.join("`, `")),
            };
            Error::Usage(format!("this run has no field `{name}`; {advice}"))
        })
    }

    fn read_into<T>(&self, field: &str, into: &Bound<'_, PyArray2<T>>) -> PyResult<()>
    where
        T: numpy::Element + run::Value,
    {
        let (py, (rows, columns)) = (into.py(), self.shape(into.py(), field)?);
        if into.shape() != [rows as usize, columns as usize] || !into.is_c_contiguous() {
            let reason = format!("`out` must have the shape ({rows}, {columns}), in C's order");
            return Err(PyValueError::new_err(reason));
        }
        let mut into = into.try_readwrite()?;
        let values = into.as_slice_mut()?;
        self.with(py, |state| state.run.read_into(self.field(field)?, values))
    }

    /// Works on the run without the GIL, and keeps the events that this leaves.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut State) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.locked(py, |state| {
            let closed = || Error::Usage("the simulation has been closed".to_owned());
            let state = state.as_mut().ok_or_else(closed)?;
            let outcome = work(state);
            state.run.events().for_each(|event| state.heard.add(event));
            if let Err(Error::Device(_)) = outcome {
                devices::forget_all();
            }
            outcome
        })
    }

    /// Waiting for the lock would never end if a function that watches the progress asked for it.
    fn locked<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Option<State>) -> Result<T> + Send,
    ) -> PyResult<T> {
        guard::call(py, || match self.state.try_lock() {
            Ok(mut state) => work(&mut state),
            Err(TryLockError::Poisoned(state)) => work(&mut state.into_inner()),
            Err(TryLockError::WouldBlock) => Err(Error::Usage(
                "the simulation is busy with another call; one thread may use it at a time".into(),
            )),
        })
    }
}

impl Drop for Run {
    /// In a forked process, its threads are gone and its files are the parent's.
    fn drop(&mut self) {
        if guard::is_forked() {
            std::mem::forget(std::mem::take(&mut self.state));
        }
    }
}
