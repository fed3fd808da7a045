//! Positions that are sums of independent components, though the rules do not say so. Each kind of
//! component gets rules of its own, and an engine with every method.

mod ends;
mod fields;
mod items;
mod rewrite;
mod specialise;
mod statement;
mod summands;
mod template;

use std::cmp::Reverse;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::compile::Variant;
use crate::engine::{
    Analyst, MoveGenerator, RuleMoves, SavedForms, StepOf, Values, bits, first_move_to, is_vast,
};
use crate::game::{Answered, Budget, ErrorKind, Goal, Result, Theorem, Unanswered, Worth, decline};
use crate::lang::{Move, Position};
use crate::methods::{Advice, Aim, Context, PRICE_OF_A_LOOK, RuleMethod};
use crate::partisan::{Form, Forms};
use crate::plan::FamilyOptions;
use crate::schedule::{Bid, Method, Task, Turn};
use crate::text::counted;
use summands::{Component, Game, Summands};

const INDIVISIBLE: &str = "a position has no parts to be valued apart";
const NO_SUM: &str = "the position is not shown to be a sum";
/// Among so few components, those without a move are left out.
const FEW: usize = 64;
/// An engine is told in advance of so many positions.
const MOST_EXPECTED: usize = 4096;
/// Beside components this small, a board is sooner searched whole than given its Grundy value.
const SLIGHT_BITS: u128 = 4;

pub(super) struct Components {
    summands: Summands,
    forms: Forms,
    has_looked: bool,
    /// A component has failed, which leaves the game to other methods for good.
    has_failed: bool,
    near_miss: Option<String>,
    /// The latest position that came apart.
    latest: Option<Sum>,
    was_used: bool,
    /// The theorems of the components, and the one made of them.
    theorem: Option<(Vec<Arc<Theorem>>, Arc<Theorem>)>,
}

struct Sum {
    position: Position,
    components: Vec<Component>,
    /// Its worth, once it is solved, with the Grundy value of each component if that is the goal.
    solved: Option<(Goal, Worth, Vec<i64>)>,
}

impl Game {
    fn worth(&mut self, position: &Position, goal: Goal) -> Answered<Worth> {
        Values::<RuleMoves>::worth(&mut self.engine, position, goal)
    }

    fn move_to(&mut self, position: &Position, grundy: i64) -> Answered<Option<StepOf<RuleMoves>>> {
        let Self { generator, engine, .. } = self;
        match engine.advise(position, Aim::Leave(grundy))? {
            Advice::Move(label) => Ok(generator.play_advised(position, &label)?),
            Advice::NoMove => Ok(None),
            Advice::Unknown => {
                let reach = Values::<RuleMoves>::reach(engine, position).unwrap_or(usize::MAX);
                first_move_to(engine, generator, position, grundy, reach, &mut { usize::MAX })
            }
        }
    }
}

fn add_forms(summands: &mut Summands, components: &[Component], forms: &mut Forms) -> Result<Form> {
    let mut terms = Vec::new();
    for component in components {
        let Game { engine, stored: (list, places), restored, .. } =
            summands.game(component.kind)?;
        let valuer = engine.valuer.as_mut().expect("a rule file's engine has a valuer");
        let place = valuer.store(&component.position, list, places)?;
        terms.push(forms.restore(place, list, restored)?.expect("it has just been stored"));
    }
    forms.sum(&terms)
}

/// Whether an error is the components' own. One that the whole game has too is for its rules to report.
fn is_obstacle(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::Rules | ErrorKind::Unsupported)
}

impl Components {
    pub fn new(variant: &Variant, options: &FamilyOptions, budget: &Budget) -> Self {
        Self {
            summands: Summands::new(variant, options, budget),
            forms: Forms::new(budget.clone()),
            has_looked: false,
            has_failed: false,
            near_miss: None,
            latest: None,
            was_used: false,
            theorem: None,
        }
    }

    fn take_apart(&mut self, position: &Position) -> Answered<&Sum> {
        if self.latest.take_if(|sum| sum.position != *position).is_some() || self.latest.is_none() {
            let mut components = match self.summands.components(position)? {
                Ok(components) => components,
                Err(reason) => {
                    self.near_miss = Some(reason).filter(|it| it != INDIVISIBLE);
                    return decline(NO_SUM);
                }
            };
            if components.len() <= FEW && !self.summands.variant.program().has_player {
                for component in std::mem::take(&mut components) {
                    let Game { generator, engine, .. } = self.summands.game(component.kind)?;
                    let is_over =
                        engine.known_by_rules(&component.position, Goal::Grundy).is_none()
                            && generator.ending(&component.position)?.is_some();
                    components.extend((!is_over).then_some(component));
                }
            }
            self.latest = Some(Sum { position: position.clone(), components, solved: None });
        }
        Ok(self.latest.as_ref().expect("it has been set"))
    }

