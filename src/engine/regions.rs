//! Outcomes and Grundy values of a board that falls into regions, by a search of their sum.

use super::{MoveGenerator, RuleMoves, Valuer};
use crate::compile::{Sides, Variant};
use crate::game::{Answered, Assumed, Budget, Goal, Unanswered, Worth, decline};
use crate::lang::Position;
use crate::methods::{Advice, Aim, Context, RuleMethod};
use crate::partisan::{Forms, Halt, Nimbers, SumSearch, ValueSolver};
use crate::schedule::{Bid, Method, Task, Turn};

/// A game that is solved sooner is spared the proof of its regions.
const HEAD_START: u64 = 1 << 18;

pub(super) struct Regions {
    generator: RuleMoves,
    /// Made when first needed.
    state: Option<Box<State>>,
    obstacle: Option<&'static str>,
    solved: Option<(Position, Goal, Worth)>,
}

struct State {
    valuer: Valuer,
    nimbers: Nimbers,
    sums: SumSearch,
}

/// A position's key, and what can be asked about it.
struct Board<'a> {
    key: u128,
    values: &'a mut ValueSolver<Sides>,
    forms: &'a mut Forms,
    nimbers: &'a mut Nimbers,
    sums: &'a mut SumSearch,
}

impl Regions {
    pub fn new(variant: &Variant, budget: &Budget) -> Self {
        let obstacle = match variant.program() {
            _ if !variant.cuts_regions => Some("the rules declare no `regions`"),
            program if program.part.is_some() => Some("moves split a position"),
            program if variant.misere || program.why_not_normal_play().is_some() => {
                Some("regions add up only in normal play")
            }
            _ => None,
        };
        Self {
            generator: RuleMoves::new(variant.clone(), budget.clone()),
            state: None,
            obstacle,
            solved: None,
        }
    }

    /// `None` if the work has paused.
    fn on_board<T>(
        &mut self,
        position: &Position,
        mut work: impl FnMut(Board) -> Result<T, Halt>,
    ) -> Answered<Option<T>> {
        let (variant, budget) = (&self.generator.variant, self.generator.budget());
        let State { valuer, nimbers, sums } = &mut **self.state.get_or_insert_with(|| {
            let valuer = Valuer::new(variant, budget).with_alphabet();
            Box::new(State { valuer, nimbers: Nimbers::new(budget), sums: SumSearch::default() })
        });
        loop {
            let admitted = valuer.admit(std::slice::from_ref(position)).map_err(Halt::Failed);
            let done = admitted.and_then(|(key, values, forms)| match values.game.has_regions() {
                true => work(Board { key, values, forms, nimbers, sums }),
                false => Err(Halt::Unsuited("the board cannot be cut into regions")),
            });
            let obstacle = match done {
                Ok(found) => return Ok(valuer.confirm().map(|()| Some(found))?),
                Err(Halt::Paused) => return Ok(None),
                Err(Halt::Unsuited(obstacle)) => obstacle,
                Err(Halt::Failed(error)) if valuer.widen_after(&error) => {
                    (*nimbers, *sums) = (Nimbers::new(budget), SumSearch::default());
                    continue;
                }
                Err(Halt::Failed(error)) => match error.kind() {
                    crate::game::ErrorKind::Unsupported => "play in a region can cycle",
                    crate::game::ErrorKind::Memory => "it ran out of memory",
                    _ => {
                        self.state = None;
                        return Err(Unanswered::Failed(error));
                    }
                },
            };
            self.state = None;
            return decline(self.obstacle.insert(obstacle));
        }
    }
}

impl RuleMethod<Position> for Regions {
    fn method(&self) -> Method {
        Method::Regions
    }

    fn known(&mut self, position: &Position, goal: Goal) -> Option<Worth> {
        let (_, held, worth) = self.solved.as_ref().filter(|it| it.0 == *position)?;
        worth.under(*held, goal)
    }

    /// A search that prunes may pass a cycle by.
    fn shows_end(&mut self, _: &Position) -> bool {
        false
    }

    fn bid(&mut self, task: &Task<Position>) -> Answered<Bid> {
        self.obstacle.map_or(Ok(()), decline)?;
        let after = if self.state.is_some() { 0 } else { HEAD_START };
        // A rival could have no Grundy value without all of the positions.
        let work = match (self.generator.traits().is_partisan, task.goal) {
            (true, _) => 1,
            (_, Goal::Grundy) => 64,
            _ => 8,
        };
        Ok(Bid::Later { after, work, one_in: 1 })
    }

    fn run(
        &mut self,
        task: &Task<Position>,
        turn: &mut Turn,
        _: Context<Position>,
    ) -> Answered<bool> {
        let (position, is_partisan) = (&task.starts[0], self.generator.traits().is_partisan);
        // A search that prunes would miss a cycle, where there is no Grundy value.
        if !self.generator.proves_end(position)? {
            return decline(self.obstacle.insert("play is not proved to end"));
        }
        let outcome = |is_won| Worth::plain(if is_won { 1 } else { -1 });
        let worth = self.on_board(position, |Board { key, values, forms, nimbers, sums }| {
            let tools = &mut (values, forms);
            let before = nimbers.work + sums.work(tools);
            nimbers.until = nimbers.work.saturating_add(turn.allowed);
            sums.until = sums.work(tools).saturating_add(turn.allowed);
            let worth = match task.goal {
                _ if is_partisan => sums.is_won(tools, key, position.player).map(outcome),
                Goal::Grundy => {
                    nimbers.grundy(&mut tools.0.game, key).map(|it| Worth::plain(it.into()))
                }
                _ => nimbers.has_grundy(&mut tools.0.game, key, 0).map(|is_lost| outcome(!is_lost)),
            };
            turn.spent += nimbers.work + sums.work(tools) - before;
            worth
        })?;
        self.solved = worth.map(|worth| (position.clone(), task.goal, worth));
        Ok(worth.is_some())
    }

    /// To ask for each child's Grundy value would take far longer.
    fn advise(&mut self, position: &Position, aim: Aim) -> Answered<Advice> {
        if self.known(position, Goal::Grundy).is_none() {
            return Ok(Advice::Unknown);
        }
        let wanted =
            if let Aim::Leave(grundy) = aim { grundy.min(u32::MAX.into()) as u32 } else { 0 };
        let mut steps = self.generator.all_moves(position)?;
        steps.sort_by_key(|step| std::cmp::Reverse(step.prefer));
        for step in steps {
            let gives = self.on_board(&step.child, |Board { key, values, nimbers, .. }| {
                nimbers.until = u64::MAX;
                nimbers.has_grundy(&mut values.game, key, wanted)
            });
            match gives {
                Ok(Some(true)) => return Ok(Advice::Move(step.label)),
                Err(Unanswered::Declined(_)) => return Ok(Advice::Unknown),
                gives => _ = gives?,
            }
        }
        Ok(Advice::NoMove)
    }

    fn take_assumed(&mut self, assumed: &mut Assumed) {
        self.state.iter_mut().for_each(|state| state.valuer.take_assumed(assumed));
    }

    fn explain(&self) -> Vec<String> {
        let state = self.state.as_ref().filter(|_| self.generator.traits().is_partisan);
        state.map(|state| state.sums.explain()).into_iter().collect()
    }
}
