alias real = f64;

// A comparison and a select are cheaper than `min` and `max`, which in f64 also look after NaNs.
fn lesser(a: real, b: real) -> real {
    return select(a, b, b < a);
}

fn greater(a: real, b: real) -> real {
    return select(a, b, b > a);
}

// By the bits, because drivers optimise `x != x` away.
fn is_finite(x: real) -> bool {
    return (bitcast<vec2<u32>>(x).y & 0x7ff00000u) != 0x7ff00000u;
}
