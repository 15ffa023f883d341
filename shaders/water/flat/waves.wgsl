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
fn middle_depth(l: Speeds, r: Speeds) -> real2 {
    let root = (l.c + r.c) + 0.5 * (l.u - r.u);
    return root * root * (0.25 / mesh.model.gravity);
}

fn waves_between(left: Cells, right: Cells) -> Waves {
    let l = speeds(left);
    let r = speeds(right);
    let middle = middle_depth(l, r);
    // The limiter takes the sign of even the weakest wave, and a fused multiply-add would give one
    // to the difference of equal velocities.
    return Waves(middle - left.h, right.h - middle, select(r.v - l.v, real2(), r.v == l.v));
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
