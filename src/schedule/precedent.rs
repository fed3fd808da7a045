//! What the games so far say about the method for the next, where they differ in a small param only.

use super::method::LIST;
use super::{Method, Scheduler};

/// So often a game goes without a favourite, so that the others can show themselves.
const OPEN_EVERY: u64 = 32;

#[derive(Default)]
pub(crate) struct Precedent {
    games: u64,
    /// For each method, all the work on the games that it has ended, and the most of its own on one.
    wins: [(u64, u64); LIST.len()],
}

impl Precedent {
    /// Takes in a game. Gives the method that is to go first in the next, and for how much work.
    pub fn after(&mut self, game: &Scheduler) -> Option<(Method, u64)> {
        let total = game.work();
        let answered = game.accounts.iter().zip(&mut self.wins).filter(|it| it.0.answers > 0);
        if let Some((account, (all, own))) = answered.max_by_key(|it| it.0.work) {
            (*all, *own) = (all.saturating_add(total), account.work.max(*own));
        }
        self.games += 1;
        let (place, (all, own)) = self.wins.iter().enumerate().max_by_key(|it| it.1)?;
        (*all > 0 && !self.games.is_multiple_of(OPEN_EVERY))
            .then(|| (LIST[place], own.saturating_mul(2)))
    }
}
