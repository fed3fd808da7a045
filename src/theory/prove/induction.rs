//! The inductive step: each claim follows from the claims about the position's children.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::model::{Branch, Model};
use crate::automata::Connective;
use crate::game::{Goal, Kind, Result, Value, Worth};
use crate::lang::ir::{ClaimKind, Theory};
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::run::Made;
use crate::symbolic::symbol::beyond;
use crate::theory::Actual;

pub(super) struct Induction<'m, 'a> {
    model: &'m Model<'a>,
    theory: &'m Theory,
    goal: Goal,
    /// The value is a partisan game's, which is an integer.
    is_partisan: bool,
    /// Where the theory gives a value, or the rules do.
    pub covered: Bit,
    /// What the first such claim says.
    value: Int,
    /// What the first claim about distance says, and where there is one or the game is over.
    distance: Option<(Int, Bit)>,
    /// For each branch, what its move is worth to the mover, or the Grundy value that it leaves.
    results: Vec<Int>,
    /// Where the mover wants a high value.
    maximizes: Bit,
    /// Where a finite cost would be taken for an infinite one.
    pub overflows: Bit,
}

/// The outcome that goes with a truth.
pub(super) fn outcome(wins: &Bit) -> Int {
    Int::choose(wins, &Int::constant(wins.logic(), 1), &Int::constant(wins.logic(), -1))
}

impl<'m, 'a> Induction<'m, 'a> {
    /// The model has run the theory.
    pub fn new(model: &'m Model<'a>, theory: &'m Theory) -> Result<Self> {
        let (program, logic) = (model.variant.program(), &model.vars.logic);
        let kinds = model.run.claims.iter().map(|made| theory.claims[made.number]);
        let grundy = kinds.clone().find(|(kind, _)| *kind == ClaimKind::Grundy);
        let goal = if grundy.is_some() { Goal::Grundy } else { Goal::of(program.kind) };
        let is_partisan = kinds.clone().any(|(kind, _)| kind == ClaimKind::Value);
        for (kind, span) in kinds {
            let why = match (kind, program.kind) {
                (ClaimKind::Bound(..), _) => "a bound",
                (ClaimKind::Distance, _) if program.puzzle || program.part.is_some() => {
                    "a claim about distance in a puzzle or a sum"
                }
                (ClaimKind::Grundy, _)
                    if program.has_player
                        || program.puzzle
                        || program.again.is_some()
                        || model.variant.misere =>
                {
                    "Grundy values in a game that has none"
                }
                (ClaimKind::Value, _)
                    if !program.has_player
                        || program.why_not_normal_play().is_some()
                        || model.variant.misere =>
                {
                    "values, unless the players differ and the last to move wins"
                }
                _ if program.part.is_some() && grundy.is_none() && !is_partisan => {
                    "a sum of parts without their Grundy values"
                }
                (
                    ClaimKind::Win
                    | ClaimKind::Outcome
                    | ClaimKind::Grundy
                    | ClaimKind::Distance
                    | ClaimKind::Class
                    | ClaimKind::Value,
                    Kind::Outcome,
                )
                | (ClaimKind::Score, Kind::Score)
                | (ClaimKind::Cost, Kind::Cost)
                | (ClaimKind::Move, _) => continue,
                _ => "a claim about another kind of game",
            };
            return Err(beyond(why).at(program.sources.locate(span)));
        }
        let value =
            if goal == Goal::Grundy { Int::constant(logic, 0) } else { model.end_value.clone() };
        let mut induction = Self { is_partisan, ..Self::unclaimed(model, theory, goal, value) };
        if is_partisan {
            // That one player has no move does not settle a value.
            (induction.covered, induction.value) = (logic.constant(false), Int::constant(logic, 0));
        }
        for made in model.run.claims.iter().rev() {
            if induction.gives_value(made) {
                induction.value =
                    Int::choose(&made.at, &induction.claimed(made)?, &induction.value);
                induction.covered = &induction.covered | &made.at;
            } else if induction.kind(made) == ClaimKind::Distance {
                let claimed = induction.claimed(made)?;
                let (distance, at) = (induction.distance.take())
                    .unwrap_or_else(|| (claimed.number(0), model.ended.clone()));
                induction.distance =
                    Some((Int::choose(&made.at, &claimed, &distance), at | &made.at));
            }
        }
        if let Some((_, claimed)) = &induction.distance {
            induction.covered = &induction.covered & (claimed | !induction.worth().is_true());
        }
        let infinite = induction.value.number(Worth::INFINITE);
        let has_dead_ends = goal == Goal::Cost
            && (&model.ended & &model.universe).meets(&model.end_value.equals(&infinite))?;
        Ok(induction.with_results(has_dead_ends))
    }

