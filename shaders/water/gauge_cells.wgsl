// Copies what the sweep's probes do not measure from the gauges' cells to the table of probes: their
// discharges, and a bed that moves. It follows the sweep, with one launch for each slab that has any.

//# import water/tables
//# share GaugeValue

const LANES = 64;

struct GaugeValue {
    // Its place in the slab's ground, or else in its state.
    at: i32,
    is_of_ground: u32,
    probe: i32,
}

@group(0) @binding(4) var<storage, read> state: array<real>;
@group(0) @binding(5) var<storage, read> ground: array<real>;
@group(0) @binding(6) var<storage, read> values: array<GaugeValue>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let number = group.x * LANES + index;
    if number < arrayLength(&values) {
        let value = values[number];
        if value.is_of_ground != 0u {
            tables[value.probe].probe.value = ground[value.at];
        } else {
            tables[value.probe].probe.value = state[value.at];
        }
    }
}
