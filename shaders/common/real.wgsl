// `real`, the type that a solver computes in.

//# choose precision: f64 f32
//# import common/real_{precision}

alias real2 = vec2<real>;

// Of a number that is neither zero, subnormal nor infinite. Since the rest need no care, a
// translator may put something cheaper than a division here, unless the arithmetic is exact.
fn reciprocal(x: real) -> real {
    return 1.0 / x;
}
