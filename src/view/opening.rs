//! From the files that a user has chosen to what is shown.

use std::io::Cursor;
use std::path::Path;

use marsilea_io::archive::unpack;
use marsilea_io::checkpoint::{Reader, starts_as_checkpoint};
use marsilea_io::raster::{Dataset, OpenOptions, is_raster};
use marsilea_io::text::{decode, quoted};

use super::model::water::{FileCache, Source};
use super::model::{File, Quantity};
use super::platform::Input;
use super::results::{self, FIELDS, Problem, SUMMARY, Shown};
use super::setup::Setup;
use crate::hydro::Deck;
use crate::water::Scenario;
use crate::water::scenario::Files;
use crate::{Error, Result};

/// As for a file in a browser.
const MOST_UNPACKED_BYTES: u64 = 1 << 29;
const TABLES: [&str; 5] = [
    SUMMARY,
    "report.html",
    "gauges.csv",
    "sections.csv",
    "structures.csv",
];

/// Of several files that come together, one of the earliest kind is opened.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FileKind {
    /// A NetCDF file of ours, or a `.pvd`.
    Frames,
    Checkpoint,
    Scenario,
    Deck,
    Archive,
    /// A mosaic comes with its tiles.
    Mosaic,
    /// Terrain, or a map of ours.
    Raster,
    Image,
    /// A table or the summary in a folder of results.
    Table,
    Other,
}

/// A second run's results among the files are opened too, for comparison.
pub(super) async fn open(inputs: &[Input]) -> Result<Setup> {
    let top = inputs.iter().map(Input::depth).min();
    let mut files = Vec::new();
    for input in inputs.iter().filter(|input| Some(input.depth()) == top) {
        files.push((kind_of(input).await?, input));
    }
    // In a folder of maps, the depth is what people look for first.
    files.sort_by_key(|(kind, input)| (*kind, input.file_name() != "max_depth.tif"));
    let &(kind, first) = (files.first())
        .ok_or_else(|| Error::Usage("There is no file in that folder.".to_owned()))?;
    if kind == FileKind::Checkpoint {
        let problem = files
            .iter()
            .find(|(kind, _)| matches!(kind, FileKind::Scenario | FileKind::Deck));
        return open_checkpoint(first, problem.copied(), inputs).await;
    }
    if kind == FileKind::Other && files.len() > 1 {
        let cause = "None of those files is a deck, a scenario, a DEM or one run's results.";
        return Err(Error::Usage(cause.to_owned()));
    }
    let setup = open_one(kind, first, inputs).await?;
    let is_another_run = |(other_kind, other): &&(FileKind, &Input)| {
        let is_alike = *other_kind == kind && (kind == FileKind::Frames || files.len() == 2);
        matches!(other_kind, FileKind::Frames | FileKind::Raster)
            && (is_alike || other.folder() != first.folder())
    };
    match files[1..]
        .iter()
        .find(is_another_run)
        .filter(|_| setup.results().is_some())
    {
        Some(&(kind, second)) => setup.compared_with(&open_one(kind, second, inputs).await?),
        None => Ok(setup),
    }
}

/// A deck, or a scenario or a DEM with the files that it needs.
pub(super) fn open_in_memory(files: Vec<File>) -> Result<Setup> {
    let kinds = files.iter().map(|(name, _)| (kind_by_name(name), name));
    let (kind, name) = kinds.min_by_key(|(kind, _)| *kind).unzip();
    let has_frames = files.iter().any(|(name, _)| name == FIELDS);
    let (name, cache) = (
        name.cloned().unwrap_or_default(),
        FileCache::new(Source::Memory(files)),
    );
    let is_terrain = || !has_frames && map_of_ours(&name, &cache).is_none();
    match kind {
        Some(FileKind::Mosaic | FileKind::Raster) if is_terrain() => {
            Setup::of_terrain(&name, cache)
        }
        Some(kind @ (FileKind::Scenario | FileKind::Deck)) => {
            Setup::of_problem(parse(kind, &name, &cache)?, cache)
        }
        _ => Err(Error::Usage(
            "It holds no deck, scenario or DEM; unpack it, and open what it has.".to_owned(),
        )),
    }
}

fn kind_by_name(name: &str) -> FileKind {
    let extension = Path::new(name)
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase();
    match extension.to_str().unwrap_or_default() {
        "toml" => FileKind::Scenario,
        "in" => FileKind::Deck,
        "pvd" => FileKind::Frames,
        "vti" => FileKind::Image,
        "zip" => FileKind::Archive,
        "vrt" => FileKind::Mosaic,
        "tif" | "tiff" | "asc" | "gz" | "nc" | "nc4" | "grd" | "xyz" => FileKind::Raster,
        _ if TABLES.contains(&name) => FileKind::Table,
        _ => FileKind::Other,
    }
}

async fn kind_of(input: &Input) -> Result<FileKind> {
    let name = input.file_name();
    Ok(match kind_by_name(&name) {
        _ if name == FIELDS => FileKind::Frames,
        FileKind::Raster
            if name.to_lowercase().ends_with(".nc")
                && results::netcdf_header(input).await?.is_some() =>
        {
            FileKind::Frames
        }
        FileKind::Other if starts_as_checkpoint(&input.start(16).await?) => FileKind::Checkpoint,
        // A folder of results has pictures, which are no terrain.
        FileKind::Other if !name.ends_with(".png") && input.path().is_some_and(is_raster) => {
            FileKind::Raster
        }
        kind => kind,
    })
}

