// The part of a grid that one launch sees.

//# share Band BAND_LANES

// A launch over a band has a lane for each column, and workgroups of this many.
const BAND_LANES: u32 = 64u;

struct Band {
    // Of the whole grid.
    cells: vec2<i32>,
    cell_size: vec2<f32>,
    // The slab computes these rows.
    first_row: i32,
    end_row: i32,
    // Its buffers hold these, `pitch` elements apart.
    first_stored_row: i32,
    end_stored_row: i32,
    pitch: i32,
    // For water: the host's `WaterLayout`.
    state_planes: i32,
    ground_pitch: i32,
    datum: f32,
    // A struct within a uniform must fill whole blocks of 16 bytes. `@align` would not do: naga and
    // browsers then disagree on the size of the struct around it.
    @size(16) base_depth: f32,
}

fn index_in(band: Band, column: i32, row: i32) -> i32 {
    return (row - band.first_stored_row) * band.pitch + column;
}

// Of a cell's depth. A row of depths is followed by a row of each discharge, and of any remainders.
fn water_index(band: Band, cell: vec2<i32>) -> i32 {
    return band.state_planes * (cell.y - band.first_stored_row) * band.pitch + cell.x;
}

// To a cell's centre, from a point measured from the grid's south-west corner.
fn offset_from(band: Band, cell: vec2<i32>, point: vec2<f32>) -> vec2<f32> {
    return (vec2<f32>(cell) + 0.5) * band.cell_size - point;
}
