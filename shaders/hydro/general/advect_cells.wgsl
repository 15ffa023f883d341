// One pass of advection for mass, internal energy and the tracer.

//# import hydro/general/work
//# import hydro/formulas/advection

// The density, and a quantity per unit mass.
fn with_density(cells: i32, quantity: i32, at: i32) -> real2 {
    return real2(load(cells + DENSITY, at), load(cells + quantity, at));
}

// What crosses a cell's lower face. Its `energy` is the flux of `quantity`.
fn lower_flux(cells: i32, quantity: i32, at: i32) -> Flux {
    let along = stride(window.axis);
    let stencil = Stencil(
        with_density(cells, quantity, at - 2 * along),
        with_density(cells, quantity, at - along),
        with_density(cells, quantity, at),
        with_density(cells, quantity, at + along),
    );
    let swept = load(SWEPT + window.axis, at);
    return face_flux(swept, stencil, load(cells + VOLUME, at - along), load(cells + VOLUME, at));
}

@compute @workgroup_size(WINDOW_LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let place = place_of(group, index);
    if is_wanted(place) {
        let at = index_of(place);
        let next = at + stride(window.axis);
        let cells = select(ADVECTED_CELLS, CELLS, window.is_first_pass != 0u);
        let swept = flow_along(window.axis, SWEPT, at);
        let volume = load(cells + VOLUME, at);

        // As a first pass, which takes the volume that it leaves from the swept ones.
        let lower = lower_flux(cells, ENERGY, at);
        let upper = lower_flux(cells, ENERGY, next);
        let gas = advected_cell(with_density(cells, ENERGY, at), volume, swept, lower, upper, FIRST_PASS);
        let entering = lower_flux(cells, TRACER, at);
        let leaving = lower_flux(cells, TRACER, next);
        let traced = advected_cell(with_density(cells, TRACER, at), volume, swept, entering, leaving, FIRST_PASS);

        let new_cells = CELLS + ADVECTED_CELLS - cells;
        store_pair(new_cells, at, gas);
        store(new_cells + TRACER, at, traced[1]);
        store(new_cells + VOLUME, at, volume + swept.entering - swept.leaving);
        store(MASS_FLUX + window.axis, at, lower.mass);
    }
}
