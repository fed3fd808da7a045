//! A fit as a theory of the game: compared with solved starts, checked, and proved.

use std::sync::Arc;

use super::region::Region;
use super::{Guess, Guesser, NearMiss, Row, TOO_LONG, writing};
use crate::compile::Variant;
use crate::discovery::forms::Fit;
use crate::game::{Budget, Claim, Pace, Result, SourceFile};
use crate::lang::{Extras, Given, Position, Program, Setup, Sort};
use crate::load::load_source;
use crate::partisan::{Forms, parse_value};
use crate::theory::{Claimant, Proof, RuleClaimant, Status, check_theory, prove, prove_for_all};

/// A guess is proved for each choice of params and of lengths, if there are no more than this.
const MOST_PROOFS: usize = 16;
const PROOF_NODES: usize = 1 << 20;

pub(super) struct Trial {
    pub fit: Fit,
    pub guess: Guess,
    program: Arc<Program>,
}

/// A near miss, with the size of the start at which it fails.
pub(super) type Miss = (NearMiss, u128);

impl Trial {
    fn theory(&self) -> usize {
        self.program.theories.len() - 1
    }

    pub fn proved(self, proof: &Proof) -> Guess {
        let (scope, unbounded) = (Some(proof.scope.clone()), proof.is_unbounded());
        Guess { proved: true, scope, unbounded, ..self.guess }
    }

    pub fn miss(&self, setup: &Setup, position: &Position) -> Miss {
        let Guess { kind, summary, theory, .. } = self.guess.clone();
        let params = self.program.params.iter().map(|it| &it.name).zip(&setup.params);
        let fields = self.program.fields.iter().map(|it| &it.name).zip(&position.fields);
        let all = params.chain(fields);
        let size = all.clone().filter_map(|(_, value)| value.as_i128()).map(i128::unsigned_abs);
        let mut settings: Vec<_> =
            all.map(|(name, value)| format!("{name}={}", value.source())).collect();
        settings
            .extend(self.program.has_player.then(|| format!("player={}", position.player as u8)));
        let fails_at = settings.join(" ");
        (NearMiss { fails_at, kind, summary, theory }, size.fold(0, u128::saturating_add))
    }
}

impl Guesser {
    /// `None` if the rules have taken a built-in's name for something else.
    pub(super) fn trial(&self, fit: &Fit, region: &Region) -> Option<Trial> {
        let rules = &self.family.program;
        let guess =
            writing::guess(rules, fit, region, self.target, self.outcome.as_ref(), &self.suffix);
        let program = if self.grafts {
            let bare = writing::guess(rules, fit, &region.without_params(), self.target, None, "");
            rules.with_theory(&bare.theory)
        } else {
            let text = format!("{}\n{}", rules.flattened(), guess.theory);
            let extras = Extras { functions: rules.function_settings.clone(), ..Extras::default() };
            load_source(SourceFile { name: "<guess>".into(), text }, &extras)
        };
        Some(Trial { fit: fit.clone(), guess, program: Arc::new(program.ok()?) })
    }

    /// Those of the fits that, as theories, give the value in each row.
    pub(super) fn trials(&self, fits: &[Fit], region: &Region, rows: &[Row]) -> Result<Vec<Trial>> {
        let is_new = |&(at, fit): &(usize, &Fit)| {
            fits[..at].iter().all(|it| it.expression != fit.expression)
        };
        let fits = fits.iter().enumerate().filter(is_new);
        let mut kept = Vec::new();
        for trial in fits.filter_map(|(_, fit)| self.trial(fit, region)) {
            if self.first_failure(&trial, rows)?.is_none() {
                kept.push(trial);
            }
        }
        Ok(kept)
    }

    /// Those that give the value in more rows too. The others become near misses.
    pub(super) fn survivors(&mut self, trials: Vec<Trial>, rows: &[Row]) -> Result<Vec<Trial>> {
        let mut kept = Vec::new();
        for trial in trials {
            match self.first_failure(&trial, rows)? {
                Some(row) => self.misses.push(trial.miss(&row.setup, &row.position)),
                None => kept.push(trial),
            }
        }
        Ok(kept)
    }

