// The first half of an odd step: the Lagrangian step and the sweep along x.

//# import hydro/march/lagrange
//# import hydro/march/sweep_x

const ROUTE = Route(3, -2, 3);

// The swept volumes with those of the ghost cells. Along x only the first ghost's are ever used.
fn beyond_side_walls(swept: Faces, tile: Tile, lane: Lane) -> Faces {
    if !tile.at_side_wall {
        return swept;
    }
    let i = lane.column;
    let x = from_column(real2(swept.west, swept.east), cell_index(i, mesh.nx), lane);
    let y = from_column(real2(swept.south, swept.north), flux_index(i, mesh.nx), lane);
    let ghost = reflected_flow(Flow(x[0], x[1]), i);
    let along = select(x, real2(ghost.entering, ghost.leaving), (i < 0) | (i >= mesh.nx));
    return Faces(along[0], along[1], y[0], y[1]);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    if progress.status > RUNNING {
        return;
    }
    var tile = start_march(group, ROUTE);
    let lane = lane_of(tile, index);
    let dt = progress.dt;
    var lagrange: LagrangeWindow;
    var sweep: SweepXWindow;
    var ahead = load_state(tile.row, lane);
    for (; tile.rehearsing || tile.row - 2 < tile.end_node_row; tile = marched_on(tile, ROUTE)) {
        let row = ahead;
        ahead = load_state(marched_on(tile, ROUTE).row, lane);
        let moved = lagrange_stage(&lagrange, row, dt, tile, lane);
        let j = tile.row - 2;
        if j >= tile.first_row - 1 {
            let swept = beyond_side_walls(moved.swept, tile, lane);
            let along = Flow(swept.west, swept.east);
            let across = Flow(swept.south, swept.north);
            let state = sweep_x_stage(
                &sweep, moved.state, along, across, FIRST_SWEEP, j, tile, lane,
            );
            store_state(state, j, tile, lane);
            if owns_node_row(tile, j) && lane.owns_nodes {
                swept_y[row_start(j) + lane.column] = swept.south;
            }
        }
    }
}
