//! Expressions and their operators.

use super::Translator;
use super::symbol::Sym;
use super::walk::{ANY_CHANGE, element};
use crate::compile::machine::{Arith, Flow, Reg, Stop};
use crate::compile::runtime::Call;
use crate::compile::runtime::contest::Request;
use crate::compile::runtime::helpers::{self, Purpose};
use crate::compile::shape::{Interval, Shape};
use crate::lang::ir::{BinaryOp, Builtin, CompareOp, Expr, ExprKind, Type, UnaryOp};
use crate::lang::ops;

impl Translator<'_, '_> {
    /// The value of an expression. One that names a variable, or an item of one, is still owned
    /// by it; every other value is the caller's own, or marked as shared.
    pub(super) fn value(&mut self, expr: &Expr) -> Flow<Sym> {
        self.nested(|t| t.evaluate(expr))
    }

    /// The value of an expression, fit to be kept.
    pub(super) fn owned(&mut self, expr: &Expr) -> Flow<Sym> {
        let value = self.value(expr)?;
        if matches!(expr.kind, ExprKind::Variable(_) | ExprKind::Index(..)) {
            self.share(&value);
        }
        Ok(value)
    }

    fn changes_anything<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
        ANY_CHANGE.in_any(exprs)
    }

    /// Values to be looked at together. A later one may change a list that an earlier one names.
    pub(super) fn operands<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr, IntoIter: Clone>,
    ) -> Flow<Vec<Sym>> {
        let mut exprs = exprs.into_iter();
        let mut values = Vec::new();
        while let Some(expr) = exprs.next() {
            let at_risk = expr.ty != Type::Int
                && element(expr).is_some()
                && self.changes_anything(exprs.clone());
            values.push(if at_risk { self.owned(expr)? } else { self.value(expr)? });
        }
        Ok(values)
    }

    pub(super) fn int(&mut self, expr: &Expr) -> Flow<Reg> {
        self.value(expr)?.int()
    }

    pub(super) fn ints(&mut self, exprs: &[Expr]) -> Flow<Vec<Reg>> {
        exprs.iter().map(|expr| self.int(expr)).collect()
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Flow<Reg> {
        let value = self.value(expr)?;
        self.truth(&value)
    }

    pub(super) fn truth(&mut self, value: &Sym) -> Flow<Reg> {
        let number = value.int().or_else(|_| self.len(value))?;
        Ok(self.code.truth(number))
    }

    fn evaluate(&mut self, expr: &Expr) -> Flow<Sym> {
        match &expr.kind {
            ExprKind::Literal(value) => self.known(value),
            ExprKind::Variable(variable) => self.read(*variable, &[]),
            ExprKind::Param(index) => self.known(&self.unit.setup.params[*index]),
            ExprKind::Const(index) => {
                let value = self.unit.machine.constant(*index).map_err(|_| Stop::Dead)?;
                self.known(&value)
            }
            ExprKind::Player => Ok(self.slots[self.player_slot()].clone()),
            ExprKind::Stuck => Ok(self.slots[self.player_slot() + 1].clone()),
            ExprKind::List(items) => {
                Ok(Sym::list(items.iter().map(|item| self.owned(item)).collect::<Flow<_>>()?))
            }
            ExprKind::Unary(op, operand) => self.unary(*op, operand).map(Sym::Int),
            ExprKind::Binary(op, a, b) => {
                let both = self.operands([&**a, b])?;
                self.binary(*op, &both[0], &both[1])
            }
            ExprKind::Compare(first, links) => {
                let at_risk = self.changes_anything(links.iter().map(|(_, expr)| expr));
                let first = if at_risk { self.owned(first)? } else { self.value(first)? };
                self.chain(&first, links, at_risk)
            }
            ExprKind::And(operands) => self.first_deciding(operands, false),
            ExprKind::Or(operands) => self.first_deciding(operands, true),
            ExprKind::Choose(test, yes, no) => {
                let holds = self.condition(test)?;
                self.either(holds, |t| t.owned(yes), |t| t.owned(no))
            }
            ExprKind::Through(low, high) => {
                let (low, high) = (self.int(low)?, self.int(high)?);
                let stop = self.code.add_int(high, 1)?;
                self.range(low, stop, 1)
            }
            ExprKind::Index(list, index) => {
                // A named list is read after its indices, which matters if they change it.
                if let Some((variable, indices)) = element(expr) {
                    let indices = indices
                        .into_iter()
                        .map(|index| self.int(index))
                        .collect::<Flow<Vec<_>>>()?;
                    return self.read(variable, &indices);
                }
                let both = self.operands([&**list, index])?;
                self.index(&both[0], both[1].int()?)
            }
            ExprKind::Slice(list, bounds) => {
                let list = if ANY_CHANGE.in_bounds(bounds) {
                    self.owned(list)?
                } else {
                    self.value(list)?
                };
                let bounds = self.slice_bounds(bounds)?;
                self.slice(&list, &bounds)
            }
            ExprKind::Fold(fold) => self.fold(fold, expr.span),
            ExprKind::Block(stmts, value) => self.run(stmts).and_then(|()| self.owned(value)),
            ExprKind::Call(function, args) => self.call(*function, args),
            ExprKind::Builtin(Builtin::Str, args)
                if let [value, Expr { kind: ExprKind::Literal(model), .. }] = &args[..] =>
            {
                let args = [self.value(value)?];
                self.apply(Purpose::Str(model.clone()), &args, &Shape::any(&expr.ty))
            }
            ExprKind::Builtin(builtin, args) if builtin.is_console() => {
                let args = self.operands(args)?;
                self.request(Request::Console(*builtin), &args, expr)
            }
            ExprKind::Builtin(builtin, args) => {
                // An argument without a value is a sort, for a message that the interpreter gives.
                let args = self.operands(args.iter().filter(|arg| arg.ty != Type::Nothing))?;
                self.builtin(*builtin, &args, expr)
            }
            ExprKind::Mutate(mutation, place, args) => self.mutate(*mutation, place, args),
            ExprKind::Solve { settings, sum } => {
                let args = self.operands(settings.iter().map(|(_, value)| value))?;
                self.request(
                    Request::Solve(self.program.roles(settings, *sum).collect()),
                    &args,
                    expr,
                )
            }
            // The arguments of a move that mixes types are no one list.
            ExprKind::Attribute(..) if expr.ty == Type::List(Type::Nothing.into()) => {
                Err(Stop::Dead)
            }
            ExprKind::Attribute(answer, attribute) => {
                let args = [self.value(answer)?];
                let is_last_use = matches!(answer.kind, ExprKind::Solve { .. });
                self.request(
                    Request::Attribute(*attribute, expr.ty.clone(), is_last_use),
                    &args,
                    expr,
                )
            }
        }
    }

    fn request(&mut self, request: Request, args: &[Sym], call: &Expr) -> Flow<Sym> {
        self.apply(Purpose::Contest(request), args, &Shape::any(&call.ty))
    }

    pub(super) fn either(
        &mut self,
        condition: Reg,
        yes: impl FnOnce(&mut Self) -> Flow<Sym>,
        no: impl FnOnce(&mut Self) -> Flow<Sym>,
    ) -> Flow<Sym> {
        self.computed(Sym::Unset, |t, slot, _| {
            let keep = |t: &mut Self, value| t.slots[slot] = value;
            t.branch(
                condition,
                |t| yes(t).map(|value| keep(t, value)),
                |t| no(t).map(|value| keep(t, value)),
            )
        })
    }

    /// The first operand whose truth is `deciding`, or else the last.
    fn first_deciding(&mut self, operands: &[Expr], deciding: bool) -> Flow<Sym> {
        let (first, rest) = operands.split_first().ok_or(Stop::Dead)?;
        let mut value = self.owned(first)?;
        if rest.is_empty() {
            return Ok(value);
        }
        let mut decides = self.truth(&value)?;
        if !deciding {
            decides = self.code.not(decides);
        }
        if let Sym::Int(number) = value
            && (!deciding || self.code.range(number).within(Interval::BOOL))
        {
            value = Sym::Int(self.code.int(deciding));
        }
        self.either(decides, |_| Ok(value), |t| t.nested(|t| t.first_deciding(rest, deciding)))
    }

    fn chain(&mut self, left: &Sym, links: &[(CompareOp, Expr)], at_risk: bool) -> Flow<Sym> {
        let ((op, right), rest) = links.split_first().ok_or(Stop::Dead)?;
        if rest.is_empty()
            && matches!(op, CompareOp::In | CompareOp::NotIn)
            && let Some(is_in) = self.is_in_call(right, left)?
        {
            return Ok(Sym::Int(if *op == CompareOp::In { is_in } else { self.code.not(is_in) }));
        }
        let right = if at_risk { self.owned(right)? } else { self.value(right)? };
        let holds = match op {
            CompareOp::Eq | CompareOp::Ne => self.equal(left, &right)?,
            CompareOp::Lt | CompareOp::Ge => self.less(left, &right)?,
            CompareOp::Gt | CompareOp::Le => self.less(&right, left)?,
            CompareOp::In | CompareOp::NotIn => self.contains(&right, left)?,
        };
        let opposite =
            matches!(op, CompareOp::Ne | CompareOp::Ge | CompareOp::Le | CompareOp::NotIn);
        let holds = if opposite { self.code.not(holds) } else { holds };
        if rest.is_empty() {
            return Ok(Sym::Int(holds));
        }
        self.either(
            holds,
            |t| t.nested(|t| t.chain(&right, rest, at_risk)),
            |t| Ok(Sym::Int(t.code.int(0))),
        )
    }

    pub(super) fn equal(&mut self, a: &Sym, b: &Sym) -> Flow<Reg> {
        if let (Sym::Int(a), Sym::Int(b)) = (a, b) {
            return Ok(self.code.equal(*a, *b));
        }
        match self.short_len(a).zip(self.short_len(b)) {
            Some((len, other)) if len != other => Ok(self.code.int(0)),
            Some(_) => {
                let (a, b) = self.items(a)?.zip(self.items(b)?).ok_or(Stop::Dead)?;
                let pairs = a
                    .iter()
                    .zip(b.iter())
                    .map(|(a, b)| self.equal(a, b))
                    .collect::<Flow<Vec<_>>>()?;
                Ok(self.code.all_of(&pairs))
            }
            None => {
                let (order, zero) = (self.compare_in_memory(a, b)?, self.code.int(0));
                Ok(self.code.equal(order, zero))
            }
        }
    }

    pub(super) fn less(&mut self, a: &Sym, b: &Sym) -> Flow<Reg> {
        const MOST_COMPARED_INLINE: usize = 8;
        if let (Sym::Int(a), Sym::Int(b)) = (a, b) {
            return Ok(self.code.less(*a, *b));
        }
        if self
            .short_len(a)
            .zip(self.short_len(b))
            .is_none_or(|(a, b)| a.min(b) > MOST_COMPARED_INLINE)
        {
            let (order, zero) = (self.compare_in_memory(a, b)?, self.code.int(0));
            return Ok(self.code.less(order, zero));
        }
        let (a, b) = self.items(a)?.zip(self.items(b)?).ok_or(Stop::Dead)?;
        a.iter().zip(b.iter()).rev().try_fold(self.code.int(a.len() < b.len()), |later, (a, b)| {
            let (same, less) = (self.equal(a, b)?, self.less(a, b)?);
            Ok(self.code.select(same, later, less))
        })
    }

    fn compare_in_memory(&mut self, a: &Sym, b: &Sym) -> Flow<Reg> {
        let (a, b) = (self.heap(a)?, self.heap(b)?);
        let args = [a.address, b.address, self.count(a.depth().max(b.depth()))];
        Ok(self.helper(Call::of3(helpers::compare, args), Interval::new(-1, 1)))
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Flow<Reg> {
        let value = self.value(operand)?;
        match op {
            UnaryOp::Negate => self.code.negate(value.int()?),
            UnaryOp::Invert => {
                let minus_one = self.code.int(-1);
                Ok(self.code.bitwise(Arith::Xor, value.int()?, minus_one))
            }
            UnaryOp::Truth => self.truth(&value),
            UnaryOp::Not => self.truth(&value).map(|holds| self.code.not(holds)),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: &Sym, right: &Sym) -> Flow<Sym> {
        let (a, b) = match (left, right) {
            (&Sym::Int(a), &Sym::Int(b)) => (a, b),
            (list, &Sym::Int(times)) | (&Sym::Int(times), list) => {
                return self.repeated(list, times);
            }
            _ => return self.concatenate(left, right),
        };
        if let Some((a, b)) = self.code.known(a).zip(self.code.known(b)) {
            let value = ops::binary(op, &a.into(), &b.into(), &self.unit.budget);
            return self.known(&value.map_err(|_| Stop::Dead)?);
        }
        Ok(Sym::Int(match op {
            BinaryOp::Add => self.code.add(a, b)?,
            BinaryOp::Sub => self.code.sub(a, b)?,
            BinaryOp::Mul => self.code.mul(a, b)?,
            BinaryOp::FloorDiv => self.code.divide(a, b)?.0,
            BinaryOp::Mod => self.code.divide(a, b)?.1,
            BinaryOp::Pow => self.power(a, b)?,
            BinaryOp::And => self.code.bitwise(Arith::And, a, b),
            BinaryOp::Or => self.code.bitwise(Arith::Or, a, b),
            BinaryOp::Xor => self.code.bitwise(Arith::Xor, a, b),
            BinaryOp::Shl => self.code.shift_left(a, b)?,
            BinaryOp::Shr => self.code.shift_right(a, b)?,
        }))
    }

    fn power(&mut self, base: Reg, exponent: Reg) -> Flow<Reg> {
        let one = self.code.int(1);
        match (self.code.known(base), self.code.known(exponent)) {
            (_, Some(times @ 0..=4)) => {
                (0..times).try_fold(one, |product, _| self.code.mul(product, base))
            }
            (Some(2), _) => self.code.shift_left(one, exponent),
            _ => {
                let range =
                    if self.code.range(base).low >= 0 { Interval::NATURAL } else { Interval::WORD };
                let args = [self.code.narrow(base)?, self.code.narrow(exponent)?];
                self.fallible_helper(Call::of2(helpers::power, args), range)
            }
        }
    }

    /// `range(start, stop, step)`, whose step is not zero.
    pub(super) fn range(&mut self, start: Reg, stop: Reg, step: i64) -> Flow<Sym> {
        let (start, stop) = (self.code.narrow(start)?, self.code.narrow(stop)?);
        let (from, to) = (self.code.range(start), self.code.range(stop));
        let items = match step > 0 {
            true => Interval::new(from.low, (to.high - 1).max(from.low)),
            false => Interval::new((to.low + 1).min(from.high), from.high),
        };
        Ok(Sym::Range { start, step, len: self.steps_between(start, stop, step)?, items })
    }
}
