// Unsigned 64-bit integers, which WGSL lacks. Shifts are by 0 to 63 places. A "sticky" result has
// its lowest bit set if any bit was lost, which is all that rounding needs to know.

// The low word first.
alias Long = vec2<u32>;

fn long_less(a: Long, b: Long) -> bool {
    return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

fn long_add(a: Long, b: Long) -> Long {
    let low = a.x + b.x;
    return Long(low, a.y + b.y + u32(low < a.x));
}

fn long_leading_zeros(a: Long) -> u32 {
    return select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u);
}

fn long_shift_left(a: Long, places: u32) -> Long {
    let n = places & 31u;
    let crossing = (a.x >> 1u) >> (31u - n);
    return select(Long(a.x << n, (a.y << n) | crossing), Long(0u, a.x << n), places >= 32u);
}

fn long_shift_right(a: Long, places: u32) -> Long {
    let n = places & 31u;
    let crossing = (a.y << 1u) << (31u - n);
    return select(Long((a.x >> n) | crossing, a.y >> n), Long(a.y >> n, 0u), places >= 32u);
}

fn long_shift_right_sticky(a: Long, places: u32) -> Long {
    let kept = long_shift_right(a, places);
    return kept | Long(u32(any(long_shift_left(kept, places) != a)), 0u);
}

fn long_product(a: u32, b: u32) -> Long {
    let halves_a = vec2(a & 0xffffu, a >> 16u);
    let halves_b = vec2(b & 0xffffu, b >> 16u);
    let cross = halves_a * halves_b.yx;
    let middle = long_add(Long(cross.x, 0u), Long(cross.y, 0u));
    return long_add(halves_a * halves_b, long_shift_left(middle, 16u));
}

// The upper half of a product. Both factors are below 2^63.
fn long_multiply_sticky(a: Long, b: Long) -> Long {
    let low = long_product(a.x, b.x);
    let cross = long_add(long_product(a.x, b.y), long_product(a.y, b.x));
    let middle = long_add(cross, Long(low.y, 0u));
    let upper = long_add(long_product(a.y, b.y), Long(middle.y, 0u));
    return upper | Long(u32((low.x | middle.x) != 0u), 0u);
}

fn long_subtract(a: Long, b: Long) -> Long {
    return Long(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}
