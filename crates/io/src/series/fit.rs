//! Holds series against the run that they drive, which must have data for all its time.

use super::origin::{Place, places};
use super::read::Series;
use super::request::{After, Quantity};
use super::times::Origin;
use crate::Result;
use crate::date::Date;
use crate::fault::Parsed;
use crate::text::rounded;

/// Later than any run ends.
const FOR_EVER: f64 = 1e12;
/// Times with no unit that span less than this part of the run are hardly meant as seconds.
const LEAST_SPAN: f64 = 1.0 / 25.0;

/// Makes each series count from the run's time 0, and says what follows its last row.
pub fn fit(all: &mut [Series], start: Option<Date>, end_time: Option<f64>) -> Result<()> {
    let mut is_told = start.is_some();
    let places = places(all, start)?;
    for (series, place) in all.iter_mut().zip(places) {
        series
            .points
            .iter_mut()
            .for_each(|[time, _]| *time += place.shift);
        if !is_told && series.is_dated() && series.points[0][0].abs() < 1e-3 {
            series.notice("its beginning is time 0 of the run".to_owned());
            is_told = true;
        }
        let fitted = series.fit(place, start.is_some(), end_time);
        fitted.map_err(|fault| fault.in_file(&series.name))?;
    }
    Ok(())
}

/// From when to when a series does anything: a level always does, and a flow while it is not zero.
pub fn active_span(points: &[[f64; 2]], quantity: Quantity) -> Option<[f64; 2]> {
    let acts = |pair: &&[[f64; 2]]| {
        pair[1][0] > pair[0][0] && (quantity.holds() || pair.iter().any(|[_, value]| *value != 0.0))
    };
    let mut acting = points.windows(2).filter(acts);
    let first = acting.next()?;
    Some([first[0][0], acting.next_back().unwrap_or(first)[1][0]])
}

impl Series {
    fn fit(&mut self, place: Place, has_start: bool, end_time: Option<f64>) -> Parsed<()> {
        let ([first, _], [last, late]) = (self.points[0], self.points[self.points.len() - 1]);
        let (end, request) = (end_time.unwrap_or(f64::INFINITY), &self.request);
        self.require_time_unit(end_time)?;
        // A run that `start` picks from a long record need not mind the gaps elsewhere.
        let mut doubts = self.doubts.iter().filter(|doubt| {
            let [from, to] = doubt.during.map(|time| time + place.shift);
            from <= end && to >= 0.0 || doubt.gap.is_some() && !has_start
        });
        doubts
            .next()
            .map_or(Ok(()), |doubt| Err(self.refusal(doubt)))?;
        if self.points.len() == 1 {
            self.notice("it has one row, whose value holds for all time".to_owned());
            return Ok(());
        }
        if place.zero.is_some() || matches!(self.origin, Origin::Clock(_)) && place.shift != 0.0 {
            self.require_reached(place, has_start, end)?;
        }
        let is_level = request.quantity.holds();
        // A level that has settled, and a flow that has stopped, can go on in only one way.
        let mut second_half = self
            .points
            .windows(2)
            .filter(|pair| pair[1][0] > first.midpoint(last));
        let has_settled = match is_level {
            true => second_half.all(|pair| pair[0][1] == late),
            false if request.quantity.is_rain() => true,
            false => (self.points.iter()).any(|[_, flow]| {
                late.abs() * end.min(FOR_EVER) <= 1e-4 * flow.abs() * (last - first)
            }),
        };
        match request.file.then {
            Some(After::Hold) => self.points.push([FOR_EVER, late]),
            Some(After::Zero) if is_level => self.points.push([last, 0.0]),
            None if !has_settled
                && !request.may_end
                && end_time.is_some()
                && last < end * (1.0 - 1e-4) =>
            {
                let (last, name) = (rounded(last, 6), request.quantity.name());
                let cause = format!(
                    "it ends after {last} s, at {} {}, and the run goes on until {end} s; shorten \
                     the run, or say whether the {name} is then to \"hold\" or be \"zero\"",
                    rounded(late, 4),
                    request.quantity.unit()
                );
                return Err(request.refusal(None, &cause, "then", "hold"));
            }
            _ => {}
        }
        if let Some(zero) = place
            .zero
            .filter(|_| first > 1e-3 && (is_level || self.points[0][1] != 0.0))
        {
            self.notice(format!(
                "it has no data before {}, which is {} s into the run",
                zero.after(first),
                rounded(first, 6)
            ));
        }
        Ok(())
    }

    /// Refuses times that are in seconds only for want of a unit, if they are far too short for the
    /// run.
    fn require_time_unit(&self, end_time: Option<f64>) -> Parsed<()> {
        let first = self.points[0][0];
        let span = self.points[self.points.len() - 1][0] - first;
        let is_serial = (2e4..1e5).contains(&first) && span < first * LEAST_SPAN;
        let end = end_time.unwrap_or_default();
        if self.origin != (Origin::Elapsed { is_unitless: true })
            || span == 0.0
            || span >= end * LEAST_SPAN && !is_serial
        {
            return Ok(());
        }
        let fits = |(_, seconds): &(&str, f64)| is_serial || span * seconds <= 1.5 * end;
        let likeliest = [("d", 86_400.0), ("h", 3600.0)].into_iter().find(fits);
        let cause = format!(
            "its times have no unit, and as seconds it would last only {} s; say whether they are \
             in s, min, h or d",
            rounded(span, 3)
        );
        Err(self.request.refusal(
            None,
            &cause,
            "time_unit",
            likeliest.map_or("min", |(unit, _)| unit),
        ))
    }

    /// Refuses a series with dates, or times of day, that the run misses for where time 0 lies.
    fn require_reached(&self, place: Place, has_start: bool, end: f64) -> Parsed<()> {
        let (first, last) = (self.points[0][0], self.points[self.points.len() - 1][0]);
        let (quantity, file) = (self.request.quantity, &self.request.file);
        let [begins, ends] = match active_span(&self.points, quantity) {
            _ if has_start => [first, last],
            Some(span) => span,
            None => return Ok(()),
        };
        let is_over = last <= 0.0 && file.then.is_none();
        // A storm that would fit in the run, had another record not begun before it.
        let is_cut = !has_start && quantity.is_rain() && ends > end && ends - first <= end;
        if !(begins >= end && begins > 0.0 || is_over || is_cut) {
            return Ok(());
        }
        let when = |time: f64| {
            place
                .zero
                .map_or(format!("{} s", rounded(time, 6)), |zero| {
                    zero.after(time).to_string()
                })
        };
        let run = if end.is_finite() {
            format!("to {}", when(end))
        } else {
            "on".to_owned()
        };
        let advice = place.zero.map_or(
            "give the files dates, and the scenario a `start`".to_owned(),
            |zero| {
                format!(
                    "set time 0 at the top of the scenario, as in `start = {}`",
                    zero.after(begins)
                )
            },
        );
        let name = quantity.name();
        Err(format!(
            "its {name} lasts from {} to {}, and the run from {} {run}; {advice}",
            when(begins),
            when(ends),
            when(0.0)
        )
        .into())
    }
}
