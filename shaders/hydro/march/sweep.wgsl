// The buffers of a sweep along either axis.

//# import hydro/formulas/remap
//# import hydro/march/walls
//# import hydro/progress

@group(0) @binding(1) var<storage, read> progress: Progress;
@group(0) @binding(2) var<storage, read> cells: array<real2>;
@group(0) @binding(3) var<storage, read> nodes: array<real2>;
@group(0) @binding(4) var<storage, read_write> new_cells: array<real2>;
@group(0) @binding(5) var<storage, read_write> new_nodes: array<real2>;
@group(0) @binding(6) var<storage, read> swept_x: array<real>;
@group(0) @binding(7) var<storage, read> swept_y: array<real>;

// The volumes swept by the west and east faces of a cell, before any change of sign.
fn load_swept_x(column: i32, row: i32) -> Flow {
    return Flow(
        swept_x[row_start(row) + node_index(column, mesh.nx)],
        swept_x[row_start(row) + node_index(column + 1, mesh.nx)],
    );
}

// Likewise for the south face.
fn load_swept_y(column: i32, row: i32) -> real {
    return swept_y[row_start(node_index(row, mesh.ny)) + column];
}

fn reflected_flow(flow: Flow, index: i32, n: i32) -> Flow {
    return Flow(reflected(flow.entering, index, n), reflected(flow.leaving, index + 1, n));
}
