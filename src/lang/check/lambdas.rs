//! Built-ins that take a function, which is written out where it is called.

use super::build::{builtin, fold, list_of};
use super::builtins::keyword;
use super::scope::Binding;
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::ir::{Builtin, Clause, Expr, Lane, Reduce, Span, Type};
use crate::lang::syntax::ast::{self, Call};
use crate::text::counted;

impl<'a> Checker<'a> {
    /// A comprehension over lists in step, whose variables are a function's arguments. `finish`
    /// gets the arguments and the function's result, and gives the item and any condition.
    fn applying(
        &mut self,
        function: &'a ast::Expr,
        call: &'a Call,
        lists: Vec<(Expr, Ty)>,
        finish: impl FnOnce(&mut Self, &'a [ast::Expr], &'a ast::Expr) -> (Typed, Option<Expr>),
    ) -> Typed {
        let function = call.named_function.as_ref().unwrap_or(function);
        let (args, result) = match &function.kind {
            ast::ExprKind::Lambda(args, result) if args.len() == lists.len() => (args, result),
            _ => {
                let wanted = counted(lists.len(), "argument");
                let message =
                    format!("expected a function's name, or a lambda that takes {wanted}");
                self.refuse(function.span, message);
                return self.unknown(function.span);
            }
        };
        let hidden = self.hidden_by(args);
        let mut after = Vec::new();
        let lane = |(arg, (list, item)): (_, (Expr, _))| {
            Lane::Items(self.target(arg, item, list.span, Binding::Comprehension, &mut after), list)
        };
        let lanes = Clause::For(args.iter().zip(lists).map(lane).collect());
        let (item, condition) = finish(self, args, result);
        self.uncover(hidden);
        let clauses = [lanes].into_iter().chain(condition.map(Clause::If)).collect();
        Typed { expr: fold(Reduce::List, clauses, item.expr), ty: item.ty.list() }
    }

    pub(super) fn map(&mut self, call: &'a Call) -> Typed {
        let lists = call.args[1..].iter().map(|list| self.items(list)).collect();
        self.applying(&call.args[0], call, lists, |checker, _, result| {
            (checker.maybe(result), None)
        })
    }

    pub(super) fn filter(&mut self, call: &'a Call) -> Typed {
        let lists = vec![self.items(&call.args[1])];
        self.applying(&call.args[0], call, lists, |checker, args, result| {
            (checker.maybe(&args[0]), Some(checker.condition(result).expr))
        })
    }

    fn keys(&mut self, items: &Expr, item: Ty, key: &'a ast::Expr, call: &'a Call) -> Expr {
        let keys = self.applying(key, call, vec![(items.clone(), item)], |checker, _, result| {
            (checker.value(result), None)
        });
        self.refuse_answer(&keys);
        keys.expr
    }

    pub(super) fn sorted_by(
        &mut self,
        items: Expr,
        item: Ty,
        key: &'a ast::Expr,
        call: &'a Call,
    ) -> Expr {
        let (span, mut first) = (items.span, Vec::new());
        let items = self.keep(items, &mut first);
        let keys = self.keys(&items, item, key, call);
        let reverse = self.int_or(keyword(call, "reverse"), 0, span);
        let order = builtin(Builtin::Order, vec![keys, reverse], list_of(Type::Int), span);
        self.mapped(order, |_, index| items.at(index)).after(first)
    }

    /// The first item with the least or the greatest key.
    pub(super) fn extreme_by(
        &mut self,
        reduce: Reduce,
        (items, item): (Expr, Ty),
        key: &'a ast::Expr,
        call: &'a Call,
        span: Span,
    ) -> Typed {
        let mut first = Vec::new();
        let items = self.keep(items, &mut first);
        let keys = self.keys(&items, item, key, call);
        let keys = self.keep(keys, &mut first);
        let key_type = keys.clone().at(super::build::int(0, span)).ty;
        let best = builtin(Builtin::Reduce(reduce), vec![keys.clone()], key_type, span);
        let at = builtin(Builtin::IndexOf, vec![keys, best], Type::Int, span);
        let mut found = Typed { expr: items.clone().at(at), ty: item };
        if let Some(default) = keyword(call, "default") {
            let default = self.maybe(default);
            found = self.either(items, found, default);
        }
        Typed { expr: found.expr.after(first), ..found }
    }
}
