//! Filling the device's memory with the gas that a deck starts with.

use marsilea_device::Element;

use super::general::Work;
use super::memory::{Memory, Scratch};
use super::shared::{Held, Progress, STARTING};
use crate::Result;
use crate::hydro::walls::{heat_stopped_gas, stop_gas};
use crate::hydro::{Deck, Walls};

impl Memory {
    /// Gives the gas's potential energy.
    pub fn set_initial_state(&self, deck: &Deck, walls: Walls) -> Result<f64> {
        let (problem, physics) = (&deck.problem, &deck.problem.physics);
        let (nx, is_ideal) = (problem.cells[0] as usize, walls == Walls::Ideal);
        let moves = physics.varies() || problem.states.iter().any(|it| it.velocity != [0.0; 2]);
        let heats = is_ideal && moves;
        let work = match &self.scratch {
            Scratch::General(work) => Some(work),
            Scratch::Fused(_) => None,
        };
        let mut held = vec![Held::zeroed(); work.map_or(0, |work| work.held.len())];
        let mut potentials = vec![0.0; work.map_or(0, |_| problem.cells[1] as usize)];
        let mut painted = Ok(());
        let mut check = |outcome| {
            if painted.is_ok() {
                painted = outcome;
            }
        };

        // The edges and the potential energy need to see every row.
        let may_repeat = work.is_none() && !physics.varies();
        let repeats = |row| may_repeat && problem.repeats_below(row);
        // A cell's heat comes from the nodes above it too.
        let cells_repeat = |row| repeats(row) && (!heats || repeats(row + 1));
        self.state
            .cells
            .fill([0.0; 2], cells_repeat, |row, cells| {
                if row == problem.cells[1] {
                    return;
                }
                check(problem.initial_cells(row, &mut cells[..nx], &mut []));
                if heats {
                    heat_stopped_gas(problem, row, &mut cells[..nx]);
                }
                if work.is_some() {
                    Work::on_edges(problem, row, false, |at, column| {
                        held[at].cell = cells[column]
                    });
                    potentials[row as usize] =
                        problem.potential_energy(row, cells.iter().map(|it| it[0]));
                }
            })?;
        self.state.nodes.fill([0.0; 2], repeats, |row, nodes| {
            check(problem.initial_nodes(row, &mut nodes[..=nx], |_| true));
            if is_ideal {
                stop_gas(problem, row, nodes);
            }
            if work.is_some() {
                Work::on_edges(problem, row, true, |at, column| {
                    held[at].node = nodes[column]
                });
            }
        })?;
        if let Some(work) = work.filter(|_| physics.has_tracer) {
            let mut cells = vec![[0.0; 2]; nx];
            let paint = |row, tracers: &mut [f64]| {
                if row < problem.cells[1] {
                    check(problem.initial_cells(row, &mut cells, tracers));
                    Work::on_edges(problem, row, false, |at, column| {
                        held[at].tracer = tracers[column]
                    });
                }
            };
            work.tracers.fill(0.0, repeats, paint)?;
        }
        painted.map_err(|bad| bad.in_deck(&deck.name))?;
        work.map_or(Ok(()), |work| work.held.write(0, &held))?;

        let start = Progress {
            next_dt: problem.initial_timestep,
            status: STARTING,
            ..Progress::zeroed()
        };
        self.progress.write(0, &[start])?;
        Ok(potentials.iter().sum())
    }
}
