//! `marsilea examples`.

use std::path::Path;

use clap::Args;
use marsilea_io::checkpoint::is_checkpoint;
use marsilea_io::text::nearest;
use serde_json::json;

use super::{Status, console};
use crate::example::Example;
use crate::hydro::{Deck, deck};
use crate::water::{Scenario, scenario};
use crate::{Error, Result};

#[derive(Args)]
pub(super) struct Arguments {
    /// The one to print
    name: Option<String>,

    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

/// The built-in inputs of one command.
pub(super) struct Collection {
    noun: &'static str,
    command: &'static str,
    lists: &'static [&'static [Example]],
    cells: fn(Example) -> Result<[u32; 2]>,
}

pub(super) const DECKS: Collection = Collection {
    noun: "deck",
    command: "hydro",
    lists: &[deck::EXAMPLES, deck::STANDARD],
    cells: |example| Ok(Deck::parse(example.name, example.text)?.cells()),
};
pub(super) const SCENARIOS: Collection = Collection {
    noun: "scenario",
    command: "water",
    lists: &[scenario::EXAMPLES],
    cells: |example| Ok(Scenario::parse(example.name, example.text)?.cells()),
};
const ALL: [&Collection; 2] = [&DECKS, &SCENARIOS];

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let Some(name) = &arguments.name else {
        return list(arguments.json).map(|()| Status::Done);
    };
    let Some((collection, example)) = find(name) else {
        let advice = advice(name);
        return Err(Error::Usage(format!("`{name}` is not built in; {advice}")));
    };
    if arguments.json {
        let mut entry = collection.entry(example)?;
        entry["text"] = example.text.into();
        console::print_json(&entry)?;
    } else {
        console::print(example.text.trim_end())?;
    }
    Ok(Status::Done)
}

/// The example that a path names, or nothing if it names a file, which wins.
pub(super) fn built_in(path: &Path, collection: &Collection) -> Result<Option<Example>> {
    let name = path.to_string_lossy();
    match collection.examples().find(|example| example.name == name) {
        Some(example) if !path.is_file() => Ok(Some(example)),
        _ if path.try_exists().is_ok_and(|exists| !exists) => {
            let (noun, advice) = (collection.noun, advice(&name));
            let cause = format!("there is no such file, and no such {noun} is built in; {advice}");
            Err(Error::input(name, None, cause))
        }
        _ => match mistake(path, collection) {
            Some(cause) => Err(Error::input(name, None, cause)),
            None => Ok(None),
        },
    }
}

/// What something else is, that was given in place of one of a collection's kind.
fn mistake(path: &Path, Collection { noun, .. }: &Collection) -> Option<String> {
    if is_checkpoint(path) {
        return Some(format!(
            "this is a checkpoint; name its {noun}, and give this to `--resume`"
        ));
    }
    path.is_dir()
        .then(|| format!("this is a folder, not a {noun}'s file"))
}

/// What to tell someone who asked for an example that is not there.
pub(super) fn advice(name: &str) -> String {
    if let Some((Collection { noun, command, .. }, _)) = find(name) {
        return format!("it is a {noun}, for `marsilea {command}`");
    }
    // CloverLeaf's own files are called `clover_bm16.in` and so on.
    let stem = name.trim_start_matches("clover_");
    let stem = stem.trim_end_matches(".in").trim_end_matches(".toml");
    match nearest(stem, all().map(|(_, example)| example.name)) {
        Some(guess) => format!("did you mean the built-in `{guess}`?"),
        None => "`marsilea examples` lists those that are".to_owned(),
    }
}

fn all() -> impl Iterator<Item = (&'static Collection, Example)> {
    (ALL.into_iter()).flat_map(|each| each.examples().map(move |example| (each, example)))
}

fn find(name: &str) -> Option<(&'static Collection, Example)> {
    all().find(|(_, example)| example.name == name)
}

fn list(json: bool) -> Result<()> {
    if json {
        let entries: Result<Vec<_>> = all().map(|(each, example)| each.entry(example)).collect();
        return console::print_json(&entries?);
    }
    for collection @ Collection { noun, command, .. } in ALL {
        console::print(format!("`marsilea {command} NAME` runs a {noun}:"))?;
        for example in collection.examples() {
            console::print(format!("  {:16} {}", example.name, example.description()))?;
        }
    }
    console::print("`marsilea examples NAME` prints one, to save and edit.")
}

impl Collection {
    fn examples(&self) -> impl Iterator<Item = Example> + use<> {
        self.lists.iter().copied().flatten().copied()
    }

    fn entry(&self, example: Example) -> Result<serde_json::Value> {
        Ok(json!({
            "name": example.name,
            "command": self.command,
            "cells": (self.cells)(example)?,
            "description": example.description(),
        }))
    }
}
