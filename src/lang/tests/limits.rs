//! Sources and programs that are very large, very deep or endless.

use std::time::Duration;

use super::*;
use crate::game::Limits;

fn failure(source: &str, budget: &Budget) -> Error {
    exercise(source, budget).expect_err(&source[..source.len().min(80)])
}

fn start_value(source: &str) -> String {
    game(source).1.fields[0].to_string()
}

#[test]
fn a_source_past_16_megabytes_is_refused() {
    let error = failure(&"#".repeat((16 << 20) + 1), &BUDGET);
    assert_eq!((error.kind(), error.message().contains("16 MB")), (ErrorKind::Rules, true));
}

#[test]
fn deep_syntax_is_refused() {
    let deep = |open: &str, close: &str| {
        format!("state n = {}1{}", open.repeat(20_000), close.repeat(20_000))
    };
    let blocks: String = (1..300).map(|depth| format!("{}if 1:\n", " ".repeat(depth))).collect();
    for source in [
        deep("(", ")"),
        deep("[", "]"),
        deep("abs(", ")"),
        deep("-", ""),
        deep("not ", ""),
        deep("1 ** ", ""),
        deep("1 // ", ""),
        deep("1 if 1 else ", ""),
        deep("", "[0]"),
        format!("state n = [1{}]", " for _ in [1]".repeat(20_000)),
        format!("move go:\n{blocks}{}pass", " ".repeat(300)),
    ] {
        let error = failure(&source, &BUDGET);
        assert_eq!(error.kind(), ErrorKind::Rules);
        assert!(error.message().contains("200 deep"), "{error}");
    }
    assert_eq!(start_value(&format!("state n = {}1{}", "-(".repeat(99), " + 0)".repeat(99))), "-1");
}

#[test]
fn long_flat_sources_are_not_deep() {
    assert_eq!(start_value(&format!("state n = 0{}", " + 3 - 1 - 1".repeat(30_000))), "30000");
    assert_eq!(start_value(&format!("state n = 0{} or 7", " or 0".repeat(30_000))), "7");
    let arms: String = (1..20_000).map(|n| format!(" elif n == {n}: return {n}\n")).collect();
    let source = format!("def f(n):\n if n == 0: return 0\n{arms}state n = f(19_999)");
    assert_eq!(start_value(&source), "19999");
}

#[test]
fn long_chains_of_declarations_run() {
    let links = 1..=20_000;
    let consts: String = links.clone().map(|n| format!("const C{n} = C{} + 1\n", n - 1)).collect();
    assert_eq!(start_value(&format!("const C0 = 0\n{consts}state n = C20000")), "20000");
    let calls: String = links.map(|n| format!("def f{n}(x): return f{}(x) + 1\n", n - 1)).collect();
    assert_eq!(start_value(&format!("def f0(x): return x\n{calls}state n = f20000(0)")), "20000");
}

#[test]
fn instances_do_not_multiply() {
    let call = |n| format!("def f{n}(x): return len(x) and f{0}([]) + f{0}([])\n", n - 1);
    let calls: String = (1..=60).map(call).collect();
    assert_eq!(start_value(&format!("def f0(x): return 1\n{calls}state n = f60([1])")), "0");
}

#[test]
fn list_types_do_not_deepen_without_end() {
    let consts: String = (1..300).map(|n| format!("const C{n} = [C{}]\n", n - 1)).collect();
    assert!(failure(&format!("const C0 = 0\n{consts}"), &BUDGET).message().contains("200 deep"));
}

#[test]
fn calls_nest_a_million_deep_and_no_deeper() {
    let source = |depth| format!("def f(n): return f(n - 1) + 1 if n else 0\nstate n = f({depth})");
    assert_eq!(start_value(&source(999_999)), "999999");
    let error = failure(&source(1_000_000), &BUDGET);
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().starts_with("test.game:1:18: calls are nested"), "{error}");
}

