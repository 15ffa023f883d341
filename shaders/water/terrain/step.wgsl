// One step of the terrain scheme. Each turn of the row sweep takes in a row, reconstructs the one
// below it, and updates the one below that.

//# import water/terrain/boundary_faces
//# import water/terrain/exchange
//# import water/terrain/update
//# import water/terrain/weir_faces
//# pin_loads

// What a lane keeps from one row to the next.
struct Window {
    // Loading a row ahead hides the memory's latency.
    prefetched: StoredCell,
    // The last two cells that it took in, and more of what was stored for them.
    south: Cell,
    centre: Cell,
    south_remainder: real,
    centre_remainder: real,
    centre_discharge: real2,
    // The rest is of the southern cell.
    northern_side: Side,
    partial: PartialUpdate,
    is_near_boundary: bool,
}

var<private> window: Window;

fn sweep_row(tile: Tile, column: i32, slot: i32, row: i32, shortens_first_row: bool) {
    let old = window;
    advance_window(tile, column, row + 1);
    let along_y = stencil_along_y(old, window);
    let terms = step_terms(tile, column, row, old.centre);
    let along_x = stencil_along_x(old.centre, along_y.levels.y, slot);
    var in_x = neighbours(along_x);
    var in_y = neighbours(along_y);
    let surface_steps = real2(in_x.back.surface_step, in_y.back.surface_step);
    let near_boundary = is_near_boundary(tile, along_x, along_y);
    if near_boundary {
        in_x = with_boundaries(in_x, along_x, 0);
        in_y = with_boundaries(in_y, along_y, 1);
    }
    var weirs = real2();
    if tile.has_weirs {
        weirs = weirs_around(tile, vec2(column, row), along_x, along_y);
    }
    let cell = reconstruct_muscl_hancock(old.centre, in_x, in_y, weirs, terms, mesh.model);

    // Any sooner, and the compiler would wait for the load in order to move it between registers.
    prefetch(tile, column, row + 2);
    // The row below the tile supplies only its northern side.
    if shortens_first_row && row < tile.first.y {
        workgroupBarrier();
        pass_cell(window.centre, along_y.levels.z, slot);
        workgroupBarrier();
        window.northern_side = cell.y.ahead;
        return;
    }
    prefetch_maxima(tile, vec2(column, row - 1));
    let west = face_states(side_from_west(cell.x.ahead, slot), cell.x.back, surface_steps.x);
    let south = face_states(old.northern_side, cell.y.back, surface_steps.y);
    var faces = CellFaces(Face(west, Crossing()), Face(south, Crossing()));
    if near_boundary {
        let columns = vec2(owns_column(tile, column - 1), owns_column(tile, column));
        let rows = vec2(owns_row(tile, row - 1), owns_row(tile, row));
        let weights = terms.geometry.area * terms.lambda * real2(1.0, face_lengths(terms.geometry).x);
        faces.west = with_outer_water(west, along_x, 0, columns & rows.yy, weights.x);
        faces.south = with_outer_water(south, along_y, 1, rows & columns.yy, weights.y);
    }
    var fluxes = fluxes_with_crests(faces.west.states, faces.south.states, mesh.model);
    if tile.has_weirs {
        fluxes.west = with_weir(fluxes.west, faces.west.states, along_x, tile, vec2(column, row), 0);
        fluxes.south = with_weir(fluxes.south, faces.south.states, along_y, tile, vec2(column, row), 1);
    }
    if near_boundary {
        fluxes = CellFluxes(cross_boundary(fluxes.west, faces.west.crossing), cross_boundary(fluxes.south, faces.south.crossing));
    }
    pass_cell(window.centre, along_y.levels.z, slot);
    let east_flux = flux_from_east(fluxes.west.left, slot);

    if owns_row(tile, row - 1) {
        update_and_report(tile, vec2(column, row - 1), old, fluxes.south.left, terms.dt);
    }
    window.partial = partial_update(old.centre_discharge, cell, fluxes.west.right, east_flux, fluxes.south.right, terms);
    window.northern_side = cell.y.ahead;
    window.is_near_boundary = near_boundary;
}

fn prefetch(tile: Tile, column: i32, row: i32) {
    window.prefetched = load_cell(tile, loaded_column(tile, column), row);
}

// Takes in the prefetched cell, which is of `row`.
fn advance_window(tile: Tile, column: i32, row: i32) {
    window.south = window.centre;
    window.centre = or_outside(tile, vec2(column, row), cell_of(window.prefetched));
    window.south_remainder = window.centre_remainder;
    window.centre_remainder = window.prefetched.remainder;
    window.centre_discharge = window.prefetched.discharge;
}

// A cell's level above the datum, with its depth's remainder. Near the datum, the bed and the depth
// cancel exactly; `lesser` keeps a compiler from adding the remainder first.
fn level_of(cell: Cell, remainder: real) -> real {
    return select(UNKNOWN_LEVEL, lesser(cell.bed + cell.depth, SOLID) + remainder, has_remainders());
}

