//! Calls, and the signatures of the built-in functions.

use std::ops::RangeInclusive;

use super::scope::Meaning;
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::Value;
use crate::lang::ir::{BinaryOp, Builtin, Expr, ExprKind, Reduce, Span};
use crate::lang::syntax::ast::{self, Call};
use crate::lang::syntax::habits;
use crate::text::{closest, counted, shortened};

const MANY: usize = usize::MAX;

/// Each built-in, how many arguments it takes, and the names of those that go by name.
const SIGNATURES: &[(&str, RangeInclusive<usize>, &[&str])] = &[
    ("abs", 1..=1, &[]),
    ("all", 1..=1, &[]),
    ("any", 1..=1, &[]),
    ("bit_length", 1..=1, &[]),
    ("bool", 1..=1, &[]),
    ("chr", 1..=1, &[]),
    ("comb", 2..=2, &[]),
    ("combinations", 2..=2, &[]),
    ("divmod", 2..=2, &[]),
    ("enumerate", 1..=2, &["start"]),
    ("eof", 0..=0, &[]),
    ("gcd", 2..=32, &[]),
    ("int", 1..=1, &[]),
    ("isqrt", 1..=1, &[]),
    ("lcm", 2..=32, &[]),
    ("len", 1..=1, &[]),
    ("list", 0..=1, &[]),
    ("lists", 2..=2, &[]),
    ("max", 1..=MANY, &["default"]),
    ("mex", 1..=1, &[]),
    ("min", 1..=MANY, &["default"]),
    ("ord", 1..=1, &[]),
    ("permutations", 1..=2, &[]),
    ("popcount", 1..=1, &[]),
    ("pow", 2..=3, &[]),
    ("print", 0..=MANY, &["sep", "end"]),
    ("product", 1..=MANY, &[]),
    ("range", 1..=3, &[]),
    ("read", 0..=0, &[]),
    ("reversed", 1..=1, &[]),
    ("sorted", 1..=1, &["reverse"]),
    ("str", 1..=1, &[]),
    ("sum", 1..=2, &[]),
    ("unique", 1..=1, &[]),
    ("word", 0..=0, &[]),
    ("xor", 1..=1, &[]),
    ("zip", 1..=MANY, &[]),
];

pub fn names<'n>() -> impl Iterator<Item = &'n str> {
    SIGNATURES.iter().map(|(name, ..)| *name).chain(["solve", "solve_sum"])
}

pub fn keyword<'a>(call: &'a Call, name: &str) -> Option<&'a ast::Expr> {
    call.keywords.iter().find(|(keyword, _)| keyword.text == name).map(|(_, value)| value)
}

impl<'a> Checker<'a> {
    pub(super) fn user_function(&self, name: &str) -> Option<usize> {
        match self.visible(name)? {
            Meaning::Function(template) => Some(template),
            _ => None,
        }
    }

    pub(super) fn call(&mut self, call: &'a Call, span: Span) -> Typed {
        let name = call.name.text.as_str();
        if let Some(template) = self.user_function(name) {
            if call.is_spread {
                self.refuse(span, format!("this `{name}` is not the built-in, and takes no `*`"));
            }
            return self.call_function(template, call, span);
        }
        if matches!(name, "solve" | "solve_sum") {
            return self.solve(call, span);
        }
        match SIGNATURES.iter().find(|(known, ..)| *known == name) {
            Some((_, arity, keywords)) if self.fits_signature(call, arity, keywords, span) => {
                return self.builtin(call, span);
            }
            Some(_) => {}
            None => self.unknown_function(&call.name),
        }
        self.unusable(call, span)
    }

    /// Still reads the arguments of a call that is wrong, lest their names be reported as unread.
    pub(super) fn unusable(&mut self, call: &'a Call, span: Span) -> Typed {
        // The first of these is a function, whose name would only be a second error.
        for arg in call.args.iter().skip(matches!(&*call.name.text, "map" | "filter").into()) {
            self.expr(arg);
        }
        self.unknown(span)
    }

