// What the general kernels share. They solve the decks that go beyond CloverLeaf, with a lane for
// each cell and a launch for each stage.
//
// They work on a copy of a slab that has GHOSTS more cells on every side, which `extend` fills from
// the boundary conditions and the neighbouring slabs. Each later stage computes as many ghosts as
// the next one reads, so none tests for an edge. A node, a cell and that cell's west and south
// faces share an index.

//# choose arithmetic: fast
//# import hydro/formulas/basics
//# import hydro/progress
//# share Window Line GHOSTS PLANES WINDOW_LANES

const GHOSTS: u32 = 5u;
const WINDOW_LANES: u32 = 64u;

// A row of `work` holds a row of each of these planes. Advection takes the cells from one set to
// the other and back, and likewise the nodes.
const CELLS = 0;
const ADVECTED_CELLS = 4;
const NODES = 8;
const MOVED_NODES = 10;
// On the faces: one plane for x, and one for y.
const SWEPT = 12;
const MASS_FLUX = 14;
// The pressure at the half step, with the viscosity.
const STRESS = 16;
// The kinetic energy that advection takes from a node.
const HEAT = 17;
const START_DENSITY = 18;
const PLANES: u32 = 19u;
// Within a set of cells, after DENSITY and ENERGY.
const TRACER = 2;
const VOLUME = 3;

// The part of `work` that a launch computes, and the deck's physics.
struct Window {
    cell_size: CellSize,
    gravity: real2,
    gamma: real,
    shortest_step: real,
    // The columns and rows.
    first: vec2<i32>,
    end: vec2<i32>,
    // The elements in a plane's row, and in a row of the state.
    pitch: i32,
    state_pitch: i32,
    // The mesh's row that is row 0 of `work`.
    row_offset: i32,
    conserves_energy: u32,
    // For advection: 0 along x and 1 along y, and whether this is the step's first pass.
    axis: i32,
    is_first_pass: u32,
    // For the diagnostics: a workgroup's rows, and the tiles of this rank's earlier launches.
    tile_rows: i32,
    tiles_before: u32,
}

// A column or a row of `work`, and what it repeats if it lies beyond an edge.
struct Line {
    // The velocity across the line is that of its source times this: 0 on a wall, and -1 in a
    // mirror image.
    sign: real,
    // With axial symmetry, a column's distances from the axis in cells' widths. Otherwise 1. A
    // cell's volume and a face's area are in proportion to them.
    cell_radius: real,
    node_radius: real,
    // The source's index in the mesh, and in the slab's buffers.
    cell: i32,
    node: i32,
    stored_cell: i32,
    stored_node: i32,
    // Beyond an inflow, where its edge starts in `held`. Otherwise -1.
    held_cell: i32,
    held_node: i32,
}

@group(0) @binding(0) var<uniform> window: Window;
@group(0) @binding(1) var<storage, read> progress: Progress;
@group(0) @binding(2) var<storage, read_write> work: array<real>;

// A lane's column and row.
fn place_of(group: vec3<u32>, index: u32) -> vec2<i32> {
    return window.first + vec2(i32(group.x * WINDOW_LANES + index), i32(group.y));
}

fn is_wanted(place: vec2<i32>) -> bool {
    return (progress.status <= RUNNING) & (place.x < window.end.x);
}

// From an index of `work` to the next along an axis.
fn stride(axis: i32) -> i32 {
    return select(1, i32(PLANES) * window.pitch, axis == 1);
}

fn index_of(place: vec2<i32>) -> i32 {
    return place.y * stride(1) + place.x;
}

fn load(plane: i32, at: i32) -> real {
    return work[at + plane * window.pitch];
}

fn load_pair(plane: i32, at: i32) -> real2 {
    return real2(load(plane, at), load(plane + 1, at));
}

fn store(plane: i32, at: i32, value: real) {
    work[at + plane * window.pitch] = value;
}

fn store_pair(plane: i32, at: i32, value: real2) {
    store(plane, at, value.x);
    store(plane + 1, at, value.y);
}

// What crosses a cell's two faces along an axis. `planes` is SWEPT or MASS_FLUX.
fn flow_along(axis: i32, planes: i32, at: i32) -> Flow {
    return Flow(load(planes + axis, at), load(planes + axis, at + stride(axis)));
}
