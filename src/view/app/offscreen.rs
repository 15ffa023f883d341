//! The application with no display.

use std::time::Instant;

use eframe::egui::epaint::ClippedShape;
use eframe::egui::{ColorImage, Context, Pos2, RawInput, Rect, TexturesDelta, Ui};
use eframe::egui_wgpu::{RenderState, RendererOptions, ScreenDescriptor};

use super::frame;
use crate::view::capture::{Gif, cropped, png};
use crate::view::draw::texture;
use crate::view::events::Message;
use crate::view::model::cells_as_vector;
use crate::view::platform::configuration;
use crate::view::playback::Playback;
use crate::view::session::Session;
use crate::view::state::State;
use crate::{Device, Error, Result};

const GIF_FRAMES: u64 = 60;
const STEPS_AT_A_TIME: u64 = 64;

/// Paints egui's output into a texture.
#[derive(Clone)]
pub struct Painter {
    pub gpu: RenderState,
    /// `gpu` as one of the library's devices, to read from and wait for.
    device: Device,
}

pub(crate) struct Offscreen {
    state: State,
    context: Context,
    painter: Painter,
    target: wgpu::Texture,
    /// Of the last frame, until it is painted.
    shapes: Vec<ClippedShape>,
    frames: u32,
}

impl Painter {
    pub fn new(adapter: Option<String>) -> Result<Self> {
        let configuration = configuration(adapter);
        let options = RendererOptions {
            dithering: false,
            ..Default::default()
        };
        let instance = pollster::block_on(configuration.wgpu_setup.new_instance());
        let gpu = pollster::block_on(RenderState::create(
            &configuration,
            &instance,
            None,
            options,
        ));
        let advice = "it needs Vulkan, Metal or DirectX 12, and a software driver will do";
        let gpu = gpu.map_err(|error| {
            Error::NoDevice(format!("the viewer cannot draw: {error}; {advice}"))
        })?;
        let device = Device::from_wgpu(gpu.device.clone(), gpu.queue.clone());
        Ok(Self { gpu, device })
    }

    pub fn update_textures(&self, delta: &mut TexturesDelta) {
        let mut renderer = self.gpu.renderer.write();
        for (id, images) in delta.set.drain() {
            for image in images {
                renderer.update_texture(&self.gpu.device, &self.gpu.queue, id, &image);
            }
        }
        delta.free.drain().for_each(|id| renderer.free_texture(&id));
    }

    pub fn target(&self, pixels: [u32; 2]) -> wgpu::Texture {
        let (format, usage) = (self.gpu.target_format, wgpu::TextureUsages::COPY_SRC);
        texture(&self.gpu.device, pixels, format, 1, usage)
    }

    pub fn paint(&self, context: &Context, shapes: Vec<ClippedShape>, target: &wgpu::Texture) {
        let RenderState { device, queue, .. } = &self.gpu;
        let screen = ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: context.pixels_per_point(),
        };
        let meshes = context.tessellate(shapes, screen.pixels_per_point);
        let mut renderer = self.gpu.renderer.write();
        let mut encoder = device.create_command_encoder(&Default::default());
        let commands = renderer.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        let [r, g, b, a] = frame::background().map(f64::from);
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                resolve_target: None,
                depth_slice: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        renderer.render(&mut pass.forget_lifetime(), &meshes, &screen);
        queue.submit(commands.into_iter().chain([encoder.finish()]));
    }

    pub fn read(&self, target: &wgpu::Texture) -> Result<ColorImage> {
        let RenderState { device, queue, .. } = &self.gpu;
        let pitch = (4 * target.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let words = (pitch / 4 * target.height()) as usize;
        let pixels = (self.device).buffer::<u32>("screenshot", words, crate::Precision::F32)?;
        let mut encoder = device.create_command_encoder(&Default::default());
        if let Some(buffer) = pixels.storage().as_wgpu() {
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(pitch),
                ..Default::default()
            };
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(target.as_image_copy(), to, target.size());
        }
        queue.submit([encoder.finish()]);
        let pixels = pixels.read_all()?.wait()?;
        let size = [target.width(), target.height()].map(|pixels| pixels as usize);
        let padded = [pitch as usize / 4, size[1]];
        let image = ColorImage::from_rgba_premultiplied(padded, bytemuck::cast_slice(&pixels));
        Ok(image.region_by_pixels([0, 0], size))
    }
}

impl Offscreen {
    pub fn new(mut session: Session, adapter: Option<String>, pixels: [u32; 2]) -> Result<Self> {
        let (context, painter) = (Context::default(), Painter::new(adapter)?);
        session.playing = false;
        let mut state = frame::start(&context, &painter.gpu, session)?;
        state.check_errors()?;
        let mut offscreen = Self {
            target: painter.target(pixels),
            shapes: Vec::new(),
            frames: 0,
            state,
            context,
            painter,
        };
        offscreen.run_until_at_rest()?;
        Ok(offscreen)
    }

    pub fn device(&self) -> &Device {
        &self.state.device
    }

