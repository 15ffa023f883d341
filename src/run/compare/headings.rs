//! What the columns of a table of marks hold, by their headings.

use marsilea_io::series::names::{self, LATITUDE, LONGITUDE, words};
use marsilea_io::text::quoted;
use serde::Serialize;

const X: &str = "x e east easting eastings xcoord";
const Y: &str = "y n north northing northings ycoord";
const LEVEL: &str = "level lvl wl wse wsel stage elevation elev z runup hwm waterlevel peak";
const DEPTH: &str = "depth";
const OBSERVED: &str = "observed obs measured surveyed recorded";
const WATER: &str = "water flood peak max hwm";
/// What shows that a column is of something else.
const OTHER: &str =
    "ground bed floor terrain dem modelled modeled simulated computed error date time by";
const NAME: &str = "name id mark label point site station";

/// What marks measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Measure {
    Level,
    Depth,
}

/// The column of the marks' values.
pub(super) struct Values {
    pub column: usize,
    pub measure: Measure,
    /// The metres in their unit, if the heading gives one.
    pub unit: Option<f64>,
}

pub(super) struct Headings<'a>(pub &'a [String]);

impl Headings<'_> {
    /// The columns of x and y, and whether they are longitude and latitude.
    pub fn place(&self) -> Result<([usize; 2], bool), String> {
        for (words, is_degrees) in [([X, Y], false), ([LONGITUDE, LATITUDE], true)] {
            if let [Some(x), Some(y)] = words.map(|words| self.plainest(words)) {
                return Ok(([x, y], is_degrees));
            }
        }
        let all = self.listed(&Vec::from_iter(0..self.0.len()));
        Err(format!(
            "it needs a row of headings with `x` and `y`, or `lon` and `lat`; it has {all}"
        ))
    }

    pub fn name(&self) -> Option<usize> {
        NAME.split(' ').find_map(|word| self.plainest(word))
    }

    pub fn may_have_values(&self) -> bool {
        (0..self.0.len()).any(|at| self.may_be_values(at))
    }

    /// The one that is `named`, or else the only one that could be meant.
    pub fn values(&self, named: Option<&str>) -> Result<Values, String> {
        let all = Vec::from_iter(0..self.0.len());
        let mut found = all.clone();
        match named {
            Some(named) => {
                found.retain(|&at| words(&self.0[at]) == words(named));
            }
            None => {
                found.retain(|&at| self.may_be_values(at));
                for preferred in [OBSERVED, WATER] {
                    if found.iter().any(|&at| self.has(at, preferred)) {
                        found.retain(|&at| self.has(at, preferred));
                    }
                }
            }
        }
        let column = match (&found[..], named) {
            ([only], _) => *only,
            ([], Some(named)) => {
                let (named, all) = (quoted(named), self.listed(&all));
                return Err(format!("it has no column {named}; it has {all}"));
            }
            (found, _) => {
                let likely = self.listed(if found.is_empty() { &all } else { found });
                return Err(format!(
                    "its headings do not show which has the observed level or depth; name one of \
                     {likely} with `--column`"
                ));
            }
        };
        let is_depth = self.has(column, DEPTH);
        let unit = |word: &String| names::metres(word);
        Ok(Values {
            column,
            measure: if is_depth {
                Measure::Depth
            } else {
                Measure::Level
            },
            unit: words(&self.0[column]).iter().rev().find_map(unit),
        })
    }

    fn may_be_values(&self, column: usize) -> bool {
        let has = |vocabulary| self.has(column, vocabulary);
        (has(LEVEL) || has(DEPTH) || has(OBSERVED)) && !has(OTHER)
    }

    /// The first of those with the fewest words, so that `lon` prevails over `reported lon`.
    fn plainest(&self, vocabulary: &str) -> Option<usize> {
        let found = (0..self.0.len()).filter(|&at| self.has(at, vocabulary));
        found.min_by_key(|&at| words(&self.0[at]).len())
    }

    fn has(&self, column: usize, vocabulary: &str) -> bool {
        let own = words(&self.0[column]);
        vocabulary
            .split(' ')
            .any(|word| own.iter().any(|it| it == word))
    }

    fn listed(&self, columns: &[usize]) -> String {
        let headings = columns
            .iter()
            .map(|&at| &self.0[at])
            .filter(|it| !it.is_empty());
        match Vec::from_iter(headings.take(20).map(|it| quoted(it))).join(", ") {
            none if none.is_empty() => "none".to_owned(),
            some => some,
        }
    }
}

#[test]
fn the_observed_column_is_found_or_asked_for() {
    let found = |row: &str, named| {
        let headings = Vec::from_iter(row.split(',').map(str::to_owned));
        let values = Headings(&headings).values(named)?;
        Ok::<_, String>((values.column, values.measure, values.unit))
    };
    use Measure::*;
    for (row, expected) in [
        (
            "x_m,y_m,other_level_m,observed_level_m",
            (3, Level, Some(1.0)),
        ),
        ("X,Y,Ground level,Level", (3, Level, None)),
        ("E,N,Elevation,FloodDepth (cm)", (3, Depth, Some(0.01))),
        ("lon,lat,elev_ft", (2, Level, Some(0.3048))),
    ] {
        assert_eq!(found(row, None), Ok(expected), "{row}");
    }
    assert!(
        found("x,y,level,depth", None)
            .unwrap_err()
            .contains("`level`, `depth`")
    );
    assert_eq!(
        found("x,y,level,depth", Some("Depth")),
        Ok((3, Depth, None))
    );
}
