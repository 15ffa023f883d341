// One step of the terrain scheme. Each turn of the march loads a row, reconstructs the one below
// it, and finishes the one below that.

//# import water/march/report
//# import water/terrain/update

var<workgroup> cells: array<Cell, SLOTS>;
// A cell's eastern side: depth, offset and velocity; allowance and run-up.
var<workgroup> side_states: array<real4, SLOTS>;
var<workgroup> side_limits: array<real2, SLOTS>;
// A cell's western face as the cell beyond it sees it: mass, momentum and speed; drop.
var<workgroup> face_fluxes: array<real4, SLOTS>;
var<workgroup> face_drops: array<real, SLOTS>;

fn side_from_west(own: Side, slot: i32) -> Side {
    side_states[slot] = real4(own.depth, own.offset, own.velocity);
    side_limits[slot] = real2(own.allowance, own.run_up);
    workgroupBarrier();
    let state = side_states[slot - 1];
    let limits = side_limits[slot - 1];
    return Side(state.x, state.y, state.zw, limits.x, limits.y);
}

fn flux_from_east(own: Flux, slot: i32) -> Flux {
    face_fluxes[slot] = real4(own.mass, own.momentum, own.speed);
    face_drops[slot] = own.drop;
    workgroupBarrier();
    let fluxes = face_fluxes[slot + 1];
    return Flux(fluxes.x, fluxes.yz, fluxes.w, face_drops[slot + 1]);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    if progress.status != RUNNING {
        return;
    }
    let tile = tile_of(group, 1);
    begin_report(index);
    if !is_awake(tile, index) {
        return;
    }
    let column = tile.origin + i32(index);
    let home_column = home(column, 0);
    let owns = (column >= tile.first.x) & (column < tile.end.x);
    let slot = i32(index) + 1;
    let lambda = progress.dt * mesh.model.inverse_width;

    var sources = cursor_at(marks[tile.number].x);
    var probes = cursor_at(marks[tile.number].y);
    var south: Cell;
    var cell: Cell;
    var discharge: real2;
    var south_side: Side;
    var waiting: Pending;
    var next = load(home_column, tile.first.y - 2);
    for (var row = tile.first.y - 3; row <= tile.end.y; row++) {
        // Loading a row ahead hides the memory's latency.
        let stored = next;
        next = load(home_column, row + 2);
        var north = cell_of(stored);
        if tile.at_side | is_beyond(row + 1, 1) {
            north = with_ghosts(north, column, row + 1);
        }

        if row >= tile.first.y - 1 {
            let manning_squared = map_value(mesh.manning_at, mesh.manning_squared, home_column, row);
            let drag = progress.dt * mesh.model.gravity * manning_squared;
            let rain_share = select(map_value(mesh.rain_share_at, 1.0, home_column, row), 0.0, is_solid(cell.w));
            cells[slot] = cell;
            workgroupBarrier();
            let west = cells[slot - 1];
            let rain = progress.rain * progress.dt * rain_share;
            let form = shape(cell, west, cells[slot + 1], south, north, lambda, rain, drag);

            var west_face = face(side_from_west(form.x.ahead, slot), form.x.back, rise_between(west, cell));
            if tile.at_side {
                west_face = with_edge_flux(west_face, column, row, 0);
            }
            let east_flux = flux_from_east(west_face.left, slot);
            let south_face = with_edge_flux(face(south_side, form.y.back, rise_between(south, cell)), row, column, 1);

            if row > tile.first.y {
                let place = vec2(column, row - 1);
                let given = sources_at(&sources, place, south.x);
                var depth: real;
                if owns {
                    depth = finish(tile, place, south, waiting, south_face.left, given, lambda);
                }
                while probes.row == place.y {
                    note_probe(marks[probes.place], column, depth, real4(waiting.mass, south_face.left.mass));
                    probes = cursor_at(probes.place + 1);
                }
            }
            waiting = pending(discharge, form, west_face.right, east_flux, south_face.right, lambda, drag, rain_share);
            south_side = form.y.ahead;
        }
        south = cell;
        cell = north;
        discharge = stored.yz;
    }
    gather_woken(tile, column);
    end_report(tile, index);
    wake(tile, index);
}
