//! Grundy values, and the outcomes of sums, in an impartial game whose play can cycle.

use hashbrown::HashMap;

use super::{Best, Planner, Question, Reply};
use crate::engine::{MoveGenerator, ValuedMove};
use crate::game::{Error, ErrorKind, Result, Worth};
use crate::solve::no_grundy;
use crate::solve::smith::{self, Grundy};

/// Every position that can be reached from those asked about.
pub(super) struct Loops<P> {
    numbers: HashMap<P, u32>,
    values: Vec<Grundy>,
}

impl<P> Default for Loops<P> {
    fn default() -> Self {
        Self { numbers: HashMap::new(), values: Vec::new() }
    }
}

impl<P: Clone + Eq + std::hash::Hash> Loops<P> {
    pub fn has(&self, position: &P) -> bool {
        !self.values.is_empty() && self.numbers.contains_key(position)
    }

    fn value<R: MoveGenerator<Position = P>>(
        &mut self,
        generator: &mut R,
        at: &P,
    ) -> Result<Grundy> {
        let mut total = Grundy::ZERO;
        for component in R::components(at).unwrap_or(std::slice::from_ref(at)) {
            if !self.numbers.contains_key(component) {
                let known = self.values.len();
                self.add(generator, component)
                    .inspect_err(|_| self.numbers.retain(|_, number| (*number as usize) < known))?;
            }
            total = total.plus(&self.values[self.numbers[component] as usize]);
        }
        Ok(total)
    }

    fn add<R: MoveGenerator<Position = P>>(&mut self, generator: &mut R, start: &P) -> Result<()> {
        let (budget, mut children) = (generator.budget().clone(), Vec::new());
        let mut pending = std::collections::VecDeque::from([start.clone()]);
        self.numbers.insert(start.clone(), self.values.len() as u32);
        while let Some(position) = pending.pop_front() {
            budget.poll()?;
            budget.count_visited(1);
            let steps = generator.all_moves(&position)?;
            if steps.is_empty() && generator.ending(&position)? != Some(-1) {
                return Err(no_grundy(
                    "it can end in something other than a loss for the player to move",
                ));
            } else if steps
                .iter()
                .any(|step| step.edge.again || R::components(&step.child).is_some())
            {
                return Err(no_grundy("play can cycle, beside extra turns or parts"));
            } else if self.numbers.len() + steps.len() > self.numbers.capacity() {
                budget.admit(2 * self.numbers.allocation_size() as u64)?;
            }
            let mut row = Vec::with_capacity(steps.len());
            for step in steps {
                let next = u32::try_from(self.numbers.len()).map_err(|_| {
                    Error::new(ErrorKind::Limit, "this game has over 2^32 positions")
                })?;
                row.push(*self.numbers.entry(step.child).or_insert_with_key(|child| {
                    pending.push_back(child.clone());
                    next
                }));
            }
            children.push(row);
        }
        self.values.extend(smith::solve(&self.values, &children, &budget)?);
        Ok(())
    }
}

/// The Grundy value as a reply has it, or else its exits.
fn parted(value: Grundy) -> (Option<i64>, Option<Vec<u64>>) {
    match value {
        Grundy::Finite { value, .. } => (Some(value.cast_signed()), None),
        Grundy::Infinite(exits) => (None, Some(exits)),
    }
}

impl<R: MoveGenerator> Planner<R> {
    pub(super) fn answer_among_loops(
        &mut self,
        position: &R::Position,
        question: Question,
    ) -> Result<Reply<R::Move>> {
        let Self { generator, loops, .. } = self;
        if generator.traits().endless_winner.is_some() {
            return Err(no_grundy("play can cycle, and endless play is no draw"));
        }
        let own = loops.value(generator, position)?;
        let has_moves = question.moves || question.best != Best::NotWanted && own.outcome() >= 0;
        let steps = if has_moves { generator.all_moves(position)? } else { Vec::new() };
        let left = steps.iter().map(|step| loops.value(generator, &step.child));
        let left = left.collect::<Result<Vec<_>>>()?;
        // Of the moves that win, the one to the earliest positions is sure to get nearer the end.
        let rank = |it: &Grundy| match it {
            Grundy::Finite { value: 0, order } => (-1, *order),
            other => (other.outcome(), 0),
        };
        let best = left.iter().map(rank).min().filter(|_| own.outcome() >= 0);
        let mut reply = Reply::of(Worth::plain(own.outcome()));
        if question.distance || question.line {
            reply = self.reply_by_engine(position, Question { grundy: false, ..question })?;
        } else {
            let moves = steps.iter().zip(&left).map(|(step, left)| ValuedMove {
                label: step.label.clone(),
                worth: Worth::plain(-left.outcome()),
                grundy: None,
                exits: None,
                is_best: Some(rank(left)) == best,
                again: false,
                chance: None,
            });
            let moves: Vec<_> = moves.collect();
            let chosen = moves.iter().zip(&steps).filter(|it| it.0.is_best);
            let first = chosen.min_by_key(|(_, step)| std::cmp::Reverse(step.prefer));
            reply.best_move = first.map(|(_, step)| step.label.clone());
            reply.moves = question.moves.then_some(moves);
        }
        if question.grundy {
            (reply.grundy, reply.exits) = parted(own);
            for (valued, left) in reply.moves.iter_mut().flatten().zip(left) {
                (valued.grundy, valued.exits) = parted(left);
            }
        }
        Ok(reply)
    }
}
