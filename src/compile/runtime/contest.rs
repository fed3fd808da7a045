//! What a judge's native code asks of its contest.

use super::Context;
use crate::lang::ir::{Attribute, Builtin};
use crate::lang::{Contest, Query, Setting, Type, Value};

/// Past this much kept for a second run, or handed to `solve`, the interpreter takes over. It keeps
/// nothing, and hands over a list without copying it.
const MOST_BYTES: usize = 48 << 20;

pub(crate) enum Request {
    Console(Builtin),
    /// Each setting, and whether it is summed.
    Solve(Vec<(Setting, bool)>),
    Attribute(Attribute, Type),
}

impl Request {
    /// The result as a word. `None` bails.
    pub(super) fn serve(&self, context: &mut Context, args: Vec<Value>) -> Option<i64> {
        let contest = std::ptr::with_exposed_provenance_mut::<Contest>(context.contest);
        // SAFETY: it is null, or the contest that the running entry was lent.
        let contest = unsafe { contest.as_mut() }?;
        let (queries, bytes) = &mut context.queries;
        (contest.journal_bytes() + *bytes <= MOST_BYTES).then_some(())?;
        let result = match self {
            Self::Console(what) => contest.perform(*what, &args),
            Self::Solve(roles) => {
                *bytes += size_of::<Query>() + args.iter().map(Value::bytes).sum::<usize>() * 2;
                queries.push(Query::new(roles.iter().copied().zip(args)));
                return Some(queries.len() as i64 - 1);
            }
            Self::Attribute(attribute, ty) => {
                let query = queries.get(args.first()?.as_i64()? as usize)?;
                match contest.answer(query, *attribute) {
                    Ok(value) if !value.has_type(ty) => return None,
                    result => result,
                }
            }
        };
        match result.map_err(|error| contest.postpone(error)).ok()? {
            Value::Nothing => Some(0),
            value => context.import(&value),
        }
    }
}
