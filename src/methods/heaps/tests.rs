//! Rules of many spellings, and near misses, against a search.

use std::sync::Arc;

use super::Heaps;
use crate::compile::Variant;
use crate::engine::{MoveGenerator, RuleMoves, Values};
use crate::game::{Budget, Goal, Pace, unless_declined};
use crate::lang::{Position, Setup, Value, load_text};
use crate::schedule::Method;

fn random_rule(random: &mut fastrand::Rng, name: char) -> String {
    let (k, c, d) = (random.u8(1..5), random.u8(..4), random.u8(..5));
    let mut pick = |choices: &[&str]| choices[random.usize(..choices.len())].to_owned();
    let range = pick(&[
        "C..(n - K) // 2",
        "C..n - K - D",
        "range(C, n // 2 - D)",
        "n // 2 - D..n - K",
        "0..n",
    ]);
    let guard = pick(&[
        "1",
        "1",
        "a != n - K - a",
        "2 * a + D < n",
        "a not in [C, 7]",
        "abs(n - K - 2 * a) > D",
        "a % 2",
        "n % 2",
        "a < 9",
        "a > n // 3",
    ]);
    let body = pick(&[
        "part n = a\n    part n = n - K - a",
        "n -= K\n    if a: part n = a\n    if n > a + D: part n = n - a",
        "for size in [max(a, n - K - a), min(a, n - K - a)]: part n = size",
        "part n = n - K\n    if a == C: part n = a // 2",
        "part n = a\n    part n = n - K - a\n    if a > n // 2: part n = 1",
    ]);
    let rule = match pick(&["split", "split", "take"]).as_str() {
        "take" => format!("move {name}(t in [K, K + D]) if t + C <= n:\n    n -= t\n"),
        _ => format!("move {name}(a in {range}) if 0 <= a <= n - K and ({guard}):\n    {body}\n"),
    };
    rule.replace('K', &k.to_string()).replace('C', &c.to_string()).replace('D', &d.to_string())
}

#[test]
fn the_shape_found_is_that_of_the_rules() {
    let (mut random, budget, mut shaped) = (fastrand::Rng::with_seed(8), Budget::default(), 0);
    for _ in 0..150 {
        let ends = ["", "", "lose if n == 5\n"][random.usize(..3)];
        let rules = ['p', 'q'].map(|name| random_rule(&mut random, name));
        let text = format!("state n = 0\n{ends}{}", rules[..random.usize(1..3)].concat());
        let setup = Setup::new(Arc::new(load_text(&text).unwrap()), &[], &budget).unwrap();
        let variant = Variant::new(setup, false, true).unwrap();
        let mut heaps = Heaps::new(&variant, &budget);
        let Some(values) = unless_declined(heaps.values_up_to(120)).unwrap() else { continue };
        shaped += 1;
        let mut engine = RuleMoves::new(variant, budget.clone()).engine(Method::Search, Pace::Full);
        for (heap, &value) in (0..).zip(values) {
            let position = Position::new(vec![Value::Int(heap)], Default::default());
            let plain = Values::<RuleMoves>::worth(&mut engine, &position, Goal::Grundy).unwrap();
            assert_eq!(plain.value, i64::from(value), "at {heap} in\n{text}");
        }
    }
    assert!((50..140).contains(&shaped), "{shaped}");
}