    fn solve(&mut self, position: &Position, goal: Goal) -> Answered<()> {
        self.take_apart(position)?;
        let Self { summands, forms, latest: Some(sum), .. } = self else { return decline(NO_SUM) };
        sum.solved = Some(match &sum.components[..] {
            [lone] if goal == Goal::Outcome => {
                (goal, summands.game(lone.kind)?.worth(&lone.position, goal)?, Vec::new())
            }
            all if summands.variant.program().has_player => {
                let form = add_forms(summands, all, forms)?;
                let is_won = forms.is_won_by(form, position.player)?;
                (goal, Worth::plain(if is_won { 1 } else { -1 }), Vec::new())
            }
            all => {
                let values = grundy_values(summands, all)?;
                (Goal::Grundy, Worth::plain(values.iter().fold(0, |sum, it| sum ^ it)), values)
            }
        });
        Ok(())
    }

    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Answered<T>) -> Answered<T> {
        match work(self) {
            Err(Unanswered::Failed(error)) if is_obstacle(error.kind()) => {
                let reason = error.message().trim_start_matches("assertion failed: ");
                self.near_miss = Some(format!("in a component of the sum, {reason}"));
                self.has_failed = true;
                decline(NO_SUM)
            }
            done => done,
        }
    }

    /// The first move by `prefer`, and then in move order, that leaves this Grundy value.
    fn move_to(&mut self, grundy: i64) -> Answered<Advice> {
        let Self { summands, latest: Some(Sum { position, components, solved }), .. } = self else {
            return Ok(Advice::Unknown);
        };
        let Some((Goal::Grundy, total, values)) = solved else { return Ok(Advice::Unknown) };
        let (mut best, mut tried) = (None::<(_, Move)>, HashMap::new());
        for (component, value) in components.iter().zip(&*values) {
            summands.budget.poll()?;
            let game = summands.game(component.kind)?;
            let key = (component.kind, &component.position);
            if !tried.contains_key(&key) {
                // Advice is about the position that was valued last.
                game.worth(&component.position, Goal::Grundy)?;
                let step = game.move_to(&component.position, value ^ total.value ^ grundy)?;
                tried.insert(key, step.map(|step| (step.label, step.prefer)));
            }
            let Some((label, prefer)) = tried[&key].clone() else { continue };
            let template = game.template.clone();
            let label = template.whole_move(label, component.place, &component.position.fields[0]);
            let rank = summands.machine.rank(position, &label)?;
            // No later item has a move before one by the first rule.
            let is_first = template.program.prefer.is_none()
                && rank.first().is_some_and(|rule| rule.as_i64() == Some(0))
                && template.selectors.as_ref().is_some_and(|it| it[0].ascends);
            let key = (Reverse(prefer), rank);
            if best.as_ref().is_none_or(|(best, _)| key < *best) {
                best = Some((key, label));
            }
            if is_first {
                break;
            }
        }
        Ok(best.map_or(Advice::NoMove, |(_, label)| Advice::Move(label)))
    }

    /// The game of the one component, if only its outcome was asked for.
    fn lone(&mut self) -> Option<(&mut Game, &Component)> {
        let Some(Sum { components, solved: Some((Goal::Outcome, ..)), .. }) = &self.latest else {
            return None;
        };
        let [lone] = &components[..] else { return None };
        Some((self.summands.game(lone.kind).ok()?, lone))
    }
}

fn grundy_values(summands: &mut Summands, components: &[Component]) -> Answered<Vec<i64>> {
    let mut order = Vec::from_iter(0..components.len());
    order.sort_by_key(|&at| components[at].kind);
    let mut values = vec![0; components.len()];
    for alike in order.chunk_by(|&a, &b| components[a].kind == components[b].kind) {
        let positions = alike.iter().map(|&at| &components[at].position);
        let game = summands.game(components[alike[0]].kind)?;
        // The work on the greatest is the likeliest to serve for all.
        if let Some(greatest) = positions.clone().max()
            && game.engine.known_by_rules(greatest, Goal::Grundy).is_none()
        {
            game.engine.expect(positions.take(MOST_EXPECTED).cloned().collect());
            game.worth(greatest, Goal::Grundy)?;
        }
        for (done, &at) in alike.iter().enumerate() {
            if done % 1024 == 1023 {
                game.generator.budget().poll()?;
            }
            values[at] = game.worth(&components[at].position, Goal::Grundy)?.value;
        }
    }
    Ok(values)
}

impl RuleMethod<Position> for Components {
    fn method(&self) -> Method {
        Method::Components
    }

    fn known(&mut self, position: &Position, goal: Goal) -> Option<Worth> {
        let sum = self.latest.as_ref().filter(|sum| sum.position == *position)?;
        let (held, worth, _) = sum.solved.as_ref()?;
        let worth = worth.under(*held, goal)?;
        self.was_used = true;
        Some(worth)
    }

    fn shows_end(&mut self, position: &Position) -> bool {
        self.known(position, Goal::Outcome).is_some()
            && self.lone().is_none_or(|(Game { generator, engine, .. }, lone)| {
                engine.play_ends(generator, &lone.position).is_ok_and(|ends| ends)
            })
    }

