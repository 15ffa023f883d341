//! A deck's run: its solver, its log and its frames.

mod log_file;
mod report;
mod series;
mod tables;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use marsilea_io::atomic::{Output, cannot_write};
use marsilea_io::checkpoint::{CheckpointBuilder, Reader};
use marsilea_io::results::{Claim, Input};
use serde::{Deserialize, Serialize};

use self::log_file::LogFile;
use self::report::why_not_passed;
use self::series::Series;
use self::tables::Tables;
use super::context::Context;
use super::event::{Event, Goal, Progress, Totals};
use super::settings::Settings;
use super::summary::Ending;
use crate::grid::{Mode, precision_of};
use crate::hydro::frames::{Frames, Target};
use crate::hydro::log::{Log, Profile, Transcript};
use crate::hydro::test_problem::Verdict;
use crate::hydro::{Arithmetic, Deck, Options, Solver, Walls, picture};
use crate::{Device, Error, Precision, Result};

pub(super) struct HydroRun {
    pub solver: Solver,
    pub deck: Deck,
    log: Log<LogFile>,
    /// For messages.
    log_path: PathBuf,
    /// Whether a file, a stream or a checkpoint takes the log. If not, no time is spent on it.
    is_logged: bool,
    pub frames: Frames,
    series: Vec<Series>,
    image: Option<Output>,
    tables: Tables,
    /// Before the checkpoint that the run went on from.
    earlier_profile: Profile,
}

/// A run's outputs, open or claimed.
struct Outputs {
    log: LogFile,
    log_path: PathBuf,
    image: Option<Output>,
    tables: Tables,
    series: Vec<Series>,
}

/// The options that a checkpoint records.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Choices {
    pub walls: Walls,
    pub arithmetic: Arithmetic,
}

impl Choices {
    pub fn of(checkpoint: &Reader) -> Result<Self> {
        checkpoint.state("options")
    }
}

/// What tells a deck's frames and checkpoints from those of another.
pub(super) fn input_of(deck: &Deck) -> Result<Input> {
    Input::new(&deck.name, deck.file.as_deref(), &deck.text, &[])
}

impl HydroRun {
    /// Claims every output, and only then asks `choose` for the device.
    pub fn start(
        deck: &Deck,
        settings: &Settings,
        choose: impl FnOnce(Option<&Reader>) -> Result<(Device, Options)>,
    ) -> Result<(Self, Context)> {
        if settings.movie.is_some() {
            return Err(Error::Usage("only a scenario has a `movie`".to_owned()));
        }
        let mut context = Context::new(settings, deck.identity());
        if let Some(file) = &deck.file {
            context.paths.protect(file, "the deck");
        }
        let resumed = context.open_checkpoints(|| input_of(deck))?;
        let log = match &settings.out {
            Some(path) => LogFile::File(context.paths.file("--out", path, "the log")?),
            None => LogFile::None,
        };
        let image = (context.paths).picture("--image", settings.image.as_deref(), "PNG")?;
        let tables = Tables::open(deck, &mut context)?;
        let first_step = resumed.as_ref().map_or(0, |reader| reader.header.step);
        let last_step = settings.last_step().max(first_step);
        let series = (series::targets(deck, settings)?.into_iter())
            .map(|target| Series::claim(target, deck, last_step, &context))
            .collect::<Result<_>>()?;

        let (device, options) = choose(resumed.as_ref())?;
        let outputs = Outputs {
            log,
            log_path: settings.out.clone().unwrap_or_else(|| "the log".into()),
            image,
            tables,
            series,
        };
        let run = Self::begin(&device, deck, &options, outputs, resumed, &mut context)?;
        Ok((run, context))
    }

    /// With a log that goes to a stream, and frames that replace earlier ones as they come.
    pub fn start_streamed(
        device: &Device,
        deck: &Deck,
        options: &Options,
        (log, log_path): (Box<dyn Write + Send>, &Path),
        frames: Vec<Target>,
    ) -> Result<(Self, Context)> {
        let mut context = Context::new(&Settings::default(), deck.identity());
        let unclaimed = |target| Series {
            target,
            claim: None,
        };
        let outputs = Outputs {
            log: LogFile::Stream(log),
            log_path: log_path.to_owned(),
            image: None,
            tables: Tables::default(),
            series: frames.into_iter().map(unclaimed).collect(),
        };
        let run = Self::begin(device, deck, options, outputs, None, &mut context)?;
        Ok((run, context))
    }

