//! Calls, and the signatures of the built-in functions.

use std::ops::RangeInclusive;

use super::build;
use super::scope::Meaning;
use super::types::Ty;
use super::{Checker, Typed, chance, digits};
use crate::lang::Form;
use crate::lang::ir::{
    BinaryOp, Builtin, CompareOp, Expr, ExprKind, Lane, Reduce, Span, Stmt, StmtKind, Target, Type,
    UnaryOp,
};
use crate::lang::syntax::ast::{self, Brackets, Call};
use crate::lang::syntax::habits;
use crate::text::{closest, counted, shortened};

const MANY: usize = usize::MAX;

/// Each built-in, how many arguments it takes, and the names of those that go by name.
const SIGNATURES: &[(&str, RangeInclusive<usize>, &[&str])] = &[
    ("Fraction", 1..=2, &[]),
    ("abs", 1..=1, &[]),
    ("all", 1..=1, &[]),
    ("any", 1..=1, &[]),
    ("automaton", 3..=MANY, &[]),
    ("bin", 1..=1, &[]),
    ("bit_length", 1..=1, &[]),
    ("bool", 1..=1, &[]),
    ("choice", 1..=2, &["weights"]),
    ("chr", 1..=1, &[]),
    ("comb", 2..=2, &[]),
    ("combinations", 2..=2, &[]),
    ("dict", 0..=1, &[]),
    ("digits", 2..=2, &[]),
    ("divmod", 2..=2, &[]),
    ("enumerate", 1..=2, &["start"]),
    ("eof", 0..=0, &[]),
    ("filter", 2..=2, &[]),
    ("from_digits", 2..=2, &[]),
    ("frozenset", 0..=1, &[]),
    ("gcd", 0..=MANY, &[]),
    ("input", 0..=0, &[]),
    ("int", 1..=2, &[]),
    ("isqrt", 1..=1, &[]),
    ("lcm", 0..=MANY, &[]),
    ("len", 1..=1, &[]),
    ("list", 0..=1, &[]),
    ("lists", 2..=2, &[]),
    ("lowest_term", 2..=2, &[]),
    ("map", 2..=MANY, &[]),
    ("max", 1..=MANY, &["default", "key"]),
    ("mex", 1..=1, &[]),
    ("min", 1..=MANY, &["default", "key"]),
    ("next", 1..=2, &[]),
    ("ord", 1..=1, &[]),
    ("permutations", 1..=2, &[]),
    ("popcount", 1..=1, &[]),
    ("pow", 2..=3, &[]),
    ("print", 0..=MANY, &["sep", "end", "flush"]),
    ("product", 1..=MANY, &["repeat"]),
    ("randint", 2..=2, &[]),
    ("range", 1..=3, &[]),
    ("read", 0..=0, &[]),
    ("reversed", 1..=1, &[]),
    ("set", 0..=1, &[]),
    ("sorted", 1..=1, &["reverse", "key"]),
    ("str", 1..=1, &[]),
    ("sum", 1..=2, &[]),
    ("tuple", 0..=1, &[]),
    ("unique", 1..=1, &[]),
    ("word", 0..=0, &[]),
    ("xor", 1..=1, &[]),
    ("zip", 1..=MANY, &[]),
];

/// Those with a fixed number of integer arguments, which `*` may give them.
const UNPACKING: [&str; 4] = ["comb", "divmod", "pow", "range"];

pub fn names<'n>() -> impl Iterator<Item = &'n str> {
    SIGNATURES.iter().map(|(name, ..)| *name).chain(["solve", "solve_sum"])
}

pub fn keyword<'a>(call: &'a Call, name: &str) -> Option<&'a ast::Expr> {
    call.keywords.iter().find(|(keyword, _)| keyword.text == name).map(|(_, value)| value)
}

impl<'a> Checker<'a> {
    pub(super) fn user_function(&self, name: &str) -> Option<usize> {
        // One that is declared further down does not yet hide a built-in.
        let is_builtin = names().any(|known| known == name) && !chance::NAMES.contains(&name);
        let later = || if is_builtin { None } else { self.globals.get(name) };
        self.closure(name).or_else(|| {
            match self.visible(name).or_else(|| Some(later()?.meaning))? {
                Meaning::Function(template) => Some(template),
                _ => None,
            }
        })
    }

