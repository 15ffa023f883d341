// Looks the state over: the rates that limit the next time step, the sums for the summary, and any
// cell that has gone wrong. It reads one cell beyond its own, and writes one survey a tile.

//# import hydro/march/stress
//# import hydro/march/totals

@group(0) @binding(1) var<storage, read> progress: Progress;
@group(0) @binding(2) var<storage, read> cells: array<real2>;
@group(0) @binding(3) var<storage, read> nodes: array<real2>;
@group(0) @binding(4) var<storage, read_write> surveys: array<Survey>;

fn survey_of(cell: StressedCell, column: i32, row: i32) -> Survey {
    let gas = cell.gas;
    let at = cell.nodes;
    let rates = cell_rates(gas, cell.viscosity, at, mesh.shape);
    let speeds_squared = dot(at.south_west, at.south_west) + dot(at.south_east, at.south_east)
        + dot(at.north_west, at.north_west) + dot(at.north_east, at.north_east);
    let internal = gas.density * gas.energy;
    let kinetic = 0.125 * gas.density * speeds_squared;

    var fault = select(0u, TOO_FAST, forbids(rates, SHORTEST_STEP, mesh.shape));
    fault = select(fault, NEGATIVE_ENERGY, gas.energy < 0.0);
    fault = select(fault, NO_DENSITY, gas.density <= 0.0);
    fault = select(NOT_FINITE, fault, is_finite(internal + kinetic));
    let placed = (fault << FAULT_ROW_BITS) | u32(row);
    return Survey(rates, gas.density, internal, kinetic, placed, u32(column));
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) index: u32,
) {
    if progress.status > RUNNING {
        return;
    }
    let tile = tile_of(group);
    let lane = lane_of(tile, index);

    var column: Survey;
    var window: StressWindow;
    var ahead = load_state(lane, tile.first_row - 1);
    for (var j = tile.first_row - 1; j <= tile.end_row; j++) {
        let row = ahead;
        ahead = load_state(lane, j + 1);
        let cell = stress_stage(&window, lane, row);
        if owns_cell_row(tile, j - 1) {
            column = combined(column, survey_of(cell, lane.column, j - 1));
        }
        workgroupBarrier();
    }

    if !lane.owns_cells {
        column = Survey();
    }
    let total = workgroup_total(column, index);
    if index == 0u {
        surveys[mesh.tiles_before + group.y * groups.x + group.x] = total;
    }
}
