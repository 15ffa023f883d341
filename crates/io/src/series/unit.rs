//! The units that a heading or a title states.

use std::ops::Range;

use super::moment::DAY;
use super::request::Quantity;
use super::words::{Words, look_up};
use crate::length::FOOT;

const INCH: f64 = 0.0254;
const GALLON: f64 = 231.0 * INCH * INCH * INCH;
const CUBIC_FOOT: f64 = FOOT * FOOT * FOOT;
const ACRE: f64 = 43_560.0 * FOOT * FOOT;

const SECONDS: [(&str, f64); 6] = [
    ("ms msec millise*", 1e-3),
    ("s sec secs second* sek sekund* segundo* с", 1.0),
    ("min mins mn minut*", 60.0),
    (
        "h hr hrs hour hours hourly std stunde* heure* hora horas ora ore uur uren timm* ч",
        3600.0,
    ),
    (
        "d day days tag tage j jour jours dia dias giorn* dag dagen",
        DAY,
    ),
    ("week weeks", 7.0 * DAY),
];
const METRES: [(&str, f64); 9] = [
    (
        "m metre* meter meters metern metro* metri maod masd mod mahd masl mnap mngf м",
        1.0,
    ),
    ("dm decimet*", 0.1),
    ("cm centimet* zentimet* см", 0.01),
    ("mm millimet* milimet* мм", 0.001),
    ("ft foot feet pied pieds pies fuss fuß", FOOT),
    ("in inch inches zoll pouce* pulgada*", INCH),
    ("km kilomet*", 1e3),
    // Only as the abbreviations of speeds have them.
    ("nauticalmile", 1852.0),
    ("statutemile", 5280.0 * FOOT),
];
const CUBIC_METRES: [(&str, f64); 11] = [
    ("m3 cbm kubikmet* kl kilolit* м3", 1.0),
    ("l lt litre* liter* litro* litri", 1e-3),
    ("cm3 millilit*", 1e-6),
    ("dm3", 1e-3),
    ("ml megalit* dam3", 1e3),
    ("gl gigalit* hm3 mcm", 1e6),
    ("ft3 cf cuft", CUBIC_FOOT),
    ("af acft", ACRE * FOOT),
    ("gal gallon* usgal", GALLON),
    ("mgal", 1e6 * GALLON),
    // Of water.
    ("kg", 1e-3),
];
const MULTIPLIERS: [(&str, f64); 6] = [
    ("k thousand* tausend* millier* miles", 1e3),
    ("million* millon* mio", 1e6),
    ("hundreds", 100.0),
    ("tens", 10.0),
    ("tenth tenths zehntel dixieme* decima decimas tiende*", 0.1),
    ("hundredth hundredths hundertstel centieme*", 0.01),
];
pub(super) const SCALES: &str = "thousands millions hundreds tens tenths hundredths thousandths \
    tausend zehntel milliers dixiemes multipl* scaled scaling divided";
pub(super) const UNIT: &str = "unit units unitname unitsymbol uom *einheit* unite unites \
    unidad* unita eenheid enhet";
/// Units that are not converted, and may stand in a heading without brackets.
const OTHER_UNITS: &str = "bbl barrel* tips counts pulses fathom* yd yards tonnes bft beaufort rad radians psi kpa hpa mbar mv";
/// What brackets hold that is no unit.
const REMARKS: &str = "observed obs measured modelled modeled simulated predicted forecast design \
    recorded verified preliminary provisional raw corrected estimated mean avg average max min smp \
    tot total inst val instantaneous daily hourly upstream downstream inflow outflow north south \
    east west left right above datum aod od ahd msl mllw mlw lat cd navd ngvd nap nhn ngf utc gmt \
    local elapsed decimal si metric ending cumulative model site station gauge gage river";

/// What a text says of the unit of some quantity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Said {
    Nothing,
    Unit(Unit),
    /// A unit of something else.
    Unsuitable,
    /// A unit that is not known, or that could be taken in two ways.
    Unclear,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Unit {
    /// To m, m³/s, mm/h or, for a depth of rain, mm.
    pub factor: f64,
    pub is_depth: bool,
    /// As in `mm/15 min`, which only a gauge's blocks have.
    pub has_interval: bool,
}

