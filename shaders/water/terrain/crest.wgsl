// Flow over the crest of an embankment. Left alone, the scheme takes the step in the bed for a
// slope in the depth, and spills the pool as a dam break would, so that the discharge depends on
// where the cells fall. So the reconstruction makes the first cell on a crest first order, and here
// the water that reaches that cell keeps its energy, as over a broad-crested weir.
//
// Every condition is a smooth weight. With switches, each convex bank of a river would become a crest
// in some steps and not in others.

//# import common/shortcut
//# import water/terrain/flux

// Whether the device sweeps the whole grid at once, so that a step waits for its slowest workgroup.
override SMALL_GRID: bool = false;

fn has_crest(face: FaceStates) -> bool {
    return greater(face.left.crest, face.right.crest) > 0.0;
}

// The side of a face that is not the crest.
struct Pool {
    is_left: bool,
    depth: real,
    toward: real,
}

fn pool_of(face: FaceStates) -> Pool {
    let is_left = face.right.crest > 0.0;
    return Pool(is_left, select(face.right.depth, face.left.depth, is_left), select(-face.right.velocity.x, face.left.velocity.x, is_left));
}

// A face as the water that spills over it sees it.
struct Spill {
    face: FaceStates,
    // How far the weir's law applies, from 0 to 1.
    weight: real,
}

// Draws the pool down and speeds it up, to where it has the same energy on the crest.
fn spill_over(face: FaceStates, model: Model) -> Spill {
    let gravity = model.gravity;
    let pool = pool_of(face);
    let way = select(real(-1.0), real(1.0), pool.is_left);
    let on_crest = select(face.left.depth, face.right.depth, pool.is_left);
    let head = greater(on_crest - way * face.jump, DRY);

    let approach = greater(pool.toward, 0.0);
    let energy = head + 0.5 * lesser(approach * approach * model.inverse_gravity, head);
    let over = lesser(head, greater(on_crest, energy * (2.0 / 3.0)));
    let is_drawn_down = saturate(49.0 - 50.0 * on_crest / head);
    let is_step = saturate(10.0 - 10.0 * head / greater(pool.depth, DRY));
    let applies = (head > DRY) & (pool.toward * pool.toward < gravity * pool.depth);
    let weight = select(0.0, (face.left.crest + face.right.crest) * is_drawn_down * is_step, applies);

    var drawn = face;
    let gain = way * weight * (sqrt(2.0 * gravity * (energy - over)) - pool.toward);
    drawn.left.velocity.x += select(0.0, gain, pool.is_left);
    drawn.right.velocity.x += select(gain, 0.0, pool.is_left);
    drawn.jump += way * weight * (head - over);
    return Spill(drawn, weight);
}

// The momentum flux, less its own pressure, of a pool that loses `mass` through a face.
fn momentum_of_outflow(depth: real, toward: real, mass: real, model: Model) -> real {
    let gravity = model.gravity;
    let held_back = (sqrt(gravity * depth) + greater(toward, 0.0)) * (depth * toward - mass);
    let cube = greater(mass * mass * model.inverse_gravity, 1e-30);
    let root = inverse_cube_root(cube);
    let entering = greater(depth, cube * root * root);
    let inflow = mass * mass / entering + 0.5 * gravity * (entering + depth) * (entering - depth);
    return held_back + select(inflow, mass * toward, mass >= 0.0);
}

// The pool does not gain the momentum of the water that it spills.
fn held_back(through: FaceFlux, face: FaceStates, weight: real, model: Model) -> FaceFlux {
    let pool = pool_of(face);
    let outflow = momentum_of_outflow(pool.depth, pool.toward, select(-through.left.mass, through.left.mass, pool.is_left), model);
    var held = through;
    held.left.momentum.x += select(0.0, weight, pool.is_left) * (outflow - through.left.momentum.x);
    held.right.momentum.x += select(weight, 0.0, pool.is_left) * (outflow - through.right.momentum.x);
    return held;
}

fn flux_over_crest(face: FaceStates, model: Model) -> FaceFlux {
    let spill = spill_over(face, model);
    return held_back(flux_hydrostatic(spill.face, model), face, spill.weight, model);
}

fn spill_if_crest(face: FaceStates, model: Model) -> Spill {
    var spill = Spill(face, 0.0);
    if has_crest(face) {
        spill = spill_over(face, model);
    }
    return spill;
}

struct CellFluxes {
    west: FaceFlux,
    south: FaceFlux,
}

// Crests are rare, so the two faces share one test, and the usual case runs none of their code.
fn fluxes_with_crests(west: FaceStates, south: FaceStates, model: Model) -> CellFluxes {
    let deepest = greater(greater(west.left.depth, west.right.depth), greater(south.left.depth, south.right.depth));
    if takes_shortcut(deepest == 0.0) {
        return CellFluxes();
    }
    // Here the lanes with a crest do not compute their fluxes apart, while the others wait. That holds
    // more registers, and is slower where there is no crest.
    if SMALL_GRID {
        let x = spill_if_crest(west, model);
        let y = spill_if_crest(south, model);
        var fluxes = CellFluxes(flux_hydrostatic(x.face, model), flux_hydrostatic(y.face, model));
        if x.weight > 0.0 {
            fluxes.west = held_back(fluxes.west, west, x.weight, model);
        }
        if y.weight > 0.0 {
            fluxes.south = held_back(fluxes.south, south, y.weight, model);
        }
        return fluxes;
    }
    if has_crest(west) | has_crest(south) {
        return CellFluxes(flux_over_crest(west, model), flux_over_crest(south, model));
    }
    return CellFluxes(flux_hydrostatic(west, model), flux_hydrostatic(south, model));
}
