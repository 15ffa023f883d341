// What drives the water from outside: rain, inflows and the boundaries that follow a series.

//# import water/terrain/conditions
//# import water/sum
//# import water/series

// The order of the forcings. The segments of the first end at the corners of all the rest, and the
// boundaries follow the inflows.
const CORNERS = 0;
const RAIN = 1;
const FIRST_INFLOW = 2;

@group(0) @binding(6) var<storage, read> forcings: array<Forcing>;
@group(0) @binding(7) var<storage, read> segments: array<Segment>;
@group(0) @binding(8) var<storage, read> driven_faces: array<DrivenFace>;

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

fn inner_cell(face: DrivenFace) -> Cell {
    return ledger[schedule.model.inner_cells + face.number];
}

// A discharge goes to the wet cells in proportion to h^(5/3), or else to the lowest.
fn share_weights(face: DrivenFace) -> real2 {
    let depth = inner_cell(face).x;
    let wet = select(0.0, depth * depth * inverse_cube_root(greater(depth, DRY)), depth > DRY);
    return real2(wet, real(face.is_lowest));
}

// Every lane must call this together. The order of the sum depends on the boundary alone.
fn share_out(boundary: Forcing, index: u32) {
    var own = real2();
    for (var at = boundary.first_face + i32(index); at < boundary.end_face; at += LANES) {
        own += share_weights(driven_faces[at]);
    }
    let totals = workgroup_sum(real4(own, 0.0, 0.0), index).xy;
    for (var at = boundary.first_face + i32(index); at < boundary.end_face; at += LANES) {
        let shares = share_weights(driven_faces[at]) / max(totals, real2(1e-30));
        ledger[driven_faces[at].number].w = select(shares.y, shares.x, totals.x > 0.0);
    }
}

// A face's condition, from its boundary's kind and value at some time.
fn condition_for(face: DrivenFace, kind: u32, value: real) -> Condition {
    let own = select(value, value * ledger[face.number].w, kind == DISCHARGE);
    let is_shut = (kind == DISCHARGE) & (own <= 0.0);
    let given = real3(real(select(kind, WALL, is_shut)), own, 0.0);
    let entry = select(given, face.otherwise.xyz, kind == ENDED);
    return Condition(u32(entry.x), entry.y, entry.z);
}

// A rating curve is tabulated as the K of a velocity K h^(2/3), so that each face needs only its
// own cell's level.
fn rated_condition(face: DrivenFace, forcing: i32) -> Condition {
    let cell = inner_cell(face);
    let height = widen(greater((cell.w - forcings[forcing].lowest_bed) + cell.x, 0.0));
    return Condition(SLOPE, face.alignment * highest_of(segment_at(forcing, height), height, 0.0), 0.0);
}

// The rate of the water that a condition puts outside a face.
fn outer_rate(face: DrivenFace, condition: Condition) -> real {
    let model = schedule.model;
    let cell = inner_cell(face);
    let height = height_above(condition.value, cell, UNKNOWN_LEVEL);
    let outer = outer_state(condition, far_field_at(model, face.number), cell.x, cell.yz, height, model.gravity);
    let inverse_width = select(model.inverse_width, model.inverse_width.yx, face.axis == 1);
    return select(0.0, wave_rate(outer.depth, outer.velocity, inverse_width, model.gravity), condition.kind != SLOPE);
}

// This lane's part of the fastest rate that the forcings cause in the `dt` seconds after `time`.
// Every lane must call this together.
fn forced_rate(time: Wide, dt: real, index: u32) -> real {
    var rate = source_rate(schedule.heaviest_rain_share * highest_of(segment_at(RAIN, time), time, dt));
    for (var inflow = i32(index); inflow < inflow_count(); inflow += LANES) {
        rate = greater(rate, source_rate(highest_of(segment_at(FIRST_INFLOW + inflow, time), time, dt)));
    }
    for (var forcing = FIRST_INFLOW + inflow_count(); forcing < schedule.forcings; forcing++) {
        let boundary = forcings[forcing];
        if boundary.kind == DISCHARGE {
            share_out(boundary, index);
        }
        if boundary.kind != RATING {
            let segment = segment_at(forcing, time);
            let highest = highest_of(segment, time, dt);
            for (var at = boundary.first_face + i32(index); at < boundary.end_face; at += LANES) {
                let face = driven_faces[at];
                rate = greater(rate, outer_rate(face, condition_for(face, segment.kind, highest)));
            }
        }
    }
    return rate;
}

// Sets the inflows and the driven faces' conditions for a step of `dt` seconds around the time `middle`.
fn set_forcings(middle: Wide, dt: real, index: u32) {
    for (var inflow = i32(index); inflow < inflow_count(); inflow += LANES) {
        let depth = dt * highest_of(segment_at(FIRST_INFLOW + inflow, middle), middle, 0.0);
        ledger[schedule.model.inflows + inflow] = real4(depth, 0.0, 0.0, 0.0);
    }
    for (var forcing = FIRST_INFLOW + inflow_count(); forcing < schedule.forcings; forcing++) {
        let boundary = forcings[forcing];
        let segment = segment_at(forcing, middle);
        let value = highest_of(segment, middle, 0.0);
        for (var at = boundary.first_face + i32(index); at < boundary.end_face; at += LANES) {
            let face = driven_faces[at];
            var condition = condition_for(face, segment.kind, value);
            if boundary.kind == RATING {
                condition = rated_condition(face, forcing);
            }
            ledger[face.number] = real4(real(condition.kind), condition.value, condition.fall, ledger[face.number].w);
        }
    }
}
