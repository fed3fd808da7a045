//! Games of chance from rule files.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Folder;

const LAST_THROW: &str = "players 1\nstate left = 2\nstate face = 0\n\
    move throw if left > 0: left -= 1; face = randint(1, 6)\n\
    move stop if face > 0: gain face; left, face = 0, 0\n";
const COUPONS: &str = "players 1\nparam n = 6\nstate held = 0\nend if held == n\n\
    move buy: cost 1; held += choice([1, 0], weights=[n - held, held])\n";

#[track_caller]
fn assert_near(answer: &Value, truth: f64, known_to: f64) {
    let [low, value, high] = [&answer["bounds"][0], &answer["expected"], &answer["bounds"][1]]
        .map(|it| it.as_f64().unwrap());
    assert!(
        low <= value && value <= high && high - low <= 1e-9 * value.abs().max(1e-200),
        "{answer}"
    );
    assert!(low - known_to <= truth && truth <= high + known_to, "{answer}");
}

#[test]
fn published_values() {
    let folder = Folder::new();
    // Neller and Presser.
    assert_near(&folder.json("solve pig"), 0.530592725, 1e-9);
    // RoyalUr's solution of the game with two pieces.
    assert_near(&folder.json("solve ur"), 0.51857291, 1e-8);
    // Durango Bill's analysis, with two dice throughout.
    assert_near(&folder.json("solve shut-the-box"), 0.0714316, 1e-7);
    // Yamashita, Kaneko and Nakayashiki. The empty board is one more position.
    let small = folder.json("solve 2048 rows=2 cols=3 --all");
    assert_near(&small, 480.26, 0.01);
    assert_eq!((&small["positions"], &small["assumed"][0]), (&json!(21_753), &json!("flip")));
    // OEIS A108884.
    folder.write("cards.game", "players 1\nstate red = 26\nstate black = 26\nmove stop if red + black: red = black = 0\n\
        move turn if red + black:\n    if choice([1, 0], weights=[red, black]): red -= 1; gain 1\n    else: black -= 1; gain -1");
    folder.expect("solve cards.game --exact", json!({"fraction": "41984711742427/15997372030584"}));
}

/// Haddad and Monmege's chain, on which iteration needs 2^n rounds. The last underflows.
#[test]
fn a_slow_chain_has_close_bounds() {
    let folder = Folder::with_rules(
        "players 1\nparam n = 9\nstate x = n\nwin if x == 0\nlose if x == 2 * n\nmove step:\n    \
         if x == n: x += choice([-1, 1], weights=[7, 3])\n    \
         elif randint(0, 1): x += 1 if x > n else -1\n    else: x = n",
    );
    for n in [20, 300, 1200] {
        assert_near(&folder.json(&format!("solve my.game n={n}")), 0.7, 0.0);
    }
}

/// Rules over two falling counters, whose moves draw in each of the ways that native code knows.
fn random_rules(random: &mut Rng) -> String {
    const BODIES: [&str; 8] = [
        "a -= randint(0, min(a, 3))",
        "b -= choice([0, 1], weights=[a % 3, b])",
        "a, b = max(0, a - randint(1, 2)), max(0, b - randint(0, 2))",
        "\n    if randint(1, 3) == 1 or choice([True, False], weights=[a, 2]): a -= 1\n    else: b -= 1",
        "\n    for _ in range(b % 3): a = max(0, a - randint(0, 1))\n    b -= 1",
        "a = max(0, a - pair())",
        "\n    if a % 4 == 0: skip\n    b -= 1 if choice([3, 5, 7]) > a % 8 else 0",
        "a -= 1",
    ];
    let (header, extra) = [
        ("lose if a * b == 0", ""),
        ("winner 0 if a == 0\ndraw if b == 0", "again"),
        ("players 1\nwin if a == 0\nlose if b == 0", ""),
        ("score a - b if a * b == 0", "gain a % 3 - 1"),
        ("players 1\nend if a * b == 0", "cost b % 4 + 1"),
        ("end if a * b == 0", "cost a % 3"),
    ][random.usize(..6)];
    let mut rules = format!(
        "state a = 23\nstate b = 19\n{header}\ndef pair(): return randint(0, 1) + randint(1, 2)\nmove last: b -= 1\n"
    );
    for rule in 0..random.usize(1..3) {
        let body = BODIES[random.usize(..BODIES.len())].trim_start();
        let extra = if extra.is_empty() { "pass" } else { extra };
        rules += &format!(
            "move go{rule}:\n    before = a + b\n    {body}\n    if a + b < before: {extra}\n"
        );
    }
    rules
}