    fn bid(&mut self, task: &Task<Position>) -> Answered<Bid> {
        let position = &task.starts[0];
        if let Some(obstacle) = self.summands.obstacle().or(self.has_failed.then_some(NO_SUM)) {
            return decline(obstacle);
        } else if !self.has_looked {
            return Ok(Bid::Price(if is_vast(position) { 0 } else { PRICE_OF_A_LOOK }));
        }
        self.guarded(|own| own.take_apart(position).map(drop))?;
        let components = &self.take_apart(position)?.components;
        let is_heavy = |it: &&Component| bits(&it.position) > SLIGHT_BITS;
        let heavy: Vec<_> = components.iter().filter(is_heavy).take(2).collect();
        let is_board = |it: &Component| it.position.fields.iter().any(|it| it.as_list().is_some());
        Ok(match heavy[..] {
            _ if components.len() < 2 && !is_vast(position) => {
                Bid::Standby("there is one small component")
            }
            [board] if components.len() > 1 && task.goal == Goal::Outcome && is_board(board) => {
                Bid::Standby("all but one component are slight")
            }
            _ => Bid::Price(0),
        })
    }

    fn run(
        &mut self,
        task: &Task<Position>,
        turn: &mut Turn,
        _: Context<Position>,
    ) -> Answered<bool> {
        if !std::mem::replace(&mut self.has_looked, true) {
            return Ok(false);
        }
        self.guarded(|own| own.solve(&task.starts[0], task.goal))?;
        turn.spent = self.latest.as_ref().map_or(0, |sum| sum.components.len() as u64);
        Ok(true)
    }

    fn advise(&mut self, position: &Position, aim: Aim) -> Answered<Advice> {
        if self.known(position, Goal::Outcome).is_none() {
            return Ok(Advice::Unknown);
        }
        match (aim, self.lone()) {
            (Aim::Keep(goal), Some((game, lone))) => {
                let Game { template, generator, engine, .. } = game;
                let mut analyst = Analyst { generator, values: engine, goal, with_grundy: false };
                let Some(step) = analyst.best_move(&lone.position)? else {
                    return Ok(Advice::NoMove);
                };
                Ok(Advice::Move(template.whole_move(
                    step.label,
                    lone.place,
                    &lone.position.fields[0],
                )))
            }
            (Aim::Keep(_), None) => self.move_to(0),
            (Aim::Leave(grundy), _) => self.move_to(grundy),
        }
    }

    fn take_theorem(&mut self) -> Option<Arc<Theorem>> {
        if !std::mem::take(&mut self.was_used) {
            return None;
        }
        let used = self.summands.games_mut().filter_map(|game| {
            game.engine.take_theorem().map(|theorem| (theorem, game.template.clone()))
        });
        let (theorems, templates): (Vec<_>, Vec<_>) = used.unzip();
        let is_same = |known: &[Arc<Theorem>]| {
            known.iter().map(Arc::as_ptr).eq(theorems.iter().map(Arc::as_ptr))
        };
        let sum = self.latest.as_mut()?;
        if theorems.is_empty() {
            return None;
        }
        // The next question about it must find again what its answer rests on.
        sum.solved = None;
        if self.theorem.as_ref().is_none_or(|(known, _)| !is_same(known)) {
            let theorem = statement::of_sum(&self.summands.variant.setup, &theorems, &templates);
            self.theorem = Some((theorems, Arc::new(theorem)));
        }
        self.theorem.as_ref().map(|(_, theorem)| theorem.clone())
    }

    fn near_miss(&self) -> Option<String> {
        self.near_miss.clone()
    }

    fn explain(&self) -> Vec<String> {
        let mut lines =
            Vec::from_iter(self.near_miss.iter().map(|it| format!("It is no sum, since {it}.")));
        if let Some(sum) = self.latest.as_ref().filter(|_| !self.has_failed) {
            let count = counted(sum.components.len(), "independent component");
            lines.push(format!("The position is a sum of {count}."));
        }
        for game in self.summands.games().take(4) {
            let names: Vec<_> = game.template.program.fields.iter().map(|it| &*it.name).collect();
            let each = |line| format!("  {}: {line}", names.join(", "));
            lines.extend(game.engine.explain().into_iter().map(each));
        }
        lines
    }
}

/// The canonical form of a position, as the sum of its components' forms.
pub(super) struct AddedForms {
    summands: Summands,
    has_failed: bool,
}

impl AddedForms {
    pub fn new(variant: &Variant, options: &FamilyOptions, budget: &Budget) -> Self {
        let summands = Summands::new(variant, options, budget);
        Self { has_failed: summands.obstacle().is_some(), summands }
    }
}

impl SavedForms for AddedForms {
    fn form(&mut self, position: &Position, forms: &mut Forms) -> Result<Option<Form>> {
        if self.has_failed {
            return Ok(None);
        }
        let added = self.summands.components(position).and_then(|components| {
            let components = components.ok().filter(|it| it.len() > 1);
            components.map(|it| add_forms(&mut self.summands, &it, forms)).transpose()
        });
        self.has_failed = added.as_ref().is_err_and(|error| is_obstacle(error.kind()));
        if self.has_failed { Ok(None) } else { added }
    }

    fn afresh(mut self: Box<Self>) -> Box<dyn SavedForms> {
        self.summands.games_mut().for_each(|game| game.restored.clear());
        self
    }
}
