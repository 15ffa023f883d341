//! The two cameras, which map places to positions on the screen and back.

use std::f32::consts::FRAC_PI_2;

use eframe::egui::{Pos2, Rect, Vec2, vec2};

type Vec3 = [f32; 3];

/// The tangent of half the angle that the shorter side of the 3-D picture takes in.
const HALF_VIEW: f32 = 0.3;
/// Screens count y downwards.
const FLIP: Vec2 = vec2(1.0, -1.0);

/// The view from above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapView {
    centre: Vec2,
    /// 1 fits the grid in the picture.
    zoom: f32,
}

impl Default for MapView {
    fn default() -> Self {
        Self {
            centre: Vec2::splat(0.5),
            zoom: 1.0,
        }
    }
}

impl MapView {
    pub fn numbers(&self) -> [f32; 3] {
        [self.centre.x, self.centre.y, self.zoom]
    }

    /// The nearest view to these that can be had.
    pub fn from_numbers([x, y, zoom]: [f32; 3]) -> Self {
        Self {
            centre: vec2(x, y).clamp(Vec2::ZERO, Vec2::splat(1.0)),
            zoom: zoom.clamp(0.5, 4096.0),
        }
    }

    /// The grid's size on the screen, in points. Its height is negative, since north is up.
    fn scale(&self, rect: Rect, shape: Vec2) -> Vec2 {
        shape * (rect.size() / shape).min_elem() * self.zoom * FLIP
    }

    pub fn place_at(&self, rect: Rect, shape: Vec2, position: Pos2) -> Vec2 {
        self.centre + (position - rect.center()) / self.scale(rect, shape)
    }

    pub fn position_of(&self, rect: Rect, shape: Vec2, place: Vec2) -> Pos2 {
        rect.center() + (place - self.centre) * self.scale(rect, shape)
    }

    /// Drags by `shift`, and magnifies round `anchor`.
    pub fn adjust(&mut self, rect: Rect, shape: Vec2, shift: Vec2, factor: f32, anchor: Pos2) {
        let held = self.place_at(rect, shape, anchor - shift);
        *self = Self::from_numbers([self.centre.x, self.centre.y, self.zoom * factor]);
        let centre = self.centre + held - self.place_at(rect, shape, anchor);
        *self = Self::from_numbers([centre.x, centre.y, self.zoom]);
    }
}

/// A camera that circles a point of the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// In radians: anticlockwise from looking north, and down from the horizon.
    azimuth: f32,
    elevation: f32,
    /// 1 fits the grid in the picture.
    zoom: f32,
    target: Vec2,
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
            azimuth: 0.45,
            elevation: 0.68,
            zoom: 1.0,
            target: Vec2::ZERO,
        }
    }
}

/// An orbit's camera in the world of `shaders/view/scene.wgsl`.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
    /// The tangents of the half-angles across and up.
    pub half_view: Vec2,
}

impl Orbit {
    pub fn numbers(&self) -> [f32; 5] {
        [
            self.azimuth,
            self.elevation,
            self.zoom,
            self.target.x,
            self.target.y,
        ]
    }

    /// The nearest view to these that can be had.
    pub fn from_numbers([azimuth, elevation, zoom, x, y]: [f32; 5]) -> Self {
        Self {
            azimuth,
            elevation: elevation.clamp(0.08, FRAC_PI_2),
            zoom: zoom.clamp(0.5, 12.0),
            target: vec2(x, y).clamp(Vec2::splat(-0.5), Vec2::splat(0.5)),
        }
    }

    pub fn turn(&mut self, drag: Vec2) {
        self.azimuth -= 0.008 * drag.x;
        self.elevation += 0.006 * drag.y;
        *self = Self::from_numbers(self.numbers());
    }

    pub fn adjust(&mut self, rect: Rect, shift: Vec2, factor: f32) {
        self.zoom *= factor;
        let right = Vec2::angled(self.heading(rect));
        let moved = (shift.x * right + shift.y * right.rot90()) / (rect.width() * self.zoom);
        self.target -= moved;
        *self = Self::from_numbers(self.numbers());
    }

