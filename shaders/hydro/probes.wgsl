// Records the gas in the cells of one slab's probes, after a step.

//# import hydro/progress
//# share Probing Reading

struct Probing {
    // The elements in a row of the state.
    pitch: u32,
    has_tracer: u32,
}

struct Reading {
    cell: real2,
    // The mean of the cell's four nodes.
    velocity: real2,
    tracer: real,
}

@group(0) @binding(0) var<uniform> probing: Probing;
@group(0) @binding(1) var<storage, read> progress: Progress;
// The index of each probe's cell.
@group(0) @binding(2) var<storage, read> sites: array<u32>;
@group(0) @binding(3) var<storage, read> cells: array<real2>;
@group(0) @binding(4) var<storage, read> nodes: array<real2>;
@group(0) @binding(5) var<storage, read> tracers: array<real>;
// A ring buffer, with a reading from each probe for each step.
@group(0) @binding(6) var<storage, read_write> readings: array<Reading>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let count = arrayLength(&sites);
    if id.x < count {
        let at = sites[id.x];
        let north = at + probing.pitch;
        let velocity = 0.25 * ((nodes[at] + nodes[at + 1u]) + (nodes[north] + nodes[north + 1u]));
        let tracer = select(0.0, tracers[at], probing.has_tracer != 0u);
        let slot = progress.step % (arrayLength(&readings) / count);
        readings[slot * count + id.x] = Reading(cells[at], velocity, tracer);
    }
}
