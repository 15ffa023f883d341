//! A CSV of values against time, which grows while a run goes on.

use std::fs::{File, OpenOptions};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use super::atomic::{Output, cannot_write};
use crate::date::Date;
use crate::{Error, Result};

pub struct TableWriter {
    path: PathBuf,
    file: File,
    /// The rows since the last flush.
    pending: String,
    /// Of all that is in the file.
    checksum: XxHash64,
    /// The date of time 0. With one, each row ends with its date.
    start: Option<Date>,
}

/// A table's length and checksum, as a checkpoint stores them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    bytes: u64,
    checksum: u64,
}

impl TableWriter {
    /// Replaces the file, at once, with the header: `time`, the names, and `date` if there is a start.
    pub fn create(path: &Path, names: &[&str], start: Option<Date>) -> Result<Self> {
        let date = start.filter(|_| !names.is_empty()).map(|_| "date");
        let header = header(&[names, date.as_slice()].concat());
        let mut output = Output::create(path)?;
        output
            .write_all(header.as_bytes())
            .map_err(|source| cannot_write(path, source))?;
        output.commit()?;
        let mut checksum = XxHash64::default();
        checksum.write(header.as_bytes());
        Self::append(path, checksum, start)
    }

    /// Continues a table from its mark, after checking the rows before it. The file is unchanged
    /// until `cut`.
    pub fn resume(path: &Path, mark: Mark, start: Option<Date>) -> Result<Self> {
        let checksum = checksum_of(path, mark.bytes).map_err(|source| Error::io(path, source))?;
        if checksum.finish() != mark.checksum {
            let cause = "it does not begin with the rows that the run had written";
            return Err(Error::input(path.display().to_string(), None, cause));
        }
        Self::append(path, checksum, start)
    }

    fn append(path: &Path, checksum: XxHash64, start: Option<Date>) -> Result<Self> {
        let file = OpenOptions::new().append(true).open(path);
        Ok(Self {
            path: path.to_owned(),
            file: file.map_err(|source| cannot_write(path, source))?,
            pending: String::new(),
            checksum,
            start,
        })
    }

    pub fn write_row(&mut self, time: f64, values: &[f64]) {
        // Twelve digits keep three times 0.05 from being 0.15000000000000002.
        let mut line = format!("{time:.11e}").parse().unwrap_or(time).to_string();
        for &value in values {
            line.push(',');
            line += &number(value);
        }
        if let Some(start) = self.start {
            // Always with milliseconds, since pandas takes one format for a whole column.
            line += &format!(",{:.3}", start.after(time));
        }
        self.pending += &line;
        self.pending.push('\n');
    }

    /// Writes the pending rows. If that fails, as on a full disk, no partial row is left.
    pub fn flush(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.pending);
        if let Err(source) = self.file.write_all(rows.as_bytes()) {
            _ = self.cut();
            return Err(cannot_write(&self.path, source));
        }
        self.checksum.write(rows.as_bytes());
        Ok(())
    }

    /// Returns when the rows so far are on the disk.
    pub fn mark(&mut self) -> Result<Mark> {
        self.flush()?;
        sync(&self.file).map_err(|source| cannot_write(&self.path, source))?;
        Ok(Mark {
            bytes: self.checksum.total_len(),
            checksum: self.checksum.finish(),
        })
    }

    /// Truncates the file after the rows that have been flushed.
    pub fn cut(&mut self) -> Result<()> {
        let cut = self.file.set_len(self.checksum.total_len());
        cut.map_err(|source| cannot_write(&self.path, source))
    }
}

/// Whether a file starts as ours do: with `time` and the names, and then a row of numbers, if any.
pub fn is_table(start: &[u8]) -> bool {
    let mut is_quoted = false;
    let mut lines = start.split(|&byte| {
        is_quoted ^= byte == b'"';
        byte == b'\n' && !is_quoted
    });
    let mut first_cell = || lines.next()?.split(|&byte| byte == b',').next();
    let is_number = |cell: &[u8]| cell.iter().all(|byte| b"0123456789.".contains(byte));
    first_cell() == Some(b"time") && first_cell().is_some_and(is_number)
}

/// A column's name, and the time and the value of each row that has one.
pub type Column = (String, Vec<[f64; 2]>);