async fn open_one(kind: FileKind, file: &Input, inputs: &[Input]) -> Result<Setup> {
    let name = file.file_name();
    let results = match kind {
        FileKind::Frames if name == FIELDS => results::open_folder(file).await?,
        FileKind::Table => results::open_folder(file).await?,
        FileKind::Frames if kind_by_name(&name) == kind => results::open_collection(file).await?,
        FileKind::Frames => results::open_netcdf(file).await?,
        FileKind::Image => results::open_image(file).await?,
        FileKind::Archive => {
            return open_in_memory(unpack(
                &file.name(),
                &file.whole().await?,
                MOST_UNPACKED_BYTES,
            )?);
        }
        FileKind::Mosaic | FileKind::Raster => return open_raster(file, inputs).await,
        FileKind::Checkpoint | FileKind::Scenario | FileKind::Deck | FileKind::Other => {
            let cache = cache_for(file, inputs).await?;
            return Setup::of_problem(read(kind, file, &cache)?, cache);
        }
    };
    Ok(Setup::of_results(Shown::one(results), None))
}

fn map_of_ours(name: &str, cache: &FileCache) -> Option<(&'static Quantity, Dataset)> {
    // Terrain may need options that only a scenario gives, so an error is left for that to report.
    let dataset = cache.raster(name, &OpenOptions::default()).ok()?;
    Some((results::quantity_of(&dataset)?, dataset))
}

async fn open_raster(file: &Input, inputs: &[Input]) -> Result<Setup> {
    let (name, cache) = (file.file_name(), cache_for(file, inputs).await?);
    let Some((quantity, dataset)) = map_of_ours(&name, &cache) else {
        return Setup::of_terrain(&name, cache);
    };
    let mut run = None;
    if name == format!("{}.tif", quantity.key) {
        run = results::open_folder(file).await.ok().map(Shown::one);
    }
    let is_its_run = |run: &Shown| {
        run.runs[0].frame.cells == dataset.frame.cells && run.quantities.contains(&quantity)
    };
    let shown = match run.filter(is_its_run) {
        Some(run) => run,
        None => Shown::one(results::open_map(file, &dataset, quantity)?),
    };
    Ok(Setup::of_results(shown, Some(quantity)))
}

async fn open_checkpoint(
    file: &Input,
    given: Option<(FileKind, &Input)>,
    inputs: &[Input],
) -> Result<Setup> {
    let reader = match file.path() {
        Some(path) => Reader::open(path)?,
        None => Reader::new(
            &file.name(),
            Cursor::new(file.whole().await?),
            Some(file.len()?),
        )?,
    };
    let (named, is_water) = (
        &reader.header.problem.input,
        reader.header.problem.solver == "water",
    );
    let (kind, word) = if is_water {
        (FileKind::Scenario, "scenario")
    } else {
        (FileKind::Deck, "deck")
    };
    let beside = file.beside(named.rsplit(['/', '\\']).next().unwrap_or(named));
    let problem = match given.or(beside.as_ref().map(|it| (kind, it))) {
        Some((kind, input)) => Some(read(kind, input, &cache_for(input, inputs).await?)?),
        None if is_water => Scenario::built_in(named).map(|it| Problem::Scenario(it.into())),
        None => Deck::built_in(named).map(|it| Problem::Deck(it.into())),
    };
    let advice = format!(
        "a checkpoint does not say where its cells are; open it together with its {word}, {}",
        quoted(named)
    );
    let problem = problem.ok_or_else(|| reader.refusal(advice))?;
    Ok(Setup::of_results(
        Shown::one(results::open_checkpoint(file, reader, &problem)?),
        None,
    ))
}

/// The folder of a file or, in a browser, all the files that came with it but for results.
async fn cache_for(file: &Input, inputs: &[Input]) -> Result<FileCache> {
    if let Some(path) = file.path() {
        return Ok(FileCache::new(Source::Folder(
            path.parent().unwrap_or(path).to_owned(),
        )));
    }
    let mut files = vec![(file.file_name(), file.whole().await?)];
    for input in inputs.iter().filter(|it| it.name() != file.name()) {
        if !matches!(
            kind_of(input).await?,
            FileKind::Frames | FileKind::Image | FileKind::Checkpoint
        ) {
            files.push((input.file_name(), input.whole().await?));
        }
    }
    Ok(FileCache::new(Source::Memory(files)))
}

fn read(kind: FileKind, file: &Input, cache: &FileCache) -> Result<Problem> {
    match (file.path(), kind) {
        (Some(path), FileKind::Scenario) => Ok(Problem::Scenario(Scenario::read(path)?.into())),
        (Some(path), _) => Ok(Problem::Deck(Deck::read(path)?.into())),
        (None, _) => parse(kind, &file.file_name(), cache),
    }
}

fn parse(kind: FileKind, name: &str, cache: &FileCache) -> Result<Problem> {
    let text = decode(&cache.table(name)?.1).map_err(|cause| Error::input(name, None, cause))?;
    Ok(match kind {
        FileKind::Scenario => Problem::Scenario(Scenario::with_files(name, &text, cache)?.into()),
        _ => Problem::Deck(Deck::parse(name, &text)?.into()),
    })
}
