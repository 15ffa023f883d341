// Non-negative f64 arithmetic in integers, rounded to nearest even as IEEE 754 does. Pairs of f32
// would not do: drivers reassociate their error terms away. Subnormal numbers count as zero.

//# import common/long

// The bits of an f64, low word first.
alias Wide = Long;

// Significands are worked on with their leading bit at place 62: ten spare bits below, one above.
const SPARE_BITS = 10u;
const F64_BIAS = 1023;
const F32_BIAS = 127;

fn wide_exponent(a: Wide) -> i32 {
    return i32(a.y >> 20u);
}

fn wide_significand(a: Wide) -> Long {
    let whole = long_shift_left(Long(a.x, (a.y & 0xfffffu) | 0x100000u), SPARE_BITS);
    return select(whole, Long(), wide_exponent(a) == 0);
}

fn wide_round(exponent: i32, significand: Long) -> Wide {
    let zeros = long_leading_zeros(significand);
    let halved = long_shift_right_sticky(significand, 1u);
    let aligned = select(long_shift_left(significand, max(zeros, 1u) - 1u), halved, zeros == 0u);
    let scale = exponent + 1 - i32(zeros);

    let under_half = (1u << (SPARE_BITS - 1u)) - 1u;
    let odd = (aligned.x >> SPARE_BITS) & 1u;
    let rounded = long_shift_right(long_add(aligned, Long(under_half + odd, 0u)), SPARE_BITS);
    // The leading bit, and any carry out of the rounding, add themselves to the exponent.
    let finite = Wide(rounded.x, rounded.y + (u32(scale - 1) << 20u));
    let bounded = select(finite, Wide(0u, 0x7ff00000u), scale >= 0x7ff);
    return select(bounded, Wide(), scale <= 0 || zeros == 64u);
}

fn widen(x: real) -> Wide {
    let bits = bitcast<u32>(x) & 0x7fffffffu;
    let rebased = Wide(bits << 29u, (bits >> 3u) + (u32(F64_BIAS - F32_BIAS) << 20u));
    return select(rebased, Wide(), bits < 0x800000u);
}

// Ties round up. `a` must not exceed the largest f32.
fn narrow(a: Wide) -> real {
    let high = a.y - (u32(F64_BIAS - F32_BIAS) << 20u);
    let bits = ((high << 3u) | (a.x >> 29u)) + ((a.x >> 28u) & 1u);
    return bitcast<f32>(select(bits, 0u, wide_exponent(a) <= F64_BIAS - F32_BIAS));
}

fn wide_less(a: Wide, b: Wide) -> bool {
    return long_less(a, b);
}

fn wide_add(a: Wide, b: Wide) -> Wide {
    let large = select(a, b, wide_less(a, b));
    let small = select(b, a, wide_less(a, b));
    let gap = u32(min(wide_exponent(large) - wide_exponent(small), 63));
    let addend = long_shift_right_sticky(wide_significand(small), gap);
    return wide_round(wide_exponent(large), long_add(wide_significand(large), addend));
}

fn wide_multiply(a: Wide, b: Wide) -> Wide {
    // The product of two leading bits at place 62 is at place 60 of its upper half.
    let exponent = wide_exponent(a) + wide_exponent(b) - F64_BIAS + 2;
    return wide_round(exponent, long_multiply_sticky(wide_significand(a), wide_significand(b)));
}

// `b` must not exceed `a`.
fn wide_subtract(a: Wide, b: Wide) -> Wide {
    let gap = u32(min(wide_exponent(a) - wide_exponent(b), 63));
    let subtrahend = long_shift_right_sticky(wide_significand(b), gap);
    return wide_round(wide_exponent(a), long_subtract(wide_significand(a), subtrahend));
}
