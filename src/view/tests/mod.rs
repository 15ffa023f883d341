//! The interface, driven as a user drives it.

mod access;
mod editing;
mod gas;
mod sharing;
mod stored;
mod water;

use eframe::egui::{
    Color32, ColorImage, Event, Key, Modifiers, PointerButton, Pos2, TexturesDelta, Vec2, vec2,
};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, TestRenderer};
use marsilea_device::testing::skip;
use marsilea_device::{Backend, Request};
use marsilea_kernels::shared::view::Sample;

use super::app::frame;
use super::app::offscreen::Painter;
use super::charts::{self, Chart};
use super::events::{Message, Purpose};
use super::model::SampleGrid;
use super::playback::{Live, Playback};
use super::readback::SampleBuffer;
use super::session::Session;
use super::setup::Setup;
use super::state::State;

const DESKTOP: Vec2 = vec2(1240.0, 900.0);
const PHONE: Vec2 = vec2(360.0, 640.0);

/// The user in an `Option<User>`. Without one, since no device can draw, the test ends.
macro_rules! or_skip {
    ($user:expr) => {
        match $user {
            Some(user) => user,
            None => return,
        }
    };
}
use or_skip;

/// For `Session::compute_device`: the device that draws, and another, whose samples are uploaded.
fn compute_devices() -> [Option<Request>; 2] {
    [None, Some(Request::default().on(Some(Backend::Cpu)))]
}

fn example(name: &str) -> Session {
    Session::new(Setup::built_in(name).unwrap())
}

struct User {
    harness: Harness<'static, Option<State>>,
    painter: Painter,
}

impl TestRenderer for Painter {
    fn handle_delta(&mut self, delta: &mut TexturesDelta) {
        self.update_textures(delta);
    }
}

impl User {
    /// The session is paused at its start. `None` if no device can draw.
    fn new(mut session: Session, size: Vec2) -> Option<Self> {
        let painter = Painter::new(None)
            .map_err(|error| skip(&error.to_string()))
            .ok()?;
        session.playing = false;
        let gpu = painter.gpu.clone();
        let show = move |ui: &mut eframe::egui::Ui, state: &mut Option<State>| {
            let start = || frame::start(ui.ctx(), &gpu, session.clone()).unwrap();
            frame::show(state.get_or_insert_with(start), ui);
        };
        let builder = Harness::builder().with_size(size).with_step_dt(0.05);
        let harness = builder.renderer(painter.clone()).build_ui_state(show, None);
        let mut user = Self { harness, painter };
        user.wait();
        Some(user)
    }

    fn of(name: &str) -> Option<Self> {
        Self::new(example(name), DESKTOP)
    }

    fn state(&mut self) -> &mut State {
        self.harness.state_mut().as_mut().unwrap()
    }

    fn run(&mut self) -> &mut Playback {
        self.state().run.as_mut().unwrap()
    }

    fn live(&mut self) -> &mut Live {
        self.state().live_mut().unwrap()
    }

    fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.wait();
    }

    fn undo(&mut self) {
        (self.harness).key_press_modifiers(Modifiers::COMMAND, Key::Z);
        self.wait();
    }

    /// Types a value into a slider of "Change while it runs".
    fn set(&mut self, label: &str, value: &str) {
        let field = |user: &Self| {
            let found =
                (user.harness).query_by_role_and_label(eframe::egui::Role::SpinButton, label);
            found.map(|field| field.focus())
        };
        if field(self).is_none() {
            self.click("Change while it runs");
            field(self).unwrap();
        }
        self.wait();
        (self.harness).key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(value.to_owned()));
        self.press(Key::Enter);
    }

    fn seek(&mut self, position: u64) {
        self.state().seek(position);
        self.wait();
    }

    fn chart(&mut self, key: &str) -> Chart {
        let state = self.state();
        let all = charts::all(&state.session, state.run.as_ref().unwrap(), true);
        all.into_iter().find(|chart| chart.key == key).unwrap()
    }

    fn drop_files(&mut self, paths: &[std::path::PathBuf]) {
        let before = self.state().session.setup.subject.clone();
        self.state().session.message = None;
        for path in paths {
            let file = std::sync::Arc::new(Dropped(path.clone()));
            self.harness.input_mut().dropped_files.push(file);
        }
        self.frames_until(|it| it.session.setup.subject != before || it.session.message.is_some());
        self.wait();
    }

    fn error(&mut self) -> Option<String> {
        match &self.state().session.message {
            Some(Message::Error(text)) => Some(text.clone()),
            _ => None,
        }
    }

    fn frames_until(&mut self, is_done: impl Fn(&State) -> bool) {
        for _ in 0..20_000 {
            self.harness.step();
            self.state().device.finish().unwrap();
            if is_done(self.state()) {
                return;
            }
        }
        panic!("it never happened; {:?}", self.error());
    }

    /// Until the application has nothing more to do, and the interface has stopped moving.
    fn wait(&mut self) {
        (0..4).for_each(|_| self.frames_until(State::is_at_rest));
    }

    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.wait();
    }

    fn play_until(&mut self, step: u64) {
        self.state().session.stop_at = Some(step);
        self.click("Play");
    }

    fn position_of(&mut self, place: Vec2) -> Pos2 {
        self.state()
            .projection()
            .unwrap()
            .position_of(place)
            .unwrap()
    }

    /// Presses at the first place, moves through the others and lets go.
    fn drag(&mut self, places: &[Vec2]) {
        let positions: Vec<Pos2> = places.iter().map(|&at| self.position_of(at)).collect();
        let button = |pos, pressed| Event::PointerButton {
            pos,
            pressed,
            button: PointerButton::Primary,
            modifiers: Default::default(),
        };
        self.harness.hover_at(positions[0]);
        self.harness.event(button(positions[0], true));
        positions.iter().for_each(|&at| self.harness.hover_at(at));
        let last = positions[positions.len() - 1];
        self.harness.event(button(last, false));
        self.wait();
    }

    /// The quantity on show, as the pointer reads it.
    fn value_at(&mut self, place: Vec2) -> f32 {
        let position = self.position_of(place);
        self.harness.hover_at(position);
        self.wait();
        self.run().readback.as_ref().unwrap().sides[0]
            .probe
            .unwrap()
            .value
    }

    /// A sample of each cell that has data.
    fn sample_all(&mut self, quantity: u32) -> Vec<Sample> {
        let mut samples = SampleBuffer::new(&self.state().device).unwrap();
        let whole = SampleGrid::whole(self.state().session.setup.settings.cells, f32::MAX);
        let mut read = self
            .run()
            .sample(&[whole.of(quantity)], &mut samples)
            .unwrap();
        while !read.is_ready().unwrap() {
            std::thread::yield_now();
        }
        let mut all = read.take().unwrap();
        all.retain(|sample| sample.depth >= 0.0);
        all
    }

    fn values(&mut self, quantity: u32) -> Vec<f32> {
        self.sample_all(quantity)
            .iter()
            .map(|it| it.value)
            .collect()
    }

    fn saved_files(&mut self) -> Vec<(String, Vec<u8>)> {
        let settings = self.state().session.setup.settings.clone();
        let model = self.state().session.setup.model().unwrap();
        model.files("saved", &settings).unwrap()
    }

    fn screenshot(&mut self) -> ColorImage {
        self.harness.event(Event::PointerGone);
        self.wait();
        let size = self.harness.ctx.content_rect().size();
        let target = self.painter.target([size.x as u32, size.y as u32]);
        self.painter.paint(
            &self.harness.ctx,
            self.harness.output().shapes.clone(),
            &target,
        );
        self.painter.read(&target).unwrap()
    }

    fn colour_at(&mut self, place: Vec2) -> Color32 {
        let position = self.position_of(place);
        self.screenshot()[(position.x as usize, position.y as usize)]
    }
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl eframe::egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[track_caller]
fn assert_near(value: impl Into<f64>, expected: f64, tolerance: f64) {
    let value = value.into();
    assert!(
        (value / expected - 1.0).abs() <= tolerance,
        "{value} is not {expected}"
    );
}
