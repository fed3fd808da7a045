//! Functions that a judge defines, which share its variables as Python's do.

use std::collections::HashMap;

use super::Checker;
use super::scope::{Context, Scope};
use super::types::Ty;
use crate::lang::ir::{Span, Variable};
use crate::lang::syntax::ast;

#[derive(Default)]
pub struct Closures<'a> {
    /// Each one's template.
    pub defined: HashMap<&'a str, usize>,
    /// The judge's scope, while one of them is being checked.
    pub judge: Option<Scope<'a>>,
    /// The judge's variables that they use. These keep their slots from then on.
    pub shared: HashMap<&'a str, usize>,
}

impl<'a> Checker<'a> {
    pub(super) fn define(&mut self, function: &'a ast::Function, span: Span) {
        let name = &function.name;
        if self.scope.context != Context::Judge {
            let help = "only a judge can define one of its own";
            return self.advise(span, "a function belongs at the top level, unindented", help);
        }
        let template = self.declare_function(function, self.scope.order);
        if self.closures.defined.insert(&name.text, template).is_some() {
            self.refuse(name.span, format!("`{}` is declared twice", name.text));
        }
    }

    pub(super) fn closure(&self, name: &str) -> Option<usize> {
        self.closures.defined.get(name).copied().filter(|_| self.scope.is_in_judge())
    }

    pub(super) fn nonlocal(&mut self, names: &'a [ast::Name], span: Span) {
        if !self.scope.is_closure {
            let help = "return the new value; only a function that a judge defines can";
            return self.advise(span, "this cannot change anything outside it", help);
        }
        for ast::Name { text, span } in names {
            self.scope.assigned.remove(text.as_str());
            self.scope.nonlocals.insert(text);
            if self.shared(text, *span).is_none() {
                self.refuse(*span, format!("`{text}` is not a variable of the judge here"));
            }
        }
    }

    /// The judge's variable that a name means, in a function that has no local of that name.
    pub(super) fn shared(&mut self, name: &'a str, span: Span) -> Option<(Variable, Ty)> {
        let Scope { is_closure, names, assigned, .. } = &self.scope;
        let is_free = *is_closure && !names.contains_key(name) && !assigned.contains(name);
        let judge = self.closures.judge.as_mut().filter(|_| is_free)?;
        let own = judge.names.get(name).filter(|&&slot| !judge.locals[slot].is_private);
        let slot = *self.closures.shared.get(name).or(own).or(judge.names.get(name))?;
        let (local, is_unsettled) = (judge.locals[slot], judge.retyping.is_unsettled(slot));
        judge.note_shared(name);
        self.closures.shared.insert(name, slot);
        self.program.judge_shares = true;
        if local.is_private || is_unsettled {
            let message = format!("`{name}` has another meaning where this function is called");
            self.advise(span, message, "give one of them another name");
        }
        Some((Variable::Shared(slot), local.ty))
    }
}
