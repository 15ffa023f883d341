//! The shock tube: two uniform states that meet at a plane of constant x.

use super::Flow;
use crate::hydro::problem::{Problem, Shape, State};

pub(crate) struct Tube {
    /// The left, and the mirror image of the right. So one set of formulas serves both.
    sides: [Side; 2],
    interface: f64,
    /// Between the two outer waves.
    pressure: f64,
    velocity: f64,
}

/// The gas on the left of a wave.
#[derive(Clone, Copy)]
struct Side {
    gamma: f64,
    density: f64,
    velocity: f64,
    /// No wave changes it.
    velocity_y: f64,
    pressure: f64,
}

impl Tube {
    /// An error is what the problem lacks.
    pub fn of(problem: &Problem) -> Result<Self, &'static str> {
        let need = "two uniform states, the second a rectangle that fills the left or right end";
        let (&[first, second], false) = (&problem.states[..], problem.physics.varies()) else {
            return Err(need);
        };
        let Shape::Rectangle { lower, upper } = second.shape else {
            return Err(need);
        };
        let spans = lower[1] <= problem.lower[1] && upper[1] >= problem.upper[1];
        let (interface, states) = match (lower[0] <= problem.lower[0], upper[0] >= problem.upper[0])
        {
            (true, false) if spans => (upper[0], [second, first]),
            (false, true) if spans => (lower[0], [first, second]),
            _ => return Err(need),
        };
        if problem.physics.is_axial || problem.physics.gravity != [0.0; 2] {
            return Err("a plane mesh with no gravity");
        }
        if first.energy == 0.0 || second.energy == 0.0 {
            return Err("some pressure on both sides");
        }
        let gamma = problem.physics.gamma;
        let side = |state: State, sign: f64| Side {
            gamma,
            density: state.density,
            velocity: sign * state.velocity[0],
            velocity_y: state.velocity[1],
            pressure: (gamma - 1.0) * state.density * state.energy,
        };
        let sides @ [left, right] = [side(states[0], 1.0), side(states[1], -1.0)];
        let closing = |pressure| left.velocity_behind(pressure) + right.velocity_behind(pressure);
        if closing(0.0) <= 0.0 {
            return Err("states that leave no vacuum between them");
        }
        // Bisection of the pressure's logarithm.
        let (mut low, mut high) = (-300.0_f64, 300.0);
        for _ in 0..80 {
            let middle = 0.5 * (low + high);
            *(if closing(middle.exp()) > 0.0 {
                &mut low
            } else {
                &mut high
            }) = middle;
        }
        Ok(Self {
            sides,
            interface,
            pressure: low.exp(),
            velocity: left.velocity_behind(low.exp()),
        })
    }

    pub fn flow_at(&self, x: f64, time: f64) -> Flow {
        match (x - self.interface) / time {
            speed if speed < self.velocity => self.sides[0].flow_at(speed, self.pressure),
            speed => self.sides[1].flow_at(-speed, self.pressure),
        }
    }
}

impl Side {
    fn sound_speed(self) -> f64 {
        (self.gamma * self.pressure / self.density).sqrt()
    }

    /// The speed, relative to the gas, of the shock that takes it to `pressure`.
    fn shock_speed(self, pressure: f64) -> f64 {
        let mean = 0.5 * ((self.gamma + 1.0) * pressure + (self.gamma - 1.0) * self.pressure);
        (mean / self.density).sqrt()
    }

    /// Behind the shock or the rarefaction that takes the gas to `pressure`.
    fn velocity_behind(self, pressure: f64) -> f64 {
        let (gamma, rise) = (self.gamma, pressure - self.pressure);
        if rise > 0.0 {
            return self.velocity - rise / (self.density * self.shock_speed(pressure));
        }
        let sound_ratio = (pressure / self.pressure).powf(0.5 * (gamma - 1.0) / gamma);
        self.velocity + 2.0 * self.sound_speed() * (1.0 - sound_ratio) / (gamma - 1.0)
    }

    /// Where x / t is `speed`, given the `pressure` behind the wave.
    fn flow_at(self, speed: f64, pressure: f64) -> Flow {
        let (gamma, ratio) = (self.gamma, pressure / self.pressure);
        let mu = (gamma - 1.0) / (gamma + 1.0);
        let (compression, pressure) = if ratio <= 1.0 {
            let sound_ratio = 1.0 - mu + mu * (self.velocity - speed) / self.sound_speed();
            let in_fan = sound_ratio.max(0.0).powf(2.0 / (gamma - 1.0));
            let compression = in_fan.clamp(ratio.powf(1.0 / gamma).min(1.0), 1.0);
            (compression, self.pressure * compression.powf(gamma))
        } else if speed > self.velocity - self.shock_speed(pressure) {
            ((ratio + mu) / (mu * ratio + 1.0), pressure)
        } else {
            (1.0, self.pressure)
        };
        Flow {
            density: self.density * compression,
            speed: self.velocity_behind(pressure).hypot(self.velocity_y),
            pressure,
        }
    }
}

#[test]
fn sods_tube_has_its_known_plateaus_and_a_fan_of_even_acceleration() {
    let tube = Tube::of(&crate::hydro::Deck::built_in("sod").unwrap().problem).unwrap();
    for (x, expected) in [
        (0.2, [1.0, 0.0, 1.0]),
        (0.6, [0.426_32, 0.927_45, 0.303_13]),
        (0.8, [0.265_57, 0.927_45, 0.303_13]),
        (0.86, [0.125, 0.0, 0.1]),
    ] {
        let flow = tube.flow_at(x, 0.2);
        let mut pairs = [flow.density, flow.speed, flow.pressure]
            .into_iter()
            .zip(expected);
        assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-5), "{flow:?} at {x}");
    }
    for x in [0.3, 0.4] {
        let speed = (1.4_f64.sqrt() + (x - 0.5) / 0.2) / 1.2;
        assert!((tube.flow_at(x, 0.2).speed - speed).abs() < 1e-12, "{x}");
    }
}
