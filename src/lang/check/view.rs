//! How the explorer draws a position, and which clicks make a move.

use super::build::{builtin, model, text};
use super::scope::Context;
use super::types::Ty;
use super::{Checker, Typed};
use crate::lang::Sort;
use crate::lang::ir::{Body, Builtin, Clicks, ExprKind, Span, Type, Variable};
use crate::lang::syntax::ast::{self, Call};
use crate::text::{counted, offer, shortened};

/// Each shape, with the arguments that go by place and those that go by name.
pub(super) const SHAPES: [(&str, &[&str], &[&str]); 5] = [
    ("square", &["name", "x", "y"], &["label", "colour", "piece", "width", "height"]),
    ("node", &["name"], &["x", "y", "label", "colour"]),
    ("edge", &["name", "start", "end"], &["label", "colour"]),
    ("counters", &["name", "y", "count"], &["label", "colour"]),
    ("caption", &["x", "y", "label"], &[]),
];

impl<'a> Checker<'a> {
    /// Its first local is what each player has gained.
    pub(super) fn view(&mut self, order: usize, body: &'a [ast::Stmt], span: Span) {
        self.enter(Context::View, order, span);
        self.scope.temporary(Ty::INTS);
        self.program.view = Some(self.body(body));
    }

    /// A call that only a view can make. A shape is printed as its kind, then each key and value.
    /// A name is followed by the model of its sort.
    pub(super) fn drawing(&mut self, call: &'a Call, span: Span) -> Option<Typed> {
        let name = Some(call.name.text.as_str()).filter(|_| self.scope.context == Context::View)?;
        if name == "gained" {
            if !self.fits_signature(call, &(1..=1), &[], span) {
                return Some(self.unusable(call, span));
            }
            let gains = self.node(ExprKind::Variable(Variable::Local(0)), Ty::INTS, span).expr;
            let player = self.int(&call.args[0]);
            return Some(self.node(ExprKind::Index(gains.into(), player.into()), Ty::INT, span));
        }
        let &(kind, placed, named) = SHAPES.iter().find(|it| it.0 == name)?;
        if !self.fits_signature(call, &(placed.len()..=placed.len()), named, span) {
            return Some(self.unusable(call, span));
        }
        let keywords = call.keywords.iter().map(|(key, value)| (key.text.as_str(), value));
        let mut args = vec![text(kind, span)];
        for (key, value) in placed.iter().copied().zip(&call.args).chain(keywords) {
            args.push(text(key, span));
            match key {
                "x" | "y" | "width" | "height" | "count" => args.push(self.int(value)),
                "colour" | "piece" => args.push(self.typed(value, Ty::TEXT)),
                "label" => args.push(self.as_text(value).expr),
                _ => {
                    let name = self.printable(value);
                    args.extend([name.expr, model(self.sort(name.ty, span), span)]);
                }
            }
        }
        Some(Typed { expr: builtin(Builtin::Print, args, Type::Nothing, span), ty: Ty::NOTHING })
    }

    /// Its body prints the list of names.
    pub(super) fn clicks(&mut self, order: usize, clicks: &'a ast::Clicks, span: Span) {
        let ast::Clicks { name, args, names } = clicks;
        self.enter(Context::Clicks, order, span);
        let Some(rules) = self.moves.get(name.text.as_str()).cloned() else {
            let known: Vec<_> = self.program.moves.iter().map(|rule| rule.name.as_str()).collect();
            let error = self
                .error(name.span, format!("there is no move named `{}`", shortened(&name.text)));
            return self.report(offer(error, &name.text, "moves", &known));
        };
        let Some(types) = rules.iter().find(|types| types.len() == args.len()) else {
            let takes = counted(rules[0].len(), "argument");
            return self.refuse(name.span, format!("`{}` takes {takes}", name.text));
        };
        for (arg, &ty) in args.iter().zip(types) {
            self.scope.bind(&arg.text, ty);
        }
        let sorts = types.iter().map(|&ty| self.sort(ty, span)).collect();
        let list = self.printable(names);
        let sort = self.sort(list.ty, span);
        if sort == Sort::Text || self.common_item(list.ty).is_none() && sort.form().is_none() {
            self.mismatch(names.span, "a list of the names to click", list.ty);
        }
        let print =
            builtin(Builtin::Print, vec![list.expr, model(sort, span)], Type::Nothing, span);
        let body = Body { stmts: vec![print.into_stmt()], locals: self.scope.locals.len() };
        self.program.clicks.push(Clicks { name: name.text.clone(), sorts, body });
    }
}