impl Unit {
    pub fn ours(quantity: Quantity) -> Self {
        Self {
            factor: 1.0,
            is_depth: quantity == Quantity::RainDepth,
            has_interval: false,
        }
    }
}

/// A length or a volume, perhaps for each period, as it stands among some words.
struct Mention {
    places: Range<isize>,
    /// In m or m³.
    size: f64,
    is_volume: bool,
    /// How many of which unit of time.
    period: Option<[f64; 2]>,
    is_unclear: bool,
    /// It follows a number, as in `peak 120 cfs`, and so may not be the table's unit.
    is_measurement: bool,
}

pub(super) fn seconds(word: &str) -> Option<f64> {
    look_up(word, &SECONDS)
}

fn number(word: &str) -> Option<f64> {
    let plain = match word.starts_with('0') {
        true => word.replace(',', "."),
        false => word.replace(',', "").replace(".000", "000"),
    };
    (plain.parse().ok()).filter(|_| word.starts_with(|c: char| c.is_ascii_digit()))
}

fn power_of_ten(word: &str) -> Option<f64> {
    number(word).filter(|it| *it != 1.0 && (it.log10() - it.log10().round()).abs() < 1e-9)
}

impl Mention {
    fn all(words: &Words, is_prose: bool) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for at in words.places() {
            if all.last().is_none_or(|last| at >= last.places.end) {
                all.extend(Self::at(words, at).map(|it| it.multiplied(words, is_prose)));
            }
        }
        all
    }

    fn at(words: &Words, at: isize) -> Option<Self> {
        let (length, word) = (look_up(words.at(at), &METRES), words.at(at));
        let mut size = length.or(look_up(word, &CUBIC_METRES))?;
        let is_preposition = word == "in"
            && !(words.at(at + 1).is_empty() || words.is(at + 1, ") per"))
            && (!words.is(at + 1, "h hr") || words.is(at - 1, "time times t"));
        let in_date = word == "mm" && (at - 2..at + 3).any(|at| words.is(at, "dd yy* hh* jj* ss"));
        if is_preposition || in_date {
            return None;
        }
        let (mut start, mut end, mut is_volume) = (at, at + 1, length.is_none());
        let per_area = end + isize::from(words.is(end, "per"));
        if words.is(at - 1, "cubic cu") {
            (size, is_volume, start) = (size.powi(3), true, at - 1);
        } else if !is_volume && words.is(end, "3 cubed cube cubes cubic*") {
            (size, is_volume, end) = (size.powi(3), true, end + 1);
        } else if words.is(at - 1, "acre ac") {
            (size, is_volume, start) = (size * ACRE, true, at - 1);
        } else if word.contains("gal") && words.has("imperial imp uk") {
            (size, start) = (
                size * 4.54609e-3 / GALLON,
                at - isize::from(words.is(at - 1, "imp* uk")),
            );
        } else if words.is(at - 1, "us") {
            start -= 1;
        } else if is_volume && words.is(per_area, "m2") {
            (is_volume, end) = (false, per_area + 1);
        } else if is_volume && words.is(end, "m") && words.is(end + 1, "2") {
            (is_volume, end) = (false, end + 2);
        }
        let mut next = end + isize::from(words.is(end, ")") && words.is(end + 1, "per hourly"));
        next += isize::from(words.is(next, "per a an each every"));
        let count = number(words.at(next));
        next += isize::from(count.is_some());
        let period = seconds(words.at(next)).map(|unit| [count.unwrap_or(1.0), unit]);
        if period.is_some() {
            end = next + 1 + isize::from(words.is(next + 1, "1"));
        }
        let is_per_row = words.is(end + 1, "interval step timestep period increment");
        Some(Self {
            places: start..end,
            size,
            is_volume,
            period,
            is_unclear: words.is(end, "per") && !is_per_row || words.is(end, "km km2 ha 2"),
            is_measurement: false,
        })
    }

    /// Takes in what stands before it: `1000 cfs`, `1/10 mm`, `thousands of`.
    fn multiplied(mut self, words: &Words, is_prose: bool) -> Self {
        let mut at = self.places.start - 1;
        at -= isize::from(words.is(at, "a an") && words.is(at - 1, "of"));
        at -= isize::from(words.is(at, "of de x"));
        at -= isize::from(words.is(at, "s th ths") && number(words.at(at - 1)).is_some());
        let mut by = look_up(words.at(at), &MULTIPLIERS);
        if let Some(power) = power_of_ten(words.at(at)) {
            let is_fraction = words.is(at - 1, "per") && words.is(at - 2, "1");
            at -= if is_fraction { 2 } else { 0 };
            let is_introduced = words.is(at - 1, "in en x of") || words.is(at - 1, UNIT);
            let opens = at == 0 || words.is(at - 1, "(");
            // In a title, `(1000 cfs)` is as likely a flood's peak.
            if is_fraction || power < 1.0 || is_introduced || opens && !is_prose {
                at -= isize::from(words.is(at - 1, "x"));
                by = Some(if is_fraction { 1.0 / power } else { power });
            } else {
                self.is_unclear |= !is_prose || words.is(at - 1, "(");
            }
        }
        if let Some(by) = by {
            (self.size, self.places.start) = (self.size * by, at);
        } else if number(words.at(at)).is_some_and(|number| number != 1.0) {
            self.is_measurement = true;
            self.is_unclear |= words.is(at - 1, "1 10") || !is_prose && words.is(at - 1, "( x");
        }
        let mut outside = words.places().filter(|at| !self.places.contains(at));
        self.is_unclear |= outside.any(|at| is_scale(words, at));
        self
    }

    fn of(&self, quantity: Quantity) -> Option<Said> {
        let period = self.period.map(|[count, unit]| count * unit);
        let factor = match (quantity, self.is_volume, period) {
            (Quantity::Level, false, None) => self.size,
            (Quantity::Discharge, true, Some(period)) => self.size / period,
            (Quantity::WindSpeed, false, Some(period)) => self.size / period,
            _ if self.is_volume || !quantity.is_rain() => return None,
            (.., period) => self.size * 1000.0 * period.map_or(1.0, |period| 3600.0 / period),
        };
        let unit = Unit {
            factor,
            is_depth: quantity.is_rain() && period.is_none(),
            has_interval: self.period.is_some_and(|[count, _]| count != 1.0),
        };
        let is_clear = !self.is_unclear && factor.is_normal();
        Some(if is_clear {
            Said::Unit(unit)
        } else {
            Said::Unclear
        })
    }
}

