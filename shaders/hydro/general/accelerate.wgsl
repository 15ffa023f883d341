// Accelerates each node by the stresses of its four cells, and by gravity.
//
// A stress pushes on the same areas that `correct` moves. So the work that the cells do is exactly
// the kinetic energy that the nodes gain, with axial symmetry too.

//# import hydro/general/lines

// A plane's values in the cells west and east of a node.
fn beside(plane: i32, at: i32) -> real2 {
    return real2(load(plane, at - 1), load(plane, at));
}

@compute @workgroup_size(WINDOW_LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let place = place_of(group, index);
    if is_wanted(place) {
        let at = index_of(place);
        let column = column_of(place);
        let radii = real2(column_of(place - vec2(1, 0)).cell_radius, column.cell_radius);
        let mass = 0.25 * dot(radii, beside(CELLS, at - stride(1)) + beside(CELLS, at));
        let south = beside(STRESS, at - stride(1));
        let north = beside(STRESS, at);
        let rise_x = column.node_radius * ((south[1] - south[0]) + (north[1] - north[0]));
        let gradient = face_area(window.cell_size) * real2(rise_x, dot(radii, north - south));

        let signs = signs_at(place);
        let acceleration = signs * window.gravity - 0.5 * reciprocal(mass) * gradient;
        store_pair(MOVED_NODES, at, abs(signs) * (load_pair(NODES, at) + progress.dt * acceleration));
    }
}
