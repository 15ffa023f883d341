//! CloverLeaf's test problems, which judge a run by its final kinetic energy.

/// The answer that CloverLeaf 1.3, or for the last three its Bristol port, expects.
pub(crate) fn kinetic_energy(problem: u64) -> Option<f64> {
    Some(match problem {
        1 => 1.82280367310258,
        2 => 1.19316898756307,
        3 => 2.58984003503994,
        4 => 0.307475452287895,
        5 => 4.85350315783719,
        168 => 0.02465082,
        287 => 0.6062609,
        487 => 0.6088288,
        _ => return None,
    })
}
