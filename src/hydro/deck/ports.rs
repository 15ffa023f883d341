//! The words that CloverLeaf's other ports define. They choose an implementation or a device, and
//! so have no effect here.

/// Whether a port's word takes a value, or nothing if no port has the word.
pub(super) fn takes_value(word: &str) -> Option<bool> {
    match word {
        "use_vector_loops" => Some(false),
        "cuda_device" | "tiles_per_task" => Some(true),
        _ if word.starts_with("use_") && word.ends_with("_kernels") => Some(false),
        _ if word.starts_with("opencl_") => Some(true),
        _ => None,
    }
}

/// Whether a word is that of a port in three dimensions, whose problems cannot be solved here.
pub(super) fn is_three_dimensional(word: &str) -> bool {
    ["z_cells", "zmin", "zmax", "zvel"].contains(&word)
}
