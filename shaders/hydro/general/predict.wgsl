// The predictor: each cell's pressure after half a step at the old velocity, with its viscosity.

//# import hydro/general/strain
//# import hydro/formulas/lagrangian

@compute @workgroup_size(WINDOW_LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let place = place_of(group, index);
    if is_wanted(place) {
        let cell = strained_cell(place);
        let stress = pressure_of(Gas(1.0, cell.gas.energy)) + cell.viscosity.specific;
        let halfway = expanded(cell.gas, stress, 0.5 * progress.dt * cell.growth_rate, window.cell_size);
        store(STRESS, index_of(place), greater(pressure_of(halfway), 0.0) + cell.viscosity.value);
    }
}
