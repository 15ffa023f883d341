// The Lagrangian step: viscosity, predictor, acceleration, corrector and swept volumes.
// It reads two cells beyond those that it writes.

//# import hydro/formulas/lagrangian
//# import hydro/march/stress
//# import hydro/progress

@group(0) @binding(1) var<storage, read> progress: Progress;
@group(0) @binding(2) var<storage, read> cells: array<real2>;
@group(0) @binding(3) var<storage, read> nodes: array<real2>;
@group(0) @binding(4) var<storage, read_write> new_cells: array<real2>;
@group(0) @binding(5) var<storage, read_write> new_nodes: array<real2>;
@group(0) @binding(6) var<storage, read_write> swept_x: array<real>;
@group(0) @binding(7) var<storage, read_write> swept_y: array<real>;

// The cells on either side of a node, in one row.
struct LoadPair {
    west: Load,
    east: Load,
}

// The last row of cells, which waits for its northern nodes to be accelerated.
struct LagrangeWindow {
    gas: Gas,
    stress: real,
    loads: LoadPair,
    old_west: real2,
    old_east: real2,
    new_west: real2,
    new_east: real2,
}

var<workgroup> densities: array<real, SLOTS>;
var<workgroup> stresses: array<real2, SLOTS>;
var<workgroup> new_velocities: array<real2, SLOTS>;

fn either(inside: Load, outside: Load, at_wall: bool) -> Load {
    return Load(
        select(outside.density, inside.density, at_wall),
        select(outside.pressure, inside.pressure, at_wall),
        select(outside.viscosity, inside.viscosity, at_wall),
    );
}

fn loads_beside_node(own: Load, tile: Tile, lane: Lane) -> LoadPair {
    densities[lane.slot] = own.density;
    stresses[lane.slot] = real2(own.pressure, own.viscosity);
    workgroupBarrier();
    let stress = stresses[lane.slot - 1];
    var pair = LoadPair(Load(densities[lane.slot - 1], stress[0], stress[1]), own);
    if tile.at_side_wall {
        pair = LoadPair(
            either(own, pair.west, lane.column == 0),
            either(pair.west, own, lane.column == mesh.nx),
        );
    }
    return pair;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    if progress.status > RUNNING {
        return;
    }
    let dt = progress.dt;
    let shape = mesh.shape;
    let tile = tile_of(group);
    let lane = lane_of(tile, index);

    var stress_window: StressWindow;
    var south: LagrangeWindow;
    var ahead = load_state(lane, tile.first_row - 2);
    for (var j = tile.first_row - 2; j < tile.end_node_row + 2; j++) {
        let row = ahead;
        ahead = load_state(lane, j + 1);

        // Row j - 1: its cells' predictor, and its nodes.
        let cell = stress_stage(&stress_window, lane, row);
        let p = half_step_pressure(cell.gas, cell.viscosity, cell.nodes, dt, shape);
        var north = loads_beside_node(Load(cell.gas.density, p, cell.viscosity), tile, lane);
        if j - 1 == 0 {
            south.loads = north;
        } else if j - 1 == mesh.ny {
            north = south.loads;
        }
        let old_west = cell.nodes.south_west;
        let old_east = cell.nodes.south_east;
        let new_west = accelerated(
            old_west, south.loads.west, south.loads.east, north.west, north.east, dt, shape,
        );
        new_velocities[lane.slot] = new_west;
        workgroupBarrier();
        let new_east = new_velocities[lane.slot + 1];

        // Row j - 2: its corrector.
        let sums = face_sums(
            Corners(south.old_west, south.old_east, old_west, old_east),
            Corners(south.new_west, south.new_east, new_west, new_east),
        );
        let gas = expanded(south.gas, south.stress, volume_change(sums, dt, shape), shape);
        let swept = swept_volumes(sums, dt, shape);
        // Beyond the last cell only the node and one face mean anything, and nothing else is read.
        if owns_node_row(tile, j - 2) && lane.owns_nodes {
            let at = row_start(j - 2) + lane.column;
            new_cells[at] = real2(gas.density, gas.energy);
            new_nodes[at] = south.new_west;
            swept_x[at] = swept.x;
            swept_y[at] = swept.y;
        }

        let stress = specific_stress(divisor(cell.gas.density), p, cell.viscosity);
        south = LagrangeWindow(cell.gas, stress, north, old_west, old_east, new_west, new_east);
    }
}
