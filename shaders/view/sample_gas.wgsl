// Samples the hydro solver's state.

//# import common/real
//# import view/sampling
//# share DENSITY ENERGY PRESSURE GAS_SPEED SCHLIEREN TRACER

const DENSITY: u32 = 0u;
const ENERGY: u32 = 1u;
const PRESSURE: u32 = 2u;
const GAS_SPEED: u32 = 3u;
const SCHLIEREN: u32 = 4u;
const TRACER: u32 = 5u;

@group(0) @binding(2) var<storage, read> cells: array<real2>;
@group(0) @binding(3) var<storage, read> nodes: array<real2>;
@group(0) @binding(4) var<storage, read> tracers: array<real>;

// Density and energy.
fn gas_at(column: i32, row: i32) -> vec2<f32> {
    let slab = sampling.slab;
    let index = index_in(slab, clamp(column, 0, slab.cells.x - 1), clamp(row, 0, slab.cells.y - 1));
    return vec2<f32>(cells[index]);
}

fn velocity_at(column: i32, row: i32) -> vec2<f32> {
    return vec2<f32>(nodes[index_in(sampling.slab, column, row)]);
}

fn quantity_at(i: i32, j: i32) -> f32 {
    if (sampling.quantity == GAS_SPEED) | (sampling.quantity >= FLOW_X) {
        let sum = velocity_at(i, j) + velocity_at(i + 1, j) + velocity_at(i, j + 1) + velocity_at(i + 1, j + 1);
        let part = select(sum.x, sum.y, sampling.quantity == FLOW_Y);
        return 0.25 * select(part, sqrt(dot(sum, sum)), sampling.quantity == GAS_SPEED);
    }
    if sampling.quantity == TRACER {
        return f32(tracers[index_in(sampling.slab, i, j)]);
    }
    let gas = gas_at(i, j);
    if sampling.quantity == SCHLIEREN {
        let change = vec2(gas_at(i + 1, j).x - gas_at(i - 1, j).x, gas_at(i, j + 1).x - gas_at(i, j - 1).x);
        let gradient = 0.5 * change / sampling.slab.cell_size;
        return sqrt(dot(gradient, gradient)) / gas.x;
    }
    let pressure = sampling.slab.gamma_less_one * gas.x * gas.y;
    return select(select(gas.x, gas.y, sampling.quantity == ENERGY), pressure, sampling.quantity == PRESSURE);
}

@compute @workgroup_size(SLAB_LANES)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = sampled_cell(id);
    if is_in_this_slab(id, cell) {
        store_sample(id, Sample(quantity_at(cell.x, cell.y), 0.0, 1.0, 0.0, vec2(0.0), vec2(0.0)));
    }
}
