//! The decks that come with the program.

use crate::io::example::{Example, examples};

pub(crate) const EXAMPLES: &[Example] = examples!("decks", ".in":
    "bm_short" "bm" "bm16_short" "bm16" "circle_walls" "collide" "column" "default" "drift"
    "odd_states" "point" "ramp" "sod" "squeeze" "tiny_corner" "tiny_walls"
    "blasts" "bubble" "triple_point"
);
