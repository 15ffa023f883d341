//! Does without the workgroup arrays that only pass values to neighbouring lanes.
//!
//! If every store to a plane is `plane[lane + k] = x`, by all lanes and with one `k`, then the plane
//! is just a variable that holds `x`, and a load is that row seen from a few lanes along.

use std::collections::BTreeMap;

use super::builder::TRUE;
use super::ir::{Block, Graph, Kernel, Memory, Move, Node, Op, Statement, Value};

/// The zeros that the runtime keeps on each side of a row.
const MAX_DISTANCE: u32 = 16;

/// For each plane that can be a variable, its `k`.
pub(super) type Exchanges = BTreeMap<usize, u32>;

pub(super) fn find(kernel: &Kernel) -> Exchanges {
    let qualifies = |(plane, nodes): (usize, Vec<&Node>)| {
        let stored = nodes.iter().find_map(|node| match node.op {
            Op::Put { shift, .. } => Some(shift),
            _ => None,
        })?;
        let conforms = |node: &&Node| match node.op {
            Op::Put { shift, .. } => shift == stored && node.arguments[0] == TRUE,
            Op::Take { shift, .. } => shift.abs_diff(stored) <= MAX_DISTANCE,
            _ => false,
        };
        nodes.iter().all(conforms).then_some((plane, stored))
    };
    uses_of_planes(kernel)
        .into_iter()
        .filter_map(qualifies)
        .collect()
}

pub(super) fn uses_of_planes(kernel: &Kernel) -> BTreeMap<usize, Vec<&Node>> {
    let mut uses: BTreeMap<usize, Vec<&Node>> = BTreeMap::new();
    for value in kernel.body.values() {
        let node = &kernel.graph[value];
        if let Some(Memory::Plane(plane)) = node.memory() {
            uses.entry(plane).or_default().push(node);
        }
    }
    uses
}

/// A move hands over a whole row, so a view that is moved must first be copied to one.
pub(super) fn copy_moved_views(graph: &mut Graph, block: &mut Block) {
    for mut statement in std::mem::take(&mut block.statements) {
        match &mut statement {
            Statement::Node(_) => {}
            Statement::If { arms, .. } => {
                arms.iter_mut().for_each(|arm| copy_moved_views(graph, arm))
            }
            Statement::Loop { entry, body, .. } => {
                copy_views(graph, entry, &mut block.statements);
                copy_moved_views(graph, body);
            }
        }
        block.statements.push(statement);
    }
    copy_views(graph, &mut block.moves, &mut block.statements);
}

fn copy_views(graph: &mut Graph, moves: &mut [Move], statements: &mut Vec<Statement>) {
    for Move { source, .. } in moves {
        if graph[*source].is_view() {
            let copy = Node {
                op: Op::Spread,
                arguments: vec![*source],
                ..graph[*source]
            };
            *source = Value(graph.nodes.len());
            graph.nodes.push(copy);
            statements.push(Statement::Node(*source));
        }
    }
}
