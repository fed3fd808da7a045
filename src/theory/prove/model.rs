//! A game's rules as sets and relations: where it ends, and where each move leads.

use super::integer::Int;
use super::logic::Bit;
use super::run::Run;
use super::symbol::{Symbol, beyond};
use super::variables::Variables;
use crate::compile::Variant;
use crate::game::{Budget, Result};
use crate::lang::ir::{EndResult, EndRule, MoveRule};
use crate::lang::{Machine, Span};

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

pub(super) struct Child {
    /// The positions and arguments that make it.
    pub made: Bit,
    /// Those, with what it then is. There is nothing for one that the variables cannot hold.
    pub link: Bit,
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
}

impl<'a> Model<'a> {
    pub fn new(variant: &'a Variant, vars: Variables, budget: &'a Budget) -> Result<Self> {
        let (program, logic) = (variant.program(), vars.logic.clone());
        let machine = Machine::new(variant.setup.clone(), budget.clone());
        let mut run = Run::new(program, machine, &logic, budget);
        run.player = vars.player().into();
        let mut universe = logic.all(vars.slots.iter().filter_map(|slot| {
            let (low, high) = slot.declared?;
            Some(slot.now.is_between(&slot.now.number(low), &slot.now.number(high)))
        }));
        for (_, field) in program.fields.iter().zip(&vars.fields).filter(|(of, _)| of.sorted) {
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
        };
        for require in program.requires.iter().filter(|require| require.fields_read.is_some()) {
            let holds = model.run.thunk(&model.allowed, &model.vars.fields, &require.condition)?;
            model.allowed = &model.allowed & holds.truth(&logic)?;
            // A start at which a `require` cannot be run is no start.
            model.allowed = &model.allowed & !logic.any(model.run.faults.drain(..).map(|it| it.1));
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
            for child in &mut branch.children {
                (child.made, child.link) = (&child.made & &open, &child.link & &open);
            }
        }
        model.ended = &model.ended | &model.run.stuck;
        Ok(model)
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
                let any =
                    self.vars.spare(Some(args.len()), [&range.first, &range.limit], &filled)?;
                vec![(range.contains(&any), any.into())]
            }
            _ => self.run.items(&options)?,
        };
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
        let whole = [(legal.clone(), fields)];
        let emitted = if rule.has_part { &effects.parts[..] } else { &whole };
        let children = emitted.iter().map(|(is_made, fields)| {
            let made = is_made & &legal;
            Ok(Child { link: self.link(&made, fields, &again)?, made })
        });
        let (children, weight) = (children.collect::<Result<_>>()?, effects.weight.clone());
        self.branches.push(Branch { rule, args: args.to_vec(), legal, again, weight, children });
        if self.branches.len() > MOST_BRANCHES { Err(beyond("so many moves")) } else { Ok(()) }
    }

    fn link(&self, made: &Bit, fields: &[Symbol], again: &Bit) -> Result<Bit> {
        let (logic, mut link) = (&self.vars.logic, made.clone());
        for (index, field) in fields.iter().enumerate() {
            let slots = self.vars.slots.iter().filter(|slot| slot.field == Some(index));
            let is_child = |field: &Symbol| {
                let mut ints = Vec::new();
                if !field.flatten(&self.vars.shape().fields[index], logic, &mut ints)? {
                    return Err(beyond("a move that changes the length of a list"));
                }
                Ok(logic.all(slots.clone().zip(&ints).map(|(slot, int)| slot.next.equals(int))))
            };
            link = match self.variant.program().fields[index].sorted {
                true => orders(field.list()?, &link)?.into_iter().try_fold(
                    logic.constant(false),
                    |any, (at, items)| {
                        is_child(&items.into()).map(|is_child| any | (at & is_child))
                    },
                )?,
                false => link & is_child(field)?,
            };
        }
        Ok(match self.vars.slots.last().filter(|slot| slot.field.is_none()) {
            Some(player) => link & !(player.next.equals(&player.now) ^ again),
            None => link,
        })
    }

    /// Each child of each move, with the place of the move's rule.
    pub fn children(&self) -> impl Iterator<Item = (Span, &Child)> {
        let branches = self.branches.iter();
        branches.flat_map(|branch| branch.children.iter().map(|child| (branch.rule.span, child)))
    }

    /// The positions and arguments that make this child, and put it in a set.
    pub fn lands_in(&self, child: &Child, set: &Bit) -> Bit {
        child.link.meets_for_some(&set.renamed(&self.vars.to_next), &self.vars.next)
    }

    /// The positions from which this child can fall outside a set.
    pub fn leaves(&self, child: &Child, set: &Bit) -> Bit {
        child.made.meets_for_some(&!self.lands_in(child, set), &self.vars.spares)
    }
}

/// Each order that sorting can give some items, with where it does. A move disturbs few items, so
/// there are few orders, and each is far simpler than one list of minima and maxima.
fn orders(items: Vec<Symbol>, at: &Bit) -> Result<Vec<(Bit, Vec<Symbol>)>> {
    let mut orders = vec![(at.clone(), Vec::<Symbol>::new())];
    for item in items {
        for (mut rest, sorted) in std::mem::take(&mut orders) {
            for place in (0..=sorted.len()).rev() {
                let goes_lower = match place {
                    0 => at.logic().constant(false),
                    _ => item.is_less(&sorted[place - 1], at.logic())?,
                };
                let here = &rest & !&goes_lower;
                if here.is_possible()? {
                    let items = [&sorted[..place], std::slice::from_ref(&item), &sorted[place..]];
                    orders.push((here, items.concat()));
                }
                rest = rest & goes_lower;
            }
        }
        if orders.len() > MOST_BRANCHES {
            return Err(beyond("a move that reorders so much of a list"));
        }
    }
    Ok(orders)
}
