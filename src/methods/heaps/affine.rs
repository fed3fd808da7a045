//! Runs rules on a heap that is only known to be large, with one argument that may be anywhere in
//! a long range. Every number is a linear form in those two.

use std::rc::Rc;

use crate::lang::ir::{
    BinaryOp, Builtin, CompareOp, Expr, ExprKind, Lane, Reduce, Stmt, StmtKind, Target, UnaryOp,
    Variable,
};
use crate::lang::{Machine, Program, Value};

const MOST_STEPS: usize = 2_000_000;
const DEEPEST: usize = 60;
/// A range with more items is not listed.
const LONGEST_LIST: i64 = 1 << 14;
/// Coefficients stay below this, so that the real rules cannot overflow where these do not.
const LARGEST: i64 = 1 << 30;

/// `constant + halves * (heap / 2) + along * argument`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Form {
    pub constant: i64,
    pub halves: i64,
    pub along: i64,
}

/// Why a run did not finish.
pub(super) enum Stop {
    /// The rules do something that linear forms cannot follow.
    Unfit,
    /// They behave differently from this value of the argument on.
    Cut(Form),
}

pub(super) type Run<T> = Result<T, Stop>;

impl Form {
    pub fn known(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn as_known(self) -> Run<i64> {
        if self == Self::known(self.constant) { Ok(self.constant) } else { Err(Stop::Unfit) }
    }

    /// `self + times * other`.
    pub fn plus(self, times: i64, other: Self) -> Run<Self> {
        let sum = |own: i64, more: i64| {
            let sum = i128::from(own) + i128::from(times) * i128::from(more);
            if sum.abs() < LARGEST.into() { Ok(sum as i64) } else { Err(Stop::Unfit) }
        };
        Ok(Self {
            constant: sum(self.constant, other.constant)?,
            halves: sum(self.halves, other.halves)?,
            along: sum(self.along, other.along)?,
        })
    }

    pub fn shifted(self, by: i64) -> Run<Self> {
        self.plus(by, Self::known(1))
    }

    /// With the argument replaced.
    pub fn at(self, argument: Self) -> Run<Self> {
        Self { along: 0, ..self }.plus(self.along, argument)
    }

    fn floor_div(self, by: i64) -> Run<Self> {
        if by <= 0 || self.halves % by != 0 || self.along % by != 0 {
            return Err(Stop::Unfit);
        }
        let (halves, along) = (self.halves / by, self.along / by);
        Ok(Self { constant: self.constant.div_euclid(by), halves, along })
    }
}

#[derive(Clone)]
pub(super) enum Symbol {
    Int(Form),
    /// The integers from the first to the second.
    Through(Form, Form),
    List(Rc<[Symbol]>),
    /// A local that has not been assigned. Reading it is an error.
    Unset,
}

pub(super) enum Flow {
    Next,
    Skip,
    Return(Symbol),
}

pub(super) struct Walker<'a> {
    pub program: &'a Program,
    pub machine: &'a mut Machine,
    pub heap: Form,
    pub locals: Vec<Symbol>,
    pub parts: Vec<Form>,
    /// The first and the last value of the argument, if there is one.
    pub span: Option<(Form, Form)>,
    /// All that was decided holds if half of the heap is at least this.
    pub least_half: i64,
    pub steps: usize,
    pub depth: usize,
}

