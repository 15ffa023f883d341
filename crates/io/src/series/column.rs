//! A column: its heading, and how likely it is to hold a quantity.

use super::number::{Mark, Number};
use super::request::Quantity;
use super::row::{Row, Title, is_number, is_unfilled};
use super::unit::{self, Said};
use super::words::{Words, look_up};

/// What is said about a value, and is never one.
pub(super) const QUALIFIERS: &str = "flag flags quality qualit* qualif* qc qa qn cd code status \
    statut grade symbol approval sigma std stdev error uncertainty probability prob chance \
    duration duur indicator ind type notes remarks comment* attributes completeness percent";
/// What heads a label, if its cells are all alike or count the rows.
const LABELS: &str = "id no nr num number record ordinate index row station* site stn gauge gage \
    sensor serial messstelle lat latitude lon long longitude year month day param*";
/// The parameter codes of the USGS, and the columns of its rating tables.
const USGS: [(&str, &str); 5] = [
    ("00060 00061 72137", "discharge (cfs)"),
    ("00062 00065 62614 62615 62620 63160 72279", "level (ft)"),
    ("00045", "rain (inches)"),
    ("indep", "level"),
    ("dep", "discharge"),
];
const VALUE: &str = "value* reading result *wert valeur valor* *waarde varde";
pub(super) const CUMULATIVE: &str = "cumulat* cum cumul accumulated kumul* acumul* running";

pub(super) struct Column {
    pub index: usize,
    /// Its cell in the first row of headings.
    pub name: String,
    /// With what the rows below add, in brackets.
    pub heading: String,
    pub words: Words,
    /// What a title or an agency's code says that its name means.
    pub legend: String,
    /// Those of the first rows.
    pub cells: Vec<String>,
}

impl Column {
    pub fn new(index: usize, headings: &[Row], data: &[&Row], titles: &[Title]) -> Self {
        let mut parts = headings
            .iter()
            .map(|row| row.cell(index).trim_start_matches(['#', '%', ' ']));
        let name = parts.next().unwrap_or_default().replace('\n', " ");
        let below = parts.filter(|part| !is_unfilled(part));
        let below = below.map(|part| format!(" ({})", part.trim_matches(['(', ')', '[', ']'])));
        let heading = (name.clone() + &below.collect::<String>())
            .trim()
            .to_owned();
        // `RH = Hourly precipitation`, or `69928 00060 Discharge` for `69928_00060`.
        let code = Words::new(&name).0;
        let legend = titles.iter().find_map(|title| {
            let is_coded =
                code.len() > 1 && is_number(&code[0]) && title.words.0.starts_with(&code);
            let rest = title.text.strip_prefix(&name).filter(|_| !name.is_empty());
            let rest = rest.filter(|rest| rest.trim_start().starts_with(['=', ':']));
            rest.or(is_coded.then_some(&title.text))
        });
        Self {
            index,
            words: Words::new(&heading),
            legend: legend.unwrap_or_default().to_owned(),
            cells: data.iter().map(|row| row.cell(index).to_owned()).collect(),
            name,
            heading,
        }
    }

    /// Gives a legend to the columns of agencies whose files have none.
    pub fn decode_agencies(columns: &mut [Self]) {
        let first_cell = |name: &str| {
            let column = columns.iter().find(|it| it.name.eq_ignore_ascii_case(name));
            column.map(|column| column.cells[0].clone())
        };
        let (is_dwd, is_ncei) = (
            first_cell("MESS_DATUM").is_some(),
            first_cell("STATION").is_some(),
        );
        let is_meteo_france = first_cell("NUM_POSTE").is_some();
        let hubeau = first_cell("grandeur_hydro").or(first_cell("grandeur_hydro_elab"));
        let parameter = columns.iter().find(|it| it.words.has("param* variable"));
        let parameter = parameter.map_or(String::new(), |column| column.cells[0].clone());
        for column in columns.iter_mut().filter(|column| column.legend.is_empty()) {
            let legend = match column.name.as_str() {
                "R1" | "RS" | "RSK" | "RS_01" | "RS_05" | "RWS_10" if is_dwd => "rain (mm)",
                "RR" | "RR1" if is_meteo_france => "rain (mm)",
                // It exports mm, tenths of them or inches, as it is asked.
                "PRCP" | "HPCP" | "QPCP" | "HourlyPrecipitation" if is_ncei => {
                    "rain (units unstated)"
                }
                "resultat_obs" | "resultat_obs_elab" => match &hubeau {
                    Some(quantity) if quantity.starts_with('H') => "level (mm)",
                    Some(_) => "discharge (l/s)",
                    None => "value (units unstated)",
                },
                _ if column.words.is(0, VALUE) => look_up(&parameter, &USGS).unwrap_or(&parameter),
                _ => (column.words.0.iter().find_map(|word| look_up(word, &USGS)))
                    .unwrap_or_default(),
            };
            column.legend = legend.to_owned();
        }
    }

