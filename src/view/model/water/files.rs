//! The files that a scenario names. Rasters are cached, so that a restart does not read them again.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use marsilea_base::lock;
use marsilea_io::raster::{Crs, Dataset, OpenOptions, Store};
use marsilea_io::text::read_bytes;
use marsilea_io::vector::Vectors;

use crate::view::model::File;
use crate::water::scenario::{Files, locate, read_table};
use crate::{Error, Result};

/// What may follow a file's stem in the name of another that belongs with it.
const SIDECARS: [&str; 9] = [
    "prj",
    "tfw",
    "wld",
    "hdr",
    "aux.xml",
    "tif.aux.xml",
    "dbf",
    "shx",
    "cpg",
];

pub struct FileCache {
    source: Source,
    store: Store,
    /// By their names and options.
    rasters: Mutex<HashMap<String, Dataset>>,
}

pub enum Source {
    Folder(PathBuf),
    /// Files from a browser, an archive or a link, which have no folders.
    Memory(Vec<File>),
}

impl FileCache {
    pub fn new(source: Source) -> Self {
        let rasters = Mutex::default();
        let store = match &source {
            Source::Folder(_) => Store::default(),
            Source::Memory(files) => Store::in_memory(files.clone()),
        };
        Self {
            source,
            store,
            rasters,
        }
    }

    pub(super) fn is_in_memory(&self) -> bool {
        matches!(self.source, Source::Memory(_))
    }

    /// The files of these names, with their tiles and their sidecars, by names without folders.
    pub(super) fn contents(&self, names: &[String], limit: u64) -> Result<Vec<File>> {
        let locate = |name: &String| match &self.source {
            Source::Folder(folder) => locate(folder, name),
            Source::Memory(_) => without_folder(name).into(),
        };
        let has_mosaic = names
            .iter()
            .any(|name| name.contains(['*', '?', '[']) || name.to_lowercase().ends_with(".vrt"));
        let tiles = self.store.tiles_read().into_iter().filter(|_| has_mosaic);
        let with_sidecars = |path: PathBuf| {
            SIDECARS
                .map(|end| path.with_extension(end))
                .into_iter()
                .chain([path])
        };
        let mut paths: Vec<_> = names
            .iter()
            .map(locate)
            .chain(tiles)
            .flat_map(with_sidecars)
            .collect();
        paths.sort();
        paths.dedup();
        let (mut files, mut room) = (Vec::<File>::new(), limit);
        for path in &paths {
            let name = without_folder(&path.to_string_lossy()).to_owned();
            let too_large = || Error::input(&name, None, "it is too large to be put in a link");
            let bytes = match &self.source {
                Source::Memory(all) => find(all, &name).ok().map(<[u8]>::to_vec),
                Source::Folder(_) if !path.is_file() => None,
                Source::Folder(_) if length_of(path)? > room => return Err(too_large()),
                Source::Folder(_) => Some(read_bytes(path, room)?),
            };
            let Some(bytes) = bytes else { continue };
            room = room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
            match files
                .iter()
                .find(|(known, _)| known.eq_ignore_ascii_case(&name))
            {
                Some((_, known)) if *known == bytes => {}
                Some(_) => {
                    return Err(Error::input(
                        &name,
                        None,
                        "two of the scenario's files have this name",
                    ));
                }
                None => files.push((name, bytes)),
            }
        }
        Ok(files)
    }

    /// The name by which a scenario that is saved in another folder finds a file.
    pub(super) fn name_from_elsewhere(&self, name: &str) -> String {
        match &self.source {
            Source::Folder(folder) => {
                let path = locate(folder, name);
                let absolute = std::path::absolute(&path).unwrap_or(path);
                absolute.display().to_string()
            }
            Source::Memory(_) => without_folder(name).to_owned(),
        }
    }
}

impl Files for FileCache {
    fn raster(&self, name: &str, options: &OpenOptions) -> Result<Dataset> {
        let mut rasters = lock(&self.rasters);
        let key = format!("{name:?} {options:?}");
        if !rasters.contains_key(&key) {
            let path = match &self.source {
                Source::Folder(folder) => locate(folder, name),
                Source::Memory(_) => without_folder(name).into(),
            };
            let dataset = Dataset::open_in(&self.store, &path, options)?;
            rasters.insert(key.clone(), dataset.cached());
        }
        Ok(rasters[&key].clone())
    }

    fn vectors(&self, name: &str, layer: Option<&str>, crs: Option<Crs>) -> Result<Vectors> {
        match &self.source {
            Source::Folder(folder) => Vectors::open(&locate(folder, name), layer, crs),
            _ if cfg!(target_arch = "wasm32") => Vectors::open(name.as_ref(), layer, crs),
            // Such a scenario may be a stranger's, so it must not read the disk.
            Source::Memory(files) => {
                let cause = "only GeoJSON can be read from a link or an archive; unpack it first";
                let json = serde_json::from_slice(find(files, name)?);
                let json = json.map_err(|_| Error::input(name, None, cause))?;
                let mut vectors = Vectors::from_geojson(name, &json)?;
                vectors.crs = crs.unwrap_or(vectors.crs);
                Ok(vectors)
            }
        }
    }

    fn table(&self, name: &str) -> Result<(String, Vec<u8>)> {
        match &self.source {
            Source::Folder(folder) => read_table(&locate(folder, name)),
            Source::Memory(files) => Ok((name.to_owned(), find(files, name)?.to_vec())),
        }
    }
}

fn length_of(path: &Path) -> Result<u64> {
    Ok(path
        .metadata()
        .map_err(|source| Error::io(path, source))?
        .len())
}

pub(super) fn without_folder(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

fn find<'a>(files: &'a [File], name: &str) -> Result<&'a [u8]> {
    let is_named = |(each, _): &&File| each.eq_ignore_ascii_case(without_folder(name));
    let advice = "open or drop it together with the scenario that names it";
    match files.iter().find(is_named) {
        Some((_, bytes)) => Ok(bytes),
        None => Err(Error::input(name, None, advice)),
    }
}
