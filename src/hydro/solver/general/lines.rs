//! The boundary conditions: which column or row of the mesh each ghost repeats.

use crate::grid::Slab;
use crate::hydro::problem::{Edge, Problem};
use crate::hydro::solver::shared::{GHOSTS, Line};

/// Where a line of cells or of nodes takes its gas from.
struct Source {
    index: i32,
    /// Of the velocity across it.
    sign: f64,
    /// The side, if it lies beyond an inflow.
    inflow: Option<usize>,
}

/// Where the lower or upper edge of an axis starts in the buffer of held values.
pub(super) fn held_start(problem: &Problem, axis: usize, side: usize) -> usize {
    let [width, height] = problem.cells.map(|cells| cells as usize + 1);
    [side * height, 2 * height + side * width][axis]
}

/// A slab's columns, `pitch` of them, and then its rows.
pub(super) fn lines_of(problem: &Problem, slab: &Slab, pitch: u32) -> Vec<Line> {
    let (ghosts, rows) = (GHOSTS as i32, &slab.cells);
    let columns = (-ghosts..pitch as i32 - ghosts).map(|index| line(problem, 0, index));
    let rows = (rows.start as i32 - ghosts..=rows.end as i32 + ghosts).map(|index| {
        let line = line(problem, 1, index);
        let stored = |row: i32| stored_row(slab, problem.cells[1], row as u32) as i32;
        Line {
            stored_cell: stored(line.cell),
            stored_node: stored(line.node),
            ..line
        }
    });
    columns.chain(rows).collect()
}

fn line(problem: &Problem, axis: usize, index: i32) -> Line {
    let (edges, cells) = (problem.physics.edges[axis], problem.cells[axis] as i32);
    let [cell, node] = [false, true].map(|is_node| source(index, cells, edges, is_node));
    let is_on_wall = [0, cells]
        .iter()
        .zip(edges)
        .any(|it| it == (&node.index, Edge::Wall));
    let held = |it: &Source| {
        it.inflow
            .map_or(-1, |side| held_start(problem, axis, side) as i32)
    };
    Line {
        sign: if is_on_wall { 0.0 } else { node.sign },
        cell_radius: problem.radius(f64::from(cell.index) + 0.5),
        node_radius: problem.radius(node.index.into()),
        cell: cell.index,
        node: node.index,
        stored_cell: cell.index,
        stored_node: node.index,
        held_cell: held(&cell),
        held_node: held(&node),
    }
}

/// A thin mesh's ghosts are reflected more than once.
fn source(mut index: i32, cells: i32, edges: [Edge; 2], is_node: bool) -> Source {
    let (last, mut sign, mut inflow) = (cells - i32::from(!is_node), 1.0, None);
    if edges[0] == Edge::Periodic {
        index = index.rem_euclid(cells);
    }
    while !(0..=last).contains(&index) {
        let side = usize::from(index > 0);
        if edges[side] == Edge::Wall {
            (index, sign) = (2 * cells * side as i32 - index - i32::from(!is_node), -sign);
        } else {
            (index, inflow) = (
                index.clamp(0, last),
                (edges[side] == Edge::Inflow).then_some(side),
            );
        }
    }
    Source {
        index,
        sign,
        inflow,
    }
}

/// Where a slab's buffers hold a row: among their own, or those from across a periodic edge.
fn stored_row(slab: &Slab, ny: u32, row: u32) -> u32 {
    let [below, above] = slab.wrapped;
    if slab.stored.contains(&row) {
        below + row - slab.stored.start
    } else if row < above {
        below + slab.stored.len() as u32 + row
    } else {
        row + below - (ny + 1)
    }
}
