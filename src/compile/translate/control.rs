//! Branches, jumps and loops.

use std::mem::offset_of;

use super::merge::Form;
use super::symbol::Sym;
use super::{Frame, Label, Path, Translator};
use crate::compile::machine::{Arith, BlockId, Exit, Facts, Flow, Op, Reg, Stop};
use crate::compile::runtime::Call;
use crate::compile::runtime::{Registers, helpers};
use crate::compile::shape::Interval;
use crate::lang::ir::Span;

/// Both sides of a branch are computed, to save the jump, if together they are no larger.
const CHEAP_SIDES: usize = 48;
/// A loop is not unrolled if, going by its first round, that would write more than this.
const MOST_UNROLLED: usize = 40_000;
const ROUNDS_AT_ONCE: i128 = 4;
const LARGEST_ROUND: usize = 200;

/// A point that translation can go back to.
pub(super) struct Checkpoint {
    block: BlockId,
    pinned: usize,
    facts: Facts,
    slots: Vec<Sym>,
    paths: Vec<usize>,
    frame: Frame,
}

impl Translator<'_, '_> {
    pub(super) fn checkpoint(&mut self) -> Checkpoint {
        self.effort += self.slots.len() / 8;
        Checkpoint {
            block: self.code.current,
            pinned: self.code.blocks[self.code.current].pinned.len(),
            facts: self.code.blocks[self.code.current].facts,
            slots: self.slots.clone(),
            paths: self.labels.iter().map(|label| label.paths.len()).collect(),
            frame: self.frame,
        }
    }

    pub(super) fn go_back(&mut self, to: &Checkpoint) {
        self.code.current = to.block;
        self.code.blocks[to.block].pinned.truncate(to.pinned);
        self.code.blocks[to.block].facts = to.facts;
        self.code.end(Exit::Bail);
        (self.slots, self.frame) = (to.slots.clone(), to.frame);
        self.labels.iter_mut().zip(&to.paths).for_each(|(label, &len)| label.paths.truncate(len));
    }

    /// Whether only pure operations were written since.
    pub(super) fn is_pure_since(&self, since: &Checkpoint) -> bool {
        self.code.current == since.block
            && self.code.blocks[since.block].pinned.len() == since.pinned
    }

    fn path(&mut self) -> Path {
        self.effort += self.slots.len() / 8;
        Path { block: self.code.current, slots: self.slots.clone() }
    }

    /// Runs `body`, which may [`leave`](Self::leave) to the label it is given, and carries on from
    /// wherever it ends, with the slots and the frame that there were before.
    pub(super) fn labelled(&mut self, body: impl FnOnce(&mut Self, usize) -> Flow) -> Flow {
        let (label, frame) = (self.labels.len(), self.frame);
        self.labels.push(Label { slots: self.slots.len(), paths: Vec::new() });
        let ended = body(self, label).and_then(|()| self.leave(label));
        let Label { slots, paths } = self.labels.remove(label);
        self.frame = frame;
        if ended == Err(Stop::TooBig) { ended } else { self.join(paths, slots) }
    }

    /// Like [`labelled`](Self::labelled), for a value that the body leaves in the slot it is given.
    pub(super) fn computed(
        &mut self,
        initial: Sym,
        body: impl FnOnce(&mut Self, usize, usize) -> Flow,
    ) -> Flow<Sym> {
        let slot = self.slots.len();
        self.slots.push(initial);
        self.labelled(|t, label| body(t, slot, label))?;
        self.slots.pop().ok_or(Stop::Dead)
    }

    pub(super) fn leave(&mut self, label: usize) -> Flow {
        let path = Path { block: self.code.current, slots: std::mem::take(&mut self.slots) };
        self.labels[label].paths.push(path);
        Err(Stop::Dead)
    }

    pub(super) fn leave_if(&mut self, condition: Reg, label: usize) -> Flow {
        self.when(condition, |t| t.leave(label))
    }

    pub(super) fn leave_unless(&mut self, condition: Reg, label: usize) -> Flow {
        let opposite = self.code.not(condition);
        self.leave_if(opposite, label)
    }

    pub(super) fn when(&mut self, condition: Reg, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.branch(condition, body, |_| Ok(()))
    }

