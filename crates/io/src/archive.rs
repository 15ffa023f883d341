//! Several files as one zip archive, in memory.

use std::io::{Cursor, Read, Write};

use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::{Error, Result};

/// A file's name and contents.
pub type File = (String, Vec<u8>);

pub fn pack(files: &[File]) -> Result<Vec<u8>> {
    let pack = || -> ZipResult<_> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            archive.start_file(name, SimpleFileOptions::DEFAULT)?;
            archive.write_all(bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    pack().map_err(|error| Error::Usage(format!("the files could not be put in one: {error}")))
}

/// Each file, by its name without any folder. Together they may hold `limit` bytes.
pub fn unpack(name: &str, bytes: &[u8], limit: u64) -> Result<Vec<File>> {
    let refusal = |cause: String| Error::input(name, None, cause);
    let damaged = |error: &dyn std::fmt::Display| refusal(format!("it is damaged: {error}"));
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    let (mut files, mut room) = (Vec::<File>::new(), limit);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
        // macOS adds a hidden file for each real one.
        if file.is_empty() || file.starts_with('.') {
            continue;
        }
        if files.iter().any(|(known, _)| known == file) {
            return Err(refusal(format!(
                "it has two files called {file}; unpack it first"
            )));
        }
        let mut contents = Vec::new();
        (entry.take(room + 1).read_to_end(&mut contents)).map_err(|error| damaged(&error))?;
        let too_large = || {
            refusal(format!(
                "it unpacks to more than the limit of {limit} bytes"
            ))
        };
        room = (room.checked_sub(contents.len() as u64)).ok_or_else(too_large)?;
        files.push((file.to_owned(), contents));
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_come_back_unless_they_are_damaged_or_too_large() {
        let file = |name: &str, bytes: &[u8]| (name.to_owned(), bytes.to_vec());
        let packed = pack(&[file("study/é.toml", b"steps = 1"), file("b", &[7; 5000])]).unwrap();
        let files = unpack("a.zip", &packed, 5009).unwrap();
        assert_eq!(files, [file("é.toml", b"steps = 1"), file("b", &[7; 5000])]);
        let error = unpack("a.zip", &packed, 5008).unwrap_err().to_string();
        assert!(error.contains("limit of 5008"), "{error}");
        for length in 0..packed.len() - 1 {
            assert!(unpack("a.zip", &packed[..length], 9000).is_err());
        }
    }
}
