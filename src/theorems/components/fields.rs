//! Fields that no move joins, as games of their own.

use std::convert::Infallible;
use std::sync::Arc;

use petgraph::unionfind::UnionFind;

use super::ends::{self, Consequences, ENDS_EARLY};
use super::specialise::Simplified;
use super::template::{self, Reason, Source, Template};
use crate::lang::build;
use crate::lang::ir::visit::{Mentions, Visitor, Walked, walk_expr};
use crate::lang::ir::{Expr, ExprKind, Place, Program, Thunk, Type, Variable};
use crate::lang::{Machine, Position};

/// A lone component is worth making only for the methods that take a few integers.
const MOST_IN_LONE: usize = 4;

/// The finest split that is found. There may be one component, with less in it than the whole has.
pub(super) fn split(machine: &mut Machine, position: &Position) -> Result<Vec<Template>, Reason> {
    let whole = machine.setup().program.clone();
    let mut best = templates(&Simplified::unchanged(&whole));
    for picks_cases in [false, true] {
        if best.as_ref().is_ok_and(|it| it.len() > 1) {
            break;
        }
        let finer = Simplified::of(machine, position, picks_cases).map(|it| templates(&it));
        match (finer, &best) {
            (Some(Ok(finer)), Ok(_)) if picks_cases && finer.len() == 1 => {}
            (Some(Ok(finer)), _) => best = Ok(finer),
            _ => {}
        }
    }
    let templates = best?;
    let is_plainer = |it: &Program| {
        it.fields.len() <= MOST_IN_LONE
            && it.fields.iter().all(|field| field.ty == Type::Int)
            && whole.symmetries.is_empty()
            && (it.params.len() > whole.params.len() || it.fields.len() != whole.fields.len())
    };
    match &templates[..] {
        [lone] if !is_plainer(&lone.program) => Err(joined(&whole)),
        _ => Ok(templates),
    }
}

fn joined(whole: &Program) -> Reason {
    let joins = whole.moves.iter().find_map(|rule| {
        let fields = fields_in(&Mentions::of_rule(whole, rule));
        let [a, b] = [fields.first()?, fields.get(1)?].map(|&it| &whole.fields[it].name);
        Some(format!("the move `{}` joins `{a}` and `{b}`", rule.name))
    });
    joins.unwrap_or_else(|| super::INDIVISIBLE.into())
}

fn fields_in(mentions: &Mentions) -> Vec<usize> {
    let field = |variable| if let Variable::Field(field) = variable { Some(field) } else { None };
    let mut fields: Vec<_> = mentions.uses.iter().filter_map(|it| field(it.variable)).collect();
    fields.sort_unstable();
    fields.dedup();
    fields
}

fn templates(simplified: &Simplified) -> Result<Vec<Template>, Reason> {
    let Simplified { program, sources } = simplified;
    let rules: Vec<_> = program.moves.iter().map(|rule| Mentions::of_rule(program, rule)).collect();
    let changes = |&field: &usize| rules.iter().any(|it| it.writes(Variable::Field(field)) > 0);
    let changing =
        |mentions: &Mentions| Vec::from_iter(fields_in(mentions).into_iter().filter(changes));
    let (mut groups, mut leaders) = (UnionFind::new(program.fields.len()), Vec::new());
    for (rule, mentions) in program.moves.iter().zip(&rules) {
        let fields = changing(mentions);
        let &first = fields.first().ok_or(format!("the move `{}` changes nothing", rule.name))?;
        fields.iter().for_each(|&field| _ = groups.union(first, field));
        leaders.push(first);
    }
    let mut roots: Vec<_> = leaders.iter().map(|&field| groups.find(field)).collect();
    roots.sort_unstable();
    roots.dedup();
    let root_of = |expr: &Expr| {
        let fields = changing(&Mentions::of(program, expr));
        let roots = fields.iter().map(|&field| groups.find(field));
        roots.clone().min().filter(|&least| roots.clone().all(|it| it == least)).ok_or(fields.len())
    };
    let consequences = ends::consequences(program, &[]);

    let template = |root: usize| {
        let is_own = |field: usize| changes(&field) && groups.find(field) == root;
        let (mut own, mut fields, mut context) = (template::bare(program), Vec::new(), Vec::new());
        let read: Vec<_> = rules.iter().zip(&leaders).filter(|it| is_own(*it.1)).collect();
        let ends = program.ends.iter().map(|end| Mentions::of(program, &end.condition.expr));
        let read: Vec<_> = (read.iter().flat_map(|it| fields_in(it.0)))
            .chain(ends.flat_map(|it| fields_in(&it)))
            .collect();
        let mut renamer = Renamer(Vec::new());
        for (index, (field, source)) in program.fields.iter().zip(sources).enumerate() {
            let source = Source::new(source.clone(), false);
            renamer.0.push(if is_own(index) {
                let start = Thunk { expr: build::blank(field.ty.clone(), field.span), locals: 0 };
                own.fields.push(crate::lang::ir::Field { start, ..field.clone() });
                fields.push(source);
                ExprKind::Variable(Variable::Field(fields.len() - 1))
            } else if !changes(&index) && read.contains(&index) {
                context.push(source);
                template::add_param(&mut own, &field.name, &field.ty, field.span)
            } else {
                // Only functions that this component never calls are left to read it.
                build::blank(field.ty.clone(), field.span).kind
            });
        }
        let rules = program.moves.iter().zip(&leaders).filter(|it| is_own(*it.1));
        own.moves = rules.map(|(rule, _)| rule.clone()).collect();
        if roots.len() == 1 {
            own.ends.clone_from(&program.ends);
        }
        for all in consequences.iter().filter(|_| roots.len() > 1) {
            let is_about = |expr: &&Expr| [Ok(root), Err(0)].contains(&root_of(expr));
            let about = |exprs: &[Expr]| exprs.iter().filter(is_about).cloned().collect();
            if all.terms.iter().any(|term| root_of(term).is_err_and(|count| count > 0)) {
                return Err(Reason::from(ENDS_EARLY));
            }
            let found = Consequences { tests: about(&all.tests), terms: about(&all.terms), ..*all };
            own.ends.extend(found.assertions().ok_or(ENDS_EARLY)?);
        }
        let Ok(()) = renamer.program(&mut own);
        Ok(Template { program: Arc::new(own), fields, context, selectors: None })
    };
    roots.iter().map(|&root| template(root)).collect()
}

/// What each field becomes.
struct Renamer(Vec<ExprKind>);

impl Visitor for Renamer {
    type Error = Infallible;

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        if let ExprKind::Variable(Variable::Field(field)) = expr.kind {
            expr.kind = self.0[field].clone();
            return Ok(());
        }
        walk_expr(self, expr)
    }

    fn place(&mut self, place: &mut Place) -> Walked<Self> {
        if let Variable::Field(field) = place.variable
            && let ExprKind::Variable(new) = self.0[field]
        {
            place.variable = new;
        }
        self.exprs(&mut place.indices)
    }
}
