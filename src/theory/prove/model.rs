//! A game's rules as sets and relations: where it ends, and where each move leads.

use super::child::Child;
use super::variables::Variables;
use crate::compile::Variant;
use crate::game::{Budget, Result};
use crate::lang::ir::{ClaimKind, EndResult, EndRule, MoveRule, Thunk};
use crate::lang::{Machine, Program, Span};
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::run::{Made, Run, View};
use crate::symbolic::symbol::{Symbol, beyond, varying_length};

/// An argument with up to this many values is tried for each, and else is a variable.
const FEW_CONSTANTS: usize = 64;
const FEW_UNKNOWNS: usize = 8;
const MOST_BRANCHES: usize = 4096;

/// A move rule with some of its arguments chosen. The rest are spare variables.
pub(super) struct Branch<'a> {
    pub rule: &'a MoveRule,
    pub args: Vec<Symbol>,
    pub legal: Bit,
    pub again: Bit,
    pub weight: Int,
    /// The one child, or each part.
    pub children: Vec<Child>,
}

pub(super) struct Model<'a> {
    pub variant: &'a Variant,
    pub vars: Variables,
    pub run: Run<'a>,
    /// Every position within the declared bounds, with sorted lists in order.
    pub universe: Bit,
    /// Those that pass each `require`.
    pub allowed: Bit,
    pub ended: Bit,
    pub end_value: Int,
    /// None is legal where the game has ended.
    pub branches: Vec<Branch<'a>>,
    /// Claims speak of a position with either player to move, so one may move twice running.
    pub is_two_sided: bool,
}

impl<'a> Model<'a> {
    pub fn new(variant: &'a Variant, vars: Variables, budget: &'a Budget) -> Result<Self> {
        let (program, logic) = (variant.program(), vars.logic.clone());
        let machine = Machine::new(variant.setup.clone(), budget.clone());
        let mut run = Run::new(program, machine, &logic, budget);
        (run.player, run.params) = (vars.player().into(), vars.radices.params.clone());
        let is_whole = vars.heaps.is_none();
        run.view = if is_whole { View::Off } else { View::Move };
        let mut universe = logic.all(vars.slots.iter().filter_map(|slot| {
            let (low, high) = slot.declared?;
            Some(slot.now.is_between(&slot.now.number(low), &slot.now.number(high)))
        }));
        universe = universe & logic.all(vars.slots.iter().map(|slot| slot.in_range[0].clone()));
        universe = within_unknown_params(&mut run, program, &vars, universe)?;
        for (_, field) in
            program.fields.iter().zip(&vars.fields).filter(|it| it.0.sorted && is_whole)
        {
            for pair in field.list()?.windows(2) {
                universe = universe & !pair[1].is_less(&pair[0], &logic)?;
            }
        }
        let mut model = Self {
            variant,
            vars,
            run,
            allowed: universe.clone(),
            universe,
            ended: logic.constant(false),
            end_value: Int::constant(&logic, variant.end_value(None)),
            branches: Vec::new(),
            is_two_sided: false,
        };
        for require in program.requires.iter().filter(|it| it.fields_read.is_some() && is_whole) {
            let Self { run, allowed, vars, .. } = &mut model;
            *allowed = passing(run, allowed, &vars.fields, &require.condition)?;
        }
        // Moves are looked at only once an end rule asks whether there are any, or none holds.
        let early = program.ends.iter().take_while(|rule| !rule.reads_stuck).count();
        program.ends[..early].iter().try_for_each(|rule| model.add_end(rule))?;
        let open = model.open();
        for rule in &program.moves {
            let added = model.add_moves(rule, &open, &mut Vec::new());
            added.map_err(|error| error.at(program.sources.locate(rule.span)))?;
        }
        let movable = model.branches.iter().map(|branch| branch.legal.for_some(&model.vars.spares));
        model.run.stuck = !logic.any(movable);
        program.ends[early..].iter().try_for_each(|rule| model.add_end(rule))?;
        let open = model.open();
        for branch in model.branches.iter_mut().filter(|_| early < program.ends.len()) {
            branch.legal = &branch.legal & &open;
            branch.children.iter_mut().for_each(|child| child.restrict(&open));
        }
        model.ended = &model.ended | &model.run.stuck;
        Ok(model)
    }

