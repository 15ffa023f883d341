// Flow over the crest of an embankment. Left alone, the scheme takes the step in the bed for a
// slope in the depth, and spills the pool as a dam break would, so that the discharge depends on
// where the cells fall. Here the first cell on a crest is first order, and the water that reaches
// it keeps its energy, as over a broad-crested weir.
//
// Every condition is a ramp. With switches, each convex bank of a river flickers into a crest.

// How far a cell is the first on a crest, from 0 to 1. Along the flow, `rise_in` and `rise_out`
// are the bed's rises into the cell and out of it, and `fall` is the surface's across both faces.
// `rise_in` must be positive. The Froude number is that of the cell upstream.
fn crest_weight(depth: real, velocity: real, rise_in: real, rise_out: real, fall: real, froude_squared: real) -> real {
    let gravity = mesh.model.gravity;
    let steps = saturate(real2(rise_in, fall) * (5.0 / depth) - 0.5);
    let levels_off = saturate(2.0 - 2.0 * rise_out / rise_in);
    let comes_slowly = saturate(2.0 - 5.0 * froude_squared);
    let moves = saturate(velocity * velocity * (100.0 / gravity) / depth - 0.5);
    return steps.x * steps.y * levels_off * comes_slowly * moves;
}

// A pool's state at the face of a crest, as changes to its hydrostatic one.
struct Spill {
    // How far the weir's law applies, from 0 to 1.
    weight: real,
    depth_change: real,
    velocity_change: real,
}

// The pool is `depth` deep and moves at `toward`. `above` holds its depth above the crest, and the
// depth on the crest.
fn spill_over(crest: real, depth: real, toward: real, above: real2) -> Spill {
    let gravity = mesh.model.gravity;
    let approach = greater(toward, 0.0);
    let energy = above.x + lesser(approach * approach * (0.5 / gravity), 0.5 * above.x);
    let over = lesser(above.x, greater(above.y, energy * (2.0 / 3.0)));
    let is_drawn_down = saturate(49.0 - 50.0 * above.y / greater(above.x, DRY));
    let is_step = saturate(10.0 - 10.0 * above.x / greater(depth, DRY));
    let applies = (above.x > DRY) & (toward * toward < gravity * depth);
    let weight = select(0.0, crest * is_drawn_down * is_step, applies);
    return Spill(weight, weight * (over - above.x), weight * (sqrt(2.0 * gravity * (energy - over)) - toward));
}

// The momentum flux, less its own pressure, of a pool that loses `mass` through a face.
fn momentum_of_outflow(depth: real, toward: real, mass: real) -> real {
    let gravity = mesh.model.gravity;
    let held_back = (sqrt(gravity * depth) + greater(toward, 0.0)) * (depth * toward - mass);
    let cube = greater(mass * mass / gravity, 1e-30);
    let root = inverse_cube_root(cube);
    let entering = greater(depth, cube * root * root);
    let inflow = mass * mass / entering + 0.5 * gravity * (entering + depth) * (entering - depth);
    return held_back + select(inflow, mass * toward, mass >= 0.0);
}
