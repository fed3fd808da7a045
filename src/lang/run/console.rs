//! What rules can reach outside themselves: printing, a judge's input, and the solver.

use std::io::{BufRead, Write};
use std::sync::Arc;

use super::Run;
use super::input::Input;
use crate::game::{Error, ErrorKind, Result};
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
    /// Where printed text is put.
    fn page(&mut self) -> Result<&mut String> {
        Err(fault("nothing can be printed here"))
    }

    /// Called after each `print`.
    fn printed(&mut self) -> Result<()> {
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    /// Calls one of the built-ins that read input.
    fn read(&mut self, _what: Builtin, _meter: &mut Meter) -> Result<Value> {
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

/// A judge's output.
pub struct Output<'a> {
    sink: &'a mut dyn Write,
    /// Printed, and not yet written.
    page: String,
}

impl Output<'_> {
    pub fn flush(&mut self) -> Result<()> {
        let written = self.sink.write_all(self.page.as_bytes()).and_then(|()| self.sink.flush());
        self.page.clear();
        written.map_err(|cause| {
            Error::new(ErrorKind::File, format!("cannot write the output: {cause}"))
        })
    }
}

pub struct Contest<'a> {
    input: Input<'a>,
    oracle: &'a mut dyn Oracle,
}

impl<'a> Contest<'a> {
    pub fn new(
        input: &'a mut dyn BufRead,
        output: &'a mut dyn Write,
        oracle: &'a mut dyn Oracle,
    ) -> Self {
        Self { input: Input::new(input, Output { sink: output, page: String::new() }), oracle }
    }
}

impl Console for Contest<'_> {
    fn page(&mut self) -> Result<&mut String> {
        Ok(&mut self.input.tied.page)
    }

    fn printed(&mut self) -> Result<()> {
        const PAGE_BYTES: usize = 1 << 15;
        if self.input.tied.page.len() < PAGE_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        self.input.tied.flush()
    }

    fn read(&mut self, what: Builtin, meter: &mut Meter) -> Result<Value> {
        match what {
            Builtin::Read => self.input.integer(meter),
            Builtin::Word => self.input.word(meter),
            Builtin::Line => self.input.line(meter),
            _ => self.input.is_at_end(meter).map(|end| Value::Int(end.into())),
        }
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
        let (mut settings, mut summed) = (Vec::with_capacity(exprs.len()), 0);
        for (setting, expr) in exprs {
            settings.push((*setting, self.value(expr)?));
            if sum && expr.ty != self.program.setting_type(*setting) {
                settings[summed..].rotate_right(1);
                summed += 1;
            }
        }
        Ok(self.pack(Value::Answer(Arc::new(Query { settings, summed }))))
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
                .and_then(|oracle| oracle.attribute(&query.settings, query.summed, attribute)),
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
