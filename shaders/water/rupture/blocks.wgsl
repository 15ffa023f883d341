// The uplift of faults that slip over time. It is a sum of cubics on square blocks of cells, which are
// quartered towards the faults, as `src/water/earthquake/` makes them.

//# import water/model
//# share RuptureLaunch UpliftBlock BLOCK_NODES GROUPS_ACROSS

const LANES = 128;
// A launch over a list has rows of so many workgroups, since one row of a launch could not hold them all.
const GROUPS_ACROSS = 1024u;
// A cubic is given by its values at four by four nodes, row by row.
const BLOCK_NODES: i32 = 16;

// The parameters of all the rupture's kernels.
struct RuptureLaunch {
    // A time after which nothing moves.
    end: real,
    // Whether the ground is to be put where it is now, between steps, as after a checkpoint.
    is_restoring: u32,
    // The grid's, and the side and the number in a row of the blocks that it is first cut into.
    cells: vec2<i32>,
    side: i32,
    across: i32,
    // Those of the slab's buffers.
    first_stored_row: i32,
    stored_rows: i32,
    ground_pitch: i32,
    maxima_pitch: i32,
    // Where the `RuptureRecord`s lie in a row of `maxima`.
    records_at: i32,
    // Whether the launch follows the sweep.
    is_after: u32,
}

struct UpliftBlock {
    first_slip: i32,
    end_slip: i32,
    // The first of its four quarters, or 0.
    quarters: i32,
}

@group(0) @binding(0) var<uniform> rupture: RuptureLaunch;
@group(0) @binding(1) var<storage, read> progress: Progress;
@group(0) @binding(2) var<storage, read> blocks: array<UpliftBlock>;
// At each node of each block: the mean uplift over the step, and that at its end.
@group(0) @binding(3) var<storage, read_write> nodes: array<real2>;

// The last step that has work is the first to begin after the end.
fn is_moving() -> bool {
    let is_over = narrow(progress.time) - narrow(progress.last_dt) > rupture.end;
    return (rupture.is_restoring != 0u) | ((progress.status == RUNNING) & !is_over);
}

// Whether this is the step of no length that examines the initial state. Nothing has moved yet.
fn is_first_step() -> bool {
    return (rupture.is_restoring == 0u) & (progress.step_end == 0.0);
}

// The weights of the nodes in a cubic, at a cell of a block. The nodes are at 0, 1/4, 3/4 and 1 of the
// way from its first cell to its last, or else are its four cells.
fn node_weights(cell: i32, side: i32) -> real4 {
    let from_nodes = real4(real(cell) / real(side - 1)) - real4(0.0, 0.25, 0.75, 1.0);
    let products = from_nodes.yxxx * from_nodes.zzyy * from_nodes.wwwz;
    let own = select(real4(), real4(1.0), vec4(cell) == vec4(0, 1, 2, 3));
    return select(products * real4(-16.0 / 3.0, 32.0 / 3.0, -32.0 / 3.0, 16.0 / 3.0), own, side == 4);
}

fn along_row(first: i32, weights: real4) -> real2 {
    return weights.x * nodes[first] + weights.y * nodes[first + 1] + weights.z * nodes[first + 2] + weights.w * nodes[first + 3];
}

// As `nodes` has it.
fn uplift_of(cell: vec2<i32>) -> real2 {
    var side = rupture.side;
    var block = (cell.y / side) * rupture.across + cell.x / side;
    var total = real2();
    while side >= 4 {
        let within = vec2(cell.x & (side - 1), cell.y & (side - 1));
        let own = blocks[block];
        if own.end_slip > own.first_slip {
            let x = node_weights(within.x, side);
            let y = node_weights(within.y, side);
            let first = block * BLOCK_NODES;
            total += y.x * along_row(first, x) + y.y * along_row(first + 4, x) + y.z * along_row(first + 8, x) + y.w * along_row(first + 12, x);
        }
        let next = side >> 1u;
        block = own.quarters + i32(within.x >= next) + 2 * i32(within.y >= next);
        side = select(next, 0, own.quarters == 0);
    }
    return total;
}
