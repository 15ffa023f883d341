//! Saving the picture as a PNG or a GIF, from screenshots of the window.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use eframe::egui::{Color32, ColorImage, Context, Rect};
use marsilea_io::image::{Canvas, Movie};

use super::platform;
use crate::{Error, Result};

/// Between a GIF's frames, in hundredths of a second.
const DELAY: u16 = 7;
const MOST_FRAMES: usize = 150;
/// A GIF is shrunk by a whole factor until its longer side is within this.
const LONGEST_SIDE: usize = 720;
/// A GIF's palette is chosen from this many of its frames.
const PALETTE_FRAMES: usize = 6;

#[derive(Default)]
pub(super) struct Capture {
    wants_png: bool,
    gif: Option<Gif>,
    pending: Option<Receiver<Arc<ColorImage>>>,
    /// When the next screenshot may be asked for.
    due: f64,
}

impl Capture {
    pub fn is_busy(&self) -> bool {
        self.wants_png || self.gif.is_some()
    }

    pub fn take_png(&mut self) {
        self.wants_png = true;
    }

    pub fn frames(&self) -> Option<usize> {
        self.gif.as_ref().map(|gif| gif.frames.len())
    }

    pub fn start_gif(&mut self) {
        self.gif = Some(Gif::default());
    }

    /// Saves the GIF, and returns a message that says where.
    pub fn end_gif(&mut self, name: &str) -> Result<String> {
        save(name, "gif", self.gif.take().unwrap_or_default().finish()?)
    }

    /// Requests screenshots, and crops them to `rect`. Returns a message when it has saved a file.
    pub fn update(&mut self, context: &Context, rect: Rect, name: &str) -> Option<Result<String>> {
        let now = context.input(|input| input.time);
        let screenshot = match self.pending.as_ref().map(Receiver::try_recv) {
            Some(Ok(screenshot)) => screenshot,
            Some(Err(TryRecvError::Empty)) => return None,
            _ if !self.is_busy() || now < self.due => return None,
            _ => {
                let (sender, receiver) = channel();
                context.request_screenshot(move |image| _ = sender.send(image));
                (self.pending, self.due) = (Some(receiver), now + f64::from(DELAY) / 100.0);
                return None;
            }
        };
        let image = cropped(&screenshot, rect * context.pixels_per_point());
        if std::mem::take(&mut self.wants_png) {
            return Some(png(&image).and_then(|bytes| save(name, "png", bytes)));
        }
        let gif = self.gif.as_mut()?;
        gif.push(&image);
        (gif.frames.len() >= MOST_FRAMES).then(|| self.end_gif(name))
    }
}

/// The frames of an animated GIF. They are kept until the end, since they share one palette.
#[derive(Default)]
pub(super) struct Gif {
    frames: Vec<Canvas>,
}

impl Gif {
    pub fn push(&mut self, image: &ColorImage) {
        self.frames.push(canvas(&shrunk(image)));
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        if self.frames.is_empty() {
            return Err(failed("no frame was recorded"));
        }
        let stride = self.frames.len().div_ceil(PALETTE_FRAMES);
        let samples: Vec<Canvas> = self.frames.iter().step_by(stride).cloned().collect();
        let mut bytes = Vec::new();
        let mut movie = Movie::new(&mut bytes, &samples).map_err(failed)?;
        for frame in &self.frames {
            movie.add(frame, DELAY).map_err(failed)?;
        }
        movie.finish().map_err(failed)?;
        Ok(bytes)
    }
}

pub(super) fn png(image: &ColorImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    canvas(image).write_png(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

fn canvas(image: &ColorImage) -> Canvas {
    let rgb = |pixel: &Color32| [pixel.r(), pixel.g(), pixel.b()];
    Canvas {
        size: image.resolution().map(|pixels| pixels as u32),
        pixels: image.pixels().iter().map(rgb).collect(),
    }
}

/// The part of a rectangle that lies within the image, and at least one pixel.
pub(super) fn cropped(image: &ColorImage, pixels: Rect) -> ColorImage {
    let whole = image.resolution();
    let start = [0, 1].map(|axis| (pixels.min[axis].round() as usize).min(whole[axis] - 1));
    let size =
        [0, 1].map(|axis| (pixels.size()[axis] as usize).clamp(1, whole[axis] - start[axis]));
    image.region_by_pixels(start, size)
}

fn shrunk(image: &ColorImage) -> ColorImage {
    let [width, height] = image.resolution();
    let (longer, shorter) = (width.max(height), width.min(height));
    let factor = longer.div_ceil(LONGEST_SIDE).min(shorter);
    let size = [width / factor, height / factor];
    let mean = |index: usize| {
        let (x, y) = (index % size[0] * factor, index / size[0] * factor);
        let block = (0..factor * factor).map(|k| image[(x + k % factor, y + k / factor)]);
        let channel = |index: usize| block.clone().map(move |pixel| usize::from(pixel[index]));
        let [r, g, b] = [0, 1, 2].map(|index| (channel(index).sum::<usize>() / block.len()) as u8);
        Color32::from_rgb(r, g, b)
    };
    ColorImage::new(size, (0..size[0] * size[1]).map(mean).collect())
}

pub(super) fn save(name: &str, extension: &str, bytes: Vec<u8>) -> Result<String> {
    let file = platform::save(name, |stem| {
        Ok(vec![(format!("{stem}.{extension}"), bytes.clone())])
    })?;
    Ok(format!("Saved {file}."))
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Usage(format!("the picture could not be saved: {cause}"))
}
