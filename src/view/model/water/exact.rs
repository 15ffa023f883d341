//! The exact solution of a dam break along x, on a flat bed with no friction: Ritter's onto dry
//! ground, and Stoker's onto still water.

use marsilea_kernels::shared::view::{DEPTH, WATER_LEVEL, WATER_SPEED};

use crate::view::model::simulation::Exact;
use crate::water::Scenario;
use crate::water::problem::{Boundary, Problem, Region, Shape, Water};

#[derive(Clone, Copy)]
struct DamBreak {
    gravity: f64,
    /// The dam's x, and 1 if the deep water is west of it, or else -1.
    dam: f64,
    direction: f64,
    /// The depths at rest, and the depth and the speed between the rarefaction and the bore.
    deep: f64,
    shallow: f64,
    middle: f64,
    speed: f64,
}

/// If the scenario is a dam break, and until a wave reaches an edge.
pub(super) fn solution(scenario: &Scenario) -> Option<Exact> {
    let (problem, site) = (&scenario.problem, scenario.site.clone());
    let (bed, length) = (problem.bed.constant()?, problem.extent()[0]);
    let dam_break = DamBreak::of(problem, bed)?;
    Some(Box::new(move |_, quantity, time, points| {
        let value = |at: &[f64; 2]| {
            let (depth, speed) = dam_break.at(site.place(*at)[0], time);
            match quantity {
                DEPTH => Some(depth),
                WATER_LEVEL => Some(bed + depth),
                WATER_SPEED => Some(speed),
                _ => None,
            }
        };
        let is_inside = [0.0, length]
            .iter()
            .all(|&x| dam_break.at(x, time) == dam_break.at(x, 0.0));
        points
            .iter()
            .map(value)
            .collect::<Option<_>>()
            .filter(|_| is_inside)
    }))
}

impl DamBreak {
    fn of(problem: &Problem, bed: f64) -> Option<Self> {
        let is_zero = |map: &crate::water::Map| map.constant() == Some(0.0);
        let mut spans = problem.boundaries.iter().flatten();
        let is_plain = [&problem.manning, &problem.infiltration]
            .into_iter()
            .chain(&problem.discharge)
            .all(is_zero)
            && spans.all(|span| matches!(span.boundary, Boundary::Wall | Boundary::Open))
            && problem.boundary_lines.is_empty()
            && problem.rain.is_zero()
            && problem.inflows.is_empty()
            && problem.structures.is_empty()
            && problem.weirs.is_empty()
            && !problem.losses.has_soil()
            && problem.weather.is_none()
            && problem.sphere.is_none()
            && problem.rupture.is_none();
        let (
            [
                Region {
                    shape: Shape::Rectangle { lower, upper },
                    water,
                },
            ],
            true,
        ) = (&problem.regions[..], is_plain)
        else {
            return None;
        };
        let inside = match *water {
            Water::Depth(depth) => depth,
            Water::Level(level) => (level - bed).max(0.0),
        };
        let outside = match &problem.water {
            Water::Depth(depth) => depth.constant()?,
            Water::Level(level) => (level.constant()? - bed).max(0.0),
        };
        let [length, width] = problem.extent();
        let (dam, west, east) = match (
            lower[0] <= 0.0,
            upper[0] >= length,
            lower[1] <= 0.0 && upper[1] >= width,
        ) {
            (true, false, true) => (upper[0], inside, outside),
            (false, true, true) => (lower[0], outside, inside),
            _ => return None,
        };
        let (gravity, deep, shallow) = (problem.gravity, west.max(east), west.min(east));
        let by_rarefaction =
            |depth: f64| 2.0 * ((gravity * deep).sqrt() - (gravity * depth).sqrt());
        let by_bore =
            |depth: f64| (depth - shallow) * (0.5 * gravity * (1.0 / depth + 1.0 / shallow)).sqrt();
        let (mut middle, mut high) = (shallow, deep);
        for _ in 0..if shallow > 0.0 { 60 } else { 0 } {
            let depth = middle.midpoint(high);
            *(if by_bore(depth) < by_rarefaction(depth) {
                &mut middle
            } else {
                &mut high
            }) = depth;
        }
        (deep > shallow).then_some(Self {
            gravity,
            dam,
            direction: (west - east).signum(),
            deep,
            shallow,
            middle,
            speed: by_rarefaction(middle),
        })
    }

    /// The depth and the speed.
    fn at(&self, x: f64, time: f64) -> (f64, f64) {
        let ray = self.direction * (x - self.dam) / time;
        let [celerity, behind] =
            [self.deep, self.middle].map(|depth| (self.gravity * depth).sqrt());
        if ray <= -celerity {
            (self.deep, 0.0)
        } else if ray < self.speed - behind {
            (
                (2.0 * celerity - ray).powi(2) / (9.0 * self.gravity),
                2.0 * (celerity + ray) / 3.0,
            )
        } else if ray * (self.middle - self.shallow) < self.middle * self.speed {
            (self.middle, self.speed)
        } else {
            (self.shallow, 0.0)
        }
    }
}
