//! Which text of a deck counts: its blocks, its comments and the length of its lines.

use marsilea_io::text::quoted;

use super::keywords::{PHYSICS, SETTINGS, STATE_KEYS};
use super::notes::{Dialect, LONG_LINE, LONG_LINE_IS_READ, Notes};
use super::words::{Word, is_separator, real, words_and_formulas_of, words_of};
use crate::{Error, Result};

/// CloverLeaf reads no more of a line.
const COLUMNS: usize = 100;
/// The largest number of states, each with every keyword, takes 220,000.
const MAX_WORDS: usize = 400_000;

/// The words between `*clover` and `*endclover`.
pub(super) fn split(text: &str, notes: &mut Notes) -> Result<Vec<Word>> {
    let opens = |line: &str| (words_of(line, 0).first()).is_some_and(|word| word.text == "*clover");
    let mut blocks = Blocks::default();
    if notes.dialect == Dialect::Bristol && !text.lines().any(opens) {
        blocks.enter("clover", 1);
    }
    let (mut words, mut strays) = (Vec::new(), Vec::new());
    for (line, whole) in (1..).zip(text.lines()) {
        let (kept, dropped) = split_at_column_limit(whole, notes.dialect);
        let mut found = words_of(kept, line);
        let Some(first) = found.first() else {
            if blocks.is_read() {
                check_line(whole, kept, dropped, line, notes)?;
            }
            continue;
        };
        if first.text.starts_with('*') && !blocks.closed {
            blocks.follow(&found, notes)?;
        } else if blocks.is_read() {
            check_line(whole, kept, dropped, line, notes)?;
            if notes.dialect == Dialect::Marsilea && kept.contains('"') {
                found = words_and_formulas_of(kept, line);
            }
            if let Some(at) = found.iter().position(|word| word.text == "\\") {
                notes.refuse_ignored(
                    &found[at..],
                    "follows a `\\`, which drops the rest of its line",
                )?;
                found.truncate(at);
            } else if let Some(last) = found.last_mut() {
                last.ends_line = true;
            }
            words.append(&mut found);
            if words.len() > MAX_WORDS {
                let cause = format!("the deck is over the limit of {MAX_WORDS} words");
                return Err(notes.error(line, cause));
            }
        } else if blocks.open.is_empty() && is_setting(first, notes.dialect) {
            found.truncate(2);
            strays.push(found);
        }
    }
    blocks.finish(notes)?;
    for stray in strays {
        let (first, place) = (&stray[0], "lies outside `*clover` ... `*endclover`");
        notes.refuse_ignored(&stray, place)?;
        notes.warn(
            first.line,
            format!("`{}` {place}, and is ignored", first.text),
        );
    }
    Ok(words)
}

fn is_setting(word: &Word, dialect: Dialect) -> bool {
    SETTINGS.contains(&&*word.text)
        || (dialect == Dialect::Marsilea && PHYSICS.contains(&&*word.text))
}

#[derive(Default)]
struct Blocks {
    /// Each with its first line, and the innermost last.
    open: Vec<(String, usize)>,
    /// Whether there has been a `*clover`, and whether an `*endclover`.
    opened: bool,
    closed: bool,
}

impl Blocks {
    fn is_read(&self) -> bool {
        !self.closed && self.open.last().is_some_and(|(name, _)| name == "clover")
    }

    fn enter(&mut self, name: &str, line: usize) {
        self.opened |= name == "clover";
        self.open.push((name.to_owned(), line));
    }

    /// Takes a line that starts with `*`.
    fn follow(&mut self, words: &[Word], notes: &mut Notes) -> Result<()> {
        let (marker, line) = (&words[0].text, words[0].line);
        let name = &marker[1..];
        if name == "clover" || name == "endclover" {
            notes.refuse_ignored(words, &format!("is on the line of `{marker}`"))?;
        }
        if let Some(ended) = name.strip_prefix("end") {
            let cause = match self.open.pop() {
                Some((open, _)) if open == ended => {
                    self.closed = ended == "clover";
                    return Ok(());
                }
                Some((open, _)) => format!("`{marker}` does not match `*{open}`"),
                None => format!("`{marker}` has no `*{ended}`"),
            };
            return Err(notes.error(line, cause));
        }
        if name == "clover" && words.len() > 1 {
            notes.warn(line, "words on the line of `*clover` are ignored");
        } else if name != "clover" && self.is_read() {
            notes.warn(
                line,
                format!("`{marker}` hides the lines up to `*end{name}`"),
            );
        }
        self.enter(name, line);
        Ok(())
    }

