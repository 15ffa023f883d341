//! From `[[fault]]`, and the tables that it names, to faults in the terrain's coordinates.

use marsilea_io::series::Records;
use marsilea_io::series::names::{self, LATITUDE, LONGITUDE, words};

use super::Resolver;
use super::compass::Compass;
use crate::Error;
use crate::water::earthquake::Fault;
use crate::water::scenario::description::{self, Reference};
use crate::water::scenario::limits::{Bounds, COORDINATE, MAX_FAULTS};
use crate::water::scenario::site::Site;

/// In pascals, as in the upper mantle's faults.
const USUAL_RIGIDITY: f64 = 4e10;
/// In metres. A side that is shorter, or a depth that is less but not 0, was surely meant in kilometres.
const LEAST_SIDE: f64 = 500.0;
const LEAST_DEPTH: f64 = 100.0;

/// What may follow a name in a heading.
#[derive(Clone, Copy)]
enum Unit {
    /// Degrees or metres, as the terrain has them.
    Place,
    Length,
    Angle,
    Stress,
    Time,
}

/// One of a fault's numbers.
struct Number {
    key: &'static str,
    /// Lists of the words that may begin its heading. `_` joins the words of one name.
    names: &'static [&'static str],
    unit: Unit,
    bounds: Bounds,
    default: Option<f64>,
}

const fn number(
    key: &'static str,
    names: &'static [&'static str],
    unit: Unit,
    [least, most]: [f64; 2],
    default: Option<f64>,
) -> Number {
    Number {
        key,
        names,
        unit,
        bounds: Bounds::new(least, most),
        default,
    }
}

#[rustfmt::skip]
const NUMBERS: [Number; 12] = [
    number("at", &["x easting", LONGITUDE], Unit::Place, [COORDINATE.least, COORDINATE.most], None),
    number("at", &["y northing", LATITUDE], Unit::Place, [COORDINATE.least, COORDINATE.most], None),
    number("depth", &["depth"], Unit::Length, [0.0, 1e6], None),
    number("length", &["length"], Unit::Length, [1e-3, 3e6], None),
    number("width", &["width"], Unit::Length, [1e-3, 1e6], None),
    number("strike", &["strike"], Unit::Angle, [-360.0, 360.0], None),
    number("dip", &["dip"], Unit::Angle, [0.0, 90.0], None),
    number("rake", &["rake"], Unit::Angle, [-360.0, 360.0], None),
    number("slip", &["slip"], Unit::Length, [-200.0, 200.0], None),
    number("rigidity", &["rigidity mu"], Unit::Stress, [1e8, 3e11], Some(USUAL_RIGIDITY)),
    number("start", &["start start_time rupture_time t_rup trup onset"], Unit::Time, [0.0, 1e6], Some(0.0)),
    number("rise", &["rise rise_time t_ris t_rise trise"], Unit::Time, [0.0, 1e6], Some(0.0)),
];

type Numbers = [Option<f64>; NUMBERS.len()];

/// The faults of one `[[fault]]` as they are stated.
struct Stated {
    /// The table's name, and each fault's line in it.
    lines: Option<(String, Vec<usize>)>,
    rows: Vec<Numbers>,
    is_in_degrees: bool,
}

