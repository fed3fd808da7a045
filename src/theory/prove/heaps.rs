//! The proof for any number of independent heaps.
//!
//! If each move changes one heap and sees no other, the game is the sum of its heaps. So once a
//! formula is proved to be the Grundy value of one heap, the XOR of that over the list is the game's
//! (Sprague and Grundy). The theory's claims must follow from that, whatever the other heaps are.

use super::descent::Descent;
use super::induction::Induction;
use super::model::Model;
use super::scope::Outline;
use super::variables::Variables;
use crate::automata::Connective;
use crate::compile::Variant;
use crate::game::{Budget, Kind, Result};
use crate::lang::Type;
use crate::lang::ir::{ClaimKind, EndResult, EndRule, ExprKind};
use crate::symbolic::run::{NimSum, View};
use crate::symbolic::symbol::Symbol;

/// The field that could be a list of heaps, in a game that could be their sum.
pub(super) fn field(variant: &Variant) -> Option<usize> {
    let program = variant.program();
    let mut lists = program.fields.iter().enumerate().filter(|(_, field)| field.ty != Type::Int);
    let (index, only) = lists.next().filter(|_| lists.next().is_none())?;
    let is_normal = |rule: &EndRule| {
        matches!((&rule.result, &rule.condition.expr.kind), (EndResult::Lose, ExprKind::Stuck))
    };
    let is_sum = only.ty == Type::List(Type::Int.into())
        && program.kind == Kind::Outcome
        && program.ends.iter().all(is_normal)
        && program.again.is_none()
        && program.part.is_none()
        && !(program.has_player || program.puzzle || variant.misere);
    is_sum.then_some(index)
}

/// The scope, if the theory is proved for every list that is not empty.
pub(super) fn argue(
    variant: &Variant,
    theory: usize,
    vars: Variables,
    budget: &Budget,
) -> Result<Option<Outline>> {
    let source = &variant.program().theories[theory];
    let mut model = Model::new(variant, vars, budget)?;
    let (outline, logic) = (Outline::of_heaps(), model.vars.logic.clone());
    let scope = outline.starts(&model);
    let has_one_heap = |args: &[Symbol]| args.iter().map(Symbol::places).sum::<usize>() == 1;
    if !model.branches.iter().all(|branch| has_one_heap(&branch.args)) {
        return Ok(None);
    }
    for (_, child) in model.children() {
        let vars = &model.vars;
        let mut strays = child.leaves(vars, &scope);
        for (at, values) in child.cases(vars) {
            let slots = vars.slots.iter().zip(values.unwrap_or_default());
            let others = slots.filter(|(slot, _)| slot.field != vars.heaps);
            strays = strays | (at & !logic.all(others.map(|(slot, new)| slot.now.equals(new))));
        }
        if scope.meets(&strays)? {
            return Ok(None);
        }
    }

    (model.run.view, model.run.others) = (View::List, model.vars.others());
    model.run_theory(theory, &scope)?;
    let Some(NimSum { term, rest }) = model.run.nim_sum.take() else { return Ok(None) };
    let induction = Induction::of_grundy_values(&model, source, term.clone());
    let with_rest = |value: &crate::symbolic::integer::Int| value.bitwise(Connective::Xor, &rest);
    let (total, mut covered) = (with_rest(&term), logic.constant(false));
    let mut wrong = logic.any(model.run.faults.iter().map(|(_, at)| at.clone()))
        | induction.misfits()?
        | induction.ambiguous_moves()?;
    for made in &model.run.claims {
        let claimed = || made.values[0].int(&logic);
        let holds = match source.claims[made.number].0 {
            ClaimKind::Grundy => claimed()?.equals(&total),
            ClaimKind::Win => !(claimed()?.is_true() ^ total.is_true()),
            ClaimKind::Outcome => claimed()?.equals(&super::induction::outcome(&total.is_true())),
            ClaimKind::Move => induction.some_move(|branch, result| {
                let keeps = with_rest(result).is_true() ^ total.is_true();
                Ok(induction.is_named(made, branch)? & keeps)
            })?,
            _ => return Ok(None),
        };
        wrong = wrong | (!holds & &made.at);
        if made.move_name.is_none() {
            covered = covered | &made.at;
        }
    }
    let is_proved =
        !scope.meets(&(wrong | !covered))? && Descent::find(&model, &scope)?.stray.is_none();
    Ok(is_proved.then_some(outline))
}
