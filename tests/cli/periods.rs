//! Proved periods in rule files, and sweeps of `period`.

use serde_json::json;

use crate::support::Folder;

/// Dawson's Kayles, whose period is 34 (Winning Ways, chapter 4).
const STRIP: &str = "\
state n = 10
move cover(i in 0..n - 2):
    part n = i
    part n = n - 2 - i
judge:
    print(solve(n=read()).grundy)
";

const STEPS: &str = "\
impartial
param takes = [1, 2]
require len(takes) > 0
state pile = 10
move take(t in takes) if t <= pile: pile -= t
";

#[test]
fn a_proved_period_serves_every_question() {
    let folder = Folder::with_rules(STRIP);
    // It is as far into the period as 10^18.
    let near = 340 + 10u64.pow(18) % 34;
    let grundy = folder.json(&format!("solve my.game n={near} --method search"))["grundy"].clone();
    let far = folder.json("solve my.game n=10**18 --memory 200M");
    assert_eq!((&far["grundy"], &far["source"]), (&grundy, &json!("engine")));
    let best = far["best_move"].as_str().unwrap();
    folder.expect(&format!("solve my.game n=10**18 --after '{best}'"), json!({"outcome": "loss"}));
    folder.expect(&format!("solve my.game n=10**18 --plus n={near}"), json!({"grundy": 0}));
    folder.expect("tabulate my.game n=10**18..10**18", json!({"rows": [{"grundy": grundy}]}));
    let judged = folder.run_with_input("judge my.game", "1000000000000000000");
    assert_eq!(judged.stdout.trim(), grundy.to_string());
    // Project Euler 306.
    folder.expect("tabulate my.game n=1..10**6 --only win --count", json!({"count": 852_938}));
}

#[test]
fn a_period_counts_a_range_too_long_to_list() {
    let folder = Folder::with_rules(STEPS);
    let count = "tabulate my.game pile=1..3*10**17 --only loss --count";
    folder.expect(count, json!({"count": 10u64.pow(17)}));
}

#[test]
fn period_sweeps_params() {
    let folder = Folder::with_rules(STEPS);
    // Winning Ways, chapter 4, the table of subtraction games.
    let rows = [(vec![1, 3], 2), (vec![1, 2, 5], 3), (vec![2, 5, 7], 22)]
        .map(|(takes, period)| json!({"at": {"takes": takes}, "period": period, "proved": true}));
    folder.expect("period my.game takes=[[1,3],[],[1,2,5],[2,5,7]]", json!({ "rows": rows }));
    assert_eq!(
        folder.text("period my.game takes=[[1,3]]"),
        "takes=[1, 3]: period 2, preperiod 0, proved\n"
    );
    folder.expect_failure("period my.game pile=1..3", 2, &["`pile`", "--up-to"]);
}

#[test]
fn a_bare_octal_code_gets_a_hint() {
    Folder::new().expect_failure("period 0.77", 2, &["octal:0.77"]);
}

#[test]
fn a_period_keeps_to_prefer_bounds_and_any_method() {
    let rules =
        "impartial\nstate n: 0..10**18 = 5\nmove take(k in [1, 3]) if k <= n: n -= k; prefer k\n";
    let folder = Folder::with_rules(rules);
    folder.expect("solve my.game n=10**18-1 --grundy", json!({"best_move": "take(3)"}));
    folder.expect(
        "tabulate my.game n=1..10**18 --only loss --count",
        json!({"count": 10u64.pow(18) / 2}),
    );
    folder.expect("period octal:0.77 --method retrograde", json!({"proved": true, "up_to": 167}));
    folder.expect_failure(
        "period octal:0.6 --up-to 1e9 --timeout 0.3",
        3,
        &["period in heaps up to", "--up-to"],
    );
}
