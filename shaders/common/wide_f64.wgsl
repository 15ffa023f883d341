alias Wide = f64;

fn widen(x: real) -> Wide {
    return x;
}

fn narrow(a: Wide) -> real {
    return a;
}

fn wide_less(a: Wide, b: Wide) -> bool {
    return a < b;
}

fn wide_add(a: Wide, b: Wide) -> Wide {
    return a + b;
}

fn wide_multiply(a: Wide, b: Wide) -> Wide {
    return a * b;
}

fn wide_subtract(a: Wide, b: Wide) -> Wide {
    return a - b;
}
