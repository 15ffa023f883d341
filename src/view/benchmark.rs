//! The Benchmark dialog's task: it runs and times cases with known answers, and checks the results.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use eframe::egui::vec2;
use marsilea_base::lock;
use marsilea_kernels::shared::view::{DEPTH, DISCHARGE_X, DISCHARGE_Y};
use web_time::Instant;

use super::events::{CaseResult, EventSender, Message, TaskEvent};
use super::model::water::start_scenario;
use super::model::{Part, SampleGrid, Settings};
use super::platform;
use super::readback::SampleBuffer;
use crate::check::water::flat::{FORCE_ANSWERS, ORACLE_TOLERANCE, oracle_case};
use crate::check::{Outcome, hydro};
use crate::hydro::{Deck, Options};
use crate::run::{Progress, Run};
use crate::water::problem::{Problem, Water};
use crate::water::{Map, Scenario, Scheme};
use crate::{Device, Error, Precision, Result};

/// So many seconds of work are kept queued, so that the device does not idle while a browser delivers
/// a read. With more the progress would not be seen, since drawing waits in the same queue.
const SECONDS_AHEAD: f64 = 1.0;
/// These are not timed. They tell how many steps make that much work.
const FIRST_STEPS: u64 = 4;

#[derive(Default)]
pub(super) struct Benchmark {
    pub results: Vec<CaseResult>,
    /// Cleared by the task when it ends, or by the application to end it.
    running: Arc<AtomicBool>,
    progress: Arc<Mutex<CaseProgress>>,
}

/// The case that is running, and the share of its steps that have been taken.
pub(super) type CaseProgress = (String, f32);

struct Task {
    device: Device,
    events: EventSender,
    running: Arc<AtomicBool>,
    progress: Arc<Mutex<CaseProgress>>,
}

impl Benchmark {
    pub fn progress(&self) -> Option<CaseProgress> {
        self.is_running().then(|| lock(&self.progress).clone())
    }

    pub fn is_running(&self) -> bool {
        self.running.load(Relaxed)
    }

    pub fn stop(&self) {
        self.running.store(false, Relaxed);
    }

    pub fn start(&mut self, device: &Device, events: &EventSender) {
        self.stop();
        (self.results, self.running) = (Vec::new(), Arc::new(true.into()));
        self.progress = Arc::default();
        let task = Task {
            progress: Arc::clone(&self.progress),
            device: device.clone(),
            events: events.clone(),
            running: Arc::clone(&self.running),
        };
        platform::spawn(move || async move {
            let outcome = task.run().await;
            if task.running.swap(false, Relaxed) {
                task.events.message(match outcome {
                    Ok(()) => Message::Notice("The benchmark has ended.".to_owned()),
                    Err(error) => Message::Error(error.to_string()),
                });
            }
        });
    }
}

impl Task {
    async fn run(&self) -> Result<()> {
        self.deck("circle_walls", false).await?;
        self.oracle().await?;
        self.deck("bm_short", true).await?;
        self.dam_break().await
    }

    async fn oracle(&self) -> Result<()> {
        let (problem, last) = oracle_case(FORCE_ANSWERS)?;
        let whole = SampleGrid::whole(problem.cells, f32::MAX);
        let parts = [DEPTH, DISCHARGE_X, DISCHARGE_Y].map(|code| whole.of(code));
        let (name, expected) = ("water/force/oracle", last.concat());
        let (values, _) = self.force(name, problem, &parts).await?;
        self.report(compare(name, &values, &expected, ORACLE_TOLERANCE), None);
        Ok(())
    }

    /// A straight dam between depths of 2 and 1 m. Stoker's solution gives the depth at its site.
    async fn dam_break(&self) -> Result<()> {
        const MIDDLE_DEPTH: f64 = 1.453_840_892;
        let (cells, steps) = ([2048; 2], 400);
        let problem = Problem {
            end_step: Some(steps),
            water: Water::Depth(Map::from_cells(
                move |i, _| if i < cells[0] / 2 { 2.0 } else { 1.0 },
            )),
            ..Problem::new(cells, [1.0; 2])
        };
        let dam = SampleGrid::line(cells, [vec2(0.5, 0.0), vec2(0.5, 1.0)], 64);
        let (depths, rate) = self.force("water/force", problem, &[dam.of(DEPTH)]).await?;
        let outcome = compare("water/force", &depths, &[MIDDLE_DEPTH; 64], 1e-3);
        self.report(outcome, Some(rate));
        Ok(())
    }

