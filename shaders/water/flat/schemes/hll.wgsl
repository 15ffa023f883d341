// First-order HLL.

//# import water/flat/constant

const STEPPING = SPLIT;

fn flux(left: Side, right: Side, ratio: Ratio) -> Cells {
    return flux_hll(left, right);
}
