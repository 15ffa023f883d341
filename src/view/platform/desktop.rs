//! Files, threads and devices on a desktop.

use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use eframe::egui::Context;
use eframe::egui_wgpu::{RenderState, WgpuConfiguration, WgpuSetup};
use marsilea_base::lock;
use marsilea_device::{DeviceKind, Request};
use marsilea_io::atomic::Output;

use crate::view::events::{EventSender, Message, Purpose};
use crate::view::model::File;
use crate::view::setup::Setup;
use crate::{Device, Error, Result};

/// Of a file that is read whole.
pub const MOST_BYTES: u64 = 1 << 32;

/// A file that the user has chosen.
#[derive(Clone)]
pub struct Input {
    path: PathBuf,
    /// It stays open once it has been read, so that a rerun cannot replace it under the viewer.
    file: Arc<Mutex<Option<std::fs::File>>>,
}

impl Input {
    pub fn at(path: &Path) -> Self {
        let (path, file) = (path.to_owned(), Arc::default());
        Self { path, file }
    }

    /// Each file, and the files of each folder.
    pub fn all_at(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut inputs = Vec::new();
        for path in paths {
            let mut files = vec![path.clone()];
            if path.is_dir() {
                let entries = std::fs::read_dir(path).map_err(|source| Error::io(path, source))?;
                files = (entries
                    .flatten()
                    .map(|entry| entry.path())
                    .filter(|it| it.is_file()))
                .collect();
                files.sort();
            }
            inputs.extend(files.iter().map(|path| Self::at(path)));
        }
        Ok(inputs)
    }

    /// For messages.
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub fn path(&self) -> Option<&Path> {
        Some(&self.path)
    }

    pub fn folder(&self) -> PathBuf {
        let folder = self.path.with_file_name(".");
        folder.canonicalize().unwrap_or(folder)
    }

    /// How many folders down it lies in what was chosen. Here no folder within one is searched.
    pub fn depth(&self) -> usize {
        0
    }

    /// The file of this name in its folder, if there is one.
    pub fn beside(&self, name: &str) -> Option<Self> {
        let path = self.path.parent()?.join(name);
        path.is_file().then(|| Self::at(&path))
    }

    pub fn len(&self) -> Result<u64> {
        let metadata = lock(&self.file)
            .as_ref()
            .map_or_else(|| self.path.metadata(), std::fs::File::metadata);
        Ok(metadata
            .map_err(|source| Error::io(&self.path, source))?
            .len())
    }

    pub(super) async fn read_within(&self, ranges: &[Range<u64>]) -> Result<Vec<u8>> {
        let read = || {
            let (mut open, mut bytes) = (lock(&self.file), Vec::new());
            let file = open
                .take()
                .map_or_else(|| std::fs::File::open(&self.path), Ok)?;
            let file = open.insert(file);
            for range in ranges {
                let start = bytes.len();
                bytes.resize(start + (range.end - range.start) as usize, 0);
                file.seek(SeekFrom::Start(range.start))?;
                file.read_exact(&mut bytes[start..])?;
            }
            Ok(bytes)
        };
        read().map_err(|source| Error::io(&self.path, source))
    }
}

pub fn spawn<F: Future<Output = ()>>(task: impl FnOnce() -> F + Send + 'static) {
    std::thread::spawn(move || pollster::block_on(task()));
}

pub async fn pause() {
    std::thread::sleep(Duration::from_micros(100));
}

pub fn solver_device(gpu: &RenderState, compute_device: Option<&Request>) -> Result<Device> {
    let shared = || Ok(Device::from_wgpu(gpu.device.clone(), gpu.queue.clone()));
    compute_device.map_or_else(shared, Device::open)
}

