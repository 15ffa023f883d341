//! The built-in examples, in the order in which they are offered.

use std::sync::LazyLock;

use crate::example::Example;
use crate::hydro::deck;
use crate::water::scenario;

/// The one that the viewer opens on.
pub(super) const DEFAULT: &str = "valley";
/// The decks that are worth watching. The others are tests and benchmarks.
const SHOCKS: [&str; 9] = [
    "blasts",
    "triple_point",
    "bubble",
    "kelvin_helmholtz",
    "rayleigh_taylor",
    "implosion",
    "sedov",
    "noh",
    "sod",
];

pub(super) struct Entry {
    pub name: &'static str,
    pub summary: &'static str,
}

fn entries(examples: &[Example]) -> impl Iterator<Item = Entry> {
    examples.iter().map(|example| Entry {
        name: example.name,
        summary: example.description(),
    })
}

pub(super) static FEATURED: LazyLock<[(&str, Vec<Entry>); 2]> = LazyLock::new(|| {
    let mut floods: Vec<Entry> = entries(scenario::EXAMPLES).collect();
    floods.sort_by_key(|entry| entry.name != DEFAULT);
    let shocks = SHOCKS.map(|name| entries(deck::EXAMPLES).find(|entry| entry.name == name));
    [
        ("Floods", floods),
        ("Shocks", shocks.into_iter().flatten().collect()),
    ]
});

pub(super) fn tests() -> impl Iterator<Item = Entry> {
    entries(deck::EXAMPLES).filter(|entry| !SHOCKS.contains(&entry.name))
}

/// The featured example that comes `by` places after this one, wrapping round.
pub(super) fn neighbour(name: &str, by: isize) -> &'static str {
    let entries = FEATURED.iter().flat_map(|(_, entries)| entries);
    let names: Vec<&str> = entries.map(|entry| entry.name).collect();
    let index = names.iter().position(|each| *each == name);
    names[index.map_or(0, |index| {
        (index as isize + by).rem_euclid(names.len() as isize) as usize
    })]
}

/// A name as a heading.
pub(super) fn title(name: &str) -> String {
    match name {
        "kelvin_helmholtz" => return "Kelvin–Helmholtz".to_owned(),
        "rayleigh_taylor" => return "Rayleigh–Taylor".to_owned(),
        _ => {}
    }
    capitalised(&name.replace(['_', '-'], " "))
}

pub(super) fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
