//! Sedov and Taylor's blast: energy released at the origin, in cold and uniform gas.
//!
//! With ξ for the radius over the shock's and D for the shock's speed, the velocity is D f(ξ), the
//! density ρ₀ g(ξ) and the pressure ρ₀ D² h(ξ). In ν dimensions the Euler equations become
//!
//! ```text
//! (f − ξ) g′/g + f′ + (ν − 1) f/ξ = 0
//! (f − ξ) f′ − ν f/2 + h′/g = 0
//! (f − ξ) (h′/h − γ g′/g) = ν
//! ```

use std::f64::consts::{PI, TAU};

use super::Flow;
use crate::hydro::problem::{Problem, Variable};

/// The equations are integrated inwards in so many steps, which grow from the shock to this ξ.
const STEPS: usize = 1000;
const INNERMOST: f64 = 0.02;

pub(crate) struct Blast {
    /// Of the gas ahead of the shock.
    density: f64,
    dimensions: i32,
    /// Whether the mesh is one cell thick, so that nothing varies along y.
    is_tube: bool,
    /// The shock's radius at time 1.
    unit_radius: f64,
    /// f, g and h at each step.
    profile: Vec<[f64; 3]>,
}

impl Blast {
    pub fn unmet_need(problem: &Problem) -> Option<&'static str> {
        let has_origin = (0..2).all(|axis| problem.lower[axis] <= 0.0 && problem.upper[axis] > 0.0);
        let density = problem.physics.formulas.get(&(0, Variable::Density));
        if !has_origin {
            Some("a mesh that has the origin inside it, or on its left or bottom edge")
        } else if density.is_some_and(|formula| formula.constant().is_none()) {
            Some("a state 1 of uniform density")
        } else if problem.physics.gamma > 5.0 {
            Some("a `gamma` of at most 5")
        } else {
            None
        }
    }

    /// `energy` is all that the mesh began with. An edge through the origin is taken as a mirror.
    pub fn new(problem: &Problem, energy: f64) -> Self {
        let (is_axial, is_tube) = (problem.physics.is_axial, problem.cells[1] == 1);
        let dimensions = 2 + i32::from(is_axial) - i32::from(is_tube);
        let mirrored = |axis: usize| if problem.lower[axis] == 0.0 { 2.0 } else { 1.0 };
        let across = if is_axial { 1.0 } else { mirrored(0) };
        let along = if is_tube {
            problem.spacing()[1].recip()
        } else {
            mirrored(1)
        };
        let (integral, profile) = profile(problem.physics.gamma, dimensions);
        let density = problem.states[0].density;
        let power = 1.0 / f64::from(dimensions + 2);
        Self {
            density,
            dimensions,
            unit_radius: (energy * across * along / (integral * density)).powf(power),
            profile,
            is_tube,
        }
    }

    pub fn radius(&self, time: f64) -> f64 {
        self.unit_radius * time.powf(2.0 / f64::from(self.dimensions + 2))
    }

    pub fn distance(&self, [x, y]: [f64; 2]) -> f64 {
        if self.is_tube { x.abs() } else { x.hypot(y) }
    }

    pub fn flow_at(&self, at: [f64; 2], time: f64) -> Flow {
        let xi = self.distance(at) / self.radius(time);
        if xi.is_nan() || xi > 1.0 {
            return Flow {
                density: self.density,
                speed: 0.0,
                pressure: 0.0,
            };
        }
        let place = ((1.0 - xi) / (1.0 - INNERMOST)).sqrt().min(1.0) * STEPS as f64;
        let step = (place as usize).min(STEPS - 1);
        let [outer, inner] = [step, step + 1].map(|step| self.profile[step]);
        let [f, g, h] =
            [0, 1, 2].map(|it| outer[it] + (place - step as f64) * (inner[it] - outer[it]));
        let shock_speed = 2.0 / f64::from(self.dimensions + 2) * self.radius(time) / time;
        Flow {
            density: self.density * g,
            // The core expands evenly.
            speed: shock_speed * f * (xi / INNERMOST).min(1.0),
            pressure: self.density * shock_speed.powi(2) * h,
        }
    }
}

fn xi_at(step: usize) -> f64 {
    1.0 - (1.0 - INNERMOST) * (step as f64 / STEPS as f64).powi(2)
}

