//! `check`, `judge`, and what a theory must do before it may answer.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Folder;

/// The losses are the multiples of `top + 1`.
const SUBTRACTION: &str =
    "param top = 3\nstate pile = 9\nmove take(t in 1..min(top, pile)): pile -= t\n";

fn with_theory(rules: &str, body: &str) -> Folder {
    Folder::with_rules(&format!(
        "{rules}assume theory mine:\n    {}\n",
        body.replace('\n', "\n    ")
    ))
}

/// Asserts that the engine gives `wanted`, after a warning with these words.
#[track_caller]
fn expect_passed_over(folder: &Folder, settings: &str, wanted: (&str, Value), words: &str) {
    let ran = folder.run(&format!("solve my.game {settings} --json"));
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
    let is_warned = ran.stderr.contains("theory `mine` is not used") && ran.stderr.contains(words);
    assert!(
        is_warned && answer["theory"]["name"] != "mine" && answer[wanted.0] == wanted.1,
        "{ran:#?}"
    );
}

#[test]
fn a_refutation_gives_the_smallest_position_and_the_line_of_the_claim() {
    let folder = with_theory(SUBTRACTION, "check top in 3..4, pile in [40]\nclaim win = pile % 4");
    let ran = folder.run("check my.game --json");
    let wanted = json!({
        "params": {"top": 4}, "position": {"pile": 4}, "claim": "win", "claimed": "loss",
        "actual": "win", "place": "my.game:6:5", "line": ["take(4)"],
    });
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.code, &answer["theories"][0]["counterexample"]), (Some(1), &wanted));
    folder.expect("check my.game top=3", json!({"theories": [{"holds": true, "positions": 41}]}));
}

#[test]
fn an_assumed_theory_answers_and_says_how_far_it_was_checked() {
    let folder =
        with_theory(SUBTRACTION, "check top in 1..2, pile in [9]\nclaim win = pile % (top + 1)");
    let theory = json!({"name": "mine", "checked": 30, "checked_params": true});
    let wanted =
        json!({"outcome": "win", "best_move": "take(1)", "theory": theory, "assumed": ["mine"]});
    folder.expect("solve my.game top=8 pile=10**18", wanted);
    for flags in ["pile=50", "pile=10**6 --engine", "pile=10**6 --misere"] {
        folder.expect(&format!("solve my.game {flags}"), json!({"source": "engine"}));
    }
}

#[test]
fn a_theory_that_has_not_earned_it_does_not_answer() {
    let small = "check top in [3], pile in 1..30\n";
    let cases = [
        ("claim win = pile % 2", "wrong at pile=2"),
        ("if pile > 30: claim win = True", "claims nothing"),
        ("if pile <= 30: claim win = pile % 4\nelse: claim win = True", "my.game:7"),
        ("claim win = [0, 1, 1, 1][pile % 4 + pile // 99]", "my.game:6"),
        ("n = pile\nwhile n > 30: n |= 1\nclaim win = n % 4", "my.game:7"),
        ("claim win = pile % 4\nclaim win = pile % 4 or pile > 30", "contradict"),
        ("claim win = pile % 4 or pile > 30", "at pile=400000 no move keeps"),
        ("claim win = pile % (4 if pile < 99 else 5)", "at pile=399999 no move keeps"),
        ("claim win = pile % 4 and pile < 99", "a move does better"),
    ];
    for (claims, words) in cases {
        let folder = with_theory(SUBTRACTION, &format!("{small}{claims}"));
        expect_passed_over(
            &folder,
            "pile=400000 --steps 10000000",
            ("outcome", json!("loss")),
            words,
        );
    }
}

#[test]
fn a_wrong_move_or_grundy_value_is_caught_beyond_the_checks() {
    let cases = [
        ("claim grundy = pile % 4\nif pile % 4: claim move = take(pile % 4 + pile // 99)", "legal"),
        ("claim grundy = pile % 4\nif pile % 4: claim move = take(pile % 4 - (pile > 99))", "keep"),
        ("claim grundy = min(pile % 4, 1 if pile > 99 else 3)", "Grundy"),
    ];
    for (claims, words) in cases {
        let folder = with_theory(SUBTRACTION, &format!("check pile in 1..30\n{claims}"));
        expect_passed_over(&folder, "pile=400002 --grundy", ("best_move", json!("take(2)")), words);
    }
}

