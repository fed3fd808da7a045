//! The kinds of proof that are tried, from the most general down.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::radices::Divisors;
use super::scope::{Extent, Outline};
use super::variables::{Subject, Variables};
use super::{Doubt, Status, argument, heaps};
use crate::automata::{Automata, Numeration};
use crate::compile::Variant;
use crate::game::{Budget, ErrorKind, Result};
use crate::lang::{List, Position};
use crate::symbolic::run::Noted;
use crate::symbolic::symbol::beyond;

/// What a diagram's node takes, with its share of the caches.
const BYTES_A_NODE: u64 = 48;
/// The steps that automata get for each node allowed: where diagrams could take over, and where the
/// digits of a system or a radix leave no other way.
const STEPS_A_NODE: u64 = 16;
const STEPS_A_NODE_WITH_DIGITS: u64 = 1024;

pub(super) type Verdict = (Outline, Status);

pub(super) struct Attempts<'a> {
    pub variant: &'a Variant,
    pub theory: usize,
    pub most_nodes: usize,
    pub budget: &'a Budget,
    /// The system that an attempt has been asked for digits in.
    pub named: Rc<OnceCell<Numeration>>,
    /// Params that may be any natural number.
    pub unknown: &'a [usize],
    divisors: RefCell<Divisors>,
}

/// Turns what only stops the prover into a doubt. A fault in the rules may lie outside the scope.
pub(super) fn or_unknown(argued: Result<Verdict>, variant: &Variant) -> Result<Verdict> {
    match argued {
        Err(error)
            if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Rules)
                || error.kind().is_cap() =>
        {
            let (place, is_cut_short) = (error.location().cloned(), error.kind().is_cap());
            let doubt = Doubt { place, is_cut_short, ..Doubt::about(error.message()) };
            Ok((Outline::plain(variant.program().kind), doubt.into()))
        }
        argued => argued,
    }
}

fn is_settled((_, status): &Verdict) -> bool {
    !matches!(status, Status::Unknown(_))
}

impl<'a> Attempts<'a> {
    pub fn new(variant: &'a Variant, theory: usize, most_nodes: usize, budget: &'a Budget) -> Self {
        let divisors = Divisors::Known(Vec::new()).into();
        Self { variant, theory, most_nodes, budget, named: Rc::default(), unknown: &[], divisors }
    }

    pub fn best(&self, shape: &Position) -> Result<Verdict> {
        let Self { variant, theory, budget, .. } = *self;
        if !variant.program().has_plain_fields() {
            return Err(beyond("a field that is not integers or lists of them"));
        }
        let is_bounded = self.unknown.is_empty()
            && (0..shape.fields.len()).all(|it| variant.setup.bounds(it).is_some());
        let limited = |(outline, status): Verdict| match is_bounded {
            true => (Outline { extent: Extent::Full, ..outline }, status),
            false => (outline, status),
        };
        if let Some(list) = heaps::field(variant) {
            let general = self.in_its_radices(|| {
                let vars = self.tracks(shape, false, Some(list))?;
                let outline = heaps::argue(variant, theory, vars, budget)?;
                Ok((outline.ok_or_else(|| beyond("these heaps"))?, Status::Proved))
            })?;
            if is_settled(&general) {
                // That says nothing of the empty list, at which a claim could still be wrong.
                let mut empty = shape.clone();
                empty.fields[list] = List::from_ints(Vec::new()).into();
                let alone = self.on_automata(&empty)?;
                return Ok(limited(if matches!(alone.1, Status::Refuted(_)) {
                    alone
                } else {
                    general
                }));
            }
        }
        let first = if is_bounded { self.on_diagrams(shape)? } else { self.on_automata(shape)? };
        match (is_settled(&first) || !self.unknown.is_empty(), is_bounded, self.named.get()) {
            (false, true, Some(_)) => self.on_automata(shape).map(limited),
            (false, true, None) if matches!(&first.1, Status::Unknown(it) if it.position.is_none()) => {
                Ok(Some(limited(self.on_automata(shape)?)).filter(is_settled).unwrap_or(first))
            }
            (false, false, None) => self.on_diagrams(shape),
            _ => Ok(first),
        }
    }

    /// Starts with plain integers, and starts again if some divisors turn out to need a radix.
    fn in_its_radices(&self, attempt: impl Fn() -> Result<Verdict>) -> Result<Verdict> {
        let (noted, with) = (Noted::default(), |divisors| {
            self.divisors.replace(divisors);
            self.in_its_system(&attempt)
        });
        let first = with(Divisors::Sought(noted.clone()))?;
        let divisors = noted.take();
        if divisors.is_empty() {
            return Ok(first);
        }
        if self.unknown.is_empty()
            && let general @ (_, Status::Proved) = with(Divisors::Generalised(divisors.clone()))?
        {
            return Ok(general);
        }
        let mixed = with(Divisors::Known(divisors))?;
        if is_settled(&mixed) || !self.unknown.is_empty() {
            return Ok(mixed);
        }
        with(Divisors::Known(Vec::new()))
    }

    /// Starts in base 2, and starts again if the rules or the theory turn out to name a system.
    fn in_its_system(&self, attempt: impl Fn() -> Result<Verdict>) -> Result<Verdict> {
        let was_named = self.named.get().is_some();
        let verdict = or_unknown(attempt(), self.variant)?;
        if is_settled(&verdict) || was_named || self.named.get().is_none() {
            return Ok(verdict);
        }
        or_unknown(attempt(), self.variant)
    }

    fn on_automata(&self, shape: &Position) -> Result<Verdict> {
        let variables = |is_signed| self.tracks(shape, is_signed, None);
        self.in_its_radices(|| argument::argue(self.variant, self.theory, &variables, self.budget))
    }

    fn on_diagrams(&self, shape: &Position) -> Result<Verdict> {
        let variables = |is_signed| {
            let affordable = (self.budget.memory_left() / 2 / BYTES_A_NODE) as usize;
            let nodes = self.most_nodes.min(affordable).max(1 << 12);
            Variables::on_diagrams(self.subject(shape, is_signed, &self.divisors.borrow()), nodes)
        };
        or_unknown(
            argument::argue(self.variant, self.theory, &variables, self.budget),
            self.variant,
        )
    }

    pub fn tracks(
        &self,
        shape: &Position,
        is_signed: bool,
        heaps: Option<usize>,
    ) -> Result<Variables> {
        let divisors = &*self.divisors.borrow();
        let is_mixed = matches!(divisors, Divisors::Known(known) | Divisors::Generalised(known) if !known.is_empty());
        let (system, steps) = match self.named.get() {
            Some(system) => (system.clone(), STEPS_A_NODE_WITH_DIGITS),
            None if is_mixed => (Numeration::base(2)?, STEPS_A_NODE_WITH_DIGITS),
            None => (Numeration::base(2)?, STEPS_A_NODE),
        };
        let most_steps = steps * self.most_nodes as u64;
        let automata = Automata::new(system, self.most_nodes, most_steps, self.budget)?;
        Variables::on_automata(self.subject(shape, is_signed, divisors), automata, heaps)
    }

    fn subject<'s>(
        &'s self,
        shape: &'s Position,
        is_signed: bool,
        divisors: &'s Divisors,
    ) -> Subject<'s> {
        Subject {
            setup: &self.variant.setup,
            shape,
            is_signed,
            unknown: self.unknown,
            divisors,
            named: &self.named,
            budget: self.budget,
        }
    }
}
