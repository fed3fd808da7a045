//! What a judge's native code asks of its contest.

use hashbrown::HashMap;

use super::{Context, Handle};
use crate::lang::ir::{Attribute, Builtin};
use crate::lang::{Contest, Query, Setting, Type, Value};

/// Past this much kept for a second run, or handed to `solve`, the interpreter takes over. It keeps
/// nothing, and hands over a list without copying it.
const MOST_BYTES: usize = 96 << 20;
/// A shorter list of integers is copied each time that it is passed.
const LONG: usize = 16;
const QUERY_BYTES: usize = 256;

pub(crate) enum Request {
    Console(Builtin),
    /// Each setting, and whether it is summed.
    Solve(Vec<(Setting, bool)>),
    /// With whether nothing else can read the answer.
    Attribute(Attribute, Type, bool),
}

/// The arguments of each `solve` in a judge. An answer is an index.
#[derive(Default)]
pub(super) struct Queries {
    all: Vec<Query>,
    /// Each long list that has been passed, by its address. It is shared, so it never changes.
    exported: HashMap<i64, Value>,
    bytes: usize,
}

impl Request {
    /// The arguments as the interpreter holds them.
    pub(super) fn values(
        &self,
        context: &mut Context,
        args: Handle,
        depths: &[usize],
    ) -> Vec<Value> {
        let Queries { exported, bytes, .. } = &mut context.queries;
        let value = |(&word, &depth): (&i64, &usize)| {
            // SAFETY: the translator gave each word its depth.
            let export = || unsafe { Handle::export(word, depth) };
            // SAFETY: the same.
            let list = (depth > 0).then(|| unsafe { Handle::from_word(word) });
            match (self, list) {
                (Self::Solve(_), Some(list)) if depth > 1 || list.items().len() >= LONG => {
                    list.share();
                    let copy =
                        || Some(export()).inspect(|it| *bytes += it.bytes()).unwrap_or_default();
                    exported.entry(word).or_insert_with(copy).clone()
                }
                _ => export(),
            }
        };
        args.items().iter().zip(depths).map(value).collect()
    }

    /// The result as a word. `None` bails.
    pub(super) fn serve(&self, context: &mut Context, args: Vec<Value>) -> Option<i64> {
        let contest = std::ptr::with_exposed_provenance_mut::<Contest>(context.contest);
        // SAFETY: it is null, or the contest that the running entry was lent.
        let contest = unsafe { contest.as_mut() }?;
        let Queries { all: queries, bytes, .. } = &mut context.queries;
        (contest.journal_bytes() + *bytes + queries.len() * QUERY_BYTES <= MOST_BYTES)
            .then_some(())?;
        let result = match self {
            Self::Console(what) => contest.perform(*what, &args),
            Self::Solve(roles) => {
                queries.push(Query::new(roles.iter().copied().zip(args)));
                return Some(queries.len() as i64 - 1);
            }
            Self::Attribute(attribute, ty, is_last_use) => {
                let index = args.first()?.as_i64()? as usize;
                let answer = contest.answer(queries.get(index)?, *attribute);
                if *is_last_use && index + 1 == queries.len() {
                    queries.pop();
                }
                match answer {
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
