//! A name may start afresh, with another type or hiding a param, only where no read can see both
//! meanings. Each meaning is a slot of its own, so such a read would get a stale value.

use std::collections::{HashMap, HashSet};

use super::Checker;
use super::scope::Binding;
use crate::lang::ir::Span;

const HELP: &str = "give the second value another name";

/// Time here counts the loops begun so far.
#[derive(Default)]
pub struct Retyping<'a> {
    now: usize,
    /// When each open loop began.
    loops: Vec<usize>,
    /// For each name, the start of the outermost loop that may read it before assigning it.
    carried_by: HashMap<&'a str, usize>,
    /// When each name was last assigned, on every path to here.
    bound_at: HashMap<&'a str, usize>,
    /// What `bound_at` held before each change, for leaving text that may not run.
    overwritten: Vec<(&'a str, usize)>,
    retyped: Vec<&'a str>,
    /// Slots that may not hold their name's latest value.
    unsettled: HashSet<usize>,
}

impl<'a> Retyping<'a> {
    pub fn note_read(&mut self, name: &'a str) {
        let bound_at = self.bound_at.get(name).copied().unwrap_or(0);
        if !self.is_carried(name)
            && let Some(&outermost) = self.loops.iter().find(|&&start| start > bound_at)
        {
            self.carried_by.insert(name, outermost);
        }
    }

    pub fn is_unsettled(&self, slot: usize) -> bool {
        self.unsettled.contains(&slot)
    }

    /// Whether the next round of an open loop may read what this round leaves in the name.
    pub fn is_carried(&self, name: &str) -> bool {
        self.carried_by.get(name).is_some_and(|start| self.loops.contains(start))
    }
}

impl<'a> Checker<'a> {
    /// Checks text that may not run, or not to its end.
    pub(super) fn perhaps<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let Retyping { retyped, overwritten, .. } = &self.scope.retyping;
        let (before, changes) = (retyped.len(), overwritten.len());
        let checked = check(self);
        let Retyping { retyped, unsettled, bound_at, overwritten, .. } = &mut self.scope.retyping;
        bound_at.extend(overwritten.drain(changes..).rev());
        unsettled.extend(retyped[before..].iter().filter_map(|name| self.scope.names.get(name)));
        checked
    }

    /// Checks text that may run many times.
    pub(super) fn looping<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.loops += 1;
        self.scope.retyping.now += 1;
        self.scope.retyping.loops.push(self.scope.retyping.now);
        let checked = check(self);
        self.scope.retyping.loops.pop();
        self.scope.loops -= 1;
        checked
    }

    /// As [`local`](Self::local), for a use of its value.
    pub(super) fn settled_local(&mut self, name: &'a str, span: Span) -> Option<usize> {
        let slot = self.local(name)?;
        if self.scope.retyping.unsettled.remove(&slot) {
            let message = format!("`{name}` may have either of two types here");
            self.report_type(self.error(span, message).help(HELP));
        }
        Some(slot)
    }

    pub(super) fn note_binding(
        &mut self,
        name: &'a str,
        span: Span,
        how: Binding,
        old_slot: Option<usize>,
        is_fresh: bool,
    ) {
        let old_meaning = self.visible(name).filter(|_| old_slot.is_none());
        let replaces = old_slot.is_some() || old_meaning.is_some();
        if is_fresh && replaces && self.scope.retyping.is_carried(name) {
            let was = old_meaning.map_or("of another type", |meaning| meaning.noun());
            let message = format!("`{name}` is {was} earlier in this loop");
            self.report_type(self.error(span, message).help(HELP));
        }
        let retyping = &mut self.scope.retyping;
        let now = retyping.now + usize::from(how == Binding::Loop);
        retyping.overwritten.push((name, retyping.bound_at.insert(name, now).unwrap_or(0)));
        retyping.retyped.extend(old_slot.filter(|_| is_fresh).map(|_| name));
    }
}
