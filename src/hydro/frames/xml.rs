//! Frames in VTK's XML formats: an image with its numbers appended raw, and a collection of those.

use std::io::Write;
use std::path::Path;

use marsilea_device::{Element, Real};
use marsilea_io::text::printable;

use super::common::{File, Mesh};
use crate::Result;
use crate::hydro::solver::{Quantity, Snapshot};

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
const BYTE_ORDER: &str = match cfg!(target_endian = "big") {
    true => "BigEndian",
    false => "LittleEndian",
};

/// XML has no way to write a control character, so the file's own name has none either.
pub(super) fn frame_name(collection: &Path, step: u64) -> String {
    let stem = collection.file_stem().unwrap_or_default().to_string_lossy();
    format!("{}_{step:06}.vti", printable(&stem))
}

/// Whether a file starts as ours of this type do. VTK's own writers declare no encoding.
pub(super) fn is_ours(start: &[u8], kind: &str) -> bool {
    let ours = format!("{DECLARATION}\n<VTKFile type=\"{kind}\" version=\"1.0\"");
    start.starts_with(ours.as_bytes())
}

pub(super) fn write_collection(
    path: &Path,
    frames: impl Iterator<Item = (String, f64)>,
) -> Result<()> {
    File::write(path, |file| {
        writeln!(file, "{DECLARATION}")?;
        writeln!(file, r#"<VTKFile type="Collection" version="1.0">"#)?;
        writeln!(file, "  <Collection>")?;
        for (name, time) in frames {
            let name = escaped(&name);
            writeln!(file, r#"    <DataSet timestep="{time:?}" file="{name}"/>"#)?;
        }
        writeln!(file, "  </Collection>\n</VTKFile>")
    })
}

pub(super) fn write_image(path: &Path, mesh: &Mesh, snapshot: &Snapshot) -> Result<()> {
    let ([nx, ny], [x, y], [dx, dy]) = (mesh.cells, mesh.lower, mesh.spacing);
    let (extent, kind) = (
        format!("0 {nx} 0 {ny} 0 0"),
        mesh.precision.pick("Float64", "Float32"),
    );
    let bytes_of = |quantity: Quantity| {
        mesh.counts()[usize::from(quantity.is_on_nodes())] * Real::size(mesh.precision) as u64
    };
    let (mut arrays, mut offset) = ([String::new(), String::new()], 0);
    for &quantity in &mesh.quantities {
        let about = format!(r#"type="{kind}" Name="{}""#, quantity.name());
        arrays[usize::from(quantity.is_on_nodes())] +=
            &format!("\n        <DataArray {about} format=\"appended\" offset=\"{offset}\"/>");
        offset += 8 + bytes_of(quantity);
    }
    let ([on_cells, on_nodes], time) = (arrays, snapshot.step.time);
    File::write(path, |file| {
        write!(
            file,
            r#"{DECLARATION}
<VTKFile type="ImageData" version="1.0" byte_order="{BYTE_ORDER}" header_type="UInt64">
  <ImageData WholeExtent="{extent}" Origin="{x:?} {y:?} 0" Spacing="{dx:?} {dy:?} 1">
    <FieldData>
      <DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{time:?}</DataArray>
    </FieldData>
    <Piece Extent="{extent}">
      <CellData Scalars="density">{on_cells}
      </CellData>
      <PointData>{on_nodes}
      </PointData>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
_"#
        )?;
        for &quantity in &mesh.quantities {
            file.checked(|out| out.write_all(&bytes_of(quantity).to_ne_bytes()))?;
            snapshot.read(quantity, &mut |row| {
                file.checked(|out| out.write_all(&Real::to_bytes(row, mesh.precision)))
            })?;
        }
        writeln!(file, "\n  </AppendedData>\n</VTKFile>")
    })
}

fn escaped(text: &str) -> String {
    let entities = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
    ];
    (entities.into_iter()).fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}
