// Copies the state into `work`, and fills the ghosts. This is where the boundary conditions act.

//# import hydro/general/lines
//# share Held

// What a place on an inflow's edge began with.
struct Held {
    cell: real2,
    node: real2,
    tracer: real,
}

@group(0) @binding(4) var<storage, read> held: array<Held>;
@group(0) @binding(5) var<storage, read> cells: array<real2>;
@group(0) @binding(6) var<storage, read> nodes: array<real2>;
@group(0) @binding(7) var<storage, read> tracers: array<real>;

@compute @workgroup_size(WINDOW_LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let place = place_of(group, index);
    if !is_wanted(place) {
        return;
    }
    let column = column_of(place);
    let row = row_of(place);
    let source = row.stored_cell * window.state_pitch + column.stored_cell;
    var cell = cells[source];
    var tracer = tracers[source];
    if max(column.held_cell, row.held_cell) >= 0 {
        let edge = held[select(row.held_cell + column.cell, column.held_cell + row.cell, column.held_cell >= 0)];
        cell = edge.cell;
        tracer = edge.tracer;
    }
    var node = nodes[row.stored_node * window.state_pitch + column.stored_node];
    if max(column.held_node, row.held_node) >= 0 {
        node = held[select(row.held_node + column.node, column.held_node + row.node, column.held_node >= 0)].node;
    }

    let at = index_of(place);
    store_pair(CELLS, at, cell);
    store(CELLS + TRACER, at, tracer);
    store_pair(NODES, at, node * signs_at(place));
}
