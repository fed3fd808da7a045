//! What rules can reach outside themselves: printing, a judge's input, and the solver.

use std::io::{BufRead, Write};
use std::sync::Arc;

use super::Run;
use super::input::Input;
use crate::game::{Error, ErrorKind, Result};
use crate::lang::Value;
use crate::lang::ir::{Attribute, Expr, Setting};
use crate::lang::ops::{Meter, fault, misfit, text};
use crate::lang::value::Query;

/// Answers a judge's `solve` and `solve_sum`.
pub(crate) trait Oracle {
    /// With `sum`, the first setting is a field, and its value lists that field for each component.
    fn attribute(
        &mut self,
        settings: &[(Setting, Value)],
        sum: bool,
        attribute: Attribute,
    ) -> Result<Value>;
}

/// The checker sees to it that each kind of block uses only what its console has.
pub trait Console {
    /// Where printed text is put.
    fn page(&mut self) -> Result<&mut String> {
        Err(fault("nothing can be printed here"))
    }

    /// Called after each `print`.
    fn printed(&mut self) -> Result<()> {
        Ok(())
    }

    fn read(&mut self, _meter: &mut Meter) -> Result<Value> {
        Err(outside_judge())
    }

    fn word(&mut self, _meter: &mut Meter) -> Result<Value> {
        Err(outside_judge())
    }

    fn is_at_end(&mut self, _meter: &mut Meter) -> Result<bool> {
        Err(outside_judge())
    }

    fn oracle(&mut self) -> Result<&mut dyn Oracle> {
        Err(outside_judge())
    }
}

fn outside_judge() -> Error {
    fault("only a judge can do this")
}

pub struct Silence;

impl Console for Silence {}

impl Console for String {
    fn page(&mut self) -> Result<&mut String> {
        Ok(self)
    }
}

pub struct Contest<'a> {
    input: Input<'a>,
    output: &'a mut dyn Write,
    oracle: &'a mut dyn Oracle,
    /// Printed, and not yet written.
    page: String,
}

impl<'a> Contest<'a> {
    pub fn new(
        input: &'a mut dyn BufRead,
        output: &'a mut dyn Write,
        oracle: &'a mut dyn Oracle,
    ) -> Self {
        Self { input: Input::new(input), output, oracle, page: String::new() }
    }

    pub fn flush(&mut self) -> Result<()> {
        let written =
            self.output.write_all(self.page.as_bytes()).and_then(|()| self.output.flush());
        self.page.clear();
        written.map_err(|cause| {
            Error::new(ErrorKind::File, format!("cannot write the output: {cause}"))
        })
    }
}

impl Console for Contest<'_> {
    fn page(&mut self) -> Result<&mut String> {
        Ok(&mut self.page)
    }

    fn printed(&mut self) -> Result<()> {
        const PAGE_BYTES: usize = 1 << 15;
        if self.page.len() < PAGE_BYTES { Ok(()) } else { self.flush() }
    }

    fn read(&mut self, meter: &mut Meter) -> Result<Value> {
        self.input.integer(meter)
    }

    fn word(&mut self, meter: &mut Meter) -> Result<Value> {
        self.input.word(meter)
    }

    fn is_at_end(&mut self, meter: &mut Meter) -> Result<bool> {
        self.input.is_at_end(meter)
    }

    fn oracle(&mut self) -> Result<&mut dyn Oracle> {
        Ok(self.oracle)
    }
}

/// `args` are the separator, the end, then the things to print.
pub fn print(console: &mut dyn Console, args: &[Value], meter: &mut Meter) -> Result<Value> {
    let page = console.page()?;
    for (index, value) in args[2..].iter().enumerate() {
        if index > 0 {
            text::write(page, &args[0], meter)?;
        }
        text::write(page, value, meter)?;
    }
    text::write(page, &args[1], meter)?;
    console.printed().map(|()| Value::Nothing)
}

impl Run<'_> {
    #[inline(never)]
    pub(super) fn solve(&mut self, exprs: &[(Setting, Expr)], sum: bool) -> Result<i64> {
        let mut settings = Vec::with_capacity(exprs.len());
        for (setting, expr) in exprs {
            settings.push((*setting, self.value(expr)?));
            if sum && expr.ty != self.program.setting_type(*setting) {
                settings.rotate_right(1);
            }
        }
        Ok(self.pack(Value::Answer(Arc::new(Query { settings, sum }))))
    }

    #[inline(never)]
    pub(super) fn attribute(
        &mut self,
        answer: &Expr,
        attribute: Attribute,
        whole: &Expr,
    ) -> Result<i64> {
        let result = match self.value(answer)? {
            Value::Answer(query) => self
                .console
                .oracle()
                .and_then(|oracle| oracle.attribute(&query.settings, query.sum, attribute)),
            other => Err(misfit("an answer", &other)),
        };
        // An error in the rules has its own place; any other is this line's.
        let value = result.map_err(|error| error.at(self.program.sources.locate(whole.span)))?;
        if !value.has_type(&whole.ty) {
            let message = format!("this should be {}, and is {}", whole.ty, value.brief());
            return Err(self
                .fault(whole.span, message)
                .help("`.move` needs arguments of one type"));
        }
        Ok(self.pack(value))
    }
}
