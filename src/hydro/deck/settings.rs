//! The settings of a deck outside its states.

use std::collections::BTreeMap;

use super::echo::Echo;
use super::keywords::{PHYSICS, SETTINGS};
use super::notes::{Dialect, LONG_LINE_IS_READ, Notes};
use super::physics::{self, Measurements};
use super::states;
use super::words::{Cursor, Sign, Word};
use crate::Result;
use crate::hydro::problem::{Physics, Problem};
use crate::hydro::test_problem;

/// Beyond this an f32 cannot count the cells along an axis.
const MAX_CELLS: u64 = 1 << 24;

/// The settings that concern only the outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reporting {
    /// 0 leaves only the first and last summaries.
    pub summary_frequency: u64,
    pub visit_frequency: u64,
    /// 0 for none.
    pub test_problem: u64,
    pub profiler: bool,
}

pub(super) fn read(
    words: &[Word],
    notes: &mut Notes,
) -> Result<(Problem, Reporting, Measurements, Vec<Echo>)> {
    let (mut known, mut physics) = (SETTINGS.to_vec(), physics::Reader::default());
    if notes.dialect == Dialect::Marsilea {
        known.extend(PHYSICS);
    }
    let mut cursor = Cursor::new(words, notes);
    let (mut reals, mut integers, mut lines) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    let (mut states, mut echo) = (states::Numbered::new(), Vec::new());
    let mut profiler = false;
    while let Some(key) = cursor.take() {
        let Some(&name) = known.iter().find(|&&name| name == key.text) else {
            cursor.skip_unknown(key, &known, "a setting")?;
            continue;
        };
        if PHYSICS.contains(&name) {
            physics.read(key, &mut cursor)?;
            continue;
        }
        lines.insert(name, key.line);
        let mut real = |sign| cursor.real(key, sign).map(|value| Echo::Real(name, value));
        let setting = match name {
            "xmin" | "ymin" | "xmax" | "ymax" => real(Sign::Any)?,
            "initial_timestep" | "timestep_rise" | "max_timestep" => real(Sign::Positive)?,
            "end_time" => real(Sign::NotNegative)?,
            "x_cells" | "y_cells" => Echo::Integer(name, cursor.integer(key, 1, MAX_CELLS)?),
            "profiler_on" => {
                // The OPS port gives it a value, which CloverLeaf ignores.
                let is_off = cursor.take_number(key) == Some(0.0);
                profiler = !is_off || cursor.notes.dialect != Dialect::Marsilea;
                if !profiler {
                    continue;
                }
                Echo::Profiler
            }
            "state" => {
                states::read(key, &mut cursor, &mut states, &mut echo)?;
                Echo::EndOfState
            }
            _ => Echo::Integer(name, cursor.integer(key, 0, u64::MAX)?),
        };
        match setting {
            Echo::Real(_, value) => _ = reals.insert(name, value),
            Echo::Integer(_, value) => _ = integers.insert(name, value),
            _ => {}
        }
        echo.push(setting);
    }

    let real = |name: &str, default: f64| reals.get(name).copied().unwrap_or(default);
    let integer = |name: &str, default: u64| integers.get(name).copied().unwrap_or(default);
    let line = |name: &str| lines.get(name).copied().unwrap_or(1);
    let mut problem = Problem {
        cells: ["x_cells", "y_cells"].map(|name| integer(name, 10) as u32),
        lower: [real("xmin", 0.0), real("ymin", 0.0)],
        upper: [real("xmax", 100.0), real("ymax", 100.0)],
        initial_timestep: real("initial_timestep", 0.1),
        timestep_rise: real("timestep_rise", 1.5),
        max_timestep: real("max_timestep", 1.0),
        end_time: real("end_time", 10.0),
        end_step: integer("end_step", 640_000),
        states: Vec::new(),
        physics: Physics::default(),
    };
    let reporting = Reporting {
        summary_frequency: integer("summary_frequency", 10),
        visit_frequency: integer("visit_frequency", 0),
        test_problem: integer("test_problem", 0),
        profiler,
    };
    check_mesh(&problem, line, notes)?;
    problem.states = states::in_order(&states, &problem, notes)?;
    problem.physics = physics.physics(&problem, notes)?;
    states::add_formulas(states, &mut problem, notes)?;
    if !physics.is_empty() || !problem.physics.formulas.is_empty() {
        // CloverLeaf could not read this deck anyway.
        notes.warnings.retain(|(_, text)| text != LONG_LINE_IS_READ);
    }
    let measurements = physics.measurements(&problem, notes)?;
    let number = reporting.test_problem;
    if number != 0 && test_problem::kinetic_energy(number).is_none() {
        let text = format!("test problem {number} has no known answer, so it cannot be passed");
        notes.warn(line("test_problem"), text);
    }
    Ok((problem, reporting, measurements, echo))
}

fn check_mesh(problem: &Problem, line: impl Fn(&str) -> usize, notes: &Notes) -> Result<()> {
    let spacing = problem.spacing();
    for (axis, [min, max]) in [["xmin", "xmax"], ["ymin", "ymax"]].into_iter().enumerate() {
        let (lower, upper, width) = (problem.lower[axis], problem.upper[axis], spacing[axis]);
        let cause = if upper <= lower {
            format!("`{max}` ({upper:?}) must be greater than `{min}` ({lower:?})")
        } else if !(width * width).is_normal() || lower + width == lower || upper - width == upper {
            format!("`{min}` and `{max}` make cells {width:e} across, which f64 cannot work with")
        } else {
            continue;
        };
        return Err(notes.error(line(min).max(line(max)), cause));
    }
    Ok(())
}
