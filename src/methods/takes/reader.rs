//! Reads rules on integer fields as [terms](Term): when each move is legal, and what it leaves.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::terms::{Op, Opaque, Ranges, Term, Unknown};
use crate::lang::ir::{
    BinaryOp, Builtin, CompareOp, EndResult, Expr, ExprKind, MoveRule, Place, Reduce, Stmt,
    StmtKind, Target, UnaryOp, Variable,
};
use crate::lang::{Machine, Program, Type, Value};

/// Rules that take more steps to read, nest deeper or make a larger term, are given up.
const MOST_STEPS: usize = 4000;
const DEEPEST: usize = 60;
const LARGEST_TERM: usize = 200;
const MOST_BITS: u64 = 256;

/// In terms of the fields and, for a move, its one argument.
#[derive(Clone)]
pub(super) struct Formulas {
    pub moves: Vec<Effect>,
    /// Each end rule's condition, and whether it gives a loss.
    pub ends: Vec<(Term, bool)>,
}

/// What a move or a function does.
#[derive(Clone)]
pub(super) struct Effect {
    pub legal: Term,
    /// The fields after a move, or the one result of a function.
    pub after: Vec<Term>,
}

#[derive(Clone)]
struct Frame {
    fields: Vec<Term>,
    locals: Vec<Option<Term>>,
}

/// Every method gives `None` when it gives up.
struct Reader<'a> {
    program: &'a Program,
    machine: &'a mut Machine,
    steps: usize,
    depth: usize,
}

pub(super) fn read(program: &Program, machine: &mut Machine) -> Option<Formulas> {
    let mut reader = Reader { program, machine, steps: 0, depth: 0 };
    let fields: Vec<_> = (0..program.fields.len()).map(|it| Unknown::Field(it).into()).collect();
    let frame = |locals| Frame { fields: fields.clone(), locals: vec![None; locals] };
    let mut ends = Vec::new();
    for end in &program.ends {
        let is_loss = matches!(end.result, EndResult::Lose);
        if !(is_loss && matches!(end.condition.expr.kind, ExprKind::Stuck)) {
            ends.push((reader.test(&end.condition.expr, &frame(end.condition.locals))?, is_loss));
        }
    }
    let moves = program.moves.iter().map(|rule| reader.rule(rule, frame(rule.body.locals)));
    Some(Formulas { moves: moves.collect::<Option<_>>()?, ends })
}

fn apply<const N: usize>(op: Op, args: [Term; N]) -> Term {
    Ranges::default().apply(op, args.into())
}

fn at_most(a: &Term, b: &Term) -> Term {
    apply(Op::AtMostZero, [a.minus(b)])
}

fn both(a: Term, b: Term) -> Term {
    apply(Op::Min, [a, b])
}

fn truth(term: Term) -> Term {
    let is_test = Ranges::default()
        .interval(&term)
        .is_some_and(|it| !it.low.is_negative() && it.high <= 1.into());
    if is_test { term } else { apply(Op::IsZero, [term]).not() }
}

fn modest(term: Term) -> Option<Term> {
    let mut size = 0;
    let is_large = term.has_part(&mut |part| {
        size += 1 + part.parts.len();
        let mut numbers = part.parts.iter().map(|it| &it.1).chain([&part.constant]);
        size > LARGEST_TERM || numbers.any(|n| n.bits() > MOST_BITS)
    });
    (!is_large).then_some(term)
}

