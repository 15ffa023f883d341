//! Headings and titles as lists of words, and the words that name things.
//!
//! A vocabulary is words between blanks, in lower case and without accents. `*` stands for any
//! beginning or ending.

use super::request::Quantity;

const TIME: &str = "time times date dates datetime timestamp elapsed *zeit zeitpunkt zeitstempel \
    *datum temps heure horodat* tiempo fecha hora tempo *tijd tid *日時* *时间* дата время";
const LEVEL: &str = "level levels stage elevation eta wl wse wsel tide waterlevel sealevel \
    wasserstand* pegelstand niveau nivel livello waterstand waterhoogte vattenstand vannstand *水位* \
    уровень";
const DISCHARGE: &str = "discharge flow flows inflow streamflow flowrate q abfluss* durchfluss* \
    zufluss* debit caudal portata vazao afvoer debiet vattenforing vannforing *流量* расход";
const RAIN: &str = "rain rainfall rainrate *precip* prcp pr ppt rr intensity intensit* \
    niederschlag* regen* pluie pluvio* lluvia pioggia chuva neerslag* nederbord* nedbor *雨量* *降水* \
        осадки";

#[derive(Clone, Debug, Default)]
pub(super) struct Words(pub Vec<String>);

pub(super) fn among(word: &str, vocabulary: &str) -> bool {
    let matches = |entry: &str| match (entry.strip_prefix('*'), entry.strip_suffix('*')) {
        (Some(_), Some(_)) => word.contains(entry.trim_matches('*')),
        (Some(ending), None) => word.ends_with(ending),
        (None, Some(beginning)) => word.starts_with(beginning),
        (None, None) => word == entry,
    };
    vocabulary.split(' ').any(matches)
}

/// What a table of vocabularies gives for a word.
pub(super) fn look_up<T: Copy>(word: &str, table: &[(&str, T)]) -> Option<T> {
    let found = table.iter().find(|(vocabulary, _)| among(word, vocabulary));
    found.map(|(_, meaning)| *meaning)
}

/// Spellings that would not survive being split into words.
const PHRASES: [(&str, &str); 14] = [
    ("c.f.s", "cfs"),
    ("CUNIT", " unit "),
    ("mL", "millilitre"),
    ("⁻¹", ""),
    ("**", "^"),
    ("10^", "1e"),
    ("10³", "1e3"),
    ("10⁶", "1e6"),
    ("10⁻³", "1e-3"),
    ("0's", "0s"),
    ("age height", "age stage"),
    // HEC-DSS's types of series.
    ("PER-CUM", "ending"),
    ("PER-AVER", "ending"),
    ("INST-CUM", "cumulative"),
];

/// Words that stand for several.
const ABBREVIATIONS: [(&str, &str); 18] = [
    ("kn kt kts knot knots", "nauticalmile per h"),
    ("mph", "statutemile per h"),
    ("kph kmh kmph", "km per h"),
    ("mps", "m per s"),
    ("*cumec *cumecs cms *m3s m3ps m3sec cbms", "m3 per s"),
    ("*kcfs", "thousand ft3 per s"),
    ("*cfs cusec cusecs ft3s", "ft3 per s"),
    ("cfm", "ft3 per min"),
    ("m3h cmh", "m3 per h"),
    ("m3d cmd", "m3 per d"),
    ("lps ls", "l per s"),
    ("lpm", "l per min"),
    ("mld", "ml per d"),
    ("gpm", "gal per min"),
    ("gph", "gal per h"),
    ("mgd", "mgal per d"),
    ("*mmh *mmph *mmhr", "mm per h"),
    ("pro par por", "per"),
];

