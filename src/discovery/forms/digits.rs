//! Rules that drop a number's last digit, such as g(2n) = n and g(2n + 1) = g(n).

use super::{Fit, Sequence, VARIABLE, linear};

/// Each is the modulus that picks a rule, and what the argument is then divided by.
const BASES: [(i64, i64); 7] = [(2, 2), (3, 3), (4, 2), (4, 4), (5, 5), (8, 2), (10, 10)];
const MOST_GIVEN: i64 = 12;
/// Each rule must be seen to hold this often.
const FEWEST_CASES: i64 = 8;

pub(super) fn fit(sequence: &Sequence) -> Option<Fit> {
    let end = sequence.first + sequence.values.len() as i64;
    let attempt = |(modulus, divisor): (i64, i64), given: i64| {
        (sequence.first >= 0 && end - given >= FEWEST_CASES * modulus).then_some(())?;
        let rules =
            (0..modulus).map(|remainder| rule(sequence, (modulus, divisor), remainder, given));
        let rules: Vec<_> = rules.collect::<Option<_>>()?;
        rules
            .iter()
            .any(|rule| rule[0] != 0)
            .then(|| written(sequence, (modulus, divisor), given, &rules))
    };
    BASES.into_iter().find_map(|base| (1..=MOST_GIVEN).find_map(|given| attempt(base, given)))
}

/// The multiples of the smaller argument's value, of the quotient and of 1 that give each value.
fn rule(
    sequence: &Sequence,
    (modulus, divisor): (i64, i64),
    remainder: i64,
    given: i64,
) -> Option<[i128; 3]> {
    let cases =
        sequence.entries().filter(|&(index, _)| index >= given && index % modulus == remainder);
    [0, 1, -1, 2, divisor].into_iter().map(i128::from).find_map(|times| {
        let rests = cases.clone().map(|(index, value)| {
            let smaller = if times == 0 { 0 } else { sequence.get(index / divisor)? };
            Some((i128::from(index / modulus), i128::from(value) - times * i128::from(smaller)))
        });
        let mut first_two = rests.clone();
        let ((quotient, first), (_, second)) = (first_two.next()??, first_two.next()??);
        let (slope, constant) = (second - first, first - (second - first) * quotient);
        let holds =
            rests.into_iter().all(|it| it.is_some_and(|(at, rest)| rest == slope * at + constant));
        holds.then_some([times, slope, constant])
    })
}

fn written(
    sequence: &Sequence,
    (modulus, divisor): (i64, i64),
    given: i64,
    rules: &[[i128; 3]],
) -> Fit {
    let first: Vec<_> = (0..given).map(|index| sequence.get(index).unwrap_or(0)).collect();
    let mut helpers =
        format!("def ¤by_digits¤(¤n¤):\n    if ¤n¤ < {given}: return {first:?}[¤n¤]\n");
    let (smaller, quotient) =
        (format!("¤by_digits¤(¤n¤ // {divisor})"), format!("¤n¤ // {modulus}"));
    let mut sentences = Vec::new();
    for (remainder, &rule) in (0..).zip(rules) {
        let quotient = if rule[1] == 1 { quotient.clone() } else { format!("({quotient})") };
        let test = if remainder + 1 < modulus {
            format!("if ¤n¤ % {modulus} == {remainder}: ")
        } else {
            String::new()
        };
        helpers += &format!(
            "    {test}return {}\n",
            linear(rule.into_iter().zip([smaller.as_str(), &quotient, ""]))
        );
        let value = |times: i64, plus: i64| {
            format!("g({})", linear([(times.into(), "n"), (plus.into(), "")]))
        };
        let smaller = value(modulus / divisor, remainder / divisor);
        let sum = linear(rule.into_iter().zip([smaller.as_str(), "n", ""]));
        sentences.push(format!("{} = {sum}", value(modulus, remainder)).replace(" * ", ""));
    }
    let meaning = if sequence.is_truth { ", where g is 1 for a win" } else { "" };
    let summary = Some(format!("{}{meaning}", sentences.join(", ")));
    Fit {
        kind: "digits",
        summary,
        helpers,
        expression: format!("¤by_digits¤({VARIABLE})"),
        walnut: None,
    }
}