fn binary(op: BinaryOp, a: Term, b: Term) -> Term {
    let small = |most| b.as_number().and_then(BigInt::to_usize).filter(|&n| n <= most);
    let power = |bits: usize| Term::number(BigInt::from(1) << bits);
    let divides = b.as_number().is_some_and(BigInt::is_positive);
    match op {
        BinaryOp::Add => a.plus(&b),
        BinaryOp::Sub => a.minus(&b),
        BinaryOp::Mul => apply(Op::Product, [a, b]),
        BinaryOp::FloorDiv if divides => apply(Op::Quotient, [a, b]),
        BinaryOp::Mod if divides => {
            a.minus(&apply(Op::Quotient, [a.clone(), b.clone()]).times(b.constant))
        }
        BinaryOp::Pow if let Some(times) = small(8) => {
            (0..times).fold(Term::number(1), |all, _| apply(Op::Product, [all, a.clone()]))
        }
        BinaryOp::Shl if let Some(bits) = small(64) => apply(Op::Product, [a, power(bits)]),
        BinaryOp::Shr if let Some(bits) = small(64) => apply(Op::Quotient, [a, power(bits)]),
        _ => apply(Op::Opaque(Opaque::Binary(op)), [a, b]),
    }
}

impl Frame {
    fn read(&self, variable: Variable) -> Option<Term> {
        match variable {
            Variable::Field(index) => Some(self.fields[index].clone()),
            Variable::Local(index) | Variable::Shared(index) => self.locals[index].clone(),
        }
    }

    fn write(&mut self, place: &Place, value: Term) -> Option<()> {
        match place.variable {
            _ if !place.indices.is_empty() => return None,
            Variable::Field(index) => self.fields[index] = value,
            Variable::Local(index) | Variable::Shared(index) => self.locals[index] = Some(value),
        }
        Some(())
    }

    fn assign(&mut self, target: &Target, value: Term) -> Option<()> {
        if let Target::Place(place) = target { self.write(place, value) } else { None }
    }
}

