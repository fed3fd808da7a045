//! Calls of methods, and those of lists.

use std::ops::RangeInclusive;

use super::build::{self, builtin};
use super::builtins::keyword;
use super::types::Ty;
use super::{Checker, Typed, dicts, sets, text};
use crate::lang::Form;
use crate::lang::ir::{
    BinaryOp, Builtin, Expr, ExprKind, Mutation, Place, SliceBounds, Span, Target, Type,
};
use crate::lang::syntax::ast::{self, Call};
use crate::text::{offer, shortened};

/// Each method that changes its list, and how many arguments it takes.
const CHANGES: [(&str, RangeInclusive<usize>, Mutation); 7] = [
    ("append", 1..=1, Mutation::Append),
    ("extend", 1..=1, Mutation::Extend),
    ("pop", 0..=1, Mutation::Pop),
    ("insert", 2..=2, Mutation::Insert),
    ("remove", 1..=1, Mutation::Remove),
    ("sort", 0..=0, Mutation::Sort),
    ("reverse", 0..=0, Mutation::Reverse),
];

fn changes() -> impl Iterator<Item = &'static str> {
    let others = sets::CHANGES.iter().chain(dicts::CHANGES).map(|it| it.0);
    CHANGES.into_iter().map(|it| it.0).chain(others).chain(["clear"])
}

fn names() -> impl Iterator<Item = &'static str> {
    let queries = text::METHODS.iter().map(|it| it.0).chain(dicts::QUERIES.iter().map(|it| it.0));
    changes().chain(queries).chain(sets::QUERIES.iter().copied()).chain(["join", "copy", "residue"])
}

pub fn is_change(name: &str) -> bool {
    changes().any(|known| known == name)
}

pub fn is_method(name: &str) -> bool {
    names().any(|known| known == name)
}

fn arity<'t>(
    table: &'t [(&str, RangeInclusive<usize>)],
    name: &str,
) -> Option<&'t RangeInclusive<usize>> {
    table.iter().find(|(known, _)| *known == name).map(|(_, arity)| arity)
}

impl<'a> Checker<'a> {
    pub(super) fn method(&mut self, receiver: &'a ast::Expr, call: &'a Call, span: Span) -> Typed {
        let lowered = if is_change(&call.name.text) {
            self.change(receiver, call, span)
        } else {
            self.query(receiver, call, span)
        };
        lowered.unwrap_or_else(|| self.unusable(call, span))
    }

    /// `None` after a mistake in the call.
    fn takes(&mut self, call: &Call, arity: &RangeInclusive<usize>, span: Span) -> Option<()> {
        let keywords: &[&str] = if call.name.text == "sort" { &["reverse", "key"] } else { &[] };
        self.fits_signature(call, arity, keywords, span).then_some(())
    }

    fn query(&mut self, receiver: &'a ast::Expr, call: &'a Call, span: Span) -> Option<Typed> {
        let (name, of) = (call.name.text.as_str(), self.value(receiver));
        if let Some(word) = self.truth_in_words(&of.expr, call) {
            return Some(word);
        }
        let is_text = self.types.resolve(of.ty) == Ty::TEXT;
        Some(match name {
            "residue" => {
                self.takes(call, &(1..=1), span)?;
                self.residue(of, &call.args[0], span)
            }
            "bit_length" | "bit_count" => {
                self.takes(call, &(0..=0), span)?;
                let which =
                    if name == "bit_count" { Builtin::Popcount } else { Builtin::BitLength };
                let args = vec![self.expect(of, Ty::INT)];
                self.builtin_node(which, args, Ty::INT, span)
            }
            "copy" => self.takes(call, &(0..=0), span).map(|()| of)?,
            "join" => {
                self.takes(call, &(1..=1), span).map(|()| self.join(of, &call.args[0], span))?
            }
            "count" | "index" if !is_text => {
                self.takes(call, &(1..=if name == "index" { 3 } else { 1 }), span)?;
                self.refuse_answer(&of);
                let item = self.item_of(&of);
                let wanted = self.typed(&call.args[0], item);
                let expr = match name {
                    "count" => builtin(Builtin::Count, vec![of.expr, wanted], Type::Int, span),
                    _ if call.args.len() == 1 => self.index_of(of, wanted, span),
                    _ => self.index_within(of, wanted, &call.args[1..], span),
                };
                Typed { expr, ty: Ty::INT }
            }
            _ if let Some(signature) = text::METHODS.iter().find(|it| it.0 == name) => {
                self.text_method(of, signature, call, span)
            }
            _ if let Some(arity) = arity(dicts::QUERIES, name) => {
                self.takes(call, arity, span).map(|()| self.query_dict(of, call, span))?
            }
            _ if sets::QUERIES.contains(&name) => {
                self.takes(call, &(1..=1), span).map(|()| self.query_set(of, call, span))?
            }
            _ => {
                self.unknown_method(&call.name);
                return None;
            }
        })
    }