    pub(super) fn call(&mut self, call: &'a Call, span: Span) -> Typed {
        let name = call.name.text.as_str();
        if let Some(template) = self.user_function(name) {
            return self.call_function(template, call, span);
        } else if let Some(drawn) = self.drawing(call, span) {
            return drawn;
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
        // A function's name would only be a second error.
        let is_function =
            |arg: &&ast::Expr| arg.name().is_some_and(|it| names().any(|known| known == it));
        for arg in call.args.iter().filter(|arg| !is_function(arg)) {
            match &arg.kind {
                ast::ExprKind::Starred(list) => self.expr(list),
                ast::ExprKind::Lambda(..) => continue,
                _ => self.expr(arg),
            };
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
            if !keywords.contains(&text.as_str()) {
                self.refuse(span, format!("`{name}` has no argument named `{}`", shortened(text)));
            } else if call.keywords[..index].iter().any(|(earlier, _)| earlier.text == *text) {
                self.refuse(span, format!("`{text}` is given twice"));
            } else {
                continue;
            }
            return false;
        }
        if UNPACKING.contains(&name.as_str()) && call.args.iter().any(ast::Expr::is_starred) {
            return true;
        } else if !arity.contains(&given) {
            let wanted = match (*arity.start(), *arity.end()) {
                (least, MANY) => format!("at least {}", counted(least, "argument")),
                (least, most) if least == most => counted(least, "argument"),
                (least, most) => format!("{least} to {most} arguments"),
            };
            self.refuse(span, format!("`{name}` takes {wanted}, and this gives {given}"));
        }
        arity.contains(&given)
    }

    /// The list that a loop over an expression would walk, and the type of its items.
    pub(super) fn items(&mut self, expr: &'a ast::Expr) -> (Expr, Ty) {
        let value = self.value(expr);
        self.iterable(value)
    }

    fn integers(&mut self, expr: &'a ast::Expr) -> Expr {
        let value = self.value(expr);
        self.as_integers(value)
    }

    fn as_integers(&mut self, value: Typed) -> Expr {
        if self.types.form(value.ty).is_none() {
            return self.expect(value, Ty::INTS);
        }
        let (expr, item) = self.iterable(value);
        self.expect(Typed { expr, ty: item.list() }, Ty::INTS)
    }

    /// The same, for items that will be compared.
    pub(super) fn ordered_items(&mut self, expr: &'a ast::Expr) -> (Expr, Ty) {
        let (expr, ty) = self.items(expr);
        let items = Typed { expr, ty };
        self.refuse_answer(&items);
        (items.expr, ty)
    }

    pub(super) fn int_or(&mut self, expr: Option<&'a ast::Expr>, default: i64, span: Span) -> Expr {
        match expr {
            Some(expr) => self.int(expr),
            None => build::int(default, span),
        }
    }

    /// The number of arguments is right.
    fn builtin(&mut self, call: &'a Call, span: Span) -> Typed {
        let (name, args) = (call.name.text.as_str(), &call.args[..]);
        let (builtin, lowered, ty) = match name {
            "min" => return self.extreme(Reduce::Min, call, span),
            "max" => return self.extreme(Reduce::Max, call, span),
            "sum" | "xor" | "any" | "all" => return self.total(call, span),
            "int" | "bool" | "list" | "tuple" => return self.conversion(call, span),
            "set" | "frozenset" if args.is_empty() => return self.empty_set(span),
            "set" | "frozenset" => return self.set_of(&args[0], span),
            "dict" => return self.dict_of(args.first(), span),
            _ if digits::NAMES.contains(&name) => return self.numeral(call, span),
            _ if chance::NAMES.contains(&name) => return self.chance_builtin(call, span),
            "map" => return self.map(call),
            "filter" => return self.filter(call),
            "next" => return self.first(call, span),
            "bin" => return self.binary_digits(&args[0], span),
            "str" => return self.as_text(&args[0]),
            "print" => return self.print(call, span),
            "zip" | "product" | "enumerate" => return self.tuples(call, span),
            "gcd" => return self.pairwise(Builtin::Gcd, 0, args, span),
            "lcm" => return self.pairwise(Builtin::Lcm, 1, args, span),
            _ if UNPACKING.contains(&name) && args.iter().any(ast::Expr::is_starred) => {
                return self.unpacked_call(call, span);
            }
            "comb" => (Builtin::Comb, self.ints(args), Ty::INT),
            "divmod" => (Builtin::DivMod, self.ints(args), Ty::INTS),
            "pow" if args.len() == 3 => (Builtin::PowMod, self.ints(args), Ty::INT),
            "pow" => {
                let (base, exponent) = (self.int(&args[0]).into(), self.int(&args[1]).into());
                return self.node(ExprKind::Binary(BinaryOp::Pow, base, exponent), Ty::INT, span);
            }
            "abs" => (Builtin::Abs, vec![self.int(&args[0])], Ty::INT),
            "isqrt" => (Builtin::Isqrt, vec![self.int(&args[0])], Ty::INT),
            "popcount" => (Builtin::Popcount, vec![self.int(&args[0])], Ty::INT),
            "bit_length" => (Builtin::BitLength, vec![self.int(&args[0])], Ty::INT),
            "mex" => (Builtin::Mex, vec![self.integers(&args[0])], Ty::INT),
            "chr" => (Builtin::Chr, vec![self.int(&args[0])], Ty::TEXT),
            "ord" => {
                let text = self.typed(&args[0], Ty::TEXT);
                if let Some(expr) = text.code() {
                    return Typed { expr, ty: Ty::INT };
                }
                (Builtin::Ord, vec![text], Ty::INT)
            }
            "len" => {
                let of = self.value(&args[0]);
                if self.types.part(of.ty, Form::Set).is_some() {
                    let sort = self.sort(of.ty, span);
                    return Typed { expr: self.set_size(of.expr, &sort), ty: Ty::INT };
                }
                let is_list = self.types.resolve(of.ty) == Ty::TEXT
                    || self.types.part(of.ty, Form::Tuple).is_some();
                (Builtin::Len, vec![if is_list { of.expr } else { self.iterable(of).0 }], Ty::INT)
            }
            "sorted" if let Some(key) = keyword(call, "key") => {
                let (items, item) = self.items(&args[0]);
                return Typed { expr: self.sorted_by(items, item, key, call), ty: item.list() };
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
            _ => {
                self.note_judging(span);
                match name {
                    "read" => (Builtin::Read, Vec::new(), Ty::INT),
                    "word" => (Builtin::Word, Vec::new(), Ty::TEXT),
                    "input" => (Builtin::Line, Vec::new(), Ty::TEXT),
                    _ => (Builtin::Eof, Vec::new(), Ty::INT),
                }
            }
        };
        self.node(ExprKind::Builtin(builtin, lowered), ty, span)
    }

    /// `next(items)`, or `next(items, default)`.
    fn first(&mut self, call: &'a Call, span: Span) -> Typed {
        if !matches!(&call.args[0].kind, ast::ExprKind::Comprehension(inner) if inner.is_generator)
        {
            let help = "there are no iterators; index a list";
            self.advise(call.args[0].span, "`next` takes a generator, written in place", help);
        }
        let ((items, ty), mut stmts) = (self.items(&call.args[0]), Vec::new());
        let items = self.keep(items, &mut stmts);
        let mut first = Typed { expr: items.clone().at(build::int(0, span)), ty };
        if let Some(default) = call.args.get(1) {
            let default = self.maybe(default);
            first = self.either(items, first, default);
        }
        Typed { expr: first.expr.after(stmts), ..first }
    }

    fn extreme(&mut self, reduce: Reduce, call: &'a Call, span: Span) -> Typed {
        let key = keyword(call, "key");
        let default = keyword(call, "default").filter(|_| key.is_none()).map(|it| self.maybe(it));
        let (items, item) = match &call.args[..] {
            [ast::Expr { kind: ast::ExprKind::Comprehension(inner), .. }] if key.is_none() => {
                return self.fold(inner, reduce, default, span);
            }
            [items] if !items.is_starred() => self.items(items),
            several => {
                let items = self.list(several, Brackets::Square, span);
                self.iterable(items)
            }
        };
        if let Some(key) = key {
            return self.extreme_by(reduce, (items, item), key, call, span);
        }
        let items = Typed { expr: items, ty: item.list() };
        self.refuse_answer(&items);
        let item = self.types.part(item, Form::Optional).unwrap_or(item);
        let items = Typed { expr: self.coerce(items, item.list()), ty: item.list() };
        let item = default.as_ref().and_then(|it| self.common(item, it.ty)).unwrap_or(item);
        let items = self.coerce(items, item.list());
        let args = [items].into_iter().chain(default.map(|default| self.expect(default, item)));
        self.builtin_node(Builtin::Reduce(reduce), args.collect(), item, span)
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
                    let (items, item) = self.ordered_items(items);
                    match self.sort(item, span) {
                        sort if sort.form().is_none() => items,
                        sort => {
                            self.mapped(items, |c, it| c.tested(it, &sort).unary(UnaryOp::Truth))
                        }
                    }
                } else {
                    let value = self.value(items);
                    if reduce == Reduce::Sum && self.types.resolve(value.ty) == Ty::FRACTION.list()
                    {
                        let total = self.fraction_sum(value.expr);
                        return self.total_from(total, call, span);
                    }
                    self.as_integers(value)
                };
                self.node(ExprKind::Builtin(Builtin::Reduce(reduce), vec![items]), Ty::INT, span)
            }
        };
        self.total_from(total, call, span)
    }

    /// Adds the start of a `sum`, if it has one.
    fn total_from(&mut self, total: Typed, call: &'a Call, span: Span) -> Typed {
        let Some(start) = call.args.get(1) else { return total };
        if self.is_fraction(total.ty) {
            let start = self.value(start);
            return self.fraction_binary(BinaryOp::Add, total, start, span);
        }
        let sum = ExprKind::Binary(BinaryOp::Add, total.expr.into(), self.int(start).into());
        self.node(sum, Ty::INT, span)
    }

    fn ints(&mut self, args: &'a [ast::Expr]) -> Vec<Expr> {
        args.iter().map(|arg| self.int(arg)).collect()
    }

    /// The integers that some arguments stand for, as one list.
    fn int_list(&mut self, args: &'a [ast::Expr], span: Span) -> Expr {
        let list = self.list(args, Brackets::Square, span);
        self.expect(list, Ty::INTS)
    }

    /// Joins any number of integers two at a time, from `identity`.
    fn pairwise(
        &mut self,
        builtin: Builtin,
        identity: i64,
        args: &'a [ast::Expr],
        span: Span,
    ) -> Typed {
        let join = |a, b| build::builtin(builtin, vec![a, b], Type::Int, span);
        if (2..=32).contains(&args.len()) && !args.iter().any(ast::Expr::is_starred) {
            let first = self.int(&args[0]);
            return Typed {
                expr: self.ints(&args[1..]).into_iter().fold(first, join),
                ty: Ty::INT,
            };
        }
        let list = self.int_list(args, span);
        let (result, so_far) = self.spare(Type::Int, span);
        let (target, item) = self.spare(Type::Int, span);
        let body = vec![build::assign(result.clone(), join(so_far.clone(), item))];
        let each = Stmt { kind: StmtKind::For(vec![Lane::Items(target, list)], body), span };
        let stmts = vec![build::assign(result, build::int(identity, span)), each];
        Typed { expr: so_far.after(stmts), ty: Ty::INT }
    }

    /// A call of one of [`UNPACKING`] with a `*`. The wrong number of items is an error when it runs.
    fn unpacked_call(&mut self, call: &'a Call, span: Span) -> Typed {
        let (name, mut stmts) = (call.name.text.as_str(), Vec::new());
        let list = self.int_list(&call.args, span);
        let list = self.keep(list, &mut stmts);
        let number = |n| build::int(n, span);
        let default_if_under = |count, default| {
            let is_short = list.clone().length().compare(CompareOp::Lt, number(count));
            is_short.choose(number(default).in_list(), build::blank(list.ty.clone(), span))
        };
        let (count, whole) = match name {
            "range" => {
                let from_start = default_if_under(2, 0).binary(BinaryOp::Add, list.clone());
                (3, from_start.binary(BinaryOp::Add, default_if_under(3, 1)))
            }
            _ => (2, list.clone()),
        };
        let (targets, mut args): (_, Vec<_>) =
            (0..count).map(|_| self.spare(Type::Int, span)).unzip();
        stmts.push(build::assign(Target::Unpack(targets), whole));
        let result = match name {
            "range" => self.builtin_node(Builtin::Range, args, Ty::INTS, span),
            "divmod" => self.builtin_node(Builtin::DivMod, args, Ty::INTS, span),
            "comb" => self.builtin_node(Builtin::Comb, args, Ty::INT, span),
            _ => Typed { expr: args.remove(0).binary(BinaryOp::Pow, args.remove(0)), ty: Ty::INT },
        };
        Typed { expr: result.expr.after(stmts), ..result }
    }

    fn conversion(&mut self, call: &'a Call, span: Span) -> Typed {
        let Some(arg) = call.args.first() else { return self.list(&[], Brackets::Square, span) };
        match call.name.text.as_str() {
            "list" | "tuple" => {
                let (expr, item) = self.items(arg);
                Typed { expr, ty: item.list() }
            }
            "bool" => Typed { expr: self.condition(arg).expr.unary(UnaryOp::Truth), ty: Ty::INT },
            _ => {
                let value = self.value(arg);
                if self.types.resolve(value.ty) != Ty::TEXT && call.args.len() == 1 {
                    return Typed { expr: self.expect(value, Ty::INT), ty: Ty::INT };
                }
                let args =
                    vec![self.expect(value, Ty::TEXT), self.int_or(call.args.get(1), 10, span)];
                self.builtin_node(Builtin::ParseInt, args, Ty::INT, span)
            }
        }
    }
}