#[test]
fn native_code_and_dense_tables_agree_with_the_interpreter() {
    let (random, mut filled) = (&mut Rng::with_seed(1), 0);
    for _ in 0..40 {
        let rules = random_rules(random);
        let folder = Folder::with_rules(&rules);
        // So few steps rule native code out.
        let plain = folder.json("solve my.game --exact --moves --steps 100000");
        let large = "solve my.game a=70 b=60 --method retrograde";
        let [native, interpreted] =
            ["", "--steps 100000"].map(|flag| folder.json(&format!("{large} {flag}")));
        let Some(truth) = interpreted["expected"].as_f64() else {
            assert_eq!(native["expected"], "infinite", "{rules}");
            continue;
        };
        assert_near(&native, truth, 1e-9 * truth.abs());
        let dense = folder.run("solve my.game --method dense --json");
        if dense.code == Some(0) {
            let truth = plain["expected"].as_f64().unwrap();
            assert_near(&serde_json::from_str(&dense.stdout).unwrap(), truth, 1e-13 * truth.abs());
            filled += 1;
        } else {
            assert!(dense.stderr.contains("cannot serve"), "{rules}{dense:?}");
        }
    }
    assert!(filled > 20, "{filled}");
}

#[test]
fn each_command_takes_a_game_of_chance() {
    let folder = Folder::with_rules(LAST_THROW);
    let moves = json!([{"move": "throw", "fraction": "7/2"}, {"move": "stop", "fraction": "4"}]);
    folder.expect(
        "solve my.game --after throw=4 --moves --exact",
        json!({"moves": moves, "best_move": "stop"}),
    );
    folder.expect("solve my.game --mod 7", json!({"expected": 4.25, "residue": 6}));
    let rows = folder.text("tabulate my.game left=1..2 --exact --csv");
    assert_eq!(rows, "left,expected,fraction,source\n1,3.5,7/2,engine\n2,4.25,17/4,engine\n");
    assert!(folder.text("graph my.game left=1").contains("throw=4 (1/6)"));
    folder.text("plot my.game left=1..9 -o p.svg");
    assert!(std::fs::read_to_string(folder.path().join("p.svg")).unwrap().contains("expected"));
    let played =
        folder.run_with_input("play my.game --dice --json", "throw\n9\n2\nthrow=5\nstop\n");
    assert_eq!(played.stdout.trim(), r#"{"moves":["throw=2","throw=5","stop"],"score":5}"#);
    let seeded = || folder.run_with_input("play pig goal=9 --second --seed 4", "quit\n").stdout;
    assert!(seeded().contains("it falls as throw=") && seeded() == seeded());
    for flag in ["--grundy", "--distance", "--line", "--value", "--plus left=1"] {
        folder.expect_failure(&format!("solve my.game {flag}"), 2, &["chance"]);
    }
    folder.expect_failure("solve my.game --after throw", 2, &["`throw=1`"]);
    folder.expect_failure("solve my.game left=1 --mod 2", 2, &["modulo 2"]);
    folder.expect_failure("guess my.game left=1..9", 2, &["chance"]);
}

#[test]
fn a_table_holds_bounds() {
    let folder = Folder::new();
    let solved = folder.json("solve pig goal=12 --save pig.table");
    let read = folder.json("solve pig.table");
    assert_near(&read, solved["expected"].as_f64().unwrap(), 1e-10);
    assert_eq!((&read["source"], &read["best_move"]), (&json!("table"), &json!("throw")));
    folder.expect("verify pig.table", json!({"verified": solved["positions"]}));
    folder.expect("solve pig.table --exact", json!({"source": "engine"}));
}

#[test]
fn a_judge_prints_only_right_digits() {
    let judge = "judge:\n    it = solve(n=read())\n    print(f'{it.expected:.30f}', it.expected, it.fraction, it.residue(read()))\n    \
        print(f'{it.fraction * 2 - Fraction(1, 3):8.2f}', it.expected > 8, -it.fraction ** -1)";
    let ran =
        Folder::with_rules(&format!("{COUPONS}{judge}")).run_with_input("judge my.game", "4 7");
    assert_eq!(
        ran.stdout,
        format!("8.{} 8.333333333333 25/3 6\n   16.33 1 -3/25\n", "3".repeat(30)),
        "{ran:?}"
    );
}

#[test]
fn a_theory_answers_if_it_is_assumed_and_right() {
    let theory = "theory last:\n    check n in 1..6\n    if n - held < 3:\n        \
        claim expected = sum(Fraction(n, k) for k in 1..n - held)\n";
    let folder = Folder::with_rules(&format!("{COUPONS}{theory}"));
    folder.expect("check my.game", json!({"theories": [{"holds": true, "positions": 17}]}));
    let walk = "players 1\nparam n = 9\nstate x = 1\nend if x in [0, n]\nmove step: cost 1; x += choice([-1, 1])\n\
        assume theory ruin:\n    check n in 2..9\n    claim expected = x * (n - x)";
    folder.write("walk.game", walk);
    folder.expect(
        "solve walk.game n=10**9 x=10**8 --exact",
        json!({"fraction": "90000000000000000", "assumed": ["ruin"]}),
    );
    folder.write("walk.game", format!("{walk} + (x == 500)"));
    let ran = folder.run("solve walk.game n=100000 x=500 --json");
    assert!(
        ran.stdout.contains("\"expected\":49750000.0") && ran.stderr.contains("is not used"),
        "{ran:?}"
    );
}

#[test]
fn a_false_symmetry_is_dropped() {
    let folder = Folder::with_rules(
        "players 1\nstate a = 2\nstate b = 1\nwin if a == 0\nlose if b == 0\nsymmetry swap: a, b = b, a\n\
         move go:\n    if randint(0, 2): a -= 1\n    else: b -= 1",
    );
    folder.expect("solve my.game --exact", json!({"fraction": "4/9"}));
}

#[test]
fn mistakes_are_placed() {
    for (body, phrase) in [
        ("move go:\n    if randint(1, 6) > n: skip\n    n -= 1", "only some"),
        ("win if randint(1, 2) == 1", "drawn at random"),
        ("move go if choice([0, 1]): n -= 1", "drawn at random"),
        ("move go: n -= choice([0, 1], weights=[n - 4, 1])", "negative"),
        ("move go: n -= choice([0, 1], weights=[1])", "2 items"),
        ("move go: n -= choice([0, 1], weights=[0, 0])", "every weight is 0"),
        ("move go: n -= randint(n, 1)", "nothing to draw"),
        ("move go: part n = randint(0, 1)", "cannot be used"),
        ("const HALF = max(Fraction(1, 2), Fraction(1, 3))", "fraction"),
    ] {
        Folder::with_rules(&format!("state n = 3\n{body}")).expect_failure(
            "solve my.game",
            2,
            &["my.game:", phrase],
        );
    }
    Folder::with_rules("state n = 3\nmove go: n = randint(1, 10**18)").expect_failure(
        "solve my.game",
        3,
        &["ways"],
    );
    Folder::with_rules("state n = 3\nmove go: gain randint(0, 1)").expect_failure(
        "solve my.game",
        2,
        &["move go"],
    );
    // A function of one's own comes first, wherever it is.
    let own = "state n = 3\nmove go if n: n -= choice([1])\ndef choice(xs): return xs[0]";
    Folder::with_rules(own).expect("solve my.game", json!({"outcome": "win"}));
}

#[test]
fn many_dice_come_to_a_few_results() {
    let folder = Folder::with_rules(
        "players 1\nstate a = 10\nstate d = 10\nwin if d == 0\nlose if a == 0\n\
         def throw(n): return sorted([randint(1, 6) for _ in range(n)], reverse=True)\n\
         move attack:\n    for x, y in zip(throw(min(3, a)), throw(min(2, d))):\n        \
         if x > y: d -= 1\n        else: a -= 1",
    );
    // Osborne, "Markov chains for the RISK board game revisited", has 0.568 and 0.363.
    let answer = folder.json("solve my.game --precision 1e-12");
    let [low, high] = [0, 1].map(|end| answer["bounds"][end].as_f64().unwrap());
    assert!((low - 0.568).abs() < 5e-4 && high - low < 1e-12, "{answer}");
    let exact = folder.json("solve my.game --exact")["expected"].as_f64().unwrap();
    assert!((exact - low).abs() < 1e-12, "{exact} and {answer}");
    assert!(folder.text("solve my.game a=2 d=2").contains("expected 0.362"));
}

#[test]
fn a_ring_keeps_the_cell_where_a_player_stops() {
    let folder = Folder::with_rules(
        "players 1\nstate red = 1100\nstate black = 1000\nmove stop if red + black: red, black = 0, 0\n\
         move turn if red + black:\n    if choice([1, 0], weights=[red, black]): red -= 1; gain 1\n    \
         else: black -= 1; gain -1",
    );
    let ran = folder.run("solve my.game --explain");
    assert!(ran.stderr.contains("kept only the last"), "{ran:?}");
    let plain = folder.json("solve my.game --method retrograde")["expected"].as_f64().unwrap();
    let dense = folder.json("solve my.game")["expected"].as_f64().unwrap();
    assert!((dense - plain).abs() < 1e-8, "{dense} and {plain}");
}
