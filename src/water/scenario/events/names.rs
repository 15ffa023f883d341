//! The combinations of `[events]`, and their names, which must do as folders on every system.

use std::collections::HashSet;

use marsilea_io::text::quoted;

use crate::Result;
use crate::water::scenario::description::{EventValue, Events};
use crate::water::scenario::source::Source;

const MAX_EVENTS: usize = 10_000;
/// Of a name. File systems take 255.
const MAX_BYTES: usize = 200;
/// The folder of the greatest of all the events' maps.
pub(crate) const ENVELOPE: &str = "envelope";

/// One value of each key.
#[derive(Clone, Debug)]
pub(super) struct Combination {
    pub name: String,
    pub values: Vec<(String, EventValue)>,
}

pub(super) fn combinations(events: &Events, source: &Source) -> Result<Vec<Combination>> {
    check_keys(events, source)?;
    let mut all = vec![Vec::new()];
    for (key, values) in &events.keys {
        let extended = |earlier: &Vec<_>| {
            let with =
                |value: &EventValue| [&earlier[..], &[(key.clone(), value.clone())]].concat();
            values.iter().map(with).collect::<Vec<_>>()
        };
        all = all.iter().flat_map(extended).collect();
    }
    // Windows and macOS take names that differ only in case for the same.
    let mut seen = HashSet::new();
    let named = |values: Vec<(String, EventValue)>| {
        let parts: Vec<&str> = values.iter().map(|(_, value)| &*value.name).collect();
        let name = parts.join("_");
        let repeated = (!seen.insert(name.to_lowercase())).then_some("another event has it");
        match folder_fault(&name).or(repeated) {
            Some(why) => {
                let cause = format!(
                    "an event's folder cannot be called {}: {why}",
                    quoted(&name)
                );
                Err(source.error("events", cause))
            }
            None => Ok(Combination { name, values }),
        }
    };
    all.into_iter().map(named).collect()
}

fn check_keys(events: &Events, source: &Source) -> Result<()> {
    let counts = events.keys.iter().map(|(_, values)| values.len() as f64);
    let count: f64 = counts.product();
    if count > MAX_EVENTS as f64 {
        let fault = format!("has {count} combinations; the limit is {MAX_EVENTS}");
        return Err(source.fault("events", &fault));
    }
    if events.is_empty() || events.keys.len() > MAX_BYTES / 2 {
        let fault = format!(
            "needs 1 to {} keys, as in `aep = [\"5pc\", \"1pc\"]`",
            MAX_BYTES / 2
        );
        return Err(source.fault("events", &fault));
    }
    for (key, values) in &events.keys {
        let place = format!("events.{key}");
        if key.is_empty() || !key.chars().all(|c| c.is_alphanumeric() || c == '_') {
            let cause = format!(
                "the key {} may have only letters, digits and _",
                quoted(key)
            );
            return Err(source.error(&place, cause));
        }
        if values.is_empty() {
            return Err(source.fault(&place, "is an empty list"));
        }
        for (index, EventValue { name, .. }) in values.iter().enumerate() {
            let is_safe = |c: char| c.is_alphanumeric() || " _-+.%()".contains(c);
            if name.is_empty() || !name.chars().all(is_safe) {
                let fault = format!(
                    "has {}, but its values name folders, and may have only letters, digits, \
                     spaces and _-+.%(); put other text in a table, as in `{{ name = \"a\", file = \
                     \"storms/a.csv\" }}`, and write `{{{key}.file}}` for it",
                    quoted(name)
                );
                return Err(source.fault(&format!("{place}.{index}"), &fault));
            }
        }
    }
    Ok(())
}

pub(in crate::water::scenario) fn folder_fault(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let is_port = stem.len() == 4
        && (stem.starts_with("com") || stem.starts_with("lpt"))
        && stem.ends_with(|c: char| c.is_ascii_digit());
    if name.len() > MAX_BYTES {
        Some("it is longer than 200 bytes")
    } else if name.starts_with(['.', ' ']) || name.ends_with(['.', ' ']) {
        Some("it begins or ends with a dot or a space")
    } else if is_port || ["con", "prn", "aux", "nul"].contains(&stem) {
        Some("Windows keeps that name for a device")
    } else if [ENVELOPE, "summary.json", "report.html"].contains(&&*name)
        || name.starts_with("results.new")
        || name.starts_with("results.old")
    {
        Some("the results of the whole set have that name")
    } else {
        None
    }
}
