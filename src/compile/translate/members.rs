//! `x in list` as one bit of a word, for lists of squares and other numbers below 64.

use super::Translator;
use super::symbol::{HeapList, Sym};
use crate::compile::machine::{Arith, Flow, Op, Reg, Stop, Var};
use crate::compile::shape::{Interval, Shape};
use crate::lang::ir::{Expr, ExprKind};

const SMALL: Interval = Interval { low: 0, high: 63 };
/// Comparing more inputs than this would cost as much as many a call.
const MOST_INPUTS: usize = 16;

/// The members of the list that a function last gave, and what it gave them for.
#[derive(Clone)]
pub(super) struct Remembered {
    is_set: Var,
    inputs: Vec<Var>,
    members: Var,
}

impl Remembered {
    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.inputs.iter().copied().chain([self.is_set, self.members])
    }
}

fn is_small(list: &HeapList) -> bool {
    matches!(list.item, Shape::Int(items) if items.within(SMALL))
}

impl Translator<'_, '_> {
    /// For one of the lists of a constant, such as the squares that a piece attacks.
    pub(super) fn is_in_constant(&mut self, list: &HeapList, wanted: Reg) -> Option<Reg> {
        (list.frozen && is_small(list) && !self.code.is_wide(wanted)).then(|| {
            let members = self.code.pin(Op::Load(list.address, -8), Interval::WORD);
            self.has_member(members, wanted)
        })
    }

    /// For a list that a function builds. A guard often asks about the same one for each move.
    pub(super) fn is_in_call(&mut self, list: &Expr, wanted: &Sym) -> Flow<Option<Reg>> {
        let (ExprKind::Call(index, args), &Sym::Int(wanted), true) =
            (&list.kind, wanted, self.unit.expanded.is_some() && self.program.draw.is_none())
        else {
            return Ok(None);
        };
        let (function, start) = (&self.program.functions[*index], self.checkpoint());
        let mut read = self.operands(args)?;
        let args = read.clone();
        if function.reads_position {
            read.extend_from_slice(&self.slots[self.frame.fields..=self.player_slot()]);
        }
        let mut inputs = Vec::new();
        let suits = read.iter().all(|value| add_inputs(value, &mut inputs))
            && inputs.iter().chain([&wanted]).all(|&input| !self.code.is_wide(input));
        let called = self.checkpoint();
        let suits = suits
            && matches!(self.call_on(*index, args.clone())?, Sym::Heap(it) if is_small(&it) && !it.frozen);
        if !suits {
            self.go_back(&start);
            return Ok(None);
        }
        self.go_back(&called);

        // Lists of other lengths make other inputs, which must not be taken for these.
        let (code, lengths) = (&mut self.code, read.iter().map(lengths).collect::<String>());
        let remembered = self.remembered.entry((*index, lengths)).or_insert_with(|| Remembered {
            is_set: code.var(Interval::BOOL),
            inputs: inputs.iter().map(|_| code.var(Interval::WORD)).collect(),
            members: code.var(Interval::WORD),
        });
        let Remembered { is_set, inputs: before, members } = remembered.clone();
        let mut same = vec![self.code.get(is_set)];
        for (&input, &old) in inputs.iter().zip(&before) {
            let old = self.code.get(old);
            same.push(self.code.equal(old, input));
        }
        let same = self.code.all_of(&same);
        let differs = self.code.not(same);
        self.when(differs, |t| {
            let list = t.call_on(*index, args)?;
            if !t.shape(&list)?.ints().is_none_or(|items| items.within(SMALL)) {
                return Err(Stop::Dead);
            }
            let (len, zero, one) = (t.len(&list)?, t.code.int(0), t.code.int(1));
            t.code.set(members, zero);
            t.count_to(len, None, &mut |t, at| {
                let item = t.item(&list, at)?.int()?;
                let (bit, others) = (t.code.wrapping(Arith::Shl, one, item), t.code.get(members));
                let all = t.code.wrapping(Arith::Or, others, bit);
                t.code.set(members, all);
                Ok(())
            })?;
            before.iter().zip(&inputs).for_each(|(&var, &input)| t.code.set(var, input));
            t.code.set(is_set, one);
            Ok(())
        })?;
        let members = self.code.get(members);
        Ok(Some(self.has_member(members, wanted)))
    }

    fn has_member(&mut self, members: Reg, wanted: Reg) -> Reg {
        let is_small = self.code.is_within(wanted, SMALL);
        let place = self.code.wrapping_int(Arith::And, wanted, 63);
        let shifted = self.code.wrapping(Arith::ShrUnsigned, members, place);
        let bit = self.code.wrapping_int(Arith::And, shifted, 1);
        let is_there = self.code.truth(bit);
        self.code.all_of(&[is_small, is_there])
    }
}

/// False unless the value is a few integers, in lists that exist only at compile time.
fn add_inputs(value: &Sym, inputs: &mut Vec<Reg>) -> bool {
    match value {
        Sym::Int(reg) => {
            inputs.push(*reg);
            inputs.len() <= MOST_INPUTS
        }
        Sym::Items(items) => items.iter().all(|item| add_inputs(item, inputs)),
        _ => false,
    }
}

/// How such a value nests, as in `[..[.]]`.
fn lengths(value: &Sym) -> String {
    match value {
        Sym::Items(items) => format!("[{}]", items.iter().map(lengths).collect::<String>()),
        _ => ".".into(),
    }
}
