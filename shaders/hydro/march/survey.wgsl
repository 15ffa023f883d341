// Looks the state over: the rates that limit the next time step, the sums for the summary, and any
// cell that has gone wrong. It reads one cell beyond its own, and writes one survey a tile.

//# import hydro/march/stress
//# import hydro/march/totals

struct SurveyWindow {
    stress: StressWindow,
    // Of the lane's cells so far.
    column: Survey,
}

fn survey_of(cell: StressedCell, column: i32, row: i32) -> Survey {
    let gas = cell.gas;
    let at = cell.nodes;
    let rates = cell_rates(gas, cell.viscosity, at, mesh.shape);
    let speeds_squared = dot(at.south_west, at.south_west) + dot(at.south_east, at.south_east)
        + dot(at.north_west, at.north_west) + dot(at.north_east, at.north_east);
    let internal = gas.density * gas.energy;
    let kinetic = 0.125 * gas.density * speeds_squared;

    var fault = select(0u, TOO_FAST, forbids(rates, SHORTEST_STEP, mesh.shape));
    // Rounding leaves gas that started with no energy a hair either side of zero.
    fault = select(fault, NEGATIVE_ENERGY, gas.energy < -SMALL);
    fault = select(fault, NO_DENSITY, gas.density <= 0.0);
    fault = select(NOT_FINITE, fault, is_finite(internal + kinetic));
    let placed = (fault << FAULT_ROW_BITS) | u32(row);
    return Survey(rates, gas.density, internal, kinetic, placed, u32(column));
}

// Takes row j and surveys row j - 1. It uses channel a.
fn survey_stage(window: ptr<function, SurveyWindow>, state: State, j: i32, tile: Tile, lane: Lane) {
    var stress_window = (*window).stress;
    let cell = stress_stage(&stress_window, state, j, tile, lane);
    (*window).stress = stress_window;
    if owns_cell_row(tile, j - 1) {
        (*window).column = combined((*window).column, survey_of(cell, lane.column, j - 1));
    }
}

fn store_survey(column: Survey, group: vec3<u32>, lane: Lane) {
    var own: Survey;
    if lane.owns_cells {
        own = column;
    }
    let total = workgroup_total(own, u32(lane.slot - PAD));
    if lane.slot == PAD {
        surveys[mesh.tiles_before + group.y * mesh.tiles_across + group.x] = total;
    }
}
