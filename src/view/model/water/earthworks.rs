//! Walls and breaches. The host works them out, so that a run, a reset and a saved file agree.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Vec2, vec2};

use crate::view::model::{Stroke, Tool, cells_as_vector};
use crate::water::Map;
use crate::water::problem::Problem;

/// A breach goes down to the lowest ground within this many of its radii.
const BREACH_REACH: f32 = 1.5;

#[derive(Clone)]
pub(super) struct Earthworks {
    natural: Map,
    cells: [u32; 2],
    cell_size: Vec2,
    /// The rows that a stroke has touched: as they were, and as they are.
    rows: BTreeMap<u32, [Vec<f64>; 2]>,
}

impl Earthworks {
    pub fn new(problem: &Problem, strokes: &[Stroke]) -> Self {
        let mut earthworks = Self {
            natural: problem.bed.clone(),
            cells: problem.cells,
            cell_size: problem.cell_size.map(|length| length as f32).into(),
            rows: BTreeMap::new(),
        };
        for stroke in strokes {
            earthworks.build(stroke);
        }
        earthworks
    }

    /// The bed with all that has been built.
    pub fn bed(&self) -> Map {
        if self.rows.is_empty() {
            return self.natural.clone();
        }
        let built = self.clone();
        Map::Rows(Arc::new(move |row: u32, out: &mut [f64]| {
            built.fill(row, out)
        }))
    }

    pub fn fill(&self, row: u32, out: &mut [f64]) {
        match self.rows.get(&row) {
            Some([_, bed]) => out.copy_from_slice(bed),
            None => self.natural.fill(row, out),
        }
    }

    /// Gives the rows that may have changed. Cells with no data stay so.
    pub fn build(&mut self, stroke: &Stroke) -> Range<u32> {
        if stroke.tool == Tool::Wall {
            let height = f64::from(stroke.amount);
            return self.visit(stroke, 1.0, |natural, bed| *bed = bed.max(natural + height));
        }
        let mut floor = f64::INFINITY;
        self.visit(stroke, BREACH_REACH, |_, bed| floor = floor.min(*bed));
        self.visit(stroke, 1.0, |_, bed| *bed = floor)
    }

    /// Shows `visit` the natural and the present bed of each cell within so many radii of a stroke.
    fn visit(
        &mut self,
        stroke: &Stroke,
        radii: f32,
        mut visit: impl FnMut(f64, &mut f64),
    ) -> Range<u32> {
        let size = cells_as_vector(self.cells) * self.cell_size;
        // Thinner than this, a diagonal wall would leak.
        let reach = (radii * stroke.radius).max(0.75 * self.cell_size.length());
        let (from, to) = (stroke.from * size, stroke.to * size);
        let [columns, rows] = [0, 1].map(|axis| {
            let cell = |at: f32| ((at / self.cell_size[axis]) as u32).min(self.cells[axis] - 1);
            cell(from[axis].min(to[axis]) - reach)..cell(from[axis].max(to[axis]) + reach) + 1
        });
        for row in rows.clone() {
            let [natural, bed] = self.rows.entry(row).or_insert_with(|| {
                let mut values = vec![0.0; self.cells[0] as usize];
                self.natural.fill(row, &mut values);
                [values.clone(), values]
            });
            for column in columns.clone().map(|column| column as usize) {
                let offset = vec2(column as f32 + 0.5, row as f32 + 0.5) * self.cell_size - from;
                let along = offset.dot(to - from) / (to - from).length_sq().max(f32::MIN_POSITIVE);
                let distance = (offset - along.clamp(0.0, 1.0) * (to - from)).length();
                if distance <= reach && !natural[column].is_nan() {
                    visit(natural[column], &mut bed[column]);
                }
            }
        }
        rows
    }
}
