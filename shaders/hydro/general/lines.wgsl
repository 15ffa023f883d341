// The columns and rows of a slab's `work`.

//# import hydro/general/work

// A line for each of `window.pitch` columns, and then one for each row.
@group(0) @binding(3) var<storage, read> lines: array<Line>;

fn column_of(place: vec2<i32>) -> Line {
    return lines[place.x];
}

fn row_of(place: vec2<i32>) -> Line {
    return lines[window.pitch + place.y];
}

// What a node's velocity, and gravity there, are multiplied by.
fn signs_at(place: vec2<i32>) -> real2 {
    return real2(column_of(place).sign, row_of(place).sign);
}

// The areas of a cell's faces, as a share of a plane cell's.
fn areas_at(place: vec2<i32>) -> Faces {
    let own = column_of(place);
    return Faces(own.node_radius, column_of(place + vec2(1, 0)).node_radius, own.cell_radius, own.cell_radius);
}

fn corners_at(nodes: i32, at: i32) -> Corners {
    let north = at + stride(1);
    return Corners(load_pair(nodes, at), load_pair(nodes, at + 1), load_pair(nodes, north), load_pair(nodes, north + 1));
}

// For each face, its area times the sum of its nodes' normal velocities at the start and at the end.
fn weighted_face_sums(start: Corners, end: Corners, areas: Faces) -> Faces {
    let sums = face_sums(
        motion(start.south_west, end.south_west),
        motion(start.south_east, end.south_east),
        motion(start.north_west, end.north_west),
        motion(start.north_east, end.north_east),
    );
    return Faces(areas.west * sums.west, areas.east * sums.east, areas.south * sums.south, areas.north * sums.north);
}
