//! What is assigned, and the places that are changed.

use super::build::{self, assign, int};
use super::coercion::{presence, unpack};
use super::scope::{Binding, Context};
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::Form;
use crate::lang::ir::{
    CompareOp, Expr, ExprKind, Place, SliceBounds, Span, Stmt, StmtKind, Target, Type, Variable,
};
use crate::lang::syntax::{ast, with_stack};
use crate::text::{counted, shortened};

impl<'a> Checker<'a> {
    pub(super) fn whole(&mut self, variable: Variable, ty: Ty, span: Span) -> Target {
        Target::Place(Place { variable, indices: Vec::new(), ty: self.settled(ty, span), span })
    }

    /// Where a value of type `ty`, written at `from`, is put. If it must be converted on the way,
    /// it is put in a spare local, and `after` gets the statements that take it from there.
    pub(super) fn target(
        &mut self,
        target: &'a ast::Expr,
        ty: Ty,
        from: Span,
        how: Binding,
        after: &mut Vec<Stmt>,
    ) -> Target {
        let (lowered, held) = match &target.kind {
            ast::ExprKind::Name(name) => {
                let (variable, held) = self.assignee(name, target.span, ty, how);
                (self.whole(variable, held, target.span), held)
            }
            ast::ExprKind::List(targets, _) => {
                return with_stack(|| self.unpacking(targets, ty, from, how, after));
            }
            _ if how != Binding::Statement => {
                self.refuse(target.span, "a loop variable must be a name");
                return Target::Unpack(Vec::new());
            }
            ast::ExprKind::Slice(list, bounds) => {
                let (place, held) = self.container(list);
                self.changed_item(&place, held);
                (Target::Slice(place, self.slice_bounds(bounds)), held)
            }
            _ => {
                let (place, held) = self.place(target, true);
                self.note_change(target);
                (Target::Place(place), held)
            }
        };
        if !self.fits(ty, held) {
            let [held, given] = [held, ty].map(|ty| self.types.describe(ty));
            let name = shortened(self.program.sources.text(target.span));
            self.report_type(
                self.error(from, format!("`{name}` holds {held}, and this is {given}")),
            );
            return lowered;
        } else if after.is_empty() && self.sort(ty, from) == self.sort(held, from) {
            return lowered;
        }
        let (spare, value) = self.typed_spare(ty, from);
        after.push(assign(lowered, self.coerce(value, held)));
        spare
    }

    pub(super) fn typed_spare(&mut self, ty: Ty, span: Span) -> (Target, Typed) {
        let held = self.settled(ty, span);
        let (target, expr) = self.spare(held, span);
        (target, Typed { expr, ty })
    }

    fn unpacking(
        &mut self,
        targets: &'a [ast::Expr],
        ty: Ty,
        from: Span,
        how: Binding,
        after: &mut Vec<Stmt>,
    ) -> Target {
        let (form, star) = (self.types.form(ty), targets.iter().position(ast::Expr::is_starred));
        let types = match &form {
            Some((Form::Tuple, parts)) if star.is_none() && parts.len() == targets.len() => {
                parts.to_vec()
            }
            Some((Form::Tuple, parts)) if star.is_none() => {
                let (values, wanted) =
                    (counted(parts.len(), "value"), counted(targets.len(), "target"));
                self.report_type(self.error(from, format!("this has {values} for {wanted}")));
                targets.iter().map(|_| self.types.fresh()).collect()
            }
            None if star.is_none() && self.types.resolve(ty) != Ty::TEXT => {
                vec![self.item_of(&Typed { expr: int(0, from), ty }); targets.len()]
            }
            _ => {
                let (spare, value) = self.typed_spare(ty, from);
                let mut value = self.present(value);
                if star.is_some() || form.is_none_or(|(form, _)| form != Form::Optional) {
                    let (expr, item) = self.iterable(value);
                    value = Typed { expr, ty: item.list() };
                }
                match star {
                    Some(star) => self.unpack_around(targets, star, value, how, after),
                    None => {
                        let mut later = Vec::new();
                        let inner = self.unpacking(targets, value.ty, from, how, &mut later);
                        after.push(assign(inner, value.expr));
                        after.extend(later);
                    }
                }
                return spare;
            }
        };
        let inner = targets.iter().zip(types).map(|(it, ty)| self.target(it, ty, from, how, after));
        let inner = inner.collect();
        unpack(&self.sort(ty, from), inner)
    }

