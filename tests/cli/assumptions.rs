//! No answer rests on a claim that is neither proved, nor tested in full, nor assumed.

use serde_json::{Value, json};

use crate::support::{Folder, test_game};

const WYTHOFF: &str = "state a = 10\nstate b = 10\nmove left(t in 1..a): a -= t\n\
    move right(t in 1..b): b -= t\nmove both(t in 1..min(a, b)): a -= t; b -= t\n";
const EUCLID: &str = "state a = 5\nstate b = 8\nmove left(k in 1..(a // b if b else 0)): a -= k * b\n\
    move right(k in 1..(b // a if a else 0)): b -= k * a\n\
    theory golden:\n check a in 1..30, b in 1..30\n low, high = min(a, b), max(a, b)\n \
    claim win = low > 0 and (low == high or high * high - high * low - low * low > 0)\n";
/// From a corner of a field to the other, with a tunnel to the goal from one square.
const TUNNEL: &str = "param n = 1200\nstate x: 0..n = n\nstate y: 0..n = n\nplayers 1\nend if x + y == 0\n\
    move left if x: x -= 1; cost 1\nmove down if y: y -= 1; cost 1\n\
    move tunnel if (x, y) == (n // 2, n // 2 + 7): x, y = 0, 0; cost 1\nsymmetry swap: x, y = y, x\n";

/// The answer, and what was said beside it.
fn answer(folder: &Folder, arguments: &str) -> (Value, String) {
    let ran = folder.run(&format!("{arguments} --json"));
    assert_eq!(ran.code, Some(0), "{ran:?}");
    (serde_json::from_str(&ran.stdout).unwrap(), ran.stderr)
}

#[test]
fn a_theory_that_only_passes_its_checks_does_not_answer() {
    // (377, 610) is a Wythoff pair: OEIS A000201 and A001950.
    let rounded = "theory golden:\n check a in [100], b in [100]\n claim win = min(a, b) != abs(a - b) * 1618 // 1000";
    let folder = Folder::with_rules(&format!("{WYTHOFF}{rounded}"));
    folder.expect("solve my.game a=377 b=610", json!({"outcome": "loss", "source": "engine"}));
    let bonus = "state pile = 20\nmove take(t in 1..min(3, pile)):\n gain t + 10 * (pile - t < 1000 <= pile)\n \
                 pile -= t\ntheory six:\n check pile in 0..500\n claim score = [0, 1, 2, 3, 2, 1][pile % 6]";
    Folder::with_rules(bonus).expect("solve my.game pile=1000500", json!({"score": 2}));
}

#[test]
fn an_unproved_theory_says_how_to_assume_it() {
    let folder = Folder::with_rules(EUCLID);
    let ran = folder.run("solve my.game a=10**18 b=7 --method search --memory 30M");
    let advice = "passed its checks, but is not used, since it could not be proved";
    assert_eq!((ran.code, ran.stderr.matches(advice).count()), (Some(3), 2), "{ran:?}");
    assert!(ran.stderr.contains("`assume theory golden:`"), "{ran:?}");
    let assumed = json!({"outcome": "win", "source": "theory", "assumed": ["golden"]});
    folder.expect("solve my.game a=10**18 b=7 --assume", assumed.clone());

    let unchecked = EUCLID.replace("theory", "assume theory").replace(" check ", " # ");
    folder.write("my.game", unchecked);
    folder.expect("solve my.game a=10**18 b=7", assumed);
    assert!(folder.text("solve my.game a=10**18 b=7").ends_with("assumed: golden\n"));
    folder.expect("tabulate my.game a=10**18 b=1..9 --count", json!({"assumed": ["golden"]}));
    let proved = "solve my.game a=10**18 b=7 --proved --method search --memory 30M";
    folder.expect_failure(proved, 3, &["--proved"]);
    assert_eq!(folder.json("solve my.game")["assumed"], Value::Null);
}

#[test]
fn a_proved_theory_assumes_nothing() {
    let (found, said) = answer(&Folder::new(), "solve wythoff a=10**18 b=10**17");
    assert_eq!(
        (&found["theory"]["proved"], &found["assumed"], &*said),
        (&json!(true), &Value::Null, "")
    );
}

#[test]
fn assume_is_a_name_like_any_other() {
    let folder = Folder::with_rules(
        "param assume = 2\nstate n = 9\nmove take(t in 1..min(assume, n)): n -= t",
    );
    folder.expect("solve my.game", json!({"outcome": "loss"}));
    folder.write("my.game", "assume state n = 9");
    folder.expect_failure(
        "solve my.game",
        2,
        &["my.game:1:8", "`theory`, `symmetry` or `regions`"],
    );
}

#[test]
fn one_square_in_a_million_refutes_a_symmetry() {
    let folder = Folder::with_rules(TUNNEL);
    folder.expect_failure("solve my.game --all", 2, &["`swap` is not a symmetry", "x=600 y=607"]);
    let (found, said) = answer(&folder, "solve my.game n=40 --assume");
    assert_eq!((&found["cost"], &found["assumed"]), (&json!(34), &Value::Null));
    assert!(said.contains("`symmetry` is not used"), "{said}");
}

