// What a cell shows to its four faces half a step on: MUSCL-Hancock, with the surface treated apart
// in thin water. The surface's steps are formed from differences of the bed, since in f32 the level
// z + h would lose a film of rain on a mountain.

//# import water/limiter
//# import water/terrain/cell

const THETA: real = 1.5;

// False if the host knows that the run has no rain.
override MAY_RAIN: bool = true;

// The next cell in one direction. Steps are rises along that direction, on whichever side it lies.
struct Neighbour {
    depth: real,
    // Along that direction and across it.
    velocity: real2,
    bed_step: real,
    surface_step: real,
    // Whether it only stands for what lies beyond a boundary that water can cross.
    is_outside: bool,
}

struct Neighbours {
    back: Neighbour,
    ahead: Neighbour,
}

// Half of the change across a cell, in one direction.
struct Slopes {
    depth: real,
    // Along that direction and across it.
    velocity: real2,
    // How much lower the surface is at the back face, and how much higher at the face ahead.
    surface: real2,
    // The cell's crest weight, at whichever of those faces the water comes in by.
    crest: real2,
}

struct Side {
    depth: real,
    // The surface here, less that at the cell's centre before the step.
    offset: real,
    // Through the face and along it.
    velocity: real2,
    // The most that may leave here. The four together cannot overdraw the cell, at any time step.
    allowance: real,
    // The bed's rise towards this face, over the opposite one. Water that came down a step has no
    // speed to carry it up the next.
    approach: real,
    crest: real,
}

struct Sides {
    back: Side,
    ahead: Side,
}

struct Shape {
    x: Sides,
    y: Sides,
    depth: real,
    // The surface's rise across the cell, along x and y.
    tilt: real2,
}

// A cell's level above the datum, with its depth's remainder. Near the datum, the bed and the depth
// cancel exactly; `lesser` keeps a compiler from adding the remainder first.
fn level_of(cell: Cell, remainder: real) -> real {
    return select(UNKNOWN_LEVEL, lesser(cell.w + cell.x, SOLID) + remainder, has_remainders());
}

// The surface's steps come from the `levels` of the three cells where those are smaller than the
// depths, and so have finer digits.
fn neighbours(back: Cell, cell: Cell, ahead: Cell, levels: real3) -> Neighbours {
    let beds = real2(cell.w - back.w, ahead.w - cell.w);
    var surfaces = beds + real2(cell.x - back.x, ahead.x - cell.x);
    if may_have_remainders() {
        let is_finer = real2(abs(levels.y)) < max(real2(back.x, ahead.x), real2(cell.x));
        surfaces = select(surfaces, levels.yz - levels.xy, is_finer);
    }
    return Neighbours(
        Neighbour(back.x, back.yz, beds.x, surfaces.x, false),
        Neighbour(ahead.x, ahead.yz, beds.y, surfaces.y, false),
    );
}

fn slopes(back: Neighbour, cell: Cell, ahead: Neighbour) -> Slopes {
    let beds = real2(back.bed_step, ahead.bed_step);
    let rises = real2(back.surface_step, ahead.surface_step);
    let water = half_slope(real2(cell.x - back.depth, rises.x), real2(ahead.depth - cell.x, rises.y), THETA);
    let least = lesser(back.depth, ahead.depth);
    let changes = limited(cell.yz - back.velocity, ahead.velocity - cell.yz, THETA);
    let velocity = changes * select(0.0, 0.5 * THETA, least > DRY);
    var surface = water.yy;
    // Here neither cell claims more than half of a jump, so no dam is invented, and a hillside is
    // continuous wherever successive slopes are within 3 to 1.
    if lesser(least, cell.x) < greater(abs(beds.x), abs(beds.y)) {
        surface = 0.5 * minmod(beds + 2.0 * water.x, rises, 3.0 * rises.yx);
    }
    return Slopes(water.x, velocity, surface, real2());
}

// What Manning friction multiplies a velocity by, given `drag` = τ g n² over a time τ: the exact
// solution of the backward-Euler equation (Xia and Liang 2018, Adv. Water Resour. 117).
fn friction(drag: real, speed: real, depth: real) -> real {
    let root = inverse_cube_root(depth);
    return 1.0 / (0.5 + sqrt(0.25 + drag * speed * ((root * root) * (root * root))));
}

// Twice a bound on the flux out of a face that shows this depth and outward velocity.
fn demand(depth: real, outward: real) -> real {
    return depth * greater(outward + greater(outward, sqrt(mesh.model.gravity * depth)), 0.0);
}

// The allowances are still the demands.
fn sides(around: Neighbours, h: real, s: Slopes, change: real, velocity: real2) -> Sides {
    let depth = max(h + change + real2(-s.depth, s.depth), real2());
    let low = velocity - s.velocity;
    let high = velocity + s.velocity;
    return Sides(
        Side(depth.x, change - s.surface.x, low, demand(depth.x, -low.x), -around.ahead.bed_step, s.crest.x),
        Side(depth.y, change + s.surface.y, high, demand(depth.y, high.x), around.back.bed_step, s.crest.y),
    );
}

// `lambda` is the step over the widths, `rain` the depth that falls in it, and `drag` as above.
fn shape(cell: Cell, in_x: Neighbours, in_y: Neighbours, lambda: real2, rain: real, drag: real) -> Shape {
    let h = cell.x;
    if h <= DRY {
        let bare = Side(0.0, -h, real2(), 0.0, 0.0, 0.0);
        return Shape(Sides(bare, bare), Sides(bare, bare), 0.0, real2());
    }
    var x = slopes(in_x.back, cell, in_x.ahead);
    var y = slopes(in_y.back, cell.xzyw, in_y.ahead);
    if may_be_crest(in_x, cell) | may_be_crest(in_y, cell.xzyw) {
        x = flattened(x, crest_weight(in_x, cell), cell.y);
        y = flattened(y, crest_weight(in_y, cell.xzyw), cell.z);
    }
    let tilt = real2(x.surface.x + x.surface.y, y.surface.x + y.surface.y);

    let courant = lambda * cell.yz;
    let spreading = lambda.x * x.velocity.x + lambda.y * y.velocity.x;
    var change = -(courant.x * x.depth + courant.y * y.depth + h * spreading);
    if MAY_RAIN {
        change += 0.5 * rain;
    }
    change = greater(change, -0.5 * h);
    let advected = courant.x * x.velocity + courant.y * y.velocity.yx;
    let free = cell.yz - (advected + (0.5 * mesh.model.gravity * lambda) * tilt);
    let velocity = free * friction(0.5 * drag, sqrt(dot(free, free)), h + change);

    var along_x = sides(in_x, h, x, change, velocity);
    var along_y = sides(in_y, h, y, change, velocity.yx);
    let demands = real2(
        along_x.back.allowance + along_x.ahead.allowance,
        along_y.back.allowance + along_y.ahead.allowance,
    );
    let share = h / greater(dot(lambda, demands), h * (1.0 / 512.0));
    along_x.back.allowance *= share;
    along_x.ahead.allowance *= share;
    along_y.back.allowance *= share;
    along_y.ahead.allowance *= share;
    return Shape(along_x, along_y, h + change, tilt);
}
