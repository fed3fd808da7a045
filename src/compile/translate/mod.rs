//! Typed rules to integer programs, by running them on symbols.
//!
//! Whatever is known at compile time is worked out now: params and constants fold, calls inline,
//! short loops unroll, and a list of known length is just its items. Only what depends on the
//! position leaves code behind.

mod builtins;
mod calls;
mod cells;
mod constants;
mod control;
mod draws;
mod entries;
mod expectations;
mod expressions;
mod folds;
mod lists;
mod members;
mod merge;
mod moves;
mod parts;
mod places;
mod positions;
mod rays;
mod sorted;
mod statements;
mod symbol;
mod table;
mod text;
mod thresholds;
mod walk;

use std::collections::BTreeMap;
use std::mem::offset_of;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;

pub(crate) use entries::{Entry, ImageFacts, Status};
use symbol::Sym;
pub(crate) use thresholds::{NO_WIN, ThresholdPlan};

use super::layout::Layout;
use super::machine::{BlockId, Callee, Flow, Function, Op, Reg, Stop, Var};
use super::runtime::helpers::CallSite;
use super::runtime::{Call, Handle, Registers, Word};
use super::shape::Interval;
use crate::game::Budget;
use crate::lang::ir::{ClaimKind, Program, Variable};
use crate::lang::{Machine, Setup, Sketched};

/// The longest loops to unroll, tried in turn until the function is small enough.
const UNROLL_LIMITS: [usize; 4] = [256, 16, 4, 0];
/// Operations written, abandoned attempts included, before a function is given up.
const MOST_WRITTEN: usize = 250_000;
/// Operations kept; Cranelift takes some ten microseconds for each.
const MOST_KEPT: usize = 25_000;
/// Comparisons to try to settle from facts, in a function that holds a solver's loop.
const PROOFS: usize = 1_500;
/// Steps allowed for working out one constant expression.
const FOLDING_STEPS: u64 = 10_000_000;

/// Data whose addresses native code holds.
#[derive(Default)]
pub(crate) struct Pool {
    lists: HashMap<Sketched, Arc<constants::Constant>>,
    sites: Vec<Arc<CallSite>>,
}

/// The functions of one module, as they are translated.
pub(crate) struct Unit<'a> {
    program: &'a Program,
    setup: &'a Setup,
    /// For constants.
    machine: Machine,
    budget: Budget,
    pool: Pool,
    /// Functions that are called and not inlined. They follow the entries in the module.
    outlined: Vec<usize>,
    entries: usize,
    /// The layout of the keys that moves lead to.
    expanded: Option<&'a Layout>,
}

/// A finished translation.
pub(crate) struct Translation {
    pub functions: Vec<Function>,
    pub pool: Pool,
    /// One for each entry.
    pub images: Vec<ImageFacts>,
}

/// Translates these entries, and whatever they call. `None` if the result would be too large.
pub(crate) fn translate(
    setup: &Arc<Setup>,
    entries: &[Entry],
    budget: &Budget,
) -> Option<Translation> {
    let mut unit = Unit {
        program: &setup.program,
        setup,
        machine: Machine::new(setup.clone(), budget.clone()),
        budget: budget.with_steps(FOLDING_STEPS),
        pool: Pool::default(),
        outlined: Vec::new(),
        entries: entries.len(),
        expanded: entries.iter().find_map(|entry| match entry {
            Entry::Expand(layout) => Some(*layout),
            _ => None,
        }),
    };
    let (mut functions, mut images) = (Vec::new(), Vec::new());
    for entry in entries {
        let mut facts = ImageFacts::default();
        functions.push(unit.function(2, entry.is_wide(), &mut |t| {
            facts = t.entry(entry)?;
            Ok(())
        })?);
        images.push(facts);
    }
    while let Some(&index) = unit.outlined.get(functions.len() - entries.len()) {
        let args = 1 + unit.outlined_args(index).len();
        let wide = entries.iter().any(Entry::is_wide);
        functions.push(unit.function(args, wide, &mut |t| t.outlined_body(index))?);
    }
    Some(Translation { functions, pool: unit.pool, images })
}

impl<'a> Unit<'a> {
    fn function(
        &mut self,
        args: usize,
        wide: bool,
        write: &mut dyn FnMut(&mut Translator<'a, '_>) -> Flow,
    ) -> Option<Function> {
        UNROLL_LIMITS.into_iter().find_map(|unroll_limit| {
            let mut code = Function::new(args, wide);
            let context = code.arg(0);
            let program = self.program;
            let (slots, labels, frame) = Default::default();
            let mut translator = Translator {
                unit: self,
                program,
                code,
                context,
                slots,
                labels,
                frame,
                unroll_limit,
                effort: 0,
                depth: 0,
                fuel_burns: 0,
                filling: None,
                bounds: None,
                drawing: None,
                sums: None,
                remembered: BTreeMap::new(),
            };
            if write(&mut translator) == Err(Stop::TooBig) {
                return None;
            }
            let mut code = translator.code;
            translator.remembered.values().for_each(|it| code.clear_at_start(it.vars()));
            let kept = code.drop_unused().into_iter().filter(|&live| live).count();
            code.skip_known_tests();
            (kept <= MOST_KEPT).then_some(code)
        })
    }
}

