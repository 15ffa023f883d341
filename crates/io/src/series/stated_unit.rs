//! The unit of a column, from wherever the scenario or the file states it.

use super::column::Column;
use super::request::{Between, Quantity, Request};
use super::row::{Row, Title, is_unfilled};
use super::table::Table;
use super::unit::{self, SCALES, Said, UNIT, Unit};
use super::words::Words;
use crate::fault::{Fault, Parsed};
use crate::text::quoted;

const RATES: &str = "rate intensit*";
const DEPTHS: &str = "depth depths total totals tot amount* sum summe accum* increment* *hohe \
    *menge cumul* interval daily min minute*";

/// What there is to go by.
pub(super) struct UnitSources<'a> {
    pub table: &'a Table,
    pub column: &'a Column,
    pub quantity: Quantity,
    pub request: &'a Request,
    /// The comments among the rows, and the text below them.
    pub notes: &'a [Title],
}

impl UnitSources<'_> {
    /// What the scenario's `key` has `stated`, or else the file. With neither, the unit is ours.
    pub fn unit(&self, key: &str, stated: Option<&str>, notices: &mut Vec<String>) -> Parsed<Unit> {
        let (name, example) = match self.quantity {
            Quantity::Level => ("level", "ft"),
            Quantity::Discharge => ("discharge", "cfs"),
            Quantity::Rain => ("rate of rain", "mm/h"),
            Quantity::RainDepth => ("depth of rain", "mm"),
            Quantity::WindSpeed => ("wind speed", "knots"),
            Quantity::Bearing | Quantity::Pressure => (self.quantity.name(), self.quantity.unit()),
        };
        let found = stated.map(|text| (None, text, self.in_cell(text)));
        let (line, text, said) = found.unwrap_or_else(|| self.in_file());
        let unit = match said {
            Said::Unit(unit) => unit,
            Said::Nothing if stated.is_none() => Unit::ours(self.quantity),
            _ => {
                let cause = format!(
                    "{} gives no clear unit of a {name}; state the unit",
                    quoted(text)
                );
                return Err(self.request.refusal(line, &cause, key, example));
            }
        };
        if stated.is_some() {
            return Ok(unit);
        }
        if unit.is_depth && self.quantity == Quantity::Rain {
            let depths = Request {
                key: "mm",
                ..self.request.clone()
            };
            let cause = format!(
                "{} is a depth of rain, and not a rate; give it to `mm`, with a row at the \
                 \"start\" or the \"end\" of each interval",
                quoted(text)
            );
            let between = serde_json::json!(depths.file.between.unwrap_or(Between::End));
            return Err(depths.refusal(line, &cause, "between", between));
        }
        let ours = if unit.is_depth {
            "mm"
        } else {
            self.quantity.unit()
        };
        if unit.factor != 1.0 {
            notices.push(format!("{} is converted to {ours}", quoted(text)));
        } else if said == Said::Nothing
            && [Quantity::Rain, Quantity::WindSpeed].contains(&self.quantity)
            && !text.is_empty()
        {
            notices.push(format!(
                "{} has no unit, and is taken to be in {ours}",
                quoted(text)
            ));
        }
        Ok(unit)
    }

    fn in_cell(&self, text: &str) -> Said {
        unit::in_heading(&Words::new(text), self.quantity)
    }

    /// What the nearest text that speaks of it says, with that text and its line.
    fn in_file(&self) -> (Option<usize>, &str, Said) {
        let (column, quantity, line) = (self.column, self.quantity, self.table.heading_line);
        let titles = self.table.titles.iter().chain(self.notes);
        let said = |title: &Title| unit::in_prose(&title.words, quantity);
        let mut headings = self
            .table
            .columns
            .iter()
            .filter(|it| it.index != column.index);
        if let Some(scale) = headings.find(|it| it.words.is(0, SCALES)) {
            return (line, &scale.heading, Said::Unclear);
        }

        let in_column = unit_column(self.table, column, quantity).map(|units| &units.cells[0]);
        let in_column = in_column.map(|cell| match self.in_cell(cell) {
            Said::Nothing if !is_unfilled(cell) => (cell, Said::Unclear),
            said => (cell, said),
        });
        let in_legend = unit::in_prose(&Words::new(&column.legend), quantity);
        let own = [(&column.heading, self.in_cell(&column.heading))].into_iter();
        let mut own = own.chain(in_column).chain([(&column.legend, in_legend)]);
        if let Some((text, own)) = own.find(|(_, said)| *said != Said::Nothing) {
            // `Flow (cfs)` may stand below `Values are in thousands`.
            let mut scales =
                titles.filter(|it| unit::scales(&it.words) && column.legend.is_empty());
            return match scales.find(|title| ![own, Said::Nothing].contains(&said(title))) {
                Some(title) => (title.line, &title.text, Said::Unclear),
                None => (line, text, own),
            };
        }

        // A title that names the quantity and a unit outweighs the rest.
        let mut telling: Vec<&Title> = titles
            .clone()
            .filter(|it| said(it) != Said::Nothing)
            .collect();
        let is_plain = |it: &&Title| {
            let is_named = it.words.names(quantity) || it.words.has(UNIT);
            is_named && matches!(said(it), Said::Unit(_)) || unit::scales(&it.words)
        };
        if telling.iter().any(is_plain) {
            telling.retain(is_plain);
        }
        if let Some(first) = telling.first() {
            let agree = telling.iter().all(|it| said(it) == said(first));
            return (
                first.line,
                &first.text,
                if agree { said(first) } else { Said::Unclear },
            );
        }

        // `Value`, below `Stage in feet`, is no discharge.
        let is_named =
            column.words.names(quantity) || titles.clone().any(|it| it.words.names(quantity));
        let mut others = titles
            .clone()
            .filter(|it| it.words.names_a_quantity() && !is_named);
        if let Some(title) = others.find(|it| self.in_cell(&it.text) != Said::Nothing) {
            return (title.line, &title.text, Said::Unclear);
        }

        // Words may yet tell a depth of rain from a rate. `Total 40 mm` is said of either.
        let (words, depth) = (
            column.described(),
            Said::Unit(Unit::ours(Quantity::RainDepth)),
        );
        let says_depth = |words: &Words| words.has(DEPTHS) && !words.has(RATES);
        let mut of_rain = titles.filter(|it| it.words.names(quantity) && !it.words.has("mm min*"));
        match (quantity, of_rain.find(|title| says_depth(&title.words))) {
            (Quantity::RainDepth, _) if words.has(RATES) => (line, &column.heading, Said::Unclear),
            (Quantity::Rain, _) if says_depth(&words) => (line, &column.heading, depth),
            (Quantity::Rain, Some(title)) if !words.has(RATES) => (title.line, &title.text, depth),
            _ => (line, &column.heading, Said::Nothing),
        }
    }
}

