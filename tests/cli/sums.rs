//! Parts, sums, octal games and periods.

use serde_json::{Value, json};

use crate::support::{Folder, test_game};

fn column(answer: &Value, key: &str) -> Vec<Value> {
    answer["rows"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

/// Code, preperiod and period, from Tomek Czajka's octal-games tables, which recheck Winning Ways
/// and Achim Flammenkamp; 0.07 is from CGSuite, and 0.137 from OEIS A002187.
#[test]
fn published_octal_periods() {
    let periods = "
        4.0:1+2 0.1:2+1 0.4:54+34 0.02:1+4 0.11:3+1 0.12:1+4 0.15:1+10 0.17:33+34 0.22:1+3
        0.26:1+4 0.31:3+2 0.32:1+3 0.34:7+8 0.35:1+6 0.44:143+24 0.51:1+1 0.52:4+4 0.53:11+9
        0.54:3+7 0.57:1+4 0.71:3+2 0.72:1+4 0.75:1+2 0.77:71+12 4.3:2+2 0.002:1+6 0.017:15+60
        0.022:1+5 0.044:214+36 0.045:189+32 0.051:48+48 0.055:259+148 0.101:4+1 0.102:1+6
        0.111:4+1 0.112:1+6 0.115:1+14 0.116:139+96 0.121:4+4 0.122:1+5 0.123:5+5 0.124:122+62
        0.131:4+4 0.132:1+5 0.134:60+62 0.141:14+11 0.144:4+10 0.145:3+9 0.147:3+8 0.152:2+48
        0.153:16+14 0.154:4+11 0.157:1+6 0.171:12+11 0.173:21+40 0.176:24+8 0.226:21+5 0.312:5+2
        0.316:4+12 0.331:4+3 0.332:1+4 0.351:1+8 0.353:4+2 0.373:2+28 0.375:37+18 0.512:3+6
        0.524:1+52 0.532:7+5 0.536:1+5 0.772:8+4 4.12:6+7 4.72:1+3 4.005:31+79 4.024:2+60
        4.102:8+10 4.122:6+7 4.304:25+21 4.323:4+4 4.444:143+24 4.722:4+4 4.726:5+16 4.766:19+20
        0.45:498+20 0.156:3479+349 0.356:7315+142 0.644:3256+442 0.165:5181+1550 0.127:46578+4
        0.07:53+34 0.137:52+34";
    let folder = Folder::new();
    for entry in periods.split_whitespace() {
        let [code, preperiod, period] = entry.split([':', '+']).collect::<Vec<_>>()[..] else {
            panic!()
        };
        let [preperiod, period] = [preperiod, period].map(|it| it.parse::<u64>().unwrap());
        let wanted = json!({"period": period, "preperiod": preperiod, "saltus": 0, "proved": true});
        folder.expect(&format!("period octal:{code}"), wanted);
    }
}

#[test]
fn only_a_theorem_proves_a_period() {
    let take =
        |moves: &str| Folder::with_rules(&format!("state n = 9\nmove take({moves}:\n    n -= t\n"));
    let subtraction = take("t in [2, 5, 7]) if t <= n");
    subtraction.expect("period my.game", json!({"period": 22, "preperiod": 0, "proved": true}));
    let nim = take("t in 1..n)");
    nim.expect("period my.game --up-to 300", json!({"period": 1, "saltus": 1, "proved": false}));
    let odd = take("t in range(1, n + 1, 2))");
    odd.expect("period my.game --up-to 300", json!({"period": 2, "saltus": 0, "proved": false}));
    assert_eq!(odd.run("period octal:0.77 --up-to 160").code, Some(1));
    odd.expect("period octal:0.77 --up-to 167", json!({"proved": true, "up_to": 167}));
}

#[test]
fn a_proved_period_answers_a_vast_heap() {
    let folder = Folder::new();
    let best = folder.json("solve octal:0.137 heap=10**18")["best_move"].clone();
    let after = format!("solve octal:0.137 heap=10**18 --after '{}'", best.as_str().unwrap());
    folder.expect(&after, json!({"outcome": "loss", "source": "engine"}));
    folder.expect_failure("solve octal:0.9", 2, &["`9` is not a digit"]);
    folder.expect_failure("solve octal:2.1", 2, &["before the point"]);
}

/// OEIS A036685.
#[test]
fn lost_heaps_of_grundys_game() {
    let lost = Folder::new().text("tabulate grundys-game heap=0..20000 --only loss");
    assert!(lost.starts_with("0, 1, 2, 4, 7, 10, 20, 23, 26, 50, 53, 270,"), "{lost}");
    assert!(
        lost.ends_with("923, 926, 929, 932, 1222\n") && lost.split(',').count() == 42,
        "{lost}"
    );
}

/// Martin Schneider, "Das Spiel Juvavum" (2009), and Nathan Bullock's table of Domineering.
#[test]
fn published_boards() {
    let folder = Folder::new();
    let cram = folder.json("tabulate cram rows=3 cols=3..4 --grundy --engine");
    assert_eq!(column(&cram, "grundy"), [0, 1]);
    let domineering = folder.json("tabulate domineering rows=2..5 cols=rows --engine");
    assert_eq!(column(&domineering, "outcome"), ["win", "win", "win", "loss"]);
}

/// Random octal games, written once with parts and once with all the heaps in one list.
#[test]
fn a_sum_is_worth_what_the_joint_position_is() {
    let joint = "param code = [0]
state heaps: sorted = [1]
move take(at in range(len(heaps)), count in range(len(code)), left in 0..heaps[at] - count):
    parts = [size for size in [left, heaps[at] - count - left] if size]
    if not code[count] >> len(parts) & 1: skip
    heaps = heaps[:at] + parts + heaps[at + 1:]
";
    let (folder, mut random) = (Folder::with_rules(joint), fastrand::Rng::with_seed(3));
    for round in 0..24 {
        let [a, b, c] = [(); 3].map(|()| random.u8(..8));
        let heaps = format!("{},{},{}", random.u8(1..9), random.u8(1..7), random.u8(1..5));
        let flags = ["--grundy", "--misere", "--distance"][round % 3];
        let whole = folder.json(&format!("solve my.game code=0,{a},{b},{c} heaps={heaps} {flags}"));
        let sum = folder.json(&format!("solve octal:0.{a}{b}{c} --sum heap={heaps} {flags}"));
        for key in ["outcome", &flags[2..]] {
            assert_eq!(sum[key], whole[key], "0.{a}{b}{c} at {heaps}");
        }
    }
}

#[test]
fn a_table_of_components_answers_for_their_sums() {
    let folder = Folder::new();
    for game in [test_game("beads"), "kayles pins=30".into()] {
        let positions = &folder.json(&format!("solve {game} --save t.table"))["positions"];
        folder.expect("verify t.table", json!({"verified": positions}));
    }
    let wanted = json!({"grundy": 4 ^ 2, "best_move": "0:bowl(1, 1)", "source": "table"});
    folder.expect("solve t.table --sum pins=5,7", wanted);
    folder.expect_failure("solve kayles --misere --save t.table", 2, &["Grundy values"]);
}

#[test]
fn what_cannot_be_added_says_why() {
    let cutting = test_game("cutting");
    let judged = Folder::new().run_with_input(&format!("judge {cutting}"), "2 2\n4 2\n");
    assert_eq!(judged.stdout, "LOSE\nWIN\n");
    let folder = Folder::with_rules("state n = 300\nmove m:\n    part n = 600 - n\n");
    folder.expect_failure("solve my.game", 2, &["cycle among the parts"]);
    folder.expect_failure("solve tictactoe --plus player=1", 2, &["draw"]);
    folder.expect_failure("period wythoff", 2, &["one heap"]);
}
