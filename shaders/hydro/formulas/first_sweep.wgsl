// A cell's volume around the first sweep, from the volumes that its faces swept along the sweep
// and across it.

const FIRST_SWEEP = true;

fn volume_before(along: Flow, across: Flow, shape: Shape) -> real {
    return cell_volume(shape) + (along.leaving - along.entering + across.leaving - across.entering);
}

fn volume_after(across: Flow, shape: Shape) -> real {
    return cell_volume(shape) + across.leaving - across.entering;
}
