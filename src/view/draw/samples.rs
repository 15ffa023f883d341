//! The samples that a picture is drawn from, on the device that draws.

use eframe::egui_wgpu::RenderState;

use crate::view::model::{Part, SampleGrid};
use crate::view::playback::Playback;
use crate::view::readback::{SampleBuffer, SampleRead};
use crate::{Device, Result};

pub(super) struct PictureSamples {
    /// On the solver's device.
    source: SampleBuffer,
    /// Whether that is the device that draws.
    is_shared: bool,
    /// The run's version, and what was last sampled of it.
    sampled: Option<(u64, Part)>,
    contents: Option<(wgpu::Buffer, SampleGrid)>,
    /// For the samples of another device, and those of stored results.
    upload: Upload,
}

struct Upload {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pending: Option<(SampleRead, SampleGrid)>,
}

impl PictureSamples {
    pub fn new(gpu: &RenderState, device: &Device, is_shared: bool) -> Result<Self> {
        Ok(Self {
            source: SampleBuffer::new(device)?,
            is_shared,
            sampled: None,
            contents: None,
            upload: Upload {
                device: gpu.device.clone(),
                queue: gpu.queue.clone(),
                pending: None,
            },
        })
    }

    pub fn clear(&mut self) {
        (self.sampled, self.contents, self.upload.pending) = (None, None, None);
    }

    pub fn is_idle(&self) -> bool {
        self.upload.pending.is_none()
    }

    pub fn contents(&self) -> Option<&(wgpu::Buffer, SampleGrid)> {
        self.contents.as_ref()
    }

    /// Returns whether the contents have changed.
    pub fn update(&mut self, run: &Playback, part: Part) -> Result<bool> {
        let has_arrived = self.upload.receive(&mut self.contents)?;
        let wanted = Some((run.version(), part));
        if self.sampled == wanted || !self.is_idle() {
            return Ok(has_arrived);
        }
        self.sampled = wanted;
        let Some(live) = run.live().filter(|_| self.is_shared) else {
            self.upload.pending = Some((run.sample(&[part], &mut self.source)?, part.grid));
            return Ok(has_arrived);
        };
        self.source.take(&live.simulation, &[part])?;
        let buffer = self.source.buffer.storage().as_wgpu();
        self.contents = buffer.map(|buffer| (buffer.clone(), part.grid));
        Ok(true)
    }
}

impl Upload {
    fn receive(&mut self, contents: &mut Option<(wgpu::Buffer, SampleGrid)>) -> Result<bool> {
        let Some((mut read, grid)) = self.pending.take() else {
            return Ok(false);
        };
        if !read.is_ready()? {
            self.pending = Some((read, grid));
            return Ok(false);
        }
        let bytes = read.take_bytes()?;
        let buffer = match contents.take() {
            Some((buffer, _)) if buffer.size() >= bytes.len() as u64 => buffer,
            _ => super::renderer::buffer(&self.device, bytes.len(), wgpu::BufferUsages::STORAGE),
        };
        self.queue.write_buffer(&buffer, 0, &bytes);
        *contents = Some((buffer, grid));
        Ok(true)
    }
}
