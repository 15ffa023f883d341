//! Opening a run's outputs before any work, each known to be writable and to harm nothing.

use std::fs;
use std::path::{Path, PathBuf};

use marsilea_io::atomic::{Output, cannot_write};
use marsilea_io::results::{Claim, FileSet, Origin, Protected};

use crate::{Error, Result};

/// The paths that a run reads and writes.
pub(crate) struct Paths {
    /// Files that must not be written again.
    taken: Vec<Protected>,
    reserves_stdout: bool,
    /// From the innermost out.
    new_folders: Vec<PathBuf>,
}

impl Paths {
    pub fn new(reserves_stdout: bool) -> Self {
        Self {
            taken: Vec::new(),
            reserves_stdout,
            new_folders: Vec::new(),
        }
    }

    pub fn protect(&mut self, path: &Path, what: impl Into<String>) {
        let (path, what) = (path.to_owned(), what.into());
        self.taken.push(Protected { path, what });
    }

    /// Creates a folder, which is removed again if nothing comes to be written in it.
    pub fn folder(&mut self, option: &str, path: &Path) -> Result<()> {
        let missing = path.ancestors().take_while(|folder| !folder.exists());
        self.new_folders.splice(..0, missing.map(Path::to_owned));
        if path.exists() && !path.is_dir() {
            let path = path.display();
            return Err(Error::Usage(format!(
                "the results need a folder, and {path} is a file; name another with `{option}`"
            )));
        }
        fs::create_dir_all(path).map_err(|source| cannot_write(path, source))
    }

    /// `what` is how a later output that clashes with this one will call it.
    pub fn file(&mut self, option: &str, path: &Path, what: &str) -> Result<Output> {
        let output = self.open(option, path)?;
        self.protect(path, what);
        Ok(output)
    }

    /// As `file`, for one that may be written again.
    pub fn open(&self, option: &str, path: &Path) -> Result<Output> {
        let output = Output::create(path)?;
        let harm = match self.taken.iter().find(|other| output.replaces(&other.path)) {
            Some(other) => format!("would overwrite {}", other.what),
            None if self.reserves_stdout && output.is_standard_output() => {
                "is standard output, which `--json` keeps for itself".to_owned()
            }
            None => return Ok(output),
        };
        Err(Error::Usage(format!(
            "`{option} {}` {harm}",
            path.display()
        )))
    }

    /// A set of results. It comes after every other input and output, so that it spares them.
    pub fn claim(
        &self,
        folder: &Path,
        set: impl FileSet + 'static,
        origin: &Origin,
    ) -> Result<Claim> {
        Claim::take(folder, set, origin, &self.taken)
    }

    /// A file in one format, if the option was given.
    pub fn picture(
        &mut self,
        option: &str,
        path: Option<&Path>,
        format: &str,
    ) -> Result<Option<Output>> {
        let Some(path) = path else {
            return Ok(None);
        };
        let output = self.file(option, path, &format!("that of `{option}`"))?;
        if path
            .extension()
            .is_some_and(|end| !end.eq_ignore_ascii_case(format))
        {
            let path = path.display();
            return Err(Error::Usage(format!(
                "`{option} {path}`: only {format} is written"
            )));
        }
        Ok(Some(output))
    }
}

/// Where a run that has begun can be watched, unless that is where its results will be.
pub(super) fn rerun_note(claim: &Claim) -> Option<String> {
    Some(format!(
        "this run writes to {}, and replaces the earlier results when it has succeeded",
        claim.rerun_folder()?.display()
    ))
}

impl Drop for Paths {
    fn drop(&mut self) {
        for folder in &self.new_folders {
            // This fails, as it should, unless the folder is empty.
            _ = fs::remove_dir(folder);
        }
    }
}
