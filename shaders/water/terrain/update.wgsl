// A cell's new state, from its faces and sources.

//# import water/row_sweep/extra_maxima
//# import water/terrain/active_tiles
//# import water/terrain/flux
//# import water/terrain/loading
//# import water/terrain/rain
//# import water/terrain/reconstruction
//# import water/terrain/soil
//# import water/terrain/wave_maxima

@group(0) @binding(6) var<storage, read_write> result: array<real>;

// False if the host knows that `mesh.has_sinks` is.
override MAY_HAVE_SINKS: bool = true;

var<private> sources: Cursor;
// Those of the cell that is to be updated next, loaded while its fluxes are computed.
var<private> prefetched_maxima: Maxima;
// Only a specialised kernel loads these early. Any other would hold them in runs that have none.
var<private> prefetched_extra_maxima: ExtraMaxima;
var<private> prefetched_wave_maxima: WaveMaxima;
var<private> prefetched_soil: Soil;

fn maxima_index(tile: Tile, place: vec2<i32>) -> i32 {
    let stored = stored_row(place.y, tile);
    return index_in_maxima(loaded_column(tile, place.x), stored);
}

fn prefetch_maxima(tile: Tile, place: vec2<i32>) {
    let at = maxima_index(tile, place);
    prefetched_maxima = load_maxima(at);
    if SPECIALISED && keeps_extra_maxima() {
        prefetched_extra_maxima = load_extra_maxima(at);
    }
    if SPECIALISED && keeps_wave_maxima() {
        prefetched_wave_maxima = load_wave_maxima(at);
    }
    if SPECIALISED && has_soil() {
        prefetched_soil = load_soil(at);
    }
}

fn own_extra_maxima(at: i32) -> ExtraMaxima {
    if SPECIALISED {
        return prefetched_extra_maxima;
    }
    return load_extra_maxima(at);
}

fn own_wave_maxima(at: i32) -> WaveMaxima {
    if SPECIALISED {
        return prefetched_wave_maxima;
    }
    return load_wave_maxima(at);
}

fn own_soil(at: i32) -> Soil {
    if SPECIALISED {
        return prefetched_soil;
    }
    return load_soil(at);
}

// A cell's update, but for its northern face, which the next turn of the sweep computes.
struct PartialUpdate {
    west_mass: real,
    east_mass: real,
    south_mass: real,
    // The depth that the rain and the western and eastern faces add.
    gain: real,
    discharge: real2,
    // The height that its water can have fallen in the step, along x and y.
    fall: real2,
    fastest_wave: real,
    manning_squared: real,
}

fn partial_update(discharge: real2, cell: Reconstruction, west: Flux, east: Flux, south: Flux, terms: StepTerms) -> PartialUpdate {
    let lambda = terms.lambda;
    let weight = mesh.model.gravity * cell.depth * cell.surface_difference;
    let along_x = east.momentum - west.momentum;
    let along_y = -face_lengths(terms.geometry).x * south.momentum.yx;
    var changes = lambda.x * real2(along_x.x + weight.x, along_x.y) + lambda.y * real2(along_y.x, along_y.y + weight.y);
    if on_sphere() {
        let midway = 0.5 * (cell.x.back.velocity + cell.x.ahead.velocity);
        changes -= (terms.dt * cell.depth) * deflection(terms.geometry, midway);
    }
    var gain = lambda.x * (west.mass - east.mass);
    if MAY_RAIN {
        gain += terms.rain;
    }
    return PartialUpdate(
        west.mass,
        east.mass,
        south.mass,
        gain,
        discharge - changes,
        abs(cell.surface_difference) + real2(west.drop + east.drop, south.drop),
        greater(greater(west.speed, east.speed), south.speed),
        terms.manning_squared,
    );
}

// The depths that inflows give a cell in the step, and that pumps ask of it.
struct Sources {
    inflow: real,
    pumped: real,
}

// Moves the cursor past the cell's row.
fn sources_at(place: vec2<i32>) -> Sources {
    var total = Sources();
    while sources.row == place.y {
        let site = tables[sources.position].site;
        if (place.x >= site.first_column) & (place.x < site.end_column) {
            let depth = tables[site.index].inflow_depth;
            total.inflow += max(depth, 0.0);
            total.pumped += max(-depth, 0.0);
        }
        sources = cursor_at(sources.position + 1);
    }
    return total;
}

// What the pumps and the soil take of `depth`, which goes into the budget.
fn take_sinks(tile: Tile, place: vec2<i32>, depth: real, pumped: real, dt: real, area: real) -> real {
    let infiltration = map_value(tile, mesh.infiltration_at, mesh.infiltration, place.x, place.y);
    let by_pumps = lesser(depth, pumped);
    var by_both = lesser(depth, pumped + infiltration * dt);
    if has_soil() {
        let at = maxima_index(tile, place);
        let soil = own_soil(at);
        let capacity = soil_capacity(soil, dt);
        soak(at, soil, lesser(depth - by_pumps, capacity));
        by_both = lesser(depth, by_both + capacity);
    }
    budget.outflow += area * by_pumps;
    budget.infiltration += area * (by_both - by_pumps);
    return by_both;
}

