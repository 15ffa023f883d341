//! The state that the panels show and edit. `editing` and `saving` have more of its actions.

mod editing;
mod saving;

use std::sync::mpsc::Receiver;
use std::sync::{Arc, OnceLock};

use eframe::egui::{Context, Pos2, Rect, Vec2};
use eframe::egui_wgpu::RenderState;

use super::benchmark::Benchmark;
use super::capture::Capture;
use super::draw::{Picture, Projection};
use super::events::{EventSender, Message, Purpose, TaskEvent};
use super::export::MapExport;
use super::model::{Control, SampleGrid};
use super::platform;
use super::playback::{Live, Playback, Source};
use super::readback::Query;
use super::session::Session;
use crate::{Device, Error, Result};

/// The velocity is read at about so many places along each side of the picture.
const FLOW_SIDE: f32 = 128.0;

pub(super) struct State {
    pub session: Session,
    pub device: Device,
    /// `None` if no run could be started.
    pub run: Option<Playback>,
    /// One for each of the session's sides.
    pub pictures: Vec<Picture>,
    pub capture: Capture,
    pub benchmark: Benchmark,
    pub dialog: Option<Dialog>,
    /// The message on show. It follows `session.message`, but not during a drag on the picture.
    pub banner: Option<Message>,
    pub pointer: Pointer,
    /// The slider that is being dragged, and its value. Its change is made when it is let go.
    pub dragged: Option<(Option<Control>, f64)>,
    /// The link to the set-up, from its `#` on, if one has been made since the last change.
    pub link: Option<String>,
    pub has_unsaved_work: bool,
    pub events: EventSender,
    /// Why the device that draws was lost, if it was.
    pub lost: Arc<OnceLock<String>>,
    /// The last error. `session.message` has its text.
    pub failure: Option<Error>,
    /// A run that another has replaced. Undo returns to it at once, where it would take every step again.
    displaced: Option<Playback>,
    export: Option<MapExport>,
    context: Context,
    gpu: RenderState,
    receiver: Receiver<TaskEvent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialog {
    Gallery,
    Settings,
    Keys,
    Benchmark,
}

/// Where the picture is, and where the pointer is on it.
pub(super) struct Pointer {
    /// The pictures with their axes and colour bar, and the first picture alone.
    pub canvas: Rect,
    pub picture: Rect,
    pub place: Option<Vec2>,
    /// Whether to hide the brush's outline and the value under the pointer.
    pub is_hidden: bool,
    /// Where a drag of the tool began, and where it last was.
    pub drag: Option<[Vec2; 2]>,
    /// True from when a second finger touches until the last one lifts.
    pub is_pinching: bool,
    /// The place that the arrow keys move, while a picture has the keyboard's focus.
    pub cursor: Option<Vec2>,
}

impl Default for Pointer {
    fn default() -> Self {
        let unit = Rect::from_min_size(Pos2::ZERO, Vec2::splat(1.0));
        Self {
            canvas: unit,
            picture: unit,
            place: None,
            is_hidden: false,
            drag: None,
            is_pinching: false,
            cursor: None,
        }
    }
}

impl State {
    pub fn new(context: &Context, gpu: &RenderState, session: Session) -> Result<Self> {
        let (events, receiver) = EventSender::channel(context);
        let lost = Arc::new(OnceLock::new());
        let (errors, loss, to_wake) = (events.clone(), Arc::clone(&lost), context.clone());
        gpu.device.on_uncaptured_error(Arc::new(move |error| {
            errors.message(Message::Error(Error::Device(error.to_string()).to_string()));
        }));
        gpu.device.set_device_lost_callback(move |reason, why| {
            let why = Some(why).filter(|why| !why.is_empty());
            loss.get_or_init(|| why.unwrap_or_else(|| format!("{reason:?}")));
            to_wake.request_repaint();
        });

        let mut state = Self {
            device: platform::solver_device(gpu, session.compute_device.as_ref())?,
            run: None,
            pictures: Vec::new(),
            capture: Capture::default(),
            benchmark: Benchmark::default(),
            dialog: None,
            banner: None,
            pointer: Pointer::default(),
            dragged: None,
            link: None,
            has_unsaved_work: false,
            failure: None,
            displaced: None,
            export: None,
            context: context.clone(),
            gpu: gpu.clone(),
            session,
            events,
            lost,
            receiver,
        };
        state.restart(state.session.setup.clone(), state.session.precision);
        state.begin_session();
        Ok(state)
    }

    /// Takes in what the background tasks and the solver have reported.
    pub fn poll(&mut self) {
        while let Ok(event) = self.receiver.try_recv() {
            match event {
                TaskEvent::Opened(setup, Purpose::Show) => self.open(*setup),
                TaskEvent::Opened(other, Purpose::Compare) => {
                    match self.session.setup.compared_with(&other) {
                        Ok(setup) => self.open(setup),
                        Err(error) => self.fail(error),
                    }
                }
                TaskEvent::Message(message) => self.session.message = Some(message),
                TaskEvent::Benchmarked(result) => self.benchmark.results.push(result),
            }
        }
        self.with_run(|run| run.live_mut().map_or(Ok(()), Live::poll));
    }

    /// Makes as many pictures as the session has sides.
    pub fn prepare_pictures(&mut self) -> Result<()> {
        let (count, is_shared) = (
            self.session.sides().len(),
            self.session.compute_device.is_none(),
        );
        self.pictures.truncate(count);
        while self.pictures.len() < count {
            (self.pictures).push(Picture::new(&self.gpu, &self.device, is_shared)?);
        }
        Ok(())
    }