/// Whether a word scales something, though it is not plain what or which way: `mm x 10`, `Q/1000`.
fn is_scale(words: &Words, at: isize) -> bool {
    let is_factor = power_of_ten(words.at(at)).is_some()
        && seconds(words.at(at + 1)).is_none()
        && (words.is(at - 1, "x per") && !words.is(at - 2, "1")
            || words.is(at + 1, "x")
            || words.is(at - 1, "(") && words.is(at + 1, ") s"));
    is_factor || words.is(at, SCALES)
}

/// Whether a title scales the values.
pub(super) fn scales(words: &Words) -> bool {
    let has_factor = words.places().any(|at| is_scale(words, at));
    words.has(SCALES)
        || words.pair("scale", "factor").is_some()
        || has_factor && words.has("value*")
}

fn has_unknown_brackets(words: &Words) -> bool {
    let mut brackets = words.0.split(|word| word == "(").skip(1);
    brackets.any(|rest| {
        let inside = Words(rest.iter().take_while(|it| *it != ")").cloned().collect());
        // A number makes it a name, as in `(1% AEP)`.
        let is_remark = inside.has(REMARKS) || inside.0.concat().contains(char::is_numeric);
        !inside.0.is_empty() && (!is_remark || inside.has("per") && !inside.has("dd yy*"))
    })
}

/// Whether it has something in the form of a unit: `barrels per day`, or `in` and a plural.
fn has_unknown_unit(words: &Words) -> bool {
    let last = words.places().end - 1;
    let is_rate = |at| words.is(at, "per") && seconds(words.at(at + 1)).is_some();
    words.places().any(is_rate)
        || words.has(OTHER_UNITS)
        || words.is(last - 1, "in") && words.is(last, "*s")
}

