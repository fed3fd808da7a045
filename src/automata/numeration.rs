//! Numeration systems: a number is written greedily as a sum of the terms of a recurrence.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::game::{Error, ErrorKind, Result};

/// Writing a number takes every term below it, and so memory by the square of its length.
const MOST_BITS: u64 = 4096;
/// The most first terms, and the longest period.
const LONGEST: usize = 24;
const LARGEST_NUMBER: i64 = 1 << 31;

const NAMED: [(&str, &str); 3] = [
    ("fibonacci", "recurrence(1, 2; 1, 1)"),
    ("pell", "recurrence(1, 2; 2, 1)"),
    ("tribonacci", "recurrence(1, 2, 4; 1, 1, 1)"),
];

/// The terms start at 1, and rise for ever.
#[derive(Clone, Debug)]
pub(crate) struct Numeration {
    name: String,
    first: Vec<i64>,
    /// Each later term `n` is the sum of `rules[n % period][lag - 1]` times term `n - lag`.
    rules: Vec<Vec<i64>>,
    /// Those that fit in a word, and the first that does not.
    terms: Vec<u128>,
}

impl PartialEq for Numeration {
    fn eq(&self, other: &Self) -> bool {
        self.first == other.first && self.rules == other.rules
    }
}

fn mistake(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Rules, message)
}

impl Numeration {
    pub fn base(base: i64) -> Result<Self> {
        if !(2..=LARGEST_NUMBER).contains(&base) {
            return Err(mistake("a base must be from 2 to 2**31"));
        }
        Self::new(base.to_string(), vec![1], vec![vec![base]])
    }

    /// A base, a name, `recurrence(first terms; coefficients)` or `ostrowski(start; period)`.
    pub fn parse(text: &str) -> Result<Self> {
        let name = text.trim();
        if let Ok(base) = name.parse::<BigInt>() {
            return Self::base(base.to_i64().unwrap_or(0));
        }
        let spelt = NAMED.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map_or(name, |it| it.1);
        let name = NAMED.iter().find(|it| it.1 == name).map_or(name, |it| it.0);
        let numbers = |list: &str| -> Option<Vec<i64>> {
            let words = list.split([',', ' ']).filter(|word| !word.is_empty());
            words.map(|word| word.parse().ok()).collect()
        };
        let parts = spelt.strip_suffix(')').and_then(|rest| {
            let (kind, lists) = rest.split_once('(')?;
            let (before, after) = lists.split_once(';').unwrap_or(("", lists));
            Some((kind.trim(), numbers(before)?, numbers(after)?))
        });
        let is_modest = |list: &[i64]| {
            list.len() <= LONGEST && list.iter().all(|n| n.unsigned_abs() <= LARGEST_NUMBER as u64)
        };
        match parts {
            Some((_, before, after)) if !is_modest(&before) || !is_modest(&after) => Err(mistake(
                format!("a system's lists have at most {LONGEST} numbers, none above 2**31"),
            )),
            Some(("recurrence", first, rule)) => Self::new(name.into(), first, vec![rule]),
            Some(("ostrowski", start, period)) => Self::ostrowski(name, &start, &period),
            _ => Err(mistake(format!("`{name:.60}` is not a numeration system")).help(
                "give a base, \"fibonacci\", \"pell\", \"tribonacci\", \
                 \"recurrence(1, 3; 2, 1)\" or \"ostrowski(2; 1, 3)\"",
            )),
        }
    }

    /// The denominators of the convergents of [0; start, period, period, …].
    fn ostrowski(name: &str, start: &[i64], period: &[i64]) -> Result<Self> {
        if period.is_empty() || start.iter().chain(period).any(|&quotient| quotient < 1) {
            return Err(mistake("a continued fraction needs a period, and positive quotients"));
        }
        // Counted from 1, as in the literature.
        let quotient = |n: usize| match start.get(n - 1) {
            Some(&early) => early,
            None => period[(n - 1 - start.len()) % period.len()],
        };
        // With a first quotient of 1, the first two denominators are both 1.
        let dropped = usize::from(quotient(1) == 1);
        let mut first = vec![1, quotient(1)];
        for n in 2..=start.len().max(1 + dropped) {
            let term = quotient(n) * first[n - 1] + first[n - 2];
            if term > LARGEST_NUMBER {
                return Err(mistake("the start of this continued fraction is too large"));
            }
            first.push(term);
        }
        let late = LONGEST * period.len() + dropped;
        let rules = (0..period.len()).map(|n| vec![quotient(n + late + period.len()), 1]);
        Self::new(name.into(), first.split_off(dropped), rules.collect())
    }

