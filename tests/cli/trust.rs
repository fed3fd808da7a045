//! Corners in which an answer could be wrong, or could say more than is known.

use serde_json::json;

use crate::support::Folder;

#[test]
fn a_winning_line_ends_though_search_misses_a_cycle() {
    let far = "state n = 0\nmove side if n == 0: n = -1\nmove down if n == -1: n = -2\n\
               move on if 0 <= n < 3000: n += 1\nmove out if n == 3000: n = 3001\n\
               move back if n == 3001: n = 3000\nmove finish if n == 3000: n = -2\n";
    let answer = Folder::with_rules(far).json("solve my.game --line");
    assert_eq!(answer["line"].as_array().unwrap().last().unwrap(), "finish");
    let long = "state x = 0\nmove finish if x == 0: x = -1\nmove around if x == 0: x = 1; prefer 1\n\
                move step if x > 0: x = (x + 1) % 100002\n";
    let wanted = json!({"best_move": "finish", "best_moves": ["finish"]});
    Folder::with_rules(long).expect("solve my.game --moves", wanted);
}

#[test]
fn a_cycle_beside_a_pruned_score_search_is_an_error() {
    let rules = "state n = 0\nstate x = 0\nmove go(b in 0..1) if 0 <= n < 18: x = 2 * x + b; n += 1\n\
                 move aside if n == 0: n = -1; gain -100\nmove on if n == -1: n = 18; gain 100\n\
                 move spin if n == -1: gain 1\n";
    Folder::with_rules(rules).expect_failure("solve my.game", 2, &["cycle", "n=-1"]);
}

#[test]
fn a_false_symmetry_is_found_behind_a_wide_position() {
    let rules = "state a: 0..1 = 0\nstate b: 0..1 = 0\nstate go = 0\n\
                 move start(t in 1..20000) if not go: go = b = 1\nmove step if b: b = 0\n\
                 symmetry swap: a, b = b, a\n";
    Folder::with_rules(rules).expect_failure("solve my.game", 2, &["`swap` is not a symmetry"]);
}

/// The values are from Winning Ways: Kayles has period 12, and Dawson's chess period 34.
#[test]
fn theories_answer_for_games_with_parts() {
    let folder = Folder::new();
    folder.expect("solve kayles 'pins=12 * 10**16 + 3'", json!({"grundy": 8, "source": "theory"}));
    folder.expect("solve kayles --sum 'pins=12 * 10**16,4'", json!({"grundy": 4 ^ 1}));
    let small = folder.json("solve dawson heap=343 --engine");
    folder.expect("solve dawson 'heap=34 * 10**16 + 3'", json!({"grundy": small["grundy"]}));
}

#[test]
fn params_count_as_checked_only_for_the_claims_compared_under_them() {
    let rules = "param top = 3\nstate pile = 9\nmove take(t in 1..min(top, pile)): pile -= t\n\
                 assume theory t:\n    check top in [3], pile in 1..30\n    if pile <= top: claim win = pile > 0\n    \
                 else: claim win = pile % (top + 1) != 0\n";
    for (top, checked) in [(5, true), (100, false)] {
        let command = format!("solve my.game top={top} pile=10**18");
        Folder::with_rules(rules).expect(&command, json!({"theory": {"checked_params": checked}}));
    }
}

#[test]
fn a_theory_gives_its_value_where_moves_cannot_be_listed() {
    let rules = "state n = 9\nmove take(t in sorted(1..n)[:3]): n -= t\n\
                 assume theory four:\n    check n in 1..30\n    claim win = n % 4 != 0\n";
    let folder = Folder::with_rules(rules);
    folder.expect("solve my.game n=10**18+1", json!({"outcome": "win", "best_move_unknown": true}));
    assert!(
        !folder.run("solve my.game n=10**18 --explain").stderr.contains("no theory was needed")
    );
}

#[test]
fn a_drawing_names_its_theory_and_its_movers() {
    let ran = Folder::new().run("graph wythoff a=10**6 b=10**6 --depth 0");
    assert!(ran.stderr.contains("theory `golden_ratio`"), "{ran:?}");
    let rules = "state x = 1\nmove m if x: x = 0; again\nshow: print(f'x={x} mover={player}')\n";
    assert!(Folder::with_rules(rules).text("graph my.game").contains("x=0 mover=0"));
}

#[test]
fn a_distance_that_is_asked_for_is_not_a_grundy_value() {
    let text = Folder::new().text("tabulate kayles pins=1..4 --distance --bfile");
    assert_eq!(text, "1 1\n2 1\n3 3\n4 3\n");
}

#[test]
fn misere_play_keeps_the_endless_winner() {
    let rules = "state x = 0\nwinner 1 if endless\nmove spin if player == 1: again\nmove go if not player: x = 1\n";
    let folder = Folder::with_rules(rules);
    folder.expect("solve my.game --misere", json!({"outcome": "loss", "misere": true}));
    assert!(folder.run_with_input("play my.game --misere", "go\n").stdout.contains("mexer wins."));
}

#[test]
fn a_skipped_part_may_leave_its_bounds() {
    let rules = "state h: 0..9 = 7\nmove m if h:\n    part h = h - 2\n    if h < 2: skip\n";
    Folder::with_rules(rules).expect("solve my.game", json!({"grundy": 1}));
}

