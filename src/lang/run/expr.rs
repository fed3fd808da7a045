//! Expressions. Each sort has a function of its own, which keeps the dispatcher's frame small.

use super::{BOXED, Run};
use crate::game::{Error, Result};
use crate::lang::Value;
use crate::lang::ir::{BinaryOp, CompareOp, Expr, ExprKind, SliceBounds, Span, UnaryOp};
use crate::lang::ops::arithmetic::{binary, in_64_bits};
use crate::lang::ops::sequence::{self, offset};
use crate::lang::value::Items;

/// `None` for the operators that search.
#[inline(always)]
fn compare_ints(op: CompareOp, a: i64, b: i64) -> Option<bool> {
    Some(match op {
        CompareOp::Eq => a == b,
        CompareOp::Ne => a != b,
        CompareOp::Lt => a < b,
        CompareOp::Le => a <= b,
        CompareOp::Gt => a > b,
        CompareOp::Ge => a >= b,
        CompareOp::In | CompareOp::NotIn => return None,
    })
}

/// An item that is in range and cheap to reach.
#[inline(always)]
fn quick_item(of: &Value, index: i64) -> Option<Value> {
    match of.as_list()?.items() {
        Items::Ints(ints) => Some(Value::Int(ints[offset(index, ints.len())?])),
        Items::Values(values) => Some(values[offset(index, values.len())?].clone()),
        Items::Range(_) => None,
    }
}

#[inline(always)]
fn quick_row(of: &Value, index: i64) -> Option<&Value> {
    let Items::Values(rows) = of.as_list()?.items() else { return None };
    Some(&rows[offset(index, rows.len())?])
}

