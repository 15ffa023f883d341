//! What differs between a desktop and a browser: files, devices and tasks in the background.

#[cfg(not(target_arch = "wasm32"))]
mod desktop;
#[cfg(target_arch = "wasm32")]
mod web;

#[cfg(not(target_arch = "wasm32"))]
pub(super) use desktop::*;
#[cfg(target_arch = "wasm32")]
pub(super) use web::*;

use crate::{Error, Result};

impl Input {
    /// Without its folder.
    pub fn file_name(&self) -> String {
        let name = std::path::PathBuf::from(self.name());
        name.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// Without its folder or its extension.
    pub fn stem(&self) -> String {
        let name = std::path::PathBuf::from(self.name());
        name.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// `None` if a browser has not revealed it.
    pub fn folder_name(&self) -> Option<String> {
        Some(self.folder().file_name()?.to_string_lossy().into_owned())
    }

    /// At most so many bytes.
    pub async fn start(&self, most: u64) -> Result<Vec<u8>> {
        self.read(std::slice::from_ref(&(0..self.len()?.min(most))))
            .await
    }

    pub async fn whole(&self) -> Result<Vec<u8>> {
        if self.len()? > MOST_BYTES {
            let cause = format!(
                "it is over {} MiB, which is too large to be read whole here",
                MOST_BYTES >> 20
            );
            return Err(Error::input(self.name(), None, cause));
        }
        self.start(MOST_BYTES).await
    }

    pub async fn text(&self) -> Result<String> {
        let text = marsilea_io::text::decode(&self.whole().await?);
        text.map_err(|cause| Error::input(self.name(), None, cause))
    }

    /// The bytes of some ranges, one after another.
    pub async fn read(&self, ranges: &[std::ops::Range<u64>]) -> Result<Vec<u8>> {
        match ranges.iter().map(|range| range.end).max() {
            None | Some(0) => Ok(Vec::new()),
            Some(end) if end > self.len()? => Err(Error::input(
                self.name(),
                None,
                "it is truncated: its data end early",
            )),
            Some(_) => self.read_within(ranges).await,
        }
    }
}
