// Lets a step skip dry tiles. A dry cell changes only if it has a source or a wet neighbour, so a
// tile that has water, or has just lost it, activates itself for the next step, and any neighbour
// that the water touches. A tile that is skipped has the same state in both buffers.

//# import water/row_sweep/report

const SELF = 1u;
const WEST = 2u;
const EAST = 4u;
const SOUTH = 8u;
const NORTH = 16u;

// Which of SELF, SOUTH and NORTH this lane's cells activate.
var<private> lane_activates: u32;
var<workgroup> tile_activates: atomic<u32>;

// What a workgroup is to sweep. It is active if any of its tiles is.
struct Assignment {
    stack: Stack,
    status: TileStatus,
}

var<workgroup> assignment: Assignment;

// Every lane must call this together, as for `load_status`.
fn load_assignment(group: vec3<u32>, index: u32) -> Assignment {
    if index == 0u {
        let stack = tables[tile_number(vec2<i32>(group.xy))].stack;
        let lowest = tile_number(vec2(stack.column, stack.row));
        var status = status_of(lowest);
        for (var above = 1; above < TALLEST_STACK; above++) {
            let number = lowest + clamp(stack.height - 1, 0, above) * mesh.tiles_across;
            status.active_until = max(status.active_until, atomicLoad(&tiles.each[number].active_until));
        }
        assignment = Assignment(stack, status);
    }
    return workgroupUniformLoad(&assignment);
}

// A neighbour may already have activated the tile for the next step, which does no harm.
fn is_active(status: TileStatus) -> bool {
    let everywhere = (mesh.skips_dry == 0u) | (progress.rain > 0.0) | (progress.dt == 0.0);
    return everywhere | (status.active_until >= progress.launch_count);
}

// Takes in whether one of the lane's cells has water, or has just lost it.
fn note_water(tile: Tile, row: i32, is_wet: bool) {
    let touched = SELF | select(0u, SOUTH, row == tile.first.y) | select(0u, NORTH, row == tile.end.y - 1);
    lane_activates |= select(0u, touched, is_wet);
}

// A barrier must come between any two of the next three functions.

fn clear_activations(index: u32) {
    if index == 0u {
        atomicStore(&tile_activates, 0u);
    }
}

fn collect_activations(tile: Tile, column: i32) {
    if lane_activates != 0u {
        let sides = select(0u, WEST, column == tile.first.x) | select(0u, EAST, column == tile.end.x - 1);
        atomicOr(&tile_activates, lane_activates | sides);
    }
}

// Each tile of the stack activates what any of them does. Neighbours are taken around the grid, whether
// it is periodic or not.
fn activate_tiles(tile: Tile, height: i32, index: u32) {
    for (var task = i32(index); task < 5 * height; task += LANES) {
        let bit = 1u << u32(task % 5);
        if (atomicLoad(&tile_activates) & bit) != 0u {
            let across = mesh.tiles_across;
            let column = tile.number % across;
            let sideways = i32(bit == EAST) - i32(bit == WEST);
            let upward = task / 5 + i32(bit == NORTH) - i32(bit == SOUTH);
            let row_start = (tile.number - column + upward * across + mesh.model.tiles) % mesh.model.tiles;
            let neighbour = row_start + (column + sideways + across) % across;
            atomicMax(&tiles.each[neighbour].active_until, progress.launch_count + 1u);
        }
    }
}
