//! Where the values lie in a file that we wrote, so that a reader can fetch only those that it needs.

use super::schema::{Attributes, Kind, Layout, Schema, Value};
use super::stored::read_header;

pub struct Contents {
    schema: Schema,
    layout: Layout,
    pub records: u64,
}

/// One variable's values, which are big-endian.
#[derive(Clone, Debug)]
pub struct Values {
    pub kind: Kind,
    /// The lengths of its dimensions, but for that of the records.
    pub shape: Vec<u64>,
    pub begin: u64,
    /// The bytes from one record's values to the next's. Zero if it is not in the records.
    pub stride: u64,
}

impl Contents {
    /// Far more than any header of ours.
    pub const HEADER_BYTES: u64 = 1 << 20;

    /// From the start of a file. `None` unless it is laid out as `Writer` would have.
    pub fn read(start: &[u8]) -> Option<Self> {
        let (schema, layout, records) = read_header(start)?;
        Some(Self {
            schema,
            layout,
            records,
        })
    }

    /// The length of the whole file.
    pub fn bytes(&self) -> u64 {
        (self.records.saturating_mul(self.layout.record_bytes))
            .saturating_add(self.layout.records_begin)
    }

    /// An attribute of a variable, or else of the file.
    pub fn text(&self, variable: Option<&str>, attribute: &str) -> Option<&str> {
        let attributes: &Attributes = match variable {
            Some(name) => &self.schema.variables[self.index_of(name)?].attributes,
            None => &self.schema.attributes,
        };
        match attributes.iter().find(|(name, _)| name == attribute)? {
            (_, Value::Text(text)) => Some(text),
            _ => None,
        }
    }

    pub fn values(&self, name: &str) -> Option<Values> {
        let index = self.index_of(name)?;
        let place = self.layout.places[index]?;
        let dimensions = self.schema.variables[index].dimensions.iter();
        let lengths = dimensions.map(|it| self.schema.dimensions[it.0].1);
        Some(Values {
            kind: place.kind,
            shape: lengths.skip(place.in_records.into()).collect(),
            begin: place.begin,
            stride: u64::from(place.in_records) * self.layout.record_bytes,
        })
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        (self.schema.variables.iter()).position(|variable| variable.name == name)
    }
}
