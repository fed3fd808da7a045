//! Values of the rule language that depend on a position.

use std::rc::Rc;

use num_bigint::BigInt;

use super::integer::Int;
use super::logic::{Bit, Logic};
use super::pieces::Pieces;
use crate::game::{Error, ErrorKind, Result, Worth};
use crate::lang::{List, Value};

/// No longer list is written out.
pub(crate) const LONGEST_LIST: usize = 1 << 14;
/// No wider constant meets an integer that depends on the position.
pub(crate) const WIDEST: u64 = 512;
const INFINITE: u64 = Worth::INFINITE as u64;

#[derive(Clone)]
pub(crate) enum Symbol {
    /// The same in every position.
    Known(Value),
    Int(Int),
    List(Rc<[Symbol]>),
    /// A list that has each item only under a condition.
    Picked(Rc<[(Bit, Symbol)]>),
    Range(Rc<Range>),
    /// The digits of a number, and whether they are known to have no leading zero.
    Digits(Pieces, bool),
    /// Their sum, which has no limit. Only its remainders and small values can be told.
    DigitSum(Pieces),
    /// A list with an item for each of any number of heaps.
    Heaps(Rc<Heaps>),
    /// That number plus a constant.
    Length(i64),
    /// The index of the heap in view plus a constant.
    Place(i64),
}

pub(crate) struct Heaps {
    /// For the heap in view.
    pub item: Symbol,
    /// What a move has appended, each under a condition.
    pub added: Vec<(Bit, Symbol)>,
}

/// The integers from `first`, by `step`, that have not passed `limit`.
pub(crate) struct Range {
    pub first: Int,
    pub limit: Int,
    pub step: BigInt,
}

/// Says that something is not in the fragment of the language that can be reasoned about.
pub(crate) fn beyond(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, format!("the prover cannot follow {what}"))
}

pub(crate) fn varying_length() -> Error {
    beyond("a list whose length depends on the position")
}

impl Range {
    pub fn item(&self, index: usize) -> Int {
        self.first.plus(&self.first.number(&self.step * index))
    }

    /// Whether an integer has not passed the limit.
    pub fn reaches(&self, n: &Int) -> Bit {
        !if self.step > BigInt::ZERO { self.limit.is_less(n) } else { n.is_less(&self.limit) }
    }

    pub fn contains(&self, n: &Int) -> Bit {
        let Self { first, limit, step } = self;
        let (low, high) = if *step > BigInt::ZERO { (first, limit) } else { (limit, first) };
        let inside = n.is_between(low, high);
        if step.bits() == 1 { inside } else { inside & !n.minus(first).divided(step).1.is_true() }
    }
}

impl From<Int> for Symbol {
    fn from(n: Int) -> Self {
        n.as_constant().map_or(Self::Int(n), |n| Self::Known(n.into()))
    }
}

impl From<Bit> for Symbol {
    fn from(truth: Bit) -> Self {
        Int::of_truth(&truth).into()
    }
}

impl From<i64> for Symbol {
    fn from(n: i64) -> Self {
        Self::Known(n.into())
    }
}

impl From<Vec<Symbol>> for Symbol {
    fn from(items: Vec<Symbol>) -> Self {
        match Self::all_known(&items) {
            Some(values) => Self::Known(List::from_values(values).into()),
            None => Self::List(items.into()),
        }
    }
}

impl Symbol {
    pub fn all_known(symbols: &[Self]) -> Option<Vec<Value>> {
        symbols.iter().map(|symbol| symbol.known().cloned()).collect()
    }

    pub fn picked(items: Vec<(Bit, Self)>) -> Self {
        match items.iter().all(|(is_there, _)| is_there.as_constant() == Some(true)) {
            true => items.into_iter().map(|(_, item)| item).collect::<Vec<_>>().into(),
            false => Self::Picked(items.into()),
        }
    }

    pub fn heaps(item: Self) -> Self {
        Self::Heaps(Rc::new(Heaps { item, added: Vec::new() }))
    }

    /// How many times it names the place of a heap.
    pub fn places(&self) -> usize {
        match self {
            Self::List(items) => items.iter().map(Self::places).sum(),
            _ => matches!(self, Self::Place(_)).into(),
        }
    }

