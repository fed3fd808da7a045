//! Which assumed claims may settle the inner positions of a search: those that their checks compare.

use super::QUICK_EFFORT;
use crate::compile::can_guide;
use crate::engine::{MoveGenerator, RuleMoves, Vetting};
use crate::game::Warn;
use crate::theory::{Candidate, CheckCache, RuleTheory, Verdict};

/// `None` if none of these theories is assumed.
pub(super) fn vetting(
    generator: &RuleMoves,
    theories: &[usize],
    checks: &CheckCache,
    warn: &Warn,
) -> Option<Vetting> {
    let program = generator.variant.setup.program.clone();
    let may_guide = |&index: &usize| {
        let theory = &program.theories[index];
        theory.is_assumed && theory.claims.iter().any(|(kind, _)| can_guide(*kind))
    };
    let theories: Vec<_> = theories.iter().copied().filter(may_guide).collect();
    if theories.is_empty() {
        return None;
    }
    let (generator, checks) = (generator.with_budget(generator.budget().clone()), checks.clone());
    let warn = warn.clone();
    Some(Box::new(move || {
        let (mut guidance, mut names) = (Vec::new(), Vec::new());
        for index in theories {
            let given = &generator.variant.setup.given;
            let mut theory =
                RuleTheory::new(&generator, index, given, checks.clone(), QUICK_EFFORT);
            let reason = match theory.vet(&generator) {
                Ok(Verdict::Passed(trust)) => {
                    guidance.push((index, trust.compared));
                    names.push(theory.name().into());
                    continue;
                }
                Ok(Verdict::Failed(reason)) => reason,
                Err(error) if error.is_interruption() => return Err(error),
                Err(error) => error.to_string().replace('\n', "; "),
            };
            warn(format!("theory `{}` is not used: {reason}", theory.name()));
        }
        Ok((guidance.into(), names))
    }))
}