    /// Runs a problem to its end with FORCE, and gives some samples and the rate.
    async fn force(
        &self,
        name: &str,
        mut problem: Problem,
        parts: &[Part],
    ) -> Result<(Vec<f64>, f64)> {
        *lock(&self.progress) = (name.to_owned(), 0.0);
        problem.scheme = Scheme::Force;
        let cells = problem.cells;
        // A run that writes no files uses only the problem of its scenario.
        let mut scenario = Scenario::built_in("dam-break").expect("it is built in");
        scenario.problem = problem;
        let mut simulation = start_scenario(
            &self.device,
            scenario,
            Precision::F32,
            &Settings::default(),
            None,
        )?;
        let rate = self.time(&mut simulation.run, cells).await?;
        let mut read = SampleBuffer::new(&self.device)?.read(&simulation, parts)?;
        self.until(|| read.is_ready()).await?;
        let values = read.wait()?.into_iter().map(|sample| sample.value.into());
        Ok((values.collect(), rate))
    }

    /// Takes a run to its end, and returns its cell-steps a second.
    async fn time(&self, run: &mut Run, [nx, ny]: [u32; 2]) -> Result<f64> {
        self.until(|| poll(run).map(|()| run.is_idle())).await?;
        let start = Instant::now();
        run.submit(FIRST_STEPS)?;
        self.until(|| poll(run).map(|()| run.is_idle())).await?;
        let steps_per_second = FIRST_STEPS as f64 / start.elapsed().as_secs_f64();
        let ahead = (SECONDS_AHEAD * steps_per_second).clamp(2.0, 128.0) as u64;

        let (start, first) = (Instant::now(), run.progress().step);
        let mut submitted = first;
        self.until(|| {
            let Progress {
                step, steps_left, ..
            } = run.progress();
            lock(&self.progress).1 = step as f32 / (step as f32 + steps_left as f32).max(1.0);
            let goal = step + ahead;
            run.submit(goal - std::mem::replace(&mut submitted, goal))?;
            poll(run).map(|()| run.is_finished())
        })
        .await?;
        let work = f64::from(nx * ny) * (run.progress().step - first) as f64;
        Ok(work / start.elapsed().as_secs_f64())
    }

    async fn deck(&self, name: &str, is_timed: bool) -> Result<()> {
        let unknown = || Error::Usage(format!("no answer is known for `{name}` in f32"));
        *lock(&self.progress) = (format!("hydro/{name}"), 0.0);
        let deck = Deck::built_in(name).ok_or_else(unknown)?;
        let options = Options {
            precision: Precision::F32,
            ..Options::default()
        };
        let mut run = Run::hydro(&self.device, &deck, &options, &Default::default())?;
        self.until(|| poll(&mut run).map(|()| run.is_idle()))
            .await?;
        let latest = |run: &Run| run.as_hydro().expect("it is a deck's run").latest();
        let first = latest(&run);
        let rate = self.time(&mut run, deck.cells()).await?;
        let last = latest(&run);

        let answer = hydro::answers()?.remove(name).ok_or_else(unknown)?;
        let outcome = answer.judge(&format!("hydro/{name}"), &first, &last, &options);
        self.report(outcome.ok_or_else(unknown)?, is_timed.then_some(rate));
        Ok(())
    }

    fn report(&self, outcome: Outcome, cell_steps_per_second: Option<f64>) {
        self.events.send(TaskEvent::Benchmarked(CaseResult {
            outcome,
            cell_steps_per_second,
        }));
    }

    async fn until(&self, mut is_done: impl FnMut() -> Result<bool>) -> Result<()> {
        while !is_done()? {
            platform::pause().await;
            if !self.running.load(Relaxed) {
                return Err(Error::Usage("the benchmark was stopped".to_owned()));
            }
        }
        Ok(())
    }
}

/// Takes all the events that have arrived.
fn poll(run: &mut Run) -> Result<()> {
    while run.poll()?.is_some() {}
    Ok(())
}

/// Passes if the largest difference is within the tolerance.
fn compare(name: &str, values: &[f64], expected: &[f64], tolerance: f64) -> Outcome {
    let errors = std::iter::zip(values, expected).map(|(a, b)| (a - b).abs());
    let error = errors.max_by(f64::total_cmp).unwrap_or(f64::INFINITY);
    Outcome {
        name: name.to_owned(),
        passed: error <= tolerance,
        error,
        tolerance,
    }
}
