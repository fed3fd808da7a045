use super::{HeapMoves, HeapValues, Part, Period, Split};
use crate::game::Budget;

/// The plain mex over every move.
fn plain(moves: &HeapMoves, mut values: Vec<u16>, len: usize) -> Vec<u16> {
    for heap in values.len()..len {
        let mut is_given = vec![false; 2048];
        for parts in &moves.others[heap % 2] {
            is_given[parts.iter().fold(0, |sum, it| sum ^ values[it.size(heap)]) as usize] = true;
        }
        for split in &moves.splits {
            let rest = heap - split.taken;
            for small in (split.least..rest).take_while(|small| 2 * small + split.gap <= rest) {
                is_given[usize::from(values[small] ^ values[rest - small])] = true;
            }
        }
        values.push(is_given.iter().take_while(|&&given| given).count() as u16);
    }
    values
}

fn random_game(random: &mut fastrand::Rng, most_gap: usize) -> (HeapMoves, Vec<u16>) {
    let split = |_| Split {
        taken: random.usize(1..5),
        least: random.usize(..3),
        gap: random.usize(..=most_gap),
    };
    let splits = (0..1 + usize::from(most_gap == 0)).map(split).collect::<Vec<_>>();
    let splits =
        splits[..random.usize(splits.len() - 1..=splits.len()).max(most_gap.min(1))].to_vec();
    let taken: Vec<_> = (1..6).filter(|_| random.bool()).collect();
    let others =
        [0, 1].map(|odd| taken.iter().map(|k| vec![Part { halves: 2, offset: odd - k }]).collect());
    (HeapMoves { regular_from: 8, splits, others }, (0..8).map(|_| random.u16(..3)).collect())
}

#[test]
fn sparse_space_equals_the_plain_mex() {
    let mut random = fastrand::Rng::with_seed(6);
    for round in 0..30 {
        let (moves, first) = random_game(&mut random, round % 4);
        let mut sparse = HeapValues::new(moves.clone(), first.clone());
        for len in [random.usize(..3000), 7000] {
            assert!(sparse.extend_to(len, &Budget::default()).unwrap());
        }
        assert!(sparse.values()[..7000] == plain(&moves, first, 7000), "{moves:?}");
    }
}

#[test]
fn a_proved_period_goes_on() {
    let (mut random, mut proved) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..200 {
        let (moves, first) = random_game(&mut random, 0);
        let values = plain(&moves, first, 800);
        for len in 8..200 {
            let found = Period::of(&values[..len], Some(&moves), &Budget::default()).unwrap();
            if let Some(found) = found.filter(|found| found.proof.is_some()) {
                proved += 1;
                assert!(
                    (0..800).all(|n| values[n] == values[found.reduce(n as u128)]),
                    "{moves:?}"
                );
                break;
            }
        }
    }
    assert!(proved > 20, "{proved}");
}
