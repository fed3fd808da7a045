//! Formulas in cases that a person would name: each value of a variable that has few, the first
//! values of one, powers of two, and the parity of the one bits.

use std::collections::BTreeSet;

use super::search::{Effort, search};
use super::{Column, Fit, PLAIN, Sequence, difficulty, membership, periodic};
use crate::game::{Budget, Result};

const FEW_VALUES: usize = 4;
/// So many of a variable's first values may be exceptions.
const MOST_EARLY: i64 = 4;
const MOST_VARIABLES: usize = 3;

struct Splits<'a> {
    columns: &'a [Column],
    /// The leading columns, which are plain variables.
    variables: &'a [Column],
    targets: &'a [i64],
    is_truth: bool,
    /// An arm may be a period with any exceptions. For all the rows, that is a family of its own.
    has_periods: bool,
    budget: &'a Budget,
}

type Formula = Result<Option<String>>;

/// The first `variables` columns are the swept integers.
pub(crate) fn by_splits(
    columns: &[Column],
    variables: usize,
    targets: &[i64],
    is_truth: bool,
    budget: &Budget,
) -> Result<Option<Fit>> {
    if variables > MOST_VARIABLES {
        return Ok(None);
    }
    let splits = Splits {
        columns,
        variables: &columns[..variables],
        targets,
        is_truth,
        has_periods: true,
        budget,
    };
    let rows = Vec::from_iter(0..targets.len());
    let mut found = Vec::new();
    for variable in splits.variables {
        found.push(splits.by_value(variable, &rows)?);
    }
    if found.iter().all(Option::is_none) {
        found.push(Splits { has_periods: false, ..splits }.with_exceptions(&rows)?);
    }
    Ok(plainest(found).map(|expression| Fit::new("cases", expression)))
}

fn plainest(formulas: Vec<Option<String>>) -> Option<String> {
    formulas.into_iter().flatten().min_by_key(|it| difficulty(it))
}

fn is_plain(formula: Option<&String>) -> bool {
    formula.is_some_and(|it| difficulty(it) <= PLAIN)
}

fn parted(
    rows: &[usize],
    variable: &Column,
    test: impl Fn(i64) -> bool,
) -> (Vec<usize>, Vec<usize>) {
    rows.iter().partition(|&&row| test(variable.values[row]))
}

/// `yes` where a test holds, and else `no`. The test comes with its negation.
fn chosen([test, negation]: [String; 2], yes: &str, no: &str) -> String {
    let tight = |it: &str, loose: &[&str]| {
        if loose.iter().any(|word| it.contains(word)) { format!("({it})") } else { it.to_owned() }
    };
    match (yes, no) {
        _ if yes == no => yes.into(),
        ("True", "False") => test,
        ("False", "True") => negation,
        ("True", _) => format!("{test} or {}", tight(no, &[" if "])),
        (_, "True") => format!("{negation} or {}", tight(yes, &[" if "])),
        ("False", _) => format!("{negation} and {}", tight(no, &[" if ", " or "])),
        (_, "False") => format!("{test} and {}", tight(yes, &[" if ", " or "])),
        _ => format!("{} if {test} else {no}", tight(yes, &[" if "])),
    }
}

