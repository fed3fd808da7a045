//! Canonical forms of a rule file's positions, and the outcomes and moves that follow from them.

use std::ops::ControlFlow;

use hashbrown::{HashMap, HashSet};

use super::{Answered, MoveGenerator, RuleMoves, StepOf, Values, sums};
use crate::compile::{Guess, Packed, Sides, Variant};
use crate::game::{Assumed, Budget, Error, ErrorKind, Goal, Player, Result, Worth};
use crate::lang::{List, Position, Value};
use crate::partisan::{Form, Forms, HeldForm, StoredForm, ValueSolver};

/// Knows the forms of some positions without solving them.
pub(crate) trait SavedForms: Send {
    fn form(&mut self, position: &Position, forms: &mut Forms) -> Result<Option<Form>>;

    /// The same for another arena.
    fn afresh(self: Box<Self>) -> Box<dyn SavedForms>;
}

/// Finds canonical forms, and keeps them from one question to the next.
pub(crate) struct Valuer {
    forms: Forms,
    pub saved: Option<Box<dyn SavedForms>>,
    /// Adds up the forms of independent components, where a position has those.
    pub components: Option<Box<dyn SavedForms>>,
    /// Some form has been solved for since this was cleared, so not all came from `saved`.
    pub has_solved: bool,
    generator: RuleMoves,
    guess: Guess,
    opened: Option<(Packed, ValueSolver<Sides>)>,
    /// It has given a form since [`take_assumed`](Self::take_assumed) was last called.
    was_asked: bool,
    /// Starts near which the symmetries and the regions have been tested.
    tested: usize,
}

/// Fails unless positions of this game have canonical forms.
pub(crate) fn allow_values(variant: &Variant) -> Result<()> {
    let program = variant.program();
    let misere = variant.misere.then_some("under --misere the last mover loses");
    let refusal =
        |why| Error::new(ErrorKind::Unsupported, format!("this game has no canonical form: {why}"));
    if let Some(why) = program.why_not_normal_play().or(misere) {
        let help =
            "values are for games in which the players take turns, and whoever cannot move loses";
        return Err(refusal(why).help(help));
    } else if !program.has_player && !program.impartial {
        // A turn that is kept in a field, or fields that change sides, would pass for a nimber.
        return Err(refusal("its rules neither read `player` nor are declared `impartial`")
            .note("if the players differ, let the moves read `player`, as in `if stalk[i] == player`, and keep no turn, `mine` or `theirs` in a field")
            .help("if both always have the same moves, and no field is relative to the mover, add the line `impartial`"));
    }
    Ok(())
}

/// A board of the same shape, with one value in every cell.
fn filled(board: &Value, cell: i128) -> Value {
    board.as_list().map_or(cell.into(), |list| {
        List::from_values(list.iter().map(|it| filled(&it, cell)).collect()).into()
    })
}

impl Valuer {
    pub fn new(variant: &Variant, budget: &Budget) -> Self {
        let symmetric = variant.symmetric && !variant.program().symmetries_take_sides;
        let variant = Variant { symmetric, ..variant.clone() };
        Self {
            forms: Forms::new(budget.clone()),
            saved: None,
            components: None,
            has_solved: false,
            guess: Guess::new(&variant),
            generator: RuleMoves::new(variant, budget.clone()),
            opened: None,
            was_asked: false,
            tested: 0,
        }
    }

    /// One that solves every position as it stands, as a table holds it.
    pub fn without_regions(mut self) -> Self {
        self.generator.variant.cuts_regions = false;
        self
    }

    /// Adds what the forms that it has given since the last call assume.
    pub fn take_assumed(&mut self, assumed: &mut Assumed) {
        if !std::mem::take(&mut self.was_asked) {
            return;
        }
        let variant = &self.generator.variant;
        variant.assumed_symmetries().for_each(|name| assumed.add(name));
        let has_regions = self.opened.as_ref().is_some_and(|(_, solver)| solver.game.has_regions());
        if has_regions && variant.program().regions.as_ref().is_some_and(|it| it.is_assumed) {
            assumed.add("regions");
        }
    }

