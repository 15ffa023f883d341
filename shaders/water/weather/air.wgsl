// The wind and the air's pressure at the start of a step. Each is straight in time between frames, and
// bilinear between the nodes of a lattice, which lie at corners of the cells.

//# import water/model
//# share Air AirLattice AirTime

const LANES = 128;

// It lies within a uniform, so it must fill whole blocks of 16 bytes.
struct AirLattice {
    // The cells from node to node, and the nodes along x and y.
    spacing: vec2<i32>,
    nodes: vec2<i32>,
    // Its ring in `frames`: where that starts, and its slots, of which it has none if it is absent.
    first: i32,
    slots: i32,
    // The first and the last of its `times`.
    times: vec2<i32>,
}

// The parameters of the weather's kernels.
struct Air {
    // A frame is in m/s along x and then along y.
    wind: AirLattice,
    // A frame is in pascals above the ambient pressure.
    pressure: AirLattice,
    // The first and the last of the `times` whose `factor`s multiply the wind.
    factor_times: vec2<i32>,
    cells: vec2<i32>,
    // Of the air over that of the water, and 1 over that of the water.
    density_ratio: real,
    inverse_density: real,
    inverse_gravity: real,
    // The drag coefficient is the first plus the second times the speed, and at most the third.
    least_drag: real,
    drag_per_speed: real,
    most_drag: real,
    // The seconds in which the forces grow to their full size.
    ramp: real,
    // Off the sphere: 1/Δx and 1/Δy.
    inverse_width: real2,
    on_sphere: u32,
    // Those of a slab's state.
    first_stored_row: i32,
    stored_rows: i32,
    pitch: i32,
    planes: i32,
    // Whether the launch follows the sweep.
    is_after: u32,
}

// From one frame, or one point of a series, to the next.
struct AirTime {
    start: Wide,
    // The share of the way that lies before the start, and that of each second after it.
    share: real,
    rate: real,
    // A complex number, which scales and turns.
    factor: real2,
}

@group(0) @binding(0) var<uniform> air: Air;
@group(0) @binding(1) var<storage, read> progress: Progress;
@group(0) @binding(4) var<storage, read> times: array<AirTime>;
@group(0) @binding(5) var<storage, read> frames: array<real>;

// Two places, and the share of the later.
struct Blend {
    early: i32,
    late: i32,
    share: real,
}

// Among some `times`.
fn blend_of_times(range: vec2<i32>) -> Blend {
    var low = range.x;
    var high = range.y;
    while low < high {
        let middle = (low + high + 1) >> 1u;
        let is_later = wide_less(progress.time, times[middle].start);
        high = select(high, middle - 1, is_later);
        low = select(middle, low, is_later);
    }
    let own = times[low];
    return Blend(low, min(low + 1, range.y), own.share + own.rate * narrow(wide_subtract(progress.time, own.start)));
}

// In `frames`.
fn blend_of_frames(lattice: AirLattice, components: i32) -> Blend {
    let blend = blend_of_times(lattice.times);
    let length = components * lattice.nodes.x * lattice.nodes.y;
    let early = (blend.early - lattice.times.x) % lattice.slots;
    let late = (blend.late - lattice.times.x) % lattice.slots;
    return Blend(lattice.first + early * length, lattice.first + late * length, blend.share);
}

// The interval of a lattice that holds a cell's centre, along one axis, and how far along it that is.
struct Interval {
    number: i32,
    share: real,
}

fn interval_of(cell: i32, spacing: i32) -> Interval {
    let number = cell / spacing;
    return Interval(number, (real(cell - number * spacing) + 0.5) / real(spacing));
}

// Along a row of nodes: the value at a place, and its rise from node to node. The rows of a second
// component follow those of the first.
fn along_nodes(lattice: AirLattice, blend: Blend, x: Interval, row: i32) -> real2 {
    let at = row * lattice.nodes.x + x.number;
    let early = real2(frames[blend.early + at], frames[blend.early + at + 1]);
    let ends = early + blend.share * (real2(frames[blend.late + at], frames[blend.late + at + 1]) - early);
    return real2(ends.x + x.share * (ends.y - ends.x), ends.y - ends.x);
}

// How much of the forces acts.
fn ramped() -> real {
    let time = narrow(progress.time);
    let share = select(time / greater(air.ramp, 1e-30), 1.0, time >= air.ramp);
    return share * share * (3.0 - 2.0 * share);
}

// A step of no length only examines the state.
fn is_stepping() -> bool {
    return (progress.status == RUNNING) & (progress.dt > 0.0);
}
