//! A run as the viewer plays it, whether it is being computed or has been stored, and what has been
//! read back from it.

mod live;
mod records;
mod restore_points;
mod review;
mod step_limiter;
mod time_series;

use eframe::egui::lerp;

pub(super) use self::live::Live;
pub(super) use self::review::Review;
pub(super) use self::time_series::TimeSeries;
use super::model::{Domain, Part};
use super::readback::{PendingReadback, Query, Readback, SampleBuffer, SampleRead};
use super::setup::{Setup, Subject};
use super::tracers::Tracers;
use crate::{Device, Precision, Result};

pub(super) enum Source {
    Live(Box<Live>),
    Stored(Review),
}

pub(super) struct Playback {
    pub source: Source,
    pub domain: Domain,
    pub cells: [u32; 2],
    pub readback: Option<Readback>,
    pub tracers: Tracers,
    /// The automatic range of the colour bar.
    pub range: [f32; 2],
    /// The lowest ground and the highest ground or water, at the start.
    pub heights: [f32; 2],
    /// The root mean square of the water's surface slope, which scales its shading.
    pub rms_slope: f32,

    subject: Subject,
    precision: Option<Precision>,
    samples: SampleBuffer,
    /// With the time of the frame that it is of, if that is stored.
    pending: Option<(PendingReadback, f64)>,
    /// With the `version` that it was sent for.
    last_query: Option<(u64, Query)>,
}

impl Playback {
    pub fn start(device: &Device, setup: &Setup, precision: Option<Precision>) -> Result<Self> {
        let source = match &setup.subject {
            Subject::Model(model) => {
                Source::Live(Live::start(device, model, &setup.settings, precision)?.into())
            }
            Subject::Results(shown) => Source::Stored(Review::new(shown)),
        };
        Ok(Self {
            source,
            domain: setup.domain(),
            cells: setup.settings.cells,
            readback: None,
            tracers: Tracers::default(),
            range: [0.0, 1.0],
            heights: [0.0, 1.0],
            rms_slope: 0.0,
            subject: setup.subject.clone(),
            precision,
            samples: SampleBuffer::new(device)?,
            pending: None,
            last_query: None,
        })
    }

    pub fn live(&self) -> Option<&Live> {
        match &self.source {
            Source::Live(live) => Some(live),
            Source::Stored(_) => None,
        }
    }

    pub fn live_mut(&mut self) -> Option<&mut Live> {
        match &mut self.source {
            Source::Live(live) => Some(live),
            Source::Stored(_) => None,
        }
    }

    /// Whether it can come to a set-up without starting anew.
    pub fn can_follow(&self, setup: &Setup, precision: Option<Precision>) -> bool {
        self.subject == setup.subject
            && (self.live())
                .is_none_or(|live| self.precision == precision && live.can_follow(&setup.settings))
    }

    /// It changes whenever the solution does.
    pub fn version(&self) -> u64 {
        match &self.source {
            Source::Live(live) => live.version,
            Source::Stored(review) => review.frame() as u64,
        }
    }

    /// The last step that has been reported, or the frame.
    pub fn step(&self) -> u64 {
        match &self.source {
            Source::Live(live) => live.latest().step,
            Source::Stored(review) => review.frame() as u64,
        }
    }

    /// The step or the frame that it will come to rest at.
    pub fn position(&self) -> u64 {
        (self.live()).map_or(self.step(), |live| {
            live.goal.unwrap_or(live.last_submitted())
        })
    }

    /// `None` for maps that have no frames.
    pub fn time(&self) -> Option<f64> {
        match &self.source {
            Source::Live(live) => Some(live.latest().time),
            Source::Stored(review) => review.time(),
        }
    }

    /// Goes to a step, or to a frame.
    pub fn seek(&mut self, position: u64) {
        match &mut self.source {
            Source::Live(live) => live.seek(position),
            Source::Stored(review) => review.seek(position),
        }
    }

