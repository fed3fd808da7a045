//! What every file in `games/` must satisfy.

use fastrand::Rng;
use serde_json::Value;

use crate::support::Folder;

/// The name and the source of each bundled game.
fn bundled() -> Vec<(String, String)> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/games")).unwrap();
    let game = |path: std::path::PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        (name, std::fs::read_to_string(path).unwrap())
    };
    files.map(|file| game(file.unwrap().path())).collect()
}

#[test]
fn every_game_is_bundled_and_documented_and_its_theories_hold() {
    let folder = Folder::new();
    assert_eq!(folder.json("games")["games"].as_array().unwrap().len(), bundled().len());
    for (name, source) in bundled() {
        let entry = &folder.json(&format!("games {name}"))["games"][0];
        assert_eq!(entry["rules"], source);
        assert_ne!(entry["description"], "", "{name} has no description");
        let page = include_str!("../../docs/games.md");
        assert!(page.contains(&format!("| `{name}` |")), "docs/games.md has no row for {name}");
        if source.contains("\ntheory ") {
            for theory in folder.json(&format!("check {name}"))["theories"].as_array().unwrap() {
                let is_all_compared = theory["unreached"].as_array().unwrap().is_empty();
                assert!(theory["holds"] == true && is_all_compared, "{name}: {theory}");
            }
        }
    }
}

/// The source with the last claim of a value in this theory made wrong.
fn spoiled(source: &str, theory: &str) -> String {
    let mut lines: Vec<_> = source.lines().map(String::from).collect();
    let header = lines.iter().position(|line| *line == format!("theory {theory}:")).unwrap();
    let body = lines[header + 1..].iter_mut();
    let body = body.take_while(|line| line.is_empty() || line.starts_with(' '));
    let claims = body.filter(|line| line.contains("claim ") && !line.contains("claim move"));
    let line = claims.last().unwrap();
    let (before, claim) = line.split_once("claim ").unwrap();
    let (kind, value) = claim.split('#').next().unwrap().split_once(" = ").unwrap();
    *line = match kind {
        "win" => format!("{before}claim win = not ({value})"),
        "outcome" => format!("{before}claim outcome = (({value}) + 2) % 3 - 1"),
        _ => format!("{before}claim {kind} = ({value}) + 1"),
    };
    lines.join("\n")
}

#[track_caller]
fn counterexample(rules: &str, theory: &str) -> Value {
    let ran = Folder::with_rules(rules).run(&format!("check my.game --theory {theory} --json"));
    assert_eq!(ran.code, Some(1), "{rules}\n{ran:?}");
    let mut answer: Value = serde_json::from_str(&ran.stdout).unwrap();
    answer["theories"][0]["counterexample"].take()
}

#[test]
fn a_broken_copy_of_each_theory_is_refuted() {
    for (name, source) in bundled() {
        let headers = source.lines().filter_map(|line| line.strip_prefix("theory "));
        for theory in headers.map(|header| header.trim_end_matches(':')) {
            let found = counterexample(&spoiled(&source, theory), theory);
            assert_ne!(found["claimed"], found["actual"], "{name}: {theory}");
        }
    }
}

/// These are right at most positions, so they show that the `check` lines reach far enough.
#[test]
fn likely_slips_are_refuted() {
    let slips = [
        ("bridge", "two_slowest", "min(2 * t[1], t[0] + t[n - 2])", "2 * t[1]"),
        ("cannons", "lead", "row[stop - 2] == foe and row[stop - 1] == me", "False"),
        ("carry-board", "triangle_walk", "choice(who, fewer, more)", "min(fewer, more)"),
        ("distinct-numbers", "holes", "top - second >= 2", "top - second >= 3"),
        ("end-nim", "losing_ends", "same <= x < other", "same < x < other"),
        ("nim", "xor", "if p ^ x < p:", "if p >= x > 0 or p ^ x < p:"),
        ("path-marking", "equal_sides", "(g & ~1)", "g"),
        ("schwenk", "smallest_term", "f(base[j]) < base[-1]", "f(base[j]) <= base[-1]"),
        ("subset-sum", "pairing", "x + surplus) <= high", "x + surplus) < high"),
        ("takeaway", "schwenk", "k * base[j] < base[-1]", "k * base[j] + 1 < base[-1]"),
        ("termites", "fuse_and_sort", "<= stack[-1] >=", "< stack[-1] >"),
        ("triangle-walk", "middle", "min(mine(m), max(by_left, by_right))", "mine(m)"),
        ("wythoff", "golden_ratio", "return pile + n + 1 if", "return pile + n if"),
    ];
    for (name, theory, right, wrong) in slips {
        let source = Folder::new().text(&format!("games {name}"));
        assert!(source.contains(right), "{name} no longer has `{right}`");
        assert!(counterexample(&source.replace(right, wrong), theory).is_object(), "{name}");
    }
}