    /// Whether the next frame would be the same as this one.
    pub fn is_at_rest(&self) -> bool {
        !self.is_playing()
            && self.run.as_ref().is_none_or(Playback::is_idle)
            && self.pictures.iter().all(Picture::is_idle)
            && !self.capture.is_busy()
            && self.export.is_none()
    }

    /// Of the first picture.
    pub fn projection(&self) -> Option<Projection<'_>> {
        Some(Projection {
            rect: self.pointer.picture,
            appearance: &self.session.appearance,
            run: self.run.as_ref()?,
        })
    }

    pub fn live(&self) -> Option<&Live> {
        self.run.as_ref()?.live()
    }

    pub fn live_mut(&mut self) -> Option<&mut Live> {
        self.run.as_mut()?.live_mut()
    }

    pub fn device_name(&self) -> &str {
        match self.device.info().name.as_str() {
            // A browser need not reveal it.
            "" => "this browser's GPU",
            name => name,
        }
    }

    /// Whether the run has ended, has failed or never started.
    pub fn has_stopped(&self) -> bool {
        self.run.as_ref().is_none_or(Playback::has_stopped)
    }

    pub fn is_playing(&self) -> bool {
        self.session.playing && !self.has_stopped() && !self.benchmark.is_running()
    }

    /// At the end, it plays the run again, with its edits at their own steps.
    pub fn toggle_playing(&mut self) {
        // Pausing also gives up a long way to a step.
        let was_seeking = self.live_mut().is_some_and(Live::give_up_goal);
        self.session.playing = !self.is_playing() && !was_seeking;
        match &mut self.run {
            Some(run) if run.live().is_some_and(|live| live.is_broken) => self.reset(),
            Some(run) if run.has_stopped() => run.seek(0),
            Some(_) => {}
            None => self.reset(),
        }
    }

    /// Pauses at a step or a frame.
    pub fn seek(&mut self, position: u64) {
        self.session.playing = false;
        self.run.iter_mut().for_each(|run| run.seek(position));
    }

    /// The last step that the time slider offers, or the last frame.
    pub fn last_position(&self) -> u64 {
        let last_edit = self
            .session
            .setup
            .settings
            .edits
            .last()
            .map_or(0, |edit| edit.step);
        self.run.as_ref().map_or(0, |run| match &run.source {
            Source::Live(live) => live.furthest.max(last_edit).max(run.position()),
            Source::Stored(review) => review.last_frame() as u64,
        })
    }

    /// Forwards or back, by a frame of results or a twentieth of a run.
    pub fn skip(&mut self, direction: i64) {
        let last = self.last_position();
        let stride = if self.live().is_some() {
            last.div_ceil(20)
        } else {
            1
        };
        let position = self.run.as_ref().map_or(0, Playback::position);
        self.seek(
            position
                .saturating_add_signed(direction * stride as i64)
                .min(last),
        );
    }

    pub fn step(&mut self) {
        if let Some(run) = self.run.as_ref().filter(|run| !run.has_stopped()) {
            self.seek(run.position() + 1);
        }
    }

    pub fn start_benchmark(&mut self) {
        self.dialog = Some(Dialog::Benchmark);
        self.benchmark.start(&self.device, &self.events);
    }

    pub fn tell(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(text) => self.session.message = Some(Message::Notice(text)),
            Err(error) => self.fail(error),
        }
    }

    pub fn fail(&mut self, error: Error) {
        self.session.message = Some(Message::Error(error.to_string()));
        self.failure = Some(error);
    }

    /// An error stops the run, and is shown.
    pub fn with_run(&mut self, action: impl FnOnce(&mut Playback) -> Result<()>) {
        if let Some(run) = &mut self.run
            && let Err(error) = action(run)
        {
            match run.live_mut() {
                Some(live) => live.is_broken = true,
                None => self.session.playing = false,
            }
            self.fail(error);
        }
    }

    /// Submits the steps of one frame, and requests the readback that the next frame will show.
    pub fn advance(&mut self, frame_seconds: f64) {
        self.follow_settings();
        self.go_on_exporting();
        let Some(query) = self.query() else { return };
        let (is_playing, session) = (self.is_playing(), &self.session);
        let (rate, speed, stop_at) = (session.steps_per_second(), session.speed, session.stop_at);
        let is_held = self.export.is_some();
        let is_drawn = self.pictures.iter().all(Picture::is_idle);
        let has_tracers = session.appearance.tracers;
        self.with_run(|run| {
            match &mut run.source {
                _ if is_held => {}
                Source::Live(live) => {
                    live.play(frame_seconds, is_playing.then_some(rate), stop_at)?
                }
                Source::Stored(review) if is_playing && is_drawn => {
                    review.play(frame_seconds, 2f64.powi(speed))
                }
                Source::Stored(_) => {}
            }
            run.read_back(query, is_playing)?;
            if has_tracers {
                run.drift();
            }
            Ok(())
        });
        if (self.run.as_ref().zip(stop_at)).is_some_and(|(run, last)| run.step() >= last) {
            (self.session.playing, self.session.stop_at) = (false, None);
            self.live_mut().map(Live::give_up_goal);
        }
    }

    fn query(&self) -> Option<Query> {
        let (view, appearance) = (self.projection()?, &self.session.appearance);
        let has_flow = (appearance.tracers || appearance.arrows) && self.session.can_show_flow();
        let cells = view.run.cells;
        Some(Query {
            cells,
            quantity: appearance.quantity,
            sides: self.session.sides(),
            line: appearance.line_or_middle(),
            probe: self.pointer.place,
            flow: has_flow
                .then(|| SampleGrid::covering(cells, view.visible(), Vec2::splat(FLOW_SIDE))),
        })
    }
}
