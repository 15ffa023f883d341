// One pass of advection for momentum. It also finds the kinetic energy that the pass loses.

//# import hydro/general/work
//# import hydro/formulas/advection

fn cell_mass(cells: i32, at: i32) -> real {
    return load(cells + DENSITY, at) * load(cells + VOLUME, at);
}

// Before the pass.
fn mass_around(cells: i32, at: i32) -> real {
    let south = at - stride(1);
    let sum = (cell_mass(cells, south - 1) + cell_mass(cells, south)) + (cell_mass(cells, at - 1) + cell_mass(cells, at));
    return NODE_SHARE * sum;
}

// From a node to the next.
fn upper_mass_flux(at: i32) -> real {
    let own = flow_along(window.axis, MASS_FLUX, at);
    let other = flow_along(window.axis, MASS_FLUX, at - stride(1 - window.axis));
    return node_mass_flux((own.entering + other.entering) + (own.leaving + other.leaving));
}

// The velocity that `mass_flux` carries from a node to the next, less `frame`. The masses are those
// two nodes'.
fn carried_velocity(mass_flux: real, masses: real2, nodes: i32, at: i32, frame: real2) -> real2 {
    let along = stride(window.axis);
    let stencil = Stencil(
        load_pair(nodes, at - along),
        load_pair(nodes, at),
        load_pair(nodes, at + along),
        load_pair(nodes, at + 2 * along),
    );
    let donor = donor_in(stencil, mass_flux >= 0.0);
    let sigma = divide(abs(mass_flux), divisor(select(masses[1], masses[0], mass_flux >= 0.0)));
    let slope = real2(
        limited_cell_slope(donor.upwind.x, donor.downwind.x, sigma),
        limited_cell_slope(donor.upwind.y, donor.downwind.y, sigma),
    );
    return (donor.value - frame) + (1.0 - sigma) * slope;
}

@compute @workgroup_size(WINDOW_LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let place = place_of(group, index);
    if is_wanted(place) {
        let at = index_of(place);
        let along = stride(window.axis);
        let is_first = window.is_first_pass != 0u;
        let cells = select(ADVECTED_CELLS, CELLS, is_first);
        let nodes = select(NODES, MOVED_NODES, is_first);

        let flow = Flow(upper_mass_flux(at - along), upper_mass_flux(at));
        let before = mass_around(cells, at);
        let after = divisor(before + flow.entering - flow.leaving);
        // In the node's own frame, so that a fast uniform flow costs the heat no digits.
        let velocity = load_pair(nodes, at);
        let lower = carried_velocity(flow.entering, real2(mass_around(cells, at - along), before), nodes, at - along, velocity);
        let upper = carried_velocity(flow.leaving, real2(before, mass_around(cells, at + along)), nodes, at, velocity);
        let change = (flow.entering * lower - flow.leaving * upper) * after.inverse;
        store_pair(NODES + MOVED_NODES - nodes, at, velocity + change);

        // The kinetic energy that the fluxes bring, less that which the node gains. The second pass
        // leaves the sum for both passes, per unit of the node's final mass.
        let brought = flow.entering * dot(lower, lower) - flow.leaving * dot(upper, upper);
        let heat = 0.5 * (brought - after.value * dot(change, change));
        store(HEAT, at, select(divide(load(HEAT, at) + heat, after), heat, is_first));
    }
}
