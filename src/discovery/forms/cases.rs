//! Formulas too large for one search: those with cases on a remainder, and those in which a
//! variable's period is itself a formula in the others.

use std::collections::BTreeMap;

use super::search::{Effort, search};
use super::{Column, Fit, linear, membership};
use crate::game::{Budget, Result};

const LARGEST_MODULUS: i64 = 5;
/// With a single value in a case, a variable could pass for any constant.
const FEWEST_VALUES: usize = 2;
/// A period must come round this often.
const FEWEST_ROUNDS: usize = 3;
const MOST_IN_A_PERIOD: usize = 3;
const MULTIPLES: [i128; 6] = [0, 1, 2, -1, 3, 4];

struct Cases<'a> {
    columns: &'a [Column],
    /// How many of the leading columns are plain variables.
    variables: usize,
    targets: &'a [i64],
    is_truth: bool,
    budget: &'a Budget,
}

/// The first `variables` columns are the swept integers.
pub(crate) fn by_cases(
    columns: &[Column],
    variables: usize,
    targets: &[i64],
    is_truth: bool,
    budget: &Budget,
) -> Result<Vec<Fit>> {
    let cases = Cases { columns, variables, targets, is_truth, budget };
    let mut found = Vec::from_iter(cases.formula(&Vec::from_iter(0..targets.len()))?);
    for column in &columns[..variables] {
        for modulus in 2..=LARGEST_MODULUS {
            found.extend(cases.by_remainder(column, modulus)?);
        }
    }
    Ok(found.into_iter().map(|expression| Fit::new("cases", expression)).collect())
}

impl Cases<'_> {
    fn by_remainder(&self, column: &Column, modulus: i64) -> Result<Option<String>> {
        let mut arms = Vec::<(String, Vec<i64>)>::new();
        for remainder in 0..modulus {
            let is_in = |&row: &usize| column.values[row].rem_euclid(modulus) == remainder;
            let rows: Vec<_> = (0..self.targets.len()).filter(is_in).collect();
            let values: std::collections::BTreeSet<_> =
                rows.iter().map(|&it| column.values[it]).collect();
            let formula = if values.len() < FEWEST_VALUES { None } else { self.formula(&rows)? };
            let Some(formula) = formula else { return Ok(None) };
            match arms.iter_mut().find(|(known, _)| *known == formula) {
                Some((_, remainders)) => remainders.push(remainder),
                None => arms.push((formula, vec![remainder])),
            }
        }
        arms.sort_by_key(|(_, remainders)| remainders.len());
        let (last, remainder) =
            (arms.pop().unwrap_or_default().0, format!("{} % {modulus}", column.text));
        let arm = |(formula, among): &(String, Vec<i64>)| {
            format!("({formula}) if {} else ", membership(&remainder, among, true))
        };
        Ok(Some(arms.iter().map(arm).collect::<String>() + &last))
    }

    /// One for these rows.
    fn formula(&self, rows: &[usize]) -> Result<Option<String>> {
        let within = |values: &[i64]| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
        let narrowed =
            |it: &Column| Column { text: it.text.clone(), values: within(&it.values), ..*it };
        let (mut columns, targets): (Vec<_>, _) =
            (self.columns.iter().map(narrowed).collect(), within(self.targets));
        if targets.iter().all(|&it| it == targets[0]) {
            return Ok(Some(targets[0].to_string()));
        }
        for variable in 0..self.variables {
            let Some(periods) = periods(&columns[..self.variables], variable, &targets) else {
                continue;
            };
            if let Some(period) = as_sum(&columns[..self.variables], variable, &periods) {
                let Column { text, values, .. } = &columns[variable];
                let values = values.iter().zip(periods).map(|(n, period)| n.rem_euclid(period));
                let text = format!("({text} % {period})");
                columns.push(Column { text, size: 1, values: values.collect() });
            }
        }
        let fit = search(&columns, &targets, self.is_truth, Effort::Quick, self.budget)?;
        Ok(fit.map(|fit| fit.expression))
    }
}

/// The periods as a constant and small multiples of the other variables.
fn as_sum(columns: &[Column], variable: usize, periods: &[i64]) -> Option<String> {
    let others = columns.iter().enumerate().filter(|(at, _)| *at != variable).map(|(_, it)| it);
    let others: Vec<_> = others.take(MOST_IN_A_PERIOD).collect();
    let mut choices = (0..MULTIPLES.len().pow(others.len() as u32)).map(|choice| {
        let times =
            |at: usize| MULTIPLES[choice / MULTIPLES.len().pow(at as u32) % MULTIPLES.len()];
        (0..others.len()).map(|at| (times(at), others[at])).collect::<Vec<_>>()
    });
    choices.find_map(|terms| {
        let sum = |row: usize| {
            terms.iter().map(|(times, it)| times * i128::from(it.values[row])).sum::<i128>()
        };
        let constant = i128::from(periods[0]) - sum(0);
        (0..periods.len()).all(|row| sum(row) + constant == periods[row].into()).then_some(())?;
        let terms = terms.iter().map(|(times, it)| (*times, it.text.as_str()));
        let text = linear(terms.chain([(constant, "")]));
        (text != "1").then(|| if text.contains(' ') { format!("({text})") } else { text })
    })
}

/// For each row, the least period of the targets along one variable, with the others as they are.
fn periods(columns: &[Column], variable: usize, targets: &[i64]) -> Option<Vec<i64>> {
    let mut lines = BTreeMap::<Vec<i64>, Vec<usize>>::new();
    for row in 0..targets.len() {
        let others = columns.iter().enumerate().filter(|(at, _)| *at != variable);
        lines.entry(others.map(|(_, it)| it.values[row]).collect()).or_default().push(row);
    }
    let (along, mut periods) = (&columns[variable].values, vec![0; targets.len()]);
    for line in lines.values() {
        line.windows(2).all(|pair| along[pair[0]] + 1 == along[pair[1]]).then_some(())?;
        let repeats =
            |&by: &usize| line.iter().zip(&line[by..]).all(|(&a, &b)| targets[a] == targets[b]);
        let period = (1..=line.len() / FEWEST_ROUNDS).find(repeats)?;
        line.iter().for_each(|&row| periods[row] = period as i64);
    }
    Some(periods)
}
