//! Looks for a small expression that gives the values, smallest first.
//!
//! Terms are built and told apart on a few rows. One that suits those is tried on all the rows, and a
//! row on which it fails joins the few for the next attempt.

use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::terms::{Op, Term, is_small};
use super::{Fit, by_remainder};
use crate::game::{Budget, Result};

/// The few rows; a test has a bit for each.
const ROWS: usize = 64;
const ATTEMPTS: usize = 3;
const MOST_KEPT: usize = 40_000;
const LARGEST_TERM: usize = 9;
const LARGEST_MODULUS: i64 = 8;
/// Tests that are joined by `and`, `or` and `!=` are on terms up to this size.
const LARGEST_JOINED: usize = 5;
const MOST_JOINED: usize = 1500;

/// How many terms an attempt tries.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    Full = 600_000,
    /// For one of many searches.
    Quick = 30_000,
}

/// An expression, with its value in each row.
pub(crate) struct Column {
    pub text: String,
    pub size: usize,
    pub values: Vec<i64>,
}

/// How a term's value gives the target.
#[derive(Clone)]
enum Reading {
    Itself,
    Equals(i64),
    Differs(i64),
    AtMost(i64),
    Exceeds(i64),
    Remainder(Vec<i64>),
}

impl Reading {
    fn of(&self, value: i64) -> i64 {
        match self {
            Self::Itself => value,
            Self::Equals(number) => (value == *number).into(),
            Self::Differs(number) => (value != *number).into(),
            Self::AtMost(number) => (value <= *number).into(),
            Self::Exceeds(number) => (value > *number).into(),
            Self::Remainder(table) => table[value.rem_euclid(table.len() as i64) as usize],
        }
    }
}

type Test = (Term, Reading);
type Join = (&'static str, fn(i64, i64) -> i64);

struct Search<'a> {
    columns: &'a [Column],
    targets: &'a [i64],
    is_truth: bool,
    rows: [usize; ROWS],
    wanted: [i64; ROWS],
    terms: Vec<Term>,
    values: Vec<[i64; ROWS]>,
    seen: HashSet<u64>,
    /// Small tests, by the rows on which they hold, in the order found.
    tests: Vec<(u64, Test)>,
    tests_seen: HashMap<u64, usize>,
    /// Rows on which something that suited the few has failed.
    failures: Vec<usize>,
}

/// With `is_truth`, targets are 1 or 0.
pub(crate) fn search(
    columns: &[Column],
    targets: &[i64],
    is_truth: bool,
    effort: Effort,
    budget: &Budget,
) -> Result<Option<Fit>> {
    let is_usable = |values: &[i64]| values.iter().copied().all(is_small);
    if targets.len() < 16 || !columns.iter().all(|column| is_usable(&column.values)) {
        return Ok(None);
    }
    let (mut random, mut failures) = (fastrand::Rng::with_seed(1), Vec::new());
    // Where zeros are rare they say the most, so they get half of the rows.
    let halves: (Vec<_>, Vec<_>) = (0..targets.len()).partition(|&row| targets[row] == 0);
    for _ in 0..ATTEMPTS {
        let rows = std::array::from_fn(|place| {
            let half = random.choice(if place % 2 == 0 { &halves.0 } else { &halves.1 });
            failures
                .get(place)
                .filter(|_| place < ROWS / 2)
                .or(half)
                .copied()
                .unwrap_or(place % targets.len())
        });
        let (terms, values, seen, tests, tests_seen) = Default::default();
        let wanted = rows.map(|row: usize| targets[row]);
        let mut search = Search {
            columns,
            targets,
            is_truth,
            rows,
            wanted,
            terms,
            values,
            seen,
            tests,
            tests_seen,
            failures: Vec::new(),
        };
        if let Some(expression) = search.run(effort, budget)? {
            return Ok(Some(Fit::new("formula", expression)));
        } else if search.failures.is_empty() {
            break;
        }
        search.failures.sort_unstable();
        search.failures.dedup();
        failures.extend(random.choose_multiple(search.failures, ROWS / 4));
    }
    Ok(None)
}