#[test]
fn a_theory_is_checked_under_the_params_of_the_question() {
    // The second is too long a check to repeat in full, and the last leaves `top` to the user.
    for check in ["top in [3], pile in 1..30", "top in [3], pile in 1..200000", "pile in 1..30"] {
        let folder = with_theory(SUBTRACTION, &format!("check {check}\nclaim win = pile % 4"));
        expect_passed_over(
            &folder,
            "top=4 pile=400004",
            ("outcome", json!("win")),
            "wrong at pile=4",
        );
    }
    // The theorem needs f(q + 1) >= f(q) - 1.
    let ran = Folder::new().run("solve schwenk 'f(q)=3 if q == 1 else 1' pile=400000 --json");
    assert!(ran.stderr.contains("pile=4") && ran.stdout.contains("engine"), "{ran:?}");
}

#[test]
fn a_field_that_the_checks_never_vary_is_not_taken_on_trust() {
    let rules = SUBTRACTION.replace("param", "state");
    let folder = with_theory(&rules, "check pile in 1..30\nclaim win = pile % 4");
    expect_passed_over(
        &folder,
        "top=4 pile=400004 --theory mine",
        ("outcome", json!("win")),
        "does better",
    );
}

#[test]
fn a_move_that_keeps_a_win_for_ever_is_not_given() {
    let rules = format!("players 1\n{SUBTRACTION}move wait: pass\nwin if pile == 0\n");
    for (claimed, given) in [("take(1)", json!("take(1)")), ("wait", Value::Null)] {
        let body = format!("check pile in [9]\nclaim win = True\nif pile: claim move = {claimed}");
        let folder = with_theory(&rules, &body);
        let answer = folder.json("solve my.game pile=10**18");
        assert_eq!((&answer["outcome"], &answer["best_move"]), (&json!("win"), &given));
        assert_eq!(folder.text("check my.game").contains("go round"), given.is_null());
    }
}

#[test]
fn bad_judge_input_is_named_after_the_answers_before_it() {
    let cases =
        [("2\n16 1\n", "ends on line 2"), ("2\n16 1\n1x 1\n", "line 3 of the input has `1x`")];
    for (input, words) in cases {
        let ran = Folder::new().run_with_input("judge takeaway", input);
        let is_named = ran.code == Some(2) && ran.stderr.contains(words);
        assert!(is_named && ran.stdout == "Case 1: lose\n", "{ran:?}");
    }
}

#[test]
fn a_judge_may_leave_only_input_unread() {
    let judge = |body| Folder::with_rules(&format!("{SUBTRACTION}judge:\n    {body}\n"));
    assert_eq!(
        judge("n = read(); print(read())").run_with_input("judge my.game", "1 2").stdout,
        "2\n"
    );
    let misspelt = judge("best = 0; bset = read() + 1; print(best)");
    misspelt.expect_failure("judge my.game", 2, &["`bset` is assigned but never read"]);
}

/// If B is an option of A and every option of B is one of A's, A is not lost; without cycles it is won.
#[test]
fn strategy_stealing_holds_on_random_graphs() {
    const NODES: usize = 8;
    let folder = Folder::with_rules(
        "param options = [0]\nstate at = 0\n\
         move to(node in range(len(options))) if options[at] >> node & 1: at = node\n\
         judge:\n    while not eof():\n        masks = [read() for _ in 1..read()]\n        \
         for node in range(len(masks)): print(solve(options=masks, at=node).outcome)\n",
    );
    let mut random = Rng::with_seed(1);
    for has_cycles in [false, true] {
        let mut graph = || {
            let reach = |node| 1u32 << if has_cycles { NODES } else { node };
            (0..NODES).map(|node| random.u32(..reach(node)) & random.u32(..)).collect::<Vec<_>>()
        };
        let graphs: Vec<_> = (0..300).map(|_| graph()).collect();
        let input =
            graphs.iter().map(|masks| format!("{NODES} {masks:?}\n").replace(['[', ',', ']'], ""));
        let printed = folder.run_with_input("judge my.game", &input.collect::<String>()).stdout;
        let outcomes: Vec<i32> = printed.lines().map(|line| line.parse().unwrap()).collect();
        let mut stolen = Vec::new();
        for (masks, outcomes) in graphs.iter().zip(outcomes.chunks(NODES)) {
            let steals = |a: u32| (0..NODES).any(|b| a >> b & 1 == 1 && masks[b] & !a == 0);
            stolen.extend((0..NODES).filter(|&a| steals(masks[a])).map(|a| outcomes[a]));
        }
        assert!(stolen.len() > 300);
        assert_eq!(stolen.iter().min(), Some(if has_cycles { &0 } else { &1 }));
    }
    // A → B, A → C, B → C and C → B are all draws.
    assert_eq!(folder.run_with_input("judge my.game", "3 6 4 2").stdout, "0\n0\n0\n");
}
