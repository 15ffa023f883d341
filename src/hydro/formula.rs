//! A formula of position, such as `1 + 0.2*sin(2*pi*x)`. `docs/gas-physics.md` has the grammar.

use std::f64::consts::PI;

use marsilea_io::text::{nearest, quoted};

use super::deck::real;

/// Both keep the recursion of reading and of evaluating short.
const MAX_LENGTH: usize = 1000;
const MAX_DEPTH: usize = 64;

/// What a formula's names stand for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Point {
    pub at: [f64; 2],
    pub spacing: [f64; 2],
    pub gamma: f64,
    pub time: f64,
}

/// What a formula may depend on. Each allows the names of those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Scope {
    Constant,
    Position,
    Time,
}

type Name = fn(&Point) -> f64;
type Function = fn([f64; 3]) -> f64;

const NAMES: [(&str, Scope, Name); 11] = [
    ("pi", Scope::Constant, |_| PI),
    ("x", Scope::Position, |it| it.at[0]),
    ("y", Scope::Position, |it| it.at[1]),
    ("r", Scope::Position, |it| it.at[0].hypot(it.at[1])),
    ("theta", Scope::Position, |it| it.at[1].atan2(it.at[0])),
    ("dx", Scope::Position, |it| it.spacing[0]),
    ("dy", Scope::Position, |it| it.spacing[1]),
    ("gamma", Scope::Position, |it| it.gamma),
    ("noise", Scope::Position, |it| noise(it.at)),
    ("t", Scope::Time, |it| it.time),
    ("unknown", Scope::Time, |_| f64::NAN),
];

/// Each with the number of its arguments.
const FUNCTIONS: [(&str, usize, Function); 14] = [
    ("sin", 1, |[a, ..]| a.sin()),
    ("cos", 1, |[a, ..]| a.cos()),
    ("tan", 1, |[a, ..]| a.tan()),
    ("tanh", 1, |[a, ..]| a.tanh()),
    ("exp", 1, |[a, ..]| a.exp()),
    ("log", 1, |[a, ..]| a.ln()),
    ("sqrt", 1, |[a, ..]| a.sqrt()),
    ("abs", 1, |[a, ..]| a.abs()),
    ("floor", 1, |[a, ..]| a.floor()),
    ("atan2", 2, |[a, b, _]| a.atan2(b)),
    ("hypot", 2, |[a, b, _]| a.hypot(b)),
    ("min", 2, |[a, b, _]| a.min(b)),
    ("max", 2, |[a, b, _]| a.max(b)),
    ("if", 3, |[test, a, b]| if test != 0.0 { a } else { b }),
];

/// The operators that group from the left, each with how tightly it binds.
const OPERATORS: [(&str, u8, Function); 10] = [
    ("or", 0, |[a, b, _]| (a != 0.0 || b != 0.0).into()),
    ("and", 1, |[a, b, _]| (a != 0.0 && b != 0.0).into()),
    ("<", COMPARISON, |[a, b, _]| (a < b).into()),
    ("<=", COMPARISON, |[a, b, _]| (a <= b).into()),
    (">", COMPARISON, |[a, b, _]| (a > b).into()),
    (">=", COMPARISON, |[a, b, _]| (a >= b).into()),
    ("+", 3, |[a, b, _]| a + b),
    ("-", 3, |[a, b, _]| a - b),
    ("*", 4, |[a, b, _]| a * b),
    ("/", 4, |[a, b, _]| a / b),
];
const COMPARISON: u8 = 2;

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// Without its quotes.
    pub text: String,
    /// Of the deck.
    pub line: usize,
    root: Term,
}

