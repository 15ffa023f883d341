// Moves the bed in all the rows that a slab stores. Depths stay as they are, so the water moves with it.
// The sweep gets the mean bed of its step, and leaves that of the step's end to the outputs.

//# import water/cell
//# import water/rupture/blocks
//# import water/rupture/record
//# share ROWS_OF_BED

const ROWS_OF_BED: i32 = 16;

@group(0) @binding(4) var<storage, read_write> ground: array<real>;
@group(0) @binding(5) var<storage, read_write> maxima: array<real4>;

fn move_cell(column: i32, stored: i32) {
    let bed_at = stored * rupture.ground_pitch + column;
    let record_at = stored * rupture.maxima_pitch + rupture.records_at + column;
    var record = rupture_record(maxima[record_at]);
    if is_solid(ground[bed_at]) {
        return;
    }
    if rupture.is_after != 0u {
        ground[bed_at] = record.bed;
        return;
    }
    record.first_bed = select(record.first_bed, ground[bed_at], is_first_step());
    // On a periodic grid, a halo may hold a row of the grid's other end.
    let row = (stored + rupture.first_stored_row + rupture.cells.y) % rupture.cells.y;
    let beds = record.first_bed + uplift_of(vec2(column, row));
    ground[bed_at] = beds.x;
    record.bed = beds.y;
    maxima[record_at] = rupture_record_to_vector(record);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let column = i32(group.x * LANES + index);
    if !is_moving() | (column >= rupture.cells.x) {
        return;
    }
    let first = i32(group.y) * ROWS_OF_BED;
    for (var stored = first; stored < min(first + ROWS_OF_BED, rupture.stored_rows); stored++) {
        move_cell(column, stored);
    }
}