/// The blast's energy over ρ₀ R^(ν+2) / t², and f, g and h at each step.
fn profile(gamma: f64, dimensions: i32) -> (f64, Vec<[f64; 3]>) {
    let nu = f64::from(dimensions);
    // Of f, ln g, ln h and the energy outside ξ.
    let slopes = |xi: f64, [f, log_g, log_h, _]: [f64; 4]| {
        let (drift, hoop, temperature) = (f - xi, (nu - 1.0) * f / xi, (log_h - log_g).exp());
        let df = (0.5 * nu * f * drift + temperature * (gamma * hoop - nu))
            / (drift * drift - gamma * temperature);
        let dg = -(df + hoop) / drift;
        let energy = 0.5 * log_g.exp() * f * f + log_h.exp() / (gamma - 1.0);
        [
            df,
            dg,
            nu / drift + gamma * dg,
            -energy * xi.powi(dimensions - 1),
        ]
    };
    let (behind, ratio) = (2.0 / (gamma + 1.0), (gamma + 1.0) / (gamma - 1.0));
    let mut state = [behind, ratio.ln(), behind.ln(), 0.0];
    let mut profile = vec![[behind, ratio, behind]];
    for step in 0..STEPS {
        let (xi, length) = (xi_at(step), xi_at(step + 1) - xi_at(step));
        let moved = |from: [f64; 4], slope: [f64; 4], by: f64| {
            std::array::from_fn(|index| from[index] + by * slope[index])
        };
        // The classical Runge–Kutta method: each stage's place in the step, and its weight.
        let (start, mut slope) = (state, [0.0; 4]);
        for (place, weight) in [(0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
            slope = slopes(xi + place * length, moved(start, slope, place * length));
            state = moved(state, slope, weight * length / 6.0);
        }
        profile.push([state[0], state[1].exp(), state[2].exp()]);
    }
    // The core has uniform pressure, and next to no mass.
    let core = state[2].exp() / (gamma - 1.0) * INNERMOST.powi(dimensions) / nu;
    let surface = [2.0, TAU, 4.0 * PI][dimensions as usize - 1];
    (
        surface * (2.0 / (nu + 2.0)).powi(2) * (state[3] + core),
        profile,
    )
}

/// The mean density in shells round the origin, each a cell thick.
pub(super) struct Shells {
    thickness: f64,
    /// For each: its cells, and the sums of their distances and their densities.
    sums: Vec<[f64; 3]>,
}

impl Shells {
    pub fn new(problem: &Problem) -> Self {
        let [dx, dy] = problem.spacing();
        Self {
            thickness: if problem.cells[1] == 1 {
                dx
            } else {
                dx.max(dy)
            },
            sums: Vec::new(),
        }
    }

    pub fn add(&mut self, distance: f64, density: f64) {
        let shell = (distance / self.thickness) as usize;
        self.sums.resize(self.sums.len().max(shell + 1), [0.0; 3]);
        let [cells, distances, densities] = self.sums[shell];
        self.sums[shell] = [cells + 1.0, distances + distance, densities + density];
    }

    /// Where the density peaks, by a parabola through the densest shell and its neighbours.
    pub fn shock_radius(&self) -> Option<f64> {
        let filled = self.sums.iter().filter(|[cells, ..]| *cells > 0.0);
        let means: Vec<_> = filled
            .map(|[cells, r, density]| [r / cells, density / cells])
            .collect();
        let peak = (0..means.len()).max_by(|&a, &b| means[a][1].total_cmp(&means[b][1]))?;
        let around = means.get(peak.checked_sub(1)?..peak + 2)?;
        // The place and the slope of each chord.
        let [(inner, rising), (outer, falling)] = [0, 1].map(|index| {
            let ([r0, d0], [r1, d1]) = (around[index], around[index + 1]);
            (0.5 * (r0 + r1), (d1 - d0) / (r1 - r0))
        });
        Some(inner + (outer - inner) * rising / (rising - falling))
    }
}

#[test]
fn the_energies_are_those_of_the_standard_test_problems() {
    // Those that put the shock at 0.75 and at 1 at time 1.
    for (dimensions, energy, radius) in [(2, 0.311_357, 0.75_f64), (3, 0.851_072, 1.0)] {
        let found = profile(1.4, dimensions).0 * radius.powi(dimensions + 2);
        assert!((found / energy - 1.0).abs() < 1e-4, "{found} for {energy}");
    }
}

#[test]
fn a_blast_holds_the_mass_that_it_has_swept_up() {
    for (gamma, dimensions) in [(1.4, 1), (2.0, 2), (1.1, 3), (5.0, 3)] {
        let g = Vec::from_iter(profile(gamma, dimensions).1.iter().map(|it| it[1]));
        let inside = |step| xi_at(step).powi(dimensions);
        let shell = |step| 0.5 * (g[step] + g[step + 1]) * (inside(step) - inside(step + 1));
        let mass: f64 = (0..STEPS).map(shell).sum();
        assert!((mass - 1.0).abs() < 1e-4, "{mass} for {gamma}");
    }
}

#[test]
fn a_blast_holds_its_energy_at_any_time_and_its_core_expands_evenly() {
    let problem = crate::hydro::Deck::built_in("sedov").unwrap().problem;
    // The mesh has half of the sphere.
    let blast = Blast::new(&problem, 1.5);
    for time in [0.1, 3.0] {
        let (radius, shells) = (blast.radius(time), 10_000);
        let thickness = radius / f64::from(shells);
        let shell = |index| {
            let r = (f64::from(index) + 0.5) * thickness;
            let flow = blast.flow_at([r, 0.0], time);
            let energy = flow.pressure / 0.4 + 0.5 * flow.density * flow.speed.powi(2);
            energy * 4.0 * PI * r * r * thickness
        };
        let energy: f64 = (0..shells).map(shell).sum();
        assert!((energy - 3.0).abs() < 1e-3, "{energy} at {time}");
        for r in [0.005, 0.03, 0.2].map(|xi| xi * radius) {
            let speed = blast.flow_at([0.0, r], time).speed;
            let even = 0.4 * r / (1.4 * time);
            assert!((speed / even - 1.0).abs() < 0.01, "{speed} for {even}");
        }
    }
}
