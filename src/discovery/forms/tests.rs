use std::collections::HashMap;

use super::{Column, Effort, Sequence, search, walnut};
use crate::automata::{Numeration, Table};
use crate::game::Budget;

fn summaries(values: impl Iterator<Item = i64>, is_truth: bool) -> Vec<String> {
    let values: Vec<_> = values.collect();
    let fits = Sequence { first: 0, values: &values, is_truth }.fits();
    fits.into_iter().filter_map(|fit| fit.summary).collect()
}

#[test]
fn random_sequences_have_no_closed_form() {
    let mut random = fastrand::Rng::with_seed(2);
    for (len, odds) in [(60, 2), (300, 2), (300, 5), (1000, 30), (2000, 100)] {
        let truths: Vec<_> = (0..len).map(|_| i64::from(random.u8(..odds) > 0)).collect();
        assert_eq!(summaries(truths.iter().copied(), true), [""; 0], "{truths:?}");
        assert_eq!(summaries((0..len).map(|_| random.i64(0..odds.into())), false), [""; 0]);
        if len == 300 {
            let column = Column { text: "n".into(), size: 1, values: (0..len).collect() };
            assert!(
                search(&[column], &truths, true, Effort::Full, &Budget::default())
                    .unwrap()
                    .is_none()
            );
        }
    }
}

#[test]
fn each_family_is_found() {
    let halving = |n: i64| n >> (n.trailing_ones() + 1);
    let cases: [(&dyn Fn(i64) -> i64, _); 4] = [
        (&|n| if n == 4 { 9 } else { n % 5 }, "the values have period 5, with an exception at 4"),
        (
            &|n| n / 3 * 2 + [0, 5, 1][n as usize % 3],
            "the values have period 3, and rise by 2 in each",
        ),
        (&|n| n * (n - 1) * (n - 5) / 2, "the values are a polynomial"),
        (&halving, "g(2n) = n, g(2n + 1) = g(n)"),
    ];
    for (value, summary) in cases {
        assert_eq!(summaries((0..200).map(value), false)[0], summary);
    }
    let late = [1, 2, 3, 4, 6, 8, 11, 15, 21, 29, 40, 55, 76, 105, 145];
    let found = summaries((0..200).map(|n| i64::from(!late.contains(&n))), true);
    assert_eq!(found, ["the losses are 1, 2, 3, 4, 6, and then a(n) = a(n-1) + a(n-4)"]);
}

#[test]
fn powers_are_found() {
    let cases: [(&dyn Fn(u32) -> i64, _); 3] = [
        (&|n| 2i64.pow(n) - 1, "2**§ - 1"),
        (&|n| (3i64.pow(n) - 1) / 2, "(3**§ - 1) // 2"),
        (&|n| 5 * 4i64.pow(n - 1) + 2, "(5 * 4**§ + 8) // 4"),
    ];
    for (value, expression) in cases {
        let values: Vec<_> = (1..9).map(value).collect();
        let fits = Sequence { first: 1, values: &values, is_truth: false }.fits();
        assert_eq!(fits[0].expression, expression);
    }
}

/// What Walnut makes of a file and a word: it starts in the first state declared, skips comments, and
/// has no output once a step is missing.
fn as_walnut_reads(file: &str, word: &[i64]) -> Option<i64> {
    let lines =
        file.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')).skip(1);
    let (mut states, mut steps) = (Vec::new(), HashMap::new());
    for line in lines {
        let numbers: Vec<i64> = line.split_whitespace().filter_map(|it| it.parse().ok()).collect();
        match line.contains("->") {
            true => assert_eq!(steps.insert((states.len() - 1, numbers[0]), numbers[1]), None),
            false => states.push((numbers[0], numbers[1])),
        }
    }
    let step = |at: usize, &digit: &i64| {
        states.iter().position(|it| Some(&it.0) == steps.get(&(at, digit)))
    };
    word.iter().try_fold(0, step).map(|at| states[at].1)
}

#[test]
fn walnut_reads_an_automaton_as_we_do_after_any_zeros() {
    let mut random = fastrand::Rng::with_seed(3);
    for (name, radix, header) in [
        ("3", 3, "msd_3"),
        ("recurrence(1, 3; 2, 2)", 3, "msd_kim"),
        ("recurrence(1, 2, 3; 1, 0, 1)", 2, "msd_nara"),
        ("recurrence(1, 2, 4; 2, -1, 1)", 2, "msd_pisot4"),
        ("ostrowski(3, 1)", 4, "# First run: ost game [0 3] [1 3];"),
        ("recurrence(1, 4; 3, 1)", 4, "# First run: ost game [0 4] [3];"),
    ] {
        let system = Numeration::parse(name).unwrap();
        let mut state = |_| {
            let mut steps: Vec<_> = (0..radix).map(|it| (vec![it], random.usize(..5))).collect();
            steps.retain(|(_, to)| *to < 4);
            (random.i64(-1..2), steps)
        };
        let table = Table((0..4).map(&mut state).collect());
        let file = walnut::file(&table, (&system, radix), 1, |output| output + 5);
        assert_eq!(file.lines().next(), Some(header));
        for (n, zeros) in (0..300).flat_map(|n| (0..4).map(move |zeros| (n, zeros))) {
            let digits = system.digits_of_word(n);
            let padded = |zeros: usize| [vec![0; zeros], digits.clone()].concat();
            let own = padded(digits.len().next_multiple_of(system.period()) - digits.len());
            let end = own.iter().try_fold(0, |at, &digit| table.step(at, &[digit]));
            let wanted = end.map_or(0, |at| table.0[at].0) + 5;
            assert_eq!(as_walnut_reads(&file, &padded(zeros)), Some(wanted), "{name} at {n}");
        }
    }
}
