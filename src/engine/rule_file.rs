//! A rule file as the engine sees it.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::layouts::Layouts;
use super::regions::Regions;
use super::{Engine, MoveGenerator, Solved, Step, StepOf, Valuer, Values, sums};
use crate::compile::{PackedChance, Premise, Variant};
use crate::game::{Assumed, Budget, Error, ErrorKind, Goal, Pace, Player, Result, Traits};
use crate::lang::{Machine, Move, Played, Position, Sort, Value};
use crate::methods;
use crate::schedule::Method;
use crate::table::Feed;

pub(crate) struct RuleMoves {
    pub variant: Variant,
    pub machine: Machine,
    budget: Budget,
}

impl RuleMoves {
    pub fn new(variant: Variant, budget: Budget) -> Self {
        Self { machine: Machine::new(variant.setup.clone(), budget.clone()), variant, budget }
    }

    /// Fails if two moves have one text and different results in any of these positions. Keys carry
    /// no text, so no solver would notice.
    pub fn refuse_ambiguous_moves(&mut self, solved: &Solved<Position>) -> Result<()> {
        let rules = &self.variant.program().moves;
        let mut earlier = rules.iter().enumerate().map(|(index, rule)| (&rules[..index], rule));
        if !earlier.any(|(earlier, rule)| earlier.iter().any(|it| it.is_namesake_of(rule))) {
            return Ok(());
        }
        let (mut codec, budget) = (solved.codec(), self.budget.clone());
        for entry in Feed::of(&*solved.solutions[0], &budget)?.unordered(&budget) {
            for position in codec.images(entry?.0)? {
                if let Some(label) = self.machine.ambiguous_move(&position)? {
                    return Err(self.ambiguous(&position, &label));
                }
            }
        }
        Ok(())
    }

    fn ambiguous(&self, position: &Position, label: &Move) -> Error {
        let program = self.variant.program();
        let error =
            Error::new(ErrorKind::Rules, format!("the move {label} has two different results"))
                .note(format!("in the position {}", program.describe(position)))
                .help("give the rules different names, or another argument");
        match program.moves.iter().rfind(|rule| *rule.name == *label.name) {
            Some(rule) => error.at(program.sources.locate(rule.span)),
            None => error,
        }
    }
}

fn step(label: Move, played: Played) -> Step<Move, Position> {
    Step {
        label,
        child: played.position,
        edge: played.edge,
        prefer: played.prefer,
        luck: played.luck,
    }
}

/// Adds up a measure of each integer in a value.
fn total(value: &Value, measure: fn(i128) -> u128) -> u128 {
    match value.as_list() {
        Some(list) => list.iter().map(|item| total(&item, measure)).sum(),
        None => value.as_i128().map_or(0, measure),
    }
}

/// How many binary digits a position's integers have in all.
pub(crate) fn bits(position: &Position) -> u128 {
    let digits = |n: i128| (n.unsigned_abs().max(1).ilog2() + 1).into();
    position.fields.iter().map(|field| total(field, digits)).sum()
}

/// As [`MoveGenerator::is_vast`].
pub(crate) fn is_vast(position: &Position) -> bool {
    const MOST_BITS: u128 = 30;
    bits(position) > MOST_BITS
}

fn cells(value: &Value) -> usize {
    value.as_list().map_or(1, |list| match list.as_ints() {
        Some(ints) => ints.len(),
        None => list.iter().map(|item| cells(&item)).sum(),
    })
}

impl MoveGenerator for RuleMoves {
    type Position = Position;
    type Move = Move;

    fn traits(&self) -> Traits {
        self.variant.traits()
    }

    fn budget(&self) -> &Budget {
        &self.budget
    }

    fn with_budget(&self, budget: Budget) -> Self {
        Self::new(self.variant.clone(), budget)
    }

    fn engine(&self, method: Method, pace: Pace) -> Engine<Position> {
        let variant = self.variant.paced(pace);
        let mut on_rules = match pace {
            Pace::Full => methods::for_rules(&variant, &self.budget),
            Pace::Quick => Vec::new(),
        };
        if pace == Pace::Full {
            on_rules.push(Box::new(Regions::new(&variant, &self.budget)));
        }
        let layouts = Layouts::new(&variant, method, pace, &self.budget);
        let mut engine = Engine::new(method, (variant.traits(), &self.budget), layouts, on_rules);
        engine.valuer = Some(Box::new(Valuer::new(&variant, &self.budget)));
        engine
    }

    fn chance(&self) -> super::ChanceParts<Position> {
        let table = methods::ExpectationTables::new(&self.variant, &self.budget);
        (Box::new(PackedChance::new(&self.variant, &self.budget)), Some(Box::new(table)))
    }

    fn assumed_symmetries(&self) -> Assumed {
        let mut assumed = Assumed::default();
        self.variant.assumed_symmetries().for_each(|name| assumed.add(name));
        assumed
    }

    fn solve_all(
        &mut self,
        engine: &mut Engine<Position>,
        starts: &[Position],
        goals: &[Goal],
    ) -> Result<Solved<Position>> {
        if self.variant.program().has_partisan_parts() {
            if goals.contains(&Goal::Grundy) {
                let message =
                    "a move that a theory claims cannot be checked where it leaves partisan parts";
                return Err(Error::new(ErrorKind::Unsupported, message).help("claim only `win`"));
            }
            return self.solve_all_by_value(engine, starts, goals).map(|(solved, _)| solved);
        }
        engine.solve_all(starts, goals)
    }

