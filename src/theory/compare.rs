//! Compares a theory's claims with the engine's values, on every position reachable from some starts.

use super::progress::can_go_round;
use super::{Claimant, Trust, Verdict};
use crate::engine::{Analyst, MoveGenerator, Solved, Unanswered};
use crate::game::{Claim, Codec, Error, ErrorKind, Goal, Kind, Pace, Result, Value, Worth, pool};
use crate::schedule::Method;

/// Positions that a thread takes at a time.
const BATCH: usize = 512;
/// Smaller games are compared on one thread.
const FEWEST_FOR_THREADS: u64 = 20_000;

/// What is true where a claim is not.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Actual {
    Value(Value),
    Grundy(i64),
    Distance(Option<u32>),
    /// A number too large for those, which only a proof can meet.
    Large(num_bigint::BigInt),
    /// A class or a canonical form.
    Text(String),
    IllegalMove,
    /// The claimed move is worth only the first value, and the position the second.
    WorseMove(Value, Value),
}

impl std::fmt::Display for Actual {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Value(value) => value.fmt(f),
            Self::Grundy(grundy) => grundy.fmt(f),
            Self::Distance(Some(distance)) => distance.fmt(f),
            Self::Distance(None) => f.write_str("no distance"),
            Self::Large(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::IllegalMove => f.write_str("not a legal move"),
            Self::WorseMove(result, best) => {
                write!(f, "it gives {result}, and the best move {best}")
            }
        }
    }
}

pub(crate) struct Counterexample<R: MoveGenerator> {
    pub position: R::Position,
    pub number: usize,
    pub claim: Claim<R::Move>,
    pub actual: Actual,
    /// Best play from the position.
    pub line: Vec<R::Move>,
    /// Of the game that it was found in.
    pub generator: R,
}

/// The result of comparing a theory, over one game or several.
pub(crate) struct Comparison<R: MoveGenerator> {
    /// Those at which something was claimed.
    pub positions: u64,
    /// Whether each claim was made at least once.
    pub compared: Vec<bool>,
    /// Whether play could go round in some game.
    cyclic: bool,
    claims_moves: bool,
    /// Whether following its moves could fail to end a game that it must end.
    pub goes_round: bool,
    /// The smallest.
    pub counterexample: Option<Counterexample<R>>,
}

impl<R: MoveGenerator> Comparison<R> {
    pub fn new(claims: usize) -> Self {
        Self {
            positions: 0,
            compared: vec![false; claims],
            cyclic: false,
            claims_moves: false,
            goes_round: false,
            counterexample: None,
        }
    }

    pub fn holds(&self) -> bool {
        self.positions > 0 && self.counterexample.is_none()
    }

    pub fn merge(&mut self, other: Self) {
        self.positions += other.positions;
        self.cyclic |= other.cyclic;
        self.claims_moves |= other.claims_moves;
        self.goes_round |= other.goes_round;
        self.compared.iter_mut().zip(other.compared).for_each(|(own, other)| *own |= other);
        if let Some(found) = other.counterexample.filter(|found| self.would_keep(&found.position)) {
            self.counterexample = Some(found);
        }
    }

    pub(super) fn would_keep(&self, position: &R::Position) -> bool {
        self.counterexample
            .as_ref()
            .is_none_or(|kept| kept.generator.compare_sizes(position, &kept.position).is_lt())
    }

    pub fn verdict(&self, is_pinned: bool) -> Verdict {
        match &self.counterexample {
            Some(found) => {
                let (claim, position) =
                    (found.claim.name(), found.generator.describe(&found.position));
                Verdict::Failed(format!("its `{claim}` claim is wrong at {position}"))
            }
            None if self.positions == 0 => {
                Verdict::Failed("it claims nothing where it is checked".into())
            }
            None => Verdict::Passed(Trust {
                positions: self.positions,
                pinned: self.compared.iter().map(|&compared| compared && is_pinned).collect(),
                compared: self.compared.clone(),
                cyclic: self.cyclic,
                goes_round: self.goes_round,
            }),
        }
    }

