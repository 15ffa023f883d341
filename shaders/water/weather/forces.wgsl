// Adds a step's worth of the wind's stress and of the pressure's gradient to the discharges, in place and
// before the sweep. It does so in all the rows that a slab stores, so the halos need no exchange.
//
//     ∂q/∂t = (ρ_air/ρ) C |W| W − (h/ρ) ∇p

//# import water/tables
//# import water/weather/air
//# share ROWS_OF_AIR SHELTERED_DEPTH

const ROWS_OF_AIR: i32 = 32;
// In shallower water the stress falls with the depth, so that a film is not blown up a hill.
const SHELTERED_DEPTH: real = 0.25;

@group(0) @binding(6) var<storage, read_write> state: array<real>;

// What the wind adds to a discharge in `dt` seconds. It never drives the water faster than itself.
fn wind_impulse(wind: real2, depth: real, discharge: real2, dt: real) -> real2 {
    let speed = sqrt(dot(wind, wind));
    let way = wind / greater(speed, 1e-12);
    let drag = lesser(air.least_drag + air.drag_per_speed * speed, air.most_drag);
    let stress = air.density_ratio * drag * speed * speed * lesser(depth * (1.0 / SHELTERED_DEPTH), 1.0);
    let most = greater(depth * speed - sqrt(dot(discharge, discharge)), 0.0) + greater(-dot(discharge, way), 0.0);
    return lesser(dt * stress, most) * way;
}

// What a lane keeps of a lattice while its rows stay between two rows of nodes.
struct Strip {
    number: i32,
    south: real2,
    north: real2,
}

fn wind_on_nodes(blend: Blend, x: Interval, row: i32, factor: real2) -> real2 {
    let wind = real2(along_nodes(air.wind, blend, x, row).x, along_nodes(air.wind, blend, x, row + air.wind.nodes.y).x);
    return factor.x * wind + factor.y * real2(-wind.y, wind.x);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let column = i32(group.x * LANES + index);
    if !is_stepping() | (column >= air.cells.x) {
        return;
    }
    // The impulse stands for half a step on either side of its time, and nothing came before time 0.
    let dt = ramped() * select(progress.dt, 0.5 * progress.dt, narrow(progress.time) == 0.0);
    var wind_blend: Blend;
    var factor: real2;
    if air.wind.slots > 0 {
        wind_blend = blend_of_frames(air.wind, 2);
        let blend = blend_of_times(air.factor_times);
        factor = times[blend.early].factor + blend.share * (times[blend.late].factor - times[blend.early].factor);
    }
    var pressure_blend: Blend;
    if air.pressure.slots > 0 {
        pressure_blend = blend_of_frames(air.pressure, 1);
    }
    let wind_x = interval_of(column, air.wind.spacing.x);
    let pressure_x = interval_of(column, air.pressure.spacing.x);
    let per_pascal = dt * air.inverse_density / real2(air.pressure.spacing);
    var winds = Strip(-1, real2(), real2());
    var pressures = winds;

    let first = i32(group.y) * ROWS_OF_AIR;
    for (var stored = first; stored < min(first + ROWS_OF_AIR, air.stored_rows); stored++) {
        // On a periodic grid, a halo may hold a row of the grid's other end.
        let row = (stored + air.first_stored_row + air.cells.y) % air.cells.y;
        let at = stored * air.planes * air.pitch + column;
        let depth = state[at];
        var discharge = real2(state[at + air.pitch], state[at + 2 * air.pitch]);
        if air.wind.slots > 0 {
            let y = interval_of(row, air.wind.spacing.y);
            if y.number != winds.number {
                winds = Strip(y.number, wind_on_nodes(wind_blend, wind_x, y.number, factor), wind_on_nodes(wind_blend, wind_x, y.number + 1, factor));
            }
            discharge += wind_impulse(winds.south + y.share * (winds.north - winds.south), depth, discharge, dt);
        }
        if air.pressure.slots > 0 {
            let y = interval_of(row, air.pressure.spacing.y);
            if y.number != pressures.number {
                let south = along_nodes(air.pressure, pressure_blend, pressure_x, y.number);
                pressures = Strip(y.number, south, along_nodes(air.pressure, pressure_blend, pressure_x, y.number + 1));
            }
            var inverse_width = air.inverse_width;
            if air.on_sphere != 0u {
                inverse_width = tables[row + 1].geometry.inverse_width;
            }
            let change = pressures.north - pressures.south;
            discharge -= depth * (per_pascal * inverse_width) * real2(pressures.south.y + y.share * change.y, change.x);
        }
        if depth > DRY {
            state[at + air.pitch] = discharge.x;
            state[at + 2 * air.pitch] = discharge.y;
        }
    }
}