    fn unknown_function(&mut self, name: &'a ast::Name) {
        let (text, shown) = (name.text.as_str(), shortened(&name.text));
        if self.local(text).is_some() || self.visible(text).is_some() {
            let help = format!("to index a list, write `{shown}[…]`; a product needs its `*`");
            return self.advise(name.span, format!("`{shown}` is not a function"), help);
        }
        if self.globals.contains_key(text) || self.mistakes.is_full() {
            return self.unknown_name(text, name.span);
        }
        let declared = self.globals.keys().copied().filter(|n| self.user_function(n).is_some());
        let help = match (habits::missing_function(text), closest(text, declared.chain(names()))) {
            (Some(help), _) => Some(help.to_owned()),
            _ if self.moves.contains_key(text) => Some("a move cannot be called".into()),
            (_, meant) => meant.map(|meant| format!("did you mean `{meant}`?")),
        };
        let error = self.error(name.span, format!("unknown function `{shown}`"));
        self.report(help.into_iter().fold(error, |error, help| error.help(help)));
    }

    pub(super) fn fits_signature(
        &mut self,
        call: &Call,
        arity: &RangeInclusive<usize>,
        keywords: &[&str],
        span: Span,
    ) -> bool {
        let (name, given) = (&call.name.text, call.args.len());
        for (index, (keyword, _)) in call.keywords.iter().enumerate() {
            let (text, span) = (&keyword.text, keyword.span);
            if text == "key" {
                let help = "work on pairs, as in `min([f(x), x] for x in xs)[1]`";
                self.advise(span, "there is no `key=`", help);
            } else if !keywords.contains(&text.as_str()) {
                self.refuse(span, format!("`{name}` has no argument named `{}`", shortened(text)));
            } else if call.keywords[..index].iter().any(|(earlier, _)| earlier.text == *text) {
                self.refuse(span, format!("`{text}` is given twice"));
            } else {
                continue;
            }
            return false;
        }
        if !arity.contains(&given) {
            let wanted = match (*arity.start(), *arity.end()) {
                (least, MANY) => format!("at least {}", counted(least, "argument")),
                (least, most) if least == most => counted(least, "argument"),
                (least, most) => format!("{least} to {most} arguments"),
            };
            self.refuse(span, format!("`{name}` takes {wanted}, and this gives {given}"));
        }
        arity.contains(&given)
    }

    /// A list, with a text taken as its characters, and the type of its items.
    pub(super) fn items(&mut self, expr: &'a ast::Expr) -> (Expr, Ty) {
        let value = self.value(expr);
        let item = self.item_of(&value);
        if self.types.resolve(value.ty) != Ty::TEXT {
            return (value.expr, item);
        }
        let chars = ExprKind::Builtin(Builtin::Chars, vec![value.expr]);
        (self.node(chars, item.list(), expr.span).expr, item)
    }

    /// The same, for items that will be compared.
    fn ordered_items(&mut self, expr: &'a ast::Expr) -> (Expr, Ty) {
        let (expr, ty) = self.items(expr);
        let items = Typed { expr, ty };
        self.refuse_answer(&items);
        (items.expr, ty)
    }

    pub(super) fn int_or(&mut self, expr: Option<&'a ast::Expr>, default: i64, span: Span) -> Expr {
        match expr {
            Some(expr) => self.int(expr),
            None => self.integer(default, span),
        }
    }

