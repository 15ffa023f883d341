// Folds each invocation's built-in values into its own element, so that a launch that is missed,
// repeated or out of order shows.

struct Parameters {
    salt: u32,
}

@group(0) @binding(0) var<storage, read_write> marks: array<vec4<u32>>;
@group(0) @binding(1) var<uniform> parameters: Parameters;

const SIZE = vec3(4u, 3u, 2u);

fn digits(id: vec3<u32>) -> u32 {
    return id.x + 100u * id.y + 10000u * id.z;
}

@compute @workgroup_size(SIZE.x, SIZE.y, SIZE.z)
fn main(
    @builtin(global_invocation_id) place: vec3<u32>,
    @builtin(local_invocation_id) lane: vec3<u32>,
    @builtin(local_invocation_index) lane_index: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
) {
    let extent = groups * SIZE;
    let index = (place.z * extent.y + place.y) * extent.x + place.x;
    let mark = vec4(digits(lane), lane_index, digits(group), parameters.salt);
    marks[index] = 3u * marks[index] + mark;
}
