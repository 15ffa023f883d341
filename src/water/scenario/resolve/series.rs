//! From numbers, lists and files to series.

use std::collections::HashMap;

use marsilea_io::date::Date;
use marsilea_io::series::{self, Quantity, Request, active_span};

use super::Resolver;
use crate::water::Series;
use crate::water::scenario::description::{Description, Series as Stated, SeriesFile};
use crate::water::scenario::limits::{Bounds, COORDINATE};
use crate::water::scenario::source::Source;
use crate::water::scenario::{Files, Forcing, SeriesSummary};
use crate::{Error, Result};

/// What the solver's tables and their copies take on the host, for each point within the run.
const BYTES_A_POINT: usize = 400;

/// A series of a scenario.
pub(super) struct Wanted<'a> {
    /// The key of its table, and its own key in that.
    pub table: String,
    pub name: &'static str,
    pub stated: &'a Stated,
    pub quantity: Quantity,
    pub bounds: Bounds,
    /// Whether its table says what follows its last row.
    pub may_end: bool,
}

impl Wanted<'_> {
    pub fn key(&self) -> String {
        format!("{}.{}", self.table, self.name)
    }

    /// The key of its table, unless that has two series.
    fn slot(&self) -> String {
        match self.quantity.is_of_air() {
            true => self.key(),
            false => self.table.clone(),
        }
    }
}

/// A series that is to take the place of one of a running scenario's, and any warnings.
pub(in crate::water::scenario) fn replacement(
    description: &Description,
    source: &Source,
    files: &dyn Files,
    forcing: &Forcing,
    stated: &Stated,
) -> Result<(Series, Vec<String>)> {
    let mut resolver = Resolver::new(description, source, files);
    let wanted = Wanted {
        table: forcing.table.clone(),
        name: forcing.name,
        stated,
        quantity: forcing.quantity,
        bounds: forcing.bounds,
        may_end: forcing.may_end,
    };
    // Its own first date would be taken for time 0, which has passed.
    if description.start.is_none() && resolver.read(&wanted)?.is_some_and(|it| it.is_dated()) {
        let fault = "has dates, and the scenario has no `start` to place them by";
        return Err(source.fault(&wanted.key(), fault));
    }
    let series = resolver
        .load_series(&[wanted], Vec::new())?
        .into_values()
        .next();
    let series = series.expect("one was asked for");
    resolver.is_boxed = forcing.is_boxed;
    resolver.require_outlet(&forcing.table, &series)?;
    Ok((forcing.for_solver(series), resolver.warnings))
}

