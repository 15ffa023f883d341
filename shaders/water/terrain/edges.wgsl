// Boundary faces, which lie between a cell with data and the outside: the grid's edge, or a cell
// with no data. `model.wgsl` says how an outside cell's bed names them.

//# import water/terrain/conditions
//# import water/terrain/crest

const NO_FACE = -1;

// False if the host knows that every boundary face is a wall.
override MAY_LEAK: bool = true;

fn is_beyond(index: i32, axis: i32) -> bool {
    return is_bounded(axis) & ((index < 0) | (index >= mesh.model.cells[axis]));
}

fn side_bit(axis: i32, high: bool) -> u32 {
    return select(1u, 2u, high) << u32(2 * axis);
}

// The cell at `index` along `axis`: `inside`, or one with no data if that is beyond the grid.
fn or_outside(inside: Cell, index: i32, position: i32, axis: i32) -> Cell {
    let face = edge_face(mesh.model.cells, axis, index > 0, home(position, 1 - axis));
    let code = (u32(face) << 4u) | side_bit(axis, index > 0);
    return select(inside, Cell(0.0, 0.0, 0.0, real(bitcast<f32>(FIRST_FACE_CODE + code))), is_beyond(index, axis));
}

// The boundary face on one side of a cell, from the bed of its neighbour there.
fn face_beside(cell: Cell, neighbours_bed: real, axis: i32, high: bool) -> i32 {
    let bits = bitcast<u32>(f32(neighbours_bed));
    let code = bits - FIRST_FACE_CODE;
    let side = side_bit(axis, high);
    let is_boundary = is_solid(neighbours_bed) & (bits >= FIRST_FACE_CODE) & ((code & side) != 0u) & !is_solid(cell.w);
    return select(NO_FACE, i32((code >> 4u) + countOneBits(code & (side - 1u))), is_boundary);
}

// Those behind a cell and ahead of it.
fn faces_beside(back: Cell, cell: Cell, ahead: Cell, axis: i32) -> vec2<i32> {
    return vec2(face_beside(cell, back.w, axis, false), face_beside(cell, ahead.w, axis, true));
}

fn condition_of(face: i32) -> Condition {
    if !MAY_LEAK {
        return Condition(WALL, 0.0, 0.0);
    }
    return condition_at(face);
}

// What the slopes see beyond a boundary face: a wall's mirror image, or else the same water.
fn neighbour_beyond(face: i32, cell: Cell, opposite: Neighbour, outward: real) -> Neighbour {
    let condition = condition_of(face);
    let inner_rise = select(outward * opposite.bed_step, 0.0, is_solid(abs(opposite.bed_step)));
    let step = outward * outward_rise(condition, inner_rise);
    let is_wall = condition.kind == WALL;
    return Neighbour(cell.x, real2(select(cell.y, -cell.y, is_wall), cell.z), step, step, !is_wall);
}

fn with_boundaries(inside: Neighbours, cell: Cell, faces: vec2<i32>) -> Neighbours {
    var both = inside;
    if faces.x != NO_FACE {
        both.back = neighbour_beyond(faces.x, cell, inside.ahead, -1.0);
    }
    if faces.y != NO_FACE {
        both.ahead = neighbour_beyond(faces.y, cell, inside.back, 1.0);
    }
    return both;
}

// The flux out of `cell`, whose side `inner` has its velocity taken outward.
fn flux_boundary(number: i32, inner: Side, cell: Cell, level: real) -> Flux {
    let condition = condition_of(number);
    let height = height_above(condition.value, cell, level) - inner.offset;
    let far = far_field_at(mesh.model, number);
    let outer = outer_state(condition, far, inner.depth, inner.velocity, height, mesh.model.gravity);
    let most_inflow = select(real(0.0), SOLID, (condition.kind != OVERFALL) & (condition.kind != SLOPE));
    let outer_side = Side(outer.depth, 0.0, outer.velocity, most_inflow, 0.0, 0.0);
    var flux = face(inner, outer_side, outer.jump).left;

    // These kinds prescribe the mass flux, and leave only the normal momentum to the two states.
    if (condition.kind == WALL) | (condition.kind == DISCHARGE) {
        flux.mass = select(-condition.value, 0.0, condition.kind == WALL);
        flux.momentum.y = 0.0;
    } else if (condition.kind == SLOPE) & (outer.depth > 0.0) {
        let wanted = inner.depth * 0.5 * (inner.velocity.x + outer.velocity.x);
        flux.mass = clamp(wanted, 0.0, inner.allowance);
        flux.momentum.y = flux.mass * inner.velocity.y;
    }
    return flux;
}

// A cell, with its level and what it shows to the face in hand.
struct Adjoining {
    cell: Cell,
    level: real,
    side: Side,
}

// The face between two cells: `interior`, unless it is a boundary. What crosses a boundary goes
// into the budget if the tile `owns` the inner cell, the left or the right.
fn or_boundary(interior: Face, left: Adjoining, right: Adjoining, axis: i32, owns: vec2<bool>, lambda: real) -> Face {
    let high = is_solid(right.cell.w);
    let cell = select(right.cell, left.cell, high);
    let number = face_beside(cell, select(left.cell.w, right.cell.w, high), axis, high);
    var through = interior;
    if number != NO_FACE {
        let outward = select(real(-1.0), real(1.0), high);
        let inner = Side(
            select(right.side.depth, left.side.depth, high),
            select(right.side.offset, left.side.offset, high),
            select(right.side.velocity, left.side.velocity, high) * real2(outward, 1.0),
            select(right.side.allowance, left.side.allowance, high),
            0.0,
            0.0,
        );
        var flux = flux_boundary(number, inner, cell, select(right.level, left.level, high));
        count_outflow(select(0.0, lambda * flux.mass, select(owns.y, owns.x, high)));
        flux.mass *= outward;
        flux.momentum.y *= outward;
        through = Face(flux, flux);
    }
    return through;
}

// Shows the clock the new state of a cell, at its boundary faces in one direction.
fn report_inner_cell(cell: Cell, faces: vec2<i32>) {
    if faces.x != NO_FACE {
        ledger[mesh.model.inner_cells + faces.x] = cell * Cell(1.0, -1.0, 1.0, 1.0);
    }
    if faces.y != NO_FACE {
        ledger[mesh.model.inner_cells + faces.y] = cell;
    }
}