    /// Sets up the solver, from a checkpoint if there is one, and begins the log and the frames.
    fn begin(
        device: &Device,
        deck: &Deck,
        options: &Options,
        outputs: Outputs,
        mut resumed: Option<Reader>,
        context: &mut Context,
    ) -> Result<Self> {
        let mut options = options.clone();
        options.probes |= outputs.tables.has_probes();
        if let Some(reader) = &resumed {
            options.precision = precision_of(reader.header.precision);
            options.walls = Choices::of(reader)?.walls;
        }
        if options.precision == Precision::F32
            && let Some((name, scale)) = deck.problem.scale_beyond_f32()
        {
            context.warn(format!(
                "f32 cannot square this deck's {name}, {scale:.0e}, so the run may be wrong or \
                 break down; use f64, or other units"
            ));
        }
        let has_checkpoints = context.checkpoints.is_some();
        let is_logged = has_checkpoints || !matches!(outputs.log, LogFile::None);
        let transcript = Transcript::new(outputs.log, has_checkpoints)?;
        let mut solver = Solver::start(device, deck, &options)?;
        if is_logged || context.settings.has_files() {
            solver.settle()?;
        }
        if let Some(reader) = &mut resumed {
            solver.restore(reader)?;
        }
        let mut run = Self {
            log: Log::new(transcript, deck, solver.latest()),
            log_path: outputs.log_path,
            is_logged,
            frames: Frames::open(&[], deck, options.precision, None)?,
            series: outputs.series,
            image: outputs.image,
            tables: outputs.tables,
            earlier_profile: Profile::default(),
            deck: deck.clone(),
            solver,
        };
        run.begin_log(resumed.as_mut())?;
        (resumed.as_mut()).map_or(Ok(()), |reader| run.tables.restore(reader))?;
        run.tables
            .follow(&mut run.solver, deck, resumed.is_none())?;
        (run.begin_frames(resumed.as_mut()))
            .inspect_err(|_| run.claims().for_each(Claim::cancel))?;
        let notes = run.series.iter().filter_map(Series::rerun_note);
        context.events.extend(notes.map(Event::Note));
        context.begin(run.progress(&context.settings), resumed)?;
        Ok(run)
    }

    fn begin_log(&mut self, resumed: Option<&mut Reader>) -> Result<()> {
        let (info, options) = (self.solver.device.info(), &self.solver.options);
        let mut written = Ok(());
        if let Some(reader) = resumed {
            self.log.restore(reader, &self.log_path)?;
            self.earlier_profile = reader.state("profile").unwrap_or_default();
            let arithmetic = Choices::of(reader)?.arithmetic;
            if reader.header.device != info.label() || arithmetic != options.arithmetic {
                written = self.log.moved(info, options);
            }
        } else if self.is_logged {
            written = self.log.begin(&self.deck, info, options);
        }
        self.checked(written)
    }

    fn begin_frames(&mut self, resumed: Option<&mut Reader>) -> Result<()> {
        self.claims().try_for_each(Claim::begin)?;
        let targets: Vec<_> = self.series.iter().map(Series::working_target).collect();
        self.frames = Frames::open(&targets, &self.deck, self.solver.options.precision, resumed)?;
        self.frames.offer(&self.solver, false)?;
        self.frames.seconds = 0.0;
        Ok(())
    }

    pub fn progress(&self, settings: &Settings) -> Progress {
        let (problem, latest) = (&self.deck.problem, self.solver.latest());
        let end = Goal {
            step: problem.end_step.min(settings.last_step()),
            time: problem.end_time,
        };
        end.progress(
            latest.number,
            latest.time,
            latest.dt,
            Totals::Hydro(latest.summary),
        )
    }

