//! Whether a theory's moves bring a game to its end. Where play can cycle, moves that each keep
//! the value may still go round for ever.

use std::ops::ControlFlow;

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;

use super::Claimant;
use crate::engine::{MoveGenerator, Solved};
use crate::game::{Claim, Kind, Player, Result, Worth};

/// Whether the player who must end the game can be led round a cycle by following the theory.
pub(super) fn can_go_round<R: MoveGenerator>(
    generator: &mut R,
    theory: &mut impl Claimant<R>,
    solved: &Solved<R::Position>,
) -> Result<bool> {
    let (traits, mut codec) = (generator.traits(), solved.codec());
    let mut plays = DiGraphMap::<u128, ()>::new();
    for (key, Worth { value, .. }) in
        solved.solutions[0].runs(generator.budget())?.into_iter().flatten()
    {
        generator.budget().poll()?;
        for position in codec.images(key)? {
            let mover = generator.mover(&position);
            let winner = if value > 0 { mover } else { mover.other() };
            let must_end = match traits.kind {
                Kind::Cost if value != Worth::INFINITE => Player::First,
                Kind::Outcome if value == 0 || traits.puzzle && value < 0 => continue,
                Kind::Outcome if traits.endless_winner != Some(winner) => winner,
                _ => continue,
            };
            let mut children = Vec::new();
            if mover == must_end {
                let moves = theory.claims(&position)?.into_iter().filter_map(|(_, claim)| {
                    if let Claim::Move(label) = claim { Some(label) } else { None }
                });
                for label in moves.take(1) {
                    children
                        .extend(generator.play(&position, &label)?.pop().map(|step| step.child));
                }
            } else {
                generator.moves(&position, &mut |step| {
                    children.push(step.child);
                    ControlFlow::Continue(())
                })?;
            }
            for child in children {
                plays.add_edge(key, codec.key(&child)?, ());
            }
        }
    }
    Ok(toposort(&plays, None).is_err())
}
