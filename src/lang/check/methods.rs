//! The methods of lists and texts.

use std::ops::RangeInclusive;

use super::builtins::keyword;
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::ir::{Builtin, ExprKind, Mutation, Span};
use crate::lang::syntax::ast::{self, Call};
use crate::text::{offer, shortened};

/// Each method, how many arguments it takes, and the change that it makes.
const METHODS: [(&str, RangeInclusive<usize>, Option<Mutation>); 10] = [
    ("append", 1..=1, Some(Mutation::Append)),
    ("extend", 1..=1, Some(Mutation::Extend)),
    ("pop", 0..=1, Some(Mutation::Pop)),
    ("insert", 2..=2, Some(Mutation::Insert)),
    ("remove", 1..=1, Some(Mutation::Remove)),
    ("sort", 0..=0, Some(Mutation::Sort)),
    ("reverse", 0..=0, Some(Mutation::Reverse)),
    ("count", 1..=1, None),
    ("index", 1..=1, None),
    ("join", 1..=1, None),
];

pub fn is_method(name: &str) -> bool {
    METHODS.iter().any(|(known, ..)| *known == name)
}

impl<'a> Checker<'a> {
    pub(super) fn method(&mut self, receiver: &'a ast::Expr, call: &'a Call, span: Span) -> Typed {
        let name = call.name.text.as_str();
        let keywords: &[&str] = if name == "sort" { &["reverse"] } else { &[] };
        let on_integer = [("bit_length", Builtin::BitLength), ("bit_count", Builtin::Popcount)];
        if let Some(&(_, builtin)) = on_integer.iter().find(|(known, _)| *known == name)
            && self.fits_signature(call, &(0..=0), &[], span)
        {
            let args = vec![self.int(receiver)];
            return self.node(ExprKind::Builtin(builtin, args), Ty::INT, span);
        }
        match METHODS.iter().find(|(known, ..)| *known == name) {
            Some((_, arity, mutation)) if self.fits_signature(call, arity, keywords, span) => {
                return match mutation {
                    Some(mutation) => self.mutation(*mutation, receiver, call, span),
                    None => self.query(receiver, call, span),
                };
            }
            Some(_) => {}
            None => self.unknown_method(&call.name),
        }
        self.expr(receiver);
        self.unusable(call, span)
    }

    fn unknown_method(&mut self, name: &ast::Name) {
        let error = self.error(name.span, format!("unknown method `{}`", shortened(&name.text)));
        self.report(match name.text.as_str() {
            "push" | "push_back" | "add" => error.help("did you mean `append`?"),
            "size" | "length" | "len" => error.help("write `len(xs)`"),
            "copy" => error.help("assigning a list already copies it"),
            "clear" => error.help("assign `[]`"),
            "popleft" => error.help("write `xs.pop(0)`"),
            "contains" | "find" => error.help("write `x in xs`, or `xs.index(x)`"),
            "split" | "strip" => {
                error.help("a judge reads a word with `word()`, and a number with `read()`")
            }
            "format" => error.help("build text with f\"…{x}…\""),
            other if super::builtins::names().any(|known| known == other) => {
                error.help(format!("it is a function: `{other}(…)`"))
            }
            other => offer(error, other, "methods", &METHODS.map(|(name, ..)| name)),
        });
    }

    fn mutation(
        &mut self,
        mutation: Mutation,
        receiver: &'a ast::Expr,
        call: &'a Call,
        span: Span,
    ) -> Typed {
        let (place, list, item) = self.list_place(receiver);
        let args = &call.args;
        let lowered = match mutation {
            Mutation::Append | Mutation::Remove => vec![self.typed(&args[0], item)],
            Mutation::Extend => {
                let (expr, found) = self.items(&args[0]);
                vec![self.expect(Typed { expr, ty: found.list() }, list)]
            }
            Mutation::Pop => args.iter().map(|index| self.int(index)).collect(),
            Mutation::Insert => vec![self.int(&args[0]), self.typed(&args[1], item)],
            Mutation::Sort => vec![self.int_or(keyword(call, "reverse"), 0, span)],
            Mutation::Reverse => Vec::new(),
        };
        if matches!(mutation, Mutation::Sort | Mutation::Remove) {
            let compared = Typed { expr: self.integer(0, receiver.span), ty: item };
            self.refuse_answer(&compared);
        }
        let ty = if mutation == Mutation::Pop { item } else { Ty::NOTHING };
        match mutation {
            Mutation::Pop => self.note_taking(receiver),
            _ => self.note_change(receiver),
        }
        self.node(ExprKind::Mutate(mutation, place.into(), lowered), ty, span)
    }

    fn query(&mut self, receiver: &'a ast::Expr, call: &'a Call, span: Span) -> Typed {
        let (receiver, arg) = (self.printable(receiver), &call.args[0]);
        if call.name.text != "join" {
            let item = self.item_of(&receiver);
            let builtin = if call.name.text == "count" { Builtin::Count } else { Builtin::IndexOf };
            let args = vec![receiver.expr, self.typed(arg, item)];
            return self.node(ExprKind::Builtin(builtin, args), Ty::INT, span);
        }
        let (separator, (parts, part)) = (self.expect(receiver, Ty::TEXT), self.items(arg));
        if !self.types.unify(part, Ty::TEXT) {
            let found = self.types.describe(part.list());
            let error = self.error(arg.span, format!("expected a list of texts, found {found}"));
            self.report_type(error.help("write `str(x) for x in xs`"));
        }
        self.node(ExprKind::Builtin(Builtin::Join, vec![separator, parts]), Ty::TEXT, span)
    }
}
