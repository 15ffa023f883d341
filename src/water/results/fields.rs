//! `fields.nc`: the state at each frame, as CF NetCDF.

use std::ops::Range;
use std::path::Path;

use marsilea_io::date::Date;
use marsilea_io::netcdf::{
    Attributes, Georeference, Kind, Schema, Value, Variable, Writer, attributes,
};

use crate::grid::parallel_in_order;
use crate::water::{Field, Scenario, Snapshot};
use crate::{Precision, Result};

pub(super) struct FieldsFile {
    writer: Writer,
    kind: Kind,
    time: Variable,
    fields: Vec<(Field, Variable)>,
    /// Whether each frame has a bed of its own.
    bed_moves: bool,
}

impl FieldsFile {
    /// Goes on after the `kept` frames of an earlier file, with the variables that it has. With none,
    /// that file stays until the first new frame is whole.
    pub fn open(
        path: &Path,
        title: &str,
        scenario: &Scenario,
        precision: Precision,
        kept: u64,
    ) -> Result<Self> {
        let frame = &scenario.site.frame;
        let mut schema = Schema::default();
        schema.attribute("Conventions", "CF-1.8");
        schema.attribute("title", title);
        schema.attribute("source", "marsilea");
        schema.attribute("scheme", scenario.scheme().name());
        let along_time = schema.record_dimension("time");
        let along_y = schema.dimension("y", frame.cells[1]);
        let along_x = schema.dimension("x", frame.cells[0]);

        let about_time = about_time(scenario.start());
        let time = schema.variable("time", Kind::F64, &[along_time], about_time);
        let place = Georeference::new(&scenario.site.crs, frame);
        let y = schema.variable("y", Kind::F64, &[along_y], place.y);
        let x = schema.variable("x", Kind::F64, &[along_x], place.x);
        let crs = (place.grid_mapping).map(|about| schema.variable("crs", Kind::I32, &[], about));

        let (kind, nodata) = precision.pick(
            (Kind::F64, Value::F64(f64::NAN)),
            (Kind::F32, Value::F32(f32::NAN)),
        );
        let has_velocity = kept > 0 || scenario.description.output.has_velocity(frame.len());
        let dimensions = [along_time, along_y, along_x];
        let (mut fields, bed_moves) = (Vec::new(), scenario.problem.rupture.is_some());
        for each in super::Variable::of_frames(has_velocity) {
            let (field, name) = (each.field, each.name);
            let mut about = attributes([
                ("long_name", each.description.into()),
                ("units", each.unit.into()),
                ("_FillValue", nodata.clone()),
            ]);
            about.extend(crs.map(|_| ("grid_mapping".to_owned(), "crs".into())));
            let dimensions = &dimensions[usize::from(field == Field::Bed && !bed_moves)..];
            fields.push((field, schema.variable(name, kind, dimensions, about)));
        }

        let mut writer = Writer::open(path, schema, kept)?;
        fields.retain(|(_, variable)| writer.has(*variable));
        for (axis, variable) in [x, y].into_iter().enumerate() {
            let centres: Vec<f64> = (0..frame.cells[axis])
                .map(|i| frame.centre(axis, i))
                .collect();
            writer.write(variable, 0, &centres)?;
        }
        if let Some(crs) = crs {
            writer.write(crs, 0, &[0i32])?;
        }
        Ok(Self {
            writer,
            kind,
            time,
            fields,
            bed_moves,
        })
    }

    pub fn add(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (view, kind, writer) = (snapshot.view(), self.kind, &mut self.writer);
        let has_bed = self.bed_moves || writer.records() == 0;
        let is_due = |(field, _): &(Field, _)| *field != Field::Bed || has_bed;
        let (fields, variables): (Vec<_>, Vec<_>) =
            self.fields.iter().copied().filter(is_due).unzip();
        let [nx, ny] = view.cells;
        let encode = |rows: Range<u32>| {
            let room = rows.len() * nx as usize * kind.size() as usize;
            let mut parts: Vec<_> = fields.iter().map(|_| Vec::with_capacity(room)).collect();
            view.visit_rows(rows.clone(), &fields, |_, values| {
                for (values, part) in values.iter().zip(&mut parts) {
                    kind.encode(values, part);
                }
            })?;
            Ok((rows.start as usize * nx as usize, parts))
        };
        parallel_in_order(view.bands(0..ny), encode, |(offset, parts)| {
            let mut parts = variables.iter().zip(parts);
            parts.try_for_each(|(variable, part)| writer.write_encoded(*variable, offset, &part))
        })?;
        writer.write(self.time, 0, &[snapshot.step.time])?;
        writer.end_record()
    }

    pub fn frames(&self) -> u64 {
        self.writer.records()
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finish()
    }
}

fn about_time(start: Option<Date>) -> Attributes {
    let Some(start) = start else {
        // CF's time axis counts from a date, so this is not marked as one. QGIS takes a time for hours
        // unless its units say "since", where xarray then demands a date. But only QGIS reads the
        // units under a name in capitals.
        return attributes([
            ("long_name", "time since the start".into()),
            ("units", "s".into()),
            ("UNITS", "seconds since the start".into()),
        ]);
    };
    // QGIS passes over a zone, and over a time of day that follows a T.
    let epoch = start.in_utc().to_string().replace('T', " ");
    attributes([
        ("standard_name", "time".into()),
        ("axis", "T".into()),
        ("units", format!("seconds since {epoch}").into()),
        ("calendar", "proleptic_gregorian".into()),
    ])
}
