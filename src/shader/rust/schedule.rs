//! Gathers the operations on rows into few loops over the lanes, and finds which rows outlive each.

use std::collections::{BTreeSet, HashMap};

use super::ir::{Block, Graph, Kernel, Memory, Move, Node, Op, Statement, Value};

pub(super) type Live = BTreeSet<Value>;

pub(super) struct Step {
    pub work: Work,
    /// The varying values that are still to be used afterwards.
    pub live: Live,
}

pub(super) enum Work {
    /// A uniform operation, or a call that handles whole rows.
    Single(Value),
    Lanes(Vec<Value>),
    Moves(Vec<Move>),
    /// Each arm ends with moves.
    If {
        condition: Value,
        arms: [Vec<Step>; 2],
    },
    /// It comes after moves, and its body ends with them.
    Loop {
        body: Vec<Step>,
        again: Value,
    },
}

impl Step {
    /// Whether it uses any row or workgroup memory.
    pub fn uses_rows(&self, graph: &Graph) -> bool {
        let any = |steps: &[Self]| steps.iter().any(|step| step.uses_rows(graph));
        match &self.work {
            Work::Single(value) => {
                let node = &graph[*value];
                matches!(node.memory(), Some(Memory::Plane(_)))
                    || node
                        .arguments
                        .iter()
                        .any(|&each| graph[each].varying || graph[each].op == Op::Runs)
            }
            Work::Lanes(_) => true,
            Work::Moves(moves) => moves.iter().any(|each| graph[each.phi].varying),
            Work::If { arms, .. } => any(&arms[0]) || any(&arms[1]),
            Work::Loop { body, .. } => any(body),
        }
    }
}

pub(super) fn schedule(kernel: &Kernel) -> Vec<Step> {
    let mut steps = steps_of(kernel, &kernel.body);
    find_live(&kernel.graph, &mut steps, Live::new());
    steps
}

fn steps_of(kernel: &Kernel, block: &Block) -> Vec<Step> {
    let mut works = Vec::new();
    let mut straight = Vec::new();
    for statement in &block.statements {
        if !matches!(statement, Statement::Node(_)) {
            works.extend(arrange(kernel, &std::mem::take(&mut straight)));
        }
        match statement {
            Statement::Node(value) => straight.push(*value),
            Statement::If { condition, arms } => works.push(Work::If {
                condition: *condition,
                arms: arms.each_ref().map(|arm| steps_of(kernel, arm)),
            }),
            Statement::Loop { entry, body, again } => {
                works.push(Work::Moves(entry.clone()));
                works.push(Work::Loop {
                    body: steps_of(kernel, body),
                    again: *again,
                });
            }
        }
    }
    works.extend(arrange(kernel, &straight));
    works.push(Work::Moves(block.moves.clone()));
    let steps = works.into_iter().map(|work| Step {
        work,
        live: Live::new(),
    });
    steps.collect()
}

/// Orders straight-line code in stages. Each odd stage is a lane loop, and the even ones between
/// hold the rest. Operations on rows keep their order, and start a new loop only when they must.
fn arrange(kernel: &Kernel, values: &[Value]) -> Vec<Work> {
    let graph = &kernel.graph;
    let mut stages: Vec<Vec<Value>> = Vec::new();
    let mut stage_of: HashMap<Value, usize> = HashMap::new();
    let mut accesses: Vec<Value> = Vec::new();
    let mut current = 1;
    for &value in values {
        let node = &graph[value];
        let ready = |argument: &Value| match graph[*argument].op {
            // The whole row must be there.
            Op::Shifted(_) => Some(stage_of.get(&graph.row_behind(*argument)?)? + 1),
            _ => stage_of.get(argument).copied(),
        };
        let mut earliest = node.arguments.iter().filter_map(ready).max().unwrap_or(0);
        if node.memory().is_some() {
            for earlier in &accesses {
                if let Some(gap) = gap_between(&graph[*earlier], node, kernel.lanes) {
                    earliest = earliest.max(stage_of[earlier] + gap);
                }
            }
            accesses.push(value);
        }
        let stage = if node.is_in_lanes() {
            current = current.max(earliest | 1);

            current
        } else {
            earliest.next_multiple_of(2)
        };
        stages.resize(stages.len().max(stage + 1), Vec::new());
        stages[stage].push(value);
        stage_of.insert(value, stage);
    }
    let mut works = Vec::new();
    for (stage, values) in stages.into_iter().enumerate() {
        if stage % 2 == 0 {
            works.extend(values.into_iter().map(Work::Single));
        } else if !values.is_empty() {
            works.push(Work::Lanes(values));
        }
    }
    works
}

/// The least number of stages between two uses of memory, if their order matters.
fn gap_between(earlier: &Node, later: &Node, lanes: u32) -> Option<usize> {
    if earlier.memory() != later.memory() || !(earlier.writes() || later.writes()) {
        return None;
    }
    let shift = |node: &Node| match node.op {
        Op::Take { shift, .. } | Op::Put { shift, .. } => Some(shift),
        _ => None,
    };
    match shift(earlier).zip(shift(later)).map(|(a, b)| a.abs_diff(b)) {
        None | Some(0) => Some(0),
        // One lane sees another's element.
        Some(apart) => (apart < lanes).then_some(1),
    }
}

/// Given what is live after the steps, notes it for each, and gives what is live before them.
fn find_live(graph: &Graph, steps: &mut [Step], mut live: Live) -> Live {
    let row_behind = |value: &Value| graph.row_behind(*value);
    let undo = |live: &mut Live, value: &Value| {
        live.remove(value);
        live.extend(graph[*value].arguments.iter().filter_map(row_behind));
    };
    for step in steps.iter_mut().rev() {
        step.live.clone_from(&live);
        match &mut step.work {
            Work::Single(value) => undo(&mut live, value),
            Work::Lanes(values) => values.iter().rev().for_each(|value| undo(&mut live, value)),
            Work::Moves(moves) => {
                live.retain(|value| moves.iter().all(|each| each.phi != *value));
                live.extend(moves.iter().filter_map(|each| row_behind(&each.source)));
            }
            Work::If { arms, .. } => {
                let [yes, no] = arms
                    .each_mut()
                    .map(|arm| find_live(graph, arm, live.clone()));
                live = &yes | &no;
            }
            Work::Loop { body, .. } => {
                // What the body needs, it needs each time round.
                live = &live | &find_live(graph, body, live.clone());
                find_live(graph, body, live.clone());
            }
        }
    }
    live
}
