//! The interpreter's face.

use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::HashMap;

use super::console::Silence;
use super::view::Sketch;
use super::{Contest, Run, Setup, Workspace};
use crate::game::{Budget, Error, ErrorKind, Player, Result};
use crate::lang::ir::visit::Mentions;
use crate::lang::ir::{Body, Clicks, Expr, Thunk};
use crate::lang::value::Stopped;
use crate::lang::{Claimed, List, Move, Played, Position, Sort, Value};

/// Runs one game's rules, on one thread. It stays usable after an error.
pub(crate) struct Machine {
    setup: Arc<Setup>,
    budget: Budget,
    workspace: Workspace,
}

impl Machine {
    pub fn new(setup: Arc<Setup>, budget: Budget) -> Self {
        Self { setup, budget, workspace: Workspace::default() }
    }

    pub fn setup(&self) -> &Arc<Setup> {
        &self.setup
    }

    /// Every step so far. Each move tried, and each call for an ending or for claims, is one.
    pub fn steps_run(&self) -> u64 {
        self.workspace.tally.steps
    }

    /// Does some work, or gives `None` soon after it has taken so many steps.
    pub fn within<T>(
        &mut self,
        steps: Option<u64>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.workspace.tally.pause_at = steps.map(|steps| self.steps_run() + steps);
        let result = work(self);
        self.workspace.tally.pause_at = None;
        self.workspace.unless(Stopped::Paused, result)
    }

    /// Whether the latest call failed by passing the limit on loop steps.
    pub fn ran_out_of_steps(&self) -> bool {
        self.workspace.tally.stopped == Some(Stopped::OutOfSteps)
    }

    /// The start position, with the `given` fields in place of their defaults. Without a `player`,
    /// the rules say who is to move.
    pub fn start(
        &mut self,
        given: &[(usize, Value)],
        player: impl Into<Option<Player>>,
    ) -> Result<Position> {
        let player = if self.setup.program.has_player { player.into() } else { None };
        let origin = Position::new(Vec::new(), player.unwrap_or_default());
        self.at(&origin, |run| run.start(given, player.is_some()))
    }

    /// The same, but `None` if a `require` refuses it.
    pub fn start_if_allowed(
        &mut self,
        given: &[(usize, Value)],
        player: impl Into<Option<Player>>,
    ) -> Result<Option<Position>> {
        let start = self.start(given, player);
        self.workspace.unless(Stopped::Refused, start)
    }

    /// What the first end rule that holds gives the mover: -1, 0 or 1, a score, or 0 for `end`.
    pub fn ending(&mut self, position: &Position) -> Result<Option<i64>> {
        self.at(position, |run| run.ending())
    }

    /// Each legal move in move order, whatever the end rules say. Equal moves are not merged.
    pub fn moves(
        &mut self,
        position: &Position,
        visit: &mut dyn FnMut(Move, Played) -> ControlFlow<()>,
    ) -> Result<()> {
        self.moves_near_ends(position, usize::MAX, visit)
    }

    /// Those of the moves whose arguments lie within `reach` of an end of their ranges.
    pub fn moves_near_ends(
        &mut self,
        position: &Position,
        reach: usize,
        visit: &mut dyn FnMut(Move, Played) -> ControlFlow<()>,
    ) -> Result<()> {
        self.at(position, |run| {
            run.reach = reach;
            let rules = &run.program.moves;
            let mut named: Option<(usize, Arc<str>)> = None;
            run.each_move(&mut |rule, args, played| {
                named.take_if(|(last, _)| *last != rule);
                let (_, name) =
                    named.get_or_insert_with(|| (rule, rules[rule].name.as_str().into()));
                visit(rules[rule].label(name.clone(), args), played)
            })
        })
    }

    /// As [`Self::moves`], without their text.
    pub fn children(
        &mut self,
        position: &Position,
        visit: &mut dyn FnMut(Played) -> ControlFlow<()>,
    ) -> Result<()> {
        self.at(position, |run| run.each_move(&mut |_, _, played| visit(played)))
    }

