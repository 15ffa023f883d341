//! `marsilea hydro`.

mod solving;

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;

use super::running::{self, LongRunOptions};
use super::{Status, console, device_options, examples, water};
use crate::hydro::Deck;
use crate::run::{Run, Settings};
use crate::{Error, Result};
pub(super) use solving::Solving;

#[derive(Args)]
pub(super) struct Arguments {
    /// A file, or a name from `marsilea examples` [default: ./clover.in if it exists, or bm_short]
    deck: Option<PathBuf>,

    /// Where to write the log
    #[arg(long, value_name = "FILE", default_value = "clover.out")]
    out: PathBuf,

    /// Draw the final density
    #[arg(long, value_name = "FILE.png")]
    image: Option<PathBuf>,

    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,

    /// Write the fields, as NetCDF, as a series of VTK images, or as the last of those
    #[arg(long, value_name = "FILE.nc|FILE.pvd|FILE.vti")]
    fields: Option<PathBuf>,

    /// The steps between their frames, besides the first and last [default: `visit_frequency`]
    #[arg(long, value_name = "STEPS", requires = "fields")]
    fields_every: Option<u64>,

    /// Write what the deck's probes read after every step
    #[arg(long, value_name = "FILE.csv")]
    probes: Option<PathBuf>,

    /// Write the deck's line-outs, at the start, at its output times and at the end
    #[arg(long, value_name = "FILE.csv")]
    line_outs: Option<PathBuf>,

    /// Replace frames or a checkpoint of another input, and files that marsilea did not write
    #[arg(long)]
    overwrite: bool,

    #[command(flatten)]
    solving: Solving,

    #[command(flatten)]
    long_run: LongRunOptions,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let began = Some(Instant::now());
    let deck = load(arguments.deck.as_deref())?;
    console::warn(deck.warnings());
    let settings = Settings {
        out: Some(arguments.out.clone()),
        image: arguments.image.clone(),
        fields: arguments.fields.clone(),
        fields_every: arguments.fields_every,
        probes: arguments.probes.clone(),
        line_outs: arguments.line_outs.clone(),
        overwrite: arguments.overwrite,
        reserves_stdout: arguments.json,
        began,
        ..arguments.long_run.settings()?
    };
    let run = Run::hydro_with(&deck, &settings, |resumed| {
        let solving = &arguments.solving;
        let device = device_options::open(&solving.request(resumed)?)?;
        let (device, options) = solving.for_deck(device, &deck, resumed)?;
        device.leave_open();
        let [nx, ny] = deck.cells();
        console::tell(format!(
            "Deck:   {}, {nx} x {ny} cells, {}, {} arithmetic, {} walls",
            deck.name, options.precision, options.arithmetic, options.walls
        ));
        if deck.problem.physics.is_general {
            console::tell(format!("Gas:    {}", deck.problem.physics.describe()));
        }
        Ok((device, options))
    })?;
    running::follow(run, arguments.json)
}

/// Reads a file or a built-in deck. A file wins over a built-in deck of the same name.
pub fn load(named: Option<&Path>) -> Result<Deck> {
    let usual = Path::new("clover.in");
    let path = match named {
        Some(path) => path,
        None if usual.symlink_metadata().is_ok() => usual,
        None => Path::new("bm_short"),
    };
    match examples::built_in(path, &examples::DECKS)? {
        Some(example) => Deck::parse(example.name, example.text),
        None => Deck::read(path).map_err(|error| {
            if !water::is_scenario(path) {
                return error;
            }
            let cause = "this is no deck; a scenario is for `marsilea water`";
            Error::input(path.display().to_string(), None, cause)
        }),
    }
}
