// The remap along y, of cells and nodes together. It reads four rows to the south of those that it
// writes and three to the north, and two columns on either side.
//
// With row j of the cells in hand, the march finds the flux through face j - 1, the new cell j - 2
// and the new node j - 3.

//# import hydro/march/sweep

struct Row {
    // Row j.
    cell: real2,
    swept: real,
    // Row j - 1.
    node: real2,
    across: Flow,
}

// As left by row j - 1.
struct CellWindow {
    cells: Line,
    // Faces j - 2 and j - 1.
    swept: Flow,
    // Cell j - 2, and its south face.
    volume_before: real,
    volume_after: real,
    flux: Flux,
}

// What the nodes need of one column of cells.
struct Remapped {
    // Face j - 1.
    mass_flux: real,
    // Cell j - 2.
    mass: real,
}

// As left by row j - 1.
struct NodeWindow {
    nodes: Line,
    west: Remapped,
    east: Remapped,
    // Node j - 3, with its two links and the momentum that enters it.
    mass: NodeMass,
    flow: Flow,
    momentum_flux: real2,
}

// Each lane's last four faces and cells near a wall, for the ghost rows that repeat them.
const KEPT_ROWS = 4;
var<workgroup> kept_mass_fluxes: array<real, KEPT_ROWS * LANES>;
var<workgroup> kept_densities: array<real, KEPT_ROWS * LANES>;
var<workgroup> remapped: array<real2, SLOTS>;

// The south wall's ghosts come before the rows that they repeat, so a tile there first marches
// over these rows, only to fill the arrays above, and then starts again.
const FIRST_ROW_NEEDED = -2;
const LAST_ROW_REHEARSED = 3;

fn kept_at(row: i32, lane: Lane) -> i32 {
    return (row & (KEPT_ROWS - 1)) * LANES + lane.slot - PAD;
}

fn load_across(column: i32, row: i32) -> Flow {
    if !FIRST_SWEEP {
        return Flow();
    }
    return load_swept_x(column, flux_index(row, mesh.ny));
}

// Beyond a side wall this is the column whose mass flux the ghost column takes.
fn load_row(lane: Lane, j: i32) -> Row {
    let column = flux_index(lane.column, mesh.nx);
    return Row(
        cells[row_start(cell_index(j, mesh.ny)) + column],
        load_swept_y(column, j),
        nodes[row_start(node_index(j - 1, mesh.ny)) + node_index(lane.column, mesh.nx)],
        load_across(column, j - 1),
    );
}

fn remap_cells(window: ptr<function, CellWindow>, row: Row, j: i32, tile: Tile, lane: Lane) -> Remapped {
    let last = *window;
    let line = shifted(last.cells, row.cell);
    let swept = Flow(last.swept.leaving, row.swept);
    let before = volume_before(swept, row.across, mesh.shape);
    let flux = face_flux(swept.entering, line, real2(last.volume_before, before));
    let cell = remapped_cell(line.lower, last.volume_before, last.swept, last.flux, flux);
    if owns_cell_row(tile, j - 2) && lane.owns_cells {
        new_cells[row_start(j - 2) + lane.column] = cell;
    }

    var mass_flux = flux.mass;
    var density = cell.x;
    var after = volume_after(row.across, mesh.shape);
    if tile.at_side_wall {
        let across = reflected_flow(load_across(lane.column, j - 1), lane.column, mesh.nx);
        mass_flux = mass_flux_along_wall(mass_flux, lane.column, mesh.nx);
        density = from_column(density, lane, cell_index(lane.column, mesh.nx));
        after = volume_after(across, mesh.shape);
    }
    if j <= LAST_ROW_REHEARSED || j >= mesh.ny - 1 {
        let face = node_index(j - 1, mesh.ny);
        if face == j - 1 {
            kept_mass_fluxes[kept_at(face, lane)] = mass_flux;
        } else {
            mass_flux = -kept_mass_fluxes[kept_at(face, lane)];
        }
        let inside = cell_index(j - 2, mesh.ny);
        if inside == j - 2 {
            kept_densities[kept_at(inside, lane)] = density;
        } else {
            density = kept_densities[kept_at(inside, lane)];
        }
    }
    *window = CellWindow(line, swept, before, after, flux);
    return Remapped(mass_flux, density * last.volume_after);
}

fn remap_nodes(window: ptr<function, NodeWindow>, newest: real2, east: Remapped, lane: Lane) -> real2 {
    remapped[lane.slot] = real2(east.mass_flux, east.mass);
    workgroupBarrier();
    let neighbour = remapped[lane.slot - 1];
    workgroupBarrier();
    let west = Remapped(neighbour[0], neighbour[1]);

    let last = *window;
    let line = shifted(last.nodes, newest);
    let link = link_mass_flux(
        real2(last.west.mass_flux, last.east.mass_flux),
        real2(west.mass_flux, east.mass_flux),
    );
    let flow = Flow(last.flow.leaving, link);
    let mass = node_mass(real2(last.west.mass, west.mass), real2(last.east.mass, east.mass), flow);
    let masses = real2(last.mass.before, mass.before);
    let north = momentum_flux(flow.entering, line, masses, mesh.shape.width.y);
    *window = NodeWindow(line, west, east, mass, flow, north);
    return remapped_node(line.lower, last.mass, last.flow, last.momentum_flux, north);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    if progress.status > RUNNING {
        return;
    }
    let tile = tile_of(group);
    let lane = lane_of(tile, index);

    var cell_window: CellWindow;
    var node_window: NodeWindow;
    var rehearsing = tile.first_row - 4 < FIRST_ROW_NEEDED;
    var j = max(tile.first_row - 4, FIRST_ROW_NEEDED);
    var ahead = load_row(lane, j);
    while j < tile.end_node_row + 3 {
        let restarts = rehearsing & (j == LAST_ROW_REHEARSED);
        let next = select(j + 1, FIRST_ROW_NEEDED, restarts);
        var row = ahead;
        ahead = load_row(lane, next);
        if j <= 0 || j > mesh.ny {
            row.swept = reflected(row.swept, j, mesh.ny);
            row.node.y = reflected(row.node.y, j - 1, mesh.ny);
        }

        let own = remap_cells(&cell_window, row, j, tile, lane);
        let velocity = remap_nodes(&node_window, row.node, own, lane);
        if !rehearsing && owns_node_row(tile, j - 3) && lane.owns_nodes {
            new_nodes[row_start(j - 3) + lane.column] = velocity;
        }
        rehearsing &= !restarts;
        j = next;
    }
}
