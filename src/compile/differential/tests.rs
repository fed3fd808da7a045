use super::{Coverage, Generator};
use crate::compile::judge::run_natively;
use crate::game::{Budget, Result};
use crate::lang::{
    Attribute, Contest, Machine, Oracle, Setting, Setup, Value, generated, load_text,
};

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
    assert!(coverage.native * 2 > coverage.possible, "{coverage:?}");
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

/// Answers with the first setting.
struct Echo;

impl Oracle for Echo {
    fn attribute(&mut self, given: &[(Setting, Value)], _: usize, _: Attribute) -> Result<Value> {
        Ok(given[0].1.clone())
    }
}

/// A judge that bails is run again by the interpreter, and must read and print nothing twice.
#[test]
fn a_native_judge_equals_the_interpreter() {
    let starts = generated::VARIABLES.map(|(name, value)| format!(" {name} = {value}\n")).concat();
    let (budget, mut finished) = (Budget::default(), 0);
    for seed in 0..60 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let round = generated::statements(2, rng).replace("\n ", "\n  ");
        let rules = format!(
            "state p = 0\n{}judge:\n{starts} while not eof():\n  n, s = read(), word()\n  \
             print(n, solve(p=n + 1).win)\n {round}  \
             print(n, s, *xs, *ws, *a, *d, *d.values(), *g, o or 0, *t, read() - read())\n",
            generated::FUNCTIONS
        );
        let setup = Setup::new(load_text(&rules).unwrap().into(), &[], &budget).unwrap();
        let mut judged = |is_native: bool| {
            let input =
                ["1 ab 5 3 4 b 0 1 2 a,c 7 7", "1 ab 5 3 2 b 9 x"][usize::from(seed % 4 == 0)];
            let (mut input, mut output, mut oracle) = (input.as_bytes(), Vec::new(), Echo);
            let mut contest = Contest::new(&mut input, None, &mut output, &mut oracle, &budget);
            let mut result = Ok(());
            if is_native && run_natively(&setup, &mut contest, &budget).unwrap() {
                finished += 1;
            } else {
                contest.rewind(true);
                result = Machine::new(setup.clone(), budget.clone()).judge(&mut contest);
            }
            contest.flush().unwrap();
            (result.map_err(|error| error.report(false)), String::from_utf8(output).unwrap())
        };
        assert_eq!(judged(true), judged(false), "seed {seed}\n{rules}");
    }
    assert!((15..55).contains(&finished), "{finished} of 60 did not bail");
}
