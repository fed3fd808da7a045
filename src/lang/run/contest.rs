//! A judge's input, output and solver, with a journal so that the judge can be run again.
//!
//! A judge starts interpreted, may go on as native code, and may come back. Each time it runs from
//! its top: it is given what it read and was told before, and what it printed is not printed twice.

use std::io::{BufRead, Write};

use encoding_rs::{Encoding, UTF_8};

use super::BOXED;
use super::console::{Console, Oracle, print};
use super::input::Input;
use crate::game::{Budget, Error, ErrorKind, Result};
use crate::lang::Value;
use crate::lang::ir::{Attribute, Builtin};
use crate::lang::ops::{Meter, Tally};
use crate::lang::value::Query;

const PAGE_BYTES: usize = 1 << 15;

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

pub(crate) struct Contest<'a> {
    input: Input<'a>,
    oracle: &'a mut dyn Oracle,
    /// Its own, since a pause must not fall in the middle of a call.
    meter: Meter<'a>,
    /// The results of the calls so far, but for those that have none. They are packed, and the
    /// boxed ones wait in order in the second list.
    journal: (Vec<i64>, Vec<Value>),
    journal_bytes: usize,
    /// How many calls have been made for real, and how the next one failed.
    done: u64,
    failure: Option<Error>,
    /// How far this run has come, in calls and in the journal.
    calls: u64,
    replayed: (usize, usize),
    /// No other run will follow, so nothing need be kept.
    is_last_run: bool,
    /// Of the next residue.
    modulus: i64,
}

impl<'a> Contest<'a> {
    pub fn new(
        input: &'a mut dyn BufRead,
        encoding: Option<&'static Encoding>,
        output: &'a mut dyn Write,
        oracle: &'a mut dyn Oracle,
        budget: &'a Budget,
    ) -> Self {
        let mut meter = Meter::new(budget, Tally::default());
        meter.allow(u64::MAX);
        Self {
            input: Input::new(
                input,
                encoding.unwrap_or(UTF_8),
                Output { sink: output, page: String::new() },
            ),
            oracle,
            meter,
            journal: Default::default(),
            journal_bytes: 0,
            done: 0,
            failure: None,
            calls: 0,
            replayed: (0, 0),
            is_last_run: false,
            modulus: 0,
        }
    }

    /// Gets ready for the judge to run from its top.
    pub fn rewind(&mut self, is_last_run: bool) {
        (self.calls, self.replayed, self.is_last_run) = (0, (0, 0), is_last_run);
    }

    pub fn journal_bytes(&self) -> usize {
        self.journal_bytes
    }

    pub fn flush(&mut self) -> Result<()> {
        self.input.tied.flush()
    }

    /// Keeps the error of a call that native code made, for the interpreter to meet and place.
    pub fn postpone(&mut self, error: Error) {
        self.failure = Some(error);
    }

    /// Calls a built-in that prints or reads.
    pub fn perform(&mut self, what: Builtin, args: &[Value]) -> Result<Value> {
        if what == Builtin::Modulus {
            self.modulus = args[0].as_i64().unwrap_or(0);
            return Ok(Value::Nothing);
        }
        let has_result = !matches!(what, Builtin::Print | Builtin::Flush);
        self.once(has_result, |Self { input, meter, .. }| match what {
            Builtin::Read => input.integer(meter),
            Builtin::Word => input.word(meter),
            Builtin::Line => input.line(meter),
            Builtin::Eof => input.is_at_end(meter).map(|end| Value::Int(end.into())),
            _ => {
                if what == Builtin::Print {
                    print(&mut input.tied.page, args, meter)?;
                }
                if what == Builtin::Flush || input.tied.page.len() >= PAGE_BYTES {
                    input.tied.flush()?;
                }
                Ok(Value::Nothing)
            }
        })
    }

    pub fn answer(&mut self, query: &Query, attribute: Attribute) -> Result<Value> {
        let attribute = if let Attribute::Residue(_) = attribute {
            Attribute::Residue(self.modulus)
        } else {
            attribute
        };
        self.once(true, |own| own.oracle.attribute(&query.settings, query.summed, attribute))
    }

    fn recall(&mut self) -> Option<Value> {
        let packed = *self.journal.0.get(self.replayed.0)?;
        self.replayed.0 += 1;
        if packed != BOXED {
            return Some(Value::Int(packed));
        }
        let known = self.journal.1.get_mut(self.replayed.1)?;
        self.replayed.1 += 1;
        Some(if self.is_last_run { std::mem::take(known) } else { known.clone() })
    }

    #[inline]
    fn once(
        &mut self,
        has_result: bool,
        call: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        self.calls += 1;
        if self.calls <= self.done {
            return Ok(if has_result { self.recall().unwrap_or_default() } else { Value::Nothing });
        }
        let result = self.failure.take().map_or_else(|| call(self), Err)?;
        self.done += 1;
        if has_result && !self.is_last_run {
            let packed = result.as_i64().unwrap_or(BOXED);
            self.journal.0.push(packed);
            self.journal.1.extend((packed == BOXED).then(|| result.clone()));
            self.journal_bytes += if packed == BOXED { result.bytes() } else { size_of::<i64>() };
        } else if self.is_last_run && self.journal_bytes > 0 {
            (self.journal, self.journal_bytes) = Default::default();
        }
        Ok(result)
    }
}

impl Console for Contest<'_> {
    fn call(&mut self, what: Builtin, args: &[Value], meter: &mut Meter) -> Result<Value> {
        let before = self.meter.tally.steps;
        let result = self.perform(what, args)?;
        meter.charge((self.meter.tally.steps - before) as usize).map(|()| result)
    }

    fn ask(&mut self, query: &Query, attribute: Attribute) -> Result<Value> {
        self.answer(query, attribute)
    }
}
