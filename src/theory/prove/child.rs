//! Where a move leads, as a function of the position and the move's arguments.

use super::variables::Variables;
use crate::game::Result;
use crate::lang::Program;
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::symbol::{Symbol, beyond};

const MOST_ORDERS: usize = 4096;

/// Some positions and arguments, with the value that each slot then gets.
pub(super) type Case = (Bit, Vec<Int>);

pub(super) struct Child {
    /// The positions and arguments that make it.
    pub made: Bit,
    form: Form,
}

enum Form {
    /// Those, with what it then is. There is nothing for one that the variables cannot hold.
    Link(Bit),
    /// For automata, on which all the sums of a link at once would multiply their carries.
    Cases(Vec<Case>),
}

impl Child {
    pub fn new(
        program: &Program,
        vars: &Variables,
        made: Bit,
        fields: &[Symbol],
        again: &Bit,
    ) -> Result<Self> {
        let mut cases = vec![(made.clone(), Vec::new())];
        for (index, field) in fields.iter().enumerate() {
            for (at, earlier) in std::mem::take(&mut cases) {
                let options = match program.fields[index].sorted {
                    true => orders(field.list()?, &at)?,
                    false => vec![(at, field.clone())],
                };
                for (at, value) in options {
                    let mut ints = earlier.clone();
                    if !value.flatten(&vars.shape().fields[index], &vars.logic, &mut ints)? {
                        return Err(beyond("a move that changes the length of a list"));
                    }
                    cases.push((at, ints));
                }
            }
            if cases.len() > MOST_ORDERS {
                return Err(too_many_orders());
            }
        }
        if program.has_player {
            let player = vars.player();
            let next = Int::choose(again, &player, &player.number(1).minus(&player));
            cases.iter_mut().for_each(|(_, ints)| ints.push(next.clone()));
        }
        let is_on_automata = vars.logic.arithmetic().is_some();
        let form = if is_on_automata { Form::Cases(cases) } else { Form::Link(link(vars, &cases)) };
        Ok(Self { made, form })
    }

    pub fn restrict(&mut self, to: &Bit) {
        self.made = &self.made & to;
        match &mut self.form {
            Form::Link(link) => *link = &*link & to,
            Form::Cases(cases) => cases.iter_mut().for_each(|(at, _)| *at = &*at & to),
        }
    }

    /// Its cases; or else one, in terms of the position and the child's own variables.
    pub fn cases(&self, vars: &Variables) -> Vec<(Bit, Option<&[Int]>)> {
        match &self.form {
            Form::Link(link) => vec![(link.for_some(&vars.spares), None)],
            Form::Cases(cases) => {
                cases.iter().map(|(at, to)| (at.clone(), Some(&to[..]))).collect()
            }
        }
    }

    /// The positions and arguments that make it, and put it in a set.
    pub fn lands_in(&self, vars: &Variables, set: &Bit) -> Bit {
        let set = set.renamed(&vars.to_next);
        let substituted = |(at, values): &Case| {
            let each = vars.slots.iter().zip(values).rev();
            each.fold(set.clone(), |set, (slot, value)| slot.substituted(&set, value)) & at
        };
        match &self.form {
            Form::Link(link) => link.meets_for_some(&set, &vars.next),
            Form::Cases(cases) => vars.logic.any(cases.iter().map(substituted)),
        }
    }

    /// The positions from which it can fall outside a set.
    pub fn leaves(&self, vars: &Variables, set: &Bit) -> Bit {
        self.made.meets_for_some(&!self.lands_in(vars, set), &vars.spares)
    }

    /// What it can be, from a set of positions.
    pub fn image(&self, vars: &Variables, set: &Bit) -> Bit {
        let link = match &self.form {
            Form::Link(link) => link.clone(),
            Form::Cases(cases) => link(vars, cases),
        };
        link.meets_for_some(set, &vars.parents).renamed(&vars.to_now)
    }
}

fn link(vars: &Variables, cases: &[Case]) -> Bit {
    vars.logic.any(cases.iter().map(|(at, values)| {
        at & vars.logic.all(vars.slots.iter().zip(values).map(|(slot, it)| slot.becomes(it)))
    }))
}

fn too_many_orders() -> crate::game::Error {
    beyond("a move that reorders so much of a list")
}

/// Each order that sorting can give some items, with where it does. A move disturbs few items, so
/// there are few orders, and each is far simpler than one list of minima and maxima.
fn orders(items: Vec<Symbol>, at: &Bit) -> Result<Vec<(Bit, Symbol)>> {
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
        if orders.len() > MOST_ORDERS {
            return Err(too_many_orders());
        }
    }
    Ok(orders.into_iter().map(|(at, items)| (at, items.into())).collect())
}