/// One way of reaching some point: an unfinished block, and the variables' values there.
struct Path {
    block: BlockId,
    slots: Vec<Sym>,
}

/// The paths that have jumped ahead to one point.
struct Label {
    slots: usize,
    paths: Vec<Path>,
}

/// Where the code being translated finds its variables and its ways out. All are indices, into
/// the slots or the labels.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// Each local has two slots: its value, and whether it has one.
    locals: usize,
    /// The fields, followed by `player` and `stuck`.
    fields: usize,
    /// `return` leaves its value in the last slot that this label keeps.
    on_return: usize,
    on_break: usize,
    on_continue: usize,
    on_skip: usize,
    /// A move's weight, followed by `again` and `prefer`.
    effects: usize,
    outlet: Option<parts::Outlet>,
    /// The address of a table of thresholds.
    table: Option<Reg>,
}

struct Translator<'a, 'u> {
    unit: &'u mut Unit<'a>,
    program: &'a Program,
    code: Function,
    context: Reg,
    /// The value of every variable and temporary on the current path, as a stack.
    slots: Vec<Sym>,
    labels: Vec<Label>,
    frame: Frame,
    unroll_limit: usize,
    /// Work that left no code, such as folding.
    effort: usize,
    depth: usize,
    /// How many places count loop steps so far.
    fuel_burns: usize,
    /// The cell of a dense table that the moves are folded into.
    filling: Option<Rc<table::Filling>>,
    /// The bounds that claims narrow, and the kind of each claim that is used.
    bounds: Option<([Var; 3], Vec<Option<ClaimKind>>)>,
    /// In a game of chance, the move whose results are being listed, and in a table their sums.
    drawing: Option<draws::Drawing>,
    sums: Option<Rc<expectations::Sums>>,
    /// By function, and the way that its inputs nest.
    remembered: BTreeMap<(usize, String), members::Remembered>,
}

impl Translator<'_, '_> {
    /// Runs one step of the translation, within the limits on its size and its stack.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        const DEEPEST: usize = 2_000;
        self.effort += 1;
        if self.code.size() + self.effort / 8 > MOST_WRITTEN || self.depth > DEEPEST {
            return Err(Stop::TooBig);
        }
        self.depth += 1;
        let result = stacker::maybe_grow(128 << 10, 2 << 20, || step(self));
        self.depth -= 1;
        result
    }

    fn slot_of(&self, variable: Variable) -> usize {
        match variable {
            Variable::Local(index) | Variable::Shared(index) => self.frame.locals + 2 * index,
            Variable::Field(index) => self.frame.fields + index,
        }
    }

    fn player_slot(&self) -> usize {
        self.frame.fields + self.program.fields.len()
    }

    fn int_slot(&self, slot: usize) -> Flow<Reg> {
        self.slots[slot].int()
    }

    /// Calls a helper with the context and these words.
    fn helper<R: Word>(&mut self, call: Call<R>, result: Interval) -> Reg {
        let (address, args) = call.with_context(self.context);
        self.code.pin(Op::Call(Callee::Helper(address), args), result)
    }

    /// Calls a helper that may set `failed`.
    fn fallible_helper(&mut self, call: Call<i64>, result: Interval) -> Flow<Reg> {
        let word = self.helper(call, Interval::WORD);
        self.check_failed()?;
        self.code.assume(word, result)
    }

    fn check_failed(&mut self) -> Flow {
        let failed = self.code.load(self.context, offset_of!(Registers, failed), Interval::BOOL);
        let fine = self.code.not(failed);
        self.code.guard(fine)
    }

    /// Calls a helper that gives a list, or 0 if it cannot.
    fn list_helper(&mut self, call: Call<Option<Handle>>) -> Flow<Reg> {
        let list = self.helper(call, Interval::WORD);
        let made = self.code.truth(list);
        self.code.guard(made)?;
        Ok(list)
    }

    fn address_of<T>(&mut self, data: &T) -> Reg {
        self.code.int(std::ptr::from_ref(data).expose_provenance() as i64)
    }

    fn count(&mut self, count: usize) -> Reg {
        self.code.int(count as i128)
    }
}
