//! Runs a theory's body, natively once that pays.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::native::{Native, WORTH_COMPILING, cap_reached};
use super::runtime::Context;
use super::translate::Entry;
use crate::game::{Budget, Pace, Result};
use crate::lang::ir::{ClaimKind, Stmt, StmtKind};
use crate::lang::{Claimed, Machine, Move, Position, Setup, Value};

/// A claim of so many steps may leave much memory behind.
const LONG_CLAIM: u64 = 1 << 12;

/// One thread's runner of one theory. Clones share the native code.
pub(crate) struct ClaimRunner {
    shared: Arc<Shared>,
    machine: Machine,
    context: Context,
    words: Vec<i64>,
}

struct Shared {
    theory: usize,
    /// The move named by each `claim move`.
    move_names: Vec<Option<Arc<str>>>,
    native: OnceLock<Option<Native>>,
    interpreted_steps: AtomicU64,
}

impl Clone for ClaimRunner {
    fn clone(&self) -> Self {
        Self::sharing(self.shared.clone(), self.machine.setup(), &self.context.budget)
    }
}

impl ClaimRunner {
    pub fn new(setup: &Arc<Setup>, theory: usize, budget: &Budget, pace: Pace) -> Self {
        let source = &setup.program.theories[theory];
        let mut move_names = vec![None; source.claims.len()];
        find_move_names(&source.body.stmts, &mut move_names);
        let native =
            if pace == Pace::Full && Native::suits(budget) { OnceLock::new() } else { None.into() };
        Self::sharing(
            Arc::new(Shared { theory, move_names, native, interpreted_steps: 0.into() }),
            setup,
            budget,
        )
    }

    fn sharing(shared: Arc<Shared>, setup: &Arc<Setup>, budget: &Budget) -> Self {
        let (machine, context) =
            (Machine::new(setup.clone(), budget.clone()), Context::new(budget.clone()));
        Self { shared, machine, context, words: Vec::new() }
    }

    /// Each claim that the theory makes here, with its index among the theory's claims.
    pub fn claims(&mut self, position: &Position) -> Result<Vec<(usize, Claimed)>> {
        let steps = |own: &Self| own.machine.steps_run() + own.context.steps_run();
        let (before, claims) = (steps(self), self.run(position));
        // A judge keeps many games, and each would hold on to the room that its largest claim took.
        // A clone has the native code and none of that, nor any `@cache` results.
        if steps(self) - before > LONG_CLAIM
            && !self.machine.setup().program.functions.iter().any(|function| function.cached)
        {
            *self = self.clone();
        }
        claims
    }

    fn run(&mut self, position: &Position) -> Result<Vec<(usize, Claimed)>> {
        let theory = self.shared.theory;
        loop {
            if let Some(claims) = self.native_claims(position) {
                return Ok(claims);
            }
            cap_reached(&mut self.context, self.machine.setup(), |machine| {
                machine.claims(theory, position).map(drop)
            })?;
            let (before, may_compile) =
                (self.machine.steps_run(), self.shared.native.get().is_none());
            let limit = may_compile.then_some(WORTH_COMPILING);
            let claims = self.machine.within(limit, |machine| machine.claims(theory, position))?;
            let steps = self.machine.steps_run() - before;
            let has_paid =
                || self.shared.interpreted_steps.fetch_add(steps, Relaxed) >= WORTH_COMPILING;
            if claims.is_none() || may_compile && has_paid() {
                self.compile();
            }
            if let Some(claims) = claims {
                return Ok(claims);
            }
        }
    }

    pub(super) fn compile(&self) {
        let entries = [Entry::Claims(self.shared.theory)];
        self.shared
            .native
            .get_or_init(|| Native::compile(self.machine.setup(), &entries, &self.context.budget));
    }

    pub(super) fn native_claims(&mut self, position: &Position) -> Option<Vec<(usize, Claimed)>> {
        let Self { shared, context, words, machine } = self;
        let native = shared.native.get()?.as_ref()?;
        // SAFETY: no call is running.
        unsafe { context.reset() };
        context.claims.clear();
        words.clear();
        for field in &position.fields {
            words.push(context.import(field)?);
        }
        words.push(position.player as i64);
        // SAFETY: there is a word for each field, of its type, and one for the player.
        unsafe { native.call(0, context, words.as_ptr().cast()) }?;
        let kinds = &machine.setup().program.theories[shared.theory].claims;
        let claims = context.claims.drain(..).map(|(index, mut args)| {
            let claimed = match (&shared.move_names[index], kinds[index].0) {
                (Some(name), _) => Claimed::Move(Move::new(name.clone(), args)),
                (None, ClaimKind::Win) => Claimed::Value(Value::Int(
                    match args.pop()? {
                        Value::List(list) => !list.is_empty(),
                        number => number != Value::Int(0),
                    }
                    .into(),
                )),
                // Anything else is an error, for the interpreter to report.
                (None, ClaimKind::Outcome) => {
                    Claimed::Value(args.pop().filter(|sign| matches!(sign, Value::Int(-1..=1)))?)
                }
                (None, _) => Claimed::Value(args.pop()?),
            };
            Some((index, claimed))
        });
        claims.collect()
    }
}

fn find_move_names(stmts: &[Stmt], names: &mut [Option<Arc<str>>]) {
    for stmt in stmts {
        match &stmt.kind {
            StmtKind::ClaimMove(index, name, _) => names[*index] = Some(name.as_str().into()),
            StmtKind::For(_, body) | StmtKind::While(_, body) => find_move_names(body, names),
            StmtKind::If(arms, otherwise) => {
                arms.iter()
                    .map(|(_, body)| body)
                    .chain([otherwise])
                    .for_each(|body| find_move_names(body, names));
            }
            _ => {}
        }
    }
}
