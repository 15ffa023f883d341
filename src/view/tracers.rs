//! Specks that drift with the flow. They live on the host, and follow the velocities that are read back.

use eframe::egui::{Vec2, vec2};

use super::model::{Domain, SampleGrid, cells_as_vector};
use super::readback::Readback;

/// A picture has this many, or one for every few samples that move.
const MOST_TRACERS: usize = 1200;
const SAMPLES_EACH: usize = 3;
/// A tracer is put somewhere else after so many moves, since they gather where the flow converges.
const LIFE: u32 = 150;
/// In one frame the fastest goes no further than this many samples, so that its path can be followed.
const LONGEST_MOVE: f32 = 1.5;

#[derive(Default)]
pub(super) struct Tracers {
    /// For each picture.
    pub sides: Vec<Vec<Tracer>>,
    time: f64,
    /// How many have been placed, which decides where the next one goes.
    placed: u32,
}

pub(super) struct Tracer {
    pub place: Vec2,
    pub velocity: Vec2,
    /// From 0 to 1. A small picture shows only the lower ones.
    pub rank: f32,
    moves_left: u32,
}

/// The velocities of one picture.
pub(super) struct Flow<'a> {
    pub grid: SampleGrid,
    cells: Vec2,
    samples: &'a [(Vec2, f32)],
    /// Shallower water is a film, whose flow is not shown.
    least_depth: f32,
    /// The greatest speed, and never zero.
    pub top_speed: f32,
}

impl<'a> Flow<'a> {
    /// `None` unless the velocities were read.
    pub fn of(readback: &'a Readback, side: usize, domain: &Domain) -> Option<Self> {
        let mut flow = Self {
            grid: readback.query.flow?,
            cells: cells_as_vector(readback.query.cells),
            samples: &readback.sides.get(side)?.flow,
            least_depth: 0.3 * domain.opaque_depth,
            top_speed: 0.0,
        };
        let squares = (0..flow.samples.len()).map(|index| flow.velocity(index).length_sq());
        // Slower than this, the velocities of a lake at rest are rounding errors.
        flow.top_speed = squares
            .fold(0.0, f32::max)
            .sqrt()
            .max(1e-6 * domain.size.max_elem().min(1e3));
        Some(flow)
    }

    pub fn velocity(&self, index: usize) -> Vec2 {
        let (velocity, depth) = self.samples[index];
        if depth > self.least_depth && velocity.is_finite() {
            velocity
        } else {
            Vec2::ZERO
        }
    }

    pub fn is_moving(&self, velocity: Vec2) -> bool {
        velocity.length_sq() > (0.01 * self.top_speed).powi(2)
    }

    pub fn place_of(&self, index: usize) -> Vec2 {
        let width = self.grid.size[0] as usize;
        let steps = vec2((index % width) as f32, (index / width) as f32);
        (self.grid.origin + steps * (self.grid.across + self.grid.up)) / self.cells
    }

    /// Between the four nearest samples. Zero outside them all, and where the nearest is still.
    fn velocity_at(&self, place: Vec2) -> Vec2 {
        let at = (place * self.cells - self.grid.origin) / (self.grid.across + self.grid.up);
        let last = cells_as_vector(self.grid.size) - Vec2::splat(1.0);
        let sample = |at: Vec2| {
            let at = at.clamp(Vec2::ZERO, last);
            self.velocity(at.y as usize * self.grid.size[0] as usize + at.x as usize)
        };
        if at.round() != at.round().clamp(Vec2::ZERO, last) || sample(at.round()) == Vec2::ZERO {
            return Vec2::ZERO;
        }
        let (corner, share) = (at.floor(), at - at.floor());
        let along = |row: Vec2| {
            sample(corner + row) * (1.0 - share.x) + sample(corner + row + Vec2::X) * share.x
        };
        along(Vec2::ZERO) * (1.0 - share.y) + along(Vec2::Y) * share.y
    }
}

impl Tracers {
    /// Moves them on to a time, and replaces those that have stopped or have left the picture.
    pub fn drift(&mut self, readback: &Readback, domain: &Domain, time: f64) {
        let seconds = (time - std::mem::replace(&mut self.time, time)).max(0.0) as f32;
        self.sides.resize_with(readback.sides.len(), Vec::new);
        for (side, tracers) in self.sides.iter_mut().enumerate() {
            let Some(flow) = Flow::of(readback, side, domain) else {
                tracers.clear();
                continue;
            };
            let spacing = (flow.grid.across + flow.grid.up) / flow.cells;
            let seconds =
                seconds.min(LONGEST_MOVE * (spacing * domain.size).max_elem() / flow.top_speed);
            tracers.retain_mut(|tracer| {
                let middle =
                    tracer.place + 0.5 * seconds * flow.velocity_at(tracer.place) / domain.size;
                tracer.place += seconds * flow.velocity_at(middle) / domain.size;
                tracer.velocity = flow.velocity_at(tracer.place);
                tracer.moves_left -= u32::from(seconds > 0.0);
                tracer.moves_left > 0 && flow.is_moving(tracer.velocity)
            });
            let moving =
                (0..flow.samples.len()).filter(|&index| flow.is_moving(flow.velocity(index)));
            let moving: Vec<usize> = moving.collect();
            let wanted = moving.len().div_ceil(SAMPLES_EACH).min(MOST_TRACERS);
            tracers.truncate(2 * wanted);
            for _ in tracers.len()..wanted {
                self.placed = self.placed.wrapping_add(1);
                // Multiples of numbers that are far from any ratio scatter evenly, with no pattern.
                let [which, x, y, rank] = [0.856_675, 0.733_892, 0.628_707, 0.538_597]
                    .map(|step: f64| (step * f64::from(self.placed)).fract() as f32);
                let index = moving[((which * moving.len() as f32) as usize).min(moving.len() - 1)];
                let place = flow.place_of(index) + 0.98 * vec2(x - 0.5, y - 0.5) * spacing;
                tracers.push(Tracer {
                    velocity: flow.velocity_at(place),
                    moves_left: 1 + (LIFE as f32 * (1.3 - rank)) as u32,
                    rank,
                    place,
                });
            }
        }
    }
}
