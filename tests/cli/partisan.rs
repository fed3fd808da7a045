//! Canonical forms of rule files.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Folder;

const STALK: &str = "state stalk = 'lrl'
move cut(i in range(len(stalk))) if stalk[i] in ['e', 'lr'[player]]: stalk = stalk[:i]\n";

/// The figures are from the test suites of CGSuite (Aaron Siegel) and cgt-tools (Tomasz Maciosowski).
#[test]
fn published_values() {
    let folder = Folder::with_rules(STALK);
    let frogs = "+-{{2|*},{5/2||2|{0||||{0||v<2>|-1},{0||||0||Miny(1/32)|-2|||-1/2*}|||v<2>|-1/2||-1*}|||0}}";
    for (game, value) in [
        ("domineering rows=3 cols=3", "+-1"),
        ("domineering rows=3 cols=3 board=[[0,0,1],[0,0,1],[0,0,0]]", "{1/2|-2}"),
        ("domineering rows=2 cols=4 board=[[0,1,0,1],[0,1,0,0]]", "1*"),
        ("domineering rows=4 cols=4", "+-{0,{{2|0},2Tiny(2)|{2|0},Miny(2)}}"),
        ("cram rows=2 cols=9 board=[[0]*9,[1,1,0,1,1,1,1,1,1]]", "*4"),
        ("toads-and-frogs row=TFT.TFF", "^"),
        ("toads-and-frogs row=T.TFTFF", "{0|^}"),
        ("toads-and-frogs row=TTTTT..FFFFF", frogs),
        ("amazons board=x...|o...", "+-{3,{4|0,{1|0,*}},{4|{0,{1/2|0}|v},+-1,+-{1,{2|0}}}}"),
        ("clobber board=xox|ox.", "{^^*|*,v}"),
        ("col n=10 vertices=L.L.R.L.L.", "7/8"),
        ("snort n=5 vertices=L...L", "{4|0,+-1}"),
        ("snort n=5 edges=[(0,1),(1,2),(2,3),(2,4)]", "+-{3|2}"),
        (r#"hackenbush 'edges=[(0,1,"L"),(1,2,"L"),(1,3,"R"),(3,4,"L")]'"#, "3/2"),
        ("my.game stalk=lrlrrllr", "77/128"),
        ("my.game stalk=lrlerrr", "3/4v[3]*"),
    ] {
        let found = folder.json(&format!("solve {game} --value"))["value"].clone();
        let comparison = format!("value '{} == {value}'", found.as_str().unwrap());
        folder.expect(&comparison, json!({"holds": true}));
    }
}

fn rows(folder: &Folder, question: &str) -> Vec<Value> {
    folder.json(&format!("tabulate {question}"))["rows"].as_array().unwrap().clone()
}

fn column(rows: &[Value], key: &str) -> Vec<Value> {
    rows.iter().map(|row| row[key].clone()).collect()
}

/// One heap, from which each player has takes of their own, and may split what is left.
fn heap_game(random: &mut Rng, is_impartial: bool) -> [String; 2] {
    let mut takes = || random.choose_multiple(1..6, 2);
    let (own, other) = (takes(), takes());
    let takes = [&own, if is_impartial { &own } else { &other }];
    let splits = ["0..0", "0..(heap - t) // 2", "0..min(1, heap - t)"][random.usize(..3)];
    let header = format!("t in {takes:?}[player], cut in ({splits} if t <= heap else []))");
    [
        format!(
            "state heap = 0\nmove take({header}:\n    part heap = cut\n    part heap = heap - t - cut\n"
        ),
        format!(
            "param n = 0\nstate heaps: sorted = [n]\nmove take(heap in unique(heaps), {header}:\n    \
             heaps.remove(heap)\n    heaps += [it for it in [cut, heap - t - cut] if it]\n"
        ),
    ]
}

#[test]
fn parts_add_up_to_the_whole_and_classes_agree_with_the_outcome_solver() {
    for seed in 0..12 {
        let [parts, whole] = heap_game(&mut Rng::with_seed(seed), seed % 4 == 0);
        let folder = Folder::with_rules(&parts);
        folder.write("whole.game", &whole);
        let by_parts = rows(&folder, "my.game heap=0..22 player=0,1 --value");
        let as_one = rows(&folder, "whole.game n=0..22 player=0,1 --value");
        assert_eq!(column(&by_parts, "value"), column(&as_one, "value"), "{parts}");
        let outcomes = column(&rows(&folder, "whole.game n=0..22 player=0,1"), "outcome");
        assert_eq!(column(&rows(&folder, "my.game heap=0..22 player=0,1"), "outcome"), outcomes);
        for (row, wins) in by_parts.iter().step_by(2).zip(outcomes.chunks(2)) {
            let class = ["P", "R", "L", "N"]
                [2 * usize::from(wins[0] == "win") + usize::from(wins[1] == "win")];
            assert_eq!(row["class"], class, "{parts}");
        }
        // The last mover of a line of best play is the winner.
        let sum = folder.json("solve my.game --sum heap=9,14,6 --line");
        assert_eq!(
            sum["line"].as_array().unwrap().len() % 2 == 1,
            sum["outcome"] == "win",
            "{parts}"
        );
        folder.expect("solve whole.game heaps=9,14,6", json!({"outcome": sum["outcome"]}));
        if seed % 4 == 0 {
            folder.write("alike.game", parts.replace("[player]", "[0]"));
            let nimbers = rows(&folder, "alike.game heap=0..22 --grundy").into_iter().map(|row| {
                match row["grundy"].as_u64() {
                    Some(0) => "0".to_owned(),
                    Some(1) => "*".to_owned(),
                    _ => format!("*{}", row["grundy"]),
                }
            });
            assert!(
                nimbers.eq(column(&by_parts, "value")
                    .into_iter()
                    .step_by(2)
                    .map(|it| it.as_str().unwrap().to_owned()))
            );
        }
    }
}

#[test]
fn regions_change_no_value() {
    let (folder, random) = (Folder::new(), &mut Rng::with_seed(1));
    for (game, cells) in
        [("domineering", "0001"), ("cram", "001"), ("clobber", "xo."), ("amazons", "xo...###")]
    {
        let rules = folder.text(&format!("games {game}"));
        folder.write("plain.game", rules.replace("\nregions ", "\n# "));
        let is_text = !cells.starts_with('0');
        let mut row = || {
            let cells =
                (0..4).map(|_| &cells[random.usize(..cells.len())..][..1]).collect::<Vec<_>>();
            if is_text { format!("{:?}", cells.concat()) } else { format!("[{}]", cells.join(",")) }
        };
        let boards = [(); 12].map(|()| format!("[{},{},{}]", row(), row(), row())).join(",");
        let settings =
            format!("{} 'board=[{boards}]' --value", if is_text { "" } else { "rows=3 cols=4" });
        let [cut, whole] = [game, "plain.game --no-symmetry"]
            .map(|game| column(&rows(&folder, &format!("{game} {settings}")), "value"));
        assert_eq!((cut.len(), &cut), (12, &whole), "{game}");
    }
}

#[test]
fn false_regions_are_not_used() {
    let folder = Folder::new();
    let amazons = folder.text("games amazons").replace(", diagonal = True", "");
    let sloping = folder
        .text("games domineering")
        .replace("if board[r][c] or", "if r == c == 1 or board[r][c] or");
    for rules in [amazons, sloping.replace("\nsymmetry", "\n# ")] {
        let rules = rules.replace("= 5", "= 3");
        folder
            .write("my.game", rules.replace("\nassume regions", "\n#").replace("\nregions", "\n#"));
        let value = folder.json("solve my.game --value")["value"].to_string();
        folder.write("my.game", rules);
        for (flag, words) in
            [("--assume", "not the sum of its regions"), ("--proved", "not be proved")]
        {
            let ran = folder.run(&format!("solve my.game --value --json {flag}"));
            let is_right = ran.stdout.contains(&value) && !ran.stdout.contains("assumed");
            assert!(is_right && ran.stderr.contains(words), "{value} {ran:?}");
        }
    }
    for (declaration, cause) in [
        ("regions n: wall = 1", "a board is"),
        ("regions rows: wall = 1", "not a field"),
        ("regions row: diagonal = 1", "needs a `wall`"),
        ("regions row: wal = 1", "did you mean `wall`"),
    ] {
        folder.write(
            "my.game",
            format!("state n = 1\nstate row = [0]\nmove m if n: n = 0\n{declaration}"),
        );
        folder.expect_failure("solve my.game", 2, &[cause]);
    }
}

#[test]
fn a_long_sum_of_numbers() {
    let judge = "judge:\n    sum = solve_sum(stalk=['lr', 'r', 'lrr', 'll'] * 2000)\n    print(sum.value, sum.win, sum.move)";
    let folder = Folder::with_rules(&format!("{STALK}{judge}"));
    assert_eq!(folder.text("judge my.game"), "3500 1 [0, 0]\n");
    folder.expect(
        "solve my.game --sum stalk=lr,lr,r --value",
        json!({"value": "0", "outcome": "loss"}),
    );
    folder.expect(
        "solve my.game --sum stalk=lr,e --after '1:cut(0)' --value",
        json!({"value": "1/2", "outcome": "loss"}),
    );
    folder.expect_failure("solve my.game --sum stalk=lr,e --distance", 2, &["no distance"]);
    folder.expect("solve my.game stalk=lr --plus stalk=r --value", json!({"value": "-1/2"}));
    folder.expect("solve my.game stalk=lr --plus stalk=r", json!({"outcome": "loss"}));
}

#[test]
fn games_without_a_value_are_refused() {
    let folder = Folder::with_rules("state n = 2\nmove m if n > player: n -= 1; again");
    folder.write("loop.game", "state n = 0\nmove m if player: n = 1 - n");
    for (game, why) in [
        ("tictactoe", "draw"),
        ("kalah", "score"),
        ("bridge", "one player"),
        ("nim --misere", "--misere"),
        ("my.game", "extra turn"),
        ("loop.game", "cycle"),
    ] {
        folder.expect_failure(&format!("solve {game} --value"), 2, &["no canonical form", why]);
    }
}

#[test]
fn values_are_saved_and_verified() {
    let [parts, _] = heap_game(&mut Rng::with_seed(1), false);
    let folder = Folder::with_rules(&parts);
    for (game, later) in [
        ("domineering rows=3 cols=4", "--after 'place(0, 1)'"),
        ("my.game heap=20", "--plus heap=7"),
    ] {
        folder.text(&format!("solve {game} --value --save t.table"));
        folder.expect("info t.table", json!({"format": 3, "values": ["outcome", "value"]}));
        folder.text("verify t.table");
        let [mut saved, solved] = ["t.table", game]
            .map(|game| folder.json(&format!("solve {game} {later} --value --moves")));
        assert_eq!(std::mem::replace(&mut saved["source"], "engine".into()), "table");
        assert_eq!(saved, solved);
    }
}

#[test]
fn a_table_of_format_2_opens() {
    let folder = Folder::new();
    folder.write("t.table", include_bytes!("../tables/format-2/values.table"));
    folder.text("verify t.table");
    folder.expect("solve t.table --value", json!({"value": "-3/2", "source": "table"}));
}

#[test]
fn a_file_comes_before_a_newly_bundled_game() {
    let folder = Folder::new();
    folder.write("clobber.game", STALK);
    folder.expect("solve clobber --value", json!({"value": "3/4"}));
}

#[test]
fn expressions_and_thermographs() {
    let folder = Folder::new();
    folder.expect(
        "value '-1 + {4||3*|2*}'",
        json!({"value": "{3||2*|1*}", "cgscript": "{3||2+*|1+*}", "mean": "9/4"}),
    );
    let ran = folder.run_with_input("value - --json", "\u{feff}↑ + ↑ +\r\n ∗\r\n");
    assert!(ran.stdout.starts_with(r#"{"value":"^^*","class":"L""#), "{ran:?}");
    folder.expect_failure("value '{1|2,}'", 2, &["expected a value", "^"]);
    folder.text("plot domineering rows=3 cols=4 --thermograph -o t.svg");
    let picture = std::fs::read_to_string(folder.path().join("t.svg")).unwrap();
    assert!(picture.contains("Temperature") && picture.contains("mast"));
}