    /// The number of arguments is right.
    fn builtin(&mut self, call: &'a Call, span: Span) -> Typed {
        let (name, args) = (call.name.text.as_str(), &call.args[..]);
        let (builtin, lowered, ty) = match name {
            "min" => return self.extreme(Reduce::Min, call, span),
            "max" => return self.extreme(Reduce::Max, call, span),
            "sum" | "xor" | "any" | "all" => return self.total(call, span),
            "int" | "bool" | "list" => return self.conversion(call, span),
            "gcd" => return self.pairwise(Builtin::Gcd, args, span),
            "lcm" => return self.pairwise(Builtin::Lcm, args, span),
            "comb" => (Builtin::Comb, self.ints(args), Ty::INT),
            "divmod" => (Builtin::DivMod, self.ints(args), Ty::INTS),
            "pow" if args.len() == 3 => (Builtin::PowMod, self.ints(args), Ty::INT),
            "pow" => {
                let (base, exponent) = (self.int(&args[0]).into(), self.int(&args[1]).into());
                return self.node(ExprKind::Binary(BinaryOp::Pow, base, exponent), Ty::INT, span);
            }
            "zip" | "product" if call.is_spread => {
                let ty = self.types.fresh().list().list();
                let builtin = if name == "zip" { Builtin::Transpose } else { Builtin::Product };
                (builtin, vec![self.typed(&args[0], ty)], ty)
            }
            "product" => {
                let item = self.types.fresh();
                let columns = args.iter().map(|arg| self.tuple_column(arg, item, name)).collect();
                let rows = self.node(ExprKind::List(columns), item.list().list(), span);
                (Builtin::Product, vec![rows.expr], rows.ty)
            }
            "abs" => (Builtin::Abs, vec![self.int(&args[0])], Ty::INT),
            "isqrt" => (Builtin::Isqrt, vec![self.int(&args[0])], Ty::INT),
            "popcount" => (Builtin::Popcount, vec![self.int(&args[0])], Ty::INT),
            "bit_length" => (Builtin::BitLength, vec![self.int(&args[0])], Ty::INT),
            "mex" => (Builtin::Mex, vec![self.typed(&args[0], Ty::INTS)], Ty::INT),
            "chr" => (Builtin::Chr, vec![self.int(&args[0])], Ty::TEXT),
            "ord" => (Builtin::Ord, vec![self.typed(&args[0], Ty::TEXT)], Ty::INT),
            "str" => (Builtin::Str, vec![self.shown(&args[0]).expr], Ty::TEXT),
            "len" => {
                let of = self.value(&args[0]);
                self.item_of(&of);
                (Builtin::Len, vec![of.expr], Ty::INT)
            }
            "range" => {
                let (start, rest) =
                    if args.len() == 1 { (None, args) } else { (args.first(), &args[1..]) };
                let (start, stop) = (self.int_or(start, 0, span), self.int(&rest[0]));
                (Builtin::Range, vec![start, stop, self.int_or(rest.get(1), 1, span)], Ty::INTS)
            }
            "sorted" => {
                let (items, item) = self.ordered_items(&args[0]);
                let reverse = self.int_or(keyword(call, "reverse"), 0, span);
                (Builtin::Sorted, vec![items, reverse], item.list())
            }
            "unique" => {
                let (items, item) = self.ordered_items(&args[0]);
                (Builtin::Unique, vec![items], item.list())
            }
            "reversed" => {
                let (items, item) = self.items(&args[0]);
                (Builtin::Reversed, vec![items], item.list())
            }
            "combinations" | "permutations" => {
                let (items, item) = self.items(&args[0]);
                let lowered = [items].into_iter().chain(args.get(1).map(|size| self.int(size)));
                let builtin = if name == "combinations" {
                    Builtin::Combinations
                } else {
                    Builtin::Permutations
                };
                (builtin, lowered.collect(), item.list().list())
            }
            "lists" => {
                let ((values, item), lengths) = (self.items(&args[0]), self.value(&args[1]));
                if !self.types.unify(lengths.ty, Ty::INT) && !self.types.unify(lengths.ty, Ty::INTS)
                {
                    self.mismatch(args[1].span, "a length or a range of lengths", lengths.ty);
                }
                (Builtin::Lists, vec![values, lengths.expr], item.list().list())
            }
            "enumerate" => {
                let items = self.tuple_column(&args[0], Ty::INT, name);
                let start = self.int_or(args.get(1).or(keyword(call, "start")), 0, span);
                (Builtin::Enumerate, vec![items, start], Ty::INTS.list())
            }
            "zip" => {
                let item = self.types.fresh();
                let columns = args.iter().map(|arg| self.tuple_column(arg, item, name));
                (Builtin::Zip, columns.collect(), item.list().list())
            }
            "print" => (Builtin::Print, self.print_args(call, span), Ty::NOTHING),
            _ => {
                self.note_judging(span);
                match name {
                    "read" => (Builtin::Read, Vec::new(), Ty::INT),
                    "word" => (Builtin::Word, Vec::new(), Ty::TEXT),
                    _ => (Builtin::Eof, Vec::new(), Ty::INT),
                }
            }
        };
        self.node(ExprKind::Builtin(builtin, lowered), ty, span)
    }

    /// An argument of a `zip` or an `enumerate` whose tuples are kept, and so are lists.
    fn tuple_column(&mut self, arg: &'a ast::Expr, item: Ty, name: &str) -> Expr {
        let (items, found) = self.items(arg);
        if !self.types.unify(item, found) {
            let [a, b] = [item, found].map(|ty| self.types.describe(ty));
            let error = self.error(arg.span, format!("each tuple would hold {a} and {b}"));
            self.report_type(error.help(match name {
                "product" => "write a comprehension with several `for`s".into(),
                _ => format!("unpack them at once: `for a, b in {name}(…)`"),
            }));
        }
        items
    }