#[derive(Clone, Debug)]
enum Term {
    Number(f64),
    Name(Name),
    Call(Function, Vec<Term>),
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Formula {
    /// `text` is in lower case. An error is the cause alone.
    pub fn parse(text: &str, line: usize, scope: Scope) -> Result<Self, String> {
        if text.len() > MAX_LENGTH {
            return Err(format!("it is over {MAX_LENGTH} characters long"));
        }
        let mut parser = Parser {
            rest: text,
            scope,
            depth: 0,
        };
        let root = parser.expression(0)?;
        if !parser.peek().is_empty() {
            return Err(parser.expected("an operator, such as `*`,"));
        }
        let text = text.to_owned();
        Ok(Self { text, line, root })
    }

    pub fn number(value: f64, line: usize) -> Self {
        let (text, root) = (format!("{value:?}"), Term::Number(value));
        Self { text, line, root }
    }

    /// Its value, if it uses no name but `pi`.
    pub fn constant(&self) -> Option<f64> {
        self.root.constant()
    }

    pub fn at(&self, point: &Point) -> f64 {
        self.root.at(point)
    }
}

impl Term {
    /// A call on numbers is worked out at once.
    fn call(function: Function, arguments: Vec<Self>) -> Self {
        let is_constant = arguments.iter().all(|each| each.constant().is_some());
        match Self::Call(function, arguments) {
            call if is_constant => Self::Number(call.at(&Point::default())),
            call => call,
        }
    }

    fn constant(&self) -> Option<f64> {
        match *self {
            Self::Number(value) => Some(value),
            _ => None,
        }
    }

    fn at(&self, point: &Point) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::Name(name) => name(point),
            Self::Call(function, arguments) => {
                let mut values = [0.0; 3];
                for (value, argument) in values.iter_mut().zip(arguments) {
                    *value = argument.at(point);
                }
                function(values)
            }
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    scope: Scope,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// The next number, name or symbol. It is empty at the end.
    fn peek(&self) -> &'a str {
        let rest = self.rest.trim_start();
        let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "._".contains(letter);
        let word_from = |start: usize| {
            let length = rest[start..].find(|letter| !is_in_word(letter));
            length.map_or(rest, |length| &rest[..start + length])
        };
        let word = word_from(0);
        if word.is_empty() {
            let pair = ["<=", ">=", "**"]
                .into_iter()
                .find(|&it| rest.starts_with(it));
            return pair.unwrap_or(&rest[..rest.chars().next().map_or(0, char::len_utf8)]);
        }
        let awaits_exponent = is_number(word) && word.ends_with(['e', 'd']);
        match awaits_exponent && rest[word.len()..].starts_with(['+', '-']) {
            true => word_from(word.len() + 1),
            false => word,
        }
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest.trim_start()[token.len()..];
        token
    }

    fn takes(&mut self, token: &str) -> bool {
        self.peek() == token && !self.take().is_empty()
    }

    fn expected(&self, what: &str) -> String {
        match self.peek() {
            "" => format!("{what} is missing at its end"),
            token => format!("{what} is expected before {}", quoted(token)),
        }
    }

    /// As far as the operators bind at least as tightly as `loosest`.
    fn expression(&mut self, loosest: u8) -> Result<Term, String> {
        let (mut term, mut previous) = (self.signed()?, None);
        while let Some(&(_, binding, function)) = (OPERATORS.iter())
            .find(|&&(symbol, binding, _)| binding >= loosest && symbol == self.peek())
        {
            if binding == COMPARISON && previous == Some(COMPARISON) {
                return Err("comparisons cannot be chained; join them with `and`".to_owned());
            }
            self.take();
            term = Term::call(function, vec![term, self.expression(binding + 1)?]);
            previous = Some(binding);
        }
        Ok(term)
    }