    pub(super) fn branch(
        &mut self,
        condition: Reg,
        yes: impl FnOnce(&mut Self) -> Flow,
        no: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        if let Some(known) = self.code.known(condition) {
            return if known != 0 { yes(self) } else { no(self) };
        }
        let (origin, frame, size) = (self.path(), self.frame, self.code.size());
        let starts = [true, false].map(|truth| {
            let block = self.code.block_after([origin.block]);
            self.code.learn(block, condition, truth);
            block
        });
        self.code.end(Exit::Branch(condition, starts[0], starts[1]));
        let mut paths = Vec::new();
        self.code.current = starts[0];
        let ended = yes(self);
        paths.extend(self.survivor(ended)?);
        (self.code.current, self.slots, self.frame) = (starts[1], origin.slots.clone(), frame);
        let ended = no(self);
        paths.extend(self.survivor(ended)?);
        self.frame = frame;

        if let [yes, no] = &paths[..]
            && [yes.block, no.block] == starts
            && starts.iter().all(|&block| self.code.blocks[block].pinned.is_empty())
            && self.code.size() - size <= CHEAP_SIDES
        {
            self.code.current = origin.block;
            let pairs = yes.slots.iter().zip(&no.slots).take(origin.slots.len());
            if let Some(slots) = pairs.map(|(yes, no)| self.blend(condition, yes, no)).collect() {
                self.slots = slots;
                self.code.end(Exit::Bail);
                return Ok(());
            }
        }
        self.join(paths, origin.slots.len())
    }

    /// The path that is left after something has `ended`, if any.
    fn survivor(&mut self, ended: Flow) -> Flow<Option<Path>> {
        match ended {
            Ok(()) => {
                Ok(Some(Path { block: self.code.current, slots: std::mem::take(&mut self.slots) }))
            }
            Err(Stop::Dead) => Ok(None),
            Err(stop) => Err(stop),
        }
    }

    /// Whether nothing that could fail or that reads memory was written since, and no jump.
    pub(super) fn is_straight_since(&self, since: &Checkpoint) -> bool {
        let written = &self.code.blocks[since.block].pinned[since.pinned..];
        self.code.current == since.block
            && written.iter().all(|&reg| matches!(self.code.op(reg), Op::Get(_) | Op::Assume(_)))
    }

    /// Runs `round` for ever; it leaves by a label. It is translated again until the forms of the
    /// variables at its start also cover those at its end.
    pub(super) fn repeat(
        &mut self,
        span: Option<Span>,
        round: &mut dyn FnMut(&mut Self) -> Flow,
    ) -> Flow {
        let start = self.checkpoint();
        let mut forms: Vec<_> = self.slots.iter().cloned().map(Form::Same).collect();
        for attempt in 0.. {
            let (entry, head, mut vars) =
                (self.path(), self.code.block_after([self.code.current]), Vec::new());
            self.code.current = head;
            self.slots =
                forms.iter().map(|form| self.receive(form, &mut vars)).collect::<Flow<_>>()?;
            let ended = self.nested(&mut *round);
            let ended = ended.and_then(|()| span.map_or(Ok(()), |span| self.burn_fuel(span)));
            let back = self.survivor(ended)?;
            let mut settled = true;
            for (form, value) in forms.iter_mut().zip(back.iter().flat_map(|path| &path.slots)) {
                let wider = self.cover(form, value, attempt > 0)?;
                settled &= wider == *form;
                *form = wider;
            }
            if settled {
                back.iter()
                    .chain([&entry])
                    .try_for_each(|path| self.arrive(path, &forms, &vars, head))?;
                break;
            }
            self.go_back(&start);
            // The first value must fit too: a list that is now in the arena may no longer be frozen.
            for (form, value) in forms.iter_mut().zip(&start.slots) {
                *form = self.cover(form, value, false)?;
            }
        }
        Err(Stop::Dead)
    }

    /// Runs `round` on 0, 1, … up to `len`, unrolled if that is known and short. Without a place to
    /// charge them to, the steps are not counted.
    pub(super) fn count_to(
        &mut self,
        len: Reg,
        span: impl Into<Option<Span>>,
        round: &mut dyn FnMut(&mut Self, Reg) -> Flow,
    ) -> Flow {
        if let Some(rounds) =
            self.code.known(len).filter(|&n| n <= self.unroll_limit.max(1) as i128)
        {
            let (start, size) = (self.checkpoint(), self.code.size());
            let mut done = 0;
            while done < rounds
                && (done != 1 || (self.code.size() - size) * rounds as usize <= MOST_UNROLLED)
            {
                let index = self.code.int(done);
                self.nested(|t| round(t, index))?;
                done += 1;
            }
            if done >= rounds {
                return Ok(());
            }
            self.go_back(&start);
        }
        let most = self.code.range(len).high;
        let (counter, zero) = (self.code.var(Interval::new(0, most)), self.code.int(0));
        self.code.set(counter, zero);
        self.labelled(|t, finished| {
            t.repeat(span.into(), &mut |t| {
                let index = t.code.get(counter);
                let goes_on = t.code.less(index, len);
                t.leave_unless(goes_on, finished)?;
                let index = t.code.assume(index, Interval::new(0, most - 1))?;
                round(t, index)?;
                let next = t.code.add_int(index, 1)?;
                t.code.set(counter, next);
                Ok(())
            })
        })
    }

