//! The arguments that lead from a game's start to the position that is meant.

use clap::Args;

use crate::game::Result;
use crate::query::{Progress, Session, Settings};

#[derive(Args)]
pub(super) struct Start {
    /// Play these moves first: 'take(3) take(1)', or just '3 1'
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true)]
    pub after: Option<String>,
    /// Add another component to an impartial game, such as 'heap=5'; repeatable
    #[arg(long, value_name = "FIELDS")]
    plus: Vec<String>,
    /// Take the sum of one component for each value, such as heap=5,7,2
    #[arg(long, value_name = "FIELD=VALUES")]
    sum: Vec<String>,
}

impl Start {
    /// The game's number in the session, and the position.
    pub fn reach(&self, session: &mut Session, settings: &Settings) -> Result<(usize, Progress)> {
        let given = settings.single(&session.program, &session.budget)?;
        let (game, position) = session.start_with(&given, &self.sum, &self.plus)?;
        let mut progress = Progress { to_move: given.to_move(&position), position, banked: 0 };
        let moves = self.after.as_deref().unwrap_or_default();
        progress.play_all(&mut session.adviser(game).referee, moves)?;
        Ok((game, progress))
    }
}
