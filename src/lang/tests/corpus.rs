//! Expressions and statements against their known results.

use std::hash::{BuildHasher, RandomState};

use super::*;

fn printed(source: &str) -> String {
    judged(source, b"").unwrap_or_else(|error| error.report(false))
}

#[test]
fn expressions_have_their_known_values() {
    let lines = include_str!("data/expressions.txt").lines().filter(|line| !line.starts_with('#'));
    for [expression, expected] in lines.collect::<Vec<_>>().as_chunks().0 {
        let actual = printed(&format!("judge: print('=>', {expression}, end='')"));
        assert_eq!(actual, *expected, "{expression}");
    }
}

#[test]
fn statements_print_what_is_known() {
    for (name, case) in cases(include_str!("data/statements.txt")) {
        let (code, expected) = case.split_once("=>\n").unwrap();
        // Functions come first, and stay at the top level.
        let is_function = |line: &&str| ["def ", "@", " "].iter().any(|s| line.starts_with(s));
        let functions = code.lines().take_while(is_function).count();
        let mut lines: Vec<String> = code.lines().map(String::from).collect();
        lines[functions..].iter_mut().for_each(|line| line.insert(0, ' '));
        lines.insert(functions, "judge:".into());
        assert_eq!(printed(&lines.join("\n")).trim_end(), expected.trim_end(), "{name}");
    }
}

#[test]
fn equal_lists_are_alike_however_they_are_held() {
    let (mut machine, _) = game(
        "def boxed():\n xs = [2 ** 70, 2, 3]\n xs[0] = 1\n return xs\n\
         const A = [1, 2, 3]\nconst B = 1..3\nconst C = boxed()",
    );
    let hasher = RandomState::new();
    let plain = machine.constant(0).unwrap();
    for other in [1, 2].map(|index| machine.constant(index).unwrap()) {
        assert_eq!(plain, other);
        assert!(plain.cmp(&other).is_eq());
        assert_eq!(hasher.hash_one(&plain), hasher.hash_one(&other));
    }
}

#[test]
fn operations_stand_alone_for_the_compiler() {
    let odd = ops::builtin(ir::Builtin::Range, &[1, 10, 2].map(Value::Int), &BUDGET).unwrap();
    let sum = ops::builtin(ir::Builtin::Reduce(ir::Reduce::Sum), &[odd], &BUDGET).unwrap();
    let power = ops::binary(ir::BinaryOp::Pow, &sum, &Value::Int(20), &BUDGET).unwrap();
    assert_eq!(power.as_i128(), Some(25i128.pow(20)));
}
