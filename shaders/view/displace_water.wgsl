// Takes from each listed cell the water that a rise of its bed has displaced, so that its level stays.

//# import view/slab
//# import water/model
//# share Displacing Rise RISES_IN_ROW

// The list is launched in rows of this many lanes, since one row could be too long for a device.
const RISES_IN_ROW: u32 = 4096u;

struct Displacing {
    slab: SlabLayout,
    count: u32,
}

struct Rise {
    cell: vec2<i32>,
    height: real,
}

@group(0) @binding(0) var<uniform> displacing: Displacing;
@group(0) @binding(1) var<storage, read_write> state: array<real>;
@group(0) @binding(6) var<storage, read> rises: array<Rise>;

@compute @workgroup_size(SLAB_LANES)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let slab = displacing.slab;
    let index = id.y * RISES_IN_ROW + id.x;
    if index < displacing.count {
        let rise = rises[index];
        if (rise.cell.y >= slab.first_row) & (rise.cell.y < slab.end_row) {
            let first = water_index(slab, rise.cell);
            let depth = state[first];
            let left = greater(depth - rise.height, 0.0);
            state[first] = left;
            // The water that is left keeps its velocity.
            let share = select(real(0.0), left / greater(depth, DRY), left > DRY);
            for (var plane = 1; plane < slab.state_planes; plane++) {
                state[first + plane * slab.pitch] *= share;
            }
        }
    }
}
