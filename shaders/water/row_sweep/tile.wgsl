// The row sweep. A workgroup is one row of lanes, which moves north over a tile. Each lane keeps its
// neighbours in y in its own variables; neighbours in x pass through workgroup memory. The outer
// lanes, and the first and last rows of the sweep, only supply neighbours to the rest: whatever else
// they compute is never stored.
//
// A row of the state is its depths, then its discharges along x, then those along y, and then the
// depths' remainders if the terrain scheme keeps them.

//# import water/model
//# share Mesh INITIAL_AND_CONTINUING CURVE_NUMBER GREEN_AMPT

override LANES: i32 = 128;
// A lane's place in a workgroup array is its index plus one, so that all can read both neighbours.
override SLOTS: i32 = LANES + 2;

// The values of `Mesh.loss_model`, which is 0 if there is none.
const INITIAL_AND_CONTINUING = 1u;
const CURVE_NUMBER = 2u;
const GREEN_AMPT = 3u;

// The parameters of one launch.
struct Mesh {
    model: Model,
    // The values of the maps that are constant.
    manning_squared: real,
    infiltration: real,
    // The depth that counts as arrival.
    wet_depth: real,
    // What a flat-bed scheme has subtracted from every depth.
    base_depth: real,
    // Where each map that varies lies in a row of the ground, after the bed; or 0.
    manning_at: i32,
    rain_share_at: i32,
    infiltration_at: i32,
    ground_pitch: i32,
    // The buffers hold these rows, each of `pitch` cells.
    first_stored_row: i32,
    last_stored_row: i32,
    pitch: i32,
    // The grid's height if it is periodic and uncut, so that the buffers have no halo; or 0.
    wrapped_rows: i32,
    // The launch computes these rows.
    first_row: i32,
    end_row: i32,
    tile_size: vec2<i32>,
    tiles_across: i32,
    // The tiles of the slabs below this one.
    tiles_before: i32,
    // Of a step's one or two launches, whether this is the second, and whether the last.
    is_second: u32,
    is_last: u32,
    keeps_maxima: u32,
    keeps_peaks: u32,
    // Whether depths are known beyond their last place: see `rounding_f32.wgsl`.
    has_remainders: u32,
    skips_dry: u32,
    has_sinks: u32,
    infiltrates: u32,
    has_probes: u32,
    // Whether the controller sets the condition of any boundary face.
    has_driven_faces: u32,
    // The length of a row of `maxima`, and where its other parts lie in it. Absent maxima are at 0.
    maxima_pitch: i32,
    extra_maxima_at: i32,
    wave_maxima_at: i32,
    soil_at: i32,
    // The UK hazard rating's factors.
    shallow_debris: real,
    middling_debris: real,
    deep_debris: real,
    loss_model: u32,
    // Two more maps, for `runoff_fraction`.
    initial_loss: real,
    later_loss: real,
    initial_loss_at: i32,
    later_loss_at: i32,
    // A grid of rain is a map of zones, and a ring of frames that follows the ground's last row. A
    // frame has each zone's share of the rain. With losses it then has, for each, what must be added to
    // that share of `Progress.rainfall` to give the depth that has fallen there.
    rain_zone_at: i32,
    rain_zones: i32,
    rain_frames_at: i32,
    rain_frame_pitch: i32,
    rain_slots: i32,
    // Where the maps of `weir.wgsl` start in a row of the ground.
    weirs_at: i32,
    on_sphere: u32,
    is_ocean: u32,
    // Whether a `RuptureRecord` follows the maxima of the wave.
    has_rupture: u32,
}

@group(0) @binding(0) var<uniform> mesh: Mesh;
@group(0) @binding(1) var<storage, read> progress: Progress;

// Nothing here differs between lanes, so barriers may depend on it.
struct Tile {
    number: i32,
    // The cells that it owns.
    first: vec2<i32>,
    end: vec2<i32>,
    // The column of lane 0.
    origin: i32,
    // Whether any lane is beyond the last column or before the first.
    at_side: bool,
    // Whether the sweep comes near the south or the north edge, or the end of its slab.
    at_end: bool,
    // Whether it may have sources or probes.
    may_have_sites: bool,
    // Whether the sweep meets a boundary face beside a cell with no data.
    has_boundary_cells: bool,
    // Whether it meets a face with a weir.
    has_weirs: bool,
}

fn has_remainders() -> bool {
    return may_have_remainders() && mesh.has_remainders != 0u;
}

// No sweep looks further than this beyond its tile.
const CLEARANCE = 4;

fn tile_number(place: vec2<i32>) -> i32 {
    return mesh.tiles_before + place.y * mesh.tiles_across + place.x;
}

// The tile at `place` among those of the launch, joined with those above it to a `height` in tiles.
fn tile_of(place: vec2<i32>, height: i32, cells_a_lane: i32) -> Tile {
    let first = vec2(0, mesh.first_row) + place * mesh.tile_size;
    let end = min(first + mesh.tile_size * vec2(1, height), vec2(mesh.model.cells.x, mesh.end_row));
    let origin = first.x - (LANES * cells_a_lane - mesh.tile_size.x) / 2;
    let at_side = (origin < 0) | (origin + LANES * cells_a_lane > mesh.model.cells.x);
    let at_end = (first.y - CLEARANCE < max(mesh.first_stored_row, 0))
        | (end.y + CLEARANCE > min(mesh.last_stored_row, mesh.model.cells.y - 1));
    return Tile(tile_number(place), first, end, origin, at_side, at_end, true, false, false);
}

fn owns_column(tile: Tile, column: i32) -> bool {
    return (column >= tile.first.x) & (column < tile.end.x);
}

fn owns_row(tile: Tile, row: i32) -> bool {
    return (row >= tile.first.y) & (row < tile.end.y);
}

// Wraps an index that is at most two outside 0..=last by `period`, or clamps it if that is zero.
fn wrap_or_clamp(index: i32, last: i32, period: i32) -> i32 {
    let around = index + select(0, period, index < 0) - select(0, period, index > last);
    return clamp(around, 0, last);
}

// The column (axis 0) or row (axis 1) of the grid that one beyond it stands for.
fn index_in_grid(index: i32, axis: i32) -> i32 {
    let count = mesh.model.cells[axis];
    return wrap_or_clamp(index, count - 1, count * i32(mesh.model.periodic[axis]));
}

// A row's number in the buffers. A sweep may look past the slab at rows that it does not need.
fn stored_row(row: i32, tile: Tile) -> i32 {
    if !tile.at_end {
        return row - mesh.first_stored_row;
    }
    let last = mesh.last_stored_row - mesh.first_stored_row;
    return wrap_or_clamp(row - mesh.first_stored_row, last, mesh.wrapped_rows);
}

fn is_bounded(axis: i32) -> bool {
    return mesh.model.periodic[axis] == 0u;
}
