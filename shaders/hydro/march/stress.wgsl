// The first stage of the Lagrangian step and of the survey: from rows of the state to cells with
// their nodes and viscosity, one row behind.

//# import hydro/formulas/viscosity
//# import hydro/march/walls

struct StateRow {
    cell: real2,
    node: real2,
}

struct StressedCell {
    gas: Gas,
    viscosity: real,
    nodes: Corners,
}

// The row that came last, and the pressure of the one before.
struct StressWindow {
    gas: Gas,
    pressure: real,
    pressure_jump_x: real,
    south_pressure: real,
    west_node: real2,
    east_node: real2,
}

var<workgroup> pressures: array<real, SLOTS>;
var<workgroup> old_velocities: array<real2, SLOTS>;

fn load_state(lane: Lane, row: i32) -> StateRow {
    return StateRow(
        cells[row_start(cell_index(row, mesh.ny)) + cell_index(lane.column, mesh.nx)],
        nodes[row_start(row) + node_index(lane.column, mesh.nx)],
    );
}

// Takes row j and gives row j - 1. A barrier must come between two calls.
fn stress_stage(window: ptr<function, StressWindow>, lane: Lane, row: StateRow) -> StressedCell {
    let gas = Gas(row.cell.x, row.cell.y);
    let p = pressure(gas);
    pressures[lane.slot] = p;
    old_velocities[lane.slot] = row.node;
    workgroupBarrier();
    let jump_x = pressures[lane.slot + 1] - pressures[lane.slot - 1];
    let east_node = old_velocities[lane.slot + 1];

    let last = *window;
    *window = StressWindow(gas, p, jump_x, last.pressure, row.node, east_node);
    let corners = Corners(last.west_node, last.east_node, row.node, east_node);
    let jump = real2(last.pressure_jump_x, p - last.south_pressure);
    return StressedCell(last.gas, viscosity(last.gas.density, corners, jump, mesh.shape), corners);
}