    fn why_no_grundy(&self) -> Option<&'static str> {
        let program = self.variant.program();
        let reasons = [
            (program.puzzle, "it has one player"),
            (
                program.has_player,
                "its rules read `player`, so the two players have different moves or aims",
            ),
            (program.again.is_some(), "a move can give another turn"),
            (self.variant.misere, "under --misere its ends are wins"),
        ];
        reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
    }

    fn mover(&self, position: &Position) -> Player {
        position.player
    }

    fn moves(
        &mut self,
        position: &Position,
        each: &mut dyn FnMut(StepOf<Self>) -> ControlFlow<()>,
    ) -> Result<Option<i64>> {
        self.moves_near_ends(position, usize::MAX, each)
    }

    fn moves_near_ends(
        &mut self,
        position: &Position,
        reach: usize,
        each: &mut dyn FnMut(StepOf<Self>) -> ControlFlow<()>,
    ) -> Result<Option<i64>> {
        if let Some(components) = &position.parts {
            return self.moves_in_sum(components, reach, each);
        }
        let (ruled, mut is_stuck) = (self.machine.ending(position)?, true);
        if ruled.is_none() {
            let names = &self.variant.program().names;
            self.machine.moves_near_ends(position, reach, &mut |mut label, played| {
                is_stuck = false;
                if let Some(names) = names {
                    label = names.label(label, &played.position);
                }
                each(step(label, played))
            })?;
        }
        Ok(is_stuck.then(|| self.variant.end_value(ruled)))
    }

    fn play(&mut self, position: &Position, label: &Move) -> Result<Vec<StepOf<Self>>> {
        if let Some(components) = &position.parts {
            return self.play_in_sum(components, label);
        }
        if label.component > Some(0) || self.machine.ending(position)?.is_some() {
            return Ok(Vec::new());
        }
        if self.variant.program().names.is_some()
            && label.args.iter().all(|it| it.as_i64().is_none())
        {
            let mut found = Vec::new();
            self.moves(position, &mut |step| {
                found.extend(Some(step).filter(|step| step.label == *label));
                ControlFlow::Continue(())
            })?;
            return Ok(found);
        }
        let results = self.machine.play(position, label)?;
        self.distinct(
            position,
            results.into_iter().map(|played| step(label.clone(), played)).collect(),
        )
    }

    fn play_advised(&mut self, position: &Position, label: &Move) -> Result<Option<StepOf<Self>>> {
        Ok(self.play(position, label)?.pop())
    }

    fn distinct(&self, position: &Position, steps: Vec<StepOf<Self>>) -> Result<Vec<StepOf<Self>>> {
        if steps.len() < 2 {
            return Ok(steps);
        }
        let (mut kept, mut places) = (Vec::<StepOf<Self>>::new(), HashMap::new());
        if self.variant.program().draw.is_some() {
            let mut known = HashMap::new();
            for results in Step::moves(&steps) {
                match known.insert(&results[0].label, results) {
                    None => kept.extend_from_slice(results),
                    Some(other) if other == results => {}
                    Some(_) => return Err(self.ambiguous(position, &results[0].label)),
                }
            }
            return Ok(kept);
        }
        for step in steps {
            match places.entry(step.label.clone()) {
                Entry::Vacant(place) => {
                    place.insert(kept.len());
                    kept.push(step);
                }
                Entry::Occupied(place) => {
                    let first = &mut kept[*place.get()];
                    if (&first.child, first.edge) != (&step.child, step.edge) {
                        return Err(self.ambiguous(position, &step.label));
                    }
                    first.prefer = first.prefer.max(step.prefer);
                }
            }
        }
        Ok(kept)
    }

    fn components(position: &Position) -> Option<&[Position]> {
        position.parts.as_deref()
    }

    fn by_valuer<'a>(
        valuer: &'a mut Valuer,
        position: &Position,
    ) -> Option<&'a mut dyn Values<Self>> {
        if valuer.is_needed_for(position) { Some(valuer) } else { None }
    }

    fn in_sum(components: &[Position], index: usize, step: StepOf<Self>) -> StepOf<Self> {
        sums::in_sum(components, index, step)
    }

    fn moves_by(&self, arguments: &[i64]) -> Vec<Move> {
        let rules = self.variant.program().moves.iter().filter(|rule| rule.sorts == [Sort::Int]);
        let by = |name: &str, argument: i64| Move::new(name.into(), vec![argument.into()]);
        rules.flat_map(|rule| arguments.iter().map(|&argument| by(&rule.name, argument))).collect()
    }

    fn proves_end(&mut self, position: &Position) -> Result<bool> {
        self.variant.premises.prove_end(position, &self.budget)
    }

    fn drop_doubted(&mut self) -> Option<&'static str> {
        let (is_used, name) = match self.variant.premises.take_doubted()? {
            Premise::Symmetry => (&mut self.variant.symmetric, "symmetry"),
            Premise::Regions => (&mut self.variant.cuts_regions, "regions"),
        };
        std::mem::take(is_used).then_some(name)
    }

    fn is_vast(&self, position: &Position) -> bool {
        is_vast(position)
    }

    fn cells(&self, position: &Position) -> usize {
        position.components().iter().flat_map(|part| &part.fields).map(cells).sum()
    }

    fn describe(&self, position: &Position) -> String {
        self.variant.program().describe(position)
    }

    fn compare_sizes(&self, a: &Position, b: &Position) -> Ordering {
        let size = |position: &Position| {
            position.fields.iter().map(|field| total(field, i128::unsigned_abs)).sum::<u128>()
        };
        size(a).cmp(&size(b)).then_with(|| self.cells(a).cmp(&self.cells(b))).then_with(|| a.cmp(b))
    }
}
