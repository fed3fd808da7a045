//! The methods that solve other games on the way to an answer: a position's components, or the small
//! positions that a closed form is guessed from. `docs/theorems.md` gives their premises.

mod components;
mod guessed;
mod outlook;
#[cfg(test)]
mod tests;

use crate::engine::{Alarm, Engine, MoveGenerator, RuleMoves};
use crate::game::Pace;
use crate::lang::Position;
use crate::methods::RuleMethod;
use crate::plan::FamilyOptions;
use components::{AddedForms, Components};
use guessed::Guessed;

/// An engine with every method.
pub(crate) fn new_engine(generator: &RuleMoves, options: &FamilyOptions) -> Engine<Position> {
    let (variant, budget) = (generator.variant.clone(), generator.budget());
    let mut engine = generator.engine(options.method, Pace::Full);
    let mut methods: Vec<Box<dyn RuleMethod<Position>>> =
        vec![Box::new(Components::new(&variant, options, budget))];
    if !options.engine_only {
        methods.push(Box::new(Guessed::new(&variant, options, budget)));
    }
    if let Some(valuer) = engine.valuer.as_mut().filter(|_| variant.program().has_player) {
        valuer.components = Some(Box::new(AddedForms::new(&variant, options, budget)));
    }
    let if_hopeless = Box::new(move |position: &Position| {
        outlook::is_hopeless(&variant, position).then(|| variant.program().describe(position))
    });
    engine.equip(methods, Alarm { if_hopeless, warn: options.warn.clone() });
    engine
}
