// Adds over a workgroup's lanes, in a fixed tree.

var<workgroup> lane_sums: array<real4, LANES>;

// Every lane must call this together, and each gets the total.
fn workgroup_sum(own: real4, index: u32) -> real4 {
    lane_sums[index] = own;
    for (var count = u32(LANES); count > 1u; count = (count + 1u) / 2u) {
        let half = (count + 1u) / 2u;
        workgroupBarrier();
        if index + half < count {
            lane_sums[index] += lane_sums[index + half];
        }
    }
    workgroupBarrier();
    let total = lane_sums[0];
    workgroupBarrier();
    return total;
}