    fn print_args(&mut self, call: &'a Call, span: Span) -> Vec<Expr> {
        self.note_print(span);
        let mut text = |name, default| match keyword(call, name) {
            Some(given) => self.typed(given, Ty::TEXT),
            None => self.node(ExprKind::Literal(Value::char(default)), Ty::TEXT, span).expr,
        };
        let mut args = vec![text("sep", ' '), text("end", '\n')];
        if call.is_spread {
            let (items, _) = self.ordered_items(&call.args[0]);
            let joined = ExprKind::Builtin(Builtin::Join, vec![args.remove(0), items]);
            args.insert(0, self.node(ExprKind::Literal(Value::char(' ')), Ty::TEXT, span).expr);
            args.push(self.node(joined, Ty::TEXT, span).expr);
        } else {
            args.extend(call.args.iter().map(|arg| self.shown(arg).expr));
        }
        args
    }

    fn extreme(&mut self, reduce: Reduce, call: &'a Call, span: Span) -> Typed {
        let default = keyword(call, "default").map(|default| self.value(default));
        let (items, item) = match &call.args[..] {
            [ast::Expr { kind: ast::ExprKind::Comprehension(inner), .. }] => {
                return self.fold(inner, reduce, default, span);
            }
            [items] => self.ordered_items(items),
            several => {
                let items = self.list(several, span);
                self.refuse_answer(&items);
                let item = self.item_of(&items);
                (items.expr, item)
            }
        };
        let args = [items].into_iter().chain(default.map(|default| self.expect(default, item)));
        self.node(ExprKind::Builtin(Builtin::Reduce(reduce), args.collect()), item, span)
    }

    fn total(&mut self, call: &'a Call, span: Span) -> Typed {
        let (reduce, stops_early) = match call.name.text.as_str() {
            "sum" => (Reduce::Sum, false),
            "xor" => (Reduce::Xor, false),
            "any" => (Reduce::Any, true),
            _ => (Reduce::All, true),
        };
        let items = &call.args[0];
        let total = match &items.kind {
            ast::ExprKind::Comprehension(inner) if inner.is_generator || !stops_early => {
                self.fold(inner, reduce, None, span)
            }
            _ => {
                let items = if stops_early {
                    self.ordered_items(items).0
                } else {
                    self.typed(items, Ty::INTS)
                };
                self.node(ExprKind::Builtin(Builtin::Reduce(reduce), vec![items]), Ty::INT, span)
            }
        };
        let Some(start) = call.args.get(1) else { return total };
        let sum = ExprKind::Binary(BinaryOp::Add, total.expr.into(), self.int(start).into());
        self.node(sum, Ty::INT, span)
    }

    fn ints(&mut self, args: &'a [ast::Expr]) -> Vec<Expr> {
        args.iter().map(|arg| self.int(arg)).collect()
    }

    fn pairwise(&mut self, builtin: Builtin, args: &'a [ast::Expr], span: Span) -> Typed {
        let mut result = Typed { expr: self.int(&args[0]), ty: Ty::INT };
        for arg in &args[1..] {
            let pair = vec![result.expr, self.int(arg)];
            result = self.node(ExprKind::Builtin(builtin, pair), Ty::INT, span);
        }
        result
    }

    fn conversion(&mut self, call: &'a Call, span: Span) -> Typed {
        let Some(arg) = call.args.first() else { return self.list(&[], span) };
        match call.name.text.as_str() {
            "list" => {
                let (expr, item) = self.items(arg);
                Typed { expr, ty: item.list() }
            }
            "bool" => {
                let value = self.condition(arg);
                self.truth(value)
            }
            _ => {
                let value = self.value(arg);
                if self.types.resolve(value.ty) == Ty::TEXT {
                    return self.node(
                        ExprKind::Builtin(Builtin::ParseInt, vec![value.expr]),
                        Ty::INT,
                        span,
                    );
                }
                Typed { expr: self.expect(value, Ty::INT), ty: Ty::INT }
            }
        }
    }
}
