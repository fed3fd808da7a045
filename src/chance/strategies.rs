//! Strategy iteration (Howard; Hoffman and Karp), on models without flips.

use super::model::{Aim, Attractor, Model};
use super::{Arithmetic, Fuel, elimination};
use crate::game::Answered;

/// Bounds may take a slightly worse move for a tie, and so try to stay for ever again and again.
const MOST_STAYS_IN_BOUNDS: u32 = 32;

type Values<A> = Answered<Vec<<A as Arithmetic>::Number>>;
type Reply<'a, A> = &'a mut dyn FnMut(&Model<<A as Arithmetic>::Number>, &mut Fuel) -> Values<A>;

/// The values, in numbers that are exact.
pub(super) fn solve<A: Arithmetic>(
    numbers: &A,
    model: &Model<A::Number>,
    endless: Option<&A::Number>,
    fuel: &mut Fuel,
) -> Values<A> {
    // The one who wants a low cost goes first, so as to keep to strategies that end the game.
    match [false, true].into_iter().find(|&maximizes| model.has_choice(maximizes)) {
        None => elimination::solve(numbers, model, endless, fuel),
        Some(maximizes) => {
            let reply =
                &mut |model: &Model<_>, fuel: &mut Fuel| solve(numbers, model, endless, fuel);
            improve(numbers, model, maximizes, endless, reply, fuel)
        }
    }
}

/// Improves one player's strategy for as long as it can. `reply` values what is left once that is fixed.
pub(super) fn improve<A: Arithmetic>(
    numbers: &A,
    model: &Model<A::Number>,
    maximizes: bool,
    endless: Option<&A::Number>,
    reply: Reply<A>,
    fuel: &mut Fuel,
) -> Values<A> {
    let is_own = |node: usize| model.maximizes[node] == maximizes;
    let mut strategy = Attractor::to_exits(model, &is_own).via;
    let mut stays = 0;
    loop {
        let values =
            reply(&model.keeping(numbers, |node, it| !is_own(node) || strategy[node] == it), fuel)?;
        let mut worths = Vec::with_capacity(model.moves.len());
        for number in 0..model.moves.len() {
            worths.push(model.value(numbers, number, &values));
            fuel.burn(numbers.work(&worths[number]) * (1 + model.arcs_of(number).len() as u64))?;
        }
        let before = strategy.clone();
        for node in (0..model.len()).filter(|&node| is_own(node)) {
            for number in model.moves_of(node) {
                if numbers.is_better(&worths[number], &worths[strategy[node]], maximizes) {
                    strategy[node] = number;
                }
            }
        }
        if strategy == before
            && let Some(endless) = endless
        {
            // No one move is better. But moves that tie may together keep up play for ever.
            let ties = ties(numbers, model, &values, &worths);
            let aim = Aim {
                is_goal: &|node| !numbers.is_better(endless, &values[node], maximizes),
                is_willing: &|node| !is_own(node),
                is_allowed: &|number| ties[number],
                reaches_goal: &|number| model.moves[number].exit.is_some(),
            };
            let Attractor { order, leads_on, .. } = Attractor::new(model, aim);
            for node in (0..model.len()).filter(|&node| is_own(node) && order[node] == 0) {
                let staying = model.moves_of(node).find(|&it| ties[it] && !leads_on[it]);
                strategy[node] = staying.unwrap_or(strategy[node]);
            }
            stays += u32::from(!A::IS_EXACT);
        }
        if strategy == before || stays > MOST_STAYS_IN_BOUNDS {
            return Ok(values);
        }
    }
}

/// For each move, whether it may be as good as its node.
pub(super) fn ties<A: Arithmetic>(
    numbers: &A,
    model: &Model<A::Number>,
    values: &[A::Number],
    worths: &[A::Number],
) -> Vec<bool> {
    let moves = (0..model.len()).flat_map(|node| model.moves_of(node).map(move |it| (node, it)));
    moves
        .map(|(node, it)| !numbers.is_better(&values[node], &worths[it], model.maximizes[node]))
        .collect()
}
