//! Drawing a run, off screen.

use marsilea_device::{Backend, Request};

use super::hydro::square_deck;
use super::{Bench, Load, Row, Timing, timings};
use crate::Result;
use crate::view::{Offscreen, Session, Setup};

const PIXELS: [u32; 2] = [1920, 1080];
const STEPS: u64 = 8;
/// Frames are short, so each timing that is asked for stands for this many.
const FRAMES: u32 = 20;

impl Bench {
    /// A frame of bm_short's problem on a square mesh, from the solver's buffers to the pixels:
    /// the picture and its colour bar alone, and the whole window with its panels and plots.
    /// `request` is the one that opened the device.
    pub fn view(&self, size: u32, request: &Request) -> Result<Vec<Row>> {
        let mut session = Session::new(Setup::of_deck(square_deck(size)?));
        session.precision = Some(self.precision);
        let info = self.device.info();
        let adapter = (info.backend == Backend::Wgpu).then(|| info.name.clone());
        session.compute_device = adapter.is_none().then(|| request.clone());
        let mut viewer = Offscreen::new(session, adapter, PIXELS)?;
        viewer.advance_to(STEPS)?;

        let mut rows = Vec::new();
        for (name, with_panels) in [("view/picture", false), ("view/window", true)] {
            viewer.show_panels(with_panels)?;
            super::copy::raise_clocks(&self.device)?;
            timings(FRAMES / 4, || viewer.time_frame())?;
            let timing = Timing {
                load: Load::default(),
                seconds: timings(self.count.saturating_mul(FRAMES), || viewer.time_frame())?,
                bytes: 4.0 * f64::from(PIXELS[0] * PIXELS[1]),
                // The waves have not yet come to the corners.
                verified: viewer.shows([0.02, 0.02], 1.0)? && viewer.shows([0.9, 0.9], 0.2)?,
            };
            rows.push(self.row(name, size.into(), &timing, (1.0, "frames/s")));
        }
        Ok(rows)
    }
}
