//! From a table to times and values, in the units that the solver uses.

use super::column::CUMULATIVE;
use super::gaps;
use super::readings::Readings;
use super::request::{Between, Quantity, Request};
use super::row::Title;
use super::stated_unit::UnitSources;
use super::table::Table;
use super::time_columns::TimeColumns;
use super::times::{Origin, Timing};
use super::words::Words;
use crate::Result;
use crate::fault::{Fault, Parsed};
use crate::raster::nearest_longitude;
use crate::text::quoted;

#[derive(Clone, Debug)]
pub struct Series {
    /// The file, as the user named it.
    pub name: String,
    /// Seconds, and values in the unit of the quantity, with straight lines between them. There
    /// is at least one, and times never fall. They count from the run's start after
    /// [`fit`](super::fit).
    pub points: Vec<[f64; 2]>,
    /// What was assumed or converted, each as `file: text`.
    pub notices: Vec<String>,
    pub(super) request: Request,
    pub(super) origin: Origin,
    pub(super) doubts: Vec<Doubt>,
    /// Whether its rows could start or end their blocks, which matters only beside another date.
    pub(super) is_floating: bool,
}

/// A stretch of a series that no run may rest on.
#[derive(Clone, Debug)]
pub(super) struct Doubt {
    pub during: [f64; 2],
    /// The line and the mark of a gap that the scenario does not declare. With none, rates may be
    /// blocks.
    pub gap: Option<(usize, String)>,
}

/// Adds whole turns to some directions, so that a straight line from each to the next turns the shorter way.
pub fn unwrap_bearings(points: &mut [[f64; 2]]) {
    let mut before = None;
    for [_, bearing] in points.iter_mut().filter(|[_, it]| !it.is_nan()) {
        *bearing = nearest_longitude(*bearing, before.unwrap_or(*bearing), 360.0);
        before = Some(*bearing);
    }
}

impl Series {
    /// Whether its times are dates or times of day, which need a start or another series to place them.
    pub fn is_dated(&self) -> bool {
        !matches!(self.origin, Origin::Elapsed { .. })
    }

    /// Reads a text file or a workbook. `name` stands for it in messages.
    pub fn read(name: &str, bytes: &[u8], request: &Request) -> Result<Self> {
        let table = Table::read(bytes, request);
        let series = table.and_then(|table| Self::from_table(name, &table, request));
        series.map_err(|fault| fault.in_file(name))
    }

    pub(super) fn notice(&mut self, text: String) {
        self.notices.push(format!("{}: {text}", self.name));
    }