    /// `top` is the height of the block that is looked at.
    pub fn camera(&self, rect: Rect, shape: Vec2, top: f32) -> Camera {
        let half_view = HALF_VIEW * rect.size() / rect.size().min_elem();
        let centre = [0.0, 0.0, 0.2 * top];
        // The distance that shows every corner from the usual side, so that turning does not zoom.
        let [right, up, forward] = Self::default().axes(rect);
        let distance = (0..8).map(|corner: u8| {
            let side = |bit: u8| f32::from(corner >> bit & 1);
            let corner = [
                (side(0) - 0.5) * shape.x,
                (side(1) - 0.5) * shape.y,
                side(2) * top,
            ];
            let offset = along(corner, centre, -1.0);
            let across = vec2(dot(offset, right), dot(offset, up)).abs() / half_view;
            1.02 * across.max_elem() - dot(offset, forward)
        });
        let distance = distance.fold(0.0, f32::max) / self.zoom;
        let [right, up, forward] = self.axes(rect);
        let target = [self.target.x, self.target.y, centre[2]];
        Camera {
            eye: along(target, forward, -distance),
            right,
            up,
            forward,
            half_view,
        }
    }

    /// On a portrait screen the camera looks more nearly along x, the longer side of most grids.
    fn heading(&self, rect: Rect) -> f32 {
        self.azimuth + if rect.aspect_ratio() < 1.0 { 0.8 } else { 0.0 }
    }

    fn axes(&self, rect: Rect) -> [Vec3; 3] {
        let ((sin, cos), (down, level)) = (self.heading(rect).sin_cos(), self.elevation.sin_cos());
        [
            [cos, sin, 0.0],
            [-sin * down, cos * down, level],
            [-sin * level, cos * level, -down],
        ]
    }
}

impl Camera {
    /// `None` for a point behind the camera.
    pub fn position_of(&self, rect: Rect, world: Vec3) -> Option<Pos2> {
        let offset = along(world, self.eye, -1.0);
        let distance = dot(offset, self.forward);
        let across =
            vec2(dot(offset, self.right), dot(offset, self.up)) / self.half_view / distance;
        (distance > 0.0).then(|| rect.center() + across * FLIP * rect.size() / 2.0)
    }

    /// Where the ray through a position first meets a surface whose heights lie from 0 to `top`.
    pub fn hit(
        &self,
        rect: Rect,
        position: Pos2,
        top: f32,
        height: impl Fn(Vec2) -> Option<f32>,
    ) -> Option<Vec2> {
        const STEPS: u16 = 600;
        let across = (position - rect.center()) * FLIP / rect.size() * 2.0 * self.half_view;
        let ray = along(along(self.forward, self.right, across.x), self.up, across.y);
        let [near, far] =
            [top, -0.01].map(|level| ((level - self.eye[2]) / ray[2]).clamp(0.0, 20.0));
        (0..=STEPS).find_map(|step| {
            let distance = near + (far - near) * f32::from(step) / f32::from(STEPS);
            let [x, y, z] = along(self.eye, ray, distance);
            (z <= height(vec2(x, y))?).then_some(vec2(x, y))
        })
    }
}

fn dot(a: Vec3, b: Vec3) -> f32 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

fn along(from: Vec3, direction: Vec3, distance: f32) -> Vec3 {
    [0, 1, 2].map(|axis| from[axis] + distance * direction[axis])
}

#[cfg(test)]
mod tests {
    use eframe::egui::pos2;

    use super::*;

    const RECT: Rect = Rect::from_min_max(pos2(100.0, 50.0), pos2(900.0, 650.0));
    const SHAPE: Vec2 = vec2(1.0, 0.5);

    #[test]
    fn a_map_has_north_up_and_zooms_round_the_pointer() {
        let mut map = MapView::default();
        assert_eq!(map.position_of(RECT, SHAPE, Vec2::ZERO), pos2(100.0, 550.0));
        let anchor = pos2(300.0, 250.0);
        map.adjust(RECT, SHAPE, Vec2::ZERO, 4.0, anchor);
        assert_eq!(map.place_at(RECT, SHAPE, anchor), vec2(0.25, 0.75));
    }

    #[test]
    fn a_ray_finds_the_point_that_was_projected() {
        let camera = Orbit::default().camera(RECT, SHAPE, 0.1);
        let position = camera.position_of(RECT, [0.3, -0.1, 0.05]).unwrap();
        assert!(RECT.contains(position));
        let hit = camera.hit(RECT, position, 0.1, |_| Some(0.05)).unwrap();
        assert!((hit - vec2(0.3, -0.1)).length() < 1e-3, "{hit:?}");
    }
}
