//! Search that uses regions and claimed bounds, against retrograde analysis.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Folder;

/// These keys of each answer to a batch.
fn answers(folder: &Folder, command: &str, keys: &[&str]) -> Vec<Vec<Value>> {
    let printed = folder.text(&format!("solve {command} --batch lines --json"));
    let rows = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.map(|row| keys.iter().map(|key| row[key].clone()).collect()).collect()
}

/// Each player places one or two random shapes on a 3×5 board. A shape with a gap joins regions.
fn placement(random: &mut Rng, is_partisan: bool) -> (String, bool) {
    const SHAPES: [&str; 6] = [
        "(0, 0), (0, 1)",
        "(0, 0), (1, 0)",
        "(0, 0), (0, 1), (1, 0)",
        "(0, 0), (0, 1), (0, 2)",
        "(0, 1), (1, 0), (1, 1)",
        "(0, 0), (0, 2)",
    ];
    let mut rules = String::from("state board: 0..1 = [[0] * 5] * 3\nregions board: wall = 1\n");
    let mut rejoins = false;
    for rule in 0..random.usize(2..4) {
        let shape = random.usize(..SHAPES.len());
        rejoins |= shape == SHAPES.len() - 1;
        let owner = if is_partisan { format!(" if player == {}", rule % 2) } else { String::new() };
        rules += &format!(
            "move put{rule}(r in 0..2, c in 0..4){owner}:\n    for dr, dc in [{}]:\n        \
             if r + dr > 2 or c + dc > 4 or board[r + dr][c + dc]: skip\n        \
             board[r + dr][c + dc] = 1\n",
            SHAPES[shape]
        );
    }
    (rules, rejoins)
}

#[test]
fn a_search_of_regions_agrees_with_retrograde_analysis() {
    let (random, mut searched) = (&mut Rng::with_seed(1), 0);
    for round in 0..24 {
        let is_partisan = round % 2 == 1;
        let (rules, rejoins) = placement(random, is_partisan);
        let folder = Folder::with_rules(&rules);
        let mut lines = String::new();
        for _ in 0..30 {
            let board = [(); 3].map(|()| [(); 5].map(|()| u8::from(random.u8(..6) == 0)));
            let flag = if is_partisan {
                format!("player={}", random.u8(..2))
            } else {
                ["", "--grundy"][random.usize(..2)].into()
            };
            lines += &format!("'board={board:?}' {flag}\n");
        }
        folder.write("lines", lines);
        if rejoins {
            folder.expect_failure("solve my.game --method regions", 2, &["cannot be cut"]);
            continue;
        }
        let [cut, plain] = ["regions", "retrograde"].map(|method| {
            answers(&folder, &format!("my.game --method {method}"), &["outcome", "grundy"])
        });
        assert_eq!(cut, plain, "{rules}");
        searched += 1;
    }
    assert!((10..24).contains(&searched), "{searched}");
}

#[test]
fn sums_of_hot_and_all_small_regions_have_the_plain_outcome() {
    let (folder, random) = (Folder::new(), &mut Rng::with_seed(2));
    let mut row =
        || (0..7).map(|_| ['x', 'o', 'x', 'o', '.'][random.usize(..5)]).collect::<String>();
    let lines = (0..60).map(|at| format!("'board={}|{}' player={}\n", row(), row(), at % 2));
    folder.write("lines", lines.collect::<String>());
    let [cut, plain] = ["regions", "memo"]
        .map(|method| answers(&folder, &format!("clobber --method {method}"), &["outcome"]));
    assert_eq!(cut, plain);
}

/// Cram's are from Lemoine and Viennot, and Domineering's from Lachmann, Moore and Rapaport.
#[test]
fn published_boards_fall_to_their_regions() {
    let folder = Folder::new();
    for (board, grundy) in [("rows=3 cols=9", 1), ("rows=4 cols=7", 3), ("rows=5 cols=5", 0)] {
        folder.expect(&format!("solve cram {board} --grundy --engine"), json!({"grundy": grundy}));
    }
    folder.expect("solve domineering rows=2 cols=27 --proved", json!({"outcome": "win"}));
}

const EIGHT: &str = "players 1\nstate tiles: 0..8 = list(range(9))\nwin if tiles == list(range(9))\n\
    move slide(d in [-1, 1, -3, 3]):\n    gap = tiles.index(0)\n    to = gap + d\n    \
    if not 0 <= to < 9 or (abs(d) == 1 and to // 3 != gap // 3): skip\n    \
    tiles[gap], tiles[to] = tiles[to], 0\nassume theory taxicab:\n    \
    claim distance >= sum(abs(i // 3 - t // 3) + abs(i % 3 - t % 3) for i, t in enumerate(tiles) if t)\n";

#[test]
fn a_bound_leads_to_the_shortest_solution() {
    // One of the two hardest positions (Reinefeld).
    let question = "solve my.game tiles=8,0,6,5,4,7,2,3,1 --distance --method a-star";
    Folder::with_rules(EIGHT).expect(question, json!({"distance": 31, "assumed": ["taxicab"]}));
}

#[test]
fn bounds_on_random_graphs_change_no_cost_and_false_ones_are_dropped() {
    let random = &mut Rng::with_seed(3);
    for round in 0..12 {
        let edges = [(); 30].map(|()| [(); 3].map(|()| (random.usize(..30), random.u8(..9))));
        let rules = format!(
            "players 1\nconst NEXT = {edges:?}\nstate at = 1\nend if at == 0\n\
             move go(i in 0..2): cost NEXT[at][i][1]; at = NEXT[at][i][0]\n"
        );
        let folder = Folder::with_rules(&rules);
        folder.write("lines", (0..30).map(|at| format!("at={at}\n")).collect::<String>());
        let plain = answers(&folder, "my.game --method retrograde", &["cost", "distance"]);
        // True bounds, which need not be consistent.
        let mut bounds: Vec<_> =
            plain.iter().map(|row| random.i64(0..=row[0].as_i64().unwrap_or(50))).collect();
        let is_false = round % 3 == 0;
        bounds[0] = i64::from(is_false);
        let theory =
            format!("assume theory near:\n    check at in 0..29\n    claim cost >= {bounds:?}[at]");
        folder.write("my.game", rules + &theory);
        if is_false {
            folder.expect_failure("solve my.game --method a-star", 2, &["`near` is not used"]);
        } else {
            assert_eq!(answers(&folder, "my.game --method a-star", &["cost", "distance"]), plain);
        }
    }
}

#[test]
fn claims_settle_the_inner_positions_of_a_long_search() {
    let folder = Folder::new();
    // Irving, Donkers and Uiterwijk.
    folder.expect("solve kalah pits=4 seeds=5", json!({"score": 2, "assumed": ["seeds_left"]}));
    folder.write("my.game", folder.text("games kalah").replace("<= left", "<= left // 2"));
    let ran = folder.run("solve my.game pits=4 seeds=5");
    assert!(ran.stdout.contains("score 2") && ran.stderr.contains("is not used"), "{ran:?}");
}

#[test]
fn endless_play_scores_nothing_where_no_cycle_gains() {
    let rules = |prize| {
        format!(
            "state over = False\nend if over\nmove wait: pass\nmove stop: over = True; gain {prize}"
        )
    };
    Folder::with_rules(&rules(3)).expect("solve my.game", json!({"score": 3, "best_move": "stop"}));
    Folder::with_rules(&rules(-3))
        .expect("solve my.game", json!({"score": 0, "best_move": "wait"}));
}