impl Resolver<'_> {
    /// The date of time 0, if the scenario states one.
    pub(super) fn start(&self) -> Result<Option<Date>> {
        let fault = "must be a date, with the year first: `start = 2024-02-04T14:00:00`";
        let date = |text| Date::parse(text).ok_or_else(|| self.source.fault("start", fault));
        self.description.start.as_deref().map(date).transpose()
    }

    /// Checks all of a series that needs no file.
    pub(super) fn check_series(&self, key: &str, series: &Stated, bounds: Bounds) -> Result<()> {
        let points = match series {
            Stated::Number(value) => return self.source.check(key, *value, bounds),
            Stated::Points(points) => points,
            _ => return Ok(()),
        };
        if points.is_empty() {
            let fault = format!("must be {}, not a list of 0", Stated::FORMS);
            return Err(self.source.fault(key, &fault));
        }
        let mut earlier = f64::NEG_INFINITY;
        for (index, &[time, value]) in points.iter().enumerate() {
            let disorder = || format!("has its times out of order: {time} follows {earlier}");
            let fault = COORDINATE.fault(time).or(bounds.fault(value));
            if let Some(fault) = fault.or((time < earlier).then(disorder)) {
                return Err(self.source.fault(&format!("{key}.{index}"), &fault));
            }
            earlier = time;
        }
        Ok(())
    }

    /// What to call a file in messages, and its bytes.
    pub(super) fn open_table(&self, key: &str, file: &SeriesFile) -> Result<(String, Vec<u8>)> {
        self.source.check_file_name(key, &file.file)?;
        self.opened(key, self.files.table(&file.file))
    }

    /// Its file, if it names one.
    fn read(&self, wanted: &Wanted) -> Result<Option<series::Series>> {
        let Some(file) = wanted.stated.file() else {
            return Ok(None);
        };
        let (name, bytes) = self.open_table(&wanted.key(), &file)?;
        let request = Request {
            range: wanted.bounds.least..=wanted.bounds.most,
            may_end: wanted.may_end,
            ..Request::new(wanted.name, file, wanted.quantity)
        };
        series::Series::read(&name, &bytes, &request).map(Some)
    }

    /// Each series by its `slot`. All are read together because those with dates share
    /// one origin. So do the files of grids, whose `timings` are fitted with them.
    pub(super) fn load_series(
        &mut self,
        wanted: &[Wanted],
        timings: Vec<&mut series::Series>,
    ) -> Result<HashMap<String, Series>> {
        let (mut all, mut tables, mut files) = (HashMap::new(), Vec::new(), Vec::new());
        for each in wanted {
            self.check_series(&each.key(), each.stated, each.bounds)?;
            let Some(file) = self.read(each)? else {
                all.insert(each.slot(), self.typed(each)?);
                continue;
            };
            files.push(file);
            tables.push(each.slot());
        }
        let end = self.description.end_time;
        files.extend(timings.iter().map(|timing| series::Series::clone(timing)));
        series::fit(&mut files, self.start()?, end)?;
        for timing in timings {
            *timing = files.remove(tables.len());
        }
        for (table, file) in tables.into_iter().zip(files) {
            let points = file.points;
            let count = points.partition_point(|[time, _]| end.is_none_or(|end| *time <= end))
                - points.partition_point(|[time, _]| *time < 0.0);
            if Vec::<u8>::new()
                .try_reserve_exact(count * BYTES_A_POINT)
                .is_err()
            {
                let cause = format!("its {count} points within the run do not fit in memory");
                return Err(Error::input(file.name, None, cause));
            }
            self.warnings.extend(file.notices);
            all.insert(table, Series::new(points));
        }
        for each in wanted {
            let series = &all[&each.slot()];
            if let Some(text) = end.and_then(|end| unreached(series, each.quantity, end)) {
                self.warn(&each.key(), &text);
            }
            let file = each.stated.file().map(|file| file.file);
            let summary = SeriesSummary::new(each.key(), file, series, each.quantity, end);
            self.series.push(summary);
            if !each.quantity.is_rain() && !each.quantity.is_of_air() {
                self.forcings.push(Forcing {
                    table: each.table.clone(),
                    name: each.name,
                    quantity: each.quantity,
                    bounds: each.bounds,
                    may_end: each.may_end,
                    is_boxed: false,
                    series: series.clone(),
                });
            }
        }
        Ok(all)
    }

    /// A number or a list. A depth of rain in a list fell since the time before, or since time 0.
    fn typed(&self, wanted: &Wanted) -> Result<Series> {
        let points = match (wanted.stated, wanted.quantity) {
            (Stated::Points(depths), Quantity::RainDepth) => {
                let (mut points, mut from) = (Vec::new(), 0.0);
                for (index, &[to, depth]) in depths.iter().enumerate() {
                    if to <= from && depth > 0.0 {
                        let fault = format!(
                            "has {depth} mm in no time at {to} s; give each depth the time at \
                             which its interval ends"
                        );
                        let key = format!("{}.{index}", wanted.key());
                        return Err(self.source.fault(&key, &fault));
                    }
                    let rate = if depth > 0.0 {
                        depth * 3600.0 / (to - from)
                    } else {
                        0.0
                    };
                    points.extend([[from.min(to), rate], [to, rate]]);
                    from = to;
                }
                points
            }
            (Stated::Points(points), Quantity::Bearing) => {
                let mut points = points.clone();
                series::unwrap_bearings(&mut points);
                points
            }
            (Stated::Points(points), _) => points.clone(),
            (Stated::Number(value), quantity) if quantity != Quantity::RainDepth => {
                vec![[0.0, *value]]
            }
            _ => {
                let fault = "needs the time in which it falls, as in `mm = [[3600, 50.0]]`";
                return Err(self.source.fault(&wanted.key(), fault));
            }
        };
        Ok(Series::new(points))
    }
}

/// What a run that ends at `end` misses of a series, if that is likely to be a slip. Records of
/// tides and rivers go on for longer than any run, but a storm is usually wanted whole.
fn unreached(series: &Series, quantity: Quantity, end: f64) -> Option<String> {
    let [begins, lasts] = active_span(&series.points, quantity)?;
    if begins >= end {
        Some(format!("this begins at {begins} s, when the run has ended"))
    } else if quantity.is_rain() && lasts > end && lasts < COORDINATE.most {
        Some(format!(
            "the rain goes on until {lasts} s, but `end_time` is {end} s, so only part of it falls"
        ))
    } else if quantity.is_rain() && begins < 0.0 {
        Some(format!(
            "the rain begins {} s before time 0, so only part of it falls",
            -begins
        ))
    } else {
        None
    }
}
