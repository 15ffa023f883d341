//! From a scenario's text to its description, and the line of each key.

use marsilea_io::text;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::HAS_EVENTS;
use super::description::*;
use super::deserializer::{Value, folded, keys_of};
use super::limits::*;
use super::source::Source;
use crate::{Error, Result};

pub(super) fn read(name: &str, text: &str) -> Result<(Description, Source)> {
    let text = prepared(name, text)?;
    let document = Document::parse(name, &text)?;
    let source = document.source();
    // Its `{key}`s would otherwise be refused first, wherever a number is wanted.
    if document.has_events() {
        return Err(source.error("events", HAS_EVENTS));
    }
    Ok((document.description()?, source))
}

/// The text as the parser takes it, if it is within the limits.
pub(super) fn prepared(name: &str, text: &str) -> Result<String> {
    text::require_size(text.len(), MAX_BYTES).map_err(|cause| Error::input(name, None, cause))?;
    let text = text::normalise(text);
    limit_tables(name, &text)?;
    Ok(text)
}

/// A text that is valid TOML.
pub(super) struct Document<'a> {
    name: &'a str,
    text: &'a str,
    /// Where each line ends. None if no person has seen the text.
    breaks: Option<Vec<usize>>,
    root: Spanned<DeValue<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(name: &'a str, text: &'a str) -> Result<Self> {
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let table = DeTable::parse(text).map_err(|error| {
            let line = error.span().map(|span| line_at(&breaks, span.start));
            let content = line.and_then(|line| text.lines().nth(line - 1));
            let hint = syntax_hint(content.unwrap_or_default());
            let cause = format!("this is not valid TOML: {}{hint}", error.message());
            Error::input(name, line, cause)
        })?;
        let document = Self {
            name,
            text,
            breaks: Some(breaks),
            root: Spanned::new(table.span(), DeValue::Table(table.into_inner())),
        };
        // A file from a later release is refused as that, whatever keys it has.
        if let Some(version) = document.root.get_ref().get("version") {
            document.read::<Version>("version", version)?;
        }
        Ok(document)
    }

    pub fn without_lines(self) -> Self {
        let breaks = None;
        Self { breaks, ..self }
    }

    pub fn has_events(&self) -> bool {
        let mut entries = self.root.get_ref().as_table().into_iter().flatten();
        entries.any(|(key, _)| folded(key.get_ref()) == "events")
    }

    /// Reads `[events]`, and leaves the rest.
    pub fn take_events(&mut self) -> Result<Events> {
        let DeValue::Table(table) = self.root.get_mut() else {
            return Ok(Events::default());
        };
        let key = table.keys().find(|key| folded(key.get_ref()) == "events");
        match key.cloned().and_then(|key| table.remove(&key)) {
            Some(events) => self.read("events", &events),
            None => Ok(Events::default()),
        }
    }

    /// A failure is an offset in the text, and the cause.
    pub fn change(
        &mut self,
        change: impl FnOnce(&mut Spanned<DeValue<'a>>) -> std::result::Result<(), (usize, String)>,
    ) -> Result<()> {
        change(&mut self.root).map_err(|fault| self.refusal(fault))
    }

    pub fn description(&self) -> Result<Description> {
        let mut description: Description = self.read("", &self.root)?;
        let comment = self.text.lines().map_while(|line| line.strip_prefix('#'));
        description.caption = comment.map(str::trim).collect::<Vec<_>>().join("\n");
        Ok(description)
    }

    pub fn source(&self) -> Source {
        let (source, mut lines) = (Source::new(self.name), Vec::new());
        let Some(breaks) = &self.breaks else {
            return source;
        };
        let line_at = |offset| line_at(breaks, offset);
        list_lines("", None, self.root.get_ref(), &line_at, &mut lines);
        source.with_lines(lines)
    }

    fn read<T: DeserializeOwned>(&self, key: &str, value: &Spanned<DeValue>) -> Result<T> {
        (Value::new(key, value, home).read()).map_err(|fault| self.refusal(fault))
    }

    fn refusal(&self, (offset, cause): (usize, String)) -> Error {
        let line = self.breaks.as_ref().map(|breaks| line_at(breaks, offset));
        Error::input(self.name, line, cause)
    }
}

