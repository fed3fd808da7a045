//! Rules rewritten to show which integers each move touches: a short list becomes a field for each
//! item, and a move whose argument picks among a few cases becomes a rule for each.

use std::convert::Infallible;

use super::template::{self, field_expr};
use crate::lang::ir::visit::{Mentions, Substitute, Visitor, Walked, walk_expr, walk_stmt};
use crate::lang::ir::{
    Builtin, Expr, ExprKind, MoveRule, Place, Program, Stmt, StmtKind, Target, Type, Variable,
};
use crate::lang::{Machine, Position, build};

const MOST_CASES: usize = 32;

pub(super) struct Simplified {
    pub program: Program,
    /// Each field, in terms of the whole position.
    pub sources: Vec<Expr>,
}

impl Simplified {
    pub fn unchanged(whole: &Program) -> Self {
        let sources = (0..whole.fields.len()).map(|field| field_expr(whole, field)).collect();
        let Program { fields, moves, ends, .. } = whole;
        let (fields, moves, ends) = (fields.clone(), moves.clone(), ends.clone());
        Self { program: Program { fields, moves, ends, ..template::bare(whole) }, sources }
    }

    /// For positions whose lists are as long as this one's. `None` unless each list that changes is
    /// short, and changes only at fixed places.
    pub fn of(machine: &mut Machine, position: &Position, picks_cases: bool) -> Option<Self> {
        let whole = machine.setup().program.clone();
        let rules: Vec<_> = whole.moves.iter().map(|it| Mentions::of_rule(&whole, it)).collect();
        let Self { mut program, .. } = Self::unchanged(&whole);
        let (mut fields, mut sources, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (field, value)) in whole.fields.iter().zip(&position.fields).enumerate() {
            let changes = rules.iter().any(|it| it.writes(Variable::Field(index)) > 0);
            let len = value.as_list().filter(|_| changes).map(|list| list.len());
            places.push((fields.len(), len));
            let Some(len) = len else {
                fields.push(field.clone());
                sources.push(field_expr(&whole, index));
                continue;
            };
            if len > MOST_CASES || field.sorted {
                return None;
            }
            for place in 0..len {
                fields.push(template::item_field(field, format!("{}_{place}", field.name))?);
                sources.push(field_expr(&whole, index).at(build::int(place as i64, field.span)));
            }
        }
        if picks_cases {
            let mut folder = Folder { machine, places: &places };
            program.moves = whole.moves.iter().flat_map(|rule| folder.cases(rule)).collect();
        }
        program.fields = fields;
        Unpacker(&places).program(&mut program).ok()?;
        Some(Self { program, sources })
    }
}

/// For each field, its first number among the new ones, and its length if it is unpacked.
type Places = [(usize, Option<usize>)];

fn unpacked(places: &Places, expr: &Expr) -> Option<(usize, usize)> {
    let ExprKind::Variable(Variable::Field(field)) = expr.kind else { return None };
    Some((places[field].0, places[field].1?))
}

/// Works out what the params decide, and drops the branches that they rule out.
struct Folder<'a> {
    machine: &'a mut Machine,
    places: &'a Places,
}

impl Folder<'_> {
    /// A rule for each value of the first argument that has a few fixed ones.
    fn cases(&mut self, rule: &MoveRule) -> Vec<MoveRule> {
        let (mut rule, program) = (rule.clone(), self.machine.setup().program.clone());
        let Ok(()) = self.rule(&mut rule);
        let mentions = Mentions::of_rule(&program, &rule);
        let few = rule.args.iter().enumerate().find_map(|(slot, (_, range))| {
            let values = self.machine.closed_value(range)?.as_list()?.clone();
            (values.len() <= MOST_CASES && mentions.writes(Variable::Local(slot)) == 0)
                .then_some((slot, values))
        });
        let Some((slot, values)) = few else { return vec![rule] };
        let case = |value| {
            let mut case = rule.clone();
            let any = case.args[slot].1.clone().at(build::int(0, rule.span));
            let value = Expr { kind: ExprKind::Literal(value), ..any };
            case.guard_needs.clear();
            let Ok(()) = Substitute(slot, &value).rule(&mut case);
            case.args[slot].1 = value.in_list();
            let Ok(()) = self.rule(&mut case);
            case.guard.as_ref().is_none_or(|it| it.as_number() != Some(0)).then_some(case)
        };
        values.iter().filter_map(case).collect()
    }
}

