//! A scenario and its terrain as files.

use std::fmt::Write;

use marsilea_io::archive::pack;

use super::Water;
use super::edited_bed::EditedBed;
use crate::Result;
use crate::view::model::{Change, File, Settings};
use crate::water::description::{Description, Grid, RasterFile, Spatial};
use crate::water::scenario::Site;
use crate::water::{Map, Scenario};

const NODATA: f64 = -9999.0;

/// See `Model::files`. They are put in one archive if they could not otherwise find each other: a
/// browser renames its downloads, and files that came in memory are on no disk.
pub(super) fn set_up(water: &Water, name: &str, with: &Settings) -> Result<Vec<File>> {
    let (cache, mut description) = (&water.cache, water.described(with)?);
    let mut bed = Vec::new();
    let has_walls = with.changes().any(Change::edits_bed);
    if has_walls {
        // The bed's own file is replaced, so it is not to be saved too.
        description.terrain.bed = None;
        description.terrain.edit.retain(|it| it.solid == Some(true));
    }
    let named = rename_files(&mut description, |file| cache.name_from_elsewhere(file));
    if has_walls {
        // The saved bed has every edit in it but the solid ones, which nodata cannot stand for.
        let mut ground = water.described(with)?;
        ground.gauge.clear();
        // The saved scenario keeps its earthquake, which must not move the bed twice.
        (ground.fault, ground.initial.displacement) = (Vec::new(), None);
        ground.terrain.edit.retain(|it| it.solid != Some(true));
        description.terrain.fill_pits = None;
        let Scenario { problem, site, .. } = Scenario::described(name, ground, cache)?;
        let edited = EditedBed::new(&problem, with.changes()).bed();
        bed = raster_files(&format!("{name}-bed"), &edited, &site);
        description.set_raster_bed(&bed[0].0);
        if site.crs.unit.is_some_and(|unit| unit != 1.0) {
            let mut file = RasterFile::new(&bed[0].0);
            file.unit = Some("m".to_owned());
            description.terrain.bed = Some(Spatial::Table(file));
        }
        description.grid = Grid {
            outline: description.grid.outline,
            ..Grid::default()
        };
    }
    let carried = match cache.is_in_memory() {
        true => cache.contents(&named, u64::MAX)?,
        false => Vec::new(),
    };
    let needs_archive = !carried.is_empty() || (cfg!(target_arch = "wasm32") && has_walls);
    let files = [vec![text_of(name, &description)], bed, carried].concat();
    match needs_archive {
        true => Ok(vec![(format!("{name}.zip"), pack(&files)?)]),
        false => Ok(files),
    }
}

/// See `Model::sources`. The files lose their folders, which are nobody else's business.
pub(super) fn sources(water: &Water, name: &str, limit: u64) -> Result<Vec<File>> {
    let mut description = water.scenario.description.clone();
    let named = rename_files(&mut description, |file| {
        super::files::without_folder(file).to_owned()
    });
    Ok([
        vec![text_of(name, &description)],
        water.cache.contents(&named, limit)?,
    ]
    .concat())
}

fn text_of(name: &str, description: &Description) -> File {
    (format!("{name}.toml"), description.to_toml().into_bytes())
}

/// Gives the names that the files had.
fn rename_files(description: &mut Description, rename: impl Fn(&str) -> String) -> Vec<String> {
    let renamed = |file: &mut String| std::mem::replace(file, rename(file));
    let mut named: Vec<String> = description.file_names().map(renamed).collect();
    named.extend(
        description
            .shapes()
            .filter_map(|it| it.file_name())
            .map(renamed),
    );
    named
}

/// An ESRI ASCII grid, which can be written without a disk, and its `.prj` if it has one.
fn raster_files(stem: &str, bed: &Map, site: &Site) -> Vec<File> {
    let ([nx, ny], [west, south], [dx, dy]) =
        (site.frame.cells, site.frame.origin, site.frame.cell_size);
    let cell = if dx == dy {
        format!("cellsize {dx}")
    } else {
        format!("dx {dx}\ndy {dy}")
    };
    let mut text = format!(
        "ncols {nx}\nnrows {ny}\nxllcorner {west}\nyllcorner {south}\n{cell}\nNODATA_value {NODATA}\n"
    );
    let mut values = vec![0.0; nx];
    for row in (0..ny as u32).rev() {
        bed.fill(row, &mut values);
        for &height in &values {
            let height = if height.is_nan() { NODATA } else { height };
            _ = write!(text, "{} ", height as f32);
        }
        text.push('\n');
    }
    let mut files = vec![(format!("{stem}.asc"), text.into_bytes())];
    let wkt = site.crs.wkt.as_deref();
    files.extend(wkt.map(|wkt| (format!("{stem}.prj"), wkt.into())));
    files
}
