//! Puts the parts of a proof together, and says where it fails if it does.

use super::descent::Descent;
use super::induction::Induction;
use super::model::Model;
use super::scope::{Outline, Scope};
use super::variables::Variables;
use super::{Doubt, Refutation, Status};
use crate::compile::Variant;
use crate::engine::RuleMoves;
use crate::game::{Budget, Claim, Result};
use crate::lang::{Move, Span};
use crate::symbolic::logic::Bit;
use crate::symbolic::symbol::beyond;
use crate::theory::{Actual, Claimant, Counterexample, RuleClaimant};

/// Positions at which the argument cannot go on, whatever the theory claims.
struct Gap {
    reason: &'static str,
    place: Option<Span>,
    at: Bit,
}

/// The rules and a theory, run on a scope. `variables` are told whether integers may be negative.
pub(super) fn model<'a>(
    variant: &'a Variant,
    theory: usize,
    variables: &dyn Fn(bool) -> Result<Variables>,
    budget: &'a Budget,
) -> Result<(Model<'a>, Scope)> {
    let modelled = |is_signed: bool| -> Result<_> {
        let vars = variables(is_signed)?;
        let model = Model::new(variant, vars, budget)?;
        Scope::find(&model).map(|scope| (model, scope))
    };
    // Signs make every set larger, so they come in only if play needs them.
    let (mut model, mut scope) = modelled(false)?;
    if !scope.is_closed
        && model.vars.slots.iter().any(|slot| slot.declared.is_none())
        && let Ok(signed) = modelled(true)
        && signed.1.is_closed
    {
        (model, scope) = signed;
    }
    model.run_theory(theory, &scope.positions)?;
    let is_lopsided =
        scope.outline.is_widened || variant.program().requires.iter().any(|it| it.reads_player);
    if model.is_two_sided && is_lopsided {
        return Err(beyond("classes or values in a scope that may depend on whose turn it is"));
    }
    Ok((model, scope))
}

/// The symbolic proof of a theory.
pub(super) fn argue(
    variant: &Variant,
    theory: usize,
    variables: &dyn Fn(bool) -> Result<Variables>,
    budget: &Budget,
) -> Result<(Outline, Status)> {
    let (model, scope) = model(variant, theory, variables, budget)?;
    if model.run.claims.is_empty() {
        return Ok((scope.outline, Doubt::about("the theory claims nothing here").into()));
    }
    let induction = Induction::new(&model, &variant.program().theories[theory])?;
    let argument = Argument { model: &model, scope: &scope, induction, theory, budget };
    Ok((scope.outline, argument.conclude()?))
}

struct Argument<'m, 'a> {
    model: &'m Model<'a>,
    scope: &'m Scope,
    induction: Induction<'m, 'a>,
    theory: usize,
    budget: &'m Budget,
}

impl Argument<'_, '_> {
    fn gaps(&self) -> Result<Vec<Gap>> {
        let Self { model, scope, induction, .. } = self;
        let gap = |reason, place, at: Bit| Gap { reason, place, at: at & &scope.positions };
        let faults = model.run.faults.iter().map(|(span, at)| {
            gap("this can stop with an error", Some(*span), at.for_some(&model.vars.spares))
        });
        let escapes = model.children().filter(|_| !scope.is_closed).map(|(span, child)| {
            gap(
                "this move can leave the scope",
                Some(span),
                child.leaves(&model.vars, &scope.positions),
            )
        });
        let others = [
            ("the theory claims no value", !&induction.covered),
            ("an end that is no loss rules out Grundy values", induction.unsuitable_ends()),
            ("a cost does not fit in 64 bits", induction.overflows.clone()),
            ("two rules make the move that is claimed", induction.ambiguous_moves()?),
        ];
        Ok(faults.chain(escapes).chain(others.map(|(reason, at)| gap(reason, None, at))).collect())
    }

