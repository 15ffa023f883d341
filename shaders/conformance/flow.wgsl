// Control flow that differs from lane to lane, and the order in which side effects are seen.

@group(0) @binding(0) var<storage, read_write> results: array<vec4<u32>>;

var<private> calls: u32 = 5u;

fn next_call() -> u32 {
    calls += 1u;
    return calls;
}

fn collatz_steps(start: u32) -> u32 {
    var n = start;
    for (var steps = 0u; steps < 40u; steps++) {
        if n <= 1u {
            return steps;
        }
        if n % 2u == 0u {
            n /= 2u;
            continue;
        }
        n = 3u * n + 1u;
    }
    return 99u;
}

fn tangle(start: u32) -> u32 {
    var total = 0u;
    var n = start;
    loop {
        let stride = n % 3u + 1u;
        // Zero again on every pass.
        var bonus: u32;
        switch n % 5u {
            case 0u, 3u: {
                continue;
            }
            case 1u: {
                if n % 2u == 0u {
                    break;
                }
                bonus += 100u;
            }
            default: {
                bonus += 7u;
            }
        }
        let gain = bonus + n;
        total += gain;
        continuing {
            n += stride;
            break if n > 2u * start;
        }
    }
    return total;
}

fn take(slot: ptr<function, u32>) -> u32 {
    let value = *slot;
    *slot = 0u;
    return value;
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) place: vec3<u32>) {
    let n = place.x;
    if n % 7u == 6u {
        return;
    }
    // Operands are evaluated from left to right, and `&&` stops early.
    var order = calls + 10u * next_call() + 100u * calls;
    if n % 2u == 0u && next_call() > 0u {
        order += 10000u;
    }
    order += 1000u * calls;

    var table: array<u32, 4>;
    table[n % 4u] = n;
    var held = table[1] + 1u;
    let taken = held + take(&held) + held;
    results[n] = vec4(collatz_steps(n), tangle(n), order, taken + table[(n / 4u) % 4u]);
}
