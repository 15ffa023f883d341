// Sums the depths of each column over runs of rows. The host adds up the rest.

//# import view/water_state
//# share Summing SUMMED_ROWS

const SUMMED_ROWS: u32 = 128u;

struct Summing {
    band: Band,
    // Where this slab's sums start.
    first: u32,
}

@group(0) @binding(0) var<uniform> summing: Summing;
@group(0) @binding(1) var<storage, read_write> sums: array<real>;

@compute @workgroup_size(BAND_LANES)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(workgroup_id) group: vec3<u32>) {
    let band = summing.band;
    let first_row = band.first_row + i32(group.y * SUMMED_ROWS);
    if i32(id.x) < band.cells.x {
        var sum: real;
        for (var row = first_row; row < min(first_row + i32(SUMMED_ROWS), band.end_row); row++) {
            sum += depth_at(band, vec2(i32(id.x), row));
        }
        sums[summing.first + group.y * u32(band.cells.x) + id.x] = sum;
    }
}
