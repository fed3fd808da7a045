//! Compares a theory's claims with the engine's values, on every position reachable from some starts.

use std::sync::Mutex;

use super::progress::can_go_round;
use super::{Claimant, Trust, Verdict};
use crate::engine::{Analyst, Referee, Solved};
use crate::game::{Claim, Codec, Error, ErrorKind, Goal, Kind, Result, Signal, Value, Worth};
use crate::solve::Method;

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
            Self::IllegalMove => f.write_str("not a legal move"),
            Self::WorseMove(result, best) => {
                write!(f, "it gives {result}, and the best move {best}")
            }
        }
    }
}

pub(crate) struct Counterexample<R: Referee> {
    pub position: R::Position,
    pub number: usize,
    pub claim: Claim<R::Move>,
    pub actual: Actual,
    /// Best play from the position.
    pub line: Vec<R::Move>,
    /// Of the game that it was found in.
    pub referee: R,
}

/// The result of comparing a theory, over one game or several.
pub(crate) struct Comparison<R: Referee> {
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

impl<R: Referee> Comparison<R> {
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

    fn would_keep(&self, position: &R::Position) -> bool {
        self.counterexample
            .as_ref()
            .is_none_or(|kept| kept.referee.compare_sizes(position, &kept.position).is_lt())
    }

    pub fn verdict(&self, is_pinned: bool) -> Verdict {
        match &self.counterexample {
            Some(found) => {
                let (claim, position) =
                    (found.claim.name(), found.referee.describe(&found.position));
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
        referee: &R,
        theory: &impl Claimant<R>,
        starts: &[R::Position],
        extras: &[Goal],
        method: Method,
    ) -> Result<Self> {
        let kind = referee.traits().kind;
        let mut goals = if extras.is_empty() { vec![Goal::of(kind)] } else { extras.to_vec() };
        let mut engine = referee.engine(method);
        let mut comparison = loop {
            let solved = engine.solve_all(starts, &goals)?;
            match Self::over(referee, theory, &solved) {
                Err(error) if error.is(Signal::Outgrown) => engine.widen()?,
                Err(error) if kind == Kind::Outcome && error.is(Signal::Needs(Goal::Grundy)) => {
                    goals.push(Goal::Grundy)
                }
                Err(error) if kind == Kind::Outcome && error.is(Signal::Needs(Goal::Distance)) => {
                    goals.push(Goal::Distance)
                }
                result => break result?,
            }
        };
        if let Some(found) =
            comparison.counterexample.as_mut().filter(|_| !referee.budget().counts_effort())
        {
            // The distance of a sum takes far more work than its outcome.
            let has_parts = referee.traits().has_parts;
            let goal =
                if kind == Kind::Outcome && !has_parts { Goal::Distance } else { Goal::of(kind) };
            let mut analyst = Analyst {
                referee: &mut found.referee,
                values: &mut engine,
                goal,
                with_grundy: false,
            };
            found.line = analyst.line(&found.position)?;
        }
        Ok(comparison)
    }

    fn over(referee: &R, theory: &impl Claimant<R>, solved: &Solved<R::Position>) -> Result<Self> {
        let (budget, solution) = (referee.budget(), &solved.solutions[0]);
        let queue = Mutex::new(solution.runs(budget)?.into_iter().flatten().enumerate());
        let threads = if solution.positions() < FEWEST_FOR_THREADS { 1 } else { budget.threads() };
        let work = |referee: R, mut theory: _| {
            let mut comparer = Comparer {
                comparison: Self::new(Claimant::claim_count(&theory)),
                referee,
                solved,
                codec: solved.codec(),
            };
            loop {
                let batch: Vec<_> = queue
                    .lock()
                    .map(|mut queue| queue.by_ref().take(BATCH).collect())
                    .unwrap_or_default();
                if batch.is_empty() {
                    return Ok(comparer.comparison);
                }
                for (order, (key, worth)) in batch {
                    budget
                        .poll()
                        .and_then(|()| comparer.visit(&mut theory, key, worth))
                        .map_err(|error| (order, error))?;
                }
            }
        };
        let tools = || (referee.with_budget(budget.clone()), theory.clone());
        let results: Vec<Result<Self, (usize, Error)>> = std::thread::scope(|scope| {
            let others: Vec<_> =
                (1..threads).map(|_| tools()).map(|(r, t)| scope.spawn(|| work(r, t))).collect();
            let (own_referee, own_theory) = tools();
            let own = work(own_referee, own_theory);
            let joined = others
                .into_iter()
                .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.chain([own]).collect()
        });
        // The earliest error, so that timing does not choose it.
        if let Some((_, error)) =
            results.iter().filter_map(|result| result.as_ref().err()).min_by_key(|(order, _)| order)
        {
            return Err(error.clone());
        }
        let mut all = Self { cyclic: solution.cyclic(), ..Self::new(theory.claim_count()) };
        results.into_iter().flatten().for_each(|comparison| all.merge(comparison));
        if all.cyclic && all.claims_moves && all.holds() {
            let (mut referee, mut theory) = tools();
            all.goes_round = can_go_round(&mut referee, &mut theory, solved)?;
        }
        Ok(all)
    }
}

/// One thread's share of a comparison.
struct Comparer<'a, R: Referee> {
    comparison: Comparison<R>,
    referee: R,
    solved: &'a Solved<R::Position>,
    codec: Box<dyn Codec<R::Position>>,
}

impl<R: Referee> Comparer<'_, R> {
    fn visit(&mut self, theory: &mut impl Claimant<R>, key: u128, worth: Worth) -> Result<()> {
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
                    let (position, referee) =
                        (position.clone(), self.referee.with_budget(self.referee.budget().clone()));
                    self.comparison.counterexample = Some(Counterexample {
                        position,
                        number,
                        claim,
                        actual,
                        line: Vec::new(),
                        referee,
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
    fn value_at(&mut self, position: &R::Position) -> Result<Option<Worth>> {
        let solutions = &self.solved.solutions;
        let Some(components) = R::components(position) else {
            return Ok(solutions[0].get(self.codec.key(position)?).map(|worth| self.value(worth)));
        };
        let solution = solutions.iter().find(|solution| solution.goal() == Goal::Grundy);
        let (solution, mut sum) = (solution.ok_or_else(|| needs(Goal::Grundy))?, 0);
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
    ) -> Result<Option<Actual>> {
        let (kind, value) = (self.referee.traits().kind, self.value(worth).value);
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
                let grundy = under(Goal::Grundy).ok_or_else(|| needs(Goal::Grundy))?.value;
                (claimed == grundy.into(), Actual::Grundy(grundy))
            }
            Claim::Distance(claimed) => {
                let distance =
                    under(Goal::Distance).ok_or_else(|| needs(Goal::Distance))?.finite_distance();
                (
                    claimed == distance.map_or(Worth::INFINITE.into(), i128::from),
                    Actual::Distance(distance),
                )
            }
            Claim::Move(ref label) => {
                let mut actual = Actual::IllegalMove;
                for step in self.referee.play(position, label)? {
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

/// Asks the caller to solve for one more goal. Only a Rust theory's claims are not known up front.
fn needs(goal: Goal) -> Error {
    Error::new(ErrorKind::Unsupported, "only an outcome game has distances and Grundy values")
        .signalling(Signal::Needs(goal))
}
