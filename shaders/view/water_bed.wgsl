// The water solver's bed.

//# import water/model
//# import view/band

@group(0) @binding(5) var<storage, read> ground: array<real>;

// Above the datum. SOLID or more where there is no data.
fn bed_at(band: Band, cell: vec2<i32>) -> real {
    let index = (cell.y - band.first_stored_row) * band.ground_pitch + cell.x;
    var bed: real;
    if band.ground_pitch != 0 {
        bed = ground[index];
    }
    return bed;
}

fn has_data(bed: real) -> bool {
    return bed < 0.5 * SOLID;
}