    pub fn known(&self) -> Option<&Value> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Known(Value::Int(_) | Value::Big(_)))
    }

    pub fn is_list(&self) -> bool {
        !self.is_int() && !matches!(self, Self::DigitSum(_) | Self::Length(_) | Self::Place(_))
    }

    pub fn int(&self, logic: &Rc<Logic>) -> Result<Int> {
        match self {
            Self::Int(n) => Ok(n.clone()),
            // Rules take it to be above every integer.
            Self::Known(Value::Int(n))
                if n.unsigned_abs() == INFINITE && logic.arithmetic().is_some() =>
            {
                Err(beyond("INFINITE among integers of any size"))
            }
            Self::Known(Value::Int(n)) => Ok(Int::constant(logic, *n)),
            Self::Known(Value::Big(n)) if n.bits() <= WIDEST => {
                Ok(Int::constant(logic, (**n).clone()))
            }
            Self::Known(Value::Big(_)) => Err(beyond("so large an integer")),
            Self::DigitSum(_) => Err(beyond("a sum of digits, except for its remainder")),
            _ => Err(beyond("a list here")),
        }
    }

    /// The items of a list whose length is fixed.
    pub fn list(&self) -> Result<Vec<Self>> {
        match self {
            Self::List(items) => Ok(items.to_vec()),
            Self::Known(Value::List(list)) if list.len() <= LONGEST_LIST => {
                Ok(list.iter().map(Self::Known).collect())
            }
            Self::Known(_) => Err(beyond("so long a list")),
            _ => Err(varying_length()),
        }
    }

    /// The same list, if it is held as a range.
    pub fn range(&self, logic: &Rc<Logic>) -> Option<Rc<Range>> {
        if let Self::Range(range) = self {
            return Some(range.clone());
        }
        let (first, step, len) = self.known()?.as_list()?.as_range()?;
        let step = BigInt::from(if len > 1 { step } else { 1 });
        let limit = Int::constant(logic, first + &step * (BigInt::from(len) - 1));
        Some(Rc::new(Range { first: Int::constant(logic, first), limit, step }))
    }

    pub fn truth(&self, logic: &Rc<Logic>) -> Result<Bit> {
        Ok(match self {
            Self::Known(Value::Int(n)) => logic.constant(*n != 0),
            Self::Known(Value::List(list)) => logic.constant(!list.is_empty()),
            Self::List(items) => logic.constant(!items.is_empty()),
            Self::Picked(items) => logic.any(items.iter().map(|(is_there, _)| is_there.clone())),
            Self::Range(range) => range.reaches(&range.first),
            Self::Digits(n, true) | Self::DigitSum(n) => n.is_true(),
            Self::Heaps(_) => logic.constant(true),
            _ => self.int(logic)?.is_true(),
        })
    }

    pub fn choose(condition: &Bit, yes: &Self, no: &Self) -> Result<Self> {
        condition.logic().within_caps()?;
        if let Some(holds) = condition.as_constant() {
            return Ok(if holds { yes } else { no }.clone());
        } else if yes.known().is_some() && yes.known() == no.known() {
            return Ok(yes.clone());
        } else if yes.is_int() {
            let logic = condition.logic();
            return Ok(Int::choose(condition, &yes.int(logic)?, &no.int(logic)?).into());
        } else if let (Self::Heaps(yes), Self::Heaps(no)) = (yes, no) {
            let added = |heaps: &Heaps, side: Bit| {
                heaps.added.iter().map(|(is_there, it)| (is_there & &side, it.clone())).collect()
            };
            let added = joined(added(yes, condition.clone()), added(no, !condition))?;
            let item = Self::choose(condition, &yes.item, &no.item)?;
            return Ok(Self::Heaps(Rc::new(Heaps { item, added })));
        }
        if matches!(yes, Self::Picked(_)) || matches!(no, Self::Picked(_)) {
            return Self::choose_by_place(condition, yes, no);
        }
        let (yes, no) = (yes.list()?, no.list()?);
        if yes.len() != no.len() {
            let when = |items: Vec<_>, is_there: Bit| {
                items.into_iter().map(move |item| (is_there.clone(), item))
            };
            return Ok(Self::Picked(
                when(yes, condition.clone()).chain(when(no, !condition)).collect(),
            ));
        }
        let items = yes.iter().zip(&no).map(|(yes, no)| Self::choose(condition, yes, no));
        Ok(items.collect::<Result<Vec<_>>>()?.into())
    }

    /// Lays two lists with optional items over each other, so the result is no longer than they are.
    fn choose_by_place(condition: &Bit, yes: &Self, no: &Self) -> Result<Self> {
        let items = |list: &Self| -> Result<Vec<_>> {
            let Self::Picked(items) = list else {
                let always = condition.logic().constant(true);
                return Ok(list.list()?.into_iter().map(|item| (always.clone(), item)).collect());
            };
            Ok(items.to_vec())
        };
        let (yes, no) = (items(yes)?, items(no)?);
        let place = |at: usize| match (yes.get(at), no.get(at)) {
            (Some(yes), Some(no)) => {
                Ok((condition.choose(&yes.0, &no.0), Self::choose(condition, &yes.1, &no.1)?))
            }
            (Some((is_there, item)), None) => Ok((condition & is_there, item.clone())),
            _ => Ok((!condition & &no[at].0, no[at].1.clone())),
        };
        Ok(Self::picked((0..yes.len().max(no.len())).map(place).collect::<Result<_>>()?))
    }

    pub fn equals(&self, other: &Self, logic: &Rc<Logic>) -> Result<Bit> {
        logic.within_caps()?;
        if let (Self::Known(a), Self::Known(b)) = (self, other) {
            return Ok(logic.constant(a == b));
        } else if let (Self::Place(a), Self::Place(b)) = (self, other) {
            return Ok(logic.constant(a == b));
        } else if self.is_int() {
            return Ok(self.int(logic)?.equals(&other.int(logic)?));
        }
        let (a, b) = (self.list()?, other.list()?);
        let same_length = logic.constant(a.len() == b.len());
        a.iter().zip(&b).try_fold(same_length, |all, (a, b)| Ok(all & a.equals(b, logic)?))
    }

    pub fn is_less(&self, other: &Self, logic: &Rc<Logic>) -> Result<Bit> {
        logic.within_caps()?;
        if let (Self::Known(a), Self::Known(b)) = (self, other) {
            return Ok(logic.constant(a < b));
        } else if self.is_int() {
            return Ok(self.int(logic)?.is_less(&other.int(logic)?));
        }
        let (a, b) = (self.list()?, other.list()?);
        a.iter().zip(&b).rev().try_fold(logic.constant(a.len() < b.len()), |later, (a, b)| {
            Ok(a.equals(b, logic)?.choose(&later, &a.is_less(b, logic)?))
        })
    }

    /// Appends its integers in order. False if its lists are not as long as the model's.
    pub fn flatten(&self, model: &Value, logic: &Rc<Logic>, ints: &mut Vec<Int>) -> Result<bool> {
        let Some(models) = model.as_list() else {
            ints.push(self.int(logic)?);
            return Ok(true);
        };
        let items = self.list()?;
        items
            .iter()
            .zip(models.iter())
            .try_fold(items.len() == models.len(), |fits, (item, model)| {
                Ok(fits && item.flatten(&model, logic, ints)?)
            })
    }

    /// A value of the model's shape, with each integer from `next`.
    pub fn shaped_like(model: &Value, next: &mut impl FnMut() -> Self) -> Self {
        match model.as_list() {
            Some(list) => {
                list.iter().map(|item| Self::shaped_like(&item, next)).collect::<Vec<_>>().into()
            }
            None => next(),
        }
    }
}

/// Two lists end to end, unless that is too long to write out.
pub(crate) fn joined<T>(mut first: Vec<T>, second: Vec<T>) -> Result<Vec<T>> {
    if first.len() + second.len() > LONGEST_LIST {
        return Err(beyond("so long a list"));
    }
    first.extend(second);
    Ok(first)
}
