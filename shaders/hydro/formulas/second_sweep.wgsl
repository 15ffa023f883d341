// A cell's volume around the second sweep. The first has already undone the motion across it.

const FIRST_SWEEP = false;

fn volume_before(along: Flow, across: Flow, shape: Shape) -> real {
    return cell_volume(shape) + along.leaving - along.entering;
}

fn volume_after(across: Flow, shape: Shape) -> real {
    return cell_volume(shape);
}