    /// Every distinct result of a move; none if it is not legal.
    pub fn play(&mut self, position: &Position, chosen: &Move) -> Result<Vec<Played>> {
        self.at(position, |run| run.play(chosen))
    }

    /// A key by which legal moves sort into move order.
    pub fn rank(&mut self, position: &Position, chosen: &Move) -> Result<Vec<Value>> {
        self.at(position, |run| run.rank(chosen))
    }

    /// The value of an expression that reads no variable, unless that fails.
    pub fn closed_value(&mut self, expr: &Expr) -> Option<Value> {
        let is_closed = Mentions::of(&self.setup.program, expr).is_closed();
        let thunk = is_closed.then(|| Thunk { expr: expr.clone(), locals: 0 })?;
        self.evaluate(&thunk, &Position::default()).ok()
    }

    /// A move that has two different results here, if there is one.
    pub fn ambiguous_move(&mut self, position: &Position) -> Result<Option<Move>> {
        self.at(position, |run| {
            let (rules, mut results) = (&run.program.moves, HashMap::new());
            if run.ending()?.is_some() {
                return Ok(None);
            }
            for (index, rule) in rules.iter().enumerate() {
                if rules.iter().filter(|other| other.is_namesake_of(rule)).count() < 2 {
                    continue;
                }
                let mut found = None;
                _ = run.each_move_of(index, &mut |_, args, played| {
                    let result = (played.position, played.edge);
                    let known = results.insert((&rule.name, args.to_vec()), result.clone());
                    if known.is_none_or(|known| known == result) {
                        return ControlFlow::Continue(());
                    }
                    found = Some(rule.label(rule.name.as_str().into(), args));
                    ControlFlow::Break(())
                })?;
                if found.is_some() {
                    return Ok(found);
                }
            }
            Ok(None)
        })
    }

    pub fn image(&mut self, symmetry: usize, position: &Position) -> Result<Position> {
        self.at(position, |run| {
            let symmetry = &run.program.symmetries[symmetry];
            let mut image = || {
                run.meter.tick()?;
                run.body(&symmetry.body)?;
                let mut fields: Vec<Value> = run.vars.fields.drain(..).collect();
                run.settle_changed(&mut fields, symmetry.span)?;
                Ok(Position::new(fields, position.player))
            };
            image().map_err(|error: Error| error.note(format!("in the symmetry {}", symmetry.name)))
        })
    }

    /// 0 in a game without a `stage`.
    pub fn stage(&mut self, position: &Position) -> Result<i64> {
        self.at(position, |run| {
            run.program.stage.as_ref().map_or(Ok(0), |s| run.integer(s, "stage"))
        })
    }

    /// What the `show` block prints, if there is one.
    pub fn show(&mut self, position: &Position, to_move: Player) -> Result<Option<String>> {
        let Some(show) = &self.setup.program.show else { return Ok(None) };
        let mut shown = String::new();
        let result = self.workspace.run(&self.setup, &self.budget, position, &mut shown, |run| {
            run.player = to_move;
            run.body(show)
        });
        result.map(|()| Some(shown)).map_err(|error| self.note_position(error, position))
    }

    /// The arguments of each call that the `view` block makes, if there is one.
    pub fn view(
        &mut self,
        position: &Position,
        to_move: Player,
        gains: [i128; 2],
    ) -> Result<Option<Vec<Vec<Value>>>> {
        let (program, gains) =
            (self.setup.program.clone(), List::from_values(gains.map(Value::from).into()));
        program
            .view
            .as_ref()
            .map(|body| self.sketch(body, position, to_move, &[gains.into()]))
            .transpose()
    }

