//! Text, sets, dicts and `None`, where they are read and shown.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::Folder;

const WORDS: &str = "\
param words = ['ab', 'b a', 'ba', 'ac']
param bonus = {'ac': 2}
state last = None
state used = set()
state note = ('x', 0)
move say(w in words) if w not in used and (last is None or w[0] == last):
    last = w[-1]
    used.add(w)
    note = (w, bonus.get(w, 0))
";

const TOADS: &str = "\
state row = 'TT.FF'
move go(i in range(len(row))) if row[i] == 'TF'[player]:
    d = 1 - 2 * player
    j = i + d
    if 0 <= j < len(row) and row[j] == 'FT'[player]: j += d
    if not 0 <= j < len(row) or row[j] != '.': skip
    cells = list(row)
    cells[i], cells[j] = '.', row[i]
    row = ''.join(cells)
";

#[test]
fn values_are_shown_as_they_were_written() {
    let folder = Folder::with_rules(WORDS);
    folder.expect(
        "solve my.game --after 'ab say(\"b a\")'",
        json!({
            "params": {"words": ["ab", "b a", "ba", "ac"], "bonus": {"ac": 2}},
            "position": {"last": "a", "used": ["ab", "b a"], "note": ["b a", 0]},
            "outcome": "win",
            "best_move": "say(ac)",
        }),
    );
    let text = folder.text("solve my.game --moves");
    for shown in ["last=None used=set() note=('x', 0)", "bonus={'ac': 2}", "say('b a')"] {
        assert!(text.contains(shown), "{shown} in {text}");
    }
}

#[test]
fn settings_take_every_type_and_tables_keep_them() {
    let folder = Folder::with_rules(WORDS);
    folder.write("words.txt", "\u{feff}\r\nxy \r\nyz\r\n\r\n");
    let position = json!({"last": "x", "used": ["q"], "note": ["x", 0]});
    let wanted = json!({"outcome": "loss", "position": position});
    for words in ["xy|yz", "@words.txt", "[\"xy\", \"yz\"]"] {
        let settings = format!("'words={words}' last=x 'used={{\"q\"}}'");
        folder.expect(&format!("solve my.game {settings} --save t.table"), wanted.clone());
        folder.expect("solve t.table", wanted.clone());
        std::fs::remove_file(folder.path().join("t.table")).unwrap();
    }
    folder.write("cells.txt", "  \na \n b\n \n");
    let cells = folder.json("solve my.game words=@cells.txt")["params"]["words"].clone();
    assert_eq!(cells, json!(["  ", "a ", " b"]));
    folder.expect_failure("solve my.game used=3", 2, &["expected a set of texts"]);
}

/// Winning Ways gives TT.FF the value *, so whoever moves first wins.
#[test]
fn toads_and_frogs_in_text() {
    let folder = Folder::with_rules(TOADS);
    let rows =
        folder.json("tabulate my.game 'row=\"TT.FF\", \"TFT.F\"' player=0,1")["rows"].clone();
    assert_eq!(rows[0]["at"], json!({"row": "TT.FF", "player": 0}));
    assert_eq!([&rows[0]["outcome"], &rows[1]["outcome"]], ["win", "win"]);
    folder.expect("solve my.game row=TT.FF --after 1", json!({"position": {"row": "T.TFF"}}));
}

#[test]
fn equal_sets_are_one_position() {
    let rules = "state used = set()\nmove pick(i in range(12)) if i not in used: used.add(i)";
    Folder::with_rules(rules).expect("solve my.game --all", json!({"positions": 4096}));
}

#[test]
fn a_bound_is_checked_and_never_answers() {
    let folder = Folder::with_rules(
        "include 'wythoff'\ntheory small:\n    check a in 0..9, b in 0..9\n    claim grundy <= a + b",
    );
    assert!(folder.text("check my.game").contains("small"));
    folder.expect("solve my.game a=3 b=4 --grundy", json!({"grundy": 2, "source": "engine"}));
    let ran = folder.run("check wythoff a=9 b=9 --claim 'grundy < a + b'");
    assert_eq!(ran.code, Some(1), "{ran:?}");
    assert!(ran.stdout.contains("a=0 b=0") && ran.stdout.contains("< 0"), "{ran:?}");
}

