// The cells beyond the grid's edge.

// Depth, the velocities along and across the direction in hand, and the bed.
alias Cell = real4;

fn is_solid(bed: real) -> bool {
    return bed > 0.5 * SOLID;
}

// The ghost in `layer` 1 or 2, from the edge cell and its inner neighbour, all with their velocity
// taken outward. `value` is a level, or a discharge per metre.
fn ghost(edge: Cell, inner: Cell, layer: real, kind: u32, value: real, gravity: real) -> Cell {
    let rise = select(layer * (edge.w - inner.w), 0.0, is_solid(edge.w) | is_solid(inner.w));
    var cell = edge;
    if kind == WALL {
        cell = select(edge, inner, layer > 1.0) * Cell(1.0, -1.0, 1.0, 1.0);
    } else if kind == OUTFALL {
        cell.y = greater(edge.y, 0.0);
        cell.w += lesser(rise, 0.0);
    } else if kind == DISCHARGE {
        let cube = greater(value * value / gravity, 1e-30);
        let root = inverse_cube_root(cube);
        let depth = greater(edge.x, cube * root * root);
        cell = Cell(depth, -value / depth, 0.0, edge.w + greater(rise, 0.0));
    } else if kind == LEVEL {
        let depth = greater(value - edge.w, 0.0);
        let inside = sqrt(gravity * edge.x);
        let outside = sqrt(gravity * depth);
        let outward = greater(-outside, edge.y + 2.0 * (inside - outside));
        let held = Cell(depth, outward, select(edge.z, 0.0, outward < 0.0), edge.w);
        // Nothing downstream can hold back water that leaves faster than its waves.
        cell = select(held, edge, (edge.y > inside) & (depth <= edge.x));
    }
    return select(Cell(cell.x, 0.0, 0.0, cell.w), cell, cell.x > DRY);
}

// (|u| + c)/Δx + (|v| + c)/Δy.
fn wave_rate(depth: real, velocity: real2, inverse_width: real2, gravity: real) -> real {
    return dot(abs(velocity) + sqrt(gravity * depth), inverse_width);
}