    /// A power binds more tightly than a sign, so `-x^2` is never positive.
    fn signed(&mut self) -> Result<Term, String> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
        let term = if self.takes("-") {
            Term::call(|[a, ..]| -a, vec![self.signed()?])
        } else if self.takes("+") {
            self.signed()?
        } else {
            let base = self.operand()?;
            match self.takes("^") || self.takes("**") {
                true => Term::call(|[a, b, _]| a.powf(b), vec![base, self.signed()?]),
                false => base,
            }
        };
        self.depth -= 1;
        Ok(term)
    }

    fn operand(&mut self) -> Result<Term, String> {
        if self.takes("(") {
            let term = self.expression(0)?;
            return self.close().map(|()| term);
        }
        if is_number(self.peek()) {
            let word = self.take();
            let value = real(word).ok_or_else(|| format!("{} is not a number", quoted(word)));
            return value.map(Term::Number);
        }
        if !self
            .peek()
            .starts_with(|first: char| first.is_ascii_alphabetic())
        {
            return Err(self.expected("a value"));
        }
        let word = self.take();
        if let Some(&(_, count, function)) = FUNCTIONS.iter().find(|(name, ..)| *name == word) {
            return Ok(Term::call(function, self.arguments(word, count)?));
        }
        match NAMES.iter().find(|(name, ..)| *name == word) {
            Some((_, Scope::Constant, name)) => Ok(Term::Number(name(&Point::default()))),
            Some(&(_, scope, name)) if scope <= self.scope => Ok(Term::Name(name)),
            Some(_) => Err(format!("`{word}` has no value here")),
            None => {
                let known = NAMES.iter().map(|it| it.0).chain(FUNCTIONS.map(|it| it.0));
                let guess = nearest(word, known).map(|guess| format!("; is it `{guess}`?"));
                let advice = guess.unwrap_or_default();
                Err(format!("{} is not a known name{advice}", quoted(word)))
            }
        }
    }

    fn arguments(&mut self, function: &str, count: usize) -> Result<Vec<Term>, String> {
        if !self.takes("(") {
            return Err(self.expected("`(`"));
        }
        let mut arguments = vec![self.expression(0)?];
        while self.takes(",") {
            arguments.push(self.expression(0)?);
        }
        self.close()?;
        match arguments.len() {
            given if given == count => Ok(arguments),
            given => Err(format!(
                "`{function}` takes {count} in its brackets, not {given}"
            )),
        }
    }

    fn close(&mut self) -> Result<(), String> {
        self.takes(")")
            .then_some(())
            .ok_or_else(|| self.expected("`)`"))
    }
}

fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit() || first == '.')
}

/// From -1 to 1, and a function of the position alone, so that every slab and every run agree.
fn noise(at: [f64; 2]) -> f64 {
    // SplitMix64's mixing function.
    let mix = |bits: u64| {
        let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    };
    (mix(mix(at[0].to_bits()) ^ at[1].to_bits()) >> 11) as f64 / (1u64 << 52) as f64 - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_bind_as_in_mathematics() {
        let point = Point {
            at: [3.0, 4.0],
            ..Point::default()
        };
        for (text, value) in [
            ("1 + 2*x - y/8", 6.5),
            ("8/4/2 - 1 - 1", -1.0),
            ("-x^2 + 2**-1", -8.5),
            ("2^3^2", 512.0),
            ("1e-1*10+2.5d+1-.5", 25.5),
            ("if(x<y and y<=4 or 0, r, 7)", 5.0),
            ("max(cos(pi), -(x))", -1.0),
        ] {
            let formula = Formula::parse(text, 1, Scope::Position).unwrap();
            assert_eq!(formula.at(&point), value, "{text}");
        }
    }

    #[test]
    fn a_bad_formula_gets_its_cause() {
        for (text, cause) in [
            ("", "a value is missing"),
            ("2 x", "an operator, such as `*`, is expected before `x`"),
            ("2x", "`2x` is not a number"),
            ("(1+x", "`)` is missing"),
            ("sqt(x)", "is it `sqrt`?"),
            ("min(x)", "takes 2 in its brackets, not 1"),
            ("0<x<1", "chained"),
            ("t", "no value here"),
            ("1+é", "a value is expected"),
            (&"(".repeat(500), "nested"),
        ] {
            let error = Formula::parse(text, 1, Scope::Position).unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
