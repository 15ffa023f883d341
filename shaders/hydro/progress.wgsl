// What the device knows about the run.

//# import common/wide
//# share Rates Survey Progress STARTING RUNNING FINISHED UNPHYSICAL COLLAPSED
//# share NOT_FINITE NO_DENSITY TOO_FAST FAULT_ROW_BITS SHORTEST_STEP

// The values of `Progress.status`. Past RUNNING, every kernel does nothing.
const STARTING = 0u;
const RUNNING = 1u;
const FINISHED = 2u;
const UNPHYSICAL = 3u;
const COLLAPSED = 4u;

// What can be wrong with a cell, the gravest first. Zero is nothing.
const NOT_FINITE = 4u;
const NO_DENSITY = 3u;
const NEGATIVE_ENERGY = 2u;
const TOO_FAST = 1u;
const FAULT_ROW_BITS = 24u;

// A shorter time step stops the run.
const SHORTEST_STEP: real = 1e-7;

struct Rates {
    // The square of the speed of sound, with the viscosity's share.
    signal_squared: real,
    // Twice the volume that crosses a face in unit time.
    flow: real,
    // Twice the volume that the cell loses in unit time.
    compression: real,
}

// Maxima and sums over some cells. Zeros stand for no cells.
struct Survey {
    rates: Rates,
    // The sums are per unit of a cell's volume.
    mass: real,
    internal_energy: real,
    kinetic_energy: real,
    // The gravest fault above the bits of its row, and its column. Among equals, the last cell.
    fault: u32,
    fault_column: u32,
}

struct Progress {
    // Of the state after `step` steps.
    survey: Survey,
    time: Wide,
    last_dt: Wide,
    next_dt: Wide,
    // `next_dt` as the kernels use it.
    dt: real,
    step: u32,
    status: u32,
}
