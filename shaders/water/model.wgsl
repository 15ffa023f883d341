// What every water kernel knows about the problem and the run.

//# import common/wide
//# import water/rounding_{precision}
//# share Model Progress RUNNING PAUSED UNPHYSICAL TOO_LONG PIECE
//# share WALL OPEN OUTFALL LEVEL DISCHARGE DRY SOLID

alias real3 = vec3<real>;
alias real4 = vec4<real>;

// The values of `Progress.status`. Unless it is RUNNING, a step does nothing.
const RUNNING = 0u;
const PAUSED = 1u;
const UNPHYSICAL = 2u;
const TOO_LONG = 3u;
const RUNAWAY = 4u;

// What lies beyond a cell on the grid's edge.
const WALL = 0u;
const OPEN = 1u;
const OUTFALL = 2u;
const LEVEL = 3u;
const DISCHARGE = 4u;

// A cell no deeper than this keeps its water, and has no velocity.
const DRY: real = 1e-6;
// The bed of a cell with no data, which no water can climb.
const SOLID: real = 1e9;

// The probes that make one reading. A section takes as many readings as it needs.
const PIECE: i32 = 8;

// The ledger is an array of `real4` through which the tiles, the clock and the host pass all that
// is not a field. In order it holds:
//
//   orders    for each cell of the rim   its boundary's kind and value; the forcing that sets them,
//                                        negated in its lowest cells; its share of a discharge
//   rim       for each cell of the rim   depth, outward and tangential velocity, bed
//   inflows   for each                   the depth due, before and after the step
//   probes    PIECE for each reading     a depth, or the discharges through a cell's west, east,
//                                        south and north faces
//   weights   for each probe             what the reading multiplies those by
//   budgets   for each tile              the depths that flowed in, flowed out and soaked away
//
// The rim is the west, east, south and north edges, one after another.
struct Model {
    inverse_width: real2,
    gravity: real,
    root_gravity: real,
    cells: vec2<i32>,
    periodic: vec2<u32>,
    // Where the parts of the ledger start. The gauges' probes come before the sections'.
    rim: i32,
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
    // The times, the rainfall and `next_dt` as the tiles use them.
    elapsed: real2,
    fallen: real2,
    dt: real,
    rain: real,
    // A Courant number divided by the step that gives it: of the cells, and with what drives them.
    rate: real,
    forced_rate: real,
    // The steps taken, among them those of no length that survey a new state.
    tick: u32,
    status: u32,
}

// The rim's cell at `position` along the low or the high edge that `axis` crosses.
fn rim_cell(cells: vec2<i32>, axis: i32, high: bool, position: i32) -> i32 {
    return axis * 2 * cells.y + select(0, select(cells.y, cells.x, axis == 1), high) + position;
}

// Rates are compared by their bits, which keeps a NaN where `max` would drop it.
fn rate_bits(rate: real) -> u32 {
    return bitcast<u32>(f32(rate));
}

const INFINITE_BITS = 0x7f800000u;
