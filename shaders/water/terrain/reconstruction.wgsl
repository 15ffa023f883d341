// What a cell shows to its four faces half a step on: MUSCL-Hancock, with the surface treated apart
// in thin water. Only differences of the bed appear, never the level z + h, which in f32 would lose
// a film of rain on a mountain.

//# import water/limiter
//# import water/terrain/ghost

const THETA: real = 1.5;

// Half of the change across a cell, in one direction.
struct Slopes {
    depth: real,
    // Along that direction and across it.
    velocity: real2,
    // How much lower the surface is at the back face, and how much higher at the face ahead.
    surface: real2,
}

struct Side {
    depth: real,
    // The surface here, less that at the cell's centre before the step.
    offset: real,
    // Through the face and along it.
    velocity: real2,
    // The most that may leave here. The four together cannot overdraw the cell, at any time step.
    allowance: real,
    // The square of the speed that may carry the water up a step: none, if it came down one.
    run_up: real,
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

// The surface's rise from one cell to the next.
fn rise_between(back: Cell, ahead: Cell) -> real {
    return (ahead.w - back.w) + (ahead.x - back.x);
}

fn slopes(back: Cell, cell: Cell, ahead: Cell) -> Slopes {
    let a = cell - back;
    let b = ahead - cell;
    let rises = real2(rise_between(back, cell), rise_between(cell, ahead));
    let water = half_slope(real2(a.x, rises.x), real2(b.x, rises.y), THETA);
    let least = lesser(back.x, ahead.x);
    let velocity = select(real2(), half_slope(a.yz, b.yz, THETA), least > DRY);
    var surface = water.yy;
    // Here neither cell claims more than half of a jump, so no dam is invented, and a hillside is
    // continuous wherever successive slopes are within 3 to 1.
    if lesser(least, cell.x) < greater(abs(a.w), abs(b.w)) {
        surface = 0.5 * minmod(real2(a.w, b.w) + 2.0 * water.x, rises, 3.0 * rises.yx);
    }
    return Slopes(water.x, velocity, surface);
}

// What Manning friction multiplies a velocity by, given `drag` = τ g n² over a time τ: the exact
// solution of the backward-Euler equation (Xia and Liang 2018, Adv. Water Resour. 117).
fn friction(drag: real, speed: real, depth: real) -> real {
    let root = inverse_cube_root(depth);
    return 1.0 / (0.5 + sqrt(0.25 + drag * speed * ((root * root) * (root * root))));
}

// A bound on the flux out of a face that shows this depth and outward velocity.
fn demand(depth: real, outward: real) -> real {
    let spreading = 0.5 * (outward + sqrt(mesh.model.gravity * depth));
    return depth * greater(greater(outward, spreading), 0.0);
}

// The allowances are still the demands.
fn sides(back: Cell, cell: Cell, ahead: Cell, s: Slopes, change: real, velocity: real2) -> Sides {
    let depth = max(cell.x + change + real2(-s.depth, s.depth), real2());
    let low = velocity - s.velocity;
    let high = velocity + s.velocity;
    let low_run_up = select(low.x * low.x, 0.0, ahead.w >= cell.w);
    let high_run_up = select(high.x * high.x, 0.0, back.w >= cell.w);
    return Sides(
        Side(depth.x, change - s.surface.x, low, demand(depth.x, -low.x), low_run_up),
        Side(depth.y, change + s.surface.y, high, demand(depth.y, high.x), high_run_up),
    );
}

// `lambda` is the step over the widths, `rain` the depth that falls in it, and `drag` as above.
fn shape(cell: Cell, west: Cell, east: Cell, south: Cell, north: Cell, lambda: real2, rain: real, drag: real) -> Shape {
    let h = cell.x;
    if h <= DRY {
        let bare = Side(0.0, -h, real2(), 0.0, 0.0);
        return Shape(Sides(bare, bare), Sides(bare, bare), 0.0, real2());
    }
    let x = slopes(west, cell, east);
    let y = slopes(south.xzyw, cell.xzyw, north.xzyw);
    let tilt = real2(x.surface.x + x.surface.y, y.surface.x + y.surface.y);

    let courant = lambda * cell.yz;
    let spreading = lambda.x * x.velocity.x + lambda.y * y.velocity.x;
    let change = greater(-0.5 * h, 0.5 * rain - (courant.x * x.depth + courant.y * y.depth + h * spreading));
    let advected = courant.x * x.velocity + courant.y * y.velocity.yx;
    let free = cell.yz - (advected + (0.5 * mesh.model.gravity * lambda) * tilt);
    let velocity = free * friction(0.5 * drag, sqrt(dot(free, free)), h + change);

    var along_x = sides(west, cell, east, x, change, velocity);
    var along_y = sides(south, cell, north, y, change, velocity.yx);
    let demands = real2(
        along_x.back.allowance + along_x.ahead.allowance,
        along_y.back.allowance + along_y.ahead.allowance,
    );
    let share = h / greater(dot(lambda, demands), h * (1.0 / 1024.0));
    along_x.back.allowance *= share;
    along_x.ahead.allowance *= share;
    along_y.back.allowance *= share;
    along_y.ahead.allowance *= share;
    return Shape(along_x, along_y, h + change, tilt);
}
