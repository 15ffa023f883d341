// Combines the surveys of a workgroup's lanes, in a fixed tree.

//# import hydro/formulas/time_step

// Workgroup memory is scarce, so at most a quarter of the lanes hand over at a time.
var<workgroup> lane_surveys: array<Survey, LANES / 4>;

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
    var count = u32(LANES);
    while count > 1u {
        let handing_over = min(count / 2u, u32(LANES / 4));
        count -= handing_over;
        if index >= count && index < count + handing_over {
            lane_surveys[index - count] = total;
        }
        workgroupBarrier();
        if index < handing_over {
            total = combined(total, lane_surveys[index]);
        }
        workgroupBarrier();
    }
    return total;
}
