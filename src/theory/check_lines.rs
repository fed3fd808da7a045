//! A theory's `check` lines: which games and starts they name, and the comparison over them all.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{Claimant, Comparison, RuleClaimant, partisan};
use crate::compile::Variant;
use crate::engine::{MoveGenerator, RuleMoves};
use crate::game::{Budget, Goal, Pace, Result};
use crate::lang::ir::{CheckLine, ClaimKind};
use crate::lang::{Given, Machine, Position, Program, Setting, Setup, Thunk, Value};
use crate::schedule::Method;

/// Hands over each combination of a command's settings.
pub(crate) type Rows<'a> = &'a mut dyn FnMut(&mut dyn FnMut(&Given) -> Result<()>) -> Result<()>;

/// How the games of a check are solved.
#[derive(Clone, Copy)]
pub(crate) struct Play<'a> {
    pub misere: bool,
    pub symmetric: bool,
    pub method: Method,
    pub pace: Pace,
    pub budget: &'a Budget,
}

/// Compares a theory with the engine wherever its `check` lines say, once for each row.
///
/// A row's settings override the same names in the lines. `in_use` fills in what is left.
pub(crate) fn check_theory(
    program: &Arc<Program>,
    theory: usize,
    rows: Rows,
    in_use: &Given,
    play: Play,
) -> Result<Comparison<RuleMoves>> {
    let mut games = Games::new(program, in_use, play, usize::MAX);
    rows(&mut |row| games.add_lines(&program.theories[theory].checks, row))?;
    games.compare_theory(theory)
}

/// Each game that [`check_theory`] would solve, with its starts.
pub(super) fn starts_to_check(
    program: &Arc<Program>,
    theory: usize,
    rows: Rows,
    in_use: &Given,
    play: Play,
) -> Result<Vec<(RuleMoves, Vec<Position>)>> {
    let mut games = Games::new(program, in_use, play, usize::MAX);
    rows(&mut |row| games.add_lines(&program.theories[theory].checks, row))?;
    let games = games.list.into_iter().flatten().filter(|game| !game.starts.is_empty());
    Ok(games.map(|game| (game.generator, game.starts)).collect())
}

/// Compares other claims with the engine, on all that is reachable from each row's start. They all
/// have the number 0.
pub(crate) fn check_claimant<C: Claimant<RuleMoves>>(
    program: &Arc<Program>,
    claimant: impl Fn(&RuleMoves) -> C,
    rows: Rows,
    play: Play,
) -> Result<Comparison<RuleMoves>> {
    program.refuse_chance("claims but `claim expected`")?;
    let in_use = Given::default();
    let mut games = Games::new(program, &in_use, play, usize::MAX);
    rows(&mut |row| games.add(row))?;
    games.compare(1, claimant, &[])
}

/// As [`check_theory`] for one row, from no more than its first few starts.
pub(super) fn check_first_starts(
    program: &Arc<Program>,
    theory: usize,
    row: &Given,
    starts: usize,
    play: Play,
) -> Result<Comparison<RuleMoves>> {
    let in_use = Given::default();
    let mut games = Games::new(program, &in_use, play, starts);
    games.add_lines(&program.theories[theory].checks, row)?;
    games.compare_theory(theory)
}

/// The starts to check under one choice of params.
struct Game {
    generator: RuleMoves,
    starts: Vec<Position>,
    seen: HashSet<Position>,
}

struct Games<'a> {
    program: &'a Arc<Program>,
    starts_left: usize,
    play: Play<'a>,
    in_use: &'a Given,
    /// `None` for params that fail a `require`.
    list: Vec<Option<Game>>,
    places: HashMap<Vec<(usize, Value)>, usize>,
}

impl<'a> Games<'a> {
    fn new(
        program: &'a Arc<Program>,
        in_use: &'a Given,
        play: Play<'a>,
        starts_left: usize,
    ) -> Self {
        let (list, places) = (Vec::new(), HashMap::new());
        Self { program, starts_left, play, in_use, list, places }
    }

