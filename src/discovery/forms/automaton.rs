//! Automata that read the digits of the variables, in a system that suits the values.

use std::rc::Rc;

use super::{Fit, linear, recurrence, spaced, walnut};
use crate::automata::{Automata, Connective, Dfa, Numeration, Sample, Table};
use crate::game::{Budget, Result};

const MOST_STEPS: usize = 500;
const MOST_NODES: usize = 1 << 16;
const MOST_LETTERS: usize = 256;
/// A short description may be wrong at this many places, which it then lists.
const MOST_EXCEPTIONS: usize = 8;
const WINS: &str = "1 where the player to move wins, and 0 where that player loses";

/// An automaton that gives a sample.
pub(crate) struct Learnt {
    automata: Automata,
    table: Table,
}

/// What the outputs stand for.
#[derive(Clone, Copy)]
pub(crate) enum Outputs {
    /// 1 for a loss.
    Losses,
    Wins,
    /// A value, less this.
    Above(i64),
}

/// The smallest automaton in any likely system. One with nearly a step for each output that is not
/// 0 has only learnt them by heart.
pub(crate) fn learn(sample: &Sample, names: &[String], budget: &Budget) -> Result<Option<Learnt>> {
    let marked = sample.outputs.iter().filter(|&&it| it != 0 && it != Sample::UNKNOWN).count();
    let (mut best, mut most_steps) = (None, MOST_STEPS.min(marked / 2));
    for system in systems(sample) {
        let learnt = Automata::new(system, MOST_NODES, u64::MAX, budget).and_then(|automata| {
            let table = table(&automata, sample, names, most_steps)?;
            Ok(table.map(|table| Learnt { automata, table }))
        });
        budget.poll()?;
        // A recurrence from the data may be no system that automata can use.
        if let Ok(Some(learnt)) = learnt {
            most_steps = learnt.table.steps().saturating_sub(1);
            best = Some(learnt);
        }
    }
    Ok(best)
}

fn table(
    automata: &Automata,
    sample: &Sample,
    names: &[String],
    most_steps: usize,
) -> Result<Option<Table>> {
    if automata.radix().pow(names.len() as u32) > MOST_LETTERS {
        return Ok(None);
    }
    // A set with a short description may have steps that only larger numbers would show.
    for (_, set) in descriptions(automata, names)? {
        let table = automata.table(&set);
        if table.steps() <= most_steps && automata.gives(&table, sample)? {
            return Ok(Some(table));
        }
    }
    automata.learn(sample, most_steps)
}

fn systems(sample: &Sample) -> Vec<Numeration> {
    let mut names: Vec<String> =
        ["2", "fibonacci", "3", "pell", "tribonacci", "5", "6", "7", "10"].map(Into::into).into();
    names.extend(own_recurrences(sample));
    for a in 2..=6 {
        names.extend((1..=a).map(|b| format!("recurrence(1, {}; {a}, {b})", a + 1)));
        names.extend(
            (1..a.min(4))
                .flat_map(|b| [[a, b], [b, a]])
                .map(|[a, b]| format!("ostrowski({a}, {b})")),
        );
    }
    names.iter().filter_map(|name| Numeration::parse(name).ok()).collect()
}

/// Systems whose terms are the few marked places along an edge of the box, or beside its diagonal.
fn own_recurrences(sample: &Sample) -> Vec<String> {
    let (count, side) = (sample.sides.len(), sample.sides.iter().min().map_or(0, |it| *it));
    let others: [fn(usize) -> usize; 3] = [|_| 0, |n| n - 1, |n| n];
    let lines = (0..count).flat_map(|axis| others.map(|other| (axis, other)));
    let mut names: Vec<_> = lines
        .filter_map(|(axis, other)| {
            let at =
                |n: usize| sample.index((0..count).map(|it| if it == axis { n } else { other(n) }));
            let terms = (1..side).filter(|&n| n == 1 || sample.outputs[at(n)] > 0);
            recurrence::system(&terms.map(|n| n as i128).collect::<Vec<_>>(), side as i128)
        })
        .collect();
    names.dedup();
    names
}

impl Learnt {
    pub fn gives(&self, sample: &Sample) -> Result<bool> {
        self.automata.gives(&self.table, sample)
    }

    pub fn fit(&self, names: &[String], outputs: Outputs) -> Result<Fit> {
        let (system, variables) = (&self.automata.system, names.join(", "));
        let (constant, what) = match outputs {
            Outputs::Losses => ("¤LOSSES¤", "losses"),
            Outputs::Wins => ("¤WINS¤", "wins"),
            Outputs::Above(_) => ("¤VALUES¤", "values"),
        };
        let call = format!("automaton({constant}, {}, {variables})", system.source());
        let (expression, short) = match outputs {
            Outputs::Losses => (format!("not {call}"), self.in_words(names)?),
            Outputs::Wins => (call, self.in_words(names)?),
            Outputs::Above(common) => (linear([(1, call.as_str()), (common.into(), "")]), None),
        };
        let words = short.unwrap_or_else(|| {
            let states = crate::text::counted(self.table.0.len(), "state");
            format!("given by an automaton of {states}, which reads the digits of {variables}")
        });
        Ok(Fit {
            summary: Some(format!("in {}, the {what} are {words}", system.in_words())),
            helpers: format!("const {constant} = [\n{}]\n", self.literal()),
            walnut: Some(self.walnut(names, outputs)),
            ..Fit::new("automaton", expression)
        })
    }