    fn new(name: String, first: Vec<i64>, rules: Vec<Vec<i64>>) -> Result<Self> {
        if first.first() != Some(&1) || rules.iter().any(|rule| rule.len() > first.len()) {
            return Err(mistake("a recurrence starts at 1, with a term for each coefficient"));
        }
        let mut system = Self { name, first, rules, terms: Vec::new() };
        // Under either condition, terms that rise for so long never stop rising.
        let grows = |rule: &Vec<i64>| {
            let mut sums = (1..=rule.len()).map(|len| rule[..len].iter().sum::<i64>());
            rule.iter().sum::<i64>() >= 2
                && (rule.iter().all(|&times| times >= 0) || sums.all(|sum| sum >= 1))
        };
        let early: Vec<_> = system.all_terms().take(2 * system.first.len() + 2).collect();
        if !system.rules.iter().all(grows) || !early.is_sorted_by(|a, b| a < b) {
            return Err(mistake("the terms of this recurrence are not sure to rise for ever"));
        }
        let terms = system.terms_past(&u64::MAX.into())?;
        system.terms = terms.iter().map(|term| term.to_u128().unwrap_or(u128::MAX)).collect();
        Ok(system)
    }

    /// As the rule language writes it.
    pub fn source(&self) -> String {
        if self.is_base() { self.rules[0][0].to_string() } else { format!("{:?}", self.name) }
    }

    /// As a sentence names it.
    pub fn in_words(&self) -> String {
        match self.is_base() {
            true => format!("base {}", self.rules[0][0]),
            false => format!("the system {}", self.source()),
        }
    }

    pub fn is_base(&self) -> bool {
        self.first.len() == 1
    }

    pub fn is_binary(&self) -> bool {
        self.rules == [[2]] && self.is_base()
    }

    /// Automata read words whose length is a multiple of this, so that they know each digit's rule.
    pub fn period(&self) -> usize {
        self.rules.len()
    }

    pub(super) fn first_terms(&self) -> &[i64] {
        &self.first
    }

    /// The coefficients that give term `n`, from the nearest earlier term on.
    pub(super) fn rule(&self, n: usize) -> &[i64] {
        &self.rules[n % self.period()]
    }

    /// No digit is above this.
    pub(super) fn digit_bound(&self) -> i64 {
        let early = self.first.windows(2).map(|pair| (pair[1] - 1) / pair[0]);
        let late = self.rules.iter().map(|rule| rule.iter().filter(|n| **n > 0).sum::<i64>() - 1);
        early.chain(late).max().unwrap_or(1)
    }

    /// Those that fit in 64 bits, and one more.
    pub fn terms(&self) -> &[u128] {
        &self.terms
    }

    fn all_terms(&self) -> impl Iterator<Item = BigInt> {
        let mut latest = std::collections::VecDeque::<BigInt>::new();
        (0..).map(move |n| {
            let term = match self.first.get(n) {
                Some(&given) => given.into(),
                None => latest.iter().zip(self.rule(n)).map(|(term, times)| term * times).sum(),
            };
            latest.truncate(self.first.len());
            latest.push_front(term);
            latest[0].clone()
        })
    }

    /// Up to the first that is above `n`.
    fn terms_past(&self, n: &BigInt) -> Result<Vec<BigInt>> {
        if n.bits() > MOST_BITS {
            return Err(too_long());
        }
        let mut terms = Vec::new();
        for term in self.all_terms() {
            let is_past = term > *n;
            terms.push(term);
            if is_past {
                break;
            }
        }
        Ok(terms)
    }

    /// The highest first. Zero has none.
    pub fn digits_of_word(&self, n: u64) -> Vec<i64> {
        let len = self.terms.partition_point(|&term| term <= n.into());
        let mut rest = n;
        let digit = |&term: &u128| {
            let times = if rest < term as u64 { 0 } else { rest / term as u64 };
            rest -= times * term as u64;
            times as i64
        };
        self.terms[..len].iter().rev().map(digit).collect()
    }

    /// The same for any natural number.
    pub fn digits(&self, n: &BigInt) -> Result<Vec<i64>> {
        if n.is_negative() {
            return Err(mistake("a negative number has no digits"));
        } else if let Some(word) = n.to_u64() {
            return Ok(self.digits_of_word(word));
        }
        let mut rest = n.clone();
        let digit = |term: &BigInt| {
            let times = &rest / term;
            rest -= &times * term;
            times.to_i64().unwrap_or_default()
        };
        Ok(self.terms_past(n)?.iter().rev().skip(1).map(digit).collect())
    }

    /// The sum of the terms, each times its digit. The digits need not be the greedy ones.
    pub fn value(&self, digits: &[i64]) -> Result<BigInt> {
        let digits = &digits[digits.iter().take_while(|&&digit| digit == 0).count()..];
        let add = |sum: i128, (&digit, &term): (&i64, &u128)| {
            sum.checked_add(i128::from(digit).checked_mul(term as i128)?)
        };
        if digits.len() < self.terms.len()
            && let Some(sum) = digits.iter().rev().zip(&self.terms).try_fold(0, add)
        {
            return Ok(sum.into());
        }
        let mut sum = BigInt::zero();
        for (digit, term) in digits.iter().rev().zip(self.all_terms()) {
            if term.bits() > MOST_BITS {
                return Err(too_long());
            }
            sum += term * digit;
        }
        Ok(sum)
    }
}

fn too_long() -> Error {
    Error::new(ErrorKind::Limit, format!("digits are for numbers of up to {MOST_BITS} bits"))
}
