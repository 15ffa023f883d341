//! Frames as the records of one NetCDF file.

use std::path::Path;

use marsilea_io::netcdf::{Kind, Schema, Variable, Writer, attributes};

use super::common::Mesh;
use crate::Result;
use crate::hydro::solver::{Quantity, Snapshot};

const DESCRIPTIONS: [&str; 7] = [
    "density",
    "internal energy per unit mass",
    "pressure",
    "artificial viscosity",
    "velocity along x",
    "velocity along y",
    "tracer per unit mass",
];

pub(super) struct FieldsFile {
    writer: Writer,
    time: Variable,
    step: Variable,
    fields: Vec<(Quantity, Variable)>,
}

impl FieldsFile {
    /// Goes on after the `kept` frames of an earlier file.
    pub fn open(path: &Path, mesh: &Mesh, kept: u64) -> Result<Self> {
        let mut schema = Schema::default();
        schema.attribute("title", mesh.title.as_str());
        schema.attribute("source", "marsilea");
        let about = |text: &str| attributes([("long_name", text.into())]);
        let along_time = schema.record_dimension("time");
        let time = schema.variable("time", Kind::F64, &[along_time], about("simulated time"));
        let step = schema.variable("step", Kind::I32, &[along_time], about("steps taken"));

        let axes = [
            ("y", 1, 0.5),
            ("x", 0, 0.5),
            ("y_node", 1, 0.0),
            ("x_node", 0, 0.0),
        ];
        let axes = axes.map(|(name, axis, shift)| {
            let coordinates = mesh.coordinates(axis, shift);
            let dimension = schema.dimension(name, coordinates.len());
            let what = if shift == 0.0 { "node" } else { "cell centre" };
            let variable = schema.variable(name, Kind::F64, &[dimension], about(what));
            (dimension, variable, coordinates)
        });
        let kind = mesh.precision.pick(Kind::F64, Kind::F32);
        let fields = mesh.quantities.iter().map(|&quantity| {
            let first = 2 * usize::from(quantity.is_on_nodes());
            let dimensions = [along_time, axes[first].0, axes[first + 1].0];
            let about = about(DESCRIPTIONS[quantity as usize]);
            (
                quantity,
                schema.variable(quantity.name(), kind, &dimensions, about),
            )
        });
        let fields = fields.collect();

        let mut writer = Writer::open(path, schema, kept)?;
        for (_, variable, coordinates) in axes {
            writer.write(variable, 0, &coordinates)?;
        }
        Ok(Self {
            writer,
            time,
            step,
            fields,
        })
    }

    pub fn add(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (writer, step) = (&mut self.writer, snapshot.step);
        for &(quantity, variable) in &self.fields {
            let mut offset = 0;
            snapshot.read(quantity, &mut |row| {
                offset += row.len();
                writer.write(variable, offset - row.len(), row)
            })?;
        }
        writer.write(self.time, 0, &[step.time])?;
        writer.write(self.step, 0, &[step.number as f64])?;
        writer.end_record()
    }
}
