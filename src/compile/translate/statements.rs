//! Statements.

use super::Translator;
use super::symbol::Sym;
use super::walk::{Changes, element};
use crate::compile::guidance;
use crate::compile::machine::{Flow, Reg};
use crate::compile::runtime::helpers::Purpose;
use crate::compile::shape::{Interval, Shape};
use crate::game::ClaimedBounds;
use crate::lang::ir::{BinaryOp, ClaimKind, Expr, Lane, Span, Stmt, StmtKind, Type, Variable};

/// Rounds of a `while` loop that are worked out at compile time, at most.
const MOST_KNOWN_ROUNDS: usize = 32;

impl Translator<'_, '_> {
    pub(super) fn run(&mut self, stmts: &[Stmt]) -> Flow {
        stmts.iter().try_for_each(|stmt| self.nested(|t| t.statement(stmt)))
    }

    fn statement(&mut self, stmt: &Stmt) -> Flow {
        let effects = self.frame.effects;
        match &stmt.kind {
            StmtKind::Assign(target, value) => {
                let value = self.owned(value)?;
                self.assign(target, value)?;
            }
            StmtKind::AssignEach(pairs) => {
                let values =
                    pairs.iter().map(|(_, value)| self.owned(value)).collect::<Flow<Vec<_>>>()?;
                pairs
                    .iter()
                    .zip(values)
                    .try_for_each(|((target, _), value)| self.assign(target, value))?;
            }
            StmtKind::Update(place, op, value) => {
                let indices = self.ints(&place.indices)?;
                if *op == BinaryOp::Add && place.ty != Type::Int {
                    let more = self.value(value)?;
                    return self
                        .change(place.variable, &indices, &mut |t, list| t.extend(&list, &more));
                }
                let old = self.read(place.variable, &indices)?;
                self.share(&old);
                let operand = self.value(value)?;
                let new = self.binary(*op, &old, &operand)?;
                self.write(place.variable, &indices, new)?;
            }
            StmtKind::Eval(expr) => _ = self.value(expr)?,
            StmtKind::If(arms, otherwise) => self.choose_arm(arms, otherwise)?,
            StmtKind::For(lanes, body) => self.labelled(|t, finished| {
                t.frame.on_break = finished;
                let changes = |variable| Changes(|other| other == variable).in_stmts(body);
                t.walk_lanes(lanes, stmt.span, &changes, &mut |t| t.round(body))
            })?,
            StmtKind::While(test, body) => self.run_while(test, body, stmt.span)?,
            StmtKind::Break => self.leave(self.frame.on_break)?,
            StmtKind::Continue => self.leave(self.frame.on_continue)?,
            StmtKind::Skip => {
                self.require_no_draw().and_then(|()| self.leave(self.frame.on_skip))?
            }
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    let slot = self.labels[self.frame.on_return].slots - 1;
                    self.slots[slot] = self.owned(value)?;
                }
                self.leave(self.frame.on_return)?;
            }
            StmtKind::Assert(test, _) => {
                let holds = self.condition(test)?;
                self.code.guard(holds)?;
            }
            StmtKind::Again => self.slots[effects + 1] = Sym::Int(self.code.int(1)),
            StmtKind::Gain(amount) | StmtKind::Cost(amount) => {
                let allowed = if matches!(stmt.kind, StmtKind::Cost(_)) {
                    Interval::NATURAL
                } else {
                    Interval::WORD
                };
                let amount = self.int(amount)?;
                let amount = self.code.confine(amount, allowed)?;
                let total = self.code.add(self.int_slot(effects)?, amount)?;
                self.slots[effects] = Sym::Int(self.code.narrow(total)?);
            }
            StmtKind::Prefer(value) => {
                let value = self.int(value)?;
                self.slots[effects + 2] = Sym::Int(self.code.narrow(value)?);
            }
            StmtKind::Part(replaced) => self.emit_part(replaced)?,
            StmtKind::Claim(index, value) => self.claim(*index, std::slice::from_ref(value))?,
            StmtKind::ClaimMove(index, _, args) => self.claim(*index, args)?,
        }
        Ok(())
    }

    fn claim(&mut self, index: usize, args: &[Expr]) -> Flow {
        if let Some((bounds, kinds)) = &self.bounds {
            let (bounds, Some(kind)) =
                (*bounds, kinds[index].filter(|&it| guidance::can_guide(it)))
            else {
                return Ok(());
            };
            let claimed = if matches!(kind, ClaimKind::Win | ClaimKind::Grundy) {
                let (wins, win, loss) =
                    (self.condition(&args[0])?, self.code.int(1), self.code.int(-1));
                self.code.select(wins, win, loss)
            } else {
                self.int(&args[0])?
            };
            for &(at, more) in guidance::effects(kind) {
                let (old, new) =
                    (self.code.get(bounds[at]), self.code.add_int(claimed, more.into())?);
                let new = self.code.narrow(new)?;
                let is_high = at == ClaimedBounds::HIGH;
                let narrower =
                    if is_high { self.code.min(old, new) } else { self.code.max(old, new) };
                self.code.set(bounds[at], narrower);
            }
            return Ok(());
        }
        let values = self.operands(args)?;
        self.apply(Purpose::Claim(index), &values, &Shape::Int(Interval::WORD)).map(drop)
    }

    fn choose_arm(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) -> Flow {
        let Some(((test, body), rest)) = arms.split_first() else { return self.run(otherwise) };
        let holds = self.condition(test)?;
        self.branch(holds, |t| t.run(body), |t| t.nested(|t| t.choose_arm(rest, otherwise)))
    }

    fn round(&mut self, body: &[Stmt]) -> Flow {
        self.labelled(|t, next| {
            t.frame.on_continue = next;
            t.run(body)
        })
    }

    fn run_while(&mut self, test: &Expr, body: &[Stmt], span: Span) -> Flow {
        self.labelled(|t, finished| {
            t.frame.on_break = finished;
            // The loop is unrolled if its test is known every round, and soon fails.
            let start = t.checkpoint();
            for _ in 0..t.unroll_limit.min(MOST_KNOWN_ROUNDS) {
                let holds = t.condition(test)?;
                match t.code.known(holds) {
                    Some(0) => return Ok(()),
                    Some(_) => t.round(body)?,
                    None => break,
                }
            }
            t.go_back(&start);
            t.repeat(Some(span), &mut |t| {
                let holds = t.condition(test)?;
                t.leave_unless(holds, finished)?;
                t.round(body)
            })
        })
    }

    /// Runs `round` with the lanes' variables set to each of their items in turn. `changes` tells
    /// whether a round may change the inside of a variable.
    pub(super) fn walk_lanes(
        &mut self,
        lanes: &[Lane],
        span: Span,
        changes: &dyn Fn(Variable) -> bool,
        round: &mut dyn FnMut(&mut Self) -> Flow,
    ) -> Flow {
        let (sources, len) = self.open_lanes(lanes, changes)?;
        self.count_to(len, span, &mut |t, index| {
            t.bind_lanes(lanes, &sources, index)?;
            round(t)
        })
    }

    /// What each lane walks, and the length of the shortest.
    pub(super) fn open_lanes(
        &mut self,
        lanes: &[Lane],
        changes: &dyn Fn(Variable) -> bool,
    ) -> Flow<(Vec<Sym>, Reg)> {
        let exprs = lanes.iter().map(|(Lane::Items(_, expr) | Lane::Count(_, expr))| expr);
        let mut sources = self.operands(exprs.clone())?;
        let mut shortest = self.code.int(i64::MAX);
        for (source, expr) in sources.iter().zip(exprs).filter(|(_, expr)| expr.ty != Type::Int) {
            if element(expr).is_some_and(|(owner, _)| changes(owner)) {
                self.share(source);
            }
            let len = self.len(source)?;
            shortest = self.code.min(shortest, len);
        }
        if self.code.known(shortest).is_none_or(|len| len > self.unroll_limit as i128) {
            sources.iter_mut().try_for_each(|source| self.prepare_for_indexing(source))?;
        }
        Ok((sources, shortest))
    }

    pub(super) fn bind_lanes(&mut self, lanes: &[Lane], sources: &[Sym], index: Reg) -> Flow {
        lanes.iter().zip(sources).try_for_each(|(lane, source)| match lane {
            Lane::Items(target, _) => {
                let item = self.item(source, index)?;
                self.share(&item);
                self.assign(target, item)
            }
            Lane::Count(target, _) => {
                let number = self.code.add(source.int()?, index)?;
                self.assign(target, Sym::Int(number))
            }
        })
    }
}