impl Visitor for Folder<'_> {
    type Error = Infallible;

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        walk_expr(self, expr)?;
        let program = self.machine.setup().program.clone();
        let is_pure = |it: &Expr| Mentions::of(&program, it).uses.iter().all(|it| !it.is_write);
        let is_zero = |it: &Expr| it.as_number() == Some(0);
        match &mut expr.kind {
            ExprKind::Builtin(Builtin::Len, args)
                if let Some((_, len)) = unpacked(self.places, &args[0]) =>
            {
                *expr = build::int(len as i64, expr.span);
            }
            ExprKind::Choose(test, yes, no) if let Some(truth) = test.as_number() => {
                *expr = *if truth == 0 { no } else { yes }.clone();
            }
            ExprKind::And(parts) if parts.iter().any(is_zero) && parts.iter().all(is_pure) => {
                *expr = build::int(0, expr.span);
            }
            ExprKind::Or(parts) if parts[0].as_number().is_some_and(|it| it != 0) => {
                *expr = parts.swap_remove(0);
            }
            ExprKind::Index(list, index)
                if let ExprKind::List(items) = &list.kind
                    && let Some(place) = fixed_place(index, items.len())
                    && is_pure(list) =>
            {
                *expr = items[place].clone();
            }
            ExprKind::Literal(_) => {}
            _ if expr.ty == Type::Int => {
                if let Some(value) = self.machine.closed_value(expr) {
                    expr.kind = ExprKind::Literal(value);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn stmts(&mut self, stmts: &mut Vec<Stmt>) -> Walked<Self> {
        for mut stmt in std::mem::take(stmts) {
            walk_stmt(self, &mut stmt)?;
            if let StmtKind::If(arms, otherwise) = &mut stmt.kind {
                arms.retain(|(test, _)| test.as_number() != Some(0));
                if let Some(sure) = arms.iter().position(|(test, _)| test.as_number().is_some()) {
                    *otherwise = arms.split_off(sure).swap_remove(0).1;
                }
                if arms.is_empty() {
                    stmts.append(otherwise);
                    continue;
                }
            }
            stmts.push(stmt);
        }
        Ok(())
    }

    fn rule(&mut self, rule: &mut MoveRule) -> Walked<Self> {
        // The guard may no longer be the conditions that were counted.
        rule.guard_needs.clear();
        rule.args.iter_mut().try_for_each(|(_, range)| self.expr(range))?;
        self.exprs(rule.guard.as_mut_slice())?;
        self.stmts(&mut rule.body.stmts)
    }
}

/// Fails where a list is changed at a place that is not fixed.
struct Unpacker<'a>(&'a Places);

fn fixed_place(index: &Expr, len: usize) -> Option<usize> {
    let index = index.as_number()?;
    usize::try_from(if index < 0 { index + len as i64 } else { index }).ok().filter(|&it| it < len)
}

impl Unpacker<'_> {
    /// `list = [a, b]` as an assignment to each item, and `a, b = list` as one from each.
    fn spread(&self, target: &Target, value: &Expr) -> Option<Vec<(Target, Expr)>> {
        let place = |index: usize| build::int(index as i64, value.span);
        let values = match (&value.kind, unpacked(self.0, value)) {
            (ExprKind::List(items), _) => items.clone(),
            (ExprKind::Literal(list), _) => {
                let any = value.clone().at(place(0));
                let item = |item| Expr { kind: ExprKind::Literal(item), ..any.clone() };
                list.as_list()?.iter().take(MOST_CASES + 1).map(item).collect()
            }
            (_, list) => (0..list?.1).map(|index| value.clone().at(place(index))).collect(),
        };
        let targets: Vec<_> = match target {
            Target::Unpack(targets) => targets.clone(),
            Target::Place(list @ Place { variable: Variable::Field(field), indices, .. })
                if indices.is_empty() =>
            {
                let item = |index| Target::Place(list.clone().at(place(index)));
                (0..self.0[*field].1?).map(item).collect()
            }
            _ => return None,
        };
        let is_plain = |target: &Target| matches!(target, Target::Place(_));
        (targets.len() == values.len() && targets.iter().all(is_plain))
            .then(|| targets.into_iter().zip(values).collect())
    }
}

impl Visitor for Unpacker<'_> {
    type Error = ();

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        let field = |field| ExprKind::Variable(Variable::Field(field));
        expr.kind = match &expr.kind {
            ExprKind::Index(list, index)
                if let Some((first, len)) = unpacked(self.0, list)
                    && let Some(place) = fixed_place(index, len) =>
            {
                field(first + place)
            }
            _ if let Some((first, len)) = unpacked(self.0, expr) => {
                let any = expr.clone().at(build::int(0, expr.span));
                let item = |place| Expr { kind: field(first + place), ..any.clone() };
                ExprKind::List((0..len).map(item).collect())
            }
            ExprKind::Variable(Variable::Field(index)) => field(self.0[*index].0),
            _ => return walk_expr(self, expr),
        };
        Ok(())
    }

    fn place(&mut self, place: &mut Place) -> Walked<Self> {
        if let Variable::Field(field) = place.variable {
            let (mut new, len) = self.0[field];
            if let Some(len) = len {
                new += place.indices.first().and_then(|it| fixed_place(it, len)).ok_or(())?;
                place.indices.remove(0);
            }
            place.variable = Variable::Field(new);
        }
        self.exprs(&mut place.indices)
    }

    fn stmts(&mut self, stmts: &mut Vec<Stmt>) -> Walked<Self> {
        for stmt in stmts {
            if let StmtKind::Assign(target, value) = &stmt.kind
                && let Some(pairs) = self.spread(target, value)
            {
                stmt.kind = StmtKind::AssignEach(pairs);
            }
            walk_stmt(self, stmt)?;
        }
        Ok(())
    }
}
