//! Claims of classes and values. They speak of a position with either player to move, and so are
//! compared wherever any run of either player's moves leads.

use hashbrown::HashSet;

use super::{Actual, Claimant, Comparison, Counterexample, Play, RuleClaimant};
use crate::engine::{MoveGenerator, RuleMoves, Unanswered, Valuer, Values};
use crate::game::{Budget, Claim, Error, ErrorKind, Goal, Player, Result};
use crate::lang::ir::ClaimKind;
use crate::lang::{Move, Position, Value};
use crate::partisan::{Forms, Notation, class_of, parse_value};
use crate::text::shortened;

const MOVERS: [Player; 2] = [Player::First, Player::Second];

/// What is claimed, and the outcome that it gives the mover.
pub(super) fn read(
    kind: ClaimKind,
    claimed: &Value,
    mover: Player,
    budget: &Budget,
) -> Result<[Claim<Move>; 2]> {
    let text = if claimed.as_list().is_some() { claimed.letters() } else { claimed.to_string() };
    let mistake = |message: String| Error::new(ErrorKind::Rules, message);
    let (name, wins) = match (kind, &*text) {
        (ClaimKind::Class, "N" | "P") => ("class", text == "N"),
        (ClaimKind::Class, "L" | "R") => ("class", (text == "L") == (mover == Player::First)),
        (ClaimKind::Class, _) => {
            return Err(mistake(format!("a class is L, R, N or P, not `{}`", shortened(&text))));
        }
        _ => {
            let mut forms = Forms::new(budget.clone());
            let form = parse_value(&mut forms, &text).map_err(|error| match error.kind() {
                ErrorKind::Input => {
                    mistake(format!("`{}` is not a value: {}", shortened(&text), error.message()))
                }
                _ => error,
            })?;
            ("value", forms.is_won_by(form, mover)?)
        }
    };
    Ok([Claim::Text(name, text), Claim::Outcome(if wins { 1 } else { -1 })])
}

pub(super) fn compare(
    generator: &RuleMoves,
    mut theory: RuleClaimant,
    starts: &[Position],
    Play { method, pace, budget, .. }: Play,
) -> Result<Comparison<RuleMoves>> {
    let (mut lister, mut engine) =
        (generator.with_budget(budget.clone()), generator.engine(method, pace));
    let mut valuer = Valuer::new(&generator.variant, budget);
    let movers = &MOVERS[..1 + usize::from(generator.variant.program().has_player)];
    let with = |position: &Position, mover| Position::new(position.fields.clone(), mover);
    let mut pending: Vec<_> = starts.iter().map(|start| with(start, Player::First)).collect();
    let (mut all, mut seen) = (Comparison::new(theory.claim_count()), HashSet::new());
    pending.retain(|start| seen.insert(start.clone()));
    while let Some(next) = pending.pop() {
        budget.poll()?;
        let mut is_claimed = false;
        for position in movers.iter().map(|&mover| with(&next, mover)) {
            for (number, claim) in theory.claims(&position)? {
                let Claim::Text(name, text) = &claim else { continue };
                (all.compared[number], is_claimed) = (true, true);
                let actual = if *name == "class" {
                    let mut outcome = |mover| {
                        Values::<RuleMoves>::worth(&mut engine, &with(&next, mover), Goal::Outcome)
                            .map_err(Unanswered::into_error)
                    };
                    let class = class_of([outcome(MOVERS[0])?.value, outcome(MOVERS[1])?.value]);
                    Some(class.to_string()).filter(|class| class != text)
                } else {
                    let mut form = valuer.form(&position)?;
                    (!form.is(text)?).then(|| form.text(Notation::Short)).transpose()?
                };
                if let Some(actual) = actual.filter(|_| all.would_keep(&position)).map(Actual::Text)
                {
                    let (position, generator) =
                        (position.clone(), generator.with_budget(budget.clone()));
                    let line = Vec::new();
                    all.counterexample =
                        Some(Counterexample { position, number, claim, actual, line, generator });
                }
            }
            for step in lister.all_moves(&position)? {
                let parts = step.child.components().iter().map(|part| with(part, Player::First));
                pending.extend(parts.filter(|part| seen.insert(part.clone())));
            }
        }
        all.positions += u64::from(is_claimed);
    }
    Ok(all)
}