    /// Collects a theory's claims. One about a class becomes one about the mover's win.
    pub fn run_theory(&mut self, theory: usize, scope: &Bit) -> Result<()> {
        let source = &self.variant.program().theories[theory];
        let kind = |made: &Made| source.claims[made.number].0;
        self.is_two_sided = source.claims.iter().any(|it| it.0.is_two_sided());
        let player = self.vars.player();
        // What is claimed with the other player to move holds for this one too.
        for is_swapped in [true, false].into_iter().filter(|it| self.is_two_sided || !it) {
            self.run.claims.retain(|made| kind(made).is_two_sided());
            let seen = if is_swapped { player.number(1).minus(&player) } else { player.clone() };
            self.run.player = seen.into();
            self.run.begin(scope, &self.vars.fields, &[], source.body.locals);
            self.run.body(&source.body)?;
        }
        for made in self.run.claims.iter_mut().filter(|made| kind(made) == ClaimKind::Class) {
            let [letter] = &made.values[0].list()?[..] else { return Err(beyond("this class")) };
            let letter = letter.int(&self.vars.logic)?;
            let [left, right, next, previous] =
                b"LRNP".map(|code| letter.equals(&letter.number(code)));
            let is_class = &left | &right | &next | previous;
            self.run.faults.push((source.claims[made.number].1, &made.at & !is_class));
            made.values[0] = (next | player.is_true().choose(&right, &left)).into();
        }
        match self.run.params.noted.as_ref().is_some_and(|noted| !noted.borrow().is_empty()) {
            true => Err(beyond("these divisors")),
            false => Ok(()),
        }
    }

    fn open(&self) -> Bit {
        &self.universe & !&self.ended
    }

    fn add_end(&mut self, rule: &EndRule) -> Result<()> {
        let (open, logic, fields) = (self.open(), &self.vars.logic, &self.vars.fields);
        if !open.is_possible()? {
            return Ok(());
        }
        let ends = &open & self.run.thunk(&open, fields, &rule.condition)?.truth(logic)?;
        if !ends.is_possible()? {
            return Ok(());
        }
        let worth = |ruled| Int::constant(logic, self.variant.end_value(Some(ruled)));
        let value = match &rule.result {
            EndResult::Win => worth(1),
            EndResult::Lose => worth(-1),
            EndResult::Draw | EndResult::End => worth(0),
            EndResult::Score(points) => self.run.thunk(&ends, fields, points)?.int(logic)?,
            EndResult::Winner(thunk) => {
                let who = self.run.thunk(&ends, fields, thunk)?.int(logic)?;
                let is_nobody = !who.is_between(&who.number(0), &who.number(1));
                self.run.faults.push((thunk.expr.span, &ends & is_nobody));
                Int::choose(&who.equals(&self.vars.player()), &worth(1), &worth(-1))
            }
        };
        self.end_value = Int::choose(&ends, &value, &self.end_value);
        self.ended = &self.ended | ends;
        Ok(())
    }

    /// Adds the moves that start with these arguments, which are in range `at` some positions.
    fn add_moves(&mut self, rule: &'a MoveRule, at: &Bit, args: &mut Vec<Symbol>) -> Result<()> {
        if !at.is_possible()? {
            return Ok(());
        }
        self.run.begin(at, &self.vars.fields, args, rule.body.locals);
        let Some((_, options)) = rule.args.get(args.len()) else {
            return self.add_move(rule, at, args);
        };
        let options = self.run.value(options)?;
        let few = if options.known().is_some() { FEW_CONSTANTS } else { FEW_UNKNOWNS };
        let choices = match options.range(&self.vars.logic) {
            Some(range) if self.run.is_longer(&range, few)? => {
                let filled = at & range.reaches(&range.first);
                let (any, is_in_range) =
                    self.vars.spare(Some(args.len()), [&range.first, &range.limit], &filled)?;
                let (known, is_there) = (self.branches.len(), is_in_range & range.contains(&any));
                self.add_choices(rule, at, args, vec![(is_there, any.clone().into())])?;
                let Some(better) = self.through_result(&any, known)? else { return Ok(()) };
                self.branches.truncate(known);
                vec![(range.contains(&better), better.into())]
            }
            // A second heap, or one without its place, would be taken for the one in view.
            _ if let Symbol::Heaps(heaps) = &options
                && heaps.item.places() == 1
                && args.iter().all(|arg| arg.places() == 0) =>
            {
                vec![(at.clone(), heaps.item.clone())]
            }
            _ => self.run.items(&options)?,
        };
        self.add_choices(rule, at, args, choices)
    }

