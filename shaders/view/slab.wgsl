// Where a slab's cells lie in the solver's buffers. A slab is a range of the grid's rows.

//# share SlabLayout SLAB_LANES

// A launch over a slab has a lane for each column, and workgroups of this many.
const SLAB_LANES: u32 = 64u;

struct SlabLayout {
    // The size of the whole grid.
    cells: vec2<i32>,
    cell_size: vec2<f32>,
    // The slab computes these rows.
    first_row: i32,
    end_row: i32,
    // Its buffers hold these, `pitch` elements apart.
    first_stored_row: i32,
    end_stored_row: i32,
    pitch: i32,
    // For a gas.
    gamma_less_one: f32,
    // For water: the host's `WaterLayout`.
    state_planes: i32,
    ground_pitch: i32,
    maxima_planes: i32,
    datum: f32,
    // A struct within a uniform must fill whole blocks of 16 bytes. `@align` would not do: naga and
    // browsers then disagree on the size of the struct around it.
    @size(8) base_depth: f32,
}

fn index_in(slab: SlabLayout, column: i32, row: i32) -> i32 {
    return (row - slab.first_stored_row) * slab.pitch + column;
}

// The index of a cell's depth. A row of depths is followed by a row of each discharge, and of any remainders.
fn water_index(slab: SlabLayout, cell: vec2<i32>) -> i32 {
    return slab.state_planes * (cell.y - slab.first_stored_row) * slab.pitch + cell.x;
}

// The vector from a point to a cell's centre. The point is measured from the south-west corner.
fn offset_from(slab: SlabLayout, cell: vec2<i32>, point: vec2<f32>) -> vec2<f32> {
    return (vec2<f32>(cell) + 0.5) * slab.cell_size - point;
}
