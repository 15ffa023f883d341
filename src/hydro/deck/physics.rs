//! The settings that CloverLeaf does not have. `docs/gas-physics.md` describes them.

use std::collections::BTreeMap;

use marsilea_io::text::quoted;

use super::notes::Notes;
use super::words::{Cursor, Sign, Word};
use crate::Result;
use crate::hydro::exact::Exact;
use crate::hydro::formula::Scope;
use crate::hydro::problem::{Edge, Physics, Problem};

/// A run keeps the rows of both in memory until it ends.
const MAX_PLACES: usize = 100;

/// What a deck asks to have measured.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Measurements {
    pub probes: Vec<[f64; 2]>,
    /// The two ends of each.
    pub line_outs: Vec<[[f64; 2]; 2]>,
    pub exact_density: Option<Exact>,
}

/// Collects those settings.
#[derive(Default)]
pub(super) struct Reader {
    physics: Physics,
    conserves_energy: Option<bool>,
    /// The line of each probe's or line-out's point.
    places: Vec<([f64; 2], usize)>,
    measurements: Measurements,
    lines: BTreeMap<String, usize>,
}

impl Reader {
    /// `key` is one of `PHYSICS`.
    pub fn read(&mut self, key: &Word, cursor: &mut Cursor) -> Result<()> {
        self.lines.insert(key.text.clone(), key.line);
        let physics = &mut self.physics;
        match key.text.as_str() {
            "exact_end" => physics.exact_end = cursor.flag(key)?,
            "output_interval" => physics.output_interval = Some(cursor.real(key, Sign::Positive)?),
            "conserve_energy" => self.conserves_energy = Some(cursor.flag(key)?),
            "exact_density" => self.measurements.exact_density = Some(exact(key, cursor)?),
            "probe" => {
                let place = named_reals(key, cursor, ["x", "y"])?;
                self.places.push((place, key.line));
                self.measurements.probes.push(place);
            }
            "line_out" => {
                let [x0, y0, x1, y1] = named_reals(key, cursor, ["x0", "y0", "x1", "y1"])?;
                let ends = [[x0, y0], [x1, y1]];
                if ends[0] == ends[1] {
                    return Err(cursor.refuse(key, "ends where it starts"));
                }
                self.places.extend(ends.map(|end| (end, key.line)));
                self.measurements.line_outs.push(ends);
            }
            _ => self.read_equation(key, cursor)?,
        }
        if (self.measurements.probes.len()).max(self.measurements.line_outs.len()) > MAX_PLACES {
            return Err(cursor.refuse(key, &format!("is over the limit of {MAX_PLACES}")));
        }
        Ok(())
    }