    /// The step for a formula that is no claim of the theory's.
    pub fn of_grundy_values(model: &'m Model<'a>, theory: &'m Theory, value: Int) -> Self {
        Self::unclaimed(model, theory, Goal::Grundy, value).with_results(false)
    }

    fn unclaimed(model: &'m Model<'a>, theory: &'m Theory, goal: Goal, value: Int) -> Self {
        let logic = &model.vars.logic;
        Self {
            model,
            theory,
            goal,
            is_partisan: false,
            covered: model.ended.clone(),
            value,
            distance: None,
            results: Vec::new(),
            maximizes: logic.constant(goal != Goal::Cost) | model.vars.player().is_true(),
            overflows: logic.constant(false),
        }
    }

    fn with_results(mut self, has_dead_ends: bool) -> Self {
        for branch in &self.model.branches {
            let result = self.result(branch, has_dead_ends);
            self.results.push(result);
        }
        self
    }

    fn kind(&self, made: &Made) -> ClaimKind {
        self.theory.claims[made.number].0
    }

    fn gives_value(&self, made: &Made) -> bool {
        let kind = self.kind(made);
        match self.goal {
            Goal::Grundy => kind == ClaimKind::Grundy,
            _ if self.is_partisan => kind == ClaimKind::Value,
            _ => !matches!(kind, ClaimKind::Move | ClaimKind::Distance),
        }
    }

    fn claimed(&self, made: &Made) -> Result<Int> {
        if made.values[0].is_list() {
            return Err(beyond("a value that is not an integer"));
        }
        let value = made.values[0].int(&self.model.vars.logic)?;
        let is_truth = matches!(self.kind(made), ClaimKind::Win | ClaimKind::Class);
        Ok(if is_truth { outcome(&value.is_true()) } else { value })
    }

    fn result(&mut self, branch: &Branch, has_dead_ends: bool) -> Int {
        let values = (branch.children.iter())
            .map(|child| self.value.pulled_back(&|bit| child.lands_in(&self.model.vars, bit)));
        // Where a part is not made, its value is 0.
        if self.is_partisan {
            return values.fold(self.value.number(0), |all, part| all.plus(&part));
        }
        let child =
            values.fold(self.value.number(0), |all, part| all.bitwise(Connective::Xor, &part));
        match self.goal {
            Goal::Grundy => child,
            Goal::Cost if has_dead_ends => {
                let (total, infinite) = (branch.weight.plus(&child), child.number(Worth::INFINITE));
                let overflows =
                    &branch.legal & !child.equals(&infinite) & !total.is_less(&infinite);
                self.overflows = &self.overflows | overflows.for_some(&self.model.vars.spares);
                total.min(&infinite)
            }
            Goal::Cost => branch.weight.plus(&child),
            _ => branch.weight.plus(&Int::choose(&branch.again, &child, &child.negated())),
        }
    }

    /// The positions with a legal move that passes a test.
    pub fn some_move(&self, test: impl Fn(&Branch, &Int) -> Result<Bit>) -> Result<Bit> {
        let vars = &self.model.vars;
        let mut moves = self.model.branches.iter().zip(&self.results);
        moves.try_fold(vars.logic.constant(false), |found, (branch, result)| {
            Ok(found | branch.legal.meets_for_some(&test(branch, result)?, &vars.spares))
        })
    }

    /// For each branch, where its move leaves this Grundy value or, if those are not claimed, keeps
    /// the position's value.
    pub fn good_moves(&self, grundy: &Int) -> Vec<Bit> {
        let wanted = if self.goal == Goal::Grundy { grundy } else { &self.value };
        let moves = self.model.branches.iter().zip(&self.results);
        moves.map(|(branch, result)| &branch.legal & result.equals(wanted)).collect()
    }

    /// Where a free integer is a Grundy value that no move leaves, with that integer. It can go as
    /// high as the value claimed.
    fn missing_options(&self) -> Result<(Bit, Int)> {
        let (vars, zero) = (&self.model.vars, self.value.number(0));
        let top = self.value.abs().plus(&zero.number(1));
        let (option, is_in_range) = vars.spare(None, [&zero, &top], &self.model.universe)?;
        let moves = self.model.branches.iter().zip(&self.results);
        let left = moves.map(|(branch, result)| {
            branch.legal.meets_for_some(&result.equals(&option), &vars.arguments)
        });
        Ok((is_in_range & !vars.logic.any(left), option))
    }

