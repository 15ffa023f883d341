//! Files, tasks and devices in a browser. `web/site/page.js` does what needs the document.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui_wgpu::RenderState;
use marsilea_device::Request;
use wasm_bindgen::prelude::*;
use web_sys::js_sys::{Array, Uint8Array};

use crate::view::events::{EventSender, Purpose};
use crate::view::model::File;
use crate::view::opening;
use crate::{Device, Error, Result};

/// Of a file that is read whole. WebAssembly has 4 GiB in all, and a raster grows as it is decoded.
pub const MOST_BYTES: u64 = 1 << 29;

#[wasm_bindgen(raw_module = "./page.js")]
extern "C" {
    /// As `Input::all_of` takes them.
    #[wasm_bindgen(js_name = chooseFiles, catch)]
    async fn choose_files(is_folder: bool) -> std::result::Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = readRanges, catch)]
    async fn read_ranges(number: u32, bounds: Vec<f64>) -> std::result::Result<JsValue, JsValue>;
    fn download(name: &str, bytes: &[u8]);
    #[wasm_bindgen(js_name = nextTask)]
    async fn next_task();
}

/// A file that the user has chosen. The page holds it, and reads parts of it on request.
#[derive(Clone)]
pub struct Input {
    /// All that were chosen with it.
    all: Arc<[Entry]>,
    index: usize,
}

struct Entry {
    /// The page's number for it.
    number: u32,
    /// With any folders that were chosen too.
    path: PathBuf,
    bytes: u64,
}

impl Input {
    /// From a list of each file's number, path and length.
    pub fn all_of(list: &JsValue) -> Vec<Self> {
        let entry = |entry: JsValue| {
            let entry = Array::from(&entry);
            Entry {
                number: entry.get(0).as_f64().unwrap_or_default() as u32,
                path: entry.get(1).as_string().unwrap_or_default().into(),
                bytes: entry.get(2).as_f64().unwrap_or_default() as u64,
            }
        };
        let all: Arc<[Entry]> = Array::from(list).iter().map(entry).collect();
        (0..all.len())
            .map(|index| Self {
                all: Arc::clone(&all),
                index,
            })
            .collect()
    }

    /// For messages.
    pub fn name(&self) -> String {
        self.all[self.index].path.display().to_string()
    }

    /// It is on no disk that can be reached.
    pub fn path(&self) -> Option<&Path> {
        None
    }

    pub fn folder(&self) -> PathBuf {
        self.all[self.index].path.with_file_name("")
    }

    /// How many folders down it lies in what was chosen.
    pub fn depth(&self) -> usize {
        self.folder().components().count().saturating_sub(1)
    }

    /// The file of this name in its folder, if that was chosen too.
    pub fn beside(&self, name: &str) -> Option<Self> {
        let (all, path) = (Arc::clone(&self.all), self.folder().join(name));
        let index = all.iter().position(|entry| entry.path == path)?;
        Some(Self { all, index })
    }

    pub fn len(&self) -> Result<u64> {
        Ok(self.all[self.index].bytes)
    }

    pub(super) async fn read_within(&self, ranges: &[Range<u64>]) -> Result<Vec<u8>> {
        let bounds = ranges
            .iter()
            .flat_map(|range| [range.start as f64, range.end as f64]);
        match read_ranges(self.all[self.index].number, bounds.collect()).await {
            Ok(buffer) => Ok(Uint8Array::new(&buffer).to_vec()),
            Err(_) => Err(Error::input(
                self.name(),
                None,
                "the browser cannot read it; if it has changed, open it again",
            )),
        }
    }
}

pub fn spawn<F: Future<Output = ()> + 'static>(task: impl FnOnce() -> F) {
    wasm_bindgen_futures::spawn_local(task());
}

pub async fn pause() {
    next_task().await;
}

pub fn solver_device(gpu: &RenderState, _: Option<&Request>) -> Result<Device> {
    Ok(Device::from_wgpu(gpu.device.clone(), gpu.queue.clone()))
}

pub fn ask_for_files(events: &EventSender, is_folder: bool, purpose: Purpose) {
    let events = events.clone();
    spawn(|| async move {
        match choose_files(is_folder).await {
            Ok(list) => open(&list, &events, purpose),
            Err(cause) => events.opened(
                Err(Error::Usage(cause.as_string().unwrap_or_default())),
                purpose,
            ),
        }
    });
}

/// The list is as `Input::all_of` takes it. It is empty if the user has cancelled.
pub fn open(list: &JsValue, events: &EventSender, purpose: Purpose) {
    let (inputs, events) = (Input::all_of(list), events.clone());
    if !inputs.is_empty() {
        spawn(|| async move { events.opened(opening::open(&inputs).await, purpose) });
    }
}

/// Downloads files, and gives the first one's name.
pub fn save(name: &str, files: impl Fn(&str) -> Result<Vec<File>>) -> Result<String> {
    let files = files(&format!("{name}-saved"))?;
    files.iter().for_each(|(name, bytes)| download(name, bytes));
    Ok(files[0].0.clone())
}
