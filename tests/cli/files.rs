//! Files as Windows, editors and spreadsheets save them.

use serde_json::json;

use crate::support::Folder;

/// The same text in each form that must make no difference.
fn forms(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    let mut forms =
        vec![utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), windows.into(), marked.into()];
    let spaces = ["\u{a0}", "\u{3000}", "\t"].map(|space| text.replace(' ', space));
    let ends =
        [text.replace('\n', "\r"), format!("\n\n{}", text.trim_end()), format!("{text}\u{1a}")];
    forms.extend(spaces.into_iter().chain(ends).map(String::into_bytes));
    forms
}

#[test]
fn rule_files() {
    let folder = Folder::new();
    for form in forms("state 石子 = 9 # “Zoë”\nmove 拿(é in 1..min(3, 石子)):\n    石子 -= é\n")
    {
        folder.write("my.game", form);
        folder.expect("solve my.game 石子=10", json!({"best_move": "拿(2)"}));
    }
    let mistakes: [(&[u8], &[&str]); 6] = [
        ("state n = max（1，2）".as_bytes(), &["my.game:1:14", "plain `(`"]),
        ("state n = 3\nmove m if n：n -= 1".as_bytes(), &["my.game:2:12", "plain `:`"]),
        ("include “nim”".as_bytes(), &["my.game:1:9", "plain `\"`"]),
        // A full-width colon in GBK.
        (b"state n = 3\nmove m if n\xa3\xba n -= 1", &["my.game:2", "--encoding"]),
        (b"PK\x03\x04\0\0", &["my.game", "not text"]),
        (b"\r\n", &["my.game", "no `state`"]),
    ];
    for (rules, phrases) in mistakes {
        folder.write("my.game", rules);
        folder.expect_failure("solve my.game", 2, phrases);
    }
}

#[test]
fn lists() {
    let folder = Folder::with_rules("state grid = [[0]]\n");
    let mut files = forms("1200 -35\n4 15\n");
    let others = [
        "sep=;\n\"1200\";-35;\n;;\n4;15;\n",
        "# sizes\n1.2E+03,-35.0\n4,15\n",
        "１２００，－３５\n“４”、１５\n",
    ];
    files.extend(others.map(Vec::from));
    for form in files {
        folder.write("l.csv", form);
        folder.expect(
            "solve my.game grid=@l.csv",
            json!({"position": {"grid": [[1200, -35], [4, 15]]}}),
        );
    }
    folder.write("l.csv", "100,200;300,400\n7 100 200\n");
    let grid = json!([[100, 200, 300, 400], [7, 100, 200]]);
    folder.expect("solve my.game grid=@l.csv", json!({"position": {"grid": grid}}));
    folder.write("l.csv", "1\t\t2\n30000\t4\n");
    folder.expect("solve my.game grid=@l.csv", json!({"position": {"grid": [[1, 2], [30000, 4]]}}));
    for (text, phrase) in [
        ("4,5\n\"1,200\",35", "l.csv:2: `1,200` may be one number"),
        ("1\u{a0}200;35", "may be one number"),
        ("7 15,000", "`15,000` may be one number"),
        ("1,,3", "l.csv:1: an empty cell"),
        (",2,3\n4,5,6", "l.csv:2: an empty cell"),
        ("1\t2\n\t4", "l.csv:2: an empty cell"),
        ("1，，3", "l.csv:1: an empty cell"),
        ("4\t5\t6\n1\t\t3", "l.csv:2: an empty cell"),
        ("size\n1", "l.csv:1: `size` is not an integer"),
        ("1.200", "`1.200` is not an integer"),
        ("\n", "holds no integer"),
    ] {
        folder.write("l.csv", text);
        folder.expect_failure("solve my.game grid=@l.csv", 2, &[phrase]);
    }
}

#[test]
fn judge_input() {
    let folder = Folder::with_rules("judge:\n    print(read() + read(), word(), eof())\n");
    let mut inputs = forms("120 -5\nZoë\n");
    inputs.push("１２０ −5 Zoë".into());
    for input in inputs {
        assert_eq!(
            folder.run_with_input("judge my.game", &input).stdout,
            "115 Zoë 1\n",
            "{input:?}"
        );
    }
    let ran = folder.run_with_input("judge my.game", "1\n1,200 x");
    assert!(
        ran.code == Some(2) && ran.stderr.contains("line 2 of the input has `1,200`"),
        "{ran:?}"
    );
}

#[test]
fn edge_lists() {
    let folder = Folder::new();
    let mut files = forms("from to\nZürich 北京\n北京 Köln\n");
    files.push("Zürich，北京\n北京，Köln\n".into());
    for form in files {
        folder.write("g.edges", form);
        folder.expect("solve g.edges node=北京", json!({"best_move": "to(Köln)"}));
    }
}

#[test]
fn a_file_is_never_mistaken_for_a_bundled_game() {
    let folder = Folder::new();
    folder.expect_failure("solve nim.game", 2, &["no file `nim.game`", "`nim`"]);
    folder.text("new nim");
    folder.write("nim.game", "include \"nim\"\nparam mine = 1\n");
    folder.write("outer.game", "include \"nim\"\n");
    folder.write("nim", b"\x7fELF\0\0");
    for game in ["nim", "outer"] {
        folder.expect(
            &format!("solve {game} piles=3,3"),
            json!({"params": {"mine": 1}, "outcome": "loss"}),
        );
    }
}