    /// Where the value is not what the ends and the children's values make it.
    pub fn misfits(&self) -> Result<Bit> {
        let Self { model, value, .. } = self;
        if self.is_partisan {
            // It must be the simplest number between the two players' options.
            let own = self.for_mover(value);
            let below = own.minus(&own.number(1));
            let is_matched =
                self.some_move(|_, result| Ok(below.is_less(&self.for_mover(result))))?;
            let is_held_up =
                self.some_move(|_, result| Ok(self.for_mover(result).equals(&below)))?;
            return Ok(is_matched | !below.is_negative() & !is_held_up);
        }
        // A loss that no move beats is attained, unless something that follows is wrong. Asking
        // would bring in the wins, which are many where the losses are few.
        let is_loss =
            value.equals(&value.number(-1)) & model.vars.logic.constant(self.goal == Goal::Outcome);
        let attained = self.some_move(|_, result| Ok(!&is_loss & result.equals(value)))? | &is_loss;
        if self.goal == Goal::Grundy {
            let (missing, option) = self.missing_options()?;
            let has_gap = missing.meets_for_some(&option.is_less(value), &model.vars.spares);
            return Ok(attained | has_gap | value.is_negative());
        }
        let beaten = self.some_move(|_, result| {
            Ok(self.maximizes.choose(&value.is_less(result), &result.is_less(value)))
        })?;
        Ok(model.ended.choose(&!value.equals(&model.end_value), &(beaten | !attained)))
    }

    /// For each branch, where its move keeps a win or a loss, and the distance that it gives,
    /// negated for the loser: the least of those is the position's.
    fn delays(&self, distance: &Int) -> Vec<(Bit, Int)> {
        let worth = self.worth();
        let delay = |(branch, result): (&Branch, &Int)| {
            let after =
                distance.pulled_back(&|bit| branch.children[0].lands_in(&self.model.vars, bit));
            let keeps = &branch.legal & self.worth_of_move(result).equals(&worth);
            (keeps, self.hurried(&after.plus(&after.number(1))))
        };
        self.model.branches.iter().zip(&self.results).map(delay).collect()
    }

    fn hurried(&self, distance: &Int) -> Int {
        Int::choose(&self.worth().is_negative(), &distance.negated(), distance)
    }

    /// Where a claimed distance is not what the children's distances make it.
    fn wrong_distances(&self, claimed: &Int, distance: &Int) -> Bit {
        let (vars, own) = (&self.model.vars, self.hurried(claimed));
        let (mut attained, mut beaten) = (vars.logic.constant(false), vars.logic.constant(false));
        for (keeps, delay) in self.delays(distance) {
            attained = attained | keeps.meets_for_some(&delay.equals(&own), &vars.spares);
            beaten = beaten | keeps.meets_for_some(&delay.is_less(&own), &vars.spares);
        }
        let decided = self.model.ended.choose(&claimed.is_true(), &(beaten | !attained));
        self.worth().is_true().choose(&decided, &!claimed.equals(&claimed.number(Worth::INFINITE)))
    }

    /// Ends that rule out Grundy values, if those are claimed.
    pub fn unsuitable_ends(&self) -> Bit {
        let Model { ended, end_value, vars, .. } = self.model;
        ended & vars.logic.constant(self.goal == Goal::Grundy) & !end_value.is_negative()
    }

    /// A partisan value, negated where Right is to move.
    fn for_mover(&self, value: &Int) -> Int {
        Int::choose(&self.model.vars.player().is_true(), &value.negated(), value)
    }

    /// The outcome, score or cost of the position.
    fn worth(&self) -> Int {
        if self.is_partisan {
            return outcome(&self.for_mover(&self.value).negated().is_negative());
        }
        if self.goal == Goal::Grundy { outcome(&self.value.is_true()) } else { self.value.clone() }
    }

    fn worth_of_move(&self, result: &Int) -> Int {
        if self.is_partisan {
            return outcome(&!self.for_mover(result).is_negative());
        }
        if self.goal == Goal::Grundy { outcome(&!result.is_true()) } else { result.clone() }
    }

    pub fn is_named(&self, made: &Made, branch: &Branch) -> Result<Bit> {
        let logic = &self.model.vars.logic;
        if made.move_name.as_ref() != Some(&branch.rule.name)
            || made.values.len() != branch.args.len()
        {
            return Ok(logic.constant(false));
        }
        let mut args = made.values.iter().zip(&branch.args);
        args.try_fold(logic.constant(true), |all, (a, b)| {
            Ok(if a.is_list() == b.is_list() {
                all & a.equals(b, logic)?
            } else {
                logic.constant(false)
            })
        })
    }