/// The column that gives each row's unit, if there is one.
pub(super) fn unit_column<'a>(
    table: &'a Table,
    values: &Column,
    quantity: Quantity,
) -> Option<&'a Column> {
    let gives_units = |it: &&Column| {
        let is_ours = !it.words.names_time() && !it.words.names_other_than(quantity);
        let suits = matches!(
            unit::in_heading(&Words::new(&it.cells[0]), quantity),
            Said::Unit(_)
        );
        // `M` is a flag for a missing value.
        let is_unit = |cell: &String| cell != "M" && unit::is_unit(&Words::new(cell));
        let is_headed = it.words.has(UNIT) && is_ours || it.words.has("measure") && suits;
        it.index != values.index
            && !it.has_numbers()
            && (is_headed || suits && it.cells.iter().all(is_unit))
    };
    // Of several, the nearest, and of two as near, the one after.
    let distance = |it: &&Column| (it.index.abs_diff(values.index), it.index < values.index);
    table
        .columns
        .iter()
        .filter(gives_units)
        .min_by_key(distance)
}

/// A row's unit, as a multiple of the first row's.
pub(super) fn relative_unit(row: &Row, units: &Column, quantity: Quantity) -> Parsed<f64> {
    let (own, first) = (row.cell(units.index), &*units.cells[0]);
    if own == first || own.is_empty() {
        return Ok(1.0);
    }
    match [own, first].map(|cell| unit::in_heading(&Words::new(cell), quantity)) {
        [Said::Unit(own), Said::Unit(first)] if own.is_depth == first.is_depth => {
            Ok(own.factor / first.factor)
        }
        _ => Err(Fault::at(
            row.line,
            format!("the unit changes from {} to {}", quoted(first), quoted(own)),
        )),
    }
}