    /// `extras` are the goals that claims are expected to need: Grundy values, distances.
    pub fn of(
        generator: &R,
        theory: &impl Claimant<R>,
        starts: &[R::Position],
        extras: &[Goal],
        method: Method,
        pace: Pace,
    ) -> Result<Self> {
        let mut generator = generator.with_budget(generator.budget().clone());
        loop {
            match Self::under_premises(&generator, theory, starts, extras, (method, pace)) {
                Err(_) if generator.drop_doubted().is_some() => {}
                compared => return compared,
            }
        }
    }

    fn under_premises(
        generator: &R,
        theory: &impl Claimant<R>,
        starts: &[R::Position],
        extras: &[Goal],
        (method, pace): (Method, Pace),
    ) -> Result<Self> {
        let kind = generator.traits().kind;
        let mut goals = if extras.is_empty() { vec![Goal::of(kind)] } else { extras.to_vec() };
        let mut engine = generator.engine(method, pace);
        let mut comparison = loop {
            let solved = generator.with_budget(generator.budget().clone()).solve_all(
                &mut engine,
                starts,
                &goals,
            )?;
            match Self::over(generator, theory, &solved) {
                Ok(comparison) => break comparison,
                Err(Halt::Needs(goal)) if kind == Kind::Outcome => goals.push(goal),
                Err(Halt::Needs(_)) => {
                    let message = "only an outcome game has distances and Grundy values";
                    return Err(Error::new(ErrorKind::Unsupported, message));
                }
                Err(Halt::Failed(error)) if engine.widen_after(&error)? => {}
                Err(Halt::Failed(error)) => return Err(error),
            }
        };
        if let (Some(found), Pace::Full) = (&mut comparison.counterexample, pace) {
            // The distance of a sum takes far more work than its outcome.
            let has_parts = generator.traits().has_parts;
            let goal =
                if kind == Kind::Outcome && !has_parts { Goal::Distance } else { Goal::of(kind) };
            let mut analyst = Analyst {
                generator: &mut found.generator,
                values: &mut engine,
                goal,
                with_grundy: false,
            };
            found.line = analyst.line(&found.position).map_err(Unanswered::into_error)?;
        }
        Ok(comparison)
    }

    fn over(
        generator: &R,
        theory: &impl Claimant<R>,
        solved: &Solved<R::Position>,
    ) -> Result<Self, Halt> {
        let (budget, solution) = (generator.budget(), &solved.solutions[0]);
        let threads = if solution.positions() < FEWEST_FOR_THREADS { 1 } else { budget.threads() };
        let comparer = || Comparer {
            comparison: Self::new(theory.claim_count()),
            generator: generator.with_budget(budget.clone()),
            solved,
            codec: solved.codec(),
        };
        let mut workers: Vec<_> = (0..threads).map(|_| (comparer(), theory.clone())).collect();
        let mut entries = solution.runs(budget)?.into_iter().flatten();
        let batches = std::iter::repeat_with(|| Vec::from_iter(entries.by_ref().take(BATCH)));
        let batches = batches.take_while(|batch| !batch.is_empty());
        pool::map(&mut workers, batches, |(comparer, theory), batch| {
            for (key, worth) in batch {
                budget.poll()?;
                comparer.visit(theory, key, worth)?;
            }
            Ok::<_, Halt>(())
        })?;
        let mut all = Self { cyclic: solution.cyclic(), ..Self::new(theory.claim_count()) };
        for (comparer, _) in workers {
            all.merge(comparer.comparison);
        }
        if all.cyclic && all.claims_moves && all.holds() {
            all.goes_round = can_go_round(&mut comparer().generator, &mut theory.clone(), solved)?;
        }
        Ok(all)
    }
}

/// Why a comparison stopped.
enum Halt {
    /// The game must be solved for this goal too. A Rust theory's claims are not known up front.
    Needs(Goal),
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// One thread's share of a comparison.
struct Comparer<'a, R: MoveGenerator> {
    comparison: Comparison<R>,
    generator: R,
    solved: &'a Solved<R::Position>,
    codec: Box<dyn Codec<R::Position>>,
}

