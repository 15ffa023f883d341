// Adds a parent's state to the rim of one of its nests. It follows the time-step controller, and running
// it again changes nothing.

//# import water/nest/rim
//# share RimRecording

struct RimRecording {
    // Of the nest's cells.
    inverse_width: real2,
    // Of the parent, like all that follows.
    cells: vec2<i32>,
    gravity: real,
    // Its datum less the nest's.
    datum: real,
    faces: i32,
    // The launch takes the faces whose corners are in these rows.
    first_row: i32,
    end_row: i32,
    first_stored_row: i32,
    pitch: i32,
    state_planes: i32,
    ground_pitch: i32,
    // `source` is the current state after launch counts with this remainder by 2.
    parity: u32,
}

@group(0) @binding(0) var<uniform> recording: RimRecording;
@group(0) @binding(1) var<storage, read> progress: Progress;
@group(0) @binding(2) var<storage, read> source: array<real>;
@group(0) @binding(3) var<storage, read> ground: array<real>;

// A cell with less than this share of the depth of the deepest of the four counts for less. It may be a
// film on a shore, whose level says nothing of the sea's.
const SHALLOW: real = 0.25;
// The parent is dry at a face if it has less than this share of the depth that the nest began with.
const FILM: real = 0.01;
// The water outside stands above the nest's first surface by at most so many of the parent's depths. A
// sheet on the parent's hillside would otherwise fill a valley that only the nest has.
const DEEPEST: real = 4.0;
// The nest takes the parent's discharge, unless its bed is so much higher that the water would be more
// than this many times as fast.
const FASTEST: real = 2.0;

var<workgroup> fastest_in_group: atomic<u32>;

// The column and the stored row of one of the four cells round a face.
fn parent_cell(face: RimFace, which: i32) -> vec2<i32> {
    return min(face.corner + vec2(which % 2, which / 2), recording.cells - 1) - vec2(0, recording.first_stored_row);
}

fn parent_bed(cell: vec2<i32>) -> real {
    return ground[cell.y * recording.ground_pitch + cell.x];
}

// Its level, its two discharges and its depth.
fn parent_water(face: RimFace, which: i32) -> real4 {
    let cell = parent_cell(face, which);
    let at = cell.y * recording.state_planes * recording.pitch + cell.x;
    let depth = source[at];
    // As in the sweep, `lesser` keeps a compiler from adding the remainder first.
    var level = lesser(parent_bed(cell) + depth, SOLID);
    if recording.state_planes > 3 {
        level += source[at + 3 * recording.pitch];
    }
    return real4(level, source[at + recording.pitch], source[at + 2 * recording.pitch], depth);
}

// As `rim_water` has it.
fn water_outside(face: RimFace) -> real4 {
    let held = parent_water(face, face.holder);
    if held.w <= greater(FILM * face.first_depth, DRY) {
        return real4();
    }
    var deepest: real;
    for (var which = 0; which < 4; which++) {
        deepest = greater(deepest, parent_water(face, which).w);
    }
    // Differences from the holder are averaged, so that a level surface stays exactly so.
    var total = real4();
    var weights: real;
    for (var which = 0; which < 4; which++) {
        let water = parent_water(face, which);
        let along = select(1.0 - face.fractions, face.fractions, vec2(which % 2 == 1, which / 2 == 1));
        let share = lesser(water.w / (SHALLOW * deepest), 1.0);
        let weight = select(0.0, along.x * along.y * share * share, water.w > DRY);
        total += weight * (water - held);
        weights += weight;
    }
    let mean = held + total / greater(weights, 1e-30);
    let level = lesser(mean.x + recording.datum, face.bed + face.first_depth + DEEPEST * mean.w);
    let depth = greater(level - face.bed, 0.0);
    let velocity = select(mean.yz, mean.zy, face.axis == 1) / greater(mean.w, DRY);
    let most = greater(abs(velocity.x), sqrt(recording.gravity * depth));
    let through = clamp(velocity.x * lesser(mean.w / greater(depth, DRY), FASTEST), -most, most);
    return real4(level, face.outward * through, velocity.y, 1.0);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let is_current = (progress.launch_count % 2u == recording.parity) & (progress.status != UNPHYSICAL);
    let slot = progress.launch_count % RIM_STEPS;
    let at = i32(group.x) * LANES + i32(index);
    if index == 0u {
        atomicStore(&fastest_in_group, 0u);
    }
    workgroupBarrier();
    if is_current & (at < recording.faces) {
        var face = rim_faces[at];
        if (face.corner.y >= recording.first_row) & (face.corner.y < recording.end_row) {
            let holders_bed = parent_bed(parent_cell(face, face.holder));
            if narrow(progress.time) == 0.0 {
                rim_faces[at].holders_bed = holders_bed;
            } else {
                face.bed += holders_bed - face.holders_bed;
            }
            let water = water_outside(face);
            rim_water[i32(slot) * recording.faces + at] = water;
            let velocity = select(water.yz, water.zy, face.axis == 1);
            let speed = speed_over_width(greater(water.x - face.bed, 0.0), velocity, recording.inverse_width, recording.gravity);
            atomicMax(&fastest_in_group, ordered_bits(select(0.0, speed, (water.w > 0.0) & (water.x > face.bed))));
        }
    }
    workgroupBarrier();
    if is_current & (index == 0u) {
        atomicMax(&rim_steps[slot].speed_over_width, atomicLoad(&fastest_in_group));
        if group.x == 0u {
            rim_steps[slot].time = progress.time;
            atomicStore(&rim_steps[(slot + 1u) % RIM_STEPS].speed_over_width, 0u);
            newest[0] = progress.launch_count;
        }
    }
}