/// The columns of numbers in a table that `TableWriter` wrote.
pub fn read_columns(name: &str, bytes: &[u8]) -> Result<Vec<Column>> {
    let refusal = |error: csv::Error| Error::input(name, None, format!("it is damaged: {error}"));
    let mut reader = csv::Reader::from_reader(bytes);
    let names = reader.headers().map_err(refusal)?.iter().skip(1);
    // `cell` guards a name that would be taken for a formula.
    let unguarded = |name: &'_ str| match name.strip_prefix('\'') {
        Some(rest) if is_formula(rest) => rest.to_owned(),
        _ => name.to_owned(),
    };
    let mut columns: Vec<Column> = names.map(|it| (unguarded(it), Vec::new())).collect();
    for (row, line) in reader.records().zip(2..) {
        let row = row.map_err(refusal)?;
        let mut cells = row.iter().map(|cell| cell.parse::<f64>().ok());
        let no_time = || Error::input(name, Some(line), "its time is not a number");
        let time = cells.next().flatten().ok_or_else(no_time)?;
        for ((_, points), value) in columns.iter_mut().zip(cells) {
            points.extend(value.map(|value| [time, value]));
        }
    }
    columns.retain(|(_, points)| !points.is_empty());
    Ok(columns)
}

/// Of the first so many bytes of a file.
fn checksum_of(path: &Path, bytes: u64) -> io::Result<XxHash64> {
    let mut file = BufReader::new(File::open(path)?.take(bytes));
    let mut checksum = XxHash64::default();
    while let piece @ [_, ..] = file.fill_buf()? {
        let length = piece.len();
        checksum.write(piece);
        file.consume(length);
    }
    Ok(checksum)
}

/// As `sync_data`, but a device or a pipe has nothing to wait for.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    if file.metadata()?.is_file() {
        file.sync_data()
    } else {
        Ok(())
    }
}

fn header(names: &[&str]) -> String {
    let cells: String = names
        .iter()
        .map(|name| format!(",{}", cell(name)))
        .collect();
    format!("time{cells}\n")
}

/// With no more digits than it needs to read back. One that is not finite leaves its cell empty.
pub fn number(value: f64) -> String {
    match value as f32 {
        _ if !value.is_finite() => String::new(),
        single if f64::from(single) == value => format!("{single:?}"),
        _ => format!("{value:?}"),
    }
}

fn is_formula(name: &str) -> bool {
    name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r'])
}

/// A name that no spreadsheet will take for a formula, or for several cells.
pub fn cell(name: &str) -> String {
    let text = format!("{}{name}", if is_formula(name) { "'" } else { "" });
    if text.contains([',', ';', '"', '\t', '\n', '\r']) || text.trim() != text {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_escaped_so_that_spreadsheets_read_them_as_text() {
        let names = [
            "5",
            "=1+1",
            "a,b",
            "say \"x\"",
            " @sum",
            "<x>",
            "two\nlines",
        ];
        let expected = "time,5,'=1+1,\"a,b\",\"say \"\"x\"\"\",' @sum,<x>,\"two\nlines\"\n";
        assert_eq!(header(&names), expected);
        let table = format!("{expected}0.5,1,1,1,1,1,1,1\n");
        let columns = read_columns("a.csv", table.as_bytes()).unwrap();
        assert_eq!(columns, names.map(|it| (it.to_owned(), vec![[0.5, 1.0]])));
        assert!(is_table(expected.as_bytes()) && is_table(b"time,a\n0.5,-1\n"));
        assert!(!is_table(b"time,a\n2024-02-04,1\n") && !is_table(b"times,a\n0,1\n"));
    }

    #[test]
    fn a_resumed_table_has_no_gap_or_repeat() {
        let folder = tempfile::tempdir().unwrap();
        let (path, names) = (folder.path().join("gauges.csv"), ["a\nb"]);
        let mut table = TableWriter::create(&path, &names, None).unwrap();
        table.write_row(0.0, &[0.1f32.into()]);
        table.write_row(0.05, &[0.1 + 0.2]);
        let mark = table.mark().unwrap();
        table.write_row(0.1, &[7.0]);
        table.flush().unwrap();
        let other = folder.path().join("other.csv");
        TableWriter::create(&other, &names, None).unwrap();
        assert!(TableWriter::resume(&other, mark, None).is_err());

        let mut table = TableWriter::resume(&path, mark, None).unwrap();
        table.cut().unwrap();
        table.write_row(3.0 * 0.05, &[1e-9]);
        table.flush().unwrap();
        let expected = "time,\"a\nb\"\n0,0.1\n0.05,0.30000000000000004\n0.15,1e-9\n";
        assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    }
}
