// Gives each cell the energy that advection lost, and stores the new state.

//# import hydro/general/lines

@group(0) @binding(5) var<storage, read_write> cells: array<real2>;
@group(0) @binding(6) var<storage, read_write> nodes: array<real2>;
@group(0) @binding(7) var<storage, read_write> tracers: array<real>;

// Twice the mass that advection moved through a cell along an axis, less what its nodes' motion
// would have moved. Gravity did work only on the latter.
fn surplus_mass(axis: i32, at: i32) -> real {
    let mass = flow_along(axis, MASS_FLUX, at);
    let swept = flow_along(axis, SWEPT, at);
    return (mass.entering + mass.leaving) - load(START_DENSITY, at) * (swept.entering + swept.leaving);
}

// Per unit of the cell's mass.
fn lost_energy(at: i32) -> real {
    let north = at + stride(1);
    let kinetic = 0.25 * ((load(HEAT, at) + load(HEAT, at + 1)) + (load(HEAT, north) + load(HEAT, north + 1)));
    let surplus = real2(surplus_mass(0, at), surplus_mass(1, at));
    let potential = 0.5 * dot(window.gravity * window.cell_size.width, surplus);
    return kinetic + divide(potential, divisor(load(CELLS + DENSITY, at) * load(CELLS + VOLUME, at)));
}

@compute @workgroup_size(WINDOW_LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let place = place_of(group, index);
    if is_wanted(place) {
        let at = index_of(place);
        var cell = load_pair(CELLS, at);
        if window.conserves_energy != 0u {
            cell[ENERGY] += lost_energy(at);
        }
        // Gas with no energy has none to give. A NaN passes, for the diagnostics to find.
        cell[ENERGY] = select(cell[ENERGY], 0.0, cell[ENERGY] < 0.0);

        // Beyond the last cells this stores values that are never used.
        let ghosts = i32(GHOSTS);
        let row = row_of(vec2(0, ghosts)).stored_cell + place.y - ghosts;
        let stored = row * window.state_pitch + place.x - ghosts;
        cells[stored] = cell;
        tracers[stored] = load(CELLS + TRACER, at);
        nodes[stored] = abs(signs_at(place)) * load_pair(MOVED_NODES, at);
    }
}
