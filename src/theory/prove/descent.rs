//! Shows that play ends, by finding measures of a position that moves lower.

use std::cell::OnceCell;

use super::model::Model;
use super::variables::Variables;
use crate::game::{Error, Result};
use crate::lang::Span;
use crate::symbolic::integer::Int;
use crate::symbolic::logic::Bit;

/// Pairs of integers are tried as measures in a position with no more than this many.
const MOST_PAIRED: usize = 5;

pub(super) struct Descent {
    /// A move that changes any of these lowers the first that it changes.
    pub measures: Vec<Int>,
    /// A rule with moves that change none, and where it has them. Without one, play ends, since
    /// no measure can fall for ever.
    pub stray: Option<(Span, Bit)>,
}

type Measure<'a> = Box<dyn Fn(&[Int]) -> Int + 'a>;

fn candidates<'a>(model: &'a Model) -> Vec<Measure<'a>> {
    let (slots, logic) = (&model.vars.slots, &model.vars.logic);
    let cells = slots.iter().filter(|slot| slot.field.is_some()).count();
    let mut measures: Vec<Measure> = vec![Box::new(move |ints| Int::sum(logic, &ints[..cells]))];
    let mut first = 0;
    for field in slots.chunk_by(|a, b| a.field == b.field) {
        let span = first..first + field.len();
        first = span.end;
        if span.len() > 1 {
            measures.push(Box::new(move |ints| Int::sum(logic, &ints[span.clone()])));
        }
    }
    let singles = 0..if model.is_two_sided { cells } else { slots.len() };
    measures.extend(singles.map(|at| Box::new(move |ints: &[Int]| ints[at].clone()) as _));
    let sum_of = move |term: fn(&Int) -> Int| -> Measure {
        Box::new(move |ints| Int::sum(logic, &ints[..cells].iter().map(term).collect::<Vec<_>>()))
    };
    measures.extend([sum_of(|n| Int::of_truth(&n.is_true())), sum_of(Int::abs)]);
    for a in (0..cells).filter(|_| cells <= MOST_PAIRED) {
        for b in (0..cells).filter(|&b| b != a) {
            measures.push(Box::new(move |ints| ints[a].plus(&ints[a]).plus(&ints[b])));
            if a < b {
                let joins = [Int::plus, Int::minus, Int::max, Int::min];
                measures.extend(
                    joins.map(|join| Box::new(move |ints: &[Int]| join(&ints[a], &ints[b])) as _),
                );
            }
        }
    }
    measures
}

/// Moves that no measure so far lowers.
struct Edge<'a> {
    span: Span,
    set: Bit,
    /// The child's integers, unless they are its own variables.
    after: Option<&'a [Int]>,
}

/// A measure, and for each edge where it falls and where it rises.
struct Change {
    measure: Int,
    along: Vec<[Bit; 2]>,
}

impl Descent {
    /// Takes any measure that no remaining move raises, sets aside the moves that lower it, and
    /// goes on until none is left.
    pub fn find(model: &Model, scope: &Bit) -> Result<Self> {
        let vars = &model.vars;
        let (now, next): (Vec<_>, Vec<_>) =
            vars.slots.iter().map(|slot| (slot.now.clone(), slot.next.clone())).unzip();
        let edges = model.children().flat_map(|(span, child)| {
            let edge = move |(set, after)| Edge { span, set: set & scope, after };
            child.cases(vars).into_iter().map(edge)
        });
        let (mut edges, mut measures): (Vec<_>, _) = (edges.collect(), Vec::new());
        let (candidates, mut changes) = (candidates(model), Vec::new());
        let mut at = 0;
        while at < candidates.len() && edges.iter().any(|it| it.set.as_constant() != Some(false)) {
            if at == changes.len() {
                let (measure, shared) = (candidates[at](&now), OnceCell::new());
                let to = |ints: &[Int]| {
                    let after = candidates[at](ints);
                    [after.is_less(&measure), measure.is_less(&after)]
                };
                let along = |edge: &Edge| {
                    edge.after.map_or_else(|| shared.get_or_init(|| to(&next)).clone(), to)
                };
                changes.push(Change { along: edges.iter().map(along).collect(), measure });
            }
            let Some((way, measure)) = changes[at].progress(vars, &edges)? else {
                at += 1;
                continue;
            };
            for (edge, change) in edges.iter_mut().zip(&changes[at].along) {
                edge.set = &edge.set & !&change[way];
            }
            measures.push(measure);
            at = 0;
        }
        for Edge { span, set, .. } in edges {
            if set.is_possible()? {
                let from = set.for_some(&vars.next).for_some(&vars.spares);
                return Ok(Self { measures, stray: Some((span, from)) });
            }
        }
        Ok(Self { measures, stray: None })
    }
}

impl Change {
    /// The one way in which the moves change it, and the measure that then falls, unless that could
    /// fall for ever.
    fn progress(&self, vars: &Variables, edges: &[Edge]) -> Result<Option<(usize, Int)>> {
        let moves =
            |way: usize| edges.iter().zip(&self.along).map(move |(it, to)| &it.set & &to[way]);
        let goes =
            |way| moves(way).try_fold(false, |any, it| Ok::<_, Error>(any || it.is_possible()?));
        let (way, measure) = match (goes(0)?, goes(1)?) {
            (true, false) => (0, self.measure.clone()),
            (false, true) => (1, self.measure.negated()),
            _ => return Ok(None),
        };
        for set in moves(way) {
            if !vars.has_floor(&measure, &set)? {
                return Ok(None);
            }
        }
        Ok(Some((way, measure)))
    }
}
