// Moves the heights of sills, weirs, culverts and pumps with the ground. They lie in several kinds of
// table, so a launch takes one of those as plain numbers, with a list of the places to change.

//# import water/rupture/blocks
//# share MovedHeight

struct MovedHeight {
    // At time 0.
    first: real,
    // Its place in `heights`.
    at: i32,
    // The cell that it stands on, and that of the height which it is measured from, or else -1.
    cell: vec2<i32>,
    datum: vec2<i32>,
    // Whether it is read between sweeps, and so goes by the step's end and not by its mean.
    is_between_sweeps: u32,
}

@group(0) @binding(4) var<storage, read_write> moved: array<MovedHeight>;
@group(0) @binding(5) var<storage, read_write> heights: array<real>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let number = (group.y * GROUPS_ACROSS + group.x) * LANES + index;
    if !is_moving() | (number >= arrayLength(&moved)) {
        return;
    }
    let height = moved[number];
    if is_first_step() {
        moved[number].first = heights[height.at];
        return;
    }
    var uplift = uplift_of(height.cell);
    if height.datum.x >= 0 {
        uplift -= uplift_of(height.datum);
    }
    heights[height.at] = height.first + select(uplift.x, uplift.y, height.is_between_sweeps != 0u);
}
