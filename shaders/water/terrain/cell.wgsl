// A cell as the terrain scheme computes with it.

// Depth, the velocities along and across the direction in hand, and the bed.
alias Cell = real4;

// Stands for the level of a cell in a run that keeps no remainders.
const UNKNOWN_LEVEL: real = SOLID;

fn is_solid(bed: real) -> bool {
    return bed > 0.5 * SOLID;
}

// (|u| + c)/Δx + (|v| + c)/Δy.
fn wave_rate(depth: real, velocity: real2, inverse_width: real2, gravity: real) -> real {
    return dot(abs(velocity) + sqrt(gravity * depth), inverse_width);
}
