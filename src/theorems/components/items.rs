//! The items of a list as games of their own, or those at one place in several lists.

use std::convert::Infallible;
use std::sync::Arc;

use super::ends::{self, Consequences, ENDS_EARLY};
use super::rewrite::{Rewriter, Shared, linear};
use super::template::{self, Naming, Reason, Selector, Source, Template, field_expr};
use crate::lang::ir::visit::{Mentions, Substitute, Visitor, Walked, walk_expr, walk_stmt};
use crate::lang::ir::{
    BinaryOp, Builtin, Expr, ExprKind, MoveRule, Program, Stmt, StmtKind, Target, Thunk, Type,
    Variable,
};
use crate::lang::{Sort, build};

/// `None` unless each field that changes is a list.
pub(super) fn split(whole: &Program) -> Option<Result<Template, Reason>> {
    let rules: Vec<_> = whole.moves.iter().map(|rule| Mentions::of_rule(whole, rule)).collect();
    let changes = |&field: &usize| rules.iter().any(|it| it.writes(Variable::Field(field)) > 0);
    let lists: Vec<_> = (0..whole.fields.len()).filter(changes).collect();
    let mut own = template::bare(whole);
    for &list in &lists {
        own.fields.push(template::item_field(&whole.fields[list], singular(whole, list))?);
    }
    // Each call of one that reads a list gets a copy of its own, for the item that it is given.
    own.functions.iter_mut().filter(|it| it.reads_position).for_each(|it| it.body.stmts.clear());
    (!lists.is_empty()).then(|| template(Shared::new(whole, &lists, own)))
}

/// A name for one item, which the rules do not use.
fn singular(whole: &Program, list: usize) -> String {
    let plural = &whole.fields[list].name;
    let is_free = |name: &&str| {
        let constants = whole.consts.iter().map(|it| &it.name);
        let mut names = constants.chain(whole.functions.iter().map(|it| &it.name));
        name.len() > 2 && whole.setting(name).is_err() && !names.any(|it| it == name)
    };
    plural.strip_suffix('s').filter(is_free).map_or(format!("{plural}_item"), Into::into)
}

fn template(mut shared: Shared) -> Result<Template, Reason> {
    let (whole, lists) = (shared.whole, shared.lists);
    let (name, mut selectors) = (&whole.fields[lists[0]].name, Vec::<Selector>::new());
    for (number, rule) in whole.moves.iter().enumerate() {
        let attempt = |slot| {
            let mut attempt = shared.clone();
            let selector = add_rule(&mut attempt, rule.clone(), slot)?;
            let mut namesakes = whole.moves[..number].iter().zip(&selectors);
            let is_named_alike = |it: &Selector| (it.slot, it.naming) == (slot, selector.naming);
            namesakes
                .all(|(other, it)| !other.is_namesake_of(rule) || is_named_alike(it))
                .then_some((attempt, selector))
        };
        let refusal = || format!("the move `{}` does not keep to one item of `{name}`", rule.name);
        let selector;
        (shared, selector) = (0..rule.args.len()).find_map(attempt).ok_or_else(refusal)?;
        selectors.push(selector);
    }
    for found in ends::consequences(whole, lists) {
        let mut rewritten = |exprs: &[Expr]| -> Vec<_> {
            let one = |expr: &Expr| {
                let (mut expr, mut attempt) = (expr.clone(), shared.clone());
                Rewriter::at_index(&mut attempt, found.any_place(), 0).expr(&mut expr).ok()?;
                shared = attempt;
                Some(expr)
            };
            exprs.iter().filter_map(one).collect()
        };
        let (tests, terms) = (rewritten(&found.tests), rewritten(&found.terms));
        let is_whole = terms.len() == found.terms.len();
        let assertions = Consequences { tests, terms, ..found }.assertions();
        shared.own.ends.extend(assertions.filter(|_| is_whole).ok_or(ENDS_EARLY)?);
    }

    let needs_places = lists.len() > 1 || shared.context.iter().any(|(_, it)| it.is_per_item);
    let needs_length =
        shared.reads_length || selectors.iter().any(|it| it.doubtful_range.is_some());
    let reorders = shared.reorders || lists.iter().any(|&list| whole.fields[list].sorted);
    if reorders && needs_places || shared.resizes && needs_length {
        return Err(format!("the moves of an item of `{name}` depend on its place, which changes"));
    }
    Ok(Template {
        program: Arc::new(shared.own),
        fields: lists.iter().map(|&list| Source::new(field_expr(whole, list), true)).collect(),
        context: shared.context.into_iter().map(|(_, source)| source).collect(),
        selectors: Some(selectors),
    })
}

/// Adds the rule for one item, if this argument picks an item and the move keeps to it.
fn add_rule(shared: &mut Shared, mut rule: MoveRule, slot: usize) -> Option<Selector> {
    let range = rule.args[slot].1.clone();
    let mut selector = selector(shared, &range, slot, rule.body.locals)?;
    if let (Naming::Pair(first), ExprKind::Builtin(_, args)) = (selector.naming, &range.kind) {
        unpair(shared.whole, &mut rule, slot, first, &args[0])?;
    }
    if Mentions::of_rule(shared.whole, &rule).writes(Variable::Local(slot)) > 0 {
        return None;
    }
    // The argument stays, with one value, so that a move keeps its name.
    rule.args[slot].1 = build::int(0, range.span).in_list();
    let mut rewriter = match selector.naming {
        Naming::Index(first) | Naming::Pair(first) => Rewriter::at_index(shared, slot, first),
        Naming::Item => Rewriter::at_item(shared, slot),
    };
    rewriter.rewrite(&mut rule).ok()?;
    if selector.naming == Naming::Item {
        rule.args[slot].1 = field_expr(&shared.own, 0).in_list();
        // Equal items are told apart by nothing.
        shared.reorders = true;
    }
    selector.ascends &= slot == 0;
    shared.own.moves.push(rule);
    Some(selector)
}