    /// Where a claimed move is legal by two rules, whose results may differ.
    pub fn ambiguous_moves(&self) -> Result<Bit> {
        let Model { vars, run, branches, .. } = self.model;
        let mut ambiguous = vars.logic.constant(false);
        for made in run.claims.iter().filter(|made| self.kind(made) == ClaimKind::Move) {
            let mut named = vars.logic.constant(false);
            for rule in branches.chunk_by(|a, b| std::ptr::eq(a.rule, b.rule)) {
                let mut here = vars.logic.constant(false);
                for branch in rule {
                    let is_named = self.is_named(made, branch)? & &made.at;
                    here = here | branch.legal.meets_for_some(&is_named, &vars.spares);
                }
                (ambiguous, named) = (ambiguous | &named & &here, named | here);
            }
        }
        Ok(ambiguous)
    }

    /// Each claim with the positions at which it does not follow, those that give the value first.
    pub fn failures(&self) -> Result<Vec<(&'m Made, Bit)>> {
        let (misfits, worth, mut failures) = (self.misfits()?, self.worth(), Vec::new());
        for made in &self.model.run.claims {
            let fails = if self.gives_value(made) {
                &misfits | !self.claimed(made)?.equals(&self.value)
            } else if self.kind(made) == ClaimKind::Move {
                !self.some_move(|branch, result| {
                    Ok(self.is_named(made, branch)? & self.worth_of_move(result).equals(&worth))
                })?
            } else if let (ClaimKind::Distance, Some((all, _))) = (self.kind(made), &self.distance)
            {
                self.wrong_distances(&self.claimed(made)?, all)
            } else {
                !self.claimed(made)?.equals(&worth)
            };
            failures.push((made, fails & &made.at));
        }
        failures.sort_by_key(|(made, _)| !self.gives_value(made));
        Ok(failures)
    }

    /// What the children's values make true, at one position where a claim fails. `None` if that
    /// is out of range.
    pub fn implied(&self, made: &Made, at: &Bit) -> Result<Option<Actual>> {
        let kind = self.model.variant.program().kind;
        let value = |n: BigInt| n.to_i64().map(|n| Value::new(kind, n));
        if self.kind(made) == ClaimKind::Move {
            for (branch, result) in self.model.branches.iter().zip(&self.results) {
                let played = at & &branch.legal & self.is_named(made, branch)?;
                if played.is_possible()? {
                    let result = value(self.worth_of_move(result).least(&played)?.0);
                    let values = result.zip(value(self.worth().least(at)?.0));
                    return Ok(values.map(|(result, best)| Actual::WorseMove(result, best)));
                }
            }
            return Ok(Some(Actual::IllegalMove));
        } else if let (ClaimKind::Distance, Some((all, _))) = (self.kind(made), &self.distance) {
            let mut delays = Vec::new();
            for (keeps, delay) in self.delays(all) {
                if at.meets(&keeps)? {
                    delays.push(delay.least(&(at & keeps))?.0);
                }
            }
            let moves = delays.into_iter().min().unwrap_or_default().abs();
            return Ok(Some(match moves.to_u32() {
                _ if !at.meets(&self.worth().is_true())? => Actual::Distance(None),
                None => Actual::Large(moves),
                small => Actual::Distance(small),
            }));
        } else if !self.gives_value(made) {
            return Ok(value(self.worth().least(at)?.0).map(Actual::Value));
        } else if self.goal == Goal::Grundy {
            let (missing, option) = self.missing_options()?;
            let missing = missing & at;
            let least = missing.is_possible()?.then(|| option.least(&missing)).transpose()?;
            return Ok(
                least.map(|(mex, _)| mex.to_i64().map_or(Actual::Large(mex), Actual::Grundy))
            );
        }
        let is_right = self.is_partisan && at.meets(&self.model.vars.player().is_true())?;
        let sign = BigInt::from(if at.meets(&self.maximizes)? && !is_right { -1 } else { 1 });
        let moves = self.model.branches.iter().map(|branch| &branch.legal).zip(&self.results);
        let mut values = Vec::new();
        let end = (!self.is_partisan).then_some((&self.model.ended, &self.model.end_value));
        for (possible, result) in moves.chain(end) {
            if at.meets(possible)? {
                values.push(result.times(&sign).least(&(at & possible))?.0);
            }
        }
        let best = values.into_iter().min().map(|best| best * sign);
        if self.is_partisan {
            let mover = if is_right { "Right" } else { "Left" };
            return Ok(Some(Actual::Text(match best {
                Some(best) => format!("another, since {mover}'s best option is {best}"),
                None => format!("another, since {mover} has no move"),
            })));
        }
        Ok(best.map(|best| value(best.clone()).map_or(Actual::Large(best), Actual::Value)))
    }
}