    fn first_failure<'r>(&self, trial: &Trial, rows: &'r [Row]) -> Result<Option<&'r Row>> {
        let budget = &self.family.budget;
        for game in rows.chunk_by(|a, b| Arc::ptr_eq(&a.setup, &b.setup)) {
            let setup = self.setup(trial, &game[0])?;
            let mut claimant = RuleClaimant::new(&setup, trial.theory(), budget, Pace::Full);
            let is_wrong = |row: &&Row| {
                let is_right = |(_, claim): &(usize, Claim<_>)| match *claim {
                    Claim::Text(_, ref text) => {
                        let mut forms = Forms::new(budget.clone());
                        let mut read = |text| parse_value(&mut forms, text).ok();
                        read(text) == row.form.as_deref().and_then(read)
                    }
                    Claim::Outcome(n) => n == row.outcome.into(),
                    Claim::Grundy(n) | Claim::Score(n) | Claim::Cost(n) | Claim::Distance(n) => {
                        n == row.value.into()
                    }
                    _ => false,
                };
                !claimant
                    .claims(&row.position)
                    .is_ok_and(|all| !all.is_empty() && all.iter().all(is_right))
            };
            let wrong = game.iter().find(is_wrong);
            budget.poll()?;
            if wrong.is_some() {
                return Ok(wrong);
            }
        }
        Ok(None)
    }

    pub(super) fn setup(&self, trial: &Trial, row: &Row) -> Result<Arc<Setup>> {
        let params: Vec<_> = row.setup.params.iter().cloned().enumerate().collect();
        Setup::new(trial.program.clone(), &params, &self.family.budget)
    }

    /// Whether its own `check` line passes.
    pub(super) fn is_checked(&self, trial: &Trial) -> Result<bool> {
        let (none, play) = (Given::default(), self.family.play());
        let checked =
            check_theory(&trial.program, trial.theory(), &mut |each| each(&none), &none, play);
        self.family.budget.poll()?;
        Ok(checked.is_ok_and(|comparison| comparison.holds()))
    }

    /// Under the params of a row, and for lists as long as its are.
    pub(super) fn proof(
        &self,
        trial: &Trial,
        row: &Row,
        nodes: usize,
        budget: &Budget,
    ) -> Result<Proof> {
        let variant = Variant::new(self.setup(trial, row)?, false, false)?;
        let proof = prove(&variant, trial.theory(), &row.position, nodes, budget)?;
        self.family.budget.poll().map(|()| proof)
    }

    /// The guess, unless its own `check` line or an attempt at a proof refutes it.
    pub(super) fn vetted(&mut self, trial: Trial, rows: &[Row]) -> Result<Option<Guess>> {
        if !self.is_checked(&trial)? {
            return Ok(None);
        }
        let games: Vec<_> = rows.chunk_by(|a, b| Arc::ptr_eq(&a.setup, &b.setup)).collect();
        let varies =
            |&at: &usize| games.iter().any(|it| it[0].setup.params[at] != rows[0].setup.params[at]);
        let unknown: Vec<_> = (0..rows[0].setup.params.len()).filter(varies).collect();
        if !unknown.is_empty()
            && unknown.iter().all(|&at| trial.program.params[at].sort == Sort::Int)
        {
            let variant = Variant::new(self.setup(&trial, &rows[0])?, false, false)?;
            let budget = self.family.budget.with_work_cap(TOO_LONG);
            let proof = prove_for_all(
                &variant,
                trial.theory(),
                &rows[0].position,
                &unknown,
                PROOF_NODES,
                &budget,
            )?;
            self.family.budget.poll()?;
            match &proof.status {
                Status::Proved if rows.iter().all(|row| proof.suits(&row.position)) => {
                    return Ok(Some(trial.proved(&proof)));
                }
                Status::Refuted(it) => {
                    self.misses
                        .push(trial.miss(&it.found.generator.variant.setup, &it.found.position));
                    return Ok(None);
                }
                _ => {}
            }
        }
        let (mut proofs, budget) =
            (Vec::<Proof>::new(), self.family.budget.with_work_cap(TOO_LONG));
        for game in games.iter().filter(|_| games.len() <= MOST_PROOFS) {
            let earlier = proofs.len();
            for row in *game {
                if proofs[earlier..].iter().any(|proof| proof.suits(&row.position)) {
                    continue;
                }
                let proof = self.proof(&trial, row, PROOF_NODES, &budget)?;
                match &proof.status {
                    Status::Proved => proofs.push(proof),
                    Status::Refuted(it) => {
                        self.misses.push(trial.miss(&row.setup, &it.found.position));
                        return Ok(None);
                    }
                    Status::Unknown(_) => return Ok(Some(trial.guess)),
                }
            }
        }
        let Some(first) = proofs.first() else { return Ok(Some(trial.guess)) };
        let mut guess = trial.proved(first);
        if let Some(scope) = guess.scope.as_mut().filter(|_| proofs.len() > 1) {
            *scope += ", and with each other swept ";
            *scope += if proofs.len() == games.len() { "param" } else { "length or param" };
        }
        // A swept param is an integer too, and is proved only as far as its sweep goes.
        guess.unbounded = games.len() == 1 && proofs.iter().all(Proof::is_unbounded);
        if first.is_any_length()
            && let Some(remark) = guess.summary.find(super::ONLY_TESTED)
        {
            guess.summary.truncate(remark);
        }
        Ok(Some(guess))
    }
}
