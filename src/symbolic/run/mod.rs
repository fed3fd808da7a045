//! Runs rules on every position at once.
//!
//! Both sides of each branch run, each for the positions that take it, and a loop runs until no
//! position is left in it.

mod approximate;
mod builtins;
mod digits;
mod expr;
mod heaps;
mod params;
mod stmt;

use std::rc::Rc;

use num_bigint::BigInt;

use super::integer::Int;
use super::logic::{Bit, Logic};
use super::symbol::{Symbol, beyond};
use crate::automata::Track;
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::ir::{Body, Program, Thunk, Variable};
use crate::lang::{Machine, Span};
pub(crate) use approximate::Approximation;
pub(crate) use heaps::{NimSum, View};
pub(crate) use params::{Noted, PARAM_TRACKS, Params, varies};

/// An operand that must be constant may take this many values, which are then tried one by one.
const MOST_CASES: usize = 256;
const MOST_STEPS: u64 = 4_000_000;

/// What was assigned to a variable, oldest first, each with the positions for which it was.
#[derive(Clone, Default)]
struct Versions(Vec<(Bit, Symbol)>);

/// A `claim` statement that ran.
pub(crate) struct Made {
    pub number: usize,
    pub at: Bit,
    /// The value, or the arguments of the move.
    pub values: Vec<Symbol>,
    pub move_name: Option<String>,
}

/// What a move's body did besides changing fields.
pub(crate) struct Effects {
    pub skipped: Bit,
    pub again: Bit,
    pub weight: Int,
    pub parts: Vec<(Bit, Vec<Symbol>)>,
}

/// All that a theory can learn of the heaps that are not in view.
pub(crate) struct Others {
    /// The one that is.
    pub heap: Int,
    pub least: Int,
    pub nim_sum: Int,
    /// Those of the last two.
    pub tracks: [Track; 2],
}

/// The positions that have left the innermost loop, or its present round.
struct Exits {
    broke: Bit,
    continued: Bit,
}

pub(crate) struct Run<'a> {
    program: &'a Program,
    logic: Rc<Logic>,
    budget: &'a Budget,
    /// For params and constants.
    machine: Machine,
    /// The positions that are asked about. Results mean nothing elsewhere.
    care: Bit,
    /// Those that have come to this point. Apart from `care`, which would bloat every value.
    live: Bit,
    fields: Vec<Versions>,
    locals: Vec<Versions>,
    returned: Versions,
    loops: Vec<Exits>,
    depth: usize,
    steps: u64,
    pub params: Params,
    pub player: Symbol,
    pub stuck: Bit,
    pub effects: Effects,
    pub claims: Vec<Made>,
    /// Where the interpreter would stop with an error, and for which positions.
    pub faults: Vec<(Span, Bit)>,
    pub view: View,
    /// What a theory may learn of the heaps that are not in view, and what it has asked.
    pub others: Option<Others>,
    pub nim_sum: Option<NimSum>,
    /// If set, some of what cannot be followed is taken to have any value that it might have.
    pub approximation: Option<Approximation>,
}

impl Effects {
    fn none(logic: &Rc<Logic>) -> Self {
        let (never, weight) = (logic.constant(false), Int::constant(logic, 0));
        Self { skipped: never.clone(), again: never, weight, parts: Vec::new() }
    }
}

impl Versions {
    fn set(&mut self, at: &Bit, value: Symbol) -> Result<()> {
        while let Some((last, _)) = self.0.last()
            && (last.is_same(at) || !last.meets(&!at)?)
        {
            self.0.pop();
        }
        self.0.push((at.clone(), value));
        Ok(())
    }

    /// The value at these positions, if any has one, and those of them that have none.
    fn get(&mut self, at: &Bit) -> Result<(Option<Symbol>, Bit)> {
        let (mut rest, mut used) = (at.clone(), Vec::new());
        for version in self.0.iter().rev() {
            if rest.meets(&version.0)? {
                rest = rest & !&version.0;
                used.push(version);
            }
            if !rest.is_possible()? {
                break;
            }
        }
        let Some(((_, oldest), newer)) = used.split_last() else { return Ok((None, rest)) };
        let merged = (newer.iter().rev())
            .try_fold(oldest.clone(), |older, (at, value)| Symbol::choose(at, value, &older))?;
        if !newer.is_empty() {
            self.set(&(at & !&rest), merged.clone())?;
        }
        Ok((Some(merged), rest))
    }
}

