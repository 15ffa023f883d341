//! A bed with walls and breaches, computed on the host so that a run, a reset and a file agree.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Vec2, vec2};
use marsilea_kernels::shared::view::Rise;

use crate::view::model::{Change, Stroke, Tool, cells_as_vector};
use crate::water::Map;
use crate::water::problem::Problem;

/// A breach goes down to the lowest ground within this many of its radii.
const BREACH_REACH: f32 = 1.5;

pub(super) struct EditedBed {
    original: Map,
    cells: [u32; 2],
    cell_size: Vec2,
    /// The rows that strokes have touched: the original heights, and the edited ones.
    rows: BTreeMap<u32, [Vec<f64>; 2]>,
}

impl EditedBed {
    pub fn new<'a>(problem: &Problem, changes: impl IntoIterator<Item = &'a Change>) -> Self {
        let mut edited_bed = Self {
            original: problem.bed.clone(),
            cells: problem.cells,
            cell_size: problem.cell_size.map(|length| length as f32).into(),
            rows: BTreeMap::new(),
        };
        changes.into_iter().for_each(|it| edited_bed.make(it));
        edited_bed
    }

    /// Builds the walls and cuts the breaches of a change, if it has any.
    pub fn make(&mut self, change: &Change) {
        let strokes = change.strokes().iter().filter(|it| it.tool.edits_bed());
        strokes.for_each(|stroke| drop(self.apply(stroke)));
    }

    /// The bed with all the edits.
    pub fn bed(&self) -> Map {
        if self.rows.is_empty() {
            return self.original.clone();
        }
        let (rows, original) = (self.rows.clone(), self.original.clone());
        let fill = move |row: u32, out: &mut [f64]| match rows.get(&row) {
            Some([_, bed]) => out.copy_from_slice(bed),
            None => original.fill(row, out),
        };
        Map::Rows(Arc::new(fill))
    }

    /// The grid's width and height, in metres.
    pub fn size(&self) -> Vec2 {
        cells_as_vector(self.cells) * self.cell_size
    }

    /// The rows that a stroke of any tool may change.
    pub fn rows_near(&self, stroke: &Stroke) -> Range<u32> {
        self.cells_near(stroke, 1, self.reach(stroke.radius))
    }

    /// Gives the cells that a wall has raised, and by how much. Those with no data are left alone.
    pub fn apply(&mut self, stroke: &Stroke) -> Vec<Rise> {
        let mut raised = Vec::new();
        if stroke.tool == Tool::Wall {
            let (height, crest) = (
                f64::from(stroke.amount),
                stroke.crest.map_or(f64::MIN, f64::from),
            );
            self.visit(stroke, 1.0, |cell, original, bed| {
                let top = (original + height).max(crest);
                let (cell, height) = (cell.map(|index| index as i32), top - *bed);
                raised.extend((height > 0.0).then_some(Rise { cell, height }));
                *bed = bed.max(top);
            });
            return raised;
        }
        let mut floor = f64::INFINITY;
        self.visit(stroke, BREACH_REACH, |_, _, bed| floor = floor.min(*bed));
        self.visit(stroke, 1.0, |_, _, bed| *bed = floor);
        raised
    }

    /// A radius, widened if need be so that a diagonal wall does not leak.
    fn reach(&self, radius: f32) -> f32 {
        radius.max(0.75 * self.cell_size.length())
    }

    /// The columns (axis 0) or rows (axis 1) within `reach` of a stroke.
    fn cells_near(&self, stroke: &Stroke, axis: usize, reach: f32) -> Range<u32> {
        let [from, to] = [stroke.from, stroke.to].map(|place| (place * self.size())[axis]);
        let cell = |at: f32| ((at / self.cell_size[axis]) as u32).min(self.cells[axis] - 1);
        cell(from.min(to) - reach)..cell(from.max(to) + reach) + 1
    }

    /// Calls `visit` with each cell, its original bed and its edited one, within `radii` of a stroke.
    fn visit(
        &mut self,
        stroke: &Stroke,
        radii: f32,
        mut visit: impl FnMut([u32; 2], f64, &mut f64),
    ) {
        let reach = self.reach(radii * stroke.radius);
        let (from, to) = (stroke.from * self.size(), stroke.to * self.size());
        let [columns, rows] = [0, 1].map(|axis| self.cells_near(stroke, axis, reach));
        for row in rows {
            let [original, bed] = self.rows.entry(row).or_insert_with(|| {
                let mut values = vec![0.0; self.cells[0] as usize];
                self.original.fill(row, &mut values);
                [values.clone(), values]
            });
            for column in columns.clone().map(|column| column as usize) {
                let offset = vec2(column as f32 + 0.5, row as f32 + 0.5) * self.cell_size - from;
                let along = offset.dot(to - from) / (to - from).length_sq().max(f32::MIN_POSITIVE);
                let distance = (offset - along.clamp(0.0, 1.0) * (to - from)).length();
                if distance <= reach && !original[column].is_nan() {
                    visit([column as u32, row], original[column], &mut bed[column]);
                }
            }
        }
    }
}
