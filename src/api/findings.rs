//! Checking theories against the engine, and proving them.

use std::fmt;

use serde::Serialize;

use super::data::{Datum, Fields};
use super::words::joined;
use super::{Position, Session};
use crate::engine::RuleMoves;
use crate::game::{Claim, Error, ErrorKind, Place, Result, Value};
use crate::lang::ir::{ClaimKind, Theory};
use crate::lang::{self, Given, Program, Setting, Sort};
use crate::plan::Family;
use crate::text::counted;
use crate::theory::{self, Actual, Comparison, Counterexample, MOST_NODES, Status, check_theory};

/// How much of the engine's line a refutation displays.
const MOVES_SHOWN: usize = 8;

/// What was found of each theory.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Findings<T> {
    /// In the order of the rules.
    pub theories: Vec<T>,
}

/// A theory, compared with the engine. It displays as a report for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The theory's name.
    pub name: String,
    /// The text that opens it.
    pub description: String,
    /// It claimed something, and every claim was right.
    pub holds: bool,
    /// It answers without a proof, if its checks pass.
    #[serde(skip)]
    pub is_assumed: bool,
    /// How many positions it made claims about.
    pub positions: u64,
    /// The claims that never ran, and so are never used.
    pub unreached: Vec<Place>,
    /// The smallest.
    pub counterexample: Option<Refutation>,
    #[serde(skip)]
    goes_round: bool,
}

/// A position at which a claim is wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Refutation {
    /// The params of its game.
    pub params: Fields,
    /// The position.
    pub position: Position,
    /// `win`, `outcome`, `grundy`, `distance`, `score`, `cost`, `expected`, `class`, `value` or `move`.
    pub claim: &'static str,
    /// What the theory says.
    pub claimed: Datum,
    /// What is so.
    pub actual: Datum,
    /// Where the claim is written.
    pub place: Place,
    /// Best play from the position.
    pub line: Vec<String>,
    /// In a proof, whether the theory is right about all that can follow, and so really wrong here.
    /// Otherwise it is wrong here or one move on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<bool>,
    /// `claimed` and `actual` in words.
    #[serde(skip)]
    words: [String; 2],
}

/// An attempt to prove a theory. It displays as a report for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// The theory's name.
    pub name: String,
    /// The value of each swept param.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub at: Fields,
    /// How it came out.
    pub status: ProofStatus,
    /// The positions that it speaks of, in words.
    pub scope: String,
    /// It is proved with no limit on the integers, but for the bounds that some fields declare.
    pub unbounded: bool,
    /// It is proved with no limit on the length of the list.
    pub any_length: bool,
    /// If it is refuted.
    pub counterexample: Option<Refutation>,
    /// If it is unknown.
    #[serde(flatten)]
    pub doubt: Option<Doubt>,
    #[serde(skip)]
    is_general: bool,
}

/// How an attempt at a proof came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ProofStatus {
    /// The theory holds throughout the scope.
    Proved,
    /// It does not.
    Refuted,
    /// Neither could be shown.
    Unknown,
}

/// Why there is neither a proof nor a refutation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Doubt {
    /// In words.
    pub reason: String,
    /// What in the rules is in the way.
    pub place: Option<Place>,
    /// Where the argument stops.
    pub position: Option<Position>,
}

impl Session {
    /// Compares each theory with the engine wherever its `check` lines say. The settings, which may
    /// be sweeps, override the same names there. `each` gets the checks as they are done.
    ///
    /// # Errors
    /// If there is no theory, the positions to compare cannot be solved, or a theory fails to run.
    pub fn check(&mut self, mut each: impl FnMut(&Check) -> Result<()>) -> Result<Findings<Check>> {
        let mut theories = Vec::new();
        self.call(|own| {
            if own.family.program.draw.is_some() {
                return own
                    .compare_expected(&mut |check| each(&check).map(|()| theories.push(check)));
            }
            own.compare(&mut |theory, comparison| {
                let check = Check::of(&own.family.program, theory, &comparison);
                each(&check).map(|()| theories.push(check))
            })
        })?;
        Ok(Findings { theories })
    }

    /// Tries to prove each theory, for all positions whose lists are as long as the start's, or of
    /// any length if they hold independent heaps. `each` gets the attempts as they are done. Reaching
    /// a cap makes one unknown. A sweep of params has an attempt for each choice.
    ///
    /// # Errors
    /// If there is no theory, or a sweep is not of a param.
    pub fn prove(&mut self, each: impl FnMut(&Proof) -> Result<()>) -> Result<Findings<Proof>> {
        self.prove_for_all(&[], each)
    }