    /// An argument in terms of what it leaves, as in `pile - left`, given the branches from `first`
    /// on that it makes. Automata then need no adder for a child, and two adders at once are slow.
    fn through_result(&self, argument: &Int, first: usize) -> Result<Option<Int>> {
        let branches = &self.branches[first..];
        let is_unknown = |arg: &&Symbol| arg.known().is_none();
        let Some(branch) =
            branches.first().filter(|it| it.args.iter().filter(is_unknown).count() > 1)
        else {
            return Ok(None);
        };
        let (Ok(argument), Some(child)) = (argument.pieces(), branch.children.first()) else {
            return Ok(None);
        };
        let legal = self.vars.logic.any(branches.iter().map(|it| it.legal.clone()));
        for result in child.cases(&self.vars).into_iter().flat_map(|(_, it)| it.unwrap_or_default())
        {
            if let Some(inverse) = result.pieces()?.solved_for(argument)
                && !legal.meets(&result.is_negative())?
            {
                return Ok(Some(inverse.into()));
            }
        }
        Ok(None)
    }

    fn add_choices(
        &mut self,
        rule: &'a MoveRule,
        at: &Bit,
        args: &mut Vec<Symbol>,
        choices: Vec<(Bit, Symbol)>,
    ) -> Result<()> {
        for (is_there, arg) in choices {
            args.push(arg);
            self.add_moves(rule, &(at & is_there), args)?;
            args.pop();
        }
        Ok(())
    }

    fn add_move(&mut self, rule: &'a MoveRule, at: &Bit, args: &[Symbol]) -> Result<()> {
        let tried = rule.guard.as_ref().map_or(Ok(at.clone()), |it| self.run.truth(it))? & at;
        self.run.begin(&tried, &self.vars.fields, args, rule.body.locals);
        let Some(fields) = self.run.body(&rule.body)? else { return Ok(()) };
        let (program, effects) = (self.variant.program(), &self.run.effects);
        let legal = tried & !&effects.skipped;
        let again = &effects.again | self.vars.logic.constant(program.puzzle);
        let whole = match self.vars.heaps {
            Some(list) => each_heap(&fields, list, &legal)?,
            None => vec![(legal.clone(), fields)],
        };
        let emitted = if rule.has_part { &effects.parts[..] } else { &whole };
        let children = emitted.iter().map(|(is_made, fields)| {
            Child::new(program, &self.vars, is_made & &legal, fields, &again)
        });
        let (children, weight) = (children.collect::<Result<_>>()?, effects.weight.clone());
        self.branches.push(Branch { rule, args: args.to_vec(), legal, again, weight, children });
        if self.branches.len() > MOST_BRANCHES { Err(beyond("so many moves")) } else { Ok(()) }
    }

    /// Each child of each move, with the place of the move's rule.
    pub fn children(&self) -> impl Iterator<Item = (Span, &Child)> {
        let branches = self.branches.iter();
        branches.flat_map(|branch| branch.children.iter().map(|child| (branch.rule.span, child)))
    }
}

/// The part of a set that passes a `require`. Where that cannot be run, it is not passed.
fn passing(run: &mut Run, set: &Bit, fields: &[Symbol], condition: &Thunk) -> Result<Bit> {
    let holds = run.thunk(set, fields, condition)?.truth(set.logic())?;
    Ok(set & holds & !set.logic().any(run.faults.drain(..).map(|it| it.1)))
}

/// The part of a set in which unknown params pass each `require`, and fields keep any bounds that
/// depend on them.
fn within_unknown_params(
    run: &mut Run,
    program: &Program,
    vars: &Variables,
    set: Bit,
) -> Result<Bit> {
    let Some(mut allowed) = run.params.allowed.clone() else { return Ok(set) };
    for require in program.requires.iter().filter(|it| it.fields_read.is_none()) {
        if run.varies(&require.condition.expr) {
            allowed = passing(run, &allowed, &[], &require.condition)?;
            run.params.allowed = Some(allowed.clone());
        }
    }
    let mut set = set & &allowed;
    for slot in vars.slots.iter().filter(|slot| slot.declared.is_none()) {
        if let Some((low, high)) = slot.field.and_then(|it| program.fields[it].bounds.as_ref()) {
            let mut end = |end| run.thunk(&allowed, &[], end)?.int(&vars.logic);
            let (low, high) = (end(low)?, end(high)?);
            if allowed.meets(&low.is_negative())? {
                return Err(beyond("a negative bound beside an unknown one"));
            }
            set = set & slot.now.is_between(&low, &high);
        }
    }
    Ok(set)
}

/// The heap in view and each that a move has added, as positions with a list of one.
fn each_heap(fields: &[Symbol], list: usize, legal: &Bit) -> Result<Vec<(Bit, Vec<Symbol>)>> {
    let Symbol::Heaps(heaps) = &fields[list] else { return Err(varying_length()) };
    let alone = |(is_there, heap): (Bit, Symbol)| {
        let mut fields = fields.to_vec();
        fields[list] = vec![heap].into();
        (is_there, fields)
    };
    Ok([(legal.clone(), heaps.item.clone())]
        .into_iter()
        .chain(heaps.added.clone())
        .map(alone)
        .collect())
}
