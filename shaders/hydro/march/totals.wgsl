// Combines the surveys of a workgroup's lanes, in a fixed tree.

//# import hydro/formulas/time_step

var<workgroup> lane_surveys: array<Survey, LANES>;

fn combined(a: Survey, b: Survey) -> Survey {
    let graver = select(b.fault > a.fault, b.fault_column > a.fault_column, a.fault == b.fault);
    return Survey(
        fastest(a.rates, b.rates),
        a.mass + b.mass,
        a.internal_energy + b.internal_energy,
        a.kinetic_energy + b.kinetic_energy,
        select(a.fault, b.fault, graver),
        select(a.fault_column, b.fault_column, graver),
    );
}

// Only lane 0 gets the total. Every lane must call this together.
fn workgroup_total(own: Survey, index: u32) -> Survey {
    var total = own;
    for (var count = u32(LANES); count > 1u; count = (count + 1u) / 2u) {
        let half = (count + 1u) / 2u;
        if index >= half && index < count {
            lane_surveys[index] = total;
        }
        workgroupBarrier();
        if index + half < count {
            total = combined(total, lane_surveys[index + half]);
        }
    }
    return total;
}
