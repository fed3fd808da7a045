//! Answers for a sum, a component at a time.

use hashbrown::HashSet;

use super::{Grounds, Planner, Question, Reply, Source, reply};
use crate::engine::{Answered, MoveGenerator, StepOf, Unanswered, Values, add_up, first_move_to};
use crate::game::{Cycle, ErrorKind, Goal, Result, Worth};
use crate::methods::{Advice, Aim};

/// The moves looked at for one best move, in components that a theory values. They may have 10^18.
const MOST_TRIED: usize = 100_000;
/// The same for each component that need not have a winning move.
const MOST_TRIED_ON_SPEC: usize = 64;
/// The values of so many components are worth keeping.
const LONG_SUM: usize = 8;

pub(super) fn answer<R: MoveGenerator>(
    planner: &mut Planner<R>,
    sum: &R::Position,
    question: Question,
) -> Result<Reply<R::Move>> {
    let traits = planner.generator().traits();
    if traits.misere || question.distance || traits.is_partisan {
        return planner.reply_by_engine(sum, question);
    }
    let mut generator = planner.generator().with_budget(planner.generator().budget().clone());
    // A lone component may have a theory that knows its outcome and no more.
    let needs_grundy = R::components(sum).is_some_and(|components| components.len() != 1);
    let grundy =
        question.grundy || traits.has_parts && (needs_grundy || !planner.has_theory_for(question));
    let mut values = ByComponent { planner, grounds: Grounds::default(), sum: None };
    match reply(&mut generator, &mut values, sum, Question { grundy, ..question }) {
        Ok(reply) => {
            Ok(Reply { source: values.grounds.source(), assumed: values.grounds.assumed, ..reply })
        }
        // A sum may have an outcome where its components have no plain Grundy values.
        Err(Unanswered::Failed(error)) if error.kind() == ErrorKind::Unsupported && !grundy => {
            match error.subject::<Cycle>().map(|_| planner.answer_among_loops(sum, question)) {
                Some(Err(error)) if error.kind() != ErrorKind::Unsupported => Err(error),
                Some(Ok(reply)) => Ok(reply),
                _ => planner.reply_by_engine(sum, question),
            }
        }
        Err(unanswered) => Err(unanswered.into_error()),
    }
}

/// Values each component from whichever source suits it.
struct ByComponent<'a, R: MoveGenerator> {
    planner: &'a mut Planner<R>,
    grounds: Grounds,
    /// The latest sum that was valued, with the Grundy value of each component.
    sum: Option<(R::Position, Vec<i64>)>,
}

/// The Grundy values of the components of a planner's last sum, most of which the next will have too.
pub(super) struct LastSum<P> {
    sum: P,
    values: Vec<i64>,
    grounds: Grounds,
}

impl<R: MoveGenerator> ByComponent<'_, R> {
    fn ask(&mut self, component: &R::Position, question: Question) -> Result<Reply<R::Move>> {
        let reply = self.planner.answer_within(component, question)?;
        self.grounds.add(&reply);
        Ok(reply)
    }

    fn grundy_values(&mut self, sum: &R::Position) -> Result<&[i64]> {
        let components = R::components(sum).unwrap_or_default();
        let is_it = |known: &R::Position| {
            R::components(known).is_some_and(|it| std::ptr::eq(it, components))
        };
        if !self.sum.as_ref().is_some_and(|(known, _)| is_it(known)) {
            let values = self.find_grundy_values(components)?;
            // What rests on a symmetry is noted only as the engine works.
            if !self.planner.generator.traits().has_symmetry {
                let (sum, values, grounds) = (sum.clone(), values.clone(), self.grounds.clone());
                self.planner.last_sum = Some(LastSum { sum, values, grounds });
            }
            self.sum = Some((sum.clone(), values));
        }
        Ok(self.sum.as_ref().map_or(&[], |(_, values)| values))
    }

    fn find_grundy_values(&mut self, components: &[R::Position]) -> Result<Vec<i64>> {
        let last = self.planner.last_sum.take();
        let known = last.as_ref().and_then(|it| R::components(&it.sum)).unwrap_or_default();
        let alike = |pair: &(&R::Position, &R::Position)| pair.0 == pair.1;
        let front = components.iter().zip(known).take_while(alike).count();
        let back = components[front..]
            .iter()
            .rev()
            .zip(known[front..].iter().rev())
            .take_while(alike)
            .count();
        let (mut values, mut source, mut has_reused) = (Vec::new(), Source::Engine, false);
        for (index, component) in components.iter().enumerate() {
            if index % 256 == 0 {
                self.planner.generator.budget().poll()?;
            }
            let at = if index + back < components.len() {
                index
            } else {
                index + known.len() - components.len()
            };
            let reused = last.as_ref().filter(|_| known.get(at) == Some(component));
            has_reused |= reused.is_some();
            values.push(if let Some(last) = reused {
                last.values[at]
            } else if let Some(grundy) = self.planner.theories.grundy_by(&source, component)? {
                grundy
            } else {
                let reply =
                    self.ask(component, Question { grundy: true, ..Question::default() })?;
                source = reply.source;
                reply.grundy.unwrap_or(0)
            });
        }
        if let Some(LastSum { grounds, .. }) = last.as_ref().filter(|_| has_reused) {
            grounds.sources.iter().for_each(|source| source.add_to(&mut self.grounds.sources));
            self.grounds.assumed.add_all(&grounds.assumed);
        }
        Ok(values)
    }

    /// Any move that gives a component this Grundy value, where a theory gave its own.
    fn move_by_theory(
        &mut self,
        generator: &mut R,
        component: &R::Position,
        (grundy, target): (i64, i64),
        tries_left: &mut usize,
    ) -> Answered<Option<StepOf<R>>> {
        // Only a lower value is sure to be within reach.
        if target > grundy {
            return first_move_to(self, generator, component, target, usize::MAX, &mut {
                MOST_TRIED_ON_SPEC
            });
        }
        if let Some(step) =
            first_move_to(self, generator, component, target, usize::MAX, tries_left)?
        {
            return Ok(Some(step));
        }
        let claimed = match target {
            0 => self.ask(component, Question::of_move())?.best_move,
            _ => None,
        };
        // As in Nim, the move may be named by what it takes or by what it leaves.
        for label in claimed.into_iter().chain(generator.moves_by(&[grundy - target, target])) {
            for step in generator.play(component, &label)? {
                if self.worth(&step.child, Goal::Grundy)?.value == target {
                    return Ok(Some(step));
                }
            }
        }
        Ok(None)
    }
}

