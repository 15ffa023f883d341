// Flow over the crest of an embankment. Left alone, the scheme takes the step in the bed for a
// slope in the depth, and spills the pool as a dam break would, so that the discharge depends on
// where the cells fall. Here the first cell on a crest is first order, and the water that reaches
// it keeps its energy, as over a broad-crested weir.
//
// Every condition is a ramp. With switches, each convex bank of a river flickers into a crest.

//# import water/terrain/face

// Along the flow: the bed's rise into a cell, and the surface's fall across both of its faces.
fn rise_and_fall(around: Neighbours, cell: Cell) -> real2 {
    let rise = around.back.surface_step + around.ahead.surface_step;
    return select(real2(-around.ahead.bed_step, rise), real2(around.back.bed_step, -rise), cell.y > 0.0);
}

// Where this fails, as it does nearly everywhere, the crest weight is zero.
fn may_be_crest(around: Neighbours, cell: Cell) -> bool {
    let steps = rise_and_fall(around, cell);
    return lesser(steps.x, steps.y) > 0.1 * cell.x;
}

// How far a wet cell is the first on a crest, from 0 to 1.
fn crest_weight(around: Neighbours, cell: Cell) -> real {
    let forward = cell.y > 0.0;
    let inverse = 1.0 / cell.x;
    let steps = rise_and_fall(around, cell);
    let rise_out = select(-around.back.bed_step, around.ahead.bed_step, forward);
    let upstream = select(around.ahead.velocity, around.back.velocity, forward);
    let upstream_depth = greater(select(around.ahead.depth, around.back.depth, forward), DRY);

    let are_steep = saturate(steps * (5.0 * inverse) - 0.5);
    let levels_off = saturate(2.0 - 2.0 * rise_out / greater(steps.x, 1e-12));
    let comes_slowly = saturate(2.0 - (5.0 * mesh.model.inverse_gravity) * dot(upstream, upstream) / upstream_depth);
    let moves = saturate((100.0 * mesh.model.inverse_gravity) * cell.y * cell.y * inverse - 0.5);
    let weight = are_steep.x * are_steep.y * levels_off * comes_slowly * moves;
    // With no digits that adding 1 would lose, since that is how it passes between lanes.
    let rounded = round(weight * (1.0 / EPSILON)) * EPSILON;
    return select(rounded, 0.0, around.back.is_outside | around.ahead.is_outside);
}

fn flattened(s: Slopes, weight: real, velocity: real) -> Slopes {
    let kept = 1.0 - weight;
    let crest = select(real2(0.0, weight), real2(weight, 0.0), velocity > 0.0);
    return Slopes(kept * s.depth, kept * s.velocity, kept * s.surface, crest);
}

// The two sides of a face, and the surface's jump from left to right.
struct Meeting {
    left: Side,
    right: Side,
    jump: real,
}

// `rise` is the surface's, from the left cell's centre to the right's.
fn meeting(left: Side, right: Side, rise: real) -> Meeting {
    return Meeting(left, right, rise + (right.offset - left.offset));
}

fn has_crest(at: Meeting) -> bool {
    return greater(at.left.crest, at.right.crest) > 0.0;
}

// The side of a face that is not the crest.
struct Pool {
    is_left: bool,
    depth: real,
    toward: real,
}

fn pool_of(at: Meeting) -> Pool {
    let is_left = at.right.crest > 0.0;
    return Pool(is_left, select(at.right.depth, at.left.depth, is_left), select(-at.right.velocity.x, at.left.velocity.x, is_left));
}

// A face as the water that spills over it sees it.
struct Spill {
    at: Meeting,
    // How far the weir's law applies, from 0 to 1.
    weight: real,
}

// Draws the pool down and speeds it up, to where it has the same energy on the crest.
fn spill_over(at: Meeting) -> Spill {
    let gravity = mesh.model.gravity;
    let pool = pool_of(at);
    let way = select(real(-1.0), real(1.0), pool.is_left);
    let on_crest = select(at.left.depth, at.right.depth, pool.is_left);
    let head = greater(on_crest - way * at.jump, DRY);

    let approach = greater(pool.toward, 0.0);
    let energy = head + 0.5 * lesser(approach * approach * mesh.model.inverse_gravity, head);
    let over = lesser(head, greater(on_crest, energy * (2.0 / 3.0)));
    let is_drawn_down = saturate(49.0 - 50.0 * on_crest / head);
    let is_step = saturate(10.0 - 10.0 * head / greater(pool.depth, DRY));
    let applies = (head > DRY) & (pool.toward * pool.toward < gravity * pool.depth);
    let weight = select(0.0, (at.left.crest + at.right.crest) * is_drawn_down * is_step, applies);

    var drawn = at;
    let gain = way * weight * (sqrt(2.0 * gravity * (energy - over)) - pool.toward);
    drawn.left.velocity.x += select(0.0, gain, pool.is_left);
    drawn.right.velocity.x += select(gain, 0.0, pool.is_left);
    drawn.jump += way * weight * (head - over);
    return Spill(drawn, weight);
}

// The momentum flux, less its own pressure, of a pool that loses `mass` through a face.
fn momentum_of_outflow(depth: real, toward: real, mass: real) -> real {
    let gravity = mesh.model.gravity;
    let held_back = (sqrt(gravity * depth) + greater(toward, 0.0)) * (depth * toward - mass);
    let cube = greater(mass * mass * mesh.model.inverse_gravity, 1e-30);
    let root = inverse_cube_root(cube);
    let entering = greater(depth, cube * root * root);
    let inflow = mass * mass / entering + 0.5 * gravity * (entering + depth) * (entering - depth);
    return held_back + select(inflow, mass * toward, mass >= 0.0);
}

// The pool does not gain the momentum of the water that it spills.
fn held_back(through: Face, at: Meeting, weight: real) -> Face {
    let pool = pool_of(at);
    let outflow = momentum_of_outflow(pool.depth, pool.toward, select(-through.left.mass, through.left.mass, pool.is_left));
    var held = through;
    held.left.momentum.x += select(0.0, weight, pool.is_left) * (outflow - through.left.momentum.x);
    held.right.momentum.x += select(weight, 0.0, pool.is_left) * (outflow - through.right.momentum.x);
    return held;
}

fn face_at_crest(at: Meeting) -> Face {
    let spill = spill_over(at);
    return held_back(face(spill.at.left, spill.at.right, spill.at.jump), at, spill.weight);
}

// A cell's western and southern faces. Crests are rare, so they share one test, and the usual case
// has nothing of them.
fn faces(west: Meeting, south: Meeting) -> array<Face, 2> {
    if has_crest(west) | has_crest(south) {
        return array(face_at_crest(west), face_at_crest(south));
    }
    return array(face(west.left, west.right, west.jump), face(south.left, south.right, south.jump));
}