    /// Each list of names that a `clicks` line gives for a move.
    pub fn clicks(
        &mut self,
        position: &Position,
        to_move: Player,
        label: &Move,
    ) -> Result<Vec<Value>> {
        let (program, mut lists) = (self.setup.program.clone(), Vec::new());
        let args: Vec<_> = label.args.iter().map(|arg| arg.held().clone()).collect();
        // Rules of one name may take arguments of other sorts.
        let suits = |(sort, arg): (&Sort, &Value)| {
            arg.held().has_type(&sort.erased()) && sort.show(arg.held()) == *arg
        };
        for Clicks { name, sorts, body } in &program.clicks {
            if **name == *label.name
                && sorts.len() == args.len()
                && sorts.iter().zip(&label.args).all(suits)
            {
                lists.extend(self.sketch(body, position, to_move, &args)?.concat());
            }
        }
        Ok(lists)
    }

    fn sketch(
        &mut self,
        body: &Body,
        position: &Position,
        to_move: Player,
        args: &[Value],
    ) -> Result<Vec<Vec<Value>>> {
        let mut sketch = Sketch::default();
        let result = self.workspace.run(&self.setup, &self.budget, position, &mut sketch, |run| {
            run.player = to_move;
            run.in_frame(body.locals, |run| {
                run.vars.stack[run.vars.base..][..args.len()].clone_from_slice(args);
                run.block(&body.stmts).map(drop)
            })
        });
        result.map(|()| sketch.0).map_err(|error| self.note_position(error, position))
    }

    /// The claims that a theory makes here, each with its index in `Theory::claims`.
    pub fn claims(&mut self, theory: usize, position: &Position) -> Result<Vec<(usize, Claimed)>> {
        self.at(position, |run| {
            let theory = &run.program.theories[theory];
            run.meter.tick()?;
            run.body(&theory.body)?;
            for (index, claimed) in &run.claims {
                run.check_claim(theory.claims[*index], claimed)?;
            }
            Ok(std::mem::take(&mut run.claims))
        })
    }

    /// Any field that the expression does not read may hold a placeholder.
    pub fn evaluate(&mut self, thunk: &Thunk, position: &Position) -> Result<Value> {
        self.workspace
            .run(&self.setup, &self.budget, position, &mut Silence, |run| run.thunk(thunk))
    }

    pub fn constant(&mut self, index: usize) -> Result<Value> {
        self.at(&Position::default(), |run| run.constant(index))
    }

    /// Runs the `judge` block. The caller flushes its output.
    pub fn judge(&mut self, contest: &mut Contest) -> Result<()> {
        let Some(judge) = &self.setup.program.judge else {
            return Err(Error::new(ErrorKind::Input, "this game has no `judge:` block"));
        };
        self.workspace.run(&self.setup, &self.budget, &Position::default(), contest, |run| {
            // Shared variables count on the judge's frame being the first.
            run.vars.stack.clear();
            run.is_unlimited = true;
            run.meter.allow(u64::MAX);
            run.body(judge)
        })
    }

    /// Evaluates an expression whose first locals are `args`.
    pub(in crate::lang) fn apply(&mut self, thunk: &Thunk, args: &[Value]) -> Result<Value> {
        self.at(&Position::default(), |run| {
            run.vars.stack.extend_from_slice(args);
            run.vars.stack.resize_with(thunk.locals, Value::default);
            run.meter.tick()?;
            run.value(&thunk.expr)
        })
    }

    #[inline]
    fn at<T>(
        &mut self,
        position: &Position,
        work: impl FnOnce(&mut Run) -> Result<T>,
    ) -> Result<T> {
        let result = self.workspace.run(&self.setup, &self.budget, position, &mut Silence, work);
        result.map_err(|error| self.note_position(error, position))
    }

    #[cold]
    fn note_position(&self, error: Error, position: &Position) -> Error {
        if position.fields.is_empty() {
            return error;
        }
        error.note(format!("at the position {}", self.setup.program.describe(position)))
    }
}
