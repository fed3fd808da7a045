//! Each stated limit from both sides.

use serde_json::json;

use crate::support::Folder;

#[test]
fn caps_hold() {
    let endless =
        Folder::with_rules("state n = 0\nstate m = 0\nmove up: n += 1\nmove over: m += n\n");
    endless.expect_failure(
        "solve my.game --all --memory 30M",
        3,
        &["memory limit of 30M", "--memory"],
    );
    endless.expect_failure("solve my.game --timeout 0.2", 3, &["time limit", "--timeout"]);
    let wide = Folder::with_rules("state n = 10**18\nmove take(t in 1..n): n -= t\n");
    wide.expect_failure("solve my.game --all --memory 50M", 3, &["memory"]);
    let rows = Folder::with_rules("state n = len(zip(*[[0]] * 5000000))");
    rows.expect_failure("solve my.game --memory 120M", 3, &["memory"]);
    let spinning =
        Folder::with_rules("state n = 1\nmove spin(k in [3]):\n    while n > 0: n = k - n\n");
    for steps in ["1000", "20000000"] {
        spinning.expect_failure(
            &format!("solve my.game --steps {steps}"),
            3,
            &["my.game:3", steps, "spin(3)"],
        );
    }
}

/// Asserts that the first command is answered, and that the second fails in this way.
#[track_caller]
fn straddle(rules: impl Fn(usize) -> String, most: usize, command: &str, code: i32, phrase: &str) {
    let command = format!("{command} --memory 4G --timeout 120");
    Folder::with_rules(&rules(most)).text(&command);
    Folder::with_rules(&rules(most + 1)).expect_failure(&command, code, &[phrase]);
}

#[test]
fn limits_of_the_language() {
    let solve = "solve my.game";
    straddle(|len| format!("state n = 0\n#{}", " ".repeat(len - 13)), 16 << 20, solve, 2, "16 MB");
    let brackets = |depth| format!("state n = {}1{}", "(".repeat(depth), ")".repeat(depth));
    straddle(brackets, 200, solve, 2, "200 deep");
    let calls = |depth| format!("def f(n): return n and f(n - 1)\nstate n = f({depth} - 1)");
    straddle(calls, 1_000_000, solve, 3, "nested");
    straddle(|bits| format!("state n = (1 << {bits} - 1) % 7"), 1 << 20, solve, 3, "2^20 bits");
    straddle(|bits| format!("state n = 5 in 0..2 ** {bits} - 1"), 124, solve, 3, "range");
    straddle(|bits| format!("state n = 2 ** {bits} - 1"), 63, solve, 2, "64");
    let orbit = |len| format!("state n = 0\nlose if True\nsymmetry turn: n = (n + 1) % {len}");
    straddle(orbit, 10_000, solve, 3, "sorted");
    let steps = |count| format!("state n = 0\nlose if any(x < 0 for x in 1..{count})");
    straddle(steps, 1000, "solve my.game --steps 1000", 3, "1000 steps");
    let types = |count: usize| {
        let list = |depth: usize| format!("{}0{}", "[".repeat(depth), "]".repeat(depth));
        let calls = (0..count).map(|n| format!("f({}, {})", list(n / 16), list(n % 16)));
        format!("def f(_a, _b): return 0\nstate n = max({})", calls.collect::<Vec<_>>().join(", "))
    };
    straddle(types, 256, solve, 2, "too many types");
}

#[test]
fn includes_nest_200_deep() {
    let folder = Folder::new();
    folder.write("0.game", "state n = 0");
    (1..=201).for_each(|n| folder.write(&format!("{n}.game"), format!("include '{}.game'", n - 1)));
    folder.text("solve 200.game");
    folder.expect_failure("solve 201.game", 2, &["200 deep"]);
}

#[test]
fn limits_of_drawings_and_lines() {
    let chain = |len| format!("state n = {len} - 1\nmove down if n: n -= 1");
    straddle(chain, 500, "graph my.game -o g.svg", 3, "500 positions");
    straddle(chain, 20_000, "graph my.game", 3, "20000 positions");
    let fan = |moves| format!("state n = 1\nmove down(_k in 1..{moves}) if n: n = 0");
    straddle(fan, 5000, "graph my.game -o g.svg", 3, "5000 moves");
    let folder = Folder::with_rules(&chain(10_002));
    assert_eq!(folder.json("solve my.game --line")["line"].as_array().unwrap().len(), 10_000);
}

#[test]
fn a_cap_shows_where_play_had_gone() {
    let unguarded = Folder::with_rules("state n = 3\nmove take(k in 1..3): n -= k\n");
    unguarded.expect_failure("solve my.game --memory 30M", 3, &["play had reached n=-"]);
    unguarded.write("n.txt", "1 ".repeat(1 << 20));
    unguarded.expect_failure("tabulate my.game n=@n.txt --memory 2M", 3, &["n.txt", "--memory"]);
}

#[test]
fn a_game_that_narrows_is_not_refused_on_an_estimate() {
    let funnel = "state n: 0..60 = 0\nstate x: 0..2**22 = 0\n\
                  move grow(b in 0..1) if n < 21: x = 2 * x + b; n += 1\n\
                  move rest if 21 <= n < 60: x = 0; n += 1\n";
    Folder::with_rules(funnel)
        .expect("solve my.game --all --memory 1G", json!({"positions": (1 << 22) + 38}));
}