    fn from_table(name: &str, table: &Table, request: &Request) -> Parsed<Self> {
        let (file, quantity) = (&request.file, request.quantity);
        if file.level_column.is_some() || file.level_unit.is_some() {
            return Err("`level_column` and `level_unit` are for a rating curve".into());
        }
        let columns = TimeColumns::find(table, request)?;
        let (taken, heading) = (columns.all(), Words::new(&columns.heading));
        let column = match &file.column {
            Some(name) => table.named(name, "column", request)?,
            None => table.values(&taken, quantity, "column", request)?,
        };
        let others = table.columns.iter().filter(|it| !taken.contains(&it.index));
        let others: Vec<_> = others.filter(|it| it.has_numbers()).collect();
        if taken.contains(&column.index) {
            let cause = "the times need a column of their own";
            return Err(table.choice(cause, &others, "time", request));
        }
        let (mut rows, mut notices) = (Readings::of(table, &columns, column, request)?, Vec::new());
        if let Some(line) = rows.footer.as_ref().and_then(|fault| fault.line) {
            notices.push(format!("the text from line {line} on is left out"));
        }
        if others.len() > 1 && file.column.is_none() {
            let (count, used) = (others.len(), quoted(&column.title()));
            notices.push(format!("of its {count} columns of values, {used} is used"));
        }

        // A title may have been split in two, and have its unit above the times.
        if !heading.names_time() && taken.len() == 1 {
            rows.notes
                .push(Title::new(table.heading_line, columns.heading.clone()));
        }
        let sources = UnitSources {
            table,
            column,
            quantity,
            request,
            notes: &rows.notes,
        };
        let unit = sources.unit("unit", file.unit.as_deref(), &mut notices)?;
        gaps::find(&mut rows, table, unit.factor, request)?;

        let timing = Timing {
            table,
            columns: &columns,
            request,
            lines: &rows.lines,
        };
        let (times, origin) = match columns.are_numbers {
            true => timing.of_numbers(rows.numbers, &mut notices)?,
            false => timing.of_moments(rows.moments, &mut notices)?,
        };
        let doubt = |(row, mark): (usize, String)| {
            let [a, b] = [
                times[row.saturating_sub(1)],
                times[(row + 1).min(times.len() - 1)],
            ];
            Doubt {
                during: [a.min(b), a.max(b)],
                gap: Some((rows.lines[row] as usize, mark)),
            }
        };
        let values = rows.values.into_iter().map(|value| value * unit.factor);
        let mut series = Self {
            name: name.to_owned(),
            doubts: rows.undeclared.into_iter().map(doubt).collect(),
            points: times.into_iter().zip(values).map(Into::into).collect(),
            notices: notices.iter().map(|it| format!("{name}: {it}")).collect(),
            request: request.clone(),
            origin,
            is_floating: false,
        };
        series.put_in_order(&rows.lines)?;
        if quantity == Quantity::Bearing {
            unwrap_bearings(&mut series.points);
        }
        gaps::fill(&mut series.points);
        // One reading alone would hold for all time.
        if series.points.len() < rows.lines.len().min(2) {
            let first = series.doubts.first().map(|doubt| series.refusal(doubt));
            return Err(first.unwrap_or("it has fewer than two values that are not missing".into()));
        }
        let ends = heading.has("end ending ende bis fin") || column.words.has("ending");
        let starts = heading.has("start starting begin* from von debut") && !columns.are_numbers;
        let hint = (ends.then_some(Between::End)).or(starts.then_some(Between::Start));
        series.shape(unit, hint, column.described().has(CUMULATIVE))?;
        Ok(series)
    }

    /// Turns a record that has its newest row first, and refuses any other disorder.
    fn put_in_order(&mut self, lines: &[u32]) -> Parsed<()> {
        let (points, line) = (&mut self.points, |row: usize| lines[row] as usize);
        if let Some(row) = points.iter().position(|[time, _]| time.abs() > 1e12) {
            return Err(Fault::at(line(row), "the time is too large"));
        }
        if let Some(row) = points
            .windows(3)
            .position(|three| three.iter().all(|it| it[0] == three[0][0]))
        {
            let cause = "three rows have the same time; two make a step, but more cannot";
            return Err(Fault::at(line(row + 2), cause));
        }
        let Some(row) = points.windows(2).position(|pair| pair[1][0] < pair[0][0]) else {
            return Ok(());
        };
        if !matches!(self.origin, Origin::Date(_)) || !points.is_sorted_by(|a, b| a[0] >= b[0]) {
            let cause = format!(
                "the times are out of order: this one is earlier than that on line {}",
                line(row)
            );
            return Err(Fault::at(line(row + 1), cause));
        }
        points.reverse();
        Ok(())
    }

    pub(super) fn refusal(&self, doubt: &Doubt) -> Fault {
        let marks = self
            .doubts
            .iter()
            .filter_map(|it| Some(&*it.gap.as_ref()?.1));
        let Some((line, mark)) = &doubt.gap else {
            let cause = "a gauge's blocks and a line through its rows would give different totals; \
                say whether a row is at the \"start\" or the \"end\" of a block, or the rate is \
                \"linear\"";
            return self.request.refusal(None, cause, "between", "end");
        };
        let cause = match mark.parse::<f64>() {
            _ if mark.is_empty() => "the value is missing; fill it in".to_owned(),
            Ok(number) if number.is_finite() => format!(
                "{mark} seems to mark a missing value; give an empty list for `missing` if it is \
                 real"
            ),
            // `1.5 mm` is a reading, and no gap.
            _ if mark.contains(char::is_numeric) && !mark.starts_with('#') => {
                return Fault::at(*line, format!("{} is not a number", quoted(mark)));
            }
            _ => format!("{} is not a number; mend it", quoted(mark)),
        };
        gaps::refusal(
            *line,
            &cause,
            [&**mark].into_iter().chain(marks),
            &self.request,
        )
    }
}
