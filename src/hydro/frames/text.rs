//! Frames as text: CloverLeaf's legacy VTK files with their list, and dumps.

use std::path::Path;

use marsilea_io::fortran::E;

use super::common::{File, Mesh};
use crate::Result;
use crate::hydro::solver::{Quantity, Snapshot};

/// CloverLeaf writes a viscosity or velocity no larger than this as zero.
const NEGLIGIBLE: f64 = 1e-8_f32 as f64;

pub(super) const LIST_START: &str = "!NBLOCKS     1\n";
pub(super) const LEGACY_START: &str = "# vtk DataFile Version 3.0\nvtk output\nASCII\n";

pub(super) fn write_list(path: &Path, mut names: impl Iterator<Item = String>) -> Result<()> {
    File::write(path, |file| {
        write!(file, "{LIST_START}")?;
        names.try_for_each(|name| writeln!(file, "{name}"))
    })
}

pub(super) fn write_legacy(path: &Path, mesh: &Mesh, snapshot: &Snapshot) -> Result<()> {
    File::write(path, |file| {
        write!(file, "{LEGACY_START}")?;
        let [nx, ny] = mesh.cells.map(|cells| cells + 1);
        writeln!(file, "DATASET RECTILINEAR_GRID\nDIMENSIONS{nx:12}{ny:12} 1")?;
        for (axis, letter) in ["X", "Y"].into_iter().enumerate() {
            let nodes = mesh.coordinates(axis, 0.0);
            let digits = digits_for(&nodes, mesh.spacing[axis]);
            writeln!(file, "{letter}_COORDINATES {:5} double", nodes.len())?;
            for node in nodes {
                writeln!(file, "{:1$}", E(node, digits), digits + 8)?;
            }
        }
        writeln!(file, "Z_COORDINATES 1 double\n0")?;

        let (on_nodes, on_cells): (Vec<Quantity>, _) =
            mesh.quantities.iter().partition(|it| it.is_on_nodes());
        let parts = [("CELL", on_cells), ("POINT", on_nodes)];
        for ((part, quantities), count) in parts.into_iter().zip(mesh.counts()) {
            writeln!(
                file,
                "{part}_DATA {count:20}\nFIELD FieldData {}",
                quantities.len()
            )?;
            for quantity in quantities {
                writeln!(file, "{} 1 {count:20} double", quantity.name())?;
                let is_cleaned = quantity.is_on_nodes() || quantity == Quantity::Viscosity;
                snapshot.read(quantity, &mut |row| {
                    row.iter().try_for_each(|&value| {
                        let is_zero = is_cleaned && value.abs() <= NEGLIGIBLE;
                        writeln!(file, "{:12}", E(if is_zero { 0.0 } else { value }, 4))
                    })
                })?;
            }
        }
        Ok(())
    })
}

/// A file for each quantity, with a line for each row and every digit of each value.
pub(super) fn write_dump(folder: &Path, snapshot: &Snapshot) -> Result<()> {
    Quantity::ALL.into_iter().try_for_each(|quantity| {
        let name = format!("{:05}_{}.txt", snapshot.step.number, quantity.name());
        File::write(&folder.join(name), |file| {
            snapshot.read(quantity, &mut |row| {
                let words: Vec<String> = row.iter().map(|value| format!("{value:?}")).collect();
                writeln!(file, "{}", words.join(" "))
            })
        })
    })
}

/// CloverLeaf's four, or as many more as keep the nodes evenly apart.
fn digits_for(nodes: &[f64], spacing: f64) -> usize {
    let farthest = nodes[0].abs().max(nodes[nodes.len() - 1].abs());
    (((farthest / spacing).log10().ceil() + 1.0) as usize).clamp(4, 17)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_get_the_digits_that_tell_them_apart() {
        let digits = |cells: f64| digits_for(&[0.0, 10.0], 10.0 / cells);
        assert_eq!([10.0, 960.0, 3840.0, 122_880.0].map(digits), [4, 4, 5, 7]);
        assert_eq!(digits_for(&[-5e6, -5e6 + 1.0], 0.1), 9);
    }
}
