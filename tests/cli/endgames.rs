//! Direct indexing and deepening against plain retrograde analysis, and sweeps as sets of starts.

use fastrand::Rng;
use serde_json::json;

use crate::support::Folder;

/// Two hunters and their prey on a board of five by five, spelt in one of three ways.
fn hunt(random: &mut Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let steps =
        ["max(abs(x), abs(y)) == 1", "abs(x) + abs(y) == 1", "abs(x * y) == 2", "abs(x * y) == 1"];
    let (fields, [a, b, prey]) = match pick(&["apart", "list", "sorted"]) {
        "apart" => {
            ("state a: 0..24 = 0\nstate b: 0..24 = 7\nstate prey: 0..24 = 19", ["a", "b", "prey"])
        }
        "list" => ("state men: 0..24 = [0, 7, 19]", ["men[0]", "men[1]", "men[2]"]),
        _ => (
            "state men: sorted 0..24 = [0, 7]\nstate prey: 0..24 = 19",
            ["men[0]", "men[1]", "prey"],
        ),
    };
    let (own, other) = (pick(&steps), pick(&steps));
    let other = if fields.contains("sorted") { own } else { other };
    let flight = pick(&steps[..3]);
    let blocking = pick(&[
        "",
        " and (s % 5 + to % 5, s // 5 + to // 5) != (PREY % 5 * 2, PREY // 5 * 2)",
        " and (PREY == 12 or to != 12)",
    ]);
    let effect = pick(&["", "", "\n    if to == 12: again", "\n    if to == 12: PREY = 24 - PREY"]);
    let repeat =
        pick(&["", "move dash(to in RUN[PREY]) if player and to not in guarded(): PREY = to"]);
    let end = pick(&["", "draw if PREY == A or PREY == B", "win if player and PREY == A == B"]);
    let stuck = pick(&["", "draw if stuck and PREY not in guarded()"]);
    let rules = format!(
        "def near(s, is_step): return [t for t in 0..24 if is_step[t % 5 - s % 5 + 4][t // 5 - s // 5 + 4]]
const FIRST = [near(s, [[{own} for y in -4..4] for x in -4..4]) for s in 0..24]
const SECOND = [near(s, [[{other} for y in -4..4] for x in -4..4]) for s in 0..24]
const RUN = [near(s, [[{flight} for y in -4..4] for x in -4..4]) for s in 0..24]
{fields}
def guarded():
    seen = []
    for s in FIRST[A] + SECOND[B]: seen.append(s)
    return seen
{end}
{stuck}
move one(s in [A], to in FIRST[s]) if not player{blocking}:
    A = to{effect}
move two(s in [B], to in SECOND[s]) if not player{blocking}:
    B = to{effect}
move run(to in RUN[PREY]) if player and to not in guarded(): PREY = to
{repeat}
symmetry mirror: A, B, PREY = [s + 4 - 2 * (s % 5) for s in [A, B, PREY]]
symmetry transpose: A, B, PREY = [s % 5 * 5 + s // 5 for s in [A, B, PREY]]
"
    );
    rules.replace("PREY", prey).replace('A', a).replace('B', b)
}

#[test]
fn a_direct_index_gives_the_table_of_plain_retrograde_analysis() {
    let mut indexed = [0; 2];
    for seed in 0..12 {
        let rules = hunt(&mut Rng::with_seed(seed));
        let folder = Folder::with_rules(&rules);
        for (flag, indexed) in ["", "--no-symmetry"].into_iter().zip(&mut indexed) {
            let fast = folder.run(&format!("solve my.game --save a.table --method indexed {flag}"));
            if fast.stderr.contains("cannot serve") {
                continue;
            }
            assert_eq!(fast.code, Some(0), "{}\n{rules}", fast.stderr);
            *indexed += 1;
            folder.text(&format!("solve my.game --save b.table --method retrograde {flag}"));
            let [a, b] = ["a.table", "b.table"].map(|name| std::fs::read(folder.path().join(name)));
            assert!(a.unwrap() == b.unwrap(), "{flag}\n{rules}");
        }
        let [searched, listed] = ["auto", "retrograde"]
            .map(|method| folder.json(&format!("solve my.game --distance --method {method}")));
        assert_eq!(searched, listed, "{rules}");
    }
    assert!(indexed.iter().all(|&count| count >= 8), "{indexed:?}");
}

#[test]
fn distances_beyond_a_byte() {
    let folder = Folder::with_rules(
        "players 1\nstate x: 0..255 = 255\nstate y: 0..255 = 255\nwin if x + y == 0\n\
         move across(d in [-1, 1]) if 0 <= x + d <= 255: x += d\n\
         move along(d in [-1, 1]) if 0 <= y + d <= 255: y += d\n",
    );
    let by_distance: Vec<_> = (0..=510).map(|sum: i64| 256 - (sum - 255).abs()).collect();
    folder.expect(
        "solve my.game --all --distance",
        json!({"distance": 510, "by_distance": by_distance}),
    );
    assert!(folder.run("solve my.game --all --explain").stderr.contains("indexed: spent"));
}

#[test]
fn a_sweep_is_a_set_of_starts() {
    let folder = Folder::with_rules(
        "param k = 2\nstate n = 9\nrequire n % 10 >= 8, 'too low'\nmove take if n % 10 >= k: n -= k",
    );
    folder.expect("solve my.game n=0..29 --all", json!({"positions": 30, "position": {"n": 8}}));
    folder.text("solve my.game n=0..29 --save t.table");
    folder.expect("solve t.table n=28", json!({"outcome": "loss", "source": "table"}));
    folder.text("verify t.table");
    folder.expect_failure("solve my.game n=0..7 --all", 2, &["no start that the rules allow"]);
    folder.expect_failure("solve my.game k=1..2 --all", 2, &["changes a param"]);
    folder.expect_failure("solve my.game n=0..29", 2, &["just one value"]);
}

#[test]
fn starts_that_earlier_ones_reach_are_counted_once() {
    for (field, n, sweep) in [("9", "n", "0..199999"), ("[9]", "n[0]", "lists(0..199999,1)")] {
        let folder = Folder::with_rules(&format!(
            "state n = {field}\nrequire {n} % 4 != 0, 'even'
move up(by in [100000, 100003]) if {n} % 4 == 1 and {n} < 100000: {n} += by"
        ));
        // Three in four are starts, and 25,000 that the `require` refuses are reached.
        folder.expect(&format!("solve my.game 'n={sweep}' --all"), json!({"positions": 175_000}));
    }
}

/// Syzygy's statistics for KRvK: 27 mates up to symmetry, and the longest takes 16 moves.
#[test]
fn every_legal_rook_ending() {
    let folder = Folder::with_rules(
        "include 'rook-mate'
require king != rook != enemy and not touch(king, enemy) and (player or not checked()), 'illegal'
symmetry mirror: king, rook, enemy = [(n - 1 - x, y) for x, y in [king, rook, enemy]]
symmetry transpose: king, rook, enemy = [(y, x) for x, y in [king, rook, enemy]]",
    );
    let sweep = "'king=[(x, y) for x in 0..3 for y in 0..x]' 'rook=product(0..7,0..7)' \
                 'enemy=product(0..7,0..7)' player=0,1";
    let answer = folder.json(&format!("solve my.game n=8 {sweep} --all --distance"));
    let counts = &answer["by_distance"];
    assert_eq!([&answer["longest"], &counts[0], &counts[1], &counts[32]], [32, 27, 189, 390]);
}