impl Search<'_> {
    fn run(&mut self, effort: Effort, budget: &Budget) -> Result<Option<String>> {
        // Terms of each size lie between two of these.
        let (mut starts, mut tried) = (vec![0, 0], 0);
        for size in 1..=LARGEST_TERM {
            let known = starts.clone();
            let of_size = |size: usize| known[size]..known[size + 1];
            let columns = (0..self.columns.len()).filter(|&index| self.columns[index].size == size);
            let numbers = [&[1, 2][..], &[3, 4], &[5, 6, 7, 8, 9, 10]]
                .get(size - 1)
                .copied()
                .unwrap_or_default();
            let leaves: Vec<_> = columns
                .map(Term::Column)
                .chain(numbers.iter().copied().map(Term::Number))
                .collect();
            let unary = of_size(size.saturating_sub(2))
                .flat_map(|a| Op::UNARY.map(|op| Term::Apply(op, a, a)));
            let pairs = (1..size - 1).rev().flat_map(|left| {
                of_size(left).flat_map(move |a| {
                    of_size(size - 1 - left).map(move |b| (a, b, 2 * left + 1 >= size))
                })
            });
            let binary = pairs.flat_map(|(a, b, is_first_order)| {
                let ops =
                    Op::BINARY.into_iter().filter(move |op| is_first_order || !op.is_symmetric());
                ops.map(move |op| Term::Apply(op, a, b))
            });
            for term in leaves.into_iter().chain(binary).chain(unary) {
                if let Some(found) = self.consider(term, size) {
                    return Ok(Some(found));
                }
                tried += 1;
                if tried > effort as usize {
                    return Ok(self.join());
                } else if tried % 4096 == 0 {
                    budget.poll()?;
                }
            }
            starts.push(self.terms.len());
            // On the few rows of one case, some large term would suit by chance.
            if effort == Effort::Quick
                && size == LARGEST_JOINED
                && let Some(found) = self.join()
            {
                return Ok(Some(found));
            }
        }
        Ok(self.join())
    }

    fn consider(&mut self, term: Term, size: usize) -> Option<String> {
        let mut values = [0; ROWS];
        for (place, value) in values.iter_mut().enumerate() {
            *value = match term {
                Term::Apply(op, a, b) => op.apply(self.values[a][place], self.values[b][place])?,
                leaf => leaf.at(self.rows[place], &[], self.columns)?,
            };
        }
        let is_constant = values.iter().all(|&value| value == values[0]);
        if is_constant && matches!(term, Term::Apply(..))
            || !self.seen.insert(xxh3_64(values.map(i64::to_le_bytes).as_flattened()))
        {
            return None;
        }
        if self.terms.len() < MOST_KEPT {
            self.terms.push(term);
            self.values.push(values);
        }
        for reading in self.readings(&values) {
            let test = (term, reading);
            if self.suits(|search, row| search.value(&test, row)) {
                return Some(self.text(&test));
            }
        }
        if self.is_truth && size <= LARGEST_JOINED && !is_constant {
            for number in 0..=2 {
                for reading in
                    [Reading::Equals, Reading::Differs, Reading::AtMost, Reading::Exceeds]
                        .map(|it| it(number))
                {
                    let holds =
                        values.iter().fold(0, |all, &value| all << 1 | reading.of(value) as u64);
                    if self.tests_seen.try_insert(holds, self.tests.len()).is_ok() {
                        self.tests.push((holds, (term, reading)));
                    }
                }
            }
        }
        None
    }

    /// Those that give the target on the few rows.
    fn readings(&self, values: &[i64; ROWS]) -> Vec<Reading> {
        let pairs = || values.iter().copied().zip(self.wanted);
        let with = |target| pairs().filter(move |pair| pair.1 == target).map(|pair| pair.0);
        let simple = match self.is_truth {
            true => [
                with(0).next().map(Reading::Differs),
                with(1).next().map(Reading::Equals),
                with(0).max().map(Reading::Exceeds),
                with(1).max().map(Reading::AtMost),
            ],
            false => [Some(Reading::Itself), None, None, None],
        };
        let simple = simple
            .into_iter()
            .flatten()
            .filter(|it| pairs().all(|(value, target)| it.of(value) == target));
        let tables = (2..=LARGEST_MODULUS).filter_map(|modulus| {
            let mut table = [None; LARGEST_MODULUS as usize];
            pairs()
                .all(|(value, target)| {
                    *table[value.rem_euclid(modulus) as usize].get_or_insert(target) == target
                })
                .then_some(())?;
            table[..modulus as usize].iter().copied().collect::<Option<_>>().map(Reading::Remainder)
        });
        simple.chain(tables).collect()
    }

    fn value(&self, (term, reading): &Test, row: usize) -> Option<i64> {
        term.at(row, &self.terms, self.columns).map(|value| reading.of(value))
    }

    fn suits(&mut self, value: impl Fn(&Self, usize) -> Option<i64>) -> bool {
        // Past so many near misses, the few rows are too poor a guide to go on with.
        if self.failures.len() > 2000 {
            return false;
        }
        let mut rows = self.failures.iter().rev().take(16).copied().chain(0..self.targets.len());
        let failure = rows.find(|&row| value(self, row) != Some(self.targets[row]));
        self.failures.extend(failure);
        failure.is_none()
    }

    /// Two tests, joined.
    fn join(&mut self) -> Option<String> {
        let wanted = self.wanted.iter().fold(0, |all, &target| all << 1 | target as u64);
        let among = |keeps: &dyn Fn(u64) -> bool| {
            (0..self.tests.len())
                .filter(|&at| keeps(self.tests[at].0))
                .take(MOST_JOINED)
                .collect::<Vec<_>>()
        };
        let [and, or, xor]: [Join; 3] =
            [("and", |a, b| a & b), ("or", |a, b| a | b), ("!=", |a, b| a ^ b)];
        let mut pairs = Vec::new();
        for (join, tests) in [
            (or, among(&|holds| holds & !wanted == 0)),
            (and, among(&|holds| !holds & wanted == 0)),
        ] {
            let all = tests.iter().flat_map(|&b| {
                tests.iter().take_while(move |&&a| a < b).map(move |&a| (join, a, b))
            });
            let holds = |at: usize| self.tests[at].0 as i64;
            pairs.extend(
                all.filter(|&(join, a, b)| join.1(holds(a), holds(b)) == wanted as i64)
                    .take(MOST_JOINED),
            );
        }
        let others = self
            .tests
            .iter()
            .enumerate()
            .filter_map(|(a, test)| Some((xor, a, *self.tests_seen.get(&(test.0 ^ wanted))?)));
        pairs.extend(others.filter(|(_, a, b)| a < b).take(MOST_JOINED));
        pairs.sort_by_key(|&(_, _, later)| later);
        self.failures.truncate(100);
        pairs.into_iter().find_map(|((word, join), a, b)| {
            let (a, b) = (self.tests[a].1.clone(), self.tests[b].1.clone());
            self.suits(|search, row| Some(join(search.value(&a, row)?, search.value(&b, row)?)))
                .then(|| {
                    let [a, b] = [&a, &b].map(|test| self.text(test));
                    if word == "!=" { format!("({a}) != ({b})") } else { format!("{a} {word} {b}") }
                })
        })
    }

    fn text(&self, (term, reading): &Test) -> String {
        let (terms, columns) = (&self.terms[..], self.columns);
        let (sign, number) = match reading {
            Reading::Itself => return term.text(terms, columns),
            Reading::Remainder(table) => {
                return by_remainder(&term.operand(terms, columns), table, self.is_truth);
            }
            Reading::Equals(number) => ("==", number),
            Reading::Differs(number) => ("!=", number),
            Reading::AtMost(number) => ("<=", number),
            Reading::Exceeds(number) => (">", number),
        };
        match *term {
            Term::Apply(Op::Sub, a, b) if *number == 0 => {
                format!(
                    "{} {sign} {}",
                    terms[a].text(terms, columns),
                    terms[b].text(terms, columns)
                )
            }
            _ => format!("{} {sign} {number}", term.text(terms, columns)),
        }
    }
}
