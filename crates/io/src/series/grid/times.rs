//! From CF's numbers and units of time to seconds.

use crate::date::Date;
use crate::fault::Parsed;
use crate::raster::{Timeline, Times};
use crate::series::moment::{self, DAY, Moment};
use crate::series::times::{Dates, Origin};
use crate::series::{Request, Series, unit};
use crate::text::{quoted, rounded};

const CALENDARS: [&str; 3] = ["standard", "gregorian", "proleptic_gregorian"];
/// In seconds since 1970. Before it, CF's standard calendar is the Julian one.
const YEAR_1583: f64 = -12_212_553_600.0;

/// What a file's times count from, once they are decoded.
#[derive(Clone, Copy)]
pub(super) enum Clock {
    /// The start of the run.
    Elapsed,
    /// Its first time, in seconds since 1970, with its zone's seconds ahead of UTC.
    Dated { first: f64, zone: i32 },
}

/// The time of each grid, and its two bounds if it has any.
pub(super) struct Decoded {
    pub clock: Clock,
    pub times: Vec<f64>,
    pub bounds: Option<Vec<[f64; 2]>>,
}

impl Clock {
    /// Stands for a file of grids, which lasts for a `span` of its own time, among a scenario's series.
    pub fn timing(self, name: &str, span: [f64; 2], request: &Request) -> Series {
        Series {
            name: name.to_owned(),
            points: span.map(|time| [time, 1.0]).into(),
            notices: Vec::new(),
            request: request.clone(),
            origin: self.origin(),
            doubts: Vec::new(),
            is_floating: false,
        }
    }

    fn origin(self) -> Origin {
        match self {
            Self::Elapsed => Origin::Elapsed { is_unitless: false },
            Self::Dated { first, zone } => Origin::Date(Dates {
                firsts: vec![first],
                zones: vec![(0.0, zone)],
                is_local: zone != 0,
                are_days: false,
            }),
        }
    }

    /// For a message.
    pub fn show(self, time: f64) -> String {
        match self {
            Self::Elapsed => format!("{} s", rounded(time, 6)),
            Self::Dated { first, zone } => Date::from_1970(first + time, Some(zone)).to_string(),
        }
    }
}

/// The times in order, and the place in the file of the grid at each. `zone` is that of dates that name none.
pub(super) fn rising(timeline: &Timeline, zone: Option<&str>) -> Parsed<(Decoded, Vec<usize>)> {
    let mut all = decode(timeline, zone)?;
    let mut grids: Vec<usize> = (0..all.times.len()).collect();
    if all.times.is_sorted_by(|a, b| a > b) {
        grids.reverse();
        all.times.reverse();
        all.bounds.iter_mut().for_each(|bounds| bounds.reverse());
    }
    if let Some(pair) = all.times.windows(2).find(|pair| pair[1] <= pair[0]) {
        let [earlier, later] = [pair[0], pair[1]].map(|time| all.clock.show(time));
        return Err(format!("its times do not rise: {later} follows {earlier}").into());
    }
    Ok((all, grids))
}

fn decode(timeline: &Timeline, zone: Option<&str>) -> Parsed<Decoded> {
    let calendar = timeline
        .calendar
        .as_deref()
        .unwrap_or(CALENDARS[0])
        .to_lowercase();
    if !CALENDARS.contains(&&*calendar) {
        let calendar = quoted(&calendar);
        return Err(format!("its calendar is {calendar}; change it to the standard one, as with xarray's `convert_calendar`").into());
    }
    let unknown = "`zone` must be such as \"UTC\", \"+01:00\" or \"PST\"";
    let zone = zone.map_or(Ok(0), |zone| moment::zone(zone).ok_or(unknown))?;
    let (times, own_zone) = seconds(&timeline.times, zone)?;
    let bounds = timeline
        .bounds
        .as_ref()
        .map(|bounds| seconds(bounds, zone))
        .transpose()?;
    if bounds
        .as_ref()
        .is_some_and(|(_, zone)| zone.is_some() != own_zone.is_some())
    {
        return Err("only one of its times and their bounds has dates".into());
    }
    // To the millisecond, since a fraction of a day is seldom exact.
    let first = own_zone.map_or(0.0, |_| times[0].round());
    let relative = |time: f64| ((time - first) * 1e3).round() / 1e3;
    let pair = |&[a, b]: &[f64; 2]| [a.min(b), a.max(b)].map(relative);
    Ok(Decoded {
        clock: own_zone.map_or(Clock::Elapsed, |zone| Clock::Dated { first, zone }),
        bounds: bounds.map(|(bounds, _)| bounds.as_chunks().0.iter().map(pair).collect()),
        times: times.into_iter().map(relative).collect(),
    })
}

