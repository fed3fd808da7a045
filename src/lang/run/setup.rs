//! A program with its params fixed, and its start positions.

use std::sync::{Arc, OnceLock};

use super::console::Silence;
use super::fields::SIGNED_64;
use super::stmt::as_message;
use super::{Run, Workspace};
use crate::game::{Budget, Error, ErrorKind, Player, Result};
use crate::lang::ir::{Program, Require, Span, StartPlayer, Thunk};
use crate::lang::value::Stopped;
use crate::lang::{Position, Value};
use crate::text::shortened;

#[derive(Debug)]
pub(crate) struct Setup {
    pub program: Arc<Program>,
    pub params: Vec<Value>,
    /// Each is computed when first needed. Threads that race for one get the same value.
    /// The params that were set, and so did not take their defaults.
    pub given: Vec<(usize, Value)>,
    pub(super) consts: Vec<OnceLock<Value>>,
    bounds: Vec<Option<(i128, i128)>>,
}

/// The last value given for an index.
fn given_for(given: &[(usize, Value)], index: usize) -> Option<Value> {
    given.iter().rfind(|(other, _)| *other == index).map(|(_, value)| value.clone())
}

impl Setup {
    /// Params that are not `given` take their defaults. A `require` runs as soon as it can, so
    /// that it speaks before a bad param breaks a later default.
    pub fn new(
        program: Arc<Program>,
        given: &[(usize, Value)],
        budget: &Budget,
    ) -> Result<Arc<Self>> {
        Self::build(program, given, budget, &mut Workspace::default())
    }

    /// The same, but `None` if a `require` refuses the params.
    pub fn if_allowed(
        program: Arc<Program>,
        given: &[(usize, Value)],
        budget: &Budget,
    ) -> Result<Option<Arc<Self>>> {
        let mut workspace = Workspace::default();
        let built = Self::build(program, given, budget, &mut workspace);
        workspace.unless(Stopped::Refused, built)
    }

    fn build(
        program: Arc<Program>,
        given: &[(usize, Value)],
        budget: &Budget,
        workspace: &mut Workspace,
    ) -> Result<Arc<Self>> {
        let (mut setup, nowhere) = (Self::blank(program.clone()), Position::default());
        setup.given = given.to_vec();
        let mut requires = program.requires.iter().filter(|r| r.fields_read.is_none()).peekable();
        loop {
            let known = setup.params.len();
            let next = workspace.run(&setup, budget, &nowhere, &mut Silence, |run| {
                while let Some(require) = requires.next_if(|r| r.params_read <= known) {
                    run.require(require)?;
                }
                let Some(param) = program.params.get(known) else { return Ok(None) };
                given_for(given, known).map_or_else(|| run.thunk(&param.value), Ok).map(Some)
            })?;
            match next {
                Some(value) => setup.params.push(value),
                None => break,
            }
        }
        setup.bounds = workspace.run(&setup, budget, &nowhere, &mut Silence, |run| {
            let bounds = program.fields.iter().map(|field| field.bounds.as_ref());
            bounds.map(|bounds| bounds.map(|bounds| run.bounds(bounds)).transpose()).collect()
        })?;
        Ok(Arc::new(setup))
    }

    /// For the values of a `check` line, whose later names are not set yet: so no `require` runs,
    /// and there are no bounds.
    pub fn for_sweeps(
        program: Arc<Program>,
        given: &[(usize, Value)],
        budget: &Budget,
    ) -> Result<Arc<Self>> {
        let (mut setup, mut workspace) = (Self::blank(program.clone()), Workspace::default());
        for (index, param) in program.params.iter().enumerate() {
            let default = || {
                workspace.run(&setup, budget, &Position::default(), &mut Silence, |run| {
                    run.thunk(&param.value)
                })
            };
            let value = given_for(given, index).map_or_else(default, Ok)?;
            setup.params.push(value);
        }
        Ok(Arc::new(setup))
    }

    /// With no param set yet.
    pub(in crate::lang) fn blank(program: Arc<Program>) -> Self {
        let consts = program.consts.iter().map(|_| OnceLock::new()).collect();
        Self { program, params: Vec::new(), given: Vec::new(), consts, bounds: Vec::new() }
    }

    /// The declared bounds. They lie within `i64`, or within `u64`.
    #[inline]
    pub fn bounds(&self, field: usize) -> Option<(i128, i128)> {
        self.bounds[field]
    }
}

