// Integer atomics whose totals do not depend on the order of the invocations.

struct Totals {
    sum: atomic<u32>,
    difference: atomic<i32>,
    least: atomic<i32>,
    greatest: atomic<u32>,
    any_bits: atomic<u32>,
    all_bits: atomic<u32>,
    odd_bits: atomic<u32>,
    tickets: atomic<u32>,
    ticket_sum: atomic<u32>,
}

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: Totals;

var<workgroup> shared_sum: atomic<u32>;

@compute @workgroup_size(64)
fn main(
    @builtin(global_invocation_id) place: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    if lane == 0u {
        atomicStore(&shared_sum, 0u);
    }
    workgroupBarrier();
    let value = values[place.x];
    atomicAdd(&shared_sum, value);
    workgroupBarrier();
    if lane == 0u {
        atomicAdd(&totals.sum, atomicLoad(&shared_sum));
    }
    atomicSub(&totals.difference, i32(value));
    atomicMin(&totals.least, i32(value));
    atomicMax(&totals.greatest, value);
    atomicOr(&totals.any_bits, value & 0x0ff0u);
    atomicAnd(&totals.all_bits, value | 0x0ff0u);
    atomicXor(&totals.odd_bits, value);
    atomicAdd(&totals.ticket_sum, atomicAdd(&totals.tickets, 1u));
}
