//! Statements and assignment.

use super::{BOXED, Flow, Run, put};
use crate::game::Result;
use crate::lang::ir::{
    BinaryOp, Body, ClaimKind, Expr, Mutation, Place, SliceBounds, Span, Stmt, StmtKind, Target,
};
use crate::lang::ops::arithmetic::binary;
use crate::lang::ops::{Meter, mutation, sequence};
use crate::lang::{Claimed, Move, Type, Value};
use crate::text::{counted, shortened};

/// How much of a message an error carries, in characters.
const LONGEST_MESSAGE: usize = 2000;

impl Run<'_> {
    /// Runs a body in a frame of its own.
    pub(super) fn body(&mut self, body: &Body) -> Result<()> {
        self.in_frame(body.locals, |run| run.block(&body.stmts)).map(drop)
    }

    #[inline(never)]
    pub(super) fn block(&mut self, stmts: &[Stmt]) -> Result<Flow> {
        for stmt in stmts {
            let flow = match &stmt.kind {
                StmtKind::Assign(target, value) => {
                    let packed = self.eval(value)?;
                    self.assign(target, packed)?;
                    continue;
                }
                StmtKind::Update(place, op, value) => {
                    self.update(place, *op, value, &stmt.span)?;
                    continue;
                }
                StmtKind::If(arms, otherwise) => {
                    let mut chosen = otherwise;
                    for (condition, body) in arms {
                        if self.truth(condition)? {
                            chosen = body;
                            break;
                        }
                    }
                    if chosen.is_empty() {
                        continue;
                    }
                    self.block(chosen)?
                }
                StmtKind::For(lanes, body) => self.for_loop(lanes, body, stmt.span)?,
                StmtKind::While(condition, body) => self.while_loop(condition, body, stmt.span)?,
                StmtKind::Break => Flow::Break,
                StmtKind::Continue => Flow::Continue,
                StmtKind::Skip => {
                    self.draws.skip = stmt.span;
                    Flow::Skip
                }
                StmtKind::Return(value) => {
                    self.returned = match value {
                        Some(value) => self.eval(value)?,
                        None => 0,
                    };
                    Flow::Return
                }
                _ => {
                    self.plain_statement(stmt)?;
                    continue;
                }
            };
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    /// The rarer statements that never jump.
    #[inline(never)]
    fn plain_statement(&mut self, stmt: &Stmt) -> Result<()> {
        match &stmt.kind {
            StmtKind::Eval(expr) => self.value(expr).map(drop),
            StmtKind::AssignEach(pairs) => self.assign_each(pairs),
            StmtKind::Assert(condition, message) => match self.truth(condition)? {
                true => Ok(()),
                false => self.fail_assertion(condition, message.as_ref()),
            },
            StmtKind::Claim(..) | StmtKind::ClaimMove(..) => self.claim(stmt),
            _ => self.move_statement(stmt),
        }
    }

    #[cold]
    fn fail_assertion(&mut self, condition: &Expr, message: Option<&Expr>) -> Result<()> {
        let reason = match message {
            Some(message) => as_message(&self.value(message)?),
            None => format!("`{}`", shortened(self.program.sources.text(condition.span))),
        };
        Err(self.fault(condition.span, format!("assertion failed: {reason}")))
    }

    #[inline(never)]
    fn claim(&mut self, stmt: &Stmt) -> Result<()> {
        let claim = match &stmt.kind {
            StmtKind::Claim(index, value) => (*index, Claimed::Value(self.value(value)?)),
            StmtKind::ClaimMove(index, name, args) => {
                let args = args.iter().map(|arg| self.value(arg)).collect::<Result<_>>()?;
                (*index, Claimed::Move(Move::new(name.as_str().into(), args)))
            }
            _ => return Ok(()),
        };
        self.meter.reserve(&mut self.claims, 1).map_err(|error| self.fail(error, stmt.span))?;
        self.claims.push(claim);
        Ok(())
    }

    /// Refuses a claimed value that no position can have.
    pub(super) fn check_claim(
        &self,
        (kind, span): (ClaimKind, Span),
        claimed: &Claimed,
    ) -> Result<()> {
        match (kind, claimed) {
            (ClaimKind::Outcome, Claimed::Value(value)) if !matches!(value, Value::Int(-1..=1)) => {
                Err(self
                    .fault(span, format!("an outcome is WIN, DRAW or LOSS, not {}", value.brief())))
            }
            _ => Ok(()),
        }
    }

    fn assign_each(&mut self, pairs: &[(Target, Expr)]) -> Result<()> {
        let top = self.vars.stack.len();
        for (_, value) in pairs {
            let value = self.value(value)?;
            self.vars.stack.push(value);
        }
        for (offset, (target, _)) in pairs.iter().enumerate() {
            let value = std::mem::take(&mut self.vars.stack[top + offset]);
            let packed = self.pack(value);
            self.assign(target, packed)?;
        }
        self.vars.stack.truncate(top);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn assign(&mut self, target: &Target, packed: i64) -> Result<()> {
        if let Target::Place(place) = target
            && place.indices.is_empty()
            && packed != BOXED
            && let Value::Int(slot) = self.vars.get_mut(place.variable)
        {
            *slot = packed;
            return Ok(());
        }
        self.assign_any(target, packed)
    }

    #[inline(never)]
    fn assign_any(&mut self, target: &Target, packed: i64) -> Result<()> {
        let value = self.unpack(packed);
        match target {
            Target::Place(place) if place.indices.is_empty() => {
                put(self.vars.get_mut(place.variable), value);
                Ok(())
            }
            Target::Place(place) => {
                let path = self.push_path(place)?;
                self.change(place, path, |root, path, meter| {
                    mutation::store(root, path, value, meter)
                })
            }
            Target::Slice(place, bounds) => self.assign_slice(place, bounds, &value),
            Target::Unpack(targets) => self.unpack_into(targets, &value),
        }
    }

    #[inline(never)]
    fn assign_slice(&mut self, place: &Place, bounds: &SliceBounds, value: &Value) -> Result<()> {
        let (path, bounds) = (self.push_path(place)?, self.slice_bounds(bounds)?);
        self.change(place, path, |root, path, meter| {
            let list = mutation::descend(root, path, meter)?;
            mutation::store_slice(list, bounds.each_ref().map(Option::as_ref), value, meter)
        })
    }

    #[inline(never)]
    fn unpack_into(&mut self, targets: &[Target], value: &Value) -> Result<()> {
        fn span_of(targets: &[Target]) -> Option<Span> {
            let span = |target: &Target| match target {
                Target::Place(place) | Target::Slice(place, _) => Some(place.span),
                Target::Unpack(inner) => span_of(inner),
            };
            targets.iter().filter_map(span).reduce(Span::to)
        }

        let placed =
            |run: &Self, error| span_of(targets).into_iter().fold(error, |e, s| run.fail(e, s));
        if sequence::length(value).ok() != Some(targets.len() as i128) {
            let names = counted(targets.len(), "name");
            // A list of lists may hold text, which only the checker can tell.
            let found = match value.as_list().filter(|list| list.as_ints().is_none()) {
                Some(list) => counted(list.len(), "value"),
                None => value.brief(),
            };
            let message = format!("cannot unpack {found} into {names}");
            return Err(placed(self, crate::lang::ops::fault(message)));
        }
        for (index, target) in targets.iter().enumerate() {
            let item = sequence::item(value, &Value::Int(index as i64))?;
            let packed = self.pack(item);
            self.assign(target, packed)?;
        }
        Ok(())
    }

    /// Evaluates a place's indices onto the path, and tells where they start.
    #[inline(always)]
    fn push_path(&mut self, place: &Place) -> Result<usize> {
        let start = self.path.len();
        for index in &place.indices {
            match self.eval(index)? {
                BOXED => return Err(self.vast_index(index.span)),
                at => self.path.push(at),
            }
        }
        match self.vars.get(place.variable) {
            Value::Nothing => Err(self.unassigned(place.span)),
            _ => Ok(start),
        }
    }

    #[cold]
    fn vast_index(&self, span: Span) -> crate::game::Error {
        self.fault(span, format!("index {} is out of range", self.boxed.brief()))
    }

    /// Works on a place's variable with the indices from `start` on, and takes those off the path.
    #[inline(always)]
    fn change<T>(
        &mut self,
        place: &Place,
        start: usize,
        work: impl FnOnce(&mut Value, &[i64], &mut Meter) -> Result<T>,
    ) -> Result<T> {
        let result = work(self.vars.get_mut(place.variable), &self.path[start..], &mut self.meter);
        self.path.truncate(start);
        result.map_err(|error| self.fail(error, place.span))
    }

    #[inline(never)]
    fn update(&mut self, place: &Place, op: BinaryOp, value: &Expr, span: &Span) -> Result<()> {
        match *self.vars.get(place.variable) {
            Value::Int(old) if old != BOXED => {
                let operand = self.eval(value)?;
                let packed = self.combine(op, old, operand, span)?;
                let new = self.unpack(packed);
                put(self.vars.get_mut(place.variable), new);
                Ok(())
            }
            _ => self.update_any(place, op, value, span),
        }
    }

    #[inline(never)]
    fn update_any(&mut self, place: &Place, op: BinaryOp, value: &Expr, span: &Span) -> Result<()> {
        let path = self.push_path(place)?;
        if place.ty != Type::Int {
            // Holding on to the old list would force a copy of it.
            let value = self.value(value)?;
            return self.change(place, path, |root, path, meter| {
                mutation::update(mutation::descend(root, path, meter)?, op, &value, meter)
            });
        }
        let old = mutation::fetch(self.vars.get(place.variable), &self.path[path..]);
        let (old, operand) =
            (old.map_err(|error| self.fail(error, place.span))?, self.eval(value)?);
        let new = match old {
            Value::Int(old) => {
                self.combine(op, old, operand, span).map(|packed| self.unpack(packed))?
            }
            _ => binary(op, &old, &self.unpack(operand), &mut self.meter)
                .map_err(|error| self.fail(error, *span))?,
        };
        self.change(place, path, |root, path, meter| mutation::store(root, path, new, meter))
    }

    #[inline(never)]
    pub(super) fn mutate(&mut self, method: Mutation, place: &Place, args: &[Expr]) -> Result<i64> {
        let path = self.push_path(place)?;
        let mut arg =
            |index: usize| args.get(index).map_or(Ok(Value::Nothing), |arg| self.value(arg));
        let args = [arg(0)?, arg(1)?];
        let result = self.change(place, path, |root, path, meter| {
            mutation::apply(method, mutation::descend(root, path, meter)?, args, meter)
        })?;
        Ok(if method == Mutation::Pop { self.pack(result) } else { 0 })
    }
}

/// What a failed `assert` or `require` says.
pub(super) fn as_message(text: &Value) -> String {
    text.chars().take(LONGEST_MESSAGE).collect()
}
