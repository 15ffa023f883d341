//! `marsilea water`.

use std::path::{Path, PathBuf};
use std::thread::Scope;
use std::time::Instant;

use clap::{Args, value_parser};
use marsilea_io::raster::is_raster;
use marsilea_io::text::rounded;

use super::device_options::DeviceOptions;
use super::examples::{self, SCENARIOS};
use super::opening::Opening;
use super::running::{self, LongRunOptions};
use super::{Status, console, events};
use crate::run::{Run, Settings};
use crate::water::scenario::Description;
use crate::water::{Options, Scenario, Study};
use crate::{Error, Precision, Result};

#[derive(Args)]
pub(super) struct Arguments {
    /// A TOML file, or a name from `marsilea examples`
    #[arg(default_value = "dam-break")]
    scenario: PathBuf,

    /// The folder for the results [default: the scenario's name]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Replace results or a checkpoint of another input, and files that marsilea did not write
    #[arg(long)]
    overwrite: bool,

    /// Draw the water as it is at the end
    #[arg(long, value_name = "FILE.png")]
    image: Option<PathBuf>,

    /// Film the whole run
    #[arg(long, value_name = "FILE.gif")]
    movie: Option<PathBuf>,

    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,

    /// Cut the grid into this many bands of rows [default: as few as fit the device's buffers]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    slabs: Option<u32>,

    /// Run only some of the scenario's events: those with a value, as in aep=1pc, or one by name
    #[arg(long, value_name = "KEY=VALUE")]
    event: Vec<String>,

    /// Run events one after another, each as a single run would be, and not one on each GPU
    #[arg(long)]
    one_at_a_time: bool,

    #[command(flatten)]
    long_run: LongRunOptions,

    #[command(flatten)]
    device: DeviceOptions,
}

pub(super) fn run<'scope>(
    arguments: &Arguments,
    scope: &'scope Scope<'scope, '_>,
) -> Result<Status> {
    let began = Some(Instant::now());
    // Only a file can name rasters, which take time to read, and a checkpoint sets the precision.
    let opens_early = arguments.scenario.is_file() && arguments.long_run.is_fresh();
    let request = opens_early.then(|| arguments.device.request(Precision::F32));
    let opening = Opening::begin(scope, request);
    let study = load_study(&arguments.scenario, &arguments.event)?;
    let stem = match &study {
        Study::Single(scenario) => scenario.stem(),
        Study::Events(events) => events.stem(),
    };
    let settings = Settings {
        out: Some((arguments.out.clone()).unwrap_or_else(|| stem.into())),
        image: arguments.image.clone(),
        movie: arguments.movie.clone(),
        overwrite: arguments.overwrite,
        reserves_stdout: arguments.json,
        began,
        ..arguments.long_run.settings()?
    };
    let options = |precision| Options {
        precision,
        slabs: arguments.slabs,
        ..Options::default()
    };
    let scenario = match study {
        Study::Single(scenario) => scenario,
        Study::Events(set) => {
            let request = arguments.device.request(Precision::F32);
            let choices = events::Choices {
                options: options(request.precision),
                request,
                settings,
                one_at_a_time: arguments.one_at_a_time,
            };
            return events::run(&set, &choices, opening);
        }
    };
    let run = Run::water_with(&scenario, &settings, |resumed| {
        let request = (arguments.device.preferences()).request(Precision::F32, resumed)?;
        let (device, precision) = (opening.finish(&request)?, request.precision);
        device.leave_open();
        let (name, outline) = (&scenario.name, outline(&scenario));
        console::tell(format!("Scenario: {name}, {outline}, {precision}"));
        for nest in scenario.nests() {
            console::tell(format!("Nest: {}", nest_outline(nest)));
        }
        for series in &scenario.series {
            console::tell(format!("Series: {series}"));
        }
        Ok((device, options(precision)))
    })?;
    running::follow(run, arguments.json)
}

/// Whether a path is meant as a scenario, when it could be a deck.
pub(super) fn is_scenario(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("toml"))
        || matches!(examples::built_in(path, &SCENARIOS), Ok(Some(_)))
}

/// Reads a file or a built-in scenario. A file wins over a built-in one of the same name.
pub fn read(path: &Path) -> Result<Study> {
    Ok(match examples::built_in(path, &SCENARIOS)? {
        Some(example) => Study::Single(Scenario::parse(example.name, example.text)?.into()),
        None if path.is_file() && is_raster(path) => {
            let name = path.to_string_lossy();
            let text = Description::for_terrain(&name).to_toml();
            let cause = format!(
                "this is a raster, not a scenario. To rain on it for an hour, save the following \
                 as flood.toml and run that.\n\n{}",
                text.trim_end()
            );
            return Err(Error::input(name, None, cause));
        }
        None => Study::read(path)?,
    })
}

/// As `read`, and tells its warnings. Of events, it keeps those `chosen`.
pub(super) fn load_study(path: &Path, chosen: &[String]) -> Result<Study> {
    let mut study = read(path)?;
    match &mut study {
        Study::Events(events) => events.select(chosen)?,
        Study::Single(scenario) if chosen.is_empty() => console::warn(scenario.warnings()),
        Study::Single(scenario) => {
            let cause = "it has no `[events]` for `--event` to choose from";
            return Err(Error::input(&scenario.name, None, cause));
        }
    }
    Ok(study)
}

/// A nest's name, cells and parent.
pub(super) fn nest_outline(nest: &Scenario) -> String {
    let ([nx, ny], [dx, dy]) = (nest.cells(), nest.cell_size().map(|d| rounded(d, 4)));
    let parent = nest
        .problem
        .nesting
        .as_ref()
        .and_then(|it| it.parent.as_deref());
    let (name, parent) = (nest.problem.nest_name(), parent.unwrap_or("the main grid"));
    format!("{name}, {nx} x {ny} cells of {dx} x {dy} m, in {parent}")
}

/// Its grid and scheme, in a few words.
pub(super) fn outline(scenario: &Scenario) -> String {
    let ([nx, ny], [dx, dy]) = (
        scenario.cells(),
        scenario.cell_size().map(|d| rounded(d, 4)),
    );
    format!(
        "{nx} x {ny} cells of {dx} x {dy} m, {} scheme",
        scenario.scheme()
    )
}