#[test]
fn a_sum_takes_several_fields() {
    let folder = Folder::with_rules(
        "impartial\nstate a = 1\nstate k = 1\nmove take(t in 1..min(a, k)): a -= t\n\
         judge:\n    a, k = [list(map(int, input().split())) for _ in 1..2]\n    \
         print(solve_sum(a=a, k=k).grundy)",
    );
    // A heap's value is a % (k + 1).
    assert_eq!(folder.run_with_input("judge my.game", "5 9\r\n2 4\r\n").stdout, "6\n");
    assert!(folder.run_with_input("judge my.game", "5 9\n2\n").stderr.contains("equally long"));
}

#[test]
fn a_judge_answers_before_its_input_ends() {
    let folder = Folder::with_rules("judge:\n    while n := read():\n        print(n + 1)");
    let mut command = folder.command("judge my.game");
    let mut judge = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (judge.stdin.take().unwrap(), judge.stdout.take().unwrap());
    let mut answers = BufReader::new(output).lines();
    for n in [4, 7] {
        writeln!(input, "{n}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), (n + 1).to_string());
    }
    writeln!(input, "0").unwrap();
    assert!(judge.wait().unwrap().success());
}

#[test]
fn a_file_keeps_names_that_are_now_built_in() {
    let folder = Folder::with_rules(
        "const None = -1\ndef map(a, b): return a + b\nstate del = 2\nstate set = 0\n\
         move go if del > 0:\n    del -= 1\n    set = None\n    set = map(set, del)",
    );
    folder.expect("solve my.game --after go", json!({"position": {"del": 1, "set": 0}}));
}

#[test]
fn a_change_to_an_argument_that_nobody_sees_gets_a_warning() {
    let folder = Folder::with_rules(
        "def walk(u, depth):\n    depth[u] = u\n    return u and walk(u - 1, depth)\n\
         def mark(u, seen):\n    seen.add(u)\n    if u - 1 not in seen: mark(u - 1, seen)\n\
         def grown(xs):\n    xs.append(1)\n    return xs\n\
         judge:\n    mark(2, {0})\n    print(walk(1, [0, 0]), grown([]))",
    );
    let warnings = folder.run_with_input("judge my.game", "").stderr;
    assert!(warnings.contains("`depth` is a copy") && warnings.contains("`seen` is a copy"));
    assert!(!warnings.contains("`xs`"), "{warnings}");
}

/// Long enough to be compiled. An integer of more than 64 bits then sends it back to the interpreter.
#[test]
fn a_long_judge_reads_and_prints_each_thing_once() {
    let folder = Folder::with_rules(
        "judge:\n    total = 0\n    while not eof():\n        total += read()\n        print(total)",
    );
    let sums = |terms: &[i128]| {
        let input: String = terms.iter().map(|term| format!("{term}\n")).collect();
        let totals = terms.iter().scan(0, |total, term| {
            *total += term;
            Some(format!("{total}\n"))
        });
        assert!(
            folder.run_with_input("judge my.game", &input).stdout == totals.collect::<String>()
        );
    };
    let mut terms: Vec<i128> = (0..300_000).collect();
    sums(&terms);
    terms[250_000] = 1 << 70;
    sums(&terms);
}

#[test]
fn a_function_may_be_declared_below_its_use_but_hides_no_built_in_above_it() {
    let rules = "state n = twice(abs(-3))\nmove go if n > 0: n -= 1\n\
                 def twice(x): return 2 * x\ndef abs(x): return 0";
    Folder::with_rules(rules).expect("solve my.game", json!({"position": {"n": 6}}));
    let rules = "const A = later()\nconst B = 1\ndef later(): return B\nstate n = A";
    Folder::with_rules(rules).expect_failure("solve my.game", 2, &["`B` is not known yet"]);
}
