//! The results that are on show: one run's, or two that are compared on one grid.

use std::sync::Arc;

use marsilea_kernels::shared::view::Sample;

use super::Results;
use super::sampling::NO_DATA;
use crate::view::model::{Domain, Part, Quantity, SampleGrid, Side, cells_as_vector};
use crate::{Error, Result};

pub struct Shown {
    pub runs: Vec<Arc<Results>>,
    /// The first run's.
    pub domain: Domain,
    /// As fine as either run's.
    pub cells: [u32; 2],
    /// Those that all the runs have.
    pub quantities: Vec<&'static Quantity>,
}

impl Shown {
    pub fn one(results: Results) -> Self {
        Self {
            domain: results.domain(),
            cells: results.cells(),
            quantities: results.quantities(),
            runs: vec![Arc::new(results)],
        }
    }

    /// The first run of each.
    pub fn beside(&self, other: &Self) -> Result<Self> {
        let [first, second] = [self, other].map(|shown| Arc::clone(&shown.runs[0]));
        let refuse = |cause: String| Err(Error::input(&second.name, None, cause));
        let (mut quantities, theirs) = (first.quantities(), second.quantities());
        quantities.retain(|quantity| theirs.contains(quantity));
        let (crs, name) = (&first.crs, &first.name);
        if quantities.is_empty() {
            return refuse(format!("it has no field or map in common with {name}"));
        }
        if !(crs.is_none()
            || second.crs.is_none()
            || crs.horizontal().is_defined_as(&second.crs.horizontal()))
        {
            return refuse(format!(
                "it is in {}, and {name} is in {}",
                second.crs.name(),
                crs.name()
            ));
        }
        if !first.frame.overlaps(&second.frame) {
            return refuse(format!("it has no ground in common with {name}"));
        }
        let finer = |axis: usize| {
            let ratio = first.frame.cell_size[axis] / second.frame.cell_size[axis];
            // A whole multiple, so that no cell of the first is split between two.
            let factor = (ratio - 1e-6)
                .ceil()
                .clamp(1.0, f64::from((1 << 23) / first.cells()[axis]));
            first.cells()[axis] * factor as u32
        };
        Ok(Self {
            domain: first.domain(),
            cells: [0, 1].map(finer),
            quantities,
            runs: vec![first, second],
        })
    }

    /// Of two runs. They differ even if their files have one name.
    pub fn names(&self) -> Option<[String; 2]> {
        match &self.runs[..] {
            [first, second] if first.name == second.name => {
                Some([1, 2].map(|it| format!("{} ({it})", first.name)))
            }
            [first, second] => Some([first, second].map(|run| run.name.clone())),
            _ => None,
        }
    }

    /// The frame of each run that is shown with a frame of the first.
    pub fn frames_with(&self, frame: usize) -> impl Iterator<Item = (&Results, usize)> {
        let time = self.runs[0].times.get(frame).copied().unwrap_or(0.0);
        let own = move |(index, run): (usize, &'_ Arc<Results>)| {
            if index == 0 {
                frame
            } else {
                run.frame_at(time)
            }
        };
        (self.runs.iter().map(|run| &**run)).zip(self.runs.iter().enumerate().map(own))
    }

    /// The samples of one part after another, in a frame of the first run.
    pub async fn sample(&self, parts: &[Part], frame: usize) -> Result<Vec<Sample>> {
        let (mut all, frames) = (Vec::new(), Vec::from_iter(self.frames_with(frame)));
        for part in parts {
            let (run, frame) = frames[usize::from(part.side != Side::First)];
            let mut samples = self.sample_run(run, part, frame).await?;
            if part.side == Side::Difference {
                let first = self.sample_run(frames[0].0, part, frames[0].1).await?;
                (samples.iter_mut().zip(first))
                    .for_each(|(second, first)| *second = difference(first, *second));
            }
            self.add_slopes(&part.grid, &mut samples);
            all.append(&mut samples);
        }
        Ok(all)
    }

    async fn sample_run(&self, run: &Results, part: &Part, frame: usize) -> Result<Vec<Sample>> {
        let (shown, own) = (self.domain.frame(self.cells), &run.frame);
        let along = |axis: usize| -> Vec<Option<u32>> {
            let index = |cell| {
                ((shown.centre(axis, cell) - own.origin[axis]) / own.cell_size[axis]).floor()
            };
            let inside = |index: f64| {
                (0.0..own.cells[axis] as f64)
                    .contains(&index)
                    .then_some(index as u32)
            };
            (0..shown.cells[axis]).map(index).map(inside).collect()
        };
        let [columns, rows] = [0, 1].map(along);
        let cells = || {
            (part.grid.cells(self.cells))
                .map(|[i, j]| Some([columns[i as usize]?, rows[j as usize]?]))
        };
        let known: Vec<_> = cells().flatten().collect();
        let mut samples = run.sample(&known, part.quantity, frame).await?.into_iter();
        Ok(cells()
            .map(|cell| cell.and_then(|_| samples.next()).unwrap_or(NO_DATA))
            .collect())
    }

    /// From the neighbouring samples, since reading each cell's own neighbours would treble the work.
    fn add_slopes(&self, grid: &SampleGrid, samples: &mut [Sample]) {
        let [width, height] = grid.size.map(|count| count as usize);
        if height == 1 || !self.runs[0].kind.has_terrain {
            return;
        }
        let spacing = (grid.across + grid.up) * self.domain.size / cells_as_vector(self.cells);
        for index in 0..samples.len() {
            let (own, column, row) = (samples[index], index % width, index / width);
            let rise = |other: Sample| {
                let (bed, surface) = (
                    other.bed - own.bed,
                    other.bed + other.depth - own.bed - own.depth,
                );
                let is_bank = other.depth < 0.2 * own.depth && surface > 0.0;
                if other.depth < 0.0 {
                    [0.0; 2]
                } else {
                    [bed, if is_bank { 0.0 } else { surface }]
                }
            };
            let before = [index - column.min(1), index - width * row.min(1)];
            let after = [
                index + usize::from(column + 1 < width),
                index + width * usize::from(row + 1 < height),
            ];
            let slopes = [0, 1].map(|axis| {
                let [low, high] = [before[axis], after[axis]].map(|at| rise(samples[at]));
                [0, 1].map(|k| (high[k] - low[k]) / (2.0 * spacing[axis]))
            });
            (samples[index].bed_slope, samples[index].surface_slope) =
                (slopes.map(|it| it[0]), slopes.map(|it| it[1]));
        }
    }
}

/// It is drawn wherever either run has water, on the first one's bed.
fn difference(first: Sample, second: Sample) -> Sample {
    let value = second.value - first.value;
    match first.depth.min(second.depth) < 0.0 {
        true => NO_DATA,
        false => Sample {
            value,
            depth: if value.is_nan() {
                0.0
            } else {
                first.depth.max(second.depth)
            },
            ..first
        },
    }
}