impl Run<'_> {
    /// The value, packed.
    #[inline(always)]
    pub(super) fn eval(&mut self, expr: &Expr) -> Result<i64> {
        let leaf = match &expr.kind {
            ExprKind::Variable(variable) => self.vars.get(*variable),
            ExprKind::Literal(value) => value,
            _ => return self.dispatch(expr),
        };
        match *leaf {
            Value::Int(n) if n != BOXED => Ok(n),
            _ => self.copy(expr),
        }
    }

    #[inline(always)]
    pub(super) fn truth(&mut self, expr: &Expr) -> Result<bool> {
        Ok(match self.eval(expr)? {
            BOXED => self.take_truth(),
            n => n != 0,
        })
    }

    #[inline(never)]
    fn take_truth(&mut self) -> bool {
        self.unpack(BOXED).is_true()
    }

    #[inline(never)]
    fn dispatch(&mut self, expr: &Expr) -> Result<i64> {
        match &expr.kind {
            ExprKind::Literal(_)
            | ExprKind::Variable(_)
            | ExprKind::Param(_)
            | ExprKind::Const(_) => self.copy(expr),
            ExprKind::Player => Ok(self.player as i64),
            ExprKind::Stuck => self.is_stuck(),
            ExprKind::List(items) => self.list(items, expr.span),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, expr),
            ExprKind::Compare(first, links) => self.compare(first, links),
            ExprKind::And(operands) => self.logic(operands, false),
            ExprKind::Or(operands) => self.logic(operands, true),
            ExprKind::Choose(condition, yes, no) => self.choose(condition, yes, no),
            ExprKind::Through(first, last) => self.through(first, last, expr.span),
            ExprKind::Index(of, index) => self.index(of, index, expr),
            ExprKind::Slice(of, bounds) => self.slice(of, bounds, expr.span),
            ExprKind::Fold(fold) => self.fold(fold, expr.span),
            ExprKind::Block(stmts, value) => self.block(stmts).and_then(|_| self.eval(value)),
            ExprKind::Call(function, args) => self.call(*function, args, expr),
            ExprKind::Builtin(builtin, args) => self.builtin(*builtin, args, expr),
            ExprKind::Mutate(mutation, place, args) => self.mutate(*mutation, place, args),
            ExprKind::Solve { settings, sum } => self.solve(settings, *sum),
            ExprKind::Attribute(answer, attribute) => self.attribute(answer, *attribute, expr),
        }
    }

    #[inline(never)]
    fn copy(&mut self, expr: &Expr) -> Result<i64> {
        match (self.vars.held(expr), &expr.kind) {
            (Some(&Value::Int(n)), _) if n != BOXED => Ok(n),
            (Some(value), _) => Ok(self.pack(value.clone())),
            (None, ExprKind::Const(index)) => self.constant(*index).map(|value| self.pack(value)),
            (None, _) => Err(self.unassigned(expr.span)),
        }
    }

    #[cold]
    pub(super) fn unassigned(&self, span: Span) -> Error {
        let name = self.program.sources.text(span).split('[').next().unwrap_or_default();
        self.fault(span, format!("`{}` is read before it is assigned", name.trim()))
    }

    #[inline(never)]
    fn list(&mut self, exprs: &[Expr], span: Span) -> Result<i64> {
        if let [only] = exprs {
            let list = match self.value(only)? {
                Value::Int(n) => Value::letter(n),
                other => Items::Values(vec![other]).into(),
            };
            let list = self.meter.tick().map(|()| list);
            return self.deliver(list, span);
        }
        let mut items = match exprs.first().map(|first| first.ty.peeled()) {
            Some((0, crate::lang::Type::Int)) | None => {
                Items::Ints(Vec::with_capacity(exprs.len()))
            }
            Some(_) => Items::Values(Vec::with_capacity(exprs.len())),
        };
        for expr in exprs {
            let item = self.value(expr)?;
            items.push(item, &mut self.meter).map_err(|error| self.fail(error, span))?;
        }
        let list = self.meter.charge(exprs.len()).map(|()| items.into());
        self.deliver(list, span)
    }

    #[inline(never)]
    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Result<i64> {
        let minuend = match op {
            UnaryOp::Not => return self.truth(operand).map(|truth| (!truth).into()),
            UnaryOp::Truth => return self.truth(operand).map(i64::from),
            UnaryOp::Negate => 0,
            UnaryOp::Invert => -1,
        };
        let n = self.eval(operand)?;
        self.combine(BinaryOp::Sub, minuend, n, &operand.span)
    }

    #[inline(never)]
    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, whole: &Expr) -> Result<i64> {
        let a = self.eval(left)?;
        if a == BOXED {
            return self.binary_of_boxed(op, right, &whole.span);
        }
        let b = self.eval(right)?;
        self.combine(op, a, b, &whole.span)
    }

    /// `a` is a plain integer, and `b` is packed.
    #[inline(always)]
    pub(super) fn combine(&mut self, op: BinaryOp, a: i64, b: i64, span: &Span) -> Result<i64> {
        match in_64_bits(op, a, b) {
            Some(result) if b != BOXED && result != BOXED => Ok(result),
            _ => self.combine_slowly(op, a, b, *span),
        }
    }

    #[inline(never)]
    fn combine_slowly(&mut self, op: BinaryOp, a: i64, b: i64, span: Span) -> Result<i64> {
        let b = self.unpack(b);
        let result = binary(op, &Value::Int(a), &b, &mut self.meter);
        self.deliver(result, span)
    }

    #[inline(never)]
    fn binary_of_boxed(&mut self, op: BinaryOp, right: &Expr, span: &Span) -> Result<i64> {
        let (a, b) = (self.unpack(BOXED), self.value(right)?);
        let result = binary(op, &a, &b, &mut self.meter);
        self.deliver(result, *span)
    }

    #[inline(never)]
    fn compare(&mut self, first: &Expr, links: &[(CompareOp, Expr)]) -> Result<i64> {
        let mut a = self.eval(first)?;
        for (done, (op, right)) in links.iter().enumerate() {
            if a == BOXED || matches!(op, CompareOp::In | CompareOp::NotIn) {
                return self.compare_values(a, &links[done..]);
            }
            let b = self.eval(right)?;
            if b == BOXED {
                return self.compare_with_boxed(a, &links[done..]);
            }
            if compare_ints(*op, a, b) == Some(false) {
                return Ok(0);
            }
            a = b;
        }
        Ok(1)
    }

    /// The first link's right side has been evaluated, and is boxed.
    #[cold]
    fn compare_with_boxed(&mut self, a: i64, links: &[(CompareOp, Expr)]) -> Result<i64> {
        let (op, right) = &links[0];
        match sequence::holds(*op, &Value::Int(a), &self.boxed, &mut self.meter) {
            Ok(true) => self.compare_values(BOXED, &links[1..]),
            Ok(false) => Ok(0),
            Err(error) => Err(self.fail(error, right.span)),
        }
    }

    #[inline(never)]
    fn compare_values(&mut self, first: i64, links: &[(CompareOp, Expr)]) -> Result<i64> {
        let mut left = self.unpack(first);
        for (done, (op, right)) in links.iter().enumerate() {
            let is_last = done + 1 == links.len();
            let holds = match (self.vars.held(right), &right.kind, op) {
                (Some(right), ..) if is_last => sequence::holds(*op, &left, right, &mut self.meter),
                (_, ExprKind::List(options), CompareOp::In | CompareOp::NotIn) if is_last => {
                    Ok(self.is_among(&left, options)? == (*op == CompareOp::In))
                }
                _ => {
                    let right = self.value(right)?;
                    let holds = sequence::holds(*op, &left, &right, &mut self.meter);
                    left = right;
                    holds
                }
            };
            if !holds.map_err(|error| self.fail(error, right.span))? {
                return Ok(0);
            }
        }
        Ok(1)
    }

    /// `item in [a, b, c]`, without making the list.
    fn is_among(&mut self, item: &Value, options: &[Expr]) -> Result<bool> {
        options.iter().try_fold(false, |found, expr| {
            let option = self.value(expr)?;
            let equal = sequence::holds(CompareOp::Eq, item, &option, &mut self.meter);
            Ok(equal.map_err(|error| self.fail(error, expr.span))? || found)
        })
    }

    /// Gives the first operand whose truth is `deciding`, or else the last.
    #[inline(never)]
    fn logic(&mut self, operands: &[Expr], deciding: bool) -> Result<i64> {
        let mut packed = 0;
        for operand in operands {
            packed = self.eval(operand)?;
            if (if packed == BOXED { self.boxed.is_true() } else { packed != 0 }) == deciding {
                break;
            }
        }
        Ok(packed)
    }

    #[inline(never)]
    fn choose(&mut self, condition: &Expr, yes: &Expr, no: &Expr) -> Result<i64> {
        let chosen = if self.truth(condition)? { yes } else { no };
        self.eval(chosen)
    }

    #[inline(never)]
    fn through(&mut self, first: &Expr, last: &Expr, span: Span) -> Result<i64> {
        let range = sequence::through(&self.value(first)?, &self.value(last)?);
        self.deliver(range, span)
    }

    /// A named list, or a row of one, is looked into where it is, once the indices are known.
    #[inline(never)]
    fn index(&mut self, of: &Expr, index: &Expr, whole: &Expr) -> Result<i64> {
        if self.vars.held(of).is_some() {
            let at = self.eval(index)?;
            if let Some(item) = self.vars.held(of).and_then(|of| quick_item(of, at)) {
                return Ok(self.pack(item));
            }
            return self.index_slowly(of, None, at, whole.span);
        }
        if let ExprKind::Index(grid, row) = &of.kind
            && self.vars.held(grid).is_some()
        {
            let row = self.eval(row)?;
            if row == BOXED {
                let row = self.index_slowly(grid, None, row, of.span)?;
                return self.index_of_packed(row, index, whole.span);
            }
            let at = self.eval(index)?;
            let grid_item = |grid| quick_item(quick_row(grid, row)?, at);
            if let Some(item) = self.vars.held(grid).and_then(grid_item) {
                return Ok(self.pack(item));
            }
            return self.index_slowly(grid, Some((row, of.span)), at, whole.span);
        }
        let of = self.eval(of)?;
        self.index_of_packed(of, index, whole.span)
    }

    #[inline(never)]
    fn index_of_packed(&mut self, of: i64, index: &Expr, span: Span) -> Result<i64> {
        let (of, index) = (self.unpack(of), self.value(index)?);
        let item = sequence::item(&of, &index);
        self.deliver(item, span)
    }

    #[cold]
    fn index_slowly(
        &mut self,
        named: &Expr,
        row: Option<(i64, Span)>,
        at: i64,
        span: Span,
    ) -> Result<i64> {
        let (at, mut of) = (self.unpack(at), self.value(named)?);
        if let Some((row, span)) = row {
            let row = sequence::item(&of, &Value::Int(row));
            of = row.map_err(|error| self.fail(error, span))?;
        }
        let item = sequence::item(&of, &at);
        self.deliver(item, span)
    }

    pub(super) fn slice_bounds(&mut self, bounds: &SliceBounds) -> Result<[Option<Value>; 3]> {
        let mut bound = |bound: &Option<Expr>| bound.as_ref().map(|b| self.value(b)).transpose();
        Ok([bound(&bounds.start)?, bound(&bounds.stop)?, bound(&bounds.step)?])
    }

    #[inline(never)]
    fn slice(&mut self, of: &Expr, bounds: &SliceBounds, span: Span) -> Result<i64> {
        let (of, bounds) = (self.value(of)?, self.slice_bounds(bounds)?);
        let slice = sequence::slice(&of, bounds.each_ref().map(Option::as_ref), &mut self.meter);
        self.deliver(slice, span)
    }
}
