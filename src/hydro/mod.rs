//! CloverLeaf's problem: the Euler equations for one ideal gas on a staggered mesh.

mod deck;
mod problem;
pub(crate) mod test_problem;

pub use deck::Deck;
