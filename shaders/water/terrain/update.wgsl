// A cell's new state, from its faces and sources.

//# import water/terrain/edges
//# import water/terrain/loading
//# import water/terrain/waking

@group(0) @binding(7) var<storage, read_write> result: array<real>;

// False if the host knows that `mesh.has_sinks` is.
override MAY_HAVE_SINKS: bool = true;

var<private> sources: Cursor;

// A cell that waits for its northern face.
struct Pending {
    // Through its west, east and south faces.
    mass: real3,
    // The depth that the rain and the first two of those add.
    gain: real,
    // With all but that face applied.
    discharge: real2,
    // The height that its water can have fallen in the step, along x and y.
    fall: real2,
    fastest_wave: real,
    manning_squared: real,
}

fn pending(discharge: real2, form: Shape, west: Flux, east: Flux, south: Flux, lambda: real2, manning_squared: real, rain: real) -> Pending {
    let weight = mesh.model.gravity * form.depth * form.tilt;
    let along_x = east.momentum - west.momentum;
    let along_y = -south.momentum.yx;
    let changes = lambda.x * real2(along_x.x + weight.x, along_x.y) + lambda.y * real2(along_y.x, along_y.y + weight.y);
    var gain = lambda.x * (west.mass - east.mass);
    if MAY_RAIN {
        gain += rain;
    }
    return Pending(
        real3(west.mass, east.mass, south.mass),
        gain,
        discharge - changes,
        abs(form.tilt) + real2(west.drop + east.drop, south.drop),
        greater(greater(west.speed, east.speed), south.speed),
        manning_squared,
    );
}

// The depths that inflows give a cell and that pumps ask of it.
fn sources_at(place: vec2<i32>) -> real2 {
    var depths = real2();
    while sources.row == place.y {
        let mark = marks[sources.place];
        if (place.x >= mark.y) & (place.x < mark.z) {
            let given = ledger[mark.w].x;
            depths += max(real2(given, -given), real2());
        }
        sources = cursor_at(sources.place + 1);
    }
    return depths;
}

// What the pumps and the soil take of `depth`.
fn sunk(depth: real, pumped: real, place: vec2<i32>, tile: Tile) -> real {
    let rate = map_value(mesh.infiltration_at, mesh.infiltration, place.x, place.y, tile);
    let taken = lesser(depth, pumped);
    let both = lesser(depth, pumped + rate * progress.dt);
    budget += real4(0.0, taken, both - taken, 0.0);
    return both;
}

// A depth and its remainder, after a change that may be far below the depth's last place.
fn changed(depth: real, remainder: real, change: real) -> real2 {
    if has_remainders() {
        let sum = add_keeping_remainder(depth, remainder, change);
        return real2(sum.x, select(0.0, sum.y, sum.x > DRY));
    }
    return real2(greater(add_without_bias(depth, change, progress.seed), 0.0), 0.0);
}

// A cell as a step leaves it.
struct Finished {
    cell: Cell,
    remainder: real,
}

// Stores the new state of a cell that the lane owns.
fn finish(tile: Tile, place: vec2<i32>, old: Finished, cell: Pending, north: Flux, given: real2, lambda: real2) -> Finished {
    let gravity = mesh.model.gravity;
    budget.x += given.x;
    var change = cell.gain + lambda.y * (cell.mass.z - north.mass);
    if tile.is_marked {
        change += given.x;
    }
    // What crosses a boundary into a cell with no data has left the grid.
    if tile.has_rim {
        change = select(change, 0.0, is_solid(old.cell.w));
    }
    let free = cell.discharge - lambda.y * north.momentum.yx;
    // The bounds below would hide a NaN, so it is kept apart and stored for the host to find.
    let size = abs(old.cell.x + change) + abs(free.x) + abs(free.y);
    let is_sound = rate_bits(size) < INFINITE_BITS;
    fastest = select(INFINITE_BITS, fastest, is_sound);

    let before_sinks = greater(old.cell.x + change, 0.0);
    let wet_depth = greater(before_sinks, DRY);
    let inverse = 1.0 / wet_depth;
    let slowing = friction(progress.dt * gravity * cell.manning_squared, sqrt(dot(free, free)) * inverse, wet_depth);
    // No water gets faster than the waves around it, or itself, and a free fall can make it.
    let fall = real2(cell.fall.x, cell.fall.y + north.drop);
    let waves = real2(greater(cell.fastest_wave, north.speed));
    let bound = before_sinks * (max(waves, abs(old.cell.yz)) + gravity * lambda * fall);
    var discharge = min(max(slowing * free, -bound), bound);
    let velocity = discharge * inverse;

    if MAY_HAVE_SINKS && mesh.has_sinks != 0u {
        let taken = sunk(before_sinks, given.y, place, tile);
        discharge = select(discharge, velocity * (before_sinks - taken), taken > 0.0);
        // A cell that is emptied must not keep what rounding would leave it.
        change = select(change - taken, -2.0 * old.cell.x, (taken > 0.0) & (taken == before_sinks));
    }
    let sum = changed(old.cell.x, old.remainder, change);
    let depth = sum.x;
    let wet = depth > DRY;
    discharge = select(real2(), discharge, wet);

    let stored = place.y - mesh.first_stored_row;
    let at = state_index(place.x, stored);
    result[at] = select(size, depth, is_sound);
    result[at + mesh.pitch] = discharge.x;
    result[at + 2 * mesh.pitch] = discharge.y;
    if has_remainders() {
        result[at + 3 * mesh.pitch] = sum.y;
    }

    // The second rate keeps a film with little friction from outrunning its step.
    let inverse_width = mesh.model.inverse_width;
    let sliding = slowing * sqrt(dot(fall, gravity * inverse_width * inverse_width));
    let rate = greater(wave_rate(depth, velocity, inverse_width, gravity), sliding);
    fastest = max(fastest, select(0u, rate_bits(rate), wet));
    note_water(tile, place.y, old.cell.x, depth);
    if keeps_peaks() & wet {
        note_maxima(stored * mesh.pitch + place.x, sum, sqrt(dot(velocity, velocity)));
    }
    return Finished(Cell(depth, select(real2(), velocity, wet), old.cell.w), sum.y);
}
