//! A deck's words and numbers.

use marsilea_io::text::quoted;

use super::keywords::{advice, port_word_takes_value};
use super::notes::{Dialect, MAX_WARNINGS, Notes};
use crate::hydro::formula::{Formula, Scope};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(super) struct Word {
    /// In lower case.
    pub text: String,
    pub line: usize,
    /// Whether its line ends after it, and is not continued.
    pub ends_line: bool,
    /// Whether a comma and a digit follow at once, as in `2,5`.
    decimal_comma: bool,
}

pub(super) fn is_separator(character: char) -> bool {
    matches!(character, '=' | ',') || !character.is_ascii_graphic()
}

pub(super) fn words_of(text: &str, line: usize) -> Vec<Word> {
    let mut words = Vec::new();
    let mut rest = text.trim_start_matches(is_separator);
    while !rest.is_empty() {
        let (word, after) = rest.split_at(rest.find(is_separator).unwrap_or(rest.len()));
        words.push(Word {
            text: word.to_ascii_lowercase(),
            line,
            ends_line: false,
            decimal_comma: matches!(after.as_bytes(), [b',', b'0'..=b'9', ..]),
        });
        rest = after.trim_start_matches(is_separator);
    }
    words
}

/// As `words_of`, but text in double quotes is one word, which keeps them.
pub(super) fn words_and_formulas_of(text: &str, line: usize) -> Vec<Word> {
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find('"') {
        let end = rest[start + 1..]
            .find('"')
            .map_or(rest.len(), |length| start + length + 2);
        words.extend(words_of(&rest[..start], line));
        words.push(Word {
            text: rest[start..end].to_ascii_lowercase(),
            line,
            ends_line: false,
            decimal_comma: false,
        });
        rest = &rest[end..];
    }
    words.extend(words_of(rest, line));
    words
}

/// Reads words in order.
pub(super) struct Cursor<'a, 'n> {
    words: &'a [Word],
    taken: usize,
    unknown: usize,
    pub notes: &'a mut Notes<'n>,
}

impl<'a, 'n> Cursor<'a, 'n> {
    pub fn new(words: &'a [Word], notes: &'a mut Notes<'n>) -> Self {
        Self {
            words,
            taken: 0,
            unknown: 0,
            notes,
        }
    }

