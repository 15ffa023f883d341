//! The decks that come with the program.

/// A deck under `assets/decks/`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Example {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal)*) => {
        &[$(Example {
            name: $name,
            text: include_str!(concat!("../../../assets/decks/", $name, ".in")),
        }),*]
    };
}

pub(crate) const EXAMPLES: &[Example] = examples!(
    "bm_short" "bm" "bm16_short" "bm16" "circle_walls" "collide" "column" "default" "drift"
    "odd_states" "point" "ramp" "sod" "squeeze" "tiny_corner" "tiny_walls"
);

impl Example {
    pub fn find(name: &str) -> Option<Self> {
        EXAMPLES.iter().copied().find(|each| each.name == name)
    }

    /// The comment on its first line.
    pub fn description(self) -> &'static str {
        let first = self.text.lines().next().unwrap_or_default();
        first.trim_start_matches('!').trim()
    }
}