impl Resolver<'_> {
    pub(super) fn faults(&mut self, site: &Site) -> crate::Result<Vec<Fault>> {
        let (source, mut faults) = (self.source, Vec::new());
        for (key, table) in source.items("fault", &self.description.fault, MAX_FAULTS)? {
            let needs = "needs `reference`, since catalogues differ: \"top\" if the place and the depth \
                         are of the middle of the top edge, or \"centre\"";
            let reference = table.reference.ok_or_else(|| source.fault(&key, needs))?;
            let stated = self.stated_faults(&key, table)?;
            if faults.len() + stated.rows.len() > MAX_FAULTS {
                return Err(source.error(&key, format!("there are over {MAX_FAULTS} faults")));
            }
            let compass = Compass::new(site);
            if stated.is_in_degrees && !compass.is_placed {
                let cause = "the faults are placed by longitude and latitude, and the terrain has no known coordinate system; give it a `crs`";
                return Err(source.error(&key, cause));
            }
            for (index, numbers) in stated.rows.iter().enumerate() {
                let refuse = |(name, cause): (&str, String)| match &stated.lines {
                    Some((file, lines)) => Error::input(file, Some(lines[index]), cause),
                    None => source.error(&format!("{key}.{name}"), cause),
                };
                let fault = checked(numbers, reference).map_err(refuse)?;
                let fault = placed(fault, stated.is_in_degrees, site, &compass);
                faults.push(fault.map_err(|cause| refuse(("at", cause)))?);
            }
        }
        Ok(faults)
    }

    fn stated_faults(&mut self, key: &str, it: &description::Fault) -> crate::Result<Stated> {
        let [x, y] = [0, 1].map(|axis| it.at.map(|at| at[axis]));
        let keys = [
            x,
            y,
            it.depth,
            it.length,
            it.width,
            it.strike,
            it.dip,
            it.rake,
            it.slip,
            it.rigidity,
            it.start,
            it.rise,
        ];
        let Some(name) = &it.file else {
            return Ok(Stated {
                lines: None,
                rows: vec![keys],
                is_in_degrees: false,
            });
        };
        let file_key = format!("{key}.file");
        self.source.check_file_name(&file_key, name)?;
        let (name, bytes) = self.opened(&file_key, self.files.table(name))?;
        let records = Records::parse(name.clone(), &bytes)?;
        let headings = Vec::from_iter(records.headings().iter().map(|it| words(it)));
        let (lines, mut is_in_degrees) = (Vec::from_iter(records.lines()), false);
        let mut rows = vec![keys; lines.len()];
        let mut unused = Vec::from_iter(0..headings.len());
        for (at, number) in NUMBERS.iter().enumerate() {
            let found = number.column(&headings);
            let Some((column, unit)) = found.map_err(|it| Error::input(&name, None, it))? else {
                continue;
            };
            if keys[at].is_some() {
                let cause = format!("`{}` is given both here and in {name}", number.key);
                return Err(self.source.error(key, cause));
            }
            is_in_degrees |= LONGITUDE.split(' ').any(|it| it == headings[column][0]);
            unused.retain(|other| *other != column);
            for ((row, value), line) in rows.iter_mut().zip(records.numbers(column)?).zip(&lines) {
                // Time 0 would be a poor guess among faults that have times.
                if value.is_none() && matches!(number.unit, Unit::Time) {
                    let cause = format!("the fault has no `{}`", number.key);
                    return Err(Error::input(&name, Some(*line), cause));
                }
                row[at] = value.map(|value| value * unit);
            }
        }
        let is_time = |word: &String| {
            ["start", "rise", "rupture", "time", "duration", "t"].contains(&&**word)
        };
        for column in unused
            .into_iter()
            .filter(|at| headings[*at].iter().any(is_time))
        {
            let text = format!(
                "the column \"{}\" of {name} is not used; a fault's times are headed `start` and `rise`",
                headings[column].join(" ")
            );
            self.warn(&file_key, &text);
        }
        Ok(Stated {
            lines: Some((name, lines)),
            rows,
            is_in_degrees,
        })
    }
}

impl Unit {
    fn size(self, word: &str) -> Option<f64> {
        let is_degrees = ["deg", "degree", "degrees"].contains(&word);
        match (self, word) {
            (Self::Place | Self::Angle, _) if is_degrees => Some(1.0),
            (Self::Place, "m") | (Self::Stress, "pa") => Some(1.0),
            (Self::Stress, "gpa") => Some(1e9),
            (Self::Length, _) => names::metres(word),
            (Self::Time, _) => names::seconds(word),
            _ => None,
        }
    }

    fn examples(self) -> &'static str {
        match self {
            Self::Place => "deg or m",
            Self::Length => "m, km or cm",
            Self::Angle => "deg",
            Self::Stress => "Pa or GPa",
            Self::Time => "s or min",
        }
    }
}

