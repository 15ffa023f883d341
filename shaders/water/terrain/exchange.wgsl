// What passes between neighbouring lanes, as vectors that each move in one instruction. Every lane
// must call these functions together. A turn of the sweep has two barriers, which also keep each
// exchange from overwriting what the last turn has yet to read.

//# import water/row_sweep/tile
//# import water/terrain/flux
//# import water/terrain/reconstruction

// The parts of `passed`. As arrays of their own, each would hold a register for its address, and the
// sweep has none to spare.
const CELLS = 0;
const SIDES = 1;
const FLUXES = 2;

// Whether the compiler is held to a number of registers. The drops then follow the sides' limits in
// their array, which saves one more. NVIDIA's Vulkan driver makes a much slower kernel of that.
override BOUNDS_REGISTERS: bool = false;

override LIMIT_SLOTS: i32 = select(1, 2, BOUNDS_REGISTERS) * SLOTS;
override PASSED_SLOTS: i32 = 3 * SLOTS;
var<workgroup> passed: array<real4, PASSED_SLOTS>;
var<workgroup> passed_levels: array<real, SLOTS>;
var<workgroup> passed_side_limits: array<real2, LIMIT_SLOTS>;
var<workgroup> passed_drops: array<real, SLOTS>;

fn in_part(part: i32, slot: i32) -> i32 {
    return part * SLOTS + slot;
}

// The outer lanes read slots that no lane fills. Whatever the memory held could send those lanes down
// the slow branches, or pass for the number of a boundary face. A barrier must follow.
fn prepare_outer_slots(slot: i32) {
    if slot == 1 {
        passed[in_part(CELLS, 0)] = real4();
        passed[in_part(CELLS, SLOTS - 1)] = real4();
        passed[in_part(SIDES, 0)] = real4(SOLID, 0.0, 0.0, 0.0);
        passed_side_limits[0] = real2(SOLID, 1.0);
    }
}

// Gives the cell that `stencil_along_x` takes in the next turn. A barrier must come between them.
fn pass_cell(cell: Cell, level: real, slot: i32) {
    passed[in_part(CELLS, slot)] = cell_to_vector(cell);
    // An outer lane that sees its own cell beside it finds no step there, and takes no slow branch.
    if SPECIALISED && ((slot == 1) | (slot == LANES)) {
        passed[in_part(CELLS, select(SLOTS - 1, 0, slot == 1))] = cell_to_vector(cell);
    }
    if may_have_remainders() {
        passed_levels[slot] = level;
    }
}

fn stencil_along_x(cell: Cell, level: real, slot: i32) -> Stencil {
    let west = cell_from_vector(passed[in_part(CELLS, slot - 1)]);
    let east = cell_from_vector(passed[in_part(CELLS, slot + 1)]);
    var levels = real3(UNKNOWN_LEVEL);
    if may_have_remainders() {
        levels = real3(passed_levels[slot - 1], level, passed_levels[slot + 1]);
    }
    return Stencil(west, cell, east, levels);
}

// Gives a cell's eastern side, and takes that of the cell to its west. A seventh number would make
// the kernel 8% slower. A face needs only the sign of `approach`, so that goes with 1 + `crest`.
fn side_from_west(own: Side, slot: i32) -> Side {
    passed[in_part(SIDES, slot)] = real4(own.depth, own.offset, own.velocity);
    passed_side_limits[slot] = real2(own.positivity_limit, select(-1.0 - own.crest, 1.0 + own.crest, own.approach > 0.0));
    workgroupBarrier();
    let state = passed[in_part(SIDES, slot - 1)];
    let limits = passed_side_limits[slot - 1];
    return Side(state.x, state.y, state.zw, limits.x, limits.y, abs(limits.y) - 1.0);
}

// Gives the flux through a cell's western face, as the cell beyond sees it, and takes the eastern.
fn flux_from_east(own: Flux, slot: i32) -> Flux {
    passed[in_part(FLUXES, slot)] = real4(own.mass, own.momentum, own.speed);
    if BOUNDS_REGISTERS {
        passed_side_limits[SLOTS + slot] = real2(own.drop);
    } else {
        passed_drops[slot] = own.drop;
    }
    workgroupBarrier();
    let east = passed[in_part(FLUXES, slot + 1)];
    if BOUNDS_REGISTERS {
        return Flux(east.x, east.yz, east.w, passed_side_limits[SLOTS + slot + 1].x);
    }
    return Flux(east.x, east.yz, east.w, passed_drops[slot + 1]);
}
