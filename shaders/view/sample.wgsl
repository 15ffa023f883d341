// What the viewer knows of one cell, whichever solver it belongs to.

//# share Sample FLOW_X FLOW_Y

// The quantities that both solvers have: the velocity along each axis. Each has its own below these.
const FLOW_X: u32 = 16u;
const FLOW_Y: u32 = 17u;

struct Sample {
    // The quantity on show.
    value: f32,
    bed: f32,
    // Negative where the terrain has no data. A gas is given depth 1 on a flat bed.
    depth: f32,
    froude_number: f32,
    bed_slope: vec2<f32>,
    surface_slope: vec2<f32>,
}