impl Number {
    /// The column that is headed by one of its names, and the size of its unit.
    fn column(&self, headings: &[Vec<String>]) -> Result<Option<(usize, f64)>, String> {
        let names = || self.names.iter().flat_map(|list| list.split(' '));
        let after_name = |(at, words): (usize, &Vec<String>)| {
            let is_name = |count: &usize| names().any(|name| name == words[..*count].join("_"));
            let count = (1..=words.len()).rfind(is_name)?;
            // A row of units may repeat that in the heading.
            let mut unit = words[count..].to_vec();
            unit.dedup();
            Some((at, unit.join(" ")))
        };
        let named = Vec::from_iter(headings.iter().enumerate().filter_map(after_name));
        let with_unit = |(at, unit): &(usize, String)| match unit.is_empty() {
            true => Some((*at, 1.0)),
            false if unit.contains(' ') => None,
            false => Some((*at, self.unit.size(unit)?)),
        };
        let usable = Vec::from_iter(named.iter().filter_map(with_unit));
        match (&usable[..], named.first()) {
            ([], None) => Ok(None),
            ([only], _) => Ok(Some(*only)),
            ([], Some((at, _))) => Err(format!(
                "the unit of the column \"{}\" is not known; it may be {}",
                headings[*at].join(" "),
                self.unit.examples()
            )),
            _ => Err(format!(
                "several columns could be `{}`",
                names().next().unwrap_or(self.key)
            )),
        }
    }
}

/// A refusal is the key at fault, and the cause.
fn checked(numbers: &Numbers, reference: Reference) -> Result<Fault, (&'static str, String)> {
    let mut values = [0.0; NUMBERS.len()];
    for (
        (value, stated),
        Number {
            key,
            bounds,
            default,
            ..
        },
    ) in values.iter_mut().zip(numbers).zip(NUMBERS)
    {
        *value = (stated.or(default)).ok_or_else(|| (key, format!("the fault has no `{key}`")))?;
        if let Some(fault) = bounds.fault(*value) {
            return Err((key, format!("the fault's `{key}` {fault}")));
        }
    }
    let [
        x,
        y,
        depth,
        length,
        width,
        strike,
        dip,
        rake,
        slip,
        rigidity,
        start,
        rise,
    ] = values;
    let sizes = [
        ("width", width, LEAST_SIDE),
        ("length", length, LEAST_SIDE),
        ("depth", depth, LEAST_DEPTH),
    ];
    if let Some((key, value, _)) = sizes
        .into_iter()
        .find(|(_, value, least)| *value > 0.0 && value < least)
    {
        let cause = format!(
            "the fault's `{key}` is only {value} m; give it in metres, or head its column `{key}_km`"
        );
        return Err((key, cause));
    }
    let reference = if reference == Reference::Top {
        0.0
    } else {
        0.5
    };
    let above = reference * width * dip.to_radians().sin();
    // Catalogues round the depth of a fault that just reaches the surface.
    if above - depth > 0.01 * width {
        let cause = format!(
            "the fault's top would be {:.0} m above the ground; is its `reference` \"top\"?",
            above - depth
        );
        return Err(("depth", cause));
    }
    let (at, depth) = ([x, y], depth.max(above));
    if depth == 0.0 && dip == 0.0 {
        return Err(("dip", "the fault lies flat on the ground".to_owned()));
    }
    Ok(Fault {
        reference,
        at,
        depth,
        length,
        width,
        strike,
        dip,
        rake,
        slip,
        rigidity,
        start,
        rise,
    })
}

/// Puts a fault on the terrain's map. It may be stated in degrees, whatever the terrain is in.
fn placed(
    mut fault: Fault,
    is_in_degrees: bool,
    site: &Site,
    compass: &Compass,
) -> Result<Fault, String> {
    let stated = fault.at;
    if is_in_degrees {
        fault.at = compass.on_map(stated);
    }
    fault.strike += compass.north_at(fault.at).to_degrees();
    let degrees = site.degrees.or(is_in_degrees.then_some(1.0));
    let is_on_earth = degrees.is_none_or(|unit| (stated[1] * unit).abs() < 90.0);
    let cause = || {
        format!(
            "the fault at {stated:?} is not on the terrain's map; x or the longitude comes first"
        )
    };
    (is_on_earth && fault.strike.is_finite())
        .then_some(fault)
        .ok_or_else(cause)
}
