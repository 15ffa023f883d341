// The viscosity on a band of rows. No step stores it, so outputs run this.

//# import hydro/formulas/viscosity
//# share Band

struct Band {
    cell_size: CellSize,
    nx: u32,
    // How many rows `cells` has below those that are wanted, and how many in all.
    rows_before: u32,
    rows: u32,
}

@group(0) @binding(0) var<uniform> band: Band;
// Neither has padding, and both start at the same row.
@group(0) @binding(1) var<storage, read> cells: array<real2>;
@group(0) @binding(2) var<storage, read> nodes: array<real2>;
@group(0) @binding(3) var<storage, read_write> stresses: array<real>;

// A wall reflects the cell beside it.
fn gas_at(i: i32, j: i32) -> Gas {
    let nx = i32(band.nx);
    return gas_of(cells[clamp(j, 0, i32(band.rows) - 1) * nx + clamp(i, 0, nx - 1)]);
}

fn viscosity_at(i: i32, j: i32) -> real {
    let south = j * i32(band.nx + 1u) + i;
    let north = south + i32(band.nx + 1u);
    let corners = Corners(nodes[south], nodes[south + 1], nodes[north], nodes[north + 1]);
    let jump = real2(
        pressure(gas_at(i + 1, j)) - pressure(gas_at(i - 1, j)),
        pressure(gas_at(i, j + 1)) - pressure(gas_at(i, j - 1)),
    );
    return viscosity(gas_at(i, j).density, corners, jump, band.cell_size).value;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&stresses) {
        let i = i32(id.x % band.nx);
        let j = i32(id.x / band.nx + band.rows_before);
        stresses[id.x] = viscosity_at(i, j);
    }
}
