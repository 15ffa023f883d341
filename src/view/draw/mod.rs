//! From a run to a texture.

mod appearance;
mod camera;
mod renderer;
mod samples;

use eframe::egui::{Pos2, Rect, TextureId, Vec2, vec2};
use eframe::egui_wgpu::RenderState;
use marsilea_kernels::shared::view::Scene;

pub(super) use appearance::Appearance;
pub(super) use camera::{MapView, Orbit};
#[cfg(not(target_arch = "wasm32"))]
pub(super) use renderer::texture;

use super::model::{Part, SampleGrid, Side, cells_as_vector};
use super::palette::widened;
use super::playback::Playback;
use crate::{Device, Result};
use camera::Camera;
use renderer::Renderer;
use samples::PictureSamples;

/// So many samples stay within a browser's largest buffer.
const MOST_SAMPLES: f32 = 2.5e6;
/// The most samples and quads along a side of the 3-D view.
const SURFACE_SAMPLES: f32 = 1024.0;
const SURFACE_QUADS: u32 = 512;
/// The height of the terrain in 3-D, as a share of the grid's longer side.
const TERRAIN_HEIGHT: f32 = 0.1;

/// How a run lies in a rectangle of the screen.
#[derive(Clone, Copy)]
pub(super) struct Projection<'a> {
    pub rect: Rect,
    pub appearance: &'a Appearance,
    pub run: &'a Playback,
}

impl Projection<'_> {
    pub fn range(&self) -> [f32; 2] {
        self.appearance.fixed_range.map_or(self.run.range, widened)
    }

    /// Whether the colours go by the square root of the value.
    pub fn is_square_root(&self) -> bool {
        self.appearance.quantity.is_depth
            && !self.appearance.is_difference
            && self.range()[0] == 0.0
    }

    /// World units in a metre of height.
    fn height_scale(&self) -> f32 {
        TERRAIN_HEIGHT * self.appearance.height / (self.run.heights[1] - self.run.heights[0])
    }

    /// How many times steeper than life the 3-D view is.
    pub fn exaggeration(&self) -> f32 {
        self.height_scale() * self.run.domain.size.max_elem()
    }

    fn camera(&self) -> Camera {
        let shape = self.run.domain.shape();
        self.appearance
            .orbit
            .camera(self.rect, shape, TERRAIN_HEIGHT)
    }

    fn world_height(&self, place: Vec2) -> Option<f32> {
        let metres = self.run.readback.as_ref()?.height_at(place)?;
        Some((metres - self.run.heights[0]) * self.height_scale())
    }

    pub fn position_of(&self, place: Vec2) -> Option<Pos2> {
        self.projector()(place)
    }

    /// As `position_of`, for many places.
    pub fn projector(&self) -> impl Fn(Vec2) -> Option<Pos2> {
        let (shape, camera) = (
            self.run.domain.shape(),
            self.appearance.in_3d.then(|| self.camera()),
        );
        move |place| {
            let Some(camera) = &camera else {
                return Some(self.appearance.map.position_of(self.rect, shape, place));
            };
            let Vec2 { x, y } = (place - Vec2::splat(0.5)) * shape;
            camera.position_of(self.rect, [x, y, self.world_height(place).unwrap_or(0.0)])
        }
    }

    /// The places that can be seen. In 3-D, all of them.
    pub fn visible(&self) -> Rect {
        let whole = Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0));
        let [corner, opposite] = self.map_corners().map(Vec2::to_pos2);
        match self.appearance.in_3d {
            true => whole,
            false => Rect::from_two_pos(corner, opposite).intersect(whole),
        }
    }

    /// The part of its rectangle that the grid can be in.
    pub fn grid_rect(&self) -> Rect {
        let (visible, shape) = (self.visible(), self.run.domain.shape());
        let [a, b] = [visible.min, visible.max]
            .map(|it| (self.appearance.map).position_of(self.rect, shape, it.to_vec2()));
        if self.appearance.in_3d {
            self.rect
        } else {
            Rect::from_two_pos(a, b)
        }
    }

    /// `None` off the grid.
    pub fn place_at(&self, position: Pos2) -> Option<Vec2> {
        let shape = self.run.domain.shape();
        let inside =
            |place: Vec2| (place == place.clamp(Vec2::ZERO, vec2(1.0, 1.0))).then_some(place);
        if !self.appearance.in_3d {
            return inside(self.appearance.map.place_at(self.rect, shape, position));
        }
        let place_of = |world: Vec2| inside(world / shape + Vec2::splat(0.5));
        let top = 2.0 * TERRAIN_HEIGHT * self.appearance.height;
        let height = |world| self.world_height(place_of(world)?);
        place_of(self.camera().hit(self.rect, position, top, height)?)
    }

    fn map_corners(&self) -> [Vec2; 2] {
        let shape = self.run.domain.shape();
        [self.rect.min, self.rect.max]
            .map(|corner| self.appearance.map.place_at(self.rect, shape, corner))
    }

    fn grid(&self, cells: [u32; 2], pixels: Vec2) -> SampleGrid {
        if self.appearance.in_3d {
            return SampleGrid::whole(cells, SURFACE_SAMPLES);
        }
        let [top_left, bottom_right] = self.map_corners().map(Vec2::to_pos2);
        let places = Rect::from_two_pos(top_left, bottom_right);
        let most = pixels * self.visible().size() / places.size();
        let excess = (most.x * most.y / MOST_SAMPLES).sqrt().max(1.0);
        SampleGrid::covering(cells, places, most / excess)
    }

    fn scene(&self, cells: [u32; 2], grid: &SampleGrid) -> Scene {
        let (run, appearance, camera) = (self.run, self.appearance, self.camera());
        let [corner, opposite] = self.map_corners();
        let steepening =
            TERRAIN_HEIGHT * run.domain.size.max_elem() / (run.heights[1] - run.heights[0]);
        Scene {
            eye: camera.eye,
            right: camera.right.map(|part| part / camera.half_view.x),
            up: camera.up.map(|part| part / camera.half_view.y),
            forward: camera.forward,
            quads: grid.size.map(|samples| samples.clamp(64, SURFACE_QUADS)),
            corner: corner.into(),
            span: (opposite - corner).into(),
            sample_count: grid.size.map(|samples| samples as i32),
            first_sample: (grid.origin / cells_as_vector(cells)).into(),
            sample_spacing: ((grid.across + grid.up) / cells_as_vector(cells)).into(),
            shape: run.domain.shape().into(),
            range: self.range(),
            heights: run.heights,
            height_scale: self.height_scale(),
            bed_slope_scale: 1.5 * steepening,
            // Small waves are steepened for shading, but not so much that rounding errors show.
            surface_slope_scale: (0.35 / run.rms_slope).clamp(steepening, 40.0 * steepening),
            dry_depth: run.domain.dry_depth,
            opaque_depth: run.domain.opaque_depth,
            is_square_root: f32::from(self.is_square_root()),
            lit: f32::from(appearance.lit),
            interpolated: f32::from(appearance.interpolated || appearance.in_3d),
        }
    }
}

