//! Adds a theory to rules that may have no text, such as those of a component.

use std::convert::Infallible;

use super::ir::visit::{Visitor, Walked, walk_expr};
use super::ir::{Expr, ExprKind, Program};
use super::{check, syntax};
use crate::game::{ErrorKind, Kind, Result, SourceFile};

/// Moves the numbers of functions and constants past those that the rules have.
struct Renumber {
    functions: usize,
    consts: usize,
}

impl Visitor for Renumber {
    type Error = Infallible;

    fn expr(&mut self, expr: &mut Expr) -> Walked<Self> {
        match &mut expr.kind {
            ExprKind::Call(function, _) => *function += self.functions,
            ExprKind::Const(constant) => *constant += self.consts,
            _ => {}
        }
        walk_expr(self, expr)
    }
}

impl Program {
    /// The same rules, with this one theory. It sees the fields, which must be integers, and its own
    /// helpers.
    pub fn with_theory(&self, theory: &str) -> Result<Self> {
        let mut text: String =
            self.fields.iter().map(|field| format!("state {} = 0\n", field.name)).collect();
        if self.has_player {
            text += "state player = 0\n";
        }
        text += match self.kind {
            Kind::Outcome => "",
            Kind::Score => "move any: gain 0\n",
            Kind::Cost => "move any: cost 0\n",
        };
        let mut sources = self.sources.clone();
        let file = SourceFile { name: "<theorem>".into(), text: text + theory };
        let span = sources.add(file, ErrorKind::Rules)?;
        let mut added = check::program(&sources, &syntax::parse_file(&sources, span)?.decls)?;

        let mut renumber = Renumber { functions: self.functions.len(), consts: self.consts.len() };
        let functions = added.functions.iter_mut().map(|function| &mut function.body);
        for body in functions.chain(added.theories.iter_mut().map(|theory| &mut theory.body)) {
            let Ok(()) = renumber.stmts(&mut body.stmts);
        }
        for constant in &mut added.consts {
            let Ok(()) = renumber.expr(&mut constant.value.expr);
        }
        let mut program = Self { sources, theories: added.theories, ..self.clone() };
        program.functions.extend(added.functions);
        program.consts.extend(added.consts);
        Ok(program)
    }
}