fn selector(shared: &Shared, range: &Expr, slot: usize, locals: usize) -> Option<Selector> {
    let sure = |naming, ascends| Some(Selector { slot, naming, doubtful_range: None, ascends });
    let is_length = |expr: &Expr| shared.is_length(expr);
    let (first, beyond) = match &range.kind {
        _ if shared.list_in(range).is_some() => return sure(Naming::Item, true),
        ExprKind::Builtin(Builtin::Enumerate, args) if shared.list_in(&args[0]).is_some() => {
            return sure(Naming::Pair(args[1].as_number().filter(|it| it.abs() < 1 << 32)?), true);
        }
        ExprKind::Builtin(
            Builtin::Reversed
            | Builtin::Sorted
            | Builtin::Unique
            | Builtin::Members
            | Builtin::IntSet,
            args,
        ) => {
            let inner = selector(shared, &args[0], slot, locals)?;
            let is_sure =
                !matches!(inner.naming, Naming::Pair(_)) && inner.doubtful_range.is_none();
            // A set that is not listed by its members is a mask.
            let is_listed = |it: &Expr| !matches!(it.kind, ExprKind::Builtin(Builtin::IntSet, _));
            let is_members = matches!(range.kind, ExprKind::Builtin(Builtin::Members, _));
            return sure(inner.naming, false)
                .filter(|_| is_sure && is_listed(&args[0]) != is_members);
        }
        ExprKind::Builtin(Builtin::Range, args) if args[2].as_number() == Some(1) => {
            (args[0].as_number(), linear(&args[1], &is_length))
        }
        ExprKind::Through(first, last) => {
            (first.as_number(), linear(last, &is_length).map(|last| last + 1))
        }
        _ => (None, None),
    };
    let first = first.filter(|it| it.abs() < 1 << 32);
    if first.is_some() && first == beyond {
        return sure(Naming::Index(first?), true);
    }
    // It is tried at each start, which is enough if it is the same at every position.
    let mut blind = range.clone();
    let Ok(()) = HideLengths(shared).expr(&mut blind);
    let mentions = Mentions::of(shared.whole, &blind);
    let is_fixed =
        |variable| matches!(variable, Variable::Field(it) if !shared.lists.contains(&it));
    (range.ty == build::list_of(Type::Int)
        && !mentions.reads_turn
        && mentions.uses.iter().all(|it| is_fixed(it.variable)))
    .then(|| Selector {
        slot,
        naming: Naming::Index(first.unwrap_or(0)),
        doubtful_range: Some(Thunk { expr: range.clone(), locals }),
        ascends: first.is_some(),
    })
}

struct HideLengths<'a, 'b>(&'a Shared<'b>);

impl Visitor for HideLengths<'_, '_> {
    type Error = Infallible;

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        if self.0.is_length(expr) {
            *expr = build::int(0, expr.span);
        }
        walk_expr(self, expr)
    }
}

/// Turns `(i, item) in enumerate(list)` into an index alone.
fn unpair(
    whole: &Program,
    rule: &mut MoveRule,
    slot: usize,
    first: i64,
    list: &Expr,
) -> Option<()> {
    let span = list.span;
    let index = Expr { kind: ExprKind::Variable(Variable::Local(slot)), ty: Type::Int, span };
    let item = list.clone().at(index.clone().binary(BinaryOp::Sub, build::int(first, span)));
    let mut unpairer = Unpairer { slot, item, names: None };
    unpairer.rule(rule).ok()?;
    let [place, name] = unpairer.names?;
    // A range is worked out before anything changes.
    for (_, range) in &mut rule.args {
        if let ExprKind::Block(stmts, value) = &mut range.kind
            && stmts.len() == 1
        {
            let Ok(()) = Substitute(name, &unpairer.item).expr(value);
            *range = (**value).clone();
        }
    }
    let Ok(()) = Substitute(place, &index).rule(rule);
    rule.sorts[slot] = Sort::Int;
    (Mentions::of_rule(whole, rule).writes(Variable::Local(place)) == 0).then_some(())
}

/// Makes each statement that unpacks the pair fetch the item instead. Fails at any other use of it.
struct Unpairer {
    slot: usize,
    item: Expr,
    names: Option<[usize; 2]>,
}

impl Visitor for Unpairer {
    type Error = ();

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        if expr.is(Variable::Local(self.slot)) { Err(()) } else { walk_expr(self, expr) }
    }

    fn stmts(&mut self, stmts: &mut Vec<Stmt>) -> Walked<Self> {
        for stmt in stmts {
            match &stmt.kind {
                StmtKind::Assign(Target::Unpack(targets), pair)
                    if pair.is(Variable::Local(self.slot))
                        && let [Target::Place(a), Target::Place(b)] = &targets[..]
                        && let [Variable::Local(place), Variable::Local(name)] =
                            [a.variable, b.variable] =>
                {
                    self.names = Some([place, name]);
                    *stmt = build::assign(targets[1].clone(), self.item.clone());
                }
                _ => walk_stmt(self, stmt)?,
            }
        }
        Ok(())
    }
}