impl Run<'_> {
    fn bounds(&mut self, (low, high): &(Thunk, Thunk)) -> Result<(i128, i128)> {
        let ends = [self.thunk(low)?, self.thunk(high)?];
        let within = |least: i128, most: i128| {
            let end = |end: &Value| end.as_i128().filter(|end| (least..=most).contains(end));
            end(&ends[0]).zip(end(&ends[1]))
        };
        within(SIGNED_64.0, SIGNED_64.1).or(within(0, u64::MAX.into())).ok_or_else(|| {
            let [low_end, high_end] = ends.each_ref().map(Value::brief);
            let message = format!("the bounds {low_end}..{high_end} do not fit in 64 bits");
            self.fault(low.expr.span.to(high.expr.span), message)
                .help("a field is signed, or reaches 2**64 - 1 if it is never negative")
        })
    }

    fn require(&mut self, require: &Require) -> Result<()> {
        if self.holds(&require.condition)? {
            return Ok(());
        }
        let (sources, span) = (&self.program.sources, require.condition.expr.span);
        let message = match &require.message {
            Some(message) => as_message(&self.thunk(message)?),
            None => format!("the rules require `{}`", shortened(sources.text(span))),
        };
        Err(self.refusal(message, span, require.params_read, require.fields_read.unwrap_or(0)))
    }

    /// The error for a refused start. It quotes so many of the leading params and fields.
    fn refusal(&mut self, message: String, span: Span, params: usize, fields: usize) -> Error {
        self.meter.tally.stopped = Some(Stopped::Refused);
        let param_names = self.program.params.iter().map(|param| (&param.name, &param.sort));
        let params = param_names.zip(&self.vars.setup.params[..params]);
        let field_names = self.program.fields.iter().map(|field| (&field.name, &field.sort));
        let all = params.chain(field_names.zip(&self.vars.fields[..fields]));
        let read: Vec<_> = all
            .map(|((name, sort), value)| format!("{name}={}", sort.show(value).brief()))
            .collect();
        let error = Error::new(ErrorKind::Input, message).at(self.program.sources.locate(span));
        if read.is_empty() { error } else { error.note(format!("with {}", read.join(" "))) }
    }

    fn start_player(&mut self, start: &StartPlayer) -> Result<Player> {
        let value = self.thunk(&start.value)?;
        if let Some(bit @ (0 | 1)) = value.as_i64() {
            return Ok(Player::from_bit(bit == 1));
        }
        let message = match &start.message {
            Some(message) => as_message(&self.thunk(message)?),
            None => format!("it is nobody's turn at this start: `player` is {}", value.brief()),
        };
        let error = self.refusal(message, start.value.expr.span, 0, start.fields_before);
        Err(error.help("to play from here all the same, say who is to move: player=0 or player=1"))
    }

    /// Each `require` runs as soon as it can, and all of them before any bounds are checked.
    pub(super) fn start(
        &mut self,
        given: &[(usize, Value)],
        is_player_given: bool,
    ) -> Result<Position> {
        let program = self.program;
        let mut pending = program.start_player.as_ref().filter(|_| !is_player_given);
        if given.is_empty()
            && let Some(saved) = pending.and_then(|start| start.saved)
        {
            (self.player, pending) = (saved, None);
        }
        let mut requires = program.requires.iter().filter(|r| r.fields_read.is_some()).peekable();
        for known in 0..=program.fields.len() {
            while let Some(require) = requires.next_if(|r| r.fields_read <= Some(known)) {
                if let Some(start) = pending.take_if(|_| require.reads_player) {
                    self.player = self.start_player(start)?;
                }
                self.require(require)?;
            }
            if let Some(start) = pending.take_if(|start| start.fields_before == known) {
                self.player = self.start_player(start)?;
            }
            let Some(field) = program.fields.get(known) else { break };
            let mut value = given_for(given, known).map_or_else(|| self.thunk(&field.start), Ok)?;
            self.counted_apart(|run| run.tidy(known, &mut value))
                .map_err(|e| self.fail(e, field.span))?;
            self.vars.fields.push(value);
        }
        for (index, (field, value)) in program.fields.iter().zip(&self.vars.fields).enumerate() {
            self.check_bounds(index, value).map_err(|error| {
                let kind = if given.is_empty() { ErrorKind::Rules } else { ErrorKind::Input };
                self.fail(Error::new(kind, error.message()), field.span).note("at the start")
            })?;
        }
        Ok(Position::new(self.vars.fields.drain(..).collect(), self.player))
    }
}