/// Since 1970 in UTC, with the zone; or from no date, with none.
fn seconds(times: &Times, zone: i32) -> Parsed<(Vec<f64>, Option<i32>)> {
    let unknown = || {
        format!(
            "its times are in {}, and need a unit such as \"hours since 2024-01-31 06:00\"",
            quoted(&times.unit)
        )
    };
    let text = times.unit.to_lowercase();
    let (step, date) = text.split_once(" since ").unwrap_or((&text, ""));
    let step = match step.trim().trim_end_matches('s') {
        "microsecond" => 1e-6,
        "nanosecond" => 1e-9,
        _ => unit::seconds(step.trim()).ok_or_else(unknown)?,
    };
    let (zero, zone) = match date.trim() {
        "" => (0.0, None),
        date => {
            let (clock, own) = reference(date).ok_or_else(unknown)?;
            let zone = own.unwrap_or(zone);
            (clock - f64::from(zone), Some(zone))
        }
    };
    let seconds: Vec<f64> = times.values.iter().map(|time| zero + time * step).collect();
    match seconds
        .iter()
        .position(|time| !(-1e11..1e11).contains(time))
    {
        Some(at) => Err(format!(
            "one of its times is {:e}, which cannot be",
            times.values[at]
        )
        .into()),
        None => Ok((seconds, zone)),
    }
}

/// A date's seconds since 1970 on its own clock, and its zone.
fn reference(date: &str) -> Option<(f64, Option<i32>)> {
    // UDUNITS lets a zone go without a sign.
    let has_bare_zone = date.split_whitespace().count() == 3;
    let bare = date.strip_suffix(" 0:00").filter(|_| has_bare_zone);
    let moment = Moment::parse(bare.unwrap_or(date)).and_then(|moment| {
        let [.., year_first] = moment.days?;
        Some((f64::from(year_first) * DAY + moment.seconds, moment.zone))
    });
    let iso =
        || Date::parse(date).map(|date| (Date { zone: None, ..date }.since_1970(), date.zone));
    moment.or_else(iso).filter(|(clock, _)| *clock >= YEAR_1583)
}

#[test]
fn a_unit_of_time_is_read_as_programs_write_it() {
    let at = |unit: &str, value: f64| {
        let (unit, values) = (unit.to_owned(), vec![value]);
        let (seconds, zone) = seconds(&Times { unit, values }, 0).ok()?;
        Some(zone.map_or(seconds[0].to_string(), |_| {
            Date::from_1970(seconds[0], None).to_string()
        }))
    };
    for (unit, value) in [
        ("hours since 1900-01-01 00:00:00.0", 1_087_686.0),
        ("seconds since 1970-1-1 0:0:0", 1_706_680_800.0),
        ("seconds since 1970-01-01 00:00:00 0:00", 1_706_680_800.0),
        ("Minutes since 2024-01-31T05:00:00Z", 60.0),
        ("days since 2024-01-31", 0.25),
        ("hours since 2024-01-31 05", 1.0),
        ("h since 2024-01-31 07:00:00 +01:00", 0.0),
        ("s since 2024-01-31 00:00:00 -6:00", 0.0),
        ("nanoseconds since 2024-01-31 05:00 UTC", 3.6e12),
    ] {
        assert_eq!(
            at(unit, value).as_deref(),
            Some("2024-01-31T06:00:00"),
            "{unit}"
        );
    }
    assert_eq!(at("minutes", 5.0).as_deref(), Some("300"));
    for unit in [
        "",
        "months since 2024-01-01",
        "hours since 0001-01-01",
        "days since then",
    ] {
        assert_eq!(at(unit, 1.0), None, "{unit}");
    }
}