    /// The same, where these params may be any natural numbers that each `require` allows.
    ///
    /// # Errors
    /// As for [`prove`](Self::prove), and if one of them is not a param that is an integer.
    pub fn prove_for_all(
        &mut self,
        params: &[&str],
        mut each: impl FnMut(&Proof) -> Result<()>,
    ) -> Result<Findings<Proof>> {
        self.call(|own| {
            let (program, mut theories) = (own.family.program.clone(), Vec::new());
            program.refuse_chance("proofs; `check` compares its theories")?;
            let (indices, mut unknown) = (own.theories_to_test()?, Vec::new());
            for name in params {
                match program.setting(name.trim())? {
                    Setting::Param(index) if unknown.contains(&index) => {}
                    Setting::Param(index) if program.params[index].sort == Sort::Int => {
                        unknown.push(index)
                    }
                    _ => {
                        let message = format!(
                            "--for-all takes params that are integers, and `{name}` is not one"
                        );
                        return Err(Error::new(ErrorKind::Input, message));
                    }
                }
            }
            own.for_each_game(
                "a proof",
                "a proof covers every value of a field",
                |family, given, at| {
                    let (game, start) = family.start(given)?;
                    let variant = family.planner(game).generator().variant.clone();
                    for &index in &indices {
                        let proof = theory::prove_for_all(
                            &variant,
                            index,
                            &start,
                            &unknown,
                            MOST_NODES,
                            &family.budget,
                        )?;
                        let mut proof = Proof::of(&variant.setup, index, proof, at.clone());
                        proof.is_general = !unknown.is_empty();
                        each(&proof)?;
                        theories.push(proof);
                    }
                    Ok(())
                },
            )?;
            if theories.is_empty() {
                return Err(Error::new(
                    ErrorKind::Input,
                    "the sweep has no params that the rules allow",
                ));
            }
            Ok(Findings { theories })
        })
    }

    pub(super) fn compare(
        &self,
        each: &mut dyn FnMut(&Theory, Comparison<RuleMoves>) -> Result<()>,
    ) -> Result<()> {
        let Family { program, budget, .. } = &self.family;
        program.refuse_chance("such report; `Session::check` gives one")?;
        let mut rows = |each: &mut dyn FnMut(&Given) -> Result<()>| {
            self.settings.for_each(program, budget, &mut |row, _| each(row))
        };
        for index in self.theories_to_test()? {
            let theory = &program.theories[index];
            let comparison =
                check_theory(program, index, &mut rows, &Given::default(), self.family.play())
                    .map_err(|error| {
                        error.note(format!("while checking theory `{}`", theory.name))
                    })?;
            each(theory, comparison)?;
        }
        Ok(())
    }

    fn compare_expected(&self, each: &mut dyn FnMut(Check) -> Result<()>) -> Result<()> {
        let Family { program, budget, .. } = &self.family;
        let mut rows = |each: &mut dyn FnMut(&Given) -> Result<()>| {
            self.settings.for_each(program, budget, &mut |row, _| each(row))
        };
        for index in self.theories_to_test()? {
            let found = theory::check_expected(
                program,
                index,
                (&mut rows, &Given::default()),
                self.family.play(),
                u64::MAX,
            )?;
            each(Check::of_expected(program, &program.theories[index], found))?;
        }
        Ok(())
    }

    fn theories_to_test(&self) -> Result<Vec<usize>> {
        let Family { program, theories, options, .. } = &self.family;
        if self.options.claim.is_some() {
            // It comes last in the rules.
            Ok(vec![program.theories.len() - 1])
        } else if theories.is_empty() {
            Err(Error::new(ErrorKind::Input, "this game has no theory to check")
                .help("add a `theory` block, or state one with --claim 'win = …'"))
        } else if options.misere {
            let message = "theories describe the rules as written, so --misere has none";
            Err(Error::new(ErrorKind::Unsupported, message)
                .help("state one for misère play with --claim"))
        } else {
            Ok(theories.clone())
        }
    }
}

impl Check {
    fn new(program: &Program, theory: &Theory, positions: u64, compared: &[bool]) -> Self {
        let unreached = theory.claims.iter().zip(compared).filter(|(_, it)| !**it);
        Self {
            name: theory.name.clone(),
            description: theory.description.clone(),
            holds: false,
            is_assumed: theory.is_assumed,
            positions,
            unreached: unreached
                .map(|((_, span), _)| (&program.sources.locate(*span)).into())
                .collect(),
            counterexample: None,
            goes_round: false,
        }
    }

    fn of(program: &Program, theory: &Theory, comparison: &Comparison<RuleMoves>) -> Self {
        Self {
            holds: comparison.holds(),
            counterexample: comparison.counterexample.as_ref().map(|it| Refutation::of(theory, it)),
            goes_round: comparison.goes_round,
            ..Self::new(program, theory, comparison.positions, &comparison.compared)
        }
    }

    fn of_expected(program: &Program, theory: &Theory, found: theory::Compared) -> Self {
        let counterexample = found.mistake.map(|mistake| {
            let position = Position::new(&mistake.generator.variant.setup, mistake.position);
            let words = [mistake.claimed, mistake.actual].map(|it| it.to_string());
            Refutation {
                params: position.params(),
                position,
                claim: "expected",
                claimed: Datum::text(&words[0]),
                actual: Datum::text(&words[1]),
                place: (&program.sources.locate(theory.claims[mistake.claim].1)).into(),
                line: Vec::new(),
                pinned: None,
                words,
            }
        });
        let holds = found.positions > 0 && counterexample.is_none();
        Self { holds, counterexample, ..Self::new(program, theory, found.positions, &found.claims) }
    }
}

