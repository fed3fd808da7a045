//! What rules can reach outside themselves: printing, a judge's input, and the solver.

use std::sync::Arc;

use super::Run;
use crate::game::Result;
use crate::lang::Value;
use crate::lang::ir::{Attribute, Builtin, Expr, Setting};
use crate::lang::ops::{Meter, fault, misfit, text};
use crate::lang::value::Query;

/// Answers a judge's `solve` and `solve_sum`.
pub(crate) trait Oracle {
    /// The first `summed` settings are fields, each with a list of its value in each component.
    fn attribute(
        &mut self,
        settings: &[(Setting, Value)],
        summed: usize,
        attribute: Attribute,
    ) -> Result<Value>;
}

/// The checker sees to it that each kind of block uses only what its console has.
pub trait Console {
    /// Calls a built-in that prints or reads.
    fn call(&mut self, _what: Builtin, _args: &[Value], _meter: &mut Meter) -> Result<Value> {
        Err(fault("nothing can be printed or read here"))
    }

    fn ask(&mut self, _query: &Query, _attribute: Attribute) -> Result<Value> {
        Err(fault("only a judge can do this"))
    }
}

pub struct Silence;

impl Console for Silence {}

impl Console for String {
    fn call(&mut self, what: Builtin, args: &[Value], meter: &mut Meter) -> Result<Value> {
        if what == Builtin::Print { print(self, args, meter) } else { Ok(Value::Nothing) }
    }
}

/// `args` are the separator, the end, then the things to print.
pub fn print(page: &mut String, args: &[Value], meter: &mut Meter) -> Result<Value> {
    for (index, value) in args[2..].iter().enumerate() {
        if index > 0 {
            text::write(page, &args[0], meter)?;
        }
        text::write(page, value, meter)?;
    }
    text::write(page, &args[1], meter).map(|()| Value::Nothing)
}

impl Run<'_> {
    #[inline(never)]
    pub(super) fn solve(&mut self, exprs: &[(Setting, Expr)], sum: bool) -> Result<i64> {
        let values = exprs.iter().map(|(_, expr)| self.value(expr)).collect::<Result<Vec<_>>>()?;
        let query = Query::new(self.program.roles(exprs, sum).zip(values));
        Ok(self.pack(Value::Answer(Arc::new(query))))
    }

    #[inline(never)]
    pub(super) fn attribute(
        &mut self,
        answer: &Expr,
        attribute: Attribute,
        whole: &Expr,
    ) -> Result<i64> {
        let result = match self.value(answer)? {
            Value::Answer(query) => self.console.ask(&query, attribute),
            other => Err(misfit("an answer", &other)),
        };
        // An error in the rules has its own place; any other is this line's.
        let value = result.map_err(|error| error.at(self.program.sources.locate(whole.span)))?;
        if !value.has_type(&whole.ty) {
            let message = "this move's arguments have other types than another move's";
            return Err(self
                .fault(whole.span, message)
                .help("`.move` needs arguments of one type, or the same types in every move"));
        }
        Ok(self.pack(value))
    }
}