/// Whether it is a unit and nothing else.
pub(super) fn is_unit(words: &Words) -> bool {
    let mentions = Mention::all(words, false);
    let is_part = |at| {
        let is_mentioned = mentions.iter().any(|it| it.places.contains(&at));
        is_mentioned || seconds(words.at(at)).is_some()
    };
    words.is(0, "(") || !words.0.is_empty() && words.places().all(is_part)
}

/// The last unit that suits the quantity.
pub(super) fn in_heading(words: &Words, quantity: Quantity) -> Said {
    if quantity == Quantity::Bearing && words.has("deg*") {
        return Said::Unit(Unit::ours(quantity));
    }
    let mut mentions = Mention::all(words, false);
    // Those in brackets come first: `Level (ft) at the 5 m weir`.
    mentions.sort_by_key(|it| words.is(it.places.start - 1, "("));
    match mentions.iter().rev().find_map(|it| it.of(quantity)) {
        Some(said) => said,
        None if mentions.iter().any(|it| !words.is(it.places.start, "in")) => Said::Unsuitable,
        None if has_unknown_brackets(words) || has_unknown_unit(words) => Said::Unclear,
        None if words.places().any(|at| is_scale(words, at)) => Said::Unclear,
        None => Said::Nothing,
    }
}

/// What a title or a comment says. Unlike a heading, it may speak of other things too.
pub(super) fn in_prose(words: &Words, quantity: Quantity) -> Said {
    let is_of_site = words.has("altitude alt elevation elev datum offset zero latitude hohe")
        && words.0.iter().any(|word| number(word).is_some())
        && !words.has(UNIT)
        && !words.has("in");
    // Only a discharge has a discharge's unit.
    if words.names_other_than(quantity) && !words.has(UNIT) && quantity != Quantity::Discharge {
        return Said::Nothing;
    }
    let mut found = Said::Nothing;
    for mention in Mention::all(words, true) {
        let is_aside = mention.is_measurement && !mention.is_unclear || is_of_site;
        let said = match mention.of(quantity) {
            // The `m` of `a.m.`.
            _ if words.is(mention.places.start - 1, "a p") && mention.places.len() == 1 => continue,
            Some(Said::Unit(unit)) if quantity.is_rain() && unit.is_depth && unit.factor >= 1e3 => {
                continue;
            }
            // A peak in cfs shows that the values may not be in m³/s.
            Some(Said::Unit(unit)) if is_aside && unit.factor != 1.0 && !quantity.is_rain() => {
                Said::Unclear
            }
            Some(said) if !is_aside => said,
            _ => continue,
        };
        found = if found == Said::Nothing || found == said {
            said
        } else {
            Said::Unclear
        };
    }
    let states_one = words.has(UNIT)
        && (words.0.len() < 4 || !words.is(words.places().end - 1, UNIT))
        && !words.has("si metric hydro* code serial id")
        || words.names(quantity) && has_unknown_unit(words) && Mention::all(words, true).is_empty()
        || scales(words);
    let is_of_time = words.names_time() || words.names_other_than(quantity);
    match found {
        Said::Nothing if states_one && !is_of_time => Said::Unclear,
        found => found,
    }
}

/// The unit of times that are numbers. Its factor is in seconds.
pub(super) fn of_time(words: &Words) -> Said {
    let is_stated = |at: &isize| !words.is(at - 1, "per") || words.is(at - 2, "t time zeit");
    let places = words.places().filter(is_stated);
    let mut units = places.filter_map(|at| Some((at, seconds(words.at(at))?)));
    let is_unusable = words.has("m month* year* yr hhmm us µs ns");
    let is_scaled = words.places().any(|at| is_scale(words, at));
    match units.next() {
        Some((at, factor))
            if units.all(|(_, other)| other == factor)
                && number(words.at(at - 1)).is_none_or(|count| count == 1.0)
                && !is_scaled =>
        {
            Said::Unit(Unit {
                factor,
                ..Unit::ours(Quantity::Level)
            })
        }
        None if !is_unusable && !is_scaled && !has_unknown_brackets(words) => Said::Nothing,
        _ => Said::Unclear,
    }
}