    /// Logs the next batch on the way to `goal`. False if there is none to take.
    pub fn take_batch(&mut self, goal: Goal, mode: Mode, context: &mut Context) -> Result<bool> {
        let before = self.solver.latest();
        let frame = self.frames.next_stop(before.number);
        let mut stop = frame.min(goal.step);
        if goal.time.is_finite() && !self.deck.problem.physics.exact_end {
            // The device knows no time to stop at but the deck's end, so it goes a step at a time.
            stop = stop.min(before.number + u64::from(before.time < goal.time));
        }
        let steps = (self.solver.next_batch_until(stop, goal.time, mode))
            .map_err(|error| self.logged(error))?;
        let repeated = steps.partition_point(|step| step.number == before.number);
        if self.is_logged {
            let written = self.log.batch(&steps[repeated..], context.seconds());
            self.checked(written)?;
        }
        if steps.is_empty() {
            return Ok(false);
        }
        let progress = self.progress(&context.settings);
        let is_output_time = progress.step > before.number && self.solver.is_at_output_time();
        self.tables
            .follow(&mut self.solver, &self.deck, is_output_time)?;
        let is_frame = progress.step == frame || is_output_time;
        if is_frame {
            self.frames.offer(&self.solver, false)?;
        }
        context.report(progress, is_frame);
        Ok(true)
    }

    /// No batch may be in flight.
    pub fn save(&mut self, builder: &mut CheckpointBuilder) -> Result<()> {
        let (walls, arithmetic) = (self.solver.options.walls, self.solver.options.arithmetic);
        builder.add_state("options", &Choices { walls, arithmetic });
        if self.solver.options.profile {
            builder.add_state("profile", &self.profile());
        }
        self.solver.save(builder)?;
        self.log.save(builder)?;
        self.tables.save(builder);
        self.frames.save(builder)
    }

    /// Ends the log. Unless the run was interrupted, it also writes the last frame and the picture,
    /// and puts the frames in place.
    pub fn finish(&mut self, is_interrupted: bool, context: &mut Context) -> Result<Ending> {
        if !is_interrupted {
            self.frames.offer(&self.solver, true)?;
        }
        (self.solver.device.finish()).map_err(|error| self.logged(error))?;
        let mut timing = context.timing();
        let (seconds, finished) = (timing.seconds, self.solver.is_finished());
        let energy = self.solver.latest().summary.kinetic_energy;
        let test = Verdict::new(self.deck.reporting.test_problem, energy).filter(|_| finished);
        let mut logged = self.log.end(finished, test, seconds);
        if self.solver.options.profile {
            logged = logged.and_then(|()| self.log.profile(&self.profile(), seconds));
        }
        self.checked(logged)?;
        let files = self.frames.finish()?;
        self.commit_log()?;
        if let Some(image) = self.image.take().filter(|_| !is_interrupted) {
            picture::density(&self.solver, &self.deck)?.save_png(image)?;
        }

        if !is_interrupted {
            self.tables.follow(&mut self.solver, &self.deck, true)?;
            self.tables.commit(&self.solver, &self.deck)?;
        }
        let errors = self.errors()?;

        // Until here the run may fail, and earlier frames are as they were.
        let files = Some(&files).filter(|_| !is_interrupted);
        let (frames, committed) = series::commit(std::mem::take(&mut self.series), files);
        let Settings {
            out,
            image,
            probes,
            line_outs,
            ..
        } = context.settings.clone();
        let last = [image, probes, line_outs]
            .into_iter()
            .flatten()
            .filter(|_| !is_interrupted);
        let written = out.into_iter().chain(frames).chain(last).collect();
        if let Some(reason) = test.and_then(|test| why_not_passed(test, &self.solver.options)) {
            context.note(reason);
        }
        timing.end_writing();
        Ok(Ending {
            summary: self.summary(timing, test, errors, written),
            failure: committed.err(),
        })
    }

    pub fn commit_log(&mut self) -> Result<()> {
        self.log.destination().commit()
    }

    fn claims(&mut self) -> impl Iterator<Item = &mut Claim> {
        self.series.iter_mut().filter_map(|it| it.claim.as_mut())
    }

    fn profile(&self) -> Profile {
        (self.earlier_profile).plus(&self.solver.profile, self.frames.seconds)
    }

    /// Ends the log with a failure of the solver.
    fn logged(&mut self, error: Error) -> Error {
        // If the log cannot take it either, the solver's error is still the one to tell.
        _ = self.log.error(&error.to_string());
        error
    }

    fn checked(&self, written: io::Result<()>) -> Result<()> {
        written.map_err(|source| cannot_write(&self.log_path, source))
    }
}
