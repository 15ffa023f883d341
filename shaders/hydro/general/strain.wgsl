// A cell at the start of a step, with its rate of growth and its viscosity.

//# import hydro/general/lines

struct StrainedCell {
    gas: Gas,
    nodes: Corners,
    volume: real,
    // Four times the volume that crosses each face in unit time, times the cell's width.
    sums: Faces,
    // The divergence of the velocity.
    growth_rate: real,
    viscosity: Stress,
}

fn pressure_of(gas: Gas) -> real {
    return (window.gamma - 1.0) * gas.density * gas.energy;
}

fn pressure_jump(axis: i32, at: i32) -> real {
    let lower = gas_of(load_pair(CELLS, at - stride(axis)));
    let upper = gas_of(load_pair(CELLS, at + stride(axis)));
    // The energies are taken first, so that a fused multiply-add finds no jump in uniform gas.
    let rise = upper.density * (upper.energy - lower.energy) + lower.energy * (upper.density - lower.density);
    return (window.gamma - 1.0) * rise;
}

fn strained_cell(place: vec2<i32>) -> StrainedCell {
    let at = index_of(place);
    let gas = gas_of(load_pair(CELLS, at));
    let nodes = corners_at(NODES, at);
    let volume = column_of(place).cell_radius;
    let sums = weighted_face_sums(nodes, nodes, areas_at(place));
    let growth_rate = divide(volume_change(sums, 1.0, window.cell_size), divisor(volume));
    let jump = real2(pressure_jump(0, at), pressure_jump(1, at));
    let q = viscous_stress(gas.density, nodes, jump, growth_rate >= 0.0, window.cell_size);
    return StrainedCell(gas, nodes, volume, sums, growth_rate, q);
}
