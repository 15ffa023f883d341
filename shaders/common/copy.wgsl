// Copies 16 bytes a thread: the rate that a kernel bound by memory can hope for.

struct Launch {
    // Threads along x. A launch has rows, since one axis holds too few workgroups.
    width: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> original: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> duplicate: array<vec4<u32>>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = group.y * launch.width + group.x * 256u + lane;
    duplicate[index] = original[index];
}
