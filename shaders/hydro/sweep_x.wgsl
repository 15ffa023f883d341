// The remap along x, of cells and nodes together. It reads four columns to the west of those that
// it writes and three to the east, one row to the south and two to the north.

//# import hydro/march/sweep

struct Row {
    cell: real2,
    node: real2,
    along: Flow,
    across: Flow,
}

// What the nodes need of one row of cells.
struct RemappedRow {
    // Through the west and the east face.
    mass_flux: Flow,
    density: real,
    volume: real,
}

var<workgroup> old_cells: array<real2, SLOTS>;
var<workgroup> old_volumes: array<real, SLOTS>;
var<workgroup> face_fluxes: array<real2, SLOTS>;
var<workgroup> old_nodes: array<real2, SLOTS>;
var<workgroup> cell_masses: array<real2, SLOTS>;
var<workgroup> link_fluxes: array<real, SLOTS>;
var<workgroup> node_masses: array<real, SLOTS>;
var<workgroup> momentum_fluxes: array<real2, SLOTS>;

fn load_across(lane: Lane, row: i32) -> Flow {
    if !FIRST_SWEEP {
        return Flow();
    }
    let column = flux_index(lane.column, mesh.nx);
    return Flow(load_swept_y(column, row), load_swept_y(column, row + 1));
}

// Beyond a wall this is the row whose mass flux the ghost row takes.
fn load_row(lane: Lane, j: i32) -> Row {
    let row = flux_index(j, mesh.ny);
    return Row(
        cells[row_start(row) + cell_index(lane.column, mesh.nx)],
        nodes[row_start(j) + node_index(lane.column, mesh.nx)],
        load_swept_x(lane.column, row),
        load_across(lane, row),
    );
}

fn remap_cells(row: Row, j: i32, tile: Tile, lane: Lane) -> RemappedRow {
    let s = lane.slot;
    let volume = volume_before(row.along, row.across, mesh.shape);
    old_cells[s] = row.cell;
    old_volumes[s] = volume;
    workgroupBarrier();

    let line = Line(old_cells[s - 2], old_cells[s - 1], row.cell, old_cells[s + 1]);
    var west = face_flux(row.along.entering, line, real2(old_volumes[s - 1], volume));
    if tile.at_side_wall {
        let inside = from_column(west.mass, lane, node_index(lane.column, mesh.nx));
        west.mass = reflected(inside, lane.column, mesh.nx);
    }
    face_fluxes[s] = real2(west.mass, west.energy);
    workgroupBarrier();

    let east = face_fluxes[s + 1];
    let cell = remapped_cell(row.cell, volume, row.along, west, Flux(east[0], east[1]));
    if owns_cell_row(tile, j) && lane.owns_cells {
        new_cells[row_start(j) + lane.column] = cell;
    }

    var result = RemappedRow(Flow(west.mass, east[0]), cell.x, volume_after(row.across, mesh.shape));
    if tile.at_side_wall {
        result.density = from_column(cell.x, lane, cell_index(lane.column, mesh.nx));
    }
    if j < 0 || j == mesh.ny {
        result.mass_flux.entering = mass_flux_along_wall(west.mass, j, mesh.ny);
        result.mass_flux.leaving = mass_flux_along_wall(east[0], j, mesh.ny);
        result.volume = volume_after(reflected_flow(load_across(lane, j), j, mesh.ny), mesh.shape);
    }
    return result;
}

fn remap_nodes(velocity: real2, south: RemappedRow, north: RemappedRow, lane: Lane) -> real2 {
    let s = lane.slot;
    let masses = real2(south.density * south.volume, north.density * north.volume);
    let link = link_mass_flux(
        real2(south.mass_flux.entering, north.mass_flux.entering),
        real2(south.mass_flux.leaving, north.mass_flux.leaving),
    );
    old_nodes[s] = velocity;
    cell_masses[s] = masses;
    link_fluxes[s] = link;
    workgroupBarrier();

    let flow = Flow(link_fluxes[s - 1], link);
    let mass = node_mass(cell_masses[s - 1], masses, flow);
    node_masses[s] = mass.before;
    workgroupBarrier();

    let line = Line(old_nodes[s - 1], velocity, old_nodes[s + 1], old_nodes[s + 2]);
    let east = momentum_flux(link, line, real2(mass.before, node_masses[s + 1]), mesh.shape.width.x);
    momentum_fluxes[s] = east;
    workgroupBarrier();

    return remapped_node(velocity, mass, flow, momentum_fluxes[s - 1], east);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    if progress.status > RUNNING {
        return;
    }
    let tile = tile_of(group);
    let lane = lane_of(tile, index);

    var south: RemappedRow;
    var ahead = load_row(lane, tile.first_row - 1);
    for (var j = tile.first_row - 1; j < tile.end_node_row; j++) {
        var row = ahead;
        ahead = load_row(lane, j + 1);
        if tile.at_side_wall {
            row.along = reflected_flow(row.along, lane.column, mesh.nx);
            row.node.x = reflected(row.node.x, lane.column, mesh.nx);
        }

        var north = remap_cells(row, j, tile, lane);
        if j == 0 {
            south.density = north.density;
        } else if j == mesh.ny {
            north.density = south.density;
        }
        if owns_node_row(tile, j) {
            let velocity = remap_nodes(row.node, south, north, lane);
            if lane.owns_nodes {
                new_nodes[row_start(j) + lane.column] = velocity;
            }
        }
        south = north;
    }
}