#[test]
fn all_work_counts_as_steps() {
    let shared: String = (1..=80)
        .map(|n| format!("const A{n} = [A{0}, A{0}]\nconst B{n} = [B{0}, B{0}]\n", n - 1))
        .collect();
    let shared = |rest: &str| format!("const A0 = 0\nconst B0 = 0\n{shared}{rest}");
    for source in [
        "def f(n): return n and f(n - 1) + f(n - 1)\nstate n = f(99)".into(),
        "state n = xor(1..10 ** 18)".into(),
        "state n = len([0] * 200_000)".into(),
        "state n = len(lists([], 1..10 ** 18))".into(),
        "state n = gcd(3 ** 20_000, 5 ** 20_000)".into(),
        "move go(t in 1..10 ** 18): skip".into(),
        "def spin():\n while True: pass\njudge: spin()".into(),
        shared("state n = A80 == B80"),
        shared("state n = len(sorted([A80, B80]))"),
        shared("state n = A80"),
        shared("show: print(A80)"),
    ] {
        let error = failure(&source, &BUDGET.with_steps(100_000));
        assert!(error.message().contains("100000 steps") && error.location().is_some(), "{error}");
        assert_eq!(error.kind(), ErrorKind::Limit);
    }
}

#[test]
fn each_move_and_constant_has_the_whole_step_limit() {
    let source = "const C = sum(x for x in 1..90)\nstate n = 0\n\
                  move go(t in 1..500) if t % 50 == 0: n = sum(C for _ in 1..90)\n\
                  judge:\n for _ in 1..1000: pass";
    assert_eq!(exercise(source, &BUDGET.with_steps(100)).unwrap().len(), 10);
}

#[test]
fn vast_integers_are_refused_before_they_are_made() {
    assert_eq!(start_value("state n = bit_length(1 << 2 ** 20 - 1)"), "1048576");
    for value in
        ["1 << 2 ** 20", "1 << 10 ** 30", "3 ** 10 ** 9", "(1 << 600_000) * (1 << 600_000)"]
    {
        assert_eq!(failure(&format!("state n = ({value}) % 2"), &BUDGET).kind(), ErrorKind::Limit);
    }
    assert_eq!(
        failure(&format!("state n = {}", "9".repeat(400_000)), &BUDGET).kind(),
        ErrorKind::Limit
    );
}

#[test]
fn vast_lists_are_refused_before_they_are_made() {
    for value in [
        "[0] * 10 ** 13",
        "[[0]] * 10 ** 30",
        "'ab' * 10 ** 13",
        "(1..10 ** 13) + [0]",
        "sorted(1..10 ** 18)",
        "zip(1..10 ** 18, 1..10 ** 18)",
        "permutations(1..30)",
        "combinations(1..200, 100)",
        "combinations(1..10 ** 18, 10 ** 18)",
        "lists(0..9, 30)",
        "lists([0], 10 ** 15)",
    ] {
        let error = failure(&format!("show: print(len({value}))"), &BUDGET);
        assert_eq!(
            (error.kind(), error.location().is_some()),
            (ErrorKind::Memory, true),
            "{value}"
        );
    }
    assert_eq!(failure("state row = 1..10 ** 15", &BUDGET).kind(), ErrorKind::Memory);
}

#[test]
fn the_clock_stops_an_endless_judge() {
    let budget =
        Budget::new(&Limits { timeout: Some(Duration::from_millis(20)), ..Limits::default() });
    assert_eq!(failure("judge:\n while True: pass", &budget).kind(), ErrorKind::Timeout);
}

#[test]
fn changes_in_place_take_linear_time() {
    let source = "def build(n):\n xs, near, text = [], [[], []], ''\n for i in range(n):\n  \
                  xs.append(i); xs += [i]; xs[i] = xs[-1]; near[i % 2].append(i); near[0] += [i]\n  \
                  text += 'ab'\n return len(xs) + len(near[0]) + len(text)\nshow: print(build(10_000))";
    let (mut machine, start) = game(source);
    assert_eq!(machine.show(&start, Player::First).unwrap().unwrap(), "55000\n");
    assert!(machine.steps_run() < 100_000, "{}", machine.steps_run());
}

#[test]
fn a_paused_machine_goes_on() {
    let (mut machine, start) = game("state n = 0\nlose if sum(x for x in 1..100_000)");
    assert_eq!(machine.within(Some(1000), |machine| machine.ending(&start)).unwrap(), None);
    assert_eq!(machine.ending(&start).unwrap(), Some(-1));
}

#[test]
fn steps_are_paid_for_as_effort() {
    let budget = BUDGET.with_effort(250);
    let rules = program("lose if sum(x for x in 1..100)").unwrap();
    let (mut machine, start) = started(rules, &budget).unwrap();
    let results = [(); 3].map(|()| machine.ending(&start).map_err(|_| !budget.has_effort()));
    assert_eq!(results, [Ok(Some(-1)), Ok(Some(-1)), Err(true)]);
}
