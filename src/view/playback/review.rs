//! Stored results, as the viewer plays them.

use std::sync::Arc;
use std::sync::mpsc::channel;

use crate::view::model::Part;
use crate::view::platform;
use crate::view::readback::SampleRead;
use crate::view::results::Shown;

/// At speed 1, all the frames take this long, unless there are so few that they would crawl.
const SECONDS_FOR_ALL: f64 = 12.0;
const FEWEST_FRAMES_A_SECOND: f64 = 2.0;

pub struct Review {
    pub shown: Arc<Shown>,
    /// Counted in the first run's frames. It moves smoothly, so that the tracers do.
    position: f64,
}

impl Review {
    /// At its last frame.
    pub fn new(shown: &Arc<Shown>) -> Self {
        let position = shown.runs[0].times.len().saturating_sub(1) as f64;
        let shown = Arc::clone(shown);
        Self { shown, position }
    }

    pub fn frame(&self) -> usize {
        self.position as usize
    }

    pub fn last_frame(&self) -> usize {
        self.shown.runs[0].times.len().saturating_sub(1)
    }

    pub fn seek(&mut self, frame: u64) {
        self.position = frame.min(self.last_frame() as u64) as f64;
    }

    /// That of its frame, if it has any.
    pub fn time(&self) -> Option<f64> {
        self.shown.runs[0].times.get(self.frame()).copied()
    }

    /// Between that and the next frame's.
    pub fn smooth_time(&self) -> f64 {
        let (now, next) = (
            self.time().unwrap_or(0.0),
            self.shown.runs[0].times.get(self.frame() + 1),
        );
        now + self.position.fract() * next.map_or(0.0, |next| next - now)
    }

    pub fn play(&mut self, seconds: f64, speed: f64) {
        let last = self.last_frame() as f64;
        let rate = (last / SECONDS_FOR_ALL).max(FEWEST_FRAMES_A_SECOND) * speed;
        self.position = (self.position + rate * seconds).min(last);
    }

    /// Reads in the background.
    pub fn sample(&self, parts: &[Part]) -> SampleRead {
        let (shown, parts, frame) = (Arc::clone(&self.shown), parts.to_vec(), self.frame());
        let (sender, receiver) = channel();
        // The viewer may have gone on to something else.
        platform::spawn(move || async move { _ = sender.send(shown.sample(&parts, frame).await) });
        SampleRead::Files(receiver, None)
    }
}