/// Asks for all the features that the solvers can use, on the named adapter or else on the best.
pub fn configuration(adapter: Option<String>) -> WgpuConfiguration {
    let mut configuration = WgpuConfiguration::default();
    if let WgpuSetup::CreateNew(setup) = &mut configuration.wgpu_setup {
        setup.instance_descriptor.flags = wgpu::InstanceFlags::empty().with_env();
        setup.device_descriptor = Arc::new(Device::wgpu_descriptor);
        setup.native_adapter_selector = Some(Arc::new(move |adapters, surface| {
            let mut usable = Device::visible_wgpu_adapters(adapters)?;
            usable.retain(|each| surface.is_none_or(|surface| each.is_surface_supported(surface)));
            if let Some(name) = &adapter {
                usable.retain(|each| each.get_info().name == *name);
            }
            let kind = |each: &wgpu::Adapter| DeviceKind::of_wgpu(each.get_info().device_type);
            let best = usable.into_iter().min_by_key(kind);
            best.ok_or_else(|| match &adapter {
                Some(name) => format!("{name} cannot draw on this display"),
                None => "no GPU that this process may use can draw on this display".to_owned(),
            })
        }));
    }
    configuration
}

pub fn ask_for_files(events: &EventSender, is_folder: bool, purpose: Purpose) {
    let (events, start) = (events.clone(), Instant::now());
    let dialog = rfd::AsyncFileDialog::new();
    let choice: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match is_folder {
        true => Box::pin(dialog.set_title("Open a folder of results").pick_folders()),
        false => Box::pin(
            dialog
                .set_title("Open a deck, a scenario, a terrain or results")
                .pick_files(),
        ),
    };
    spawn(move || async move {
        match choice.await {
            Some(files) => open(
                files
                    .iter()
                    .map(|it: &rfd::FileHandle| it.path().to_owned())
                    .collect(),
                &events,
                purpose,
            ),
            // Nobody cancels so quickly, and the dialog has no other way to say that it failed.
            None if start.elapsed() < Duration::from_millis(300) => {
                let text = "This desktop has no file dialog. Drop the file on the window instead.";
                events.message(Message::Notice(text.to_owned()));
            }
            None => {}
        }
    });
}

pub fn open_dropped(context: &Context, events: &EventSender) {
    let paths: Vec<PathBuf> = context.input(|input| {
        let files = input.raw.dropped_files.iter();
        files.map(|file| file.path().to_owned()).collect()
    });
    if !paths.is_empty() {
        open(paths, events, Purpose::Show);
    }
}

fn open(paths: Vec<PathBuf>, events: &EventSender, purpose: Purpose) {
    let events = events.clone();
    std::thread::spawn(move || events.opened(Setup::read(&paths), purpose));
}

/// Writes the files that `files` makes from an unused stem, and returns the first one's path. They
/// go in the current folder or, if that fails, in the temporary one.
pub fn save(name: &str, files: impl Fn(&str) -> Result<Vec<File>>) -> Result<String> {
    let here = std::env::current_dir().map_err(|source| Error::io(".", source));
    here.and_then(|here| save_in(&here, name, &files))
        .or_else(|error| save_in(&std::env::temp_dir(), name, &files).or(Err(error)))
}

fn save_in(folder: &Path, name: &str, files: impl Fn(&str) -> Result<Vec<File>>) -> Result<String> {
    let entries = std::fs::read_dir(folder).map_err(|source| Error::io(folder, source))?;
    let numbers = entries.flatten().filter_map(|entry| {
        let file = entry.file_name().to_string_lossy().to_lowercase();
        let rest = file.strip_prefix(&name.to_lowercase())?.strip_prefix('-')?;
        rest.split(['.', '-']).next()?.parse::<u32>().ok()
    });
    let number = u64::from(numbers.max().unwrap_or(0)) + 1;
    let files = files(&format!("{name}-{number}"))?;
    // The first file refers to the others, so it is written last.
    for (file, bytes) in files.iter().rev() {
        let path = folder.join(file);
        let mut output = Output::create(&path)?;
        output
            .write_all(bytes)
            .map_err(|source| Error::io(&path, source))?;
        output.commit()?;
    }
    Ok(folder.join(&files[0].0).display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("Sod-7-bed.asc"), "old").unwrap();
        let files = |stem: &str| Ok(vec![(format!("{stem}.png"), b"new".to_vec())]);
        for expected in ["sod-8.png", "sod-9.png"] {
            let path = save_in(folder.path(), "sod", files).unwrap();
            assert!(path.ends_with(expected), "{path}");
            assert_eq!(std::fs::read(path).unwrap(), b"new");
        }
    }
}
