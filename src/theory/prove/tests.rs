//! Under small bounds, a proof must say what comparing every position says. Without bounds, it must
//! find any exception, however far off.

use std::sync::Arc;

use fastrand::Rng;

use super::{Proof, Status, prove};
use crate::compile::Variant;
use crate::engine::{MoveGenerator, RuleMoves, Values};
use crate::game::{Budget, Goal};
use crate::lang::{Given, Machine, Position, Setup, Value, load_text};
use crate::schedule::Method;
use crate::theory::{Play, check_theory};

const TOP: i64 = 6;

fn expression(random: &mut Rng, depth: usize, has_digits: bool) -> String {
    let leaves = ["a", "b", "a", "b", "1", "2", "3", "-2"];
    let forms = [
        "(# + #)",
        "(# - #)",
        "(# * 3)",
        "(# // 2)",
        "(# // -3)",
        "(# % 3)",
        "(# % -2)",
        "(# & #)",
        "(# | #)",
        "(# ^ #)",
        "(~#)",
        "(-#)",
        "(# >> 1)",
        "(# << 2)",
        "min(#, #)",
        "max(#, #)",
        "abs(#)",
        "(# < #)",
        "(# == #)",
        "(# <= # < #)",
        "(# if # else #)",
        "(# and #)",
        "(# or #)",
        "(not #)",
        "(# in [1, #])",
        "[#, #, 4][# % 3]",
        "sum([#, #])",
        "xor([#, #])",
        "(# in 1..#)",
        "popcount(abs(#))",
        "bit_length(abs(#))",
        "any(x > # for x in [a, b])",
        "sorted([#, #])[0]",
        "sum(x for x in [a, b, 2] if x != #)",
        "(# * #)",
        "twist(#)",
        "mex([#, #, 0])",
        "divmod(#, 3)[1]",
    ];
    let of_digits = [
        "lowest_term(abs(#), S)",
        "(sum(digits(abs(#), S)) % 3)",
        "(sum(digits(abs(#), S)) < 2)",
        "digits(abs(#) + 1, S)[-1]",
        "digits(abs(#) + 5, S)[-2]",
        "from_digits(digits(abs(#), S) + [0], S)",
        "from_digits(digits(abs(#), S)[:-1], S)",
        "from_digits([#, 0, #], S)",
        "automaton([(2, {0: 1, 1: 0}), (-1, {0: 0, 2: 1})], S, abs(#))",
        "automaton([(1, {(0, 0): 1, (1, 0): 0, (1, 1): 1}), (3, {(0, 0): 0, (0, 1): 1})], S, a, abs(#))",
    ];
    let forms = if has_digits && random.bool() { &of_digits[..] } else { &forms[..] };
    let options = if depth == 0 { &leaves[..] } else { forms };
    let pieces = options[random.usize(..options.len())].split('#');
    let filled = pieces
        .map(String::from)
        .reduce(|all, piece| all + &expression(random, depth - 1, has_digits) + &piece);
    filled.unwrap_or_default()
}

fn game(random: &mut Rng, has_digits: bool) -> String {
    let moves = [
        "(t in 1..a) if #: a -= t",
        "(t in 1..min(a, b)):\n    if #: skip\n    a, b = a - t, b - t",
        "(t in [1, 3]) if t <= b:\n    b -= t\n    if #: again",
        " if b:\n    b -= 1\n    a = # % 7",
        "(t in range(b)):\n    for _ in 1..2:\n        if t and #: t -= 1\n    b = t",
        " if #: a, b = b, a",
    ];
    let ends = ["", "", "win if # == 2\n", "draw if # == 3\n", "win if stuck\n"];
    let mut text = format!(
        "state a: 0..{TOP} = 0\nstate b: 0..{TOP} = 0\ndef twist(n):\n    if n > 2: return n - 5\n    return 1 - n\n{}",
        ends[random.usize(..ends.len())]
    );
    (0..random.usize(1..4))
        .for_each(|n| text += &format!("move m{n}{}\n", moves[random.usize(..moves.len())]));
    let pieces = text.split('#').map(String::from);
    pieces
        .reduce(|all, piece| all + &expression(random, 2, has_digits) + &piece)
        .unwrap_or_default()
}