impl<R: MoveGenerator> Comparer<'_, R> {
    fn visit(
        &mut self,
        theory: &mut impl Claimant<R>,
        key: u128,
        worth: Worth,
    ) -> Result<(), Halt> {
        let images = self.codec.images(key)?;
        // A position that is its own only image has nothing to differ from.
        if images.len() > 1 {
            self.codec.test_symmetries(key)?;
        }
        for position in images {
            let claims = theory.claims(&position)?;
            self.comparison.positions += u64::from(!claims.is_empty());
            for (number, claim) in claims {
                self.comparison.compared[number] = true;
                self.comparison.claims_moves |= matches!(claim, Claim::Move(_));
                if let Some(actual) = self.contradiction(&claim, &position, key, worth)?
                    && self.comparison.would_keep(&position)
                {
                    let (position, generator) = (
                        position.clone(),
                        self.generator.with_budget(self.generator.budget().clone()),
                    );
                    self.comparison.counterexample = Some(Counterexample {
                        position,
                        number,
                        claim,
                        actual,
                        line: Vec::new(),
                        generator,
                    });
                }
            }
        }
        Ok(())
    }

    /// The outcome, score or cost that goes with a worth from the first solution.
    fn value(&self, worth: Worth) -> Worth {
        if self.solved.solutions[0].goal() == Goal::Grundy {
            worth.outcome_of_grundy()
        } else {
            worth
        }
    }

    /// The same for a position, which may be a sum.
    fn value_at(&mut self, position: &R::Position) -> Result<Option<Worth>, Halt> {
        let solutions = &self.solved.solutions;
        let Some(components) = R::components(position) else {
            return Ok(solutions[0].get(self.codec.key(position)?).map(|worth| self.value(worth)));
        };
        let solution = solutions.iter().find(|solution| solution.goal() == Goal::Grundy);
        let (solution, mut sum) = (solution.ok_or(Halt::Needs(Goal::Grundy))?, 0);
        for component in components {
            let Some(grundy) = solution.get(self.codec.key(component)?) else { return Ok(None) };
            sum ^= grundy.value;
        }
        Ok(Some(Worth::plain(sum).outcome_of_grundy()))
    }

    fn contradiction(
        &mut self,
        claim: &Claim<R::Move>,
        position: &R::Position,
        key: u128,
        worth: Worth,
    ) -> Result<Option<Actual>, Halt> {
        let (kind, value) = (self.generator.traits().kind, self.value(worth).value);
        let under =
            |goal| self.solved.solutions.iter().find(|s| s.goal() == goal).and_then(|s| s.get(key));
        let (is_right, actual) = match *claim {
            Claim::Outcome(claimed) => (
                kind == Kind::Outcome && claimed == value.into(),
                Actual::Value(Value::new(kind, value)),
            ),
            Claim::Score(claimed) => (
                kind == Kind::Score && claimed == value.into(),
                Actual::Value(Value::new(kind, value)),
            ),
            Claim::Cost(claimed) => (
                kind == Kind::Cost && claimed == value.into(),
                Actual::Value(Value::new(kind, value)),
            ),
            Claim::Grundy(claimed) => {
                let grundy = under(Goal::Grundy).ok_or(Halt::Needs(Goal::Grundy))?.value;
                (claimed == grundy.into(), Actual::Grundy(grundy))
            }
            Claim::Distance(claimed) => {
                let distance =
                    under(Goal::Distance).ok_or(Halt::Needs(Goal::Distance))?.finite_distance();
                (
                    claimed == distance.map_or(Worth::INFINITE.into(), i128::from),
                    Actual::Distance(distance),
                )
            }
            Claim::Bound(goal, relation, bound) => {
                let own = || under(goal).ok_or(Halt::Needs(goal));
                let (number, actual) = match goal {
                    Goal::Grundy => own().map(|it| (it.value, Actual::Grundy(it.value)))?,
                    Goal::Distance => {
                        let distance = own()?.finite_distance();
                        (distance.map_or(Worth::INFINITE, i64::from), Actual::Distance(distance))
                    }
                    _ => (value, Actual::Value(Value::new(kind, value))),
                };
                (relation.holds(number.into(), bound), actual)
            }
            Claim::Text(..) => return Ok(None),
            Claim::Move(ref label) => {
                let mut actual = Actual::IllegalMove;
                for step in self.generator.play(position, label)? {
                    let Some(child) = self.value_at(&step.child)? else { continue };
                    let result = Goal::of(kind).through(step.edge, child)?.value;
                    if result == value {
                        return Ok(None);
                    }
                    actual = Actual::WorseMove(Value::new(kind, result), Value::new(kind, value));
                }
                (false, actual)
            }
        };
        Ok((!is_right).then_some(actual))
    }
}
