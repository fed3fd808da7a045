//! What is said about wrong rules.

use super::*;

#[test]
fn each_mistake_is_explained() {
    let budget = BUDGET.with_steps(10_000);
    let explain = |(name, source)| {
        let error = exercise(source, &budget).expect_err(name);
        format!("--- {name} ({:?})\n{}\n\n", error.kind(), error.report(false))
    };
    let reports: String = cases(include_str!("data/mistakes.txt")).map(explain).collect();
    insta::assert_snapshot!(reports);
}

#[test]
fn garbled_rules_never_panic() {
    const ROUNDS: usize = 4000;
    let source = include_str!("data/sampler.game");
    let budget = BUDGET.with_steps(20_000);
    assert!(!exercise(source, &budget).unwrap().is_empty());

    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let chars: Vec<char> = source.chars().collect();
    let tokens = chars.chunk_by(|&a, &b| is_word(a) && is_word(b)).map(String::from_iter);
    let tokens: Vec<String> = tokens.collect();
    let oddities =
        ["[]", "(2 ** 63)", "(-2 ** 63)", "(-1)", "0", "(1..10 ** 18)", "''", "\\", "\r", "（"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut survivors = 0;
    for _ in 0..ROUNDS {
        let mut garbled = tokens.clone();
        for _ in 0..random.usize(1..3) {
            let at = random.usize(..tokens.len());
            // A word in place of a word often still parses, and so reaches the later passes.
            let alike =
                |other: &&String| other.starts_with(is_word) == tokens[at].starts_with(is_word);
            garbled[at] = match random.u8(..4) {
                0 => String::new(),
                1 => oddities[random.usize(..oddities.len())].into(),
                _ => tokens
                    .iter()
                    .cycle()
                    .skip(random.usize(..tokens.len()))
                    .find(alike)
                    .unwrap()
                    .clone(),
            };
        }
        match exercise(&garbled.concat(), &budget) {
            Ok(_) => survivors += 1,
            Err(error) => assert!(error.report(false).starts_with("error")),
        }
    }
    assert!(survivors > ROUNDS / 50, "only {survivors} got as far as running");
}