impl Reader<'_> {
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.steps += 1;
        self.depth += 1;
        let result =
            if self.steps <= MOST_STEPS && self.depth <= DEEPEST { step(self) } else { None };
        self.depth -= 1;
        result
    }

    fn rule(&mut self, rule: &MoveRule, mut frame: Frame) -> Option<Effect> {
        let [(_, range)] = &rule.args[..] else { return None };
        let mut legal = self.holds(range, &Unknown::Argument.into(), &frame)?;
        frame.locals[0] = Some(Unknown::Argument.into());
        if let Some(guard) = &rule.guard {
            legal = both(legal, self.test(guard, &frame)?);
        }
        let effect = self.run(&Vec::from_iter(&rule.body.stmts), frame)?;
        Some(Effect { legal: both(legal, effect.legal), ..effect })
    }

    /// Whether a range of consecutive integers has this one.
    fn holds(&mut self, range: &Expr, item: &Term, frame: &Frame) -> Option<Term> {
        let (low, high) = match &range.kind {
            ExprKind::Through(low, high) => (self.value(low, frame)?, self.value(high, frame)?),
            ExprKind::Builtin(Builtin::Range, args) => {
                let (start, stop) = (self.value(&args[0], frame)?, self.value(&args[1], frame)?);
                match self.value(&args[2], frame)?.as_number()?.to_i8()? {
                    1 => (start, stop.shifted(-1)),
                    -1 => (stop.shifted(1), start),
                    _ => return None,
                }
            }
            ExprKind::Builtin(Builtin::Reversed, args) => {
                return self.nested(|reader| reader.holds(&args[0], item, frame));
            }
            _ => return None,
        };
        Some(both(at_most(&low, item), at_most(item, &high)))
    }

    /// Runs statements to the end of their body. Each side of a branch takes the rest along.
    fn run(&mut self, stmts: &[&Stmt], mut frame: Frame) -> Option<Effect> {
        let legal = Term::number(1);
        for (at, stmt) in stmts.iter().enumerate() {
            match &stmt.kind {
                StmtKind::Assign(target, value) => {
                    let value = self.value(value, &frame)?;
                    frame.assign(target, value)?;
                }
                StmtKind::AssignEach(pairs) => {
                    let values = self.values(pairs.iter().map(|(_, value)| value), &frame)?;
                    pairs
                        .iter()
                        .zip(values)
                        .try_for_each(|((to, _), value)| frame.assign(to, value))?;
                }
                StmtKind::Update(place, op, value) => {
                    let new = binary(*op, frame.read(place.variable)?, self.value(value, &frame)?);
                    frame.write(place, modest(new)?)?;
                }
                StmtKind::If(arms, otherwise) => {
                    return self.branch(arms, otherwise, &stmts[at + 1..], frame);
                }
                StmtKind::Prefer(_) => {}
                StmtKind::Skip => {
                    return Some(Effect { legal: Term::number(0), after: Vec::new() });
                }
                StmtKind::Return(None) => break,
                StmtKind::Return(Some(value)) => {
                    return Some(Effect { legal, after: vec![self.value(value, &frame)?] });
                }
                _ => return None,
            }
        }
        Some(Effect { legal, after: frame.fields })
    }

    fn branch(
        &mut self,
        arms: &[(Expr, Vec<Stmt>)],
        otherwise: &[Stmt],
        rest: &[&Stmt],
        frame: Frame,
    ) -> Option<Effect> {
        let run = |reader: &mut Self, body: &[Stmt], frame| {
            let stmts = Vec::from_iter(body.iter().chain(rest.iter().copied()));
            reader.nested(|reader| reader.run(&stmts, frame))
        };
        let Some(((test, body), others)) = arms.split_first() else {
            return run(self, otherwise, frame);
        };
        let (test, never) = (self.test(test, &frame)?, Term::number(0));
        if test.not() == never {
            return run(self, body, frame);
        }
        let no = self.nested(|reader| reader.branch(others, otherwise, rest, frame.clone()))?;
        if test == never {
            return Some(no);
        }
        let yes = run(self, body, frame)?;
        if yes.legal == never {
            return Some(Effect { legal: both(test.not(), no.legal), ..no });
        } else if no.legal == never {
            return Some(Effect { legal: both(test, yes.legal), ..yes });
        } else if yes.after.len() != no.after.len() {
            return None;
        }
        let choose = |(yes, no)| modest(apply(Op::Choice, [test.clone(), yes, no]));
        let after = yes.after.into_iter().zip(no.after).map(choose).collect::<Option<_>>()?;
        Some(Effect { legal: choose((yes.legal, no.legal))?, after })
    }

    fn test(&mut self, test: &Expr, frame: &Frame) -> Option<Term> {
        let (op, parts) = match &test.kind {
            ExprKind::And(parts) => (Op::Min, parts),
            ExprKind::Or(parts) => (Op::Max, parts),
            _ => return self.value(test, frame).map(truth),
        };
        let tests = parts.iter().map(|part| self.nested(|reader| reader.test(part, frame)));
        let tests = tests.collect::<Option<Vec<_>>>()?;
        modest(tests.into_iter().reduce(|all, test| apply(op.clone(), [all, test]))?)
    }

    fn values<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        frame: &Frame,
    ) -> Option<Vec<Term>> {
        exprs.into_iter().map(|expr| self.value(expr, frame)).collect()
    }

    fn value(&mut self, expr: &Expr, frame: &Frame) -> Option<Term> {
        if expr.ty != Type::Int {
            return None;
        }
        modest(match self.machine.closed_value(expr) {
            Some(Value::Big(number)) => Term::number((*number).clone()),
            Some(number) => Term::number(number.as_i64()?),
            None => self.nested(|reader| reader.evaluate(expr, frame))?,
        })
    }

    fn evaluate(&mut self, expr: &Expr, frame: &Frame) -> Option<Term> {
        Some(match &expr.kind {
            ExprKind::Variable(variable) => frame.read(*variable)?,
            ExprKind::Unary(UnaryOp::Negate, a) => self.value(a, frame)?.times(-1),
            ExprKind::Unary(UnaryOp::Not, a) => self.test(a, frame)?.not(),
            ExprKind::Unary(UnaryOp::Truth, a) => self.test(a, frame)?,
            ExprKind::Binary(op, a, b) => binary(*op, self.value(a, frame)?, self.value(b, frame)?),
            ExprKind::Compare(first, links) => self.compare(first, links, frame)?,
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let mut values = self.values(parts, frame)?;
                let last = values.pop()?;
                values.into_iter().try_rfold(last, |later, own| {
                    let holds = truth(own.clone());
                    modest(match (&expr.kind, holds == own && truth(later.clone()) == later) {
                        (ExprKind::And(_), true) => both(own, later),
                        (ExprKind::And(_), false) => apply(Op::Choice, [holds, later, own]),
                        (_, true) => apply(Op::Max, [own, later]),
                        (_, false) => apply(Op::Choice, [holds, own, later]),
                    })
                })?
            }
            ExprKind::Choose(test, yes, no) => apply(
                Op::Choice,
                [self.test(test, frame)?, self.value(yes, frame)?, self.value(no, frame)?],
            ),
            ExprKind::Index(list, index) => {
                let list = Opaque::ItemOf(self.machine.closed_value(list)?);
                apply(Op::Opaque(list), [self.value(index, frame)?])
            }
            ExprKind::Builtin(builtin, args) => self.builtin(*builtin, args, frame)?,
            ExprKind::Call(index, args) => self.call(*index, args, frame)?,
            _ => return None,
        })
    }

    fn compare(
        &mut self,
        first: &Expr,
        links: &[(CompareOp, Expr)],
        frame: &Frame,
    ) -> Option<Term> {
        let (mut all, mut left) = (Term::number(1), self.value(first, frame)?);
        if let [(CompareOp::In, range)] = links {
            return self.holds(range, &left, frame);
        }
        for (op, right) in links {
            let right = self.value(right, frame)?;
            let link = match op {
                CompareOp::Le => at_most(&left, &right),
                CompareOp::Ge => at_most(&right, &left),
                CompareOp::Lt => at_most(&right, &left).not(),
                CompareOp::Gt => at_most(&left, &right).not(),
                CompareOp::Eq => apply(Op::IsZero, [left.minus(&right)]),
                CompareOp::Ne => apply(Op::IsZero, [left.minus(&right)]).not(),
                CompareOp::In | CompareOp::NotIn => return None,
            };
            (all, left) = (both(all, link), right);
        }
        Some(all)
    }

    fn builtin(&mut self, builtin: Builtin, args: &[Expr], frame: &Frame) -> Option<Term> {
        if let (Builtin::Reduce(how @ (Reduce::Min | Reduce::Max)), [list]) = (builtin, args)
            && let ExprKind::List(items) = &list.kind
        {
            let op = if how == Reduce::Min { Op::Min } else { Op::Max };
            return self.values(items, frame)?.into_iter().reduce(|a, b| apply(op.clone(), [a, b]));
        }
        let args = self.values(args, frame)?;
        Some(match (builtin, &args[..]) {
            (Builtin::Abs, [a]) => apply(Op::Max, [a.clone(), a.times(-1)]),
            (Builtin::Isqrt, [a]) => apply(Op::Root, [a.clone()]),
            _ => Ranges::default().apply(Op::Opaque(Opaque::Builtin(builtin)), args),
        })
    }

    fn call(&mut self, index: usize, args: &[Expr], frame: &Frame) -> Option<Term> {
        let (function, args) = (&self.program.functions[index], self.values(args, frame)?);
        let mut locals: Vec<_> = args.iter().cloned().map(Some).collect();
        locals.resize(function.body.locals, None);
        let inner = Frame { fields: frame.fields.clone(), locals };
        let stmts = Vec::from_iter(&function.body.stmts);
        let effect = if function.recursive { None } else { self.run(&stmts, inner) };
        match effect {
            // A body that falls off its end gives all the fields, which are at least two.
            Some(Effect { mut after, .. }) if after.len() == 1 => after.pop(),
            _ if function.reads_position => None,
            _ => Some(Ranges::default().apply(Op::Opaque(Opaque::Call(index)), args)),
        }
    }
}
