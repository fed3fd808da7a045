//! Sums: making one from settings, and answering for it a component at a time.

use std::ops::ControlFlow;

use hashbrown::HashSet;

use super::adviser::reply;
use super::moves::split_outside;
use super::{Adviser, Question, Reply, Session, Settings, Source};
use crate::engine::{Referee, StepOf, Values, add_up};
use crate::game::{Error, ErrorKind, Goal, Kind, Result, Signal, Worth};
use crate::lang::ir::EndResult;
use crate::lang::{Given, Position, Program, Setting, Value};

/// The moves looked at for one best move, in components that a theory values. They may have 10^18.
const MOST_TRIED: usize = 100_000;
/// The same for each component that need not have a winning move.
const MOST_TRIED_ON_SPEC: usize = 64;

/// Fails unless positions of this game can be added.
fn allow_sums(program: &Program) -> Result<()> {
    let ends_suddenly = program.ends.iter().any(|end| !matches!(end.result, EndResult::Lose));
    let (why, help) = match () {
        () if !program.impartial => (
            "it is not declared `impartial`",
            "declare it, if both players have the same moves and no field is relative to the mover",
        ),
        () if program.kind != Kind::Outcome => {
            ("it has scores or costs", "put the components in one position, as a list")
        }
        () if ends_suddenly => (
            "it has `win if` or `draw if`, which would end the whole game from one component",
            "leave out the moves that allow a sudden win, or use --misere if the last mover loses",
        ),
        () if program.again.is_some() => {
            ("a move can give another turn", "put the components in one position, as a list")
        }
        () => return Ok(()),
    };
    let message = format!("positions of this game cannot be added: {why}");
    Err(Error::new(ErrorKind::Unsupported, message).help(help))
}

impl Session {
    /// The start that `given` names, or else the sum that `--sum` and `--plus` make of it.
    pub fn start_with(
        &mut self,
        given: &Given,
        sum: &[String],
        plus: &[String],
    ) -> Result<(usize, Position)> {
        if sum.is_empty() && plus.is_empty() {
            return self.start(given);
        }
        allow_sums(&self.program)?;
        let mut starts = if sum.is_empty() { vec![given.clone()] } else { Vec::new() };
        let mut params = given.clone();
        params.fields.clear();
        let terms = sum.iter().map(|text| ("--sum", text, given));
        for (flag, text, base) in terms.chain(plus.iter().map(|text| ("--plus", text, &params))) {
            self.read_components(text, base, &mut starts)
                .map_err(|error| error.note(format!("in {flag} '{text}'")))?;
        }
        self.start_sum(&params, starts.into_iter().map(Ok))
    }

    /// Adds a start for each combination of some fields' values.
    fn read_components(&self, text: &str, base: &Given, starts: &mut Vec<Given>) -> Result<()> {
        let settings = Settings::parse(&self.program, &assignments(text), &self.budget)?;
        for assignment in &settings.list {
            let why = match assignment.setting {
                Setting::Field(_) if base.has(assignment.setting) => "is set twice",
                Setting::Field(_) => continue,
                _ => "is not a field, and only fields can differ from one component to another",
            };
            return Err(Error::new(ErrorKind::Input, format!("`{}` {why}", assignment.name)));
        }
        settings.for_each(&self.program, &self.budget, &mut |own, _| {
            if starts.len() == starts.capacity() {
                self.budget.admit(4 * size_of_val(&starts[..]) as u64)?;
            }
            starts.push(base.with_all(own));
            Ok(())
        })
    }

    /// The sum of a component for each of `values`, as a judge's `solve_sum` has it.
    pub(super) fn start_over(
        &mut self,
        base: &Given,
        field: Setting,
        values: &Value,
    ) -> Result<(usize, Position)> {
        let program = self.program.clone();
        let starts = values.as_list().into_iter().flat_map(|list| list.iter()).map(|value| {
            let mut start = base.clone();
            start.set(&program, field, value).map(|_| start)
        });
        self.start_sum(base, starts)
    }

