//! `marsilea examples`.

use clap::Args;
use serde_json::json;

use super::{Status, console};
use crate::hydro::Deck;
use crate::hydro::deck::{EXAMPLES, Example};
use crate::io::text::nearest;
use crate::{Error, Result};

#[derive(Args)]
pub(super) struct Arguments {
    /// The one to print
    name: Option<String>,

    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let Some(name) = &arguments.name else {
        return list(arguments.json).map(|()| Status::Done);
    };
    let Some(example) = Example::find(name) else {
        let advice = advice(name);
        return Err(Error::Usage(format!("`{name}` is not built in; {advice}")));
    };
    if arguments.json {
        let mut entry = entry(example)?;
        entry["text"] = example.text.into();
        console::print_json(&entry)?;
    } else {
        console::print(example.text.trim_end())?;
    }
    Ok(Status::Done)
}

/// What to tell someone who asked for a deck that is not built in.
pub(super) fn advice(name: &str) -> String {
    // CloverLeaf's own files are called `clover_bm16.in` and so on.
    let stem = name.trim_start_matches("clover_").trim_end_matches(".in");
    match nearest(stem, EXAMPLES.iter().map(|example| example.name)) {
        Some(guess) => format!("did you mean the built-in `{guess}`?"),
        None => "`marsilea examples` lists those that are".to_owned(),
    }
}

fn list(json: bool) -> Result<()> {
    if json {
        let entries: Result<Vec<_>> = EXAMPLES.iter().copied().map(entry).collect();
        return console::print_json(&entries?);
    }
    console::print("Decks, for `marsilea hydro NAME`; `marsilea examples NAME` prints one:")?;
    for example in EXAMPLES {
        console::print(format!("  {:13} {}", example.name, example.description()))?;
    }
    Ok(())
}

fn entry(example: Example) -> Result<serde_json::Value> {
    Ok(json!({
        "name": example.name,
        "command": "hydro",
        "cells": Deck::parse(example.name, example.text)?.cells(),
        "description": example.description(),
    }))
}
