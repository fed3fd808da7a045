use super::{Column, Effort, Sequence, search};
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
