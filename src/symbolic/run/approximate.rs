//! Stand-ins for what cannot be followed. Each can take the true value, and others too, so whatever
//! is proved for every value of the stand-ins holds of the rules.

use std::rc::Rc;

use super::Run;
use crate::game::{ErrorKind, Result};
use crate::lang::ir::{BinaryOp, Expr, ExprKind, Place};
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::unknowns::Unknowns;

/// An operand with no more bits than this is followed exactly, a value at a time.
const NARROW: usize = 6;

pub(crate) struct Approximation {
    unknowns: Rc<Unknowns>,
    /// A guard and a body often work out the same thing.
    known: Vec<(BinaryOp, Int, Int, Int)>,
}

fn width(n: &Int) -> usize {
    n.width().unwrap_or(usize::MAX)
}

fn is_narrow(n: &Int) -> bool {
    width(n) <= NARROW || n.as_constant().is_some()
}

impl Approximation {
    pub fn new(unknowns: Rc<Unknowns>) -> Self {
        Self { unknowns, known: Vec::new() }
    }

    /// `None` if the exact result is within reach.
    pub(super) fn binary(&mut self, op: BinaryOp, x: &Int, y: &Int) -> Result<Option<Int>> {
        let mut known = self.known.iter();
        if let Some((.., result)) =
            known.find(|it| it.0 == op && it.1.is_same(x) && it.2.is_same(y))
        {
            return Ok(Some(result.clone()));
        }
        let result = match op {
            BinaryOp::Mul if !is_narrow(x) && !is_narrow(y) => self.product(x, y)?,
            BinaryOp::FloorDiv if !is_narrow(y) => self.quotient(x, y)?,
            BinaryOp::Mod if !is_narrow(y) => self.remainder(x, y)?,
            BinaryOp::Pow if !is_narrow(x) && y.as_constant() == Some(2.into()) => {
                return self.binary(BinaryOp::Mul, x, x);
            }
            _ => return Ok(None),
        };
        self.known.push((op, x.clone(), y.clone(), result.clone()));
        Ok(Some(result))
    }

    /// It has the right sign, and unless it is 0 it is no smaller than either factor.
    fn product(&self, x: &Int, y: &Int) -> Result<Int> {
        let size = self.unknowns.natural(width(x) + width(y))?.max(&x.abs()).max(&y.abs());
        let signed = Int::choose(&(x.is_negative() ^ y.is_negative()), &size.negated(), &size);
        Ok(Int::choose(&(x.is_true() & y.is_true()), &signed, &x.number(0)))
    }

    /// A natural number divided by 2 or more is at least halved.
    fn quotient(&self, x: &Int, y: &Int) -> Result<Int> {
        let any = self.unknowns.signed(width(x) + 1)?;
        let halved = any.abs().min(&x.divided(&2.into()).0);
        let is_usual = !x.is_negative() & x.number(1).is_less(y);
        Ok(Int::choose(&y.equals(&y.number(1)), x, &Int::choose(&is_usual, &halved, &any)))
    }

    fn remainder(&self, x: &Int, y: &Int) -> Result<Int> {
        let any = self.unknowns.signed(width(y))?;
        let below = any.abs().min(&y.minus(&y.number(1)));
        let usual = Int::choose(&x.is_negative(), &below, &below.min(x));
        Ok(Int::choose(&y.is_negative(), &any, &usual))
    }

    /// The square root of a natural number is no greater than it.
    pub(super) fn root(&self, n: &Int) -> Result<Option<Int>> {
        if is_narrow(n) {
            return Ok(None);
        }
        Ok(Some(self.unknowns.natural(width(n))?.min(n)))
    }
}

impl Run<'_> {
    /// The truth of a test in which a call that cannot be followed may go either way. A function
    /// changes no field, so nothing else is lost.
    pub(super) fn approximate_truth(&mut self, expr: &Expr, unknowns: &Unknowns) -> Result<Bit> {
        match &expr.kind {
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let deciding = self.logic.constant(matches!(expr.kind, ExprKind::Or(_)));
                let mut goes_on = self.logic.constant(true);
                for operand in operands {
                    let Some(holds) = self.under(&goes_on, |run| run.truth(operand))? else {
                        break;
                    };
                    goes_on = goes_on & (holds ^ &deciding);
                }
                Ok(goes_on ^ deciding)
            }
            ExprKind::Call(function, args) => {
                let args = self.values(args)?;
                let frame = (self.live.clone(), self.locals.clone(), self.returned.clone());
                let (depth, loops) = (self.depth, self.loops.len());
                match self.call(*function, &args, expr.span).and_then(|it| it.truth(&self.logic)) {
                    Err(error) if error.kind() == ErrorKind::Unsupported => {
                        (self.live, self.locals, self.returned) = frame;
                        self.depth = depth;
                        self.loops.truncate(loops);
                        unknowns.truth()
                    }
                    truth => truth,
                }
            }
            _ => self.value(expr)?.truth(&self.logic),
        }
    }

    /// Whether a move surely stops with an error if it takes an item from this place, and so is no move.
    /// A function might be called by a generator that would have stopped sooner.
    pub(super) fn stops_at_empty(&mut self, place: &Place) -> Result<bool> {
        if self.approximation.is_none() || self.depth > 0 || !place.indices.is_empty() {
            return Ok(false);
        }
        Ok(self.read(place.variable, place.span)?.list().is_ok_and(|items| items.is_empty()))
    }

    pub(super) fn unknowns(&self) -> Option<Rc<Unknowns>> {
        Some(self.approximation.as_ref()?.unknowns.clone())
    }
}
