// A face sees the cells' averages, and the strengths of the waves at the faces on either side.

const REACH = 2;
const CHANNELS = 5;
const WAVES_CHANNEL = 4;

// The strengths of the slow, the fast and the shear wave, in the members of `Cells`.
alias Waves = Cells;

struct Side {
    q: Cells,
    // At the cell's other face.
    waves: Waves,
}

// Between two rarefactions.
fn middle_depth(left: Cells, right: Cells) -> real2 {
    let l = speeds(left);
    let r = speeds(right);
    let roots = left.h * l.inverse_root_h + right.h * r.inverse_root_h;
    let doubled_root = roots + (l.u - r.u) * (0.5 / mesh.model.root_gravity);
    return 0.25 * doubled_root * doubled_root;
}

fn waves_between(left: Cells, right: Cells) -> Waves {
    let middle = middle_depth(left, right);
    let v = speeds(left).v;
    // The limiter takes the sign of even the weakest wave, and counts none at all as positive.
    // Equal velocities can come out a few last places apart, which must not make a negative one.
    return Waves(middle - left.h, right.h - middle, (speeds(right).v - v) + ROUNDING * abs(v));
}

fn reconstruct(back: Cells, q: Cells, ahead: Cells, ratio: Ratio) -> Sides {
    return Sides(Side(q, waves_between(q, ahead)), Side(q, waves_between(back, q)));
}

fn side_from_west(side: Side, slot: i32) -> Side {
    send_east(SIDE_CHANNEL, side.q, slot);
    send_east(WAVES_CHANNEL, side.waves, slot);
    workgroupBarrier();
    return Side(from_west(SIDE_CHANNEL, side.q, slot), from_west(WAVES_CHANNEL, side.waves, slot));
}

// The waves are mirrored as at a wall. At an open edge the face has no jump for them to limit.
fn side_or_ghost(own: Side, facing: Side, sign: real2, at_edge: vec2<bool>) -> Side {
    let mirrored = Waves(-facing.waves.along, -facing.waves.h, -facing.waves.across);
    let q = selected(own.q, ghost(facing.q, sign), at_edge);
    return Side(q, selected(own.waves, mirrored, at_edge));
}