    /// The sum of these starts, which all have the params of `base`.
    fn start_sum(
        &mut self,
        base: &Given,
        starts: impl Iterator<Item = Result<Given>>,
    ) -> Result<(usize, Position)> {
        allow_sums(&self.program)?;
        let (game, mut components) = (self.game(base)?, Vec::new());
        for start in starts {
            self.budget.poll()?;
            components.push(self.start(&start?)?.1);
        }
        Ok((game, Position::sum(components)))
    }
}

/// Splits `w=3 h=4`, or `w=3, h=4`, where a value may hold spaces and commas too.
fn assignments(text: &str) -> Vec<String> {
    let starts_one = |word: &str| {
        word.split_once('=').is_some_and(|(name, value)| {
            let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
            is_name && !name.is_empty() && !value.starts_with('=')
        })
    };
    let words = split_outside(text, |c| c.is_whitespace() || c == ',' || c == ';');
    let starts = words.skip(1).filter(|word| starts_one(word));
    let mut cuts = vec![0];
    cuts.extend(starts.map(|word| word.as_ptr().addr() - text.as_ptr().addr()));
    cuts.push(text.len());
    let piece = |cut: &[usize]| text[cut[0]..cut[1]].trim().trim_end_matches([',', ';']).into();
    cuts.windows(2).map(piece).collect()
}

impl<R: Referee> Adviser<R> {
    pub(super) fn answer_sum(
        &mut self,
        sum: &R::Position,
        question: Question,
    ) -> Result<Reply<R::Move>> {
        let traits = self.referee.traits();
        if traits.misere || question.distance {
            return self.answer_by_engine(sum, question);
        }
        let mut referee = self.referee.with_budget(self.referee.budget().clone());
        // A lone component may have a theory that knows its outcome and no more.
        let needs_grundy = R::components(sum).is_some_and(|components| components.len() != 1);
        let grundy =
            question.grundy || traits.has_parts && (needs_grundy || !self.has_theory_for(question));
        let mut values = ByComponent { adviser: self, sources: Vec::new() };
        match reply(&mut referee, &mut values, sum, Question { grundy, ..question }) {
            // A component in which play can cycle has no Grundy value, but the sum has an outcome.
            Err(error) if error.kind() == ErrorKind::Unsupported && !grundy => {
                self.answer_by_engine(sum, question)
            }
            answered => answered.map(|reply| Reply { source: values.source(), ..reply }),
        }
    }
}

/// Values each component from whichever source suits it.
struct ByComponent<'a, R: Referee> {
    adviser: &'a mut Adviser<R>,
    sources: Vec<Source>,
}

