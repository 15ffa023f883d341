// What every water kernel knows about the problem and the run.

//# import common/wide
//# import water/rounding_{precision}
//# share Model Progress RUNNING PAUSED UNPHYSICAL TOO_LONG PIECE
//# share WALL OPEN LEVEL DISCHARGE OVERFALL SLOPE DRY SOLID FIRST_FACE_CODE LAST_PLACE SIGNALS

alias real3 = vec3<real>;
alias real4 = vec4<real>;

// The values of `Progress.status`. Unless it is RUNNING, a step does nothing.
const RUNNING = 0u;
const PAUSED = 1u;
const UNPHYSICAL = 2u;
const TOO_LONG = 3u;
const RUNAWAY = 4u;

// The kinds of boundary face. The flat-bed schemes have only the first two.
const WALL = 0u;
const OPEN = 1u;
const LEVEL = 2u;
const DISCHARGE = 3u;
const OVERFALL = 4u;
const SLOPE = 5u;

// A cell no deeper than this keeps its water, and has no velocity.
const DRY: real = 1e-6;
// The bed of a cell with no data, which no water can climb.
const SOLID: real = 1e9;
// Beside boundary faces such a cell has a still higher bed, whose bits as an f32 exceed these by a
// code. The code's low four bits say which of the cell's neighbours have such a face: the one to
// whose west it lies, then east, south and north. The rest is the number of the first.
const FIRST_FACE_CODE = 0x4e800000u;

// No f32's last place is a greater share of it.
const LAST_PLACE: real = 1.0 / 8388608.0;

// What the tiles reduce over the grid in each step, as the bits of f32s: the fastest rate, and the
// greatest depth and speed.
const RATE_SIGNAL = 0;
const DEPTH_SIGNAL = 1;
const SPEED_SIGNAL = 2;
const SIGNALS: i32 = 3;

// The probes that make one reading. A section takes as many readings as it needs.
const PIECE: i32 = 8;

// The ledger is an array of `real4` through which the tiles, the clock and the host pass all that
// is not a field. In order it holds:
//
//   conditions    for each boundary face   its kind, its value, the bed's fall, its share of a discharge
//   far fields    for each boundary face   level, outward and tangential velocity
//   inner cells   for each boundary face   depth, outward and tangential velocity, bed
//   inflows       for each                 the depth that it gives in the step
//   probes        PIECE for each reading   a depth and its remainder, or the discharges through a
//                                          cell's west, east, south and north faces
//   weights       for each probe           what the reading multiplies those by
//   budgets       for each tile            the depths that flowed in, flowed out and soaked away
//
// The boundary faces are those of the west, east, south and north edges, one after another, and
// then those beside cells with no data.
//
// It must fill whole blocks of 16 bytes, as a struct within a uniform does.
struct Model {
    inverse_width: real2,
    gravity: real,
    root_gravity: real,
    inverse_gravity: real,
    cells: vec2<i32>,
    periodic: vec2<u32>,
    // Where the parts of the ledger start. The gauges' probes come before the sections'.
    far_fields: i32,
    inner_cells: i32,
    inflows: i32,
    probes: i32,
    section_probes: i32,
    weights: i32,
    budgets: i32,
    tiles: i32,
    // Whether water can come or go, other than as rain.
    has_budget: u32,
}

struct Progress {
    // Each pair is before and after the step that is to be taken.
    time: array<Wide, 2>,
    rainfall: array<Wide, 2>,
    next_dt: Wide,
    last_dt: Wide,
    // The run pauses at this time.
    until: Wide,
    // The last step's, as in the ledger.
    budget: real4,
    // The greatest depth and speed after it.
    peaks: real2,
    // The second time and `next_dt` as the tiles use them.
    step_end: real,
    dt: real,
    rain: real,
    // A Courant number divided by the step that gives it: of the cells, and with what drives them.
    rate: real,
    forced_rate: real,
    // The steps taken, among them those of no length that survey a new state.
    tick: u32,
    status: u32,
    // A hash of the tick, from which the step's rounding is drawn.
    seed: u32,
}

// The boundary face at `position` along the low or the high edge that `axis` crosses.
fn edge_face(cells: vec2<i32>, axis: i32, high: bool, position: i32) -> i32 {
    return axis * 2 * cells.y + select(0, select(cells.y, cells.x, axis == 1), high) + position;
}

// Rates are compared by their bits, which keeps a NaN where `max` would drop it.
fn rate_bits(rate: real) -> u32 {
    return bitcast<u32>(f32(rate));
}

const INFINITE_BITS = 0x7f800000u;