/// Keeps a texture up to date with a run.
pub(super) struct Picture {
    samples: PictureSamples,
    renderer: Renderer,
}

impl Picture {
    /// `is_shared` says that `device` is the one that draws.
    pub fn new(gpu: &RenderState, device: &Device, is_shared: bool) -> Result<Self> {
        Ok(Self {
            samples: PictureSamples::new(gpu, device, is_shared)?,
            renderer: Renderer::new(gpu)?,
        })
    }

    /// Drops the samples. A new run needs this, since its `version` starts again from zero.
    pub fn clear(&mut self) {
        self.samples.clear();
    }

    pub fn is_idle(&self) -> bool {
        self.samples.is_idle()
    }

    /// Samples and draws only what has changed. `None` until the first samples have arrived.
    pub fn draw(
        &mut self,
        view: Projection,
        side: Side,
        pixels_per_point: f32,
    ) -> Result<Option<TextureId>> {
        let pixels = view.rect.size() * pixels_per_point;
        let pixels = pixels.round().max(Vec2::splat(1.0));
        let (cells, quantity) = (view.run.cells, view.appearance.quantity.code);
        let grid = view.grid(cells, pixels);
        let is_new = self.samples.update(
            view.run,
            Part {
                grid,
                quantity,
                side,
            },
        )?;
        let Some((buffer, grid)) = self.samples.contents() else {
            return Ok(None);
        };
        let frame = renderer::Frame {
            scene: view.scene(cells, grid),
            palette: view.appearance.palette,
            in_3d: view.appearance.in_3d,
            pixels: [pixels.x as u32, pixels.y as u32],
        };
        let texture = self.renderer.draw(frame, buffer, is_new);
        // The colour range and the heights are unknown until the first readback.
        Ok(view.run.readback.is_some().then_some(texture))
    }
}
