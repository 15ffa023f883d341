// Adds a mound of still water.

//# import view/water_bed
//# share Mound

struct Mound {
    band: Band,
    // From the grid's south-west corner.
    centre: vec2<f32>,
    radius: f32,
    height: f32,
}

@group(0) @binding(0) var<uniform> mound: Mound;
@group(0) @binding(1) var<storage, read_write> state: array<real>;

@compute @workgroup_size(BAND_LANES)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let band = mound.band;
    let cell = vec2(i32(id.x), i32(id.y) + band.first_row);
    let offset = offset_from(band, cell, mound.centre) / mound.radius;
    let share = 1.0 - dot(offset, offset);
    if (cell.x < band.cells.x) & (share > 0.0) {
        if has_data(bed_at(band, cell)) {
            state[water_index(band, cell)] += real(mound.height * share * share);
        }
    }
}
