//! The values that a key may take in several forms, such as a number, a file or an array.

use std::fmt;
use std::marker::PhantomData;

use marsilea_io::series::{AirGridFile, RainGridFile};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A cell's width and height, or one number for both.
pub(super) fn sides<'de, D: Deserializer<'de>>(input: D) -> Result<Option<[f64; 2]>, D::Error> {
    match Form::<Vec<f64>, IgnoredAny>::deserialize(input)? {
        Form::Number(side) => Ok(Some([side; 2])),
        Form::List(sides) if sides.len() == 2 => Ok(Some([sides[0], sides[1]])),
        _ => Err(expected("a number or [along x, along y]")),
    }
}

pub(super) fn rain_grid<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<RainGridFile>, D::Error> {
    grid_file(input, RainGridFile::new)
}

pub(super) fn air_grid<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<AirGridFile>, D::Error> {
    grid_file(input, AirGridFile::new)
}

/// A file's name, or a table.
fn grid_file<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
    named: fn(String) -> T,
) -> Result<Option<T>, D::Error> {
    match Form::<IgnoredAny, T>::deserialize(input)? {
        Form::Text(name) => Ok(Some(named(name))),
        Form::Table(file) => Ok(Some(file)),
        _ => Err(expected(
            "the name of a NetCDF file, or a table with `file`",
        )),
    }
}

/// The key `version`. The newest is written, and a later one is refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub(crate) struct Version;

const VERSION: u64 = 1;

impl From<Version> for u64 {
    fn from(_: Version) -> Self {
        VERSION
    }
}

impl TryFrom<u64> for Version {
    type Error = String;

    fn try_from(version: u64) -> Result<Self, String> {
        match version {
            0 => Err("`version` is 0, and must be greater than 0".to_owned()),
            1..=VERSION => Ok(Self),
            newer => Err(format!(
                "the file is of version {newer}, and this release reads up to version {VERSION}"
            )),
        }
    }
}

/// A value by the form in which it is written. Serde's untagged enums would lose the cause and the
/// place of an error inside a list or a table.
pub(super) enum Form<List, Table> {
    /// Even one in quotes.
    Number(f64),
    /// Without the spaces round it.
    Text(String),
    List(List),
    Table(Table),
    Other,
}

impl<'de, L: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for Form<L, T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(FormVisitor(PhantomData))
    }
}

struct FormVisitor<L, T>(PhantomData<(L, T)>);

impl<'de, L: Deserialize<'de>, T: Deserialize<'de>> Visitor<'de> for FormVisitor<L, T> {
    type Value = Form<L, T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a text, a list or a table")
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Form::Number(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Form::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Form::Number(number as f64))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        // A tab or a line break stays, as it shows that a Windows path was read as escapes.
        let trimmed = text.trim_matches(|c: char| c.is_whitespace() && !c.is_control());
        Ok((text.trim().parse()).map_or_else(|_| Form::Text(trimmed.to_owned()), Form::Number))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        L::deserialize(SeqAccessDeserializer::new(list)).map(Form::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table)).map(Form::Table)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self::Value, E> {
        Ok(Form::Other)
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Form::Other)
    }
}

pub(super) fn expected<E: Error>(forms: &str) -> E {
    E::invalid_type(Unexpected::Other("this value"), &forms)
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