    fn index_of(&mut self, list: Typed, item: Expr, span: Span) -> Expr {
        let model = Some(self.sort(list.ty, span)).filter(|sort| !sort.is_plain());
        let args = [list.expr, item].into_iter().chain(model.map(|it| build::model(it, span)));
        builtin(Builtin::IndexOf, args.collect(), Type::Int, span)
    }

    /// `xs.index(x, start, end)`, as `len(xs[:start]) + xs[start:end].index(x)`.
    fn index_within(
        &mut self,
        list: Typed,
        item: Expr,
        bounds: &'a [ast::Expr],
        span: Span,
    ) -> Expr {
        let mut first = Vec::new();
        let whole = self.keep(list.expr, &mut first);
        let item = self.keep(item, &mut first);
        let start = self.int(&bounds[0]);
        let start = Some(self.keep(start, &mut first));
        let slice = |start, stop| {
            let bounds = SliceBounds { start, stop, step: None };
            Expr { kind: ExprKind::Slice(whole.clone().into(), bounds.into()), ..whole.clone() }
        };
        let within = slice(start.clone(), bounds.get(1).map(|end| self.int(end)));
        let found = self.index_of(Typed { expr: within, ty: list.ty }, item, span);
        slice(None, start).length().binary(BinaryOp::Add, found).after(first)
    }

    fn unknown_method(&mut self, name: &ast::Name) {
        let error = self.error(name.span, format!("unknown method `{}`", shortened(&name.text)));
        self.report(match name.text.as_str() {
            "push" | "push_back" => error.help("did you mean `append`?"),
            "size" | "length" | "len" => error.help("write `len(xs)`"),
            "popleft" => error.help("write `xs.pop(0)`"),
            "contains" => error.help("write `x in xs`, or `xs.index(x)`"),
            "format" | "ljust" | "rjust" | "center" => error.help("build text with f\"…{x}…\""),
            other if super::builtins::names().any(|known| known == other) => {
                error.help(format!("it is a function: `{other}(…)`"))
            }
            other => offer(error, other, "methods", &names().collect::<Vec<_>>()),
        });
    }

    fn change(&mut self, receiver: &'a ast::Expr, call: &'a Call, span: Span) -> Option<Typed> {
        let (name, (place, ty)) = (call.name.text.as_str(), self.container(receiver));
        let lowered = self.change_place(place, ty, call, span);
        match name {
            "pop" | "setdefault" => self.note_taking(receiver),
            _ => self.note_change(receiver),
        }
        lowered
    }

