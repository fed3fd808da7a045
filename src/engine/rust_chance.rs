//! A game of chance that is written in Rust, over interned positions.

use std::ops::ControlFlow;

use super::{MoveGenerator, RustMoves, Step};
use crate::game::{Branch, ChanceSpace, Error, Game, Player, Result};
use crate::solve::Interner;

pub(super) struct InternedChance<G: Game> {
    pub generator: RustMoves<G>,
    pub positions: Interner<G::Position>,
}

impl<G: Game> ChanceSpace<G::Position> for InternedChance<G> {
    fn make_room(&mut self, _: &G::Position, _: Option<&Error>) -> Result<bool> {
        Ok(false)
    }

    fn generation(&self) -> u64 {
        0
    }

    fn key(&mut self, position: &G::Position) -> Result<u128> {
        let canonical = self.generator.canonical(position.clone());
        self.positions.intern(&canonical, self.generator.budget()).map(u128::from)
    }

    fn position(&self, key: u128) -> G::Position {
        self.positions.get(key as u64)
    }

    fn is_wide(&self) -> bool {
        false
    }

    fn expand(&mut self, key: u128, out: &mut Vec<Branch<u128>>) -> Result<Option<i64>> {
        let mut steps = Vec::new();
        let end = self.generator.moves(&self.position(key), &mut |step| {
            steps.push(step);
            ControlFlow::Continue(())
        })?;
        out.clear();
        for step in steps {
            out.push(Branch::new(self.key(&step.child)?, step.edge, step.luck.as_deref()));
        }
        Ok(end)
    }

    fn mover(&self, key: u128) -> Player {
        self.generator.mover(&self.position(key))
    }

    fn describe_move(&mut self, key: u128, place: usize) -> Result<String> {
        let position = self.position(key);
        let steps = self.generator.all_moves(&position)?;
        let first = Step::moves(&steps).nth(place).map(|results| &results[0].label);
        Ok(format!("at {position:?}, the move to {:?}", first.unwrap_or(&position)))
    }

    fn as_any(&self) -> &dyn std::any::Any {
        self
    }
}