    /// `first, *middle, last = list`.
    fn unpack_around(
        &mut self,
        targets: &'a [ast::Expr],
        star: usize,
        list: Typed,
        how: Binding,
        after: &mut Vec<Stmt>,
    ) {
        let (span, item, count) = (list.expr.span, self.item_of(&list), targets.len() as i64);
        let list = self.keep(list.expr, after);
        let is_enough = list.clone().length().compare(CompareOp::Ge, int(count - 1, span));
        let message = build::text("there are too few values to unpack", span);
        after.push(Stmt { kind: StmtKind::Assert(is_enough, Some(message)), span });
        let mut pairs = Vec::new();
        for (at, target) in (0..).zip(targets) {
            pairs.push(match &target.kind {
                ast::ExprKind::Starred(target) if at == star as i64 => {
                    let stop = (at + 1 < count).then(|| int(at + 1 - count, span));
                    let bounds = SliceBounds { start: Some(int(at, span)), stop, step: None };
                    let kind = ExprKind::Slice(list.clone().into(), bounds.into());
                    (&**target, Expr { kind, ty: list.ty.clone(), span }, item.list())
                }
                _ => (
                    target,
                    list.clone().at(int(if at < star as i64 { at } else { at - count }, span)),
                    item,
                ),
            });
        }
        let mut later = Vec::new();
        let pair = |(target, value, ty)| (self.target(target, ty, span, how, &mut later), value);
        after
            .push(Stmt { kind: StmtKind::AssignEach(pairs.into_iter().map(pair).collect()), span });
        after.extend(later);
    }

    /// A variable, or an element of one. With `is_stored`, a dict's key need not be there yet.
    pub(super) fn place(&mut self, expr: &'a ast::Expr, is_stored: bool) -> (Place, Ty) {
        let span = expr.span;
        let (place, ty) = match &expr.kind {
            ast::ExprKind::Index(of, index) => {
                let (place, ty) = with_stack(|| self.container(of));
                if let Some(dict) = self.as_dict(ty, span) {
                    if !is_stored {
                        self.refuse_shifting_keys(of);
                    }
                    let blank = build::blank(self.settled(dict.value, span), span);
                    (self.entry(&dict, place, index, |_| is_stored.then_some(blank)), dict.value)
                } else if let Some((at, component)) = self.component(ty, index) {
                    (place.component(&self.sort(ty, span), at), component)
                } else {
                    let item = self.changed_item(&place, ty);
                    (place.at(self.list_index(index)), item)
                }
            }
            ast::ExprKind::Method(of, call)
                if call.name.text == "setdefault"
                    && call.keywords.is_empty()
                    && !is_stored
                    && let [key, default] = &call.args[..] =>
            {
                let ((place, ty), dict) = (with_stack(|| self.container(of)), self.any_dict(span));
                self.refuse_shifting_keys(of);
                if !self.types.unify(ty, dict.ty) {
                    self.mismatch(of.span, "a dict", ty);
                }
                (self.entry(&dict, place, key, |c| Some(c.typed(default, dict.value))), dict.value)
            }
            kind => {
                let (variable, ty) = if let ast::ExprKind::Name(name) = kind {
                    self.changed(name, span)
                } else {
                    self.refuse(span, "only a variable, or an element of one, can be changed");
                    self.scratch_variable()
                };
                (Place { variable, indices: Vec::new(), ty: Type::Int, span }, ty)
            }
        };
        (Place { ty: self.settled(ty, span), span, ..place }, ty)
    }

    /// A place whose value is read, and so must not be `None`.
    pub(super) fn present_place(&mut self, expr: &'a ast::Expr) -> (Place, Ty) {
        let (place, ty) = self.place(expr, false);
        let Some(inner) = self.types.part(ty, Form::Optional) else { return (place, ty) };
        let (sort, mut first) = (self.sort(ty, expr.span), Vec::new());
        let place = self.pin(place, &mut first);
        let index = presence(place.read(), &sort);
        (place.component_at(&sort, 1, index).after(first), inner)
    }

    /// A list, a set or a dict that is changed in place.
    pub(super) fn container(&mut self, expr: &'a ast::Expr) -> (Place, Ty) {
        let (place, ty) = self.present_place(expr);
        self.refuse_loop_item(&place);
        if self.scope.context == Context::MoveHeader {
            self.refuse(expr.span, "a move's ranges and condition cannot change a list");
        }
        (place, ty)
    }

    /// What a list holds that is changed in place.
    pub(super) fn changed_item(&mut self, place: &Place, ty: Ty) -> Ty {
        self.types.item(ty).unwrap_or_else(|| {
            self.refuse_change(place.span, ty);
            self.types.fresh()
        })
    }

    pub(super) fn refuse_change(&mut self, span: Span, ty: Ty) {
        if self.types.resolve(ty) != Ty::TEXT {
            return self.mismatch(span, "a list to change", ty);
        }
        let help = "build a new one, as in `s[:i] + c + s[i + 1:]`, or work on `list(s)`";
        self.report_type(self.error(span, "text cannot be changed in place").help(help));
    }

    pub(super) fn refuse_loop_item(&mut self, place: &Place) {
        let is_loop_item = match (place.variable, &self.closures.judge) {
            (Variable::Local(slot), _) => self.scope.locals[slot].is_loop_item,
            (Variable::Shared(slot), Some(judge)) => judge.locals[slot].is_loop_item,
            _ => false,
        };
        if is_loop_item {
            self.advise(
                place.span,
                "a loop variable is a copy, so changing it would not change the list",
                "loop over the indices and change `xs[i]`, or copy it to another name first",
            );
        }
    }
}
