//! The probes and the line-outs of a run, as CSV.

use std::io::{self, Write};

use marsilea_io::atomic::{Output, cannot_write};
use marsilea_io::checkpoint::{Array, CheckpointBuilder, Number, Reader};

use super::solver::Reading;
use super::{Deck, Solver, Step};
use crate::{Precision, Result};

/// A row starts with the number of its probe or line-out.
const COLUMNS: [&str; 13] = [
    "number",
    "step",
    "time",
    "distance",
    "x",
    "y",
    "density",
    "energy",
    "pressure",
    "x_vel",
    "y_vel",
    "tracer",
    "exact_density",
];
const FIRST_OF_THE_GAS: usize = 6;

type Row = [f64; COLUMNS.len()];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Probe,
    LineOut,
}

/// Its rows stay in memory, and in any checkpoint, until the run ends.
pub(crate) struct Table {
    kind: Kind,
    rows: Vec<Row>,
    file: Option<Output>,
}

impl Table {
    pub fn new(kind: Kind, file: Option<Output>) -> Self {
        let rows = Vec::new();
        Self { kind, rows, file }
    }

    /// Adds the steps that the probes have read. An edit's step comes again, and keeps its rows.
    pub fn add_readings(&mut self, solver: &mut Solver, deck: &Deck) {
        for (step, readings) in solver.take_readings() {
            if !self.has(step) {
                let places = (1..).zip(&deck.measurements.probes).zip(readings);
                self.rows.extend(places.map(|((number, &at), reading)| {
                    row(
                        deck,
                        number,
                        step,
                        deck.problem.cell_at(at),
                        reading,
                        [0.0; 2],
                    )
                }));
            }
        }
    }

    /// Adds each line-out after the latest step. No batch may be in flight.
    pub fn add_line_outs(&mut self, solver: &Solver, deck: &Deck) -> Result<()> {
        let (problem, step) = (&deck.problem, solver.latest());
        if self.has(step) {
            return Ok(());
        }
        let exact = (deck.measurements.exact_density.as_ref()).map(|it| it.solution(solver));
        for (number, &[from, to]) in (1..).zip(&deck.measurements.line_outs) {
            let cells = cells_between(problem.cell_at(from), problem.cell_at(to));
            let along = [0, 1].map(|axis| to[axis] - from[axis]);
            for (&cell, reading) in cells.iter().zip(solver.read_cells(&cells)?) {
                let at @ [x, y] = problem.cell_centre(cell);
                let distance = ((x - from[0]) * along[0] + (y - from[1]) * along[1])
                    / along[0].hypot(along[1]);
                let density = exact.as_ref().map_or(0.0, |it| it.density(at, step.time));
                self.rows
                    .push(row(deck, number, step, cell, reading, [distance, density]));
            }
        }
        Ok(())
    }

    pub fn save(&self, builder: &mut CheckpointBuilder) {
        let numbers = self.rows.as_flattened().to_vec();
        builder.add_array(self.array(self.rows.len() as u64), move |writer| {
            writer.numbers(&numbers)
        });
    }

    /// Takes the checkpoint's next array, if that is this table's.
    pub fn restore(&mut self, reader: &mut Reader) -> Result<()> {
        let Some(next) = reader
            .next_array()
            .filter(|it| it.name == self.array(0).name)
        else {
            return Ok(());
        };
        reader.array(&self.array(next.rows), |reader| {
            for _ in 0..next.rows {
                self.rows
                    .extend(reader.numbers(COLUMNS.len())?.as_chunks().0);
            }
            Ok(())
        })
    }

    /// Writes the file, if there is one, and puts it in place.
    pub fn commit(&mut self, deck: &Deck, precision: Precision) -> Result<()> {
        let Some(mut file) = self.file.take() else {
            return Ok(());
        };
        let written = self.write(&mut file, deck, precision);
        written.map_err(|source| cannot_write(file.path(), source))?;
        file.commit()
    }

    fn write(&self, out: &mut impl Write, deck: &Deck, precision: Precision) -> io::Result<()> {
        let is_line = self.kind == Kind::LineOut;
        let is_shown = |&column: &usize| match COLUMNS[column] {
            "distance" => is_line,
            "tracer" => deck.problem.physics.has_tracer,
            "exact_density" => is_line && deck.measurements.exact_density.is_some(),
            _ => true,
        };
        let shown: Vec<usize> = (1..COLUMNS.len()).filter(is_shown).collect();
        write!(out, "{}", if is_line { "line" } else { "probe" })?;
        shown
            .iter()
            .try_for_each(|&column| write!(out, ",{}", COLUMNS[column]))?;
        for row in &self.rows {
            write!(out, "\n{}", row[0])?;
            for &column in &shown {
                match row[column] {
                    value if !value.is_finite() => write!(out, ",")?,
                    value if COLUMNS[column] == "step" => write!(out, ",{value}")?,
                    value if column >= FIRST_OF_THE_GAS && precision == Precision::F32 => {
                        write!(out, ",{:?}", value as f32)?;
                    }
                    value => write!(out, ",{value:?}")?,
                }
            }
        }
        writeln!(out)
    }

    fn has(&self, step: Step) -> bool {
        self.rows
            .last()
            .is_some_and(|row| row[1] >= step.number as f64)
    }

    fn array(&self, rows: u64) -> Array {
        let name = if self.kind == Kind::Probe {
            "probes"
        } else {
            "line_outs"
        };
        Array::new(name, Number::F64, [1, rows], &COLUMNS)
    }
}

/// The last two values are a line-out's alone.
fn row(
    deck: &Deck,
    number: u32,
    step: Step,
    cell: [u32; 2],
    reading: Reading,
    [distance, exact]: [f64; 2],
) -> Row {
    let ([density, energy], [u, v]) = (reading.cell, reading.velocity);
    let pressure = (deck.problem.physics.gamma - 1.0) * density * energy;
    let ([x, y], count) = (deck.problem.cell_centre(cell), step.number as f64);
    [
        number.into(),
        count,
        step.time,
        distance,
        x,
        y,
        density,
        energy,
        pressure,
        u,
        v,
        reading.tracer,
        exact,
    ]
}

/// One in each column or in each row, whichever are more, with both ends.
fn cells_between(from: [u32; 2], to: [u32; 2]) -> Vec<[u32; 2]> {
    let count = from[0].abs_diff(to[0]).max(from[1].abs_diff(to[1]));
    let cell = |index: u32| {
        let share = f64::from(index) / f64::from(count.max(1));
        let [from, to] = [from, to].map(|end| end.map(f64::from));
        [0, 1].map(|axis| (from[axis] + share * (to[axis] - from[axis])).round() as u32)
    };
    (0..=count).map(cell).collect()
}
