//! Exact solutions, and a run's error against one.

mod riemann;
mod sedov;

use serde::Serialize;

use self::riemann::Tube;
use self::sedov::Blast;
use super::Solver;
use super::formula::Formula;
use super::problem::Problem;
use crate::Result;

/// What a deck names as its `exact_density`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Exact {
    Formula(Formula),
    Sedov,
    Riemann,
}

/// An exact solution for one run.
pub(crate) enum Solution<'a> {
    Formula(&'a Formula, &'a Problem),
    Sedov(Blast),
    Riemann(Tube),
}

/// The gas at one place and time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Flow {
    pub density: f64,
    pub speed: f64,
    pub pressure: f64,
}

/// How near a run is to its exact solution.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Accuracy {
    /// The integral of the error's magnitude over that of the density. NaN if it is known nowhere.
    pub density_error: f64,
    /// A blast's.
    pub shock_radius: Option<f64>,
    pub exact_shock_radius: Option<f64>,
}

impl Exact {
    /// What the problem lacks for this solution to be its own.
    pub fn unmet_need(&self, problem: &Problem) -> Option<&'static str> {
        match self {
            Self::Formula(_) => None,
            Self::Sedov => Blast::unmet_need(problem),
            Self::Riemann => Tube::of(problem).err(),
        }
    }

    /// The solver's problem must have no `unmet_need`.
    pub fn solution<'a>(&'a self, solver: &'a Solver) -> Solution<'a> {
        let problem = solver.problem();
        match self {
            Self::Formula(formula) => Solution::Formula(formula, problem),
            Self::Sedov => Solution::Sedov(Blast::new(problem, solver.initial_energy())),
            Self::Riemann => Solution::Riemann(Tube::of(problem).expect("the deck was checked")),
        }
    }

    /// After the latest step. No batch may be in flight.
    pub fn accuracy(&self, solver: &Solver) -> Result<Accuracy> {
        let (problem, time) = (solver.problem(), solver.latest().time);
        let (solution, mut shells) = (self.solution(solver), sedov::Shells::new(problem));
        let (mut error, mut mass) = (0.0, 0.0);
        solver.visit_densities(|row, densities| {
            for (column, &density) in (0..).zip(densities) {
                let (at, volume) = (
                    problem.cell_centre([column, row]),
                    problem.cell_volume(column),
                );
                let exact = solution.density(at, time);
                if exact.is_finite() {
                    error += volume * (density - exact).abs();
                    mass += volume * exact.abs();
                }
                if let Solution::Sedov(blast) = &solution {
                    shells.add(blast.distance(at), density);
                }
            }
        })?;
        let blast = match &solution {
            Solution::Sedov(blast) => Some(blast),
            _ => None,
        };
        Ok(Accuracy {
            density_error: error / mass,
            shock_radius: shells.shock_radius(),
            exact_shock_radius: blast.map(|blast| blast.radius(time)),
        })
    }
}

impl Solution<'_> {
    /// NaN where it is not known.
    pub fn density(&self, at: [f64; 2], time: f64) -> f64 {
        match self {
            Self::Formula(formula, problem) => formula.at(&problem.point(at, time)),
            _ => self.flow(at, time).map_or(f64::NAN, |flow| flow.density),
        }
    }

    /// A formula gives only the density.
    pub fn flow(&self, at: [f64; 2], time: f64) -> Option<Flow> {
        match self {
            Self::Formula(..) => None,
            Self::Sedov(blast) => Some(blast.flow_at(at, time)),
            Self::Riemann(tube) => Some(tube.flow_at(at[0], time)),
        }
    }
}
