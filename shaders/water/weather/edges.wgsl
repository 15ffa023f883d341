// Raises the still water beyond the open faces by the inverse barometer, −p/(ρ g), before the sweep. At its
// first level it would drain the sea that a low has lifted.

//# import water/tables
//# import water/weather/air
//# share OpenFace

struct OpenFace {
    // Of its far field, under the ambient pressure.
    level: real,
    number: i32,
    // The cell inside it, and the way from its centre to the face, in cells.
    cell: vec2<i32>,
    offset: real2,
    // Whether the controller sets its condition for each step.
    is_driven: u32,
}

@group(0) @binding(6) var<storage, read> open_faces: array<OpenFace>;

fn inverse_barometer(face: OpenFace) -> real {
    let blend = blend_of_frames(air.pressure, 1);
    var x = interval_of(face.cell.x, air.pressure.spacing.x);
    var y = interval_of(face.cell.y, air.pressure.spacing.y);
    x.share += face.offset.x / real(air.pressure.spacing.x);
    y.share += face.offset.y / real(air.pressure.spacing.y);
    let south = along_nodes(air.pressure, blend, x, y.number).x;
    let pressure = south + y.share * (along_nodes(air.pressure, blend, x, y.number + 1).x - south);
    return -ramped() * pressure * air.inverse_density * air.inverse_gravity;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let at = group.x * LANES + index;
    if !is_stepping() | (at >= arrayLength(&open_faces)) {
        return;
    }
    let face = open_faces[at];
    // The controller reads the far field of a driven face, and must find it as it would after a checkpoint.
    if air.is_after != 0u {
        tables[face.number].far_field.level = face.level;
        return;
    }
    let rise = inverse_barometer(face);
    tables[face.number].far_field.level = face.level + rise;
    let condition = tables[face.number].condition;
    if condition.kind == OPEN {
        tables[face.number].condition.value = select(face.level, condition.value, face.is_driven != 0u) + rise;
    }
}
