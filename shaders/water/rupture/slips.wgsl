// Adds up what has slipped at the nodes of every block, for the next step.

//# import water/rupture/blocks

// Each slip's start and end, and the uplift that it gives its block's nodes in all.
@group(0) @binding(4) var<storage, read> times: array<real2>;
@group(0) @binding(5) var<storage, read> uplifts: array<real>;

// The share of a slip that is over, as it goes at a steady rate.
fn share_at(time: real, slip: real2) -> real {
    return select(saturate((time - slip.x) / greater(slip.y - slip.x, 1e-30)), 1.0, time >= slip.y);
}

// Its mean over a step, and its value at the end.
fn shares_in(span: real2, slip: real2) -> real2 {
    let moving = min(max(slip, span.xx), span.yy);
    let last = share_at(span.y, slip);
    let integral = (moving.y - moving.x) * 0.5 * (share_at(span.x, slip) + last) + (span.y - moving.y);
    let is_steady = (span.x >= slip.y) | (span.y <= span.x);
    return real2(select(integral / greater(span.y - span.x, 1e-30), last, is_steady), last);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let node = i32((group.y * GROUPS_ACROSS + group.x) * LANES + index);
    if !is_moving() | (node >= i32(arrayLength(&nodes))) {
        return;
    }
    let now = narrow(progress.time);
    let span = real2(now, select(progress.step_end, now, rupture.is_restoring != 0u));
    let block = blocks[node / BLOCK_NODES];
    var total = real2();
    for (var slip = block.first_slip; slip < block.end_slip; slip++) {
        total += uplifts[slip * BLOCK_NODES + node % BLOCK_NODES] * shares_in(span, times[slip]);
    }
    nodes[node] = total;
}
