//! How strictly a deck is read, and its warnings and errors.

use crate::Error;

pub(super) const MAX_WARNINGS: usize = 20;
pub(super) const LONG_LINE: &str = "text past column 100 is dropped, as CloverLeaf drops it; \
    a lone `\\` continues a line on the next";
pub(super) const LONG_LINE_IS_READ: &str =
    "the text past column 100 is read, but CloverLeaf and `clover_leaf` drop it";

/// Whose rules a deck is read by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// A mistake is read as it was plainly meant, or else refused.
    Marsilea,
    /// A mistake is read as CloverLeaf reads it, with a warning.
    Reference,
    /// Likewise, but a deck with no `*clover` line is all settings, as for the Bristol port.
    Bristol,
}

/// Collects the warnings about one deck, and makes its errors.
pub(super) struct Notes<'a> {
    pub file: &'a str,
    pub dialect: Dialect,
    pub warnings: Vec<(usize, String)>,
    /// Lines that lost words for being too long, which is the likely cause of a fault in them.
    pub truncated_lines: Vec<usize>,
}

impl Notes<'_> {
    pub fn warn(&mut self, line: usize, text: impl Into<String>) {
        self.warnings.push((line, text.into()));
    }

    pub fn error(&self, line: usize, cause: impl Into<String>) -> Error {
        let mut cause = cause.into();
        if self.truncated_lines.contains(&line) {
            cause += &format!(" ({LONG_LINE})");
        }
        Error::input(self.file, Some(line), cause)
    }

    pub fn into_warnings(mut self) -> Vec<String> {
        self.warnings.sort_by_key(|(line, _)| *line);
        let shown = self.warnings.iter().take(MAX_WARNINGS);
        let mut warnings: Vec<String> = shown
            .map(|(line, text)| format!("{}:{line}: {text}", self.file))
            .collect();
        if let Some((line, _)) = self.warnings.get(MAX_WARNINGS) {
            let more = self.warnings.len() - MAX_WARNINGS;
            warnings.push(format!("{}:{line}: {more} more from here on", self.file));
        }
        warnings
    }
}
