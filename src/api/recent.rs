//! Answers that a session gave lately. A best move is found by the interpreter, however well the game
//! is solved, so a question that is repeated would cost far more than a look-up.

use std::sync::Arc;

use hashbrown::HashMap;

use super::play::State;
use super::solve::{Solution, Solve};
use crate::lang::Position;

const MOST_KEPT: usize = 1 << 12;
/// Hashing a larger position would take as long as some answers do.
const MOST_BYTES: usize = 1 << 10;

#[derive(Default)]
pub(super) struct Recent(HashMap<Position, (Solve, Solution)>);

fn is_small(position: &Position) -> bool {
    position.parts.is_none()
        && position.fields.iter().map(|field| field.bytes()).sum::<usize>() <= MOST_BYTES
}

impl Recent {
    pub fn get(&self, state: &State, solve: &Solve) -> Option<Solution> {
        let position = Some(&state.position.inner).filter(|it| is_small(it))?;
        let (asked, known) = self.0.get(position)?;
        let is_same_game = Arc::ptr_eq(&known.state.position.setup, &state.position.setup);
        (is_same_game && known.state == *state && asked == solve).then(|| known.clone())
    }

    pub fn keep(&mut self, solve: &Solve, solution: &Solution) {
        let position = &solution.state.position.inner;
        let is_brief = !(solve.moves || solve.line || solve.value) && solution.census.is_none();
        // An assumption may yet be refuted.
        let is_sure = solution.assumed.is_empty();
        if is_brief && is_sure && solve.scratch.is_none() && is_small(position) {
            if self.0.len() == MOST_KEPT {
                self.0.clear();
            }
            self.0.insert(position.clone(), (solve.clone(), solution.clone()));
        }
    }
}
