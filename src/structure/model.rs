//! Every position of a domain at once, and its moves as functions of it.

use std::rc::Rc;
use std::sync::Arc;

use super::Domain;
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::ir::{MoveRule, Program};
use crate::lang::{Machine, Setup, Value};
use crate::symbolic::bits::Bits;
use crate::symbolic::diagrams::Variable;
use crate::symbolic::integer::Int;
use crate::symbolic::logic::{Bit, Logic};
use crate::symbolic::run::Run;
use crate::symbolic::symbol::{Range, Symbol, beyond};
use crate::symbolic::unknowns::Unknowns;

/// Diagrams that outgrow this seldom shrink again, and each further step would miss the cache.
const MOST_NODES: usize = 1 << 18;
/// An argument with up to this many values is tried for each, and else is an unknown.
const FEW_CONSTANTS: usize = 256;
const FEW_UNKNOWNS: usize = 8;

/// One integer of a position.
pub(super) struct Slot {
    pub field: usize,
    pub variables: Vec<Variable>,
    /// Every choice of the variables gives one that is in range.
    pub value: Int,
}

/// A move rule with its arguments chosen, or left as unknowns.
pub(super) struct Branch {
    pub legal: Bit,
    pub again: Bit,
    pub weight: Int,
    /// The fields of the one child, or of each part with where that is emitted.
    pub children: Vec<(Bit, Vec<Symbol>)>,
}

pub(super) struct Model<'a> {
    pub program: &'a Program,
    pub domain: &'a Domain,
    pub unknowns: Rc<Unknowns>,
    pub logic: Rc<Logic>,
    pub run: Run<'a>,
    pub slots: Vec<Slot>,
    /// The unknowns that stand for arguments, by their place, width and sign.
    pub arguments: Vec<((usize, usize, bool), Int)>,
    budget: &'a Budget,
}

/// Says why a claim does not follow.
pub(super) fn unproved(why: &str) -> Error {
    Error::new(ErrorKind::Unsupported, why)
}

fn size(value: &Value) -> usize {
    value.as_list().map_or(1, |list| list.iter().map(|item| size(&item)).sum())
}

impl<'a> Model<'a> {
    pub fn new(setup: &'a Arc<Setup>, domain: &'a Domain, budget: &'a Budget) -> Result<Self> {
        let unknowns = Rc::new(Unknowns::new(MOST_NODES, budget));
        let logic = unknowns.logic.clone();
        let mut slots = Vec::new();
        for (field, &(low, high)) in domain.ranges.iter().enumerate() {
            let count = size(&domain.shape.fields[field]);
            let width = i128::BITS - (high - low).leading_zeros();
            let is_cell = width <= 3 || width <= 8 && count > 6;
            for _ in 0..count {
                let variables = unknowns.variables(width, is_cell)?;
                let offset = Int::from(Bits::unsigned(&logic, unknowns.bits(&variables)));
                let value = offset.min(&offset.number(high - low)).plus(&offset.number(low));
                slots.push(Slot { field, variables, value });
            }
        }
        let program = &*setup.program;
        let run = Run::new(program, Machine::new(setup.clone(), budget.clone()), &logic, budget);
        Ok(Self { program, domain, unknowns, logic, run, slots, arguments: Vec::new(), budget })
    }

    /// Those who can be to move, as far as the rules can tell.
    pub fn players(&self) -> std::ops::Range<i64> {
        0..1 + i64::from(self.program.has_player && !self.program.puzzle)
    }

    pub fn values(&self) -> Vec<Int> {
        self.slots.iter().map(|slot| slot.value.clone()).collect()
    }

    /// The fields that hold these integers, one for each slot.
    pub fn fields(&self, ints: &[Int]) -> Vec<Symbol> {
        let mut ints = ints.iter().map(|n| Symbol::from(n.clone()));
        let mut next = || ints.next().unwrap_or(0.into());
        self.domain.shape.fields.iter().map(|of| Symbol::shaped_like(of, &mut next)).collect()
    }

