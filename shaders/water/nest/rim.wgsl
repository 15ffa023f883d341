// A nest's rim: the faces of its four edges, and the water that its parent had there after each of its
// latest steps. The parent writes these rings, and runs ahead of the nest by less than their length.

//# import water/cell
//# share RimFace RimStep RIM_STEPS

const LANES = 64;
// The length of the rings, which are indexed by the parent's launch count.
const RIM_STEPS = 128u;

struct RimFace {
    // The face lies among four of the parent's centres: those of this cell and of the next column and row.
    corner: vec2<i32>,
    fractions: real2,
    // Of the nest's cell, at time 0.
    bed: real,
    first_depth: real,
    // That of the parent's holder then. If an earthquake moves that later, it moves the nest's as far.
    holders_bed: real,
    // 1 on the east and north edges, and otherwise -1.
    outward: real,
    // Which of the four holds the face, counted along rows.
    holder: i32,
    axis: i32,
    // Among the nest's boundary faces.
    number: i32,
}

struct RimStep {
    time: Wide,
    // The greatest of the water outside any face, as `ordered_bits`.
    speed_over_width: atomic<u32>,
}

@group(0) @binding(4) var<storage, read_write> rim_faces: array<RimFace>;
// For each step and face: the level, the outward and the tangential velocity, and 1 if the parent is wet.
@group(0) @binding(5) var<storage, read_write> rim_water: array<real4>;
// One more follows the ring, with the time at which the host wants the nest to pause.
@group(0) @binding(6) var<storage, read_write> rim_steps: array<RimStep>;
// The launch count of the parent's last step.
@group(0) @binding(7) var<storage, read_write> newest: array<u32>;
