//! Runs a judge's body, natively once that pays.

use std::sync::Arc;

use super::native::Native;
use super::runtime::Context;
use super::translate::Entry;
use crate::game::{Budget, Result};
use crate::lang::{Contest, Machine, Setup};

/// Interpreted steps after which a judge is compiled: about as long as that takes.
const PATIENCE: u64 = 150_000;

/// What it printed before an error is still written.
pub(crate) fn run_judge(setup: &Arc<Setup>, contest: &mut Contest, budget: &Budget) -> Result<()> {
    run(setup, contest, budget).and(contest.flush())
}

fn run(setup: &Arc<Setup>, contest: &mut Contest, budget: &Budget) -> Result<()> {
    let mut machine = Machine::new(setup.clone(), budget.clone());
    if Native::suits(budget) && !setup.program.judge_shares {
        let is_done = machine.within(Some(PATIENCE), |machine| machine.judge(contest))?.is_some();
        if is_done || run_natively(setup, contest, budget)? {
            return Ok(());
        }
    }
    contest.rewind(true);
    machine.judge(contest)
}

/// Whether native code ran the judge to its end.
pub(super) fn run_natively(
    setup: &Arc<Setup>,
    contest: &mut Contest,
    budget: &Budget,
) -> Result<bool> {
    let Some(native) = Native::compile(setup, &[Entry::Judge], budget) else { return Ok(false) };
    contest.rewind(false);
    let mut context = Context::for_judge(budget.clone());
    context.contest = std::ptr::from_mut(contest).expose_provenance();
    // SAFETY: the context is new, the entry reads no input, and only it uses the contest now.
    let ended = unsafe { native.call(0, &mut context, std::ptr::null()) };
    context.error.map_or(Ok(ended.is_some()), Err)
}
