// What depends on the precision.

// The relative error of a few operations.
const ROUNDING: real = 1e-15;

// Vulkan has no logarithm in f64, so Newton's method refines the one in f32.
fn inverse_cube_root(x: real) -> real {
    var root = real(exp2(log2(f32(x)) * (-1.0 / 3.0)));
    root += root * (1.0 - x * root * root * root) * (1.0 / 3.0);
    return root + root * (1.0 - x * root * root * root) * (1.0 / 3.0);
}

// The growth of a running total. In f64 none of it that matters is rounded away.
fn released(total: real2, depth: real) -> real {
    return total.y - total.x;
}