#[test]
fn a_symmetry_that_cannot_be_undone_is_not_taken_on_trust() {
    // Sorting the pair leads to positions at which the rules are even-handed, and never back.
    let rules = "state a = 3\nstate b = 3\nmove left if a: a -= 1\nmove right if b: b -= 1\n\
                 move odd if (a, b) == (2, 3): a, b = 0, 3\nmove end if (a, b) == (2, 3): a, b = 0, 0\n\
                 move also if (a, b) == (1, 3): a, b = 0, 0\nsymmetry sort: a, b = max(a, b), min(a, b)";
    let folder = Folder::with_rules(rules);
    for start in ["a=1 b=3", "a=1 b=4", "a=9 b=7"] {
        let plain = folder.json(&format!("solve my.game {start} --no-symmetry"));
        let ran = folder.run(&format!("solve my.game {start} --json"));
        let is_refused = ran.code == Some(2) && ran.stderr.contains("not a symmetry");
        assert!(
            is_refused || serde_json::from_str::<Value>(&ran.stdout).unwrap() == plain,
            "{ran:?}"
        );
    }
    folder.write("my.game", rules.replace("(2, 3)", "(-1, 0)").replace("(1, 3)", "(-1, 0)"));
    let (found, said) = answer(&folder, "solve my.game a=9 b=7");
    assert!(found["outcome"] == "loss" && said.contains("do not lead back"), "{said}");
}

#[test]
fn boards_have_their_symmetries_and_regions_proved() {
    let folder = Folder::new();
    for game in
        ["connect4 width=6 height=4", "domineering rows=4 cols=4 --value", "cram --value --engine"]
    {
        let (found, said) = answer(&folder, &format!("solve {game} --explain"));
        assert!(
            found["assumed"].is_null() && said.contains("The symmetries were proved."),
            "{said}"
        );
        assert_eq!(said.contains("Each board was cut into regions."), game.contains("--value"));
    }
    assert!(answer(&folder, "solve clobber --value --explain").1.contains("Each board was cut"));
    folder.expect("solve amazons --value", json!({"assumed": ["regions"]}));
}

#[test]
fn a_table_names_the_symmetry_that_it_assumes() {
    let folder = Folder::new();
    let game = test_game("connect4-bits");
    for (flag, assumed) in [("--assume", json!(["mirror"])), ("", Value::Null)] {
        let saved = folder.json(&format!("solve {game} width=4 height=3 --save t.table {flag}"));
        let (read, info) = (folder.json("solve t.table"), folder.json("info t.table"));
        assert_eq!([&saved["assumed"], &read["assumed"], &info["assumed"]], [&assumed; 3]);
        let tested = folder.json("solve t.table --proved");
        assert_eq!((&tested["source"], &tested["assumed"]), (&json!("table"), &Value::Null));
    }
    folder.write("my.game", TUNNEL);
    folder.text("solve my.game n=1600 --assume --save t.table");
    folder.expect_failure("solve t.table --proved", 2, &["`swap` is not a symmetry"]);
}

#[test]
fn a_value_needs_rules_that_read_player_or_are_impartial() {
    let rules =
        "state mine = 2\nstate theirs = 1\nmove spend if mine: mine, theirs = theirs, mine - 1\n";
    let folder = Folder::with_rules(rules);
    for command in [
        "solve my.game --value",
        "tabulate my.game mine=1..3 --value",
        "solve my.game --value --save t.table",
    ] {
        folder.expect_failure(command, 2, &["`player`", "`impartial`"]);
    }
}

#[test]
fn a_form_outlives_the_methods_that_find_its_distance() {
    let wanted = json!({"value": "+-1", "distance": 3});
    for _ in 0..20 {
        Folder::new().expect("solve domineering rows=3 cols=3 --value --distance", wanted.clone());
    }
}

#[test]
fn best_moves_end_a_won_game() {
    let ring = "param n = 50000\nstate at = 2\nstate off = False\nlose if off\n\
                move step: at = (at + 1) % n\nmove leave if at % 2 == 0: off = True\n";
    let endless =
        ring.replace("(at + 1) % n", "at + 1").replace(": off = True", ": off = True; prefer -1");
    let folder = Folder::with_rules(ring);
    for settings in ["n=6", "n=50000", "n=3000000", "n=3000000 --method retrograde"] {
        folder.expect(
            &format!("solve my.game {settings} --line"),
            json!({"best_move": "leave", "line": ["leave"]}),
        );
    }
    folder.write("my.game", endless);
    folder.expect("solve my.game", json!({"best_move": "leave"}));
    // Where play is proved to end, the first winning move stands, though it is not the quickest.
    folder.write(
        "my.game",
        ring.replace("move step:", "move step if at < n:").replace(" % n\n", "\n"),
    );
    folder.expect("solve my.game n=10**5", json!({"best_move": "step"}));
}