impl Words {
    /// Brackets are words too, `/` is `per`, and a sign of multiplication is `x`.
    pub fn new(text: &str) -> Self {
        let text: String = text.chars().take(500).collect();
        let text = (PHRASES.iter()).fold(text, |text, (from, to)| text.replace(from, to));
        let letters: Vec<char> = text.chars().filter(|c| !"^⁻".contains(*c)).collect();
        let mut spaced = String::new();
        for (at, &letter) in letters.iter().enumerate() {
            let is_before_digit = letters.get(at + 1).is_some_and(char::is_ascii_digit);
            let word = spaced.rsplit(' ').next().unwrap_or_default();
            let in_number = word.starts_with(|c: char| c.is_ascii_digit());
            let goes_on = match letter {
                '.' | ',' => in_number && is_before_digit,
                '-' => word == "1e",
                'e' | 'E' => word == "1",
                // As in `l'eau`, whose `l` is no litre.
                '\'' | '’' => !word.is_empty(),
                _ => false,
            };
            // `TimeMin`, `15min` and `x1000` are two words each, but `m3` and `q100` are one.
            let begins_word = at > 0 && letters[at - 1].is_lowercase() && letter.is_uppercase()
                || in_number && letter.is_alphabetic()
                || word == "x" && letter.is_ascii_digit();
            match letter {
                _ if goes_on => spaced.push(letter.to_ascii_lowercase()),
                '(' | '[' | '（' => spaced += " ( ",
                ')' | ']' | '）' => spaced += " ) ",
                '/' => spaced += " per ",
                '×' | '*' => spaced += " x ",
                _ if !letter.is_alphanumeric() => spaced.push(' '),
                _ => {
                    spaced.extend(begins_word.then_some(' '));
                    spaced.extend(letter.to_lowercase().map(unaccented));
                }
            }
        }
        let words = spaced.split_whitespace();
        let words = words.flat_map(|word| look_up(word, &ABBREVIATIONS).unwrap_or(word).split(' '));
        Self(words.map(str::to_owned).collect())
    }

    /// Empty beyond either end.
    pub fn at(&self, place: isize) -> &str {
        self.0.get(place as usize).map_or("", String::as_str)
    }

    pub fn places(&self) -> std::ops::Range<isize> {
        0..self.0.len() as isize
    }

    pub fn is(&self, place: isize, vocabulary: &str) -> bool {
        among(self.at(place), vocabulary)
    }

    pub fn has(&self, vocabulary: &str) -> bool {
        self.0.iter().any(|word| among(word, vocabulary))
    }

    /// The place where a word of one vocabulary first comes right before one of another.
    pub fn pair(&self, first: &str, second: &str) -> Option<isize> {
        let next = |at| at + 1 + isize::from(self.at(at + 1) == "per");
        (self.places()).find(|at| self.is(*at, first) && self.is(next(*at), second))
    }

    pub fn names_time(&self) -> bool {
        (self.has(TIME) || self.is(0, "t")) && !self.names_a_quantity()
    }

    pub fn names(&self, quantity: Quantity) -> bool {
        self.has(match quantity {
            Quantity::Level => LEVEL,
            Quantity::Discharge => DISCHARGE,
            Quantity::Rain | Quantity::RainDepth => RAIN,
            Quantity::WindSpeed => "speed windspeed wspd ws *geschwindigkeit vitesse velocidad",
            Quantity::Bearing => "direction dir wdir wd winddir* *richtung direccion",
            Quantity::Pressure => "pressure",
        })
    }

    pub fn names_a_quantity(&self) -> bool {
        [LEVEL, DISCHARGE, RAIN].into_iter().any(|it| self.has(it))
    }

    /// Whether it names something else that is measured.
    pub fn names_other_than(&self, quantity: Quantity) -> bool {
        const OTHERS: &str = "temp temperat* *temperatur wind wind* pressure baro* humid* rh dew* \
            evap* pet et0 radiation solar snow* battery batt* volt* velocity speed direction dir \
            salinity conductivity turbidity ph oxygen moisture area volume bed invert altitude";
        !self.names(quantity) && (self.names_a_quantity() || self.has(OTHERS))
    }
}

fn unaccented(letter: char) -> char {
    let accented = "àáâãäåçèéêëìíîïñòóôõöøùúûü²³".chars();
    let mut pairs = accented.zip("aaaaaaceeeeiiiinoooooouuuu23".chars());
    pairs
        .find(|pair| pair.0 == letter)
        .map_or(letter, |pair| pair.1)
}
