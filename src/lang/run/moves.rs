//! Listing and playing moves, and the end rules.

use std::ops::ControlFlow::{self, Break, Continue};

use super::{Flow, Run, put};
use crate::game::{Edge, Error, ErrorKind, Kind, Result};
use crate::lang::ir::BinaryOp;
use crate::lang::ir::{EndResult, Expr, MoveRule, Span, Stmt, StmtKind, Thunk};
use crate::lang::ops::{arithmetic, sequence};
use crate::lang::{Move, Played, Position, Value};

/// What the statements of the running move have said.
#[derive(Default)]
pub struct Effects {
    /// The sum of its gains or costs, once it has any. Only the total must fit 64 bits.
    weight: Option<Value>,
    again: bool,
    prefer: i64,
    /// The fields of each, with its statement.
    parts: Vec<(Vec<Value>, Span)>,
}

/// Hears of each legal move: the index of its rule, its arguments and its result.
type Visit<'v> = dyn FnMut(usize, &[Value], Played) -> ControlFlow<()> + 'v;

/// What to try after some choices of a move's arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    /// Another value for one of so many leading arguments, since the later ones cannot help.
    Change(usize),
    Stop,
}

impl Run<'_> {
    pub(super) fn each_move(&mut self, visit: &mut Visit) -> Result<()> {
        for index in 0..self.program.moves.len() {
            if self.each_move_of(index, visit)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn each_move_of(
        &mut self,
        index: usize,
        visit: &mut Visit,
    ) -> Result<ControlFlow<()>> {
        let rule = &self.program.moves[index];
        let next = self
            .counted_apart(|run| run.in_rule(rule, |run| run.choose_arguments(index, 0, visit)))?;
        Ok(if next == Next::Stop { Break(()) } else { Continue(()) })
    }

    /// Past the locals, the frame keeps the arguments as chosen, which the body cannot change.
    fn in_rule<T>(
        &mut self,
        rule: &MoveRule,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.rule_base = self.vars.stack.len();
        self.in_frame(rule.body.locals + rule.args.len(), work)
    }

    fn chosen(&self, rule: &MoveRule, count: usize) -> &[Value] {
        &self.vars.stack[self.rule_base + rule.body.locals..][..count]
    }

    fn set_argument(&mut self, rule: &MoveRule, slot: usize, value: Value) {
        let frame = &mut self.vars.stack[self.vars.base..];
        put(&mut frame[slot], value.clone());
        put(&mut frame[rule.body.locals + slot], value);
    }

    fn choose_arguments(&mut self, index: usize, slot: usize, visit: &mut Visit) -> Result<Next> {
        let rule = &self.program.moves[index];
        let Some((_, range)) = rule.args.get(slot) else {
            self.count_attempt(rule)?;
            if let Some(needed) = self.first_false(rule, rule.hoisted(), usize::MAX)? {
                return Ok(Next::Change(needed));
            }
            if self.program.draw.is_some() {
                let mut results = self.results(rule)?.into_iter();
                if results.len() > 0 {
                    self.meter.restart();
                }
                let flow =
                    results.try_for_each(|played| visit(index, self.chosen(rule, slot), played));
                return Ok(if flow.is_break() { Next::Stop } else { Next::Change(slot) });
            }
            let Some(played) = self.perform_noted(rule)? else { return Ok(Next::Change(slot)) };
            self.meter.restart();
            let flow = visit(index, self.chosen(rule, slot), played);
            return Ok(if flow.is_break() { Next::Stop } else { Next::Change(slot) });
        };
        let mut cursor = self.cursor(range).map_err(|error| self.note_move(error, rule, slot))?;
        let is_last = slot + 1 == rule.args.len();
        // They wait for the first value, since a guard is not tested where a range is empty.
        let mut untested = if is_last { rule.hoisted() } else { 0 };
        let mut tried = 0;
        while let Some(packed) = self.advance(&mut cursor) {
            tried += 1;
            if tried == self.reach {
                cursor.skip_to_last(self.reach);
            }
            let value = self.unpack(packed);
            if value.as_list().is_some() {
                self.meter.admit_text(&value).map_err(|error| self.fail(error, range.span))?;
            }
            self.set_argument(rule, slot, value);
            // The last argument's step is the attempt.
            if !is_last {
                self.meter.tick().map_err(|error| self.fail(error, range.span))?;
            } else if untested > 0
                && let Some(needed) = self.first_false(rule, 0, std::mem::take(&mut untested))?
            {
                return Ok(Next::Change(needed));
            }
            match self.choose_arguments(index, slot + 1, visit)? {
                Next::Change(leading) if leading > slot => {}
                next => return Ok(next),
            }
        }
        Ok(Next::Change(slot))
    }

    /// Tests `count` of the guard's conditions from `first`. If one is false, gives how many
    /// arguments it reads.
    #[inline]
    fn first_false(
        &mut self,
        rule: &MoveRule,
        first: usize,
        count: usize,
    ) -> Result<Option<usize>> {
        for (condition, needed) in rule.conditions().skip(first).take(count) {
            match self.truth(condition) {
                Ok(true) => {}
                Ok(false) => return Ok(Some(needed)),
                Err(error) => return Err(self.note_move(error, rule, rule.args.len())),
            }
        }
        Ok(None)
    }

    /// Every distinct result of a move, with its arguments tested and not searched for.
    pub(super) fn play(&mut self, wanted: &Move) -> Result<Vec<Played>> {
        let mut results: Vec<Played> = Vec::new();
        let rules = self.program.moves.iter();
        for rule in rules.filter(|r| r.name == *wanted.name && r.args.len() == wanted.args.len()) {
            let played = self
                .counted_apart(|run| run.in_rule(rule, |run| run.play_rule(rule, &wanted.args)))?;
            let same = |old: &Played, new: &Played| {
                (&old.position, old.edge, &old.luck) == (&new.position, new.edge, &new.luck)
            };
            let is_known = results
                .windows(played.len().max(1))
                .any(|old| old.iter().zip(&played).all(|(a, b)| same(a, b)));
            if !is_known {
                results.extend(played);
            }
        }
        Ok(results)
    }

    /// Where a legal move comes in move order: its rule, and each argument's place in its range.
    pub(super) fn rank(&mut self, wanted: &Move) -> Result<Vec<Value>> {
        let rules = self.program.moves.iter().enumerate();
        let is_named =
            |rule: &MoveRule| rule.name == *wanted.name && rule.args.len() == wanted.args.len();
        let mut rules = rules.filter(|(_, rule)| is_named(rule)).peekable();
        while let Some((index, rule)) = rules.next() {
            let mut rank = vec![Value::Int(index as i64)];
            // To play it would copy the position, so that is left out where one rule is left.
            let is_legal = |run: &mut Self| {
                Ok(run.find_arguments(rule, &wanted.args, &mut |place| rank.push(place))?
                    && (rules.peek().is_none() || !run.play_rule(rule, &wanted.args)?.is_empty()))
            };
            if self.counted_apart(|run| run.in_rule(rule, is_legal))? {
                return Ok(rank);
            }
        }
        Ok(Vec::new())
    }

    /// Sets the arguments, if each is in its range.
    fn find_arguments(
        &mut self,
        rule: &MoveRule,
        args: &[Value],
        note_place: &mut dyn FnMut(Value),
    ) -> Result<bool> {
        for (slot, ((_, range), arg)) in rule.args.iter().zip(args).enumerate() {
            let arg = arg.held();
            let found = self.value(range).and_then(|options| {
                sequence::find(&options, arg, &mut self.meter).map_err(|e| self.fail(e, range.span))
            });
            let Some(place) = found.map_err(|error| self.note_move(error, rule, slot))? else {
                return Ok(false);
            };
            note_place(place.into());
            self.set_argument(rule, slot, arg.clone());
        }
        Ok(true)
    }

    fn play_rule(&mut self, rule: &MoveRule, args: &[Value]) -> Result<Vec<Played>> {
        if !self.find_arguments(rule, args, &mut drop)? {
            return Ok(Vec::new());
        }
        self.count_attempt(rule)?;
        match self.first_false(rule, 0, usize::MAX)? {
            Some(_) => Ok(Vec::new()),
            None => self.results(rule),
        }
    }

    #[inline]
    fn count_attempt(&mut self, rule: &MoveRule) -> Result<()> {
        let header = rule.args.last().map_or(rule.span, |(_, range)| range.span);
        self.meter.tick().map_err(|error| self.fail(error, header))
    }

    /// Runs the body of the move whose arguments are set, and leaves everything as it was.
    #[inline]
    pub(super) fn perform_noted(&mut self, rule: &MoveRule) -> Result<Option<Played>> {
        let played = self.counted_apart(|run| run.perform(rule));
        played.map_err(|error| self.note_move(error, rule, rule.args.len()))
    }

    fn perform(&mut self, rule: &MoveRule) -> Result<Option<Played>> {
        let flow = self.block(&rule.body.stmts)?;
        let effects = std::mem::take(&mut self.effects);
        let played = match flow {
            Flow::Skip => None,
            _ => Some(self.complete(rule, effects)?),
        };
        for (field, old) in self.vars.fields.iter_mut().zip(&self.origin.fields) {
            if !field.is_identical(old) {
                put(field, old.clone());
            }
        }
        let (locals, chosen) = self.vars.stack[self.vars.base..].split_at_mut(rule.body.locals);
        for (slot, local) in locals.iter_mut().enumerate() {
            match chosen.get(slot) {
                Some(arg) if arg.is_identical(local) => {}
                arg => put(local, arg.cloned().unwrap_or_default()),
            }
        }
        Ok(played)
    }

    fn complete(&mut self, rule: &MoveRule, effects: Effects) -> Result<Played> {
        let is_cost = self.program.kind == Kind::Cost;
        let weight = match effects.weight {
            None => 0,
            Some(Value::Int(total)) if !is_cost || total < i64::MAX => total,
            Some(total) => {
                let (what, room) = match is_cost {
                    true => ("cost", "64 bits, below `INFINITE`"),
                    false => ("gain", "64 bits"),
                };
                let message =
                    format!("this move's {what}, {}, does not fit in {room}", total.brief());
                return Err(self.fault(rule.span, message));
            }
        };
        let edge = Edge { weight, again: effects.again || self.program.puzzle };
        let passes = self.program.has_player && !edge.again;
        let player = if passes { self.player.other() } else { self.player };
        if rule.has_part {
            let settled = effects.parts.into_iter().map(|(mut fields, span)| {
                self.settle_changed(&mut fields, span)?;
                Ok(Position::new(fields, player))
            });
            let position = Position::sum(settled.collect::<Result<_>>()?, player);
            return Ok(Played { position, edge, prefer: effects.prefer, luck: None });
        }
        // Changed lists move to the child, so that sorting them takes no second copy.
        let taken = self.vars.fields.iter_mut().zip(&self.origin.fields).map(|(field, old)| {
            if field.is_identical(old) { old.clone() } else { std::mem::take(field) }
        });
        let mut fields: Vec<Value> = taken.collect();
        self.settle_changed(&mut fields, rule.span)?;
        Ok(Played {
            position: Position::new(fields, player),
            edge,
            prefer: effects.prefer,
            luck: None,
        })
    }

    #[cold]
    pub(super) fn note_move(&self, error: Error, rule: &MoveRule, known: usize) -> Error {
        let chosen = rule.sorts.iter().zip(self.chosen(rule, known));
        let mut args: Vec<_> = chosen.map(|(sort, arg)| sort.show(arg).brief()).collect();
        if known < rule.args.len() {
            args.push("…".into());
        }
        let args = if args.is_empty() { String::new() } else { format!("({})", args.join(", ")) };
        let error = error.note(format!("in the move {}{args}", rule.name));
        if known < rule.args.len() && rule.guard.is_some() && error.kind() == ErrorKind::Rules {
            return error.help("a move's ranges are worked out before its `if` is tested");
        }
        error
    }

    #[inline(never)]
    pub(super) fn move_statement(&mut self, stmt: &Stmt) -> Result<()> {
        match &stmt.kind {
            StmtKind::Again => self.effects.again = true,
            StmtKind::Prefer(rank) => {
                let value = self.value(rank)?;
                self.effects.prefer = self.in_64_bits(&value, "preference", rank.span)?;
            }
            StmtKind::Gain(amount) | StmtKind::Cost(amount) => {
                let value = self.value(amount)?;
                if matches!(stmt.kind, StmtKind::Cost(_)) && value < Value::Int(0) {
                    let message =
                        format!("a cost cannot be negative, and this is {}", value.brief());
                    let help = "for a total of either sign, write `gain` from the mover's side";
                    return Err(self.fault(amount.span, message).help(help));
                }
                self.effects.weight = Some(match self.effects.weight.take() {
                    None => value,
                    Some(total) => {
                        arithmetic::binary(BinaryOp::Add, &total, &value, &mut self.meter)
                            .map_err(|error| self.fail(error, stmt.span))?
                    }
                });
            }
            StmtKind::Part(replaced) => self.emit_part(replaced, stmt.span)?,
            _ => {}
        }
        Ok(())
    }

    fn emit_part(&mut self, replaced: &[(usize, Expr)], span: Span) -> Result<()> {
        let mut fields = self.vars.fields.clone();
        for (index, value) in replaced {
            fields[*index] = self.value(value)?;
        }
        self.meter.reserve(&mut self.effects.parts, 1).map_err(|error| self.fail(error, span))?;
        self.effects.parts.push((fields, span));
        Ok(())
    }

    fn in_64_bits(&self, value: &Value, what: &str, span: Span) -> Result<i64> {
        let message = || format!("this {what}, {}, does not fit in 64 bits", value.brief());
        value.as_i64().ok_or_else(|| self.fault(span, message()))
    }

    pub(super) fn integer(&mut self, thunk: &Thunk, what: &str) -> Result<i64> {
        let value = self.thunk(thunk)?;
        self.in_64_bits(&value, what, thunk.expr.span)
    }

    #[inline(never)]
    pub(super) fn is_stuck(&mut self) -> Result<i64> {
        if self.stuck.is_none() {
            let mut is_stuck = true;
            self.each_move(&mut |_, _, _| {
                is_stuck = false;
                Break(())
            })?;
            self.stuck = Some(is_stuck);
        }
        Ok((self.stuck == Some(true)).into())
    }

    pub(super) fn ending(&mut self) -> Result<Option<i64>> {
        self.meter.tick()?;
        for rule in &self.program.ends {
            if !self.holds(&rule.condition)? {
                continue;
            }
            return Ok(Some(match &rule.result {
                EndResult::Win => 1,
                EndResult::Lose => -1,
                EndResult::Draw | EndResult::End => 0,
                EndResult::Score(points) => self.integer(points, "score")?,
                EndResult::Winner(who) => match self.thunk(who)? {
                    Value::Int(who @ (0 | 1)) if who == self.player as i64 => 1,
                    Value::Int(0 | 1) => -1,
                    other => {
                        let message = format!("the winner is player 0 or 1, not {}", other.brief());
                        return Err(self.fault(who.expr.span, message));
                    }
                },
            }));
        }
        Ok(None)
    }
}
