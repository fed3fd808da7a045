//! Moves that draw at random. The body is run again for each way in which its draws can fall.

use super::Run;
use crate::game::{Error, ErrorKind, Luck, Odds, Result};
use crate::lang::ir::{MOST_RESULTS, MoveRule, Span};
use crate::lang::ops::{fault, list, text};
use crate::lang::{Played, Value};

#[derive(Default)]
pub struct Draws {
    /// For each draw so far, the place of the item to take, and of the next that can be drawn.
    script: Vec<(usize, Option<usize>)>,
    /// What this run of the body has drawn, and the chance of each.
    drawn: Vec<(String, Odds)>,
    /// The last `skip` that ran.
    pub skip: Span,
}

fn too_many() -> Error {
    Error::new(ErrorKind::Limit, format!("this move can fall in over {MOST_RESULTS} ways"))
        .help("draw only what matters, as with `choice([True, False], weights=[a, b])`")
}

impl Draws {
    /// `args` are the items, their sort and any weights.
    pub fn draw(&mut self, args: &[Value]) -> Result<Value> {
        let (items, depth) = (list(&args[0])?, self.drawn.len());
        let count = items.len();
        if count > MOST_RESULTS {
            return Err(too_many());
        } else if count == 0 {
            return Err(fault("there is nothing to draw from"));
        }
        let weights = args.get(2).map(|weights| checked(weights, count)).transpose()?;
        let weight = |at: usize| weights.as_ref().map_or(1, |it| it[at]);
        let from = |first: usize| (first..count).find(|&at| weight(at) > 0);
        if depth == self.script.len() {
            let first =
                from(0).ok_or_else(|| fault("every weight is 0, so nothing can be drawn"))?;
            self.script.push((first, None));
        }
        let place = self.script[depth].0;
        self.script[depth].1 = from(place + 1);
        let total = weights.as_ref().map_or(count as u128, |it| it.iter().sum());
        let odds = Odds::new(weight(place), total)
            .ok_or_else(|| fault("the weights add up to over 63 bits"))?;
        let item = items.get(place);
        self.drawn.push((text::shown_like(&item, args.get(1)).to_string(), odds));
        Ok(item)
    }
}

fn checked(weights: &Value, count: usize) -> Result<Vec<u128>> {
    let weights = list(weights)?;
    if weights.len() != count {
        return Err(fault(format!("there are {count} items, but {} weights", weights.len())));
    }
    let natural = |weight: Value| match weight.as_i64() {
        Some(weight @ 0..) => Ok(weight as u128),
        _ if weight < Value::Int(0) => {
            Err(fault(format!("a weight cannot be negative, and this is {}", weight.brief())))
        }
        _ => Err(fault("a weight does not fit in 63 bits")),
    };
    weights.iter().map(natural).collect()
}

impl Run<'_> {
    /// Each result of the move whose arguments are set; none if it is skipped.
    #[inline(never)]
    pub(super) fn results(&mut self, rule: &MoveRule) -> Result<Vec<Played>> {
        let mut results = Vec::new();
        let mut skipped = None;
        self.draws.script.clear();
        loop {
            self.draws.drawn.clear();
            match self.perform_noted(rule)? {
                Some(played) => {
                    let luck = self.luck(results.is_empty(), rule)?;
                    self.meter
                        .reserve(&mut results, 1)
                        .map_err(|error| self.fail(error, rule.span))?;
                    results.push(Played { luck, ..played });
                }
                None => skipped = Some(self.draws.skip),
            }
            if let Some(span) = skipped.filter(|_| !results.is_empty()) {
                let error = self.fault(
                    span,
                    "this `skip` runs for only some of the ways that the move can fall",
                );
                let error =
                    error.help("luck cannot make a move illegal; to lose the turn, write `return`");
                return Err(self.note_move(error, rule, rule.args.len()));
            } else if results.len() > MOST_RESULTS {
                return Err(self.fail(too_many(), rule.span));
            }
            let script = &mut self.draws.script;
            let last_open =
                script.iter().enumerate().rev().find_map(|(depth, it)| Some((depth, it.1?)));
            let Some((depth, next)) = last_open else { return Ok(results) };
            script.truncate(depth);
            script.push((next, None));
            self.meter.tick().map_err(|error| self.fail(error, rule.span))?;
        }
    }

    fn luck(&self, is_first: bool, rule: &MoveRule) -> Result<Option<Box<Luck>>> {
        let drawn = &self.draws.drawn;
        let times = |a: Odds, (_, b): &(String, Odds)| {
            Odds::new(
                u128::from(a.weight) * u128::from(b.weight),
                u128::from(a.total) * u128::from(b.total),
            )
        };
        let Some(odds) = drawn.iter().try_fold(Odds::CERTAIN, times) else {
            let error = self.fault(
                rule.span,
                "the chance of a result of this move has a denominator of over 63 bits",
            );
            return Err(error.help("spread the draws over several moves"));
        };
        let draws = drawn.iter().map(|it| &*it.0).collect::<Vec<_>>().join("/");
        Ok((!drawn.is_empty()).then(|| Box::new(Luck { odds, is_first, draws })))
    }
}