    /// Like [`count_to`](Self::count_to) with no steps counted, for a long loop with a short round.
    /// Several rounds share each test of the counter, and the arithmetic on it.
    pub(super) fn count_unrolled(
        &mut self,
        len: Reg,
        round: &mut dyn FnMut(&mut Self, Reg) -> Flow,
    ) -> Flow {
        let (start, size, most) = (self.checkpoint(), self.code.size(), self.code.range(len).high);
        self.count_to(len, None, round)?;
        let is_unrolled = self.code.known(len).is_some_and(|len| len <= self.unroll_limit as i128);
        if is_unrolled || most < 4 * ROUNDS_AT_ONCE || self.code.size() - size > LARGEST_ROUND {
            return Ok(());
        }
        self.go_back(&start);
        let (counter, zero) = (self.code.var(Interval::new(0, most)), self.code.int(0));
        self.code.set(counter, zero);
        for rounds in [ROUNDS_AT_ONCE, 1] {
            self.labelled(|t, finished| {
                t.repeat(None, &mut |t| {
                    let (first, end) = (t.code.get(counter), t.code.add_int(len, 1 - rounds)?);
                    let goes_on = t.code.less(first, end);
                    t.leave_unless(goes_on, finished)?;
                    let first = t.code.assume(first, Interval::new(0, most - rounds))?;
                    for offset in 0..rounds {
                        let index = t.code.add_int(first, offset)?;
                        t.nested(|t| round(t, index))?;
                    }
                    let next = t.code.add_int(first, rounds)?;
                    t.code.set(counter, next);
                    Ok(())
                })
            })?;
        }
        Ok(())
    }

    /// Counts steps that were taken uncounted. The next that is counted looks at the budget if need be.
    pub(super) fn charge(&mut self, steps: Reg) {
        let offset = offset_of!(Registers, fuel);
        let fuel = self.code.load(self.context, offset, Interval::WORD);
        let left = self.code.wrapping(Arith::Sub, fuel, steps);
        self.code.store(self.context, offset, left);
    }

    /// Counts a loop step, and now and then looks at the budget.
    pub(super) fn burn_fuel(&mut self, span: Span) -> Flow {
        let offset = offset_of!(Registers, fuel);
        let fuel = self.code.load(self.context, offset, Interval::new(-(1 << 62), 1 << 62));
        let (left, zero) = (self.code.add_int(fuel, -1)?, self.code.int(0));
        self.code.store(self.context, offset, left);
        let is_empty = self.code.less(left, zero);
        self.fuel_burns += 1;
        self.seldom(is_empty, |t| {
            let place = [t.code.int(span.start), t.code.int(span.end)];
            let carry_on = t.helper(Call::of2(helpers::refuel, place), Interval::BOOL);
            t.code.guard(carry_on)
        })
    }

    /// A detour that is seldom taken, and changes no slot.
    pub(super) fn seldom(
        &mut self,
        condition: Reg,
        detour: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let [aside, onward] = [(); 2].map(|()| self.code.block_after([self.code.current]));
        self.code.blocks[aside].cold = true;
        self.code.end(Exit::Branch(condition, aside, onward));
        self.code.current = aside;
        detour(self)?;
        self.code.end(Exit::Jump(onward));
        self.code.current = onward;
        Ok(())
    }

    /// Runs `body` with a frame of `locals` locals that have no values yet.
    pub(super) fn with_locals<T>(
        &mut self,
        locals: usize,
        body: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let (outer, base, no) = (self.frame.locals, self.slots.len(), Sym::Int(self.code.int(0)));
        self.frame.locals = base;
        (0..locals).for_each(|_| self.slots.extend([Sym::Unset, no.clone()]));
        let result = body(self);
        self.frame.locals = outer;
        self.slots.truncate(base);
        result
    }
}
