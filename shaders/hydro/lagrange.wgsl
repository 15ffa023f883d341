// The first half of an even step: the Lagrangian step alone.

//# import hydro/march/lagrange

const ROUTE = Route(2, -2, 0);

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    if progress.status > RUNNING {
        return;
    }
    var tile = start_march(group, ROUTE);
    let lane = lane_of(tile, index);
    let dt = progress.dt;
    var lagrange: LagrangeWindow;
    var ahead = load_state(tile.row, lane);
    for (; tile.row - 2 < tile.end_node_row; tile = marched_on(tile, ROUTE)) {
        let row = ahead;
        ahead = load_state(tile.row + 1, lane);
        let moved = lagrange_stage(&lagrange, row, dt, tile, lane);
        let j = tile.row - 2;
        store_state(moved.state, j, tile, lane);
        if owns_node_row(tile, j) && lane.owns_nodes {
            swept_x[row_start(j) + lane.column] = moved.swept.west;
            swept_y[row_start(j) + lane.column] = moved.swept.south;
        }
    }
}