fn variant(text: &str, budget: &Budget) -> Variant {
    let program = load_text(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    Variant::new(Setup::new(Arc::new(program), &[], budget).unwrap(), false, true).unwrap()
}

#[test]
fn proofs_on_diagrams_agree_with_exhaustive_checks() {
    let [proved, refuted] = compare_with_checks(9, None);
    assert!(proved > 30 && refuted > 30, "{proved} {refuted}");
}

#[test]
fn proofs_on_automata_agree_with_exhaustive_checks() {
    let systems = [(1, "2"), (2, "'fibonacci'"), (3, "'ostrowski(1, 2)'")];
    let counts = systems.map(|(seed, system)| compare_with_checks(seed, Some(system)));
    let total = |verdict: usize| counts.iter().map(|count| count[verdict]).sum::<usize>();
    assert!(!counts.as_flattened().contains(&0) && total(0) >= 10 && total(1) >= 15, "{counts:?}");
}

/// Gives how many theories were proved, and how many refuted. Naming a system calls for automata.
fn compare_with_checks(seed: u64, system: Option<&str>) -> [usize; 2] {
    let (mut random, budget, mut counts) = (Rng::with_seed(seed), Budget::default(), [0; 2]);
    let at = |a, b| Position::new(vec![Value::Int(a), Value::Int(b)], Default::default());
    let preamble = system.map(|it| format!("const S = {it}\n")).unwrap_or_default();
    let naming = if system.is_some() { "    _ = lowest_term(a, S)\n" } else { "" };
    for round in 0..if system.is_some() { 30 } else { 120 } {
        let rules = preamble.clone() + &game(&mut random, system.is_some());
        let mut engine = RuleMoves::new(variant(&rules, &budget), budget.clone())
            .engine(Method::Auto, crate::game::Pace::Full);
        let mut worth =
            |a, b| Values::<RuleMoves>::worth(&mut engine, &at(a, b), Goal::Outcome).unwrap().value;
        let mut table: Vec<Vec<_>> =
            (0..=TOP).map(|a| (0..=TOP).map(|b| worth(a, b)).collect()).collect();
        if round % 2 == 0 {
            let cell = &mut table[random.usize(..7)][random.usize(..7)];
            *cell = (*cell + 2) % 3 - 1;
        }
        let text = format!(
            "{rules}theory t:\n    check a in 0..{TOP}, b in 0..{TOP}\n{naming}    claim outcome = {table:?}[a][b]\n"
        );
        let (variant, none) = (variant(&text, &budget), Given::default());
        let play = Play {
            misere: false,
            symmetric: true,
            method: Method::Auto,
            pace: crate::game::Pace::Full,
            budget: &budget,
        };
        let checked =
            check_theory(&variant.setup.program, 0, &mut |each| each(&none), &none, play).unwrap();
        match prove(
            &variant,
            0,
            &at(0, 0),
            if system.is_some() { 1 << 14 } else { 1 << 17 },
            &budget,
        )
        .unwrap()
        .status
        {
            Status::Proved => {
                assert!(checked.holds(), "{text}");
                counts[0] += 1;
            }
            Status::Refuted(refutation) => {
                let wrong = checked.counterexample.unwrap_or_else(|| panic!("{text}"));
                let (found, truth) = (&refutation.found, (wrong.position, wrong.actual));
                assert!(
                    !refutation.is_pinned
                        || (found.position.clone(), found.actual.clone()) == truth,
                    "{text}"
                );
                counts[1] += 1;
            }
            Status::Unknown(_) => {}
        }
    }
    counts
}

fn proof_of(text: &str) -> Proof {
    let budget = Budget::default();
    let variant = variant(text, &budget);
    let start = Machine::new(variant.setup.clone(), budget.clone()).start(&[], None).unwrap();
    prove(&variant, 0, &start, 1 << 23, &budget).unwrap()
}

const TAKE_AWAY: &str =
    "state a = 9\nstate b = 8\nmove take(t in 1..min(a, b)): a -= t; b = 2 * t\n";
const QUEEN: &str =
    "state a = 9\nstate b = 8\nmove x(t in 1..a): a -= t\nmove y(t in 1..b): b -= t\n";

#[test]
fn exceptions_planted_far_off_are_found() {
    let wythoff = format!("{QUEEN}move both(t in 1..min(a, b)): a -= t; b -= t\n");
    let golden = "from_digits(digits(abs(a - b) - 1, 'fibonacci') + [0], 'fibonacci') + 1";
    let truths = [
        (TAKE_AWAY, "a > 0 and lowest_term(a, 'fibonacci') <= b".to_owned()),
        (&wythoff, format!("min(a, b) != (0 if a == b else {golden})")),
        (QUEEN, "a ^ b != 0".into()),
        (
            "state a = 9\nstate b = 0\nmove m(t in [1, 3, 4]) if t <= a: a -= t\n",
            "a % 7 not in [0, 2]".into(),
        ),
    ];
    let mut random = Rng::with_seed(4);
    for (rules, wins) in truths {
        let theory =
            |wins: &str| format!("{rules}theory t:\n    check a in [5]\n    claim win = {wins}\n");
        assert!(proof_of(&theory(&wins)).is_unbounded(), "{wins}");
        for power in [12, 30] {
            let a = 10i128.pow(power) + random.i128(0..10i128.pow(power));
            let b = if random.bool() { random.i128(1..50) } else { random.i128(1..a) };
            let text = theory(&format!("({wins}) != (a == {a} and b == {b})"));
            let Status::Refuted(found) = proof_of(&text).status else { panic!("{text}") };
            assert_eq!(found.found.position.fields, [a, b].map(Value::from), "{text}");
            assert!(found.is_pinned);
        }
    }
}

#[test]
fn subtraction_games_are_proved_exactly_when_their_period_is_right() {
    let mut random = Rng::with_seed(5);
    for _ in 0..40 {
        let takes: Vec<_> = (0..random.usize(1..4)).map(|_| random.usize(1..9)).collect();
        let mut wins = Vec::<bool>::new();
        for n in 0..600 {
            wins.push(takes.iter().any(|&take| take <= n && !wins[n - take]));
        }
        let is_period = |period: usize| (period..600).all(|n| wins[n] == wins[n - period]);
        let period = (2..40).find(|&it| is_period(it)).filter(|_| random.bool());
        let period = period.unwrap_or(random.usize(2..20));
        let losses: Vec<_> = (0..period).filter(|&n| !wins[n]).collect();
        let text = format!(
            "state n = 1\nmove m(t in unique({takes:?})) if t <= n: n -= t\n\
             theory t:\n    check n in [5]\n    claim win = n % {period} not in {losses:?}\n"
        );
        match (proof_of(&text), (0..600).find(|&n| wins[n] != wins[n % period])) {
            (proof, None) => assert!(proof.is_unbounded(), "{text}"),
            (Proof { status: Status::Refuted(it), .. }, Some(n)) => {
                assert_eq!(it.found.position.fields, [Value::Int(n as i64)], "{text}");
            }
            _ => panic!("{text}"),
        }
    }
}

#[test]
fn play_that_may_not_end_is_no_proof() {
    // Each claim fits every move, and a measure changes one way, but without limit.
    for rules in ["state n = 0\nmove up: n += 1\n", "state n = 0\nmove down: n -= 1\n"] {
        let text = format!("{rules}theory t:\n    check n in [0]\n    claim win = n % 2\n");
        assert!(matches!(proof_of(&text).status, Status::Unknown(_)), "{text}");
    }
    let text = "state n = 0\nstate top = 9\nmove up if n < top: n += 1\n\
                theory t:\n    check n in [0]\n    claim win = n < top and (top - n) % 2\n";
    assert!(proof_of(text).is_unbounded());
}

#[test]
fn only_independent_heaps_are_proved_for_any_length() {
    let nim = "move take(i in range(len(a)), t in 1..a[i]): a[i] -= t";
    let is_general = |moves: &str, claims: &str| {
        let text =
            format!("state a = [1, 2]\n{moves}\ntheory t:\n    check a in [[1]]\n    {claims}\n");
        proof_of(&text).is_any_length()
    };
    let right = "claim grundy = xor(a)";
    for (moves, claims) in [
        (nim, right),
        (nim, "if a and min(a) >= 0: claim win = xor([x for x in a if x]) > 0"),
        (
            "move take(i in 1..len(a), t in 1..min(3, a[i - 1])): a[i - 1] -= t",
            "claim win = xor(x % 4 for x in a)",
        ),
        ("move take(i in range(len(a)), left in range(a[i])): a[i] = left", right),
        (
            "move take(i in 0..len(a) - 1, t in 1..a[i] - 1):\n    a[i] -= t\n    a.append(t)",
            "claim grundy = xor(x > 0 and x % 2 == 0 for x in a)",
        ),
    ] {
        assert!(is_general(moves, claims), "{moves} {claims}");
    }
    // In each of these the formula suits a lone heap.
    for moves in [
        "move take(i in range(len(a)), t in 1..a[i]) if i < 5: a[i] -= t",
        "move take(i in range(len(a)), t in 1..a[i]) if len(a) < 9: a[i] -= t",
        "move take(i in range(len(a)), t in 1..a[i]) if a[i] == max(a): a[i] -= t",
        "move take(i in range(len(a)), t in 1..a[i]) if a[i] == min(a): a[i] -= t",
        "move take(i in range(len(a)), j in range(len(a)), t in 1..min(a[i], a[j])): a[j] -= t",
        "move take(i in range(len(a)), x in a, t in 1..min(x, a[i])): a[i] = x - t",
        "move take(i in range(len(a)), t in 1..a[i]): a = [max(x - t, 0) for x in a]",
        "move take(i in range(len(a)), t in 1..a[i]):\n    for j in range(len(a)): a[j] -= min(t, a[j])",
        "move take(i in range(len(a)), t in 1..a[i]): a[0] -= min(t, a[0])",
        "state b = 0\nmove take(i in range(len(a)), t in 1..a[i]): a[i] -= t\nmove m if b: b -= 1",
        &format!("{nim}\nmove two(i in range(len(a)), j in range(i)): a[i] = 0; a[j] = 0"),
        &format!(
            "{nim}\nmove level(i in range(len(a)), j in range(len(a))) if a[i] > a[j]: a[j] = 0"
        ),
        &format!(
            "{nim}\nmove two(i in range(len(a)), j in range(len(a))):\n    if i == j: skip\n    a[i] = 0"
        ),
        "win if stuck\nmove take(i in range(len(a)), t in 1..a[i]): a[i] -= t",
    ] {
        assert!(!is_general(moves, right), "{moves}");
    }
    for claims in [
        "claim grundy = xor(a[:7])",
        "claim grundy = xor(a) if len(a) < 9 else 0",
        "claim grundy = xor(x for x in a if x == min(a))",
        "claim grundy = xor(x & y for x in a for y in a)",
        "claim grundy = xor(xor(x & y for y in a) for x in a)",
        "claim grundy = xor(x for i, x in enumerate(a) if i != 7)",
        "claim grundy = xor(a) if a else 1",
        "c = 0\n    for _ in range(c := c + 1): pass\n    claim grundy = xor(x * (c - 1) for x in a)",
        "x = 0\n    for y in a: x = y\n    claim grundy = x + 0 * xor(a)",
        "for y in a: claim grundy = xor(a)\n    claim win = xor(a) == 10**15",
        "claim grundy = xor(a)\n    for i, x in enumerate(a):\n        if x: claim move = take(i, x)",
    ] {
        assert!(!is_general(nim, claims), "{claims}");
    }
}

#[test]
fn a_count_of_bits_can_name_a_move() {
    let text = "state n = 5\nmove take(t in 1..2) if n == t == 1: n -= t\ntheory t:\n    check n in [1]\n    \
                claim win = n == 1\n    if n == 1: claim move = take(popcount(n))\n";
    assert!(proof_of(text).is_proved());
}

#[test]
fn distances_are_proved_and_refuted() {
    let theory = |moves: &str| {
        format!(
            "state n = 9\nmove take(t in 1..min(2, n)): n -= t\ntheory t:\n    check n in [9]\n    \
             claim win = n % 3 != 0\n    claim distance = {moves}\n"
        )
    };
    assert!(proof_of(&theory("n // 3 * 2 + (n % 3 > 0)")).is_unbounded());
    let Status::Refuted(it) =
        proof_of(&theory("n // 3 * 2 + (n % 3 > 0) + 2 * (n > 3 * 10**12)")).status
    else {
        panic!("the distance is wrong");
    };
    assert_eq!(it.found.actual.to_string(), "2000000000001");
}
