//! From a run to a texture.

mod camera;
mod renderer;
mod sheet;

use eframe::egui::{Pos2, Rect, TextureId, Vec2, vec2};
use eframe::egui_wgpu::RenderState;

pub(super) use camera::{MapView, Orbit};
#[cfg(not(target_arch = "wasm32"))]
pub(super) use renderer::texture;

use super::look::{Look, widened};
use super::model::{Lattice, cells_as_vector};
use super::run::Run;
use super::shared::Scene;
use crate::{Device, Result};
use camera::Camera;
use renderer::Renderer;
use sheet::Sheet;

/// A sheet of this many stays within a browser's largest buffer.
const MOST_SAMPLES: f32 = 2.5e6;
/// Along a side of the 3-D view.
const SURFACE_SAMPLES: f32 = 1024.0;
const SURFACE_QUADS: u32 = 512;
/// The height of the terrain in 3-D, as a share of the grid's longer side.
const TERRAIN_HEIGHT: f32 = 0.1;

/// How a run lies in a rectangle of the screen.
#[derive(Clone, Copy)]
pub(super) struct Projection<'a> {
    pub rect: Rect,
    pub look: &'a Look,
    pub run: &'a Run,
}

impl Projection<'_> {
    pub fn range(&self) -> [f32; 2] {
        self.look.fixed_range.map_or(self.run.range, widened)
    }

    /// World units in a metre of height.
    fn lift(&self) -> f32 {
        TERRAIN_HEIGHT * self.look.height / (self.run.heights[1] - self.run.heights[0])
    }

    /// How many times steeper than life the 3-D view is.
    pub fn exaggeration(&self) -> f32 {
        self.lift() * self.run.domain.size.max_elem()
    }

    fn camera(&self) -> Camera {
        let shape = self.run.domain.shape();
        self.look.orbit.camera(self.rect, shape, TERRAIN_HEIGHT)
    }

    fn world_height(&self, place: Vec2) -> Option<f32> {
        let metres = self.run.sounding.as_ref()?.height_at(place)?;
        Some((metres - self.run.heights[0]) * self.lift())
    }

    pub fn position_of(&self, place: Vec2) -> Option<Pos2> {
        let shape = self.run.domain.shape();
        if !self.look.in_3d {
            return Some(self.look.map.position_of(self.rect, shape, place));
        }
        let Vec2 { x, y } = (place - Vec2::splat(0.5)) * shape;
        let z = self.world_height(place).unwrap_or(0.0);
        self.camera().position_of(self.rect, [x, y, z])
    }

    /// Nothing off the grid.
    pub fn place_at(&self, position: Pos2) -> Option<Vec2> {
        let shape = self.run.domain.shape();
        let inside =
            |place: Vec2| (place == place.clamp(Vec2::ZERO, vec2(1.0, 1.0))).then_some(place);
        if !self.look.in_3d {
            return inside(self.look.map.place_at(self.rect, shape, position));
        }
        let place_of = |world: Vec2| inside(world / shape + Vec2::splat(0.5));
        let top = 2.0 * TERRAIN_HEIGHT * self.look.height;
        let height = |world| self.world_height(place_of(world)?);
        place_of(self.camera().hit(self.rect, position, top, height)?)
    }

    fn map_corners(&self) -> [Vec2; 2] {
        let shape = self.run.domain.shape();
        [self.rect.min, self.rect.max]
            .map(|corner| self.look.map.place_at(self.rect, shape, corner))
    }

    fn lattice(&self, cells: [u32; 2], pixels: Vec2) -> Lattice {
        if self.look.in_3d {
            return Lattice::whole(cells, SURFACE_SAMPLES);
        }
        let [top_left, bottom_right] = self.map_corners().map(Vec2::to_pos2);
        let places = Rect::from_two_pos(top_left, bottom_right);
        let on_grid = places.intersect(Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0)));
        let most = pixels * on_grid.size() / places.size();
        let excess = (most.x * most.y / MOST_SAMPLES).sqrt().max(1.0);
        Lattice::covering(cells, places, most / excess)
    }

    fn scene(&self, cells: [u32; 2], lattice: &Lattice) -> Scene {
        let (run, look, camera) = (self.run, self.look, self.camera());
        let [corner, opposite] = self.map_corners();
        let relief =
            TERRAIN_HEIGHT * run.domain.size.max_elem() / (run.heights[1] - run.heights[0]);
        Scene {
            eye: camera.eye,
            right: camera.right.map(|part| part / camera.spread.x),
            up: camera.up.map(|part| part / camera.spread.y),
            forward: camera.forward,
            quads: lattice.size.map(|samples| samples.clamp(64, SURFACE_QUADS)),
            corner: corner.into(),
            span: (opposite - corner).into(),
            sheet_size: lattice.size.map(|samples| samples as i32),
            sheet_origin: (lattice.origin / cells_as_vector(cells)).into(),
            sheet_step: ((lattice.across + lattice.up) / cells_as_vector(cells)).into(),
            shape: run.domain.shape().into(),
            range: self.range(),
            heights: run.heights,
            lift: self.lift(),
            relief: 1.5 * relief,
            // Small waves are lit as if they were large, but not so far that rounding shows.
            ripple: (0.35 / run.choppiness).clamp(relief, 40.0 * relief),
            film: run.domain.film,
            lit: f32::from(look.lit),
            interpolated: f32::from(look.interpolated || look.in_3d),
        }
    }
}

/// Keeps a texture up to date with a run.
pub(super) struct Picture {
    sheet: Sheet,
    renderer: Renderer,
}

impl Picture {
    /// `is_shared` says that `device` is the one that draws.
    pub fn new(gpu: &RenderState, device: &Device, is_shared: bool) -> Result<Self> {
        Ok(Self {
            sheet: Sheet::new(gpu, device, is_shared)?,
            renderer: Renderer::new(gpu)?,
        })
    }

    /// For a new run, whose versions start again.
    pub fn forget(&mut self) {
        self.sheet.forget();
    }

    pub fn is_settled(&self) -> bool {
        self.sheet.is_settled()
    }

    /// Samples and draws only what has changed. Nothing until the first samples have come.
    pub fn draw(
        &mut self,
        view: Projection,
        cells: [u32; 2],
        pixels_per_point: f32,
    ) -> Result<Option<TextureId>> {
        let pixels = (view.rect.size() * pixels_per_point)
            .round()
            .max(Vec2::splat(1.0));
        let lattice = view.lattice(cells, pixels);
        let is_new = self
            .sheet
            .update(view.run, lattice, view.look.quantity.code)?;
        let Some((buffer, lattice)) = self.sheet.contents() else {
            return Ok(None);
        };
        let frame = renderer::Frame {
            scene: view.scene(cells, lattice),
            palette: view.look.palette,
            in_3d: view.look.in_3d,
            pixels: [pixels.x as u32, pixels.y as u32],
        };
        let texture = self.renderer.draw(frame, buffer, is_new);
        // Until then the scales are unknown.
        Ok(view.run.sounding.is_some().then_some(texture))
    }
}