    /// The reverse of [`fields`](Self::fields).
    pub fn ints(&self, fields: &[Symbol]) -> Result<Vec<Int>> {
        let mut ints = Vec::new();
        for (field, shape) in fields.iter().zip(&self.domain.shape.fields) {
            if !field.flatten(shape, &self.logic, &mut ints)? {
                return Err(beyond("a list that changes its length"));
            }
        }
        Ok(ints)
    }

    /// Where the interpreter would have stopped with an error, in all that has run since the last call.
    pub fn take_faults(&mut self) -> Bit {
        self.logic.any(self.run.faults.drain(..).map(|(_, at)| at))
    }

    /// The moves from these fields, at the positions in `open`. End rules are not looked at.
    pub fn moves(&mut self, fields: &[Symbol], open: &Bit) -> Result<Vec<Branch>> {
        let mut branches = Vec::new();
        for rule in &self.program.moves {
            self.add_moves(rule, fields, open, &mut Vec::new(), &mut branches)?;
        }
        self.logic.within_caps().map(|()| branches)
    }

    fn add_moves(
        &mut self,
        rule: &MoveRule,
        fields: &[Symbol],
        at: &Bit,
        args: &mut Vec<Symbol>,
        branches: &mut Vec<Branch>,
    ) -> Result<()> {
        if !at.is_possible()? {
            return Ok(());
        }
        self.budget.spend(self.slots.len() as u64)?;
        self.run.begin(at, fields, args, rule.body.locals);
        let Some((_, options)) = rule.args.get(args.len()) else {
            branches.extend(self.branch(rule, fields, at, args)?);
            return Ok(());
        };
        let options = self.run.value(options)?;
        let few = if options.known().is_some() { FEW_CONSTANTS } else { FEW_UNKNOWNS };
        let choices = match options.range(&self.logic) {
            Some(range) if self.run.is_longer(&range, few)? => {
                let any = self.argument(args.len(), &range, at)?;
                vec![(range.contains(&any), any.into())]
            }
            _ => self.run.items(&options)?,
        };
        for (is_there, arg) in choices {
            args.push(arg);
            self.add_moves(rule, fields, &(at & is_there), args, branches)?;
            args.pop();
        }
        Ok(())
    }

    /// An unknown that can be anything in the range. Rules share it, so that their moves can be matched.
    fn argument(&mut self, place: usize, range: &Range, at: &Bit) -> Result<Int> {
        let filled = at & range.reaches(&range.first);
        let is_signed = filled.meets(&(range.first.is_negative() | range.limit.is_negative()))?;
        let width = range.first.bits()?.width().max(range.limit.bits()?.width());
        let kind = (place, width, is_signed);
        if let Some((_, known)) = self.arguments.iter().find(|(own, _)| *own == kind) {
            return Ok(known.clone());
        }
        let any =
            if is_signed { self.unknowns.signed(width) } else { self.unknowns.natural(width - 1) }?;
        self.arguments.push((kind, any.clone()));
        Ok(any)
    }

    fn branch(
        &mut self,
        rule: &MoveRule,
        fields: &[Symbol],
        at: &Bit,
        args: &[Symbol],
    ) -> Result<Option<Branch>> {
        let tried = match &rule.guard {
            Some(guard) => self.run.truth(guard)? & at,
            None => at.clone(),
        };
        self.run.begin(&tried, fields, args, rule.body.locals);
        let Some(after) = self.run.body(&rule.body)? else { return Ok(None) };
        let effects = &mut self.run.effects;
        let children = match rule.has_part {
            true => std::mem::take(&mut effects.parts),
            false => vec![(self.logic.constant(true), after)],
        };
        let (again, weight) = (effects.again.clone(), effects.weight.clone());
        Ok(Some(Branch { legal: tried & !&effects.skipped, again, weight, children }))
    }
}
