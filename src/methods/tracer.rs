//! Finds the [`Trend`] of each part of a move rule.
//!
//! This follows the typed rules without running them. It may answer [`Trend::Unknown`], but what
//! else it answers holds for every position and every choice of arguments.

use super::trend::Trend::{self, *};
use super::trend::{binary, compare, interval, reduce};
use crate::lang::ir::{
    BinaryOp, Builtin, Clause, CompareOp, Expr, ExprKind, Lane, MoveRule, Reduce, Span, Stmt,
    StmtKind, Target, Thunk, UnaryOp, Variable,
};
use crate::lang::{Machine, Program, Value};

/// Rules that take more steps to follow, or nest deeper, are given up.
const MOST_STEPS: usize = 20_000;
const DEEPEST: usize = 60;

/// What a move rule does as the variables grow.
pub(super) struct RuleTrends {
    /// The range of each argument, in which earlier arguments are as the caller made them.
    pub ranges: Vec<Trend>,
    /// Each thing that must be true for the move to be legal, with its place and link in a chain.
    pub conditions: Vec<((Span, usize), Trend)>,
    /// The fields after the move.
    pub fields: Vec<Trend>,
    /// It might fail for some values of the variables, though not for their greatest.
    pub may_fail: bool,
}

/// Follows one piece of the rules. Every method gives `None` when it gives up.
pub(super) struct Tracer<'a> {
    program: &'a Program,
    machine: &'a mut Machine,
    fields: Vec<Trend>,
    locals: Vec<Option<Trend>>,
    conditions: Vec<((Span, usize), Trend)>,
    /// Assignments here may not happen, so the old values stay possible.
    is_optional: bool,
    /// Whether they happen depends on what varies.
    is_tainted: bool,
    /// A jump that depends on what varies has been passed, so the rest is tainted too.
    has_escaped: bool,
    /// Something was evaluated that has no known trend, or that only some values reach.
    may_fail: bool,
    /// How many operations have been met that are an error for some operands.
    partial_operations: usize,
    result: Option<Trend>,
    steps: usize,
    depth: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(program: &'a Program, machine: &'a mut Machine, fields: Vec<Trend>) -> Self {
        let (locals, conditions, result) = Default::default();
        let [is_optional, is_tainted, has_escaped] = [false; 3];
        Self {
            program,
            machine,
            fields,
            locals,
            conditions,
            is_optional,
            is_tainted,
            has_escaped,
            may_fail: false,
            partial_operations: 0,
            result,
            steps: 0,
            depth: 0,
        }
    }

    pub fn thunk(mut self, thunk: &Thunk) -> Option<Trend> {
        self.locals = vec![None; thunk.locals];
        let trend = self.value(&thunk.expr)?;
        Some(if self.may_fail { Unknown } else { trend })
    }

    /// Each argument has the trend `argument`.
    pub fn rule(mut self, rule: &MoveRule, argument: &Trend) -> Option<RuleTrends> {
        self.locals = vec![None; rule.body.locals];
        let mut ranges = Vec::new();
        for (index, (_, range)) in rule.args.iter().enumerate() {
            ranges.push(self.value(range)?);
            self.locals[index] = Some(argument.clone());
        }
        rule.guard.iter().try_for_each(|guard| self.require(guard, true))?;
        self.run(&rule.body.stmts)?;
        let Self { conditions, fields, may_fail, .. } = self;
        Some(RuleTrends { ranges, conditions, fields, may_fail })
    }

    /// Records that a move is legal only if `test` has this truth, part by part.
    fn require(&mut self, test: &Expr, wanted: bool) -> Option<()> {
        let trends = match (&test.kind, wanted) {
            (ExprKind::And(parts), true) | (ExprKind::Or(parts), false) => {
                return parts
                    .iter()
                    .try_for_each(|part| self.nested(|tracer| tracer.require(part, wanted)));
            }
            (ExprKind::Unary(UnaryOp::Not, opposite), _) => {
                return self.nested(|tracer| tracer.require(opposite, !wanted));
            }
            (ExprKind::Compare(first, links), true) => self.links(first, links)?,
            (_, true) => vec![self.test(test)?],
            (_, false) => vec![self.test(test)?.not()],
        };
        for (link, trend) in trends.into_iter().enumerate() {
            self.conditions.push((
                (test.span, link),
                if self.is_tainted || self.has_escaped { Unknown } else { trend },
            ));
        }
        Some(())
    }

    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let result =
            if self.steps <= MOST_STEPS && self.depth <= DEEPEST { step(self) } else { None };
        self.depth -= 1;
        result
    }

    fn run(&mut self, stmts: &[Stmt]) -> Option<()> {
        stmts.iter().try_for_each(|stmt| self.nested(|tracer| tracer.statement(stmt)))
    }

    /// Follows code that runs or not as `decider` says.
    fn perhaps(
        &mut self,
        decider: &Trend,
        body: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let outer = (self.is_optional, self.is_tainted);
        (self.is_optional, self.is_tainted) = (true, self.is_tainted || !decider.is_fixed());
        body(self)?;
        (self.is_optional, self.is_tainted) = outer;
        Some(())
    }

    fn until_stable(&mut self, mut round: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        loop {
            let before = (self.fields.clone(), self.locals.clone(), self.has_escaped);
            self.nested(&mut round)?;
            if before == (self.fields.clone(), self.locals.clone(), self.has_escaped) {
                return Some(());
            }
        }
    }

    fn statement(&mut self, stmt: &Stmt) -> Option<()> {
        self.may_fail |= self.is_tainted || self.has_escaped;
        match &stmt.kind {
            StmtKind::Assign(target, value) => {
                self.value(value).and_then(|value| self.assign(target, value))
            }
            StmtKind::AssignEach(pairs) => {
                let values =
                    pairs.iter().map(|(_, value)| self.value(value)).collect::<Option<Vec<_>>>()?;
                pairs
                    .iter()
                    .zip(values)
                    .try_for_each(|((target, _), value)| self.assign(target, value))
            }
            StmtKind::Update(place, op, value) if place.indices.is_empty() => {
                let new = binary(*op, &self.read(place.variable), &self.value(value)?);
                self.write(place.variable, new)
            }
            StmtKind::Update(place, _, value) => {
                self.change(place.variable, place.indices.iter().chain([value])).map(drop)
            }
            StmtKind::Eval(expr) | StmtKind::Prefer(expr) => self.value(expr).map(drop),
            StmtKind::Assert(test, _) => self.test(test)?.is_fixed().then_some(()),
            StmtKind::If(..) if let Some(test) = stmt.skip_test() => self.require(test, false),
            StmtKind::If(arms, otherwise) => self.choose(arms, otherwise),
            StmtKind::For(lanes, body) => {
                let (length, items) = self.lanes(lanes)?;
                self.until_stable(|tracer| {
                    tracer.perhaps(if length.is_fixed() { &Fixed } else { &Unknown }, |tracer| {
                        tracer.bind(lanes, &items)?;
                        tracer.run(body)
                    })
                })
            }
            StmtKind::While(test, body) => self.until_stable(|tracer| {
                let goes_on = tracer.test(test)?;
                tracer.perhaps(&goes_on, |tracer| tracer.run(body))
            }),
            StmtKind::Skip => {
                self.conditions.push((
                    (stmt.span, 0),
                    if self.is_tainted || self.has_escaped { Unknown } else { Fixed },
                ));
                Some(())
            }
            StmtKind::Return(value) => {
                let value = value.as_ref().map_or(Some(Fixed), |value| self.value(value))?;
                self.has_escaped |= self.is_tainted;
                let value = if self.has_escaped { Unknown } else { value };
                self.result =
                    Some(self.result.as_ref().map_or(value.clone(), |earlier| earlier.or(&value)));
                Some(())
            }
            StmtKind::Break | StmtKind::Continue => {
                self.has_escaped |= self.is_tainted;
                Some(())
            }
            _ => None,
        }
    }

    fn choose(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) -> Option<()> {
        let Some(((test, body), rest)) = arms.split_first() else { return self.run(otherwise) };
        let holds = self.test(test)?;
        let (was_tainted, before) = (self.is_tainted, (self.fields.clone(), self.locals.clone()));
        self.is_tainted |= !holds.is_fixed();
        self.run(body)?;
        let (fields, locals) = (
            std::mem::replace(&mut self.fields, before.0),
            std::mem::replace(&mut self.locals, before.1),
        );
        self.nested(|tracer| tracer.choose(rest, otherwise))?;
        self.is_tainted = was_tainted;
        self.fields.iter_mut().zip(fields).for_each(|(own, other)| *own = own.or(&other));
        for (own, other) in self.locals.iter_mut().zip(locals) {
            *own = own.take().into_iter().chain(other).reduce(|own, other| own.or(&other));
        }
        Some(())
    }

    fn read(&self, variable: Variable) -> Trend {
        match variable {
            Variable::Field(index) => self.fields[index].clone(),
            Variable::Local(index) | Variable::Shared(index) => {
                self.locals[index].clone().unwrap_or(Fixed)
            }
        }
    }

    fn write(&mut self, variable: Variable, new: Trend) -> Option<()> {
        let new = if self.is_tainted || self.has_escaped { Unknown } else { new };
        // After a `return`, the old value may be the last.
        let keeps_old = self.is_optional || self.result.is_some();
        let merged =
            |old: Option<&Trend>| old.filter(|_| keeps_old).map_or(new.clone(), |old| old.or(&new));
        match variable {
            Variable::Field(index) => self.fields[index] = merged(Some(&self.fields[index])),
            Variable::Local(index) | Variable::Shared(index) => {
                self.locals[index] = Some(merged(self.locals[index].as_ref()))
            }
        }
        Some(())
    }

    /// A change inside a list, which stays fixed only if everything about the change is.
    fn change<'e>(
        &mut self,
        variable: Variable,
        inputs: impl Iterator<Item = &'e Expr>,
    ) -> Option<Trend> {
        let inputs = self.opaque(inputs)?;
        let new = if inputs.is_fixed() && self.read(variable).is_fixed() { Fixed } else { Unknown };
        self.write(variable, new).map(|()| self.read(variable))
    }

    fn assign(&mut self, target: &Target, value: Trend) -> Option<()> {
        match target {
            Target::Place(place) if place.indices.is_empty() => self.write(place.variable, value),
            Target::Place(place) if value.is_fixed() => {
                self.change(place.variable, place.indices.iter()).map(drop)
            }
            Target::Unpack(targets) => {
                targets.iter().try_for_each(|target| self.assign(target, value.item()))
            }
            _ => None,
        }
    }

    /// How the sequence of rounds changes (fixed, growing or unknown), and each lane's items.
    fn lanes(&mut self, lanes: &[Lane]) -> Option<(Trend, Vec<Trend>)> {
        let (mut rounds, mut items) = (Fixed, Vec::new());
        for lane in lanes {
            let (Lane::Items(_, source) | Lane::Count(_, source)) = lane;
            items.push(match (lane, self.value(source)?) {
                (Lane::Count(..), start) => binary(BinaryOp::Add, &start, &Fixed),
                (_, list @ (Fixed | Items(_))) => list.item(),
                (_, Growing) if lanes.len() == 1 => std::mem::replace(&mut rounds, Growing),
                _ => {
                    rounds = Unknown;
                    Unknown
                }
            });
        }
        Some((rounds, items))
    }

    fn bind(&mut self, lanes: &[Lane], items: &[Trend]) -> Option<()> {
        let mut pairs = lanes.iter().zip(items);
        pairs.try_for_each(|(Lane::Items(target, _) | Lane::Count(target, _), item)| {
            self.assign(target, item.clone())
        })
    }

    /// For an operation about which nothing is known.
    fn opaque<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) -> Option<Trend> {
        operands.into_iter().try_fold(Fixed, |all, operand| {
            Some(if self.value(operand)?.is_fixed() { all } else { Unknown })
        })
    }

    fn test(&mut self, test: &Expr) -> Option<Trend> {
        match &test.kind {
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                parts.iter().try_fold(Fixed, |all, part| {
                    let before = self.partial_operations;
                    let trend = self.nested(|tracer| tracer.test(part))?;
                    self.may_fail |= !all.is_fixed() && self.partial_operations > before;
                    Some(all.with(&trend, true))
                })
            }
            _ => self.value(test).map(|value| value.truth()),
        }
    }

    fn links(&mut self, first: &Expr, links: &[(CompareOp, Expr)]) -> Option<Vec<Trend>> {
        let mut left = self.value(first)?;
        let trends = links.iter().map(|(op, right)| {
            let right = self.value(right)?;
            let trend = compare(*op, &left, &right);
            left = right;
            Some(trend)
        });
        trends.collect()
    }

    fn value(&mut self, expr: &Expr) -> Option<Trend> {
        let before = self.partial_operations;
        let trend = self.nested(|tracer| tracer.evaluate(expr))?;
        // These stop early, at a place that depends on what varies.
        let may_stop_early = !trend.is_fixed()
            && match &expr.kind {
                ExprKind::Fold(fold) => matches!(fold.reduce, Reduce::Any | Reduce::All),
                ExprKind::Compare(_, links) => links.len() > 1,
                _ => false,
            };
        self.may_fail |= trend == Unknown || may_stop_early && self.partial_operations > before;
        self.partial_operations += usize::from(is_partial(&expr.kind));
        Some(trend)
    }

    fn evaluate(&mut self, expr: &Expr) -> Option<Trend> {
        let known = |value: &Value| value.as_i64().map_or(Fixed, Known);
        Some(match &expr.kind {
            ExprKind::Literal(value) => known(value),
            ExprKind::Param(index) => known(&self.machine.setup().params[*index]),
            ExprKind::Const(index) => known(&self.machine.constant(*index).ok()?),
            ExprKind::Variable(variable) => self.read(*variable),
            ExprKind::List(items) => {
                let items =
                    items.iter().map(|item| self.value(item)).collect::<Option<Vec<_>>>()?;
                items.into_iter().reduce(|all, item| all.or(&item)).unwrap_or(Fixed).in_list()
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => self.value(operand)?.negated(),
            ExprKind::Unary(UnaryOp::Not, operand) => self.test(operand)?.not(),
            ExprKind::Unary(UnaryOp::Truth, operand) => self.test(operand)?,
            ExprKind::Unary(UnaryOp::Invert, operand) => self.opaque([&**operand])?,
            ExprKind::Binary(op, a, b) => binary(*op, &self.value(a)?, &self.value(b)?),
            ExprKind::Compare(first, links) => {
                self.links(first, links)?.iter().fold(Fixed, |all, link| all.with(link, true))
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => self.opaque(parts)?,
            ExprKind::Choose(test, yes, no) => {
                let (holds, either) = (self.test(test)?, self.value(yes)?.or(&self.value(no)?));
                if holds.is_fixed() { either } else { Unknown }
            }
            ExprKind::Through(low, high) => interval(&self.value(low)?, &self.value(high)?),
            ExprKind::Index(list, index) => {
                let list = self.value(list)?;
                if self.value(index)?.is_fixed() { list.item() } else { Unknown }
            }
            ExprKind::Slice(list, bounds) => self.opaque(
                [&bounds.start, &bounds.stop, &bounds.step].into_iter().flatten().chain([&**list]),
            )?,
            ExprKind::Fold(fold) => {
                let (default, mut rounds) = (self.opaque(&fold.default)?, Fixed);
                for clause in &fold.clauses {
                    let more = match clause {
                        Clause::For(lanes) => self
                            .lanes(lanes)
                            .and_then(|(more, items)| self.bind(lanes, &items).map(|()| more))?,
                        Clause::If(test) => interval(&Fixed, &self.test(test)?),
                    };
                    rounds = rounds.or(&more);
                }
                let list = match (rounds, self.value(&fold.item)?) {
                    (Fixed, item) => item.in_list(),
                    (Growing, item) if item.is_fixed() => Growing,
                    _ => Unknown,
                };
                if default.is_fixed() { reduce(fold.reduce, &list) } else { Unknown }
            }
            ExprKind::Call(function, args) => self.call(*function, args)?,
            ExprKind::Builtin(builtin, args) => {
                let args = args.iter().map(|arg| self.value(arg)).collect::<Option<Vec<_>>>()?;
                match (builtin, &args[..]) {
                    _ if args.iter().all(Trend::is_fixed) => Fixed,
                    (Builtin::Reduce(how), [list]) => reduce(*how, list),
                    (Builtin::Range, [start, stop, Known(1..)]) if start.is_fixed() => {
                        interval(start, stop)
                    }
                    (Builtin::Isqrt | Builtin::BitLength, [n]) if n.is_natural() => {
                        n.with(&Fixed, true)
                    }
                    _ => Unknown,
                }
            }
            // Its effect would depend on whether the expression around it reaches it.
            ExprKind::Mutate(..) | ExprKind::Block(..) => return None,
            ExprKind::Player
            | ExprKind::Stuck
            | ExprKind::Solve { .. }
            | ExprKind::Attribute(..) => return None,
        })
    }

    fn call(&mut self, function: usize, args: &[Expr]) -> Option<Trend> {
        let function = &self.program.functions[function];
        let mut locals =
            args.iter().map(|arg| self.value(arg).map(Some)).collect::<Option<Vec<_>>>()?;
        let sees_nothing_vary = !function.reads_position || self.fields.iter().all(Trend::is_fixed);
        if sees_nothing_vary && locals.iter().flatten().all(Trend::is_fixed) {
            return Some(Fixed);
        }
        locals.resize(function.body.locals, None);
        let mut callee = Tracer {
            locals,
            steps: self.steps,
            depth: self.depth,
            ..Tracer::new(self.program, self.machine, self.fields.clone())
        };
        let followed = if function.recursive { None } else { callee.run(&function.body.stmts) };
        let result = followed.and(callee.result).unwrap_or(Unknown);
        self.steps = callee.steps;
        self.may_fail |= callee.may_fail;
        Some(result)
    }
}

/// Whether the operation itself is an error for some operands.
fn is_partial(kind: &ExprKind) -> bool {
    use BinaryOp::{FloorDiv, Mod, Pow, Shl, Shr};
    match kind {
        ExprKind::Binary(FloorDiv | Mod | Pow | Shl | Shr, _, right) => {
            !matches!(right.kind, ExprKind::Literal(Value::Int(1..=64)))
        }
        ExprKind::Builtin(builtin, _) => !matches!(builtin, Builtin::Abs | Builtin::Len),
        ExprKind::Index(..) | ExprKind::Slice(..) | ExprKind::Fold(_) | ExprKind::Call(..) => true,
        _ => false,
    }
}
