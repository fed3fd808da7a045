//! Expressions.

use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

use super::{MOST_CASES, Run, digits};
use crate::automata::Connective;
use crate::game::Result;
use crate::lang::ir::{
    BinaryOp, Builtin, Clause, CompareOp, Expr, ExprKind, Fold, Reduce, SliceBounds, Stmt,
    StmtKind, Target, UnaryOp,
};
use crate::lang::{Span, Value, ops};
use crate::symbolic::logic::Bit;
use crate::symbolic::symbol::{LONGEST_LIST, Range, Symbol, WIDEST, beyond, joined};

const PRODUCT: &str = "a product of two large unknowns";

/// An assertion, or the unpacking of a move's argument.
fn is_repeatable(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Assign(Target::Unpack(_), whole) => matches!(whole.kind, ExprKind::Variable(_)),
        kind => matches!(kind, StmtKind::Assert(..)),
    }
}

impl Run<'_> {
    pub fn value(&mut self, expr: &Expr) -> Result<Symbol> {
        let value = stacker::maybe_grow(256 << 10, 8 << 20, || self.evaluate(expr));
        self.placed(value, expr.span).map(|value| self.generalised(value))
    }

    pub fn truth(&mut self, expr: &Expr) -> Result<Bit> {
        match self.unknowns() {
            Some(unknowns) => self.approximate_truth(expr, &unknowns),
            None => self.value(expr)?.truth(&self.logic),
        }
    }

    /// Tests of which any makes this one true. Joining them can take far more room than they do.
    pub fn disjuncts(&mut self, expr: &Expr, all: &mut Vec<Bit>) -> Result<()> {
        match &expr.kind {
            ExprKind::Fold(fold) if fold.reduce == Reduce::Any => {
                let mut items = Vec::new();
                self.gather(&fold.clauses, &fold.item, &self.logic.constant(true), &mut items)?;
                for (is_there, item) in items {
                    all.push(is_there & item.truth(&self.logic)?);
                }
            }
            _ => all.push(self.truth(expr)?),
        }
        Ok(())
    }

    pub(super) fn values<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<Symbol>> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Symbol> {
        Ok(match &expr.kind {
            ExprKind::Literal(value) => Symbol::Known(value.clone()),
            ExprKind::Variable(variable) => self.read(*variable, expr.span)?,
            ExprKind::Param(index) => self.param(*index, expr)?,
            ExprKind::Const(index) => self.constant(*index, expr)?,
            ExprKind::Player => self.player.clone(),
            ExprKind::Stuck => self.stuck.clone().into(),
            ExprKind::List(items) => self.values(items)?.into(),
            ExprKind::Unary(UnaryOp::Not, operand) => (!self.truth(operand)?).into(),
            ExprKind::Unary(UnaryOp::Truth, operand) => self.truth(operand)?.into(),
            ExprKind::Unary(op, operand) => {
                let minuend = Symbol::from(if *op == UnaryOp::Negate { 0 } else { -1 });
                let operand = self.value(operand)?;
                self.binary(BinaryOp::Sub, &minuend, &operand, expr.span)?
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(*op, &left, &right, expr.span)?
            }
            ExprKind::Compare(first, links) => {
                let first = self.value(first)?;
                self.chain(&first, links)?.into()
            }
            ExprKind::And(operands) => self.first_with_truth(false, operands)?,
            ExprKind::Or(operands) => self.first_with_truth(true, operands)?,
            ExprKind::Choose(condition, yes, no) => {
                let holds = self.truth(condition)?;
                let yes = self.under(&holds, |run| run.value(yes))?;
                match (yes, self.under(&!&holds, |run| run.value(no))?) {
                    (Some(yes), Some(no)) => Symbol::choose(&holds, &yes, &no)?,
                    (yes, no) => yes.or(no).ok_or_else(|| beyond("this"))?,
                }
            }
            ExprKind::Through(first, last) => {
                let (first, last) = (self.value(first)?, self.value(last)?);
                let stop = self.binary(BinaryOp::Add, &last, &1.into(), expr.span)?;
                self.builtin(Builtin::Range, &[first, stop, 1.into()], expr.span)?
            }
            ExprKind::Index(of, index) => {
                let (of, index) = (self.value(of)?, self.value(index)?);
                self.index(&of, &index, expr.span)?
            }
            ExprKind::Slice(of, bounds) => {
                let (of, bounds) = (self.value(of)?, self.slice_bounds(bounds)?);
                if let Symbol::Digits(n, _) = &of {
                    return digits::sliced(n, &bounds);
                }
                let items = of.list()?;
                let picks = self.picks(items.len(), &bounds)?;
                picks.into_iter().map(|at| items[at].clone()).collect::<Vec<_>>().into()
            }
            ExprKind::Fold(fold) => self.fold(fold, expr.span)?,
            ExprKind::Call(function, args) => {
                let args = self.values(args)?;
                self.call(*function, &args, expr.span)?
            }
            ExprKind::Builtin(builtin, args) => {
                let args = self.values(args)?;
                self.builtin(*builtin, &args, expr.span)?
            }
            ExprKind::Block(stmts, value) if stmts.iter().all(is_repeatable) => {
                self.block(stmts)?;
                self.value(value)?
            }
            // Some operands are evaluated twice or out of order, which only side effects would show.
            ExprKind::Block(..) => return Err(beyond("this expression")),
            ExprKind::Mutate(..) | ExprKind::Solve { .. } | ExprKind::Attribute(..) => {
                return Err(beyond("this call"));
            }
        })
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        a: &Symbol,
        b: &Symbol,
        span: Span,
    ) -> Result<Symbol> {
        if let Some(result) = self.on_digits(op, a, b)?.or_else(|| Self::on_heaps(op, a, b)) {
            return Ok(result);
        } else if op == BinaryOp::Add
            && !a.is_int()
            && Symbol::all_known(&[a.clone(), b.clone()]).is_none()
        {
            return Ok(Symbol::picked(joined(self.items(a)?, self.items(b)?)?));
        }
        let known =
            |run: &Self, a: &Value, b: &Value| ops::binary(op, a, b, run.budget).map(Symbol::Known);
        if let (Symbol::Known(a), Symbol::Known(b)) = (a, b) {
            return known(self, a, b);
        } else if op == BinaryOp::Mul && !(a.is_int() && b.is_int()) {
            return if a.is_int() { self.repeated(b, a) } else { self.repeated(a, b) };
        }
        let (x, y) = (self.int(a)?, self.int(b)?);
        if let Some(approximation) = &mut self.approximation
            && let Some(result) = approximation.binary(op, &x, &y)?
        {
            return Ok(result.into());
        } else if let Some(result) = self.by_radix(op, &x, &y)? {
            return Ok(result.into());
        }
        let result = match op {
            BinaryOp::Add => x.plus(&y).into(),
            BinaryOp::Sub => x.minus(&y).into(),
            BinaryOp::And => x.bitwise(Connective::And, &y).into(),
            BinaryOp::Or => x.bitwise(Connective::Or, &y).into(),
            BinaryOp::Xor => x.bitwise(Connective::Xor, &y).into(),
            BinaryOp::Mul => {
                let by_first = a.known().is_some()
                    || b.known().is_none() && (x.width() < y.width() || self.cases(b)?.is_none());
                let (factor, other) = if by_first { (a, y) } else { (b, x) };
                self.by_cases(factor, PRODUCT, |_, factor| Ok(other.times(factor).into()))?
            }
            BinaryOp::FloorDiv | BinaryOp::Mod => {
                self.fault(span, &!y.is_true())?;
                self.by_cases(b, "division by a large unknown", |_, divisor| {
                    if divisor.is_zero() {
                        return Ok(0.into());
                    }
                    // A diagram has a node for each remainder, or else for each quotient.
                    let odd_bits = divisor.bits() - divisor.trailing_zeros().unwrap_or(0);
                    if odd_bits > 24 && x.width() > Some(divisor.bits() as usize + 24) {
                        return Err(beyond("so large a divisor here"));
                    }
                    let (quotient, remainder) = x.divided(divisor);
                    Ok(if op == BinaryOp::Mod { remainder } else { quotient }.into())
                })?
            }
            BinaryOp::Shl | BinaryOp::Shr => {
                self.fault(span, &y.is_negative())?;
                let far = match x.width() {
                    Some(width) if op == BinaryOp::Shr => y.min(&y.number(width)),
                    _ => y,
                };
                let count = far.max(&far.number(0)).into();
                self.by_cases(&count, "a shift by a large unknown", |_, count| {
                    let count = count.to_usize().filter(|&count| count as u64 <= WIDEST);
                    let count = count.ok_or_else(|| beyond("so long a shift"))?;
                    let power = BigInt::from(1) << count;
                    Ok(if op == BinaryOp::Shl { x.times(&power) } else { x.divided(&power).0 }
                        .into())
                })?
            }
            BinaryOp::Pow => {
                self.fault(span, &y.is_negative())?;
                self.by_cases(b, "a large unknown power", |run, power| {
                    run.by_cases(a, PRODUCT, |run, base| {
                        known(run, &base.clone().into(), &power.abs().into())
                    })
                })?
            }
        };
        match &result {
            Symbol::Int(n) if n.width() > Some(2 * WIDEST as usize) => {
                Err(beyond("so large an integer"))
            }
            _ => Ok(result),
        }
    }

    fn repeated(&self, list: &Symbol, times: &Symbol) -> Result<Symbol> {
        let times = self.fixed(times, "a list whose length depends on the position")?;
        let items = list.list()?;
        let len = (times.max(BigInt::ZERO) * items.len()).to_usize();
        let len = len.filter(|&len| len <= LONGEST_LIST).ok_or_else(|| beyond("so long a list"))?;
        Ok(items.into_iter().cycle().take(len).collect::<Vec<_>>().into())
    }

    fn chain(&mut self, first: &Symbol, links: &[(CompareOp, Expr)]) -> Result<Bit> {
        let (mut holds, mut left) = (self.logic.constant(true), first.clone());
        for (op, right) in links {
            let Some((link, right)) = self.under(&holds, |run| {
                let (operand, logic) = (run.value(right)?, &run.logic);
                let (left, right) =
                    (digits::comparable(&left, &operand), digits::comparable(&operand, &left));
                let link = match op {
                    CompareOp::Eq => left.equals(&right, logic)?,
                    CompareOp::Ne => !left.equals(&right, logic)?,
                    CompareOp::Lt => left.is_less(&right, logic)?,
                    CompareOp::Ge => !left.is_less(&right, logic)?,
                    CompareOp::Gt => right.is_less(&left, logic)?,
                    CompareOp::Le => !right.is_less(&left, logic)?,
                    CompareOp::In => run.contains(&right, &left)?,
                    CompareOp::NotIn => !run.contains(&right, &left)?,
                };
                Ok((link, operand))
            })?
            else {
                break;
            };
            (holds, left) = (holds & link, right);
        }
        Ok(holds)
    }

    fn contains(&self, list: &Symbol, wanted: &Symbol) -> Result<Bit> {
        if let Some(range) = list.range(&self.logic) {
            return Ok(range.contains(&self.int(wanted)?));
        }
        self.items(list)?.iter().try_fold(self.logic.constant(false), |found, (is_there, item)| {
            Ok(found | (is_there & item.equals(wanted, &self.logic)?))
        })
    }

    /// The first operand whose truth is `deciding`, or else the last.
    fn first_with_truth(&mut self, deciding: bool, operands: &[Expr]) -> Result<Symbol> {
        let (mut result, mut goes_on) = (Symbol::from(0), self.logic.constant(true));
        for operand in operands {
            let Some(value) = self.under(&goes_on, |run| run.value(operand))? else { break };
            result = Symbol::choose(&goes_on, &value, &result)?;
            goes_on = goes_on & (value.truth(&self.logic)? ^ self.logic.constant(deciding));
        }
        Ok(result)
    }

    /// Each item that a list may have, with the condition for it to be there.
    pub fn items(&self, list: &Symbol) -> Result<Vec<(Bit, Symbol)>> {
        match list {
            Symbol::Picked(items) => Ok(items.to_vec()),
            Symbol::Range(range) if self.is_longer(range, MOST_CASES)? => {
                Err(beyond("a loop over a long range"))
            }
            Symbol::Range(range) => {
                let mut items = Vec::new();
                while self.is_longer(range, items.len())? {
                    let item = range.item(items.len());
                    items.push((range.reaches(&item), item.into()));
                }
                Ok(items)
            }
            _ => Ok(list.list()?.into_iter().map(|it| (self.logic.constant(true), it)).collect()),
        }
    }

    /// Whether a range can have more than `len` items here.
    pub fn is_longer(&self, range: &Rc<Range>, len: usize) -> Result<bool> {
        self.path().meets(&range.reaches(&range.item(len)))
    }

    /// Each place in a list that an index may mean, with the condition for that.
    pub(super) fn places(
        &mut self,
        index: &Symbol,
        len: usize,
        span: Span,
    ) -> Result<Vec<(Bit, usize)>> {
        let (index, size) = (self.int(index)?, len as i64);
        let inside = index.is_between(&index.number(-size), &index.number(size - 1));
        self.fault(span, &!&inside)?;
        let values = match index.as_constant() {
            Some(only) => vec![only],
            None => index.values(&(self.path() & inside), 2 * len)?.unwrap_or_default(),
        };
        let values = values.iter().filter_map(BigInt::to_i64).filter(|n| (-size..size).contains(n));
        Ok(values.map(|n| (index.equals(&index.number(n)), n.rem_euclid(size) as usize)).collect())
    }

    fn index(&mut self, of: &Symbol, index: &Symbol, span: Span) -> Result<Symbol> {
        let items = match (of, index) {
            (Symbol::Digits(n, true), _) => return self.digit(n, index, span),
            (Symbol::Heaps(heaps), Symbol::Place(0)) => return Ok(heaps.item.clone()),
            _ => of.list()?,
        };
        let places = self.places(index, items.len(), span)?;
        let Some(((_, last), others)) = places.split_last() else {
            // It is a fault, so any value will do.
            let any = self.approximation.as_ref().map(|_| Symbol::from(0));
            return items
                .into_iter()
                .next()
                .or(any)
                .ok_or_else(|| beyond("an index into an empty list"));
        };
        others.iter().try_fold(items[*last].clone(), |rest, (is_it, at)| {
            Symbol::choose(is_it, &items[*at], &rest)
        })
    }

    pub(super) fn slice_bounds(&mut self, bounds: &SliceBounds) -> Result<[Option<Value>; 3]> {
        let mut bound = |bound: &Option<Expr>| {
            let Some(bound) = bound else { return Ok(None) };
            let bound = self.value(bound)?;
            self.fixed(&bound, "a slice that depends on the position").map(|n| Some(n.into()))
        };
        Ok([bound(&bounds.start)?, bound(&bounds.stop)?, bound(&bounds.step)?])
    }

    /// The places that a slice picks among `len` items.
    pub(super) fn picks(&self, len: usize, bounds: &[Option<Value>; 3]) -> Result<Vec<usize>> {
        ops::picks(len, bounds.each_ref().map(Option::as_ref))
    }

    fn fold(&mut self, fold: &Fold, span: Span) -> Result<Symbol> {
        let default = self.values(&fold.default)?;
        if let Some(result) = self.fold_over_heaps(fold)? {
            return Ok(result);
        }
        let mut items = Vec::new();
        self.gather(&fold.clauses, &fold.item, &self.logic.constant(true), &mut items)?;
        self.reduce(fold.reduce, items, default.first(), span)
    }

    pub(super) fn gather(
        &mut self,
        clauses: &[Clause],
        item: &Expr,
        is_there: &Bit,
        items: &mut Vec<(Bit, Symbol)>,
    ) -> Result<()> {
        match clauses {
            [] => items.push((is_there.clone(), self.value(item)?)),
            [Clause::If(condition), rest @ ..] => {
                let holds = self.truth(condition)?;
                self.under(&holds, |run| run.gather(rest, item, &(is_there & &holds), items))?;
            }
            [Clause::For(lanes), rest @ ..] => {
                for (happens, values) in self.rounds(lanes)? {
                    self.under(&happens, |run| {
                        run.assign_lanes(lanes, values)?;
                        run.gather(rest, item, &(is_there & &happens), items)
                    })?;
                }
            }
        }
        Ok(())
    }
}
