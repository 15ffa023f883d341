// CloverLeaf's own arithmetic, where fast.wgsl departs from it.

fn cell_volume(shape: Shape) -> real {
    return shape.width.x * shape.width.y;
}

// Of the faces that x and y cross.
fn face_area(shape: Shape) -> real2 {
    return shape.width.yx;
}

fn over(numerator: real, by: Divisor) -> real {
    return numerator / by.value;
}

fn sound_speed_squared(gas: Gas) -> real {
    let p = pressure(gas);
    let v = 1.0 / gas.density;
    let speed = sqrt(v * v * (p * (GAMMA_LESS_ONE * gas.density) + gas.density * p));
    return speed * speed;
}

// The square of a cell's width in a direction whose components are positive.
fn width_squared_along(direction: real2, shape: Shape) -> real {
    let norm = sqrt(direction.x * direction.x + direction.y * direction.y);
    let width = lesser(shape.width.x * norm / direction.x, shape.width.y * norm / direction.y);
    return width * width;
}

// The growth of a cell in `dt`, from the sum of four normal velocities on each face.
fn volume_change(sums: Faces, dt: real, shape: Shape) -> real {
    let x = face_area(shape).x * real2(sums.west, sums.east) * 0.25 * dt;
    let y = face_area(shape).y * real2(sums.south, sums.north) * 0.25 * dt;
    return x[1] - x[0] + y[1] - y[0];
}

fn density_after(density: real, growth: real, shape: Shape) -> real {
    return density * (cell_volume(shape) / (cell_volume(shape) + growth));
}

// The cell's slope again: `width` cancels, all but its rounding.
fn node_slope(upwind: real, downwind: real, sigma: real, width: real) -> real {
    return width * ((2.0 - sigma) * downwind / width + (1.0 + sigma) * upwind / width) / 6.0;
}

// The new `value` per unit of a carrier (volume or mass) that goes from `before` to `after` by the
// flow `carrier`, bringing `carried` with it.
fn mixed(value: real, before: real, after: Divisor, carrier: Flow, carried: Flow) -> real {
    return (value * before + carried.entering - carried.leaving) / after.value;
}
