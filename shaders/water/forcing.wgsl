// What drives the water from outside: rain, inflows and the boundaries that follow a series.

//# import water/terrain/ghost
//# import water/sum
//# import water/series

// The order of the forcings. The segments of the first end at the corners of all the rest, and the
// spans follow the inflows.
const CORNERS = 0;
const RAIN = 1;
const FIRST_INFLOW = 2;

// Whole multiples of this are dropped from the depth that an inflow owes, to keep it precise.
const INFLOW_CYCLE: real = 1.0 / 16384.0;

@group(0) @binding(6) var<storage, read> forcings: array<Forcing>;
@group(0) @binding(7) var<storage, read> segments: array<Segment>;

fn inflow_count() -> i32 {
    return schedule.model.probes - schedule.model.inflows;
}

fn segment_at(forcing: i32, time: Wide) -> Segment {
    var low = forcings[forcing].first_segment;
    var high = forcings[forcing].last_segment;
    while low < high {
        let middle = (low + high) >> 1u;
        let found = wide_less(time, segments[middle].end);
        high = select(high, middle, found);
        low = select(middle + 1, low, found);
    }
    return segments[low];
}

// The values at `time` and `later` seconds on.
fn values_of(segment: Segment, time: Wide, later: real) -> real2 {
    return segment.value + segment.slope * (narrow(wide_subtract(time, segment.start)) + real2(0.0, later));
}

fn highest_of(segment: Segment, time: Wide, later: real) -> real {
    let values = values_of(segment, time, later);
    return greater(values.x, values.y);
}

// The rate of the waves that a source makes in one step on dry ground.
fn source_rate(source: real) -> real {
    let inverse_width = schedule.model.inverse_width.x + schedule.model.inverse_width.y;
    let cube = greater(schedule.model.gravity * source * inverse_width * inverse_width, 1e-30);
    let root = inverse_cube_root(cube);
    return select(0.0, cube * root * root, source > 0.0);
}

// A later span may have taken some of a span's cells.
fn is_own(cell: i32, forcing: i32) -> bool {
    return abs(ledger[cell].z) == real(forcing);
}

// A discharge goes to the wet cells in proportion to h^(5/3), or else to the lowest.
fn share_weights(cell: i32, forcing: i32) -> real4 {
    let edge = ledger[schedule.model.rim + cell];
    let wet = select(0.0, edge.x * edge.x * inverse_cube_root(greater(edge.x, DRY)), edge.x > DRY);
    let is_lowest = (ledger[cell].z < 0.0) & !is_solid(edge.w);
    return select(real4(), real4(wet, real(is_lowest), 0.0, 0.0), is_own(cell, forcing));
}

// Every lane must call this together. The order of the sum depends on the span alone.
fn share_out(forcing: i32, index: u32) {
    let span = forcings[forcing];
    var own = real4();
    for (var cell = span.first_cell + i32(index); cell < span.end_cell; cell += LANES) {
        own += share_weights(cell, forcing);
    }
    let totals = workgroup_sum(own, index).xy;
    for (var cell = span.first_cell + i32(index); cell < span.end_cell; cell += LANES) {
        let shares = share_weights(cell, forcing).xy / max(totals, real2(1e-30));
        if is_own(cell, forcing) {
            ledger[cell].w = select(shares.y, shares.x, totals.x > 0.0);
        }
    }
}

// A cell's kind of boundary and value, from its span's.
fn order_for(cell: i32, kind: u32, value: real) -> real2 {
    let own = select(value, value * ledger[cell].w, kind == DISCHARGE);
    let shut = is_solid(ledger[schedule.model.rim + cell].w) | ((kind == DISCHARGE) & (own <= 0.0));
    return select(real2(real(kind), own), real2(real(WALL), 0.0), shut);
}

// This lane's part of the fastest rate that the forcings cause in the `dt` seconds after `time`.
// Every lane must call this together.
fn forced_rate(time: Wide, dt: real, index: u32) -> real {
    var rate = source_rate(schedule.heaviest_rain_share * highest_of(segment_at(RAIN, time), time, dt));
    for (var inflow = i32(index); inflow < inflow_count(); inflow += LANES) {
        rate = greater(rate, source_rate(highest_of(segment_at(FIRST_INFLOW + inflow, time), time, dt)));
    }
    let gravity = schedule.model.gravity;
    for (var forcing = FIRST_INFLOW + inflow_count(); forcing < schedule.forcings; forcing++) {
        let span = forcings[forcing];
        if span.shares != 0u {
            share_out(forcing, index);
        }
        let segment = segment_at(forcing, time);
        let highest = highest_of(segment, time, dt);
        let inverse_width = select(schedule.model.inverse_width, schedule.model.inverse_width.yx, span.axis == 1);
        for (var cell = span.first_cell + i32(index); cell < span.end_cell; cell += LANES) {
            let edge = ledger[schedule.model.rim + cell];
            let order = order_for(cell, segment.kind, highest);
            let beyond = ghost(edge, edge, 1.0, u32(order.x), order.y, gravity);
            let counts = is_own(cell, forcing) & (beyond.x > DRY);
            rate = greater(rate, select(0.0, wave_rate(beyond.x, beyond.yz, inverse_width, gravity), counts));
        }
    }
    return rate;
}

// Sets the inflows and the rim's orders for a step of `dt` seconds around the time `middle`, after
// one that was taken or in place of one that was not.
fn give_orders(middle: Wide, dt: real, after_step: bool, index: u32) {
    for (var inflow = i32(index); inflow < inflow_count(); inflow += LANES) {
        let due = ledger[schedule.model.inflows + inflow];
        let before = select(due.x, due.y - floor(due.y / INFLOW_CYCLE) * INFLOW_CYCLE, after_step);
        let depth = dt * highest_of(segment_at(FIRST_INFLOW + inflow, middle), middle, 0.0);
        ledger[schedule.model.inflows + inflow] = real4(before, before + depth, 0.0, 0.0);
    }
    for (var forcing = FIRST_INFLOW + inflow_count(); forcing < schedule.forcings; forcing++) {
        let span = forcings[forcing];
        let segment = segment_at(forcing, middle);
        let value = highest_of(segment, middle, 0.0);
        for (var cell = span.first_cell + i32(index); cell < span.end_cell; cell += LANES) {
            if is_own(cell, forcing) {
                ledger[cell] = real4(order_for(cell, segment.kind, value), ledger[cell].zw);
            }
        }
    }
}
