// Lets dry tiles sleep. A dry cell changes only if it has a source or a wet neighbour, so a tile
// that has water, or has just lost it, wakes itself for the next step, and any neighbour that the
// water touches. A tile that falls asleep has the same state in both buffers.

const SELF = 1u;
const WEST = 2u;
const EAST = 4u;
const SOUTH = 8u;
const NORTH = 16u;

// The tiles that this lane's water wakes, so far as its rows decide.
var<private> woken: u32;
var<workgroup> tile_woken: atomic<u32>;
var<workgroup> tile_alarm: u32;

// Every lane must call this together. A neighbour may already have woken the tile for the next
// step, which does no harm.
fn is_awake(tile: Tile, index: u32) -> bool {
    if index == 0u {
        atomicStore(&tile_woken, 0u);
        tile_alarm = atomicLoad(&signals[SIGNALS + tile.number]);
    }
    let alarm = workgroupUniformLoad(&tile_alarm);
    let everywhere = (mesh.skips_dry == 0u) | (progress.rain > 0.0) | (progress.dt == 0.0);
    return everywhere | (marks[tile.number].z != 0) | (alarm >= progress.tick);
}

fn note_water(tile: Tile, row: i32, before: real, after: real) {
    // Even a dry cell's water can soak away.
    let least = select(DRY, 0.0, mesh.infiltrates != 0u);
    let tiles = SELF | select(0u, SOUTH, row == tile.first.y) | select(0u, NORTH, row == tile.end.y - 1);
    woken |= select(0u, tiles, (after > least) | (after != before));
}

// A barrier must come between this and `wake`.
fn gather_woken(tile: Tile, column: i32) {
    if woken != 0u {
        let sides = select(0u, WEST, column == tile.first.x) | select(0u, EAST, column == tile.end.x - 1);
        atomicOr(&tile_woken, woken | sides);
    }
}

// Neighbours are taken around the grid, whether it is periodic or not.
fn wake(tile: Tile, index: u32) {
    let bit = 1u << index;
    if index < 5u && (atomicLoad(&tile_woken) & bit) != 0u {
        let across = mesh.tiles_across;
        let column = tile.number % across;
        let sideways = i32(bit == EAST) - i32(bit == WEST);
        let upward = i32(bit == NORTH) - i32(bit == SOUTH);
        let row_start = (tile.number - column + upward * across + mesh.model.tiles) % mesh.model.tiles;
        atomicStore(&signals[SIGNALS + row_start + (column + sideways + across) % across], progress.tick + 1u);
    }
}