impl Splits<'_> {
    fn by_value(&self, variable: &Column, rows: &[usize]) -> Formula {
        let values: BTreeSet<_> = variable.values.iter().copied().collect();
        if !(2..=FEW_VALUES).contains(&values.len()) {
            return Ok(None);
        }
        let mut rest = None::<String>;
        for &value in values.iter().rev() {
            let Some(own) = self.with_exceptions(&parted(rows, variable, |it| it == value).0)?
            else {
                return Ok(None);
            };
            let test = ["==", "!="].map(|sign| format!("{} {sign} {value}", variable.text));
            rest = Some(rest.map_or(own.clone(), |rest| chosen(test, &own, &rest)));
        }
        Ok(rest)
    }

    fn with_exceptions(&self, rows: &[usize]) -> Formula {
        let mut found = vec![self.by_bits(rows)?];
        if is_plain(found[0].as_ref()) {
            return Ok(plainest(found));
        }
        for variable in self.varying(rows) {
            let least = rows.iter().map(|&row| variable.values[row]).min().unwrap_or(0);
            for first in (least + 1..=least + MOST_EARLY).rev() {
                let (early, late) = parted(rows, variable, |it| it < first);
                let Some(late) = self.by_bits(&late)? else { break };
                let test = ["<", ">="].map(|sign| format!("{} {sign} {first}", variable.text));
                let early =
                    self.listed(&early).map_or_else(|| self.whole(&early), |it| Ok(Some(it)))?;
                found.insert(0, early.map(|early| chosen(test, &early, &late)));
            }
        }
        Ok(plainest(found))
    }

    fn by_bits(&self, rows: &[usize]) -> Formula {
        let mut found = vec![self.whole(rows)?];
        if is_plain(found[0].as_ref()) || self.varying(rows).count() > 2 {
            return Ok(plainest(found));
        }
        for variable in self.varying(rows).filter(|it| it.values.iter().all(|&n| n >= 0)) {
            let (n, is_even) =
                (&variable.text, |n: i64| n.unsigned_abs().count_ones().is_multiple_of(2));
            let tests: [(_, _, &dyn Fn(i64) -> bool); 3] = [
                (format!("popcount({n})"), 1, &|n| n.count_ones() == 1),
                (format!("popcount({n}) % 2"), 0, &is_even),
                (format!("popcount({n} - 1) % 2"), 0, &|n| is_even(n - 1)),
            ];
            for (measure, wanted, holds) in tests {
                let (yes, no) = parted(rows, variable, holds);
                let Some(no) = self.whole(&no)? else { continue };
                let test = ["==", "!="].map(|sign| format!("{measure} {sign} {wanted}"));
                found.push(self.whole(&yes)?.map(|yes| chosen(test, &yes, &no)));
            }
        }
        Ok(plainest(found))
    }

    fn varying(&self, rows: &[usize]) -> impl Iterator<Item = &Column> {
        self.variables
            .iter()
            .filter(move |it| rows.iter().any(|&row| it.values[row] != it.values[rows[0]]))
    }

    /// The one variable that tells these rows apart, if there is nothing else to.
    fn only(&self, rows: &[usize]) -> Option<&Column> {
        let [only] = self.varying(rows).collect::<Vec<_>>()[..] else { return None };
        (self.columns.len() == self.variables.len()).then_some(only)
    }

    /// The values of a few rows, one by one.
    fn listed(&self, rows: &[usize]) -> Option<String> {
        let Column { text, values, .. } = self.only(rows)?;
        let targets: Vec<_> = rows.iter().map(|&row| self.targets[row]).collect();
        let wins: Vec<_> =
            rows.iter().filter(|&&row| self.targets[row] == 1).map(|&it| values[it]).collect();
        match values[rows[0]] {
            _ if targets.iter().all(|&it| it == targets[0]) => None,
            _ if self.is_truth => Some(membership(text, &wins, true)),
            0 => Some(format!("{targets:?}[{text}]")),
            first => Some(format!("{targets:?}[{text} - {first}]")),
        }
    }

    /// One that has no cases.
    fn whole(&self, rows: &[usize]) -> Formula {
        let within = |values: &[i64]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
        let targets = within(self.targets);
        match (targets.first(), self.is_truth) {
            (Some(first), _) if targets.iter().any(|it| it != first) => {}
            (first, true) => {
                return Ok(first.map(|&it| if it == 1 { "True" } else { "False" }.into()));
            }
            (first, false) => return Ok(first.map(i64::to_string)),
        }
        let mut found = Vec::new();
        if let Some(Column { text, values, .. }) = self.only(rows) {
            let values = within(values);
            let lengths = values.iter().map(|n| i64::from(64 - n.leading_zeros())).collect();
            let own = self.has_periods.then(|| (text.clone(), values));
            for (text, indices) in own.into_iter().chain([(format!("bit_length({text})"), lengths)])
            {
                if indices.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
                    let sequence =
                        Sequence { first: indices[0], values: &targets, is_truth: self.is_truth };
                    found.push(periodic::fit(&sequence).map(|fit| fit.of(&text).expression));
                }
            }
        }
        if !found.iter().any(|it| is_plain(it.as_ref())) {
            let narrowed =
                |it: &Column| Column { text: it.text.clone(), values: within(&it.values), ..*it };
            let mut columns: Vec<_> = self.columns.iter().map(narrowed).collect();
            columns.retain(|it| it.values.iter().any(|&value| value != it.values[0]));
            let fit = search(&columns, &targets, self.is_truth, Effort::Quick, self.budget)?;
            found.push(fit.map(|fit| fit.expression));
        }
        Ok(plainest(found))
    }
}
