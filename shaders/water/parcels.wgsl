// One workgroup that lets several devices keep the same clock. Each packs what its own tiles have
// told the clock into a parcel. Each then unpacks all the parcels, as if it had run every tile.

//# import water/model
//# import water/budget
//# share Packing BUDGET_SLOT FIRST_SIGNAL_SLOT

const LANES = 256;

// What a slot of a parcel holds, if not a copy of a place in the ledger.
const BUDGET_SLOT: i32 = -1;
// The other signals count down from here.
const FIRST_SIGNAL_SLOT: i32 = -2;

struct Packing {
    // The budgets to pack. The total of those unpacked goes to the first.
    first_budget: i32,
    end_budget: i32,
    // Those that `parcel` holds, among the slots of all the parcels.
    first_slot: i32,
    end_slot: i32,
    unpacks: u32,
}

@group(0) @binding(0) var<uniform> packing: Packing;
@group(0) @binding(1) var<storage, read_write> ledger: array<real4>;
@group(0) @binding(2) var<storage, read_write> signals: array<atomic<u32>>;
// For each slot.
@group(0) @binding(3) var<storage, read> places: array<i32>;
@group(0) @binding(4) var<storage, read_write> parcel: array<real4>;

fn packed(place: i32, budget: real4) -> real4 {
    // A signal may be a NaN, whose bits travel safely only as whole numbers.
    let bits = atomicLoad(&signals[max(FIRST_SIGNAL_SLOT - place, 0)]);
    let halves = real4(real(bits >> 16u), real(bits & 0xffffu), 0.0, 0.0);
    return select(select(halves, budget, place == BUDGET_SLOT), ledger[max(place, 0)], place >= 0);
}

// Gives the slot's part of the budget.
fn unpack(place: i32, value: real4) -> real4 {
    if place >= 0 {
        ledger[place] = value;
    }
    if place <= FIRST_SIGNAL_SLOT {
        atomicMax(&signals[FIRST_SIGNAL_SLOT - place], (u32(value.x) << 16u) | u32(value.y));
    }
    return select(real4(), value, place == BUDGET_SLOT);
}

@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) index: u32) {
    let budget = take_budget(packing.first_budget, packing.end_budget, index);
    var unpacked = real4();
    for (var slot = packing.first_slot + i32(index); slot < packing.end_slot; slot += LANES) {
        if packing.unpacks != 0u {
            unpacked += unpack(places[slot], parcel[slot]);
        } else {
            parcel[slot - packing.first_slot] = packed(places[slot], budget);
        }
    }
    let total = workgroup_sum(unpacked, index);
    if (packing.unpacks != 0u) & (index == 0u) {
        ledger[packing.first_budget] = total;
    }
}