impl<R: Referee> ByComponent<'_, R> {
    /// An answer is only as sure as its weakest source.
    fn source(&self) -> Source {
        let theory = self.sources.iter().find(|source| matches!(source, Source::Theory { .. }));
        let only = self.sources.first().filter(|_| self.sources.len() == 1);
        theory.or(only).cloned().unwrap_or(Source::Engine)
    }

    fn ask(&mut self, component: &R::Position, question: Question) -> Result<Reply<R::Move>> {
        let reply = self.adviser.answer(component, question)?;
        reply.source.add_to(&mut self.sources);
        Ok(reply)
    }

    /// The first move, by `prefer` and then move order, that gives a component this Grundy value.
    fn move_to(
        &mut self,
        referee: &mut R,
        component: &R::Position,
        target: i64,
        patience: &mut usize,
    ) -> Result<Option<StepOf<R>>> {
        let (mut found, mut failure) = (None::<StepOf<R>>, Ok(()));
        let has_prefer = referee.traits().has_prefer;
        referee.moves(component, &mut |step| {
            *patience = patience.saturating_sub(1);
            if found.as_ref().is_none_or(|found| step.prefer > found.prefer) {
                match self.worth(&step.child, Goal::Grundy) {
                    Ok(worth) if worth.value == target => found = Some(step),
                    Ok(_) => {}
                    Err(error) => failure = Err(error),
                }
            }
            let goes_on = failure.is_ok() && *patience > 0 && (has_prefer || found.is_none());
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        failure.map(|()| found)
    }

    /// The same where a theory gave the component's value, and any such move will do.
    fn move_by_theory(
        &mut self,
        referee: &mut R,
        component: &R::Position,
        (grundy, target): (i64, i64),
        patience: &mut usize,
    ) -> Result<Option<StepOf<R>>> {
        // Only a lower value is sure to be within reach.
        if target > grundy {
            return self.move_to(referee, component, target, &mut { MOST_TRIED_ON_SPEC });
        }
        if let Some(step) = self.move_to(referee, component, target, patience)? {
            return Ok(Some(step));
        }
        let claimed = match target {
            0 => self.ask(component, Question::of_move())?.best_move,
            _ => None,
        };
        // As in Nim, the move may be named by what it takes or by what it leaves.
        for label in claimed.into_iter().chain(referee.moves_by(&[grundy - target, target])) {
            for step in referee.play(component, &label)? {
                if self.worth(&step.child, Goal::Grundy)?.value == target {
                    return Ok(Some(step));
                }
            }
        }
        Ok(None)
    }
}

impl<R: Referee> Values<R> for ByComponent<'_, R> {
    fn worth(&mut self, position: &R::Position, goal: Goal) -> Result<Worth> {
        if let Some(components) = R::components(position) {
            self.adviser.referee.budget().poll()?;
            return add_up(self, components, goal);
        }
        let grundy = goal == Goal::Grundy;
        let reply = self.ask(position, Question { grundy, ..Question::default() })?;
        Ok(reply.grundy.filter(|_| grundy).map_or(reply.worth, Worth::plain))
    }

    /// Works in one component at a time, since each move of a long sum is long to write out.
    fn known_move(&mut self, sum: &R::Position) -> Result<Option<StepOf<R>>> {
        let Some(components) = R::components(sum) else { return Ok(None) };
        let mut referee = self.adviser.referee.with_budget(self.adviser.referee.budget().clone());
        let unknown = || {
            Error::new(ErrorKind::Limit, "the theory gives this sum's value, but no winning move")
                .signalling(Signal::Silent)
        };
        if let [only] = components {
            let label = self.ask(only, Question::of_move())?.best_move.ok_or_else(unknown)?;
            return Ok(referee
                .play(only, &label)?
                .pop()
                .map(|step| R::in_sum(components, 0, step)));
        }
        let total = self.worth(sum, Goal::Grundy)?.value;
        let (mut best, mut seen, mut patience) =
            (None::<(usize, StepOf<R>)>, HashSet::new(), MOST_TRIED);
        for (index, component) in components.iter().enumerate().filter(|(_, c)| seen.insert(*c)) {
            let reply = self.ask(component, Question { grundy: true, ..Question::default() })?;
            let grundy = reply.grundy.unwrap_or(0);
            let target = grundy ^ total;
            let step = match reply.source {
                Source::Theory { .. } => {
                    self.move_by_theory(&mut referee, component, (grundy, target), &mut patience)?
                }
                _ => self.move_to(&mut referee, component, target, &mut { usize::MAX })?,
            };
            let is_better =
                |step: &StepOf<R>| best.as_ref().is_none_or(|(_, best)| step.prefer > best.prefer);
            if let Some(step) = step.filter(is_better) {
                // Refuses a text that names two different moves.
                referee.play(component, &step.label)?;
                best = Some((index, step));
            }
            if best.is_some() && !referee.traits().has_prefer {
                break;
            }
        }
        best.map(|(index, step)| Some(R::in_sum(components, index, step))).ok_or_else(unknown)
    }
}
