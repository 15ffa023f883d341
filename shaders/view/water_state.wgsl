// The water solver's present state. The host may not yet know how many steps have been taken, so
// both states are bound.

//# import water/model
//# import view/band

@group(0) @binding(2) var<storage, read> progress: Progress;
@group(0) @binding(3) var<storage, read> even_state: array<real>;
@group(0) @binding(4) var<storage, read> odd_state: array<real>;

// Plane 0 is the depth, and 1 and 2 are the discharges.
fn state_at(band: Band, cell: vec2<i32>, plane: i32) -> real {
    let index = water_index(band, cell) + plane * band.pitch;
    if (progress.tick & 1u) == 0u {
        return even_state[index];
    }
    return odd_state[index];
}
