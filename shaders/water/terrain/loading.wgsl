// Loading cells and maps.

//# import water/terrain/cell

@group(0) @binding(6) var<storage, read> source: array<real>;
// A row of the bed, followed by that row of each other map that varies.
@group(0) @binding(8) var<storage, read> ground: array<real>;

// False if the host knows that the bed is the only map that varies.
override MAY_HAVE_MAPS: bool = true;

fn state_index(column: i32, stored: i32) -> i32 {
    return stored * select(3, 4, has_remainders()) * mesh.pitch + column;
}

// Depth, discharges and bed. `column` is in the grid.
fn load(column: i32, row: i32, tile: Tile) -> real4 {
    let stored = stored_row(row, tile);
    let at = state_index(column, stored);
    let bed = ground[stored * mesh.ground_pitch + column];
    return real4(source[at], source[at + mesh.pitch], source[at + 2 * mesh.pitch], bed);
}

fn load_remainder(column: i32, row: i32, tile: Tile) -> real {
    if !has_remainders() {
        return 0.0;
    }
    return source[state_index(column, stored_row(row, tile)) + 3 * mesh.pitch];
}

fn map_value(map_at: i32, constant: real, column: i32, row: i32, tile: Tile) -> real {
    if !MAY_HAVE_MAPS || map_at == 0 {
        return constant;
    }
    return ground[stored_row(row, tile) * mesh.ground_pitch + map_at + column];
}

fn cell_of(stored: real4) -> Cell {
    let inverse = select(0.0, 1.0 / greater(stored.x, DRY), stored.x > DRY);
    return Cell(stored.x, stored.yz * inverse, stored.w);
}
