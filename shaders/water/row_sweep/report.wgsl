// What a tile reports of a step besides the new state: its fastest wave, its budget, its probes and
// the running maxima.

//# import common/specialised
//# import water/row_sweep/tile
//# import water/sum
//# import water/tables

// A `Maxima` for each cell, as a vector so that it moves in one instruction. A row of them may be
// followed by rows of what else a cell remembers, and only the lane that owns a cell may use any.
@group(0) @binding(4) var<storage, read_write> maxima: array<real4>;

struct Maxima {
    depth: real,
    speed: real,
    // Depth times speed.
    hazard: real,
    // The time of arrival. A cell that starts wet has none. If there are remainders, it keeps its
    // greatest depth's remainder here, made negative by subtracting LAST_PLACE times that depth.
    arrival: real,
}

// What the lanes need of their `TileRecord`.
struct TileStatus {
    active_until: u32,
    first_source: i32,
    first_probe: i32,
    special_faces: u32,
}

// A position in a list of sites, and the row of the site there.
struct Cursor {
    position: i32,
    row: i32,
}

// A specialised kernel has these in place of their namesakes in `mesh`.
override MAY_KEEP_MAXIMA: bool = true;
override MAY_KEEP_PEAKS: bool = true;
// False if the host knows that `maxima` has no such part.
override WITH_EXTRA_MAPS: bool = true;
override WITH_WAVE_MAPS: bool = true;
override WITH_SOIL: bool = true;

// What the sweep needs of the `Progress`. Read from there, it would be loaded again for every row.
struct ThisStep {
    dt: real,
    end: real,
    // The depth that falls in it.
    rain: real,
    seed: u32,
}

var<private> this_step: ThisStep;
var<private> probes: Cursor;
// Over the cells that this lane has updated. `fastest` is the `ordered_bits` of a speed over width.
var<private> fastest: u32;
var<private> max_depth: real;
var<private> max_speed: real;
var<private> budget: StepBudget;

var<workgroup> tile_status: TileStatus;
var<workgroup> tile_maxima: array<atomic<u32>, GRID_MAXIMA>;

fn cursor_at(position: i32) -> Cursor {
    return Cursor(position, tables[position].site.row);
}

fn status_of(number: i32) -> TileStatus {
    let record = &tiles.each[number];
    return TileStatus(atomicLoad(&(*record).active_until), (*record).first_source, (*record).first_probe, (*record).special_faces);
}

// Every lane must call this together. The status passes through workgroup memory, since WGSL lets
// no barrier depend on what is read from a writable buffer.
fn load_status(tile: Tile, index: u32) -> TileStatus {
    if index == 0u {
        tile_status = status_of(tile.number);
    }
    return workgroupUniformLoad(&tile_status);
}

// A barrier must follow before `end_report`.
fn begin_report(status: TileStatus, index: u32) {
    if index < u32(GRID_MAXIMA) {
        atomicStore(&tile_maxima[index], 0u);
    }
    probes = cursor_at(status.first_probe);
    this_step = ThisStep(progress.dt, progress.step_end, progress.rain * progress.dt, progress.seed);
}

// Whether a tile can take the specialised sweep: it has no boundary, source or probe.
fn is_plain(tile: Tile, status: TileStatus) -> bool {
    let has_sites = (status.first_source != NO_SITES) | (status.first_probe != NO_SITES);
    return !(tile.at_side | tile.at_end | tile.has_boundary_cells | has_sites);
}

// The same tile, with those facts as constants that the compiler can act on.
fn as_plain(tile: Tile) -> Tile {
    return Tile(tile.number, tile.first, tile.end, tile.origin, false, false, false, false, false);
}

fn keeps_maxima() -> bool {
    return MAY_KEEP_MAXIMA && (SPECIALISED || mesh.keeps_maxima != 0u);
}

// Whether the grid's greatest depth and speed are followed, as they are if maxima are kept.
fn keeps_peaks() -> bool {
    return MAY_KEEP_PEAKS && (SPECIALISED || mesh.keeps_peaks != 0u);
}

// A negative outflow counts as inflow.
fn count_outflow(depth: real) {
    budget.inflow += greater(-depth, 0.0);
    budget.outflow += greater(depth, 0.0);
}

// `stored` is the row's number in the buffers.
fn index_in_maxima(column: i32, stored: i32) -> i32 {
    return stored * select(mesh.pitch, mesh.maxima_pitch, WITH_EXTRA_MAPS || WITH_WAVE_MAPS || WITH_SOIL) + column;
}

// As `Maxima.arrival` holds it.
fn stored_remainder(depth: FineDepth) -> real {
    return depth.remainder - LAST_PLACE * depth.value;
}

fn load_maxima(at: i32) -> Maxima {
    var stored: real4;
    if keeps_maxima() {
        stored = maxima[at];
    }
    return Maxima(stored.x, stored.y, stored.z, stored.w);
}

// `before` is what `load_maxima` gave.
fn update_maxima(at: i32, before: Maxima, depth: FineDepth, speed: real) {
    max_depth = max(max_depth, depth.value);
    max_speed = max(max_speed, speed);
    if !keeps_maxima() {
        return;
    }
    let hazard = depth.value * speed;
    var grows = any(vec3(depth.value > before.depth, speed > before.speed, hazard > before.hazard));
    var arrival = select(this_step.end, before.arrival, before.depth > mesh.wet_depth);
    if has_remainders() {
        let remainder = stored_remainder(depth);
        let is_deeper = (arrival <= 0.0) & ((depth.value > before.depth) | ((depth.value == before.depth) & (remainder > arrival)));
        arrival = select(arrival, remainder, is_deeper);
        grows |= is_deeper;
    }
    if grows {
        maxima[at] = real4(max(depth.value, before.depth), max(speed, before.speed), max(hazard, before.hazard), arrival);
    }
}

// Per metre, through a cell's faces, towards the east and the north.
struct FaceDischarges {
    west: real,
    east: real,
    south: real,
    north: real,
}

// Lets the probe at the cursor measure the cell of `column`, if that is its own.
fn update_probe(column: i32, depth: FineDepth, discharges: FaceDischarges) {
    let site = tables[probes.position].site;
    if column == site.first_column {
        let probe = tables[site.index].probe;
        var measured = select(depth.value, depth.remainder, probe.quantity == PROBE_REMAINDER);
        measured = select(measured, discharges.west, probe.quantity == PROBE_WEST);
        measured = select(measured, discharges.east, probe.quantity == PROBE_EAST);
        measured = select(measured, discharges.south, probe.quantity == PROBE_SOUTH);
        measured = select(measured, discharges.north, probe.quantity == PROBE_NORTH);
        tables[site.index].probe.value = probe.weight * measured;
    }
}

// Every lane must call this together.
fn end_report(tile: Tile, has_budget: bool, index: u32) {
    atomicMax(&tile_maxima[MAX_SPEED_OVER_WIDTH], fastest);
    if keeps_peaks() {
        atomicMax(&tile_maxima[MAX_DEPTH], ordered_bits(max_depth));
        atomicMax(&tile_maxima[MAX_SPEED], ordered_bits(max_speed));
    }
    workgroupBarrier();
    if index < select(1u, u32(GRID_MAXIMA), keeps_peaks()) {
        atomicMax(&tiles.grid.maxima[index], atomicLoad(&tile_maxima[index]));
    }
    if has_budget {
        let total = workgroup_sum(budget_to_vector(budget), index);
        if index == 0u {
            tiles.each[tile.number].budget += total;
        }
    }
}