fn line(numbers: impl IntoIterator<Item = usize>) -> String {
    numbers.into_iter().map(|number| format!("{number} ")).collect()
}

/// One whole input for a game's judge: small enough for the engine, or far too large for it.
fn input(game: &str, random: &mut Rng, is_large: bool) -> String {
    let mut size = |most: usize| if is_large { 20 * most } else { random.usize(1..=most) };
    let (short, long, value) = (size(4), size(9), size(100));
    let mut numbers = |count, most| line((0..count).map(|_| random.usize(1..=most)));
    match game {
        "bridge" => format!("1 {} {}", short + 2, numbers(short + 2, 30)),
        "cannons" => {
            format!("1 {} {}", long + 2, numbers(long + 2, 2).replace('2', "0").replace(' ', ""))
        }
        "carry-board" => format!("1 {}", if is_large { 1 << 40 } else { value }),
        "distinct-numbers" => {
            let mut last = 0;
            let rising = (0..=short).map(|_| {
                last += random.usize(1..=3);
                last - 1
            });
            format!("{} {}", short + 1, line(rising))
        }
        "end-nim" => format!("1 {} {}", short + 2, numbers(short + 2, 5)),
        "nim" => format!("1 {short} {}", numbers(short, 9)),
        "path-marking" => {
            let edges = (2..=long + 1).flat_map(|v| [v, random.usize(1..v)]);
            format!("1 {} {}", long + 1, line(edges))
        }
        "subset-sum" => {
            let (low, row) = (5 * short + long % 5, numbers(2 * short, 12));
            format!("{} {low} {} {row}", 2 * short, low + value % 7)
        }
        "takeaway" => format!("1 {} {}", if is_large { 1 << 26 } else { value + 1 }, numbers(1, 7)),
        "termites" => format!("{} {}0 {}", short + long + 1, numbers(short, 9), numbers(long, 9)),
        _ => panic!("{game} has a judge, so it needs random inputs here"),
    }
}

#[test]
fn every_judge_agrees_with_the_engine() {
    let mut random = Rng::with_seed(1);
    for (name, source) in bundled() {
        let Some((rules, judge)) = source.split_once("\njudge:\n") else { continue };
        let judge: String = judge.lines().map(|line| format!("    {line}\n")).collect();
        let folder = Folder::with_rules(&format!("{rules}\njudge:\n    while not eof():\n{judge}"));
        let small: String = (0..60).map(|_| input(&name, &mut random, false) + "\n").collect();
        let by_engine = folder.run_with_input("judge my.game --engine", &small);
        // The large input uses up the engine's allowance, which leaves the small ones to the theory.
        let all = format!("{}\n{small}", input(&name, &mut random, true));
        // A theorem of mexer's own would come before this theory.
        let flags = if name == "takeaway" { "--theory schwenk --assume" } else { "" };
        let by_theory = folder.run_with_input(&format!("judge my.game --explain {flags}"), &all);
        assert!(
            by_engine.code == Some(0) && by_theory.code == Some(0),
            "{by_engine:?} {by_theory:?}"
        );
        let notes = &by_theory.stderr;
        assert!(
            notes.contains("from theory") && !notes.contains("from the engine"),
            "{name}: {notes}"
        );
        assert_eq!(by_engine.stdout, by_theory.stdout.split_once('\n').unwrap().1, "{name}");
    }
}
