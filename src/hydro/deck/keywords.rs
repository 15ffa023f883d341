//! The words that a deck may use, here and in CloverLeaf's other ports.

use marsilea_io::text::nearest;

pub(super) const SETTINGS: [&str; 18] = [
    "state",
    "x_cells",
    "y_cells",
    "xmin",
    "ymin",
    "xmax",
    "ymax",
    "initial_timestep",
    "timestep_rise",
    "max_timestep",
    "end_time",
    "end_step",
    "summary_frequency",
    "visit_frequency",
    "test_problem",
    "profiler_on",
    "tiles_per_chunk",
    "tiles_per_problem",
];

/// Those of a `state` line.
pub(super) const STATE_KEYS: [&str; 10] = [
    "geometry", "density", "energy", "xvel", "yvel", "xmin", "xmax", "ymin", "ymax", "radius",
];

/// The settings that CloverLeaf does not have.
pub(super) const PHYSICS: [&str; 14] = [
    "gamma",
    "gravity_x",
    "gravity_y",
    "boundary_left",
    "boundary_right",
    "boundary_bottom",
    "boundary_top",
    "symmetry",
    "conserve_energy",
    "exact_end",
    "output_interval",
    "exact_density",
    "probe",
    "line_out",
];

/// Likewise, on a `state` line.
pub(super) const PHYSICS_STATE_KEYS: [&str; 2] = ["pressure", "tracer"];

/// Whether another port's word takes a value, or nothing if no port has the word. These words
/// choose an implementation or a device, and so have no effect here.
pub(super) fn port_word_takes_value(word: &str) -> Option<bool> {
    match word {
        "use_vector_loops" => Some(false),
        "cuda_device" | "tiles_per_task" => Some(true),
        _ if word.starts_with("use_") && word.ends_with("_kernels") => Some(false),
        _ if word.starts_with("opencl_") => Some(true),
        _ => None,
    }
}

/// What to add to the message about a word that is none of `known`.
pub(super) fn advice(word: &str, known: &[&str]) -> String {
    let has_physics = known.contains(&"gamma") || known.contains(&"pressure");
    let is_ours = PHYSICS.contains(&word) || PHYSICS_STATE_KEYS.contains(&word);
    if ["z_cells", "zmin", "zmax", "zvel"].contains(&word) {
        "; marsilea solves problems in two dimensions".to_owned()
    } else if is_ours && !has_physics {
        "; only `marsilea hydro` reads it".to_owned()
    } else if has_physics && word.starts_with(['+', '-', '*', '/', '^', '(']) {
        "; a formula goes in double quotes".to_owned()
    } else if has_physics && word == "gravity" {
        "; there are `gravity_x` and `gravity_y`".to_owned()
    } else if has_physics && word == "boundary" {
        "; each edge has its own, such as `boundary_left`".to_owned()
    } else if SETTINGS.contains(&word) || PHYSICS.contains(&word) {
        "; give it a line of its own".to_owned()
    } else if STATE_KEYS.contains(&word) || is_ours {
        "; it belongs on a state's line, which a lone `\\` continues on the next".to_owned()
    } else {
        let guess = nearest(word, known.iter().copied());
        guess.map_or(String::new(), |guess| format!("; is it `{guess}`?"))
    }
}
