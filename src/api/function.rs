//! Checking claims that the caller's own function makes.

use std::convert::Infallible;
use std::sync::Arc;

use super::{Position, Report, Session};
use crate::engine::RuleMoves;
use crate::game::{Claim, Claims, Result};
use crate::lang::{self, Given, Move, Setup};
use crate::theory::{Claimant, check_claimant};

type Function<'a> = &'a (dyn Fn(&Position, &mut Claims<Infallible>) -> Result<()> + Sync);

#[derive(Clone)]
struct Caller<'a> {
    setup: Arc<Setup>,
    function: Function<'a>,
}

impl Claimant<RuleMoves> for Caller<'_> {
    fn claims(&mut self, position: &lang::Position) -> Result<Vec<(usize, Claim<Move>)>> {
        let mut claims = Claims(Vec::new());
        (self.function)(&Position::new(&self.setup, position.clone()), &mut claims)?;
        let claims = claims.0.into_iter().map(|claim| match claim {
            Claim::Outcome(outcome) => Claim::Outcome(outcome),
            Claim::Grundy(grundy) => Claim::Grundy(grundy),
            Claim::Distance(distance) => Claim::Distance(distance),
            Claim::Score(score) => Claim::Score(score),
            Claim::Cost(cost) => Claim::Cost(cost),
            Claim::Text(name, text) => Claim::Text(name, text),
            Claim::Bound(goal, relation, bound) => Claim::Bound(goal, relation, bound),
        });
        // Only a rule file's claims are trusted one by one, so these need no numbers.
        Ok(claims.map(|claim| (0, claim)).collect())
    }

    fn claim_count(&self) -> usize {
        1
    }
}

impl Session {
    /// Compares a function's claims with the engine, on every position that can be reached from a start
    /// of the settings, which may be sweeps. It may be called more than once for a position.
    ///
    /// ```
    /// let mut session = mexer::Session::open("nim", &["piles=lists(0..3, 2)"], &Default::default())?;
    /// let report = session.check_function(|position, claims| {
    ///     claims.win(position.field("piles").is_some_and(|piles| piles[0] != piles[1]));
    ///     Ok(())
    /// })?;
    /// assert!(report.holds);
    /// # Ok::<(), mexer::Error>(())
    /// ```
    ///
    /// # Errors
    /// If those positions cannot be solved, or the function fails.
    pub fn check_function(
        &mut self,
        function: impl Fn(&Position, &mut Claims<Infallible>) -> Result<()> + Sync,
    ) -> Result<Report<Position>> {
        self.call(|Self { family, settings, .. }| {
            let mut rows = |each: &mut dyn FnMut(&Given) -> Result<()>| {
                settings.for_each(&family.program, &family.budget, &mut |row, _| each(row))
            };
            let caller =
                |it: &RuleMoves| Caller { setup: it.variant.setup.clone(), function: &function };
            let comparison = check_claimant(&family.program, caller, &mut rows, family.play())?;
            let position = |generator: RuleMoves, at| Position::new(&generator.variant.setup, at);
            Ok(Report::of("function", comparison, position, Move::to_string))
        })
    }
}