    fn compare_theory(self, theory: usize) -> Result<Comparison<RuleMoves>> {
        let (claims, pace) = (&self.program.theories[theory].claims, self.play.pace);
        let needs = [(ClaimKind::Distance, Goal::Distance), (ClaimKind::Grundy, Goal::Grundy)];
        let is_claimed = |wanted| claims.iter().any(|&(kind, _)| kind == wanted);
        let extras: Vec<_> =
            needs.into_iter().filter(|&(kind, _)| is_claimed(kind)).map(|(_, goal)| goal).collect();
        let claimant =
            |it: &RuleMoves| RuleClaimant::new(&it.variant.setup, theory, it.budget(), pace);
        if !claims.iter().any(|(kind, _)| kind.is_two_sided()) {
            return self.compare(claims.len(), claimant, &extras);
        }
        let mut all = Comparison::new(claims.len());
        for Game { generator, starts, .. } in self.list.iter().flatten() {
            all.merge(partisan::compare(generator, claimant(generator), starts, self.play)?);
        }
        // Only a solution shows whether play can go round, which values and parts rule out.
        let is_done = |kind| {
            kind == ClaimKind::Value || kind == ClaimKind::Class && self.program.part.is_some()
        };
        if all.counterexample.is_none() && !claims.iter().all(|it| is_done(it.0)) {
            let rest = self.compare(claims.len(), claimant, &extras)?;
            let positions = all.positions.max(rest.positions);
            all.merge(rest);
            all.positions = positions;
        }
        Ok(all)
    }

    fn compare<C: Claimant<RuleMoves>>(
        self,
        claims: usize,
        claimant: impl Fn(&RuleMoves) -> C,
        extras: &[Goal],
    ) -> Result<Comparison<RuleMoves>> {
        let mut all = Comparison::new(claims);
        for Game { generator, starts, .. } in
            self.list.into_iter().flatten().filter(|game| !game.starts.is_empty())
        {
            all.merge(Comparison::of(
                &generator,
                &claimant(&generator),
                &starts,
                extras,
                self.play.method,
                self.play.pace,
            )?);
        }
        Ok(all)
    }

    fn add_lines(&mut self, lines: &[CheckLine], row: &Given) -> Result<()> {
        match lines {
            [] => self.sweep(&[], row, row),
            lines => lines.iter().try_for_each(|line| self.sweep(&line.sweeps, row, row)),
        }
    }

    fn sweep(&mut self, sweeps: &[(Setting, Thunk)], row: &Given, chosen: &Given) -> Result<()> {
        self.play.budget.poll()?;
        let Some(((setting, values), rest)) = sweeps.split_first() else {
            return self.add(&self.in_use.with_all(chosen));
        };
        if row.has(*setting) {
            return self.sweep(rest, row, chosen);
        }
        let so_far = self.in_use.with_all(chosen);
        let setup = Setup::for_sweeps(self.program.clone(), &so_far.params, self.play.budget)?;
        let values = Machine::new(setup, self.play.budget.clone())
            .evaluate(values, &so_far.partial_position(self.program))?;
        let mut chosen = chosen.clone();
        for value in values.as_list().into_iter().flat_map(|list| list.iter()) {
            if self.starts_left == 0 {
                break;
            }
            chosen.set(self.program, *setting, value)?;
            self.sweep(rest, row, &chosen)?;
        }
        Ok(())
    }

    fn add(&mut self, given: &Given) -> Result<()> {
        self.play.budget.spend(1)?;
        let place = match self.places.get(&given.params) {
            Some(&place) => place,
            None => {
                let setup =
                    Setup::if_allowed(self.program.clone(), &given.params, self.play.budget)?;
                let variant = setup
                    .map(|setup| Variant::new(setup, self.play.misere, self.play.symmetric))
                    .transpose()?;
                let generator =
                    variant.map(|variant| RuleMoves::new(variant, self.play.budget.clone()));
                self.list.push(generator.map(|generator| Game {
                    generator,
                    starts: Vec::new(),
                    seen: HashSet::new(),
                }));
                *self.places.entry(given.params.clone()).or_insert(self.list.len() - 1)
            }
        };
        if let Some(game) = &mut self.list[place]
            && let Some(start) =
                game.generator.machine.start_if_allowed(&given.fields, given.player())?
            && game.seen.insert(start.clone())
        {
            game.starts.push(start);
            self.starts_left = self.starts_left.saturating_sub(1);
        }
        Ok(())
    }
}