    /// The last step taken, or the frame of results, and the time after it.
    pub fn progress(&self) -> (u64, f64) {
        let of_run = |run: &Playback| (run.step(), run.time().unwrap_or(0.0));
        self.state.run.as_ref().map_or((0, 0.0), of_run)
    }

    /// Goes to a step or to a frame, or to the end of the run if that comes first.
    pub fn advance_to(&mut self, step: u64) -> Result<()> {
        // The totals are read after each stride, and their plots need about 200 points.
        let stride = (step / 200).clamp(1, STEPS_AT_A_TIME);
        while let Some(run) = &mut self.state.run
            && run.step() != step
            && !(run.has_stopped() && run.step() < step)
        {
            run.seek(if run.live().is_some() {
                step.min(run.step() + stride)
            } else {
                step
            });
            self.state.wait_for_solver()?;
        }
        self.run_until_at_rest()
    }

    /// The whole window, as a PNG.
    pub fn screenshot(&mut self) -> Result<Vec<u8>> {
        png(&self.image()?)
    }

    /// Goes on to a step, and gives a GIF of the picture on the way.
    pub fn gif(&mut self, step: u64) -> Result<Vec<u8>> {
        let (mut gif, frames) = (Gif::default(), GIF_FRAMES.min(step.max(1)));
        self.state.pointer.is_hidden = true;
        for frame in 0..=frames {
            self.advance_to((u128::from(step) * u128::from(frame) / u128::from(frames)) as u64)?;
            gif.push(&cropped(&self.image()?, self.state.pointer.canvas));
            if self.state.has_stopped() {
                break;
            }
        }
        self.state.pointer.is_hidden = false;
        gif.finish()
    }

    /// Without panels, the picture fills the window.
    pub fn show_panels(&mut self, with_panels: bool) -> Result<()> {
        self.state.session.has_panels = with_panels;
        self.run_until_at_rest()
    }

    /// The seconds from the start of a frame in which the solution has changed until the device
    /// has drawn all of it.
    pub fn time_frame(&mut self) -> Result<f64> {
        if let Some(live) = self.state.live_mut() {
            live.version += 1;
        }
        let start = Instant::now();
        self.frame();
        self.paint();
        self.painter.device.finish()?;
        self.state.check_errors()?;
        Ok(start.elapsed().as_secs_f64())
    }

    /// Whether the picture has the colour that the bar gives a value, at a place.
    pub fn shows(&mut self, place: [f32; 2], value: f32) -> Result<bool> {
        let image = self.image()?;
        let Some(view) = self.state.projection() else {
            return Ok(false);
        };
        let [low, high] = view.range();
        let fraction = ((value - low) / (high - low)).clamp(0.0, 1.0);
        let expected = view.appearance.palette.colour(fraction.into());
        let position = view.position_of(place.into());
        let pixel = position.map(|at| image[(at.x as usize, at.y as usize)]);
        Ok(pixel.is_some_and(|pixel| (0..3).all(|part| pixel[part].abs_diff(expected[part]) <= 3)))
    }

    fn image(&mut self) -> Result<ColorImage> {
        self.run_until_at_rest()?;
        self.paint();
        self.painter.read(&self.target)
    }

    /// Runs frames until two in a row are at rest, since egui lays some things out a frame late.
    fn run_until_at_rest(&mut self) -> Result<()> {
        let mut at_rest = 0;
        while at_rest < 2 {
            self.state.wait_for_solver()?;
            self.frame();
            at_rest += 1;
            if !self.state.is_at_rest() {
                at_rest = 0;
            }
        }
        self.state.check_errors()
    }

    fn frame(&mut self) {
        self.frames += 1;
        let size = cells_as_vector([self.target.width(), self.target.height()]);
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size)),
            time: Some(self.frames.into()),
            ..RawInput::default()
        };
        let show = |ui: &mut Ui| frame::show(&mut self.state, ui);
        let mut output = self.context.run_ui(input, show);
        self.painter.update_textures(&mut output.textures_delta);
        self.shapes = output.shapes;
    }

    fn paint(&mut self) {
        let shapes = std::mem::take(&mut self.shapes);
        self.painter.paint(&self.context, shapes, &self.target);
    }
}

impl State {
    /// Waits for the solver, and draws nothing.
    fn wait_for_solver(&mut self) -> Result<()> {
        loop {
            self.device.finish()?;
            self.poll();
            self.advance(0.0);
            self.check_errors()?;
            if self.run.as_ref().is_none_or(|run| run.is_idle()) {
                return Ok(());
            }
        }
    }

    /// Any error that a window would show. Here it ends the program instead.
    fn check_errors(&mut self) -> Result<()> {
        if let Some(why) = self.lost.get() {
            return Err(Error::Device(format!("it was lost ({why})")));
        }
        match (self.failure.take(), &self.session.message) {
            (Some(error), _) => Err(error),
            (None, Some(Message::Error(text))) => Err(Error::NoDevice(text.clone())),
            (None, _) => Ok(()),
        }
    }
}