impl<'a> Run<'a> {
    pub fn new(
        program: &'a Program,
        machine: Machine,
        logic: &Rc<Logic>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            program,
            logic: logic.clone(),
            budget,
            machine,
            care: logic.constant(true),
            live: logic.constant(true),
            fields: Vec::new(),
            locals: Vec::new(),
            returned: Versions::default(),
            loops: Vec::new(),
            depth: 0,
            steps: 0,
            params: Params::default(),
            player: 0.into(),
            stuck: logic.constant(false),
            effects: Effects::none(logic),
            claims: Vec::new(),
            faults: Vec::new(),
            view: View::Off,
            others: None,
            nim_sum: None,
            approximation: None,
        }
    }

    /// Starts afresh on these positions, with a frame whose first locals are `args`.
    pub fn begin(&mut self, care: &Bit, fields: &[Symbol], args: &[Symbol], locals: usize) {
        (self.care, self.live) = (care.clone(), self.logic.constant(true));
        self.fields = self.frame(fields, fields.len());
        self.locals = self.frame(args, locals);
        (self.returned, self.effects) = (Versions::default(), Effects::none(&self.logic));
    }

    fn frame(&self, values: &[Symbol], size: usize) -> Vec<Versions> {
        let held = |value: &Symbol| Versions(vec![(self.logic.constant(true), value.clone())]);
        let mut frame: Vec<_> = values.iter().map(held).collect();
        frame.resize_with(size, Versions::default);
        frame
    }

    /// The value of an expression at a set of positions that is not empty.
    pub fn thunk(&mut self, care: &Bit, fields: &[Symbol], thunk: &Thunk) -> Result<Symbol> {
        self.begin(care, fields, &[], thunk.locals);
        self.value(&thunk.expr)
    }

    /// Runs a body in the frame that was begun. Gives the fields as it leaves them, unless it is
    /// always skipped.
    pub fn body(&mut self, body: &Body) -> Result<Option<Vec<Symbol>>> {
        self.block(&body.stmts)?;
        self.live = !&self.effects.skipped;
        self.is_reached()?.then(|| self.present_fields()).transpose()
    }

    fn present_fields(&mut self) -> Result<Vec<Symbol>> {
        (0..self.fields.len())
            .map(|field| self.read(Variable::Field(field), Span::default()))
            .collect()
    }

    fn path(&self) -> Bit {
        &self.care & &self.live
    }

    fn is_reached(&self) -> Result<bool> {
        self.path().is_possible()
    }

    /// Evaluates something for the positions where a condition holds, if there are any.
    fn under<T>(
        &mut self,
        condition: &Bit,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let narrowed = &self.live & condition;
        let before = std::mem::replace(&mut self.live, narrowed);
        let result = self.is_reached()?.then(|| work(self)).transpose();
        self.live = before;
        result
    }

    fn fault(&mut self, span: Span, condition: &Bit) -> Result<()> {
        let at = self.path() & condition;
        if at.is_possible()? {
            self.faults.push((span, at));
        }
        Ok(())
    }

    fn versions(&mut self, variable: Variable) -> &mut Versions {
        match variable {
            Variable::Local(slot) | Variable::Shared(slot) => &mut self.locals[slot],
            Variable::Field(field) => &mut self.fields[field],
        }
    }

    fn read(&mut self, variable: Variable, span: Span) -> Result<Symbol> {
        let live = self.live.clone();
        let (value, unassigned) = self.versions(variable).get(&live)?;
        if unassigned.is_possible()? {
            self.fault(span, &unassigned)?;
        }
        value.ok_or_else(|| Error::new(ErrorKind::Rules, "this is read before it is assigned"))
    }

    fn write(&mut self, variable: Variable, value: Symbol) -> Result<()> {
        if let Variable::Local(slot) = variable {
            self.allow_write(slot)?;
        }
        let live = self.live.clone();
        self.versions(variable).set(&live, value)
    }

    fn tick(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps > MOST_STEPS { Err(beyond("so many steps")) } else { Ok(()) }
    }

    fn placed<T>(&self, result: Result<T>, span: Span) -> Result<T> {
        result.map_err(|error| error.at(self.program.sources.locate(span)))
    }

    fn int(&self, symbol: &Symbol) -> Result<Int> {
        symbol.int(&self.logic)
    }

    /// The values that an integer takes here, unless they are too many.
    fn cases(&self, n: &Symbol) -> Result<Option<Vec<BigInt>>> {
        let n = self.int(n)?;
        n.as_constant().map_or_else(|| n.values(&self.path(), MOST_CASES), |n| Ok(Some(vec![n])))
    }

    /// Works something out for each value of an integer. `what` names it if they are too many.
    fn by_cases(
        &mut self,
        n: &Symbol,
        what: &str,
        mut work: impl FnMut(&mut Self, &BigInt) -> Result<Symbol>,
    ) -> Result<Symbol> {
        let values = self.cases(n)?.ok_or_else(|| beyond(what))?;
        let (n, mut merged) = (self.int(n)?, None);
        for value in values {
            let is_it = n.equals(&n.number(value.clone()));
            merged = match (self.under(&is_it, |run| work(run, &value))?, merged) {
                (Some(result), Some(others)) => Some(Symbol::choose(&is_it, &result, &others)?),
                (result, others) => result.or(others),
            };
        }
        merged.ok_or_else(|| beyond(what))
    }

    /// The one value that an integer has here.
    fn fixed(&self, n: &Symbol, what: &str) -> Result<BigInt> {
        let values = self.cases(n)?.filter(|values| values.len() == 1);
        values.and_then(|mut values| values.pop()).ok_or_else(|| beyond(what))
    }
}
