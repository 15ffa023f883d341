//! The header of a file that is to be read or continued. An earlier version may have begun it, with
//! fewer variables or other descriptions of them.

use super::schema::{Attributes, Declaration, Dimension, Kind, Layout, Schema, TEXT, Value};

/// What is left of a header.
struct Cursor<'a> {
    bytes: &'a [u8],
    count_size: usize,
}

/// A file's schema, its layout and its count of records. `None` unless we could have written it.
pub(super) fn read_header(start: &[u8]) -> Option<(Schema, Layout, u64)> {
    let (count_size, bytes) = match start.split_at_checked(4)? {
        (b"CDF\x02", rest) => (4, rest),
        (b"CDF\x05", rest) => (8, rest),
        _ => return None,
    };
    let mut cursor = Cursor { bytes, count_size };
    let (records, schema) = (cursor.count()?, cursor.schema()?);
    let values = schema.variables.iter().try_fold(0u64, |sum, variable| {
        let times =
            |count: u64, it: &Dimension| count.checked_mul(schema.dimensions.get(it.0)?.1.max(1));
        sum.checked_add(variable.dimensions.iter().try_fold(1, times)?)
    });
    // So that no size or offset overflows.
    values.filter(|values| *values < 1 << 56)?;
    // The offsets in the file are not used, but must be those that its schema gives.
    let layout = schema.layout_with(count_size);
    let after_count = 4 + count_size..layout.header.len();
    (start.get(after_count.clone())? == &layout.header[after_count])
        .then_some((schema, layout, records))
}

impl Schema {
    /// Where this schema's variables lie in the file that has this `start`, and how many records that
    /// counts. `None` if it is about something else, or has a variable that would be left unwritten.
    pub(super) fn layout_in(&self, start: &[u8]) -> Option<(Layout, u64)> {
        let (stored, mut layout, records) = read_header(start)?;
        let is_wanted = |old| self.variables.iter().any(|new| new.continues(old));
        if (&stored.attributes, &stored.dimensions) != (&self.attributes, &self.dimensions)
            || !stored.variables.iter().all(is_wanted)
        {
            return None;
        }
        let place = |new: &Declaration| {
            layout.places[stored.variables.iter().position(|old| new.continues(old))?]
        };
        layout.places = self.variables.iter().map(place).collect();
        Some((layout, records))
    }
}

impl Declaration {
    fn continues(&self, old: &Self) -> bool {
        let epochs = self.epoch().zip(old.epoch());
        (&self.name, self.kind, &self.dimensions) == (&old.name, old.kind, &old.dimensions)
            && epochs.is_none_or(|(new, old)| new == old)
    }

    /// The date that a time counts from.
    fn epoch(&self) -> Option<&str> {
        match self.attributes.iter().find(|(name, _)| name == "units")? {
            (_, Value::Text(units)) => Some(units.split_once(" since ")?.1),
            _ => None,
        }
    }
}

impl Cursor<'_> {
    fn schema(&mut self) -> Option<Schema> {
        Some(Schema {
            dimensions: self.list(|it| Some((it.text()?, it.count()?)))?,
            attributes: self.attributes()?,
            variables: self.list(Self::variable)?,
        })
    }

    fn variable(&mut self) -> Option<Declaration> {
        let variable = Declaration {
            name: self.text()?,
            dimensions: self.several(|it| Some(Dimension(it.count()? as usize)))?,
            attributes: self.attributes()?,
            kind: kind(self.number(4)?)?,
        };
        let _size_and_offset = (self.count()?, self.number(8)?);
        Some(variable)
    }

    fn attributes(&mut self) -> Option<Attributes> {
        self.list(|it| Some((it.text()?, it.value()?)))
    }

    fn value(&mut self) -> Option<Value> {
        let code = self.number(4)?;
        if code == u64::from(TEXT) {
            return self.text().map(Value::Text);
        }
        let kind = kind(code)?;
        Some(
            match (
                kind,
                &self.several(|it| it.number(kind.size() as usize))?[..],
            ) {
                (Kind::I32, &[bits]) => Value::I32(bits as i32),
                (Kind::F32, &[bits]) => Value::F32(f32::from_bits(bits as u32)),
                (Kind::F64, &[bits]) => Value::F64(f64::from_bits(bits)),
                (Kind::F64, all) => Value::F64s(all.iter().copied().map(f64::from_bits).collect()),
                _ => return None,
            },
        )
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let _code = self.number(4)?;
        self.several(item)
    }

    fn several<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    fn text(&mut self) -> Option<String> {
        let len = usize::try_from(self.count()?).ok()?;
        let padded = self.bytes.split_off(..len.checked_next_multiple_of(4)?)?;
        String::from_utf8(padded[..len].to_vec()).ok()
    }

    fn count(&mut self) -> Option<u64> {
        self.number(self.count_size)
    }

    fn number(&mut self, size: usize) -> Option<u64> {
        let bytes = self.bytes.split_off(..size)?.iter();
        Some(bytes.fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }
}

fn kind(code: u64) -> Option<Kind> {
    let kinds = [Kind::I32, Kind::F32, Kind::F64];
    kinds.into_iter().find(|kind| *kind as u64 == code)
}