// The change may be far below the depth's last place.
fn add_to_depth(depth: FineDepth, change: real) -> FineDepth {
    if has_remainders() {
        let sum = add_keeping_remainder(depth, change);
        return FineDepth(sum.value, select(0.0, sum.remainder, sum.value > DRY));
    }
    return FineDepth(greater(add_without_bias(depth.value, change, this_step.seed), 0.0), 0.0);
}

// A cell, and the remainder of its depth.
struct FineCell {
    cell: Cell,
    remainder: real,
}

// Stores the new state of a cell that the lane owns, and returns it.
fn update_cell(tile: Tile, place: vec2<i32>, before: FineCell, partial: PartialUpdate, north: Flux, given: Sources, dt: real) -> FineCell {
    let old = before.cell;
    let gravity = mesh.model.gravity;
    let geometry = geometry_of_row(place.y);
    let inverse_width = geometry.inverse_width;
    let lengths = face_lengths(geometry);
    let lambda = dt * inverse_width;

    budget.inflow += geometry.area * given.inflow;
    var change = partial.gain + lambda.y * (lengths.x * partial.south_mass - lengths.y * north.mass);
    if tile.may_have_sites {
        change += given.inflow;
    }
    // What crosses a boundary into a cell with no data has left the grid.
    if tile.has_boundary_cells {
        change = select(change, 0.0, is_solid(old.bed));
    }
    let frictionless = partial.discharge - (lambda.y * lengths.y) * north.momentum.yx;
    // The bounds below would hide a NaN, so it is kept apart and stored for the host to find.
    let size = abs(old.depth + change) + abs(frictionless.x) + abs(frictionless.y);
    let is_sound = ordered_bits(size) < INFINITE_BITS;
    fastest = select(INFINITE_BITS, fastest, is_sound);

    let before_sinks = greater(old.depth + change, 0.0);
    let wet_depth = greater(before_sinks, DRY);
    let inverse = 1.0 / wet_depth;
    let drag = dt * gravity * partial.manning_squared;
    let slowing = friction(drag, sqrt(dot(frictionless, frictionless)) * inverse, wet_depth);
    // The new speed is at most the old one or that of the waves around, plus what a free fall adds.
    let slope = real2(partial.fall.x, partial.fall.y + north.drop) * inverse_width;
    let waves = real2(greater(partial.fastest_wave, north.speed));
    let bound = before_sinks * (max(waves, abs(old.velocity)) + (dt * gravity) * slope);
    var discharge = min(max(slowing * frictionless, -bound), bound);
    let velocity = discharge * inverse;

    if MAY_HAVE_SINKS && mesh.has_sinks != 0u {
        let taken = take_sinks(tile, place, before_sinks, given.pumped, dt, geometry.area);
        discharge = select(discharge, velocity * (before_sinks - taken), taken > 0.0);
        // A cell that is emptied must not keep what rounding would leave it.
        change = select(change - taken, -2.0 * old.depth, (taken > 0.0) & (taken == before_sinks));
    }
    let depth = add_to_depth(FineDepth(old.depth, before.remainder), change);
    let wet = depth.value > DRY;
    discharge = select(real2(), discharge, wet);

    let stored = place.y - mesh.first_stored_row;
    let at = state_index(place.x, stored);
    result[at] = select(size, depth.value, is_sound);
    result[at + mesh.pitch] = discharge.x;
    result[at + 2 * mesh.pitch] = discharge.y;
    if has_remainders() {
        result[at + 3 * mesh.pitch] = depth.remainder;
    }

    // A film with little friction must not slide further than a cell in the next step.
    let sliding = slowing * sqrt(gravity * dot(slope, inverse_width));
    let own_fastest = greater(speed_over_width(depth.value, velocity, inverse_width, gravity), sliding);
    fastest = max(fastest, select(0u, ordered_bits(own_fastest), wet));
    // Even a dry cell's water can soak away.
    let least = select(DRY, 0.0, MAY_HAVE_SINKS && mesh.infiltrates != 0u);
    note_water(tile, place.y, (depth.value > least) | (depth.value != old.depth));
    if keeps_peaks() & wet {
        update_maxima(maxima_index(tile, place), prefetched_maxima, depth, sqrt(dot(velocity, velocity)));
    }
    if keeps_extra_maxima() {
        let cell = maxima_index(tile, place);
        update_extra_maxima(cell, prefetched_maxima, own_extra_maxima(cell), depth, sqrt(dot(velocity, velocity)));
    }
    if keeps_wave_maxima() {
        let cell = maxima_index(tile, place);
        update_wave_maxima(cell, own_wave_maxima(cell), depth, dot(velocity, velocity));
    }
    return FineCell(Cell(depth.value, old.bed, select(real2(), velocity, wet)), depth.remainder);
}