    fn literal(&self) -> String {
        let step = |(digits, to): &(Vec<i64>, usize)| match &digits[..] {
            [only] => format!("{only}: {to}"),
            _ => format!("({}): {to}", spaced(digits, ", ")),
        };
        let state = |(output, steps): &(i64, Vec<_>)| {
            format!("    ({output}, {{{}}}),\n", spaced(steps.iter().map(step), ", "))
        };
        self.table.0.iter().map(state).collect()
    }

    fn walnut(&self, names: &[String], outputs: Outputs) -> String {
        let (meaning, value): (_, &dyn Fn(i64) -> i64) = match &outputs {
            Outputs::Losses => (WINS, &|output| 1 - output),
            Outputs::Wins => (WINS, &|output| output),
            Outputs::Above(common) => ("the value", &move |output| output + common),
        };
        let system = (&self.automata.system, self.automata.radix() as i64);
        let file = walnut::file(&self.table, system, names.len(), value);
        format!("# It reads {}, and gives {meaning}.\n{file}", names.join(", "))
    }

    /// What it accepts, if that is one of the sets that have a short description, or nearly.
    fn in_words(&self, names: &[String]) -> Result<Option<String>> {
        let (automata, tracks) = (&self.automata, Vec::from_iter(0..names.len() as u32));
        let own = automata.output(&self.table, &tracks, 1)?;
        let mut described = Vec::new();
        for (words, set) in descriptions(automata, names)? {
            let differences = automata.join(Connective::Xor, &own, &set)?;
            if differences.as_constant() == Some(false) {
                return Ok(Some(words));
            } else if differences.tracks() == tracks
                && let Some(places) = automata.members(&differences, MOST_EXCEPTIONS)?
            {
                let place = |it: &Vec<_>| match &it[..] {
                    [only] => format!("{only}"),
                    _ => format!("({})", spaced(it, ", ")),
                };
                let list = spaced(places.iter().map(place), ", ");
                described
                    .push((places.len(), format!("{words}; but the other way round at {list}")));
            }
        }
        Ok(described.into_iter().min().map(|(_, words)| words))
    }
}

fn descriptions(automata: &Automata, names: &[String]) -> Result<Vec<(String, Rc<Dfa>)>> {
    let mut all = Vec::new();
    for (is_odd, parity) in [(false, "even"), (true, "odd")] {
        let zeros = |track| {
            let step = |&is_odd: &bool, digits: &[i64]| Some(digits[0] == 0 && !is_odd);
            automata.machine(&[track], false, step, |&it| it == is_odd)
        };
        let ending = format!("an {parity} number of zeros");
        if let [n] = names {
            let add = |&is_odd: &bool, digits: &[i64]| Some(is_odd ^ (digits[0] % 2 == 1));
            let sums = automata.machine(&[0], false, add, |&it| it == is_odd)?;
            all.push((format!("where the digits of {n} have an {parity} sum"), sums));
            all.push((format!("where {n} ends in {ending}"), zeros(0)?));
        } else if let [a, b] = names {
            let shifted = |small, large| {
                let step = |&ahead: &i64, at: &[i64]| (at[0] == ahead).then_some(at[1]);
                automata.and(
                    &zeros(small)?,
                    &automata.machine(&[small, large], 0, step, |&it| it == 0)?,
                )
            };
            let words = format!(
                "where the smaller of {a} and {b} ends in {ending}, and the larger is that with one \
                 more zero"
            );
            all.push((words, automata.join(Connective::Or, &shifted(0, 1)?, &shifted(1, 0)?)?));
        }
    }
    if let [n] = names {
        let step = |&sum: &i64, digits: &[i64]| Some(sum + digits[0]).filter(|&sum| sum <= 1);
        let terms = automata.machine(&[0], 0, step, |&sum| sum == 1)?;
        all.push((format!("where {n} is a single term"), terms));
    }
    for [whole, small] in [[0, 1], [1, 0]].into_iter().filter(|_| names.len() == 2) {
        let step = |&has_begun: &bool, digits: &[i64]| {
            Some(has_begun || digits[1] > 0).filter(|&has_begun| !has_begun || digits[0] == 0)
        };
        let [a, b] = [whole, small].map(|track: u32| &names[track as usize]);
        let below = automata.machine(&[whole, small], false, step, |_| true)?;
        all.push((format!("where {b} is less than every term of {a}"), below));
    }
    all.retain(|(_, set)| set.tracks().len() == names.len());
    Ok(all)
}