    fn change_place(&mut self, place: Place, ty: Ty, call: &'a Call, span: Span) -> Option<Typed> {
        let name = call.name.text.as_str();
        let of_list = CHANGES.iter().find(|it| it.0 == name);
        if self.types.resolve(ty).is_unknown() && of_list.is_none() && name != "clear" {
            let likely =
                if name == "setdefault" { self.any_dict(span).ty } else { self.empty_set(span).ty };
            self.types.unify(ty, likely);
        }
        if let Some(dict) = self.as_dict(ty, span) {
            if name == "clear" {
                let empty = self.dict_of(None, span);
                return self.clear(place, empty, ty, call, span);
            } else if let Some(arity) = arity(dicts::CHANGES, name) {
                return self
                    .takes(call, arity, span)
                    .map(|()| self.change_dict(&dict, place, call, span));
            }
        } else if let Some(item) = self.types.part(ty, Form::Set) {
            if name == "clear" {
                let empty = self.empty_set(span);
                return self.clear(place, empty, ty, call, span);
            } else if let Some(arity) = arity(sets::CHANGES, name) {
                return self
                    .takes(call, arity, span)
                    .map(|()| self.change_set(place, item, call, span));
            }
        } else if let Some(item) = self.types.item(ty) {
            if name == "clear" {
                let empty = self.list(&[], ast::Brackets::Square, span);
                return self.clear(place, empty, ty, call, span);
            } else if let Some((_, arity, mutation)) = of_list {
                self.takes(call, arity, span)?;
                return Some(self.change_list(*mutation, place, item, call, span));
            }
        } else if of_list.is_some() {
            self.refuse_change(place.span, ty);
            return None;
        }
        let found = self.types.describe(ty);
        let error = self.error(call.name.span, format!("{found} has no method `{name}`"));
        self.report_type(match name {
            "add" => error.help("a list has `append`, and an empty set is `set()`"),
            "append" => error.help("a set has `add`"),
            _ => error,
        });
        None
    }

    fn clear(
        &mut self,
        place: Place,
        empty: Typed,
        ty: Ty,
        call: &Call,
        span: Span,
    ) -> Option<Typed> {
        self.takes(call, &(0..=0), span)?;
        let stmt = build::assign(Target::Place(place), self.expect(empty, ty));
        Some(Typed { expr: build::effects(vec![stmt], span), ty: Ty::NOTHING })
    }

    fn change_list(
        &mut self,
        mutation: Mutation,
        place: Place,
        item: Ty,
        call: &'a Call,
        span: Span,
    ) -> Typed {
        let (args, mut stmts) = (&call.args, Vec::new());
        if let Some(key) = keyword(call, "key") {
            let place = self.pin(place, &mut stmts);
            let sorted = self.sorted_by(place.read(), item, key, call);
            stmts.push(build::assign(Target::Place(place), sorted));
            return Typed { expr: build::effects(stmts, span), ty: Ty::NOTHING };
        }
        let mut lowered = match mutation {
            Mutation::Append | Mutation::Remove => vec![self.typed(&args[0], item)],
            Mutation::Extend => {
                let (expr, found) = self.items(&args[0]);
                vec![self.expect(Typed { expr, ty: found.list() }, item.list())]
            }
            Mutation::Pop => args.iter().map(|index| self.int(index)).collect(),
            Mutation::Insert => vec![self.int(&args[0]), self.typed(&args[1], item)],
            Mutation::Sort => vec![self.int_or(keyword(call, "reverse"), 0, span)],
            Mutation::Reverse => Vec::new(),
        };
        if matches!(mutation, Mutation::Sort | Mutation::Remove) {
            self.refuse_answer(&Typed { expr: build::int(0, place.span), ty: item });
        }
        // An error must show a missing item as people see it.
        if mutation == Mutation::Remove && !self.sort(item, span).is_plain() {
            let place = self.pin(place, &mut stmts);
            let list = Typed { expr: place.read(), ty: item.list() };
            let wanted = self.keep(lowered.remove(0), &mut stmts);
            let at = self.index_of(list, wanted, span);
            stmts.push(place.mutate(Mutation::Pop, vec![at]).into_stmt());
            return Typed { expr: build::effects(stmts, span), ty: Ty::NOTHING };
        }
        let ty = if mutation == Mutation::Pop { item } else { Ty::NOTHING };
        Typed { expr: place.mutate(mutation, lowered), ty }
    }
}
