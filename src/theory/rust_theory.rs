//! A [`Theory`] written in Rust as a candidate for the fast path.

use std::sync::Arc;

use super::nearby::{Breadth, Look};
use super::{Candidate, Claimant, Comparison, Verdict};
use crate::engine::{MoveGenerator, RustMoves};
use crate::game::{Claim, Claims, Game, Goal, Pace, Result, Theory};
use crate::schedule::Method;

/// A Rust theory's claims are numbered by their kind.
const KINDS: [&str; 6] = ["outcome", "grundy", "distance", "score", "cost", "move"];

/// A Rust theory's steps cannot be counted, so each call to it in a short look counts as this many.
const TOLL: u64 = 1_000;

pub(crate) struct RustTheory<G: Game> {
    pub game: Arc<G>,
    pub theory: Arc<dyn Theory<G>>,
}

impl<G: Game> Clone for RustTheory<G> {
    fn clone(&self) -> Self {
        Self { game: self.game.clone(), theory: self.theory.clone() }
    }
}

impl<G: Game> RustTheory<G> {
    pub fn check(&self, generator: &RustMoves<G>) -> Result<Comparison<RustMoves<G>>> {
        // A theory must hold for real positions, and not just for their stand-ins.
        let mut generator = generator.with_budget(generator.budget().clone());
        generator.symmetric = false;
        Comparison::of(
            &generator,
            self,
            &self.theory.starts(&self.game),
            &[],
            Method::Auto,
            Pace::Full,
        )
    }
}

impl<G: Game> Claimant<RustMoves<G>> for RustTheory<G> {
    fn claims(&mut self, position: &G::Position) -> Result<Vec<(usize, Claim<G::Position>)>> {
        let mut claims = Claims(Vec::new());
        self.theory.claim(&self.game, position, &mut claims)?;
        let number =
            |claim: &Claim<_>| KINDS.iter().position(|&kind| kind == claim.name()).unwrap_or(0);
        Ok(claims.0.into_iter().map(|claim| (number(&claim), claim)).collect())
    }

    fn claim_count(&self) -> usize {
        KINDS.len()
    }
}

impl<G: Game> Candidate<RustMoves<G>> for RustTheory<G> {
    fn name(&self) -> &str {
        self.theory.name()
    }

    fn may_claim(&self, _: Goal) -> bool {
        true
    }

    fn claims(&mut self, position: &G::Position) -> Result<Vec<(usize, Claim<G::Position>)>> {
        Claimant::claims(self, position)
    }

    fn vet(&mut self, generator: &RustMoves<G>) -> Result<Verdict> {
        Ok(self.check(generator)?.verdict(true))
    }

    fn contradiction_near(
        &mut self,
        generator: &RustMoves<G>,
        position: &G::Position,
        compared: &[bool],
        breadth: Breadth,
    ) -> Result<Option<String>> {
        let generator = generator.with_budget(generator.budget().clone());
        Look::new(generator, self, compared, TOLL).contradiction(position, breadth)
    }
}