    /// A setting that changes the equations or their boundary conditions.
    fn read_equation(&mut self, key: &Word, cursor: &mut Cursor) -> Result<()> {
        let physics = &mut self.physics;
        physics.is_general = true;
        match key.text.as_str() {
            "gamma" => {
                physics.gamma = cursor.constant(key)?;
                if physics.gamma <= 1.0 {
                    let cause = format!("must be greater than 1, not {}", physics.gamma);
                    return Err(cursor.refuse(key, &cause));
                }
            }
            "gravity_x" => physics.gravity[0] = cursor.constant(key)?,
            "gravity_y" => physics.gravity[1] = cursor.constant(key)?,
            "symmetry" => physics.is_axial = cursor.choice(key, &["planar", "axial"])? == 1,
            name => {
                let kind = Edge::ALL[cursor.choice(key, &Edge::ALL.map(Edge::name))?];
                let edges = physics.edges.as_flattened_mut().iter_mut();
                let named = edges
                    .zip(Edge::KEYS.as_flattened())
                    .filter(|(_, key)| **key == name);
                named.for_each(|(edge, _)| *edge = kind);
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The physics of a mesh, but for what its states add.
    pub fn physics(&self, mesh: &Problem, notes: &Notes) -> Result<Physics> {
        let mut physics = self.physics.clone();
        physics.conserves_energy = self.conserves_energy.unwrap_or(physics.is_general);
        physics.is_general |= physics.conserves_energy;
        physics.exact_end |= physics.output_interval.is_some();
        if (physics.is_general || physics.exact_end) && mesh.end_time > 0.0 {
            // CloverLeaf's limit takes no account of the units, nor of a blast's first steps.
            physics.shortest_step = physics.shortest_step.min(1e-12 * mesh.end_time);
        }
        let Some((keys, cause)) = conflict(&physics, mesh) else {
            return Ok(physics);
        };
        let line = keys.iter().filter_map(|&key| self.lines.get(key)).max();
        Err(notes.error(line.copied().unwrap_or(1), cause))
    }

    pub fn measurements(self, problem: &Problem, notes: &Notes) -> Result<Measurements> {
        for &([x, y], line) in &self.places {
            let ([x0, y0], [x1, y1]) = (problem.lower, problem.upper);
            if !(x0..=x1).contains(&x) || !(y0..=y1).contains(&y) {
                let mesh = format!("from ({x0}, {y0}) to ({x1}, {y1})");
                return Err(notes.error(line, format!("({x}, {y}) is off the mesh, {mesh}")));
            }
        }
        let exact = self.measurements.exact_density.as_ref();
        match exact.and_then(|exact| exact.unmet_need(problem)) {
            Some(need) => {
                let cause = format!("this `exact_density` needs {need}");
                Err(notes.error(self.lines["exact_density"], cause))
            }
            None => Ok(self.measurements),
        }
    }
}

/// Settings that cannot go together, and why.
fn conflict(physics: &Physics, mesh: &Problem) -> Option<([&'static str; 2], String)> {
    for (edges, keys) in physics.edges.into_iter().zip(Edge::KEYS) {
        if let [true, false] | [false, true] = edges.map(|edge| edge == Edge::Periodic) {
            let [a, b] = keys;
            return Some((
                keys,
                format!("`{a}` and `{b}` must both be `periodic`, or neither"),
            ));
        }
    }
    let (is_axial, left) = (physics.is_axial, physics.edges[0][0]);
    let least_interval = 1e3 * physics.shortest_step;
    let (keys, cause) = if is_axial && mesh.lower[0] < 0.0 {
        let cause = "with axial symmetry x is the radius, so `xmin` must be 0 or more";
        (["symmetry"; 2], cause)
    } else if is_axial && mesh.lower[0] == 0.0 && left != Edge::Wall {
        let cause = "the left edge is the axis of symmetry, so `boundary_left` must be `wall`";
        (["symmetry", "boundary_left"], cause)
    } else if is_axial && left == Edge::Periodic {
        let cause = "with axial symmetry x is the radius, which cannot be `periodic`";
        (["symmetry", "boundary_left"], cause)
    } else if is_axial && physics.gravity[0] != 0.0 {
        let cause = "with axial symmetry gravity must lie along the axis, as `gravity_y`";
        (["symmetry", "gravity_x"], cause)
    } else if physics.exact_end && mesh.end_time == 0.0 {
        (
            ["exact_end", "output_interval"],
            "no step can land on an `end_time` of 0",
        )
    } else if physics
        .output_interval
        .is_some_and(|it| it < least_interval)
    {
        (
            ["output_interval"; 2],
            "`output_interval` is far too short for this `end_time`",
        )
    } else {
        return None;
    };
    Some((keys, cause.to_owned()))
}

fn exact(key: &Word, cursor: &mut Cursor) -> Result<Exact> {
    if let Some(formula) = cursor.take_formula(key, Scope::Time)? {
        return Ok(Exact::Formula(formula));
    }
    match cursor.value(key)?.text.as_str() {
        "sedov" => Ok(Exact::Sedov),
        "riemann" => Ok(Exact::Riemann),
        other => {
            let need = "`sedov`, `riemann` or a formula in double quotes";
            Err(cursor.refuse(key, &format!("must be {need}, not {}", quoted(other))))
        }
    }
}

/// The rest of the line, which must give each of `names` a value.
fn named_reals<const N: usize>(
    start: &Word,
    cursor: &mut Cursor,
    names: [&str; N],
) -> Result<[f64; N]> {
    let mut values = [None; N];
    while let Some(key) = cursor.take_in_line() {
        let Some(index) = names.iter().position(|&name| name == key.text) else {
            let (names, word) = (names.join("`, `"), quoted(&key.text));
            let cause = format!("takes the rest of its line for `{names}`, and {word} is none");
            return Err(cursor.refuse(start, &cause));
        };
        values[index] = Some(cursor.real(key, Sign::Any)?);
    }
    match values.iter().position(Option::is_none) {
        Some(index) => Err(cursor.refuse(start, &format!("has no `{}`", names[index]))),
        None => Ok(values.map(Option::unwrap_or_default)),
    }
}
