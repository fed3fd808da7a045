//! Few losses, or few wins, that follow a linear recurrence.

use super::{Fit, Sequence, VARIABLE, linear};

const LONGEST_LAG: usize = 64;
/// So many terms must follow from a rule, besides one for each of its coefficients.
const SPARE_TERMS: usize = 2;
/// A theory lists the terms up to its position, so they must pass 10^18 within this many.
const MOST_TERMS: usize = 20_000;

/// Each lag with its coefficient, and a constant.
type Rule = (Vec<(usize, i128)>, i128);

pub(super) fn fit(sequence: &Sequence) -> Option<Fit> {
    let count = sequence.values.iter().filter(|&&value| value == 0).count();
    let are_wins = 2 * count > sequence.values.len();
    let rare = sequence.entries().filter(|&(_, value)| value == i64::from(are_wins));
    let terms: Vec<_> = rare.map(|(index, _)| i128::from(index)).collect();
    if !sequence.is_truth || terms.len() > 2000 {
        return None;
    }
    let beyond = i128::from(sequence.first) + sequence.values.len() as i128;
    let rules = lags().filter_map(|lags| complete(&terms, lags, beyond));
    let ((lags, constant), given) = rules.min_by_key(|((lags, constant), given)| {
        given + 2 * lags.len() + usize::from(*constant != 0)
    })?;
    let sum = |name: &dyn Fn(usize) -> String| {
        let names: Vec<_> = lags.iter().map(|&(lag, _)| name(lag)).collect();
        linear(
            lags.iter().zip(&names).map(|(it, name)| (it.1, name.as_str())).chain([(constant, "")]),
        )
    };
    let (first, which) = (&terms[..given], if are_wins { "wins" } else { "losses" });
    let next = sum(&|lag| format!("¤terms¤[-{lag}]"));
    let helpers = format!(
        "def ¤{which}_up_to¤(¤top¤):\n    ¤terms¤ = {first:?}\n    while ¤terms¤[-1] < ¤top¤:\n        \
         ¤terms¤.append({next})\n    return ¤terms¤\n"
    );
    let rule = sum(&|lag| format!("a(n-{lag})"));
    let first: Vec<_> = first.iter().map(ToString::to_string).collect();
    let summary = format!("the {which} are {}, and then a(n) = {rule}", first.join(", "));
    let test = if are_wins { "in" } else { "not in" };
    let expression = format!("{VARIABLE} {test} ¤{which}_up_to¤({VARIABLE})");
    Some(Fit { summary: Some(summary), helpers, ..Fit::new("recurrence", expression) })
}

/// The numeration system whose terms below `beyond` are these, if they follow a recurrence.
pub(super) fn system(terms: &[i128], beyond: i128) -> Option<String> {
    /// Terms that rise exponentially are never many.
    const MOST_TERMS: usize = 200;
    let rules =
        lags().filter(|_| terms.len() <= MOST_TERMS).filter_map(|it| complete(terms, it, beyond));
    let ((lags, _), given) =
        rules.filter(|((_, constant), _)| *constant == 0).min_by_key(|it| it.1)?;
    let times = |lag| lags.iter().find(|it| it.0 == lag).map_or(0, |it| it.1).to_string();
    let rule: Vec<_> = (1..=lags[lags.len() - 1].0).map(times).collect();
    let first: Vec<_> = terms[..given].iter().map(ToString::to_string).collect();
    Some(format!("recurrence({}; {})", first.join(", "), rule.join(", ")))
}

/// Rules of one or two terms with any lag, and of three with short lags.
fn lags() -> impl Iterator<Item = Vec<(usize, i128)>> {
    let times = || (-4..=10).filter(|&times| times != 0);
    let one = move |longest| (1..=longest).flat_map(move |lag| times().map(move |it| (lag, it)));
    let later = move |lags: Vec<(usize, i128)>, longest| {
        let last = lags[lags.len() - 1].0;
        one(longest).filter(move |it| it.0 > last).map(move |term| [&lags[..], &[term]].concat())
    };
    let singles = move |longest| one(longest).map(|term| vec![term]);
    let pairs = move |longest| singles(4).flat_map(move |lags| later(lags, longest));
    singles(16).chain(pairs(LONGEST_LAG)).chain(pairs(4).flat_map(move |lags| later(lags, 6)))
}

/// The rule with these lags that gives the last term, and how many terms come before it holds.
fn complete(terms: &[i128], lags: Vec<(usize, i128)>, beyond: i128) -> Option<(Rule, usize)> {
    let reach = lags[lags.len() - 1].0;
    let sum = |terms: &[i128]| {
        lags.iter().map(|&(lag, times)| times * terms[terms.len() - lag]).sum::<i128>()
    };
    let (last, earlier) = terms.split_last().filter(|(_, earlier)| earlier.len() >= reach)?;
    let constant = last - sum(earlier);
    let follows = |&at: &usize| sum(&terms[..at]) + constant == terms[at];
    let followers = (reach..terms.len()).rev().take_while(follows).count();
    let needed = SPARE_TERMS + lags.len() + usize::from(constant != 0);
    (followers >= needed.max(terms.len() / 4)).then_some(())?;
    let mut all = terms.to_vec();
    while all[all.len() - 1] < 1 << 60 {
        let next = sum(&all) + constant;
        (next >= beyond.max(all[all.len() - 1] + 1) && all.len() < MOST_TERMS).then_some(())?;
        all.push(next);
    }
    Some(((lags, constant), terms.len() - followers))
}