    fn doubt(&self, reason: &str, place: Option<Span>, at: &Bit) -> Result<Status> {
        let Model { variant, vars, .. } = self.model;
        let place = place.map(|span| variant.program().sources.locate(span));
        let (params, at) = vars.first_params(at)?;
        let position = Some(vars.first(&at, &[])?.0);
        Ok(Doubt { place, position, params, ..Doubt::about(reason) }.into())
    }

    fn conclude(&self) -> Result<Status> {
        let Self { model, scope, .. } = self;
        let (logic, gaps) = (&model.vars.logic, self.gaps()?);
        let unsound = logic.any(gaps.iter().map(|gap| gap.at.clone()));
        // A failure counts only where the position and its children all have values.
        let sound = &scope.positions & !&unsound;
        let mut judged = sound.clone();
        if unsound.is_possible()? {
            judged =
                judged & !logic.any(model.children().map(|(_, it)| it.leaves(&model.vars, &sound)));
        }
        let failures = self.induction.failures()?;
        let failing = judged & logic.any(failures.iter().map(|(_, at)| at.clone()));
        let Descent { measures, stray } = Descent::find(model, &scope.positions)?;

        if failing.is_possible()? && !model.vars.radices.params.unknown.is_empty() {
            return self.doubt("the argument breaks", None, &failing);
        } else if failing.is_possible()? {
            let suspect = &failing | &unsound;
            let is_ordered = measures
                .iter()
                .try_fold(true, |all, it| it.has_floor(&suspect).map(|it| all && it))?;
            let order = if is_ordered { &measures[..] } else { &[] };
            let (position, at) = model.vars.first(&failing, order)?;
            // If nothing comes before it, all that can follow it is right, by induction.
            let is_pinned =
                is_ordered && stray.is_none() && model.vars.first(&suspect, order)?.0 == position;
            if !scope.outline.obeys_requires && !at.meets(&model.allowed)? {
                let doubt = Doubt::about("the argument breaks, but play may never come here");
                return Ok(Doubt { position: Some(position), ..doubt }.into());
            }
            let (setup, budget) = (&model.variant.setup, self.budget);
            let claims = RuleClaimant::new(setup, self.theory, budget, crate::game::Pace::Full)
                .claims(&position)?;
            for (made, fails) in &failures {
                if at.meets(fails)?
                    && let Some(actual) = self.induction.implied(made, &at)?
                    && let Some(claim) = wrong_claim(&claims, made.number, &actual)
                {
                    let generator = RuleMoves::new(model.variant.clone(), budget.clone());
                    let (number, line) = (made.number, Vec::new());
                    let found = Counterexample { position, number, claim, actual, line, generator };
                    return Ok(Status::Refuted(Box::new(Refutation { found, is_pinned })));
                }
            }
            let doubt = Doubt::about("the argument breaks on a value that is out of range");
            return Ok(Doubt { position: Some(position), ..doubt }.into());
        }

        let cycle = stray.map(|(span, at)| Gap {
            reason: "play may not end: no measure was found that this move lowers",
            place: Some(span),
            at,
        });
        for Gap { reason, place, at } in gaps.into_iter().chain(cycle) {
            if at.is_possible()? {
                return self.doubt(reason, place, &at);
            }
        }
        logic.within_caps().map(|()| Status::Proved)
    }
}

/// What the interpreter makes of this claim, if it agrees that the claim is not what is true.
fn wrong_claim(
    claims: &[(usize, Claim<Move>)],
    number: usize,
    actual: &Actual,
) -> Option<Claim<Move>> {
    let is_wrong = |claim: &Claim<Move>| claim.number().is_none_or(|it| it != actual.to_string());
    // A class or a value comes with the outcome that it implies.
    let is_alike =
        |claim: &Claim<Move>| matches!(claim, Claim::Text(..)) == matches!(actual, Actual::Text(_));
    claims
        .iter()
        .find(|(own, claim)| *own == number && is_alike(claim) && is_wrong(claim))
        .map(|it| it.1.clone())
}
