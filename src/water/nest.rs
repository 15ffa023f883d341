//! Where a nest lies in its parent, and which of the parent's columns of output are read from it.

use marsilea_io::checkpoint::{CheckpointBuilder, Header, Reader};
use serde::{Deserialize, Serialize};

use super::Sample;
use super::problem::Problem;
use crate::{Error, Result};

/// A browser has only the viewer, which shows one grid, so it need not download the code for nests.
pub(crate) const MAY_NEST: bool = cfg!(not(target_arch = "wasm32"));

#[derive(Clone, Debug)]
pub(crate) struct Nesting {
    pub name: String,
    /// None for the main grid.
    pub parent: Option<String>,
    pub parent_cells: [u32; 2],
    /// The south-west corner, and the sides of a cell, both in the parent's cells.
    pub corner: [f64; 2],
    pub scale: [f64; 2],
    /// For each of the `faces`, whether it is a wall whatever the parent does.
    pub is_shut: Vec<bool>,
}

/// A face on one of a nest's edges.
#[derive(Clone, Copy)]
pub(crate) struct EdgeFace {
    /// As in `Problem::boundaries`.
    pub edge: usize,
    pub cell: [u32; 2],
    /// Its middle, in the parent's cells.
    pub place: [f64; 2],
    /// The parent's cell there. Of two, it is the one outside the nest.
    pub holder: [u32; 2],
}

impl Nesting {
    /// Of a nest with so many cells, in the order of the solver's boundary faces.
    pub fn faces(&self, cells: [u32; 2]) -> impl Iterator<Item = EdgeFace> {
        let face = move |edge: usize, position: u32| {
            let (axis, is_high) = (edge / 2, edge % 2 == 1);
            let (mut cell, mut middle) = ([position; 2], [f64::from(position) + 0.5; 2]);
            cell[axis] = if is_high { cells[axis] - 1 } else { 0 };
            middle[axis] = if is_high { cells[axis].into() } else { 0.0 };
            let place = [0, 1].map(|k| self.corner[k] + middle[k] * self.scale[k]);
            let mut beyond = place;
            beyond[axis] += if is_high { 1e-3 } else { -1e-3 };
            EdgeFace {
                edge,
                cell,
                place,
                holder: [0, 1].map(|k| (beyond[k] as u32).min(self.parent_cells[k] - 1)),
            }
        };
        (0..4).flat_map(move |edge| (0..cells[1 - edge / 2]).map(move |at| face(edge, at)))
    }
}

impl Problem {
    /// Empty for the main grid.
    pub fn nest_name(&self) -> &str {
        self.nesting.as_ref().map_or("", |it| &it.name)
    }
}

/// Says which nest an error is of, unless it is of one within that.
pub(crate) fn in_nest(name: &str, mut error: Error) -> Error {
    if let Error::Input { cause, .. } | Error::Breakdown { cause, .. } = &mut error
        && !cause.contains(" (in the nest ")
    {
        *cause += &format!(" (in the nest {name})");
    }
    error
}

/// The place of each of a nest's gauges, sections and structures among those of a grid that holds it.
pub(crate) struct Columns {
    pub gauges: Vec<usize>,
    pub sections: Vec<usize>,
    pub structures: Vec<usize>,
    /// Two for each gauge, if they are recorded.
    velocities: Vec<usize>,
}

impl Columns {
    pub fn new(nest: &Problem, outer: &Problem) -> Self {
        // A nest has them in the same order.
        fn places<T>(own: &[T], all: &[T], name: fn(&T) -> &str) -> Vec<usize> {
            let mut all = all.iter().enumerate();
            let place = |it| all.find(|(_, other)| name(other) == name(it));
            own.iter().filter_map(place).map(|(at, _)| at).collect()
        }
        let gauges = places(&nest.gauges, &outer.gauges, |it| &it.name);
        let moving = gauges.iter().filter(|_| nest.has_gauge_velocities);
        Self {
            velocities: moving.flat_map(|at| [2 * at, 2 * at + 1]).collect(),
            gauges,
            sections: places(&nest.sections, &outer.sections, |it| &it.name),
            structures: places(&nest.structures, &outer.structures, |it| &it.name),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.gauges.is_empty() && self.sections.is_empty() && self.structures.is_empty()
    }

    /// The nest's part of the outer grid's sample.
    pub fn pick(&self, outer: &Sample) -> Sample {
        let pick = |places: &[usize], all: &[f64]| places.iter().map(|&at| all[at]).collect();
        Sample {
            time: outer.time,
            levels: pick(&self.gauges, &outer.levels),
            discharges: pick(&self.sections, &outer.discharges),
            structures: pick(&self.structures, &outer.structures),
            velocities: pick(&self.velocities, &outer.velocities),
        }
    }

    /// Gives the outer grid's sample the nest's values, from two samples on either side of its time.
    pub fn put(&self, [earlier, later]: [&Sample; 2], outer: &mut Sample) {
        let back = match earlier.time < outer.time && outer.time < later.time {
            true => (later.time - outer.time) / (later.time - earlier.time),
            false => 0.0,
        };
        let put = |places: &[usize], earlier: &[f64], later: &[f64], all: &mut [f64]| {
            for ((&at, earlier), later) in places.iter().zip(earlier).zip(later) {
                all[at] = later + back * (earlier - later);
            }
        };
        let (a, b) = (earlier, later);
        put(
            &self.velocities,
            &a.velocities,
            &b.velocities,
            &mut outer.velocities,
        );
        put(&self.gauges, &a.levels, &b.levels, &mut outer.levels);
        put(
            &self.sections,
            &a.discharges,
            &b.discharges,
            &mut outer.discharges,
        );
        put(
            &self.structures,
            &a.structures,
            &b.structures,
            &mut outer.structures,
        );
    }
}

/// What a nest would have in the header of a checkpoint of its own. Its arrays follow its parent's.
#[derive(Default, Serialize, Deserialize)]
struct Part {
    step: u64,
    time: f64,
    state: serde_json::Map<String, serde_json::Value>,
}

impl Part {
    fn swap(&mut self, header: &mut Header) {
        std::mem::swap(&mut self.step, &mut header.step);
        std::mem::swap(&mut self.time, &mut header.time);
        std::mem::swap(&mut self.state, &mut header.state);
    }
}

/// Keeps under one key all that `save` puts in the header.
pub(crate) fn save_part(
    builder: &mut CheckpointBuilder,
    key: &str,
    save: impl FnOnce(&mut CheckpointBuilder) -> Result<()>,
) -> Result<()> {
    let (mut part, bytes) = (Part::default(), builder.header.device_bytes);
    part.swap(&mut builder.header);
    let saved = save(builder);
    part.swap(&mut builder.header);
    builder.header.device_bytes = bytes;
    builder.add_state(key, &part);
    saved
}

/// Shows `restore` the header as `save_part` found it.
pub(crate) fn restore_part<T>(
    reader: &mut Reader,
    key: &str,
    restore: impl FnOnce(&mut Reader) -> Result<T>,
) -> Result<T> {
    let mut part: Part = reader.state(key)?;
    part.swap(&mut reader.header);
    let restored = restore(reader);
    part.swap(&mut reader.header);
    restored
}
