// Passes cells between neighbouring lanes. A barrier must come between a send and its receipt, and
// another before the channel's next send.

const SIDE_CHANNEL = 0;
const FLUX_CHANNEL = 1;
const EASTWARD_CHANNEL = 2;
const WESTWARD_CHANNEL = 3;

override PASSED: i32 = 3 * CHANNELS * SLOTS;
var<workgroup> passed: array<real, PASSED>;

fn send(channel: i32, values: real3, slot: i32) {
    passed[3 * channel * SLOTS + slot] = values.x;
    passed[(3 * channel + 1) * SLOTS + slot] = values.y;
    passed[(3 * channel + 2) * SLOTS + slot] = values.z;
}

fn received(channel: i32, slot: i32) -> real3 {
    let at = 3 * channel * SLOTS + slot;
    return real3(passed[at], passed[at + SLOTS], passed[at + 2 * SLOTS]);
}

fn send_east(channel: i32, q: Cells, slot: i32) {
    send(channel, real3(q.h.y, q.along.y, q.across.y), slot);
}

fn send_west(channel: i32, q: Cells, slot: i32) {
    send(channel, real3(q.h.x, q.along.x, q.across.x), slot);
}

// The western neighbours of the lane's own two cells `q`.
fn from_west(channel: i32, q: Cells, slot: i32) -> Cells {
    let other = received(channel, slot - 1);
    return Cells(real2(other.x, q.h.x), real2(other.y, q.along.x), real2(other.z, q.across.x));
}

fn from_east(channel: i32, q: Cells, slot: i32) -> Cells {
    let other = received(channel, slot + 1);
    return Cells(real2(q.h.y, other.x), real2(q.along.y, other.y), real2(q.across.y, other.z));
}
