//! Compiled rules, and calls into them.

use std::mem::offset_of;
use std::sync::Arc;

use super::machine::{Function, Module};
use super::runtime::{Context, Registers};
use super::translate::{Entry, ImageFacts, Pool, translate};
use crate::game::{Budget, Error, Result};
use crate::lang::ir::Span;
use crate::lang::{Machine, Setup};

/// Interpreted steps after which compiling is likely to pay: a few milliseconds' worth.
pub(super) const WORTH_COMPILING: u64 = 60_000;
/// Native code counts steps in batches, and not in unrolled loops: too coarse for a lower limit.
pub(super) const FEWEST_STEPS: u64 = 10_000_000;

pub(super) struct Native {
    module: Module,
    _pool: Pool,
    /// One for each entry.
    pub images: Vec<ImageFacts>,
}

impl Native {
    /// Whether work under this budget may run natively at all.
    pub fn suits(budget: &Budget) -> bool {
        budget.steps() >= FEWEST_STEPS
    }

    /// `None` leaves the work to the interpreter.
    pub fn compile(setup: &Arc<Setup>, entries: &[Entry], budget: &Budget) -> Option<Self> {
        let translation = translate(setup, entries, budget)?;
        let module = emit_within(translation.functions, budget)?;
        Some(Self { module, _pool: translation.pool, images: translation.images })
    }

    /// Runs an entry on a context that was reset. `None` if it bailed.
    ///
    /// # Safety
    /// `input` is what the entry reads, and the registers point to room for what it writes. Any
    /// layout that it was compiled with is still where it was.
    #[inline]
    pub unsafe fn call(
        &self,
        entry: usize,
        context: &mut Context,
        input: *const u64,
    ) -> Option<i64> {
        type Code = unsafe extern "C" fn(*mut Context, *const u64) -> i64;
        // SAFETY: every entry was compiled with this signature.
        let result = unsafe {
            std::mem::transmute::<*const u8, Code>(self.module.address(entry))(context, input)
        };
        (context.registers.failed == 0).then_some(result)
    }
}

/// Cranelift cannot be interrupted, so long work goes to a thread that a cap can leave behind.
fn emit_within(mut functions: Vec<Function>, budget: &Budget) -> Option<Module> {
    const MOST_OPS_WAITED_FOR: usize = 4_000;
    let is_short = functions.iter().map(Function::size).sum::<usize>() <= MOST_OPS_WAITED_FOR;
    let mut emit = move || Module::compile(&mut functions, offset_of!(Registers, failed));
    if is_short { emit() } else { budget.wait_for(8 << 20, emit).ok()? }
}

/// After a bail, the error for a cap that native code reached, if it reached one.
///
/// The interpreter would take a minute to pass the step limit again. So it does the `work` under
/// a lower limit, and if it stops in the same loop, that error names the position and the move.
pub(super) fn cap_reached(
    context: &mut Context,
    setup: &Arc<Setup>,
    work: impl FnOnce(&mut Machine) -> Result<()>,
) -> Result<()> {
    context.error.take().map_or(Ok(()), Err)?;
    let Some(span) = context.runaway.take() else { return Ok(()) };
    let limit = context.budget.steps();
    let lower = limit / 64;
    let mut machine = Machine::new(setup.clone(), context.budget.with_steps(lower));
    match work(&mut machine) {
        Err(error) if machine.ran_out_of_steps() && starts_at(&error, setup, span) => {
            let message = error.message().replace(&lower.to_string(), &limit.to_string());
            Err(error.reworded(message))
        }
        _ => Ok(()),
    }
}

fn starts_at(error: &Error, setup: &Setup, span: Span) -> bool {
    let wanted = setup.program.sources.locate(span);
    error.location().is_some_and(|at| {
        Arc::ptr_eq(&at.file, &wanted.file) && at.line_and_column().0 == wanted.line_and_column().0
    })
}