    pub fn take(&mut self) -> Option<&'a Word> {
        let word = self.words.get(self.taken)?;
        self.taken += 1;
        Some(word)
    }

    /// The next word, unless the line has ended.
    pub fn take_in_line(&mut self) -> Option<&'a Word> {
        let previous = self.words[..self.taken].last()?;
        (!previous.ends_line).then(|| self.take())?
    }

    /// The word after a key, which may be on the next line.
    pub fn value(&mut self, key: &Word) -> Result<&'a Word> {
        let cause = match self.take() {
            None => "has no value",
            Some(word) if word.decimal_comma => {
                "has a comma in its value; write a decimal point, and no thousands separator"
            }
            Some(word) => return Ok(word),
        };
        Err(self.refuse(key, cause))
    }

    pub fn real(&mut self, key: &Word, sign: Sign) -> Result<f64> {
        let text = &self.value(key)?.text;
        let need = match (real(text), sign) {
            (None, _) => "a finite number",
            (Some(value), Sign::Positive) if value <= 0.0 => "greater than 0",
            (Some(value), Sign::NotNegative) if value < 0.0 => "0 or more",
            (Some(value), _) => return Ok(value),
        };
        Err(self.refuse(key, &format!("must be {need}, not `{text}`")))
    }

    /// The value of a key, if it is in double quotes.
    pub fn take_formula(&mut self, key: &Word, scope: Scope) -> Result<Option<Formula>> {
        let next = self
            .words
            .get(self.taken)
            .filter(|_| self.notes.dialect == Dialect::Marsilea);
        let Some((line, text)) = next.and_then(|it| Some((it.line, it.text.strip_prefix('"')?)))
        else {
            return Ok(None);
        };
        self.taken += 1;
        let unclosed = "it has no closing `\"` before the end of its line, or a comment";
        let formula = (text.strip_suffix('"').ok_or_else(|| unclosed.to_owned()))
            .and_then(|text| Formula::parse(text, line, scope));
        (formula.map(Some))
            .map_err(|cause| self.refuse(key, &format!("has a bad formula: {cause}")))
    }

    /// As `real`, for a key that could have had a formula.
    pub fn real_for_formula(&mut self, key: &Word, sign: Sign) -> Result<f64> {
        let next = self
            .words
            .get(self.taken)
            .filter(|_| self.notes.dialect == Dialect::Marsilea);
        let is_formula = |text: &str| {
            let parses = Formula::parse(text, 0, Scope::Position).is_ok();
            real(text).is_none() && (parses || text.contains(['(', '\'']))
        };
        let Some(word) = next.filter(|word| is_formula(&word.text)) else {
            return self.real(key, sign);
        };
        let text = quoted(&word.text);
        let cause = format!("must be a finite number, not {text}; put a formula in double quotes");
        Err(self.refuse(key, &cause))
    }

    /// A number, or a formula of numbers such as `5/3`, which needs no quotes.
    pub fn constant(&mut self, key: &Word) -> Result<f64> {
        let (text, formula) = match self.take_formula(key, Scope::Constant)? {
            Some(formula) => (formula.text.clone(), Some(formula)),
            None => {
                let text = &self.value(key)?.text;
                (
                    text.clone(),
                    Formula::parse(text, key.line, Scope::Constant).ok(),
                )
            }
        };
        let value = formula
            .and_then(|it| it.constant())
            .filter(|it| it.is_finite());
        value.ok_or_else(|| {
            self.refuse(
                key,
                &format!("must be a finite number, not {}", quoted(&text)),
            )
        })
    }

    /// The index of a key's value among `names`.
    pub fn choice(&mut self, key: &Word, names: &[&str]) -> Result<usize> {
        let text = &self.value(key)?.text;
        names.iter().position(|name| name == text).ok_or_else(|| {
            let (others, last) = names.split_at(names.len() - 1);
            let names = format!("`{}` or `{}`", others.join("`, `"), last[0]);
            self.refuse(key, &format!("must be {names}, not {}", quoted(text)))
        })
    }

    /// A word that stands alone, or has 1 or 0 after it.
    pub fn flag(&mut self, key: &Word) -> Result<bool> {
        let next = self.words.get(self.taken).filter(|_| !key.ends_line);
        let is_value = |text: &str| {
            real(text).is_some() || ["true", "false", "yes", "no", "on", "off"].contains(&text)
        };
        match next.is_some_and(|word| is_value(&word.text)) {
            true => Ok(self.choice(key, &["1", "0"])? == 0),
            false => Ok(true),
        }
    }

    pub fn integer(&mut self, key: &Word, least: u64, most: u64) -> Result<u64> {
        let text = &self.value(key)?.text;
        let value = text.parse().ok();
        value.filter(|n| (least..=most).contains(n)).ok_or_else(|| {
            let range = match most {
                u64::MAX => format!("of {least} or more"),
                _ => format!("from {least} to {most}"),
            };
            self.refuse(key, &format!("must be an integer {range}, not `{text}`"))
        })
    }

    pub fn refuse(&self, key: &Word, cause: &str) -> Error {
        self.notes
            .error(key.line, format!("`{}` {cause}", key.text))
    }

    /// The next word of the line, if it is a number.
    pub fn take_number(&mut self, key: &Word) -> Option<f64> {
        let next = self.words.get(self.taken).filter(|_| !key.ends_line)?;
        real(&next.text).inspect(|_| self.taken += 1)
    }

    /// Skips another port's word, with its value. Any other word that is none of `known` is
    /// refused, or where CloverLeaf is followed, skipped with a warning.
    pub fn skip_unknown(&mut self, word: &Word, known: &[&str], place: &str) -> Result<()> {
        if let Some(takes_value) = port_word_takes_value(&word.text) {
            let next = self.words.get(self.taken).filter(|_| !word.ends_line);
            let is_value = |next: &Word| {
                !known.contains(&&*next.text) && port_word_takes_value(&next.text).is_none()
            };
            if self.take_number(word).is_none() && takes_value && next.is_some_and(is_value) {
                self.taken += 1;
            }
            return Ok(());
        }
        if self.notes.dialect == Dialect::Marsilea {
            let (name, advice) = (quoted(&word.text), advice(&word.text, known));
            return Err((self.notes).error(word.line, format!("{name} is not {place}{advice}")));
        }
        self.take_number(word);
        // A `#` has had its own warning.
        if word.text == "#" {
            return Ok(());
        }
        self.unknown += 1;
        // A guess is slow, and the later warnings are only counted.
        let text = (self.unknown <= MAX_WARNINGS).then(|| {
            let advice = advice(&word.text, known);
            format!("`{}` is not {place}, and is skipped{advice}", word.text)
        });
        self.notes.warn(word.line, text.unwrap_or_default());
        Ok(())
    }
}

/// The values that a real may take.
#[derive(Clone, Copy)]
pub(super) enum Sign {
    Any,
    NotNegative,
    Positive,
}

pub(crate) fn real(text: &str) -> Option<f64> {
    let value: f64 = text.replace('d', "e").parse().ok()?;
    value.is_finite().then_some(value)
}
