//! The built-ins for digits and automata, on unknowns.

use super::Run;
use crate::game::Result;
use crate::lang::ir::{BinaryOp, Numeral};
use crate::lang::{Span, Value, ops};
use crate::symbolic::integer::Int;
use crate::symbolic::pieces::Pieces;
use crate::symbolic::symbol::{Symbol, beyond};

/// Digits are counted from the end, and sums of them told apart, only so far.
const FURTHEST_DIGIT: i64 = 8;
const LARGEST_TOTAL: i64 = 64;

impl Run<'_> {
    pub(super) fn numeral(
        &mut self,
        numeral: Numeral,
        args: &[Symbol],
        span: Span,
    ) -> Result<Symbol> {
        let name =
            args[1].known().ok_or_else(|| beyond("a system that depends on the position"))?;
        let system = ops::digits::system(name, self.budget)?;
        if let (Numeral::Value, Symbol::List(digits)) = (numeral, &args[0]) {
            let mut unit = vec![1];
            return digits.iter().rev().try_fold(Symbol::from(0), |sum, digit| {
                let term = self.int(digit)?.times(&system.value(&unit)?);
                unit.push(0);
                Ok(self.int(&sum)?.plus(&term).into())
            });
        }
        self.logic.use_system(&system)?;
        Ok(match (numeral, &args[0]) {
            (Numeral::Digits, n) => Symbol::Digits(self.natural(n, span)?, true),
            (Numeral::Value, Symbol::Digits(n, _)) => Int::from(n.clone()).into(),
            (Numeral::LowestTerm, n) => {
                // Whether the term has come, and whether any digit has that is not 0.
                let step = |&(is_past, has_any): &(bool, bool), digits: &[i64]| match digits {
                    [0, 0] => Some((is_past, has_any)),
                    [digit, term @ (0 | 1)] if *digit > 0 && !is_past => Some((*term == 1, true)),
                    _ => None,
                };
                let n = self.natural(n, span)?;
                Int::from(Pieces::transduced(&[&n], (false, false), step, |it| it.0 == it.1)).into()
            }
            (Numeral::Automaton, Symbol::Known(states)) => {
                let table = ops::digits::table(states, args.len() - 2, self.budget)?;
                let numbers = args[2..].iter().map(|n| self.natural(n, span));
                let numbers = numbers.collect::<Result<Vec<_>>>()?;
                let outputs: std::collections::BTreeSet<_> =
                    table.0.iter().map(|it| it.0).collect();
                let (numbers, output) = (Vec::from_iter(&numbers), |&at: &usize| table.0[at].0);
                let step = |&at: &usize, digits: &[i64]| table.step(at, digits);
                Int::from(Pieces::read(&numbers, 0, step, output, outputs)).into()
            }
            _ => return Err(beyond("these digits")),
        })
    }

    fn natural(&mut self, n: &Symbol, span: Span) -> Result<Pieces> {
        let n = self.int(n)?;
        self.fault(span, &n.is_negative())?;
        n.pieces().cloned()
    }

    /// `digits + [d]`, and the remainder of a sum of digits.
    pub(super) fn on_digits(&self, op: BinaryOp, a: &Symbol, b: &Symbol) -> Result<Option<Symbol>> {
        Ok(Some(match (op, a, b.known()) {
            (BinaryOp::Add, Symbol::Digits(n, _), Some(Value::List(more))) => {
                if more.len() as i64 > FURTHEST_DIGIT {
                    return Err(beyond("so many digits"));
                }
                let mut longer = n.clone();
                for digit in more.iter() {
                    // The result is one digit ahead.
                    let step = |&ahead: &i64, at: &[i64]| (at[0] == ahead).then_some(at[1]);
                    longer = Pieces::transduced(&[&longer], 0, step, |&it| Value::Int(it) == digit);
                }
                Symbol::Digits(longer, false)
            }
            (
                BinaryOp::Mod,
                Symbol::DigitSum(n),
                Some(&Value::Int(modulus @ 1..=LARGEST_TOTAL)),
            ) => total(n, modulus, |sum| sum % modulus),
            (BinaryOp::And, Symbol::DigitSum(n), Some(Value::Int(1))) => total(n, 2, |sum| sum % 2),
            _ => return Ok(None),
        }))
    }

    /// `digits[index]`, counted from the end.
    pub(super) fn digit(&mut self, n: &Pieces, index: &Symbol, span: Span) -> Result<Symbol> {
        let back = from_end(index.known())?;
        let fewer = Int::from(without_last(n, back - 1));
        self.fault(span, &!fewer.is_true())?;
        let radix = self.logic.arithmetic().map_or(0, |it| it.automata.radix() as i64);
        let latest = |_: &i64, digits: &[i64]| Some(digits[0]);
        Ok(Int::from(Pieces::read(&[fewer.pieces()?], 0, latest, |&it| it, 0..radix)).into())
    }
}

/// `digits[:-count]`.
pub(super) fn sliced(n: &Pieces, bounds: &[Option<Value>; 3]) -> Result<Symbol> {
    let [None, stop, None] = bounds else { return Err(beyond("this slice of digits")) };
    Ok(Symbol::Digits(without_last(n, from_end(stop.as_ref())?), false))
}

/// A sum of digits, as far as a comparison with the other operand can tell it.
pub(super) fn comparable(n: &Symbol, other: &Symbol) -> Symbol {
    match (n, other.known()) {
        (Symbol::DigitSum(n), Some(&Value::Int(top @ 0..=LARGEST_TOTAL))) => {
            total(n, top + 2, |sum| sum.min(top + 1))
        }
        _ => n.clone(),
    }
}

fn from_end(index: Option<&Value>) -> Result<i64> {
    let back = index.and_then(Value::as_i64).and_then(i64::checked_neg);
    let back = back.filter(|back| (1..=FURTHEST_DIGIT).contains(back));
    back.ok_or_else(|| beyond("a digit that is not one of the last few"))
}

fn without_last(n: &Pieces, count: i64) -> Pieces {
    let step = |&behind: &i64, at: &[i64]| (at[1] == behind).then_some(at[0]);
    (0..count).fold(n.clone(), |n, _| Pieces::transduced(&[&n], 0, step, |_| true))
}

/// The sum of the digits, kept below `limit` by a reduction that can be made at each digit.
fn total(n: &Pieces, limit: i64, reduce: impl Fn(i64) -> i64) -> Symbol {
    let step = |sum: &i64, digits: &[i64]| Some(reduce(sum + digits[0]));
    Int::from(Pieces::read(&[n], 0, step, |&sum| sum, 0..limit)).into()
}
