//! What native code runs against: its context, its lists, and the helpers that it calls.
//!
//! This is the boundary with generated code, and its `unsafe`, in private functions too, rests on
//! one promise from the translator: a word passed as a list is a live [`Handle`] of the depth that
//! goes with it, and one passed as [`Owned`] is not shared.

mod arena;
mod call;
pub(crate) mod contest;
pub(crate) mod helpers;
pub(crate) mod text;

use hashbrown::HashMap;

pub(crate) use arena::{Arena, Handle, Header, Owned};
pub(crate) use call::{Call, Word};

use crate::game::{Budget, Error};
use crate::lang::Value;
use crate::lang::ir::Span;

/// Loop steps between two looks at the budget.
pub(crate) const FUEL: i64 = 1 << 16;

/// The part of the context that native code reads and writes directly.
#[repr(C)]
#[derive(Default)]
pub(crate) struct Registers {
    /// Set when the interpreter must take over.
    pub failed: i64,
    pub fuel: i64,
    /// Whole tanks of fuel burnt in the current move.
    pub spent: u64,
    /// In: room for children. Out: how many were written.
    pub children: usize,
    /// An end's value, or a helper's second result.
    pub value: i64,
    /// Addresses of the children's columns.
    pub keys: usize,
    pub weights: usize,
    pub again: usize,
    pub prefers: usize,
}

/// One thread's state for native code.
#[repr(C)]
pub(crate) struct Context {
    pub registers: Registers,
    pub arena: Arena,
    pub budget: Budget,
    /// A cap that was reached in a helper.
    pub error: Option<Error>,
    /// The loop that passed the step limit.
    pub runaway: Option<Span>,
    /// Each claim that ran: its index and its value or its move's arguments.
    pub claims: Vec<(usize, Vec<Value>)>,
    /// The address of a judge's contest.
    pub contest: usize,
    queries: contest::Queries,
    spent_in_call: u64,
    /// Fuel burnt in all calls, up to the last refuelling.
    burnt: u64,
    /// Results of `@cache` functions, by call site data and arguments.
    cache: HashMap<(usize, Vec<Value>), Value>,
}

impl Context {
    pub fn new(budget: Budget) -> Self {
        Self {
            registers: Registers { fuel: FUEL, ..Registers::default() },
            arena: Arena::default(),
            budget,
            error: None,
            runaway: None,
            claims: Vec::new(),
            contest: 0,
            queries: Default::default(),
            spent_in_call: 0,
            burnt: 0,
            cache: HashMap::new(),
        }
    }

    /// A judge is one long call, and should not take much more memory than it does interpreted.
    pub fn for_judge(budget: Budget) -> Self {
        Self { arena: Arena::with_chunks_up_to(4 << 20), ..Self::new(budget) }
    }

    /// Forgets the last call's lists and failures.
    ///
    /// # Safety
    /// As [`Arena::reset`]. That holds between calls, since only helpers are given handles.
    #[inline]
    pub unsafe fn reset(&mut self) {
        // SAFETY: the caller's promise.
        unsafe { self.arena.reset() };
        (self.registers.failed, self.registers.spent, self.spent_in_call) = (0, 0, 0);
    }

    /// Loop steps, in all calls.
    #[inline]
    pub fn steps_run(&self) -> u64 {
        self.burnt + (FUEL - self.registers.fuel) as u64
    }

    /// A value as a word: an integer, or a new list. `None` if it is too wide or too large.
    pub fn import(&mut self, value: &Value) -> Option<i64> {
        self.arena.import(value, false, &self.budget)
    }
}