impl Walker<'_> {
    /// Whether this is never negative. Otherwise it always is.
    pub fn is_natural(&mut self, form: Form) -> Run<bool> {
        let Some((first, last)) = self.span.filter(|_| form.along != 0) else {
            if form.halves == 0 {
                return Ok(form.constant >= 0);
            }
            let rising = if form.halves > 0 { form.constant } else { -form.constant - 1 };
            self.least_half = self.least_half.max(-rising.div_euclid(form.halves.abs()));
            return Ok(form.halves > 0);
        };
        let at_first = self.is_natural(form.at(first)?)?;
        if at_first == self.is_natural(form.at(last)?)? {
            return Ok(at_first);
        }
        let rising = if form.along > 0 { form } else { Form::known(-1).plus(-1, form)? };
        let rest = Form { along: 0, ..rising }.floor_div(rising.along)?;
        Err(Stop::Cut(Form::default().plus(-1, rest)?))
    }

    pub fn at_most(&mut self, low: Form, high: Form) -> Run<bool> {
        self.is_natural(high.plus(-1, low)?)
    }

    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Run<T>) -> Run<T> {
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let is_allowed = self.steps <= MOST_STEPS && self.depth <= DEEPEST;
        let result = if is_allowed { step(self) } else { Err(Stop::Unfit) };
        self.depth -= 1;
        result
    }

    /// `None` for a range whose length is not fixed.
    pub fn items(&mut self, list: &Symbol) -> Run<Option<Rc<[Symbol]>>> {
        Ok(match *list {
            Symbol::Int(_) | Symbol::Unset => return Err(Stop::Unfit),
            Symbol::List(ref items) => Some(items.clone()),
            Symbol::Through(low, high) if !self.at_most(low, high)? => Some(Rc::new([])),
            Symbol::Through(low, high) => match high.plus(-1, low)?.as_known() {
                Ok(last @ ..LONGEST_LIST) => {
                    self.steps += last as usize;
                    Some(
                        (0..=last)
                            .map(|by| low.shifted(by).map(Symbol::Int))
                            .collect::<Run<_>>()?,
                    )
                }
                Ok(_) => return Err(Stop::Unfit),
                Err(_) => None,
            },
        })
    }

    fn list(&mut self, expr: &Expr) -> Run<Rc<[Symbol]>> {
        let list = self.value(expr)?;
        self.items(&list)?.ok_or(Stop::Unfit)
    }

    fn int(&mut self, expr: &Expr) -> Run<Form> {
        int(&self.value(expr)?)
    }

    pub fn test(&mut self, expr: &Expr) -> Run<bool> {
        let value = self.value(expr)?;
        self.compare(CompareOp::Ne, &value, &Symbol::Int(Form::known(0)))
    }

    pub fn run(&mut self, stmts: &[Stmt]) -> Run<Flow> {
        for stmt in stmts {
            match self.nested(|walker| walker.statement(stmt))? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, stmt: &Stmt) -> Run<Flow> {
        match &stmt.kind {
            StmtKind::Assign(target, value) => {
                self.value(value).and_then(|value| self.assign(target, value))?;
            }
            StmtKind::AssignEach(pairs) => {
                let values = pairs.iter().map(|(_, it)| self.value(it)).collect::<Run<Vec<_>>>()?;
                pairs.iter().zip(values).try_for_each(|((to, _), value)| self.assign(to, value))?;
            }
            StmtKind::Update(place, op, value) if place.indices.is_empty() => {
                let new = binary(*op, int(&self.read(place.variable)?)?, self.int(value)?)?;
                self.write(place.variable, Symbol::Int(new))?;
            }
            StmtKind::If(arms, otherwise) => {
                for (test, body) in arms {
                    if self.test(test)? {
                        return self.run(body);
                    }
                }
                return self.run(otherwise);
            }
            StmtKind::For(lanes, body) if let [Lane::Items(target, source)] = &lanes[..] => {
                for item in self.list(source)?.iter() {
                    self.assign(target, item.clone())?;
                    match self.run(body)? {
                        Flow::Next => {}
                        jump => return Ok(jump),
                    }
                }
            }
            StmtKind::Part(fields) => {
                let part = fields.last().map_or(Ok(self.heap), |(_, size)| self.int(size))?;
                self.parts.push(part);
            }
            StmtKind::Assert(test, _) if self.test(test)? => {}
            StmtKind::Prefer(rank) => _ = self.value(rank)?,
            StmtKind::Skip => return Ok(Flow::Skip),
            StmtKind::Return(Some(value)) => return self.value(value).map(Flow::Return),
            _ => return Err(Stop::Unfit),
        }
        Ok(Flow::Next)
    }

    fn read(&self, variable: Variable) -> Run<Symbol> {
        match variable {
            Variable::Field(_) => Ok(Symbol::Int(self.heap)),
            Variable::Local(index) if matches!(self.locals[index], Symbol::Unset) => {
                Err(Stop::Unfit)
            }
            Variable::Local(index) | Variable::Shared(index) => Ok(self.locals[index].clone()),
        }
    }

    fn write(&mut self, variable: Variable, value: Symbol) -> Run<()> {
        match variable {
            Variable::Field(_) => self.heap = int(&value)?,
            Variable::Local(index) | Variable::Shared(index) => self.locals[index] = value,
        }
        Ok(())
    }

    fn assign(&mut self, target: &Target, value: Symbol) -> Run<()> {
        match (target, value) {
            (Target::Place(place), value) if place.indices.is_empty() => {
                self.write(place.variable, value)
            }
            (Target::Unpack(targets), Symbol::List(items)) if targets.len() == items.len() => {
                targets.iter().zip(&*items).try_for_each(|(to, item)| self.assign(to, item.clone()))
            }
            _ => Err(Stop::Unfit),
        }
    }

    fn compare(&mut self, op: CompareOp, left: &Symbol, right: &Symbol) -> Run<bool> {
        let a = int(left)?;
        Ok(match (op, right) {
            (CompareOp::NotIn, _) => !self.compare(CompareOp::In, left, right)?,
            (CompareOp::Ne, _) => !self.compare(CompareOp::Eq, left, right)?,
            (CompareOp::In, &Symbol::Through(low, high)) => {
                self.at_most(low, a)? && self.at_most(a, high)?
            }
            (CompareOp::In, Symbol::List(items)) => {
                self.steps += items.len();
                let is_it = |found, item| Ok(found || self.compare(CompareOp::Eq, left, item)?);
                items.iter().try_fold(false, is_it)?
            }
            (CompareOp::Eq, &Symbol::Int(b)) => self.at_most(a, b)? && self.at_most(b, a)?,
            (CompareOp::Le, &Symbol::Int(b)) => self.at_most(a, b)?,
            (CompareOp::Ge, &Symbol::Int(b)) => self.at_most(b, a)?,
            (CompareOp::Lt, &Symbol::Int(b)) => !self.at_most(b, a)?,
            (CompareOp::Gt, &Symbol::Int(b)) => !self.at_most(a, b)?,
            _ => return Err(Stop::Unfit),
        })
    }

    pub fn value(&mut self, expr: &Expr) -> Run<Symbol> {
        self.nested(|walker| walker.evaluate(expr))
    }

    fn fixed(&mut self, value: &Value) -> Run<Symbol> {
        self.nested(|walker| match value.as_list() {
            Some(list) if list.len() <= LONGEST_LIST as usize => {
                list.iter().map(|item| walker.fixed(&item)).collect::<Run<_>>().map(Symbol::List)
            }
            _ => Form::default().shifted(value.as_i64().ok_or(Stop::Unfit)?).map(Symbol::Int),
        })
    }

    fn evaluate(&mut self, expr: &Expr) -> Run<Symbol> {
        let truth = |holds: bool| Symbol::Int(Form::known(holds.into()));
        Ok(match &expr.kind {
            ExprKind::Literal(value) => self.fixed(value)?,
            ExprKind::Param(index) => self.fixed(&self.machine.setup().params[*index].clone())?,
            ExprKind::Const(index) => {
                let value = self.machine.constant(*index).map_err(|_| Stop::Unfit)?;
                self.fixed(&value)?
            }
            ExprKind::Variable(variable) => self.read(*variable)?,
            ExprKind::List(items) => {
                Symbol::List(items.iter().map(|it| self.value(it)).collect::<Run<_>>()?)
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                Symbol::Int(Form::default().plus(-1, self.int(operand)?)?)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => truth(!self.test(operand)?),
            ExprKind::Unary(UnaryOp::Truth, operand) => truth(self.test(operand)?),
            ExprKind::Binary(op, a, b) => Symbol::Int(binary(*op, self.int(a)?, self.int(b)?)?),
            ExprKind::Compare(first, links) => {
                let mut left = self.value(first)?;
                for (op, right) in links {
                    let right = self.value(right)?;
                    if !self.compare(*op, &left, &right)? {
                        return Ok(truth(false));
                    }
                    left = right;
                }
                truth(true)
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let (goes_on, mut value) = (matches!(expr.kind, ExprKind::And(_)), truth(false));
                for part in parts {
                    value = self.value(part)?;
                    if self.compare(CompareOp::Ne, &value, &truth(false))? != goes_on {
                        break;
                    }
                }
                value
            }
            ExprKind::Choose(test, yes, no) => {
                let chosen = if self.test(test)? { yes } else { no };
                self.value(chosen)?
            }
            ExprKind::Through(low, high) => Symbol::Through(self.int(low)?, self.int(high)?),
            ExprKind::Index(list, index) => {
                let (list, index) = (self.list(list)?, self.int(index)?.as_known()?);
                let index = if index < 0 { index + list.len() as i64 } else { index };
                list.get(index as usize).ok_or(Stop::Unfit)?.clone()
            }
            ExprKind::Builtin(builtin, args) => self.builtin(builtin, args)?,
            ExprKind::Call(function, args) => {
                let body = &self.program.functions[*function].body;
                let mut locals = args.iter().map(|arg| self.value(arg)).collect::<Run<Vec<_>>>()?;
                locals.resize(body.locals, Symbol::Unset);
                let outer = std::mem::replace(&mut self.locals, locals);
                let flow = self.run(&body.stmts);
                self.locals = outer;
                let Flow::Return(value) = flow? else { return Err(Stop::Unfit) };
                value
            }
            _ => return Err(Stop::Unfit),
        })
    }

    fn builtin(&mut self, builtin: &Builtin, args: &[Expr]) -> Run<Symbol> {
        Ok(Symbol::Int(match (builtin, args) {
            (Builtin::Range, [start, stop, step]) if self.int(step)? == Form::known(1) => {
                return Ok(Symbol::Through(self.int(start)?, self.int(stop)?.shifted(-1)?));
            }
            (Builtin::Len, [list]) => Form::known(self.list(list)?.len() as i64),
            (Builtin::Abs, [number]) => {
                let number = self.int(number)?;
                Form::default().plus(if self.is_natural(number)? { 1 } else { -1 }, number)?
            }
            (Builtin::Reduce(how @ (Reduce::Min | Reduce::Max)), [list]) => {
                let items = self.list(list)?;
                let first = int(items.first().ok_or(Stop::Unfit)?)?;
                items.iter().try_fold(first, |best, item| {
                    let keeps = self.at_most(best, int(item)?)? == (*how == Reduce::Min);
                    if keeps { Ok(best) } else { int(item) }
                })?
            }
            _ => return Err(Stop::Unfit),
        }))
    }
}

fn int(symbol: &Symbol) -> Run<Form> {
    if let Symbol::Int(form) = symbol { Ok(*form) } else { Err(Stop::Unfit) }
}

fn binary(op: BinaryOp, a: Form, b: Form) -> Run<Form> {
    let power = || {
        Some(b.as_known()?)
            .filter(|bits| (0..30).contains(bits))
            .map(|bits| 1 << bits)
            .ok_or(Stop::Unfit)
    };
    match (op, a.as_known(), b.as_known()) {
        (BinaryOp::Add, ..) => a.plus(1, b),
        (BinaryOp::Sub, ..) => a.plus(-1, b),
        (BinaryOp::Mul, Ok(times), _) => Form::default().plus(times, b),
        (BinaryOp::Mul, _, Ok(times)) => Form::default().plus(times, a),
        (BinaryOp::FloorDiv, _, Ok(by)) => a.floor_div(by),
        (BinaryOp::Mod, _, Ok(by)) => a.plus(-by, a.floor_div(by)?),
        (BinaryOp::Shl, ..) => Form::default().plus(power()?, a),
        (BinaryOp::Shr, ..) => a.floor_div(power()?),
        (BinaryOp::And, Ok(a), Ok(b)) => Ok(Form::known(a & b)),
        (BinaryOp::And, _, Ok(1)) => a.plus(-2, a.floor_div(2)?),
        (BinaryOp::Or, Ok(a), Ok(b)) => Ok(Form::known(a | b)),
        (BinaryOp::Xor, Ok(a), Ok(b)) => Ok(Form::known(a ^ b)),
        _ => Err(Stop::Unfit),
    }
}
