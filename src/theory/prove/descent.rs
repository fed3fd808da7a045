//! Shows that play ends, by finding measures of a position that moves lower.

use super::integer::Int;
use super::logic::Bit;
use super::model::Model;
use crate::game::Result;
use crate::lang::Span;

/// Pairs of integers are tried as measures in a position with no more than this many.
const MOST_PAIRED: usize = 5;

pub(super) struct Descent {
    /// A move that changes any of these lowers the first that it changes.
    pub measures: Vec<Int>,
    /// A rule with moves that change none, and where it has them. Without one, play ends, since
    /// there are only so many positions.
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
    measures.extend((0..slots.len()).map(|at| Box::new(move |ints: &[Int]| ints[at].clone()) as _));
    let sum_of = move |term: fn(&Int) -> Int| -> Measure {
        Box::new(move |ints| Int::sum(logic, &ints[..cells].iter().map(term).collect::<Vec<_>>()))
    };
    measures.extend([sum_of(|n| Int::of_truth(&n.is_true())), sum_of(Int::abs)]);
    for a in (0..cells).filter(|_| cells <= MOST_PAIRED) {
        for b in (0..cells).filter(|&b| b != a) {
            measures.push(Box::new(move |ints| ints[a].shifted_left(1).plus(&ints[b])));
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

impl Descent {
    /// Takes any measure that no remaining move raises, sets aside the moves that lower it, and
    /// goes on until none is left.
    pub fn find(model: &Model, scope: &Bit) -> Result<Self> {
        let vars = &model.vars;
        let (now, next): (Vec<_>, Vec<_>) =
            vars.slots.iter().map(|slot| (slot.now.clone(), slot.next.clone())).unzip();
        let edges =
            model.children().map(|(span, it)| (span, it.link.for_some(&vars.spares) & scope));
        let (mut edges, mut measures): (Vec<_>, _) = (edges.collect(), Vec::new());
        let (candidates, mut changes) = (candidates(model), Vec::new());
        let mut at = 0;
        while at < candidates.len() && meets(&edges, &vars.logic.constant(true))? {
            if at == changes.len() {
                let (before, after) = (candidates[at](&now), candidates[at](&next));
                changes.push((after.is_less(&before), before.is_less(&after), before));
            }
            let (falls, rises, measure) = &changes[at];
            let (progress, measure) = match (meets(&edges, falls)?, meets(&edges, rises)?) {
                (true, false) => (falls, measure.clone()),
                (false, true) => (rises, measure.negated()),
                _ => {
                    at += 1;
                    continue;
                }
            };
            edges.iter_mut().for_each(|(_, edge)| *edge = &*edge & !progress);
            measures.push(measure);
            at = 0;
        }
        for (span, edge) in edges {
            if edge.is_possible()? {
                return Ok(Self { measures, stray: Some((span, edge.for_some(&vars.next))) });
            }
        }
        Ok(Self { measures, stray: None })
    }
}

fn meets(edges: &[(Span, Bit)], change: &Bit) -> Result<bool> {
    edges.iter().try_fold(false, |found, (_, edge)| Ok(found || edge.meets(change)?))
}
