//! The keys of a rule file's positions.

use std::sync::Arc;

use super::keys::{Keying, Opened};
use crate::compile::{Guess, Guidance, Packed, Variant};
use crate::game::{Assumed, Budget, Error, Pace, Player, Result, is_out_of_range};
use crate::lang::{Formula, Position, Value};
use crate::schedule::{Method, Scope};
use crate::solve::{Site, Solver};

/// Keys that are packed positions, in a layout that widens as positions outgrow it.
pub(super) struct Layouts {
    variant: Variant,
    method: Method,
    budget: Budget,
    guess: Guess,
    site: Arc<Site>,
    pace: Pace,
    packed: Option<Packed>,
    /// The last position that outgrew the layout.
    farthest: Option<Position>,
    /// The symmetries have passed their test on a sample.
    is_sampled: bool,
    /// They are not used, since they could not be proved.
    skips_symmetries: bool,
}

impl Layouts {
    pub fn new(variant: &Variant, method: Method, pace: Pace, budget: &Budget) -> Self {
        Self {
            variant: variant.clone(),
            method,
            budget: budget.clone(),
            guess: Guess::new(variant).with_alphabet(variant),
            site: Arc::default(),
            pace,
            packed: None,
            farthest: None,
            is_sampled: !variant.symmetric,
            skips_symmetries: false,
        }
    }
}

impl Keying<Position> for Layouts {
    fn open(&mut self, starts: &[Position], upcoming: &[Position]) -> Result<Opened<Position>> {
        starts.iter().chain(upcoming).for_each(|start| self.guess.include(&self.variant, start));
        let packed =
            self.packed.insert(Packed::new(&self.variant, &self.guess, &self.budget)?).clone();
        if !self.is_sampled {
            // A sweep usually starts small, where there is little to see.
            let last = upcoming.last().or(starts.last());
            for start in last.into_iter().chain(starts.first().filter(|&first| Some(first) != last))
            {
                packed.test_symmetries_near(start)?;
            }
            self.is_sampled = true;
        }
        let (space, budget, is_wide) =
            (Arc::new(packed.clone()), self.budget.clone(), packed.is_wide());
        let codecs = Arc::new(move || packed.codec());
        Ok(match is_wide {
            true => Opened::new(
                Solver::<u128>::new(space, self.method, budget)
                    .paced(self.pace)
                    .at(self.site.clone()),
                codecs,
            ),
            false => Opened::new(
                Solver::<u64>::new(space, self.method, budget)
                    .paced(self.pace)
                    .at(self.site.clone()),
                codecs,
            ),
        })
    }

    fn widen(&mut self, error: &Error) -> Result<bool> {
        if !is_out_of_range(error) {
            return Ok(false);
        }
        self.packed = None;
        let own = error.subject::<Position>().cloned();
        // Every rank must come to the same keys, so all go by the first that has a position to show.
        let texts = own.iter().flat_map(|position| &position.fields).map(Value::source);
        let shared =
            self.site.share(if self.site.ranks() > 1 { texts.collect() } else { Vec::new() })?;
        let out_of_range = match shared.iter().find(|texts| !texts.is_empty()) {
            Some(texts) => {
                let value = |text: &String| {
                    Formula::parse("<peer>", text, &[])?.evaluator(&self.budget).eval(&[])
                };
                Some(Position::new(texts.iter().map(value).collect::<Result<_>>()?, Player::First))
            }
            None => own,
        };
        let Some(position) = out_of_range else { return Ok(false) };
        self.guess.widen(&self.variant, &position, &self.budget);
        self.farthest = Some(position);
        Ok(true)
    }

    fn expect_ranges(&mut self, other: &Packed) {
        self.guess.include_integers_of(other);
    }

    fn guide(&mut self, guidance: Arc<Guidance>) {
        self.variant.guidance = Some(guidance);
    }

    /// Testing a symmetry at each use costs more than it saves. But all positions are counted up to
    /// symmetry, whatever that costs. They may also go to a table, which knows no alphabets.
    fn reconsider(&mut self, scope: Scope) -> bool {
        let skips = scope != Scope::Everything
            && (self.skips_symmetries
                || self.packed.as_ref().is_some_and(Packed::has_unprovable_symmetries));
        let has_changed = std::mem::replace(&mut self.skips_symmetries, skips) != skips;
        if has_changed {
            self.variant.symmetric = !skips;
        }
        (scope == Scope::Everything && self.guess.drop_alphabet()) | has_changed
    }

    fn confirm(&mut self) -> Result<()> {
        self.packed.as_ref().map_or(Ok(()), Packed::test_symmetries_used)
    }

    fn add_assumed(&self, assumed: &mut Assumed) {
        self.variant.assumed_symmetries().for_each(|name| assumed.add(name));
    }

    fn describe_farthest(&self) -> Option<String> {
        self.farthest.as_ref().map(|far| self.variant.program().describe(far))
    }

    fn move_to(&mut self, site: Arc<Site>) {
        self.site = site;
    }

    fn packed(&self) -> Option<Packed> {
        self.packed.clone()
    }

    fn explain(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.packed.iter().flat_map(Packed::explain).collect();
        if self.skips_symmetries {
            lines.push("The symmetries were not proved, so they were not used.".into());
        }
        lines
    }
}
