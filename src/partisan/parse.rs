//! Reads CGSuite's notation, with sums, differences and one comparison.

use std::ops::Range;
use std::sync::Arc;

use num_bigint::BigInt;

use super::{Dyadic, Form, Forms};
use crate::game::{Error, ErrorKind, Location, Result, SourceFile};

pub(super) const DEEPEST: usize = 10_000;
const MOST_DIGITS: usize = 100_000;
/// Each power of up is nested in the next.
const HIGHEST_POWER: u64 = 1_000;

/// An operator, and whether it holds if the difference is confused with 0, less, greater or equal.
const COMPARISONS: [(&str, [bool; 4]); 9] = [
    ("==", [false, false, false, true]),
    ("!=", [true, true, true, false]),
    ("<=", [false, true, false, true]),
    (">=", [false, false, true, true]),
    ("<>", [true, false, false, false]),
    ("<|", [true, true, false, false]),
    ("|>", [true, false, true, false]),
    ("<", [false, true, false, false]),
    (">", [false, false, true, false]),
];

/// Signs as books print them, and what they stand for.
const SIGNS: [(&str, &str); 9] = [
    ("↑", "^"),
    ("↓", "v"),
    ("∗", "*"),
    ("−", "-"),
    ("±", "+-"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("‖", "||"),
];

/// How the two sides of a comparison stand.
pub(crate) struct Comparison {
    pub holds: bool,
    /// `<`, `>`, `==`, or `<>` if they are confused.
    pub relation: &'static str,
}

/// The value of an expression. That of a comparison is the difference of its sides.
pub(crate) fn parse(forms: &mut Forms, text: &str) -> Result<(Form, Option<Comparison>)> {
    let text =
        SIGNS.iter().fold(text.trim().to_owned(), |text, (sign, plain)| text.replace(sign, plain));
    let file = Arc::new(SourceFile { name: "<expression>".into(), text });
    let mut parser = Parser { forms, text: &file.text, file: &file, at: 0, depth: 0 };
    let (mut value, mut comparison) = (parser.sum()?, None);
    if let Some((_, truths)) = COMPARISONS.iter().find(|(operator, _)| parser.eat(operator)) {
        let other = parser.sum()?;
        value = parser.forms.subtract(value, other)?;
        let is_at_least = parser.forms.is_at_most(Forms::ZERO, value)?;
        let case = 2 * usize::from(is_at_least)
            + usize::from(parser.forms.is_at_most(value, Forms::ZERO)?);
        comparison =
            Some(Comparison { holds: truths[case], relation: ["<>", "<", ">", "=="][case] });
    }
    match parser.rest() {
        "" => Ok((value, comparison)),
        rest if rest.starts_with('=') => {
            Err(parser.unexpected("the end").help("to compare, write `==`"))
        }
        _ => Err(parser.unexpected("`+`, `-`, a comparison or the end")),
    }
}

/// The same for one that must not be a comparison.
pub(crate) fn parse_value(forms: &mut Forms, text: &str) -> Result<Form> {
    match parse(forms, text)? {
        (form, None) => Ok(form),
        _ => Err(Error::new(ErrorKind::Input, "a value is wanted here, and not a comparison")),
    }
}

struct Parser<'a> {
    forms: &'a mut Forms,
    text: &'a str,
    file: &'a Arc<SourceFile>,
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// What is left, after any spaces.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest();
        self.eat_here(sign)
    }

    /// With no space before it.
    fn eat_here(&mut self, sign: &str) -> bool {
        let is_there = self.text[self.at..].starts_with(sign);
        self.at += if is_there { sign.len() } else { 0 };
        is_there
    }

    fn expect(&mut self, sign: &str) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.unexpected(&format!("`{sign}`"))) }
    }

    fn error(&self, bytes: Range<usize>, message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Input, message).at(Location { file: self.file.clone(), bytes })
    }

    fn unexpected(&mut self, wanted: &str) -> Error {
        let next = self.rest().chars().next();
        let found = next.map_or("the end".into(), |it| format!("`{}`", it.escape_debug()));
        self.error(
            self.at..self.at + next.map_or(0, char::len_utf8),
            format!("expected {wanted}, and found {found}"),
        )
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.forms.tick()?;
        if self.depth == DEEPEST {
            return Err(self.error(self.at..self.at, format!("this is nested over {DEEPEST} deep")));
        }
        self.depth += 1;
        let result = stacker::maybe_grow(64 << 10, 2 << 20, || work(self));
        self.depth -= 1;
        result
    }

    fn sum(&mut self) -> Result<Form> {
        let mut terms = vec![self.term()?];
        while self.rest().starts_with(['+', '-']) {
            let (is_taken, term) = (self.eat("-"), self.term()?);
            terms.push(if is_taken { self.forms.negative(term)? } else { term });
        }
        self.forms.sum(&terms)
    }

    fn term(&mut self) -> Result<Form> {
        self.nested(|parser| {
            if parser.eat("+-") {
                parser.switch()
            } else if parser.eat("+") {
                parser.term()
            } else if parser.eat("-") {
                // In `-1^`, as it is printed, the sign belongs to the number alone.
                if parser.text[parser.at..].starts_with(|c: char| c.is_ascii_digit()) {
                    return parser.atom(true);
                }
                parser.term().and_then(|term| parser.forms.negative(term))
            } else {
                parser.atom(false)
            }
        })
    }

    fn switch(&mut self) -> Result<Form> {
        let left = if self.eat("{") { self.braces(true)? } else { vec![self.term()?] };
        let right =
            left.iter().map(|&option| self.forms.negative(option)).collect::<Result<_>>()?;
        self.forms.canonical(&mut [left, right])
    }

    fn atom(&mut self, is_negative: bool) -> Result<Form> {
        if self.eat("{") {
            return Ok(self.braces(false)?[0]);
        } else if self.eat("(") {
            return self.closed_sum();
        }
        let (start, mut terms) = (self.at, Vec::new());
        if let Some(number) = self.number()? {
            terms.push(self.forms.number(if is_negative { -&number } else { number })?);
        }
        for (name, arrow, is_up) in [("Tiny(", "^", true), ("Miny(", "v", false)] {
            let positive = match () {
                () if self.eat_here(name) => self.tiny()?,
                () if self.eat_here(arrow) => self.ups(arrow)?,
                () => continue,
            };
            terms.push(if is_up { positive } else { self.forms.negative(positive)? });
        }
        if self.eat_here("*") {
            let star = self.count()?.unwrap_or(1);
            terms.push(self.forms.nimber(star)?);
        }
        if self.at == start {
            return Err(self
                .unexpected("a value")
                .help("such as 3/4, *2, ^*, +-1, Tiny(2) or {1|0}"));
        }
        self.forms.sum(&terms)
    }

    fn closed_sum(&mut self) -> Result<Form> {
        let sum = self.sum()?;
        self.expect(")").map(|()| sum)
    }

    fn tiny(&mut self) -> Result<Form> {
        let threat = self.closed_sum().and_then(|size| self.forms.negative(size))?;
        let reply = self.forms.canonical(&mut [vec![Forms::ZERO], vec![threat]])?;
        self.forms.canonical(&mut [vec![Forms::ZERO], vec![reply]])
    }

    /// After one arrow: more of them, a count, a power as in `^<2>`, or a sum of powers as in `^[2]`.
    fn ups(&mut self, arrow: &str) -> Result<Form> {
        let rest = &self.text[self.at..];
        let after_digits =
            rest.get(1..).unwrap_or("").trim_start_matches(|c: char| c.is_ascii_digit());
        let is_power = rest.starts_with('<')
            && after_digits.starts_with('>')
            && after_digits.len() + 1 < rest.len();
        if !(is_power && self.eat_here("<") || self.eat_here("[")) {
            let is_bracketed = self.eat_here("(");
            let mut count = self.count()?.unwrap_or(1);
            if is_bracketed {
                self.expect(")")?;
            }
            while self.eat_here(arrow) {
                count += 1;
            }
            return self.forms.number_up_star(Dyadic::ZERO, count as i64, 0);
        }
        let start = self.at;
        let power = self.count()?.filter(|power| (1..=HIGHEST_POWER).contains(power));
        let power = power.ok_or_else(|| {
            self.error(start..self.at, format!("a power is from 1 to {HIGHEST_POWER}"))
        })?;
        self.expect(if is_power { ">" } else { "]" })?;
        let (star, mut sum) = (self.forms.nimber(1)?, Forms::ZERO);
        for _ in u64::from(is_power)..power {
            sum = self.forms.canonical(&mut [vec![sum], vec![star]])?;
        }
        if !is_power {
            return Ok(sum);
        }
        let reply = self.forms.subtract(star, sum)?;
        self.forms.canonical(&mut [vec![Forms::ZERO], vec![reply]])
    }

    fn digits(&mut self) -> Result<Option<BigInt>> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let len = rest.bytes().take_while(u8::is_ascii_digit).count();
        self.at += len;
        if len > MOST_DIGITS {
            return Err(
                self.error(start..self.at, format!("this number has over {MOST_DIGITS} digits"))
            );
        }
        Ok(rest[..len].parse().ok())
    }

    fn count(&mut self) -> Result<Option<u64>> {
        let start = self.at;
        let fitting = |count: BigInt| u64::try_from(count).ok().filter(|&count| count < 1 << 63);
        self.digits()?
            .map(|it| {
                fitting(it).ok_or_else(|| self.error(start..self.at, "this count is too large"))
            })
            .transpose()
    }

    fn number(&mut self) -> Result<Option<Dyadic>> {
        let start = self.at;
        let Some(numerator) = self.digits()? else { return Ok(None) };
        if self.eat_here(".") {
            return Err(
                self.error(start..self.at, "a number is written as a fraction, such as 3/4")
            );
        } else if !self.text[self.at..].trim_start().starts_with('/') {
            return Ok(Some(Dyadic::new(numerator, 0)));
        }
        self.eat("/");
        self.rest();
        let denominator = self.digits()?.ok_or_else(|| self.unexpected("a denominator"))?;
        let exponent = denominator.trailing_zeros().filter(|zeros| zeros + 1 == denominator.bits());
        let error =
            || self.error(start..self.at, "the denominator of a short game is a power of two");
        Ok(Some(Dyadic::new(numerator, exponent.ok_or_else(error)?)))
    }

    /// After `{`, the one game in the braces. Where a list `is_allowed`, that needs no bar.
    fn braces(&mut self, is_allowed: bool) -> Result<Vec<Form>> {
        // Lists that wait for their right side, each with the bars after it, which grow shorter.
        let mut waiting = Vec::<(Vec<Form>, usize)>::new();
        loop {
            let mut list = Vec::new();
            if !self.rest().starts_with(['|', '}']) && !self.rest().is_empty() {
                list.push(self.sum()?);
                while self.eat(",") {
                    list.push(self.sum()?);
                }
            }
            let bars = self.rest().bytes().take_while(|&byte| byte == b'|').count();
            if bars == 0 && waiting.is_empty() && (!is_allowed || list.is_empty()) {
                return Err(self.unexpected("`|`, and then `}`"));
            }
            while let Some((left, _)) = waiting.pop_if(|(_, earlier)| bars == 0 || *earlier < bars)
            {
                list = vec![self.forms.canonical(&mut [left, list])?];
            }
            if bars == 0 {
                return self.expect("}").map(|()| list);
            } else if waiting.last().is_some_and(|(_, earlier)| *earlier == bars) {
                let error = self.error(self.at..self.at + bars, "these bars are ambiguous");
                return Err(
                    error.help("make the one that divides Left from Right longer, or add braces")
                );
            }
            self.at += bars;
            waiting.push((list, bars));
        }
    }
}