#[test]
fn the_prover_says_unknown_where_it_cannot_know() {
    let game = "param d = 0\nstate n: 0..7 = 3\nmove m if n: n -= 1\n";
    for (rest, reason) in [
        (
            "move m if n > 2: n -= 3\ntheory t:\n claim win = n % 2\n if n % 2: claim move = m",
            "two rules",
        ),
        (
            "theory t:\n xs = [n]\n for _ in range(40): xs = xs + xs\n claim win = xs[0] % 2",
            "so long a list",
        ),
        ("theory t:\n claim win = n % 2 if n else 1 // d", "zero"),
    ] {
        let ran = Folder::with_rules(&format!("{game}{rest}")).run("prove my.game --json");
        let is_unknown = ran.code == Some(1) && ran.stdout.contains("\"unknown\"");
        assert!(is_unknown && ran.stdout.contains(reason), "{ran:?}");
    }
}

#[test]
fn a_change_that_has_no_effect_gets_a_warning() {
    let cases = [
        (
            "judge:\n q = [0]\n for u in q: q.append(u + 1)\n print(q)",
            "my.game:4:14: the loop walks `q`",
        ),
        ("def put(xs): xs[0] = 1\nmove m: put(b[0])", "my.game:2:14: `xs` is changed and not read"),
        ("move m:\n row = b[0]\n row.append(1)", "my.game:4:2: `row` is changed and not read"),
        ("move m:\n row = b[0]\n row[0] = 1\n b[0] = row", ""),
        ("judge:\n q = [0]\n while q:\n  if q.pop() == 0: q.append(1)", ""),
        ("move m if b:\n if b[0]: b = []\n else: part b = []", "my.game:3:11: this change is lost"),
        ("move m if b:\n if b[0]: b = b[1:]\n part b = b", ""),
        ("judge:\n s = [[0]]\n s[0].append(3)\n print(s[0].pop())", ""),
        ("judge:\n q = [0]\n for u in q: q.append(u); break\n print(q)", ""),
        ("judge:\n q = [0]\n for u in q[:]: q.append(u)\n print(q)", ""),
    ];
    for (rules, warning) in cases {
        let ran = Folder::with_rules(&format!("state b = [[0]]\n{rules}")).run("solve my.game");
        assert!(
            ran.stderr.contains(warning) && ran.stderr.is_empty() == warning.is_empty(),
            "{ran:?}"
        );
    }
}

#[test]
fn guesses_keep_their_brackets() {
    let folder = Folder::with_rules(
        "state a = 0\nstate b = 0\nstate c = 0\nscore abs((a ^ b) - c) if True\n",
    );
    let guesses = folder.json("guess my.game a=0..7 b=0..7 c=0..7");
    assert!(guesses["guesses"][0]["theory"].as_str().unwrap().contains("(a ^ b)"), "{guesses}");
}

#[test]
fn a_theory_is_held_to_more_than_the_first_moves_of_the_question() {
    let rules = "state p = [1]\nmove take(i in range(len(p)), k in 1..p[i]): p[i] -= k\n\
                 move each if len(p) > 3 and min(p): p = [x - 1 for x in p]\n\
                 assume theory nim:\n check p in lists(0..3, 3)\n claim win = xor(p) != 0";
    let ran = Folder::with_rules(rules).run("solve my.game p=25,25,25,25");
    assert!(ran.stderr.contains("a move does better") && ran.stdout.contains("win:"), "{ran:?}");
}

#[test]
fn a_line_has_no_move_that_means_two_things() {
    let rules =
        "state n = 5\nmove take(t in 1..min(2, n)): n -= t\nmove take(_t in [1]) if n == 3: n = 1";
    Folder::with_rules(rules).expect_failure("solve my.game --line", 2, &["take(1)"]);
}

const FOURS: &str = "state pile = 9\nmove take(t in 1..min(3, pile)): pile -= t\n\
                     judge:\n    while not eof(): print(solve(pile=read()).win)\n\
                     assume theory four:\n    check pile in 1..30\n    claim win = pile % 4 != 0";

#[test]
fn a_theory_found_wrong_after_it_has_answered_is_an_error() {
    let folder = Folder::with_rules(&format!("{FOURS} or pile > 10**12\n"));
    for harmless in [1, 40, 300] {
        let input = (0..harmless).map(|n| format!("1000000{n:03}\n")).collect::<String>()
            + "2000000000001\n";
        let ran = folder.run_with_input("judge my.game --json", &input);
        let is_told = ran.stderr.contains("`four` is wrong") && ran.stdout.contains("refuted");
        assert!(ran.code == Some(1) && is_told, "{ran:?}");
    }
}

#[test]
fn sums_and_judges_name_their_sources() {
    let folder = Folder::with_rules(FOURS);
    let far = "tabulate my.game pile=10**15..10**15+100 --only loss";
    folder.expect(&format!("{far} --count"), json!({"count": 26, "sources": ["theory"]}));
    folder.expect("tabulate my.game pile=1..9 --total pile", json!({"sources": ["engine"]}));
    assert!(folder.run(&format!("{far} --total pile")).stderr.contains("theory `four`"));
    let judged = folder.run_with_input("judge my.game --json", "4 1000000000");
    assert!(judged.stdout.contains(r#""sources":["engine","theory"]"#), "{judged:?}");
    for (input, lines) in [("4", 0), ("4 1000000000 1000000001", 1)] {
        assert_eq!(folder.run_with_input("judge my.game", input).stderr.lines().count(), lines);
    }
}
