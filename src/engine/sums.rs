//! Sums of positions: their moves, and their worth from that of their components.

use std::ops::ControlFlow;

use super::{Answered, MoveGenerator, RuleMoves, Step, StepOf, Values};
use crate::game::{Goal, Result, Worth};
use crate::lang::{Move, Position};

/// The outcome or the Grundy value of a sum in normal play, by the Sprague–Grundy theorem.
pub(crate) fn add_up<R: MoveGenerator>(
    values: &mut (impl Values<R> + ?Sized),
    components: &[R::Position],
    goal: Goal,
) -> Answered<Worth> {
    if let [only] = components {
        return values.worth(only, goal);
    }
    let mut grundy = Worth::plain(0);
    for component in components {
        grundy.value ^= values.worth(component, Goal::Grundy)?.value;
    }
    Ok(if goal == Goal::Grundy { grundy } else { grundy.outcome_of_grundy() })
}

/// A component's move as a move of the sum, in which its parts take its place.
pub(super) fn in_sum(
    components: &[Position],
    index: usize,
    step: Step<Move, Position>,
) -> Step<Move, Position> {
    let parts = [&components[..index], step.child.components(), &components[index + 1..]];
    let label = Move { component: Some(index), ..step.label };
    Step { label, child: Position::sum(parts.concat(), step.child.player), ..step }
}

impl RuleMoves {
    /// A sum is over when each of its components is.
    pub(super) fn moves_in_sum(
        &mut self,
        components: &[Position],
        reach: usize,
        each: &mut dyn FnMut(StepOf<Self>) -> ControlFlow<()>,
    ) -> Result<Option<i64>> {
        let (mut is_over, mut flow, budget) =
            (true, ControlFlow::Continue(()), self.budget().clone());
        for (index, component) in components.iter().enumerate() {
            let mut polled = Ok(());
            let ended = self.moves_near_ends(component, reach, &mut |step| {
                polled = budget.poll();
                flow = match polled {
                    Ok(()) => each(in_sum(components, index, step)),
                    Err(_) => ControlFlow::Break(()),
                };
                flow
            })?;
            polled?;
            is_over &= ended.is_some();
            if flow.is_break() {
                break;
            }
        }
        Ok(is_over.then(|| self.variant.end_value(None)))
    }

    pub(super) fn play_in_sum(
        &mut self,
        components: &[Position],
        label: &Move,
    ) -> Result<Vec<StepOf<Self>>> {
        // There is no need to say which, if there is only one.
        let index = label.component.or((components.len() == 1).then_some(0));
        let Some(index) = index.filter(|&index| index < components.len()) else {
            return Ok(Vec::new());
        };
        let steps = self.play(&components[index], &Move { component: None, ..label.clone() })?;
        Ok(steps.into_iter().map(|step| in_sum(components, index, step)).collect())
    }
}

/// The first move, by `prefer` and then move order, that gives a position this Grundy value. Only
/// arguments within `reach` of an end of their ranges are tried.
pub(crate) fn first_move_to<R: MoveGenerator>(
    values: &mut dyn Values<R>,
    generator: &mut R,
    position: &R::Position,
    target: i64,
    reach: usize,
    tries_left: &mut usize,
) -> Answered<Option<StepOf<R>>> {
    let (mut found, mut failure) = (None::<StepOf<R>>, Ok(()));
    let has_prefer = generator.traits().has_prefer;
    generator.moves_near_ends(position, reach, &mut |step| {
        *tries_left = tries_left.saturating_sub(1);
        if found.as_ref().is_none_or(|found| step.prefer > found.prefer) {
            match values.worth(&step.child, Goal::Grundy) {
                Ok(worth) if worth.value == target => found = Some(step),
                Ok(_) => {}
                Err(error) => failure = Err(error),
            }
        }
        let goes_on = failure.is_ok() && *tries_left > 0 && (has_prefer || found.is_none());
        if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    failure.map(|()| found)
}
