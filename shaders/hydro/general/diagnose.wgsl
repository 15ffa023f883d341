// The diagnostics of each tile: the terms that limit the next time step, the sums for the summary,
// and any cell that has gone wrong.

//# import hydro/general/strain
//# import hydro/row_sweep/reduction

const LANES = 64;
const_assert LANES == WINDOW_LANES;

@group(0) @binding(4) var<storage, read_write> tile_diagnostics: array<Diagnostics>;

fn cfl_terms_of(cell: StrainedCell) -> CflTerms {
    let size = window.cell_size;
    let sound = window.gamma * (window.gamma - 1.0) * cell.gas.energy;
    // This keeps cold gas that starts at rest from falling more than a sixteenth of a cell.
    let falling = 4.0 * dot(abs(window.gravity), size.width);
    let sums = cell.sums;
    let flux = face_area(size) * real2(larger_magnitude(sums.west, sums.east), larger_magnitude(sums.south, sums.north));
    return CflTerms(
        sound + 2.0 * cell.viscosity.specific + falling,
        divide(0.5 * greater(flux.x, flux.y), divisor(cell.volume)),
        -2.0 * cell.growth_rate,
    );
}

fn cell_diagnostics(place: vec2<i32>) -> Diagnostics {
    let cell = strained_cell(place);
    let at = cell.nodes;
    let cfl = cfl_terms_of(cell);
    let south = dot(at.south_west, at.south_west) + dot(at.south_east, at.south_east);
    let north = dot(at.north_west, at.north_west) + dot(at.north_east, at.north_east);
    let mass = cell.gas.density * cell.volume;
    let internal = mass * cell.gas.energy;
    let kinetic = 0.125 * mass * (south + north);

    var fault = select(0u, TOO_FAST, limit_is_below(cfl, window.shortest_step, window.cell_size));
    fault = select(fault, NO_DENSITY, cell.gas.density <= 0.0);
    fault = select(NOT_FINITE, fault, is_finite(internal + kinetic));
    let row = u32(place.y + window.row_offset);
    return Diagnostics(cfl, mass, internal, kinetic, (fault << FAULT_ROW_BITS) | row, u32(place.x) - GHOSTS);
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
    let column = place_of(group, index).x;
    let first_row = window.first.y + i32(group.y) * window.tile_rows;
    var own: Diagnostics;
    for (var row = first_row; row < min(first_row + window.tile_rows, window.end.y); row++) {
        if column < window.end.x {
            own = combined(own, cell_diagnostics(vec2(column, row)));
        }
    }
    let total = workgroup_total(own, index);
    if index == 0u {
        tile_diagnostics[window.tiles_before + group.y * groups.x + group.x] = total;
    }
}