#[test]
fn no_encoding_is_guessed() {
    let folder = Folder::with_rules("state name = '黑'\njudge: print(read(), word())\n");
    let gbk = |text| encoding_rs::GBK.encode(text).0.into_owned();
    let unmarked = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for (bytes, label, text) in [
        (gbk("黑黑白"), "gbk", "黑黑白"),
        (b"Forl\xec".into(), "windows-1252", "Forlì"),
        (unmarked("ab"), "utf-16le", "ab"),
    ] {
        folder.write("name.txt", &bytes);
        folder.expect_failure("solve my.game name=@name.txt", 2, &["name.txt", "--encoding"]);
        let wanted = json!({"position": {"name": text}});
        folder.expect(&format!("solve my.game name=@name.txt --encoding {label}"), wanted);
        let input = [if text == "ab" { unmarked("12 ") } else { "12 ".into() }, bytes].concat();
        let refused = folder.run_with_input("judge my.game", &input);
        assert!(refused.code == Some(2) && refused.stderr.contains("<input>:1"), "{refused:?}");
        let ran = folder.run_with_input(&format!("judge my.game --encoding {label}"), &input);
        assert_eq!(ran.stdout, format!("12 {text}\n"));
    }
    let refused = folder.run_with_input("solve my.game --batch -", b"name=Forl\xec\n");
    assert!(refused.code == Some(2) && refused.stdout.contains("--encoding"), "{refused:?}");
    folder.expect_failure("solve my.game --encoding klingon", 2, &["not an encoding"]);

    folder.write("my.game", gbk("'取石子'\nstate row = [1] # 石子\n"));
    folder.write("row.txt", gbk("# 石子\n4 5\n"));
    folder.expect("solve my.game row=@row.txt", json!({"position": {"row": [4, 5]}}));
    folder.write("g.edges", gbk("# 石子\na b\nb c\n"));
    folder.expect("solve g.edges", json!({"outcome": "loss"}));
    folder.write("my.game", gbk("# 石子\nstate name = '黑'\n"));
    folder.expect_failure("solve my.game", 2, &["my.game:2", "--encoding"]);
    folder.expect("solve my.game --encoding gbk", json!({"position": {"name": "黑"}}));
}

#[test]
fn a_drawing_never_replaces_its_game() {
    let folder = Folder::new();
    folder.write("g.dot", "digraph { a -> b }");
    folder.expect_failure("graph g.dot -o ./g.dot", 2, &["would be lost"]);
}

#[test]
fn lists_as_json() {
    let folder = Folder::with_rules("state grid = [[0]]\nstate n = 0\n");
    folder.write("grid.json", "[[1, -2.0],\n []]\n");
    folder.expect("solve my.game grid=@grid.json", json!({"position": {"grid": [[1, -2], []]}}));
    folder.write("n.json", "[4, 5, 6]");
    folder.expect("tabulate my.game n=@n.json --count", json!({"count": 3}));
    for (text, phrase) in [("[1, 2.5]", "`2.5` is not an integer"), ("[1,\n2", "line 2")] {
        folder.write("n.json", text);
        folder.expect_failure("tabulate my.game n=@n.json", 2, &["n.json", phrase]);
    }
}

#[test]
fn digits_that_could_be_one_number_or_several() {
    let folder = Folder::new();
    for command in ["nim piles=1,000,000", "tictactoe board=000010000", "connect4 --after 0002"] {
        folder.expect_failure(&format!("solve {command}"), 2, &["000", "or several"]);
    }
    folder.expect("solve nim piles=1,100,0", json!({"outcome": "win"}));
}

#[test]
fn names_keep_their_letters() {
    let folder = Folder::new();
    let gbk = encoding_rs::GBK.encode("from,to\n北京市中心,上海火车站\n").0;
    folder.write("g.csv", gbk);
    folder.expect("solve g.csv --encoding gbk", json!({"best_move": "to(上海火车站)"}));
    folder.write("g.csv", "from,to\nBern,Zu\u{308}rich\nZürich,Chur\n");
    for zurich in ["Zürich", "Zu\u{308}rich"] {
        for start in [format!("node={zurich}"), format!("--after {zurich}")] {
            folder.expect(&format!("solve g.csv {start}"), json!({"best_move": "to(Chur)"}));
        }
    }
    folder.write("g.csv", b"\xef\xbb\xbffrom,to\na\xe9,a\xe8\n");
    folder.expect_failure("solve g.csv", 2, &["g.csv:2", "--encoding"]);
}

#[test]
fn a_flag_says_what_a_file_holds() {
    let folder = Folder::new();
    folder.write("g.txt", "0 1\n1 2\n");
    folder.expect_failure("solve g.txt", 2, &["--format edges"]);
    folder.expect("solve g.txt --format edges", json!({"outcome": "loss"}));
    folder.expect("solve g.txt --format edges --undirected", json!({"outcome": "draw"}));
    folder.expect_failure("solve nim --undirected", 2, &["not a graph file"]);
}