impl Refutation {
    fn of(theory: &Theory, found: &Counterexample<RuleMoves>) -> Self {
        let ((kind, span), setup) = (theory.claims[found.number], &found.generator.variant.setup);
        let position = Position::new(setup, found.position.clone());
        let claimed = match &found.claim {
            Claim::Move(label) => label.to_string(),
            claim => claim.number().unwrap_or_default(),
        };
        Self {
            params: position.params(),
            position,
            claim: if kind == ClaimKind::Win { "win" } else { found.claim.name() },
            claimed: match (claimed.parse::<i128>(), &found.claim) {
                (Ok(number), _) => Datum::integer(number),
                (_, Claim::Distance(_)) => Datum(lang::Value::Nothing),
                _ => Datum::text(&claimed),
            },
            actual: match &found.actual {
                &Actual::Value(Value::Score(n) | Value::Cost(Some(n))) | &Actual::Grundy(n) => {
                    Datum::integer(n)
                }
                Actual::Distance(moves) => {
                    moves.map_or(Datum(lang::Value::Nothing), Datum::integer)
                }
                Actual::Text(text) => {
                    text.parse::<i128>().map_or(Datum::text(text), Datum::integer)
                }
                other => Datum::text(other),
            },
            place: (&setup.program.sources.locate(span)).into(),
            line: found.line.iter().map(ToString::to_string).collect(),
            pinned: None,
            words: [claimed, found.actual.to_string()],
        }
    }

    /// The claim that fails, what it says, and what is so.
    fn write_claim(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { place, words: [claimed, actual], .. } = self;
        let truth = if self.pinned == Some(false) { "implied:" } else { "actual: " };
        write!(f, "\n  {place}: {}\n  claimed: {claimed}\n  {truth} {actual}", place.text)
    }
}

impl Proof {
    fn of(
        setup: &std::sync::Arc<lang::Setup>,
        index: usize,
        proof: theory::Proof,
        at: Fields,
    ) -> Self {
        let theory = &setup.program.theories[index];
        let (unbounded, any_length) = (proof.is_unbounded(), proof.is_any_length());
        let (status, counterexample, doubt) = match proof.status {
            Status::Proved => (ProofStatus::Proved, None, None),
            Status::Refuted(it) => {
                let found =
                    Refutation { pinned: Some(it.is_pinned), ..Refutation::of(theory, &it.found) };
                (ProofStatus::Refuted, Some(found), None)
            }
            Status::Unknown(theory::Doubt { reason, place, position, .. }) => {
                let position = position.map(|position| Position::new(setup, position));
                let place = place.as_ref().map(Place::from);
                (ProofStatus::Unknown, None, Some(Doubt { reason, place, position }))
            }
        };
        let (name, scope) = (theory.name.clone(), proof.scope);
        Self {
            name,
            at,
            status,
            scope,
            unbounded,
            any_length,
            counterexample,
            doubt,
            is_general: false,
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: ", self.name)?;
        if let Some(found @ Refutation { params, position, line, .. }) = &self.counterexample {
            let gap = if params.is_empty() { "" } else { " " };
            write!(f, "refuted; the smallest counterexample is {params}{gap}{position}")?;
            found.write_claim(f)?;
            if ["expected", "class", "value"].contains(&found.claim) {
                return Ok(());
            } else if line.is_empty() {
                return f.write_str("\n  the game is over there");
            }
            write!(f, "\n  best play: {}", joined(line.iter().take(MOVES_SHOWN), " "))?;
            if line.len() > MOVES_SHOWN {
                write!(f, " … ({}; --json lists them)", counted(line.len(), "move"))?;
            }
            return Ok(());
        } else if self.positions == 0 {
            return f
                .write_str("fails, since it claims nothing at any position that its checks reach");
        }
        write!(f, "holds on {}", counted(self.positions, "position"))?;
        for place in &self.unreached {
            write!(f, "\n  never reached, so never used: {place}: {}", place.text)?;
        }
        if self.goes_round {
            f.write_str(
                "\n  its moves keep the value but can go round for ever, so are never used",
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}: ", self.name, if self.at.is_empty() { "" } else { " with " }, self.at)?;
        if let Some(found @ Refutation { position, params, .. }) = &self.counterexample {
            let at =
                if self.is_general { format!("{params} {position}") } else { position.to_string() };
            if found.pinned == Some(true) {
                write!(f, "refuted; it is wrong at {at}, and right at all that can follow")?;
            } else {
                write!(
                    f,
                    "refuted; the argument breaks at {at}, so it is wrong there or one move on"
                )?;
            }
            return found.write_claim(f);
        }
        let Some(Doubt { reason, place, position }) = &self.doubt else {
            return write!(f, "proved for {}", self.scope);
        };
        write!(f, "unknown: {reason}")?;
        if let Some(place) = place {
            write!(f, "\n  {place}: {}", place.text)?;
        }
        position.iter().try_for_each(|at| write!(f, "\n  at {at}"))
    }
}