impl<R: MoveGenerator> Values<R> for ByComponent<'_, R> {
    fn worth(&mut self, position: &R::Position, goal: Goal) -> Answered<Worth> {
        if let Some(components) = R::components(position) {
            self.planner.generator().budget().poll()?;
            if components.len() < LONG_SUM {
                return add_up(self, components, goal);
            }
            let grundy = Worth::plain(self.grundy_values(position)?.iter().fold(0, |a, b| a ^ b));
            return Ok(if goal == Goal::Grundy { grundy } else { grundy.outcome_of_grundy() });
        }
        let grundy = goal == Goal::Grundy;
        let reply = self.ask(position, Question { grundy, ..Question::default() })?;
        Ok(reply.grundy.filter(|_| grundy).map_or(reply.worth, Worth::plain))
    }

    /// It ends if each component has a Grundy value.
    fn play_ends(&mut self, generator: &mut R, sum: &R::Position) -> Answered<bool> {
        if let Some([only]) = R::components(sum)
            && !generator.traits().has_parts
            && !generator.proves_end(only)?
        {
            self.worth(only, Goal::Grundy)?;
        }
        Ok(true)
    }

    /// Works in one component at a time, since each move of a long sum is long to write out.
    fn known_move(&mut self, generator: &mut R, sum: &R::Position) -> Answered<Option<StepOf<R>>> {
        let Some(components) = R::components(sum) else { return Ok(None) };
        let unknown = || Unanswered::Declined("this sum's value is known, but no winning move");
        if let [only] = components {
            let label = self.ask(only, Question::of_move())?.best_move.ok_or_else(unknown)?;
            return Ok(generator
                .play(only, &label)?
                .pop()
                .map(|step| R::in_sum(components, 0, step)));
        }
        let total = self.worth(sum, Goal::Grundy)?.value;
        let (mut best, mut seen, mut tries_left) =
            (None::<(usize, StepOf<R>)>, HashSet::new(), MOST_TRIED);
        for (index, component) in components.iter().enumerate().filter(|(_, c)| seen.insert(*c)) {
            let reply = self.ask(component, Question { grundy: true, ..Question::default() })?;
            let grundy = reply.grundy.unwrap_or(0);
            let (target, reach) = (grundy ^ total, reply.reach.unwrap_or(usize::MAX));
            let step =
                match (self.planner.engine.advise(component, Aim::Leave(target))?, reply.source) {
                    (Advice::Move(label), _) => generator.play_advised(component, &label)?,
                    (Advice::NoMove, _) => None,
                    (_, Source::Theory { .. }) => self.move_by_theory(
                        generator,
                        component,
                        (grundy, target),
                        &mut tries_left,
                    )?,
                    _ => first_move_to(self, generator, component, target, reach, &mut {
                        usize::MAX
                    })?,
                };
            let is_better =
                |step: &StepOf<R>| best.as_ref().is_none_or(|(_, best)| step.prefer > best.prefer);
            if let Some(step) = step.filter(is_better) {
                // Refuses a text that names two different moves.
                generator.play(component, &step.label)?;
                best = Some((index, step));
            }
            if best.is_some() && !generator.traits().has_prefer {
                break;
            }
        }
        best.map(|(index, step)| Some(R::in_sum(components, index, step))).ok_or_else(unknown)
    }
}
