// Operations that come out differently if they are fused, reordered or approximated.

//# choose arithmetic: exact
//# import common/real

@group(0) @binding(0) var<storage, read> operands: array<vec4<real>>;
@group(0) @binding(1) var<storage, read_write> results: array<vec4<real>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) place: vec3<u32>) {
    let v = operands[place.x];
    results[place.x] = vec4(v.x * v.y - v.z, (v.x + v.w) - v.w, v.x / v.y / 3.0, sqrt(v.x));
}
