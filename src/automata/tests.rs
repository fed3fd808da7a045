//! Automata against arithmetic.

use std::rc::Rc;

use fastrand::Rng;
use num_bigint::BigInt;

use super::dfa::START;
use super::{Automata, Connective, Dfa, Numeration, Sign};
use crate::game::Budget;

const SYSTEMS: [&str; 11] = [
    "2",
    "3",
    "fibonacci",
    "pell",
    "tribonacci",
    "recurrence(1, 3; 2, 1)",
    "recurrence(1, 3; 3, -1)",
    "recurrence(1, 4, 5; 1, 1)",
    "ostrowski(1, 2)",
    "ostrowski(3; 2, 1)",
    "ostrowski(1, 1, 4; 2)",
];

fn automata(system: &str) -> Automata {
    Automata::new(Numeration::parse(system).unwrap(), 1 << 22, u64::MAX, &Budget::default())
        .unwrap()
}

/// `values` has a number for each track from 0.
fn accepts(automata: &Automata, dfa: &Dfa, values: &[i128], zeros: usize) -> bool {
    let digits = |&track: &u32| automata.system.digits(&values[track as usize].into()).unwrap();
    let words: Vec<_> = dfa.tracks().iter().map(digits).collect();
    let len = words.iter().map(Vec::len).max().unwrap_or(0) + zeros;
    let (mut node, mut layer) = (START, 0);
    for place in (0..len.next_multiple_of(automata.system.period())).rev() {
        for word in &words {
            let digit = word.len().checked_sub(place + 1).map_or(0, |at| word[at]);
            node = automata.next(dfa, layer, node, digit as usize);
            layer = (layer + 1) % dfa.layers.len();
        }
    }
    dfa.accepts[node as usize]
}

fn linear(automata: &Automata, coefficients: &[i128], constant: i128, sign: Sign) -> Rc<Dfa> {
    let terms = (0..).zip(coefficients).filter(|(_, times)| **times != 0);
    let terms: Vec<_> = terms.map(|(track, &times)| (track, times.into())).collect();
    automata.linear(&terms, &constant.into(), sign).unwrap()
}

#[test]
fn terms_are_the_published_ones() {
    // OEIS A000045, A000129, A000073, and A002530 (the convergents of √3).
    for (system, terms) in [
        ("fibonacci", [1, 2, 3, 5, 8, 13, 21]),
        ("ostrowski(1)", [1, 2, 3, 5, 8, 13, 21]),
        ("pell", [1, 2, 5, 12, 29, 70, 169]),
        ("ostrowski(2)", [1, 2, 5, 12, 29, 70, 169]),
        ("tribonacci", [1, 2, 4, 7, 13, 24, 44]),
        ("ostrowski(1, 2)", [1, 3, 4, 11, 15, 41, 56]),
    ] {
        assert_eq!(Numeration::parse(system).unwrap().terms()[..7], terms, "{system}");
    }
    let bad = ["1", "fib", "recurrence(2, 3; 1, 1)", "recurrence(1, 2; 2, -1)", "ostrowski(1;)"];
    assert!(bad.iter().all(|text| Numeration::parse(text).is_err()));
}

#[test]
fn digits_give_their_number_back() {
    let mut random = Rng::with_seed(1);
    for system in SYSTEMS.map(|text| Numeration::parse(text).unwrap()) {
        for bits in 0..127 {
            let n = BigInt::from(random.u128(..=1 << bits));
            assert_eq!(system.value(&system.digits(&n).unwrap()).unwrap(), n);
        }
    }
}

#[test]
fn constraints_agree_with_arithmetic() {
    let mut random = Rng::with_seed(2);
    for system in SYSTEMS {
        let automata = automata(system);
        for round in 0..6 {
            let [a, b] = [random.i128(-2..=2), random.i128(-1..=1)];
            let constant = if round < 4 { random.i128(-9..9) } else { -random.i128(0..1 << 42) };
            let sign = [Sign::Zero, Sign::Negative][round % 2];
            let dfa = linear(&automata, &[a, b, 1], constant, sign);
            for bits in (0..400).map(|it| it % 100) {
                let [x, y] = [0, 1].map(|_| random.i128(0..=1 << bits));
                // At the boundary, where a wrong carry would show.
                let z = (random.i128(-2..=2) - a * x - b * y - constant).abs();
                let sum = a * x + b * y + z + constant;
                let holds = if sign == Sign::Zero { sum == 0 } else { sum < 0 };
                let found = accepts(&automata, &dfa, &[x, y, z], bits % 3);
                assert_eq!(found, holds, "{system}: {a} {b} {constant} at {x} {y} {z}");
            }
        }
    }
}

#[test]
fn quantifiers_and_connectives_agree_with_a_search() {
    let mut random = Rng::with_seed(3);
    for system in SYSTEMS {
        let automata = automata(system);
        for _ in 0..6 {
            let mut atom = || {
                let coefficients = [0, 1, 2].map(|_| random.i128(-1..=1));
                let (constant, is_zero) = (random.i128(-6..6), random.bool());
                let sign = if is_zero { Sign::Zero } else { Sign::Negative };
                let holds = move |at: [i128; 3]| {
                    let sum = (0..3).map(|it| coefficients[it] * at[it]).sum::<i128>() + constant;
                    if is_zero { sum == 0 } else { sum < 0 }
                };
                (linear(&automata, &coefficients, constant, sign), holds)
            };
            let ((a, is_a), (b, is_b)) = (atom(), atom());
            let join = [Connective::And, Connective::Or, Connective::Xor][random.usize(..3)];
            let both = automata.join(join, &a, &automata.not(&b).unwrap()).unwrap();
            let bound = random.usize(..3);
            let some = automata.exists(&both, |track| track as usize == bound).unwrap();
            for mut at in (0..144).map(|n| [n / 12, n % 12, n / 12 * 5 % 12]) {
                let found = accepts(&automata, &some, &at, 0);
                let holds = (0..40).any(|value| {
                    at[bound] = value;
                    join.of(is_a(at), !is_b(at))
                });
                assert_eq!(found, holds, "{system}");
            }
        }
    }
}

#[test]
fn members_and_the_least_are_read_off() {
    for system in SYSTEMS {
        let automata = automata(system);
        let far = 10i128.pow(25);
        let above = linear(&automata, &[-1], far, Sign::Negative);
        let few = automata.and(&above, &linear(&automata, &[1], -far - 4, Sign::Negative)).unwrap();
        assert_eq!(automata.least(&above).unwrap(), Some((far + 1).into()), "{system}");
        assert_eq!(automata.members(&above, 50).unwrap(), None);
        let all: Vec<_> = (1..4).map(|n| vec![BigInt::from(far + n)]).collect();
        assert_eq!(automata.members(&few, 3).unwrap(), Some(all), "{system}");
    }
}

#[test]
fn a_system_without_a_pisot_root_is_refused() {
    let system = Numeration::parse("recurrence(1, 2; 1, 3)").unwrap();
    let adder = Automata::new(system, 1 << 16, 1 << 24, &Budget::default()).and_then(|automata| {
        automata.linear(&[(0, 1.into()), (1, 1.into()), (2, (-1).into())], &0.into(), Sign::Zero)
    });
    assert!(adder.unwrap_err().kind().is_cap());
}