    fn finish(&self, notes: &Notes) -> Result<()> {
        if !self.opened {
            let cause =
                "no states are defined, since there is no `*clover` line for them to follow";
            return Err(Error::input(notes.file, None, cause));
        }
        let mut within = self.open.iter().skip_while(|(name, _)| name != "clover");
        match within.find(|(name, _)| name != "clover") {
            Some((name, line)) if notes.dialect == Dialect::Marsilea && !self.closed => {
                let marker = quoted(&format!("*{name}"));
                let cause = format!(
                    "{marker} starts a block that never ends, and would hide the rest of the deck; \
                     a comment starts with `!`"
                );
                Err(notes.error(*line, cause))
            }
            _ => Ok(()),
        }
    }
}

/// Without its comment: the part of a line that is read, and the part past the last column.
fn split_at_column_limit(line: &str, dialect: Dialect) -> (&str, &str) {
    let text = line.split(['!', ';']).next().unwrap_or_default();
    if dialect == Dialect::Marsilea {
        return (text.split('#').next().unwrap_or_default(), "");
    }
    let cut = text.char_indices().nth(COLUMNS);
    text.split_at(cut.map_or(text.len(), |(at, _)| at))
}

/// Finds what would be read otherwise than it looks, here or by CloverLeaf.
fn check_line(
    whole: &str,
    kept: &str,
    dropped: &str,
    line: usize,
    notes: &mut Notes,
) -> Result<()> {
    check_characters(kept, line, notes)?;
    let has_words = |text: &str| !text.chars().all(is_separator);
    let is_continued = || words_of(kept, line).iter().any(|word| word.text == "\\");
    if notes.dialect != Dialect::Marsilea {
        if kept.contains('#') {
            let cause = "`#` does not start a comment, so the words after it count; use `!`";
            notes.warn(line, cause);
        }
        if has_words(dropped) && !is_continued() {
            notes.warn(line, LONG_LINE);
            notes.truncated_lines.push(line);
        }
        return Ok(());
    }

    if has_words(split_at_column_limit(kept, Dialect::Reference).1) && !is_continued() {
        notes.warn(line, LONG_LINE_IS_READ);
    }
    let comment = &whole[kept.len()..];
    if comment.starts_with('#') {
        let theirs = words_of(split_at_column_limit(comment, Dialect::Reference).0, line);
        if let Some(key) = first_setting(&theirs) {
            let text = "is in a `#` comment, which CloverLeaf and `clover_leaf` obey; use `!`";
            notes.warn(line, format!("`{}` {text}", key.text));
        }
    }
    // In `x_cells=20; y_cells=20` the `;` is meant to separate two settings, not to comment.
    if let Some(rest) = comment.strip_prefix(';')
        && kept.ends_with(|last| !is_separator(last))
    {
        let (before, mut after) = (words_of(kept, line), words_of(rest, line));
        after.truncate(2);
        after.retain(|word| {
            real(&word.text).is_some() || before.iter().all(|it| it.text != word.text)
        });
        notes.refuse_ignored(&after, "follows a `;`, which starts a comment")?;
        if let Some(key) = after.first().filter(|word| PHYSICS.contains(&&*word.text)) {
            notes.warn(
                line,
                format!("`{}` follows a `;`, which starts a comment", key.text),
            );
        }
    }
    Ok(())
}

fn check_characters(text: &str, line: usize, notes: &mut Notes) -> Result<()> {
    let mut odd = None;
    for (at, character) in text.char_indices() {
        let after = &text[at + character.len_utf8()..];
        let is_dash = matches!(character, '\u{2010}'..='\u{2015}' | '\u{2212}');
        if is_dash && after.starts_with(|next: char| next.is_ascii_digit() || next == '.') {
            let cause = format!("`{character}` would be read as a blank; write a minus as `-`");
            return Err(notes.error(line, cause));
        }
        let is_blank = character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}');
        if !character.is_ascii() && !is_blank {
            odd.get_or_insert(character);
        }
    }
    match odd {
        Some(odd) if notes.dialect == Dialect::Marsilea => {
            return Err(notes.error(line, format!("{odd:?} has no meaning outside a comment")));
        }
        Some(odd) => notes.warn(line, format!("{odd:?} is read as a blank")),
        None => {}
    }
    Ok(())
}

/// A keyword that has a number after it, as it would hardly have in prose.
fn first_setting(words: &[Word]) -> Option<&Word> {
    let is_key = |word: &Word| SETTINGS.contains(&&*word.text) || STATE_KEYS.contains(&&*word.text);
    let mut pairs = words.windows(2);
    (pairs.find(|pair| is_key(&pair[0]) && real(&pair[1].text).is_some())).map(|pair| &pair[0])
}

impl Notes<'_> {
    /// Refuses a setting among words that CloverLeaf ignores, since it may be meant to count.
    fn refuse_ignored(&self, words: &[Word], place: &str) -> Result<()> {
        match first_setting(words).filter(|_| self.dialect == Dialect::Marsilea) {
            Some(key) => {
                let advice = "move it, or put `!` before it if it is not to count";
                Err(self.error(key.line, format!("`{}` {place}; {advice}", key.text)))
            }
            None => Ok(()),
        }
    }
}