fn line_at(breaks: &[usize], offset: usize) -> usize {
    1 + breaks.partition_point(|&at| at < offset)
}

/// Refuses too many `[[tables]]` unparsed, since each takes the parser two kilobytes.
fn limit_tables(file: &str, text: &str) -> Result<()> {
    for (name, limit) in [
        ("gauge", MAX_GAUGES),
        ("section", MAX_SECTIONS),
        ("culvert", MAX_CONDUITS),
        ("pump", MAX_CONDUITS),
        ("inflow", MAX_INFLOWS),
        ("initial.region", MAX_REGIONS),
        ("weir", MAX_WEIRS),
        ("bridge", MAX_WEIRS),
    ] {
        let opens = |line: &str| {
            let inside = (line.trim_start().strip_prefix("[[")).and_then(|it| it.split_once("]]"));
            inside.is_some_and(|(inside, _)| inside.trim().eq_ignore_ascii_case(name))
        };
        let mut tables = text.lines().zip(1..).filter(|(line, _)| opens(line));
        if let Some((_, line)) = tables.nth(limit) {
            let cause = format!("`{name}` has too many entries; the limit is {limit}");
            return Err(Error::input(file, Some(line), cause));
        }
    }
    Ok(())
}

/// The usual ways in which a line that looks right is not TOML.
fn syntax_hint(line: &str) -> &'static str {
    let code = line.split('#').next().unwrap_or_default();
    let value = code.split_once('=').map_or("", |(_, value)| value.trim());
    let is_number = value.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    if code.contains(['“', '”', '‘', '’']) {
        " (use straight quotes)"
    } else if code.contains('\u{a0}') {
        " (the line holds a no-break space)"
    } else if value.contains('\\') {
        " (write a path with / in place of \\)"
    } else if is_number {
        " (write a number as 0.5 or 1500.0, with no comma and no unit)"
    } else if value.starts_with(char::is_alphabetic) {
        " (a word or a file name needs quotes)"
    } else {
        ""
    }
}

/// Where a key belongs that is unknown in `table`, if that is plain.
fn home(table: &str, key: &str) -> Option<String> {
    let tables = [
        ("", keys_of::<Description>()),
        ("grid", keys_of::<Grid>()),
        ("terrain", keys_of::<Terrain>()),
        ("terrain.edit", keys_of::<Edit>()),
        ("initial", keys_of::<Initial>()),
        ("initial.region", keys_of::<Region>()),
        ("boundary", keys_of::<Boundaries>()),
        ("rain", keys_of::<Rain>()),
        ("weather", keys_of::<super::description::Weather>()),
        ("inflow", keys_of::<Inflow>()),
        ("gauge", keys_of::<Gauge>()),
        ("section", keys_of::<Section>()),
        ("output", keys_of::<Output>()),
        ("weir", keys_of::<Weir>()),
        ("bridge", keys_of::<Bridge>()),
    ];
    // A stray key in a small table, such as a circle, is not there for want of a heading.
    tables.iter().find(|(name, _)| *name == table)?;
    let mut homes = tables.iter().filter(|(_, keys)| keys.contains(&key));
    match (homes.next()?.0, homes.next()) {
        ("", _) => Some("it belongs at the top of the file, above the first table".to_owned()),
        (home, None) => Some(format!("it belongs in `{home}`")),
        _ => None,
    }
}

/// Adds the keys inside a value that are not on its own `line`. `prefix` is its key and a dot.
fn list_lines(
    prefix: &str,
    line: Option<usize>,
    value: &DeValue,
    line_at: &dyn Fn(usize) -> usize,
    lines: &mut Vec<(String, usize)>,
) {
    let entries = value.as_table().into_iter().flatten();
    let entries = entries.map(|(key, value)| (folded(key.get_ref()), value));
    let items = value.as_array().into_iter().flatten().zip(0..);
    for (part, inner) in entries.chain(items.map(|(item, index)| (index.to_string(), item))) {
        let (key, own) = (format!("{prefix}{part}"), line_at(inner.span().start));
        list_lines(
            &format!("{key}."),
            Some(own),
            inner.get_ref(),
            line_at,
            lines,
        );
        if line != Some(own) {
            lines.push((key, own));
        }
    }
}
