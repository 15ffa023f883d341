//! `[boundary]`: what lies beyond the edges of the grid.

use serde::de::{IgnoredAny, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Geometry;
use super::series::{Series, curve};
use super::values::{Form, is_default};

/// `[boundary]`. An edge is a wall but for its conditions, of which the later prevail.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Boundaries {
    /// For each edge that has no conditions of its own.
    #[serde(deserialize_with = "read_one", serialize_with = "write_one")]
    #[serde(skip_serializing_if = "is_default")]
    pub all: Option<Condition>,
    /// At the least x.
    #[serde(deserialize_with = "read_list", serialize_with = "write_list")]
    #[serde(skip_serializing_if = "is_default")]
    pub west: Vec<Condition>,
    /// At the greatest x.
    #[serde(deserialize_with = "read_list", serialize_with = "write_list")]
    #[serde(skip_serializing_if = "is_default")]
    pub east: Vec<Condition>,
    /// At the least y.
    #[serde(deserialize_with = "read_list", serialize_with = "write_list")]
    #[serde(skip_serializing_if = "is_default")]
    pub south: Vec<Condition>,
    /// At the greatest y.
    #[serde(deserialize_with = "read_list", serialize_with = "write_list")]
    #[serde(skip_serializing_if = "is_default")]
    pub north: Vec<Condition>,
    /// Each along its own `line`. They prevail over the edges' conditions.
    #[serde(skip_serializing_if = "is_default")]
    pub line: Vec<Condition>,
}

/// A boundary condition, as in `docs/boundaries.md`. It needs exactly one of the fields from `kind`
/// to `rating`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Condition {
    /// One that takes no value.
    pub kind: Option<Kind>,
    /// The water's level on the edge.
    pub level: Option<Series>,
    /// The m³/s that enter.
    pub discharge: Option<Series>,
    /// The level of a wave that comes in, while reflections go out.
    pub wave: Option<Series>,
    /// An open edge, with still water of this level beyond it.
    pub open: Option<f64>,
    /// Water leaves at the normal depth for this slope.
    pub slope: Option<f64>,
    /// The m³/s that leave at each level: a series with levels in place of times.
    #[serde(deserialize_with = "curve", skip_serializing_if = "is_default")]
    pub rating: Option<Series>,
    /// What follows the last row of `level`.
    pub then: Option<Then>,
    /// The part of the edge that it covers: a range of y on the west and east, and otherwise of x.
    pub span: Option<[f64; 2]>,
    /// The part of the rim that it covers, if it is one of [`Boundaries::line`].
    pub line: Option<Geometry>,
}

/// A boundary condition that takes no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Reflects.
    Wall,
    /// Drains, and lets nothing in.
    Outfall,
    /// Lets waves leave, and keeps the level and current that it starts with.
    Open,
    /// Joins two opposite edges, which must both say so.
    Periodic,
}

/// What a level boundary becomes when its series has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Then {
    /// As [`Kind::Wall`].
    Wall,
    /// As [`Kind::Outfall`].
    Outfall,
    /// As [`Kind::Open`].
    Open,
    /// It keeps the last level.
    Hold,
}

impl Boundaries {
    /// The conditions of the west, east, south and north edges, without `all`.
    pub(crate) fn edges(&self) -> [&[Condition]; 4] {
        [&self.west, &self.east, &self.south, &self.north]
    }

    /// Each condition, with the key of its table.
    #[cfg(feature = "viewer")]
    pub(crate) fn conditions(&mut self) -> impl Iterator<Item = (String, &mut Condition)> {
        let lists = [
            ("west", &mut self.west),
            ("east", &mut self.east),
            ("south", &mut self.south),
            ("north", &mut self.north),
            ("line", &mut self.line),
        ];
        let listed = lists.into_iter().flat_map(|(name, list)| {
            (0..)
                .map(move |index| format!("boundary.{name}.{index}"))
                .zip(list)
        });
        listed.chain(
            self.all
                .iter_mut()
                .map(|all| ("boundary.all".to_owned(), all)),
        )
    }

    #[cfg(feature = "viewer")]
    pub(super) fn series(&mut self) -> impl Iterator<Item = &mut Series> {
        self.conditions()
            .flat_map(|(_, it)| {
                [
                    &mut it.level,
                    &mut it.discharge,
                    &mut it.wave,
                    &mut it.rating,
                ]
            })
            .flatten()
    }
}

impl From<Kind> for Condition {
    fn from(kind: Kind) -> Self {
        Self {
            kind: Some(kind),
            ..Self::default()
        }
    }
}

fn from_form<L, E: serde::de::Error>(form: Form<L, Condition>) -> Result<Condition, E> {
    let word = match form {
        Form::Table(condition) => return Ok(condition),
        Form::Text(word) => word.trim().to_ascii_lowercase(),
        // The error for a word that is no kind lists the kinds.
        _ => String::new(),
    };
    Kind::deserialize(word.into_deserializer()).map(Condition::from)
}

/// Reads a condition as a table, or as the word for its kind.
fn read_one<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Condition>, D::Error> {
    from_form(Form::<IgnoredAny, _>::deserialize(input)?).map(Some)
}

fn write_one<S: Serializer>(one: &Option<Condition>, out: S) -> Result<S::Ok, S::Error> {
    write_list(one.as_slice(), out)
}

/// Reads a list, or one condition alone.
fn read_list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Condition>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Item(#[serde(deserialize_with = "read_one")] Option<Condition>);

    match Form::<Vec<Item>, _>::deserialize(input)? {
        Form::List(list) => Ok(list.into_iter().filter_map(|item| item.0).collect()),
        only => Ok(vec![from_form(only)?]),
    }
}

/// Writes the shortest form that a person would.
fn write_list<S: Serializer>(list: &[Condition], out: S) -> Result<S::Ok, S::Error> {
    match list {
        [only] if only.kind.is_some_and(|kind| *only == kind.into()) => only.kind.serialize(out),
        [only] => only.serialize(out),
        _ => list.serialize(out),
    }
}
