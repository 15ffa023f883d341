//! Writing NetCDF's classic formats, CDF-2 and CDF-5.
//!
//! A file is a header, the fixed variables and then the records. The header's count of records is
//! raised only when a record is on the disk, so a file always opens, with whole records alone.

mod contents;
mod georeference;
mod schema;
mod stored;
#[cfg(test)]
mod tests;

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub use contents::{Contents, Values};
pub use georeference::Georeference;
pub use schema::{Attributes, Kind, Sample, Schema, Value, Variable, attributes};

use super::atomic::{Output, cannot_write};
use super::table::sync;
use super::writeback::Writeback;
use crate::{Error, Result};
use schema::Layout;

/// The record count follows the magic number.
const COUNT_OFFSET: usize = 4;
const CHUNK_VALUES: usize = 1 << 16;
const ZERO_PAGE: [u8; 4096] = [0; 4096];

pub struct Writer {
    path: PathBuf,
    layout: Layout,
    /// The new file until its first record is complete. Only then does it replace an earlier one.
    staged: Option<Output>,
    /// The file from then on.
    file: Option<File>,
    writeback: Writeback,
    len: u64,
    records: u64,
}

trait Sink: Write + Seek {}

impl<T: Write + Seek> Sink for T {}

impl Writer {
    /// What is at `path` is replaced by the first [`Writer::end_record`], or by [`Writer::finish`].
    pub fn create(path: &Path, schema: Schema) -> Result<Self> {
        Self::with_layout(path, schema.layout())
    }

    /// Creates the file if no records of it are to be `kept`, and otherwise resumes it.
    pub fn open(path: &Path, schema: Schema, kept: u64) -> Result<Self> {
        match kept {
            0 => Self::create(path, schema),
            _ => Self::resume(path, schema, kept),
        }
    }

    fn with_layout(path: &Path, layout: Layout) -> Result<Self> {
        let header = layout.header.clone();
        let mut writer = Self {
            path: path.to_owned(),
            layout,
            staged: Some(Output::create(path)?),
            file: None,
            writeback: Writeback::default(),
            len: 0,
            records: 0,
        };
        writer.put(0, &header)?;
        Ok(writer)
    }

    /// Continues a file of this schema after its first `records` records, and drops the rest. Its
    /// header stays as it is, so it gains no variable that it lacks.
    pub fn resume(path: &Path, schema: Schema, records: u64) -> Result<Self> {
        let refusal = |cause: String| Error::input(path.display().to_string(), None, cause);
        let (file, mut start) = (reopen(path)?, Vec::new());
        let read = (&file).take(Contents::HEADER_BYTES).read_to_end(&mut start);
        let metadata = read.and_then(|_| file.metadata());
        let len = metadata.map_err(|source| Error::io(path, source))?.len();
        let (layout, counted) = schema.layout_in(&start).ok_or_else(|| {
            refusal("it was not written by the run that is being resumed".to_owned())
        })?;
        let stored = len
            .checked_sub(layout.records_begin)
            .ok_or_else(|| refusal("it is truncated".to_owned()))?;
        let whole = counted.min(stored.checked_div(layout.record_bytes).unwrap_or(counted));
        if whole < records {
            return Err(refusal(format!(
                "it has {whole} records, and the run that is being resumed had written {records}"
            )));
        }
        let len = layout.records_begin + records * layout.record_bytes;
        let mut writer = Self {
            path: path.to_owned(),
            layout,
            staged: None,
            file: Some(file),
            writeback: Writeback::default(),
            len,
            records,
        };
        writer.publish()?;
        writer.on_file(|file| file.set_len(len))?;
        Ok(writer)
    }

    /// False for a variable that a continued file lacks, to which writing does nothing.
    pub fn has(&self, variable: Variable) -> bool {
        self.layout.places[variable.0].is_some()
    }

    /// Puts `values` at an element of a fixed variable, or of a variable in the next record. No
    /// element may be given two different values.
    pub fn write<T: Sample>(
        &mut self,
        variable: Variable,
        offset: usize,
        values: &[T],
    ) -> Result<()> {
        let Some(place) = self.layout.places[variable.0] else {
            return Ok(());
        };
        let mut bytes = Vec::new();
        for (index, chunk) in values.chunks(CHUNK_VALUES).enumerate() {
            bytes.clear();
            place.kind.encode(chunk, &mut bytes);
            self.write_encoded(variable, offset + index * CHUNK_VALUES, &bytes)?;
        }
        Ok(())
    }

    /// As `write`, of what [`Kind::encode`] has made.
    pub fn write_encoded(&mut self, variable: Variable, offset: usize, bytes: &[u8]) -> Result<()> {
        let Some(place) = self.layout.places[variable.0] else {
            return Ok(());
        };
        let start = offset as u64 * place.kind.size();
        assert!(
            start + bytes.len() as u64 <= place.bytes,
            "past the variable's end"
        );
        // What is never written reads as zero, so dry land need not go to the disk.
        if (bytes.chunks(ZERO_PAGE.len())).all(|page| ZERO_PAGE.starts_with(page)) {
            return Ok(());
        }
        let record = if place.in_records { self.records } else { 0 };
        self.put(
            place.begin + record * self.layout.record_bytes + start,
            bytes,
        )
    }

    pub fn end_record(&mut self) -> Result<()> {
        self.records += 1;
        self.publish()
    }

    pub fn records(&self) -> u64 {
        self.records
    }

    /// Puts a file in place that has no record yet. Any other is complete already.
    pub fn finish(mut self) -> Result<()> {
        match self.records {
            0 => self.publish(),
            _ => Ok(()),
        }
    }

    /// Syncs the records so far to the disk, and then raises the header's count to include them.
    fn publish(&mut self) -> Result<()> {
        let end = self.layout.records_begin + self.records * self.layout.record_bytes;
        if self.len < end {
            self.put(end - 1, &[0])?;
        }
        self.on_file(sync)?;
        let count = &self.records.to_be_bytes()[8 - self.layout.count_size..];
        self.put(COUNT_OFFSET as u64, count)?;
        self.on_file(sync)?;
        if let Some(staged) = self.staged.take() {
            staged.commit()?;
            self.file = Some(reopen(&self.path)?);
        }
        Ok(())
    }

    fn on_file(&self, action: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
        self.file
            .as_ref()
            .map_or(Ok(()), action)
            .map_err(|source| cannot_write(&self.path, source))
    }

    fn put(&mut self, at: u64, bytes: &[u8]) -> Result<()> {
        let sink: &mut dyn Sink = match (&mut self.staged, &mut self.file) {
            (Some(staged), _) => staged,
            (None, Some(file)) => file,
            (None, None) => {
                let cause = io::Error::other("an earlier write failed");
                return Err(cannot_write(&self.path, cause));
            }
        };
        let written = sink
            .seek(SeekFrom::Start(at))
            .and_then(|_| sink.write_all(bytes));
        if let Some(file) = &self.file {
            self.writeback.add(file, bytes.len());
        }
        self.len = self.len.max(at + bytes.len() as u64);
        written.map_err(|source| cannot_write(&self.path, source))
    }
}

fn reopen(path: &Path) -> Result<File> {
    let file = OpenOptions::new().read(true).write(true).open(path);
    file.map_err(|source| cannot_write(path, source))
}
