// What depends on the precision.

// The relative error of a few operations.
const ROUNDING: real = 5e-7;

fn inverse_cube_root(x: real) -> real {
    return exp2(log2(x) * (-1.0 / 3.0));
}

// The growth of a running total, in whole units of the last place of `depth`. Added to that depth
// it is not rounded away, however light the rain, and what one step holds back a later one gives.
fn released(total: real2, depth: real) -> real {
    let exponent = max(bitcast<u32>(depth) >> 23u, 64u);
    let units = round(total * bitcast<f32>((277u - exponent) << 23u));
    return (units.y - units.x) * bitcast<f32>((exponent - 23u) << 23u);
}
