//! Statements, calls and assignment.

use super::{Exits, Made, Run, Versions};
use crate::game::Result;
use crate::lang::Span;
use crate::lang::ir::{
    Builtin, Expr, ExprKind, Lane, Mutation, Place, Stmt, StmtKind, Target, Type,
};
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;
use crate::symbolic::symbol::{Heaps, Symbol, beyond, joined, varying_length};

/// Rounds of one `while` loop, after each of which some positions leave it and others stay.
const MOST_PARTINGS: usize = 130;
const DEEPEST_CALL: usize = 130;

/// The condition under which a round of a loop happens, and each lane's item.
pub(super) type Round = (Bit, Vec<Symbol>);

impl Run<'_> {
    pub(super) fn block(&mut self, stmts: &[Stmt]) -> Result<()> {
        for stmt in stmts {
            if !self.is_reached()? {
                break;
            }
            let done = self.tick().and_then(|()| self.statement(stmt));
            self.placed(done, stmt.span)?;
        }
        Ok(())
    }

    /// Takes the positions that are here out of the flow.
    fn leave(&mut self) -> Bit {
        std::mem::replace(&mut self.live, self.logic.constant(false))
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<()> {
        self.allow_in_view(stmt)?;
        match &stmt.kind {
            StmtKind::Assign(target, value) => {
                let value = self.value(value)?;
                self.assign(target, value)?;
            }
            StmtKind::AssignEach(pairs) => {
                let values = self.values(pairs.iter().map(|(_, value)| value))?;
                pairs.iter().zip(values).try_for_each(|((to, _), value)| self.assign(to, value))?;
            }
            StmtKind::Update(place, op, value) => {
                let value = self.value(value)?;
                self.change(place, &|run, old| run.binary(*op, old, &value, stmt.span))?;
            }
            StmtKind::Eval(Expr { kind: ExprKind::Mutate(method, place, args), .. }) => {
                let args = self.values(args)?;
                if *method == Mutation::Pop && self.stops_at_empty(place)? {
                    self.effects.skipped = self.leave() | &self.effects.skipped;
                    return Ok(());
                }
                self.change(place, &|run, list| run.mutated(*method, list, &args, stmt.span))?;
            }
            StmtKind::Eval(expr) | StmtKind::Prefer(expr) => drop(self.value(expr)?),
            StmtKind::If(arms, otherwise) => self.branch(arms, otherwise)?,
            StmtKind::For(lanes, body) => self.for_loop(lanes, body)?,
            StmtKind::While(condition, body) => self.while_loop(condition, body)?,
            StmtKind::Break | StmtKind::Continue => {
                let leaving = self.leave();
                if let Some(Exits { broke, continued }) = self.loops.last_mut() {
                    let exit = if matches!(stmt.kind, StmtKind::Break) { broke } else { continued };
                    *exit = &*exit | leaving;
                }
            }
            StmtKind::Return(value) => {
                let value = value.as_ref().map_or(Ok(0.into()), |value| self.value(value))?;
                let leaving = self.leave();
                self.returned.set(&leaving, value)?;
            }
            StmtKind::Assert(condition, _) => {
                let holds = self.truth(condition)?;
                self.fault(stmt.span, &!holds)?;
            }
            StmtKind::Skip => self.effects.skipped = self.leave() | &self.effects.skipped,
            StmtKind::Again => self.effects.again = &self.live | &self.effects.again,
            StmtKind::Gain(amount) | StmtKind::Cost(amount) => {
                let amount = self.value(amount)?.int(&self.logic)?;
                if matches!(stmt.kind, StmtKind::Cost(_)) {
                    self.fault(stmt.span, &amount.is_negative())?;
                }
                let added = Int::choose(&self.live, &amount, &amount.number(0));
                self.effects.weight = self.effects.weight.plus(&added);
            }
            StmtKind::Part(replaced) => {
                let mut fields = self.present_fields()?;
                for (field, value) in replaced {
                    fields[*field] = self.value(value)?;
                }
                self.effects.parts.push((self.live.clone(), fields));
            }
            StmtKind::Claim(number, value) => self.claim(*number, None, [value])?,
            StmtKind::ClaimMove(number, name, args) => self.claim(*number, Some(name), args)?,
        }
        Ok(())
    }

    fn claim<'e>(
        &mut self,
        number: usize,
        move_name: Option<&String>,
        values: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<()> {
        let (values, move_name) = (self.values(values)?, move_name.cloned());
        self.claims.push(Made { number, at: self.live.clone(), values, move_name });
        Ok(())
    }

    fn branch(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) -> Result<()> {
        let mut through = self.logic.constant(false);
        for (condition, body) in arms {
            if self.is_reached()? {
                let holds = self.truth(condition)?;
                let others = &self.live & !&holds;
                self.live = &self.live & holds;
                self.block(body)?;
                through = through | std::mem::replace(&mut self.live, others);
            }
        }
        self.block(otherwise)?;
        self.live = through | &self.live;
        Ok(())
    }

    /// Runs a loop's body once. Gives the positions that broke out.
    pub(super) fn round(&mut self, body: &[Stmt]) -> Result<Bit> {
        let never = self.logic.constant(false);
        self.loops.push(Exits { broke: never.clone(), continued: never.clone() });
        self.block(body)?;
        let Some(Exits { broke, continued }) = self.loops.pop() else { return Ok(never) };
        self.live = continued | &self.live;
        Ok(broke)
    }

    fn for_loop(&mut self, lanes: &[Lane], body: &[Stmt]) -> Result<()> {
        if self.loop_over_heaps(lanes, body)? {
            return Ok(());
        }
        let mut broke = self.logic.constant(false);
        for (happens, items) in self.rounds(lanes)? {
            let passing = &self.live & !&happens;
            self.live = &self.live & happens;
            if self.is_reached()? {
                self.assign_lanes(lanes, items)?;
                broke = broke | self.round(body)?;
            }
            self.live = passing | &self.live;
        }
        self.live = broke | &self.live;
        Ok(())
    }

    fn while_loop(&mut self, condition: &Expr, body: &[Stmt]) -> Result<()> {
        let (mut done, mut partings) = (self.logic.constant(false), 0);
        while self.is_reached()? {
            let (before, holds) = (self.live.clone(), self.truth(condition)?);
            self.live = &before & &holds;
            done = done | (&before & !holds) | self.round(body)?;
            partings += usize::from(!before.is_same(&self.live));
            if partings > MOST_PARTINGS {
                return Err(beyond("a loop that may run so long"));
            }
            self.tick()?;
        }
        self.live = done | &self.live;
        Ok(())
    }

    pub(super) fn rounds(&mut self, lanes: &[Lane]) -> Result<Vec<Round>> {
        let (mut lists, mut counts) = (Vec::new(), Vec::new());
        for (place, lane) in lanes.iter().enumerate() {
            match lane {
                Lane::Items(_, items) => match self.value(items)? {
                    // Such a list's items have no fixed places to be in step by.
                    Symbol::Picked(_) if lanes.len() > 1 => return Err(varying_length()),
                    items => lists.push(self.items(&items)?),
                },
                Lane::Count(_, first) => counts.push((place, self.value(first)?.int(&self.logic)?)),
            }
        }
        let round = |index: usize| {
            let happens = self.logic.all(lists.iter().map(|list| list[index].0.clone()));
            let mut items: Vec<_> = lists.iter().map(|list| list[index].1.clone()).collect();
            for (place, first) in &counts {
                items.insert(*place, first.plus(&first.number(index)).into());
            }
            (happens, items)
        };
        Ok((0..lists.iter().map(Vec::len).min().unwrap_or(0)).map(round).collect())
    }

    pub(super) fn assign_lanes(&mut self, lanes: &[Lane], items: Vec<Symbol>) -> Result<()> {
        self.tick()?;
        lanes.iter().zip(items).try_for_each(|(lane, item)| {
            let (Lane::Items(target, _) | Lane::Count(target, _)) = lane;
            self.assign(target, item)
        })
    }

    pub(super) fn call(&mut self, function: usize, args: &[Symbol], span: Span) -> Result<Symbol> {
        if self.depth == DEEPEST_CALL {
            return Err(beyond("calls nested so deep"));
        }
        let function = &self.program.functions[function];
        let frame = self.frame(args, function.body.locals);
        let (live, locals) = (self.live.clone(), std::mem::replace(&mut self.locals, frame));
        let outer = std::mem::take(&mut self.returned);
        self.depth += 1;
        self.block(&function.body.stmts)?;
        self.depth -= 1;
        let mut returned: Versions = std::mem::replace(&mut self.returned, outer);
        (self.live, self.locals) = (live, locals);
        if function.returns == Type::Nothing {
            return Ok(0.into());
        }
        let (value, fell_off) = returned.get(&self.live)?;
        self.fault(span, &fell_off)?;
        value.ok_or_else(|| beyond("a function that returns nothing here"))
    }

    fn assign(&mut self, target: &Target, value: Symbol) -> Result<()> {
        match target {
            Target::Place(place) if place.indices.is_empty() => self.write(place.variable, value),
            Target::Place(place) => self.change(place, &|_, _| Ok(value.clone())),
            Target::Slice(place, bounds) => {
                let bounds = self.slice_bounds(bounds)?;
                self.change(place, &|run, list| {
                    let (mut items, new) = (list.list()?, value.list()?);
                    let picks = run.picks(items.len(), &bounds)?;
                    if picks.len() != new.len() {
                        let (Some(&first), None) = (picks.first(), &bounds[2]) else {
                            return Err(beyond("a slice that changes its length"));
                        };
                        items.splice(first..first + picks.len(), new);
                        return Ok(items.into());
                    }
                    picks.into_iter().zip(new).for_each(|(at, item)| items[at] = item);
                    Ok(items.into())
                })
            }
            Target::Unpack(targets) => match value.list()? {
                items if items.len() != targets.len() => Err(beyond("unpacking that does not fit")),
                items => targets.iter().zip(items).try_for_each(|(to, item)| self.assign(to, item)),
            },
        }
    }

    fn change(&mut self, place: &Place, edit: &Edit<Self>) -> Result<()> {
        let indices = self.values(&place.indices)?;
        let old = self.read(place.variable, place.span)?;
        let new = self.edited(&old, &indices, edit, place.span)?;
        self.write(place.variable, new)
    }

    fn edited(
        &mut self,
        old: &Symbol,
        indices: &[Symbol],
        edit: &Edit<Self>,
        span: Span,
    ) -> Result<Symbol> {
        let Some((index, deeper)) = indices.split_first() else { return edit(self, old) };
        if let Symbol::Heaps(heaps) = old {
            return self.heap_edited(heaps, indices, edit);
        }
        let mut items = old.list()?;
        for (is_it, at) in self.places(index, items.len(), span)? {
            let new = self.under(&is_it, |run| run.edited(&items[at], deeper, edit, span))?;
            if let Some(new) = new {
                items[at] = Symbol::choose(&is_it, &new, &items[at])?;
            }
        }
        Ok(items.into())
    }

    fn mutated(
        &mut self,
        method: Mutation,
        list: &Symbol,
        args: &[Symbol],
        span: Span,
    ) -> Result<Symbol> {
        if let (Symbol::Heaps(heaps), Mutation::Append, [new]) = (list, method, args) {
            let added =
                joined(heaps.added.clone(), vec![(self.logic.constant(true), new.clone())])?;
            return Ok(Symbol::Heaps(Heaps { item: heaps.item.clone(), added }.into()));
        }
        if let (Symbol::Picked(items), Mutation::Append, [new]) = (list, method, args) {
            let new = vec![(self.logic.constant(true), new.clone())];
            return Ok(Symbol::picked(joined(items.to_vec(), new)?));
        }
        let mut items = list.list()?;
        match (method, args) {
            (Mutation::Pop, []) => return self.without(items, &(-1).into(), span),
            (Mutation::Pop, [index]) => return self.without(items, index, span),
            (Mutation::Remove, [item]) => {
                let index = self.builtin(Builtin::IndexOf, &[list.clone(), item.clone()], span)?;
                return self.without(items, &index, span);
            }
            (Mutation::Append, [item]) => items.push(item.clone()),
            (Mutation::Extend, [more]) => items = joined(items, more.list()?)?,
            (Mutation::Sort, [descending]) => return self.sorted(items, descending),
            (Mutation::Reverse, _) => items.reverse(),
            _ => return Err(beyond("this list method")),
        }
        Ok(items.into())
    }

    fn without(&mut self, items: Vec<Symbol>, index: &Symbol, span: Span) -> Result<Symbol> {
        let places = self.places(index, items.len(), span)?;
        let mut has_moved = self.logic.constant(false);
        let mut rest = Vec::new();
        for (at, pair) in items.windows(2).enumerate() {
            for (is_it, _) in places.iter().filter(|place| place.1 == at) {
                has_moved = has_moved | is_it;
            }
            rest.push(Symbol::choose(&has_moved, &pair[1], &pair[0])?);
        }
        Ok(rest.into())
    }
}

/// Gives the new value of a place from its old one.
pub(super) type Edit<'e, R> = dyn Fn(&mut R, &Symbol) -> Result<Symbol> + 'e;
