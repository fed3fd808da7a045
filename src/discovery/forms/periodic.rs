//! Sequences that are, but for a few exceptions, a polynomial on each class of remainders.

use num_integer::Integer;

use super::{Fit, Sequence, VARIABLE, by_remainder, linear, membership};

const MOST_EXCEPTIONS: usize = 64;
const LONGEST_PERIOD: usize = 2000;
/// Beyond the first degree, longer periods would fit anything.
const LONGEST_CURVED_PERIOD: usize = 6;

/// Coefficients from the constant term up, over a denominator.
#[derive(Clone, PartialEq)]
struct Polynomial([i128; 4], i128);

impl Polynomial {
    /// Through these values at `start`, `start + 1`, and so on, by Newton's differences.
    fn through(start: i64, values: &[i64]) -> Self {
        let mut differences: Vec<_> = values.iter().copied().map(i128::from).collect();
        let (mut sum, mut basis) = ([0; 4], [6, 0, 0, 0]);
        for order in 0..values.len() as i128 {
            (0..4).for_each(|power| sum[power] += differences[0] * basis[power]);
            differences = differences.windows(2).map(|pair| pair[1] - pair[0]).collect();
            let lower = |power: usize| power.checked_sub(1).map_or(0, |it| basis[it]);
            let root = i128::from(start) + order;
            basis = std::array::from_fn(|power| (lower(power) - root * basis[power]) / (order + 1));
        }
        let common = sum.iter().fold(6, |common, term| term.gcd(&common));
        Self(sum.map(|term| term / common), 6 / common)
    }

    fn at(&self, x: i64) -> i128 {
        let step = |sum: i128, &term: &i128| sum.saturating_mul(x.into()).saturating_add(term);
        self.0.iter().rfold(0, step) / self.1
    }

    fn text(&self, x: &str) -> String {
        let powers = [format!("{x}**3"), format!("{x}**2"), x.into(), String::new()];
        let sum = linear(self.0.into_iter().rev().zip(powers.iter().map(String::as_str)));
        if self.1 == 1 { sum } else { format!("({sum}) // {}", self.1) }
    }
}

pub(super) fn fit(sequence: &Sequence) -> Option<Fit> {
    let is_modest = sequence.first.unsigned_abs() < 1 << 16 && sequence.values.len() < 1 << 20;
    let degrees = if sequence.is_truth || !is_modest { 0..=0 } else { 0..=3 };
    let shapes = degrees.flat_map(|degree| {
        let longest = if degree > 1 { LONGEST_CURVED_PERIOD } else { LONGEST_PERIOD };
        (1..=longest.min(sequence.values.len() / (degree + 3))).map(move |period| (degree, period))
    });
    // A multiple of a period that fits may have fewer exceptions only by chance.
    let mut found = Vec::<(usize, Fit)>::new();
    for (degree, period) in shapes {
        if found.iter().all(|(shorter, _)| period % shorter != 0) {
            found.extend(attempt(sequence, degree, period).map(|fit| (period, fit)));
        }
    }
    found.into_iter().map(|(_, fit)| fit).min_by_key(Fit::size)
}

/// Fits the last values, and takes the earlier ones that differ as exceptions.
fn attempt(sequence: &Sequence, degree: usize, period: usize) -> Option<Fit> {
    let (len, step) = (sequence.values.len(), period as i64);
    let last = sequence.first + len as i64 - 1;
    let class = |remainder: i64| {
        let start = (last - remainder).div_euclid(step) - degree as i64;
        let values = (start..).take(degree + 1).map(|round| sequence.get(round * step + remainder));
        Some(Polynomial::through(start, &values.collect::<Option<Vec<_>>>()?))
    };
    let (mut classes, mut exceptions) = (vec![None; period], Vec::new());
    for (index, value) in sequence.entries().rev() {
        let (round, remainder) = index.div_mod_floor(&step);
        let known = &mut classes[remainder as usize];
        if known.is_none() {
            *known = class(remainder);
        }
        if known.as_ref()?.at(round) != value.into() {
            exceptions.insert(0, (index, value));
            let is_early = (last - index) as usize >= (len / 3).max((degree + 2) * period);
            if !is_early || exceptions.len() > MOST_EXCEPTIONS.min(len / 8) {
                return None;
            }
        }
    }
    let classes: Vec<_> = classes.into_iter().collect::<Option<_>>()?;
    let constants: Vec<_> = classes.iter().map(|class| class.at(0) as i64).collect();
    let (number, rise) = (VARIABLE.to_string(), classes[0].0[1]);
    let round = if period == 1 { number.clone() } else { format!("({number} // {period})") };
    let table = by_remainder(&number, &constants, sequence.is_truth);
    let (kind, what, regular) = match degree {
        0 => ("period", format!("the values have period {period}"), table),
        _ if period == 1 => {
            ("polynomial", "the values are a polynomial".into(), classes[0].text(&round))
        }
        1 if classes.iter().all(|class| class.0[1] == rise) => {
            let what = format!("the values have period {period}, and rise by {rise} in each");
            ("arithmetic period", what, format!("{} + {table}", linear([(rise, round.as_str())])))
        }
        _ if period <= LONGEST_CURVED_PERIOD => {
            let each: Vec<_> = classes.iter().map(|class| class.text(&round)).collect();
            let what = format!("the values are a polynomial for each remainder by {period}");
            ("polynomial", what, format!("[{}][{number} % {period}]", each.join(", ")))
        }
        _ => return None,
    };
    let (indices, values): (Vec<_>, Vec<_>) = exceptions.into_iter().unzip();
    let past = sequence.first + indices.len() as i64;
    let among = |is_in: bool| match indices.last() == Some(&(past - 1)) {
        true => format!("{number} {} {past}", if is_in { "<" } else { ">=" }),
        false => membership(&number, &indices, is_in),
    };
    let is_exception = among(true);
    let expression = match &values[..] {
        [] => regular,
        _ if sequence.is_truth && period == 1 => among(constants[0] == 0),
        _ if sequence.is_truth && !values.contains(&1) => format!("{} and {regular}", among(false)),
        _ if sequence.is_truth && !values.contains(&0) => format!("{is_exception} or {regular}"),
        _ if sequence.is_truth => format!("({regular}) != ({is_exception})"),
        [first, rest @ ..] if rest.iter().all(|it| it == first) => {
            format!("{first} if {is_exception} else {regular}")
        }
        _ => format!("{values:?}[{indices:?}.index({number})] if {is_exception} else {regular}"),
    };
    let but =
        indices.last().map(|last| format!(", with {} exceptions up to {last}", indices.len()));
    let but = but.unwrap_or_default().replace(" 1 exceptions up to", " an exception at");
    Some(Fit { summary: Some(what + &but), ..Fit::new(kind, expression) })
}