// From the window before and after it advanced.
fn stencil_along_y(old: Window, now: Window) -> Stencil {
    let levels = real3(
        level_of(old.south, old.south_remainder),
        level_of(old.centre, old.centre_remainder),
        level_of(now.centre, now.centre_remainder),
    );
    return Stencil(transposed(old.south), transposed(old.centre), transposed(now.centre), levels);
}

fn step_terms(tile: Tile, column: i32, row: i32, cell: Cell) -> StepTerms {
    let in_grid = loaded_column(tile, column);
    let dt = this_step.dt;
    let geometry = geometry_of_row(row);
    let lambda = dt * geometry.inverse_width;
    let manning_squared = map_value(tile, mesh.manning_at, mesh.manning_squared, in_grid, row);
    let drag = dt * mesh.model.gravity * manning_squared;
    var rain_share = select(map_value(tile, mesh.rain_share_at, 1.0, in_grid, row), 0.0, is_solid(cell.bed));
    if has_rain_grid() || loses_rain() {
        rain_share = net_rain_share(tile, vec2(column, row), rain_share);
    }
    return StepTerms(dt, lambda, manning_squared, drag, select(0.0, this_step.rain * rain_share, MAY_RAIN), geometry);
}

// Updates the southern cell of `old`, and shows it to its boundary faces and probes.
fn update_and_report(tile: Tile, place: vec2<i32>, old: Window, north: Flux, dt: real) {
    var given: Sources;
    if tile.may_have_sites {
        given = sources_at(place);
    }
    var now: FineCell;
    if owns_column(tile, place.x) {
        now = update_cell(tile, place, FineCell(old.south, old.south_remainder), old.partial, north, given, dt);
        if MAY_LEAK && old.is_near_boundary && mesh.has_driven_faces != 0u {
            report_inner_cell(tile, place, now.cell);
        }
    }
    while tile.may_have_sites && probes.row == place.y {
        let discharges = FaceDischarges(old.partial.west_mass, old.partial.east_mass, old.partial.south_mass, north.mass);
        update_probe(place.x, FineDepth(now.cell.depth, now.remainder), discharges);
        probes = cursor_at(probes.position + 1);
    }
}

// With two rows to a turn of the loop, fewer values move from one register to another. But with
// the code for rain or for the sea, that loop would not fit in the instruction cache.
fn sweep_tile(tile: Tile, index: u32, rows_a_turn: i32) {
    let column = tile.origin + i32(index);
    for (var row = tile.first.y - 2; row < tile.first.y; row++) {
        prefetch(tile, column, row);
        advance_window(tile, column, row);
    }
    prefetch(tile, column, tile.first.y);
    pass_cell(window.centre, level_of(window.centre, window.centre_remainder), i32(index) + 1);
    workgroupBarrier();
    // Where the roughness is constant, this then never changes, and takes no register.
    window.partial.manning_squared = mesh.manning_squared;
    for (var row = tile.first.y - 1; row <= tile.end.y; row += rows_a_turn) {
        sweep_row(tile, column, i32(index) + 1, row, rows_a_turn == 1);
        if rows_a_turn > 1 {
            sweep_row(tile, column, i32(index) + 1, row + 1, false);
        }
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    clear_activations(index);
    prepare_outer_slots(i32(index) + 1);
    let assigned = load_assignment(group, index);
    let stack = assigned.stack;
    let status = assigned.status;
    begin_report(status, index);
    if (progress.status != RUNNING) | (stack.height == 0) | !is_active(status) {
        return;
    }
    var tile = tile_of(vec2(stack.column, stack.row), stack.height, 1);
    tile.has_weirs = WITH_WEIRS && (status.special_faces & WEIR_FACES) != 0u;
    tile.has_boundary_cells = MAY_LEAK && status.special_faces != select(0u, WEIR_FACES, tile.has_weirs);
    sources = cursor_at(status.first_source);
    begin_rain();
    if SPECIALISED && is_plain(tile, status) && !tile.has_weirs {
        sweep_tile(as_plain(tile), index, select(2, 1, MAY_RAIN || WITH_OCEAN));
    } else if SPECIALISED && WITH_WEIRS && is_plain(tile, status) {
        // On rough ground a coarser grid has a sill in nearly every tile.
        var inner = as_plain(tile);
        inner.has_weirs = true;
        sweep_tile(inner, index, 1);
    } else {
        sweep_tile(tile, index, 1);
    }
    collect_activations(tile, tile.origin + i32(index));
    let has_budget = (mesh.has_sinks != 0u) | ((mesh.model.has_budget != 0u) & !is_plain(tile, status));
    end_report(tile, has_budget, index);
    activate_tiles(tile, stack.height, index);
}
