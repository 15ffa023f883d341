// Samples the water solver's state.

//# import view/sampling
//# import view/water_bed
//# import view/water_state
//# share DEPTH WATER_LEVEL WATER_SPEED MAX_DEPTH DISCHARGE_X DISCHARGE_Y

const DEPTH: u32 = 0u;
const WATER_LEVEL: u32 = 1u;
const WATER_SPEED: u32 = 2u;
const MAX_DEPTH: u32 = 3u;
const DISCHARGE_X: u32 = 4u;
const DISCHARGE_Y: u32 = 5u;

@group(0) @binding(6) var<storage, read> maxima: array<real4>;

// Bed and depth. The maximum depth is drawn as if all of it stood there at once.
fn column_at(cell: vec2<i32>) -> real2 {
    let slab = sampling.slab;
    var depth = depth_at(slab, cell);
    if sampling.quantity == MAX_DEPTH {
        depth = greater(depth, maxima[slab.maxima_planes * index_in(slab, 0, cell.y) + cell.x].x);
    }
    return real2(bed_at(slab, cell), depth);
}

// How much higher the bed and the surface are in a neighbour. A nearly dry bank that stands above
// the water adds nothing to the surface's slope.
fn rise_to(cell: vec2<i32>, own: real2) -> vec2<f32> {
    let other = column_at(clamp(cell, vec2(0), sampling.slab.cells - 1));
    let bed = select(0.0, f32(other.x - own.x), has_data(other.x));
    let surface = select(0.0, bed + f32(other.y - own.y), has_data(other.x));
    let is_bank = (other.y < 0.2 * own.y) & (surface > 0.0);
    return vec2(bed, select(surface, 0.0, is_bank));
}

@compute @workgroup_size(SLAB_LANES)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = sampled_cell(id);
    if !is_in_this_slab(id, cell) {
        return;
    }
    let slab = sampling.slab;
    let own = column_at(cell);
    let along_x = (rise_to(cell + vec2(1, 0), own) - rise_to(cell - vec2(1, 0), own)) / (2.0 * slab.cell_size.x);
    let along_y = (rise_to(cell + vec2(0, 1), own) - rise_to(cell - vec2(0, 1), own)) / (2.0 * slab.cell_size.y);

    let is_wet = own.y > DRY;
    let bed = slab.datum + f32(own.x);
    let depth = select(0.0, f32(own.y), is_wet);
    let discharge = vec2(f32(state_at(slab, cell, 1)), f32(state_at(slab, cell, 2)));
    let speed = select(0.0, sqrt(dot(discharge, discharge)) / depth, is_wet);
    var value = depth;
    value = select(value, slab.datum + f32(select(own.x, level_at(slab, cell, own.x), is_wet)), sampling.quantity == WATER_LEVEL);
    value = select(value, speed, sampling.quantity == WATER_SPEED);
    value = select(value, discharge.x, sampling.quantity == DISCHARGE_X);
    value = select(value, discharge.y, sampling.quantity == DISCHARGE_Y);
    let part = select(discharge.x, discharge.y, sampling.quantity == FLOW_Y);
    value = select(value, select(0.0, part / depth, is_wet), sampling.quantity >= FLOW_X);

    // The Froude number only decides where foam is drawn, so the Earth's gravity will do.
    let froude_number = select(0.0, speed / sqrt(9.81 * depth), is_wet & (sampling.quantity != MAX_DEPTH));
    var sample = Sample(value, bed, depth, froude_number, vec2(along_x.x, along_y.x), vec2(along_x.y, along_y.y));
    if !has_data(own.x) {
        sample = Sample(0.0, 0.0, -1.0, 0.0, vec2(0.0), vec2(0.0));
    }
    store_sample(id, sample);
}
