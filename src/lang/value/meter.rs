//! Counting steps, and asking the budget before memory is taken.

use super::{Items, Value};
use crate::game::{Budget, Error, ErrorKind, Result};

const STEPS_BETWEEN_POLLS: u64 = 1 << 14;

/// Why a call into the interpreter failed, where that is no fault in the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::lang) enum Stopped {
    OutOfSteps,
    Paused,
    /// A `require` refused the params or the start.
    Refused,
}

/// The counts that outlast one call into the interpreter.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::lang) struct Tally {
    pub steps: u64,
    pub pause_at: Option<u64>,
    /// Of the latest call.
    pub stopped: Option<Stopped>,
    polled_at: u64,
    /// How many of the steps the budget's effort has paid for.
    paid: u64,
}

pub(in crate::lang) struct Meter<'a> {
    pub budget: &'a Budget,
    pub tally: Tally,
    /// The count past which the running move, end rule, constant or claim has looped too long.
    deadline: u64,
    /// The sooner of the deadline and the next poll, so that a step costs one comparison.
    stop: u64,
}

impl<'a> Meter<'a> {
    #[inline]
    pub fn new(budget: &'a Budget, tally: Tally) -> Self {
        let mut meter =
            Self { budget, tally: Tally { stopped: None, ..tally }, deadline: 0, stop: 0 };
        meter.restart();
        meter
    }

    /// Gives what runs next the whole step limit. Returns what was left, for [`Self::allow`].
    #[inline]
    pub fn restart(&mut self) -> u64 {
        let left = self.deadline.saturating_sub(self.tally.steps);
        self.allow(self.budget.steps());
        left
    }

    #[inline]
    pub fn allow(&mut self, steps: u64) {
        self.deadline = self.tally.steps.saturating_add(steps);
        self.aim();
    }

    #[inline]
    fn aim(&mut self) {
        self.stop = self.deadline.min(self.tally.polled_at.saturating_add(STEPS_BETWEEN_POLLS));
    }

    #[inline(always)]
    pub fn tick(&mut self) -> Result<()> {
        self.charge(1)
    }

    #[inline(always)]
    pub fn charge(&mut self, steps: usize) -> Result<()> {
        self.tally.steps = self.tally.steps.saturating_add(steps as u64);
        if self.tally.steps > self.stop { self.checkpoint() } else { Ok(()) }
    }

    #[cold]
    fn checkpoint(&mut self) -> Result<()> {
        if self.tally.steps > self.deadline {
            // Work that was refused was not done.
            self.tally.steps = self.deadline;
            self.tally.stopped = Some(Stopped::OutOfSteps);
            let message = format!("this did not finish within {} steps", self.budget.steps());
            return Err(Error::new(ErrorKind::Limit, message)
                .help("if it is slow and not endless, raise --steps"));
        }
        self.tally.polled_at = self.tally.steps;
        self.aim();
        self.budget.poll()?;
        self.pay()?;
        if self.tally.pause_at.is_some_and(|pause| self.tally.steps > pause) {
            self.tally.stopped = Some(Stopped::Paused);
            return Err(Error::new(ErrorKind::Limit, "the interpreter was paused"));
        }
        Ok(())
    }

    pub fn is_out_of_steps(&self) -> bool {
        self.tally.stopped == Some(Stopped::OutOfSteps)
    }

    /// Passes the steps run since the last payment to the budget's effort.
    #[inline]
    pub fn pay(&mut self) -> Result<()> {
        let owed = self.tally.steps - self.tally.paid;
        self.tally.paid = self.tally.steps;
        self.budget.spend(owed)
    }

    /// Charges for everything in a value, ahead of work on it that cannot be interrupted.
    pub fn weigh(&mut self, value: &Value) -> Result<()> {
        match value {
            Value::List(list) => match list.items() {
                Items::Values(values) => {
                    self.charge(values.len())?;
                    values.iter().try_for_each(|value| self.weigh(value))
                }
                Items::Ints(ints) => self.charge(ints.len()),
                // No more of a range than this is ever hashed or printed.
                Items::Range(_) => self.charge(list.len().min(1 << 20)),
            },
            Value::Big(n) => self.charge((n.bits() / 64) as usize),
            _ => Ok(()),
        }
    }

    /// Rows can be shared, so a list of lists may be far larger written out than it is in memory.
    pub fn admit_text(&mut self, value: &Value) -> Result<()> {
        const BYTES_AN_ITEM: usize = 8;
        let before = self.tally.steps;
        if value.as_list().is_some_and(|list| matches!(list.items(), Items::Values(_))) {
            self.weigh(value)?;
        }
        self.admit((self.tally.steps - before) as usize, BYTES_AN_ITEM)
    }

    pub fn admit(&self, count: usize, bytes_each: usize) -> Result<()> {
        self.budget.admit(count.saturating_mul(bytes_each) as u64)
    }

    pub fn vec<T>(&self, capacity: usize) -> Result<Vec<T>> {
        let mut vec = Vec::new();
        self.reserve(&mut vec, capacity)?;
        Ok(vec)
    }

    #[inline]
    pub fn reserve<T>(&self, vec: &mut Vec<T>, more: usize) -> Result<()> {
        if vec.capacity() - vec.len() >= more {
            return Ok(());
        }
        self.admit(more.max(vec.capacity()), size_of::<T>())?;
        vec.try_reserve(more).map_err(|_| refused())
    }

    /// Reserves room for `more` items, and charges for writing them.
    #[inline]
    pub fn grow<T>(&mut self, vec: &mut Vec<T>, more: usize) -> Result<()> {
        self.reserve(vec, more)?;
        self.charge(more)
    }

    /// Reserves room for `more` bytes, and charges for writing them.
    pub fn grow_text(&mut self, text: &mut String, more: usize) -> Result<()> {
        if text.capacity() - text.len() < more {
            self.admit(more.max(text.capacity()), 1)?;
            text.try_reserve(more).map_err(|_| refused())?;
        }
        self.charge(more)
    }
}

#[cold]
fn refused() -> Error {
    Error::new(ErrorKind::Memory, "the system has no memory for a value of this size")
}