    pub fn form(&mut self, position: &Position) -> Result<HeldForm<'_>> {
        let terms = self.terms(position.components())?;
        HeldForm::new(&mut self.forms, |forms| forms.sum(&terms))
    }

    /// Lists a position's form as [`Forms::store`] does, for another arena to take over.
    pub fn store(
        &mut self,
        position: &Position,
        list: &mut Vec<StoredForm>,
        places: &mut HashMap<Form, u32>,
    ) -> Result<u32> {
        let form = self.value(position)?;
        self.forms.store(form, list, places)
    }

    pub fn nimber(&mut self, grundy: u64) -> Result<HeldForm<'_>> {
        HeldForm::new(&mut self.forms, |forms| forms.nimber(grundy))
    }

    /// The form that a text in the notation stands for.
    pub fn read(&mut self, text: &str) -> Result<HeldForm<'_>> {
        HeldForm::new(&mut self.forms, |forms| crate::partisan::parse_value(forms, text))
    }

    /// Whether nothing else can value this position.
    pub fn is_needed_for(&self, position: &Position) -> bool {
        let program = self.generator.variant.program();
        program.has_player && (position.parts.is_some() || program.part.is_some())
    }

    fn value(&mut self, position: &Position) -> Result<Form> {
        let terms = self.terms(position.components())?;
        self.forms.sum(&terms)
    }

    /// The form of each of these positions, none of which is a sum.
    pub(super) fn terms(&mut self, positions: &[Position]) -> Result<Vec<Form>> {
        allow_values(&self.generator.variant)?;
        self.was_asked = true;
        loop {
            let error = match self.try_terms(positions) {
                Err(error) => error,
                found => return found,
            };
            if !self.widen_after(&error) {
                return Err(error.during(|| "it was finding canonical forms".into()));
            }
        }
    }

    /// Forgets what is solved. Says whether the error calls for wider keys, which it then will have.
    pub(super) fn widen_after(&mut self, error: &Error) -> bool {
        (self.opened, self.tested) = (None, 0);
        let escaped = error.subject::<Position>();
        escaped
            .inspect(|it| self.guess.widen(&self.generator.variant, it, self.generator.budget()))
            .is_some()
    }

    /// One whose keys go to no table.
    pub(super) fn with_alphabet(mut self) -> Self {
        self.guess = self.guess.with_alphabet(&self.generator.variant);
        self
    }

    /// The key of the first of these positions, once the claims in the rules have been tested near it.
    pub(super) fn admit(
        &mut self,
        positions: &[Position],
    ) -> Result<(u128, &mut ValueSolver<Sides>, &mut Forms)> {
        if self.opened.is_none() {
            self.opened = Some(self.open(positions)?);
        }
        let (packed, solver) = self.opened.as_mut().expect("it has been opened");
        let key = solver.game.key(&positions[0])?;
        // A sweep starts small, where there is little to see, so later starts are tested too.
        if solver.is_new(key) && {
            self.tested += 1;
            self.tested.is_power_of_two()
        } {
            if self.generator.variant.symmetric && self.tested == 1 {
                packed.test_symmetries_near(&positions[0])?;
            }
            let regions = self.generator.variant.program().regions.as_ref();
            if solver.game.has_regions() && regions.is_some_and(|it| it.is_assumed) {
                solver.game.test_regions_near(key)?;
            }
        }
        Ok((key, solver, &mut self.forms))
    }

    /// Fails if a symmetry that has been used is false.
    pub(super) fn confirm(&mut self) -> Result<()> {
        self.was_asked = true;
        self.opened.iter().try_for_each(|(packed, _)| packed.test_symmetries_used())
    }

    fn try_terms(&mut self, positions: &[Position]) -> Result<Vec<Form>> {
        let mut terms = Vec::new();
        for (index, position) in positions.iter().enumerate() {
            self.generator.budget().poll()?;
            let saved = self.saved.as_mut().map(|saved| saved.form(position, &mut self.forms));
            if let Some(form) = saved.transpose()?.flatten() {
                terms.push(form);
                continue;
            }
            self.has_solved = true;
            let added = self.components.as_mut().map(|it| it.form(position, &mut self.forms));
            if let Some(form) = added.transpose()?.flatten() {
                terms.push(form);
                continue;
            }
            let (key, solver, forms) = self.admit(&positions[index..])?;
            terms.push(solver.value(forms, key)?);
        }
        self.confirm()?;
        Ok(terms)
    }

    fn open(&mut self, starts: &[Position]) -> Result<(Packed, ValueSolver<Sides>)> {
        let RuleMoves { variant, machine, .. } = &mut self.generator;
        starts.iter().for_each(|start| self.guess.include(variant, start));
        let mut regions = None;
        let program = variant.setup.program.clone();
        let declared = program.regions.as_ref().filter(|_| variant.cuts_regions);
        if let Some(declared) = declared {
            let mut integer = |thunk| machine.evaluate(thunk, &starts[0]).map(|it| it.as_i64());
            let is_diagonal = declared.diagonal.as_ref().map(&mut integer).transpose()?;
            if let Some(wall) = integer(&declared.wall)? {
                let mut walled = starts[0].clone();
                walled.fields[declared.field] = filled(&walled.fields[declared.field], wall.into());
                self.guess.include(variant, &walled);
                regions = Some((wall.into(), is_diagonal.is_some_and(|it| it != Some(0))));
            }
        }
        let packed = Packed::new(&self.generator.variant, &self.guess, self.generator.budget())?;
        let (sides, variant) = (Sides::new(&packed, regions), &mut self.generator.variant);
        if let Some((declared, cut)) = declared.zip(regions).filter(|_| sides.has_regions()) {
            if !declared.is_assumed
                && let Err(why) = sides.prove_regions(declared.field, cut)?
            {
                (variant.premises.warn)(format!(
                    "`regions` is not used, since it could not be proved: {why}; to rely on it, \
                     write `assume regions`, or pass --assume"
                ));
                variant.cuts_regions = false;
                return self.open(starts);
            }
            // A region is moved between one image and the next, so no test follows it all the way.
            if !packed.trusts_symmetries()? {
                variant.symmetric = false;
                return self.open(starts);
            }
        }
        Ok((packed, ValueSolver::new(sides)))
    }

    /// Every position that has been solved, with the first player to move, and the forms.
    pub(super) fn take_solved(self) -> (impl Iterator<Item = (Position, Form)>, Forms) {
        let solved = self.opened.into_iter().flat_map(|(_, ValueSolver { game, solved, .. })| {
            solved.into_iter().map(move |(key, form)| (game.position(key), form))
        });
        (solved, self.forms)
    }

    fn outcome(&mut self, form: Form, mover: Player) -> Result<Worth> {
        Ok(Worth::plain(if self.forms.is_won_by(form, mover)? { 1 } else { -1 }))
    }

    /// Sentences for `--explain`.
    pub fn explain(&self) -> Vec<String> {
        let Some((packed, solver)) = &self.opened else { return Vec::new() };
        let (positions, forms) = (solver.solved.len(), self.forms.count());
        let mut lines = packed.explain();
        lines.push(format!("Both players' moves were followed from {positions} positions, which took {forms} canonical forms."));
        if self.generator.variant.cuts_regions {
            lines.push(match solver.game.has_regions() {
                true => "Each board was cut into regions.",
                false => "The board was not cut into regions: it changes shape, has over 128 cells, or cannot hold a wall.",
            }.into());
        }
        lines
    }

    /// The first winning move by `prefer`, then move order. It works in one component at a time,
    /// since each move of a long sum is long to write out.
    fn winning_move(&mut self, position: &Position) -> Result<Option<StepOf<RuleMoves>>> {
        let (components, mut seen) = (position.components(), HashSet::new());
        let (mut terms, mut rests) = (self.terms(components)?, HashMap::new());
        let (total, mut best) = (self.forms.sum(&terms)?, None::<(usize, StepOf<RuleMoves>)>);
        let mut lister = self.generator.with_budget(self.generator.budget().clone());
        let has_prefer = lister.traits().has_prefer;
        for (index, component) in components.iter().enumerate().filter(|(_, it)| seen.insert(*it)) {
            // To take a hot game from the total would cost more than to add up the others.
            let own = std::mem::replace(&mut terms[index], Forms::ZERO);
            let rest = match rests.get(&own) {
                Some(&rest) => rest,
                None if self.forms.adds_quickly(own) => self.forms.subtract(total, own)?,
                None => self.forms.sum(&terms)?,
            };
            terms[index] = own;
            rests.insert(own, rest);
            let mut failure = Ok(());
            lister.moves(component, &mut |step| {
                if best.as_ref().is_none_or(|(_, best)| step.prefer > best.prefer) {
                    let left =
                        self.value(&step.child).and_then(|child| self.forms.add(rest, child));
                    match left.and_then(|left| self.forms.is_won_by(left, position.player.other()))
                    {
                        Ok(true) => {}
                        Ok(false) => best = Some((index, step)),
                        Err(error) => failure = Err(error),
                    }
                }
                let goes_on = failure.is_ok() && (has_prefer || best.is_none());
                if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            failure?;
            if best.is_some() && !has_prefer {
                break;
            }
        }
        let Some((index, step)) = best else { return Ok(None) };
        // Refuses a text that names two different moves.
        lister.play(&components[index], &step.label)?;
        Ok(Some(if position.parts.is_some() {
            sums::in_sum(components, index, step)
        } else {
            step
        }))
    }
}

impl Values<RuleMoves> for Valuer {
    fn worth(&mut self, position: &Position, goal: Goal) -> Answered<Worth> {
        let form = self.value(position)?;
        match (goal, self.forms.as_nimber(form).filter(|_| !self.generator.traits().is_partisan)) {
            (Goal::Outcome, _) => Ok(self.outcome(form, position.player)?),
            (Goal::Grundy, Some(grundy)) => Ok(Worth::plain(grundy as i64)),
            _ => Err(Error::new(
                ErrorKind::Unsupported,
                "a sum of partisan games has a value and an outcome, but no distance",
            )
            .into()),
        }
    }

    /// A position has a form only if play from it ends.
    fn play_ends(&mut self, _: &mut RuleMoves, _: &Position) -> Answered<bool> {
        Ok(true)
    }

    fn known_move(
        &mut self,
        _: &mut RuleMoves,
        position: &Position,
    ) -> Answered<Option<StepOf<RuleMoves>>> {
        Ok(self.winning_move(position)?)
    }
}
