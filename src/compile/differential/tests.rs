use super::{Coverage, Generator};
use crate::game::Budget;
use crate::lang::{generated, load_text};

fn compare(rules: &str, positions: usize, coverage: &mut Coverage) {
    let program = load_text(rules).unwrap_or_else(|error| panic!("{error}\n{rules}"));
    super::compare(program, positions, &Budget::default(), coverage).unwrap();
}

/// `MEXER_SEEDS=5000..9000` runs other seeds.
#[test]
fn native_code_equals_the_interpreter_on_random_rules() {
    let seeds = std::env::var("MEXER_SEEDS").unwrap_or("0..250".into());
    let (first, last) = seeds.split_once("..").unwrap();
    let mut coverage = Coverage::default();
    for seed in first.parse::<u64>().unwrap()..last.parse().unwrap() {
        compare(&format!("# seed {seed}\n{}", Generator::rules(seed)), 12, &mut coverage);
    }
    assert!(
        coverage.native * 10 > coverage.possible * 8,
        "too much was left to the interpreter: {coverage:?}"
    );
}

#[test]
fn native_code_equals_the_interpreter_on_text_sets_and_dicts() {
    let seeds = std::env::var("MEXER_SEEDS").unwrap_or("0..120".into());
    let (first, last) = seeds.split_once("..").unwrap();
    let fields = generated::VARIABLES.map(|(name, value)| format!("state {name} = {value}\n"));
    let mut coverage = Coverage::default();
    for seed in first.parse::<u64>().unwrap()..last.parse().unwrap() {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let moves = [
            "move one",
            "move two(letter in s) if letter in d or o is None",
            "move three((word, number) in d.items()) if g.get(number) or word",
        ];
        let moves = moves.map(|header| format!("{header}:\n{}", generated::statements(2, rng)));
        let rules = [generated::FUNCTIONS, &fields.concat(), &moves.concat()].concat();
        compare(&format!("# seed {seed}\n{rules}"), 12, &mut coverage);
    }
    assert!(coverage.native * 3 > coverage.possible, "{coverage:?}");
}

#[test]
fn a_join_reads_no_list_that_may_be_unassigned() {
    let mut coverage = Coverage::default();
    compare(include_str!("../../../tests/seeds/native/maybe-unset-rows"), 12, &mut coverage);
    assert!(coverage.native > 0);
}

#[test]
fn a_guard_leaves_no_variable_of_a_comprehension_half_bound() {
    let rules = "state row = [1, 2, 3]\n\
                 move drop(i in 0..len(row) - 1) if all(p[0] < 3 for p in combinations(row, 2)):\n    \
                 row.pop(i)\n";
    let mut coverage = Coverage::default();
    compare(rules, 12, &mut coverage);
    assert!(coverage.native > 0);
}

#[test]
fn real_games_never_need_the_interpreter() {
    for folder in ["games", "tests/games"] {
        for file in std::fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            let (path, mut coverage) = (file.unwrap().path(), Coverage::default());
            let rules = std::fs::read_to_string(&path).unwrap();
            if !rules.contains("\ninclude ") {
                compare(&rules, 40, &mut coverage);
                assert!(
                    coverage.native == coverage.possible && coverage.native > 0,
                    "{path:?}: {coverage:?}"
                );
            }
        }
    }
}
