// Overrides that size a workgroup and its memory.

override WIDTH: u32 = 4u;
override SCALE: f32;
override OFFSET: u32 = 2u * WIDTH;

@group(0) @binding(0) var<storage, read_write> results: array<u32>;

var<workgroup> shared_lanes: array<u32, WIDTH>;

@compute @workgroup_size(WIDTH)
fn main(@builtin(local_invocation_index) lane: u32) {
    shared_lanes[lane] = u32(f32(lane) * SCALE) + OFFSET;
    workgroupBarrier();
    results[lane] = shared_lanes[WIDTH - 1u - lane];
}
