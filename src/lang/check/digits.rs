//! The built-ins for digits and automata.

use super::types::Ty;
use super::{Checker, Typed};
use crate::automata::Numeration;
use crate::lang::ir::{Builtin, Expr, ExprKind, Numeral, Span};
use crate::lang::syntax::ast::{self, Call};
use crate::lang::{Form, Value};

pub const NAMES: [&str; 4] = ["automaton", "digits", "from_digits", "lowest_term"];

impl<'a> Checker<'a> {
    /// A call of one of [`NAMES`], with the right number of arguments.
    pub(super) fn numeral(&mut self, call: &'a Call, span: Span) -> Typed {
        let args = &call.args;
        let (numeral, first, ty) = match call.name.text.as_str() {
            "digits" => (Numeral::Digits, self.int(&args[0]), Ty::INTS),
            "from_digits" => (Numeral::Value, self.typed(&args[0], Ty::INTS), Ty::INT),
            "lowest_term" => (Numeral::LowestTerm, self.int(&args[0]), Ty::INT),
            _ => {
                let key = if args.len() == 3 { Ty::INT } else { Ty::INTS };
                let steps = self.types.compound(Form::Dict, &[key, Ty::INT]);
                let state = self.types.tuple(&[Ty::INT, steps]);
                (Numeral::Automaton, self.typed(&args[0], state.list()), Ty::INT)
            }
        };
        let mut lowered = vec![first, self.system(&args[1])];
        lowered.extend(args[2..].iter().map(|number| self.int(number)));
        self.builtin_node(Builtin::Numeral(numeral), lowered, ty, span)
    }

    fn system(&mut self, name: &'a ast::Expr) -> Expr {
        let value = self.value(name);
        if !self.types.unify(value.ty, Ty::INT) && !self.types.unify(value.ty, Ty::TEXT) {
            self.mismatch(name.span, "a base, or the name of a numeration system", value.ty);
        } else if let ExprKind::Literal(Value::List(codes)) = &value.expr.kind {
            let letters = codes.iter().filter_map(|code| char::from_u32(code.as_i64()? as u32));
            if let Err(error) = Numeration::parse(&letters.collect::<String>()) {
                let placed = self.error(name.span, error.message());
                self.report(error.advice().fold(placed, |placed, help| placed.help(help)));
            }
        }
        value.expr
    }
}
