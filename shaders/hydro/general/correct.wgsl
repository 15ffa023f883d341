// The corrector: each cell after the whole step on the moving mesh, and the volumes that its west
// and south faces sweep.

//# import hydro/general/lines
//# import hydro/formulas/lagrangian

@compute @workgroup_size(WINDOW_LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let place = place_of(group, index);
    if is_wanted(place) {
        let at = index_of(place);
        let size = window.cell_size;
        let sums = weighted_face_sums(corners_at(NODES, at), corners_at(MOVED_NODES, at), areas_at(place));
        let swept = swept_volumes(sums, progress.dt, size);
        let change = volume_change(sums, progress.dt, size);

        let gas = gas_of(load_pair(CELLS, at));
        let volume = column_of(place).cell_radius;
        let inverse = reciprocals(real2(gas.density, volume));
        let moved = expanded(gas, load(STRESS, at) * inverse.x, change * inverse.y, size);
        store_pair(CELLS, at, real2(moved.density, greater(moved.energy, 0.0)));
        store(CELLS + VOLUME, at, volume + change);
        store(START_DENSITY, at, gas.density);
        store_pair(SWEPT, at, real2(swept.west, swept.south));
    }
}