    /// What a scenario may call it.
    pub fn title(&self) -> String {
        match self.name.is_empty() {
            true => (self.index + 1).to_string(),
            false => self.name.clone(),
        }
    }

    pub fn described(&self) -> Words {
        Words::new(&format!("{} {}", self.heading, self.legend))
    }

    pub fn has_numbers(&self) -> bool {
        self.cells.iter().any(|cell| is_number(cell))
    }

    pub fn varies(&self) -> bool {
        self.cells.iter().any(|cell| *cell != self.cells[0])
    }

    /// Whether it is a station's number or a row's.
    pub fn is_label(&self) -> bool {
        let count = |cell: &String| cell.parse::<u32>().ok().map(i64::from);
        let counts =
            |pair: &[String]| count(&pair[0]).is_some_and(|it| count(&pair[1]) == Some(it + 1));
        let is_label = self.words.has(LABELS) && !self.name.ends_with(char::is_numeric);
        is_label && (!self.varies() || self.cells.windows(2).all(counts))
    }

    /// Whether it says which station or parameter a row belongs to.
    pub fn tells_records_apart(&self) -> bool {
        const RECORDS: &str = "station* site stn param* grandeur measure";
        // `Site A` and `Station 2` head values.
        let last = self.words.places().end - 1;
        let is_name = !self.has_numbers()
            || self
                .words
                .is(last, "id no number code station site stn param");
        self.words.has(RECORDS) && !self.words.names_a_quantity() && is_name
    }

    fn unit(&self, quantity: Quantity) -> Said {
        match unit::in_heading(&self.words, quantity) {
            Said::Nothing => unit::in_prose(&Words::new(&self.legend), quantity),
            said => said,
        }
    }

    /// The lower, the likelier that it holds the quantity. None if it cannot.
    pub fn rank(&self, quantity: Quantity) -> Option<u8> {
        let (words, said) = (self.described(), self.unit(quantity));
        let is_named = words.names(quantity);
        let unit = match said {
            // Metres, or metres a second, are more likely a tide's or the wind's than the rain's.
            Said::Unit(unit) if quantity.is_rain() && unit.factor >= 1e3 && !is_named => {
                return None;
            }
            Said::Unit(unit) => Some(unit),
            Said::Unsuitable if !is_named => return None,
            _ => None,
        };
        // Only a discharge has such a unit, whatever the river is called.
        let is_certain = unit.is_some() && quantity == Quantity::Discharge;
        let is_blank = self
            .cells
            .iter()
            .all(|cell| is_unfilled(cell) || cell.starts_with('#'));
        let is_qualifier = words.has(QUALIFIERS) || words.is(0, "period");
        let is_other = words.names_other_than(quantity) && !is_certain
            || unit.is_none() && (is_qualifier || self.is_label() && !is_named)
            || !(self.has_numbers() || unit.is_some() || is_blank && is_named);
        let is_second_best = said == Said::Unsuitable
            || unit.is_some_and(|unit| unit.is_depth != (quantity == Quantity::RainDepth))
            || words.has(CUMULATIVE)
            || is_qualifier
            || words.has("max maximum min minimum peak");
        let letters = match quantity {
            Quantity::Level => "h w z height hauteur cote",
            Quantity::Discharge => "qin",
            Quantity::Rain | Quantity::RainDepth => "p r i tp",
            Quantity::WindSpeed => "wind w ff",
            Quantity::Bearing => "dd",
            Quantity::Pressure => "p",
        };
        let is_bare_unit = unit.is_some() && unit::is_unit(&self.words);
        (!is_other).then_some(match (is_named || is_bare_unit, unit) {
            (true, _) if is_second_best => 2,
            (true, None) if self.is_label() => 5,
            // Rain with no unit may be of the other kind.
            (true, None) if quantity.is_rain() => 1,
            (true, _) => 0,
            (false, _) if words.is(0, letters) => 3,
            (false, _) if unit.is_some() || words.has(VALUE) => 4,
            (false, _) => 6,
        })
    }

    /// Whether two columns are one record in two units.
    pub fn agrees_with(&self, other: &Self, quantity: Quantity) -> bool {
        let (Said::Unit(ours), Said::Unit(theirs)) = (self.unit(quantity), other.unit(quantity))
        else {
            return false;
        };
        let value = |cell: &str| Number::parse(cell)?.value(None, Mark::Point).ok();
        let is_near = |(a, b): (&String, &String)| {
            let both = value(a)
                .zip(value(b))
                .map(|(a, b)| (a * ours.factor, b * theirs.factor));
            both.is_some_and(|(a, b)| (a - b).abs() <= 0.01 * (a.abs() + 1.0))
        };
        ours.factor != theirs.factor && self.cells.iter().zip(&other.cells).all(is_near)
    }
}
