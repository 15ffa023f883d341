// Prefix sums through workgroup memory, over a number of rounds that one lane decides.

@group(0) @binding(0) var<storage, read_write> values: array<u32>;

const WIDTH = 64u;

var<workgroup> shared_sums: array<u32, WIDTH>;
var<workgroup> shared_rounds: u32;

fn prefix_sum(lane: u32, value: u32) -> u32 {
    var sum = value;
    for (var reach = 1u; reach < WIDTH; reach *= 2u) {
        shared_sums[lane] = sum;
        workgroupBarrier();
        if lane >= reach {
            sum += shared_sums[lane - reach];
        }
        workgroupBarrier();
    }
    return sum;
}

@compute @workgroup_size(WIDTH)
fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3<u32>) {
    if lane == WIDTH - 1u {
        shared_rounds = group.x;
    }
    let rounds = workgroupUniformLoad(&shared_rounds);
    let first = group.x * WIDTH;
    var value = values[first + lane];
    for (var count = 0u; count < rounds; count++) {
        value = prefix_sum(lane, value);
    }
    values[first + lane] = value;
    storageBarrier();
    let mirrored = values[first + WIDTH - 1u - lane];
    storageBarrier();
    values[first + lane] = mirrored;
}
