// The formulas of exact.wgsl with fewer divisions and no roots.
//
// Volumes are counted in cells, and a new value is the old one plus a change. So a rounded
// reciprocal scales only that change, and gas at rest keeps its bits. Otherwise the rounding, being
// the same at every step, would make the mass drift in f32.

fn cell_volume(shape: Shape) -> real {
    return 1.0;
}

fn face_area(shape: Shape) -> real2 {
    return shape.inverse_width;
}

fn over(numerator: real, by: Divisor) -> real {
    return numerator * by.inverse;
}

fn sound_speed_squared(gas: Gas) -> real {
    return (GAMMA * GAMMA_LESS_ONE) * gas.energy;
}

fn width_squared_along(direction: real2, shape: Shape) -> real {
    let aspect = shape.width.x * shape.inverse_width.y;
    let squares = direction * direction;
    let steepest = greater(squares.x, (aspect * aspect) * squares.y);
    return (shape.width.x * shape.width.x) * over(squares.x + squares.y, divisor(steepest));
}

fn volume_change(sums: Faces, dt: real, shape: Shape) -> real {
    let scale = 0.25 * dt * face_area(shape);
    return scale.x * (sums.east - sums.west) + scale.y * (sums.north - sums.south);
}

fn density_after(density: real, growth: real, shape: Shape) -> real {
    return density - density * over(growth, divisor(1.0 + growth));
}

fn node_slope(upwind: real, downwind: real, sigma: real, width: real) -> real {
    return cell_slope(upwind, downwind, sigma);
}

fn mixed(value: real, before: real, after: Divisor, carrier: Flow, carried: Flow) -> real {
    let gain = carrier.entering - carrier.leaving;
    return value + over((carried.entering - carried.leaving) - value * gain, after);
}
