// Runs before a nest's time-step controller. It divides what is left of the parent's step into equal
// parts, and tells the controller to stop at the end of the first. It gives each face of the rim the
// parent's water in the middle of that part, as the far field of an open boundary.
//
// So the nest's steps depend only on the parent's, and not on how far ahead the parent is. A nest that
// has caught up is told to stop where it is.

//# import water/nest/rim
//# import water/tables
//# share RimFollowing

struct RimFollowing {
    // The time to pause at from now on, unless the launch is after a step.
    pause: Wide,
    courant: real,
    faces: i32,
    // Whether a step has run that the controller has yet to complete.
    is_after_step: u32,
}

@group(0) @binding(0) var<uniform> following: RimFollowing;
@group(0) @binding(1) var<storage, read_write> progress: Progress;

// The parts are a little shorter than the stable step, so that rounding never leaves a sliver.
const MARGIN: real = 1.00001;
// A solution that needs more has broken down, as the controller will find.
const MOST_PARTS: real = 1e6;

fn slot_at(age: u32) -> u32 {
    return (newest[0] + RIM_STEPS - age) % RIM_STEPS;
}

// How many of the parent's steps end after a time.
fn steps_after(time: Wide) -> u32 {
    var low = 0u;
    var high = RIM_STEPS - 1u;
    while low < high {
        let middle = (low + high) >> 1u;
        let is_later = wide_less(time, rim_steps[slot_at(middle)].time);
        low = select(low, middle + 1u, is_later);
        high = select(middle, high, is_later);
    }
    return low;
}

// `share` of the way from one of the parent's steps to the next.
fn set_condition(at: i32, slots: vec2<u32>, share: real) {
    let face = rim_faces[at];
    let first = rim_water[i32(slots.x) * following.faces + at];
    let second = rim_water[i32(slots.y) * following.faces + at];
    let earlier = select(second, first, first.w > 0.0);
    let later = select(first, second, second.w > 0.0);
    let water = earlier + share * (later - earlier);
    // Where the parent is dry, the nest's sea meets a shore, and water on its land runs off.
    let if_dry = select(OVERFALL, WALL, face.first_depth > DRY);
    tables[face.number].condition = Condition(select(if_dry, OPEN, water.w > 0.0), water.x, 0.0);
    tables[face.number].far_field = FarField(water.yz, water.x);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let is_after_step = following.is_after_step != 0u;
    if is_after_step & (progress.status != RUNNING) {
        return;
    }
    let at = i32(group.x) * LANES + i32(index);
    let time = select(progress.time, progress.next_time, is_after_step);
    let age = steps_after(time);
    var pause = following.pause;
    if is_after_step {
        pause = rim_steps[RIM_STEPS].time;
    }
    var until = time;
    if (age > 0u) & wide_less(time, pause) {
        let slots = vec2(slot_at(age), slot_at(age - 1u));
        let start = rim_steps[slots.x].time;
        let end = rim_steps[slots.y].time;
        let inside = select(ordered_bits(progress.speed_over_width), atomicLoad(&tiles.grid.maxima[MAX_SPEED_OVER_WIDTH]), is_after_step);
        let outside = max(atomicLoad(&rim_steps[slots.x].speed_over_width), atomicLoad(&rim_steps[slots.y].speed_over_width));
        let bits = max(inside, outside);
        let fastest = from_ordered_bits(select(bits, 0u, bits >= INFINITE_BITS));
        let stop = wide_min(end, pause);
        let remaining = narrow(wide_subtract(stop, time));
        let parts = clamp(ceil(MARGIN * remaining * fastest / following.courant), 1.0, MOST_PARTS);
        let dt = remaining / parts;
        until = select(wide_add(time, widen(dt)), stop, parts == 1.0);
        if at < following.faces {
            set_condition(at, slots, (narrow(wide_subtract(time, start)) + 0.5 * dt) / narrow(wide_subtract(end, start)));
        }
    }
    if at == 0 {
        progress.until = until;
        if !is_after_step {
            rim_steps[RIM_STEPS].time = pause;
        }
    }
}
