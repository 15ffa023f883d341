// The tiles' budgets.

//# import water/tables
//# import water/sum

// A lane loads so many budgets together, and waits for them once.
const BUDGETS_AT_ONCE = 8u;

// Totals the budgets of some tiles, and clears them. Every lane must call this together.
fn take_budgets(first_tile: i32, end_tile: i32, index: u32) -> real4 {
    var own = real4();
    for (var first = first_tile + i32(index); first < end_tile; first += i32(BUDGETS_AT_ONCE) * LANES) {
        var found: array<real4, BUDGETS_AT_ONCE>;
        for (var turn = 0u; turn < BUDGETS_AT_ONCE; turn++) { //# unroll
            found[turn] = tiles.each[min(first + i32(turn) * LANES, end_tile - 1)].budget;
        }
        for (var turn = 0u; turn < BUDGETS_AT_ONCE; turn++) { //# unroll
            let tile = first + i32(turn) * LANES;
            if (tile < end_tile) & any(found[turn] != real4()) {
                own += found[turn];
                tiles.each[tile].budget = real4();
            }
        }
    }
    return workgroup_sum(own, index);
}