    pub fn has_stopped(&self) -> bool {
        match &self.source {
            Source::Live(live) => live.has_stopped(),
            Source::Stored(review) => review.frame() == review.last_frame(),
        }
    }

    /// Whether nothing more will come back unless more is asked for.
    pub fn is_idle(&self) -> bool {
        let is_read =
            (self.last_query.as_ref()).is_some_and(|(version, _)| *version == self.version());
        let is_broken = self.live().is_some_and(|live| live.is_broken);
        self.live().is_none_or(Live::is_idle) && self.pending.is_none() && (is_read || is_broken)
    }

    /// The last of each total that was measured.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn latest_totals(&self) -> Vec<f64> {
        let all = self
            .live()
            .into_iter()
            .flat_map(|live| &live.records.totals);
        all.filter_map(|series| Some(series.points.last()?[1]))
            .collect()
    }

    /// Starts to read the samples of one part after another. `buffer` is on the solver's device.
    pub fn sample(&self, parts: &[Part], buffer: &mut SampleBuffer) -> Result<SampleRead> {
        self.source.sample(parts, buffer)
    }

    /// Receives the pending readback, and requests another if the solution or the query has changed.
    /// While `in_motion`, the scales change gradually so that the picture does not flicker.
    pub fn read_back(&mut self, query: Query, in_motion: bool) -> Result<()> {
        // A new readback must not be matched with events that came before it.
        self.live_mut().map(Live::poll).transpose()?;
        if let Some((mut pending, time)) = self.pending.take() {
            if !pending.is_ready()? || self.live().is_some_and(Live::awaits_progress) {
                self.pending = Some((pending, time));
                return Ok(());
            }
            let mut readback = pending.receive()?;
            readback.time =
                (self.live_mut()).map_or(time, |live| live.finish_sampling(readback.volume));
            self.receive(readback, in_motion);
        }
        let (version, wanted) = (self.version(), Some((self.version(), query.clone())));
        if self.last_query != wanted {
            let last = std::mem::replace(&mut self.last_query, wanted);
            let live = self
                .live()
                .filter(|_| last.is_none_or(|(last, _)| last != version));
            let volume = live.map(|live| live.simulation.read_volume()).transpose()?;
            let samples = self.source.sample(&query.parts(), &mut self.samples)?;
            self.live_mut().map(Live::note_sampling);
            let pending = PendingReadback {
                query,
                samples,
                volume: volume.flatten(),
            };
            self.pending = Some((pending, self.time().unwrap_or(0.0)));
        }
        Ok(())
    }

    /// Moves the tracers on to the time that is shown.
    pub fn drift(&mut self) {
        let Some(readback) = &self.readback else {
            return;
        };
        let time = match &self.source {
            Source::Live(_) => readback.time,
            Source::Stored(review) => review.smooth_time(),
        };
        self.tracers.drift(readback, &self.domain, time);
    }

    fn receive(&mut self, readback: Readback, in_motion: bool) {
        let before = self
            .readback
            .as_ref()
            .map(|it| (it.query.quantity, &it.query.sides));
        let goes_on = before == Some((readback.query.quantity, &readback.query.sides));
        let usual = if self.live().is_some() { 0.08 } else { 0.5 };
        let share = if in_motion && goes_on { usual } else { 1.0 };
        let range = readback.range(&self.domain);
        self.range = [0, 1].map(|end| lerp(self.range[end]..=range[end], share));
        if self.subject.kind().has_terrain {
            let slope = readback.rms_slope(self.domain.dry_depth);
            self.rms_slope = lerp(self.rms_slope..=slope, share);
        }
        if before.is_none() {
            self.heights = readback.heights();
        }
        self.readback = Some(readback);
    }
}

impl Source {
    fn sample(&self, parts: &[Part], buffer: &mut SampleBuffer) -> Result<SampleRead> {
        match self {
            Self::Live(live) => buffer.read(&live.simulation, parts).map(SampleRead::Device),
            Self::Stored(review) => Ok(review.sample(parts)),
        }
    }
}
